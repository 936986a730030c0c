//! Watches one started command: its output, its limits and its end.

use std::io::{self, Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use camino::Utf8Path;

use super::arrivals::Arrivals;
use super::log::Log;
use super::stop::Stop;
use super::tree;
use super::{Lane, Started, Step};
use crate::suite::scanner::Size;

/// How often limits are checked and arrivals stamped.
const TICK: Duration = Duration::from_millis(20);
/// Memory is sampled at once, then ever less often, down to this.
const MAX_SAMPLE_INTERVAL: Duration = Duration::from_millis(500);
/// How long to wait for the output of a process that escaped with the pipe.
const DRAIN: Duration = Duration::from_secs(2);

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum ProcessEnd {
    Exited(i32),
    Signalled(i32),
    TimedOut,
    OutOfMemory(Size),
    ReportTooLarge,
    /// The whole run is ending, or a budget has stopped the scan.
    Stopped,
    NotStarted(String),
}

/// The state of one scan, over all its steps.
pub(crate) struct Watch<'a> {
    pub(crate) stop: &'a Stop,
    pub(crate) time_limit: Duration,
    pub(crate) memory_limit: Option<Size>,
    pub(crate) report: &'a Utf8Path,
    pub(crate) report_limit: Size,
    /// Whether this scan must end although the run goes on, as when it has spent its budget.
    pub(crate) is_cancelled: &'a dyn Fn() -> bool,
    pub(crate) arrivals: Option<Arrivals>,
    pub(crate) seen: Observed,
}

#[derive(Debug, Default)]
pub(crate) struct Observed {
    pub(crate) elapsed: Duration,
    pub(crate) peak_memory: Option<u64>,
    pub(crate) stdout: Log,
    pub(crate) stderr: Log,
}

impl Watch<'_> {
    /// Runs a step to its end, and leaves none of its processes. Standard output goes to `stdout`, or else to the log.
    pub(crate) fn run(&mut self, lane: &dyn Lane, step: &Step, stdout: Option<std::fs::File>) -> ProcessEnd {
        let Started { mut child, began, root } = match lane.start(step) {
            Ok(started) => started,
            Err(error) => return lane.end(step, ProcessEnd::NotStarted(error.to_string())),
        };
        let (drained, all_drained) = mpsc::channel::<()>();
        match stdout {
            Some(file) => drain(child.stdout.take(), file, drained.clone()),
            None => drain(child.stdout.take(), self.seen.stdout.clone(), drained.clone()),
        }
        drain(child.stderr.take(), self.seen.stderr.clone(), drained);
        let group = child.id();
        let (exited, exit) = mpsc::channel();
        std::thread::spawn(move || exited.send((child.wait(), Instant::now())));

        let before = self.seen.elapsed;
        let mut next_sample = TICK;
        let (end, has_exited) = loop {
            match exit.recv_timeout(TICK.min(self.time_limit.saturating_sub(self.seen.elapsed))) {
                Ok((status, ended)) => {
                    self.seen.elapsed = before + ended.saturating_duration_since(began);
                    break (status.map_or_else(|error| ProcessEnd::NotStarted(error.to_string()), ending), true);
                }
                Err(RecvTimeoutError::Disconnected) => break (ProcessEnd::NotStarted("it was lost".into()), true),
                Err(RecvTimeoutError::Timeout) => self.seen.elapsed = before + began.elapsed(),
            }
            self.stamp();
            if let Some(root) = root.filter(|_| began.elapsed() >= next_sample) {
                self.seen.peak_memory = self.seen.peak_memory.max(tree::memory(root));
                let slowest = if self.memory_limit.is_some() { 2 * TICK } else { MAX_SAMPLE_INTERVAL };
                next_sample = began.elapsed() + (3 * next_sample).min(slowest);
            }
            if let Some(end) = self.broken_limit() {
                break (end, false);
            }
        };
        if !has_exited {
            // While the tree still hangs together, so that no descendant is missed.
            tree::kill_marked(step.mark);
        }
        tree::kill_group(group);
        let end = lane.end(step, end);
        tracing::debug!("the command ended after {:.2?}: {end:?}", self.seen.elapsed);
        let _ = exit.recv_timeout(DRAIN);
        let _ = all_drained.recv_timeout(DRAIN);
        if has_exited {
            self.stamp();
        }
        end
    }

    fn stamp(&mut self) {
        if let Some(arrivals) = &mut self.arrivals {
            arrivals.poll(self.seen.elapsed.min(self.time_limit).as_secs_f64());
        }
    }

    fn broken_limit(&self) -> Option<ProcessEnd> {
        if self.stop.reason().is_some() || (self.is_cancelled)() {
            Some(ProcessEnd::Stopped)
        } else if self.seen.elapsed >= self.time_limit {
            Some(ProcessEnd::TimedOut)
        } else if self.report.symlink_metadata().is_ok_and(|report| report.len() > self.report_limit.0) {
            Some(ProcessEnd::ReportTooLarge)
        } else {
            self.memory_limit.filter(|limit| self.seen.peak_memory > Some(limit.0)).map(ProcessEnd::OutOfMemory)
        }
    }
}

fn ending(status: std::process::ExitStatus) -> ProcessEnd {
    status.code().map_or_else(|| ProcessEnd::Signalled(status.signal().unwrap_or(0)), ProcessEnd::Exited)
}

/// Empties a pipe on a thread of its own, and drops `done` at its end.
fn drain(pipe: Option<impl Read + Send + 'static>, mut into: impl Write + Send + 'static, done: mpsc::Sender<()>) {
    if let Some(mut pipe) = pipe {
        std::thread::spawn(move || {
            let _ = io::copy(&mut pipe, &mut into);
            drop(done);
        });
    }
}
