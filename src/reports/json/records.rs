//! Reads a long list in batches. Threads take turns to cut a batch, and each parses the one that it cut, since moving
//! text from one core's cache to another's takes longer than cutting it.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use serde::de::DeserializeOwned;

use super::cut::{cut, unindented_list};
use super::parse::{parse, parse_items};
use super::{CHUNK, Json};
use crate::error::Result;
use crate::input::position::Position;
use crate::parallel;

const BATCH_RECORDS: usize = 1024;
/// A round of batches ends at either size, which bounds what is parsed but not yet kept.
const ROUND_BYTES: usize = 16 << 20;
const ROUND_RECORDS: usize = 16 * BATCH_RECORDS;
/// More would only wait for their turn to cut.
const MAX_THREADS: usize = 8;

/// Keeps the items of one batch.
type Keep<'a> = Box<dyn FnOnce() -> Result<()> + Send + 'a>;
type ParseBatch<'a> = dyn Fn(&mut Batch) -> Keep<'a> + Sync + 'a;

struct Batch {
    text: Vec<u8>,
    /// Where the first record starts in the file.
    start: Position,
    records: Vec<Range<usize>>,
    /// Working space, kept from one batch to the next.
    list: Vec<u8>,
}

impl Batch {
    fn new() -> Self {
        Self { text: Vec::new(), start: Position::START, records: Vec::new(), list: Vec::new() }
    }

    /// Parsing all records at once is quicker. Only the text as it is in the file can place an error.
    fn items<T: DeserializeOwned, R>(&mut self, convert: &impl Fn(T) -> R) -> Vec<Result<R>> {
        let mut items = Vec::with_capacity(self.records.len());
        if self.as_list().is_some_and(|list| parse_items(list, &mut |item| items.push(Ok(convert(item))))) {
            return items;
        }
        let parse_record = |record: &Range<usize>| {
            let start = || self.start.after(&self.text[self.records[0].start..record.start]);
            parse(&self.text[record.clone()], start).map(convert)
        };
        self.records.iter().map(parse_record).collect()
    }

    /// `None` for a single record, which may be too long to copy.
    fn as_list(&mut self) -> Option<&[u8]> {
        let [first, .., last] = self.records.as_slice() else { return None };
        Some(unindented_list(&self.text[first.start..last.end], &mut self.list))
    }
}

/// What the threads share while they read some batches of a list.
struct Round<'j, 'a> {
    json: &'j mut Json<'a>,
    bytes: usize,
    records: usize,
    /// The list's end, or the fault that stopped the cutting.
    end: Option<Result<()>>,
}

impl Round<'_, '_> {
    /// Fills the batch, and gives the number of its first record. `None` once the round is over.
    fn cut(&mut self, batch: &mut Batch) -> Option<usize> {
        if self.end.is_some() || self.bytes >= ROUND_BYTES || self.records >= ROUND_RECORDS {
            return None;
        }
        let has_batch = self.json.cut_batch(batch);
        if !matches!(has_batch, Ok(true)) {
            self.end = Some(has_batch.map(drop));
            return None;
        }
        let first = self.records;
        self.records += batch.records.len();
        self.bytes += batch.text.len();
        Some(first)
    }
}

impl Json<'_> {
    /// Reads a list, converting its items on any thread and keeping them in order. Says `false` for null.
    pub(in crate::reports) fn records<T: DeserializeOwned, R: Send>(
        &mut self,
        convert: impl Fn(T) -> R + Sync,
        keep: impl FnMut(R) -> Result<()> + Send,
    ) -> Result<bool> {
        let keep = &Mutex::new(keep);
        self.batches(&|batch| {
            let items = batch.items(&convert);
            Box::new(move || {
                let mut keep = keep.lock().unwrap_or_else(PoisonError::into_inner);
                items.into_iter().try_for_each(|item| keep(item?))
            })
        })
    }

    /// Reads a list into memory.
    pub(in crate::reports) fn collect<T: DeserializeOwned, R: Send>(
        &mut self,
        convert: impl Fn(T) -> R + Sync,
    ) -> Result<Vec<R>> {
        let (mut items, limits) = (Vec::new(), self.limits);
        self.records(convert, |item| {
            items.push(item);
            limits.check_findings(items.len())
        })?;
        Ok(items)
    }

    fn batches(&mut self, parse: &ParseBatch<'_>) -> Result<bool> {
        if !self.open(b'[')? {
            return Ok(false);
        }
        // Most lists are one batch, which isn't worth waking a thread for.
        let mut first = Batch::new();
        if !self.cut_batch(&mut first)? {
            return Ok(true);
        }
        parse(&mut first)()?;
        drop(first);
        if self.peek()? == Some(b']') {
            return self.has_more(b']').map(|_| true);
        }
        let keep_all = |batches: Vec<Keep<'_>>| batches.into_iter().try_for_each(|keep| keep());
        let mut waiting = Vec::new();
        loop {
            let (kept, (parsed, end)) = parallel::join(|| keep_all(waiting), || self.round(parse));
            kept?;
            waiting = parsed;
            if let Some(end) = end {
                // A fault in an earlier record comes first: it is often why the cutting failed.
                return keep_all(waiting).and(end).map(|()| true);
            }
        }
    }

    /// The next batches, parsed and in order, and how the list ended if it has.
    fn round<'k>(&mut self, parse: &ParseBatch<'k>) -> (Vec<Keep<'k>>, Option<Result<()>>) {
        let round = Mutex::new(Round { json: self, bytes: 0, records: 0, end: None });
        let lock = || round.lock().unwrap_or_else(PoisonError::into_inner);
        let share = |_| {
            let (mut batch, mut parsed) = (Batch::new(), Vec::new());
            loop {
                let Some(first_record) = lock().cut(&mut batch) else { return parsed };
                parsed.push((first_record, parse(&mut batch)));
            }
        };
        let parsed: BTreeMap<usize, Keep<'k>> = parallel::map(0..MAX_THREADS, share).flatten().collect();
        (parsed.into_values().collect(), lock().end.take())
    }

    /// Takes the next record, and those after it that are in the buffer already. Says `false` at the list's end.
    fn cut_batch(&mut self, batch: &mut Batch) -> Result<bool> {
        if !self.has_more(b']')? {
            return Ok(false);
        }
        let length = self.value_length()?;
        batch.start = self.position();
        batch.records.clear();
        let (start, mut end) = (self.at, self.at + length);
        batch.records.push(start..end);
        while batch.records.len() < BATCH_RECORDS
            && let Some(record) = self.record_after(end)
        {
            end = record.end;
            batch.records.push(record);
        }
        self.at = end;

        // Whichever is shorter is copied: the batch, or what follows it.
        batch.text.clear();
        if end - start < self.rest().len() {
            batch.text.extend_from_slice(&self.buffer[start..end]);
            batch.records.iter_mut().for_each(|record| *record = record.start - start..record.end - start);
        } else {
            batch.text.extend_from_slice(self.rest());
            (self.mark, self.at) = ((0, self.position()), 0);
            std::mem::swap(&mut batch.text, &mut self.buffer);
        }
        Ok(true)
    }

    /// The record that follows this byte of the buffer. Whatever may be a fault is left to start the next batch.
    fn record_after(&self, end: usize) -> Option<Range<usize>> {
        let near = &self.buffer[..self.buffer.len().min(self.at + CHUNK)];
        let text = near.get(end..)?.trim_ascii_start().strip_prefix(b",")?.trim_ascii_start();
        let (start, cut) = (near.len() - text.len(), cut(text));
        let length = cut.length?;
        self.limits.check_nesting(self.depth + cut.depth).and_then(|()| self.limits.check_length(length)).ok()?;
        Some(start..start + length)
    }
}
