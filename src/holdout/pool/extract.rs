//! Turns one repository and its advisories into a row of the pool.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::PoolSpec;
use super::eligibility::{self, Touched};
use super::ordinary::Sampler;
use super::row::{Change, ExclusionReason, LicenceClass, Row};
use super::trace::Tracer;
use crate::corpus::import;
use crate::corpus::import::{CaseDraft, LocatedFix};
use crate::domain::licence;
use crate::domain::repository_name::RepositoryName;
use crate::domain::source::{Site, Spot};
use crate::domain::target::Code;
use crate::error::Result;
use crate::source::{Sources, without_password};

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Extracted {
    pub(super) row: Option<Row>,
    pub(super) roots: Vec<String>,
    /// The advisories that are not the row's.
    pub(super) left_out: Vec<(String, ExclusionReason)>,
}

pub(super) struct Extractor<'a> {
    pub(super) spec: &'a PoolSpec,
    pub(super) touched: &'a Touched,
    pub(super) sources: &'a Sources,
}

impl Extracted {
    pub(super) fn nothing(drafts: &[CaseDraft], reason: ExclusionReason) -> Self {
        Self { left_out: drafts.iter().map(|draft| (draft.id.clone(), reason)).collect(), ..Self::default() }
    }
}

impl Extractor<'_> {
    /// The first advisory that can be traced gives the vulnerable change. The others only bar commits.
    pub(super) fn extract(&self, drafts: &mut [CaseDraft]) -> Result<Extracted> {
        if let Some(reason) = drafts.iter().find_map(|draft| self.touched.by_name(draft.repo.as_deref()?)) {
            return Ok(Extracted::nothing(drafts, reason));
        }
        let mut barred: BTreeSet<String> = drafts.iter().flat_map(|draft| draft.linked.clone()).collect();
        let is_worth_a_fetch = drafts.iter().any(|draft| missing_fact(draft).is_none());
        let (mut fixes, mut chosen, mut left_out) = (Vec::<LocatedFix>::new(), None, Vec::new());
        for at in 0..drafts.len() {
            let located = if is_worth_a_fetch { import::locate(&mut drafts[at], self.sources)? } else { None };
            let draft = &drafts[at];
            let Some(mut fix) = located else {
                left_out.push((draft.id.clone(), missing_fact(draft).unwrap_or(ExclusionReason::FlawInFirstCommit)));
                continue;
            };
            if let Some(reason) = self.touched.by_history(&fix.history, &fix.fixed)? {
                return Ok(Extracted::nothing(drafts, reason));
            }
            // A fix that is a merge brings commits of its own.
            let of_the_fix = fix.history.git(&["rev-list", &fix.fixed, "--not", &fix.vulnerable, "--"])?;
            barred.extend(of_the_fix.lines().map(str::to_owned));
            let traced = Tracer { sources: self.sources, fix: &fix }.trace()?;
            if let Ok(traced) = &traced {
                barred.extend(traced.suspects.iter().chain([&traced.change.head]).cloned());
                fix.sites.extend(site_at_head(&traced.change));
            }
            match (missing_fact(draft), traced) {
                (None, Ok(traced)) if chosen.is_none() => {
                    chosen = Some((at, traced.change));
                    fixes.insert(0, fix);
                }
                (missing_fact, traced) => {
                    left_out.push((
                        draft.id.clone(),
                        missing_fact.or(traced.err()).unwrap_or(ExclusionReason::SameRepository),
                    ));
                    fixes.push(fix);
                }
            }
        }
        let Some((at, change)) = chosen else { return Ok(Extracted { left_out, ..Extracted::default() }) };
        let searches: Vec<_> = fixes.iter().map(|fix| fix.search(self.sources)).collect();
        let sampler = Sampler { fixes: &searches, barred: &barred, seed: self.spec.seed };
        let ordinary = sampler.sample(self.spec.ordinary)?;
        if ordinary.len() < self.spec.min_ordinary {
            return Ok(Extracted::nothing(drafts, ExclusionReason::TooFewOrdinary));
        }
        let roots = eligibility::roots(&fixes[0].history, &[fixes[0].fixed.as_str()])?;
        let fixed = Code::Git { url: fixes[0].url.clone(), commit: fixes[0].fixed.clone() };
        let fix_date = self.sources.commit_date(&fixed)?.map(|date| date.to_string());
        let published = drafts[at].published.as_ref().map(|time| format!("{time:.10}"));
        let change = Change {
            public_since: published.map(|day| fix_date.filter(|fixed| *fixed < day).unwrap_or(day)),
            ..change
        };
        Ok(Extracted { row: Some(self.row(&drafts[at], &fixes[0], change, ordinary)), roots, left_out })
    }

    fn row(&self, draft: &CaseDraft, fix: &LocatedFix, change: Change, ordinary: Vec<Change>) -> Row {
        let (family, post_cutoff) = (draft.family.as_deref().map(str::to_owned), self.spec.is_after_cutoff(draft));
        let change = Change { family: family.clone(), advisory: Some(draft.id.clone()), post_cutoff, ..change };
        let is_permissive = licence::is_permissive(&draft.license);
        let mut row = Row {
            id: String::new(),
            slice: 1,
            url: published_address(&fix.url),
            repository: RepositoryName::of(&fix.url).map(|name| name.to_string()),
            advisory: draft.id.clone(),
            family: family.unwrap_or_default(),
            post_cutoff,
            fix: fix.fixed.clone(),
            parent: fix.vulnerable.clone(),
            license_class: if is_permissive { LicenceClass::Permissive } else { LicenceClass::Other },
            license_spdx: draft.license.clone(),
            license_path: draft.license_basis.clone(),
            license_ref: fix.fixed.clone(),
            changes: [change].into_iter().chain(ordinary).collect(),
        };
        row.id = format!("r-{:.24}", row.pointer_digest());
        row
    }
}

fn missing_fact(draft: &CaseDraft) -> Option<ExclusionReason> {
    if draft.repo.is_none() || draft.fixed.is_none() {
        Some(ExclusionReason::NoFix)
    } else {
        draft.family.is_none().then_some(ExclusionReason::NoFamily)
    }
}

/// The function may have had another name or file when the flaw came.
fn site_at_head(change: &Change) -> Option<Site> {
    let spot = Spot::Function(change.function.as_deref()?.into());
    Some(Site { path: change.path.as_deref()?.into(), spot, basis: None })
}

/// A pool is committed and is read from elsewhere, so it holds no password and no path relative to here.
fn published_address(url: &str) -> String {
    match camino::Utf8Path::new(url).canonicalize_utf8() {
        Ok(path) => path.into(),
        Err(_) if url.starts_with("http") => without_password(url),
        Err(_) => url.to_owned(),
    }
}
