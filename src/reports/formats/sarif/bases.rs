//! `uriBaseId`: the folders in which a run's relative paths start.
//!
//! A run may define its bases after its results. So a path carries its base's id until the whole run has been read.

use std::collections::BTreeMap;

use compact_str::format_compact;
use foldhash::HashMap;

use super::lookups::path_of;
use super::model::ArtifactLocation;
use crate::domain::Text;
use crate::domain::edition::corrections::corrected;
use crate::domain::paths::{common_folder, normalise};
use crate::reports::builder::ReportBuilder;
use crate::reports::interners::Interners;
use crate::reports::lenient::OrText;

/// Stands before and after the id. No path holds it.
const MARK: char = '\0';
/// A longer chain of bases is a cycle.
const MAX_CHAIN: usize = 16;
/// A base is copied into each of its paths, and no real folder's path is longer.
const MAX_BASE_LENGTH: usize = 4096;

pub(super) type Definitions = HashMap<String, OrText<ArtifactLocation>>;

/// The location's path, with its base's id where it has one.
pub(super) fn marked_path(location: &ArtifactLocation, interners: &Interners) -> Option<Text> {
    let path = path_of(location.uri.get().filter(|uri| *uri != crate::reports::NO_FILE)?);
    match location.uri_base_id.get().filter(|_| !is_absolute(&path)) {
        Some(id) => interners.text(Some(&format_compact!("{MARK}{id}{MARK}{path}"))),
        None => interners.text(Some(&path)),
    }
}

fn is_absolute(path: &str) -> bool {
    path.starts_with(['/', '\\']) || path.contains("://") || path.get(1..2) == Some(":")
}

fn split(path: &str) -> Option<(&str, &str)> {
    path.strip_prefix(MARK)?.split_once(MARK)
}

/// Where a base lies.
#[derive(Default)]
struct Base {
    /// The absolute folder that its chain starts in, normalised and ending in `/`. The scanner may leave that unsaid.
    top: Option<String>,
    /// From there to the base: empty, or ending in `/`.
    folders: String,
}

fn resolve(id: &str, definitions: &Definitions) -> Base {
    let (mut base, mut next) = (Base::default(), Some(id));
    for _ in 0..MAX_CHAIN {
        let Some(OrText(definition)) = next.and_then(|id| definitions.get(id)) else { return base };
        let folder = definition.uri.get().map(path_of).unwrap_or_default();
        if folder.len() + base.folders.len() > MAX_BASE_LENGTH {
            break;
        }
        if is_absolute(&folder) {
            let top = format!("{}/", normalise(&folder).trim_end_matches('/'));
            return Base { top: Some(top).filter(|_| !folder.contains("://")), ..base };
        }
        next = definition.uri_base_id.get();
        // Without a parent, a relative base is what a scanner made of its root when it hid the real one.
        let folder = normalise(&folder);
        if next.is_some() && !folder.is_empty() {
            base.folders = format!("{folder}/{}", base.folders);
        }
    }
    Base::default()
}

/// Makes the current run's paths relative to the one folder that holds all its bases, which becomes its root.
pub(super) fn apply(definitions: &Definitions, interners: &Interners, builder: &mut ReportBuilder) {
    let mut bases: BTreeMap<String, Base> = BTreeMap::new();
    // Paths are interned, so few addresses stand for all of them.
    let mut marked: HashMap<*const u8, Text> = HashMap::default();
    builder.change_paths_of_part(|path| {
        if path.starts_with(MARK) {
            marked.entry(path.as_ptr()).or_insert_with(|| path.clone());
        }
    });
    if marked.is_empty() {
        return;
    }
    for (id, _) in marked.values().filter_map(|path| split(path)) {
        if !bases.contains_key(id) {
            bases.insert(id.to_owned(), resolve(id, definitions));
        }
    }
    let root = bases.values().filter_map(|base| base.top.as_deref()).reduce(|root, top| common_folder(root, top));
    for path in marked.values_mut() {
        let Some((id, rest)) = split(path) else { continue };
        let base = &bases[id];
        let below_root = base.top.as_deref().zip(root).map_or("", |(top, root)| &top[root.len()..]);
        if !below_root.is_empty() || !base.folders.is_empty() {
            corrected!("report-roots");
        }
        *path = interners.message(Some(&format!("{below_root}{}{rest}", base.folders)));
    }
    builder.change_paths_of_part(|path| {
        if let Some(whole) = marked.get(&path.as_ptr()) {
            path.clone_from(whole);
        }
    });
    builder.set_roots(interners.text(root.map(normalise).as_deref()));
}
