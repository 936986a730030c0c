//! Checks one repository of a pool, and redacts it if it is private.

use std::collections::BTreeSet;

use camino::Utf8Path;

use super::file::{self, ChangeKind, ChangeRow, RepositoryRow};
use crate::domain::pool::{Flaw, Origin, Push, PushFile, Repository};
use crate::domain::redactor::Redactor;
use crate::domain::source::Function;
use crate::domain::{Text, languages, paths};
use crate::error::{Error, Result};
use crate::source::{check_revision, check_url, is_full_id};

/// `listed` is the pool file's row; `row` is the same, or the private row that it points to.
pub(super) fn check(listed: &RepositoryRow, row: &RepositoryRow, folder: &Utf8Path) -> Result<Repository> {
    let url = row.url.as_deref().ok_or_else(|| Error::new("it has no `url`").hint("give the repository's address"))?;
    let commits: Vec<_> = row.changes.iter().map(|change| [change.base.clone(), change.head.clone()]).collect();
    if listed.private && listed.sha256.as_deref() != Some(&file::pointer_digest(url, &commits)) {
        return Err(Error::new("its address or commits are not those that the pool's pointer was made for")
            .hint("restore the private file; a correction is a new pool"));
    }
    let redactor = listed.private.then(|| redactor(row, url, &commits)).transpose()?;
    let hide = |text: &str| redactor.as_ref().map_or_else(|| text.to_owned(), |redactor| redactor.text(text));
    let redacted = |error: Error| if listed.private { Error::new(hide(error.cause())) } else { error };
    check_url(url).map_err(redacted)?;
    if row.changes.is_empty() {
        return Err(Error::new("it has no `changes`").hint("list its vulnerable and its ordinary changes"));
    }
    let (mut pushes, mut seen) = (Vec::<Push>::new(), BTreeSet::new());
    for (index, change) in row.changes.iter().enumerate() {
        let placed = |error: Error| error.place(format!("repository {:?}, change {}", listed.id, index + 1));
        if !seen.insert((&change.base, &change.head)) {
            return Err(placed(Error::new("an earlier change has this base and head").hint("list it once")));
        }
        let number = row.changes[..=index].iter().filter(|other| other.kind == change.kind).count();
        let id = format!("{}-{}{number}", listed.id, if change.kind == ChangeKind::Ordinary { 'o' } else { 'v' });
        let mut push = push(id, row, change, &hide).map_err(redacted).map_err(placed)?;
        push.flaw.iter_mut().filter(|_| listed.private).for_each(|flaw| flaw.advisory = None);
        pushes.push(push);
    }
    let first_flaw = pushes.iter().find_map(|push| Some(push.flaw.as_ref()?.family.clone()));
    let beside = folder.join(url).canonicalize_utf8().ok().filter(|_| Utf8Path::new(url).is_relative());
    let url = beside.map_or_else(|| url.to_owned(), String::from);
    Ok(Repository {
        id: listed.id.as_str().into(),
        slice: listed.slice.unwrap_or(1),
        is_private: listed.private,
        family: first_flaw.or_else(|| row.family.as_deref().map(Text::from)),
        pushes,
        origin: Some(Origin { url, name: row.repository.clone(), commits, redactor }),
    })
}

fn push(id: String, row: &RepositoryRow, change: &ChangeRow, hide: &dyn Fn(&str) -> String) -> Result<Push> {
    check_revision(&change.base).and(check_revision(&change.head))?;
    if change.base == change.head {
        return Err(Error::new("the base and the head are the same commit").hint("the base is usually the parent"));
    }
    let mut ranges = change.files.iter().flat_map(|file| &file.head_lines).chain(&change.function_lines);
    if let Some([first, last]) = ranges.find(|[first, last]| first > last) {
        return Err(Error::new(format!("the lines [{first}, {last}] end before they start"))
            .hint("give the first and the last line, not a start and a count"));
    }
    let path = |path: &str| Text::from(hide(paths::normalise(path).trim_start_matches('/')));
    let files = change.files.iter().map(|it| PushFile { path: path(&it.path), head_lines: it.head_lines.clone() });
    let flaw = || -> Result<Flaw> {
        let family = change.family.as_ref().or(row.family.as_ref());
        let family = family.ok_or_else(|| Error::new("a vulnerability has no `family`").hint("add it"))?;
        if change.path.is_none() && change.files.iter().all(|file| file.head_lines.is_empty()) {
            return Err(Error::new("a vulnerability has no place, so no finding could catch it")
                .hint("give `files` with `head_lines`, or `path` and `function`"));
        }
        Ok(Flaw {
            family: family.trim().into(),
            path: change.path.as_deref().map(path),
            function: change.function.as_deref().map(|name| hide(&Function::normalise(name)).into()),
            function_lines: change.function_lines,
            advisory: change.advisory.clone().or_else(|| row.advisory.clone()),
            post_cutoff: change.post_cutoff.or(row.post_cutoff),
            // The very day could lead to a private repository.
            public_since: change
                .public_since
                .as_ref()
                .map(day)
                .transpose()?
                .map(|day| if row.private { day.first_of_month() } else { day }),
        })
    };
    let flaw = (change.kind == ChangeKind::Vulnerability).then(flaw).transpose()?;
    Ok(Push { id: id.into(), method: change.method.clone(), files: files.collect(), flaw })
}

fn day(value: &toml::Value) -> Result<jiff::civil::Date> {
    let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let invalid =
        |_| Error::new(format!("`public_since` is `{text}`, which is no date")).hint("write a day, such as 2024-01-31");
    text.parse().map_err(invalid)
}

/// Commits and advisories lead to a repository as surely as its name does.
fn redactor(row: &RepositoryRow, url: &str, commits: &[[String; 2]]) -> Result<Redactor> {
    let (mut names, mut owners) = (Vec::new(), Vec::new());
    for address in [url].into_iter().chain(row.repository.as_deref()) {
        let bare = address.trim_end_matches('/').trim_end_matches(".git").trim_end_matches('/');
        let mut parts = bare.rsplit(['/', ':']);
        // `vue.js` is also a file, which must keep its extension.
        let name = parts.next().unwrap_or_default();
        names.push(languages::of_file(name).and(Utf8Path::new(name).file_stem()).unwrap_or(name));
        // A local copy's folder is nobody's name, and may be as common as `src`.
        owners.extend(parts.next().filter(|_| address != url || url.contains(':') && !url.starts_with("file:")));
    }
    names
        .extend(row.changes.iter().map(|change| &change.advisory).chain([&row.advisory]).flatten().map(String::as_str));
    names.extend(commits.iter().flatten().map(String::as_str).filter(|commit| is_full_id(commit)));
    Redactor::new(&names, &owners, format!("{url} {commits:?}"))
        .map_err(|_| Error::new("it has too many changes to be redacted"))
}
