//! `automationDetails`: what a SARIF file calls its scan, by which parts of one scan are told from repeats.

use serde::Deserialize;

use super::rules::Tool;
use crate::error::Result;
use crate::reports::lenient::{Nullable, Str};
use crate::reports::source::Source;

/// With so many digits, an id is a time, a build's number or a GUID.
const DIGITS_OF_AN_INSTANCE: usize = 6;

/// Of a file's first run.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct ScanLabel {
    pub(crate) tool: Option<String>,
    pub(crate) id: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct AutomationDetails {
    id: Str,
}

impl ScanLabel {
    pub(in crate::reports) fn read(source: &Source) -> Result<Self> {
        let mut runs = Vec::new();
        let mut json = source.json_stream()?;
        json.member("runs", |json| {
            json.list(|json| {
                let (mut tool, mut details) = (Tool::default(), Nullable::<AutomationDetails>::default());
                json.object(|json, key| match key {
                    "tool" => tool.read(json),
                    "automationDetails" | "automation_details" => json.store(&mut details),
                    _ => json.skip(),
                })?;
                runs.push(Self { tool: tool.driver.name.owned(), id: details.id.owned() });
                Ok(())
            })
            .map(drop)
        })?;
        Ok(runs.into_iter().next().unwrap_or_default())
    }

    /// Which part of a scan this is. In SARIF, what follows an id's last `/` names one run of that part.
    pub(crate) fn category(&self) -> Option<&str> {
        let id = self.id.as_deref()?;
        // CodeQL's category is often typed without its closing `/`.
        if id.rsplit('/').next().is_some_and(|last| last.starts_with("language:")) {
            return Some(id);
        }
        let names_one_run = id.bytes().filter(u8::is_ascii_digit).count() >= DIGITS_OF_AN_INSTANCE;
        id.rsplit_once('/').map(|(category, _)| category).or((!names_one_run).then_some(id))
    }
}
