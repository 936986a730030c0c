//! Gives both sides of a diff one spelling for each file.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::side::TargetFindings;
use crate::domain::Text;
use crate::domain::paths::{Resolution, Resolver, cleaned, file_name, tails};
use crate::domain::report::Report;
use crate::domain::source::SourceFacts;

/// Cleans the report's paths, and spells them as the code does where its files are known.
pub(super) fn resolve(
    report: &mut Report,
    root: Option<&str>,
    prefixes: &BTreeMap<String, String>,
    facts: Option<&SourceFacts>,
) {
    let mut reported: HashSet<Text> = HashSet::default();
    let needs_work = |path: &Text| facts.is_some() || root.is_some() || !prefixes.is_empty() || !is_plain(path);
    report.change_paths(|path| reported.extend(needs_work(path).then(|| path.clone())));
    if reported.is_empty() {
        return;
    }
    let reported = Vec::from_iter(reported);
    let cleaned: Vec<String> = reported.iter().map(|path| cleaned(path, root, prefixes)).collect();
    let files = facts.iter().flat_map(|facts| &facts.files).map(|file| file.path.clone());
    let resolved =
        Resolver::new(files).resolve(&cleaned).into_iter().zip(cleaned).map(|(resolution, clean)| match resolution {
            Resolution::File(file) => file,
            Resolution::Ambiguous(_) | Resolution::Unknown => clean.into(),
        });
    let spelling: HashMap<Text, Text> = reported.into_iter().zip(resolved).collect();
    report.change_paths(|path| *path = spelling.get(path).unwrap_or(path).clone());
}

/// A quick test for a path that [`cleaned`] would leave as it is.
fn is_plain(path: &str) -> bool {
    let bytes = path.as_bytes();
    let has_odd_part = bytes.windows(2).any(|pair| matches!(pair, b"./" | b"//"));
    !has_odd_part && !bytes.iter().any(|byte| matches!(byte, b'\\' | b':' | b' '))
}

/// Two reports may come from checkouts in different folders. Takes those off, and gives them.
pub(super) fn strip_differing_roots(mut sides: [&mut TargetFindings; 2]) -> Option<[String; 2]> {
    let roots = differing_roots([&*sides[0], &*sides[1]])?;
    for (side, root) in sides.iter_mut().zip(&roots) {
        let stripped = |path: &Text| path.strip_prefix(root.as_str()).map_or_else(|| path.clone(), Text::from);
        let paths = side.repeats.iter_mut().flatten().filter_map(|finding| finding.location.path.as_mut());
        paths.for_each(|path| *path = stripped(path));
        side.unread = side.unread.iter().map(stripped).collect();
    }
    Some(roots)
}

/// The pair of prefixes that makes the most paths equal, where none is equal yet and one side's are absolute.
fn differing_roots(sides: [&TargetFindings; 2]) -> Option<[String; 2]> {
    let paths = |side: usize| sides[side].repeats.iter().flatten().filter_map(|it| it.location.path.as_deref());
    if ![0, 1].iter().any(|side| paths(*side).next().is_some_and(|path| path.starts_with('/'))) {
        return None;
    }
    let [before, after] = [0, 1].map(|side| HashSet::from_iter(paths(side)));
    if !before.is_disjoint(&after) {
        return None;
    }
    // Each path of one side is its root and a tail; the longest tail that the other side has too votes.
    let mut by_tail: HashMap<&str, &str> = HashMap::default();
    for path in &after {
        for tail in tails(path) {
            let known = by_tail.entry(tail).or_insert(path);
            *known = (*known).min(path);
        }
    }
    let mut votes: BTreeMap<[&str; 2], usize> = BTreeMap::new();
    for path in before.iter().filter(|path| by_tail.contains_key(file_name(path))) {
        if let Some((tail, other)) = tails(path).find_map(|tail| Some((tail, by_tail.get(tail)?))) {
            *votes.entry([path, other].map(|whole| &whole[..whole.len() - tail.len()])).or_default() += 1;
        }
    }
    let is_root = |prefix: &&str| prefix.is_empty() || prefix.starts_with('/');
    let best = votes.into_iter().filter(|(roots, _)| roots.iter().all(is_root)).max_by_key(|(_, votes)| *votes);
    best.map(|(roots, _)| roots.map(str::to_owned))
}
