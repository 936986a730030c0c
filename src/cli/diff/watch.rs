//! `diff --watch`: compares again whenever a file of the scanner or the tests is saved.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::{Duration, Instant, SystemTime};

use camino::{Utf8Path, Utf8PathBuf};
use walkdir::WalkDir;

use crate::cli::{Exit, show};
use crate::error::Result;
use crate::lanes::LaneKind;
use crate::lanes::command::Commands;
use crate::lanes::stop::Stop;
use crate::view::progress::status_line;
use crate::{scanners, store};

const POLL_INTERVAL: Duration = Duration::from_millis(200);
/// An editor may save in several steps.
const SETTLING_TIME: Duration = Duration::from_millis(50);

/// Each file's length and time of change.
type Snapshot = BTreeMap<PathBuf, (u64, Option<SystemTime>)>;

/// Ends only when the user interrupts it. `compare` gives `None` if that happened during its scans.
pub(super) fn repeat(
    scanner: &str,
    tests: Option<&Utf8Path>,
    compare: impl Fn() -> Result<Option<Exit>>,
) -> Result<Option<Exit>> {
    let mut roots = Vec::from_iter(tests.map(Utf8Path::to_owned).into_iter().chain([scanner.into()]));
    loop {
        // While the scanner file is broken, what it named before is still watched.
        roots.extend(files_of(scanner).unwrap_or_default());
        roots.sort();
        roots.dedup();
        let compared = snapshot(&roots);
        match compare() {
            Ok(None) => return Ok(Some(Exit::Done)),
            Ok(Some(_)) => {}
            Err(error) => show::say(&format!("error: {error}")),
        }
        // Listening lets the temporary files be removed at the end.
        let stop = Stop::listen(None)?;
        status_line::clear();
        show::say("waiting for a change; Ctrl-C ends this");
        if !wait_for_change(&roots, &compared, &stop) {
            return Ok(Some(Exit::Done));
        }
        show::say("comparing again");
    }
}

/// `false` if the user interrupted the wait.
fn wait_for_change(roots: &[Utf8PathBuf], compared: &Snapshot, stop: &Stop) -> bool {
    while stop.reason().is_none() {
        let began = Instant::now();
        if snapshot(roots) != *compared {
            std::thread::sleep(SETTLING_TIME);
            return true;
        }
        // A large folder is looked at less often, so that waiting stays cheap.
        std::thread::sleep(POLL_INTERVAL.max(began.elapsed() * 10));
    }
    false
}

fn files_of(scanner: &str) -> Result<Vec<Utf8PathBuf>> {
    let scanner = scanners::load(scanner)?;
    let lane = if scanner.file.image.is_some() { LaneKind::Docker } else { LaneKind::Local };
    let Commands { scripts, mentioned, .. } = Commands::resolve(&scanner, lane)?;
    let rules = scanner.rule_sources()?.into_iter().map(|source| source.root);
    Ok(rules.chain(scanner.file.files.iter().map(|file| scanner.path(file))).chain(scripts).chain(mentioned).collect())
}

fn snapshot(roots: &[Utf8PathBuf]) -> Snapshot {
    // Hidden files are git's and the editor's, and change without a save.
    let matters = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let is_noise = name.starts_with('.') && name != ".semgrep" || name.ends_with('~') || name == "__pycache__";
        entry.depth() == 0 || !(is_noise || entry.file_type().is_dir() && store::is_run_folder(entry.path()))
    };
    let entries =
        roots.iter().flat_map(|root| WalkDir::new(root).follow_links(true).into_iter().filter_entry(matters).flatten());
    let stamp = |entry: walkdir::DirEntry| {
        let metadata = entry.metadata().ok().filter(|metadata| metadata.is_file())?;
        Some((entry.into_path(), (metadata.len(), metadata.modified().ok())))
    };
    entries.filter_map(stamp).collect()
}
