//! The list of code-scanning alerts that GitHub's REST API gives.

use serde::Deserialize;

use super::Format;
use crate::domain::finding::Finding;
use crate::error::Result;
use crate::reports::builder::ReportBuilder;
use crate::reports::cwes;
use crate::reports::interners::Interners;
use crate::reports::json::Json;
use crate::reports::lenient::{List, Nullable, Num, Str};
use crate::reports::record::Record;
use crate::reports::shape::DocumentShape;
use crate::reports::source::Source;

pub(super) struct GitHubAlerts;

impl Format for GitHubAlerts {
    fn name(&self) -> &'static str {
        "github-alerts"
    }

    fn description(&self) -> &'static str {
        "GitHub's code-scanning alerts"
    }

    fn recognises(&self, shape: &DocumentShape) -> bool {
        ["", "[].", "[][]."]
            .iter()
            .any(|at| shape.has_all(&[&format!("{at}most_recent_instance"), &format!("{at}rule")]))
    }

    fn read(&self, source: &Source, builder: &mut ReportBuilder) -> Result<()> {
        let mut json = source.json_stream()?;
        // `gh api --paginate` writes one list for each page, and with `--jq '.[]'` one line for each alert.
        while json.seek_document()? {
            read_alerts(&mut json, &source.interners, builder)?;
        }
        Ok(())
    }
}

/// One alert, or a list of them, or the list of lists that `--slurp` makes.
fn read_alerts(json: &mut Json<'_>, interners: &Interners, builder: &mut ReportBuilder) -> Result<()> {
    if json.peek()? == Some(b'[') {
        return json.list(|json| read_alerts(json, interners, builder)).map(drop);
    }
    let alert: Alert = json.parse()?;
    if alert.rule.id.get().is_none()
        && alert.state.get().is_none()
        && alert.most_recent_instance.location.path.get().is_none()
    {
        // Such as the API's error in place of a later page.
        builder.is_one_page("it holds a record that is no alert");
        return Ok(());
    }
    if builder.report.tool.is_none() {
        builder.report.version = alert.tool.version.owned();
    }
    builder.add_of_tool(alert.record(interners), alert.tool.name.get())
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Alert {
    state: Str,
    rule: Nullable<Rule>,
    tool: Nullable<Tool>,
    most_recent_instance: Nullable<Instance>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Rule {
    id: Str,
    severity: Str,
    security_severity_level: Str,
    description: Str,
    tags: List<Str>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Tool {
    name: Str,
    version: Str,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Instance {
    state: Str,
    message: Nullable<Message>,
    location: Nullable<Place>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Message {
    text: Str,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Place {
    path: Str,
    start_line: Num,
    end_line: Num,
}

impl Alert {
    fn record(&self, interners: &Interners) -> Record {
        let (rule, instance) = (&self.rule, &self.most_recent_instance);
        let place = &instance.location;
        // Some exports write Python's `None` for a member that isn't set.
        let security_severity =
            rule.security_severity_level.severity().filter(|_| !rule.security_severity_level.is("none"));
        let finding = Finding {
            rule: interners.text(rule.id.get()),
            location: interners.location(place.path.get(), place.start_line, place.end_line),
            cwes: interners.cwes(rule.tags.iter().filter_map(Str::get).flat_map(cwes::mentioned)),
            severity: security_severity.or(rule.severity.severity()),
            message: interners.message(instance.message.text.get().or(rule.description.get())),
            ..Finding::default()
        };
        // An alert that isn't on the default branch has no state of its own.
        let state = if self.state.get().is_none() || self.state.is("none") { &instance.state } else { &self.state };
        Record::finding(finding, state.get().is_some() && !state.is("open"))
    }
}
