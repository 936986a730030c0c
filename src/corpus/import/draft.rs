//! A drafted case, in the population file's spelling, and what each kind of advisory gives of it.

use std::collections::BTreeSet;

use globset::GlobMatcher;
use serde::Serialize;

use super::data_sets::LabelledCase;
use super::osv::{self, Trust};
use crate::domain::cwe::Cwe;
use crate::domain::family::{Families, Family};
use crate::domain::licence::UNVERIFIED;
use crate::domain::population::FixCase;
use crate::domain::target::Code;

const PEOPLE: &str = "people";

/// A field that could not be determined is absent, and `todo` says so.
#[derive(Debug, Default, Serialize)]
pub(crate) struct CaseDraft {
    pub(crate) id: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) todo: Vec<String>,
    pub(crate) advisory: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) advisory_fixed: Vec<String>,
    pub(crate) published: Option<String>,
    pub(super) fix_date: Option<String>,
    pub(crate) repo: Option<String>,
    pub(super) repo_basis: Option<String>,
    pub(crate) license: String,
    pub(crate) license_basis: Option<String>,
    pub(super) language: Option<String>,
    pub(super) language_basis: Option<String>,
    pub(crate) family: Option<Family>,
    pub(super) family_basis: Option<String>,
    pub(super) cwe: Vec<String>,
    pub(super) cwe_basis: Option<String>,
    pub(crate) vulnerable: Option<String>,
    pub(super) vulnerable_basis: Option<String>,
    pub(crate) fixed: Option<String>,
    pub(super) fixed_basis: Option<String>,
    /// Every commit that the advisories link.
    #[serde(skip)]
    pub(crate) linked: Vec<String>,
    pub(super) fix_is_merge: Option<bool>,
    pub(crate) sites: Vec<String>,
    pub(super) site_basis: Option<String>,
    pub(super) labelled_by: Option<&'static str>,
    /// Where a source says that the flaw is. The sites are those of these functions that the fix changes.
    #[serde(skip)]
    pub(super) labels: Vec<Label>,
    pub(super) benign: Option<Benign>,
    /// The data set that lists the case.
    #[serde(skip)]
    data_set: Option<&'static str>,
}

/// A vulnerable function, as a data set or an advisory names it.
#[derive(Debug, Clone)]
pub(super) struct Label {
    /// The end of its file's path or of its folder's. Empty if it may be anywhere.
    pub(super) place: String,
    /// None for the whole file.
    pub(super) function: Option<String>,
}

#[derive(Debug, Serialize)]
pub(super) struct Benign {
    pub(super) base: String,
    pub(super) tip: String,
    pub(super) subject: String,
    pub(super) how: String,
}

impl CaseDraft {
    pub(super) fn new(id: &str) -> Self {
        Self { id: id.to_owned(), license: format!("unknown {UNVERIFIED}"), ..Self::default() }
    }

    /// From the records of one vulnerability.
    pub(super) fn of_osv(records: &[osv::OsvRecord], families: &Families) -> Self {
        let names: BTreeSet<&String> = records.iter().flat_map(osv::OsvRecord::names).collect();
        let id = names.iter().copied().find(|name| name.starts_with("CVE-")).or(records.first().map(|it| &it.id));
        let mut draft = Self::new(id.map_or("", String::as_str));
        draft.advisory = names.into_iter().cloned().collect();
        let days = records.iter().filter_map(|record| record.published.as_deref()?.split('T').next());
        draft.published = days.min().map(str::to_owned);
        draft.advisory_fixed =
            Vec::from_iter(records.iter().flat_map(osv::OsvRecord::fixed_versions).collect::<BTreeSet<_>>());
        let cwes = Vec::from_iter(records.iter().flat_map(osv::OsvRecord::cwes).collect::<BTreeSet<_>>());
        draft.classify(&cwes, Self::sole_family(&cwes, families), families, "advisory");
        draft.labels = records.iter().flat_map(osv::OsvRecord::go_symbols).collect();
        if !draft.labels.is_empty() {
            (draft.site_basis, draft.labelled_by) = (Some("the advisory's symbols".into()), Some(PEOPLE));
        }

        let mut fixes: Vec<_> = records.iter().flat_map(osv::OsvRecord::fixes).collect();
        fixes.sort_by_key(|fix| fix.trust);
        draft.linked = fixes.iter().map(|fix| fix.commit.clone()).collect();
        let release = fixes.iter().find(|fix| fix.trust == Trust::Release).map(|fix| fix.commit.clone());
        fixes.retain(|fix| fix.trust != Trust::Release);
        let Some(fix) = fixes.first() else {
            draft.repo = records.iter().find_map(osv::OsvRecord::repository).map(str::to_owned);
            draft.repo_basis = draft.repo.as_ref().map(|_| "advisory".into());
            let lack = match release {
                Some(commit) => format!("the advisory gives only the commit of a release, {commit}"),
                None => "the advisory links no commit".to_owned(),
            };
            draft.ask("fixed", &format!("{lack}; find the fix, and take its first parent as `vulnerable`"));
            return draft;
        };
        (draft.repo, draft.repo_basis) = (Some(fix.repo.clone()), Some("advisory".into()));
        draft.take_fix(&Vec::from_iter(fixes.iter().map(|fix| fix.commit.clone())), &fix.basis);
        draft
    }

    /// Takes the first of the commits, and asks about the others.
    fn take_fix(&mut self, commits: &[String], basis: &str) {
        let Some(first) = commits.first() else { return };
        (self.fixed, self.fixed_basis) = (Some(first.clone()), Some(basis.to_owned()));
        let is_another = |other: &&str| !other.starts_with(first) && !first.starts_with(other);
        let others: BTreeSet<_> = commits.iter().map(String::as_str).filter(is_another).collect();
        if !others.is_empty() {
            let others = Vec::from_iter(others).join(", ");
            self.ask("fixed", &format!("the advisory also links {others}; check which is the fix"));
        }
    }

    /// What a data set says outranks the advisory, which still gives the date, and the fix where the data set has none.
    pub(super) fn add_labels(&mut self, case: LabelledCase, families: &Families) {
        let basis = || Some(case.data_set.to_owned());
        self.data_set = Some(case.data_set);
        self.advisory = Vec::from_iter(self.advisory.iter().chain(&case.advisories).cloned().collect::<BTreeSet<_>>());
        if let Some(cwe) = case.cwe {
            self.settle("family");
            self.classify(&[cwe], families.of(cwe).cloned(), families, case.data_set);
        }
        if case.repo.is_some() && (self.repo.is_none() || !case.fixes.is_empty()) {
            (self.repo, self.repo_basis) = (case.repo, basis());
        }
        if !case.fixes.is_empty() || self.fixed.is_none() {
            self.settle("fixed");
            self.take_fix(&case.fixes, case.data_set);
            self.linked.extend(case.fixes);
        }
        if self.fixed.is_none() {
            self.ask("fixed", "the data set gives no commit; import an OSV record that links the fix with it");
        }
        if !case.labels.is_empty() {
            let spell = |label: &Label| match &label.function {
                Some(function) => format!("{}::{function}", label.place),
                None => label.place.clone(),
            };
            self.sites = Vec::from_iter(case.labels.iter().map(spell).collect::<BTreeSet<_>>());
            (self.labels, self.site_basis) = (case.labels, basis());
            self.labelled_by = case.is_labelled_by_people.then_some(PEOPLE);
        }
    }

    pub(super) fn of_ossf(case: &FixCase, families: &Families) -> Self {
        const BASIS: &str = "ossf-cve-benchmark";
        let commit = |code: &Code| if let Code::Git { commit, .. } = code { Some(commit.clone()) } else { None };
        let basis = || Some(BASIS.to_owned());
        let mut draft = Self {
            advisory: case.advisories.clone(),
            repo: case.repo.clone(),
            repo_basis: basis(),
            language: case.language.clone(),
            language_basis: Some("the sites' files".into()),
            vulnerable: commit(&case.fix.vulnerable),
            vulnerable_basis: basis(),
            fixed: commit(&case.fix.fixed),
            fixed_basis: basis(),
            sites: case.fix.sites.iter().map(ToString::to_string).collect(),
            site_basis: basis(),
            labelled_by: Some(PEOPLE),
            ..Self::new(&case.id)
        };
        draft.classify(&case.cwes, crate::keys::ossf::family(&case.cwes, families), families, BASIS);
        draft
    }

    /// Takes the user's own sites, which outrank the functions that an advisory or a data set names.
    pub(crate) fn override_sites(&mut self, sites: &[String]) {
        self.sites = sites.to_vec();
        self.labels.clear();
    }

    /// Whether a glob of `--only` names it.
    pub(super) fn is_named_by(&self, only: &GlobMatcher) -> bool {
        let ids = [&self.id].into_iter().chain(&self.advisory).map(String::as_str);
        ids.chain(self.data_set).any(|name| only.is_match(name))
    }

    /// The family of the CWEs, if they lie in just one.
    pub(super) fn sole_family(cwes: &[Cwe], families: &Families) -> Option<Family> {
        let all: BTreeSet<&Family> = cwes.iter().filter_map(|cwe| families.of(*cwe)).collect();
        all.first().copied().filter(|_| all.len() == 1).cloned()
    }

    pub(super) fn classify(&mut self, cwes: &[Cwe], family: Option<Family>, families: &Families, basis: &str) {
        self.cwe = cwes.iter().map(|cwe| format!("CWE-{}", cwe.0)).collect();
        self.cwe_basis = (!cwes.is_empty()).then(|| basis.to_owned());
        self.family_basis = family.as_ref().map(|_| "the family table, from the CWEs".into());
        self.family = family;
        let candidates: BTreeSet<&str> = cwes.iter().filter_map(|cwe| families.of(*cwe)).map(|it| &**it).collect();
        match Vec::from_iter(candidates).as_slice() {
            [] if cwes.is_empty() => {
                self.ask("family", "the advisory has no CWE; import its GHSA alias too, or choose one")
            }
            [] => self.ask("family", "no family holds its CWEs; choose one"),
            [_] => {}
            several => self.ask("family", &format!("its CWEs are in {}; choose one", several.join(" and "))),
        }
    }

    /// Leaves a field to a person.
    pub(super) fn ask(&mut self, field: &str, why: &str) {
        self.todo.push(format!("{field}: {why}"));
    }

    /// Withdraws the questions about a field.
    fn settle(&mut self, field: &str) {
        self.todo.retain(|todo| todo.split(':').next() != Some(field));
    }

    /// Marks whatever is still open and has no reason yet.
    pub(super) fn mark_the_rest(&mut self) {
        let open = [
            ("repo", self.repo.is_none()),
            ("vulnerable", self.vulnerable.is_none()),
            ("sites", self.sites.is_empty()),
            ("language", self.language.is_none()),
            ("benign", self.benign.is_none()),
            ("license", self.license.contains(UNVERIFIED)),
        ];
        let is_marked = |field: &str| self.todo.iter().any(|todo| todo.split(':').next() == Some(field));
        let fields: Vec<_> =
            open.iter().filter(|(field, is_open)| *is_open && !is_marked(field)).map(|it| it.0).collect();
        if !fields.is_empty() {
            self.ask(&fields.join(", "), "not determined");
        }
    }
}
