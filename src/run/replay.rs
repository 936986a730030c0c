//! What a pool's targets add to a run: who is given which, and what a hook or a second step gets beside the code.

use std::collections::HashMap;

use crate::digest;
use crate::domain::Text;
use crate::domain::redactor::Redactor;
use crate::domain::scan::Ending;
use crate::domain::source::SourceFacts;
use crate::domain::target::{FirstStep, Part, Target};
use crate::error::Result;
use crate::suite::scanner::Scanner;

/// A hook or a second step is given each push as a whole, and any other scanner its two sides.
pub(super) fn is_given(scanner: &Scanner, target: &Target) -> bool {
    target.part.as_ref().is_none_or(|part| (*part != Part::Side) == (scanner.is_hook() || scanner.is_second_step()))
}

pub(super) fn check(scanner: &Scanner, targets: &[Target]) -> Result<()> {
    if scanner.is_hook() && targets.iter().any(|target| target.part.is_none()) {
        return Err(scanner
            .error("command", "{base} and {head} have no value: this suite gives no pair of commits")
            .hint("they are for a pool of pushes"));
    }
    if scanner.is_second_step() && targets.iter().all(|target| target.first_step().is_none()) {
        return Err(scanner
            .error("command", "{candidates} has no value: no stored findings are given")
            .hint("name a pool, and an earlier run on it with --over RUN"));
    }
    Ok(())
}

/// Widens the digest of a scan's input, so that no scan stands for one of another base, candidates or redactor.
pub(super) fn input(target: &Target, input: String) -> String {
    let base = target.base().map(|base| format!("{:?}", base.code));
    let redactor = target.redactor.as_ref().map(Redactor::digest);
    if base.is_none() && redactor.is_none() {
        input
    } else {
        digest::of_json(&(input, base, target.first_step(), redactor))
    }
}

/// How a second step ends that has no candidate to look at.
pub(super) fn settled(target: &Target) -> Option<Ending> {
    target.first_step().filter(|first| first.findings.is_empty()).map(|first| first.ending.clone())
}

/// The files that a scan of a whole push has to answer for.
pub(crate) fn own_files(target: &Target, facts: &SourceFacts) -> Option<SourceFacts> {
    let Some(Part::Push { changed, first_step, .. }) = &target.part else { return None };
    let is_own = |path: &str| first_step.is_none() && changed.contains(&Text::from(target.redacted(path)));
    Some(SourceFacts { files: facts.files.iter().filter(|it| is_own(&it.path)).cloned().collect(), ..<_>::default() })
}

/// The stored findings as JSON Lines, with a private repository's paths as they are in the copy.
pub(super) fn candidates(target: &Target, facts: &SourceFacts) -> Option<String> {
    let FirstStep { findings, .. } = target.first_step()?;
    let real: HashMap<String, &str> =
        facts.files.iter().map(|file| (target.redacted(&file.path), &*file.path)).collect();
    let line = |finding: &serde_json::Value| {
        let mut finding = finding.clone();
        if let Some(path) = finding["path"].as_str().and_then(|path| real.get(path)) {
            finding["path"] = (*path).into();
        }
        format!("{finding}\n")
    };
    Some(findings.iter().map(line).collect())
}
