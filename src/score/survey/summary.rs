//! What a survey says of all its scanners together.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::estimate::MIN_TRUE;
use super::{IssuePool, MergedIssue, Tallies};
use crate::domain::edition::corrections::corrected;
use crate::domain::review::{JudgeKind, Judgement};
use crate::domain::scan::Ending;
use crate::domain::scorecard::Notice;
use crate::domain::source::FileClass;
use crate::domain::survey::{
    Overlap, RuleIssues, SampleSummary, ScannerDifference, SurveyKey, SurveySummary, TargetSummary,
};

impl IssuePool<'_> {
    pub(crate) fn summary(&self, key: &SurveyKey, tallies: &Tallies) -> SurveySummary {
        let in_class = |class| (class, self.issues.iter().filter(|issue| issue.class == class).count());
        SurveySummary {
            sample: self.sample_summary(tallies),
            classes: FileClass::ALL.map(in_class).into(),
            targets: key.targets.iter().map(|target| self.target_summary(&target.id, tallies)).collect(),
            overlaps: self.overlaps(tallies),
            differences: self.differences(tallies),
            rules: self.rules(&self.issues),
            scanner_files: Vec::new(),
        }
    }

    fn sample_summary(&self, tallies: &Tallies) -> SampleSummary {
        let rests_on_people = self.set_aside() > 0;
        let sampled: BTreeSet<_> = self.issues.iter().filter(|it| it.is_sampled).map(|it| &it.claim).collect();
        let counts = |given: &&Judgement| given.judge.kind == JudgeKind::Person || !rests_on_people;
        let given: Vec<&Judgement> =
            self.judgements.iter().filter(|it| sampled.contains(&it.claim)).filter(counts).collect();
        let by_people = given.iter().filter(|it| it.judge.kind == JudgeKind::Person).map(|it| &it.claim);
        SampleSummary {
            all_files: self.all_files,
            in_scope: tallies.all.size,
            sampled: sampled.len(),
            judged: tallies.all.judged,
            judged_true: tallies.all.hits,
            judges: BTreeSet::from_iter(given.iter().map(|it| it.judge.clone())).into_iter().collect(),
            model_labelled: BTreeSet::from_iter(by_people).len() < tallies.all.judged,
        }
    }

    fn target_summary(&self, target: &str, whole: &Tallies) -> TargetSummary {
        let issues = self.issues_of(target);
        let tallies = self.tallies_of(issues);
        let has_failed = |scanner: &usize| {
            let mut own = self.scanners[*scanner].scans.iter().filter(|scan| scan.target == target);
            own.any(|scan| matches!(scan.ending, Ending::Failed(_) | Ending::NotRun(_)))
        };
        let failed: Vec<String> = (0..self.scanners.len()).filter(has_failed).map(|at| self.name(at).into()).collect();
        TargetSummary {
            name: target.to_owned(),
            issues: issues.len(),
            in_scope: tallies.all.size,
            sampled: issues.iter().filter(|issue| issue.is_sampled).count(),
            judged: tallies.all.judged,
            judged_true: tallies.all.hits,
            unread: self.unread(target),
            always_false: self.always_false(issues),
            // A scanner that failed might have been the best.
            recommendation: if failed.is_empty() { self.recommend(issues, &tallies, whole) } else { None },
            failed,
        }
    }

    fn overlaps(&self, tallies: &Tallies) -> Vec<Overlap> {
        let mut overlaps = Vec::new();
        for (scanners, stratum) in &tallies.strata {
            let mut scanners: Vec<String> = scanners.iter().map(|scanner| self.name(*scanner).into()).collect();
            scanners.sort();
            overlaps.push(Overlap {
                scanners,
                issues: stratum.size,
                judged: stratum.judged,
                judged_true: stratum.hits,
            });
        }
        overlaps.sort_by(|a, b| (Reverse(a.issues), &a.scanners).cmp(&(Reverse(b.issues), &b.scanners)));
        overlaps
    }

    fn differences(&self, tallies: &Tallies) -> Vec<ScannerDifference> {
        let difference = |(a, b): (usize, usize)| {
            let count = |wanted| tallies.sum(|set| (set.contains(&a), set.contains(&b)) == wanted).size;
            ScannerDifference {
                a: self.name(a).into(),
                b: self.name(b).into(),
                only_a: count((true, false)),
                only_b: count((false, true)),
                both: count((true, true)),
                precision: tallies.precision_difference(a, b),
                relative_recall: tallies.relative_recall_difference(a, b),
            }
        };
        // A scanner that left no report is not one that found nothing.
        let scored =
            (0..self.scanners.len()).filter(|at| self.scanners[*at].scans.iter().any(|it| it.report.is_some()));
        let scored: Vec<usize> = scored.collect();
        let pairs = scored.iter().flat_map(|a| scored.iter().filter(move |b| *b > a).map(move |b| (*a, *b)));
        pairs.map(difference).collect()
    }

    /// Those with the most issues in scope first.
    pub(super) fn rules(&self, issues: &[MergedIssue]) -> Vec<RuleIssues> {
        let mut rules: BTreeMap<(&str, &str), RuleIssues> = BTreeMap::new();
        for issue in issues {
            let own = issue.members.iter().filter_map(|it| Some((self.name(it.scanner), it.finding.rule.as_deref()?)));
            for rule in BTreeSet::from_iter(own) {
                let counts = rules.entry(rule).or_default();
                counts.issues += 1;
                counts.in_scope += usize::from(self.covers(issue.class));
                if issue.is_set_aside {
                    continue;
                }
                if self.covers(issue.class) {
                    counts.judged += usize::from(issue.verdict.is_some());
                    counts.judged_true += usize::from(issue.is_true());
                } else if issue.is_true() {
                    corrected!("rule-verdicts-in-scope");
                }
            }
        }
        let named = |((scanner, rule), counts): ((&str, &str), RuleIssues)| RuleIssues {
            scanner: scanner.to_owned(),
            rule: rule.to_owned(),
            ..counts
        };
        let mut rules: Vec<RuleIssues> = rules.into_iter().map(named).collect();
        rules.sort_by_key(|rule| Reverse((rule.in_scope, rule.issues)));
        rules
    }

    /// What the estimates rest on, and the reasons to doubt them.
    fn notices(&self, tallies: &Tallies) -> Vec<Notice> {
        let SampleSummary { in_scope, sampled, judged, judges, model_labelled, .. } = self.sample_summary(tallies);
        let judges = Vec::from_iter(judges.iter().map(ToString::to_string)).join(", ");
        let labelled = if model_labelled { " are model-labelled, and" } else { "" };
        let mut notices = Vec::new();
        if judged > 0 {
            notices.push(Notice::note(format!(
                "The estimates{labelled} rest on verdicts on {judged} of {in_scope} issues, by {judges}."
            )));
        }
        notices.extend(self.peoples_part());
        if judged > 0 && judged + self.set_aside() < sampled {
            notices.push(Notice::warning(format!(
                "Only {judged} of the {sampled} sampled issues are judged. If hard ones were skipped, the estimates are biased."
            )));
        }
        let outside = self.issues.iter().filter(|issue| issue.verdict.is_some() && !issue.is_sampled).count();
        if outside > 0 {
            notices.push(Notice::note(format!(
                "Verdicts on issues outside the sample are listed, and enter no estimate: {outside}."
            )));
        }
        notices
    }

    pub(crate) fn partial_key_notices(&self, tallies: &Tallies) -> Vec<Notice> {
        let mut notices = self.notices(tallies);
        if tallies.all.size > 0 && tallies.all.judged == 0 {
            notices.push(Notice::note(
                "The key is partial, so precision is pending. With a run folder, `sastmark review` samples the unjudged findings.",
            ));
        }
        if let apart @ 1.. = self.issues.len() - tallies.all.size {
            notices.push(Notice::note(format!(
                "Unjudged issues in tests, vendored and generated files are left out of precision: {apart}."
            )));
        }
        notices
    }

    /// What only a survey needs to say.
    pub(crate) fn survey_notices(&self, tallies: &Tallies) -> Vec<Notice> {
        let mut notices = self.notices(tallies);
        if tallies.all.judged > 0 && tallies.all.hits < MIN_TRUE {
            let hits = tallies.all.hits;
            notices.push(Notice::note(format!("Relative recall needs {MIN_TRUE} true verdicts, and has {hits}.")));
        }
        let is_lost = |issue: &&MergedIssue| {
            let source = self.sources.get(&*issue.claim.case).filter(|source| !source.files.is_empty());
            source.zip(issue.claim.path.as_deref()).is_some_and(|(source, path)| !source.has_file(path))
        };
        let lost: Vec<&MergedIssue> = self.issues.iter().filter(is_lost).collect();
        if let Some(path) = lost.first().and_then(|issue| issue.claim.path.as_deref()) {
            notices.push(Notice::warning(format!(
                "Issues in files that the code doesn't have: {}, such as in `{path}`. Check that the reports are of this \
                 code, or pass --map-path.",
                lost.len()
            )));
        }
        for (target, failure) in self.sources.iter().filter_map(|(target, it)| Some((target, it.failure.as_ref()?))) {
            notices.push(Notice::warning(format!("The code of {target} could not be read for the review: {failure}")));
        }
        notices
    }
}
