//! Builds a target's key from entries: paths are normalised, and repeated ids are settled.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashMapExt};

use super::Document;
use crate::domain::Text;
use crate::domain::entry::{Entry, TargetKey};
use crate::domain::finding::Location;
use crate::domain::paths::normalise;
use crate::domain::scorecard::Notice;
use crate::domain::target::SOLE_TARGET;
use crate::error::{Error, Result};
use crate::input::bounded_parse::SizeBudget;

#[derive(Debug, Default)]
pub(super) struct TargetKeyBuilder {
    entries: Vec<Entry>,
    /// By id: the entry's index, and its line or number in the file.
    seen: HashMap<Text, (usize, u64)>,
    /// By the id that was made for it: how many entries share a place.
    unnamed: HashMap<String, usize>,
    paths: HashMap<Text, Text>,
    other_files: Vec<Text>,
    /// The line or number of each exact repeat.
    repeats: Vec<u64>,
    budget: SizeBudget,
}

impl TargetKeyBuilder {
    /// For about this many named entries.
    pub(super) fn with_capacity(entries: usize) -> Self {
        Self { entries: Vec::with_capacity(entries), seen: HashMap::with_capacity(entries), ..Self::default() }
    }

    /// Adds an entry that the key names. An exact repeat counts once; one that differs is refused.
    pub(super) fn add(&mut self, mut entry: Entry, unit: &str, number: u64) -> Result<()> {
        self.normalise(&mut entry);
        let Some(&(at, first)) = self.seen.get(&entry.id) else {
            self.seen.insert(entry.id.clone(), (self.entries.len(), number));
            return self.push(entry);
        };
        let what = match &self.entries[at] {
            same if *same == entry => {
                self.count_repeat(number);
                return Ok(());
            }
            other if other.truth != entry.truth => "labels",
            _ => "values",
        };
        Err(Error::new(format!("`{}` is listed twice with different {what}, here and at {unit} {first}", entry.id))
            .place(format!("{unit} {number}"))
            .hint("remove one of them, or give each its own id"))
    }

    /// The entry that has this id.
    pub(super) fn get(&self, id: &str) -> Option<&Entry> {
        self.seen.get(id).map(|(at, _)| &self.entries[*at])
    }

    /// Notes a row that repeats an earlier one, and is left out.
    pub(super) fn count_repeat(&mut self, line: u64) {
        self.repeats.push(line);
    }

    /// Rows that look the same may be meant as different cases.
    pub(super) fn repeats_notice(&self) -> Option<Notice> {
        let first = self.repeats.iter().min()?;
        let which = match self.repeats.len() {
            1 => format!("line {first} of the key repeats an earlier row"),
            all => format!("{all} rows of the key repeat earlier ones, first on line {first}"),
        };
        Some(Notice::warning(format!(
            "{which}. A repeat counts once; if it is another case, give it its own name or path"
        )))
    }

    /// Adds an entry that has no id, naming it after its place.
    pub(super) fn add_unnamed(&mut self, mut entry: Entry) -> Result<()> {
        // A key may state a path once for any number of entries.
        let paths = entry.paths().map(|path| path.len()).sum::<usize>();
        self.budget.take(paths + size_of_val(&*entry.sites))?;
        self.normalise(&mut entry);
        let place = entry.sites.first().cloned().unwrap_or_default().to_string();
        let count = self.unnamed.entry(place.clone()).or_default();
        *count += 1;
        entry.id = if *count == 1 { place.into() } else { format!("{place}#{count}").into() };
        self.push(entry)
    }

    /// Notes a file that the key names, whether or not it holds an entry.
    pub(super) fn add_file(&mut self, path: &str) -> Result<()> {
        self.other_files.push(key_path(path));
        self.budget.take(path.len()).and_then(|()| self.budget.check_entries(self.other_files.len()))
    }

    pub(super) fn finish(self) -> TargetKey {
        TargetKey {
            target: SOLE_TARGET.into(),
            entries: self.entries,
            other_files: self.other_files,
            ..TargetKey::default()
        }
    }

    fn push(&mut self, entry: Entry) -> Result<()> {
        self.entries.push(entry);
        self.budget.check_entries(self.entries.len())
    }

    fn normalise(&mut self, entry: &mut Entry) {
        for path in entry.sites.iter_mut().filter_map(|site| site.path.as_mut()) {
            *path = self.paths.entry(path.clone()).or_insert_with(|| key_path(path)).clone();
        }
    }
}

/// The keys of all targets, in their order. An only target is nameless, as in a key that names none, unless it `keeps_name`.
pub(super) fn finish_all(
    mut by_target: BTreeMap<String, TargetKeyBuilder>,
    keeps_name: bool,
    document: &Document,
) -> Vec<TargetKey> {
    if by_target.len() < 2 && !keeps_name || by_target.is_empty() {
        by_target = BTreeMap::from([(SOLE_TARGET.to_owned(), by_target.into_values().next().unwrap_or_default())]);
    }
    let finish = |(target, key): (String, TargetKeyBuilder)| {
        key.repeats_notice().into_iter().for_each(|notice| document.notify(notice));
        TargetKey { target, ..key.finish() }
    };
    by_target.into_iter().map(finish).collect()
}

/// A file, or lines of it.
pub(super) fn site(file: &str, line: Option<u32>, end_line: Option<u32>) -> Result<Location> {
    match (line, end_line) {
        _ if file.trim().is_empty() => {
            Err(Error::new("this entry names no file").hint("give the file's path in the source"))
        }
        (Some(line), Some(end)) if end < line => {
            Err(Error::new(format!("the lines run backwards, from {line} to {end}")).hint("swap them"))
        }
        _ => Ok(Location { path: Some(key_path(file)), line, end_line: line.and(end_line) }),
    }
}

/// A path as keys hold it: normalised, and relative.
fn key_path(path: &str) -> Text {
    normalise(path).trim_start_matches('/').into()
}
