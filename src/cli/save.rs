//! Writes a result's files: `result.json`, `report.html`, and the scanner files that a survey recommends.

use camino::Utf8Path;

use super::show::say;
use crate::domain::protocol::Basis;
use crate::domain::scorecard::Scorecard;
use crate::domain::survey::SurveySummary;
use crate::error::{Error, Result};
use crate::evaluate::RECOMMENDED;
use crate::store::write_atomically;
use crate::{parallel, view};

pub(super) fn result(scorecard: &Scorecard, folder: &Utf8Path) -> Result<()> {
    let page = folder.join("report.html");
    let (json, html) = parallel::join(
        || write_atomically(&folder.join("result.json"), |out| view::json(out, scorecard)),
        || write_atomically(&page, |out| view::html::write(out, scorecard)),
    );
    json.and(html)?;
    match scorecard.protocol.layout().basis {
        Basis::Cases => {}
        Basis::Issues => scorecard.survey.iter().try_for_each(|survey| save_scanner_files(survey, folder))?,
    }
    say(&format!("wrote {page}"));
    Ok(())
}

/// Writes the scanner files that a survey recommends, in place of those of an earlier result.
fn save_scanner_files(survey: &SurveySummary, folder: &Utf8Path) -> Result<()> {
    let earlier = folder.join(RECOMMENDED);
    if earlier.is_dir() {
        std::fs::remove_dir_all(&earlier).map_err(|error| Error::io("remove", &earlier, error))?;
    }
    let write =
        |(path, text): &(String, String)| write_atomically(&folder.join(path), |out| out.write_all(text.as_bytes()));
    survey.scanner_files.iter().try_for_each(write)
}

/// Saves a result on its own, in a folder that is new or empty.
pub(super) fn result_apart(scorecard: &Scorecard, folder: &Utf8Path) -> Result<()> {
    check_empty(folder)?;
    result(scorecard, folder)
}

/// A folder that doesn't exist yet passes too.
pub(super) fn check_empty(folder: &Utf8Path) -> Result<()> {
    if folder.exists() && folder.read_dir().map_err(|error| Error::io("read", folder, error))?.next().is_some() {
        return Err(Error::new("this folder is not empty").file(folder).hint("name a new folder"));
    }
    Ok(())
}
