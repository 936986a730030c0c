//! The variables that a scanner gets from this machine. All others are withheld.

use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::fs::File;
use std::io::Read;

use aho_corasick::AhoCorasick;
use camino::Utf8Path;

use crate::domain::secrets;
use crate::suite::scanner::Scanner;

/// Shorter values can't be told from ordinary text.
const MIN_PASSED_LENGTH: usize = 8;
const MIN_SECRET_LENGTH: usize = 6;
const CHUNK_BYTES: u64 = 64 << 10;

/// What version managers and runtimes need to find their own files, and where those lie under the home folder.
const TOOLCHAIN: [(&str, Option<&str>); 11] = [
    ("PYENV_ROOT", None),
    ("PYENV_VERSION", None),
    ("VIRTUAL_ENV", None),
    ("CONDA_PREFIX", None),
    ("JAVA_HOME", None),
    ("GOROOT", None),
    ("GEM_HOME", None),
    ("GEM_PATH", None),
    ("RBENV_VERSION", None),
    ("PYTHONUSERBASE", Some(".local")),
    ("RUSTUP_HOME", Some(".rustup")),
];

/// Our PATH with every entry absolute, since a relative one would run programs of the scanned code.
pub(crate) fn search_path() -> String {
    let entries = env::var("PATH").unwrap_or_else(|_| "/usr/local/bin:/usr/bin:/bin".to_owned());
    let absolute = entries.split(':').filter_map(|entry| camino::absolute_utf8(entry).ok());
    absolute.map(String::from).collect::<Vec<_>>().join(":")
}

pub(crate) fn toolchain() -> impl Iterator<Item = (String, String)> {
    TOOLCHAIN.into_iter().filter_map(|(name, default)| {
        let in_home = || Some(Utf8Path::new(&env::var("HOME").ok()?).join(default?)).filter(|it| it.is_dir());
        Some((name.to_owned(), env::var(name).ok().or_else(|| in_home().map(String::from))?))
    })
}

/// What a program of this machine needs. An image brings its own.
pub(crate) fn host(home: &Utf8Path) -> Vec<(String, String)> {
    let locale = if cfg!(target_os = "macos") { "en_US.UTF-8" } else { "C.UTF-8" };
    let fixed = [("PATH", search_path()), ("HOME", home.to_string()), ("LANG", locale.to_owned())];
    fixed.into_iter().map(|(name, value)| (name.to_owned(), value)).chain(toolchain()).collect()
}

/// The variables of `pass_env` that are set.
pub(crate) fn passed(scanner: &Scanner) -> impl Iterator<Item = (String, String)> {
    scanner.file.pass_env.iter().filter_map(|name| Some((name.clone(), env::var(name).ok()?)))
}

/// Takes passed values and secrets out of text that goes into the run folder.
pub(crate) fn redact(scanner: &Scanner, mut text: String) -> String {
    // A name is no sure sign: `DB_URL` holds a password.
    let long = passed(scanner).filter(|(_, value)| value.len() >= MIN_PASSED_LENGTH);
    let mut values: Vec<_> = long.chain(secret_values(scanner)).collect();
    // One value may be a part of another.
    values.sort_by_key(|(_, value)| std::cmp::Reverse(value.len()));
    for (name, value) in values {
        text = text.replace(&value, &format!("[{name}]"));
    }
    text
}

/// The names of the variables whose secrets a file holds.
pub(crate) fn secrets_in(scanner: &Scanner, file: &Utf8Path) -> Vec<String> {
    let (mut names, mut spellings) = (Vec::new(), Vec::new());
    for (name, value) in secret_values(scanner) {
        let in_json = serde_json::json!(value).to_string();
        spellings.extend([in_json[1..in_json.len() - 1].to_owned(), value]);
        names.extend([name.clone(), name]);
    }
    let found: BTreeSet<_> = texts_in(file, &spellings).into_iter().map(|index| &names[index]).collect();
    found.into_iter().cloned().collect()
}

/// The indexes of the texts that a file holds, from one pass over it.
fn texts_in(file: &Utf8Path, texts: &[String]) -> BTreeSet<usize> {
    let mut found = BTreeSet::new();
    let Some(longest) = texts.iter().map(String::len).max() else { return found };
    let (Ok(searcher), Ok(file)) = (AhoCorasick::new(texts), File::open(file)) else { return found };
    // The searcher's own streaming skips a match that overlaps another, and one secret may contain another.
    let mut window = Vec::new();
    while (&file).take(CHUNK_BYTES).read_to_end(&mut window).is_ok_and(|count| count > 0) {
        found.extend(searcher.find_overlapping_iter(&window).map(|hit| hit.pattern().as_usize()));
        window.drain(..window.len().saturating_sub(longest));
    }
    found
}

/// The values of the secret variables, and the passwords in the others' URLs, each with its variable's name.
fn secret_values(scanner: &Scanner) -> Vec<(String, String)> {
    let mut found = Vec::new();
    for (name, value) in passed(scanner).chain(scanner.file.env.clone()) {
        let whole = scanner.is_secret(&name).then_some(value.as_str());
        let parts = whole.into_iter().chain(secrets::passwords(&value));
        found.extend(parts.filter(|part| part.len() >= MIN_SECRET_LENGTH).map(|part| (name.clone(), part.to_owned())));
    }
    found
}

/// What a freeze holds of `pass_env`: each variable that is no secret, with its value if it is set.
pub(crate) fn settings(scanner: &Scanner) -> BTreeMap<&str, Option<String>> {
    let value = |name| env::var(name).ok().map(|value| secrets::without_passwords(&value).into_owned());
    let names = scanner.file.pass_env.iter().filter(|name| !scanner.is_secret(name));
    names.map(|name| (name.as_str(), value(name))).collect()
}
