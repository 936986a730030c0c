//! The advisories that a pool is drawn from, with the labels file put over them, grouped by repository.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use camino::Utf8Path;
use serde::Deserialize;

use super::{PoolSpec, seeded_order};
use crate::corpus::import;
use crate::corpus::import::CaseDraft;
use crate::domain::family::Families;
use crate::domain::repository_name::RepositoryName;
use crate::domain::source::Site;
use crate::domain::words::counted;
use crate::error::{Error, Result};
use crate::input::read_text;
use crate::input::versioned::Versioned;
use crate::source::{check_revision, check_url};

const VERSION: u32 = 1;

/// A population is a labels file too, so unknown keys are no error.
#[derive(Deserialize)]
struct Labels {
    case: Vec<Label>,
}

#[derive(Deserialize)]
struct Label {
    id: String,
    #[serde(default)]
    advisory: Vec<String>,
    repo: Option<String>,
    fixed: Option<String>,
    family: Option<String>,
    #[serde(default)]
    sites: Vec<String>,
}

/// The advisories of each repository. Repositories and advisories after the cut-off come first, then the seed decides.
pub(super) fn by_repository(spec: &PoolSpec, warnings: &mut Vec<String>) -> Result<Vec<Vec<CaseDraft>>> {
    let mut drafts = import::read(&spec.advisories, warnings)?;
    if let Some(path) = &spec.labels {
        let unmatched = label(&mut drafts, path).map_err(|error| error.file(path))?;
        warnings
            .extend((unmatched > 0).then(|| format!("no advisory matches {} of {path}", counted(unmatched, "case"))));
    }
    let rank =
        |draft: &CaseDraft| (Reverse(spec.is_after_cutoff(draft) == Some(true)), seeded_order(spec.seed, &draft.id));
    drafts.sort_by_cached_key(rank);
    let mut groups = BTreeMap::<String, Vec<CaseDraft>>::new();
    for draft in drafts {
        let address = draft.repo.as_deref().unwrap_or(&draft.id);
        let name = RepositoryName::of(address).map_or_else(|| address.to_owned(), |name| name.digest());
        groups.entry(name).or_default().push(draft);
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.sort_by_cached_key(|group| group.first().map(rank));
    Ok(groups)
}

/// Gives the number of labels that fit no advisory.
fn label(drafts: &mut [CaseDraft], path: &Utf8Path) -> Result<usize> {
    let text = read_text(path)?;
    let labels: Labels = Versioned::up_to(VERSION).under("schema_version").toml(&text)?;
    let (families, mut unmatched) = (Families::default(), 0);
    for label in &labels.case {
        label.check(&families).map_err(|error| error.place(format!("case `{}`", label.id)))?;
        let is_its = |name: &String| label.advisory.iter().chain([&label.id]).any(|it| it.eq_ignore_ascii_case(name));
        let mut meant = drafts.iter_mut().filter(|draft| draft.advisory.iter().any(is_its)).peekable();
        unmatched += usize::from(meant.peek().is_none());
        meant.for_each(|draft| label.apply(draft));
    }
    Ok(unmatched)
}

impl Label {
    fn check(&self, families: &Families) -> Result<()> {
        self.repo.iter().try_for_each(|url| check_url(url))?;
        self.fixed.iter().try_for_each(|commit| check_revision(commit))?;
        if let Some(site) = self.sites.iter().find(|site| Site::parse(site).is_none()) {
            return Err(Error::new(format!("{site:?} is no site")).hint("write path::function"));
        }
        let known: Vec<&str> = families.names().map(|name| &**name).collect();
        match self.family.as_deref().filter(|family| !known.contains(family)) {
            Some(family) => {
                Err(Error::new(format!("`{family}` is no family")).hint(format!("give one of {}", known.join(", "))))
            }
            None => Ok(()),
        }
    }

    fn apply(&self, draft: &mut CaseDraft) {
        draft.repo = self.repo.clone().or(draft.repo.take());
        draft.family = self.family.as_deref().map(Into::into).or(draft.family.take());
        if self.fixed.is_some() {
            (draft.fixed, draft.vulnerable) = (self.fixed.clone(), None);
        }
        if !self.sites.is_empty() {
            draft.override_sites(&self.sites);
        }
    }
}
