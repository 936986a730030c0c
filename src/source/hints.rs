//! What `--no-hints` takes out of a copy: text that tells a reader where the flaws are, or where they are not.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;
use tree_sitter::Node;

use super::{comments, functions};
use crate::domain::hints::HintRemoval;
use crate::domain::languages;
use crate::domain::source::is_test_file;

const DOC_EXTENSIONS: [&str; 9] = ["md", "markdown", "mdx", "rst", "adoc", "asciidoc", "rdoc", "textile", "pdf"];
const DOC_FOLDERS: [&str; 7] =
    ["doc", "docs", "documentation", "changelog.d", "changelogs", ".changeset", "newsfragments"];
/// How the names of documents start that have no extension, or one of `TEXT_EXTENSIONS`.
const DOC_NAMES: [&str; 9] =
    ["readme", "changelog", "changes", "history", "news", "release", "security", "upgrad", "todo"];
const TEXT_EXTENSIONS: [&str; 2] = ["", "txt"];

/// Comments that a compiler or an interpreter acts on.
static DIRECTIVE: LazyLock<Regex> = LazyLock::new(|| {
    let go = r"//go:[a-z]|// ?\+build |//export [A-Za-z]";
    let others = r"///\s*<reference |#\s*frozen_string_literal:|(?://|/\*\*?)\s*@(?:flow|jsx)";
    Regex::new(&format!("(?-u)^(?:{go}|{others})")).expect("the pattern is valid")
});
static ENCODING: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?-u)^#.*coding[:=][ \t]*[-\w.]+").expect("the pattern is valid"));

/// Whether the file is a document or a test, and holds no entry of the key.
pub(super) fn removes(removal: &HintRemoval, path: &str) -> bool {
    (is_document(path) || is_test_file(path)) && !removal.holds_an_entry(path)
}

fn is_document(path: &str) -> bool {
    let path = path.to_lowercase();
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", &path));
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    DOC_EXTENSIONS.contains(&extension)
        || TEXT_EXTENSIONS.contains(&extension) && DOC_NAMES.iter().any(|start| stem.starts_with(start))
        || languages::of_file(name).is_none() && folders.split('/').any(|folder| DOC_FOLDERS.contains(&folder))
}

/// The content without its comments and docstrings, and with the suite's words replaced. `None` if that is no change.
pub(super) fn rewrite(removal: &HintRemoval, path: &str, content: &[u8]) -> Option<Vec<u8>> {
    // Git's test for a binary file.
    if content[..content.len().min(8000)].contains(&0) {
        return None;
    }
    let mut text = content.to_vec();
    let found = comments::find(path, content).unwrap_or_default();
    let cgo_preamble = cgo_preamble(path, content, &found);
    for comment in found.into_iter().filter(|it| !is_directive(content, it) && !cgo_preamble.contains(&it.start)) {
        comments::blank(&mut text, comment);
    }
    for docstring in docstrings(path, content).unwrap_or_default() {
        comments::blank(&mut text, docstring);
    }
    Some(replace_words(text, &removal.words)).filter(|text| text != content)
}

fn is_directive(content: &[u8], comment: &Range<usize>) -> bool {
    let text = &content[comment.clone()];
    let is_in_first_two_lines = || memchr::memchr_iter(b'\n', &content[..comment.start]).nth(1).is_none();
    comment.start == 0 && text.starts_with(b"#!")
        || DIRECTIVE.is_match(text)
        || ENCODING.is_match(text) && is_in_first_two_lines()
}

/// The comments right before Go's `import "C"`, which are C code.
fn cgo_preamble(path: &str, content: &[u8], comments: &[Range<usize>]) -> Range<usize> {
    let import = path.ends_with(".go").then(|| memchr::memmem::find(content, b"\nimport \"C\"")).flatten();
    let end = import.map_or(0, |newline| newline + 1);
    let mut start = end;
    for comment in comments.iter().rev().skip_while(|comment| comment.end > end) {
        if content.get(comment.end..start).is_none_or(|gap| !matches!(gap, b"" | b"\n" | b"\r\n")) {
            break;
        }
        start = comment.start;
    }
    start..end
}

/// The insides of Python's triple-quoted strings that stand as statements. The quotes stay, since a docstring may be a
/// function's whole body.
fn docstrings(path: &str, content: &[u8]) -> Option<Vec<Range<usize>>> {
    if languages::of_file(path) != Some("python") {
        return None;
    }
    let tree = functions::syntax_tree(path, content)?;
    let (mut found, mut waiting) = (Vec::new(), vec![tree.root_node()]);
    while let Some(node) = waiting.pop() {
        let holds_statements = matches!(node.kind(), "module" | "block")
            || node.kind() == "expression_statement" && node.named_child_count() == 1;
        for child in node.named_children(&mut node.walk()) {
            match child.kind() {
                "string" if holds_statements => found.extend(inside_triple_quotes(child, content)),
                _ => waiting.push(child),
            }
        }
    }
    Some(found)
}

fn inside_triple_quotes(string: Node, content: &[u8]) -> Option<Range<usize>> {
    let range = string.byte_range();
    // An f-string can run code, so it is no documentation.
    let prefix = content[range.clone()].iter().take_while(|letter| b"rRuU".contains(letter)).count();
    let quoted = &content[range.start + prefix..range.end];
    let is_triple = [b"\"\"\"", b"'''"].iter().any(|quotes| quoted.starts_with(*quotes) && quoted.ends_with(*quotes));
    (is_triple && quoted.len() >= 6).then(|| range.start + prefix + 3..range.end - 3)
}

/// Replaces whole words in one pass, the longest first, so that no replacement is replaced again.
fn replace_words(text: Vec<u8>, words: &BTreeMap<String, String>) -> Vec<u8> {
    let is_in_word = |byte: Option<&u8>| byte.is_some_and(|byte| byte.is_ascii_alphanumeric() || *byte == b'_');
    let splits_a_word = |at: usize| at > 0 && is_in_word(text.get(at - 1)) && is_in_word(text.get(at));
    let mut places: Vec<(Range<usize>, &String)> = Vec::new();
    for (word, replacement) in words {
        let found = memchr::memmem::find_iter(&text, word).map(|start| start..start + word.len());
        places
            .extend(found.filter(|it| !splits_a_word(it.start) && !splits_a_word(it.end)).map(|it| (it, replacement)));
    }
    places.sort_by_key(|(place, _)| (place.start, std::cmp::Reverse(place.end)));
    let (mut replaced, mut done) = (Vec::with_capacity(text.len()), 0);
    for (place, replacement) in places {
        if place.start >= done {
            replaced.extend_from_slice(&text[done..place.start]);
            replaced.extend_from_slice(replacement.as_bytes());
            done = place.end;
        }
    }
    replaced.extend_from_slice(&text[done..]);
    replaced
}
