//! Which licence a repository's files grant.

use std::sync::LazyLock;

use regex::Regex;
use spdx::detection::scan::Scanner;
use spdx::detection::{Store, TextData};

use crate::input::bounded_parse;

/// How alike a text and a licence must be. Projects reword the names and the copyright lines.
const MIN_LIKENESS: f32 = 0.8;
/// No licence's text is shorter than this, so a shorter file can only name one.
const MAX_NOTICE_LENGTH: usize = 500;
/// Matching takes time with the length, and a longer file is a collection of other projects' licences.
const MAX_LENGTH: usize = 100_000;

/// How a short notice names a licence. The first row that fits decides.
const NOTICES: [(&str, &str); 10] = [
    ("MPL-2.0", "mozilla public license version 2.0"),
    ("LGPL-2.1", "gnu lesser general public license version 2.1"),
    ("LGPL-3.0", "gnu lesser general public license version 3"),
    ("AGPL-3.0", "gnu affero general public license version 3"),
    ("GPL-3.0", "gnu general public license version 3"),
    ("GPL-2.0", "gnu general public license version 2"),
    ("Apache-2.0", "apache license version 2.0"),
    ("MIT", "mit license"),
    ("MIT", "permission is hereby granted free of charge"),
    ("ISC", "distribute this software for any purpose with or without fee"),
];

/// Conditions that close an otherwise open licence. The text around them still matches that licence.
const RIDERS: [&str; 6] = [
    "commons clause",
    "business source license",
    "non-commercial use",
    "not for commercial",
    "good not evil",
    "enterprise license",
];

/// Whether a file at the top of a repository holds the licence of its code.
pub(super) fn is_licence_file(name: &str) -> bool {
    const STARTS: [&str; 4] = ["licen", "copying", "unlicense", "mit-licen"];
    const SCRIPTS_AND_SETTINGS: [&str; 9] = [".py", ".sh", ".js", ".go", ".json", ".yml", ".yaml", ".toml", ".xml"];
    const OTHER_SUBJECTS: [&str; 6] = ["3rd", "third", "readme", "header", "content", "docs"];
    let name = name.to_lowercase();
    STARTS.iter().any(|start| name.starts_with(start))
        && !SCRIPTS_AND_SETTINGS.iter().any(|end| name.ends_with(end))
        && !OTHER_SUBJECTS.iter().any(|word| name.contains(word))
}

/// The SPDX ids of the licences in a licence file. Empty if none is recognised, or a rider restricts them.
pub(super) fn in_text(text: &str) -> Vec<String> {
    static TAG: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"SPDX-License-Identifier:[ \t]*([\w(][\w .+()-]*[\w+)])").expect("it is valid"));
    let words = text.split(|c: char| c.is_whitespace() || matches!(c, ',' | '*' | '#' | '>'));
    let words = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ").to_lowercase();
    if RIDERS.iter().any(|rider| words.contains(rider)) {
        return Vec::new();
    }
    if let Some(tag) = TAG.captures(text) {
        return vec![tag[1].to_owned()];
    }
    if text.len() < MAX_NOTICE_LENGTH {
        let named = NOTICES.iter().find(|(_, phrase)| words.contains(phrase));
        return named.map(|(id, _)| (*id).to_owned()).into_iter().collect();
    }
    by_likeness(&text[..text.floor_char_boundary(MAX_LENGTH)])
}

fn by_likeness(text: &str) -> Vec<String> {
    static KNOWN: LazyLock<Store> = LazyLock::new(|| Store::load_inline().expect("the crate embeds it"));
    let scanner = Scanner::new(&KNOWN).confidence_threshold(MIN_LIKENESS).shallow_limit(0.9).optimize(true);
    let found = scanner.scan(&TextData::new(text));
    let within = found.containing.iter().map(|part| part.license.name);
    // A licence's text doesn't say whether later versions apply, so neither does its id.
    let id = |name: &str| name.trim_end_matches("-only").trim_end_matches("-or-later").to_owned();
    found.license.map(|whole| whole.name).into_iter().chain(within).map(id).collect()
}

/// The manifests that [`in_manifest`] reads.
pub(super) const MANIFESTS: [&str; 4] = ["package.json", "composer.json", "Cargo.toml", "pyproject.toml"];

/// The licence that a package declares.
pub(super) fn in_manifest(name: &str, text: &str) -> Option<String> {
    let manifest: serde_json::Value = if name.ends_with(".json") {
        serde_json::from_str(text).ok()?
    } else {
        serde_json::to_value(bounded_parse::toml::<toml::Table>(text).ok()?).ok()?
    };
    let places = [
        "/license",
        "/license/0",
        "/license/type",
        "/licenses/0/type",
        "/package/license",
        "/workspace/package/license",
        "/project/license",
        "/project/license/text",
        "/tool/poetry/license",
    ];
    places.iter().find_map(|place| manifest.pointer(place)?.as_str()).map(str::to_owned)
}
