//! Finds the change that brought a flaw, from the history of the lines that its fix removed.

use std::collections::{BTreeMap, BTreeSet};

use super::row::{self, Change, ExclusionReason};
use crate::corpus::import::LocatedFix;
use crate::corpus::parsed_file::ParsedFile;
use crate::domain::source::{self, Function, GLOBAL, Side};
use crate::domain::target::Code;
use crate::error::Result;
use crate::source::{Sources, is_full_id};

/// Blame that sees through changes of white space and through moved code.
const DEEP: [&str; 4] = ["-w", "-M", "-C", "-C"];
/// The pickaxe reads a file's whole history for each line, so it is asked about the longest ones alone.
const MAX_PICKED: usize = 3;
/// At file scope, the lines this near to the fix stand for the flaw.
const NEAR: u32 = 3;

pub(super) struct Traced {
    pub(super) change: Change,
    /// Every commit that any way of tracing pointed at.
    pub(super) suspects: BTreeSet<String>,
}

/// The lines of one function that stand for the flaw, just before the fix.
struct Flaw {
    path: String,
    function: String,
    lines: Vec<(u32, String)>,
    /// The fix removed these lines; otherwise it only added some, and these are the whole function.
    is_removed: bool,
}

/// Where a line was written.
struct Origin {
    commit: String,
    path: String,
    line: u32,
}

pub(super) struct Tracer<'a> {
    pub(super) sources: &'a Sources,
    pub(super) fix: &'a LocatedFix,
}

impl Tracer<'_> {
    pub(super) fn trace(&self) -> Result<Result<Traced, ExclusionReason>> {
        let Some(flaw) = self.flaw()? else { return Ok(Err(ExclusionReason::NoSite)) };
        let origins = self.blame(&flaw, &DEEP)?;
        let commits = |origins: &[Origin]| -> BTreeSet<String> { origins.iter().map(|it| it.commit.clone()).collect() };
        let (deep, plain, picked) = (commits(&origins), commits(&self.blame(&flaw, &[])?), self.pickaxe(&flaw)?);
        // Both kinds of blame stop at a rewording of the line, so only the pickaxe can confirm them.
        let written = deep.iter().chain(picked.difference(&deep));
        let parents = written.map(|commit| self.parents(commit)).collect::<Result<Vec<_>>>()?;
        let bases: Vec<&str> = parents.iter().filter_map(|own| own.first()).map(String::as_str).collect();
        if parents[..deep.len()].iter().all(Vec::is_empty) {
            return Ok(Err(ExclusionReason::FlawInFirstCommit));
        }
        let doubts = [
            ("no_removed_line", !flaw.is_removed),
            ("several_commits", flaw.is_removed && deep.len() > 1),
            ("tracers_disagree", flaw.is_removed && (picked.is_empty() || !picked.is_subset(&deep))),
            ("merge_or_root", parents.iter().any(|own| own.len() != 1)),
        ];
        let doubts: BTreeMap<String, u32> = doubts.iter().filter(|it| it.1).map(|it| (it.0.to_owned(), 1)).collect();
        let mut change = match origins.first().filter(|_| doubts.is_empty()) {
            Some(origin) => Change { method: "introducing".into(), ..self.change(bases[0], origin)? },
            None => {
                let base = self.fix.history.git(&[&["merge-base", "--octopus"], &bases[..]].concat())?;
                let last = Origin { commit: self.fix.vulnerable.clone(), path: flaw.path, line: flaw.lines[0].0 };
                let bias = match bases.len() < parents.len() {
                    true => "some lines are as old as the first commit, so the base may hold the flaw already",
                    false => "the range holds more than the flaw, and is larger than a push",
                };
                let mut range = self.change(&base, &last)?;
                // It can hold most of the code, and any finding of the with_parents near a listed line is a catch.
                range.files.iter_mut().filter(|file| file.path != last.path).for_each(|file| file.head_lines.clear());
                Change { method: "fix_parent".into(), bias: Some(bias.into()), fallback_reasons: Some(doubts), ..range }
            }
        };
        change.function.get_or_insert(flaw.function);
        let suspects = deep.iter().chain(&plain).chain(&picked).cloned().collect();
        let traces = [("blame", plain), ("blame_moves", deep), ("pickaxe", picked)];
        change.traces = Some(traces.into_iter().map(|(way, found)| (way.to_owned(), Vec::from_iter(found))).collect());
        Ok(Ok(Traced { change, suspects }))
    }

    /// The first site that lost a line to the fix, or else the first site.
    fn flaw(&self) -> Result<Option<Flaw>> {
        let [old, new] = [&self.fix.vulnerable, &self.fix.fixed].map(|commit| self.code(commit));
        let mut flaws = Vec::new();
        for site in &self.fix.sites {
            let Some(before) = ParsedFile::read(self.sources, &old, &site.path)? else { continue };
            let change = source::FileChange::find(&self.fix.changes, Side::Old, &site.path);
            let after = change.and_then(|it| it.new.as_ref()).map(|path| ParsedFile::read(self.sources, &new, path));
            let after = after.transpose()?.flatten();
            let is_in = |side: Side, line: u32| {
                change.is_some_and(|it| it.lines(side).any(|lines| lines.count > 0 && lines.distance(line) == 0))
            };
            let is_near = |line: u32| change.is_some_and(|it| it.lines(Side::Old).any(|it| it.distance(line) <= NEAR));
            // A line that the fix only indented or moved was not at fault.
            let added = after.iter().flat_map(ParsedFile::numbered).filter(|(line, _)| is_in(Side::New, *line));
            let kept: BTreeSet<&str> = added.map(|(_, text)| text.trim()).collect();
            let functions = before.functions.as_deref().unwrap_or_default();
            let later = after.as_ref().and_then(|it| it.functions.as_deref()).unwrap_or_default();
            for name in site.resolve(&self.fix.changes, functions, later) {
                let is_inside = |line: u32| match &*name {
                    GLOBAL => before.name_at(line) == GLOBAL && is_near(line),
                    name => functions
                        .iter()
                        .any(|it| Function::means(name, &it.name) && (it.first..=it.last).contains(&line)),
                };
                let own = before.numbered().filter(|(line, text)| is_inside(*line) && is_statement(text));
                let own: Vec<(u32, String)> = own.map(|(line, text)| (line, text.trim().to_owned())).collect();
                let mut removed = own.clone();
                removed.retain(|(line, text)| is_in(Side::Old, *line) && !kept.contains(text.as_str()));
                let is_removed = !removed.is_empty();
                let lines = if is_removed { removed } else { own };
                flaws.push(Flaw { path: site.path.to_string(), function: name.to_string(), lines, is_removed });
            }
        }
        Ok(flaws.into_iter().filter(|flaw| !flaw.lines.is_empty()).min_by_key(|flaw| !flaw.is_removed))
    }

    fn blame(&self, flaw: &Flaw, options: &[&str]) -> Result<Vec<Origin>> {
        let ranges: Vec<String> = flaw.lines.iter().map(|(line, _)| format!("-L{line},{line}")).collect();
        let mut args = vec!["-c", "core.quotePath=false", "blame", "--line-porcelain", "--ignore-revs-file="];
        args.extend(options);
        args.extend(ranges.iter().map(String::as_str));
        args.extend([self.fix.vulnerable.as_str(), "--", flaw.path.as_str()]);
        let mut origins = Vec::<Origin>::new();
        for row in self.fix.history.git(&args)?.lines() {
            let Some((word, rest)) = row.split_once(' ') else { continue };
            if is_full_id(word) {
                let line = rest.split(' ').next().and_then(|line| line.parse().ok()).unwrap_or(1);
                origins.push(Origin { commit: word.to_owned(), path: flaw.path.clone(), line });
            } else if let Some(origin) = origins.last_mut().filter(|_| word == "filename") {
                rest.clone_into(&mut origin.path);
            }
        }
        Ok(origins)
    }

    /// The first commits in which the text of the removed lines appears.
    fn pickaxe(&self, flaw: &Flaw) -> Result<BTreeSet<String>> {
        let mut texts: Vec<&str> = flaw.lines.iter().filter(|_| flaw.is_removed).map(|it| it.1.as_str()).collect();
        texts.sort_by_key(|text| std::cmp::Reverse(text.len()));
        let mut found = BTreeSet::new();
        for text in texts.into_iter().take(MAX_PICKED) {
            let needle = format!("-S{text:.1000}");
            let log = ["log", "--no-show-signature", "--follow", "--format=%H", &needle, &self.fix.vulnerable];
            let ids = self.fix.history.git(&[&log[..], &["--", flaw.path.as_str()]].concat())?;
            found.extend(ids.lines().next_back().map(str::to_owned));
        }
        Ok(found)
    }

    /// From `base` to the commit of `head`, labelled with the function that holds its line there.
    fn change(&self, base: &str, head: &Origin) -> Result<Change> {
        let code = self.code(&head.commit);
        let functions = ParsedFile::read(self.sources, &code, &head.path)?.and_then(|parsed| parsed.functions);
        let function = functions.as_deref().and_then(|functions| Function::at(functions, head.line));
        Ok(Change {
            kind: "vulnerability".into(),
            base: base.to_owned(),
            head: head.commit.clone(),
            path: Some(head.path.clone()),
            function: functions.as_deref().map(|functions| Function::name_at(functions, head.line).to_owned()),
            function_lines: function.map(|function| [function.first, function.last]),
            files: row::changed_files(&self.sources.diff(&self.code(base), &code)?),
            ..Change::default()
        })
    }

    fn parents(&self, commit: &str) -> Result<Vec<String>> {
        let with_parents = self.fix.history.git(&["rev-list", "--parents", "--max-count=1", commit, "--"])?;
        Ok(with_parents.split_whitespace().skip(1).map(str::to_owned).collect())
    }

    fn code(&self, commit: &str) -> Code {
        Code::Git { url: self.fix.url.clone(), commit: commit.to_owned() }
    }
}

/// Blank lines, comments and lone brackets say nothing of where a flaw came from.
fn is_statement(line: &str) -> bool {
    let line = line.trim();
    line.contains(char::is_alphanumeric) && !["#", "//", "/*", "* "].iter().any(|mark| line.starts_with(mark))
}
