//! Coverity's JSON, as `cov-format-errors` and `coverity scan` write it.

use serde::Deserialize;
use serde_json::Value;

use super::Format;
use crate::domain::finding::{Details, Finding};
use crate::error::Result;
use crate::reports::builder::ReportBuilder;
use crate::reports::cwes::CweField;
use crate::reports::interners::{Interners, boxed};
use crate::reports::lenient::{List, Nullable, Num, Str};
use crate::reports::record::Record;
use crate::reports::shape::DocumentShape;
use crate::reports::source::Source;

pub(super) struct Coverity;

impl Format for Coverity {
    fn name(&self) -> &'static str {
        "coverity-json"
    }

    fn description(&self) -> &'static str {
        "Coverity (--json-output-v7 and later)"
    }

    fn recognises(&self, shape: &DocumentShape) -> bool {
        shape.text("type") == "Coverity issues" || shape.has_all(&["issues[].checkerName", "issues[].mergeKey"])
    }

    fn read(&self, source: &Source, builder: &mut ReportBuilder) -> Result<()> {
        builder.name_tool("Coverity");
        source.json_object(|json, key| match key {
            "issues" => builder.read_findings(json, |issue: Issue| [issue.record(&source.interners)]),
            "error" => match json.parse()? {
                Value::Null => Ok(()),
                error => builder.add(Record::error(
                    None,
                    "",
                    &error["errorMessage"].as_str().map_or_else(|| error.to_string(), str::to_owned),
                )),
            },
            _ => json.skip(),
        })?;
        builder.require_findings("issues");
        Ok(())
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Issue {
    checker_name: Str,
    main_event_file_pathname: Str,
    main_event_line_number: Num,
    function_simple_name: Str,
    events: List<Event>,
    checker_properties: Nullable<Checker>,
    state_on_server: Nullable<ServerState>,
    local_triage: Nullable<Triage>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Event {
    event_description: Str,
    file_pathname: Str,
    line_number: Num,
    main: Str,
    remediation: Str,
    /// What happens in the function that this event calls.
    events: List<Event>,
}

/// Each event, followed by those inside it.
fn flattened(events: &[Event]) -> Vec<&Event> {
    events.iter().flat_map(|event| std::iter::once(event).chain(flattened(&event.events))).collect()
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Checker {
    category: Str,
    cwe_category: CweField,
    impact: Str,
    subcategory_short_description: Str,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ServerState {
    triage: Nullable<Triage>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Triage {
    classification: Str,
}

impl Issue {
    fn record(&self, interners: &Interners) -> Record {
        let checker = &self.checker_properties;
        let title = checker.subcategory_short_description.get();
        let main_event = self.events.iter().find(|event| event.main.is("true"));
        let events = flattened(&self.events).into_iter().filter(|event| !event.remediation.is("true"));
        let steps: Vec<_> =
            events.map(|event| interners.location(event.file_pathname.get(), event.line_number, Num::NONE)).collect();
        let finding = Finding {
            rule: interners.text(self.checker_name.get()),
            location: interners.location(self.main_event_file_pathname.get(), self.main_event_line_number, Num::NONE),
            cwes: interners.cwes(checker.cwe_category.0.iter().copied()),
            severity: checker.impact.severity(),
            message: interners.message(main_event.and_then(|event| event.event_description.get()).or(title)),
            details: boxed(Details {
                flows: if steps.len() > 1 { vec![steps] } else { Vec::new() },
                title: interners.text(title),
                category: interners.text(checker.category.get()),
                function: interners.text(self.function_simple_name.get()),
                ..Details::default()
            }),
            ..Finding::default()
        };
        let is_dismissed =
            |triage: &Triage| triage.classification.is("false positive") || triage.classification.is("intentional");
        Record::finding(finding, is_dismissed(&self.state_on_server.triage) || is_dismissed(&self.local_triage))
    }
}
