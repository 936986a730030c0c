//! Opens the run folder that an argument names.

use camino::Utf8Path;

use crate::compare::ComparedRun;
use crate::domain::analysis::AnalysisMode;
use crate::domain::scan::ScoringInput;
use crate::error::{Error, Result};
use crate::evaluate::evaluate;
use crate::store;
use crate::suite::Request;

pub(super) struct Reopened {
    pub(super) evidence: ScoringInput,
    /// No stored file was altered. Otherwise the evidence is exploratory.
    pub(super) is_intact: bool,
    /// Nor does a flag change its result, so the folder's own may be written again.
    pub(super) is_as_stored: bool,
}

/// A run with the scoring flags put over its settings.
pub(super) fn reopen(folder: &Utf8Path, flags: Request) -> Result<Reopened> {
    let (mut evidence, is_intact) = store::open_checked(folder)?;
    let analysis = flags.analysis.unwrap_or(evidence.setup.analysis);
    let unchanged = [
        is_intact,
        evidence.reread_with(flags.table_options),
        evidence.rescore_pushes_with(flags.pushes)?,
        evidence.rescore_with(flags.matching, flags.tables),
        analysis == evidence.setup.analysis,
    ];
    evidence.setup.analysis = analysis;
    Ok(Reopened { evidence, is_intact, is_as_stored: !unchanged.contains(&false) })
}

/// Leaves only the named scanners in a run, or all if none is named.
pub(super) fn keep_scanners(run: &mut ScoringInput, wanted: &[&str]) -> Result<()> {
    let names: Vec<&str> = run.scanners.iter().map(|scanner| scanner.profile.name.as_str()).collect();
    if let Some(unknown) = wanted.iter().find(|name| !names.contains(name)) {
        return Err(Error::new(format!("no scanner is named `{unknown}`")).hint(format!("it has {}", names.join(", "))));
    }
    run.scanners.retain(|scanner| wanted.is_empty() || wanted.contains(&scanner.profile.name.as_str()));
    Ok(())
}

/// `RUN` or `RUN:SCANNER`, scored again without the analyses.
pub(super) fn scored(argument: &str, flags: Request) -> Result<ComparedRun> {
    let (folder, scanner) = split(argument);
    let evidence = reopen(folder, Request { analysis: Some(AnalysisMode::Off), ..flags })?.evidence;
    let card = evaluate(&evidence)?;
    Ok(ComparedRun { name: folder.to_string(), scanner: scanner.map(str::to_owned), card, setup: evidence.setup })
}

/// The run folder and the scanner in `RUN:SCANNER`. Either may hold a colon itself. A run's `result.json` stands for it.
pub(super) fn split(argument: &str) -> (&Utf8Path, Option<&str>) {
    let whole = (Utf8Path::new(argument), None);
    let splits =
        argument.rmatch_indices(':').map(|(at, _)| (Utf8Path::new(&argument[..at]), Some(&argument[at + 1..])));
    let (path, scanner) = std::iter::once(whole).chain(splits).find(|(path, _)| path.exists()).unwrap_or(whole);
    match path.parent().filter(|_| path.file_name() == Some("result.json")) {
        Some(folder) if folder == "" => (Utf8Path::new("."), scanner),
        folder => (folder.unwrap_or(path), scanner),
    }
}
