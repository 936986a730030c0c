//! Fills in a draft from its repository: the pins, the sites, the language and the licence.

use std::collections::{BTreeMap, BTreeSet};

use super::draft::CaseDraft;
use super::{benign, sites};
use crate::corpus::licence;
use crate::domain::licence::{UNVERIFIED, is_open};
use crate::domain::population::Fix;
use crate::domain::source::{FileChange, Site};
use crate::domain::target::Code;
use crate::error::Result;
use crate::source::{History, Sources, language};

/// A fix, as its repository has it.
pub(crate) struct LocatedFix {
    pub(crate) url: String,
    pub(crate) history: History,
    pub(crate) fixed: String,
    pub(crate) vulnerable: String,
    pub(crate) sites: Vec<Site>,
    pub(crate) changes: Vec<FileChange>,
}

impl LocatedFix {
    pub(crate) fn search<'a>(&'a self, sources: &'a Sources) -> benign::BenignSearch<'a> {
        let Self { url, history, fixed, vulnerable, sites, changes } = self;
        benign::BenignSearch { sources, history, url, fixed, vulnerable, sites, changes }
    }
}

/// What was filled in before an error stays.
pub(super) fn complete(draft: &mut CaseDraft, sources: &Sources) -> Result<()> {
    let Some(fix) = locate_in(draft, sources, Sources::history_of_names)? else { return Ok(()) };
    // A link to a commit that the repository lacks, such as a fork's, is an error here and tells nothing.
    let is_earlier = |linked: &&String| fix.history.descends(&fix.vulnerable, linked).unwrap_or(false);
    if let Some(earlier) = draft.linked.iter().find(is_earlier) {
        let doubt = format!("it holds {earlier:.10}, which is linked as a fix too; check that it still has the flaw");
        draft.ask("vulnerable", &doubt);
    }
    benign::propose(draft, &fix.search(sources))
}

/// Fills in all but the benign pair. None for a draft without a fix, or whose fix has no parent.
pub(crate) fn locate(draft: &mut CaseDraft, sources: &Sources) -> Result<Option<LocatedFix>> {
    locate_in(draft, sources, Sources::history)
}

fn locate_in(
    draft: &mut CaseDraft,
    sources: &Sources,
    fetch_history: fn(&Sources, &str, &[&str]) -> Result<History>,
) -> Result<Option<LocatedFix>> {
    let (Some(url), Some(fixed)) = (draft.repo.clone(), draft.fixed.clone()) else { return Ok(None) };
    let given: Vec<&str> = [fixed.as_str()].into_iter().chain(draft.vulnerable.as_deref()).collect();
    let history = fetch_history(sources, &url, &given)?;
    let with_parents = history.git(&["rev-list", "--parents", "--max-count=1", &fixed, "--"])?;
    let with_parents: Vec<&str> = with_parents.split_whitespace().collect();
    let [fixed, parent, other_parents @ ..] = with_parents.as_slice() else {
        draft.ask("vulnerable", "the fix is a repository's first commit, so nothing comes before it");
        return Ok(None);
    };
    (draft.fixed, draft.fix_is_merge) = (Some((*fixed).to_owned()), Some(!other_parents.is_empty()));
    draft.vulnerable_basis.get_or_insert_with(|| "the first parent of the fix".into());
    let vulnerable = draft.vulnerable.get_or_insert_with(|| (*parent).to_owned()).clone();
    let code = |commit: &str| Code::Git { url: url.clone(), commit: commit.to_owned() };
    let mut fix = Fix { vulnerable: code(&vulnerable), fixed: code(fixed), sites: Vec::new() };

    draft.fix_date = history.commit_time(fixed)?.map(|time| time.strftime("%F").to_string());
    find_licence(draft, sources, &history, &fix.fixed, fixed)?;
    let changes = sources.diff(&fix.vulnerable, &fix.fixed)?;
    fix.sites = sites::draft(draft, sources, &fix, &changes)?;
    draft.sites = fix.sites.iter().map(ToString::to_string).collect();
    find_language(draft, sources, &fix)?;
    Ok(Some(LocatedFix { url, history, fixed: (*fixed).to_owned(), vulnerable, sites: fix.sites, changes }))
}

fn find_language(draft: &mut CaseDraft, sources: &Sources, fix: &Fix) -> Result<()> {
    let mut sites_in = BTreeMap::<_, usize>::new();
    for site in &fix.sites {
        if let Some(language) = sources.read(&fix.vulnerable, &site.path)?.and_then(|it| language(&site.path, &it)) {
            *sites_in.entry(language).or_default() += 1;
        }
    }
    if let Some((language, _)) = sites_in.iter().max_by_key(|(_, sites)| **sites) {
        (draft.language, draft.language_basis) = (Some((*language).to_owned()), Some("the sites' files".into()));
    }
    if sites_in.len() > 1 {
        let languages = Vec::from_iter(sites_in.into_keys()).join(" and ");
        draft.ask("language", &format!("the sites are in {languages}; keep those that hold the flaw"));
    }
    Ok(())
}

/// A licence file outranks a manifest. A text that is not recognised stays unverified, whatever the manifest says.
fn find_licence(draft: &mut CaseDraft, sources: &Sources, history: &History, code: &Code, commit: &str) -> Result<()> {
    let listed = history.git(&["ls-tree", "-z", commit])?;
    let entries = listed.split('\0').filter_map(|entry| entry.split_once('\t'));
    let top_files: Vec<&str> = entries.filter(|(kind, _)| kind.contains("blob")).map(|(_, name)| name).collect();
    let mut names: BTreeSet<&str> = top_files.iter().copied().filter(|name| licence::is_licence_file(name)).collect();
    if names.is_empty() {
        names.extend(top_files.iter().copied().filter(|name| name.eq_ignore_ascii_case("copyright")));
    }
    let has_licence_file = !names.is_empty();
    if !has_licence_file {
        names.extend(licence::MANIFESTS);
    }
    let (mut ids, mut files) = (Vec::new(), Vec::new());
    sources.read_each(code, &names, |name, content| {
        let text = String::from_utf8_lossy(&content);
        let mut found = match has_licence_file {
            true => licence::in_text(&text),
            false => Vec::from_iter(licence::in_manifest(name, &text)),
        };
        if has_licence_file && found.is_empty() {
            found.push("unknown".to_owned());
        }
        files.extend((!found.is_empty()).then(|| name.to_owned()));
        for id in found {
            if !ids.contains(&id) {
                ids.push(id);
            }
        }
    })?;
    if ids.is_empty() {
        return Ok(());
    }
    let ids = ids.join(" AND ");
    draft.license = if is_open(&ids) { ids } else { format!("{ids} {UNVERIFIED}") };
    draft.license_basis = Some(files.join(", "));
    Ok(())
}
