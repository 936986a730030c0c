//! The data of the case table, which `templates/report.js` draws a page at a time. Text is given by its index in
//! `texts`, since reasons, rules and messages repeat by the thousand.

use std::io::{self, Write};

use indexmap::IndexSet;
use serde::Serialize;

use crate::domain::cwe::Cwe;
use crate::domain::protocol::Outcome;
use crate::domain::scorecard::details::CaseDetails;
use crate::domain::scorecard::{Case, Cited, ScannerScore};
use crate::view::card::{Card, outcome_name};
use crate::view::document::Tone;
use crate::view::json_style::Style;
use crate::view::text::counted;

/// More would make a page that a browser is slow to open.
const MAX_CASES: usize = 250_000;
const MAX_STRAYS: usize = 20_000;

#[derive(Default, Serialize)]
pub(super) struct CaseData<'a> {
    scanners: Vec<&'a str>,
    group: &'static str,
    texts: IndexSet<&'a str, foldhash::fast::RandomState>,
    /// Each one's label and tone.
    outcomes: IndexSet<(&'static str, &'static str)>,
    cases: Vec<Row<'a>>,
    strays: Vec<StrayRow<'a>>,
    #[serde(skip)]
    omitted: usize,
}

/// The id, group, target, and each scanner's verdict.
#[derive(Serialize)]
struct Row<'a>(&'a str, Option<usize>, Option<usize>, Vec<Option<Verdict<'a>>>);

/// The outcome, reason, findings, and the rest where there is any.
#[derive(Serialize)]
struct Verdict<'a>(usize, usize, Vec<Quote<'a>>, #[serde(skip_serializing_if = "Option::is_none")] Option<Rest<'a>>);

#[derive(Serialize)]
struct Rest<'a> {
    repeats: Vec<&'static str>,
    details: Option<&'a CaseDetails>,
}

/// The path, line, rule, CWEs, severity and message.
#[derive(Serialize)]
struct Quote<'a>(Option<usize>, Option<u32>, Option<usize>, &'a [Cwe], Option<usize>, usize);

/// The scanner, target, repeat and finding.
#[derive(Serialize)]
struct StrayRow<'a>(usize, Option<usize>, Option<usize>, Quote<'a>);

impl<'a> CaseData<'a> {
    pub(super) fn new(card: &Card<'a>) -> Self {
        let scanners: Vec<&ScannerScore> = card.scored().collect();
        let names = scanners.iter().map(|scanner| scanner.profile.name.as_str()).collect();
        let mut data = Self { scanners: names, group: card.layout.group, ..Self::default() };
        // Scanners that have cases have the same ones, in one order.
        let cases = scanners.iter().map(|scanner| &scanner.cases[..]).max_by_key(|cases| cases.len()).unwrap_or(&[]);
        data.omitted = cases.len().saturating_sub(MAX_CASES);
        for (at, case) in cases.iter().take(MAX_CASES).enumerate() {
            let own = scanners.iter().map(|scanner| scanner.cases.get(at).filter(|own| own.id == case.id));
            let verdicts = own.map(|own| own.map(|own| data.verdict(own))).collect();
            let row = Row(&case.id, data.maybe(case.group.as_deref()), data.maybe(case.target.as_deref()), verdicts);
            data.cases.push(row);
        }
        for (at, scanner) in scanners.iter().enumerate() {
            data.omitted += scanner.strays.len().saturating_sub(MAX_STRAYS);
            for stray in scanner.strays.iter().take(MAX_STRAYS) {
                let (target, repeat) = (data.maybe(stray.target.as_deref()), data.maybe(stray.repeat.as_deref()));
                let row = StrayRow(at, target, repeat, data.quote(&stray.finding));
                data.strays.push(row);
            }
        }
        data
    }

    pub(super) fn omission(&self) -> Option<String> {
        (self.omitted > 0).then(|| format!("Too many to list: result.json has {}.", counted(self.omitted, "more row")))
    }

    pub(super) fn write(&self, out: &mut impl Write) -> io::Result<()> {
        Style::for_script().write(out, self)
    }

    fn text(&mut self, text: &'a str) -> usize {
        self.texts.insert_full(text).0
    }

    fn maybe(&mut self, text: Option<&'a str>) -> Option<usize> {
        text.map(|text| self.text(text))
    }

    fn verdict(&mut self, case: &'a Case) -> Verdict<'a> {
        let shown = if case.unanswered { Outcome::Unanswered } else { case.outcome };
        let outcome = self.outcomes.insert_full((outcome_name(shown), tone(shown).class())).0;
        let rest = (!case.repeats.is_empty() || case.details.is_some()).then(|| Rest {
            repeats: case.repeats.iter().copied().map(outcome_name).collect(),
            details: case.details.as_deref(),
        });
        Verdict(outcome, self.text(&case.reason), case.findings.iter().map(|it| self.quote(it)).collect(), rest)
    }

    fn quote(&mut self, finding: &'a Cited) -> Quote<'a> {
        let (path, rule) = (self.maybe(finding.location.path.as_deref()), self.maybe(finding.rule.as_deref()));
        let severity = self.maybe(finding.severity.map(|severity| severity.name()));
        Quote(path, finding.location.line, rule, &finding.cwes, severity, self.text(&finding.message))
    }
}

pub(super) fn tone(outcome: Outcome) -> Tone {
    match outcome {
        Outcome::Unanswered | Outcome::NotCovered | Outcome::NotRun | Outcome::Failed => Tone::Doubtful,
        outcome if outcome.is_right() => Tone::Good,
        _ => Tone::Bad,
    }
}
