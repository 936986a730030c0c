//! A run before its result: its plan, and its progress as a bar on a terminal or plain lines elsewhere.

pub(crate) mod status_line;

use std::io::{self, Write};
use std::sync::{Mutex, PoisonError};

use indicatif::ProgressBar;

use super::text::plain;
use crate::domain::scan::Ending;
use crate::domain::target::SOLE_TARGET;
use crate::run::{Event, Observer, PlanSummary};
use crate::store::ScanId;

#[derive(Debug)]
pub(crate) struct ProgressDisplay {
    has_terminal: bool,
    state: Mutex<State>,
}

#[derive(Debug, Default)]
struct State {
    bar: Option<ProgressBar>,
    total: usize,
    ended: usize,
    running: Vec<String>,
}

impl ProgressDisplay {
    pub(crate) fn new() -> Self {
        Self { has_terminal: status_line::is_available(), state: Mutex::default() }
    }
}

impl Observer for ProgressDisplay {
    fn tell(&self, event: Event) {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        match event {
            Event::Notice(notice) => say(&format!("note: {notice}")),
            Event::Warning(warning) => say(&format!("warning: {warning}")),
            Event::Fetching(1) => say("getting the code"),
            Event::Fetching(count) => say(&format!("getting the code of {count} targets")),
            Event::Fetched(done, all) if all > 1 && (done == 1 || done == all || done % 10 == 0) => {
                say(&format!("asked {done} of {all} repositories for their commits"));
            }
            Event::Selected(done, all) if done % 25 == 0 => {
                say(&format!("got the files of {done} of {all} changes"));
            }
            Event::Fetched(..) | Event::Selected(..) => {}
            Event::Planned(total) => {
                (state.total, state.ended) = (total, 0);
                state.bar = (self.has_terminal && total > 0).then(|| status_line::bar(total));
            }
            Event::Started(id) => {
                state.running.push(label(id));
                if !self.has_terminal {
                    say(&format!("scanning with {}", label(id)));
                }
            }
            Event::Ended(id, ending, seconds) => {
                let label = label(id);
                state.running.retain(|running| *running != label);
                state.ended += 1;
                // The result gives the cause, once for all the scans that share it.
                let outcome = match ending {
                    Ending::Finished => format!("done in {:.1}s", seconds.unwrap_or_default()),
                    Ending::Failed(_) => "failed".to_owned(),
                    Ending::NotRun(_) => "not run".to_owned(),
                    Ending::NotCovered(reason) => format!("not covered: {reason}"),
                };
                if !self.has_terminal || matches!(ending, Ending::Failed(_)) {
                    say(&format!("[{}/{}] {label}: {outcome}", state.ended, state.total));
                }
            }
        }
        if let Some(bar) = &state.bar {
            bar.set_position(state.ended as u64);
            bar.set_message(state.running.join(", "));
        }
    }
}

/// The bar is gone before the next thing is printed.
impl Drop for ProgressDisplay {
    fn drop(&mut self) {
        if self.state.get_mut().is_ok_and(|state| state.bar.is_some()) {
            status_line::clear();
        }
    }
}

fn say(line: &str) {
    status_line::above(|| drop(writeln!(io::stderr(), "{}", plain(line))));
}

fn label(id: &ScanId) -> String {
    let target = if id.target == SOLE_TARGET { String::new() } else { format!(" on {}", id.target) };
    let repeat = if id.repeat == "1" { String::new() } else { format!(" (repeat {})", id.repeat) };
    plain(&format!("{}{target}{repeat}", id.scanner)).into_owned()
}

/// What `--dry-run` prints: the scanners, then the scans.
pub(crate) fn plan(out: &mut dyn Write, plan: &PlanSummary) -> io::Result<()> {
    let scanners = plan.scanners.iter().map(|scanner| {
        let image = scanner.image.map(|image| format!(" ({image})")).unwrap_or_default();
        let lane = format!("{}{image}{}", scanner.lane, if scanner.network { ", with network" } else { "" });
        let lane = if scanner.fast { format!("{lane}, fast") } else { lane };
        let commands: Vec<_> = scanner.commands.iter().map(|command| command.join(" ")).collect();
        vec![scanner.name.to_owned(), lane, scanner.scans.to_string(), scanner.timeout.clone(), commands.join("; ")]
    });
    let title = plan.suite.map_or_else(|| "Plan".to_owned(), |suite| format!("Plan for {suite}"));
    super::listing(out, &title, &["scanner", "lane", "scans", "timeout", "command"], &Vec::from_iter(scanners))?;
    for scanner in plan.scanners.iter().filter(|scanner| scanner.calls_a_model) {
        match scanner.most_usd {
            Some(usd) => writeln!(out, "{} can spend at most ${}.", plain(scanner.name), (usd * 1e6).round() / 1e6)?,
            None => writeln!(out, "{} has no ceiling on its spend: set `budget_usd.total`.", plain(scanner.name))?,
        }
    }
    writeln!(out)?;
    let scans = plan.scans.iter().map(|scan| {
        let action = scan.not_covered.map_or_else(|| "scan".to_owned(), |reason| format!("not covered: {reason}"));
        vec![scan.id.target.clone(), scan.id.scanner.clone(), scan.id.repeat.clone(), action]
    });
    super::listing(out, "", &["target", "scanner", "repeat", "action"], &Vec::from_iter(scans))
}
