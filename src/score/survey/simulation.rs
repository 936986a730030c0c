//! A seeded simulation on RealVuln, with its key as the judge: do the intervals of 100 verdicts cover the whole pool's values?

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};

use super::{IssuePool, MergedIssue, Sampling, ScannerScans};
use crate::domain::entry::Entry;
use crate::domain::family::Families;
use crate::domain::metric::Metric;
use crate::domain::protocol::Protocol;
use crate::domain::review::Verdict;
use crate::domain::scan::ScannerProfile;
use crate::domain::settings::Settings;
use crate::score::matcher::lines::lines_off;
use crate::score::{Context, Scan, ScopeTest, rule_in_force};
use crate::{keys, parallel, reports};

const SCANNERS: [&str; 6] =
    ["claude-opus-4-6-agentic-v1", "gpt-5.5-agentic-v1", "grok-3-agentic-v1", "kolega-v0.0.1", "semgrep", "sonarqube"];
/// Each scanner is in two of them.
const TRIPLES: [[usize; 3]; 4] = [[0, 1, 2], [3, 4, 5], [0, 2, 4], [1, 3, 5]];
const SEEDS: u64 = 600;

type Keys = BTreeMap<String, Vec<Entry>>;

fn realvuln() -> Utf8PathBuf {
    let beside = || format!("{}/../shared", env!("CARGO_MANIFEST_DIR"));
    Utf8Path::new(&std::env::var("SASTMARK_SHARED").unwrap_or_else(|_| beside())).join("data/peers/realvuln")
}

/// Each repository's first report.
fn scans(scanner: &str, keys: &Keys) -> Vec<Scan> {
    let scan = |target: &String| {
        let files = realvuln().join("scan-results").join(target).join(scanner).read_dir_utf8().ok()?.flatten();
        let first =
            files.map(|file| file.into_path()).filter(|file| !file.as_str().ends_with(".metrics.json")).min()?;
        Some(Scan { target: target.clone(), report: reports::read(&first).ok(), ..Scan::default() })
    };
    keys.keys().filter_map(scan).collect()
}

/// Whether one of its findings fits a flaw of the key under RealVuln's rule.
fn is_flaw(issue: &MergedIssue, keys: &Keys) -> bool {
    let mut flaws = keys[&*issue.claim.case].iter().filter(|entry| entry.truth.is_vulnerable());
    flaws.any(|entry| {
        let accepted = issue.members.iter().filter(|it| it.finding.cwes.iter().any(|cwe| entry.cwes.contains(cwe)));
        let is_near =
            |line| entry.sites.iter().any(|site| site.path == issue.claim.path && lines_off(site, line) <= 10);
        accepted.filter_map(|member| member.finding.location.line).any(is_near)
    })
}

/// Each scanner's precision, then each one's relative recall.
fn estimates(pool: &mut IssuePool, truth: &[bool], size: usize, seed: u64) -> Vec<Metric> {
    pool.issues.iter_mut().for_each(|issue| issue.verdict = None);
    pool.draw(size, seed);
    for (issue, is_true) in pool.issues.iter_mut().zip(truth) {
        issue.verdict = Some(if *is_true { Verdict::True } else { Verdict::FalseGuarded });
    }
    let tallies = pool.tallies();
    (0..3).map(|at| tallies.precision(at)).chain((0..3).map(|at| tallies.relative_recall(at))).collect()
}

/// The coverage of each estimate, and the half-widths of precision.
fn simulate(triple: [usize; 3], keys: &Keys) -> (Vec<f64>, Vec<f64>) {
    let profiles = triple.map(|at| ScannerProfile { name: SCANNERS[at].into(), ..ScannerProfile::default() });
    let scanners = profiles.each_ref().map(|profile| ScannerScans { profile, scans: scans(&profile.name, keys) });
    let settings = Settings::default();
    let context = Context {
        rule: rule_in_force(Protocol::Survey, &settings.matching).unwrap(),
        families: &Families::default(),
        settings: &settings,
        scope: &ScopeTest::new(&settings.scope).unwrap(),
        sources: &BTreeMap::new(),
        scanner: &profiles[0],
        judgements: &[],
    };
    let mut pool = IssuePool::new(&scanners, &context, Sampling { size: 0, all_files: true });
    let truth: Vec<bool> = pool.issues.iter().map(|issue| is_flaw(issue, keys)).collect();
    let whole = estimates(&mut pool, &truth, usize::MAX, 0);
    let (mut covered, mut half_widths) = (vec![0.0; whole.len()], Vec::new());
    for seed in 0..SEEDS {
        for (at, metric) in estimates(&mut pool, &truth, 100, seed).iter().enumerate() {
            let (low, high, value) = (metric.low.unwrap(), metric.high.unwrap(), whole[at].value.unwrap());
            covered[at] += f64::from(low - 1e-9 <= value && value <= high + 1e-9) / SEEDS as f64;
            half_widths.extend((at < 3).then_some((high - low) / 2.0));
        }
    }
    (covered, half_widths)
}

#[test]
#[ignore = "needs the reference data"]
fn a_hundred_verdicts_cover_the_values_of_the_whole_pool() {
    let answers = keys::read(&realvuln().join("ground-truth")).unwrap().answers;
    let targets = answers.outline().targets().into_iter();
    let keys: Keys = targets.map(|target| (target.id.clone(), answers.entries(&target.id).to_vec())).collect();
    let (covered, half_widths): (Vec<_>, Vec<_>) = parallel::map(TRIPLES, |triple| simulate(triple, &keys)).unzip();
    let (covered, mut half_widths) = (covered.concat(), half_widths.concat());
    half_widths.sort_by(f64::total_cmp);
    let mean = covered.iter().sum::<f64>() / covered.len() as f64;
    let (least, median) = (covered.iter().copied().fold(1.0, f64::min), half_widths[half_widths.len() / 2]);
    let figures = format!("coverage {mean:.4} on average and {least:.4} at worst; median half-width {median:.4}");
    // docs/measured.md quotes these figures.
    eprintln!("{figures}");
    assert!(mean >= 0.94 && least >= 0.92 && median <= 0.09, "{figures}");
}
