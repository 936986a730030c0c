//! What model calls cost, in all and by case, and the scores on each side of a model's training cut-off.

use std::iter::once;

use indexmap::IndexMap;

use super::Card;
use super::tables::{cell, header};
use crate::domain::metric::names::{count, metric};
use crate::domain::metric::{Unit, display_name};
use crate::domain::scan::{ModelSpend, Spend};
use crate::domain::scorecard::ScannerScore;
use crate::view::document::{Cell, Section, Table};
use crate::view::number;

/// These have a table of their own, which also holds the scanners that spent and got no score.
pub(super) const METRICS: [&str; 7] = [
    metric::USD,
    metric::USD_PER_TRUE_FINDING,
    metric::USD_PER_CASE,
    metric::CALLS,
    metric::INPUT_TOKENS,
    metric::CACHED_TOKENS,
    metric::OUTPUT_TOKENS,
];

/// One case's or target's share, under the names of the metrics.
pub(in crate::view) fn spend_figures(spend: &Spend) -> [(&'static str, f64); 5] {
    [
        (metric::USD, spend.usd),
        (metric::CALLS, spend.calls as f64),
        (metric::INPUT_TOKENS, spend.input_tokens as f64),
        (metric::CACHED_TOKENS, spend.cached_tokens as f64),
        (metric::OUTPUT_TOKENS, spend.output_tokens as f64),
    ]
}

/// The spend of each case; or, where a target's cases share its scans, of each of several targets.
pub(in crate::view) fn spend_shares(scanner: &ScannerScore) -> (&'static str, IndexMap<&str, Spend>) {
    let by_case: IndexMap<_, _> =
        scanner.cases.iter().filter_map(|case| Some((&*case.id, **case.spend.as_ref()?))).collect();
    if !by_case.is_empty() {
        return ("case", by_case);
    }
    let mut by_target: IndexMap<&str, Spend> = IndexMap::new();
    for scan in &scanner.scans {
        scan.facts.spend.into_iter().for_each(|spend| *by_target.entry(&scan.target).or_default() += spend);
    }
    ("target", if by_target.len() > 1 { by_target } else { IndexMap::new() })
}

impl Card<'_> {
    pub(in crate::view) fn spend(&self) -> Option<Section> {
        let spenders = || self.scanners.iter().filter(|scanner| scanner.metrics.contains_key(metric::USD));
        let names =
            Vec::from_iter(METRICS.into_iter().filter(|name| spenders().any(|it| it.metrics.contains_key(*name))));
        let rows = spenders().map(|scanner| {
            let cells = names.iter().map(|name| cell(&scanner.counts, &scanner.metrics, name));
            once(Cell::text(&scanner.profile.name)).chain(cells).collect()
        });
        let section = Section::of_table("Spend", Table::new(header("scanner", &names), rows))?;
        Some(section.caption(
            "The cost is for all repeats and any smoke test. That per true finding is for one repeat, and \
             that per case for one scan of one case.",
        ))
    }

    /// Only where it says more than the table of spend.
    pub(in crate::view) fn spend_by_model(&self) -> Option<Section> {
        let says_more = |scanner: &&ScannerScore| {
            let is_notable = |model: &ModelSpend| {
                model.spend.reasoning_tokens > 0 || model.served.iter().any(|id| *id != model.name)
            };
            scanner.profile.model.as_ref().is_some_and(|it| it.by_model.len() > 1 || it.by_model.iter().any(is_notable))
        };
        let rows = self.scanners.iter().copied().filter(says_more).flat_map(|scanner| {
            scanner.profile.model.iter().flat_map(|model| &model.by_model).map(|model| {
                let served = Vec::from_iter(model.served.iter().map(String::as_str)).join(", ");
                let [(_, usd), counts @ ..] = spend_figures(&model.spend);
                let counts = counts.map(|(_, count)| count).into_iter().chain([model.spend.reasoning_tokens as f64]);
                let names = [&scanner.profile.name, &model.name, &served].map(Cell::text);
                names
                    .into_iter()
                    .chain([Cell::number(number::quantity(usd, Unit::Usd))])
                    .chain(counts.map(Cell::count))
                    .collect()
            })
        });
        let figures = spend_figures(&Spend::default()).map(|(name, _)| display_name(name));
        let header = ["scanner", "model", "served as"].into_iter().chain(figures).chain(["reasoning tokens"]);
        Section::of_table("Spend by model", Table::new(header, rows))
    }

    /// Each scanner's `most` dearest cases.
    pub(in crate::view) fn spend_by_case(&self, most: usize) -> impl Iterator<Item = Section> {
        self.scanners.iter().filter_map(move |scanner| {
            let (kind, mut shares) = spend_shares(scanner);
            shares.sort_by(|_, a, _, b| b.usd.total_cmp(&a.usd));
            let rows = shares.iter().take(most).map(|(name, spend)| {
                let [(_, usd), counts @ ..] = spend_figures(spend);
                let lead = [Cell::text(*name), Cell::number(number::quantity(usd, Unit::Usd))];
                lead.into_iter().chain(counts.map(|(_, count)| Cell::count(count))).collect()
            });
            let header = once(kind).chain(spend_figures(&Spend::default()).map(|(name, _)| display_name(name)));
            let title = format!("Spend of {} by {kind}, dearest first", scanner.profile.name);
            let section = Section::of_table(title, Table::new(header, rows))?.minor();
            Some(match shares.len().saturating_sub(most) {
                0 => section,
                more => section.caption(format!("--format json and --format csv have {more} more.")),
            })
        })
    }

    pub(super) fn cutoff(&self) -> Option<Section> {
        let rows = self.scored().flat_map(|scanner| {
            let day = scanner.profile.model.as_ref().and_then(|model| model.training_cutoff);
            scanner.cutoff.iter().map(move |side| {
                let names = [&scanner.profile.name, &day.map(|day| day.to_string()).unwrap_or_default(), &side.name];
                let numbers = [count::CASES, metric::RECALL].map(|name| cell(&side.counts, &side.metrics, name));
                names.map(Cell::text).into_iter().chain(numbers).collect()
            })
        });
        let table = Table::new(["scanner", "cut-off", "became public", "cases", "recall"], rows);
        let tests = self.scored().filter_map(|scanner| {
            let test = scanner.cutoff_test.as_ref()?;
            let (difference, p) = (number::with_interval(&test.difference), crate::compare::p_value(test.p_value));
            Some(format!(
                " For {}, recall before less recall after is {difference}, with p = {p}.",
                scanner.profile.name
            ))
        });
        let caption = "A model may have read of a flaw whose fix or advisory came before its cut-off.".to_owned();
        let caption = tests.fold(caption, |caption, test| caption + &test);
        Some(Section::of_table("By the model's training cut-off", table)?.caption(caption))
    }
}
