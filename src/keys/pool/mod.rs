//! The pool: the key of the `pushes` protocol, with its freeze record and its private rows.

pub(crate) mod file;
mod row;

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

use self::file::{PoolDocument, RepositoryRow};
use super::{Document, KeyFormat};
use crate::domain::key::Answers;
use crate::domain::pool::{Pool, Repository};
use crate::domain::words::counted;
use crate::error::{Error, Result};
use crate::input::bounded_parse;
use crate::input::bounded_parse::SizeBudget;
use crate::input::read_text;
use crate::input::versioned::Versioned;

const VERSION: u32 = 1;

pub(super) struct PoolFile;

impl KeyFormat for PoolFile {
    fn name(&self) -> &'static str {
        "pool"
    }

    fn description(&self) -> &'static str {
        "repositories as TOML, each with vulnerable and ordinary changes to replay"
    }

    fn claims(&self, document: &Document) -> bool {
        document.opens_table("[[repository]]")
    }

    fn read(&self, document: &Document) -> Result<Answers> {
        let (pool, files) = load(document.path, &document.text)?;
        document.companions.borrow_mut().extend(files);
        Ok(Answers::Pushes(pool))
    }
}

/// The private repositories as a run folder keeps them: enough to score, and nothing that names them.
#[derive(Serialize, Deserialize)]
struct RedactedRows {
    version: u32,
    repositories: Vec<Repository>,
}

#[derive(Deserialize)]
struct FreezeRecord {
    freeze_digest: String,
}

/// A whole pool, with every slice. One that was edited, or whose private file is missing, is refused.
pub(crate) fn read(path: &Utf8Path) -> Result<Pool> {
    load(path, &read_text(path)?).map(|(pool, _)| pool).map_err(|error| error.file(path))
}

/// The pool, and the further files that a run folder may keep.
fn load(path: &Utf8Path, text: &str) -> Result<(Pool, Vec<Utf8PathBuf>)> {
    let (table, file) = parse(text)?;
    if file.repository.is_empty() {
        return Err(Error::new("the pool has no repository").hint("build one with `sastmark pool build`"));
    }
    let hidden = Hidden::read(path, &file.repository)?;
    let mut pool = Pool { freeze_digest: file::freeze_digest(&table), ..Pool::default() };
    let record = Some(file::freeze_record_path(path, file.pool.as_deref())).filter(|record| record.exists());
    match &record {
        Some(record) => check_frozen(record, &pool.freeze_digest)?,
        None => pool.exploratory.push("no freeze record lies beside the pool, so an edit would go unseen".into()),
    }
    if let Some(status) = file.status.filter(|status| status != "frozen") {
        pool.exploratory.push(format!("the pool's status is `{status}`, not `frozen`"));
    }
    pool.exploratory.extend(file.exploratory);
    let (folder, mut ids) = (path.parent().unwrap_or(Utf8Path::new("")), BTreeSet::new());
    for row in &file.repository {
        let checked = check_id(&row.id, &mut ids)
            .and_then(|()| if row.private { hidden.resolve(row, path) } else { row::check(row, row, folder) });
        pool.repositories.push(checked.map_err(|error| error.place(format!("repository {:?}", row.id)))?);
    }
    check_slices(&pool)?;
    Ok((pool, record.into_iter().collect()))
}

/// The file alone, with no check: a pointer stays a pointer.
pub(crate) fn parse(text: &str) -> Result<(toml::Table, PoolDocument)> {
    let document = Versioned::up_to(VERSION).under("schema_version").toml_document(text)?;
    let table: toml::Table = document.clone().read()?;
    let file: PoolDocument = document.read()?;
    let mut budget = SizeBudget::default();
    file.repository.iter().try_for_each(|row| budget.take(row.copied_bytes()))?;
    Ok((table, file))
}

/// As against another list that has `[[repository]]` rows.
pub(crate) fn is_pool(text: &str) -> bool {
    let is_its_row = |row: &RepositoryRow| row.private || !row.changes.is_empty();
    bounded_parse::toml(text).is_ok_and(|file: PoolDocument| file.repository.iter().any(is_its_row))
}

/// The name and the content of what a run folder keeps in place of the private file; none if all is public.
pub(crate) fn redacted_copy(path: &Utf8Path, pool: &Pool) -> Option<(String, String)> {
    let repositories: Vec<_> = pool.repositories.iter().filter(|it| it.is_private).cloned().collect();
    let name = file::redacted_path(path).file_name().filter(|_| !repositories.is_empty())?.to_owned();
    Some((name, format!("{:#}\n", serde_json::json!(RedactedRows { version: VERSION, repositories }))))
}

fn check_frozen(record: &Utf8Path, digest: &str) -> Result<()> {
    let frozen: FreezeRecord = Versioned::up_to(VERSION).json_file(record)?;
    if frozen.freeze_digest.eq_ignore_ascii_case(digest) {
        return Ok(());
    }
    let cause = format!("its freeze digest is {digest}, but {record} has {}", frozen.freeze_digest);
    Err(Error::new(format!("the pool was edited after it was frozen: {cause}"))
        .hint("restore it; a correction is a new pool"))
}

/// Ids name folders, and some file systems ignore case.
fn check_id(id: &str, taken: &mut BTreeSet<String>) -> Result<()> {
    if id.is_empty() || id.starts_with('.') || id.contains(['/', '\\']) || id.contains(char::is_control) {
        return Err(Error::new("the id can't name a folder").hint("give one without slashes"));
    }
    if !taken.insert(id.to_lowercase()) {
        return Err(Error::new("an earlier repository has this id").hint("give each its own"));
    }
    Ok(())
}

/// A repository in two slices would carry what one slice taught into the other.
fn check_slices(pool: &Pool) -> Result<()> {
    let mut homes = std::collections::BTreeMap::new();
    for (repository, origin) in pool.repositories.iter().filter_map(|it| Some((it, it.origin.as_ref()?))) {
        if let Some(other) = homes.insert(&origin.url, repository).filter(|other| other.slice != repository.slice) {
            return Err(Error::new(format!("it has the address of {:?}, which is in another slice", other.id))
                .place(format!("repository {:?}", repository.id))
                .hint("slices must share no repository"));
        }
    }
    Ok(())
}

/// What lies behind the pointers.
enum Hidden {
    Rows(Vec<RepositoryRow>),
    Redacted(Vec<Repository>),
}

impl Hidden {
    fn read(pool: &Utf8Path, rows: &[RepositoryRow]) -> Result<Self> {
        let (private, redacted) = (file::private_path(pool), file::redacted_path(pool));
        let pointers = rows.iter().filter(|row| row.private).count();
        if pointers == 0 {
            Ok(Self::Rows(Vec::new()))
        } else if private.exists() {
            let (_, file) = parse(&read_text(&private)?).map_err(|error| error.file(&private))?;
            Ok(Self::Rows(file.repository))
        } else if redacted.exists() {
            Ok(Self::Redacted(Versioned::up_to(VERSION).json_file::<RedactedRows>(&redacted)?.repositories))
        } else {
            Err(Error::new(format!(
                "the private file is missing, and {pool} points into it in {}",
                counted(pointers, "row")
            ))
            .file(private)
            .hint("it is kept out of git, so copy it from where the pool was built"))
        }
    }

    fn resolve(&self, pointer: &RepositoryRow, pool: &Utf8Path) -> Result<Repository> {
        let (found, file) = match self {
            Self::Rows(rows) => {
                let row = rows.iter().find(|row| row.id == pointer.id);
                let folder = pool.parent().unwrap_or(Utf8Path::new(""));
                (row.map(|row| row::check(pointer, row, folder)), file::private_path(pool))
            }
            Self::Redacted(all) => {
                (all.iter().find(|it| *it.id == pointer.id).cloned().map(Ok), file::redacted_path(pool))
            }
        };
        let missing =
            || Err(Error::new("the private file lacks it").hint("copy the one that was built with this pool"));
        found.unwrap_or_else(missing).map_err(|error| error.file(file))
    }
}
