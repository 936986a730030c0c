//! Recomputes a stored run, and compares the result with the one that it holds.

mod differences;
mod earlier;
mod unchanged;

use std::io::{self, Write};

use camino::Utf8Path;
use serde_json::{Value, json};

use self::differences::Differences;
use super::{Evaluator, evaluate_on};
use crate::domain::scorecard::{SCHEMA, Scorecard};
use crate::domain::verified::{Gravity, Verified, VerifyProblem};
use crate::domain::words::counted;
use crate::error::{ErrorKind, Result};
use crate::input::read_text;
use crate::input::versioned::Versioned;
use crate::store;
use crate::suite::freeze;

const RESULT: &str = "result.json";
const PAGE: &str = "report.html";

/// Writes a result as `result.json` holds it.
pub(crate) type WriteJson = fn(&mut dyn Write, &Scorecard) -> io::Result<()>;

/// `page` draws a result as `report.html` holds it. Nothing is written.
pub(crate) fn run(folder: &Utf8Path, page: impl Fn(&Scorecard) -> Vec<u8>, json: WriteJson) -> Result<Verified> {
    let mut problems = Vec::new();
    match store::altered_files(folder) {
        Ok(altered) => problems.extend(altered.iter().map(|file| {
            let message =
                if folder.join(file).exists() { "it differs from its recorded digest" } else { "it is missing" };
            VerifyProblem::fault("altered_file", file, message)
        })),
        Err(error) if error.is(ErrorKind::NewerFormat) => return Err(error),
        Err(error) => problems.push(VerifyProblem::fault("altered_file", "the run", error)),
    }
    tracing::debug!("checked the files of {folder} against their digests: {}", counted(problems.len(), "fault"));
    let numbers = match recompute(folder, page, json, &mut problems) {
        Ok(numbers) => numbers,
        Err(error) if error.is(ErrorKind::NewerFormat) => return Err(error),
        Err(error) => {
            problems.push(VerifyProblem::fault("recomputed", "the run", format!("it can't be scored again: {error}")));
            0
        }
    };
    Ok(Verified::new(format!("the digests of the stored files, and {numbers} numbers of the result"), problems))
}

/// Gives how many numbers were compared.
fn recompute(
    folder: &Utf8Path,
    page: impl Fn(&Scorecard) -> Vec<u8>,
    json: WriteJson,
    problems: &mut Vec<VerifyProblem>,
) -> Result<usize> {
    let evidence = store::open(folder)?;
    tracing::debug!("scoring the stored reports again, with the tables {}", evidence.setup.edition.tables);
    let key = crate::keys::of_run(&evidence)?;
    // The freeze covers the key as it is written, and scoring narrows it and resolves its sites.
    let has_filtered_key = evidence.setup.has_filtered_key;
    let doubts = if has_filtered_key { Vec::new() } else { freeze::doubts_of_run(&evidence, &key)? };
    let mut scorecard = evaluate_on(&Evaluator::new(&evidence, key)?)?;
    if has_filtered_key {
        let message = "it was published with a filtered key, so its freeze and its choice of sample can't be checked";
        problems.push(VerifyProblem::new(Gravity::Doubt, "freeze", "the run", message));
    }
    for doubt in doubts {
        let message = format!("it claims to be pre-registered, but {doubt}");
        problems.push(VerifyProblem::fault("freeze", "the run", message));
    }
    let is_page_right = std::fs::read(folder.join(PAGE)).ok() == Some(page(&scorecard));
    if is_page_right
        && let Some(numbers) = unchanged::numbers_if_equal(&folder.join(RESULT), |out| json(out, &scorecard))
    {
        tracing::debug!("{RESULT} and {PAGE} are what the reports give, byte for byte");
        return Ok(numbers);
    }
    let Some(stored) = read_text(&folder.join(RESULT)).ok().and_then(|text| serde_json::from_str::<Value>(&text).ok())
    else {
        problems.push(VerifyProblem::fault(
            "recomputed",
            RESULT,
            "it is missing or no JSON; `sastmark report` writes it anew",
        ));
        return Ok(0);
    };
    Versioned::up_to(SCHEMA).under("schema").check_value(&stored).map_err(|error| error.file(folder.join(RESULT)))?;
    // The manifest is sealed, and the result is not. With today's page, this program has scored an old run again.
    let edition = &evidence.setup.edition;
    let is_old_run = edition.is_earlier() || store::manifest(folder)?.sastmark != scorecard.sastmark;
    let is_old_result = is_old_run && !is_page_right;
    let scored_by = stored["sastmark"].as_str().unwrap_or_default();
    let is_of_another_build = is_old_result || scored_by != scorecard.sastmark;
    if is_of_another_build {
        let message = format!("another build of sastmark ({scored_by}) scored it, so {PAGE} is unchecked");
        problems.push(VerifyProblem::new(Gravity::Doubt, "version", RESULT, message));
        scorecard.sastmark = scored_by.to_owned();
    } else if !is_page_right {
        let message = "it is missing, or is not the page that the reports give";
        problems.push(VerifyProblem::fault("recomputed", PAGE, message));
    }
    let mut fresh = json!(scorecard);
    if is_of_another_build {
        problems.extend(earlier::drop_added_fields(&stored, &mut fresh));
    }
    let Differences { mut found, numbers } = Differences::between(&stored, &fresh);
    tracing::debug!("compared {RESULT} field by field: {}", counted(found.len(), "difference"));
    if is_old_result {
        problems.extend(earlier::explain(&mut found, edition, &stored, &fresh));
    }
    problems.extend(found.iter().map(|difference| VerifyProblem::fault("recomputed", RESULT, difference)));
    Ok(numbers)
}
