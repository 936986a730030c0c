//! One entry of an answer key, and the entries of one target.

use std::sync::Arc;

use globset::GlobMatcher;

use super::Text;
use super::annotation::Annotations;
use super::cwe::Cwe;
use super::family::Family;
use super::finding::Location;
use super::key::KeyTargets;
use super::target::{Code, Target};

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Entry {
    pub(crate) id: Text,
    pub(crate) truth: Truth,
    /// A finding at any one of them counts. Empty where the id names the file.
    pub(crate) sites: Box<[Location]>,
    /// The accepted CWEs, the main one first.
    pub(crate) cwes: Arc<[Cwe]>,
    pub(crate) family: Option<Family>,
    /// Where it is given, only this rule's findings count for the entry, whatever weakness they name.
    pub(crate) rule: Option<Text>,
    /// The name of a labelled case's file, where an earlier case of that file has it as its id.
    pub(crate) case_name: Option<Text>,
    /// The key's own category.
    pub(crate) group: Option<Text>,
    /// Outside `--only`: it still takes its findings, but is no case.
    pub(crate) left_out: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Truth {
    #[default]
    Vulnerable,
    /// Vulnerable, behind a sanitizer that doesn't hold.
    BrokenSanitizer,
    Safe,
}

impl Truth {
    pub(crate) fn of(vulnerable: bool) -> Self {
        if vulnerable { Self::Vulnerable } else { Self::Safe }
    }

    pub(crate) fn is_vulnerable(self) -> bool {
        self != Self::Safe
    }
}

impl Entry {
    pub(crate) fn paths(&self) -> impl Iterator<Item = &Text> {
        self.sites.iter().filter_map(|site| site.path.as_ref())
    }
}

/// The answers for one target.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct TargetKey {
    pub(crate) target: String,
    pub(crate) entries: Vec<Entry>,
    /// Files that the key names and that hold no entry.
    pub(crate) other_files: Vec<Text>,
    /// The key gives only the names of files, which may lie in any folder.
    pub(crate) has_bare_names: bool,
    /// Where the key says that the code is.
    pub(crate) code: Code,
    /// The comments that the entries were made of, for rule tests.
    pub(crate) annotations: Option<Annotations>,
}

/// One target's answers. `keys` are in the order of their targets.
pub(super) fn key_of<'a>(keys: &'a [TargetKey], target: &str) -> Option<&'a TargetKey> {
    keys.binary_search_by(|key| key.target.as_str().cmp(target)).ok().map(|at| &keys[at])
}

impl KeyTargets for Vec<TargetKey> {
    fn targets(&self) -> Vec<Target> {
        self.iter().map(|key| Target { id: key.target.clone(), code: key.code.clone(), ..Target::default() }).collect()
    }

    fn files(&self, target: &str) -> Vec<Text> {
        let Some(key) = key_of(self, target) else { return Vec::new() };
        key.entries.iter().flat_map(Entry::paths).chain(&key.other_files).cloned().collect()
    }

    fn has_bare_names(&self) -> bool {
        self.iter().any(|key| key.has_bare_names)
    }

    fn cases(&self) -> usize {
        self.iter().flat_map(|key| &key.entries).filter(|entry| !entry.left_out).count()
    }

    fn narrow(&mut self, only: &GlobMatcher) {
        self.retain_mut(|key| {
            if key.target != super::target::SOLE_TARGET && only.is_match(&key.target) {
                return true;
            }
            for entry in &mut key.entries {
                let is_named =
                    [&entry.id].into_iter().chain(&entry.group).chain(entry.paths()).any(|name| only.is_match(&**name));
                entry.left_out = !is_named;
            }
            key.entries.iter().any(|entry| !entry.left_out)
        });
    }
}
