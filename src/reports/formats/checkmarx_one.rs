//! Checkmarx One's JSON: the results of its API and command line, and both layouts of its scan report.

use serde::Deserialize;

use super::Format;
use crate::domain::finding::{Details, Finding};
use crate::error::Result;
use crate::reports::builder::ReportBuilder;
use crate::reports::cwes::CweField;
use crate::reports::interners::{Interners, boxed};
use crate::reports::json::Json;
use crate::reports::lenient::{List, Nullable, Num, Str};
use crate::reports::record::Record;
use crate::reports::shape::DocumentShape;
use crate::reports::source::Source;

pub(super) struct CheckmarxOne;

impl Format for CheckmarxOne {
    fn name(&self) -> &'static str {
        "checkmarx-one-json"
    }

    fn description(&self) -> &'static str {
        "Checkmarx One's results and scan reports"
    }

    fn recognises(&self, shape: &DocumentShape) -> bool {
        shape.has_any(&["results[].data.queryName", "results[].similarityId", "scanResults.resultsList"])
            || shape.has_all(&["results", "scanID"])
            || shape.has_all(&["scanResults", "reportHeader"])
            || shape.has("scanResults.sast.languages")
    }

    fn read(&self, source: &Source, builder: &mut ReportBuilder) -> Result<()> {
        let interners = &source.interners;
        builder.name_tool("Checkmarx One");
        let (mut has_results, mut held, mut total) = (false, 0, Num::NONE);
        source.json_object(|json, key| {
            has_results |= matches!(key, "results" | "scanResults");
            match key {
                "results" => {
                    let keep = |record| {
                        held += 1;
                        builder.add_all(record)
                    };
                    json.records(|result: ApiResult| result.record(interners), keep).map(drop)
                }
                "totalCount" => json.store(&mut total),
                "scanResults" => read_scan_results(json, interners, builder),
                _ => json.skip(),
            }
        })?;
        if !has_results {
            builder.lacks("results");
        }
        // A filtered export may keep the count of the whole scan, so this is no failure.
        let doubt =
            |total| format!("it holds {held} of {total} results. If it is one page of several, join their lists");
        builder.add_all(total.index().filter(|total| held < *total).map(doubt).map(Record::Doubt))
    }
}

/// Finds the lists of queries: `resultsList`, or `sast.languages[].queries`.
fn read_scan_results(json: &mut Json<'_>, interners: &Interners, builder: &mut ReportBuilder) -> Result<()> {
    let mut read_queries = |json: &mut Json<'_>| builder.read_list(json, |query: Query| query.records(interners));
    json.object(|json, key| match key {
        "resultsList" => read_queries(json),
        "sast" => {
            json.member("languages", |json| json.list(|json| json.member("queries", &mut read_queries)).map(drop))
        }
        _ => json.skip(),
    })
    .map(drop)
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ApiResult {
    #[serde(rename = "type")]
    engine: Str,
    state: Str,
    severity: Str,
    description: Str,
    data: Nullable<Data>,
    vulnerability_details: Nullable<Weakness>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Data {
    query_name: Str,
    nodes: List<Node>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Weakness {
    cwe_id: CweField,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Query {
    query_name: Str,
    description: Str,
    cwe_id: CweField,
    vulnerabilities: List<Vulnerability>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Vulnerability {
    state: Str,
    severity: Str,
    cwe_id: CweField,
    nodes: List<Node>,
    destination_file_name: Str,
    destination_line: Num,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Node {
    file_name: Str,
    line: Num,
}

impl ApiResult {
    /// The results of the other engines, such as `sca` and `kics`, are not about the code.
    fn record(self, interners: &Interners) -> Option<Record> {
        if self.engine.get().is_some() && !self.engine.is("sast") {
            return None;
        }
        let Data { query_name, nodes } = self.data.0;
        let cwe_id = self.vulnerability_details.0.cwe_id;
        let found = Vulnerability { state: self.state, severity: self.severity, cwe_id, nodes, ..Default::default() };
        Some(found.record(&Query { query_name, description: self.description, ..Query::default() }, interners))
    }
}

impl Query {
    fn records(&self, interners: &Interners) -> Vec<Record> {
        self.vulnerabilities.iter().map(|found| found.record(self, interners)).collect()
    }
}

impl Vulnerability {
    /// As in CxSAST's XML, a finding stands at its source, and its sink is a further location.
    fn record(&self, query: &Query, interners: &Interners) -> Record {
        let place = |file: &Str, line: Num| interners.location(file.get(), line, Num::NONE);
        let mut steps: Vec<_> = self.nodes.iter().map(|node| place(&node.file_name, node.line)).collect();
        // A scan report may list only the first nodes.
        let destination = place(&self.destination_file_name, self.destination_line);
        if destination.path.is_some() && steps.last() != Some(&destination) {
            steps.push(destination);
        }
        let location = steps.first().cloned().unwrap_or_default();
        let sink = steps.last().filter(|sink| **sink != location && sink.path.is_some()).cloned();
        let flows = if steps.len() > 1 { vec![steps] } else { Vec::new() };
        let finding = Finding {
            rule: interners.text(query.query_name.get()),
            location,
            cwes: interners.cwes(self.cwe_id.0.iter().chain(&query.cwe_id.0).copied()),
            severity: self.severity.severity(),
            message: interners.message(query.description.get().or(query.query_name.get())),
            details: boxed(Details { other_locations: Vec::from_iter(sink), flows, ..Details::default() }),
            ..Finding::default()
        };
        Record::finding(finding, self.state.is("not_exploitable") || self.state.is("not exploitable"))
    }
}
