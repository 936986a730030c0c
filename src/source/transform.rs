//! The last step of an export: the changes to a scanner's copy of the code.
//!
//! A new transform is a variant of [`Transform`] and an arm in each of the three functions at the end of this file.

use std::fs;
use std::io;
use std::path::Path;

use camino::Utf8Path;
use walkdir::WalkDir;

use super::hints;
use crate::domain::target::Transform;
use crate::domain::words::counted;
use crate::error::{Error, Result};

/// Changes the copy in `root`, and gives the paths of the files that were removed.
pub(crate) fn apply(transforms: &[Transform], root: &Utf8Path) -> Result<Vec<String>> {
    let mut removed = Vec::new();
    if transforms.is_empty() {
        return Ok(removed);
    }
    let mut changed = 0;
    for entry in WalkDir::new(root) {
        let entry = entry.map_err(|error| Error::io("read", root, error))?;
        if entry.file_type().is_dir() {
            continue;
        }
        let path = entry.path().strip_prefix(root).unwrap_or(entry.path()).to_string_lossy();
        let failed = |error| Error::io("change", &path, error);
        if is_removed(transforms, &path) {
            fs::remove_file(entry.path()).map_err(failed)?;
            tracing::debug!("removed {path} from the copy");
            removed.push(path.to_string());
        } else if entry.file_type().is_file() {
            changed += usize::from(rewrite_file(transforms, &path, entry.path()).map_err(failed)?);
        }
    }
    tracing::debug!("changed {} of the copy", counted(changed, "file"));
    for name in transforms.iter().flat_map(empty_files) {
        fs::write(root.join(name), "").map_err(|error| Error::io("write", name, error))?;
    }
    Ok(removed)
}

/// Whether any of the transforms takes the file out of the copy.
pub(super) fn is_removed(transforms: &[Transform], path: &str) -> bool {
    transforms.iter().any(|transform| removes(transform, path))
}

/// Changes one file's content, and says whether it did.
pub(super) fn rewrite_content(transforms: &[Transform], path: &str, content: &mut Vec<u8>) -> io::Result<bool> {
    let line_count = |content: &[u8]| memchr::memchr_iter(b'\n', content).count();
    let mut is_changed = false;
    for transform in transforms {
        let Some(rewritten) = rewrite(transform, path, content) else { continue };
        // Findings and the key's entries meet by line.
        if line_count(&rewritten) != line_count(content) {
            return Err(io::Error::other("that would move its lines"));
        }
        (*content, is_changed) = (rewritten, true);
    }
    Ok(is_changed)
}

/// Says whether it changed the file.
fn rewrite_file(transforms: &[Transform], path: &str, file: &Path) -> io::Result<bool> {
    let mut content = fs::read(file)?;
    let is_changed = rewrite_content(transforms, path, &mut content)?;
    if is_changed {
        fs::write(file, content)?;
    }
    Ok(is_changed)
}

/// Whether the transform takes the file out of the copy. `path` starts at the root of the code.
fn removes(transform: &Transform, path: &str) -> bool {
    match transform {
        Transform::RemoveAnnotations => false,
        Transform::Ignore { files, .. } => files.iter().any(|name| Utf8Path::new(path).ends_with(name)),
        Transform::NoHints(removal) => hints::removes(removal, path),
        Transform::WithoutCases { names } => {
            let file = Utf8Path::new(path);
            [file.file_stem(), file.file_name()].into_iter().flatten().any(|name| names.contains(name))
        }
    }
}

/// The file's new content, or `None` if the transform leaves it as it is.
fn rewrite(transform: &Transform, path: &str, content: &[u8]) -> Option<Vec<u8>> {
    match transform {
        Transform::RemoveAnnotations => super::annotations::remove(path, content),
        Transform::Ignore { words, .. } => mask_words(content, words),
        Transform::NoHints(removal) => hints::rewrite(removal, path, content),
        Transform::WithoutCases { .. } => None,
    }
}

/// The files that the transform leaves empty at the root of the copy.
fn empty_files(transform: &Transform) -> &[String] {
    match transform {
        Transform::RemoveAnnotations => &[],
        Transform::Ignore { empty, .. } => empty,
        Transform::NoHints(_) => &[],
        Transform::WithoutCases { .. } => &[],
    }
}

/// One letter of each word is replaced, so every line and column stays where it was.
fn mask_words(content: &[u8], words: &[String]) -> Option<Vec<u8>> {
    let words = words.iter().filter(|word| word.starts_with(|letter: char| letter.is_ascii()));
    let mut starts = words.flat_map(|word| memchr::memmem::find_iter(content, word)).peekable();
    starts.peek()?;
    let mut masked = content.to_vec();
    starts.for_each(|start| masked[start] = b'_');
    Some(masked)
}
