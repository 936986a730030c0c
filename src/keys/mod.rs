//! Readers for answer keys: one file per format, told by content.

pub(crate) mod annotations;
mod bentoo;
mod cells;
mod chain;
mod first_release;
mod folder;
mod hunt;
mod juliet;
mod labelled_csv;
pub(crate) mod ossf;
mod own;
mod places;
pub(crate) mod pool;
pub(crate) mod population;
mod realvuln;
mod report;
mod sard;
mod survey;
pub(crate) mod target_keys;

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

use crate::domain::edition::TableSet;
use crate::domain::key::{Answers, Key};
use crate::domain::report::Report;
use crate::domain::scan::ScoringInput;
use crate::domain::scorecard::Notice;
use crate::domain::table_options::TableOptions;
use crate::error::{Error, Result};
use crate::input::table::{Table, is_workbook};
use crate::input::{self, Input, bounded_parse};
use crate::reports;

/// Asked in order; the first that claims a file reads it.
const FORMATS: &[&dyn KeyFormat] = &[
    &annotations::AnnotationKey,
    &survey::SurveyFile,
    &chain::Chain,
    &pool::PoolFile,
    &population::PopulationFile,
    &ossf::Ossf,
    &hunt::Challenges,
    &realvuln::RealVuln,
    &sard::Sard,
    &bentoo::Bentoo,
    &juliet::Juliet,
    &own::OwnToml,
    &places::PlacesJson,
    &places::PlacesTable,
    &labelled_csv::LabelledCsv,
    &report::AnyReport,
];

trait KeyFormat: Sync {
    fn name(&self) -> &'static str;

    fn description(&self) -> &'static str;

    /// A cheap look at the content. A claimed file that is then unreadable is an error, never another format's.
    fn claims(&self, document: &Document) -> bool;

    /// Whether a file that it claims can only be a key.
    fn is_no_report(&self, _: &Document) -> bool {
        true
    }

    fn read(&self, document: &Document) -> Result<Answers>;
}

/// A key file, decoded.
struct Document<'a> {
    path: &'a Utf8Path,
    input: Input,
    options: &'a TableOptions,
    /// For formats that derive their entries' weaknesses from rules, or their families from CWEs.
    built_in: &'static TableSet,
    /// Empty for a workbook or another archive.
    text: String,
    table: OnceCell<Option<Table>>,
    companions: RefCell<Vec<Utf8PathBuf>>,
    notices: RefCell<Vec<Notice>>,
    /// It is the key of one of the first release's runs, and so is decoded as it was then.
    is_of_first_release: bool,
    /// An entry needs no place that a finding could match. Only [`first_release`] sets it.
    takes_any_place: bool,
}

static NO_OPTIONS: TableOptions = TableOptions { columns: BTreeMap::new(), sheet: None };

impl<'a> Document<'a> {
    fn open(path: &'a Utf8Path) -> Result<Self> {
        Self::open_with(path, &NO_OPTIONS, false)
    }

    fn open_with(path: &'a Utf8Path, options: &'a TableOptions, is_of_first_release: bool) -> Result<Self> {
        let read = || {
            let input = if is_of_first_release { input::first_release::open(path) } else { Input::open(path) }?;
            let content = match input.archive()? {
                Some(archive) if is_workbook(&archive) => {
                    (String::new(), OnceCell::from(Some(Table::of_workbook(archive, options)?)))
                }
                Some(_) => (String::new(), OnceCell::from(None)),
                None => (input.text()?, OnceCell::new()),
            };
            bounded_parse::check_rows(&content.0).map(|()| (input, content))
        };
        let (input, (text, table)) = read().map_err(|error| error.file(path))?;
        Ok(Self {
            path,
            input,
            options,
            built_in: TableSet::current(),
            text,
            table,
            companions: RefCell::default(),
            notices: RefCell::default(),
            is_of_first_release,
            takes_any_place: false,
        })
    }

    fn format(&self) -> &'static dyn KeyFormat {
        FORMATS.iter().copied().find(|format| format.claims(self)).unwrap_or(&report::AnyReport)
    }

    /// The content as a table, unless it is plainly something else.
    fn table(&self) -> Option<&Table> {
        self.table.get_or_init(|| Table::parse(&self.text)).as_ref()
    }

    /// Whether the content is TOML in which a line starts with this header, however it is spaced.
    fn opens_table(&self, header: &str) -> bool {
        let starts_line = |at: &usize| {
            let before = self.text[..*at].trim_end_matches([' ', '\t']);
            before.is_empty() || before.ends_with(['\n', '\r'])
        };
        let is_header = |at: usize| {
            let marks = self.text[at..].chars().filter(|c| !matches!(c, ' ' | '\t'));
            marks.take(header.len()).eq(header.chars())
        };
        !self.text.trim_start().starts_with(['{', '<'])
            && memchr::memmem::find_iter(self.text.as_bytes(), "[[").filter(starts_line).any(is_header)
    }

    /// Reads a further file of the key, which a run folder then keeps beside it.
    fn companion<'b>(&self, path: &'b Utf8Path) -> Result<Document<'b>> {
        self.companions.borrow_mut().push(path.to_owned());
        Document::open_with(path, &NO_OPTIONS, self.is_of_first_release)
    }

    /// The content as a scanner's report.
    fn report(&self) -> Result<Report> {
        if self.is_of_first_release {
            return reports::first_release::read(&self.input, &NO_OPTIONS, false);
        }
        reports::read_input(&self.input, &NO_OPTIONS, false)
    }

    /// The content as a JSON object, after any log lines that precede it.
    fn json<T: DeserializeOwned>(&self) -> Result<T> {
        let log_lines = self.text.split_inclusive('\n').take_while(|line| !line.trim_start().starts_with('{'));
        let (lines, bytes) = log_lines.fold((0, 0), |(lines, bytes), line| (lines + 1, bytes + line.len()));
        // Blank lines take their place, so that errors name the right line.
        let json = "\n".repeat(lines) + &self.text[bytes..];
        bounded_parse::check_json(&json)?;
        serde_json::from_str(if json.len() > lines { &json } else { &self.text }).map_err(|error| Error::json(&error))
    }

    fn notify(&self, notice: Notice) {
        self.notices.borrow_mut().push(notice);
    }
}

/// Each format's name and description.
pub(crate) fn formats() -> impl Iterator<Item = (&'static str, &'static str)> {
    FORMATS.iter().map(|format| (format.name(), format.description()))
}

/// The key of a run, read as its settings say.
pub(crate) fn of_run(run: &ScoringInput) -> Result<Key> {
    let edition = &run.setup.edition;
    let (options, built_in) = (&run.setup.settings.table_options, edition.table_set());
    if edition.has_first_release_files() {
        return read_by(&run.key, built_in, &|file| first_release::read_file(file, options, built_in));
    }
    read_by(&run.key, built_in, &|file| read_file(file, options, built_in))
}

/// Reads a key that needs no word on its columns. A run's key may: see [`of_run`].
#[cfg(any(test, fuzzing))]
pub(crate) fn read(path: &Utf8Path) -> Result<Key> {
    read_with(path, &TableOptions::default())
}

pub(crate) fn read_with(path: &Utf8Path, options: &TableOptions) -> Result<Key> {
    let built_in = TableSet::current();
    read_by(path, built_in, &|file| read_file(file, options, built_in))
}

/// Reads a key, or a folder of keys, each with `read_file`.
fn read_by(
    path: &Utf8Path,
    built_in: &'static TableSet,
    read_file: &(dyn Fn(&Utf8Path) -> Result<Key> + Sync),
) -> Result<Key> {
    if let Some(samples) = path.is_dir().then(|| hunt::read_folder(path)).flatten() {
        let (answers, files) = samples?;
        let (format, sha256) = (hunt::Challenges.name(), digest(&files, path)?);
        return Ok(Key { format, sha256, files, notices: Vec::new(), answers });
    }
    if path.is_dir() {
        return ossf::read_folder(path, built_in).unwrap_or_else(|| folder::read(path, read_file));
    }
    let key = read_file(path)?;
    Ok(Key { sha256: digest(&key.files, path)?, ..key })
}

/// The key that a path stands for: a `cve-hunt` manifest stands for its folder.
pub(crate) fn whole(path: Utf8PathBuf) -> Utf8PathBuf {
    hunt::folder_of_manifest(&path).unwrap_or(path)
}

/// Whether a key is just a report of the expected findings.
pub(crate) fn is_report(key: &Key) -> bool {
    key.format == report::NAME
}

/// The key format of a file that is a key and no report.
pub(crate) fn format_of(path: &Utf8Path) -> Option<&'static str> {
    let document = Document::open(path).ok()?;
    let format = document.format();
    format.is_no_report(&document).then(|| format.name())
}

/// Leaves the digest empty, since the file may be one of a folder.
fn read_file(path: &Utf8Path, options: &TableOptions, built_in: &'static TableSet) -> Result<Key> {
    read_document(&Document { built_in, ..Document::open_with(path, options, false)? })
}

fn read_document(document: &Document) -> Result<Key> {
    read_as(document.format(), document)
}

fn read_as(format: &dyn KeyFormat, document: &Document) -> Result<Key> {
    let path = document.path;
    let answers = format.read(document).map_err(|error| error.file(path))?;
    if is_empty_baseline(&answers) {
        let name = path.file_name().unwrap_or_default();
        document
            .notify(Notice::warning(format!("the key `{name}` lists no entry, so no finding can be a true positive")));
    }
    let files: Vec<Utf8PathBuf> = [path.to_owned()].into_iter().chain(document.companions.take()).collect();
    Ok(Key { format: format.name(), sha256: String::new(), files, notices: document.notices.take(), answers })
}

/// Clean code rightly has such a key, but so does an export that went wrong.
fn is_empty_baseline(answers: &Answers) -> bool {
    match answers {
        Answers::Baseline(keys) => keys.iter().all(|key| key.entries.is_empty()),
        Answers::Labelled(_)
        | Answers::Chain(_)
        | Answers::Hunt(_)
        | Answers::Fixes(_)
        | Answers::Pushes(_)
        | Answers::Survey(_) => false,
    }
}

/// One file's SHA-256, as `sha256sum` gives it; for several, that of their digests and their names below `root`.
fn digest(files: &[Utf8PathBuf], root: &Utf8Path) -> Result<String> {
    let of_file = |file: &Utf8PathBuf| -> Result<String> {
        let bytes = std::fs::read(file).map_err(|error| Error::io("read", file, error))?;
        Ok(hex::encode(Sha256::digest(bytes)))
    };
    if let ([file], false) = (files, root.is_dir()) {
        return of_file(file);
    }
    let mut listing = Sha256::new();
    for file in files {
        listing.update(format!("{}  {}\n", of_file(file)?, file.strip_prefix(root).map_or("", Utf8Path::as_str)));
    }
    Ok(hex::encode(listing.finalize()))
}
