//! A report whose paths fit the known files under more than one root.
//!
//! Roots side by side, such as `/build/1` and `/build/2`, are copies of one checkout. Of two roots that lie one inside
//! the other, such as `/` and `/app`, one is wrong.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use crate::domain::Text;
use crate::domain::edition::corrections::corrected;
use crate::domain::finding::Finding;
use crate::domain::paths::{MAX_PATH_LENGTH, roots};
use crate::domain::report::Report;
use crate::domain::scorecard::Notice;

#[derive(Debug, Clone, Copy)]
pub(super) struct ResolvedPath<'a> {
    /// As the report gives it, but normalised.
    pub(super) path: &'a str,
    /// The known file that it was taken for.
    pub(super) file: Option<&'a Text>,
}

impl<'a> ResolvedPath<'a> {
    /// The folders that stand before the known file's path: empty, or ending in `/`.
    fn root(self) -> Option<&'a str> {
        self.path.strip_suffix(&**self.file?).filter(|root| root.is_empty() || root.ends_with('/'))
    }

    fn is_shorter_than_its_file(self) -> bool {
        self.file.is_some_and(|file| file.len() > self.path.len() && file.ends_with(self.path))
    }
}

/// Two paths of one run, each with the file that it was taken for. No one root makes both right.
#[derive(Debug)]
pub(super) struct RootConflict([(String, String); 2]);

impl RootConflict {
    /// The `guessed` paths have a warning already. Where the user `is_mapping` paths, they should all start at the checkout.
    pub(super) fn among(paths: &[ResolvedPath], guessed: &BTreeMap<String, Text>, is_mapping: bool) -> Option<Self> {
        let mut first_by_root: BTreeMap<&str, ResolvedPath> = BTreeMap::new();
        for resolved in paths.iter().copied().filter(|resolved| !guessed.contains_key(resolved.path)) {
            let Some(root) = resolved.root() else { continue };
            let first = first_by_root.entry(root).or_insert(resolved);
            if resolved.path < first.path {
                *first = resolved;
            }
        }
        let nested = first_by_root.iter().find_map(|(root, inner)| {
            let outer = roots(root).filter(|outer| outer != root).find_map(|outer| first_by_root.get(outer))?;
            Some([*inner, *outer])
        });
        let partly_mapped = || {
            let exact = first_by_root.get("").filter(|_| is_mapping)?;
            let shorter = paths.iter().filter(|resolved| resolved.is_shorter_than_its_file());
            Some([*exact, *shorter.min_by_key(|resolved| resolved.path)?])
        };
        let owned = |ResolvedPath { path, file }: ResolvedPath| {
            (path.to_owned(), file.map_or_else(String::new, |file| file.to_string()))
        };
        nested.or_else(partly_mapped).map(|pair| Self(pair.map(owned)))
    }

    pub(super) fn notice(self) -> Notice {
        let Self([(one, its_file), (other, other_file)]) = self;
        Notice::warning(format!(
            "the report's `{one}` was taken for `{its_file}`, and its `{other}` for `{other_file}`, though no one root fits both. \
             So one of them may be another file. Name the checkout with `--map-path FOLDER=`, list the scanned files in the report, or use `sastmark run`"
        ))
    }
}

/// Gives one spelling to an unknown file in which the report has the same finding under several roots.
/// A known file has one already, and identical findings then count once.
pub(super) fn unify_unknown_files(paths: &[ResolvedPath], report: &mut Report) {
    let namesakes = namesakes(paths);
    if namesakes.is_empty() {
        return;
    }
    let mut spellings: HashMap<Text, Text> = HashMap::default();
    let mut first_with_claim = HashMap::default();
    let mut findings: Vec<(&Text, &Finding)> =
        report.findings.iter().filter_map(|finding| Some((finding.location.path.as_ref()?, finding))).collect();
    findings.retain(|(path, _)| namesakes.contains_key(&***path));
    // The report's order must not decide which spelling stays.
    findings.sort_by_key(|(path, _)| *path);
    for (path, finding) in findings {
        let claim = (namesakes[&**path], finding.location.line, &finding.rule, &finding.cwes, &finding.message);
        let first = *first_with_claim.entry(claim).or_insert(path);
        if first != path {
            corrected!("finding-under-two-roots");
            let spelling = spellings.get(first).unwrap_or(first).clone();
            spellings.entry(path.clone()).or_insert(spelling);
        }
    }
    report.change_paths(|path| {
        if let Some(spelling) = spellings.get(&*path) {
            path.clone_from(spelling);
        }
    });
}

/// The unknown paths that share their part below the root with another, each with that part.
fn namesakes<'a>(paths: &[ResolvedPath<'a>]) -> HashMap<&'a str, &'a str> {
    let shown_roots: HashSet<&str> = paths.iter().filter_map(|resolved| resolved.root()).collect();
    let unknown = paths.iter().filter(|resolved| resolved.file.is_none() && resolved.path.len() <= MAX_PATH_LENGTH);
    let root_of = |path: &'a str| roots(path).filter(|root| root.is_empty() || shown_roots.contains(root)).last();
    let unknown: Vec<(&str, Option<&str>)> = unknown.map(|resolved| (resolved.path, root_of(resolved.path))).collect();
    if unknown.windows(2).all(|pair| pair[0].1 == pair[1].1) {
        return HashMap::default();
    }
    let mut by_rest: HashMap<&str, HashSet<&str>> = HashMap::default();
    let mut under_no_root = Vec::new();
    for (path, root) in unknown {
        match root {
            Some(root) => {
                by_rest.entry(&path[root.len()..]).or_default().insert(path);
            }
            None => under_no_root.push(path),
        }
    }
    // A root under which no known file was flagged shows only by how its paths end.
    for path in under_no_root {
        let rest = roots(path).map(|root| &path[root.len()..]).find(|rest| by_rest.contains_key(rest));
        if let Some(rest) = rest {
            by_rest.entry(rest).or_default().insert(path);
        }
    }
    by_rest.retain(|_, paths| paths.len() > 1);
    by_rest.into_iter().flat_map(|(rest, paths)| paths.into_iter().map(move |path| (path, rest))).collect()
}
