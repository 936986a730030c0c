//! The population file as it is spelt. People keep notes in it, so unknown keys are no error.

use std::collections::BTreeMap;

use serde::Deserialize;
use toml::{Spanned, Table, Value};

/// The keys of a case that are read, and then those that are known to be notes.
const KNOWN_KEYS: &str = "id family language cwe advisory published repo license code vulnerable fixed sites site_basis \
    site_files_unresolved benign package labelled_by fix_date \
    advisory_fixed also ancestry basis confidence fix_is_merge introduced introduced_candidates \
    note notes osv privilege sink source todo";

/// The keys that the cases have, known or not.
#[derive(Deserialize)]
pub(super) struct CaseKeys {
    case: Option<Value>,
}

impl CaseKeys {
    /// A slip such as `site` for `sites` would otherwise change the score unseen.
    pub(super) fn unknown_keys(&self) -> impl Iterator<Item = &str> {
        let is_known = |key: &&str| key.ends_with("_basis") || KNOWN_KEYS.split(' ').any(|known| known == *key);
        self.keys().filter(move |key| !is_known(key))
    }

    pub(super) fn has_todo(&self) -> bool {
        self.keys().any(|key| key == "todo")
    }

    fn keys(&self) -> impl Iterator<Item = &str> {
        let cases = self.case.iter().filter_map(Value::as_array).flatten().filter_map(Value::as_table);
        cases.flat_map(Table::keys).map(String::as_str)
    }
}

#[derive(Deserialize)]
pub(super) struct File {
    pub(super) code: Option<Origin>,
    pub(super) case: Vec<Spanned<Case>>,
}

/// What is scanned, for a case that has both.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Origin {
    Commits,
    Releases,
}

#[derive(Deserialize)]
pub(super) struct Case {
    pub(super) id: String,
    pub(super) family: String,
    pub(super) language: Option<String>,
    /// One or a list, as names or numbers.
    pub(super) cwe: Option<Value>,
    /// One or a list.
    pub(super) advisory: Option<Value>,
    /// A date or a time, quoted or not.
    pub(super) published: Option<Value>,
    /// The same.
    pub(super) fix_date: Option<Value>,
    pub(super) repo: Option<String>,
    pub(super) license: Option<String>,
    pub(super) code: Option<Origin>,
    pub(super) vulnerable: Option<String>,
    pub(super) fixed: Option<String>,
    #[serde(default)]
    pub(super) sites: Vec<String>,
    /// One for all sites, a list in their order, or a table by site.
    pub(super) site_basis: Option<Value>,
    pub(super) labelled_by: Option<Value>,
    /// A table from path to reason, or a list of paths.
    pub(super) site_files_unresolved: Option<Value>,
    pub(super) benign: Option<Benign>,
    /// What `import` could not settle: one note or a list.
    pub(super) todo: Option<Value>,
    pub(super) package: Option<Package>,
}

#[derive(Deserialize)]
pub(super) struct Benign {
    pub(super) base: String,
    pub(super) tip: String,
}

#[derive(Deserialize)]
pub(super) struct Package {
    pub(super) ecosystem: String,
    pub(super) name: String,
    pub(super) vulnerable_version: String,
    pub(super) vulnerable_sha256: String,
    pub(super) fixed_version: String,
    pub(super) fixed_sha256: String,
    /// Given where the release lays its files out differently.
    pub(super) sites: Option<Vec<String>>,
}

/// The items of a list, or a single value.
pub(super) fn listed(value: Option<&Value>) -> impl Iterator<Item = &Value> {
    value.into_iter().flat_map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice))
}

pub(super) fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

impl Case {
    pub(super) fn is_draft(&self) -> bool {
        listed(self.todo.as_ref()).any(|note| !text(note).trim().is_empty() && note.as_bool() != Some(false))
    }

    pub(super) fn basis_of(&self, site: &str, index: usize) -> Option<String> {
        match self.site_basis.as_ref()? {
            Value::Table(by_site) => by_site.get(site).map(text),
            Value::Array(in_order) => in_order.get(index).map(text),
            for_all => Some(text(for_all)),
        }
    }

    /// At most, since each site may get a copy of one basis.
    pub(super) fn copied_bytes(&self) -> usize {
        let longest = match &self.site_basis {
            Some(Value::Table(by_site)) => by_site.values().map(|basis| text(basis).len()).max(),
            bases => listed(bases.as_ref()).map(|basis| text(basis).len()).max(),
        };
        let in_release = self.package.as_ref().map_or(0, |package| package.sites.as_ref().unwrap_or(&self.sites).len());
        longest.unwrap_or(0).saturating_mul(self.sites.len() + in_release)
    }

    pub(super) fn unresolved(&self) -> BTreeMap<String, String> {
        let entries = listed(self.site_files_unresolved.as_ref()).flat_map(|item| match item.as_table() {
            Some(one) if one.contains_key("path") => {
                vec![(text(&one["path"]), one.get("reason").map(text).unwrap_or_default())]
            }
            Some(by_path) => by_path.iter().map(|(path, reason)| (path.clone(), text(reason))).collect(),
            None => vec![(text(item), String::new())],
        });
        entries.collect()
    }
}
