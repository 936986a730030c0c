//! Digests that tell whether a scanner has changed.

use std::path::Path;

use camino::{Utf8Path, Utf8PathBuf};
use indexmap::IndexMap;
use walkdir::WalkDir;

use crate::digest;
use crate::domain::secrets;
use crate::error::{Error, Result};
use crate::input::holds_results;
use crate::lanes::Hidden;
use crate::lanes::command::{Commands, is_interpreter};
use crate::lanes::environment;
use crate::store;
use crate::suite::scanner::Scanner;

/// Keys that change nothing in a scan of a whole tree.
const NOT_DIGESTED: [&str; 5] = ["description", "install", "jobs", "per_file", "anchored_paths"];

/// The scanner file's keys that have a value, so that adding a key to the format changes no digest.
pub(super) fn configuration(scanner: &Scanner) -> serde_json::Value {
    let defaults = serde_json::to_value(crate::suite::scanner::ScannerFile::default()).unwrap_or_default();
    let mut keys = serde_json::to_value(&scanner.file).unwrap_or_default();
    if let Some(keys) = keys.as_object_mut() {
        keys.retain(|key, value| defaults[key] != *value && !NOT_DIGESTED.contains(&key.as_str()));
    }
    keys
}

/// The configuration as a run folder may hold it.
pub(super) fn stored_configuration(scanner: &Scanner) -> serde_json::Value {
    let mut keys = configuration(scanner);
    for name in scanner.file.env.keys().filter(|name| scanner.is_secret(name)) {
        keys["env"][name] = format!("[{name}]").into();
    }
    clean_texts(&mut keys, scanner);
    keys
}

fn clean_texts(value: &mut serde_json::Value, scanner: &Scanner) {
    match value {
        serde_json::Value::String(text) => *text = stored_text(scanner, text),
        serde_json::Value::Array(items) => items.iter_mut().for_each(|item| clean_texts(item, scanner)),
        serde_json::Value::Object(keys) => keys.values_mut().for_each(|item| clean_texts(item, scanner)),
        _ => {}
    }
}

/// A part of the scanner file or of its commands, without secrets.
pub(super) fn stored_text(scanner: &Scanner, text: &str) -> String {
    environment::redact(scanner, secrets::without_passwords(text).into_owned())
}

/// Covers the variables of `pass_env` that are no secrets, such as a model's name. `None` if there are none.
pub(super) fn of_variables(scanner: &Scanner) -> Option<String> {
    let settings = environment::settings(scanner);
    (!settings.is_empty()).then(|| digest::of_json(&settings))
}

/// Covers the keys, the rules, the declared files, the scripts, and a program that states no version.
pub(super) fn of_scanner(scanner: &Scanner, commands: &Commands, hidden: &Hidden) -> Result<String> {
    let declared = scanner.file.files.iter().map(|path| scanner.path(path));
    // Without a version, only its bytes tell that a program has changed.
    let is_unversioned = scanner.home.is_some() && scanner.file.preset.is_none() && scanner.file.version.is_none();
    let programs =
        commands.programs.iter().filter(|it| is_unversioned && !commands.scripts.contains(it) && !is_interpreter(it));
    let roots = declared.chain(commands.scripts.iter().chain(&commands.mentioned).chain(programs).cloned());
    let rules = scanner.file.rules.is_some().then(|| rule_files(scanner, hidden));
    let mut contents = Vec::new();
    for listed in rules.into_iter().chain(roots.map(|root| files(&root, hidden))) {
        let digests = listed?.into_iter().map(|(file, within)| Ok((within, store::sha256(&file)?)));
        contents.push(digests.collect::<Result<Vec<_>>>()?);
    }
    Ok(digest::of_json(&(configuration(scanner), contents, &scanner.built_in)))
}

/// The files that `rules` names, each with its path below the folder that holds them all. A lone file has none.
pub(crate) fn rule_files(scanner: &Scanner, hidden: &Hidden) -> Result<Vec<(Utf8PathBuf, Utf8PathBuf)>> {
    let sources = scanner.rule_sources()?;
    let real = |root: &Utf8Path| root.canonicalize_utf8().map_err(|error| Error::io("read", root, error));
    let roots: Vec<Utf8PathBuf> = sources.iter().map(|source| real(&source.root)).collect::<Result<_>>()?;
    let mut ancestors = roots.first().into_iter().flat_map(|first| first.ancestors());
    let common = ancestors.find(|folder| roots.iter().all(|root| root.starts_with(folder))).unwrap_or("/".into());
    let mut found = IndexMap::new();
    for (source, root) in sources.iter().zip(&roots) {
        let mut taken = files(&source.root, hidden)?;
        taken.retain(|(_, within)| source.takes(within));
        if taken.is_empty() && source.is_glob() {
            return Err(scanner.error("rules", format!("`{}` fits no file", source.written)));
        }
        let prefix = root.strip_prefix(common).unwrap_or(root);
        found.extend(
            taken.into_iter().map(|(file, within)| (Utf8PathBuf::from_iter(prefix.iter().chain(&within)), file)),
        );
    }
    Ok(found.into_iter().map(|(within, file)| (file, within)).collect())
}

/// The files of a rule folder or the like, sorted, each with its path within it.
pub(crate) fn files(root: &Utf8Path, hidden: &Hidden) -> Result<Vec<(Utf8PathBuf, Utf8PathBuf)>> {
    let is_foreign = |path: &Path| {
        [".git", "__pycache__"].iter().any(|name| path.ends_with(name))
            || holds_results(path)
            || path.canonicalize().is_ok_and(|real| hidden.is(&real))
    };
    let walk = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
    let mut found = Vec::new();
    for entry in walk.filter_entry(|entry| entry.depth() == 0 || !is_foreign(entry.path())) {
        let entry = entry.map_err(|error| Error::io("read", root, error))?;
        if let Some(file) = Utf8Path::from_path(entry.path()).filter(|_| entry.file_type().is_file()) {
            found.push((file.to_owned(), file.strip_prefix(root).unwrap_or(file).to_owned()));
        }
    }
    Ok(found)
}
