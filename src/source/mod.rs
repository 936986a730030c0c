//! The code under test: folders, git pins and releases; blind copies of them, diffs and enclosing functions.

mod annotations;
mod cache;
mod checkout;
pub(crate) mod comments;
mod copy;
mod diff;
mod download;
mod folder;
mod functions;
#[cfg(any(test, fuzzing))]
pub(crate) mod fuzzing;
mod git;
mod hints;
mod listing;
mod objects;
mod partial;
mod release;
mod repository;
mod selection;
#[cfg(test)]
pub(crate) mod testing;
#[cfg(test)]
mod tests;
mod transform;
mod tree;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicUsize, Ordering};

use camino::{Utf8Path, Utf8PathBuf};
use rayon::prelude::*;

pub(crate) use self::annotations::RuleTests;
pub(crate) use self::cache::{cache_dir, check_cache_space};
pub(crate) use self::checkout::Checkout;
use self::copy::Copy;
pub(crate) use self::download::stop_downloads_when;
pub(crate) use self::functions::{Token, functions, has_syntax_errors, language, tokens};
pub(crate) use self::git::{check_revision, check_url, without_password};
use self::listing::BlobSizes;
pub(crate) use self::listing::{Listing, ReadFile, size};
use self::objects::Commit;
use self::release::Releases;
pub(crate) use self::release::{ArchiveLimit, Release};
use self::repository::Repositories;
pub(crate) use self::repository::is_full_id;
use self::selection::Selection;
pub(crate) use self::transform::apply as apply_transforms;
use crate::domain::source::{FileChange, Function, SourceFacts};
use crate::domain::target::{Code, Target, Transform};
use crate::error::{Error, Result};

/// Reaches code wherever it is, and fetches each thing once. Threads share it.
pub(crate) struct Sources {
    cache: Utf8PathBuf,
    repositories: Repositories,
    releases: Releases,
    parsed: functions::Memo,
    sizes: BlobSizes,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Exported {
    pub(crate) facts: SourceFacts,
    /// What [`Sources::identity`] gives for the same target.
    pub(crate) digest: String,
}

/// A repository with its history, for questions that only git can answer.
pub(crate) struct History(git::Git);

/// Code that is on this machine.
enum Located {
    Nothing,
    Folder(Utf8PathBuf),
    Commit(Commit),
}

impl Sources {
    pub(crate) fn new() -> Result<Self> {
        Ok(Self::with_cache(&cache_dir()?))
    }

    pub(crate) fn with_cache(cache: &Utf8Path) -> Self {
        let (repositories, releases) = (Repositories::new(cache.join("git")), Releases::new(cache.join("releases")));
        Self {
            cache: cache.to_owned(),
            repositories,
            releases,
            parsed: functions::Memo::default(),
            sizes: BlobSizes::default(),
        }
    }

    /// The cache folder, which may not exist yet. It holds keys and every pin, so scanners must not see it.
    pub(crate) fn cache(&self) -> &Utf8Path {
        &self.cache
    }

    /// Copies the target's code into `dest`, a new or empty folder, and applies the target's transforms.
    pub(crate) fn export(&self, target: &Target, dest: &Utf8Path) -> Result<Exported> {
        let selection = Selection::new(&target.include, &target.exclude)?;
        let code = self.locate(&target.code)?;
        let mut copy = Copy::new(dest)?;
        let digest = self.digest(&code, &selection, Some(&mut copy))?;
        let mut facts = copy.finish()?;
        let removed = BTreeSet::from_iter(transform::apply(&target.transforms, dest)?);
        facts.files.retain(|file| !removed.contains(&*file.path));
        Ok(Exported { facts, digest: target.with_transforms(digest) })
    }

    /// As [`Self::export`], followed by one scanner's own transforms.
    ///
    /// Those are part of the scanner's identity. The facts and the digest, which all scanners share, don't show them.
    pub(crate) fn export_for(&self, target: &Target, scanners_own: &[Transform], dest: &Utf8Path) -> Result<Exported> {
        let exported = self.export(target, dest)?;
        transform::apply(scanners_own, dest)?;
        Ok(exported)
    }

    /// A digest of the paths, modes and contents that [`Self::export`] would copy, and of its transforms.
    ///
    /// Commits are digested by their blobs' ids, so a commit never equals a folder.
    pub(crate) fn identity(&self, target: &Target) -> Result<String> {
        let selection = Selection::new(&target.include, &target.exclude)?;
        Ok(target.with_transforms(self.digest(&self.locate(&target.code)?, &selection, None)?))
    }

    /// The facts that [`Self::export`] gives, for a target that is not scanned here.
    pub(crate) fn survey(&self, target: &Target) -> Result<SourceFacts> {
        let (_scratch, path) = scratch()?;
        Ok(self.export(target, &path)?.facts)
    }

    /// The target's files by name. Of a commit, no content is fetched until it is read.
    pub(crate) fn list<'t>(&self, target: &'t Target) -> Result<Listing<'t>> {
        let selection = Selection::new(&target.include, &target.exclude)?;
        Listing::new(self.locate_tree(&target.code)?, &selection, &target.transforms, &self.cache)
    }

    /// The facts of a target by its files' names alone. [`Self::measure`] adds sizes.
    pub(crate) fn list_facts(&self, target: &Target) -> Result<SourceFacts> {
        if !matches!(target.code, Code::Git { .. }) {
            return self.survey(target);
        }
        Ok(SourceFacts { files: self.list(target)?.names(), measured: Some(BTreeSet::new()), ..SourceFacts::default() })
    }

    /// Fills in the bytes and the lines of the wanted files.
    pub(crate) fn measure(
        &self,
        target: &Target,
        is_wanted: &dyn Fn(&str) -> bool,
        facts: &mut SourceFacts,
    ) -> Result<()> {
        for file in self.list(target)?.measure(is_wanted, &self.sizes)? {
            if let Ok(at) = facts.files.binary_search_by(|listed| listed.path.cmp(&file.path)) {
                facts.files[at] = file;
            }
        }
        Ok(())
    }

    /// Fetches the commits without their files, in one request for each repository. A failure shows when they are read.
    ///
    /// `progress` is told how many repositories are done, and of how many.
    pub(crate) fn prefetch(&self, codes: &[&Code], progress: &(dyn Fn(usize, usize) + Sync)) {
        let mut by_url: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
        for code in codes {
            if let Code::Git { url, commit } = code
                && is_full_id(commit)
            {
                by_url.entry(url).or_default().insert(commit);
            }
        }
        let done = AtomicUsize::new(0);
        by_url.par_iter().for_each(|(url, ids)| {
            self.repositories.prefetch(url, &Vec::from_iter(ids.iter().copied()));
            progress(done.fetch_add(1, Ordering::Relaxed) + 1, by_url.len());
        });
    }

    /// The content of a file in the code; none if there is no such file inside it.
    pub(crate) fn read(&self, code: &Code, path: &str) -> Result<Option<Vec<u8>>> {
        let (path, mut file) = (selection::normalise(path), None);
        self.read_each(code, &[path.as_str()].into(), |_, content| file = Some(content))?;
        Ok(file)
    }

    /// Hands over those of the files that the code has, with one start of git for all of them.
    pub(crate) fn read_each(&self, code: &Code, paths: &BTreeSet<&str>, take: impl FnMut(&str, Vec<u8>)) -> Result<()> {
        match self.locate_tree(code)? {
            Located::Nothing => Ok(()),
            Located::Folder(root) => folder::read_each(&root, paths, take),
            Located::Commit(commit) => commit.read_each(paths, take),
        }
    }

    /// As [`functions`] gives them, but parsed only once.
    pub(crate) fn functions(&self, path: &str, content: &[u8]) -> Option<Vec<Function>> {
        self.parsed.functions(path, content)
    }

    /// Every file that differs, with renames found as `git diff` finds them.
    pub(crate) fn diff(&self, old: &Code, new: &Code) -> Result<Vec<FileChange>> {
        if let (Code::Git { url, commit: old }, Code::Git { url: new_url, commit: new }) = (old, new)
            && url == new_url
            && let [old, new] = self.repositories.trees(url, [old.as_str(), new])?
            && old.git.folder == new.git.folder
        {
            return diff::commits(&old, &new);
        }
        let (_scratch, path) = scratch()?;
        for (code, name) in [(old, "old"), (new, "new")] {
            self.export(&Target { code: code.clone(), ..Target::default() }, &path.join(name))?;
        }
        diff::folders(&path)
    }

    /// The day, in UTC, on which a commit was made. Other code has none.
    pub(crate) fn commit_date(&self, code: &Code) -> Result<Option<jiff::civil::Date>> {
        let Located::Commit(commit) = self.locate(code)? else { return Ok(None) };
        Ok(commit.git.commit_time(&commit.id)?.map(|time| jiff::tz::Offset::UTC.to_datetime(time).date()))
    }

    /// The repository with its branches and tags, and with all that leads up to these commits.
    pub(crate) fn history(&self, url: &str, commits: &[&str]) -> Result<History> {
        self.repositories.history(url, commits).map(History)
    }

    /// As [`Self::history`], for questions about commits and the names of files, but not their contents.
    pub(crate) fn history_of_names(&self, url: &str, commits: &[&str]) -> Result<History> {
        self.repositories.history_of_names(url, commits).map(History)
    }

    /// Whether `commit` is `ancestor` or descends from it. For a commit and its parent, no history is fetched.
    pub(crate) fn descends(&self, url: &str, commit: &str, ancestor: &str) -> Result<bool> {
        let [later] = self.repositories.trees(url, [commit])?;
        let object = later.git.text(&["cat-file", "commit", &later.id])?;
        let mut parents =
            object.lines().take_while(|line| !line.is_empty()).filter_map(|line| line.strip_prefix("parent "));
        if parents.any(|parent| parent.eq_ignore_ascii_case(ancestor)) {
            return Ok(true);
        }
        self.history_of_names(url, &[commit, ancestor])?.descends(commit, ancestor)
    }

    /// As [`Self::locate`], for reading only some files.
    fn locate_tree(&self, code: &Code) -> Result<Located> {
        match code {
            Code::Git { url, commit } => {
                self.repositories.trees(url, [commit.as_str()]).map(|[commit]| Located::Commit(commit))
            }
            Code::None | Code::Folder(_) | Code::Release { .. } => self.locate(code),
        }
    }

    fn digest(&self, code: &Located, selection: &Selection, copy: Option<&mut Copy>) -> Result<String> {
        match code {
            Located::Nothing => Ok(tree::Digest::default().finish()),
            Located::Folder(root) => folder::digest(root, selection, &self.cache, copy),
            Located::Commit(commit) => commit.digest(selection, copy),
        }
    }

    fn locate(&self, code: &Code) -> Result<Located> {
        match code {
            Code::None => Ok(Located::Nothing),
            Code::Folder(root) => Ok(Located::Folder(root.clone())),
            Code::Git { url, commit } => self.repositories.commit(url, commit).map(Located::Commit),
            Code::Release { ecosystem, name, version, sha256 } => {
                self.releases.folder(&Release::new(ecosystem, name, version, sha256)?).map(Located::Folder)
            }
        }
    }
}

impl History {
    /// A repository on this machine, read where it lies.
    pub(crate) fn of_checkout(folder: &Utf8Path) -> Result<Self> {
        let inner = folder.join(".git");
        let git = git::Git { folder: if inner.exists() { inner } else { folder.to_owned() }, borrowed: None };
        git.run(&["rev-parse", "--verify", "HEAD"]).map_err(|error| {
            Error::new(format!("it is not the top of a git repository with commits: {}", error.cause()))
                .hint("give the folder that holds `.git`")
        })?;
        Ok(Self(git))
    }

    /// Runs git, and gives its output without the last newline. Revisions from a key must pass [`check_revision`].
    pub(crate) fn git(&self, args: &[&str]) -> Result<String> {
        self.0.text(args)
    }

    pub(crate) fn commit_time(&self, id: &str) -> Result<Option<jiff::Timestamp>> {
        self.0.commit_time(id)
    }

    /// Whether `commit` is `ancestor` or descends from it.
    pub(crate) fn descends(&self, commit: &str, ancestor: &str) -> Result<bool> {
        check_revision(commit).and(check_revision(ancestor))?;
        Ok(self.git(&["rev-list", "--max-count=1", ancestor, "--not", commit, "--"])?.is_empty())
    }
}

/// A temporary folder, which is removed when the first value is dropped, and its path.
pub(crate) fn scratch() -> Result<(tempfile::TempDir, Utf8PathBuf)> {
    let failed = |error| Error::io("write in", std::env::temp_dir().display(), error);
    let folder = tempfile::TempDir::with_prefix("sastmark-").map_err(failed)?;
    let path = Utf8PathBuf::try_from(folder.path().to_owned()).map_err(Error::new)?;
    Ok((folder, path))
}
