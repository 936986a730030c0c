//! Checks one case of a population, and gives it its code.

use camino::Utf8Path;

use super::file::{self, Case, Origin, Package};
use crate::domain::cwe::Cwe;
use crate::domain::population::{Fix, FixCase};
use crate::domain::source::{Site, Spot};
use crate::domain::target::Code;
use crate::error::{Error, Result};
use crate::source::{Release, check_revision, check_url};

pub(super) fn check(case: &Case, for_all: Option<Origin>, folder: &Utf8Path) -> Result<FixCase> {
    let id = case.id.trim();
    if matches!(id, "" | "." | "..") || id.contains(['/', '\\']) || id.contains(char::is_control) {
        return Err(Error::new("the id can't name a folder").hint("give one without slashes, such as the CVE's"));
    }
    let url = case.repo.as_deref().map(|repo| address(repo.trim(), folder)).transpose()?;
    let commit = |revision: &str| -> Result<Code> {
        let url = url.clone().ok_or_else(|| Error::new("it names commits, but no `repo`").hint("add its URL"))?;
        check_revision(revision.trim()).map(|()| Code::Git { url, commit: revision.trim().to_owned() })
    };
    let commits = match (&case.vulnerable, &case.fixed) {
        (Some(vulnerable), Some(fixed)) => {
            Some(Fix { vulnerable: commit(vulnerable)?, fixed: commit(fixed)?, sites: sites(case, &case.sites)? })
        }
        (None, None) => None,
        (_, None) => return Err(Error::new("it has no `fixed` commit").hint("give both `vulnerable` and `fixed`")),
        (None, _) => return Err(Error::new("it has no `vulnerable` commit").hint("give both `vulnerable` and `fixed`")),
    };
    let package = case.package.as_ref().map(|package| releases(case, package)).transpose()?;
    let fix = match (case.code, for_all) {
        (Some(Origin::Commits), _) => commits,
        (Some(Origin::Releases), _) => package.clone(),
        (None, Some(Origin::Releases)) => package.clone().or(commits),
        (None, _) => commits.or(package.clone()),
    };
    let fix = fix.ok_or_else(|| {
        Error::new("it lacks the code to scan")
            .hint("give `repo`, `vulnerable` and `fixed` for commits, or a [case.package] table for releases")
    })?;
    check_fix(&fix)?;
    // Beside releases, the repository's ordinary change would be of other code.
    let benign = case.benign.as_ref().filter(|_| !fix.is_between_releases());
    let benign = benign.map(|pair| Ok::<_, Error>([commit(&pair.base)?, commit(&pair.tip)?])).transpose()?;
    if benign.as_ref().is_some_and(|[base, tip]| base == tip) {
        return Err(Error::new("the benign base and tip are the same commit").hint("give a commit and its parent"));
    }
    Ok(FixCase {
        id: id.into(),
        family: case.family.trim().into(),
        cwes: file::listed(case.cwe.as_ref()).map(cwe).collect::<Result<_>>()?,
        language: case.language.as_ref().map(|language| language.trim().to_lowercase()),
        advisories: file::listed(case.advisory.as_ref()).map(file::text).collect(),
        published: case.published.as_ref().map(published).transpose()?,
        fix_date: case.fix_date.as_ref().and_then(day),
        repo: case.repo.clone(),
        license: case.license.clone(),
        labelled_by: case.labelled_by.as_ref().map(|who| file::text(who).trim().to_lowercase()),
        fix,
        benign,
        package,
        unresolved: case.unresolved(),
    })
}

fn address(repo: &str, folder: &Utf8Path) -> Result<String> {
    check_url(repo)?;
    let beside = folder.join(repo).canonicalize_utf8().ok().filter(|_| Utf8Path::new(repo).is_relative());
    Ok(beside.map_or_else(|| repo.to_owned(), String::from))
}

fn releases(case: &Case, package: &Package) -> Result<Fix> {
    let release = |version: &str, sha256: &str| -> Result<Code> {
        let (ecosystem, name) = (package.ecosystem.trim().to_owned(), package.name.trim().to_owned());
        let (version, sha256) = (version.trim().to_owned(), sha256.trim().to_ascii_lowercase());
        Release::new(&ecosystem, &name, &version, &sha256).map(|_| Code::Release { ecosystem, name, version, sha256 })
    };
    Ok(Fix {
        vulnerable: release(&package.vulnerable_version, &package.vulnerable_sha256)?,
        fixed: release(&package.fixed_version, &package.fixed_sha256)?,
        sites: sites(case, package.sites.as_ref().unwrap_or(&case.sites))?,
    })
}

fn check_fix(fix: &Fix) -> Result<()> {
    if fix.vulnerable == fix.fixed {
        return Err(Error::new("the vulnerable and the fixed side are the same")
            .hint("the vulnerable side is usually the fix's first parent, or the release before it"));
    }
    if fix.is_between_releases() && (fix.sites.is_empty() || fix.sites.iter().any(|site| site.spot == Spot::File)) {
        return Err(Error::new("releases match by site alone, so the case needs sites that name functions")
            .hint("write each as \"path::function\", with the path as it is in the archive"));
    }
    Ok(())
}

fn sites(case: &Case, declared: &[String]) -> Result<Vec<Site>> {
    let unresolved: Vec<Site> = case.unresolved().keys().filter_map(|path| Site::parse(path)).collect();
    let mut sites = Vec::new();
    for (index, text) in declared.iter().enumerate() {
        let site = Site::parse(text).ok_or_else(|| {
            Error::new(format!("{text:?} is not a site"))
                .hint("write \"path::function\", \"path::<global>\", \"path:line\" or \"path\", from the code's root")
        })?;
        if !unresolved.contains(&site) {
            sites.push(Site { basis: case.basis_of(text, index), ..site });
        }
    }
    Ok(sites)
}

fn cwe(value: &toml::Value) -> Result<Cwe> {
    Cwe::parse(&file::text(value))
        .ok_or_else(|| Error::new(format!("{value} is not a CWE")).hint("write \"CWE-89\" or 89"))
}

pub(super) fn day(value: &toml::Value) -> Option<jiff::civil::Date> {
    let text = value.as_datetime().map_or_else(|| file::text(value), ToString::to_string);
    text.trim().get(.."2024-01-31".len())?.parse().ok()
}

fn published(value: &toml::Value) -> Result<jiff::civil::Date> {
    day(value).ok_or_else(|| {
        let text = file::text(value);
        Error::new(format!("`published` is `{text}`, which is no date")).hint("write a day, such as 2024-01-31")
    })
}
