//! Scores reports that were made elsewhere, for `score` and for the library.

use camino::Utf8PathBuf;
use tempfile::{NamedTempFile, TempDir};

use super::gather::gather;
use super::{Evaluator, evaluate_on, facts};
use crate::domain::scan::{ScoringInput, Setup};
use crate::domain::scorecard::Scorecard;
use crate::error::{Error, Result};
use crate::score::custom::Callback;
use crate::suite::{Declared, Request, Suite, freeze};

pub(crate) struct Scored {
    pub(crate) scorecard: Scorecard,
    /// What a run folder would store.
    pub(crate) evidence: ScoringInput,
    /// Holds those of the evidence's files that are temporary.
    _files: (Vec<TempDir>, Vec<NamedTempFile>),
}

pub(crate) fn score_reports(request: &Request, reports: &[Utf8PathBuf], callbacks: Vec<Callback>) -> Result<Scored> {
    let mut suite = Declared::load(request)?;
    freeze::register_reports(&mut suite)?;
    let gathered = gather(&suite.key, reports, &suite.setup.settings.table_options)?;
    let mut evidence = ScoringInput {
        setup: Setup {
            warnings: gathered.warnings,
            notes: [suite.setup.notes.clone(), gathered.notes].concat(),
            ..suite.setup
        },
        key: suite.key_path,
        companions: suite.companions,
        scanners: gathered.scanners,
        folder: request.run_folder.clone().filter(|folder| folder.is_dir()),
        ..ScoringInput::default()
    };
    set_training_cutoffs(request, &mut evidence)?;
    if suite.key.answers.protocol().layout().needs_source {
        facts::complete(&suite.key, &Suite::load(request)?.targets, &mut evidence)?;
    }
    let mut evaluator = Evaluator::new(&evidence, suite.key)?;
    (evaluator.named, evaluator.callbacks) = (gathered.named, callbacks);
    let scorecard = evaluate_on(&evaluator)?;
    suite.scratch.extend(gathered.redacted);
    Ok(Scored { scorecard, evidence, _files: (suite.scratch, gathered.spooled) })
}

/// A scanner's own cut-off outranks one that is given for all.
fn set_training_cutoffs(request: &Request, evidence: &mut ScoringInput) -> Result<()> {
    let mut cutoffs = request.training_cutoffs.clone();
    cutoffs.sort_by_key(|(scanner, _)| scanner.is_some());
    for (name, date) in cutoffs {
        let names: Vec<String> = evidence.scanners.iter().map(|scanner| scanner.profile.name.clone()).collect();
        if let Some(name) = name.as_ref().filter(|name| !names.contains(name)) {
            return Err(Error::new(format!("--training-cutoff names `{name}`, which is no scanner of these reports"))
                .hint(format!("they are of {}", names.join(", "))));
        }
        let profiles = evidence.scanners.iter_mut().map(|scanner| &mut scanner.profile);
        for profile in profiles.filter(|profile| name.as_ref().is_none_or(|name| *name == profile.name)) {
            profile.model.get_or_insert_default().training_cutoff = Some(date);
        }
    }
    Ok(())
}
