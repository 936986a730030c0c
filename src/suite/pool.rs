//! What a suite needs beyond its key where that is a pool: one slice, and a stand-in for the private file.

use camino::{Utf8Path, Utf8PathBuf};
use tempfile::TempDir;

use super::{Declared, Request};
use crate::error::{Error, Result};
use crate::{keys, source};

/// Keeps the chosen slice, and notes what the pool says of its results.
pub(super) fn settle(declared: &mut Declared) -> Result<Option<TempDir>> {
    let Declared { key, key_path, setup, companions, .. } = declared;
    let Some(pool) = key.answers.pool_mut() else { return Ok(None) };
    let stand_in = keys::pool::redacted_copy(key_path, pool);
    let (slices, wanted) = (pool.slices().len(), setup.settings.pushes.slice);
    let slice = pool.keep_slice(wanted).map_err(|error| error.file(&key_path))?;
    setup.settings.pushes.slice = Some(slice);
    setup.exploratory.extend_from_slice(&pool.exploratory);
    if wanted.is_none() && slices > 1 {
        setup.notes.push(format!("This is slice {slice}, the first of the pool's {slices}. --slice chooses another."));
    }
    let Some((name, text)) = stand_in else { return Ok(None) };
    let (scratch, folder) = source::scratch()?;
    let file = folder.join(name);
    std::fs::write(&file, text).map_err(|error| Error::io("write", &file, error))?;
    companions.push(file);
    Ok(Some(scratch))
}

/// Refuses what would scan other code than the pool's.
pub(super) fn check_code(declared: &Declared, request: &Request) -> Result<()> {
    let Some(pool) = declared.key.answers.pool() else { return Ok(()) };
    let (source, path) = (&declared.file.source, &declared.key_path);
    let refusal = |cause: &str, hint: &str| Err(Error::new(cause).file(path).hint(hint));
    if request.source.is_some() || source.path.is_some() || source.git.is_some() {
        return refusal(
            "a pool names its own code",
            "leave out the source; git's `url.<base>.insteadOf` points at a copy",
        );
    }
    if declared.file.repeats.is_some_and(|repeats| repeats.get() > 1) {
        return refusal("a pool's changes are replayed once", "leave out `repeats`");
    }
    if pool.repositories.iter().any(|repository| repository.origin.is_none()) {
        return Err(Error::new("the private file is missing, so the private repositories can't be reached")
            .file(keys::pool::file::private_path(path))
            .hint("name the pool in its own folder, not a run folder's copy"));
    }
    Ok(())
}

impl Declared {
    /// A pool's private file: part of the key, though no run folder keeps it.
    pub(crate) fn private_file(&self) -> Option<Utf8PathBuf> {
        Some(keys::pool::file::private_path(Utf8Path::new(&self.key_path))).filter(|file| file.exists())
    }
}
