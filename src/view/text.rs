//! Untrusted text made safe to print, and text fitted to a width.

use std::borrow::Cow;

use console::measure_text_width;

pub(crate) use crate::domain::words::counted;

/// GitHub Actions still obeys this older form of a command, anywhere in a line of its log.
const OLD_CI_COMMAND: &str = "##[";

/// One line that can't drive a terminal or reorder its neighbours. Line breaks and tabs become spaces; other control
/// characters and those that steer direction are spelled out, so that they show.
pub(crate) fn plain(text: &str) -> Cow<'_, str> {
    if !text.chars().any(is_unsafe) && !text.contains(OLD_CI_COMMAND) {
        return Cow::Borrowed(text);
    }
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\n' | '\r' | '\t' | '\u{2028}' | '\u{2029}' => safe.push(' '),
            c if is_unsafe(c) => safe.extend(c.escape_unicode()),
            c => safe.push(c),
        }
    }
    Cow::Owned(safe.replace(OLD_CI_COMMAND, r"##\u{5b}"))
}

/// The last two are not allowed in XML.
pub(super) fn is_unsafe(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
        || matches!(c, '\u{fffe}' | '\u{ffff}')
}

/// Breaks at spaces, and inside a word only where it is longer than a line. Gives at least one line.
pub(super) fn wrap(text: &str, width: usize) -> Vec<String> {
    if measure_text_width(text) <= width {
        return vec![text.to_owned()];
    }
    let (mut lines, mut line) = (Vec::new(), String::new());
    for word in text.split(' ').filter(|word| !word.is_empty()) {
        for (index, piece) in pieces(word, width).into_iter().enumerate() {
            let gap = if index == 0 && !line.is_empty() { " " } else { "" };
            if !line.is_empty() && measure_text_width(&line) + gap.len() + measure_text_width(piece) > width {
                lines.push(std::mem::take(&mut line));
            } else {
                line.push_str(gap);
            }
            line.push_str(piece);
        }
    }
    lines.push(line);
    lines
}

/// Where a word may break: nowhere if it fits a line, else after its separators, and at worst anywhere.
fn pieces(word: &str, width: usize) -> Vec<&str> {
    let fits = |text: &str| measure_text_width(text) <= width;
    if fits(word) {
        return vec![word];
    }
    let parts = word.split_inclusive(['/', '-', '_', '.']);
    parts.flat_map(|part| if fits(part) { vec![part] } else { part.split_inclusive(|_| true).collect() }).collect()
}

/// At most `longest` characters, with a mark where more were cut.
pub(super) fn shortened(text: &str, longest: usize) -> Cow<'_, str> {
    text.char_indices().nth(longest).map_or(Cow::Borrowed(text), |(end, _)| format!("{}…", &text[..end]).into())
}

/// With a capital first letter, to start a title.
pub(super) fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// The first `most` items, and how many more there are.
pub(super) fn some_of(items: impl IntoIterator<Item = impl Into<String>>, most: usize) -> String {
    let mut items = items.into_iter();
    let mut shown: Vec<String> = items.by_ref().take(most).map(Into::into).collect();
    // One more item is no longer than "1 more".
    if let Some(next) = items.next() {
        shown.push(match items.count() {
            0 => next.into(),
            others => format!("{} more", others + 1),
        });
    }
    match shown.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => shown.concat(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_and_direction_characters_are_spelled_out() {
        assert_eq!(plain("a\x1b[2J\u{9b}\u{202e}b\r\nc"), r"a\u{1b}[2J\u{9b}\u{202e}b  c");
        assert!(matches!(plain("naïve 漢字"), Cow::Borrowed(_)));
    }

    #[test]
    fn wrapping_counts_columns_and_splits_only_overlong_words() {
        assert_eq!(wrap("one two three", 7), ["one two", "three"]);
        assert_eq!(wrap("a 漢字漢字漢", 6), ["a 漢字", "漢字漢"]);
        assert_eq!(wrap("src/views/long.py", 12), ["src/views/", "long.py"]);
        assert_eq!(wrap("", 5), [""]);
    }

    #[test]
    fn counts_are_grouped_in_thousands() {
        assert_eq!([1, 999, 100_000].map(|n| counted(n, "case")), ["1 case", "999 cases", "100,000 cases"]);
    }
}
