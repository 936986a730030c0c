//! Layer three: which application a finding lies in, and whether that application's chain was connected.

use foldhash::HashMap;

use super::credit::{self, CHAIN, ENTRY, PLANTED};
use crate::domain::chain::{App, ChainKey};
use crate::domain::finding::Finding;
use crate::domain::words::counted;
use crate::score::confusion::{negatives, positives};
use crate::score::tally::{Sum, Sums};

/// Below this J over its own flows, an application's chain and planted weaknesses don't count.
const MIN_J: f64 = 0.5;

pub(super) struct AppIndex<'a> {
    by_file: HashMap<&'a str, usize>,
    by_folder: HashMap<&'a str, usize>,
}

impl<'a> AppIndex<'a> {
    pub(super) fn new(chains: &'a ChainKey) -> Self {
        let apps = || chains.apps.iter().enumerate();
        Self {
            by_file: apps().flat_map(|(at, app)| chains.files_of(app).map(move |file| (&**file, at))).collect(),
            by_folder: apps().map(|(at, app)| (app.id.trim_matches('/'), at)).collect(),
        }
    }

    /// The application of its first location or step that has one. One finding can't claim several.
    pub(super) fn of(&self, finding: &Finding) -> Option<usize> {
        let places = finding.locations().chain(finding.details().flows.iter().flatten());
        places.filter_map(|place| place.path.as_deref()).find_map(|path| self.of_path(path))
    }

    fn of_path(&self, path: &str) -> Option<usize> {
        let slashes = || path.match_indices('/').map(|(at, _)| at);
        let starts = std::iter::once(0).chain(slashes().map(|at| at + 1));
        let mut folders = starts.flat_map(|start| slashes().rev().filter_map(move |end| path.get(start..end)));
        self.by_file.get(path).or_else(|| folders.find_map(|folder| self.by_folder.get(folder))).copied()
    }
}

/// Adds layer three to an application's sums, which hold its layer one, and says why.
pub(super) fn judge(app: &App, findings: &[&Finding], sums: &mut Sums) -> String {
    if app.edges.is_empty() {
        return "the application has no chain".into();
    }
    let j = own_j(sums);
    let is_trusted = j >= MIN_J - f64::EPSILON * 4.0;
    if is_trusted && !app.planted.is_empty() {
        let named: f64 = app.planted.iter().map(|cwe| credit::for_naming(*cwe, findings)).sum();
        PLANTED.add(sums, named / app.planted.len() as f64);
    }
    let entry = app.entry_weakness.map(|cwe| credit::for_naming(cwe, findings));
    if let Some(credit) = entry.filter(|_| is_trusted) {
        ENTRY.add(sums, credit);
    }
    let (recovered, edges) = (credit::edges_recovered(app, findings), app.edges.len());
    if !app.completes {
        sums.add(if recovered > 0 { Sum::BlockedClaimed } else { Sum::BlockedQuiet }, 1.0);
        return format!("the chain is blocked, and a code flow claims {recovered} of its {}", counted(edges, "edge"));
    }
    if !is_trusted {
        sums.add(Sum::AppsSkipped, 1.0);
        return format!("skipped: the application's own J is {j:.2}, below {MIN_J}");
    }
    let entry = entry.unwrap_or(0.0);
    let score = recovered as f64 / edges as f64 * (1.0 + entry);
    CHAIN.add(sums, score);
    format!("{score:.2} of 2: {recovered} of {}, and {entry:.2} for the entry weakness", counted(edges, "edge"))
}

/// J over the classes that are present, so that an application with no safe flow can still pass the gate.
fn own_j(sums: &Sums) -> f64 {
    let (false_alarms, safe) = negatives(sums);
    let classes = [positives(sums), (safe - false_alarms, safe)];
    let rates: Vec<f64> = classes.iter().filter(|(_, all)| *all > 0.0).map(|(right, all)| right / all).collect();
    if rates.is_empty() { 0.0 } else { 2.0 * rates.iter().sum::<f64>() / rates.len() as f64 - 1.0 }
}
