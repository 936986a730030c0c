//! Turns the reports named on the command line into scanners and their scans.

mod folder;
mod parts;
mod private;

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};
use tempfile::NamedTempFile;

use super::protocols;
use crate::domain::key::Key;
use crate::domain::paths::report_stem;
use crate::domain::scan::{ScanFacts, ScannerEvidence, ScannerProfile, StoredScan};
use crate::domain::table_options::TableOptions;
use crate::error::{Error, Result};
use crate::input::spool;
use crate::keys;
use crate::suite::scanner::Scanner;

#[derive(Debug, Default)]
pub(crate) struct Gathered {
    pub(crate) scanners: Vec<ScannerEvidence>,
    pub(crate) warnings: Vec<String>,
    pub(crate) notes: Vec<String>,
    /// The reports that were named one by one.
    pub(crate) named: Vec<Utf8PathBuf>,
    /// Holds what came through a pipe, for as long as it is needed.
    pub(crate) spooled: Vec<NamedTempFile>,
    /// Holds the redacted reports of private repositories.
    pub(crate) redacted: Option<tempfile::TempDir>,
}

/// Each named file is one scanner, in the order given. A folder holds any number of them.
pub(crate) fn gather(key: &Key, reports: &[Utf8PathBuf], options: &TableOptions) -> Result<Gathered> {
    let targets: BTreeSet<String> = key.answers.outline().targets().into_iter().map(|target| target.id).collect();
    let mut gathered = Gathered::default();
    for (report, name) in reports.iter().zip(scanner_names(reports)) {
        if report.is_dir() {
            let (scanners, warning) =
                folder::ReportFolder { folder: report, key, targets: &targets }.scanners(&mut gathered)?;
            gathered.scanners.extend(scanners);
            gathered.warnings.extend(warning);
            continue;
        }
        let file = gathered.on_disk(report)?;
        let shares_report = targets.len() > 1;
        if shares_report {
            protocols::check_shared_report(&key.answers, &file, options, targets.len())
                .map_err(|error| error.file(report))?;
        }
        gathered.warnings.extend(looks_swapped(key, &file));
        let scan = |target: &String| StoredScan {
            target: target.clone(),
            repeat: "1".into(),
            report: Some(file.clone()),
            facts: ScanFacts { shares_report, ..ScanFacts::default() },
            ..StoredScan::default()
        };
        let profile = ScannerProfile { name, ..ScannerProfile::default() };
        gathered.scanners.push(ScannerEvidence { profile, scans: targets.iter().map(scan).collect() });
        gathered.named.push(file);
    }
    if parts::are_languages_of_one_scan(&gathered.named) {
        let warning = "each named file is scored as a scanner, though these are one scan's languages; name their folder to join them";
        gathered.warnings.push(warning.to_owned());
    }
    gathered.redact(&key.answers.outline().targets())?;
    let mut names = BTreeSet::new();
    match gathered.scanners.iter().map(|scanner| &scanner.profile.name).find(|name| !names.insert(*name)) {
        Some(name) => Err(Error::new(format!("two scanners are named `{name}`")).hint("rename one's report or folder")),
        None => Ok(gathered),
    }
}

/// Some keys are also valid reports, so swapping the two gives a score and no error.
fn looks_swapped(key: &Key, report: &Utf8Path) -> Option<String> {
    const MAX_LOOKED_AT_SIZE: u64 = 1 << 22;
    let is_worth_a_look = keys::is_report(key) && report.metadata().is_ok_and(|file| file.len() < MAX_LOOKED_AT_SIZE);
    let format = keys::format_of(Some(report).filter(|_| is_worth_a_look)?)?;
    Some(format!("the key is a plain report, and {report} looks like a key ({format}): the two may be swapped"))
}

impl Gathered {
    /// For reports that are to join a run of these scanners: refuses what would only show after the scans.
    pub(crate) fn check_beside(&self, scanners: &[Scanner], options: &TableOptions) -> Result<()> {
        let mut names = self.scanners.iter().map(|scanner| &scanner.profile.name);
        if let Some(name) = names.find(|name| scanners.iter().any(|scanner| scanner.name.eq_ignore_ascii_case(name))) {
            return Err(Error::new(format!("a report and a scanner are both named `{name}`")).hint("rename the report"));
        }
        self.named.iter().try_for_each(|report| crate::reports::read_with(report, options).map(drop))
    }

    /// A pipe can be read only once, and a run folder needs its bytes again.
    fn on_disk(&mut self, report: &Utf8Path) -> Result<Utf8PathBuf> {
        let spool = match std::fs::metadata(report) {
            _ if report == "-" => spool(std::io::stdin().lock()).map_err(|error| error.file("standard input"))?,
            Ok(metadata) if !metadata.is_file() => {
                let pipe = std::fs::File::open(report).map_err(|error| Error::io("read", report, error))?;
                spool(pipe).map_err(|error| error.file(report))?
            }
            _ => return Ok(report.to_owned()),
        };
        let path = Utf8PathBuf::try_from(spool.path().to_owned()).map_err(Error::new)?;
        self.spooled.push(spool);
        Ok(path)
    }
}

/// Each file's stem; where stems clash, its name, then its path, then a number.
fn scanner_names(reports: &[Utf8PathBuf]) -> Vec<String> {
    let spellings = |report: &Utf8Path| -> [String; 3] {
        let name = if report == "-" { "stdin" } else { report.file_name().unwrap_or(report.as_str()) };
        let folder =
            report.parent().and_then(Utf8Path::file_name).map(|folder| format!("{folder}-")).unwrap_or_default();
        [report_stem(name).to_owned(), name.to_owned(), format!("{folder}{}", report_stem(name))]
    };
    let all: Vec<[String; 3]> = reports.iter().map(|report| spellings(report)).collect();
    let mut taken = BTreeSet::new();
    let name = |own: &[String; 3]| {
        let unique = (0..3).find(|&at| all.iter().filter(|other| other[at] == own[at]).count() == 1).unwrap_or(0);
        let numbered = (2..).map(|number| format!("{}-{number}", own[unique]));
        [own[unique].clone()].into_iter().chain(numbered).find(|name| taken.insert(name.clone())).unwrap_or_default()
    };
    all.iter().map(name).collect()
}
