//! Runs the `git` program: without prompts or hooks, and with no text from a key taken as a command.

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Output, Stdio};

use camino::{Utf8Path, Utf8PathBuf};
use rustix::process::Signal;

use super::{cache, download};
use crate::error::{Error, ErrorKind, Result};
use crate::program;

/// A hook that runs sastmark sets these, and they would turn git to the hook's repository, or change its output.
const INHERITED: [&str; 10] = [
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_DIFF_OPTS",
    "GIT_GRAFT_FILE",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_QUARANTINE_PATH",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
];

const SETTINGS: [&str; 11] = [
    "core.attributesFile=/dev/null",
    "core.hooksPath=/dev/null",
    "protocol.ext.allow=never",
    // Version 2 lets a client ask for any commit by its id.
    "protocol.version=2",
    // Other processes read the cache without a lock, so nothing may be repacked or pruned.
    "gc.auto=0",
    "maintenance.auto=false",
    "fetch.prune=false",
    "fetch.unpackLimit=1",
    // Each pin is then a file, which shows without a start of git.
    "init.defaultRefFormat=files",
    // A connection that has stalled for two minutes fails.
    "http.lowSpeedLimit=1",
    "http.lowSpeedTime=120",
];

pub(super) const BRANCHES_AND_TAGS: &[&str] = &["+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"];

/// It comes after the user's own helpers, as git's own call of GIT_ASKPASS does.
const ASKPASS_HELPER: &str = r#"credential.helper=!eval "$SASTMARK_HELPER"; credential"#;

/// A bare repository in the cache.
#[derive(Debug, Clone)]
pub(super) struct Git {
    pub(super) folder: Utf8PathBuf,
    /// The objects of a local repository that are read where they lie.
    pub(super) borrowed: Option<Utf8PathBuf>,
}

impl Git {
    pub(super) fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new("git");
        command
            .args(SETTINGS.iter().flat_map(|setting| ["-c", setting]))
            .args(["--no-replace-objects", "--literal-pathspecs"])
            .args(args);
        for variable in INHERITED {
            command.env_remove(variable);
        }
        command.envs(self.borrowed.iter().map(|objects| ("GIT_ALTERNATE_OBJECT_DIRECTORIES", objects)));
        command.env("GIT_DIR", &self.folder).env("LC_ALL", "C").stdin(Stdio::null());
        command.env("GIT_TERMINAL_PROMPT", "0").env("GCM_INTERACTIVE", "never");
        // ssh would ask on the terminal. This keeps the user's own ssh command, which BatchMode would replace.
        command.env("SSH_ASKPASS", "false").env("SSH_ASKPASS_REQUIRE", "force");
        command
    }

    /// Standard output, if git succeeds.
    pub(super) fn run(&self, args: &[&str]) -> Result<Vec<u8>> {
        self.run_with_input(args, &[])
    }

    pub(super) fn run_with_input(&self, args: &[&str], input: &[u8]) -> Result<Vec<u8>> {
        let output = program::output(&mut self.command(args), input).map_err(cannot_start)?;
        if output.status.success() { Ok(output.stdout) } else { Err(failure(&output)) }
    }

    /// As [`Self::run`], for a command that reaches another repository. The caller holds the cache entry's lock.
    pub(super) fn remote(&self, args: &[&str], input: &[u8]) -> Result<Vec<u8>> {
        let mut command = self.command(&[&["-c", ASKPASS_HELPER], args].concat());
        command.env("SASTMARK_HELPER", include_str!("askpass.sh")).env("GIT_ASKPASS", "");
        command.envs(std::env::var_os("GIT_ASKPASS").map(|program| ("SASTMARK_ASKPASS", program)));
        let output = download::output(&mut command, input, Some(&self.folder.join("objects/pack/tmp_")));
        let output = output.map_err(|error| match error.kind() {
            io::ErrorKind::Interrupted => Error::new(error).kind(ErrorKind::Stopped),
            _ => cannot_start(error),
        })?;
        if output.status.signal() == Some(Signal::TERM.as_raw()) {
            return Err(Error::new("git was ended; it waits at most 10 seconds for GIT_ASKPASS to give a password")
                .kind(ErrorKind::Stopped)
                .hint("store the credential in a git credential helper"));
        }
        if output.status.success() { Ok(output.stdout) } else { Err(cache::note_if_full(failure(&output))) }
    }

    pub(super) fn text(&self, args: &[&str]) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.run(args)?).trim_end().to_owned())
    }

    pub(super) fn commit_time(&self, id: &str) -> Result<Option<jiff::Timestamp>> {
        // Unlike `log`, this prints no signature, whatever the user's settings say.
        let seconds = self.text(&["rev-list", "--no-commit-header", "--format=%ct", "--max-count=1", id, "--"])?;
        Ok(seconds.trim().parse().ok().and_then(|seconds| jiff::Timestamp::from_second(seconds).ok()))
    }

    pub(super) fn has_pin(&self, id: &str) -> bool {
        self.folder.join(pin_of(id)).is_file()
    }

    /// The folder of a remote's objects, if the user's settings lead its URL to a repository on this machine.
    pub(super) fn local_objects(&self, url: &str) -> Option<Utf8PathBuf> {
        let address = self.text(&["ls-remote", "--get-url", "--", url]).ok()?;
        let path = Utf8Path::new(address.strip_prefix("file://").unwrap_or(&address));
        let places = [path.join(".git/objects"), path.join("objects"), format!("{path}.git/objects").into()];
        places.iter().find_map(|objects| objects.canonicalize_utf8().ok())
    }
}

/// The ref that says that a commit's fetch has ended.
pub(super) fn pin_of(id: &str) -> String {
    format!("refs/pins/{}", id.to_ascii_lowercase())
}

pub(super) fn cannot_start(error: io::Error) -> Error {
    Error::new(format!("cannot run git: {error}")).hint("install git, and put it on the PATH")
}

/// The first thing that git complained of.
pub(super) fn failure(output: &Output) -> Error {
    let said = String::from_utf8_lossy(&output.stderr);
    let is_noise = |line: &&str| line.is_empty() || line.contains("askpass") || line.starts_with("warning:");
    let lines = || said.lines().map(str::trim);
    let full_disk = lines().find(|line| cache::tells_of_full_disk(line) && !line.starts_with("remote:"));
    match full_disk.or_else(|| lines().find(|line| !is_noise(line))) {
        Some(line) => Error::new(line.trim_start_matches("fatal: ").replace(char::is_control, " ")),
        None => Error::new(format!("git ended with {}", output.status)),
    }
}

/// Accepts only a path, `host:path`, or a URL in one of git's own protocols.
pub(crate) fn check_url(url: &str) -> Result<()> {
    let is_scheme = |text: &str| text.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '+' | '-' | '.'));
    let address = match url.split_once(':').filter(|(scheme, _)| is_scheme(scheme)) {
        Some((_, rest)) if rest.starts_with(':') => None,
        Some(("https" | "http" | "ssh" | "git" | "file", rest)) => Some(rest.trim_start_matches("//")),
        Some((_, rest)) if rest.starts_with("//") => None,
        _ => Some(url),
    };
    match address {
        Some(address) if !address.is_empty() && !address.starts_with('-') && !url.contains(char::is_control) => Ok(()),
        _ => Err(Error::new(format!("{:?} is not the address of a git repository", without_password(url)))
            .hint("give a path, or an https, http, ssh, git or file URL")),
    }
}

/// Accepts only a commit's id, or a plain name of a tag or a branch.
pub(crate) fn check_revision(revision: &str) -> Result<()> {
    let is_plain = revision.chars().all(|c| c.is_alphanumeric() || matches!(c, '.' | '_' | '-' | '/' | '+' | '@'));
    if is_plain && revision.starts_with(char::is_alphanumeric) && !revision.contains("..") {
        return Ok(());
    }
    Err(Error::new(format!("{revision:?} is not a commit")).hint("give the commit's full id"))
}

/// The URL as messages show it, since they are kept in run folders.
pub(crate) fn without_password(url: &str) -> String {
    let Some((scheme, rest)) = url.split_once("://") else { return url.to_owned() };
    let host = rest.split('/').next().and_then(|authority| authority.rfind('@')).map_or(0, |at| at + 1);
    format!("{scheme}://{}", &rest[host..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_addresses_pass_as_urls() {
        for url in ["https://a.test/b", "git@a.test:b/c.git", "a.test:b", "ssh://[::1]/b", "../b", "/a::b", "file:///b"]
        {
            assert_eq!(check_url(url), Ok(()), "{url}");
        }
        for url in ["", "-u", "--upload-pack=x", "ext::sh -c x", "::x", "fd::1", "x://b", "ssh://-oX=y/b", "a\nb"] {
            assert!(check_url(url).is_err(), "{url}");
        }
    }

    #[test]
    fn only_ids_and_names_pass_as_revisions() {
        for revision in ["7cf0674b", "v1.2.0", "release/1.x"] {
            assert_eq!(check_revision(revision), Ok(()), "{revision}");
        }
        for revision in ["", "--all", "+a", "a:b", "a..b", "a b", "a\n", "HEAD^", "a@{1}", "*"] {
            assert!(check_revision(revision).is_err(), "{revision}");
        }
    }

    #[test]
    fn messages_show_no_password() {
        assert_eq!(without_password("https://me:p@ss@a.test/b@c"), "https://a.test/b@c");
        assert_eq!(without_password("git@a.test:b"), "git@a.test:b");
    }
}
