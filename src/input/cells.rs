//! Values as people and spreadsheets write them in a cell, for keys and reports alike.

use std::borrow::Cow;
use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use regex::Regex;

use super::table::fold;
use crate::domain::cwe::Cwe;
use crate::domain::edition::corrections::corrected;

/// What word processors and models write in place of a hyphen.
pub(crate) const DASHES: [char; 7] =
    ['\u{2010}', '\u{2011}', '\u{2012}', '\u{2013}', '\u{2014}', '\u{2015}', '\u{2212}'];

/// A first line, and a last one where there is a range.
pub(crate) type LineRange = (u32, Option<u32>);

static RANGE: LazyLock<Regex> = LazyLock::new(|| {
    let number = r"([0-9]{1,3}(?:[,. '’\u{a0}\u{202f}][0-9]{3})+|[0-9]+)(?:[.,]0{1,2}|C[0-9]+)?";
    let dash = r"(?:[-\u{2010}-\u{2015}\u{2212}~]|\.\.|to)";
    let pattern =
        format!(r"^'?(?:[#:]|#?[Ll]|[Ll]ines?:? ?|LINES? ?|[Ll]n?\.? ?)?{number}(?: ?{dash} ?[Ll]?{number})?$");
    Regex::new(&pattern).expect("the pattern is valid")
});

/// A path, and then its lines as an editor, a compiler, a forge or a writer gives them.
static PLACE: LazyLock<Regex> = LazyLock::new(|| {
    let lines = r"[0-9０-９]+(?:(?: ?[-\u{2010}-\u{2015}\u{2212},;] ?|\.\.)L?[0-9０-９]+)*";
    let spellings = [
        format!(r": ?L?({lines})(?::[0-9]+(?:-[0-9]+)?)?:?"),
        format!(r"#(?:L|lines-)?({lines})"),
        r"#L([0-9]+C[0-9]+(?:-L[0-9]+C[0-9]+)?)".to_owned(),
        format!(r"(?:[:,]?\s+|:| (?:[-–—@]|at|on) )[(\[]?[Ll](?:ines?|n)?[:.]? ?({lines})[)\]]?"),
        format!(r" \[({lines})\]"),
        r"\(([0-9]+)(?:, ?[0-9]+)?\)".to_owned(),
    ];
    let pattern = format!(r"^(.+?)(?:{})(?: +(?:\(.*\)|in \S+)|,? +[\w.]+\(\)|\.)?$", spellings.join("|"));
    Regex::new(&pattern).expect("the pattern is valid")
});

/// A remark on a line, as in `14 (sink)`. One with a digit may name further lines.
static REMARK: LazyLock<Regex> = LazyLock::new(|| Regex::new(r" \([^0-9()]*\)").expect("the pattern is valid"));

/// The path in a link to a file's page on GitHub, GitLab or Bitbucket.
static FORGE_LINK: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^https://(?:.+?/blob|bitbucket\.org/[^/]+/[^/]+/src)/[^/]+/([^?#]+)").expect("the pattern is valid")
});

/// Turns the full-width characters of Chinese and Japanese keyboards, as in `１２～１４`, into ASCII.
pub(crate) fn half_width(text: &str) -> Cow<'_, str> {
    const FROM_ASCII: u32 = '０' as u32 - '0' as u32;
    let in_ascii = |c: char| match c {
        '！'..='～' => char::from_u32(c as u32 - FROM_ASCII),
        '\u{3000}' => Some(' '),
        '、' => Some(','),
        '〜' => Some('~'),
        _ => None,
    };
    if text.is_ascii() || text.chars().all(|c| in_ascii(c).is_none()) {
        return text.into();
    }
    corrected!("full-width-digits");
    text.chars().map(|c| in_ascii(c).unwrap_or(c)).collect::<String>().into()
}

/// Drops what spreadsheets add to a whole number: a leading `'`, or decimals that are all zero.
pub(crate) fn whole_number(text: &str) -> &str {
    let text = text.trim_start_matches('\'');
    text.split_once(['.', ',']).filter(|(_, decimals)| matches!(*decimals, "0" | "00")).map_or(text, |(whole, _)| whole)
}

/// Whether a spreadsheet could take the text for a formula.
pub(crate) fn looks_like_formula(text: &str) -> bool {
    text.trim_start_matches([' ', '"']).starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
}

/// A cell that holds nothing but CWEs, such as `89`, `CWE-089`, `78; 77` or `1,333`.
pub(crate) fn cwe_list(text: &str) -> Option<Vec<Cwe>> {
    let text = &*half_width(text);
    if text.contains(DASHES) {
        corrected!("cwe-dashes");
        return cwe_list(&text.replace(DASHES, "-"));
    }
    if let Some(cwe) = Cwe::parse(whole_number(text)).or_else(|| Cwe::parse_grouped(text)) {
        return Some(vec![cwe]);
    }
    let items = text.split([',', ';', '|', ' ', '/', '[', ']', '\n', '\r']).filter(|item| !item.is_empty());
    items.map(|item| Cwe::parse(whole_number(item))).collect()
}

/// A line or a range of lines: `12`, `12.0`, `1,234`, `L12`, `line 12` or `12–14`.
pub(crate) fn line_range(text: &str) -> Option<LineRange> {
    if let Ok(line) = text.parse() {
        return Some((line, None));
    }
    let text = half_width(text);
    let found = RANGE.captures(text.trim())?;
    let number = |digits: regex::Match<'_>| digits.as_str().replace(|c: char| !c.is_ascii_digit(), "").parse().ok();
    let last = match found.get(2) {
        Some(digits) => Some(number(digits)?),
        None => None,
    };
    Some((number(found.get(1)?)?, last))
}

/// One or more lines and ranges, such as `14, 80`, `[14; 20-25]` or `14 (source) and 80 (sink)`.
pub(crate) fn line_list(text: &str) -> Option<Vec<LineRange>> {
    if let Some(range) = line_range(text) {
        return Some(vec![range]);
    }
    let text = REMARK.replace_all(half_width(text).trim_matches(['[', ']']), "").replace(" and ", ";");
    let items = text.split([',', ';', '&', '\n', '\r']).map(str::trim).filter(|item| !item.is_empty());
    items.map(line_range).collect::<Option<Vec<_>>>().filter(|ranges| !ranges.is_empty())
}

/// Whether a cell such as `12,140` could be one line or two. Nearly no flaw is on line 1, so `1,234` is one.
pub(crate) fn could_be_two_lines(text: &str) -> bool {
    let is_digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    half_width(text).split_once([',', ' ']).is_some_and(|(first, second)| {
        let is_grouped = is_digits(first) && is_digits(second) && first.len() <= 3 && second.len() == 3;
        is_grouped && first != "1" && !second.starts_with('0')
    })
}

/// Splits the lines off a place: `app.py:14`, `app.py:14:7`, `app.py#L14-L20`, `app.py, line 14` or `app.py:14 (login)`.
pub(crate) fn split_place(text: &str) -> (&str, Option<&str>) {
    // A URL's port is no line.
    let may_have_lines = if text.contains("://") {
        text.contains("#L") || text.contains("#lines-")
    } else {
        text.contains([':', '#', ' ', '(', '\n'])
    };
    let split = || {
        let found = PLACE.captures(text)?;
        Some((found.get(1)?.as_str(), found.iter().skip(2).flatten().next()?.as_str()))
    };
    may_have_lines.then(split).flatten().map_or((text, None), |(path, lines)| (path.trim_end(), Some(lines)))
}

/// The file that a link to a forge shows. Any other path stays as it is.
pub(crate) fn without_forge_address(path: &str) -> Cow<'_, str> {
    match FORGE_LINK.captures(path).and_then(|found| found.get(1)) {
        Some(in_link) => percent_decode_str(in_link.as_str()).decode_utf8_lossy(),
        None => path.into(),
    }
}

/// A label or a status, and then the remarks on it, each folded: `Closed - false positive (test code)` has three.
pub(crate) fn phrases(cell: &str) -> impl Iterator<Item = String> {
    cell.split(['(', ':', ';', ',', '–', '—']).flat_map(|part| part.split(" - ")).map(fold)
}
