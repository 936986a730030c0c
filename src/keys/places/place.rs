//! The ways in which people write a place in a key.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use crate::domain::finding::Location;
use crate::error::{Error, Result};
use crate::input::cells::{LineRange, line_range, split_place, without_forge_address};
use crate::input::table::fold;
use crate::keys::cells;
use crate::keys::target_keys::site;

/// A cell's path is copied for each of its lines.
const MAX_PLACES: usize = 1000;

/// What people write where a finding has no one file, folded.
const NO_FILE: [&str; 12] =
    ["", "na", "none", "all", "multiple", "various", "several", "global", "unknown", "tbd", "same", "ditto"];

/// What is left beside a path where its lines, or a remark, could not be split off.
static UNREAD_WORDS: LazyLock<Regex> = LazyLock::new(|| {
    let after = r"\.[A-Za-z]\w*(?:[:：]|#L?[0-9]|#[^/\\]*$| \(.*\)$|,? [Ll]ines? |[,;]?[ @][^./\\]*$)";
    let before = r#"^[Ll]ines? [0-9]|^"|: |\(\) |\.[A-Za-z]\w*(?:[`*]|\]\(|\]$)"#;
    Regex::new(&format!("{after}|{before}")).expect("the pattern is valid")
});

/// What stands between places, other than `,`, `;` and a line break. A space does only after a line number.
static BETWEEN_PLACES: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r" (?:and|&|\||->|=>|→) |(:[0-9]+) +([^\s:]+\.[A-Za-z])").expect("the pattern is valid")
});

/// A label before one end of a flow, as in `Sink: app.py:14`.
static FLOW_END: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i)\b(?:source|sink): +").expect("the pattern is valid"));

pub(super) fn looks_like_a_file(cell: &str) -> bool {
    let (path, _) = split_place(cell);
    let extension = path.rsplit_once('.').map(|(_, extension)| extension).unwrap_or_default();
    !path.contains("://")
        && (1..=5).contains(&extension.len())
        && extension.chars().all(char::is_alphanumeric)
        && extension.starts_with(char::is_alphabetic)
}

/// The places of one row: one file with any number of lines, or several files with their own.
pub(super) fn sites(file: &str, lines: Option<&str>, end_line: Option<&str>) -> Result<Vec<Location>> {
    // The column of lines may repeat the file, as in `app.py:14`.
    let lines = lines.map(|cell| split_place(cell).1.filter(|_| looks_like_a_file(cell)).unwrap_or(cell));
    let mut in_column = lines.map(cells::line_ranges).transpose()?.unwrap_or_default();
    let end_line = end_line.map(cells::line).transpose()?.flatten();
    if let [(_, last)] = &mut in_column[..] {
        *last = end_line.or(*last);
    }
    let file = without_formatting(file);
    let listed = if file.contains(' ') { BETWEEN_PLACES.replace_all(&file, "${1};${2}") } else { Cow::from(&*file) };
    let places = several_places(&listed).unwrap_or_else(|| on_lines_of_their_own(&file));
    if places.len() > 1 && !in_column.is_empty() && in_column.len() != places.len() {
        return Err(Error::new(format!(
            "this row names {} files, and lines that don't pair up with them",
            places.len()
        ))
        .hint("give each file a row, or write its lines after it, as in `app.py:14; db.py:3`"));
    }
    let mut sites = Vec::new();
    for (at, place) in places.iter().enumerate() {
        let (path, own) = split_place(place);
        check_path(path, place)?;
        let own = own.map(cells::line_ranges).transpose()?.unwrap_or_default();
        let ranges =
            agreed(&own, if places.len() > 1 { in_column.get(at..=at).unwrap_or_default() } else { &in_column })?;
        if sites.len() + ranges.len() > MAX_PLACES {
            return Err(Error::new(format!("this row names more than {MAX_PLACES} places"))
                .hint("write a range, such as 10-90"));
        }
        let path = without_forge_address(path);
        if ranges.is_empty() {
            sites.push(site(&path, None, None)?);
        }
        for (first, last) in ranges {
            sites.push(site(&path, Some(*first), *last)?);
        }
    }
    Ok(sites)
}

/// The cell as one path, as the first release took it.
pub(super) fn as_written(file: &str, lines: Option<&str>, end_line: Option<&str>) -> Result<Location> {
    let range = |cell: Option<&str>| cell.and_then(line_range);
    let (first, last) = range(lines).unzip();
    site(file, first, range(end_line).map(|(line, _)| line).or(last.flatten()))
}

/// No finding could match a path that is none, so its entry would count against every scanner.
fn check_path(path: &str, place: &str) -> Result<()> {
    if path.starts_with("https://") && path.contains("/_git/") {
        return Err(Error::new("a link to Azure DevOps is not read").hint("write its file and line, as in `app.py:14`"));
    }
    if path.starts_with("http://") || path.starts_with("https://") {
        return Ok(());
    }
    let is_shortened = path.split(['/', '\\']).any(|part| part == "..." || part == "…");
    // With a slash at its start too, it may be the path of a URL.
    let is_folder = path.ends_with(['/', '\\']) && !path.starts_with('/');
    let is_words = !path.contains(['.', '/', '\\']) && path.contains(' ');
    let is_placeholder = !path.contains('.') && NO_FILE.contains(&fold(path).as_str());
    if is_words || is_placeholder || is_shortened || is_folder || path.contains('*') {
        return Err(Error::new(format!("`{place:.80}` names no single file, so no finding could match this row"))
            .hint("name its files, or start the row with `#` to skip it"));
    }
    if UNREAD_WORDS.is_match(path) {
        return Err(
            Error::new(format!("`{place:.80}` is no file and line")).hint("write it as `app.py:14` or `app.py:14-20`")
        );
    }
    Ok(())
}

fn without_formatting(cell: &str) -> Cow<'_, str> {
    if !cell.contains(['`', ' ']) {
        return cell.into();
    }
    FLOW_END.replace_all(cell, "").replace('`', "").into()
}

/// The items of a list, without their bullets.
fn items<'a>(cell: &'a str, separators: &[char]) -> Vec<&'a str> {
    let without_bullet = |item: &'a str| {
        ["- ", "* ", "• "].iter().find_map(|bullet| item.strip_prefix(bullet)).unwrap_or(item).trim_start()
    };
    cell.split(separators).map(str::trim).map(without_bullet).filter(|item| !item.is_empty()).collect()
}

/// A cell may list several places, on lines of their own or with `;` or `,` between them.
fn several_places(cell: &str) -> Option<Vec<&str>> {
    if !cell.contains([',', ';', '\n', '\r']) {
        return None;
    }
    let separators: [&[char]; 2] = [&[',', ';', '\n', '\r'], &[';', '\n', '\r']];
    let mut lists = separators.into_iter().map(|separators| items(cell, separators));
    lists.find(|places| !places.is_empty() && places.iter().all(|place| looks_like_a_file(place)))
}

/// A line of the cell that only says `Line 14` belongs to the file above it.
fn on_lines_of_their_own(cell: &str) -> Vec<&str> {
    match items(cell, &['\n', '\r']) {
        places if places.len() == 2 && split_place(cell).1.is_some() && !places[1].contains('.') => vec![cell],
        places if places.is_empty() => vec![cell],
        places => places,
    }
}

/// The lines after the file and those in their own column, where a row has both.
fn agreed<'a>(own: &'a [LineRange], in_column: &'a [LineRange]) -> Result<&'a [LineRange]> {
    match (own.first(), in_column.first()) {
        (Some((own, _)), Some((other, _))) if own != other => {
            Err(Error::new(format!("the file's cell says line {own}, and the line's cell {other}"))
                .hint("correct one of them"))
        }
        (_, Some(_)) => Ok(in_column),
        (_, None) => Ok(own),
    }
}
