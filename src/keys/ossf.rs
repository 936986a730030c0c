//! The OpenSSF CVE Benchmark's files, one for each CVE, read as a population.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use serde::Deserialize;

use super::{Document, KeyFormat};
use crate::domain::cwe::Cwe;
use crate::domain::edition::TableSet;
use crate::domain::family::{Families, Family};
use crate::domain::key::{Answers, Key};
use crate::domain::population::{Fix, FixCase, Population};
use crate::domain::scorecard::Notice;
use crate::domain::source::Site;
use crate::domain::target::Code;
use crate::domain::words::counted_as;
use crate::error::{Error, Result};
use crate::source::{check_revision, check_url};

/// The family of a case whose CWEs are in none. No finding is of it.
const NO_FAMILY: &str = "unknown";

pub(super) struct Ossf;

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct OssfRecord {
    #[serde(rename = "CVE")]
    id: String,
    repository: String,
    pre_patch: Patch,
    post_patch: Patch,
    #[serde(default, rename = "CWEs")]
    cwes: Vec<String>,
}

#[derive(Debug, Deserialize)]
struct Patch {
    commit: String,
    #[serde(default)]
    weaknesses: Vec<Weakness>,
}

#[derive(Debug, Deserialize)]
struct Weakness {
    location: Place,
}

#[derive(Debug, Deserialize)]
struct Place {
    file: String,
    line: u32,
}

pub(crate) fn is_record(text: &str) -> bool {
    text.trim_start().starts_with('{') && ["\"CVE\"", "\"prePatch\""].iter().all(|key| text.contains(key))
}

/// The family of the first CWE that has one. Prototype pollution is listed after all that it can lead to, so it outranks.
pub(crate) fn family(cwes: &[Cwe], families: &Families) -> Option<Family> {
    let all = || cwes.iter().filter_map(|cwe| families.of(*cwe));
    all().find(|family| &***family == "prototype").or(all().next()).cloned()
}

impl OssfRecord {
    pub(crate) fn case(self, families: &Families) -> Result<FixCase> {
        check_url(&self.repository)?;
        let code = |patch: &Patch| {
            check_revision(&patch.commit)
                .map(|()| Code::Git { url: self.repository.clone(), commit: patch.commit.clone() })
        };
        let site = |Weakness { location: Place { file, line } }: &Weakness| {
            let site = Site::parse(&format!("{file}:{line}"))
                .ok_or_else(|| Error::new(format!("{file}:{line} is no place")))?;
            Ok(Site { basis: Some("ossf-cve-benchmark".into()), ..site })
        };
        let sites = self.pre_patch.weaknesses.iter().map(site).collect::<Result<Vec<_>>>()?;
        let is_typed = |site: &Site| site.path.ends_with(".ts") || site.path.ends_with(".tsx");
        let cwes: Vec<Cwe> = self.cwes.iter().filter_map(|cwe| Cwe::parse(cwe)).collect();
        Ok(FixCase {
            id: self.id.as_str().into(),
            family: family(&cwes, families).unwrap_or_else(|| NO_FAMILY.into()),
            cwes: cwes.into(),
            language: Some(if sites.iter().any(is_typed) { "typescript" } else { "javascript" }.into()),
            fix: Fix { vulnerable: code(&self.pre_patch)?, fixed: code(&self.post_patch)?, sites },
            advisories: vec![self.id],
            repo: Some(self.repository),
            ..FixCase::default()
        })
    }
}

impl KeyFormat for Ossf {
    fn name(&self) -> &'static str {
        "ossf-cve-benchmark"
    }

    fn description(&self) -> &'static str {
        "a CVE file of the OpenSSF CVE Benchmark, or a folder of them"
    }

    fn claims(&self, document: &Document) -> bool {
        is_record(&document.text)
    }

    fn read(&self, document: &Document) -> Result<Answers> {
        let cases = vec![document.json::<OssfRecord>()?.case(&Families::of_set(document.built_in, &BTreeMap::new()))?];
        notice(&cases).into_iter().for_each(|notice| document.notify(notice));
        Ok(Answers::Fixes(Population { cases }))
    }
}

/// A folder of CVE files, or the benchmark's checkout. `None` for any other folder.
pub(super) fn read_folder(root: &Utf8Path, built_in: &'static TableSet) -> Option<Result<Key>> {
    let folder = Some(root.join("CVEs")).filter(|folder| folder.is_dir()).unwrap_or_else(|| root.to_owned());
    let entries = folder.read_dir_utf8().ok()?.flatten().filter(|entry| !entry.file_name().starts_with('.'));
    let mut files: Vec<_> =
        entries.map(|entry| entry.into_path()).filter(|it| it.extension() == Some("json")).collect();
    files.sort();
    Ossf.claims(&Document::open(files.first()?).ok()?)
        .then(|| read_files(root, files, &Families::of_set(built_in, &BTreeMap::new())))
}

fn read_files(root: &Utf8Path, files: Vec<Utf8PathBuf>, families: &Families) -> Result<Key> {
    let mut cases: Vec<FixCase> = Vec::new();
    for file in &files {
        let case =
            Document::open(file)?.json().and_then(|it: OssfRecord| it.case(families)).map_err(|it| it.file(file))?;
        if cases.iter().any(|other| other.id == case.id) {
            return Err(Error::new(format!("another file is also of {}", case.id))
                .file(file)
                .hint("remove one of them"));
        }
        cases.push(case);
    }
    let (sha256, notices) = (super::digest(&files, root)?, Vec::from_iter(notice(&cases)));
    Ok(Key { format: Ossf.name(), sha256, files, notices, answers: Answers::Fixes(Population { cases }) })
}

fn notice(cases: &[FixCase]) -> Option<Notice> {
    let count = cases.iter().filter(|case| &*case.family == NO_FAMILY).count();
    (count > 0).then(|| {
        let cases = counted_as(count, "case has", "cases have");
        Notice::note(format!(
            "{cases} no CWE in any family. No finding matches such a case by family, and it stays in every denominator"
        ))
    })
}
