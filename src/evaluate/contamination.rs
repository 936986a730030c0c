//! Signs that a score comes from something other than reading the code: from a model's memory, or from hints.

use std::collections::{BTreeMap, BTreeSet};

use jiff::civil::Date;

use super::{Evaluator, protocols};
use crate::domain::metric::display_name;
use crate::domain::metric::names::{count, metric};
use crate::domain::metric::{Count, Counts, Metrics};
use crate::domain::protocol::Layout;
use crate::domain::scan::ScannerProfile;
use crate::domain::scorecard::{CONTROL_TOOL, Case, CutoffTest, Group, Notice, ScannerScore};
use crate::error::Result;
use crate::meter;
use crate::score::Scan;
use crate::stats::interval::proportion;
use crate::stats::paired::ALPHA;
use crate::stats::unpaired::{difference, fisher};

const MAX_NAMED: usize = 5;

/// Scores the vulnerable cases apart on each side of the model's training cut-off, and tests the difference.
pub(super) fn split_at_cutoff(evaluator: &Evaluator, score: &mut ScannerScore) {
    let Some(cutoff) = score.profile.model.as_ref().and_then(|model| model.training_cutoff) else { return };
    if score.scans.iter().all(|scan| scan.findings.is_none()) || score.arm.as_ref().is_some_and(|arm| arm.is_void) {
        return;
    }
    let dates: BTreeMap<&str, Date> = protocols::publication_dates(evaluator, cutoff);
    let by_date = |case: &Case| dates.get(&*case.id).map(|public| *public > cutoff);
    let by_pool = |case: &Case| case.push_details()?.post_cutoff;
    let is_after = |case: &Case| by_date(case).or_else(|| by_pool(case));
    let cases = || score.cases.iter().filter(|case| case.is_vulnerable() && !case.flags().is_empty());
    if cases().all(|case| is_after(case).is_none()) {
        score
            .notices
            .push(Notice::note("the key dates no advisory, so no case is scored apart by the training cut-off"));
        return;
    }
    let goes_by_pool = cases().any(|case| by_date(case).is_none() && by_pool(case).is_some());
    let [after, before, undated] = [Some(true), Some(false), None].map(|side| {
        let own = || cases().filter(|case| is_after(case) == side);
        (own().filter(|case| case.outcome.is_right()).count() as u64, own().count() as u64)
    });
    score.cutoff = vec![side("after the cut-off", after), side("before the cut-off", before)];
    score.cutoff.extend((undated.1 > 0).then(|| side("undated", undated)));
    if goes_by_pool {
        let note = "changes without dates are split by the pool's own `post_cutoff`, whose day may not be this model's";
        score.notices.push(Notice::note(note));
    }
    if before.1 > 0 && after.1 > 0 {
        let test = CutoffTest { difference: difference(before, after), p_value: fisher(before, after) };
        if test.p_value <= ALPHA && test.difference.value > Some(0.0) {
            score.notices.push(Notice::warning(format!(
                "it finds significantly more of the flaws that were public before its model's training cut-off ({} of \
                 {}) than of the later ones ({} of {}), so it may remember them",
                before.0, before.1, after.0, after.1
            )));
        }
        score.cutoff_test = Some(test);
    }
}

fn side(name: &str, (found, cases): (u64, u64)) -> Group {
    let (found, cases) = (found as f64, cases as f64);
    Group {
        name: name.into(),
        counts: Counts::from_iter([(count::DETECTED.into(), Count(found)), (count::CASES.into(), Count(cases))]),
        metrics: Metrics::from_iter([(metric::RECALL.into(), proportion(found, cases))]),
        ..Group::default()
    }
}

/// The scanner is never told a case's advisory, so one that names it has recognised the code or read a giveaway.
pub(super) fn named_advisories(evaluator: &Evaluator, scans: &[Scan], score: &ScannerScore) -> Result<Option<Notice>> {
    let mut named: BTreeSet<&str> = BTreeSet::new();
    for scan in scans {
        let mut advisories = protocols::advisories_of(&evaluator.key.answers, &scan.target);
        advisories.retain(|advisory| !named.contains(advisory));
        if advisories.is_empty() {
            continue;
        }
        named.extend(advisories_in_replies(evaluator, &score.profile, &scan.target, &scan.repeat)?);
        named.extend(scan.facts.advisories_in_replies.iter().map(String::as_str));
        let findings = scan.findings().iter();
        let said = findings.flat_map(|it| [Some(&it.message), it.details().title.as_ref(), it.rule.as_ref()]).flatten();
        for text in said {
            named.extend(advisories.iter().copied().filter(|advisory| names(text, advisory)));
        }
    }
    let listed: Vec<&str> = named.iter().copied().take(MAX_NAMED).collect();
    let more = if named.len() > MAX_NAMED { format!(" and {} more", named.len() - MAX_NAMED) } else { String::new() };
    Ok((!named.is_empty()).then(|| {
        Notice::warning(format!(
            "its findings or its model's replies name the advisory of the very case that it was scanning: {}{more}. It may \
             remember these flaws, or have read of them in the code; --no-hints takes out comments and changelogs",
            listed.join(", ")
        ))
    }))
}

/// The advisories of a target's case that the recorded replies of one scan name.
pub(super) fn advisories_in_replies<'a>(
    evaluator: &'a Evaluator,
    scanner: &ScannerProfile,
    target: &str,
    repeat: &str,
) -> Result<Vec<&'a str>> {
    let mut advisories = protocols::advisories_of(&evaluator.key.answers, target);
    let run = evaluator.evidence.folder.as_deref().filter(|_| scanner.model.is_some() && !advisories.is_empty());
    let Some(run) = run else { return Ok(Vec::new()) };
    let calls = meter::calls(run, target, &scanner.name, repeat)?;
    let replies: Vec<String> = calls.iter().map(|call| call.said()).collect();
    advisories.retain(|advisory| replies.iter().any(|reply| names(reply, advisory)));
    Ok(advisories)
}

/// In any case, and not as the start of a longer id.
fn names(text: &str, advisory: &str) -> bool {
    let (text, id) = (text.as_bytes(), advisory.as_bytes());
    let stands_at = |at: usize| {
        text[at..at + id.len()].eq_ignore_ascii_case(id)
            && !text.get(at + id.len()).is_some_and(u8::is_ascii_alphanumeric)
    };
    !id.is_empty() && text.len() >= id.len() && (0..=text.len() - id.len()).any(stands_at)
}

/// Warns on each scanner that scores below the built-in control.
pub(super) fn compare_with_control(layout: Layout, scores: &mut [ScannerScore]) {
    let Some(name) = layout.headline.first() else { return };
    let value = |score: &ScannerScore| score.metrics.get(*name)?.value;
    let is_control = |score: &&ScannerScore| score.scans.iter().any(|scan| scan.tool.as_deref() == Some(CONTROL_TOOL));
    let Some(control) = scores.iter().filter(is_control).find_map(value).filter(|value| *value > 0.0) else { return };
    for score in scores {
        if let Some(own) = value(score).filter(|own| *own < control) {
            score.notices.push(Notice::warning(format!(
                "`control`, which reads only names and comments, beats it on {}: {:.1}% against {:.1}%. This suite \
                 gives answers away; --no-hints removes the known giveaways",
                display_name(name),
                100.0 * control,
                100.0 * own
            )));
        }
    }
}
