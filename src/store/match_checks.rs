//! A model's word on whether a finding that matched a CVE describes it: a file for each finding and judge.

use std::io;

use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

use super::files::{self, Durability, VERSION};
use crate::digest;
use crate::error::{Error, Result};

const FOLDER: &str = "review/matches";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct MatchCheck {
    /// A digest of the finding's case, place and message.
    pub(crate) finding: String,
    pub(crate) case: String,
    pub(crate) judge: String,
    pub(crate) describes: bool,
    pub(crate) reason: String,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    #[serde(flatten)]
    check: MatchCheck,
}

impl MatchCheck {
    pub(crate) fn save(&self, run: &Utf8Path) -> Result<()> {
        let file = run.join(FOLDER).join(format!("{:.16}-{:.8}.json", self.finding, digest::of_json(&self.judge)));
        files::write_json(&file, Durability::Cached, &Stored { version: VERSION, check: self.clone() })
    }

    pub(crate) fn read_all(run: &Utf8Path) -> Result<Vec<Self>> {
        let folder = run.join(FOLDER);
        let entries = match folder.read_dir_utf8().and_then(Iterator::collect::<io::Result<Vec<_>>>) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries.map_err(|error| Error::io("read", &folder, error))?,
        };
        let is_check = |path: &Utf8PathBuf| {
            path.extension() == Some("json") && path.file_name().is_some_and(|it| !it.starts_with('.'))
        };
        let paths = entries.into_iter().map(|entry| entry.into_path()).filter(is_check);
        let stored = paths.filter_map(|path| files::read_json::<Stored>(&path).transpose());
        stored.map(|stored| Ok(stored?.check)).collect()
    }
}
