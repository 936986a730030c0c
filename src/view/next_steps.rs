//! The closing lines of a scorecard in the terminal: the command to run next, and where the rest is.

use camino::Utf8Path;

use super::card::Card;
use super::document::NEXT;
use crate::domain::metric::names::{metric, note};
use crate::domain::protocol::Outcome;
use crate::domain::report::Status;
use crate::domain::scorecard::{ScannerScore, Scorecard};

#[derive(Debug, Clone, Copy, Default)]
pub(crate) enum NextSteps<'a> {
    /// The reader is not at the command line.
    #[default]
    None,
    /// No run folder gives this result, so no other command can take it further.
    WithoutRun,
    InRun(&'a Utf8Path),
}

pub(super) fn lines(card: &Card, steps: NextSteps, details: bool) -> Vec<(&'static str, String)> {
    let (command, page) = match steps {
        NextSteps::None => return Vec::new(),
        NextSteps::WithoutRun => (None, "--out DIR writes a page".to_owned()),
        NextSteps::InRun(run) => (next_command(card, run.as_str()), format!("the page is {}", run.join("report.html"))),
    };
    let more = if details { page } else { format!("--details shows every table; {page}") };
    command.map(|command| (NEXT, command)).into_iter().chain([("more", more)]).collect()
}

fn next_command(card: &Card, run: &str) -> Option<String> {
    let result = card.result;
    let words = |words: &[&str]| Vec::from_iter(words.iter().copied().map(str::to_owned));
    let lacks_scans = result.scanners.iter().any(|it| it.status == Status::Failed && !it.has_only_overrun());
    let arguments = if lacks_scans {
        resuming(result)?
    } else if awaits_review(result) {
        words(&["review", run, "--web"])
    } else if let [leader, _, ..] = card.scanners[..] {
        words(&["compare", &format!("{run}:{}", leader.profile.name)])
    } else {
        words(&["explain", run, &first_mistake(card.scanners.first()?)?])
    };
    let quoted = shlex::try_join(arguments.iter().map(String::as_str)).ok()?;
    Some(format!("sastmark {quoted}"))
}

/// The run's own command, if it was one that scans.
fn resuming(result: &Scorecard) -> Option<Vec<String>> {
    let mut arguments = result.command.clone();
    let has = |word: &str| result.command.iter().any(|argument| argument.split('=').next() == Some(word));
    // Only global flags come before the command's name, and a later argument may be a folder named `run`.
    let name = result.command.iter().map(String::as_str).find(|word| ["run", "survey", "score"].contains(word))?;
    if name == "score" || has("--report") {
        return None;
    }
    arguments.extend((!has("--resume")).then(|| "--resume".to_owned()));
    Some(arguments)
}

fn awaits_review(result: &Scorecard) -> bool {
    let is_pending = |scanner: &ScannerScore| {
        scanner.metrics.get(metric::PRECISION).is_some_and(|it| it.note.as_deref() == Some(note::PENDING))
    };
    match &result.survey {
        Some(survey) => survey.sample.judged < survey.sample.sampled,
        None => result.scanners.iter().any(is_pending),
    }
}

/// A case that the scanner got wrong, or else the place of a stray.
fn first_mistake(scanner: &ScannerScore) -> Option<String> {
    let wrong = scanner.cases.iter().filter(|case| !case.outcome.is_right() && case.outcome != Outcome::NotCovered);
    let strays = scanner.strays.iter().filter(|stray| stray.finding.location.line.is_some());
    let places = strays.map(|stray| match &stray.target {
        Some(target) => format!("{target}/{}", stray.finding.location),
        None => stray.finding.location.to_string(),
    });
    // An argument that starts with a dash would be read as a flag.
    wrong.map(|case| case.id.to_string()).chain(places).find(|name| !name.starts_with('-'))
}
