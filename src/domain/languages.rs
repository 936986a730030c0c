//! The one table of languages: their names, and the files that are written in each.

use camino::Utf8Path;

struct Language {
    name: &'static str,
    aliases: &'static [&'static str],
    /// The extensions of ordinary source files.
    sources: &'static [&'static str],
    /// Files that mix the language with other text. Scanners should read them, but no grammar does.
    templates: &'static [&'static str],
    /// Stubs, build files and rare spellings. A grammar reads them, but a scanner may rightly skip them.
    optional: &'static [&'static str],
}

const fn language(name: &'static str, aliases: &'static [&'static str], sources: &'static [&'static str]) -> Language {
    Language { name, aliases, sources, templates: &[], optional: &[] }
}

const LANGUAGES: &[Language] = &[
    language("c", &[], &["c", "h"]),
    Language {
        optional: &["c++", "ipp", "inl"],
        ..language("cpp", &["c++"], &["cc", "cpp", "cxx", "hh", "hpp", "hxx"])
    },
    language("csharp", &["c#", "c_sharp"], &["cs"]),
    language("go", &["golang"], &["go"]),
    language("java", &[], &["java"]),
    Language { optional: &["es6"], ..language("javascript", &["js", "node"], &["js", "mjs", "cjs", "jsx"]) },
    language("kotlin", &[], &["kt", "kts"]),
    Language { templates: &["inc"], optional: &["php3", "php4", "php5"], ..language("php", &[], &["php", "phtml"]) },
    Language { optional: &["pyi"], ..language("python", &["py"], &["py", "pyw"]) },
    Language {
        templates: &["erb"],
        optional: &["rake", "gemspec", "ru", "rakefile", "gemfile"],
        ..language("ruby", &[], &["rb"])
    },
    language("rust", &[], &["rs"]),
    language("scala", &[], &["scala"]),
    language("swift", &[], &["swift"]),
    language("typescript", &["ts"], &["ts", "tsx", "mts", "cts"]),
];

/// One spelling for each language.
pub(crate) fn canonical(name: &str) -> String {
    let name = name.trim().to_lowercase();
    let known = LANGUAGES.iter().find(|language| language.aliases.contains(&name.as_str()));
    known.map_or(name, |language| language.name.to_owned())
}

pub(crate) fn is_known(name: &str) -> bool {
    LANGUAGES.iter().any(|language| language.name == name)
}

/// The language of a file that a scanner of that language should read, by its extension.
pub(crate) fn of_file(path: &str) -> Option<&'static str> {
    of_extension(Utf8Path::new(path).extension()?)
}

/// Whether a file may be C++, though [`of_file`] says C.
pub(crate) fn is_c_header(path: &str) -> bool {
    Utf8Path::new(path).extension().is_some_and(|extension| extension.eq_ignore_ascii_case("h"))
}

pub(crate) fn of_extension(extension: &str) -> Option<&'static str> {
    find(extension, |language| [language.sources, language.templates])
}

/// The language whose grammar parses files with this extension.
pub(crate) fn to_parse(extension: &str) -> Option<&'static str> {
    find(extension, |language| [language.sources, language.optional])
}

fn find(extension: &str, lists: fn(&Language) -> [&'static [&'static str]; 2]) -> Option<&'static str> {
    let has_it =
        |language: &&Language| lists(language).into_iter().flatten().any(|it| it.eq_ignore_ascii_case(extension));
    LANGUAGES.iter().find(has_it).map(|language| language.name)
}

/// The languages of some files, the commonest first.
pub(crate) fn by_share<'a>(paths: impl Iterator<Item = &'a str>) -> Vec<&'static str> {
    let mut counts = std::collections::BTreeMap::new();
    paths.filter_map(of_file).for_each(|language| *counts.entry(language).or_insert(0) += 1);
    let mut languages: Vec<_> = counts.keys().copied().collect();
    languages.sort_by_key(|language| std::cmp::Reverse(counts[language]));
    languages
}
