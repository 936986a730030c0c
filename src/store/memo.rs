//! Results that are kept in the cache from one command to the next. Losing one only costs time.

use std::fs::File;
use std::time::{Duration, SystemTime};

use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::digest;

/// Each edit of a rule leaves results that nothing asks for again.
const KEPT_UNUSED: Duration = Duration::from_secs(30 * 24 * 3600);

#[derive(Debug, Clone)]
pub(crate) struct Memo(Utf8PathBuf);

impl Memo {
    pub(crate) fn in_cache(cache: &Utf8Path) -> Self {
        Self(cache.join("memo"))
    }

    /// Removes the results that nothing has used for a long time. One that can't be removed only takes room.
    pub(crate) fn prune(&self) {
        for entry in std::fs::read_dir(&self.0).into_iter().flatten().flatten() {
            let used = entry.metadata().and_then(|metadata| metadata.modified());
            if used.is_ok_and(|used| used.elapsed().is_ok_and(|unused| unused > KEPT_UNUSED)) {
                let _ = std::fs::remove_file(entry.path());
            }
        }
    }

    /// `key` must cover all that decides the value.
    pub(crate) fn get<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        let file = self.file(key);
        let value = serde_json::from_slice(&std::fs::read(&file).ok()?).ok()?;
        // The time of the last use, for pruning.
        let _ = File::open(&file).and_then(|file| file.set_modified(SystemTime::now()));
        Some(value)
    }

    /// Another process may read meanwhile, or write the same: a file that is not whole parses as no value.
    pub(crate) fn put(&self, key: &str, value: &impl Serialize) {
        let written =
            std::fs::create_dir_all(&self.0).and_then(|()| std::fs::write(self.file(key), serde_json::to_vec(value)?));
        if let Err(error) = written {
            tracing::debug!("cannot keep a result in {}: {error}", self.0);
        }
    }

    /// Another release may read the same report differently.
    fn file(&self, key: &str) -> Utf8PathBuf {
        self.0.join(format!("{:.32}.json", digest::of_json(&(env!("CARGO_PKG_VERSION"), key))))
    }
}
