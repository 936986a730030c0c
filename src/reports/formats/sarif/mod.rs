//! SARIF 2.1.0, from any producer.

mod bases;
mod invocations;
mod label;
mod lookups;
mod model;
mod properties;
mod results;
mod rules;
#[cfg(test)]
mod tests;

use serde::de::IgnoredAny;

use self::invocations::Invocations;
pub(crate) use self::label::ScanLabel;
use self::lookups::{Lists, Lookups};
use self::model::Artifact;
use self::results::Results;
use self::rules::{Rules, Tool};
use super::{Format, bandit};
use crate::domain::Text;
use crate::domain::edition::corrections::corrected;
use crate::error::Result;
use crate::reports::builder::ReportBuilder;
use crate::reports::interners::Interners;
use crate::reports::json::Json;
use crate::reports::lenient::{List, Nullable, Str, is_blank};
use crate::reports::shape::DocumentShape;
use crate::reports::source::Source;

pub(in crate::reports) const NAME: &str = "sarif";

pub(super) struct Sarif;

impl Format for Sarif {
    fn name(&self) -> &'static str {
        NAME
    }

    fn description(&self) -> &'static str {
        "SARIF 2.1.0, from any scanner"
    }

    fn recognises(&self, shape: &DocumentShape) -> bool {
        let is_declared = shape.text("version") == "2.1.0";
        shape.has_any(&["runs[].tool", "runs[].results", "tool.driver"])
            || shape.text("$schema").contains("sarif")
            || shape.has_empty("runs")
            || is_declared && (shape.has("runs") || shape.has_only(&["version"]))
    }

    fn read(&self, source: &Source, builder: &mut ReportBuilder) -> Result<()> {
        let interners = &source.interners;
        let (mut has_runs, mut bare_run) = (false, Run::default());
        source.json_object(|json, key| match key {
            "version" => check_version(json),
            "runs" => json
                .list(|json| {
                    has_runs = true;
                    let mut run = Run::default();
                    json.object(|json, key| run.read_member(json, key, interners, builder))?;
                    run.finish(interners, builder)
                })
                .map(drop),
            // Some scanners write a run with no log around it.
            "tool" | "results" | "invocations" | "artifacts" if !has_runs => {
                bare_run.read_member(json, key, interners, builder)
            }
            _ => json.skip(),
        })?;
        match (has_runs, bare_run.has_results) {
            (true, _) => {}
            (false, true) => bare_run.finish(interners, builder)?,
            (false, false) => builder.lacks("runs"),
        }
        Ok(())
    }
}

/// Version 1 has another layout, in which we would find results without places.
fn check_version(json: &mut Json<'_>) -> Result<()> {
    match json.parse::<Str>()?.get() {
        Some(version) if version.split('.').next() != Some("2") => Err(json
            .error(format!("this is SARIF {version:.40}, and only version 2 can be read"))
            .hint("have the scanner write SARIF 2.1.0 (for the C# compiler: -errorlog:FILE,version=2.1)")),
        _ => Ok(()),
    }
}

#[derive(Default)]
struct Run {
    tool: Tool,
    lists: Lists,
    invocations: Invocations,
    results: Results,
    has_results: bool,
    /// It says that some of its results are in another file.
    has_external_results: bool,
    bases: Nullable<bases::Definitions>,
    /// Files that the run says were scanned.
    files: Option<Vec<Text>>,
}

impl Run {
    fn read_member(
        &mut self,
        json: &mut Json<'_>,
        key: &str,
        interners: &Interners,
        builder: &ReportBuilder,
    ) -> Result<()> {
        match key {
            "tool" => self.tool.read(json),
            "results" => {
                self.results.read(json, &self.lists, interners, builder).map(|is_list| self.has_results = is_list)
            }
            "invocations" => self.invocations.read(json),
            "artifacts" => self.read_artifacts(json, interners),
            "threadFlowLocations" | "thread_flow_locations" => {
                json.collect(|it| it).map(|steps| self.lists.steps = steps)
            }
            "taxonomies" => json.collect(|it| it).map(|taxonomies| self.lists.taxonomies = taxonomies),
            "originalUriBaseIds" | "original_uri_base_ids" if json.peek()? == Some(b'{') => json.store(&mut self.bases),
            "externalPropertyFileReferences" => json.member("results", |json| {
                json.parse().map(|files: List<IgnoredAny>| self.has_external_results = !files.is_empty())
            }),
            "properties" if json.peek()? == Some(b'{') => self.read_properties(json),
            _ => json.skip(),
        }
    }

    fn read_artifacts(&mut self, json: &mut Json<'_>, interners: &Interners) -> Result<()> {
        let artifacts = json.collect(|artifact: Artifact| {
            let path = bases::marked_path(&artifact.location.0, interners);
            (path, artifact.roles.iter().any(|role| role.is("analysisTarget")))
        })?;
        for (path, is_target) in artifacts {
            if is_target {
                self.files.get_or_insert_default().extend(path.clone());
            }
            self.lists.artifacts.push(path);
        }
        Ok(())
    }

    fn read_properties(&mut self, json: &mut Json<'_>) -> Result<()> {
        json.object(|json, key| {
            if key != "metrics" {
                return json.skip();
            }
            if let Some(files) = bandit::measured_files(json)? {
                // Bandit drops `./` from its URIs, but not from these.
                let as_in_uri = |file: Text| match file.trim_start_matches("./") {
                    bare if bare.len() == file.len() => Some(file),
                    bare => (!is_blank(bare)).then(|| bare.into()),
                };
                self.files.get_or_insert_default().extend(files.into_iter().filter_map(as_in_uri));
            }
            Ok(())
        })
        .map(drop)
    }

    fn finish(self, interners: &Interners, builder: &mut ReportBuilder) -> Result<()> {
        let driver = &self.tool.driver;
        if builder.report.tool.is_none() {
            builder.report.tool = driver.name.owned();
            builder.report.version = driver.version.owned().or(driver.semantic_version.owned());
        }
        builder.begin_part(driver.name.owned())?;
        if self.has_external_results {
            corrected!("sarif-references");
            let reason = "its results are in another file, which is not read; have the scanner write them inline";
            builder.report.failure = Some(reason.to_owned());
        }
        if !self.has_results {
            builder.lacks("results");
        }
        if let Some(files) = self.files {
            builder.add_files(files);
        }
        // Most scanners list only the artifacts that have results. ESLint lists all.
        if driver.name.is("eslint") && !self.lists.artifacts.is_empty() {
            builder.add_files(self.lists.artifacts.iter().flatten().cloned());
        }
        let lookups = Lookups::new(&self.lists, interners);
        self.invocations.finish(driver, &lookups, builder)?;
        let rules = Rules::new(&self.tool, &self.invocations.rule_levels, &lookups);
        self.results.finish(driver.name.get().unwrap_or_default(), &rules, &lookups, builder)?;
        bases::apply(&self.bases, interners, builder);
        builder.end_part();
        Ok(())
    }
}
