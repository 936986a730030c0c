//! Draws a document as Markdown, for a comment on a merge request.

use std::io::{self, Write};

use super::document::{Block, Cell, Document, Remark, Section, Table, Tone};
use super::text::plain;

pub(super) fn draw(out: &mut dyn Write, document: &Document) -> io::Result<()> {
    if !document.title.is_empty() {
        writeln!(out, "## {}", escape(&document.title))?;
    }
    document.sections.iter().try_for_each(|section| draw_section(out, section))
}

fn draw_section(out: &mut dyn Write, section: &Section) -> io::Result<()> {
    if section.minor {
        // No Markdown is read inside this tag, so only HTML's own escapes apply.
        writeln!(out, "\n<details><summary>{}</summary>", quick_xml::escape::escape(plain(&section.title)))?;
    } else if !section.title.is_empty() {
        writeln!(out, "\n### {}", escape(&section.title))?;
    }
    for block in section.blocks.iter().filter(|block| !matches!(block, Block::Notices(all) if all.is_empty())) {
        writeln!(out)?;
        match block {
            Block::Facts(facts) => {
                facts.iter().try_for_each(|(name, value)| writeln!(out, "- **{name}:** {}", escape(value)))?;
            }
            Block::Statement(text) => writeln!(out, "**{}**", escape(text.trim()))?,
            Block::Caption(text) => writeln!(out, "<sub>{}</sub>", escape(text))?,
            // Indented code has no closing mark that its text could forge.
            Block::Code(lines) => lines.iter().try_for_each(|line| writeln!(out, "    {}", plain(line)))?,
            Block::Notices(remarks) => {
                for Remark { label, text, .. } in remarks {
                    writeln!(out, "- **{label}:** {}", escape(text))?;
                }
            }
            Block::Table(table) => draw_table(out, table)?,
        }
    }
    if section.minor { writeln!(out, "\n</details>") } else { Ok(()) }
}

pub(super) fn draw_table(out: &mut dyn Write, table: &Table) -> io::Result<()> {
    let mut row = |cells: Vec<String>| writeln!(out, "| {} |", cells.join(" | "));
    row(table.header.iter().map(|name| escape(name)).collect())?;
    row((0..table.header.len()).map(|index| if table.is_numeric(index) { "--:" } else { ":--" }.into()).collect())?;
    table.rows.iter().try_for_each(|cells| row(cells.iter().map(cell).collect()))
}

fn cell(cell: &Cell) -> String {
    let text = escape(cell.text.trim());
    let text = if cell.tone == Tone::Bad { format!("**{text}**") } else { text };
    cell.asides.iter().fold(text, |text, aside| format!("{text} {}", escape(aside)))
}

/// Text never starts a line, so only inline syntax needs escaping. Forges also turn mentions, issue numbers and addresses
/// into links after the escapes are read; a word that could be one goes in a code span, where they don't.
pub(super) fn escape(text: &str) -> String {
    let word = |word: &str| if could_link(word) { code_span(word) } else { escape_inline(word) };
    plain(text).split(' ').map(word).collect::<Vec<_>>().join(" ")
}

fn could_link(word: &str) -> bool {
    let is_reference = |(at, sign): (usize, char)| {
        let after = &word[at + sign.len_utf8()..];
        match sign {
            // Issues and merge requests, and GitLab's epics.
            '#' | '!' | '&' => after.starts_with(|c: char| c.is_ascii_digit()),
            // GitLab's labels and milestones.
            '~' | '%' => after.starts_with(|c: char| c.is_alphanumeric() || c == '"' || c == '_'),
            _ => false,
        }
    };
    word.contains('@')
        || word.contains("://")
        || word.to_ascii_lowercase().contains("www.")
        || word.char_indices().any(is_reference)
}

/// What could end the span or its table cell, or pass for a tag with a lax reader, stays outside the span.
fn code_span(word: &str) -> String {
    let is_delimiter = |c: char| matches!(c, '`' | '|' | '\\' | '<' | '>' | '[' | ']');
    let piece = |piece: &str| {
        let code = piece.trim_end_matches(is_delimiter);
        let delimiter = escape_inline(&piece[code.len()..]);
        if code.is_empty() { delimiter } else { format!("`{code}`{delimiter}") }
    };
    word.split_inclusive(is_delimiter).map(piece).collect()
}

fn escape_inline(word: &str) -> String {
    let mut escaped = String::with_capacity(word.len());
    for (at, c) in word.char_indices() {
        let (before, after) = (&word[..at], &word[at + c.len_utf8()..]);
        match c {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            '`' => escaped.push_str("&#96;"),
            '_' if before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric) => {
                escaped.push(c);
            }
            '\\' | '*' | '_' | '[' | ']' | '|' | '~' | '$' | '{' | '}' | '#' => escaped.extend(['\\', c]),
            c => escaped.push(c),
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::escape;

    #[test]
    fn markup_stays_text() {
        assert_eq!(escape("youden_j _a_ *b* a|b\n# c"), r"youden_j \_a\_ \*b\* a\|b \# c");
        assert_eq!(escape("<img src=x> `c` &lt;"), "&lt;img src=x&gt; &#96;c&#96; &amp;lt;");
    }

    #[test]
    fn nothing_becomes_a_link_or_a_mention() {
        assert_eq!(escape("@all #12 ![x](http://a.test)"), r"`@all` `#12` `!`\[`x`\]`(http://a.test)`");
        assert_eq!(escape("@a`<b>|"), r"`@a`&#96;&lt;`b`&gt;\|");
    }
}
