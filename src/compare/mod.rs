//! Is B better than A? Paired tests on the same cases, for two runs or the scanners of one.

mod cost;
pub(crate) mod diff;
mod gate;
mod items;
mod pairing;
mod result;
mod survey;
mod testing;
#[cfg(test)]
mod tests;
mod wording;

use self::pairing::{Pairing, Side};
use self::result::ComparedScanner;
pub(crate) use self::result::{CaseChange, Comparison, ComparisonVerdict, Measure, PairedTest, ScannerPair};
pub(crate) use self::wording::p_value;
use crate::domain::protocol::Basis;
use crate::domain::report::Status;
use crate::domain::scorecard::{Notice, SCHEMA};
use crate::domain::settings::Regression;
use crate::error::Result;
pub(crate) use crate::evaluate::comparable::ComparedRun;

/// Tests B against A; without B, the other scanners of A against its first. `strict` fails the gate on any lost case.
pub(crate) fn compare(a: &ComparedRun, b: Option<&ComparedRun>, strict: bool) -> Result<Comparison> {
    let pairing = b.map_or_else(|| pairing::within(a), |b| pairing::between(a, b))?;
    match a.card.protocol.layout().basis {
        Basis::Cases => compare_cases(a, b, &pairing, strict),
        Basis::Issues => Ok(survey::compare(a, b, &pairing, strict)),
    }
}

fn compare_cases(a: &ComparedRun, b: Option<&ComparedRun>, pairing: &Pairing, strict: bool) -> Result<Comparison> {
    let (mut pairs, mut tests, mut group_tests, mut notices) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let mut sides = Vec::new();
    for (at, &[ours, theirs]) in pairing.pairs.iter().enumerate() {
        let lineup = items::line_up(&a.card, [ours.score, theirs.score])?;
        for (measure, items) in &lineup.measures {
            tests.push(testing::test(at, *measure, &Vec::from_iter(items)));
            group_tests.extend(testing::group_tests(at, *measure, items));
        }
        let (a, b) = (compared_scanner(ours, theirs, "A"), compared_scanner(theirs, ours, "B"));
        sides.extend([(ours, a.label.clone()), (theirs, b.label.clone())]);
        notices.extend(wording::doubts_on_lineup(&lineup, [&a, &b]));
        let changes = testing::changes(lineup.measures);
        pairs.push(ScannerPair {
            a,
            b,
            verdict: ComparisonVerdict::CannotTell,
            summary: String::new(),
            cases_needed: None,
            cost: cost::compare([ours.score, theirs.score]),
            changes,
        });
    }
    testing::decide(&mut tests);
    testing::decide(&mut group_tests);

    for (at, pair) in pairs.iter_mut().enumerate() {
        let [own, in_groups] = [&tests, &group_tests].map(|all| Vec::from_iter(all.iter().filter(|it| it.pair == at)));
        pair.verdict = ComparisonVerdict::over(own.iter().copied());
        if pair.verdict == ComparisonVerdict::CannotTell {
            pair.cases_needed = wording::cases_needed(&own, tests.len(), a.card.key.cases);
        }
        pair.summary = wording::summary(pair, &own, a.card.key.cases);
        notices.extend(wording::hidden_losses(pair, &own, &in_groups));
    }
    notices.extend(wording::too_few_targets(&tests, a.card.key.targets));
    notices.extend(b.into_iter().flat_map(|b| unlike_setups(a, b, pairing)));

    // The stricter of the two, so that a change can't loosen its own gate.
    let asks_strict = |run: &ComparedRun| run.setup.settings.regression == Regression::AnyLostCase;
    let is_strict = strict || asks_strict(a) || b.is_some_and(asks_strict);
    Ok(Comparison {
        schema: SCHEMA,
        verdict: ComparisonVerdict::over(tests.iter()),
        protocol: a.card.protocol,
        key: a.card.key.clone(),
        rule: a.card.rule,
        gate: gate::check(&pairs, &tests, &pairing.dropped, is_strict),
        tests,
        group_tests,
        pairs,
        notices: distinct([wording::doubts_on(&sides), notices].concat()),
    })
}

/// `letter` tells a run apart from itself.
fn compared_scanner(side: Side, other: Side, letter: &str) -> ComparedScanner {
    let label = match (side.name() == other.name(), side.run.name == other.run.name) {
        (false, _) => side.name().to_owned(),
        (true, false) => format!("{} ({})", side.name(), side.run.name),
        (true, true) => format!("{} ({letter})", side.name()),
    };
    ComparedScanner {
        label,
        run: side.run.name.clone(),
        scanner: side.name().to_owned(),
        version: side.score.profile.version.clone(),
        status: side.score.status,
        lacks_scans: side.score.status == Status::Failed && !side.score.has_only_overrun(),
        counts: side.score.counts.clone(),
        metrics: side.score.metrics.clone(),
    }
}

fn unlike_setups(a: &ComparedRun, b: &ComparedRun, pairing: &Pairing) -> Vec<Notice> {
    let only_in = |run: &ComparedRun, name: &str| format!("{name} is only in {}, and is not compared", run.name);
    let dropped = pairing.dropped.iter().map(|name| Notice::warning(only_in(a, name)));
    let added = pairing.added.iter().map(|name| Notice::note(only_in(b, name)));
    let tables = (a.setup.settings.tables != b.setup.settings.tables)
        .then(|| Notice::warning("the runs have different rule tables of their own, which may explain a difference"));
    let [with_hints, without] = if a.setup.no_hints { [b, a] } else { [a, b] };
    let hints = (a.setup.no_hints != b.setup.no_hints).then(|| {
        Notice::note(format!(
            "{} was scanned without hints and {} with them, so a scanner that does worse there relies on them",
            without.name, with_hints.name
        ))
    });
    dropped.chain(added).chain(tables).chain(hints).collect()
}

fn distinct(mut notices: Vec<Notice>) -> Vec<Notice> {
    let mut seen = std::collections::BTreeSet::new();
    notices.retain(|notice| seen.insert(notice.message.clone()));
    notices
}
