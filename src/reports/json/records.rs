//! Reads a long list in batches. Threads take turns to cut a batch, and each parses the one that it cut, since moving
//! text from one core's cache to another's takes longer than cutting it.

use std::ops::Range;
use std::sync::mpsc::{self, Receiver};
use std::sync::{Mutex, PoisonError};

use serde::de::DeserializeOwned;

use super::cut::cut;
use super::parse::parse;
use super::{CHUNK, Json};
use crate::error::Result;
use crate::input::position::Position;
use crate::parallel;

const BATCH_RECORDS: usize = 4096;
/// More would only wait for their turn to cut.
const MAX_THREADS: usize = 8;

/// Keeps the items of one batch.
type Keep<'a> = Box<dyn FnOnce() -> Result<()> + 'a>;
type ParseBatch<'a> = dyn Fn(&Batch) -> Keep<'a> + Sync + 'a;

struct Batch {
    text: Vec<u8>,
    /// Where `text` starts in the file.
    start: Position,
    records: Vec<Range<usize>>,
}

impl Batch {
    fn new() -> Self {
        Self { text: Vec::new(), start: Position::START, records: Vec::new() }
    }

    fn parse<T: DeserializeOwned>(&self, record: &Range<usize>) -> Result<T> {
        parse(&self.text[record.clone()], || self.start.after(&self.text[..record.start]))
    }
}

/// The rest of a list, which the threads share.
struct Uncut<'j, 'a> {
    json: &'j mut Json<'a>,
    /// Tells the next batch that all before it were kept. `None` once there is no more to cut.
    turn: Option<Receiver<()>>,
}

impl Json<'_> {
    /// Reads a list, converting its items on any thread and keeping them in order. Says `false` for null.
    ///
    /// Neither function may use [`parallel`]: its thread could take up a later batch, and wait for itself.
    pub(in crate::reports) fn records<T: DeserializeOwned, R: Send>(
        &mut self,
        convert: impl Fn(T) -> R + Sync,
        keep: impl FnMut(R) -> Result<()> + Send,
    ) -> Result<bool> {
        let keep = &Mutex::new(keep);
        self.batches(&|batch| {
            let items: Vec<Result<R>> = batch.records.iter().map(|record| batch.parse(record).map(&convert)).collect();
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
        parse(&first)()?;
        drop(first);
        let threads = if self.peek()? == Some(b']') { 1 } else { MAX_THREADS };

        let (first_kept, turn) = mpsc::channel();
        let _ = first_kept.send(());
        let uncut = Mutex::new(Uncut { json: self, turn: Some(turn) });
        parallel::map(0..threads, |_| read_batches(&uncut, parse)).collect::<Result<()>>().map(|()| true)
    }

    /// Takes the next record, and those after it that are in the buffer already. Says `false` at the list's end.
    fn cut_batch(&mut self, batch: &mut Batch) -> Result<bool> {
        if !self.has_more(b']')? {
            return Ok(false);
        }
        let mut end = self.value_length()?;
        batch.start = self.position();
        batch.records.clear();
        batch.records.push(0..end);
        while batch.records.len() < BATCH_RECORDS
            && let Some(record) = self.record_after(end)
        {
            end = record.end;
            batch.records.push(record);
        }
        batch.text.clear();
        batch.text.extend_from_slice(&self.rest()[..end]);
        self.at += end;
        Ok(true)
    }

    /// The record that follows the first `end` unread bytes. Whatever may be a fault is left to start the next batch.
    fn record_after(&self, end: usize) -> Option<Range<usize>> {
        let near = &self.rest()[..self.rest().len().min(CHUNK)];
        let text = near.get(end..)?.trim_ascii_start().strip_prefix(b",")?.trim_ascii_start();
        let (start, cut) = (near.len() - text.len(), cut(text));
        let length = cut.length?;
        self.limits.check_nesting(self.depth + cut.depth).and_then(|()| self.limits.check_length(length)).ok()?;
        Some(start..start + length)
    }
}

/// One thread's share. Only the first fault in the file is returned: those who wait behind it stop without one.
fn read_batches(uncut: &Mutex<Uncut<'_, '_>>, parse: &ParseBatch<'_>) -> Result<()> {
    let mut batch = Batch::new();
    loop {
        let mut uncut = uncut.lock().unwrap_or_else(PoisonError::into_inner);
        let Some(turn) = uncut.turn.take() else { return Ok(()) };
        let has_batch = uncut.json.cut_batch(&mut batch);
        if !matches!(has_batch, Ok(true)) {
            drop(uncut);
            return turn.recv().map_or(Ok(()), |()| has_batch.map(drop));
        }
        let (kept, next_turn) = mpsc::channel();
        uncut.turn = Some(next_turn);
        drop(uncut);

        let keep = parse(&batch);
        if turn.recv().is_err() {
            return Ok(());
        }
        keep()?;
        let _ = kept.send(());
    }
}
