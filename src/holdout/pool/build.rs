//! Builds a pool from advisories and git history. What it reports names no repository, since any may be private.

use std::collections::{BTreeMap, BTreeSet};

use camino::Utf8PathBuf;
use serde::Serialize;
use serde_json::json;

use super::eligibility::Touched;
use super::extract::{Extracted, Extractor};
use super::progress::Progress;
use super::row::{ExclusionReason, Row};
use super::size::SlicePrecision;
use super::{advisories, freeze};
use crate::corpus::import::CaseDraft;
use crate::domain::scorecard::SCHEMA;
use crate::error::{Error, Result};
use crate::keys::pool::file;
use crate::parallel;
use crate::source::Sources;

/// How many repositories are worked on before it is seen whether the pool is full.
const BATCH: usize = 16;

pub(crate) struct PoolSpec {
    pub(crate) advisories: Vec<Utf8PathBuf>,
    pub(crate) labels: Option<Utf8PathBuf>,
    pub(crate) out: Utf8PathBuf,
    pub(crate) used: Vec<Utf8PathBuf>,
    pub(crate) reserved: Vec<Utf8PathBuf>,
    pub(crate) seed: u32,
    /// As `2025-01-31`.
    pub(crate) cutoff: Option<String>,
    pub(crate) repositories: Option<usize>,
    pub(crate) slices: u32,
    pub(crate) ordinary: usize,
    pub(crate) min_ordinary: usize,
    pub(crate) skip_failed: bool,
}

#[derive(Debug, Default, Serialize)]
pub(crate) struct BuiltPool {
    schema: u32,
    pub(crate) pool: Utf8PathBuf,
    /// Null where repositories failed, so that nothing was frozen.
    pub(crate) freeze_digest: Option<String>,
    pub(crate) repositories: usize,
    pub(crate) private: usize,
    pub(crate) post_cutoff: usize,
    /// The vulnerable changes, by how they were found.
    pub(crate) methods: BTreeMap<String, usize>,
    pub(crate) slices: Vec<SlicePrecision>,
    /// Advisories, by why they were left out.
    pub(crate) left_out: BTreeMap<ExclusionReason, usize>,
    /// The git-ignored file that names them.
    pub(crate) details: Utf8PathBuf,
    pub(crate) exploratory: Vec<String>,
    pub(crate) warnings: Vec<String>,
}

#[derive(Default)]
struct Selection {
    rows: Vec<Row>,
    roots: BTreeSet<String>,
    left_out: BTreeMap<String, ExclusionReason>,
    /// What git said, by advisory.
    failures: BTreeMap<String, String>,
}

impl PoolSpec {
    /// None without a cut-off, or for an advisory without a date.
    pub(super) fn is_after_cutoff(&self, draft: &CaseDraft) -> Option<bool> {
        Some(draft.published.as_ref()? > self.cutoff.as_ref()?)
    }

    pub(super) fn exploratory(&self) -> Vec<String> {
        let is_waived = self.used.is_empty() && self.reserved.is_empty();
        Vec::from_iter(
            is_waived.then(|| "the pool's eligibility was waived, so the scanner may have seen it".to_owned()),
        )
    }
}

/// `on_progress` is given the number of repositories that have been looked at, and the number of all.
pub(crate) fn build(spec: &PoolSpec, on_progress: impl Fn(usize, usize)) -> Result<BuiltPool> {
    if spec.out.exists() {
        return Err(Error::new("it exists, and a frozen pool is never replaced")
            .file(&spec.out)
            .hint("a correction is a new pool: give it another name"));
    }
    let (mut warnings, sources) = (Vec::new(), Sources::new()?);
    let mut groups = advisories::by_repository(spec, &mut warnings)?;
    let touched = Touched::gather(&spec.used, &spec.reserved, &sources)?;
    let (private, name) = (file::private_path(&spec.out), file::name(&spec.out));
    freeze::write_text(&private.with_file_name(".gitignore"), "*\n")?;
    let extractor = Extractor { spec, touched: &touched, sources: &sources };
    let progress = Progress::new(private.with_file_name(format!("progress-{name}")), &extractor);

    let (mut selection, all, most) = (Selection::default(), groups.len(), spec.repositories.unwrap_or(usize::MAX));
    for (number, batch) in groups.chunks_mut(BATCH).enumerate() {
        let is_full = selection.rows.len() >= most;
        let extract = |drafts: &mut Vec<CaseDraft>| (!is_full).then(|| progress.extract(&extractor, drafts));
        let outcomes: Vec<_> = parallel::map(batch.iter_mut(), extract).collect();
        for (drafts, outcome) in batch.iter().zip(outcomes) {
            let outcome = outcome.filter(|_| selection.rows.len() < most);
            selection.add(drafts, outcome.unwrap_or_else(|| Ok(Extracted::nothing(drafts, ExclusionReason::PoolFull))));
        }
        if !is_full {
            on_progress(number * BATCH + batch.len(), all);
        }
    }

    let Selection { mut rows, left_out, failures, .. } = selection;
    let details = private.with_file_name(format!("left-out-{name}.json"));
    let named = json!({ "version": 1, "advisories": left_out, "failures": failures, "unreached": touched.unreached });
    freeze::write_json(&details, &named)?;
    if let count @ 1.. = touched.unreached.len() {
        warnings.push(format!("{count} used repositories can't be fetched, so a fork of one may go unnoticed"));
    }
    freeze::assign_slices(&mut rows, spec);
    let mut built = BuiltPool { details, warnings, ..BuiltPool::of(spec, &rows, left_out.values().copied()) };
    if !failures.is_empty() && !spec.skip_failed {
        return Ok(built);
    }
    if rows.is_empty() {
        let reasons = built.left_out.iter().map(|(reason, count)| format!("\n  {count}: {}", reason.meaning()));
        return Err(Error::new(format!("every advisory was left out:{}", String::from_iter(reasons)))
            .hint(format!("{} names them", built.details)));
    }
    built.freeze_digest = Some(freeze::write(&rows, spec, &touched, left_out.len())?);
    progress.clear().map(|()| built)
}

impl Selection {
    fn add(&mut self, drafts: &[CaseDraft], outcome: Result<Extracted>) {
        let extracted = outcome.unwrap_or_else(|error| {
            self.failures.extend(drafts.iter().map(|draft| (draft.id.clone(), error.to_string())));
            Extracted::nothing(drafts, ExclusionReason::Failed)
        });
        self.left_out.extend(extracted.left_out);
        let Some(row) = extracted.row else { return };
        if extracted.roots.iter().any(|root| self.roots.contains(root)) {
            self.left_out.insert(row.advisory, ExclusionReason::SameRepository);
        } else {
            self.roots.extend(extracted.roots);
            self.rows.push(row);
        }
    }
}

impl BuiltPool {
    /// The rows are in the order of their slices.
    fn of(spec: &PoolSpec, rows: &[Row], left_out: impl Iterator<Item = ExclusionReason>) -> Self {
        let precision =
            |own: &[Row]| SlicePrecision::new(own[0].slice, own.len(), own.iter().map(|it| it.changes.len() - 1).sum());
        Self {
            schema: SCHEMA,
            pool: spec.out.clone(),
            repositories: rows.len(),
            private: rows.iter().filter(|row| row.is_private()).count(),
            post_cutoff: rows.iter().filter(|row| row.post_cutoff == Some(true)).count(),
            methods: tally(rows.iter().filter_map(|row| row.changes.first()).map(|change| change.method.clone())),
            slices: rows.chunk_by(|a, b| a.slice == b.slice).map(precision).collect(),
            left_out: tally(left_out),
            exploratory: spec.exploratory(),
            ..Self::default()
        }
    }
}

fn tally<T: Ord>(items: impl Iterator<Item = T>) -> BTreeMap<T, usize> {
    let mut counts = BTreeMap::new();
    items.for_each(|item| *counts.entry(item).or_default() += 1);
    counts
}
