//! A folder of reports, laid out as `<target>/<scanner>/<repeat>.<ext>`.
//!
//! A level that can only be one thing may be left out: the repeat, or a key's only target. A repeat may be a folder,
//! whose files are the parts of one scan.

use std::collections::{BTreeMap, BTreeSet};

use camino::{Utf8Path, Utf8PathBuf};
use serde::Deserialize;
use walkdir::WalkDir;

use super::Gathered;
use crate::domain::key::Key;
use crate::domain::paths::report_stem;
use crate::domain::scan::{Ending, ScannerEvidence, ScannerProfile, StoredScan};
use crate::domain::words::counted;
use crate::error::{Error, Result};
use crate::input::read_text;

const LAYOUT: &str = "lay reports out as <target>/<scanner>/<repeat>.<ext>";
const SIDECAR: &str = ".metrics.json";

/// RealVuln's record of a repeat. It is no report: it gives the repeat's cost, or its failure.
#[derive(Deserialize)]
struct Sidecar {
    exit_status: Option<String>,
    cost_usd: Option<f64>,
    wall_clock_seconds: Option<f64>,
}

pub(super) struct ReportFolder<'a> {
    pub(super) folder: &'a Utf8Path,
    pub(super) key: &'a Key,
    pub(super) targets: &'a BTreeSet<String>,
}

impl ReportFolder<'_> {
    /// The scanners in the order of their names, and a warning of files that were passed over.
    pub(super) fn scanners(&self, gathered: &mut Gathered) -> Result<(Vec<ScannerEvidence>, Option<String>)> {
        let files = self.files()?;
        let parts = |file: &'_ Utf8PathBuf| -> Vec<String> {
            let mut parts: Vec<String> =
                file.strip_prefix(self.folder).unwrap_or(file).iter().map(str::to_owned).collect();
            parts
                .last_mut()
                .into_iter()
                .for_each(|name| *name = name.strip_suffix(SIDECAR).unwrap_or_else(|| report_stem(name)).to_owned());
            parts
        };
        let all: Vec<Vec<String>> = files.iter().map(parts).collect();
        let lacks_target_level = self.lacks_target_level(&all);
        let most_levels = if lacks_target_level { 2 } else { 3 };
        let depth = all.iter().map(Vec::len).filter(|depth| *depth <= most_levels).max().unwrap_or(0);
        let alias = self.alias(&all).filter(|_| !lacks_target_level);
        let mut scans: BTreeMap<(String, String, String), StoredScan> = BTreeMap::new();
        let mut passed_over = Vec::new();
        let mut in_folders: BTreeMap<(&str, &str, &str), Vec<&Utf8PathBuf>> = BTreeMap::new();
        for (file, parts) in files.iter().zip(&all) {
            if let Some(scan) =
                self.repeat_folder(parts, alias, lacks_target_level).filter(|_| !file.as_str().ends_with(SIDECAR))
            {
                in_folders.entry(scan).or_default().push(file);
                continue;
            }
            match self.place(parts, depth, alias) {
                Some((target, scanner, repeat)) => {
                    let empty = || StoredScan { target: target.into(), repeat: repeat.into(), ..StoredScan::default() };
                    add(scans.entry((scanner.into(), target.into(), repeat.into())).or_insert_with(empty), file)?;
                }
                None => passed_over.push(file),
            }
        }
        let with_files: BTreeSet<(String, String)> = scans
            .iter()
            .filter(|(_, scan)| scan.report.is_some())
            .map(|((scanner, target, _), _)| (scanner.clone(), target.clone()))
            .collect();
        for ((target, scanner, repeat), files) in in_folders {
            // Beside repeats that are files, a folder holds something else.
            if with_files.contains(&(scanner.to_owned(), target.to_owned())) {
                passed_over.extend(files);
                continue;
            }
            let empty = || StoredScan { target: target.into(), repeat: repeat.into(), ..StoredScan::default() };
            let scan = scans.entry((scanner.into(), target.into(), repeat.into())).or_insert_with(empty);
            scan.report = Some(gathered.join(&Vec::from_iter(files.into_iter().cloned()))?);
        }
        if scans.is_empty() {
            let example =
                self.targets.first().map(|target| format!("; the key's targets have names such as `{target}`"));
            let example = example.filter(|_| self.targets.len() > 1).unwrap_or_default();
            return Err(Error::new("this folder holds no report of the key's targets")
                .file(self.folder)
                .hint(format!("{LAYOUT}{example}")));
        }
        let mut scanners: BTreeMap<String, Vec<StoredScan>> = BTreeMap::new();
        for ((scanner, ..), mut scan) in scans {
            if scan.report.is_none() && scan.ending == Ending::Finished {
                scan.ending = Ending::Failed("it left a metrics file, but no report".into());
            }
            scanners.entry(scanner).or_default().push(scan);
        }
        let evidence =
            |(name, scans)| ScannerEvidence { profile: ScannerProfile { name, ..ScannerProfile::default() }, scans };
        let warning = passed_over.first().map(|first| {
            format!("passed over {} of no target of the key, such as {first}", counted(passed_over.len(), "file"))
        });
        let mut scanners: Vec<ScannerEvidence> = scanners.into_iter().map(evidence).collect();
        if all.iter().all(|parts| parts.len() == 1) && self.targets.len() == 1 {
            gathered.join_languages(&mut scanners, self.folder.file_name().unwrap_or("scanner"))?;
        }
        for scanner in
            scanners.iter_mut().filter(|scanner| with_files.iter().any(|(name, _)| *name == scanner.profile.name))
        {
            gathered.join_parts(scanner)?;
        }
        Ok((scanners, warning))
    }

    /// The target, scanner and repeat of a file that lies in its repeat's folder.
    fn repeat_folder<'p>(
        &'p self,
        parts: &'p [String],
        alias: Option<&str>,
        lacks_target_level: bool,
    ) -> Option<(&'p str, &'p str, &'p str)> {
        match parts {
            [scanner, repeat, _, ..] if lacks_target_level => Some((self.targets.first()?, scanner, repeat)),
            [_, _, _, _, ..] => self.place(&parts[..3], 3, alias),
            _ => None,
        }
    }

    /// Whether the layout is `<scanner>/<repeat>/<file>`, which shows by repeats with names such as `1` or `run-2`.
    fn lacks_target_level(&self, all: &[Vec<String>]) -> bool {
        let is_repeat = |name: &str| {
            let word = name.trim_end_matches(|c: char| c.is_ascii_digit());
            word.len() < name.len() && ["", "run", "repeat", "scan"].contains(&word.trim_end_matches(['-', '_']))
        };
        let mut deep = all.iter().filter(|parts| parts.len() >= 3).peekable();
        self.targets.len() == 1
            && deep.peek().is_some()
            && deep.all(|parts| is_repeat(&parts[1]) && !self.targets.contains(&parts[0]))
    }

    /// The target, scanner and repeat that a file's place gives.
    fn place<'p>(
        &'p self,
        parts: &'p [String],
        depth: usize,
        alias: Option<&str>,
    ) -> Option<(&'p str, &'p str, &'p str)> {
        let sole = self.targets.first().filter(|_| self.targets.len() == 1);
        let target = |name: &'p String| self.targets.get(name).or(sole.filter(|_| alias == Some(name)));
        match parts {
            [folder, scanner, repeat] => Some((target(folder)?, scanner, repeat)),
            [folder, scanner] if target(folder).is_some() => Some((target(folder)?, scanner, "1")),
            [scanner, name] if depth == 2 && self.targets.contains(name) => Some((name, scanner, "1")),
            [scanner, repeat] if depth == 2 && alias.is_none() => Some((sole?, scanner, repeat)),
            [name] if depth == 1 && sole.is_none() => {
                Some((target(name)?, self.folder.file_name().unwrap_or("scanner"), "1"))
            }
            [scanner] if depth == 1 => Some((sole?, scanner, "1")),
            _ => None,
        }
    }

    /// The folder of a key's only target: one named like the key's own file or folder, or else the only one.
    fn alias<'p>(&self, all: &'p [Vec<String>]) -> Option<&'p str> {
        let key = self.key.files.first()?.canonicalize_utf8().ok()?;
        let names = [key.parent().and_then(Utf8Path::file_name), key.file_name().map(report_stem)];
        let folders =
            |least: usize| all.iter().filter(move |parts| parts.len() >= least).map(|parts| parts[0].as_str());
        let full: BTreeSet<&str> = folders(3).collect();
        folders(2).find(|folder| names.contains(&Some(folder))).or(full.first().copied().filter(|_| full.len() == 1))
    }

    /// Every file but hidden ones, notes, logs and the key's own.
    fn files(&self) -> Result<Vec<Utf8PathBuf>> {
        let keys: BTreeSet<_> = self.key.files.iter().filter_map(|file| file.canonicalize().ok()).collect();
        let key_names: BTreeSet<_> = keys.iter().filter_map(|file| file.file_name()).collect();
        let walk = WalkDir::new(self.folder).follow_links(true).sort_by_file_name().into_iter();
        let mut files = Vec::new();
        for entry in
            walk.filter_entry(|entry| entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.'))
        {
            let entry = entry.map_err(|error| Error::io("read", self.folder, error))?;
            // Resolving a path takes a system call for each of its folders.
            let may_be_key = entry.path_is_symlink() || key_names.contains(entry.file_name());
            let is_key = may_be_key && entry.path().canonicalize().is_ok_and(|file| keys.contains(&file));
            let is_report = entry.file_type().is_file() && !is_key;
            let path = Utf8PathBuf::try_from(entry.into_path()).map_err(|error| Error::new(error).file(self.folder))?;
            files.extend(Some(path).filter(|path| is_report && !matches!(path.extension(), Some("md" | "log"))));
        }
        Ok(files)
    }
}

fn add(scan: &mut StoredScan, file: &Utf8Path) -> Result<()> {
    if !file.as_str().ends_with(SIDECAR) {
        return match scan.report.replace(file.to_owned()) {
            Some(other) => Err(Error::new(format!("`{other}` is a report of the same scan"))
                .file(file)
                .hint("keep one, or rename it")),
            None => Ok(()),
        };
    }
    let sidecar: Sidecar = serde_json::from_str(&read_text(file)?).map_err(|error| Error::json(&error).file(file))?;
    (scan.facts.usd, scan.facts.seconds) = (sidecar.cost_usd, sidecar.wall_clock_seconds);
    if let Some(status) = sidecar.exit_status.filter(|status| status != "success") {
        scan.ending = Ending::Failed(format!("its metrics file says `{status}`"));
    }
    Ok(())
}
