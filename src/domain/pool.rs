//! The key of the `pushes` protocol: repositories, each with vulnerable and ordinary changes.

use std::collections::BTreeSet;

use globset::GlobMatcher;
use serde::{Deserialize, Serialize};

use super::Text;
use super::arm::PoolSummary;
use super::family::Family;
use super::key::KeyTargets;
use super::redactor::Redactor;
use super::target::{Code, Part, Target};
use crate::error::{Error, Result};

const BASE: &str = "--base";
const HEAD: &str = "--head";

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Pool {
    /// Of the parsed pool file.
    pub(crate) freeze_digest: String,
    /// Why its results are exploratory, such as that no freeze record vouches for it.
    pub(crate) exploratory: Vec<String>,
    pub(crate) repositories: Vec<Repository>,
}

/// For a private one, only `origin` names it: its paths and functions are redacted.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Repository {
    pub(crate) id: Text,
    pub(crate) slice: u32,
    pub(crate) is_private: bool,
    /// The group of its ordinary changes.
    pub(crate) family: Option<Family>,
    pub(crate) pushes: Vec<Push>,
    /// Absent for a private repository in a run folder.
    #[serde(skip)]
    pub(crate) origin: Option<Origin>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Origin {
    /// As git is given it.
    pub(crate) url: String,
    /// Such as `owner/project`.
    pub(crate) name: Option<String>,
    /// The base and the head of each push.
    pub(crate) commits: Vec<[String; 2]>,
    /// For a private repository.
    pub(crate) redactor: Option<Redactor>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Push {
    /// The repository's id, then `-v1` for its first vulnerable change or `-o3` for its third ordinary one.
    pub(crate) id: Text,
    /// How the change was chosen, such as `introducing`.
    pub(crate) method: Option<String>,
    pub(crate) files: Vec<PushFile>,
    /// None for an ordinary change.
    pub(crate) flaw: Option<Flaw>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct PushFile {
    pub(crate) path: Text,
    /// The first and the last line of each changed range at the head.
    pub(crate) head_lines: Vec<[u32; 2]>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Flaw {
    pub(crate) family: Family,
    pub(crate) path: Option<Text>,
    pub(crate) function: Option<Text>,
    pub(crate) function_lines: Option<[u32; 2]>,
    /// Left out for a private repository.
    pub(crate) advisory: Option<String>,
    pub(crate) post_cutoff: Option<bool>,
    /// The day of its fix or of its advisory, whichever came first.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) public_since: Option<jiff::civil::Date>,
}

impl Pool {
    pub(crate) fn slices(&self) -> BTreeSet<u32> {
        self.repositories.iter().map(|repository| repository.slice).collect()
    }

    /// Keeps one slice, by default the first, and gives its number.
    pub(crate) fn keep_slice(&mut self, wanted: Option<u32>) -> Result<u32> {
        let slices = self.slices();
        let slice = wanted.or(slices.first().copied()).unwrap_or_default();
        if !slices.contains(&slice) {
            let known: Vec<String> = slices.iter().map(u32::to_string).collect();
            return Err(Error::new(format!("the pool has no slice {slice}"))
                .hint(format!("its slices are {}", known.join(", "))));
        }
        self.repositories.retain(|repository| repository.slice == slice);
        Ok(slice)
    }

    /// The push that a target is, or is a side of.
    pub(crate) fn push_of(&self, target: &str) -> Option<(&Repository, &Push)> {
        let id = push_id(target);
        let repository =
            self.repositories.iter().find(|it| Some(&*it.id) == id.rsplit_once('-').map(|(own, _)| own))?;
        Some((repository, repository.pushes.iter().find(|push| *push.id == *id)?))
    }

    /// For a pool that is down to one slice.
    pub(crate) fn summary(&self) -> PoolSummary {
        PoolSummary {
            freeze_digest: self.freeze_digest.clone(),
            slice: self.repositories.first().map_or(0, |repository| repository.slice),
            repositories: self.repositories.len(),
            private: self.repositories.iter().filter(|repository| repository.is_private).count(),
        }
    }

    pub(crate) fn pushes(&self) -> impl Iterator<Item = (&Repository, &Push)> {
        self.repositories.iter().flat_map(|repository| repository.pushes.iter().map(move |push| (repository, push)))
    }
}

impl Repository {
    /// A push's three targets: its base, its head, and the push as a whole.
    fn targets(&self, index: usize, push: &Push) -> [Target; 3] {
        let code = |side: usize| match &self.origin {
            Some(origin) => Code::Git { url: origin.url.clone(), commit: origin.commits[index][side].clone() },
            None => Code::None,
        };
        let target = |id, code, part| Target {
            id,
            case: Some(push.id.to_string()),
            code,
            part: Some(part),
            redactor: self.origin.as_ref().and_then(|origin| origin.redactor.clone()),
            ..Target::default()
        };
        let changed = push.files.iter().map(|file| file.path.clone()).collect();
        [
            target(push.base(), code(0), Part::Side),
            target(push.head(), code(1), Part::Side),
            target(push.id.to_string(), code(1), Part::Push { base: code(0), changed, first_step: None }),
        ]
    }
}

impl Push {
    /// The labelled file, with the lines of its vulnerable function or else its changed ones.
    pub(crate) fn labelled_lines(&self) -> Option<(&Text, &[[u32; 2]])> {
        let flaw = self.flaw.as_ref()?;
        let path = flaw.path.as_ref()?;
        let changed = || self.files.iter().find(|file| file.path == *path).map(|file| &file.head_lines[..]);
        Some((path, flaw.function_lines.as_ref().map(std::slice::from_ref).or_else(changed)?))
    }

    /// The id of the target that is the code before it.
    pub(crate) fn base(&self) -> String {
        format!("{}{BASE}", self.id)
    }

    /// The id of the target that is the code after it.
    pub(crate) fn head(&self) -> String {
        format!("{}{HEAD}", self.id)
    }
}

/// The id of the push that a target belongs to.
fn push_id(target: &str) -> &str {
    [BASE, HEAD].iter().find_map(|side| target.strip_suffix(side)).unwrap_or(target)
}

impl KeyTargets for Pool {
    fn targets(&self) -> Vec<Target> {
        let of_repository = |repository: &Repository| -> Vec<Target> {
            repository.pushes.iter().enumerate().flat_map(|(index, push)| repository.targets(index, push)).collect()
        };
        self.repositories.iter().flat_map(of_repository).collect()
    }

    fn files(&self, target: &str) -> Vec<Text> {
        let push = self.push_of(target).filter(|_| !target.ends_with(BASE)).map(|(_, push)| push);
        let labelled = push.and_then(|push| push.flaw.as_ref()?.path.clone());
        push.into_iter().flat_map(|push| &push.files).map(|file| file.path.clone()).chain(labelled).collect()
    }

    /// A scanner is given either whole pushes or their two sides.
    fn is_owed(&self, target: &str, scanned: &BTreeSet<&String>) -> bool {
        let id = push_id(target).to_owned();
        let has_a_side = || [BASE, HEAD].iter().any(|side| scanned.contains(&format!("{id}{side}")));
        if id == target { !has_a_side() } else { has_a_side() && !scanned.contains(&id) }
    }

    fn cases(&self) -> usize {
        self.pushes().count()
    }

    fn narrow(&mut self, only: &GlobMatcher) {
        for repository in &mut self.repositories {
            let is_named = [&repository.id].into_iter().chain(&repository.family).any(|name| only.is_match(&**name));
            let kept: Vec<bool> = repository.pushes.iter().map(|push| is_named || only.is_match(&*push.id)).collect();
            keep(&mut repository.pushes, &kept);
            repository.origin.iter_mut().for_each(|origin| keep(&mut origin.commits, &kept));
        }
        self.repositories.retain(|repository| !repository.pushes.is_empty());
    }
}

fn keep<T>(items: &mut Vec<T>, kept: &[bool]) {
    let mut kept = kept.iter();
    items.retain(|_| kept.next() == Some(&true));
}
