//! The set of reserved repositories, held as digests.

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::domain::repository_name::{self, RepositoryName};
use crate::domain::target::Code;
use crate::error::{Error, Result};
use crate::input::versioned::Versioned;
use crate::input::{bounded_parse, read_text};
use crate::keys::pool;
use crate::source::is_full_id;
use crate::suite::{Declared, Request, freeze};

const VERSION: u32 = 1;

/// As JSON, it can stand in for a population that may not be opened.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Reserved {
    version: u32,
    repositories: BTreeSet<String>,
    /// Digests of owners and names alone.
    words: BTreeSet<String>,
    /// Digests of the commits that are pinned, by which a fork is told.
    #[serde(default)]
    commits: BTreeSet<String>,
    /// The files that are allowed to name the repositories, as absolute paths.
    #[serde(skip)]
    pub(super) files: BTreeSet<Utf8PathBuf>,
    /// How many of the files under `also_reserved` are missing or in no known format.
    #[serde(skip)]
    pub(crate) unread: usize,
}

impl Reserved {
    /// Reads a suite, a population, a pool or a file of digests.
    pub(crate) fn load(named: Option<&str>) -> Result<Self> {
        let mut reserved = Self { version: VERSION, ..Self::default() };
        if let Some(path) = named.map(Utf8Path::new).filter(|path| path.is_file()) {
            reserved.add_file(path)?;
        }
        if reserved.repositories.is_empty() {
            reserved = Self { version: VERSION, ..Self::default() };
            reserved.add_suite(named)?;
        }
        if reserved.repositories.is_empty() {
            return Err(Error::new("it names no repository, so there is nothing to guard")
                .file(named.unwrap_or("the suite"))
                .hint("give a population, or a file written by `sastmark guard --digests`"));
        }
        Ok(reserved)
    }

    pub(crate) fn count(&self) -> usize {
        self.repositories.len()
    }

    pub(crate) fn reserve(&mut self, address: &str) {
        if let Some(name) = RepositoryName::of(address) {
            self.repositories.insert(name.digest());
            self.words.extend(name.part_digests());
        }
    }

    pub(crate) fn has_name(&self, digest: &str) -> bool {
        self.repositories.contains(digest)
    }

    pub(crate) fn has_commit(&self, id: &str) -> bool {
        self.commits.contains(&repository_name::digest(id))
    }

    /// The digests of the reserved repositories that a text names.
    pub(crate) fn named_in(&self, text: &[u8]) -> BTreeSet<String> {
        repository_name::mentions(text).into_iter().filter(|digest| self.repositories.contains(digest)).collect()
    }

    pub(super) fn redacted(&self, path: &str) -> String {
        repository_name::redacted(path, |word| self.words.contains(&repository_name::digest(word)))
    }

    fn add_suite(&mut self, named: Option<&str>) -> Result<()> {
        // The reader's own message could quote a case.
        let suite =
            Declared::load(&Request { suite: named.map(str::to_owned), ..Request::default() }).map_err(|_| {
                Error::new("it can't be read as a suite or a population")
                    .file(named.unwrap_or("the suite"))
                    .hint("`sastmark verify` says why, and may show reserved names")
            })?;
        for target in suite.key.answers.outline().targets() {
            if let Code::Git { url, .. } = &target.code {
                self.reserve(url);
            }
        }
        suite.file.source.git.iter().for_each(|url| self.reserve(url));
        if suite.key_path.is_file() {
            self.add_file(&suite.key_path)?;
        } else if suite.key.answers.population().is_some() {
            for file in &suite.key.files {
                self.add_file(file)?;
            }
        }
        let own = suite.key.files.iter().chain(&suite.path).cloned().chain(freeze::FreezeLocation::of(&suite).files());
        self.files.extend(own.filter_map(|file| file.canonicalize_utf8().ok()));
        Ok(())
    }

    /// Takes the repositories of any TOML file, so that a draft or another tool's list can be reserved too.
    /// Gives false for a file that is neither TOML nor digests.
    fn add_file(&mut self, path: &Utf8Path) -> Result<bool> {
        let text = read_text(path)?;
        let json = serde_json::from_str::<Value>(&text).ok().filter(|json| json.get("repositories").is_some());
        if let Some(json) = &json {
            Versioned::up_to(VERSION).check_value(json).map_err(|error| error.file(path))?;
        }
        if let Some(digests) = json.and_then(|json| Self::deserialize(json).ok()) {
            self.repositories.extend(digests.repositories);
            self.words.extend(digests.words);
            self.commits.extend(digests.commits);
            return Ok(true);
        }
        let whole = path.canonicalize_utf8().map_err(|error| Error::io("read", path, error))?;
        let Ok(table) = bounded_parse::toml::<toml::Table>(&text) else { return Ok(false) };
        self.files.extend(freeze::FreezeLocation::beside(&whole).files());
        if !self.files.insert(whole) {
            return Ok(true);
        }
        self.add_table(&table);
        if pool::is_pool(&text) {
            self.add_pool(path)?;
        }
        let others = table.get("also_reserved").and_then(toml::Value::as_array).into_iter().flatten();
        for other in others.filter_map(toml::Value::as_str).map(|other| path.with_file_name("").join(other)) {
            self.unread += usize::from(!(other.is_file() && self.add_file(&other)?));
        }
        Ok(true)
    }

    /// With every slice, and with the repositories behind its pointers.
    fn add_pool(&mut self, path: &Utf8Path) -> Result<()> {
        for origin in pool::read(path)?.repositories.into_iter().filter_map(|repository| repository.origin) {
            [&origin.url].into_iter().chain(&origin.name).for_each(|address| self.reserve(address));
            self.commits.extend(origin.commits.iter().flatten().map(|id| repository_name::digest(&id.to_lowercase())));
        }
        // The files beside the private one name repositories too, whether or not it exists.
        let private = pool::file::private_path(path);
        self.files.extend(private.parent().and_then(|folder| folder.canonicalize_utf8().ok()));
        Ok(())
    }

    fn add_table(&mut self, table: &toml::Table) {
        for (key, value) in table {
            for value in value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice) {
                match value {
                    toml::Value::String(address) if key == "repo" || key == "repository" => self.reserve(address),
                    toml::Value::String(id) if is_full_id(id) => {
                        self.commits.insert(repository_name::digest(&id.to_lowercase()));
                    }
                    toml::Value::Table(inner) => self.add_table(inner),
                    _ => {}
                }
            }
        }
    }
}
