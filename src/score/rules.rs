//! Each protocol's own match rule, the published ones, and the user's departures from them.

use crate::domain::edition::corrections::corrected;
use crate::domain::protocol::{Basis, Protocol};
use crate::domain::rule::{FindingPlace, Leftovers, Pairing, Place, Rule, RuleSet, Weakness};
use crate::domain::settings::Matching;
use crate::error::{Error, Result};

pub(crate) fn rule_in_force(protocol: Protocol, matching: &Matching) -> Result<Rule> {
    let name = matching.rules.unwrap_or_default();
    let own = own_rule(protocol);
    let base = match (name, protocol) {
        (RuleSet::Default, _) => own,
        (RuleSet::Owasp, Protocol::Labelled) => Rule { name, tables: false, ..own },
        (RuleSet::Realvuln, Protocol::Baseline) => Rule {
            name,
            lines: 10,
            cwe: Weakness::Exact,
            pairing: Pairing::Greedy,
            leftovers: Leftovers::Charged,
            tables: false,
            ..own
        },
        // A published rule set is for one protocol only.
        (RuleSet::Owasp | RuleSet::Realvuln, _) => {
            return Err(Error::new(format!("the `{}` rules can't score a `{}` key", name.name(), protocol.name()))
                .hint("`owasp` is for labelled keys and `realvuln` for baseline keys; leave out --rules for this key's own"));
        }
    };
    check_fit(protocol, matching)?;
    Ok(Rule {
        leftovers: if matching.partial_key == Some(true) { Leftovers::Unjudged } else { base.leftovers },
        lines: matching.lines.unwrap_or(base.lines),
        cwe: matching.cwe.unwrap_or(base.cwe),
        min_severity: matching.min_severity,
        tables: matching.tables.unwrap_or(base.tables),
        finding_place: finding_place(protocol, base, matching.place.unwrap_or_default()),
        ..base
    })
}

/// Refuses the choices that a protocol would have to ignore.
fn check_fit(protocol: Protocol, matching: &Matching) -> Result<()> {
    let is_partial = matching.partial_key == Some(true);
    match protocol {
        Protocol::Survey if is_partial => Err(Error::new("a survey has no key that could be partial")
            .hint("for known flaws, use `sastmark run KEY --source DIR --partial-key`")),
        Protocol::Survey if matching.cwe.is_some_and(|cwe| cwe != Weakness::Family) => {
            Err(Error::new("a survey merges findings by family").hint("leave out --cwe"))
        }
        Protocol::Labelled | Protocol::Chain | Protocol::Hunt | Protocol::Fixes | Protocol::Pushes if is_partial => {
            Err(Error::new(format!("a `{}` key can't be partial", protocol.name()))
                .hint("leave out --partial-key, which is for a key of files and lines"))
        }
        Protocol::Labelled
        | Protocol::Baseline
        | Protocol::Chain
        | Protocol::Hunt
        | Protocol::Fixes
        | Protocol::Pushes
        | Protocol::Survey => Ok(()),
    }
}

/// The user's `--place`, or `start` where the protocol has no use for it.
fn finding_place(protocol: Protocol, rule: Rule, wanted: FindingPlace) -> FindingPlace {
    match protocol.layout().basis {
        Basis::Cases if can_stand_at(rule, wanted) => wanted,
        // Findings are merged into issues by their first lines.
        Basis::Issues if wanted != FindingPlace::Start => {
            corrected!("place-in-surveys");
            FindingPlace::Start
        }
        Basis::Cases | Basis::Issues => FindingPlace::Start,
    }
}

/// Published rules place a finding in their own way, and so do `fixes` and `pushes`.
pub(crate) fn can_stand_at(rule: Rule, place: FindingPlace) -> bool {
    let is_open = match rule.place {
        Place::Lines => true,
        Place::Case => place != FindingPlace::Region,
        Place::Change | Place::Push | Place::Keywords => false,
    };
    place == FindingPlace::Start || is_open && rule.name == RuleSet::Default
}

/// A warning for each choice that plays no part in the rule.
pub(crate) fn ignored_choices(rule: Rule, matching: &Matching) -> Vec<String> {
    let (has_lines, can_skip_tests) = match rule.place {
        Place::Change => (true, true),
        Place::Lines | Place::Push => (true, false),
        Place::Case | Place::Keywords => (false, false),
    };
    let ignored = [
        matching.lines.filter(|_| !has_lines).map(|lines| format!("--lines {lines}")),
        matching.place.filter(|place| *place != rule.finding_place).map(|place| format!("--place {}", place.name())),
        matching.test_files.filter(|counts| !counts && !can_skip_tests).map(|_| "--no-test-files".to_owned()),
    ];
    let warn = |choice| format!("`{choice}` is ignored, since it plays no part in the match rule in force ({rule})");
    ignored.into_iter().flatten().map(warn).collect()
}

fn own_rule(protocol: Protocol) -> Rule {
    let (place, lines, cwe, pairing, leftovers) = match protocol {
        Protocol::Labelled => (Place::Case, 0, Weakness::Exact, Pairing::Any, Leftovers::Ignored),
        Protocol::Baseline => (Place::Lines, 2, Weakness::Related, Pairing::OneToOne, Leftovers::ChargedButDuplicates),
        Protocol::Chain => (Place::Lines, 2, Weakness::Any, Pairing::OneToOne, Leftovers::Charged),
        Protocol::Hunt => (Place::Keywords, 0, Weakness::Any, Pairing::Any, Leftovers::Charged),
        Protocol::Pushes => (Place::Push, 10, Weakness::Family, Pairing::Any, Leftovers::Ignored),
        Protocol::Survey => (Place::Lines, 10, Weakness::Family, Pairing::OneToOne, Leftovers::Unjudged),
        Protocol::Fixes => (Place::Change, 10, Weakness::Family, Pairing::Any, Leftovers::Ignored),
    };
    Rule {
        name: RuleSet::Default,
        place,
        lines,
        cwe,
        pairing,
        leftovers,
        min_severity: None,
        tables: true,
        finding_place: FindingPlace::Start,
    }
}
