//! Checks keys that are lists of entries: every entry's file and line must be in the code.

use std::collections::{BTreeMap, BTreeSet};

use crate::domain::Text;
use crate::domain::chain::ChainKey;
use crate::domain::entry::Entry;
use crate::domain::key::KeyTargets;
use crate::domain::paths::{Resolution, Resolver};
use crate::domain::source::SourceFacts;
use crate::domain::target::{Code, Target};
use crate::domain::verified::{Gravity, VerifyProblem};
use crate::parallel;
use crate::score::matcher::case_names::CaseNames;
use crate::source::Sources;

/// Lists each target's files, and gives the list to `check_target` with the target's id.
pub(super) fn check(
    targets: &[Target],
    sources: &Sources,
    check_target: impl Fn(&str, &SourceFacts) -> Vec<VerifyProblem> + Sync,
) -> Vec<VerifyProblem> {
    let of_target = |target: &Target| match sources.survey(target) {
        _ if target.code == Code::None => {
            vec![VerifyProblem::new(
                Gravity::Doubt,
                "reach",
                &target.id,
                "it has no source code, so its key can't be checked",
            )]
        }
        Ok(source) => check_target(&target.id, &source),
        Err(error) => vec![VerifyProblem::new(Gravity::Unchecked, "reach", &target.id, error)],
    };
    parallel::map(targets.iter(), of_target).flatten().collect()
}

/// For entries whose id names their file.
pub(super) fn missing_cases(entries: &[Entry], source: &SourceFacts) -> Vec<VerifyProblem> {
    let names = CaseNames::new(entries);
    let present: BTreeSet<usize> = source.files.iter().filter_map(|file| names.of(&file.path)).collect();
    let absent = entries.iter().enumerate().filter(|(at, entry)| !entry.left_out && !present.contains(at));
    absent
        .map(|(_, entry)| VerifyProblem::fault("missing_file", &entry.id, "no file of the source is this case's"))
        .collect()
}

/// For entries that give files and lines. `files` are all that the key names in the target.
pub(super) fn missing_sites(entries: &[Entry], files: &[Text], source: &SourceFacts) -> Vec<VerifyProblem> {
    let resolved = resolve(files, source);
    let lengths: BTreeMap<&str, u32> = source.files.iter().map(|file| (&*file.path, file.lines)).collect();
    let mut problems = Vec::new();
    for entry in entries.iter().filter(|entry| !entry.left_out) {
        for site in &entry.sites {
            let Some((path, resolution)) = site.path.as_deref().and_then(|path| resolved.get_key_value(path)) else {
                continue;
            };
            let Resolution::File(file) = resolution else {
                problems.push(unresolved_file(&entry.id, path, resolution));
                continue;
            };
            if let Some(length) = lengths.get(&**file).filter(|length| site.line > Some(**length)) {
                let message = format!("{site} is past the file's {length} lines");
                problems.push(VerifyProblem::fault("missing_line", &entry.id, message));
            }
        }
    }
    problems
}

/// A chain's flows, and also its edges and entry points, which are in no entry.
pub(super) fn missing_in_chains(key: &ChainKey, target: &str, source: &SourceFacts) -> Vec<VerifyProblem> {
    let files = key.files(target);
    let mut problems = missing_sites(&key.flows, &files, source);
    let mut others = resolve(&files, source);
    for path in key.flows.iter().flat_map(Entry::paths) {
        others.remove(&**path);
    }
    others.retain(|_, resolution| !matches!(resolution, Resolution::File(_)));
    problems.extend(others.iter().map(|(path, resolution)| unresolved_file("the key", path, resolution)));
    problems
}

fn resolve(files: &[Text], source: &SourceFacts) -> BTreeMap<String, Resolution> {
    let named: BTreeSet<String> = files.iter().map(|path| path.to_string()).collect();
    let named = Vec::from_iter(named);
    let resolutions = Resolver::new(source.files.iter().map(|file| file.path.clone())).resolve(&named);
    named.into_iter().zip(resolutions).collect()
}

fn unresolved_file(subject: &str, path: &str, resolution: &Resolution) -> VerifyProblem {
    match resolution {
        Resolution::Ambiguous(files) => {
            VerifyProblem::fault("ambiguous_file", subject, format!("{path} fits {}", files.join(", ")))
        }
        _ => VerifyProblem::fault("missing_file", subject, format!("the source has no file {path}")),
    }
}
