//! A suite whose key is the comments in its own code.

use camino::{Utf8Path, Utf8PathBuf};
use tempfile::TempDir;

use super::Request;
use super::file::SuiteFile;
use crate::domain::metric::names::count;
use crate::domain::settings::{Bounds, Settings};
use crate::domain::target::{Code, Target};
use crate::error::{Error, Result};
use crate::keys;
use crate::source::{self, RuleTests, Sources};

/// What `--annotations` makes of a command's argument: the folder, or a suite file whose `key` names it.
pub(super) fn suite_of(request: &Request) -> Result<(Option<Utf8PathBuf>, SuiteFile)> {
    let named = Utf8Path::new(request.suite.as_deref().unwrap_or("."));
    let (path, mut file) = if named.is_file() && SuiteFile::is_one(named) {
        (Some(named.to_owned()), SuiteFile::read(named)?)
    } else {
        (None, SuiteFile::for_key(named.as_str()))
    };
    file.annotations = true;
    Ok((path, file))
}

/// Writes the key of the folder that `file.key` names, and makes that folder the suite's code.
pub(super) fn write_key(file: &mut SuiteFile, root: &Utf8Path, scratch: &mut Vec<TempDir>) -> Result<Utf8PathBuf> {
    let folder = root.join(&file.key);
    if file.key_source.is_some()
        || file.source.git.is_some()
        || file.source.path.as_ref().is_some_and(|it| *it != file.key)
    {
        return Err(Error::new("annotations are read from the folder that `key` names, which is also the code")
            .place("`annotations`")
            .hint("leave out `key_source`, and `path` and `git` under [source]"));
    }
    if !folder.is_dir() {
        return Err(Error::new("annotations are read from a folder, and this is none")
            .file(folder)
            .hint("name the folder of the annotated test files"));
    }
    let (include, exclude) = (file.source.include.clone(), file.source.exclude.clone());
    let target = Target { code: Code::Folder(folder.clone()), include, exclude, ..Target::default() };
    let tests = RuleTests::read(&Sources::new()?, &target)?.required(&folder)?;
    let (holder, key_folder) = source::scratch()?;
    scratch.push(holder);
    let key = key_folder.join("annotations.json");
    let text = keys::annotations::write(tests.annotations, tests.warnings)?;
    std::fs::write(&key, text).map_err(|error| Error::io("write", &key, error))?;
    file.source.path = Some(file.key.clone());
    Ok(key)
}

/// A test is about one line, and every test must pass.
pub(super) fn add_defaults(settings: &mut Settings) {
    settings.matching.lines.get_or_insert(0);
    if settings.gates.is_empty() {
        let none_allowed = |name: &str| (name.to_owned(), Bounds { max: Some(0.0), ..Bounds::default() });
        settings.gates.extend([count::FN, count::FP].map(none_allowed));
    }
}
