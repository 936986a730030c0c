//! Interning: equal paths, rules, messages and CWE lists share one allocation.

use std::hash::{BuildHasher, Hash};
use std::ops::Deref;
use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;
use foldhash::fast::RandomState;
use hashbrown::HashTable;

use super::cwes;
use super::lenient::{Num, is_blank};
use crate::domain::Text;
use crate::domain::cwe::Cwe;
use crate::domain::finding::{Details, Location, quoted_line};

type Mentions = (Text, Arc<[Cwe]>);

/// Shared by the threads that parse one report.
#[derive(Default)]
pub(super) struct Interners {
    pub(super) keeps_code: bool,
    texts: Interner<Text>,
    cwes: Interner<Arc<[Cwe]>>,
    /// The CWEs that long texts mention, by the text's address. The text is held, so that no other can get that address.
    mentions: Mutex<HashMap<usize, Mentions>>,
}

impl Interners {
    /// Blank text is no text.
    pub(super) fn text(&self, text: Option<&str>) -> Option<Text> {
        text.filter(|text| !is_blank(text)).map(|text| self.texts.intern(text))
    }

    pub(super) fn message(&self, text: Option<&str>) -> Text {
        self.texts.intern(text.unwrap_or_default().trim())
    }

    /// The line that a report quotes, if it is wanted. Semgrep gives a fixed text to those who have no account.
    pub(super) fn code(&self, snippet: Option<&str>) -> Option<Text> {
        snippet.filter(|snippet| self.keeps_code && *snippet != "requires login").map(quoted_line)
    }

    /// As [`Self::code`], from lines that each start with their number.
    pub(super) fn numbered_code(&self, snippet: Option<&str>, line: Num) -> Option<Text> {
        let number = line.line().filter(|_| self.keeps_code)?.to_string();
        self.code(snippet?.lines().find_map(|text| text.strip_prefix(&number)?.strip_prefix([' ', ':', '\t'])))
    }

    /// Drops repeats, and keeps the order.
    pub(super) fn cwes(&self, cwes: impl IntoIterator<Item = Cwe>) -> Arc<[Cwe]> {
        let mut distinct = Vec::new();
        for cwe in cwes {
            if !distinct.contains(&cwe) {
                distinct.push(cwe);
            }
        }
        self.cwes.intern(&distinct)
    }

    /// The CWEs that prose claims. A long text is searched once, however many findings share it.
    pub(super) fn mentioned(&self, text: &Text) -> Arc<[Cwe]> {
        const WORTH_KEEPING: usize = 512;
        let search = || self.cwes(cwes::claimed(text));
        if text.len() < WORTH_KEEPING {
            return search();
        }
        let mut mentions = self.mentions.lock().unwrap_or_else(PoisonError::into_inner);
        mentions.entry(text.as_ptr().addr()).or_insert_with(|| (text.clone(), search())).1.clone()
    }

    /// An end that isn't after the start is dropped, so that one place has one spelling.
    pub(super) fn location(&self, path: Option<&str>, line: Num, end_line: Num) -> Location {
        let line = line.line();
        let end_line = end_line.line().filter(|end| line.is_some_and(|start| *end > start));
        Location { path: self.text(path), line, end_line }
    }
}

/// Details as a finding holds them: not at all, if there are none.
pub(super) fn boxed(details: Details) -> Option<Box<Details>> {
    (details != Details::default()).then(|| Box::new(details))
}

/// Each value has its hash beside it, so that a table grows without reading them. Aligned to share no cache line.
#[repr(align(128))]
struct Shard<T>(Mutex<HashTable<(u64, T)>>);

/// Each thread has a shard of its own: cores that share a table or a reference count keep waiting for each other. So
/// equal values may have a few allocations.
struct Interner<T> {
    hasher: RandomState,
    shards: [Shard<T>; 16],
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Self { hasher: RandomState::default(), shards: std::array::from_fn(|_| Shard(Mutex::default())) }
    }
}

impl<T> Interner<T>
where
    T: Clone + Deref<Target: Hash + Eq> + for<'a> From<&'a T::Target>,
{
    fn intern(&self, value: &T::Target) -> T {
        let hash = self.hasher.hash_one(value);
        let thread = rayon::current_thread_index().unwrap_or_default();
        let mut shard = self.shards[thread % self.shards.len()].0.lock().unwrap_or_else(PoisonError::into_inner);
        let entry = shard.entry(hash, |(own, known)| *own == hash && **known == *value, |(own, _)| *own);
        entry.or_insert_with(|| (hash, value.into())).get().1.clone()
    }
}
