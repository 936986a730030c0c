//! `sastmark-run.json`: how a run was set up, and which scans it planned.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

use super::files::{self, VERSION};
use super::layout::{self, MANIFEST, ScanId};
use crate::domain::scan::{ScannerProfile, Setup};
use crate::error::{Error, Result};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Manifest {
    version: u32,
    /// The version of sastmark that made the run.
    pub(crate) sastmark: String,
    pub(crate) setup: Setup,
    /// The suite's digest. Absent where the reports were made elsewhere.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) suite: Option<String>,
    /// Recorded replies stood in for the models.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) replayed: bool,
    /// Absent while the folder is being set up.
    pub(super) key: Option<StoredKey>,
    pub(crate) scanners: Vec<StoredScanner>,
    /// The identity of each source folder's files, by target. The suite's digest covers all other code.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) folders: BTreeMap<String, String>,
    /// Marks the run's tasks and objects in a remote lane.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) dispatch: Option<String>,
    pub(crate) scans: Vec<ScanId>,
}

/// Paths are relative to the run folder.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct StoredKey {
    pub(super) path: Utf8PathBuf,
    pub(super) companions: Vec<Utf8PathBuf>,
    pub(super) sha256: BTreeMap<Utf8PathBuf, String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct StoredScanner {
    pub(crate) profile: ScannerProfile,
    /// The digest of the program or the image that ran.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) installation: Option<String>,
    /// Its scanner file, with the preset's keys filled in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) configuration: Option<serde_json::Value>,
}

impl Manifest {
    pub(crate) fn new(setup: Setup) -> Self {
        Self { version: VERSION, sastmark: env!("CARGO_PKG_VERSION").into(), setup, ..Self::default() }
    }

    /// Where the run's copy of its key lies, from the run folder.
    pub(crate) fn key_path(&self) -> Option<&Utf8Path> {
        self.key.as_ref().map(|key| key.path.as_path())
    }

    /// The manifest of a folder that was set up to the end.
    pub(super) fn read(folder: &Utf8Path) -> Result<Option<Self>> {
        let path = folder.join(MANIFEST);
        let manifest: Option<Self> = files::read_json(&path)?;
        let Some(key) = manifest.as_ref().and_then(|manifest| manifest.key.as_ref()) else { return Ok(None) };
        let mut paths = std::iter::once(&key.path).chain(&key.companions).chain(key.sha256.keys());
        match paths.find(|path| !layout::is_inside(path)) {
            Some(outside) => Err(Error::new(format!("`{outside}` lies outside the run folder")).file(path)),
            None => Ok(manifest),
        }
    }
}
