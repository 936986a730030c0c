//! A run's reports as `findings` shows them: with the run's own paths and rule tables, whatever their severity.

use super::Evaluator;
use crate::domain::report::Report;
use crate::domain::rule::{FindingPlace, Rule, RuleSet};
use crate::domain::scan::{Ending, ScoringInput};
use crate::domain::target::SOLE_TARGET;
use crate::error::Result;

/// Each scan's name, and its report. A scan that failed or was not made gives a report that says so.
pub(crate) fn stored_reports(evidence: &ScoringInput) -> Result<Vec<(String, Report)>> {
    let evaluator = Evaluator::new(evidence, crate::keys::of_run(evidence)?)?;
    let unfiltered =
        Rule { name: RuleSet::Default, min_severity: None, finding_place: FindingPlace::Start, ..evaluator.rule };
    let mut reports = Vec::new();
    for scanner in &evidence.scanners {
        let has_repeats = scanner.scans.iter().any(|scan| scan.repeat != scanner.scans[0].repeat);
        let prepared = evaluator.prepare(evaluator.read(scanner)?, unfiltered);
        for (scan, shadows) in prepared.scans.into_iter().zip(prepared.shadows) {
            let target = if scan.target == SOLE_TARGET { String::new() } else { format!(" on {}", scan.target) };
            let repeat = if has_repeats { format!(" (repeat {})", scan.repeat) } else { String::new() };
            let failure = match scan.ending {
                Ending::Finished => None,
                Ending::Failed(why) | Ending::NotRun(why) => Some(why),
                Ending::NotCovered(_) => continue,
            };
            let mut report = scan.report.unwrap_or_else(|| Report { format: "none", ..Report::default() });
            report.findings.extend(shadows);
            reports.push((format!("{}{target}{repeat}", scanner.profile.name), Report { failure, ..report }));
        }
    }
    Ok(reports)
}
