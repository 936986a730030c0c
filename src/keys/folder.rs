//! A folder of keys, one for each target: `<target>.<ext>`, or `<target>/<key file>`.
//! Population files name their own targets, so a folder of them is one population.

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};

use crate::domain::entry::TargetKey;
use crate::domain::key::{Answers, Key};
use crate::domain::paths::report_stem;
use crate::domain::population::FixCase;
use crate::domain::scorecard::Notice;
use crate::error::{Error, Result};
use crate::parallel;

/// What a key file's name starts with, where its folder holds other files too.
const KEY_NAMES: [&str; 6] = ["ground-truth.", "truth.", "manifest.", "expected", "baseline", "key."];
const EXTENSIONS: [&str; 10] = ["xlsx", "fpr", "json", "jsonl", "sarif", "csv", "tsv", "toml", "xml", "gz"];

type ReadFile<'a> = &'a (dyn Fn(&Utf8Path) -> Result<Key> + Sync);

pub(super) fn read(folder: &Utf8Path, read_file: ReadFile) -> Result<Key> {
    let files = key_files(folder)?;
    if let Some([(target, _), _]) = files.array_windows().find(|[(one, _), (other, _)]| one == other) {
        return Err(Error::new(format!("two keys are for the target `{target}`"))
            .file(folder)
            .hint("keep one of them"));
    }
    let keys = parallel::map(files, |(target, file)| read_file(&file).map(|key| (target, key)));
    let keys: Vec<(String, Key)> = keys.collect::<Result<_>>()?;
    let Some((_, first)) = keys.first() else {
        return Err(Error::new("this folder holds no sastmark.toml and no key").file(folder).hint(
            "lay keys out as <target>.<ext> or <target>/<key file>, in any format but Markdown, or run `sastmark init`",
        ));
    };
    let (format, protocol) = (first.format, first.answers.protocol());
    let mut whole =
        Key { format, sha256: String::new(), files: Vec::new(), notices: Vec::new(), answers: first.answers.clone() };
    let mut all: Vec<TargetKey> = Vec::new();
    let mut cases: Vec<FixCase> = Vec::new();
    let mut ids = BTreeSet::new();
    for (target, key) in keys {
        let own = key.answers.protocol();
        let file = key.files.first().map_or(folder, Utf8PathBuf::as_path);
        match key.answers {
            Answers::Labelled(target_keys) | Answers::Baseline(target_keys)
                if own == protocol && target_keys.len() == 1 =>
            {
                all.extend(
                    target_keys.into_iter().map(|target_key| TargetKey { target: target.clone(), ..target_key }),
                );
            }
            Answers::Fixes(population) if own == protocol => {
                add_new_ids(&mut ids, &population.cases).map_err(|error| error.file(file))?;
                cases.extend(population.cases);
            }
            Answers::Labelled(_)
            | Answers::Baseline(_)
            | Answers::Chain(_)
            | Answers::Hunt(_)
            | Answers::Fixes(_)
            | Answers::Pushes(_)
            | Answers::Survey(_) => {
                return Err(Error::new(format!(
                    "the `{}` key of `{target}` can't be scored together with this folder's others",
                    own.name()
                ))
                .file(folder)
                .hint(
                    "name that key's file; a folder holds only labelled keys, only baseline keys or only populations; a key there has one target",
                ));
            }
        }
        whole.files.extend(key.files);
        whole.notices.extend(key.notices);
    }
    match &mut whole.answers {
        Answers::Labelled(target_keys) | Answers::Baseline(target_keys) => *target_keys = all,
        Answers::Fixes(population) => population.cases = cases,
        Answers::Chain(_) | Answers::Hunt(_) | Answers::Pushes(_) | Answers::Survey(_) => {}
    }
    whole.notices.dedup();
    whole.notices.extend(skipped_markdown(folder, &whole.files, read_file)?);
    whole.sha256 = super::digest(&whole.files, folder)?;
    Ok(whole)
}

/// A folder's Markdown files are mostly its documents, so none is read as a key. One that would do as a key is named.
fn skipped_markdown(folder: &Utf8Path, keys: &[Utf8PathBuf], read_file: ReadFile) -> Result<Option<Notice>> {
    let folders_with_a_key: BTreeSet<&Utf8Path> = keys.iter().filter_map(|key| key.parent()).collect();
    let mut files = Vec::new();
    for entry in entries(folder)? {
        if !entry.is_dir() {
            files.push(entry);
        } else if !folders_with_a_key.contains(entry.as_path()) {
            files.extend(entries(&entry)?);
        }
    }
    let is_markdown = |file: &&Utf8PathBuf| file.extension().is_some_and(|it| it.eq_ignore_ascii_case("md"));
    let skipped = files.iter().filter(is_markdown).find(|file| read_file(file).is_ok());
    Ok(skipped.map(|file| {
        let name = file.strip_prefix(folder).unwrap_or(file);
        Notice::warning(format!(
            "`{name}` looks like a key, but a folder's Markdown files are skipped. To score it, save its table as CSV"
        ))
    }))
}

/// Ids name folders, and some file systems ignore case.
fn add_new_ids(taken: &mut BTreeSet<String>, added: &[FixCase]) -> Result<()> {
    match added.iter().find(|case| !taken.insert(case.id.to_lowercase())) {
        Some(case) => Err(Error::new(format!("an earlier file has a case with the id {:?}", &*case.id))
            .hint("give each case its own")),
        None => Ok(()),
    }
}

/// In the order of their targets.
fn key_files(folder: &Utf8Path) -> Result<Vec<(String, Utf8PathBuf)>> {
    let mut found = Vec::new();
    for entry in entries(folder)? {
        let name = entry.file_name().unwrap_or_default();
        if entry.is_dir() {
            found.extend(key_in(&entry)?.map(|file| (name.to_owned(), file)));
        } else if may_be_key(&entry) {
            found.push((report_stem(name).to_owned(), entry.clone()));
        }
    }
    found.sort_by(|(a, _), (b, _)| a.cmp(b));
    Ok(found)
}

fn key_in(target: &Utf8Path) -> Result<Option<Utf8PathBuf>> {
    let mut files: Vec<Utf8PathBuf> =
        entries(target)?.into_iter().filter(|file| file.is_file() && may_be_key(file)).collect();
    let is_named_so =
        |file: &Utf8PathBuf| KEY_NAMES.iter().any(|start| file.file_name().is_some_and(|name| name.starts_with(start)));
    if files.iter().any(is_named_so) {
        files.retain(is_named_so);
    }
    match files.as_slice() {
        [first, second, ..] => Err(Error::new(format!("both `{first}` and `{second}` could be this target's key"))
            .file(target)
            .hint("name the key `key.<ext>`, `truth.sarif` or `ground-truth.json`, and nothing else so")),
        _ => Ok(files.pop()),
    }
}

fn may_be_key(file: &Utf8Path) -> bool {
    file.extension().is_some_and(|extension| EXTENSIONS.contains(&extension.to_lowercase().as_str()))
}

/// In order, and without hidden ones.
fn entries(folder: &Utf8Path) -> Result<Vec<Utf8PathBuf>> {
    let listing = folder.read_dir_utf8().and_then(Iterator::collect::<std::io::Result<Vec<_>>>);
    let listing = listing.map_err(|error| Error::io("read", folder, error))?;
    let mut paths: Vec<_> = listing
        .into_iter()
        .filter(|entry| !entry.file_name().starts_with('.'))
        .map(|entry| entry.into_path())
        .collect();
    paths.sort_unstable_by(|a, b| a.as_str().cmp(b.as_str()));
    Ok(paths)
}
