//! Files that are parts of one scan, and not repeats of it. CodeQL writes one for each language.

use std::collections::BTreeSet;

use camino::Utf8PathBuf;

use super::Gathered;
use crate::domain::scan::{Ending, ScannerEvidence, StoredScan};
use crate::error::{Error, Result};
use crate::reports::{self, ScanLabel};

const REPEAT_FOLDERS: &str =
    "put the files of each scan in a folder of their own, as <target>/<scanner>/<repeat>/<file>";

impl Gathered {
    /// One report that holds all these files.
    pub(super) fn join(&mut self, files: &[Utf8PathBuf]) -> Result<Utf8PathBuf> {
        if let [only] = files {
            return Ok(only.clone());
        }
        let created = tempfile::Builder::new().suffix(".zip").tempfile();
        let mut joined = created.map_err(|cause| Error::io("create", "a temporary file", cause))?;
        reports::scan_files::write(files, joined.as_file_mut())?;
        let path = Utf8PathBuf::try_from(joined.path().to_owned()).map_err(Error::new)?;
        self.spooled.push(joined);
        Ok(path)
    }

    /// Joins a scanner's files for each target where their `automationDetails` show them to be parts of one scan.
    pub(super) fn join_parts(&mut self, scanner: &mut ScannerEvidence) -> Result<()> {
        let mut scans = Vec::new();
        for of_target in scanner.scans.chunk_by(|one, other| one.target == other.target) {
            let files: Vec<Utf8PathBuf> = of_target.iter().filter_map(|scan| scan.report.clone()).collect();
            if files.len() > 1 && self.are_parts(&files)? {
                scans.push(self.as_one_scan(of_target, &files)?);
            } else {
                scans.extend_from_slice(of_target);
            }
        }
        scanner.scans = scans;
        Ok(())
    }

    /// Joins those files of a flat folder, each of which is otherwise a scanner, that are one scanner's languages.
    pub(super) fn join_languages(&mut self, scanners: &mut Vec<ScannerEvidence>, folder: &str) -> Result<()> {
        self.join_if_all_are_languages(scanners, folder)?;
        // Beside other scanners' reports, only the names show cheaply which files are worth a look.
        let (mut named, others): (Vec<_>, Vec<_>) =
            scanners.drain(..).partition(|scanner| language_in(&scanner.profile.name).is_some());
        let names = Vec::from_iter(named.iter().map(|scanner| scanner.profile.name.as_str())).join("-");
        if !others.is_empty() {
            self.join_if_all_are_languages(&mut named, &names)?;
        }
        scanners.extend(named.into_iter().chain(others));
        scanners.sort_by(|one, other| one.profile.name.cmp(&other.profile.name));
        Ok(())
    }

    fn join_if_all_are_languages(&mut self, scanners: &mut Vec<ScannerEvidence>, name: &str) -> Result<()> {
        let scans: Vec<StoredScan> = scanners.iter().flat_map(|scanner| scanner.scans.clone()).collect();
        let files: Vec<Utf8PathBuf> = scans.iter().filter_map(|scan| scan.report.clone()).collect();
        if scans.len() == scanners.len() && are_languages_of_one_scan(&files) {
            scanners.truncate(1);
            scanners[0].scans = vec![self.as_one_scan(&scans, &files)?];
            name.clone_into(&mut scanners[0].profile.name);
        }
        Ok(())
    }

    fn are_parts(&mut self, files: &[Utf8PathBuf]) -> Result<bool> {
        let labels: Vec<ScanLabel> = files.iter().map(|file| reports::scan_label(file).unwrap_or_default()).collect();
        let categories: BTreeSet<&str> = labels.iter().filter_map(ScanLabel::category).collect();
        if categories.len() < 2 {
            let ids: BTreeSet<_> = labels.iter().filter_map(|label| label.id.as_ref()).collect();
            if ids.len() > 1 {
                self.note_once(format!(
                    "SARIF files whose `automationDetails` differ only in the name of the run are scored as repeats. If they are parts of one scan, {REPEAT_FOLDERS}"
                ));
            }
            if are_named_after_languages(files) {
                let warning = format!(
                    "files that are named after languages are averaged as repeats. If they are parts of one scan, {REPEAT_FOLDERS}"
                );
                if !self.warnings.contains(&warning) {
                    self.warnings.push(warning);
                }
            }
            return Ok(false);
        }
        // A file that can't be read is a part too, and fails the scan.
        if categories.len() == labels.iter().filter(|label| label.category().is_some()).count() {
            return Ok(true);
        }
        let folder = files[0].parent().unwrap_or(&files[0]);
        Err(Error::new("by their `automationDetails`, these files are both parts of a scan and repeats")
            .file(folder)
            .hint(REPEAT_FOLDERS))
    }

    fn as_one_scan(&mut self, parts: &[StoredScan], files: &[Utf8PathBuf]) -> Result<StoredScan> {
        self.note_once(
            "SARIF files whose `automationDetails` differ are parts of one scan, and were joined".to_owned(),
        );
        let total = |of: fn(&StoredScan) -> Option<f64>| parts.iter().filter_map(of).reduce(|sum, more| sum + more);
        let mut scan = StoredScan { repeat: "1".into(), report: Some(self.join(files)?), ..parts[0].clone() };
        scan.ending =
            parts.iter().map(|part| part.ending.clone()).find(|it| *it != Ending::Finished).unwrap_or_default();
        (scan.facts.usd, scan.facts.seconds) = (total(|part| part.facts.usd), total(|part| part.facts.seconds));
        Ok(scan)
    }

    fn note_once(&mut self, note: String) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }
}

/// CodeQL names its files so, and writes no `automationDetails` unless it is given a category.
fn are_named_after_languages(files: &[Utf8PathBuf]) -> bool {
    files.iter().filter_map(|file| language_in(file.file_name()?)).collect::<BTreeSet<_>>().len() > 1
}

fn language_in(name: &str) -> Option<&'static str> {
    const LANGUAGES: [&str; 13] = [
        "actions",
        "cpp",
        "csharp",
        "go",
        "java",
        "javascript",
        "js",
        "kotlin",
        "php",
        "python",
        "ruby",
        "rust",
        "swift",
    ];
    let mut words = name.split(|c: char| !c.is_alphabetic());
    words.find_map(|word| LANGUAGES.into_iter().find(|language| word.eq_ignore_ascii_case(language)))
}

/// Whether each file is of the same scanner, and names another language in its `automationDetails`.
pub(super) fn are_languages_of_one_scan(files: &[Utf8PathBuf]) -> bool {
    if files.len() < 2 {
        return false;
    }
    let of_language =
        |file| reports::scan_label(file).filter(|label| label.category().is_some_and(|it| it.contains("language:")));
    let Some(labels) = files.iter().map(|file| of_language(file.as_path())).collect::<Option<Vec<ScanLabel>>>() else {
        return false;
    };
    let categories: BTreeSet<_> = labels.iter().map(ScanLabel::category).collect();
    categories.len() == labels.len() && labels.iter().all(|label| label.tool == labels[0].tool)
}
