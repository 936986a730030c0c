//! Bandit's JSON.

use serde::Deserialize;

use super::Format;
use crate::domain::Text;
use crate::domain::finding::{Details, Finding};
use crate::error::Result;
use crate::reports::builder::ReportBuilder;
use crate::reports::cwes::CweField;
use crate::reports::interners::{Interners, boxed};
use crate::reports::json::Json;
use crate::reports::lenient::{List, Num, Str, is_blank};
use crate::reports::record::Record;
use crate::reports::shape::DocumentShape;
use crate::reports::source::Source;

pub(super) struct Bandit;

impl Format for Bandit {
    fn name(&self) -> &'static str {
        "bandit-json"
    }

    fn description(&self) -> &'static str {
        "Bandit (-f json)"
    }

    fn recognises(&self, shape: &DocumentShape) -> bool {
        shape.has("metrics._totals")
            || shape.has_all(&["results[].test_id", "results[].filename"])
            || shape.has_all(&["errors", "generated_at", "metrics"])
            || shape.has_empty("results")
                && shape.has_any(&["metrics", "generated_at", "errors[].reason"])
                && shape.has_only(&["results", "errors", "metrics", "generated_at"])
    }

    fn read(&self, source: &Source, builder: &mut ReportBuilder) -> Result<()> {
        let interners = &source.interners;
        builder.name_tool("Bandit");
        source.json_object(|json, key| match key {
            "results" => builder.read_findings(json, |issue: Issue| [issue.record(interners)]),
            "errors" => builder.read_list(json, |skip: Skip| [skip.record(interners)]),
            "metrics" => measured_files(json).map(|files| builder.report.files = files),
            _ => json.skip(),
        })?;
        builder.require_findings("results");
        Ok(())
    }
}

/// The keys of Bandit's `metrics`, which its SARIF has too. `None` where they aren't Bandit's, which has totals.
pub(super) fn measured_files(json: &mut Json<'_>) -> Result<Option<Vec<Text>>> {
    if json.peek()? != Some(b'{') {
        return json.skip().map(|()| None);
    }
    let (mut files, mut has_totals) = (Vec::new(), false);
    json.object(|json, key| {
        match key {
            "_totals" => has_totals = true,
            file if is_blank(file) => {}
            file => files.push(file.into()),
        }
        json.skip()
    })?;
    Ok(has_totals.then_some(files))
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Issue {
    test_id: Str,
    filename: Str,
    line_number: Num,
    line_range: List<Num>,
    issue_cwe: CweField,
    issue_severity: Str,
    issue_confidence: Str,
    issue_text: Str,
    code: Str,
}

impl Issue {
    fn record(self, interners: &Interners) -> Record {
        let last_line = self.line_range.last().copied().unwrap_or_default();
        // A finding may stand at a keyword in the middle of its call.
        let first_line = self.line_range.first().and_then(|first| first.line());
        let region_start = first_line.filter(|first| Some(*first) < self.line_number.line());
        Record::Live(Finding {
            rule: interners.text(self.test_id.get()),
            location: interners.location(self.filename.get(), self.line_number, last_line),
            cwes: interners.cwes(self.issue_cwe.0),
            severity: self.issue_severity.severity(),
            confidence: self.issue_confidence.confidence(),
            message: interners.message(self.issue_text.get()),
            details: boxed(Details {
                region_start,
                code: interners.numbered_code(self.code.get(), self.line_number),
                ..Details::default()
            }),
            ..Finding::default()
        })
    }
}

/// A file that Bandit gave up on.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Skip {
    filename: Str,
    reason: Str,
}

impl Skip {
    fn record(self, interners: &Interners) -> Record {
        Record::error(interners.text(self.filename.get()), "", self.reason.get().unwrap_or_default())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use crate::domain::report::Status;
    use crate::reports::testing::read;

    #[test]
    fn a_scan_without_findings_is_clean_only_for_the_files_that_were_read() {
        let status = |metrics: Value, errors: &Value| {
            read(json!({"errors": errors, "metrics": metrics, "results": []})).status()
        };
        let broken = json!([{"filename": "./a.py", "reason": "syntax error while parsing AST from file"}]);
        assert_eq!(status(json!({"_totals": {}, "./a.py": {}}), &json!([])), Status::Complete);
        assert_eq!(status(json!({"_totals": {}}), &json!([])), Status::Failed);
        assert_eq!(status(json!({"_totals": {}, "./a.py": {}}), &broken), Status::Failed);
        assert_eq!(status(json!({"_totals": {}, "./a.py": {}, "./b.py": {}}), &broken), Status::Partial);
    }
}
