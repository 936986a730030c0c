//! A scored run, and whether two of them were scored alike.

use std::collections::BTreeSet;
use std::fmt::Display;

use crate::domain::protocol::Basis;
use crate::domain::scan::Setup;
use crate::domain::scorecard::Scorecard;
use crate::error::{Error, Result};

/// A scored run.
pub(crate) struct ComparedRun {
    /// Its folder, as the user named it.
    pub(crate) name: String,
    /// The one scanner that the user chose.
    pub(crate) scanner: Option<String>,
    pub(crate) card: Scorecard,
    pub(crate) setup: Setup,
}

/// Refuses runs whose keys, cases or match rules differ.
pub(crate) fn refuse_differences(a: &ComparedRun, b: &ComparedRun) -> Result<()> {
    let refusal = |what: &str, differences: &[String], hint: &str| {
        Err(Error::new(format!("{} and {} have different {what}: {}", a.name, b.name, differences.join("; ")))
            .hint(hint))
    };
    match (a.card.protocol.layout().basis, b.card.protocol.layout().basis) {
        // Surveys have no key to agree in, and their scanners and samples may differ.
        (Basis::Issues, Basis::Issues) => {
            let [ours, theirs] = [a, b].map(|run| surveyed_code(&run.card).unwrap_or_default());
            if ours != theirs {
                return refusal("code", &[format!("{ours} against {theirs}")], "survey the same applications in both");
            }
        }
        (Basis::Cases, Basis::Cases | Basis::Issues) | (Basis::Issues, Basis::Cases) => {
            if a.card.key.sha256 != b.card.key.sha256 {
                let [ours, theirs] = [&a.card.key, &b.card.key]
                    .map(|key| format!("{} ({} cases, SHA-256 {:.12})", key.file, key.cases, key.sha256));
                return refusal("keys", &[format!("{ours} against {theirs}")], "run or score both against one key");
            }
        }
    }
    if a.setup.only != b.setup.only {
        let [ours, theirs] = [a, b].map(|run| run.setup.only.as_deref().unwrap_or("every case"));
        return refusal("cases", &[format!("--only is {ours} against {theirs}")], "run both with the same --only");
    }
    let (ours, theirs) = (scoring_choices(a), scoring_choices(b));
    let names: BTreeSet<_> = ours.keys().chain(theirs.keys()).collect();
    let differences: Vec<_> = (names.into_iter().filter(|name| ours.get(*name) != theirs.get(*name)))
        .map(|name| format!("{name} is {} against {}", shown(ours.get(name)), shown(theirs.get(name))))
        .collect();
    if differences.is_empty() {
        return Ok(());
    }
    let hint = "a scoring flag given to compare, such as --cwe or --lines, scores both again; the scope and the families \
                must agree in the suite files";
    refusal("match rules", &differences, hint)
}

fn surveyed_code(card: &Scorecard) -> Option<String> {
    let survey = card.survey.as_ref()?;
    let names = Vec::from_iter(BTreeSet::from_iter(survey.targets.iter().map(|target| target.name.as_str())));
    Some(format!("{}{}", names.join(", "), if survey.sample.all_files { " with --all-files" } else { "" }))
}

/// Everything beside the key and the reports that moves a verdict, by the name that the user sets it by.
fn scoring_choices(run: &ComparedRun) -> serde_json::Map<String, serde_json::Value> {
    let settings = &run.setup.settings;
    let mut choices = serde_json::json!(run.card.rule).as_object().cloned().unwrap_or_default();
    choices.extend([
        ("rules".to_owned(), serde_json::json!(run.card.rule.name)),
        ("scope.paths".to_owned(), serde_json::json!(BTreeSet::from_iter(&settings.scope.paths))),
        ("scope.cwes".to_owned(), serde_json::json!(BTreeSet::from_iter(&settings.scope.cwes))),
        ("families".to_owned(), serde_json::json!(settings.families)),
        ("test_files".to_owned(), serde_json::json!(settings.matching.test_files.unwrap_or(true))),
    ]);
    choices.remove("name");
    choices
}

fn shown(value: Option<&serde_json::Value>) -> &dyn Display {
    match value {
        Some(serde_json::Value::String(text)) => text,
        None | Some(serde_json::Value::Null) => &"not set",
        Some(value) => value,
    }
}
