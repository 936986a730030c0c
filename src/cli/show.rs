//! How commands end: results to standard output, warnings to standard error, and an exit status.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::os::fd::AsFd;

use camino::Utf8Path;
use rustix::fs::{FileType, fstat};

use super::Exit;
use crate::domain::scorecard::{Level, Notice, Scorecard};
use crate::error::{Error, Result};
use crate::view::progress::status_line;
use crate::view::{self, NextSteps, NoCommands, OutputFormat, Presentation};

/// `run` is the folder that gives this same result, if there is one.
pub(super) fn present(scorecard: &Scorecard, how: Presentation, run: Option<&Utf8Path>, gate: bool) -> Result<Exit> {
    let next = run.map_or(NextSteps::WithoutRun, NextSteps::InRun);
    print(|out| view::scorecard(out, scorecard, how, next))?;
    if hides_warnings(how.format) {
        view::warnings(scorecard).iter().for_each(|warning| say(warning));
    }
    if gate && scorecard.scanners.iter().all(|scanner| scanner.gates.is_empty()) {
        say(
            "warning: --gate has nothing to check; add [gates] to a suite file, and name that file in place of the key",
        );
    }
    Ok(match (scorecard.is_incomplete(), gate && !scorecard.meets_gates()) {
        (true, _) => Exit::Incomplete,
        (false, true) => Exit::NotMet,
        (false, false) => Exit::Done,
    })
}

/// Gives a result's warnings on standard error, if the user would not see them in the result.
pub(super) fn repeat_hidden_warnings(notices: &[Notice], format: OutputFormat) {
    if hides_warnings(format) {
        let warnings = notices.iter().filter(|notice| notice.level == Level::Warning);
        warnings.for_each(|notice| say(&format!("warning: {}", notice.message)));
    }
}

/// Whether whoever started the command would miss the warnings in its result, so that standard error must give them.
fn hides_warnings(format: OutputFormat) -> bool {
    match format {
        // As after `> result.txt`.
        OutputFormat::Table => is_file(io::stdout()) && !is_file(io::stderr()),
        OutputFormat::Markdown => !io::stdout().is_terminal(),
        OutputFormat::Json | OutputFormat::Csv | OutputFormat::Junit => true,
    }
}

fn is_file(stream: impl AsFd) -> bool {
    fstat(stream).is_ok_and(|stat| FileType::from_raw_mode(stat.st_mode) == FileType::RegularFile)
}

pub(super) fn warn_of_altered(run: &Utf8Path) {
    say(&format!("warning: a stored file changed after the run; see `sastmark verify {run}`"));
}

/// Writes to standard output. A reader that has seen enough, such as `head`, is no error.
pub(super) fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    status_line::clear();
    let mut out = BufWriter::with_capacity(1 << 16, NoCommands::new(io::stdout().lock()));
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Error::io("write to", "standard output", error)),
        _ => Ok(()),
    }
}

/// Names a step that may take long: as a spinner on a terminal, and as a line in a log.
pub(super) fn begin(activity: &'static str) {
    if status_line::is_available() { status_line::spin(activity) } else { say(activity) }
}

/// Writes a message to standard error, with untrusted text made harmless.
pub(super) fn say(message: &str) {
    status_line::above(|| {
        let mut err = NoCommands::new(io::stderr().lock());
        for line in message.lines() {
            // There is nowhere left to report a closed standard error.
            let _ = writeln!(err, "{}", view::text::plain(line));
        }
    });
}
