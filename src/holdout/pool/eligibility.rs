//! Which repositories development has touched: those that a used source names, their forks, and the reserved ones.

use std::collections::BTreeSet;
use std::fs;
use std::io::Read;

use camino::{Utf8Path, Utf8PathBuf};
use flate2::read::MultiGzDecoder;
use regex::Regex;
use serde_json::json;
use walkdir::WalkDir;

use super::row::ExclusionReason;
use crate::domain::repository_name::{RepositoryName, mentions};
use crate::domain::words::counted;
use crate::error::{Error, Result};
use crate::holdout::guard::Reserved;
use crate::keys::pool::{self, file::canonical_digest};
use crate::parallel;
use crate::source::{History, Sources};

#[derive(Default)]
pub(super) struct Touched {
    /// The digest of every `owner/name` that a used source could be naming.
    names: BTreeSet<String>,
    /// The commits that used sources name, and the root commits of their repositories.
    commits: BTreeSet<String>,
    /// The used repositories that git can be asked for.
    pub(super) addresses: BTreeSet<String>,
    /// Those of them that git could not reach.
    pub(super) unreached: Vec<String>,
    reserved: Vec<Reserved>,
}

struct Patterns {
    commit: Regex,
    on_a_forge: Regex,
    /// The value of a key that holds a repository, or a line with one word.
    address: Regex,
}

impl Touched {
    pub(super) fn gather(used: &[Utf8PathBuf], reserved: &[Utf8PathBuf], sources: &Sources) -> Result<Self> {
        let (mut touched, patterns) = (Self::default(), Patterns::new().map_err(Error::new)?);
        for path in reserved {
            let reserved = Reserved::load(Some(path.as_str()))?;
            if reserved.unread > 0 {
                let cause = format!("cannot read {} under `also_reserved`", counted(reserved.unread, "file"));
                return Err(Error::new(cause).file(path).hint("eligibility needs every one of them"));
            }
            touched.reserved.push(reserved);
        }
        for path in used {
            let mut own = Self::default();
            own.read_tree(path, &patterns)?;
            if own.names.is_empty() && own.commits.is_empty() && own.addresses.is_empty() {
                return Err(Error::new("it names no repository, so it would exclude nothing")
                    .file(path)
                    .hint("a file written by `sastmark guard --digests` goes after --reserved"));
            }
            touched.names.extend(own.names);
            touched.commits.extend(own.commits);
            touched.addresses.extend(own.addresses);
        }
        let roots_of = |url: &String| (url.clone(), sources.history(url, &[]).and_then(|it| roots(&it, &[])));
        let found: Vec<_> = parallel::map(touched.addresses.iter(), roots_of).collect();
        for (url, roots) in found {
            touched.names.extend(RepositoryName::of(&url).map(|name| name.digest()));
            match roots {
                Ok(roots) => touched.commits.extend(roots),
                Err(_) => touched.unreached.push(url),
            }
        }
        Ok(touched)
    }

    /// Changes with anything that could change a repository's eligibility.
    pub(super) fn digest(&self) -> String {
        canonical_digest(json!([self.names, self.commits, self.reserved]))
    }

    pub(super) fn reserved(&self) -> usize {
        self.reserved.iter().map(Reserved::count).sum()
    }

    /// Needs no fetch.
    pub(super) fn by_name(&self, url: &str) -> Option<ExclusionReason> {
        let digest = RepositoryName::of(url)?.digest();
        if self.reserved.iter().any(|reserved| reserved.has_name(&digest)) {
            return Some(ExclusionReason::Reserved);
        }
        self.names.contains(&digest).then_some(ExclusionReason::Used)
    }

    pub(super) fn by_history(&self, history: &History, fix: &str) -> Result<Option<ExclusionReason>> {
        let commits = history.git(&["rev-list", "--branches", "--tags", fix, "--"])?;
        if self.reserved.iter().any(|reserved| commits.lines().any(|id| reserved.has_commit(id))) {
            return Ok(Some(ExclusionReason::Reserved));
        }
        Ok(commits.lines().any(|id| self.commits.contains(id)).then_some(ExclusionReason::ForkOfUsed))
    }

    fn read_tree(&mut self, root: &Utf8Path, patterns: &Patterns) -> Result<()> {
        let mut walk = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
        while let Some(entry) = walk.next() {
            let entry = entry.map_err(|error| Error::io("read", root, error))?;
            let path = Utf8Path::from_path(entry.path())
                .ok_or_else(|| Error::new("its name isn't UTF-8").file(entry.path().display()).hint("rename it"))?;
            if entry.file_type().is_file() {
                self.read_file(path, patterns)?;
            } else if let Some(clone) = local_repository(path).filter(|_| path.join("objects").is_dir()) {
                // Of git's own folder, only the configuration tells anything: where the clone came from.
                self.addresses.insert(clone);
                self.read_file(&path.join("config"), patterns)?;
                walk.skip_current_dir();
            }
        }
        Ok(())
    }

    fn read_file(&mut self, path: &Utf8Path, patterns: &Patterns) -> Result<()> {
        let mut bytes = fs::read(path).map_err(|error| Error::io("read", path, error))?;
        if bytes.starts_with(&[0x1f, 0x8b, 0x08]) {
            let packed = std::mem::take(&mut bytes);
            MultiGzDecoder::new(&packed[..])
                .read_to_end(&mut bytes)
                .map_err(|error| Error::io("unpack", path, error))?;
        } else if bytes.starts_with(b"PK\x03\x04") && path.extension() == Some("zip") {
            return Err(Error::new("the names in a zip archive can't be read").file(path).hint("unpack it"));
        }
        self.names.extend(mentions(&bytes));
        // Without its zero bytes, UTF-16 reads as ASCII.
        let text = String::from_utf8_lossy(&bytes).replace(['\0', '\u{feff}', '\u{fffd}'], "").replace("\\/", "/");
        if path.extension() == Some("toml") && pool::is_pool(&text) {
            let origins = pool::read(path)?.repositories.into_iter().filter_map(|repository| repository.origin);
            self.addresses.extend(origins.map(|origin| origin.url));
        }
        self.commits.extend(patterns.commit.find_iter(&text).map(|id| id.as_str().to_lowercase()));
        for parts in patterns.on_a_forge.captures_iter(&text).filter(|parts| &parts[2] != "advisories") {
            let name = parts[3].trim_end_matches('.').trim_end_matches(".git");
            self.addresses.insert(format!("https://{}/{}/{name}", parts[1].to_lowercase(), &parts[2]));
        }
        for parts in patterns.address.captures_iter(&text) {
            let Some(address) = parts.get(1).or(parts.get(2)).map(|it| it.as_str()) else { continue };
            let is_remote = address.contains("://") && parts.get(1).is_some() || address.ends_with(".git");
            let local = address.strip_prefix("file://").unwrap_or(address);
            let local = local_repository(&path.with_file_name("").join(local)).filter(|_| address.len() > 2);
            let remote = is_remote && address.contains(':') && !patterns.on_a_forge.is_match(address);
            self.addresses.extend(local.or_else(|| remote.then(|| address.to_owned())));
        }
        Ok(())
    }
}

impl Patterns {
    fn new() -> Result<Self, regex::Error> {
        Ok(Self {
            commit: Regex::new(r"(?-u:\b)[0-9a-fA-F]{40}(?:[0-9a-fA-F]{24})?(?-u:\b)")?,
            on_a_forge: Regex::new(
                r"((?i:github\.com|gitlab\.com|bitbucket\.org|codeberg\.org))[/:]([A-Za-z0-9_.-]+)/([A-Za-z0-9_.-]+)",
            )?,
            address: Regex::new(r#"(?mR)(?-u:\b)(?:repo|repository|git)"?(?: *= *|: +|:")"?([^"'\s,]+)|^(\S+)$"#)?,
        })
    }
}

/// The absolute path of a clone or of a bare repository.
fn local_repository(path: &Utf8Path) -> Option<String> {
    let is_repository = path.join(".git").exists() || path.join("HEAD").is_file() && path.join("objects").is_dir();
    is_repository.then(|| path.canonicalize_utf8().ok()).flatten().map(String::from)
}

/// The commits without a parent, which a fork shares with its origin.
pub(super) fn roots(history: &History, tips: &[&str]) -> Result<Vec<String>> {
    let list = ["rev-list", "--max-parents=0", "--branches", "--tags"];
    Ok(history.git(&[&list[..], tips, &["--"]].concat())?.lines().map(str::to_owned).collect())
}
