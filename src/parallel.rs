//! Work on all cores.
//!
//! Use these in place of rayon's iterators. Those are compiled anew for each closure, which took a large part of a
//! release build; here rayon sees only one type of task.

use std::iter::Flatten;
use std::num::NonZeroUsize;
use std::sync::{Mutex, PoisonError};
use std::vec;

use rayon::prelude::*;

type Task<'a> = Box<dyn FnOnce() + Send + 'a>;

/// Does the work for every item, and gives the results in the items' order.
pub(crate) fn map<T: Send, R: Send>(
    items: impl IntoIterator<Item = T>,
    work: impl Fn(T) -> R + Sync,
) -> Flatten<vec::IntoIter<Option<R>>> {
    let items: Vec<T> = items.into_iter().collect();
    let mut results: Vec<Option<R>> = Vec::new();
    results.resize_with(items.len(), || None);
    let work = &work;
    let mut tasks: Vec<Task> = Vec::with_capacity(items.len());
    for (item, result) in items.into_iter().zip(&mut results) {
        tasks.push(Box::new(move || *result = Some(work(item))));
    }
    run_all(tasks);
    results.into_iter().flatten()
}

/// As [`map`], for a few slow tasks that wait for other programs. Each free thread takes the next item, so a slow one
/// holds up no other, and there are several threads even on one core.
pub(crate) fn map_waiting<T: Send, R: Send>(items: Vec<T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
    const MIN_THREADS: usize = 4;
    let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
    let threads = cores.max(MIN_THREADS).min(items.len());
    let mut results: Vec<Option<R>> = items.iter().map(|_| None).collect();
    let queue = Mutex::new(items.into_iter().zip(&mut results));
    let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
    std::thread::scope(|scope| {
        for _ in 0..threads {
            scope.spawn(|| {
                while let Some((item, result)) = next() {
                    *result = Some(work(item));
                }
            });
        }
    });
    drop(queue);
    results.into_iter().flatten().collect()
}

pub(crate) fn for_each<T: Send>(items: impl IntoIterator<Item = T>, work: impl Fn(T) + Sync) {
    map(items, work).for_each(drop);
}

/// Runs the two side by side.
pub(crate) fn join<A: Send, B: Send>(first: impl FnOnce() -> A + Send, second: impl FnOnce() -> B + Send) -> (A, B) {
    let (mut a, mut b) = (None, None);
    run_both(Box::new(|| a = Some(first())), Box::new(|| b = Some(second())));
    a.zip(b).expect("rayon runs both tasks, or passes their panic on")
}

fn run_all(tasks: Vec<Task>) {
    tasks.into_par_iter().for_each(|task| task());
}

fn run_both(first: Task, second: Task) {
    rayon::join(first, second);
}
