//! The worker: a task's three stages, of which only the first and the last hold a link.

use std::process::Command;
use std::time::Duration;
use std::{env, fs};

use camino::{Utf8Path, Utf8PathBuf};

use super::input_bundle;
use super::input_bundle::{FETCH_SPEC, FetchSpec, Pin, SCAN_SPEC, ScanSpec};
use super::link::Links;
use super::result_bundle;
use super::result_bundle::Outcome;
use super::retry::{CallError, retry_with_backoff};
use super::scanner_bundle::HERE;
use crate::domain::target::{Code, Target};
use crate::error::{Error, Result};
use crate::lanes::command::Commands;
use crate::lanes::{Hidden, LaneKind};
use crate::program;
use crate::run::prepared::{ResolvedScanner, RunContext};
use crate::run::probe;
use crate::run::scan::ScanJob;
use crate::source::Sources;
use crate::store;
use crate::suite::scanner::RulePaths;
use crate::suite::scanner::Scanner;

pub(super) const INPUT_URL: &str = "SASTMARK_PARCEL_URL";
pub(super) const INPUT_SHA256: &str = "SASTMARK_PARCEL_SHA256";
pub(super) const RESULT_URL: &str = "SASTMARK_RECEIPT_URL";
pub(super) const TASK: &str = "SASTMARK_TASK";
/// How many seconds the store may be out of reach.
pub(super) const OUTAGE: &str = "SASTMARK_OUTAGE";

/// The folders that the stages share, within the work folder.
pub(super) const IN: &str = "in";
pub(super) const OUT: &str = "out";
const CONTENT: &str = "content";
/// Starts the error of a task that can't reach a repository.
pub(super) const CANNOT_FETCH: &str = "cannot fetch the repository";

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Stage {
    /// Get the scanner's files and a blind copy of the code
    Fetch,
    /// Run the scanner and check its scan
    Scan,
    /// Send the record to the store
    Upload,
    /// All three, where a task is one container
    All,
}

/// `folder` is shared by the stages.
pub(crate) fn work(stage: Stage, folder: &Utf8Path) -> Result<()> {
    match stage {
        Stage::Fetch => fetch(&folder.join(IN)),
        Stage::Scan => scan(&folder.join(IN), &folder.join(OUT).join(CONTENT)),
        Stage::Upload => upload(&folder.join(OUT).join(CONTENT)),
        Stage::All => all(),
    }
}

fn fetch(input_dir: &Utf8Path) -> Result<()> {
    let (_scratch, scratch) = scratch()?;
    let (links, link, file) = (Links::new()?, variable(INPUT_URL)?, scratch.join("parcel"));
    if !with_retries(|| links.download(&link, &file))? {
        return Err(Error::new("the store no longer has this task's input bundle"));
    }
    if store::sha256(&file)? != variable(INPUT_SHA256)? {
        return Err(Error::new("the input bundle does not match its digest"));
    }
    input_bundle::unpack(&file, input_dir)?;
    let fetch_spec = input_dir.join(FETCH_SPEC);
    let (wanted, own) =
        (input_bundle::read_json::<serde_json::Value>(&fetch_spec)?["sastmark"].take(), env!("CARGO_PKG_VERSION"));
    if wanted != own {
        return Err(Error::new(format!("the image has sastmark \"{own}\", and the dispatcher is {wanted}")));
    }
    let FetchSpec { pins, .. } = input_bundle::read_json(&fetch_spec)?;
    fs::remove_file(&fetch_spec).map_err(|error| Error::io("remove", &fetch_spec, error))?;
    let sources = Sources::with_cache(&scratch);
    for Pin { folder, url, commit, include, exclude, transforms, digest } in pins {
        let target = Target { code: Code::Git { url, commit }, include, exclude, transforms, ..Target::default() };
        let copy = sources.export(&target, &input_dir.join(folder));
        if copy.map_err(|error| Error::new(format!("{CANNOT_FETCH}: {}", error.cause())))?.digest != digest {
            return Err(Error::new(format!("{CANNOT_FETCH}: it holds other code than the dispatcher saw")));
        }
    }
    Ok(())
}

fn scan(input_dir: &Utf8Path, content: &Utf8Path) -> Result<()> {
    let ScanSpec { key, name, origin, mut file, subject } = input_bundle::read_json(&input_dir.join(SCAN_SPEC))?;
    // As in the docker lane, a scanner gets its image's variables, and what a GitLab analyzer expects.
    file.pass_env =
        env::vars_os().filter_map(|(name, _)| name.into_string().ok()).filter(|it| is_from_image(it)).collect();
    file.env.entry("CI_PROJECT_DIR".into()).or_insert("{source}".into());
    if let Some(RulePaths::One(rules)) = &mut file.rules {
        *rules = input_dir.join(&*rules).into_string();
    }
    let scanner = Scanner { name, file, origin, home: Some(input_dir.join(HERE)), built_in: Vec::new() };
    let commands = Commands::resolve(&scanner, LaneKind::Local)?;
    let context = RunContext::new(Hidden::default(), None)?;
    let prepared = probe::prepare(
        ResolvedScanner {
            scanner,
            lane: LaneKind::Local,
            fallback: None,
            commands,
            is_fast: false,
            runs_on_tests: false,
        },
        &context,
    )?;
    let stopped = || Error::new("the worker was told to stop");

    let Some(subject) = subject else {
        let doubt = probe::canary(&prepared, &context)?;
        context.stop.reason().map_or(Ok(()), |_| Err(stopped()))?;
        return result_bundle::write_content(content, &Outcome::Probed { key, version: prepared.version, doubt }, None);
    };
    let target = subject.target(input_dir);
    let scan = ScanJob { prepared: &prepared, target: &target, account: None, is_sole_target: subject.is_sole_target };
    let completed = scan.make(&Sources::with_cache(context.scratch.path()), &context)?.ok_or_else(stopped)?;
    let mut record = Box::new(completed.record.clone());
    record.execution.iter_mut().for_each(|execution| execution.digests.code = subject.digest.clone());
    let is_within_limit =
        |file: &Utf8Path| file.metadata().is_ok_and(|it| it.len() <= prepared.scanner().file.max_report.0);
    let (report, extension) = completed.report.clone().filter(|(file, _)| is_within_limit(file)).unzip();
    let outcome = Outcome::Scanned {
        key,
        record,
        facts: completed.facts.clone().map(Box::new),
        extension: extension.map(str::to_owned),
    };
    result_bundle::write_content(content, &outcome, report.as_deref())
}

fn upload(content: &Utf8Path) -> Result<()> {
    let (_scratch, scratch) = scratch()?;
    let (links, link, file) = (Links::new()?, variable(RESULT_URL)?, scratch.join("receipt"));
    result_bundle::seal(content, &variable(TASK)?, &file)?;
    with_retries(|| links.upload(&link, &file))
}

/// Nobody hears of this process's exit, so a failure is uploaded too.
fn all() -> Result<()> {
    let (_scratch, folder) = scratch()?;
    let content = folder.join(OUT).join(CONTENT);
    fs::create_dir(folder.join(OUT)).map_err(|error| Error::io("write to", &folder, error))?;
    if let Err(error) = fetch(&folder.join(IN)).and_then(|()| scan_apart(&folder)) {
        result_bundle::write_content(&content, &Outcome::Broken(error.to_string()), None)?;
    }
    upload(&content)
}

/// In a process that has no link in its environment, not even within a copy of the task's manifest.
fn scan_apart(folder: &Utf8Path) -> Result<()> {
    let cannot_start = |error| Error::new(format!("cannot start the scan stage: {error}"));
    let is_blind = |(name, value): &(_, std::ffi::OsString)| {
        !value.to_string_lossy().contains("X-Amz-Signature") && ![INPUT_SHA256, TASK].iter().any(|own| name == own)
    };
    let mut command = Command::new(env::current_exe().map_err(cannot_start)?);
    command.args(["worker", "scan", "--folder", folder.as_str()]).env_clear().envs(env::vars_os().filter(is_blind));
    program::stdout(&mut command).map(drop).map_err(|error| Error::new(format!("the scan stage failed: {error}")))
}

/// Whether a variable comes from the image, not from the cluster or from us.
fn is_from_image(name: &str) -> bool {
    !["HOME", "HOSTNAME", "PATH", "PWD", "TMPDIR"].contains(&name)
        && !["KUBERNETES_", "AX_", "SASTMARK_"].iter().any(|start| name.starts_with(start))
}

fn with_retries<T>(call: impl FnMut() -> Result<T, CallError>) -> Result<T> {
    retry_with_backoff(Duration::from_secs(variable(OUTAGE)?.parse().unwrap_or_default()), None, |_| {}, call)
}

fn variable(name: &str) -> Result<String> {
    env::var(name).map_err(|_| {
        Error::new(format!("{name} is not set")).hint("`sastmark run --lane kubernetes` or `--lane ax` starts workers")
    })
}

fn scratch() -> Result<(tempfile::TempDir, Utf8PathBuf)> {
    let folder = tempfile::tempdir().map_err(|error| Error::io("write in", env::temp_dir().display(), error))?;
    let path = Utf8PathBuf::try_from(folder.path().to_owned()).map_err(Error::new)?;
    Ok((folder, path))
}
