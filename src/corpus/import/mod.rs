//! Drafts the cases of a population from advisories, data sets, or a repository's own fixes.

pub(crate) mod benign;
mod data_sets;
mod draft;
pub(crate) mod osv;
mod own_fixes;
mod repository;
mod sites;
mod wording;

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};

use camino::{Utf8Path, Utf8PathBuf};
use globset::Glob;
use serde::Serialize;
use walkdir::WalkDir;

use self::data_sets::LabelledCase;
pub(crate) use self::draft::CaseDraft;
pub(crate) use self::own_fixes::{LikelyFixes, OwnRepository};
pub(crate) use self::repository::{LocatedFix, locate};
use crate::domain::family::Families;
use crate::domain::scorecard::SCHEMA;
use crate::error::{Error, Result};
use crate::input::read_text;
use crate::keys::ossf;
use crate::parallel;
use crate::source::Sources;

const KINDS: &str = "OSV advisories, or the files of the OpenSSF CVE Benchmark, CWE-Bench-Java or PySASTBench";
const HEADER: &str =
    "# Drafted by `sastmark import`; nobody has reviewed it. Settle each `todo`, then run `sastmark verify`.\n";

/// Is given a line for each case whose repository has been read.
type Progress = fn(&str);

#[derive(Debug, Serialize)]
pub(crate) struct CaseDrafts {
    schema: u32,
    pub(crate) cases: Vec<CaseDraft>,
    pub(crate) warnings: Vec<String>,
    /// The cases that lack their pins because their repository or their commit was out of reach.
    pub(crate) failed: Vec<String>,
}

impl CaseDrafts {
    /// The population file.
    pub(crate) fn toml(&self) -> Result<String> {
        #[derive(Serialize)]
        struct File<'a> {
            schema_version: u32,
            status: &'static str,
            case: &'a [CaseDraft],
        }
        let file = File { schema_version: 1, status: "draft", case: &self.cases };
        toml::to_string(&file).map(|text| HEADER.to_owned() + &text).map_err(Error::new)
    }
}

/// Without `sources`, only what the advisories say is filled in.
pub(crate) fn from_advisories(
    paths: &[Utf8PathBuf],
    only: &[String],
    sources: Option<&Sources>,
    progress: Progress,
) -> Result<CaseDrafts> {
    let mut warnings = Vec::new();
    let mut cases = read(paths, &mut warnings)?;
    narrow(&mut cases, only)?;
    Ok(complete_all(cases, sources, warnings, progress))
}

/// Keeps the drafts that any of the globs names, and refuses a glob that names none.
fn narrow(drafts: &mut Vec<CaseDraft>, only: &[String]) -> Result<()> {
    let mut matchers = Vec::new();
    for glob in only {
        let matcher = Glob::new(glob).map_err(|error| Error::new(error).place("--only"))?.compile_matcher();
        if !drafts.iter().any(|draft| draft.is_named_by(&matcher)) {
            let hint = "give a glob over ids and aliases, such as 'CVE-2024-*', or pysastbench or cwe-bench-java";
            return Err(Error::new(format!("`{glob}` names no case of these files")).place("--only").hint(hint));
        }
        matchers.push(matcher);
    }
    drafts.retain(|draft| matchers.is_empty() || matchers.iter().any(|matcher| draft.is_named_by(matcher)));
    Ok(())
}

pub(crate) fn from_fixes(
    repository: &OwnRepository,
    commits: &[String],
    sources: &Sources,
    progress: Progress,
) -> Result<CaseDrafts> {
    Ok(complete_all(repository.drafts(commits)?, Some(sources), Vec::new(), progress))
}

fn complete_all(
    mut cases: Vec<CaseDraft>,
    sources: Option<&Sources>,
    mut warnings: Vec<String>,
    progress: Progress,
) -> CaseDrafts {
    let (done, all) = (AtomicUsize::new(0), cases.len());
    let complete = |draft: &mut CaseDraft| {
        let outcome = sources.map_or(Ok(()), |sources| repository::complete(draft, sources));
        draft.mark_the_rest();
        if sources.is_some() {
            progress(&format!("[{}/{all}] {}", done.fetch_add(1, Ordering::Relaxed) + 1, draft.id));
        }
        outcome.err()
    };
    let errors: Vec<Option<Error>> = parallel::map(cases.iter_mut(), complete).collect();
    let mut failed = Vec::new();
    for (draft, error) in cases.iter().zip(errors).filter_map(|(draft, error)| Some((draft, error?))) {
        warnings.push(format!("{}: {}", draft.id, error.to_string().lines().next().unwrap_or_default()));
        failed.extend(draft.vulnerable.is_none().then(|| draft.id.clone()));
    }
    CaseDrafts { schema: SCHEMA, cases, warnings, failed }
}

/// One draft for each vulnerability, with what its advisories say.
pub(crate) fn read(paths: &[Utf8PathBuf], warnings: &mut Vec<String>) -> Result<Vec<CaseDraft>> {
    let families = Families::default();
    let (mut drafts, mut records, mut labelled) = (Vec::new(), Vec::new(), Vec::new());
    for path in paths {
        for file in files(path)? {
            match read_file(&file, &families).map_err(|error| error.file(&file)) {
                Ok(Content::Ossf(draft)) => drafts.push(*draft),
                Ok(Content::Osv(found)) => records.extend(found),
                Ok(Content::DataSet(cases)) => labelled.extend(cases),
                Err(error) if file == *path => return Err(error),
                Err(error) => {
                    warnings.push(format!("left out {}", error.to_string().lines().next().unwrap_or_default()))
                }
            }
        }
    }
    let withdrawn = records.extract_if(.., |record| record.withdrawn.is_some());
    warnings.extend(withdrawn.map(|record| format!("left out {}, which is withdrawn", record.id)));
    drafts.extend(by_vulnerability(records).iter().map(|records| CaseDraft::of_osv(records, &families)));
    for case in labelled {
        let id = case.advisories.first().map_or("", String::as_str);
        let at = drafts.iter().rposition(|draft| draft.advisory.iter().any(|name| name == id)).unwrap_or_else(|| {
            drafts.push(CaseDraft::new(id));
            drafts.len() - 1
        });
        if drafts[at].vulnerable.is_none() {
            drafts[at].add_labels(case, &families);
        }
    }
    // The sort is stable, so a CVE that both kinds describe keeps the benchmark's checked commits and lines.
    drafts.sort_by(|a, b| a.id.cmp(&b.id));
    drafts.dedup_by(|later, first| later.id == first.id);
    if drafts.is_empty() {
        let reason = warnings.first().map(|first| format!(": {first}")).unwrap_or_default();
        return Err(Error::new(format!("there is no advisory to import{reason}"))
            .hint(format!("give {KINDS}, or a folder of them")));
    }
    Ok(drafts)
}

enum Content {
    Ossf(Box<CaseDraft>),
    Osv(Vec<osv::OsvRecord>),
    DataSet(Vec<LabelledCase>),
}

fn read_file(file: &Utf8Path, families: &Families) -> Result<Content> {
    let text = read_text(file)?;
    if ossf::is_record(&text) {
        let record: ossf::OssfRecord = serde_json::from_str(&text).map_err(|error| Error::json(&error))?;
        return Ok(Content::Ossf(Box::new(CaseDraft::of_ossf(&record.case(families)?, families))));
    }
    if let Some(cases) = data_sets::read(file, &text)? {
        return Ok(Content::DataSet(cases));
    }
    let records = osv::parse(&text).map_err(|error| error.hint(format!("give {KINDS}")))?;
    if !records.iter().all(osv::OsvRecord::is_advisory) {
        return Err(Error::new("it is no advisory").hint(format!("give {KINDS}")));
    }
    Ok(Content::Osv(records))
}

/// A file itself, or the JSON and YAML files and the data sets' tables below a folder.
fn files(path: &Utf8Path) -> Result<Vec<Utf8PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let walk = WalkDir::new(path).sort_by_file_name().into_iter();
    let mut files = Vec::new();
    for entry in
        walk.filter_entry(|entry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b"."))
    {
        let file = Utf8PathBuf::try_from(entry.map_err(|error| Error::io("read", path, error))?.into_path()).ok();
        let is_wanted = |file: &Utf8PathBuf| {
            matches!(file.extension(), Some("json" | "yaml" | "yml"))
                || file.file_name().is_some_and(|name| data_sets::FILE_NAMES.contains(&name))
        };
        files.extend(file.filter(|file| is_wanted(file) && file.is_file()));
    }
    Ok(files)
}

/// Joins the records that are aliases of each other: a PYSEC record often has the commit, and its GHSA twin the CWE.
fn by_vulnerability(mut records: Vec<osv::OsvRecord>) -> Vec<Vec<osv::OsvRecord>> {
    records.sort_by(|a, b| a.id.cmp(&b.id));
    let mut groups: Vec<(BTreeSet<String>, Vec<osv::OsvRecord>)> = Vec::new();
    for record in records {
        let mut names: BTreeSet<String> = record.names().cloned().collect();
        let related: Vec<_> = groups.extract_if(.., |(known, _)| !known.is_disjoint(&names)).collect();
        let mut joined = Vec::new();
        for (known, earlier) in related {
            names.extend(known);
            joined.extend(earlier);
        }
        joined.push(record);
        groups.push((names, joined));
    }
    groups.into_iter().map(|(_, records)| records).collect()
}
