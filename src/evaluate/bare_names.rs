//! A key that gives most files with their folders, and one by its name alone. That is read as a file at the top.

use foldhash::HashSet;

use crate::domain::entry::Entry;
use crate::domain::finding::Location;
use crate::domain::paths::{file_name, has_side_folder};
use crate::domain::scorecard::Notice;
use crate::score::Scan;

/// Warns where no finding is in such a file, and one is on the entry's very line of a namesake in a folder.
pub(super) fn doubt(entries: &[Entry], scan: &Scan) -> Option<Notice> {
    let sites = || entries.iter().flat_map(|entry| &entry.sites).filter_map(path_and_line);
    let bare: HashSet<(&str, u32)> = sites().filter(|(path, _)| !path.contains(['/', '\\'])).collect();
    if bare.is_empty() {
        return None;
    }
    let found = || scan.findings().iter().filter_map(|finding| path_and_line(&finding.location));
    let known: HashSet<&str> = sites().map(|(path, _)| path).collect();
    let flagged: HashSet<&str> = found().map(|(path, _)| path).collect();
    let may_be_meant = |(path, line): &(&str, u32)| {
        let name = file_name(path);
        bare.contains(&(name, *line)) && !flagged.contains(name) && !known.contains(path) && !has_side_folder(path)
    };
    let (path, line) = found().filter(may_be_meant).min()?;
    Some(Notice::warning(format!(
        "the key's `{}` was taken for a file at the top of the code, so the finding at `{path}:{line}` doesn't match it. \
         If that is the file, give its folder in the key",
        file_name(path)
    )))
}

fn path_and_line(location: &Location) -> Option<(&str, u32)> {
    location.path.as_deref().zip(location.line)
}
