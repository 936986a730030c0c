//! What a build has finished so far, so that the same command goes on where it stopped.

use std::fs;

use camino::Utf8PathBuf;
use serde_json::json;

use super::extract::{Extracted, Extractor};
use crate::corpus::import::CaseDraft;
use crate::error::{Error, Result};
use crate::keys::pool::file::canonical_digest;
use crate::store::write_atomically;

/// A file is named by the digest of all that went into it, so one from other inputs or another version is never read.
pub(super) struct Progress {
    folder: Utf8PathBuf,
    inputs: String,
}

impl Progress {
    pub(super) fn new(folder: Utf8PathBuf, extractor: &Extractor) -> Self {
        let spec = extractor.spec;
        let (version, touched) = (env!("CARGO_PKG_VERSION"), extractor.touched.digest());
        let inputs = json!([version, touched, spec.seed, spec.ordinary, spec.min_ordinary, spec.cutoff]);
        Self { folder, inputs: canonical_digest(inputs) }
    }

    /// What an earlier build extracted, or else what `extractor` does now. A failure is not kept.
    pub(super) fn extract(&self, extractor: &Extractor, drafts: &mut [CaseDraft]) -> Result<Extracted> {
        let unlisted: Vec<_> = drafts.iter().map(|draft| (&draft.published, &draft.linked)).collect();
        let file = self.folder.join(canonical_digest(json!([self.inputs, &*drafts, unlisted])) + ".json");
        if let Some(done) = fs::read(&file).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()) {
            return Ok(done);
        }
        let extracted = extractor.extract(drafts)?;
        write_atomically(&file, |out| Ok(serde_json::to_writer(out, &extracted)?))?;
        Ok(extracted)
    }

    pub(super) fn clear(self) -> Result<()> {
        let removed = if self.folder.exists() { fs::remove_dir_all(&self.folder) } else { Ok(()) };
        removed.map_err(|error| Error::io("remove", &self.folder, error))
    }
}
