//! Whether a run is pre-registered, and if not, why.

use std::borrow::Cow;

use serde_json::json;

use super::FreezeLocation;
use super::digests::{self, ScoringDigests};
use super::history::{self, Seen};
use super::record::{FreezeRecord, FrozenScanner};
use crate::domain::edition::TableSet;
use crate::domain::key::Key;
use crate::domain::scan::{ScannerProfile, ScoringInput, Setup};
use crate::domain::secrets;
use crate::domain::target::Code;
use crate::error::{Error, Result};
use crate::input::read_text;
use crate::suite::{Declared, Suite};

const EDITED: &str = "the freeze record was edited";

/// The built-in tables that the suite was frozen with, if it was. A record that can't be read is reported later.
pub(in crate::suite) fn frozen_tables(suite: &Declared) -> Option<&'static TableSet> {
    let record = FreezeRecord::read(&FreezeLocation::of(suite).record).ok()?;
    let digest_with = |set| digests::tables(set, &suite.setup.settings, &suite.companions);
    TableSet::all().find(|set| digest_with(*set).is_ok_and(|digest| digest == record.scoring.tables))
}

/// Sets the standing of a run that is about to start. `scanners` is only called for a frozen suite.
pub(crate) fn register_run(
    suite: &mut Suite,
    scanners: impl FnOnce(&Suite) -> Result<Vec<ScannerProfile>>,
) -> Result<()> {
    let place = FreezeLocation::of(&suite.declared);
    if !place.record.exists() {
        tracing::debug!("the suite is not frozen: there is no {}", place.record);
        mark_unfrozen(&suite.declared.key, &mut suite.setup);
        return remove_passwords(suite);
    }
    let record = FreezeRecord::read(&place.record)?;
    hide(suite, &place);
    let mut reasons = changes(suite, &record)?;
    let earlier = history::read(&suite.declared)?;
    for scanner in scanners(suite)?.iter().map(FrozenScanner::of) {
        reasons.extend(doubt_of_scanner(&scanner, &record, &earlier));
    }
    // A run that began before the freeze must not be resumed as one that kept to it.
    suite.digest = digests::digest(json!([suite.digest, record.digest]));
    suite.companions.push(place.record);
    let unnamed = "The freeze names no scanner, so each is held to the configuration of its first result.";
    mark(&mut suite.setup, &record, reasons, unnamed);
    Ok(())
}

/// Gives the run a copy of a population without the passwords in its URLs. A frozen key must keep its bytes.
fn remove_passwords(suite: &mut Suite) -> Result<()> {
    if suite.declared.key.answers.population().is_none() || !suite.key.is_file() {
        return Ok(());
    }
    let text = read_text(&suite.key)?;
    let Cow::Owned(clean) = secrets::without_passwords(&text) else { return Ok(()) };
    let (scratch, folder) = crate::source::scratch()?;
    suite.key = folder.join(suite.key.file_name().unwrap_or("population.toml"));
    std::fs::write(&suite.key, clean).map_err(|error| Error::io("write", &suite.key, error))?;
    suite.declared.scratch.push(scratch);
    suite.setup.notes.push("The run's copy of the key lacks the passwords in its URLs, so its digest differs.".into());
    Ok(())
}

/// Sets the standing of reports that were made elsewhere.
pub(crate) fn register_reports(suite: &mut Declared) -> Result<()> {
    let place = FreezeLocation::of(suite);
    if !place.record.exists() {
        tracing::debug!("the suite is not frozen: there is no {}", place.record);
        mark_unfrozen(&suite.key, &mut suite.setup);
        return Ok(());
    }
    let record = FreezeRecord::read(&place.record)?;
    let mut reasons = changes_of_scoring(&ScoringDigests::of(&suite.key, &suite.setup, &suite.companions)?, &record);
    if !record.scanners.is_empty() {
        reasons.push("the reports were made elsewhere, so they can't be shown to come from the frozen scanners".into());
    }
    suite.companions.push(place.record);
    let unnamed = "The freeze covers the key and the scoring only: the reports were made elsewhere.";
    mark(&mut suite.setup, &record, reasons, unnamed);
    Ok(())
}

/// What speaks against a stored run's claim to be pre-registered.
pub(crate) fn doubts_of_run(input: &ScoringInput, key: &Key) -> Result<Vec<String>> {
    let setup = &input.setup;
    let Some(claimed) = setup.frozen.as_ref().filter(|_| setup.exploratory.is_empty()) else { return Ok(Vec::new()) };
    let Some(record) = FreezeRecord::among(&input.companions)?.filter(|record| record.digest == *claimed) else {
        return Ok(vec!["it doesn't hold the freeze record that it names".into()]);
    };
    let mut doubts = changes_of_scoring(&ScoringDigests::of(key, setup, &input.companions)?, &record);
    let scanners = input.scanners.iter().map(|scanner| FrozenScanner::of(&scanner.profile));
    doubts.extend(scanners.filter_map(|scanner| doubt_of_scanner(&scanner, &record, &[])));
    doubts.extend(setup.only.iter().map(|_| "it leaves cases out".to_owned()));
    Ok(doubts)
}

fn mark_unfrozen(key: &Key, setup: &mut Setup) {
    if key.answers.protocol().layout().needs_freeze {
        setup.exploratory.push("the suite was not frozen first (see `sastmark freeze`)".into());
    }
}

fn mark(setup: &mut Setup, record: &FreezeRecord, reasons: Vec<String>, if_no_scanner: &str) {
    let found = if reasons.is_empty() { "nothing has changed".to_owned() } else { reasons.join("; ") };
    tracing::debug!("checked the freeze record {:.12}: {found}", record.digest);
    setup.frozen = Some(record.digest.clone());
    setup.exploratory.extend(reasons);
    if record.scanners.is_empty() {
        setup.notes.push(if_no_scanner.into());
    }
    if !record.earlier_results.is_empty() {
        let names = record.earlier_results.join(", ");
        setup.notes.push(format!("The suite was frozen after it had given results for {names}."));
    }
}

/// Keeps the record and the history out of the code that scanners get: they name sites, and would change its digest.
pub(super) fn hide(suite: &mut Suite, place: &FreezeLocation) {
    let Ok(home) = crate::suite::declared::folder_of(&place.record).canonicalize_utf8() else { return };
    for target in &mut suite.targets {
        if let Code::Folder(folder) = &target.code
            && let Ok(within) = home.strip_prefix(folder)
        {
            let paths = place.files().map(|file| within.join(file.file_name().unwrap_or_default()));
            target.exclude.extend(paths.map(|path| globset::escape(path.as_str())));
        }
    }
}

/// How the suite differs from its record, scanners apart.
pub(super) fn changes(suite: &Suite, record: &FreezeRecord) -> Result<Vec<String>> {
    let declared = &suite.declared;
    let scoring = ScoringDigests::of(&declared.key, &declared.setup, &declared.companions)?;
    let mut changes = changes_of_scoring(&scoring, record);
    // `--only` is a reason of its own.
    if suite.setup.only.is_none() && digests::pins(suite)? != record.pins {
        changes.push("the scanned code, --no-hints or the number of repeats changed since the freeze".into());
    }
    Ok(changes)
}

fn changes_of_scoring(scoring: &ScoringDigests, record: &FreezeRecord) -> Vec<String> {
    if !record.is_intact() {
        return vec![EDITED.into()];
    }
    scoring.changed_from(&record.scoring).into_iter().map(|part| format!("{part} changed since the freeze")).collect()
}

fn doubt_of_scanner(scanner: &FrozenScanner, record: &FreezeRecord, earlier: &[Seen]) -> Option<String> {
    let name = &scanner.name;
    if record.scanners.is_empty() {
        return informed(scanner, &record.scoring, earlier);
    }
    match record.scanners.iter().find(|frozen| frozen.name == *name) {
        None => Some(format!("the scanner `{name}` is not in the freeze")),
        Some(frozen) if frozen.holds_for(scanner) => record.disqualified.get(name).cloned(),
        Some(_) if earlier.iter().any(|seen| seen.scanner.name == *name && !seen.scanner.holds_for(scanner)) => {
            Some(retune(name))
        }
        Some(frozen) if frozen.digest == scanner.digest && frozen.variables != scanner.variables => {
            Some(format!("the scanner `{name}` changed since the freeze: a variable of its `pass_env`"))
        }
        Some(_) => Some(format!("the scanner `{name}` changed since the freeze")),
    }
}

/// How the scanner's first result on the population may have informed this setup.
pub(super) fn informed(scanner: &FrozenScanner, scoring: &ScoringDigests, earlier: &[Seen]) -> Option<String> {
    let first = earlier.iter().find(|seen| seen.scanner.name == scanner.name)?;
    if !first.scanner.holds_for(scanner) {
        return Some(retune(&scanner.name));
    }
    let changed = scoring.changed_from(&first.scoring);
    let name = &scanner.name;
    (!changed.is_empty()).then(|| format!("{} changed after `{name}` had a result here", changed.join(" and ")))
}

fn retune(name: &str) -> String {
    format!(
        "the scanner `{name}` changed after a result on this population: a retune, which only a new one can qualify"
    )
}
