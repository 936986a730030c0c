//! golangci-lint's JSON.

use serde::Deserialize;

use super::Format;
use crate::domain::finding::Finding;
use crate::error::Result;
use crate::reports::builder::ReportBuilder;
use crate::reports::interners::Interners;
use crate::reports::lenient::{Nullable, Num, Str};
use crate::reports::record::Record;
use crate::reports::shape::DocumentShape;
use crate::reports::source::Source;

pub(super) struct GolangciLint;

impl Format for GolangciLint {
    fn name(&self) -> &'static str {
        "golangci-lint-json"
    }

    fn description(&self) -> &'static str {
        "golangci-lint (--output.json.path)"
    }

    fn recognises(&self, shape: &DocumentShape) -> bool {
        shape.has("Issues[].FromLinter") || shape.has_all(&["Issues", "Report.Linters"])
    }

    fn read(&self, source: &Source, builder: &mut ReportBuilder) -> Result<()> {
        let interners = &source.interners;
        builder.name_tool("golangci-lint");
        source.json_object(|json, key| match key {
            "Issues" => builder.read_list(json, |issue: Issue| [issue.record(interners)]),
            "Report" => {
                let summary: Nullable<Summary> = json.parse()?;
                builder.add_all(summary.error.get().map(|error| Record::error(None, "", error)))
            }
            _ => json.skip(),
        })
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Summary {
    error: Str,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Issue {
    from_linter: Str,
    text: Str,
    severity: Str,
    pos: Nullable<Position>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Position {
    filename: Str,
    line: Num,
}

impl Issue {
    fn record(self, interners: &Interners) -> Record {
        let text = self.text.get().unwrap_or_default();
        // Once any package fails to compile, no linter reports anything, so this is no error of one file.
        if self.from_linter.is("typecheck") {
            let file = self.pos.filename.get().unwrap_or("the code");
            return Record::error(None, "typecheck", &format!("{file} does not compile: {}", text.trim()));
        }
        let own = self.from_linter.get().and_then(|linter| split_gosec_id(linter, text));
        Record::Live(Finding {
            rule: interners.text(own.map(|(id, _)| id).or(self.from_linter.get())),
            location: interners.location(self.pos.filename.get(), self.pos.line, Num::NONE),
            severity: self.severity.severity(),
            message: interners.message(Some(own.map_or(text, |(_, message)| message))),
            ..Finding::default()
        })
    }
}

/// gosec's own id, such as G101, and the rest of the message that it starts.
pub(super) fn split_gosec_id<'a>(linter: &str, message: &'a str) -> Option<(&'a str, &'a str)> {
    message.split_once(": ").filter(|(id, _)| linter.eq_ignore_ascii_case("gosec") && id.len() == "G101".len())
}
