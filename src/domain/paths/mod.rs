//! The spellings of a path.

mod resolver;

use std::borrow::Cow;
use std::collections::BTreeMap;

use percent_encoding::percent_decode_str;

pub(crate) use self::resolver::{Resolution, Resolver};
use super::edition::corrections::corrected;

/// Linux's limit. The work on a path grows with the square of its length.
pub(crate) const MAX_PATH_LENGTH: usize = 4096;

/// Folders that hold copies and namesakes of a project's files.
pub(crate) const SIDE_FOLDERS: [&str; 9] =
    ["test", "tests", "spec", "fixtures", "testdata", "examples", "vendor", "third_party", "node_modules"];

pub(crate) fn has_side_folder(path: &str) -> bool {
    path.split('/').any(|folder| SIDE_FOLDERS.contains(&folder))
}

/// One spelling for an accented name: macOS writes a letter and its accent apart.
pub(crate) fn composed(name: &str) -> Cow<'_, str> {
    if name.is_ascii() { name.into() } else { icu_normalizer::ComposingNormalizerBorrowed::new_nfc().normalize(name) }
}

pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// A file's name without the extensions that reports have.
pub(crate) fn report_stem(name: &str) -> &str {
    let name = name.strip_suffix(".gz").unwrap_or(name);
    let is_extension = |text: &str| {
        text.starts_with(|c: char| c.is_ascii_alphabetic()) && text.chars().all(|c| c.is_ascii_alphanumeric())
    };
    let stem = name
        .rsplit_once('.')
        .filter(|(stem, extension)| !stem.is_empty() && is_extension(extension))
        .map_or(name, |(stem, _)| stem);
    stem.strip_suffix(".sarif").unwrap_or(stem)
}

/// Gives a path forward slashes, and removes `.`, `..` and a `file:` with its escapes. A Windows drive becomes a top folder.
pub(crate) fn normalise(path: &str) -> String {
    let path = path.trim();
    let path = &*path.strip_prefix("file:").map_or(Cow::Borrowed(path), unescaped);
    let has_drive = matches!(path.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic());
    let mut components: Vec<&str> = Vec::new();
    for component in path.split(['/', '\\']) {
        match component {
            "" | "." => {}
            ".." if components.last().is_some_and(|last| *last != "..") => drop(components.pop()),
            _ => components.push(component),
        }
    }
    let root = if has_drive || path.starts_with(['/', '\\']) { "/" } else { "" };
    format!("{root}{}", components.join("/"))
}

fn unescaped(uri: &str) -> Cow<'_, str> {
    let path = percent_decode_str(uri).decode_utf8().unwrap_or(uri.into());
    if path != uri {
        corrected!("file-uris");
    }
    path
}

/// Whether a path is one of Windows, where the case of its letters means nothing.
pub(crate) fn is_of_windows(path: &str) -> bool {
    let path = path.strip_prefix("file:").unwrap_or(path);
    path.contains('\\')
        || matches!(path.trim_start_matches('/').as_bytes(), [drive, b':', b'/', ..] if drive.is_ascii_alphabetic())
}

/// The rest of `path` below `folder`, both normalised.
pub(crate) fn below<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    if folder.is_empty() {
        return Some(path);
    }
    path.strip_prefix(folder.trim_end_matches('/'))?.strip_prefix('/')
}

/// A report's path, normalised, without the folder that the scanner saw the code in, and with the user's `prefixes`
/// replaced. A URL stays as it is.
pub(crate) fn cleaned(path: &str, root: Option<&str>, prefixes: &BTreeMap<String, String>) -> String {
    if path.starts_with("http://") || path.starts_with("https://") {
        return path.to_owned();
    }
    let path = normalise(path);
    let path = root.and_then(|root| below(&path, &normalise(root))).unwrap_or(&path);
    let mapped = prefixes.iter().filter_map(|(from, to)| Some((below(path, &normalise(from))?, to)));
    match mapped.min_by_key(|(rest, _)| rest.len()) {
        Some((rest, to)) if to.is_empty() => rest.to_owned(),
        Some((rest, to)) => normalise(&format!("{to}/{rest}")),
        None => path.to_owned(),
    }
}

/// The path, then the path without its first folder, and so on.
pub(crate) fn tails(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| Some(path.split_once('/')?.1))
}

/// Each prefix of whole components that could be the report's root. An absolute path's root is never empty.
pub(crate) fn roots(path: &str) -> impl Iterator<Item = &str> {
    let is_absolute = path.starts_with('/');
    let folders = path.match_indices('/').map(|(at, _)| &path[..=at]);
    (!is_absolute).then_some("").into_iter().chain(folders)
}

/// The folders with which both paths start: empty, or ending in a separator.
pub(crate) fn common_folder<'a>(one: &'a str, other: &str) -> &'a str {
    let shared = one.bytes().zip(other.bytes()).take_while(|(ours, theirs)| ours == theirs).count();
    let last_separator = one.as_bytes()[..shared].iter().rposition(|byte| b"/\\".contains(byte));
    &one[..last_separator.map_or(0, |at| at + 1)]
}
