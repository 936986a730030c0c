//! The ways in which the result of an earlier sastmark may rightly differ from today's.

use std::collections::BTreeSet;

use serde_json::Value;

use super::RESULT;
use super::differences::{Difference, ROUNDING};
use crate::domain::edition::{Edition, corrections};
use crate::domain::protocol::Outcome;
use crate::domain::verified::{Gravity, VerifyProblem};

/// Fields that hold sentences for people, which any release may reword.
const WORDING: [&str; 4] = ["reason", "notices", "note", "chain"];
/// Fields that say which run it is. No correction of the scoring changes them.
const IDENTITY: [&str; 7] = ["protocol", "run_number", "suite", "sha256", "pre_registered", "exploratory", "command"];
const MAX_SHOWN: usize = 3;

/// Takes the fields that the stored result lacks out of the fresh one, and names them in a doubt.
pub(super) fn drop_added_fields(stored: &Value, fresh: &mut Value) -> Option<VerifyProblem> {
    let mut added = BTreeSet::new();
    drop_added(stored, fresh, &mut added);
    let names = Vec::from_iter(added).join(", ");
    let message = format!("it lacks fields that this sastmark writes: {names}");
    (!names.is_empty()).then(|| VerifyProblem::new(Gravity::Doubt, "version", RESULT, message))
}

fn drop_added(stored: &Value, fresh: &mut Value, added: &mut BTreeSet<String>) {
    match (stored, fresh) {
        (Value::Object(old), Value::Object(new)) => {
            added.extend(new.keys().filter(|key| !old.contains_key(*key)).cloned());
            new.retain(|key, _| old.contains_key(key));
            new.iter_mut().for_each(|(key, value)| drop_added(&old[key], value, added));
        }
        (Value::Array(old), Value::Array(new)) => {
            old.iter().zip(new).for_each(|(old, new)| drop_added(old, new, added));
        }
        _ => {}
    }
}

/// Takes out the differences that rewording or a later correction explains, and gives doubts in their place.
pub(super) fn explain(
    differences: &mut Vec<Difference>,
    edition: &Edition,
    stored: &Value,
    fresh: &Value,
) -> Vec<VerifyProblem> {
    let is_in = |names: &[&str], difference: &Difference| difference.fields.iter().any(|field| names.contains(field));
    let mut doubts = Vec::new();
    let reworded: Vec<_> = differences.extract_if(.., |difference| is_in(&WORDING, difference)).collect();
    if !reworded.is_empty() {
        let message = format!("this sastmark words it differently: {}", examples(&reworded));
        doubts.push(VerifyProblem::new(Gravity::Doubt, "version", RESULT, message));
    }
    let mut later = corrections::applied();
    later.retain(|name, _| !edition.has_correction(name));
    if later.is_empty() || contradicts_itself(stored, fresh) {
        return doubts;
    }
    let is_corrected = |difference: &mut Difference| {
        !is_in(&IDENTITY, difference) && later.values().any(|correction| correction.can_change(&difference.fields))
    };
    let corrected: Vec<_> = differences.extract_if(.., is_corrected).collect();
    later.retain(|_, correction| corrected.iter().any(|difference| correction.can_change(&difference.fields)));
    if !corrected.is_empty() {
        for (name, correction) in later {
            let message = format!("the later correction `{name}` applies to this run. {}", correction.description);
            doubts.push(VerifyProblem::new(Gravity::Doubt, "correction", RESULT, message));
        }
        let message = format!("{}. `sastmark report` writes the corrected result", examples(&corrected));
        doubts.push(VerifyProblem::new(Gravity::Doubt, "correction", RESULT, message));
    }
    doubts
}

/// The first few, with the metrics before the rest.
fn examples(differences: &[Difference]) -> String {
    let mut ordered: Vec<_> = differences.iter().collect();
    ordered.sort_by_key(|difference| !matches!(difference.fields[..], ["scanners", "metrics", _, "value"]));
    let mut shown: Vec<_> = ordered.iter().take(MAX_SHOWN).map(ToString::to_string).collect();
    if differences.len() > MAX_SHOWN {
        shown.push(format!("and {} more", differences.len() - MAX_SHOWN));
    }
    shown.join("; ")
}

/// Whether the stored result breaks a rule that the fresh one keeps. An old mistake in scoring can't do that, but an edit can.
fn contradicts_itself(stored: &Value, fresh: &Value) -> bool {
    let is_broken = |holds: fn(&Value) -> bool| holds(fresh) && !holds(stored);
    if is_broken(metric_adds_up) || is_broken(counts_match_cases) {
        return true;
    }
    match (stored, fresh) {
        (Value::Object(old), _) => old.iter().any(|(key, old)| contradicts_itself(old, &fresh[key])),
        (Value::Array(old), Value::Array(new)) => old.iter().zip(new).any(|(old, new)| contradicts_itself(old, new)),
        _ => false,
    }
}

fn metric_adds_up(metric: &Value) -> bool {
    let number = |name: &str| metric[name].as_f64();
    let Some(value) = number("value") else { return true };
    let fraction = number("numerator").zip(number("denominator")).filter(|_| metric["unit"].is_null());
    fraction.is_none_or(|(above, below)| (value - above / below).abs() <= ROUNDING)
        && number("low").is_none_or(|low| low <= value + ROUNDING)
        && number("high").is_none_or(|high| value <= high + ROUNDING)
}

fn counts_match_cases(scanner: &Value) -> bool {
    // With repeats, a count is a mean and an outcome a majority.
    let Some(cases) = scanner["cases"].as_array().filter(|_| scanner["repeats"].is_null()) else { return true };
    // `fp` also counts findings that belong to no case.
    let outcomes =
        [Outcome::Tp, Outcome::Fn, Outcome::Tn, Outcome::Detected, Outcome::Unstable, Outcome::Missed, Outcome::Caught];
    outcomes.into_iter().map(Outcome::name).all(|outcome| {
        let listed = cases.iter().filter(|case| case["outcome"] == outcome).count();
        scanner["counts"][outcome].as_f64().is_none_or(|count| count == listed as f64)
    })
}
