//! Finds a suite, and reads its key and settings. Scoring needs no more; a run also needs the code.

use camino::{Utf8Path, Utf8PathBuf};
use tempfile::TempDir;

use super::file::{FILE_NAME, SourcePin, SuiteFile};
use super::freeze::preregistration::frozen_tables;
use super::{Request, annotations, builtin, narrow, pool};
use crate::domain::key::Key;
use crate::domain::scan::Setup;
use crate::domain::secrets;
use crate::domain::settings::Settings;
use crate::domain::target::{Code, SOLE_TARGET, Target};
use crate::error::{Error, Result};
use crate::reports::tables::Tables;
use crate::source::{self, Sources};
use crate::{keys, score};

#[derive(Debug)]
pub(crate) struct Declared {
    /// The suite file; none where only a key was named.
    pub(crate) path: Option<Utf8PathBuf>,
    pub(crate) file: SuiteFile,
    /// The folder that the suite file's paths start in.
    pub(crate) root: Utf8PathBuf,
    pub(crate) key_path: Utf8PathBuf,
    pub(crate) key: Key,
    pub(crate) companions: Vec<Utf8PathBuf>,
    pub(crate) setup: Setup,
    /// Holds a built-in suite's files, or a key that came from git.
    pub(crate) scratch: Vec<TempDir>,
}

impl Declared {
    pub(super) fn is_built_in(&self) -> bool {
        self.scratch.iter().any(|folder| self.root.starts_with(folder.path()))
    }

    pub(crate) fn load(request: &Request) -> Result<Self> {
        let mut scratch = Vec::new();
        let (path, mut file) = if request.annotations {
            annotations::suite_of(request)?
        } else {
            find(request.suite.as_deref(), &mut scratch)?
        };
        let root = path.as_deref().map_or_else(Utf8PathBuf::new, |path| path.parent().unwrap_or(path).to_owned());
        let key_path = match &file.key_source {
            _ if file.annotations => annotations::write_key(&mut file, &root, &mut scratch)?,
            Some(pin) => fetch_key(pin, &file.key, &mut scratch)?,
            None => keys::whole(root.join(&file.key)),
        };
        let table_options = request.table_options.clone().over(file.settings().table_options);
        let key = keys::read_with(&key_path, &table_options)?;
        if let Some(pinned) = file.key_sha256.as_ref().filter(|pinned| !pinned.eq_ignore_ascii_case(&key.sha256)) {
            return Err(Error::new(format!("the key's digest is {}, but the suite pins {pinned}", key.sha256))
                .file(&file.key)
                .hint("restore the key, or change `key_sha256` in the suite file"));
        }
        let tables: Vec<Utf8PathBuf> =
            file.tables.iter().map(|table| root.join(table)).chain(request.tables.iter().cloned()).collect();
        // A faulty table is refused before any scan.
        tables.iter().try_fold(Tables::builtin(), |known, table| known.with_file(table))?;
        let mut own = file.settings();
        if key.answers.annotations(SOLE_TARGET).is_some() {
            annotations::add_defaults(&mut own);
        }
        if own.gates.is_empty() {
            let defaults = key.answers.protocol().layout().default_gates.iter();
            own.gates = defaults.map(|(name, bounds)| ((*name).to_owned(), *bounds)).collect();
        }
        let settings = Settings {
            matching: request.matching.clone().over(own.matching.clone()),
            tables: tables.iter().filter_map(|table| table.file_name()).map(str::to_owned).collect(),
            pushes: request.pushes.clone().over(own.pushes.clone()),
            table_options,
            ..own
        };
        score::check_settings(&key.answers, &settings, &request.callback_metrics)
            .map_err(|error| error.file(path.as_ref().unwrap_or(&key_path)))?;
        let beside_the_key = key.files.iter().filter(|file| !file.starts_with(&key_path)).cloned();
        let only = narrow::glob(&key.answers, request, settings.pushes.slice)?;
        let setup = Setup {
            suite: file.name.clone(),
            notes: file.notes.clone(),
            settings,
            exploratory: narrow::reasons(request),
            warnings: Vec::new(),
            analysis: request.analysis.unwrap_or_default(),
            frozen: None,
            fast: false,
            only,
            no_hints: false,
            command: std::env::args_os()
                .skip(1)
                .map(|word| secrets::without_passwords(&word.to_string_lossy()).into_owned())
                .collect(),
            ..Setup::default()
        };
        let mut declared = Self {
            path,
            file,
            root,
            companions: beside_the_key.chain(tables).collect(),
            key_path,
            key,
            setup,
            scratch,
        };
        let stand_in = pool::settle(&mut declared)?;
        declared.scratch.extend(stand_in);
        if let Some(tables) = frozen_tables(&declared) {
            tables.digest().clone_into(&mut declared.setup.edition.tables);
        }
        Ok(declared)
    }
}

/// A path outranks a built-in suite's name, unless it is a folder that holds no suite file.
fn find(named: Option<&str>, scratch: &mut Vec<TempDir>) -> Result<(Option<Utf8PathBuf>, SuiteFile)> {
    let name = named.unwrap_or(if Utf8Path::new(FILE_NAME).exists() { FILE_NAME } else { builtin::DEFAULT });
    let path = Utf8Path::new(name);
    let is_local = named.is_some() || name == FILE_NAME;
    let file = if is_local && path.join(FILE_NAME).is_file() {
        path.join(FILE_NAME)
    } else if is_local && path.exists() && !path.is_dir() {
        if !SuiteFile::is_one(path) {
            return Ok((None, SuiteFile::for_key(name)));
        }
        path.to_owned()
    } else if let Some((folder, file)) = builtin::unpack(name)? {
        scratch.push(folder);
        file
    } else if path.is_dir() {
        return Ok((None, SuiteFile::for_key(name)));
    } else {
        let known: Vec<String> = builtin::suites()?.into_iter().map(|(name, _)| name).collect();
        return Err(Error::new("no such file, folder or built-in suite")
            .file(name)
            .hint(format!("the built-in suites are {}", known.join(", "))));
    };
    Ok((Some(file.clone()), SuiteFile::read(&file)?))
}

fn fetch_key(pin: &SourcePin, key: &str, scratch: &mut Vec<TempDir>) -> Result<Utf8PathBuf> {
    let code = Code::Git { url: pin.git.clone(), commit: pin.commit.clone() };
    let (folder, path) = source::scratch()?;
    Sources::new()?.export(&Target { code, include: vec![key.to_owned()], ..Target::default() }, &path)?;
    scratch.push(folder);
    Ok(path.join(key))
}

pub(super) fn folder_of(file: &Utf8Path) -> Utf8PathBuf {
    file.parent().filter(|parent| *parent != "").unwrap_or(Utf8Path::new(".")).to_owned()
}
