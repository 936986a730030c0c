//! Checks a suite's settings against its key, before any scan is made.

use std::collections::BTreeMap;

use super::custom::{COMMON_METRICS, NEWER_METRICS};
use super::{Context, Scan, ScopeTest, rule_in_force};
use crate::domain::family::Families;
use crate::domain::key::Answers;
use crate::domain::metric::Unit;
use crate::domain::metric::names::metric;
use crate::domain::report::Report;
use crate::domain::scan::ScannerProfile;
use crate::domain::settings::Settings;
use crate::error::{Error, Result};

/// `callbacks` names the metrics that a user of the library adds.
pub(crate) fn check_settings(answers: &Answers, settings: &Settings, callbacks: &[String]) -> Result<()> {
    let rule = rule_in_force(answers.protocol(), &settings.matching)?;
    let scope = ScopeTest::new(&settings.scope)?;
    let families = Families::new(&settings.families);
    check_families(answers, &families)?;
    settings.pushes.check()?;
    if !settings.pushes.is_empty() && answers.pool().is_none() {
        return Err(Error::new(
            "slices, thresholds and held-out scores are for a pool of pushes, and this key is none",
        ));
    }
    if settings.gates.is_empty() && settings.metrics.is_empty() && callbacks.is_empty() {
        return Ok(());
    }
    // Scoring a scanner that found nothing shows which numbers this key gives.
    let quiet = |target| Scan { target, report: Some(Report::default()), ..Scan::default() };
    let scans: Vec<Scan> = answers.outline().targets().into_iter().map(|target| quiet(target.id)).collect();
    let scanner = ScannerProfile::default();
    let context = Context {
        rule,
        families: &families,
        settings,
        scope: &scope,
        sources: &BTreeMap::new(),
        scanner: &scanner,
        judgements: &[],
    };
    let sample = super::score(answers, &scans, &context);
    super::custom::check(settings, answers.protocol(), &sample)?;

    let mut known: Vec<&str> =
        sample.metrics.keys().chain(sample.counts.keys()).chain(settings.metrics.keys()).map(String::as_str).collect();
    known.extend(COMMON_METRICS.iter().filter(|name| !sample.metrics.contains_key(**name)));
    for name in callbacks {
        if known.contains(&name.as_str())
            && (settings.metrics.contains_key(name) || !NEWER_METRICS.contains(&name.as_str()))
        {
            return Err(Error::new("another count or metric has this name")
                .place(format!("the metric `{name}`"))
                .hint("rename it"));
        }
        known.push(name);
    }
    for (name, bounds) in &settings.gates {
        if !known.contains(&name.as_str()) {
            let error = Error::new(format!("`{name}` is no metric or count of a `{}` key", answers.protocol().name()));
            return Err(error.place("[gates]").hint(format!("gate on one of {}", known.join(", "))));
        }
        let is_fraction = [metric::COMPLETION, metric::MEAN_RECALL, metric::PASS_AT_K, metric::PASS_ALL_K]
            .contains(&name.as_str())
            && !settings.metrics.contains_key(name)
            || sample.metrics.get(name).is_some_and(|metric| metric.unit == Unit::Fraction);
        if let Some(bound) = bounds.min.into_iter().chain(bounds.max).find(|bound| is_fraction && *bound > 1.0) {
            let error = Error::new(format!("`{name}` is a fraction, and can't reach {bound}"));
            return Err(error.place("[gates]").hint(format!("write {} for {bound}%", bound / 100.0)));
        }
    }
    Ok(())
}

/// A mistyped family would make its entry one that no scanner can find.
fn check_families(answers: &Answers, families: &Families) -> Result<()> {
    let known: Vec<&str> = families.names().map(|name| &**name).collect();
    let unknown = match answers {
        Answers::Baseline(keys) => (keys.iter().flat_map(|key| &key.entries))
            .filter(|entry| entry.cwes.is_empty())
            .filter_map(|entry| Some(("entry", &entry.id, entry.family.as_deref()?)))
            .find(|(.., family)| !known.contains(family)),
        Answers::Fixes(population) => (population.cases.iter())
            .map(|case| ("case", &case.id, &*case.family))
            // A population may say outright that a case is of no family.
            .find(|(.., family)| *family != "unknown" && !known.contains(family)),
        Answers::Pushes(pool) => (pool.pushes())
            .filter_map(|(_, push)| Some(("change", &push.id, &*push.flaw.as_ref()?.family)))
            .find(|(.., family)| *family != "unknown" && !known.contains(family)),
        Answers::Labelled(_) | Answers::Chain(_) | Answers::Hunt(_) | Answers::Survey(_) => None,
    };
    match unknown {
        Some((kind, id, family)) => Err(Error::new(format!("unknown family `{family}`"))
            .place(format!("{kind} `{id}`"))
            .hint(format!("write one of {}, or add it under [families] in a suite file", known.join(", ")))),
        None => Ok(()),
    }
}
