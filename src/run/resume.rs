//! What a run may take over from the run that is in its folder.

use std::collections::{BTreeSet, HashMap};

use camino::{Utf8Path, Utf8PathBuf};
use rayon::prelude::*;

use super::plan::Plan;
use crate::domain::scan::Ending;
use crate::domain::survey::SurveyKey;
use crate::error::{Error, Result};
use crate::store;
use crate::store::{Manifest, ScanId, ScanRecord, StoredScanner};

/// A scan in the folder that did not fail, and whose files are whole.
#[derive(Debug)]
pub(super) struct Kept {
    pub(super) record: ScanRecord,
    pub(super) report: Option<Utf8PathBuf>,
}

pub(super) fn kept_scans<'a>(folder: &Utf8Path, ids: Vec<&'a ScanId>) -> HashMap<&'a ScanId, Kept> {
    let targets: BTreeSet<&str> = ids.iter().map(|id| id.target.as_str()).collect();
    let with_facts: BTreeSet<&str> =
        targets.into_par_iter().filter(|target| matches!(store::source(folder, target), Ok(Some(_)))).collect();
    let keep = |id: &'a ScanId| {
        let (record, report) = store::intact_scan(folder, id)?;
        let is_settled = matches!(record.ending, Ending::Finished | Ending::NotCovered(_));
        let has_facts = record.execution.is_none() || with_facts.contains(id.target.as_str());
        let has_timed_out = record.execution.as_ref().is_some_and(|execution| execution.has_timed_out);
        (is_settled && has_facts && !has_timed_out).then_some((id, Kept { record, report }))
    };
    ids.into_par_iter().filter_map(keep).collect()
}

/// A warning, if a new run is about to replace one that has cost money and can still be resumed.
pub(super) fn unfinished_paid_run(folder: &Utf8Path, run: &Manifest) -> Option<String> {
    let usd = Some(store::usd_spent(folder, run)).filter(|usd| *usd > 0.0)?;
    let (done, all) = (kept_scans(folder, run.scans.iter().collect()).len(), run.scans.len());
    (done < all).then(|| {
        format!(
            "this replaces an unfinished run in {folder} that has spent ${usd:.4} ({done} of {all} scans are done), and \
             starts a new budget. --resume would have continued it"
        )
    })
}

/// A warning, if a run on `new_key` is about to replace a survey and is no survey itself.
pub(super) fn replaced_survey(folder: &Utf8Path, run: &Manifest, new_key: &Utf8Path) -> Option<String> {
    (is_survey(&folder.join(run.key_path()?)) && !is_survey(new_key)).then(|| {
        format!(
            "this replaces the survey in {folder}. Its verdicts are kept, and count again when you repeat the survey \
             there. To keep both results, give each its own --out"
        )
    })
}

fn is_survey(key: &Utf8Path) -> bool {
    key.file_name() == Some(SurveyKey::FILE_NAME)
        && std::fs::read(key).is_ok_and(|json| serde_json::from_slice::<SurveyKey>(&json).is_ok())
}

/// Refuses a replay that has nothing to replay, or that would overwrite its own recording.
pub(super) fn check_replay(recorded: &Utf8Path, out: &Utf8Path, plan: &Plan) -> Result<()> {
    let refuse = |cause: String, hint| Err(Error::new(format!("cannot replay it: {cause}")).file(recorded).hint(hint));
    let run = store::manifest(recorded)?;
    if recorded.canonicalize().ok() == out.canonicalize().ok() {
        return refuse("the new run would replace it".to_owned(), "give another folder with --out");
    }
    let names: Vec<_> =
        plan.scanners.iter().filter(|it| it.scanner.file.model.is_some()).map(|it| &it.scanner.name).collect();
    let is_recorded = |name: &str| run.scanners.iter().any(|it| it.profile.name == name && it.profile.model.is_some());
    match names.iter().find(|name| !is_recorded(name)) {
        Some(name) => refuse(format!("it has no calls of a scanner `{name}`"), "give the scanner the name that it had"),
        None if names.is_empty() => {
            refuse("no scanner of this run calls a model".to_owned(), "name one with --scanner")
        }
        None => Ok(()),
    }
}

/// Refuses to mix the scans of two different runs.
pub(super) fn check_unchanged(folder: &Utf8Path, stored: &Manifest, wanted: &Manifest) -> Result<()> {
    let Some(change) = change(stored, wanted) else { return Ok(()) };
    let command = shlex::try_join(stored.setup.command.iter().map(String::as_str)).unwrap_or_default();
    Err(Error::new(format!("cannot resume: {change}"))
        .file(folder)
        .hint(format!("undo the change, or leave out --resume to start again; the run began as `{command}`")))
}

fn change(stored: &Manifest, wanted: &Manifest) -> Option<String> {
    if stored.suite.is_none() {
        return Some("the folder holds reports that `sastmark score` was given, not a run".to_owned());
    }
    if stored.replayed != wanted.replayed {
        return Some("a run is either a replay or not".to_owned());
    }
    let names = |run: &Manifest| run.scanners.iter().map(|it| it.profile.name.clone()).collect::<BTreeSet<_>>();
    if names(stored) != names(wanted) {
        let list = |run| Vec::from_iter(names(run)).join(", ");
        return Some(format!("the scanners have changed, from {} to {}", list(stored), list(wanted)));
    }
    for before in &stored.scanners {
        let name = &before.profile.name;
        let now = wanted.scanners.iter().find(|now| now.profile.name == *name)?;
        let budget =
            |scanner: &StoredScanner, key| scanner.configuration.as_ref().map(|keys| keys["model"][key].clone());
        if ["budget_usd", "budget_calls"].into_iter().any(|key| budget(before, key) != budget(now, key)) {
            return Some(format!("the scanner `{name}` has changed: a run keeps the ceilings that it began with"));
        }
        if before.profile.fast != now.profile.fast {
            return Some(format!(
                "the scanner `{name}` began {} --fast",
                if before.profile.fast { "with" } else { "without" }
            ));
        }
        if before.profile.digest != now.profile.digest {
            return Some(format!("the scanner `{name}` has changed: its scanner file, its rules or its script"));
        }
        if before.profile.variables.is_some() && before.profile.variables != now.profile.variables {
            return Some(format!("the scanner `{name}` has changed: a variable of its `pass_env`"));
        }
        if before.installation != now.installation {
            return Some(format!("the scanner `{name}` has changed: its program or its image"));
        }
    }
    if stored.suite != wanted.suite || BTreeSet::from_iter(&stored.scans) != BTreeSet::from_iter(&wanted.scans) {
        return Some("the suite has changed: its key, its settings or its targets".to_owned());
    }
    let mut folders = stored.folders.iter();
    let changed = folders.find(|(target, before)| wanted.folders.get(*target).is_some_and(|now| now != *before));
    changed.map(|(target, _)| format!("the suite has changed: the code of the target `{target}`"))
}
