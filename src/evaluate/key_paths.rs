//! Brings the paths of a key onto the files of the source, and says which cases have none.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};

use crate::domain::Text;
use crate::domain::chain::ChainKey;
use crate::domain::entry::TargetKey;
use crate::domain::key::Answers;
use crate::domain::paths::{Resolution, Resolver};
use crate::domain::scorecard::Notice;
use crate::domain::source::SourceFacts;
use crate::domain::words::counted_as;
use crate::score::matcher::case_names::CaseNames;

/// Gives a key's paths the source's spelling, and warns of cases that have no file in the source.
pub(super) fn align_key(answers: &mut Answers, sources: &BTreeMap<String, SourceFacts>) -> Option<Notice> {
    let mut missing: Vec<Text> = Vec::new();
    match answers {
        Answers::Labelled(keys) => {
            for (target_key, source) in
                keys.iter().filter_map(|target_key| Some((target_key, sources.get(&target_key.target)?)))
            {
                let names = CaseNames::new(&target_key.entries);
                let present: HashSet<usize> = source.files.iter().filter_map(|file| names.of(&file.path)).collect();
                let absent = target_key
                    .entries
                    .iter()
                    .enumerate()
                    .filter(|(at, entry)| !entry.left_out && !present.contains(&names.first_of_file(*at)));
                missing.extend(absent.map(|(_, entry)| entry.id.clone()));
            }
        }
        Answers::Chain(key) => missing.extend(sources.values().flat_map(|source| align_chains(key, source))),
        Answers::Hunt(_) | Answers::Fixes(_) | Answers::Pushes(_) | Answers::Survey(_) => {}
        Answers::Baseline(keys) => {
            for target_key in keys {
                if let Some(source) = sources.get(&target_key.target) {
                    missing.extend(align_entries(target_key, source));
                }
            }
        }
    }
    missing.first().map(|first| {
        Notice::warning(format!(
            "{} no file in the source, such as `{first}`. Check `--source` and the suite's `include`",
            counted_as(missing.len(), "case of the key has", "cases of the key have")
        ))
    })
}

/// Returns the ids of the flows that lie in no file of the source.
fn align_chains(key: &mut ChainKey, source: &SourceFacts) -> Vec<Text> {
    let files: HashSet<&Text> = source.files.iter().map(|file| &file.path).collect();
    let paths: Vec<String> = key.paths_mut().map(|path| path.to_string()).collect();
    let resolutions = Resolver::new(source.files.iter().map(|file| file.path.clone())).resolve(&paths);
    for (path, resolution) in key.paths_mut().zip(resolutions) {
        if let Resolution::File(file) = resolution {
            *path = file;
        }
    }
    let flows = key.apps.iter().filter(|app| !app.left_out).flat_map(|app| &app.flows).map(|at| &key.flows[*at]);
    flows.filter(|flow| !flow.paths().any(|path| files.contains(path))).map(|flow| flow.id.clone()).collect()
}

/// Returns the ids of the entries that lie in no file of the source.
fn align_entries(target_key: &mut TargetKey, source: &SourceFacts) -> Vec<Text> {
    let paths: BTreeSet<String> =
        target_key.entries.iter().flat_map(|entry| entry.paths()).map(|path| path.to_string()).collect();
    let paths: Vec<String> = paths.into_iter().collect();
    let resolutions = Resolver::new(source.files.iter().map(|file| file.path.clone()))
        .rootless(target_key.has_bare_names)
        .resolve(&paths);
    let resolved: HashMap<&str, Resolution> = paths.iter().map(String::as_str).zip(resolutions).collect();
    let mut missing = Vec::new();
    for entry in &mut target_key.entries {
        let mut is_present = entry.left_out || entry.paths().next().is_none();
        for path in entry.sites.iter_mut().filter_map(|site| site.path.as_mut()) {
            if let Some(Resolution::File(file)) = resolved.get(&**path) {
                (*path, is_present) = (file.clone(), true);
            }
        }
        missing.extend((!is_present).then(|| entry.id.clone()));
    }
    target_key.other_files.clear();
    missing
}
