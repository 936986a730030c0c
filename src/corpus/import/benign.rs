//! Proposes a benign pair: an ordinary commit and its parent, away from the fix and its follow-ups.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use super::draft::{Benign, CaseDraft};
use super::sites::is_generated;
use super::wording;
use crate::corpus::parsed_file::code_of;
use crate::domain::source::{FileChange, Site, Spot, is_test_file};
use crate::domain::target::Code;
use crate::error::Result;
use crate::source::{History, Sources, language};

/// Follow-ups seldom say that they are, so what comes this soon after the fix is suspect whatever its words.
const FOLLOW_UP_SECONDS: u64 = 14 * 24 * 3600;
const USUAL_LINES: RangeInclusive<u32> = 5..=300;
/// How many commits are looked at on each side of the fix, and how many of their diffs are read.
const MAX_COMMITS: usize = 300;
const MAX_DIFFS: usize = 40;

pub(crate) struct BenignSearch<'a> {
    pub(crate) sources: &'a Sources,
    pub(crate) history: &'a History,
    pub(crate) url: &'a str,
    pub(crate) fixed: &'a str,
    pub(super) vulnerable: &'a str,
    pub(super) sites: &'a [Site],
    /// The fix's own.
    pub(super) changes: &'a [FileChange],
}

pub(crate) struct BenignCandidate {
    pub(crate) id: String,
    pub(crate) parent: String,
    message: String,
    files: Vec<String>,
    pub(crate) is_after: bool,
    is_soon: bool,
    /// It changes code that the fix changed too.
    pub(crate) shares_file: bool,
}

pub(super) fn propose(draft: &mut CaseDraft, search: &BenignSearch) -> Result<()> {
    let mut candidates = search.candidates()?;
    candidates.sort_by_key(|it| (it.shares_file, it.is_soon, !it.is_after));
    let mut chosen = None;
    for candidate in candidates.iter().take(MAX_DIFFS) {
        // A partial mirror lacks some commits' files.
        match search.changed_lines(candidate).unwrap_or_default() {
            Some(lines) if USUAL_LINES.contains(&lines) => {
                chosen = Some(candidate);
                break;
            }
            Some(lines) if (1..*USUAL_LINES.start()).contains(&lines) => chosen = chosen.or(Some(candidate)),
            _ => {}
        }
    }
    match chosen {
        Some(candidate) => accept(draft, candidate),
        None => draft.ask("benign", "no commit near the fix is plainly ordinary; choose one, or go without"),
    }
    Ok(())
}

fn accept(draft: &mut CaseDraft, candidate: &BenignCandidate) {
    let side = if candidate.is_after { "after the fix" } else { "before the vulnerable pin" };
    draft.benign = Some(Benign {
        base: candidate.parent.clone(),
        tip: candidate.id.clone(),
        subject: candidate.message.lines().next().unwrap_or_default().to_owned(),
        how: format!("automatic proposal, {side}"),
    });
    if candidate.is_soon && candidate.is_after || candidate.shares_file {
        draft.ask("benign", "the pair is close to the fix in time or in files; check that it is no follow-up");
    }
}

impl BenignSearch<'_> {
    /// The nearest to the fix first on each side.
    fn candidates(&self) -> Result<Vec<BenignCandidate>> {
        let not_the_fix = format!("^{}", self.fixed);
        let after = self.commits(&["--ancestry-path", "--reverse", "--branches", "--tags", &not_the_fix])?;
        let mut candidates = self.unsuspected(&[&after[..], &self.commits(&[self.vulnerable])?].concat())?;
        candidates.iter_mut().for_each(|candidate| candidate.is_after = after.contains(&candidate.id));
        Ok(candidates)
    }

    /// Those of the commits that change code, and that neither their words nor their time and files tie to the fix.
    pub(crate) fn unsuspected(&self, ids: &[String]) -> Result<Vec<BenignCandidate>> {
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let short_id = self.fixed.get(..7).unwrap_or(self.fixed);
        let time = self.history.commit_time(self.fixed)?.map_or(0, |time| time.as_second());
        let fixed_files: BTreeSet<&str> =
            self.changes.iter().flat_map(|it| it.old.iter().chain(&it.new)).map(|it| &**it).collect();
        let show = [
            "log",
            "--no-walk=unsorted",
            "--no-show-signature",
            "--no-renames",
            "--name-only",
            "-z",
            "--format=%x01%H %P %ct%x02%B%x02",
        ];
        let ids: Vec<&str> = ids.iter().map(String::as_str).collect();
        let mut candidates = Vec::new();
        for entry in self.history.git(&[&show[..], &ids, &["--"]].concat())?.split('\u{1}') {
            let [head, message, files] = entry.splitn(3, '\u{2}').collect::<Vec<_>>()[..] else { continue };
            let [id, parent, at] = head.split_whitespace().collect::<Vec<_>>()[..] else { continue };
            let files: Vec<&str> = files.split('\0').map(str::trim).filter(|file| !file.is_empty()).collect();
            let at: i64 = at.parse().unwrap_or_default();
            let is_soon = at.abs_diff(time) < FOLLOW_UP_SECONDS;
            let shares_file =
                files.iter().any(|file| fixed_files.contains(file) && (self.is_code(file) || is_test_file(file)));
            let is_suspect = wording::is_suspect(message) || message.contains(short_id) || is_soon && shares_file;
            if !is_suspect && files.iter().any(|file| self.is_code(file)) {
                candidates.push(BenignCandidate {
                    id: id.to_owned(),
                    parent: parent.to_owned(),
                    message: message.to_owned(),
                    files: files.into_iter().map(str::to_owned).collect(),
                    is_after: at >= time,
                    is_soon,
                    shares_file,
                });
            }
        }
        Ok(candidates)
    }

    fn commits(&self, range: &[&str]) -> Result<Vec<String>> {
        let ids = self.history.git(&[&["rev-list", "--min-parents=1", "--max-parents=1"], range, &["--"]].concat())?;
        Ok(ids.lines().take(MAX_COMMITS).map(str::to_owned).collect())
    }

    fn is_code(&self, path: &str) -> bool {
        let is_source = language(path, &[]).is_some() || self.sites.iter().any(|site| *site.path == *path);
        is_source && !is_test_file(path) && !is_generated(path)
    }

    /// How many lines of code the commit changes. None if it touches a site.
    pub(crate) fn changed_lines(&self, candidate: &BenignCandidate) -> Result<Option<u32>> {
        let [base, tip] = [&candidate.parent, &candidate.id]
            .map(|commit| Code::Git { url: self.url.to_owned(), commit: commit.clone() });
        for site in self.sites.iter().filter(|site| candidate.files.iter().any(|file| **file == *site.path)) {
            if let Spot::Function(name) = &site.spot
                && code_of(self.sources, &base, &site.path, name)? != code_of(self.sources, &tip, &site.path, name)?
            {
                return Ok(None);
            }
        }
        let changes = self.sources.diff(&base, &tip)?;
        let of_code =
            changes.iter().filter(|change| change.old.iter().chain(&change.new).any(|path| self.is_code(path)));
        Ok(Some(of_code.flat_map(|change| &change.hunks).map(|hunk| hunk.old.count + hunk.new.count).sum()))
    }
}
