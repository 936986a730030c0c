//! A run folder that this process alone may write.

use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::io;

use camino::{Utf8Path, Utf8PathBuf};
use walkdir::WalkDir;

use super::files::{self, Durability, UNFINISHED};
use super::layout::{self, KEY, MANIFEST, RESULTS, ScanId};
use super::manifest::{Manifest, StoredKey};
use super::read;
use super::record::{ScanRecord, StoredReport};
use crate::domain::scan::{Ending, Setup};
use crate::domain::source::SourceFacts;
use crate::error::{Error, Result};

/// A scan that took longer than this is worth a wait for the disk.
const COSTLY_SECONDS: f64 = 5.0;
/// What a failed scan left is kept up to this size.
const MAX_REJECTED_SIZE: u64 = 16 << 20;

#[derive(Debug)]
pub(crate) struct RunFolder {
    path: Utf8PathBuf,
    /// The system drops the lock with the process, however that ends.
    _lock: File,
    is_new: bool,
}

impl RunFolder {
    /// Takes a run folder, an empty folder or a new one, and refuses any other.
    pub(crate) fn claim(path: &Utf8Path) -> Result<Self> {
        Self::check(path)?;
        let is_new = !path.exists();
        fs::create_dir_all(path).map_err(|error| unwritable(path, &error))?;
        let lock = File::open(path).map_err(|error| Error::io("open", path, error))?;
        match lock.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => {
                return Err(Error::new("the run folder is in use by another sastmark")
                    .file(path)
                    .hint("wait for that run to end, or give another folder with --out"));
            }
            Err(TryLockError::Error(error)) => return Err(Error::io("lock", path, error)),
        }
        for name in entries(path)?.iter().filter(|name| name.starts_with(UNFINISHED)) {
            files::remove(&path.join(name))?;
        }
        Ok(Self { path: path.to_owned(), _lock: lock, is_new })
    }

    /// Says, without writing anything, whether a run may go into `path`, and which run is there.
    pub(crate) fn check(path: &Utf8Path) -> Result<Option<Manifest>> {
        if layout::is_run_folder(path.as_std_path()) {
            return Manifest::read(path);
        }
        if path.exists() && !(path.is_dir() && entries(path)?.iter().all(|name| name.starts_with(UNFINISHED))) {
            return Err(Error::new("it is not a run folder and not an empty folder, so sastmark won't write to it")
                .file(path)
                .hint("give a new or empty folder with --out"));
        }
        Ok(None)
    }

    pub(crate) fn path(&self) -> &Utf8Path {
        &self.path
    }

    /// Starts a new run in place of any old one. `fill` writes what the run starts with into a folder
    /// aside, so it may still read the old run. Files that aren't ours, such as `review/`, stay.
    pub(crate) fn begin(
        &self,
        mut manifest: Manifest,
        key: &Utf8Path,
        companions: &[Utf8PathBuf],
        fill: impl FnOnce(&Writer) -> Result<()>,
    ) -> Result<()> {
        let aside = tempfile::Builder::new().prefix(UNFINISHED).tempdir_in(&self.path);
        let aside = aside.map_err(|error| unwritable(&self.path, &error))?;
        let staged = self.path.join(&*aside.path().file_name().unwrap_or_default().to_string_lossy());
        manifest.key = Some(copy_key(key, companions, &staged)?);
        fill(&Writer(&staged))?;
        super::spend::start(&staged, &manifest)?;

        // A manifest without a key marks the folder as ours, and as holding no run.
        self.write_manifest(&Manifest::new(Setup::default()), Durability::Cached)?;
        self.drop_results()?;
        for area in [KEY, layout::REPORTS, layout::SCANS, layout::SOURCES, layout::CALLS, layout::SPEND] {
            let (from, to) = (staged.join(area), self.path.join(area));
            files::remove(&to)?;
            if from.exists() {
                fs::rename(from, &to).map_err(|error| files::write_error(&to, &error))?;
            }
        }
        let attributes = self.path.join(".gitattributes");
        if attributes.symlink_metadata().is_err() {
            let text = "# Changed line endings would no longer match the recorded digests.\n* -text\n";
            fs::write(&attributes, text).map_err(|error| files::write_error(&attributes, &error))?;
        }
        self.write_manifest(&manifest, Durability::Synced)
    }

    pub(crate) fn drop_results(&self) -> Result<()> {
        RESULTS.iter().try_for_each(|name| files::remove(&self.path.join(name)))
    }

    /// Ends the writing of scans.
    pub(crate) fn seal(&self) -> Result<()> {
        super::seal::write(&self.path)
    }

    pub(crate) fn is_sealed(&self) -> bool {
        self.path.join(layout::SEAL).is_file()
    }

    pub(crate) fn writer(&self) -> Writer<'_> {
        Writer(&self.path)
    }

    fn write_manifest(&self, manifest: &Manifest, durability: Durability) -> Result<()> {
        files::write_json(&self.path.join(MANIFEST), durability, manifest)
    }
}

impl Drop for RunFolder {
    /// A run that never began leaves no empty folder.
    fn drop(&mut self) {
        if self.is_new {
            let _ = fs::remove_dir(&self.path);
        }
    }
}

/// Adds scans and source facts to a run.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Writer<'a>(&'a Utf8Path);

impl Writer<'_> {
    /// Stores a scan in place of any earlier one, with a copy of its report under the given extension.
    pub(crate) fn scan(&self, id: &ScanId, mut record: ScanRecord, report: Option<(&Utf8Path, &str)>) -> Result<()> {
        let is_costly = record.execution.is_some() && record.facts.seconds > Some(COSTLY_SECONDS);
        let durability = if is_costly { Durability::Synced } else { Durability::Cached };
        let is_rejected = record.execution.is_some() && record.ending != Ending::Finished;
        let earlier = read::record(self.0, id).ok().flatten().and_then(|earlier| earlier.report);
        record.report = None;
        files::remove(&self.0.join(id.rejected_report()))?;
        match report {
            Some((file, extension)) if !is_rejected => {
                let sha256 = files::copy(file, &self.0.join(id.report(extension)), durability)?;
                record.report = Some(StoredReport { extension: extension.to_owned(), sha256 });
            }
            Some((file, _)) if file.metadata().is_ok_and(|it| (1..=MAX_REJECTED_SIZE).contains(&it.len())) => {
                files::copy(file, &self.0.join(id.rejected_report()), Durability::Cached)?;
            }
            _ => {}
        }
        files::write_json(&self.0.join(id.record()), durability, &record)?;
        let replaced = earlier.filter(|old| record.report.as_ref().is_none_or(|new| new.extension != old.extension));
        replaced.map_or(Ok(()), |old| files::remove(&self.0.join(id.report(&old.extension))))
    }

    pub(crate) fn source(&self, target: &str, facts: &SourceFacts) -> Result<()> {
        super::sources::write(self.0, target, facts)
    }
}

fn unwritable(folder: &Utf8Path, error: &io::Error) -> Error {
    let failure = files::write_error(folder, error);
    match error.kind() {
        io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem => {
            failure.hint("give a folder that you can write to with --out")
        }
        _ => failure,
    }
}

fn entries(folder: &Utf8Path) -> Result<Vec<String>> {
    let names = fs::read_dir(folder)
        .and_then(|entries| entries.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned())).collect());
    names.map_err(|error| Error::io("read", folder, error))
}

fn copy_key(key: &Utf8Path, companions: &[Utf8PathBuf], run: &Utf8Path) -> Result<StoredKey> {
    let mut sha256 = BTreeMap::new();
    let mut copy = |from: &Utf8Path| -> Result<Utf8PathBuf> {
        let whole = from.canonicalize_utf8().map_err(|error| Error::io("read", from, error))?;
        let root = Utf8Path::new(KEY).join(from.file_name().or(whole.file_name()).unwrap_or(KEY));
        for (file, within) in key_files(&whole)? {
            let stored = if within.as_str().is_empty() { root.clone() } else { root.join(within) };
            let digest = files::copy(&file, &run.join(&stored), Durability::Synced)?;
            if sha256.insert(stored, digest.clone()).is_some_and(|other| other != digest) {
                return Err(Error::new("another file that the key needs has the same name")
                    .file(file)
                    .hint("rename one of them"));
            }
        }
        Ok(root)
    };
    let path = copy(key)?;
    let companions = companions.iter().map(|companion| copy(companion)).collect::<Result<_>>()?;
    Ok(StoredKey { path, companions, sha256 })
}

/// Each file of a key, with its path within it. Hidden entries and run folders are no part of a key.
fn key_files(root: &Utf8Path) -> Result<Vec<(Utf8PathBuf, Utf8PathBuf)>> {
    let walk = WalkDir::new(root).into_iter().filter_entry(|entry| {
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        entry.depth() == 0 || !(is_hidden || layout::is_run_folder(entry.path()))
    });
    let mut found = Vec::new();
    for entry in walk {
        let entry = entry.map_err(|error| Error::io("read", root, error))?;
        if let Some(file) = Utf8Path::from_path(entry.path()).filter(|path| path.is_file()) {
            found.push((file.to_owned(), file.strip_prefix(root).unwrap_or(file).to_owned()));
        }
    }
    Ok(found)
}
