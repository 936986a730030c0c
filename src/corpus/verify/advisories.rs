//! What a population's advisories say of its releases.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use serde::Deserialize;

use crate::corpus::import::osv;
use crate::input::{bounded_parse, read_text};

#[derive(Debug, Default, Deserialize)]
struct File {
    case: Vec<Case>,
}

#[derive(Debug, Deserialize)]
struct Case {
    id: String,
    /// The advisory's file, relative to the population.
    osv: Option<String>,
    /// For a population that travels without its advisories.
    #[serde(default)]
    advisory_fixed: Vec<String>,
}

/// By case, the versions that its advisory calls fixed. Both ways of saying so are optional.
pub(super) fn called_fixed(key_files: &[Utf8PathBuf]) -> BTreeMap<String, Vec<String>> {
    key_files.iter().flat_map(|file| in_file(file)).collect()
}

fn in_file(population: &Utf8Path) -> BTreeMap<String, Vec<String>> {
    let file: File = read_text(population).and_then(|text| bounded_parse::toml(&text)).unwrap_or_default();
    let versions = |case: Case| {
        let records =
            case.osv.and_then(|path| osv::parse(&read_text(&population.with_file_name("").join(path)).ok()?).ok());
        let listed = records.into_iter().flatten().flat_map(|record| record.fixed_versions());
        (case.id, listed.chain(case.advisory_fixed).collect())
    };
    file.case.into_iter().map(versions).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::testing::Scratch;

    #[test]
    fn every_file_of_a_population_is_read() {
        let folder = Scratch::new();
        folder.write("a.toml", "[[case]]\nid = 'one'\nadvisory_fixed = ['1.1']\n");
        folder.write("b.toml", "[[case]]\nid = 'two'\nadvisory_fixed = ['2.2']\n");
        let versions = called_fixed(&["a.toml", "b.toml"].map(|name| folder.path.join(name)));
        assert_eq!(serde_json::json!(versions), serde_json::json!({"one": ["1.1"], "two": ["2.2"]}));
    }
}
