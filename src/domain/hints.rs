//! What `--no-hints` needs to know of a suite. `source/hints.rs` does the work.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::key::Answers;
use super::paths::{file_name, tails};
use super::target::Target;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct HintRemoval {
    /// The suite's word table.
    pub(crate) words: BTreeMap<String, String>,
    /// The files that the key names.
    files: BTreeSet<String>,
    /// The names of a labelled key's cases, folded. A case is a file or a folder with its name.
    cases: BTreeSet<String>,
}

impl HintRemoval {
    pub(crate) fn new(words: &BTreeMap<String, String>, answers: &Answers, target: &Target) -> Self {
        let mut removal = Self { words: words.clone(), ..Self::default() };
        let mut files = answers.outline().files(&target.id);
        match answers {
            Answers::Labelled(_) => {
                let names = answers.entries(&target.id).iter().map(|entry| file_name(&entry.id));
                removal.cases = names.flat_map(|name| [fold(name), fold(stem(name))]).collect();
            }
            // All sides of a case must lose the same files, or the difference would show which one is vulnerable.
            Answers::Fixes(population) => {
                let sites = population.case_of(&target.id).into_iter().flat_map(|case| &case.fix.sites);
                files.extend(sites.map(|site| site.path.clone()));
            }
            Answers::Pushes(pool) => {
                let flaw = pool.push_of(&target.id).and_then(|(_, push)| push.flaw.as_ref());
                files = Vec::from_iter(flaw.and_then(|flaw| flaw.path.clone()));
            }
            Answers::Baseline(_) | Answers::Chain(_) | Answers::Hunt(_) | Answers::Survey(_) => {}
        }
        removal.files = files.iter().map(|file| file.trim_start_matches("./").to_owned()).collect();
        removal
    }

    /// A key may give only the end of a path.
    pub(crate) fn holds_an_entry(&self, path: &str) -> bool {
        tails(path).any(|tail| self.files.contains(tail))
            || path.split('/').chain([stem(file_name(path))]).any(|name| self.cases.contains(&fold(name)))
    }
}

fn stem(name: &str) -> &str {
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

fn fold(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
