//! One spelling for each path of a target that has only reports, and so no list of files to resolve against.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use crate::domain::Text;
use crate::domain::paths::{common_folder, composed, normalise, tails};

/// For each report, given as its distinct paths: the common spelling of each.
///
/// A report's paths may start with a root, such as `/builds/shop/`. It is the prefix without which they are the paths
/// of the other reports.
pub(super) fn common_spellings<'a>(reports: &[BTreeSet<&'a Text>]) -> Vec<HashMap<&'a str, Text>> {
    let cleaned: Vec<Vec<String>> =
        reports.iter().map(|paths| paths.iter().map(|path| clean(path)).collect()).collect();
    // The reports with the least in front of their paths go first, and set the spelling.
    let mut order: Vec<usize> = (0..reports.len()).filter(|at| !cleaned[*at].is_empty()).collect();
    order.sort_by_cached_key(|at| {
        let folder = folder_of_all(&cleaned[*at]);
        (folder.starts_with('/'), folder.matches('/').count(), &cleaned[*at])
    });
    let mut known: HashSet<&str> = HashSet::default();
    let mut spellings = vec![HashMap::default(); reports.len()];
    for (nth, &at) in order.iter().enumerate() {
        let paths = &cleaned[at];
        let root = if nth == 0 && folder_of_all(paths).starts_with('/') {
            let others = || order[1..].iter().flat_map(|other| &cleaned[*other]);
            // Reports that start alike may well have one root, so a single file that ends alike is another file.
            let starts_alike = others().any(|other| top_folder(other) == top_folder(&paths[0]));
            best_root(paths, &others().flat_map(|path| tails(path).skip(1)).collect(), if starts_alike { 2 } else { 1 })
        } else {
            best_root(paths, &known, 1)
        };
        for (reported, path) in reports[at].iter().zip(paths) {
            known.insert(&path[root.len()..]);
            spellings[at].insert(&***reported, Text::from(&path[root.len()..]));
        }
    }
    spellings
}

fn clean(path: &str) -> String {
    let is_url = path.starts_with("http://") || path.starts_with("https://");
    if is_url { path.to_owned() } else { composed(&normalise(path)).into_owned() }
}

/// With its closing `/`, or empty.
fn folder_of_all(paths: &[String]) -> &str {
    let first = paths.first().map_or("", String::as_str);
    paths.iter().fold(first, |folder, path| common_folder(folder, path))
}

fn top_folder(path: &str) -> Option<&str> {
    path.split('/').find(|folder| !folder.is_empty())
}

/// The shortest prefix without which the most paths are known, and at `least` so many.
fn best_root<'a>(paths: &'a [String], known: &HashSet<&str>, least: usize) -> &'a str {
    let folder = folder_of_all(paths);
    let landing = |root: &str| -> Vec<&'a str> {
        paths.iter().map(|path| &path[root.len()..]).filter(|path| known.contains(*path)).collect()
    };
    let (mut best, mut most) = ("", landing("").len());
    for root in folder.match_indices('/').map(|(at, _)| &folder[..=at]) {
        let landed = landing(root);
        // One bare name proves nothing: `tests/app.py` is not `app.py`.
        let is_evidence = root.starts_with('/') || landed.len() > 1 || landed.iter().any(|path| path.contains('/'));
        if is_evidence && landed.len() > most && landed.len() >= least {
            (best, most) = (root, landed.len());
        }
    }
    best
}
