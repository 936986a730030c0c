//! Samples a repository's ordinary changes across time and size.

use std::collections::{BTreeSet, VecDeque};

use super::row::{self, Change};
use super::seeded_order;
use crate::corpus::import::benign::{BenignCandidate, BenignSearch};
use crate::domain::target::Code;
use crate::error::Result;

/// The most changed lines of code in the small and in the middle bucket.
const BUCKETS: [u32; 2] = [10, 100];
/// How many commits of each third of the history are looked at.
const MAX_COMMITS: usize = 500;
/// A third of the history and a size, in the order of drawing: any three in a row differ in time, and mostly in size.
const CELLS: [(usize, usize); 9] = [(0, 0), (1, 1), (2, 2), (0, 1), (1, 2), (2, 0), (0, 2), (1, 0), (2, 1)];

pub(super) struct Sampler<'a> {
    /// One for each known fix in the repository; the first is the pool's.
    pub(super) fixes: &'a [BenignSearch<'a>],
    /// The ids, whole or short, of commits that fixed a flaw or may have brought one.
    pub(super) barred: &'a BTreeSet<String>,
    pub(super) seed: u32,
}

impl Sampler<'_> {
    /// Fewer than `wanted` if the history has no more.
    pub(super) fn sample(&self, wanted: usize) -> Result<Vec<Change>> {
        let Some(own) = self.fixes.first() else { return Ok(Vec::new()) };
        let list =
            ["rev-list", "--min-parents=1", "--max-parents=1", "--date-order", "--reverse", "--branches", "--tags"];
        let listed = own.history.git(&[&list[..], &[own.fixed, "--"]].concat())?;
        let ids: Vec<String> = listed.lines().map(str::to_owned).collect();
        let mut cells: [[VecDeque<BenignCandidate>; 3]; 3] = Default::default();
        for (third, sizes) in cells.iter_mut().enumerate() {
            let mut ids = ids[ids.len() * third / 3..ids.len() * (third + 1) / 3].to_vec();
            ids.retain(|id| !self.barred.iter().any(|barred| id.starts_with(barred.as_str())));
            ids.sort_by_cached_key(|id| seeded_order(self.seed, id));
            ids.truncate(MAX_COMMITS);
            let sized = self.unsuspected(ids)?.into_iter().filter_map(|it| Some((self.size(&it)?, it)));
            sized.take(wanted).for_each(|(size, candidate)| sizes[size].push_back(candidate));
        }
        let mut changes = Vec::new();
        for (third, size) in CELLS.into_iter().cycle().take(CELLS.len() * wanted) {
            let Some(candidate) = cells[third][size].pop_front().filter(|_| changes.len() < wanted) else { continue };
            let [base, head] = [&candidate.parent, &candidate.id]
                .map(|commit| Code::Git { url: own.url.to_owned(), commit: commit.clone() });
            changes.push(Change {
                kind: "ordinary".into(),
                method: "first_parent".into(),
                files: row::changed_files(&own.sources.diff(&base, &head)?),
                base: candidate.parent,
                head: candidate.id,
                size_bucket: Some(size),
                time_third: Some(third),
                ..Change::default()
            });
        }
        Ok(changes)
    }

    /// A follow-up can come at any time and say nothing, so no later change to a file of a fix passes.
    fn unsuspected(&self, mut ids: Vec<String>) -> Result<Vec<BenignCandidate>> {
        let mut candidates = Vec::new();
        for fix in self.fixes {
            candidates = fix.unsuspected(&ids)?;
            candidates.retain(|candidate| !(candidate.is_after && candidate.shares_file));
            ids = candidates.iter().map(|candidate| candidate.id.clone()).collect();
        }
        Ok(candidates)
    }

    /// None for a commit that changes no code, or a site, or whose files a partial mirror lacks.
    fn size(&self, candidate: &BenignCandidate) -> Option<usize> {
        let lines: Option<Vec<u32>> = self.fixes.iter().map(|fix| fix.changed_lines(candidate).ok()?).collect();
        let lines = lines?.into_iter().max().filter(|lines| *lines > 0)?;
        Some(BUCKETS.iter().filter(|most| lines > **most).count())
    }
}
