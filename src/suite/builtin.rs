//! The built-in suites: each is a folder of `data/suites`, embedded in the program.

use camino::{Utf8Path, Utf8PathBuf};
use include_dir::{Dir, include_dir};
use tempfile::TempDir;

use super::file::{FILE_NAME, SuiteFile};
use crate::error::{Error, Result};
use crate::source::scratch;

static SUITES: Dir = include_dir!("$CARGO_MANIFEST_DIR/data/suites");

pub(super) const DEFAULT: &str = "starter";

/// Each suite's name and description.
pub(crate) fn suites() -> Result<Vec<(String, String)>> {
    let describe = |folder: &Dir| -> Result<(String, String)> {
        let text = folder.get_file(folder.path().join(FILE_NAME)).and_then(|file| file.contents_utf8());
        let file = SuiteFile::parse(text.unwrap_or_default())?;
        Ok((folder.path().to_string_lossy().into_owned(), file.description.unwrap_or_default()))
    };
    SUITES.dirs().map(describe).collect()
}

/// Writes a built-in suite into a scratch folder, and gives its suite file there. `None` if there is no such suite.
pub(super) fn unpack(name: &str) -> Result<Option<(TempDir, Utf8PathBuf)>> {
    let Some(suite) = SUITES.dirs().find(|folder| folder.path() == Utf8Path::new(name)) else { return Ok(None) };
    let (scratch, root) = scratch()?;
    let folder = root.join(name);
    std::fs::create_dir(&folder)
        .and_then(|()| suite.extract(&root))
        .map_err(|error| Error::io("write", &folder, error))?;
    Ok(Some((scratch, folder.join(FILE_NAME))))
}
