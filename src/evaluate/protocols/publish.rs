//! Writes a run folder that may be published, and that anyone can verify. It has no logs and no recorded model calls.

use std::collections::BTreeSet;

use camino::Utf8Path;

use super::open_cases;
use crate::domain::protocol::Publishing;
use crate::domain::scan::ScoringInput;
use crate::error::{Error, Result};
use crate::evaluate::{Evaluator, contamination};
use crate::store::{self, MatchCheck};
use crate::suite::review;

pub(crate) fn publish(input: &ScoringInput, out: &Utf8Path) -> Result<()> {
    let whole = Evaluator::new(input, crate::keys::of_run(input)?)?;
    let mut public = input.clone();
    public.setup.edition = input.setup.edition.rescored();
    public.setup.command = without_out(&input.setup.command);
    // The replies stay behind, and the warning about them must not.
    for scanner in &mut public.scanners {
        for scan in &mut scanner.scans {
            let named = contamination::advisories_in_replies(&whole, &scanner.profile, &scan.target, &scan.repeat)?;
            scan.facts.advisories_in_replies.extend(named.into_iter().map(str::to_owned));
        }
    }
    let (_scratch, scratch) = crate::source::scratch()?;
    let withheld = match whole.key.answers.protocol().layout().publishing {
        Publishing::Whole => BTreeSet::new(),
        Publishing::OpenCases => open_cases::withhold(&whole, &mut public, &scratch)?,
        Publishing::Never => {
            return Err(Error::new("this result lists unfixed issues in your own code, so it is not for publishing")
                .hint("leave out --publish, and share the page only with those who may see them"));
        }
    };
    store::import(out, &public)?;
    let Some(run) = &input.folder else { return Ok(()) };
    review::copy(run, out, &withheld)?;
    let checks = MatchCheck::read_all(run)?;
    checks.iter().filter(|check| !withheld.contains(check.case.as_str())).try_for_each(|check| check.save(out))
}

/// The arguments without the run folder, which is a path on the author's machine and changes no result.
fn without_out(command: &[String]) -> Vec<String> {
    let mut kept = Vec::new();
    let mut words = command.iter();
    while let Some(word) = words.next() {
        if word == "--out" || word == "-o" {
            words.next();
        } else if !word.starts_with("--out=") && !word.starts_with("-o") {
            kept.push(word.clone());
        }
    }
    kept
}
