//! Fetches commits into the cache: each one once, and no more history than it takes.

use std::collections::HashMap;
use std::fs;
use std::sync::{Arc, Mutex, PoisonError};

use camino::{Utf8Path, Utf8PathBuf};

use super::cache;
use super::git::{self, Git, pin_of};
use super::objects::Commit;
use super::partial::Partial;
use crate::error::{Error, ErrorKind, Result};

/// What is fetched, in turn, for a commit that can't be had by its id. The last may be far larger.
const WIDER: [&[&str]; 2] = [git::BRANCHES_AND_TAGS, &["+refs/*:refs/all/*"]];

pub(super) struct Repositories {
    cache: Utf8PathBuf,
    by_folder: Mutex<HashMap<Utf8PathBuf, Arc<Mutex<Repository>>>>,
    /// By address, for the repositories that had to be asked.
    uses_sha256: Mutex<HashMap<String, bool>>,
}

impl Repositories {
    pub(super) fn new(cache: Utf8PathBuf) -> Self {
        Self { cache, by_folder: Mutex::default(), uses_sha256: Mutex::default() }
    }

    pub(super) fn commit(&self, url: &str, revision: &str) -> Result<Commit> {
        self.with(url, revision, |repository| repository.commit(revision))
    }

    /// The commits, for reading some of their files. Where it can, this fetches none of the others.
    pub(super) fn trees<const N: usize>(&self, url: &str, revisions: [&str; N]) -> Result<[Commit; N]> {
        let partial = self.with(url, revisions[0], |repository| Ok(repository.fetch_trees(&revisions)))?;
        let commits = revisions.iter().map(|revision| match &partial {
            Some(partial) => Ok(Commit {
                git: partial.git.clone(),
                id: revision.to_ascii_lowercase(),
                origin: git::without_password(url),
                partial: Some(partial.clone()),
            }),
            None => self.commit(url, revision),
        });
        commits.collect::<Result<Vec<_>>>()?.try_into().map_err(|_| Error::new("a commit went missing"))
    }

    /// Fetches in one request what [`Self::trees`] would fetch in many. A failure shows there.
    pub(super) fn prefetch(&self, url: &str, ids: &[&str]) {
        let _ = self.with(url, ids.first().unwrap_or(&"HEAD"), |repository| {
            repository.look_up_pins(ids);
            Ok(repository.fetch_trees(ids))
        });
    }

    /// As [`Self::history`], but where it can, without the contents of files.
    pub(super) fn history_of_names(&self, url: &str, revisions: &[&str]) -> Result<Git> {
        let first = revisions.first().unwrap_or(&"HEAD");
        let partial = self.with(url, first, |repository| Ok(repository.fetch_partial_history(revisions)))?;
        partial.map_or_else(|| self.history(url, revisions), Ok)
    }

    pub(super) fn history(&self, url: &str, revisions: &[&str]) -> Result<Git> {
        let commits = revisions.iter().map(|revision| self.commit(url, revision)).collect::<Result<Vec<_>>>()?;
        self.with(url, revisions.first().unwrap_or(&"HEAD"), |repository| repository.history(&commits))
            .map_err(|error| error.file(git::without_password(url)))
    }

    /// A short id or a name doesn't tell, so the repository is asked. If it is out of reach, the fetch will say so.
    fn uses_sha256(&self, url: &str) -> bool {
        let known = || self.uses_sha256.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(answer) = known().get(url) {
            return *answer;
        }
        let no_repository = Git { folder: self.cache.join("none"), borrowed: None };
        let branches = no_repository.remote(&["ls-remote", "--heads", "--tags", "--", url], &[]).unwrap_or_default();
        let answer = String::from_utf8_lossy(&branches).split_whitespace().next().is_some_and(|id| id.len() == 64);
        known().insert(url.to_owned(), answer);
        answer
    }

    fn with<T>(&self, url: &str, revision: &str, work: impl FnOnce(&mut Repository) -> Result<T>) -> Result<T> {
        git::check_url(url)?;
        git::check_revision(revision).map_err(|error| error.file(git::without_password(url)))?;
        let is_sha256 = if is_full_id(revision) { revision.len() == 64 } else { self.uses_sha256(url) };
        let format = if is_sha256 { "sha256" } else { "sha1" };
        let folder = self.cache.join(cache::name_for(&format!("{format} {url}")));
        let new = || Arc::new(Mutex::new(Repository::new(url, folder.clone(), format)));
        let mut by_folder = self.by_folder.lock().unwrap_or_else(PoisonError::into_inner);
        let repository = Arc::clone(by_folder.entry(folder.clone()).or_insert_with(new));
        drop(by_folder);
        work(&mut repository.lock().unwrap_or_else(PoisonError::into_inner)).map_err(cache::note_if_full)
    }
}

/// One remote repository, and what this process has learnt of it.
struct Repository {
    url: String,
    git: Git,
    object_format: &'static str,
    commits: HashMap<String, Result<Commit>>,
    /// How each of the `WIDER` fetches ended, once it was made.
    widened: Vec<Result<()>>,
    unreachable: Option<Error>,
    partial: Partial,
    /// Whether the history came into `partial`, once that was tried.
    has_partial_history: Option<bool>,
}

impl Repository {
    fn new(url: &str, folder: Utf8PathBuf, object_format: &'static str) -> Self {
        let git = Git { folder, borrowed: None };
        Self {
            url: url.into(),
            partial: Partial::beside(&git, url),
            has_partial_history: None,
            git,
            object_format,
            commits: HashMap::new(),
            widened: Vec::new(),
            unreachable: None,
        }
    }

    /// Notes the commits that the cache has whole, with one start of git for all. A failure shows when one is read.
    fn look_up_pins(&mut self, ids: &[&str]) {
        let pinned: Vec<&str> = ids.iter().copied().filter(|id| self.git.has_pin(id)).collect();
        if pinned.is_empty() {
            return;
        }
        let names: String = pinned.iter().map(|id| format!("{}^{{commit}}\n", pin_of(id))).collect();
        let Ok(answers) = self.git.run_with_input(&["cat-file", "--batch-check=%(objectname)"], names.as_bytes())
        else {
            return;
        };
        let origin = git::without_password(&self.url);
        // The answer for a damaged pin is its name and `missing`.
        for (revision, id) in pinned.into_iter().zip(String::from_utf8_lossy(&answers).lines()) {
            if is_full_id(id) {
                let commit = Commit { git: self.git.clone(), id: id.to_owned(), origin: origin.clone(), partial: None };
                self.commits.entry(revision.to_owned()).or_insert(Ok(commit));
            }
        }
    }

    /// The partial copy, with these commits in it. `None` where they are already here whole, or can only be had whole.
    fn fetch_trees(&mut self, ids: &[&str]) -> Option<Partial> {
        let is_settled = |id: &&str| self.commits.contains_key(*id) || self.git.has_pin(id);
        if !ids.iter().all(|id| is_full_id(id)) || ids.iter().all(is_settled) {
            return None;
        }
        let missing: Vec<_> = ids.iter().copied().filter(|id| !self.partial.git.has_pin(id)).collect();
        if !missing.is_empty() {
            let has_failed = |id: &&str| self.commits.get(*id).is_some_and(Result::is_err);
            if self.unreachable.is_some() || missing.iter().any(has_failed) {
                return None;
            }
            self.change_partial(|partial| partial.fetch_commits(&missing)).ok()?;
        }
        ids.iter().all(|id| self.partial.git.has_pin(id)).then(|| self.partial.clone())
    }

    fn fetch_partial_history(&mut self, ids: &[&str]) -> Option<Git> {
        if self.unreachable.is_some() || !self.widened.is_empty() || !ids.iter().all(|id| is_full_id(id)) {
            return None;
        }
        let cut_off = fs::read_to_string(self.partial.git.folder.join("shallow")).unwrap_or_default();
        let is_here = |id: &&str| self.partial.git.has_pin(id) && !cut_off.contains(&id.to_ascii_lowercase());
        let has_history = match self.has_partial_history {
            Some(false) => false,
            Some(true) if ids.iter().all(is_here) => true,
            _ => self.change_partial(|partial| partial.fetch_history(ids)).is_ok(),
        };
        self.has_partial_history = Some(has_history);
        has_history.then(|| self.partial.git.clone())
    }

    fn change_partial(&self, fetch: impl FnOnce(&Partial) -> Result<()>) -> Result<()> {
        let _lock = cache::lock(&self.partial.git.folder)?;
        self.create(&self.partial.git.folder)?;
        fetch(&self.partial).inspect_err(|error| tracing::debug!("a fetch without files failed: {}", error.cause()))
    }

    fn commit(&mut self, revision: &str) -> Result<Commit> {
        if let Some(known) = self.commits.get(revision) {
            return known.clone();
        }
        let origin = git::without_password(&self.url);
        let commit = match self.obtain(revision) {
            Ok((git, id)) => Ok(Commit { git, id, origin, partial: None }),
            Err(error) => Err(error.file(origin)),
        };
        self.commits.insert(revision.to_owned(), commit.clone());
        commit
    }

    fn obtain(&mut self, revision: &str) -> Result<(Git, String)> {
        let _lock = match cache::lock(&self.git.folder) {
            Ok(lock) => lock,
            Err(error) => return self.already_cached(revision).ok_or(error),
        };
        self.create(&self.git.folder)?;
        if let Some(id) = self.fetch_commit(revision)? {
            return Ok((self.git.clone(), id));
        }
        if let Some(found) = self.borrow(revision) {
            return Ok(found);
        }
        Err(match self.widened.iter().find_map(|fetched| fetched.as_ref().err()) {
            Some(error) => Error::new(format!("cannot fetch commit {revision}: {}", error.cause())),
            None => Error::new(format!("it has no commit {revision}"))
                .kind(ErrorKind::MissingPin)
                .hint("check the id; the commit may be in a fork, or gone since history was rewritten"),
        })
    }

    /// What a cache that can't be written has. A branch or a tag may have moved, so it gives only ids.
    fn already_cached(&self, revision: &str) -> Option<(Git, String)> {
        let id = resolve(&self.git, revision).filter(|id| id.starts_with(&revision.to_ascii_lowercase()));
        let pinned = id.and_then(|id| self.pinned(&id));
        pinned.map(|id| (self.git.clone(), id)).or_else(|| self.borrow(revision))
    }

    fn history(&mut self, commits: &[Commit]) -> Result<Git> {
        let _lock = cache::lock(&self.git.folder)?;
        self.create(&self.git.folder)?;
        if self.widened.is_empty() {
            self.reach()?;
            self.widened.push(self.fetch_with_history(WIDER[0]));
        }
        if let Err(error) = self.widened[0].clone() {
            let cause = format!("cannot fetch its history: {}", error.cause());
            return self.view(self.lender().ok_or_else(|| Error::new(cause))?);
        }
        // What is still cut off lies on no branch.
        let cut_off = fs::read_to_string(self.git.folder.join("shallow")).unwrap_or_default();
        for commit in commits.iter().filter(|commit| cut_off.contains(&commit.id)) {
            self.fetch_with_history(&[&commit.id])?;
        }
        Ok(commits.iter().map(|commit| &commit.git).find(|git| git.borrowed.is_some()).unwrap_or(&self.git).clone())
    }

    /// A second repository with only the lender's objects and branches, since ours may be cut off at a pin.
    fn view(&self, lender: Git) -> Result<Git> {
        let view = Git { folder: format!("{}-view", self.git.folder).into(), ..lender };
        self.create(&view.folder)?;
        let listed = self.git.remote(&["ls-remote", "--refs", "--heads", "--tags", "--", &self.url], &[])?;
        let listed = String::from_utf8_lossy(&listed);
        let refs: String = listed.lines().map(|line| line.replace('\t', " ") + "\n").collect();
        let file = view.folder.join("packed-refs");
        fs::write(&file, refs).map_err(|error| Error::io("write", file, error))?;
        Ok(view)
    }

    fn create(&self, folder: &Utf8Path) -> Result<()> {
        // Only a killed fetch leaves this behind, since we hold the cache's own lock.
        let _ = fs::remove_file(folder.join("shallow.lock"));
        if folder.exists() {
            return Ok(());
        }
        let draft = Git { folder: folder.with_extension("new"), borrowed: None };
        let _ = fs::remove_dir_all(&draft.folder);
        let format = format!("--object-format={}", self.object_format);
        // Some versions of git read attributes from HEAD, so it names a branch that no fetch fills.
        draft.run(&["init", "--quiet", "--bare", "--template=", "--initial-branch=sastmark/none", &format])?;
        fs::rename(&draft.folder, folder).map_err(|error| Error::io("create", folder, error))
    }

    /// The commit's full id, once its whole tree is in the cache. A name may move, so it is looked up afresh.
    fn fetch_commit(&mut self, revision: &str) -> Result<Option<String>> {
        let is_id = is_full_id(revision);
        if is_id && let Some(id) = self.pinned(revision).or_else(|| self.pin(revision)) {
            return Ok(Some(id));
        }
        self.unreachable.clone().map_or(Ok(()), Err)?;
        if is_id {
            match self.fetch(&["--depth=1"], &[&format!("+{revision}:{}", pin_of(revision))]) {
                Ok(()) => return Ok(self.pinned(revision)),
                Err(error) if is_final(&error) => return Err(self.unreachable.insert(error).clone()),
                Err(_) => {}
            }
        }
        if self.widened.is_empty() {
            self.reach()?;
        }
        for (step, refspecs) in WIDER.into_iter().enumerate() {
            if step == self.widened.len() {
                match self.fetch_with_history(refspecs) {
                    Err(error) if is_final(&error) => return Err(self.unreachable.insert(error).clone()),
                    fetched => self.widened.push(fetched),
                }
            }
            if (is_id || self.widened[0].is_ok())
                && let Some(id) = self.pin(revision)
            {
                return Ok(Some(id));
            }
        }
        Ok(None)
    }

    /// Tells a repository that can't be reached from one that refuses a commit, and remembers it.
    fn reach(&mut self) -> Result<()> {
        self.unreachable.clone().map_or(Ok(()), Err)?;
        self.git.remote(&["ls-remote", "--", &self.url, "HEAD"], &[]).map(drop).map_err(|error| {
            let error = Error::new(format!("cannot reach the repository: {}", error.cause()))
                .hint("check the address and your git credentials, or point git's `url.<base>.insteadOf` at a copy");
            self.unreachable.insert(error).clone()
        })
    }

    fn fetch(&self, options: &[&str], refspecs: &[&str]) -> Result<()> {
        let fetch = ["fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--update-shallow"];
        self.git.remote(&[&fetch, options, &["--", &self.url], refspecs].concat(), &[]).map(drop)
    }

    fn fetch_with_history(&self, refspecs: &[&str]) -> Result<()> {
        let is_shallow = self.git.folder.join("shallow").exists();
        self.fetch(if is_shallow { &["--unshallow"] } else { &[] }, refspecs)
    }

    fn pinned(&self, id: &str) -> Option<String> {
        resolve(&self.git, &pin_of(id))
    }

    /// Marks a commit that came with another fetch as whole, if it is.
    fn pin(&self, revision: &str) -> Option<String> {
        let id = resolve(&self.git, revision)?;
        self.git.run(&["rev-list", "--quiet", "--objects", "--no-walk", &id, "--"]).ok()?;
        self.git.run(&["update-ref", &pin_of(&id), &id]).ok().map(|_| id)
    }

    /// A local copy that lacks some blobs can't be fetched from, yet may hold every file that is asked for.
    fn borrow(&self, revision: &str) -> Option<(Git, String)> {
        let git = self.lender()?;
        let id = resolve(&git, revision).filter(|id| id.starts_with(&revision.to_ascii_lowercase()))?;
        Some((git, id))
    }

    /// Reads a local copy's objects in place, under our settings and not its own.
    fn lender(&self) -> Option<Git> {
        let objects = self.git.local_objects(&self.url)?;
        Some(Git { folder: self.git.folder.clone(), borrowed: Some(objects) })
    }
}

/// Whether a wider fetch would fail in the same way, after more work.
fn is_final(error: &Error) -> bool {
    error.is(ErrorKind::Stopped) || cache::tells_of_full_disk(error.cause())
}

pub(crate) fn is_full_id(revision: &str) -> bool {
    matches!(revision.len(), 40 | 64) && revision.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn resolve(git: &Git, revision: &str) -> Option<String> {
    git.text(&["rev-parse", "--quiet", "--verify", &format!("{revision}^{{commit}}")]).ok()
}
