//! Scores one key many times over, for the analyses. They read counts and metrics, and no cases.

use super::combine::{self, Judge, Verdicts};
use super::confusion;
use super::labelled::Labelled;
use super::matcher::Matcher;
use super::matcher::case_names::CaseNames;
use super::tally::{Sums, Tally};
use super::{Context, Scan};
use crate::domain::Text;
use crate::domain::entry::TargetKey;
use crate::domain::key::Answers;
use crate::domain::metric::{Counts, Metrics};
use crate::domain::rule::RuleSet;
use crate::domain::scorecard::{Notice, ScannerScore};

pub(crate) struct Rescorer<'a> {
    answers: &'a Answers,
    /// Empty unless the key is labelled.
    labelled: &'a [TargetKey],
    /// One for each of `labelled`.
    names: Vec<CaseNames<'a>>,
}

impl<'a> Rescorer<'a> {
    pub(crate) fn new(answers: &'a Answers) -> Self {
        let labelled = match answers {
            Answers::Labelled(keys) => &keys[..],
            Answers::Baseline(_)
            | Answers::Chain(_)
            | Answers::Hunt(_)
            | Answers::Fixes(_)
            | Answers::Pushes(_)
            | Answers::Survey(_) => &[],
        };
        Self { answers, labelled, names: labelled.iter().map(|key| CaseNames::new(&key.entries)).collect() }
    }

    /// The counts and metrics that [`super::score`] gives. Its other fields may be empty.
    pub(crate) fn numbers(&self, scans: &[Scan], context: &Context) -> ScannerScore {
        // OWASP's rules change the key to suit each report.
        if self.labelled.is_empty() || context.rule.name == RuleSet::Owasp {
            return super::score(self.answers, scans, context);
        }
        let judge = Labelled { sheets: self.labelled, context };
        combine::combine(&CountsOnly { judge, names: &self.names }, scans)
    }
}

/// Labelled keys are the largest, and most of the work on them is the wording of verdicts.
struct CountsOnly<'a> {
    judge: Labelled<'a>,
    names: &'a [CaseNames<'a>],
}

impl Judge for CountsOnly<'_> {
    fn targets(&self) -> Vec<&str> {
        self.judge.targets()
    }

    fn judge(&self, target: usize, scan: &Scan) -> Verdicts {
        let names = &self.names[target];
        if names.misleading_checkout(scan.report.iter().flat_map(|report| report.paths())).is_some() {
            return Verdicts { tally: self.judge.judge(target, scan).tally, ..Verdicts::default() };
        }
        let (entries, context) = (&self.judge.sheets[target].entries, self.judge.context);
        let matcher = Matcher::new(context.rule, context.families);
        let mut is_flagged = vec![false; entries.len()];
        for finding in scan.findings() {
            let files = finding.locations().filter_map(|location| names.of(location.path.as_ref()?));
            for case in files.flat_map(|first| names.cases_of_file(first)) {
                is_flagged[case] = is_flagged[case] || matcher.weakness_off(&entries[case], finding).is_some();
            }
        }
        let (mut verdicts, ungrouped) = (Verdicts::default(), Text::from("other"));
        for (entry, is_flagged) in entries.iter().zip(is_flagged).filter(|(entry, _)| !entry.left_out) {
            confusion::count(&mut verdicts.tally, entry.group.as_ref().unwrap_or(&ungrouped), entry, is_flagged);
        }
        verdicts
    }

    fn measure(&self, tally: &Tally) -> (Counts, Metrics) {
        self.judge.measure(tally)
    }

    fn measure_group(&self, sums: &Sums) -> (Counts, Metrics) {
        self.judge.measure_group(sums)
    }

    fn notices(&self, _: &Sums) -> Vec<Notice> {
        Vec::new()
    }
}
