//! The scanners' own rules: what each finds, and what switching it off would change.

use super::Card;
use crate::domain::analysis::RuleEffect;
use crate::domain::metric::display_name;
use crate::view::document::{Cell, Section, Table};
use crate::view::number;
use crate::view::text::counted;

/// A rule, after its scanner's name.
type ScannerRule<'a> = (&'a str, &'a RuleEffect);

impl Card<'_> {
    /// The rules with false hits, first the one whose removal would gain most.
    pub(in crate::view) fn noisiest_rules(&self, most: usize) -> Option<Section> {
        let mut rules = self.rules();
        rules.retain(|(_, rule)| rule.false_hits > 0.0);
        let gain = |rule: &RuleEffect| rule.change.unwrap_or(0.0);
        rules.sort_by(|(_, a), (_, b)| gain(b).total_cmp(&gain(a)).then(b.false_hits.total_cmp(&a.false_hits)));
        let title = match rules.len() {
            all if all > most => format!("Rules with false hits: the {most} costliest of {all}"),
            _ => "Rules with false hits".to_owned(),
        };
        rules.truncate(most);
        Section::of_table(title, self.rule_table(&rules, false)?)
    }

    pub(in crate::view) fn all_rules(&self) -> Option<Section> {
        let section = Section::of_table("Every rule", self.rule_table(&self.rules(), true)?)?;
        Some(match self.result.analysis.as_ref()?.scanners.iter().map(|scanner| scanner.other_rules).sum::<usize>() {
            0 => section,
            rarer => section.caption(format!("Left out: {}.", counted(rarer, "rarer rule"))),
        })
    }

    fn rules(&self) -> Vec<ScannerRule<'_>> {
        let scanners = self.result.analysis.iter().flat_map(|analysis| &analysis.scanners);
        scanners.flat_map(|scanner| scanner.rules.iter().map(move |rule| (scanner.name.as_str(), rule))).collect()
    }

    fn rule_table(&self, rules: &[ScannerRule], with_findings: bool) -> Option<Table> {
        let metric = &self.result.analysis.as_ref()?.metric;
        let (places, has_several) = (self.places(metric), self.scanners.len() > 1);
        let row = |(scanner, rule): &ScannerRule| {
            let mut cells = vec![Cell::text(&rule.rule)];
            cells.extend(has_several.then(|| Cell::text(*scanner)));
            cells.extend(with_findings.then(|| Cell::count(rule.findings as f64)));
            cells.extend([rule.true_hits, rule.false_hits].map(Cell::count));
            let change = rule.change.map(|change| number::points(change, places));
            cells.push(Cell::number(change.unwrap_or_else(|| number::ABSENT.into())));
            cells
        };
        let without = format!("{} without it", display_name(metric));
        let mut header = vec!["rule"];
        header.extend(has_several.then_some("scanner"));
        header.extend(with_findings.then_some("findings"));
        header.extend(["true hits", "false hits", &without]);
        Some(Table::new(header, rules.iter().map(row)))
    }
}
