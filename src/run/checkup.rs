//! The checks of `sastmark doctor`: git, the lanes, and each scanner with its canary.

use std::process::Command;

use clap::ValueEnum;
use serde::Serialize;

use super::executor::RemoteLanes;
use super::prepared::{ResolvedScanner, RunContext};
use super::{fast, probe};
use crate::error::{Error, Result};
use crate::lanes::{Hidden, LaneKind};
use crate::parallel;
use crate::program;
use crate::scanners;
use crate::source::cache_dir;
use crate::suite::scanner::Scanner;

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Check {
    pub(crate) name: String,
    pub(crate) state: CheckState,
    pub(crate) detail: String,
    /// How to fix it.
    pub(crate) hint: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum CheckState {
    Ok,
    /// It is not here, and nobody asked for it.
    Absent,
    Failed,
}

impl CheckState {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Absent => "absent",
            Self::Failed => "failed",
        }
    }
}

impl Check {
    fn new(name: impl Into<String>, outcome: Result<String>, otherwise: CheckState) -> Self {
        let name = name.into();
        match outcome {
            Ok(detail) => Self { name, state: CheckState::Ok, detail, hint: None },
            Err(error) => {
                let (detail, hint) = error.split_hint();
                Self { name, state: otherwise, detail, hint }
            }
        }
    }
}

/// Checks the named scanners, or else every preset. What was named must work; the rest may be absent.
///
/// `progress` gets each scanner's check as it ends, and how many scanners there are.
pub(crate) fn checkup(
    named: &[String],
    lane: Option<LaneKind>,
    cluster: &dyn RemoteLanes,
    progress: impl Fn(&Check, usize) + Sync,
) -> Result<Vec<Check>> {
    let remote_lane = lane.filter(|lane| lane.is_remote());
    let (scanners, otherwise) = match named {
        [] if remote_lane.is_some() => (scanners::load(scanners::DEFAULT).map(|it| vec![it]), CheckState::Failed),
        [] => (scanners::presets().map(|(name, _)| scanners::bare_preset(name)).collect(), CheckState::Absent),
        _ => (
            named
                .iter()
                .map(|name| scanners::bare_preset(name).or_else(|_| scanners::load(name)))
                .collect::<Result<Vec<_>>>(),
            CheckState::Failed,
        ),
    };
    let scanners = scanners?;
    let mut checks =
        vec![Check::new("git", git(), CheckState::Failed), Check::new("cache", cache(), CheckState::Failed)];
    for kind in LaneKind::value_variants().iter().filter(|kind| !kind.is_remote()) {
        let otherwise = if lane == Some(*kind) { CheckState::Failed } else { CheckState::Absent };
        checks.push(Check::new(format!("lane {}", kind.name()), kind.check().map(|()| "works".into()), otherwise));
    }
    let context = RunContext::new(Hidden::default(), None)?;
    if let Some(lane) = remote_lane {
        let outcomes = cluster.check_lane(lane, &context);
        let works = outcomes.iter().all(|(_, outcome)| outcome.is_ok());
        checks.extend(outcomes.into_iter().map(|(name, outcome)| Check::new(name, outcome, CheckState::Failed)));
        if !works {
            return Ok(checks);
        }
    }
    let total = scanners.len();
    checks.extend(parallel::map_waiting(scanners, |scanner| {
        let check = check_scanner(scanner, lane, cluster, otherwise, &context);
        progress(&check, total);
        check
    }));
    Ok(checks)
}

fn check_scanner(
    scanner: Scanner,
    lane: Option<LaneKind>,
    cluster: &dyn RemoteLanes,
    otherwise: CheckState,
    context: &RunContext,
) -> Check {
    let name = format!("scanner {}", scanner.name);
    if scanner.file.image.is_some() && otherwise == CheckState::Absent {
        let unchecked = Error::new("not checked, since that may pull an image");
        return Check::new(name, Err(unchecked.hint(format!("check it with --scanner {}", scanner.name))), otherwise);
    }
    match ResolvedScanner::new(scanner, lane) {
        Ok(resolved) if resolved.lane.is_remote() => {
            Check::new(name, try_out_remotely(resolved, cluster, context), CheckState::Failed)
        }
        Ok(resolved) => Check::new(name, try_out(resolved, context), CheckState::Failed),
        Err(error) => Check::new(name, Err(error), otherwise),
    }
}

fn try_out(resolved: ResolvedScanner, context: &RunContext) -> Result<String> {
    let prepared = probe::prepare(resolved, context)?;
    let (file, lane) = (&prepared.scanner().file, prepared.resolved.lane);
    if file.model.is_some() {
        crate::meter::check_key(prepared.scanner())?;
        return Ok("found, but not tried: a call costs money, so a run's smoke test does that".to_owned());
    }
    if let Some(failure) = probe::canary(&prepared, context)? {
        let reinstall = file.install.as_ref().map(|install| format!("install it again: {install}"));
        let isolate = (lane == LaneKind::Sandbox).then(|| "see whether it works with --lane local".to_owned());
        let hints: Vec<_> = isolate.into_iter().chain(reinstall).collect();
        let hint = if hints.is_empty() { "check its command and its rules".to_owned() } else { hints.join(", or ") };
        return Err(Error::new(failure).hint(hint));
    }
    let version = prepared.version.as_ref().map(|version| format!("version {version}; ")).unwrap_or_default();
    let is_fast = fast::needs_whole_trees(prepared.scanner(), lane, &[]).is_none();
    let per_file = match is_fast.then(|| fast::claim::check(&prepared, context)).transpose()? {
        None => "",
        Some(0) => "; `per_file` is unchecked, since it flags nothing in the sample",
        Some(_) => "; `per_file` holds on a sample",
    };
    Ok(match file.canary {
        Some(_) => format!("{version}flags its canary in the {} lane{per_file}", lane.name()),
        None if is_fast => format!("{version}found; it has no canary{per_file}"),
        None => format!("{version}found, but not tried: it has no canary"),
    })
}

/// Sends a real task with the scanner's canary.
fn try_out_remotely(resolved: ResolvedScanner, cluster: &dyn RemoteLanes, context: &RunContext) -> Result<String> {
    let mut scanners = [probe::prepare(resolved, context)?];
    let executor = cluster.try_out(&mut scanners, context)?;
    let [prepared] = &scanners;
    if let Some(failure) = executor.and_then(|executor| executor.canary_failure(prepared)) {
        return Err(Error::new(failure).hint("check its command, its rules and its image"));
    }
    let version = prepared.version.as_ref().map(|version| format!("version {version}; ")).unwrap_or_default();
    let done =
        if prepared.scanner().file.canary.is_some() { "flags its canary" } else { "has no canary, but is found" };
    Ok(format!("{version}{done} in the {} lane", prepared.resolved.lane.name()))
}

fn git() -> Result<String> {
    program::stdout(Command::new("git").arg("--version"))
        .map_err(|_| Error::new("git can't be run").hint("install git: suites that point at a repository need it"))
}

fn cache() -> Result<String> {
    let cache = cache_dir()?;
    let probe = std::fs::create_dir_all(&cache).and_then(|()| tempfile::tempfile_in(&cache));
    probe.map_err(|error| Error::io("write to", &cache, error).hint("set SASTMARK_CACHE to a folder of your own"))?;
    Ok(cache.into_string())
}
