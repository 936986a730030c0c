//! Precision: the pool of findings, the sample that is judged, and the rate.

use std::collections::{BTreeMap, BTreeSet};

use super::region::is_of_family;
use super::runs::{Runs, ScansByTarget};
use crate::domain::Text;
use crate::domain::edition::corrections::corrected;
use crate::domain::metric::names::{count, metric, note};
use crate::domain::metric::{Count, Metric};
use crate::domain::population::{Pin, Population};
use crate::domain::review::{Claim, JudgeKind, Judgement, Ruling};
use crate::domain::scorecard::{Notice, ScannerScore};
use crate::domain::target::Code;
use crate::domain::words::counted;
use crate::score::{Context, Scan};
use crate::stats::interval::proportion;

/// A pool up to this size is judged whole; of a larger one, every third finding.
const JUDGED_WHOLE: usize = 15;
const STRIDE: usize = 3;

/// A finding of its case's family that both vulnerable runs report, within the rule's lines of each other.
#[derive(Debug, Clone)]
pub(crate) struct Pooled {
    pub(crate) claim: Claim,
    pub(crate) function: Option<Text>,
}

#[derive(Debug, Default)]
pub(crate) struct Sample {
    pool: Vec<Claim>,
    pub(crate) drawn: Vec<Pooled>,
    /// Findings of only one run: counted, never judged.
    unstable: Vec<Claim>,
}

impl Sample {
    pub(crate) fn draw(population: &Population, scans: &[Scan], context: &Context) -> Self {
        Self::draw_from(population, &ScansByTarget::new(scans, context), context)
    }

    pub(super) fn draw_from(population: &Population, scans: &ScansByTarget, context: &Context) -> Self {
        // A sample of a few files' findings would say nothing of the scanner's precision.
        if context.scanner.fast {
            return Self::default();
        }
        let (mut pool, mut unstable) = (Vec::new(), Vec::new());
        for runs in population.cases.iter().map(|case| scans.of(case)) {
            let [first, mut second] = Pin::VULNERABLE.map(|pin| claims(&runs, pin, context));
            let (same, moved): (Vec<_>, Vec<_>) =
                first.into_iter().partition(|(claim, _)| second.remove(claim).is_some());
            pool.extend(same.into_iter().map(|(claim, function)| Pooled { claim, function }));
            for (claim, function) in moved {
                if take_nearby(&mut second, &claim, context.rule.lines) {
                    corrected!("moved-findings");
                    pool.push(Pooled { claim, function });
                } else {
                    unstable.push(claim);
                }
            }
            unstable.extend(second.into_keys());
        }
        pool.sort_by_cached_key(|pooled| (pooled.claim.case.clone(), site(&pooled.claim)));
        let stride = if pool.len() <= JUDGED_WHOLE { 1 } else { STRIDE };
        let drawn = match &context.scanner.sample {
            Some(ids) => pool.iter().filter(|pooled| ids.contains(&pooled.claim.id())).cloned().collect(),
            None => pool.iter().step_by(stride).cloned().collect(),
        };
        Self { pool: pool.into_iter().map(|pooled| pooled.claim).collect(), drawn, unstable }
    }
}

/// Removes the first claim within `lines` of this one. Called in the order of the lines, that pairs as many as possible.
fn take_nearby(others: &mut BTreeMap<Claim, Option<Text>>, claim: &Claim, lines: u32) -> bool {
    let Some(line) = claim.line else { return false };
    let at = |line| Claim { line: Some(line), ..claim.clone() };
    let first = others.range(at(line.saturating_sub(lines))..=at(line.saturating_add(lines))).next();
    first.map(|(other, _)| other.clone()).is_some_and(|other| others.remove(&other).is_some())
}

/// Sorted as text, as the protocol's authors do, so line 221 comes before line 96. The function that would follow
/// the last colon decides nothing, since one line has one.
fn site(claim: &Claim) -> String {
    format!("{}:{}:", claim.path.as_deref().unwrap_or_default(), claim.line.unwrap_or_default())
}

/// Several findings on one line make one claim.
fn claims(runs: &Runs, pin: Pin, context: &Context) -> BTreeMap<Claim, Option<Text>> {
    let case = runs.case;
    let code = match &case.fix.vulnerable {
        Code::Git { commit: id, .. } | Code::Release { sha256: id, .. } => id.to_lowercase(),
        Code::None | Code::Folder(_) => String::new(),
    };
    let findings =
        runs.at(&[pin]).into_iter().flat_map(|run| run.scan.findings().iter().map(move |finding| (run, finding)));
    let mut claims = BTreeMap::new();
    let is_of_family = is_of_family(case, context);
    for (run, finding) in findings.filter(|(_, finding)| is_of_family(finding)) {
        let (path, line) = (finding.location.path.clone(), finding.location.line);
        claims.insert(
            Claim { case: case.id.clone(), pin: code.clone(), family: case.family.clone(), path, line, text: None },
            run.functions.of(finding),
        );
    }
    claims
}

/// Sets precision, overall and for each family.
pub(crate) fn fill(score: &mut ScannerScore, sample: &Sample, judgements: &[Judgement]) {
    let rulings: Vec<_> = sample.drawn.iter().map(|it| (&it.claim, Ruling::on(&it.claim, judgements))).collect();
    score.metrics.insert(metric::PRECISION.into(), rate(&rulings, judgements));
    for group in &mut score.groups {
        let own = rulings.iter().filter(|(claim, _)| *claim.family == *group.name);
        group.metrics.insert(metric::PRECISION.into(), rate(&Vec::from_iter(own.copied()), judgements));
    }
    let judged = rulings.iter().filter(|(_, ruling)| ruling.is_some()).count();
    let counts = [
        (count::POOLED, sample.pool.len()),
        (count::SAMPLED, rulings.len()),
        (count::JUDGED, judged),
        (count::IN_ONE_RUN, sample.unstable.len()),
    ];
    score.counts.extend(counts.map(|(name, count)| (name.to_owned(), Count(count as f64))));

    let (sampled, pooled) = (rulings.len(), sample.pool.len());
    if judged < sampled {
        let text = format!(
            "Precision is pending: verdicts cover {judged} of {}. `sastmark review` goes on.",
            counted(sampled, "sampled finding")
        );
        score.notices.push(Notice::note(text));
    } else if let Some(part) = PeoplesPart::of(&rulings, judgements) {
        score.notices.push(Notice::note(part.in_words(&rulings)));
    } else if sampled > 0 {
        let drawn: BTreeSet<&Claim> = rulings.iter().map(|(claim, _)| *claim).collect();
        let given = judgements.iter().filter(|it| drawn.contains(&it.claim));
        let judges: BTreeSet<_> = given.map(|judgement| &judgement.judge).collect();
        let by_models =
            if judges.iter().all(|it| it.kind == JudgeKind::Model) { "is model-labelled, and " } else { "" };
        let judges = Vec::from_iter(judges.iter().map(ToString::to_string)).join(", ");
        let text = format!(
            "Precision {by_models}rests on {sampled} of {}, judged by {judges}.",
            counted(pooled, "pooled finding")
        );
        score.notices.push(Notice::note(text));
    }
    if sample.unstable.len() > pooled {
        let outside = sample.unstable.len();
        score.notices.push(Notice::warning(format!(
            "Precision leaves out most findings: {outside} are in only one of the two vulnerable runs, and {pooled} in both."
        )));
    }
    if let tied @ 1.. = rulings.iter().filter(|(_, ruling)| *ruling == Some(Ruling::Tied)).count() {
        score.notices.push(Notice::warning(format!(
            "Precision counts {} as false on which the judges are split.",
            counted(tied, "finding")
        )));
    }
}

type Ruled<'a> = (&'a Claim, Option<Ruling>);

fn rate(rulings: &[Ruled], judgements: &[Judgement]) -> Metric {
    if rulings.iter().any(|(_, ruling)| ruling.is_none()) {
        return Metric { note: Some(note::PENDING.into()), ..Metric::default() };
    }
    let Some(part) = PeoplesPart::of(rulings, judgements) else {
        return proportion(count_true(rulings) as f64, rulings.len() as f64);
    };
    corrected!("precision-by-people");
    proportion(count_true(&part.rulings) as f64, part.rulings.len() as f64)
}

fn count_true(rulings: &[Ruled]) -> usize {
    rulings.iter().filter(|(_, ruling)| *ruling == Some(Ruling::True)).count()
}

/// The part of a sample that people judged, where only models judged the rest.
struct PeoplesPart<'a> {
    rulings: Vec<Ruled<'a>>,
    /// For each of its claims that models judged too: whether they agree on true or false.
    agreements: Vec<bool>,
}

impl<'a> PeoplesPart<'a> {
    fn of(all: &[Ruled<'a>], judgements: &[Judgement]) -> Option<Self> {
        let (by_people, by_models): (Vec<_>, Vec<_>) =
            judgements.iter().cloned().partition(|it| it.judge.kind == JudgeKind::Person);
        let rulings =
            Vec::from_iter(all.iter().copied().filter(|(claim, _)| by_people.iter().any(|it| it.claim == **claim)));
        let agrees = |(claim, ruling): &Ruled| {
            Some((Ruling::on(claim, &by_models)? == Ruling::True) == (*ruling == Some(Ruling::True)))
        };
        let agreements = rulings.iter().filter_map(agrees).collect();
        (1..all.len()).contains(&rulings.len()).then_some(Self { rulings, agreements })
    }

    fn in_words(&self, all: &[Ruled]) -> String {
        let (own, sampled) = (self.rulings.len(), all.len());
        let agreed = self.agreements.iter().filter(|agrees| **agrees).count();
        let agreement = match self.agreements.len() {
            0 => "No model judged any of those".to_owned(),
            shared => format!("Models agree with them on {agreed} of {shared}"),
        };
        format!(
            "Precision rests on the {own} of {sampled} sampled findings that people judged, and holds if those are a fair \
             part. {agreement}. With the model-labelled rest, {} of {sampled} are true.",
            count_true(all)
        )
    }
}
