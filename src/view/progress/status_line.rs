//! The last line of a terminal while a command works: a spinner, or a run's bar. The process has one.

use std::io::{self, IsTerminal};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

/// A command that ends sooner shows no spinner.
const DELAY: Duration = Duration::from_millis(400);
const TICK: Duration = Duration::from_millis(120);

static LINE: Mutex<Option<ProgressBar>> = Mutex::new(None);

pub(crate) fn is_available() -> bool {
    let has_terminal = io::stderr().is_terminal() && std::env::var("TERM").is_ok_and(|term| term != "dumb");
    // It would overwrite the lines of the log.
    has_terminal && !crate::verbose::is_on()
}

/// Says what the command is doing, until [`clear`] or the next call.
pub(crate) fn spin(activity: &'static str) {
    if !is_available() {
        return;
    }
    let spinner = ProgressBar::hidden().with_style(style("{spinner} {msg}  {elapsed}")).with_message(activity);
    replace(Some(spinner.clone()));
    std::thread::spawn(move || {
        std::thread::sleep(DELAY);
        let _line = line();
        if !spinner.is_finished() {
            spinner.set_draw_target(ProgressDrawTarget::stderr());
            spinner.enable_steady_tick(TICK);
        }
    });
}

/// Changes what the spinner says, and keeps its clock.
pub(crate) fn update(activity: String) {
    if let Some(spinner) = &*line() {
        spinner.set_message(activity);
    }
}

pub(super) fn bar(scans: usize) -> ProgressBar {
    clear();
    let style = style("{spinner} [{bar:24}] {pos}/{len} scans  {elapsed}  {wide_msg}").progress_chars("=> ");
    let bar = ProgressBar::new(scans as u64).with_style(style);
    bar.enable_steady_tick(TICK);
    replace(Some(bar.clone()));
    bar
}

pub(crate) fn clear() {
    replace(None);
}

/// Runs `print` with the line out of the way.
pub(crate) fn above(print: impl FnOnce()) {
    match &*line() {
        Some(shown) => shown.suspend(print),
        None => print(),
    }
}

fn replace(next: Option<ProgressBar>) {
    let mut line = line();
    line.iter().for_each(ProgressBar::finish_and_clear);
    *line = next;
}

fn line() -> MutexGuard<'static, Option<ProgressBar>> {
    LINE.lock().unwrap_or_else(PoisonError::into_inner)
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_spinner())
}
