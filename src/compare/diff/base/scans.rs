//! Makes the scans that no earlier comparison has left in the cache.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::plan::{Input, ScannerSide, Unit};
use crate::compare::diff::paths;
use crate::compare::diff::side::{self, TargetFindings};
use crate::domain::Text;
use crate::domain::finding::Finding;
use crate::domain::report::ProblemKind;
use crate::domain::scorecard::Cited;
use crate::domain::target::Target;
use crate::error::Result;
use crate::evaluate::drop_skipped_rules;
use crate::run::direct::{DirectJob, DirectRun, DirectScan};
use crate::run::prepared::PreparedScanner;
use crate::scanners::semgrep;

/// What one unit gave.
#[derive(Default, Clone, Serialize, Deserialize)]
struct UnitResult {
    findings: Vec<Cited>,
    unread: BTreeSet<Text>,
    general_problem: Option<String>,
}

/// By a unit's key, or else by where it stands: its result, or why there is none.
type Results = BTreeMap<String, Result<UnitResult, String>>;

/// One real scan, for some units of one side and one input.
struct Batch<'a> {
    side: &'a ScannerSide,
    input: &'a Input<'a>,
    /// Each with its name in [`Results`].
    units: Vec<(String, Unit<'a>)>,
    target: Target,
    /// The text of the rule file, for a scan with only the units' rules.
    rules: Option<String>,
}

/// For each input, what the two sides found.
pub(super) fn scan<'a>(
    run: &DirectRun,
    sides: &'a [ScannerSide; 2],
    inputs: &'a [Input<'a>],
) -> Result<Vec<[TargetFindings; 2]>> {
    let (mut results, mut batches, mut wanted) = (Results::new(), Vec::new(), Vec::new());
    for (number, input) in inputs.iter().enumerate() {
        let names = [0, 1].map(|at| {
            let side = &sides[at];
            let units = input.identity.as_ref().map(|code| side.units(input, code)).unwrap_or_default();
            let (mut names, mut missing) = (Vec::new(), Vec::new());
            for unit in units {
                let name = unit.key.clone().unwrap_or_else(|| format!("{number} {at}"));
                // A unit that both sides share is scanned once.
                if !results.contains_key(&name) {
                    let kept = unit.key.as_ref().and_then(|key| run.memo.get(key));
                    missing.extend(kept.is_none().then(|| (name.clone(), unit)));
                    results.insert(name.clone(), kept.ok_or_else(String::new));
                }
                names.push(name);
            }
            batches.extend((!missing.is_empty()).then(|| Batch::new(side, input, missing)));
            names
        });
        wanted.push(names);
    }
    make(run, batches, &mut results)?;
    let found = |input: &Input, names: &[String], side: &ScannerSide| match &input.identity {
        Ok(_) => gather(names.iter().map(|name| &results[name]), side.skipped_rules()),
        Err(reason) => TargetFindings::failed(reason.clone()),
    };
    let of_input = |(input, names): (&Input, [Vec<String>; 2])| [0, 1].map(|at| found(input, &names[at], &sides[at]));
    Ok(inputs.iter().zip(wanted).map(of_input).collect())
}

fn make(run: &DirectRun, batches: Vec<Batch>, results: &mut Results) -> Result<()> {
    let mut doubts: BTreeMap<String, Option<String>> = BTreeMap::new();
    let mut with_rules: BTreeMap<(String, String), PreparedScanner> = BTreeMap::new();
    let mut trusted = Vec::new();
    for batch in batches {
        let (prepared, identity) = (&batch.side.prepared, batch.side.prepared.identity());
        if !doubts.contains_key(&identity) {
            doubts.insert(identity.clone(), run.canary(prepared)?);
        }
        if let Some(doubt) = &doubts[&identity] {
            results.extend(batch.units.iter().map(|(name, _)| (name.clone(), Err(doubt.clone()))));
            continue;
        }
        let own = batch.rules.clone().map(|rules| (identity, rules));
        if let Some(own) = own.as_ref().filter(|own| !with_rules.contains_key(own)) {
            with_rules.insert(own.clone(), run.prepare(prepared.scanner(), Some(&own.1))?);
        }
        trusted.push((batch, own));
    }
    let jobs = trusted.iter().map(|(batch, own)| DirectJob {
        label: &batch.side.name,
        scanner: own.as_ref().map_or(&batch.side.prepared, |own| &with_rules[own]),
        target: &batch.target,
        may_read_nothing: own.is_some(),
        is_fast: batch.side.is_fast && batch.input.tests.is_none(),
    });
    for ((batch, _), outcome) in trusted.iter().zip(run.scan(&Vec::from_iter(jobs))?) {
        match outcome {
            Ok(scan) => batch.share_out(run, scan, results),
            Err(reason) => results.extend(batch.units.iter().map(|(name, _)| (name.clone(), Err(reason.clone())))),
        }
    }
    Ok(())
}

impl<'a> Batch<'a> {
    fn new(side: &'a ScannerSide, input: &'a Input<'a>, units: Vec<(String, Unit<'a>)>) -> Self {
        let mut target = input.target.clone();
        let files = BTreeSet::from_iter(units.iter().flat_map(|(_, unit)| &unit.files));
        target.include.extend(files.into_iter().map(ToString::to_string));
        let definitions = units.iter().filter_map(|(_, unit)| unit.rule).flat_map(|(_, definitions)| definitions);
        let rules = side.rules.is_some().then(|| semgrep::join(definitions));
        Self { side, input, units, target, rules }
    }

    /// Gives each unit its findings, and keeps them for the next comparison.
    fn share_out(
        &self,
        run: &DirectRun,
        DirectScan { mut report, root, facts, code }: DirectScan,
        results: &mut Results,
    ) {
        paths::resolve(&mut report, root.as_deref(), &BTreeMap::new(), Some(&facts));
        // A rule that ran out of time may not the next time, and a folder may have been edited since it was digested.
        let has_timeout = report.problems.iter().any(|problem| problem.kind == ProblemKind::Timeout);
        let is_same_code =
            self.input.tests.is_some() || code.is_none_or(|code| self.input.identity.as_ref() == Ok(&code));
        let unread = report.unread_files();
        let general_problem = side::general_problem(&report);
        let mut by_rule: BTreeMap<Option<&str>, Vec<&Finding>> = BTreeMap::new();
        for finding in report.findings.iter().filter(|finding| !finding.is_note) {
            by_rule.entry(finding.rule.as_deref().filter(|_| self.rules.is_some())).or_default().push(finding);
        }
        for (name, unit) in &self.units {
            let is_its_file = |path: Option<&Text>| {
                unit.files.is_empty() || path.is_some_and(|path| unit.files.binary_search(&path).is_ok())
            };
            let findings = by_rule.remove(&unit.rule.map(|(rule, _)| rule)).unwrap_or_default();
            let findings = findings.into_iter().filter(|finding| is_its_file(finding.location.path.as_ref()));
            let result = UnitResult {
                findings: findings.map(Cited::from).collect(),
                general_problem: general_problem.clone(),
                unread: unread.iter().copied().filter(|path| is_its_file(Some(path))).cloned().collect(),
            };
            if let Some(key) = unit.key.as_ref().filter(|_| is_same_code && !has_timeout && general_problem.is_none()) {
                run.memo.put(key, &result);
            }
            results.insert(name.clone(), Ok(result));
        }
    }
}

fn gather<'r>(
    results: impl Iterator<Item = &'r Result<UnitResult, String>>,
    skipped: &BTreeSet<String>,
) -> TargetFindings {
    let (mut findings, mut unread, mut general_problem) = (Vec::new(), BTreeSet::new(), None);
    for result in results {
        match result {
            Err(reason) => return TargetFindings::failed(reason.clone()),
            Ok(result) => {
                unread.extend(result.unread.iter().cloned());
                general_problem = general_problem.or(result.general_problem.clone());
                findings.extend(result.findings.iter().cloned().map(
                    |Cited { location, rule, cwes, severity, message, .. }| Finding {
                        location,
                        rule,
                        cwes,
                        severity,
                        message,
                        ..Finding::default()
                    },
                ));
            }
        }
    }
    drop_skipped_rules(&mut findings, skipped);
    TargetFindings { repeats: vec![findings], unread, general_problem, ..TargetFindings::default() }
}
