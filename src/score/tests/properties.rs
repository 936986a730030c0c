//! What holds in every protocol, on seeded random reports.

use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::build::{Draft, change, facts, finding, scan};
use super::fixture::Fixture;
use super::read::outcomes;
use super::{baseline, chain, fixes, hunt, labelled, pushes};
use crate::domain::Text;
use crate::domain::finding::{Finding, Severity};
use crate::domain::protocol::Protocol;
use crate::domain::rule::Weakness;
use crate::domain::scorecard::ScannerScore;
use crate::score::Scan;
use crate::score::rescore::{Edit, Rescorer};

const SEEDS: u64 = 150;

/// A key, and the places at which a finding may matter to it.
fn keys() -> [(Fixture, &'static str); 6] {
    let mut pool = pushes::pool(&[pushes::repository("r", "injection", 2, 3), pushes::repository("s", "path", 1, 1)]);
    for target in pool.answers.outline().targets() {
        let mut facts = facts(&["app.py"], &[], &[change("app.py", "app.py", &[[50, 3, 50, 3]])]);
        facts.line_digests.insert("app.py".into(), [(50, 7), (51, 7), (110, 7)].into());
        pool.sources.insert(target.id, facts);
    }
    [
        (labelled::three_categories(), "s1.py:1 s1.py:2 s3.py s4.py:1 x1.py:1 x2.py:1 h1.py:1"),
        (baseline::shop(), "a.py:9 a.py:15 a.py:30 b.py:5 a.py:50 a.py:70 c.py:1 c.py"),
        (chain::fixture(|_| {}), "shop/db.py:9 shop/db.py:11 shop/api.py:20 shop/api.py:40 shop/gate.py:1 lib/post.py"),
        (hunt::fixture(), "a.py:1 a.py:2"),
        (fixes::one_case(), "app.py:20 app.py:70 app.py:100 app.py lib.py:10 tests/test_app.py:6"),
        (pool, "app.py:50 app.py:51 app.py:110 app.py:1 app.py"),
    ]
}

struct Dice {
    random: ChaCha8Rng,
    places: Vec<&'static str>,
    /// Whether a finding may stand at two entries at once.
    spreads: bool,
}

impl Dice {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        *choices.choose(&mut self.random).unwrap()
    }

    fn place(&mut self) -> &'static str {
        self.places.choose(&mut self.random).unwrap()
    }

    fn with_a_detail(&mut self, draft: Draft) -> Draft {
        match self.random.random_range(0..if self.spreads { 11 } else { 9 }) {
            0 => draft.rule(self.pick(&["B1", "B2"])),
            1 => draft.message(self.pick(&["sqli", "xss", "sqli and xss", "traversal"])),
            2 => draft.severity(self.pick(&[Severity::Low, Severity::High])),
            3 => draft.family(self.pick(&["injection", "path"])),
            4 => draft.score(self.pick(&[0.2, 0.5, 0.9])),
            5 => draft.arrived(self.pick(&[1.0, 2.5])),
            6 => draft.function(self.pick(&["find", "install"])),
            7 => draft.title(self.pick(&["SQL injection", "version"])),
            8 => draft.flow(&[self.place(), self.place(), self.place()]),
            9 => draft.also_at(self.place()),
            _ => draft.case_key(self.pick(&["query", "page"])),
        }
    }

    /// Findings come in small sets that differ in one thing or none, since ties are where order could show.
    fn report(&mut self) -> Vec<Draft> {
        let cwes: [&[u32]; 9] = [&[89], &[89], &[943], &[79], &[22], &[306], &[], &[79, 89], &[89, 79, 1, 2, 3, 306]];
        let mut report = Vec::new();
        for _ in 0..self.random.random_range(0..6) {
            let place = self.place();
            let mut draft = finding(place, self.pick(&cwes));
            for _ in 0..self.random.random_range(1..4) {
                draft = self.with_a_detail(draft);
                report.push(draft.clone());
            }
            report.extend(self.random.random_bool(0.3).then(|| finding(place, self.pick(&cwes))));
        }
        report
    }
}

/// Calls the check for every protocol and seed, with random scans of the key.
fn for_random_scans(spreads: bool, check: impl Fn(&Fixture, &[Scan], &mut ChaCha8Rng, &str)) {
    for (mut fixture, places) in keys() {
        for seed in 0..SEEDS {
            let places = places.split(' ').chain(["other.py:1", ""]).collect();
            let mut dice = Dice { random: ChaCha8Rng::seed_from_u64(seed), places, spreads };
            let rules = [Weakness::Any, Weakness::Exact, Weakness::Related, Weakness::Family].map(Some);
            fixture.settings.matching.cwe = dice.pick(&rules).filter(|_| seed % 2 == 1);
            let (repeats, is_hook) = (dice.random.random_range(1..=3), dice.random.random_bool(0.5));
            let mut scans = Vec::new();
            for target in fixture.answers.outline().targets() {
                // A pool's targets are each change as a whole, and its two sides.
                if fixture.answers.protocol() != Protocol::Pushes || target.id.contains("--") != is_hook {
                    let mut repeat = |nth: u32| scan(&target.id, &dice.report()).in_repeat(&nth.to_string());
                    scans.extend((1..=repeats).map(|nth| repeat(nth).lasting(10.0)));
                }
            }
            check(&fixture, &scans, &mut dice.random, &format!("{}, seed {seed}", fixture.answers.protocol().name()));
        }
    }
}

fn altered(scans: &[Scan], mut change: impl FnMut(&mut Vec<Finding>)) -> Vec<Scan> {
    let mut scans = scans.to_vec();
    scans.iter_mut().filter_map(|scan| scan.report.as_mut()).for_each(|report| change(&mut report.findings));
    scans
}

#[test]
fn the_order_of_findings_changes_nothing_in_a_result() {
    for_random_scans(true, |fixture, scans, random, trial| {
        let (ours, theirs) =
            (fixture.score(scans), fixture.score(&altered(scans, |findings| findings.shuffle(random))));
        ours.cases.iter().zip(&theirs.cases).for_each(|(ours, theirs)| assert_eq!(ours, theirs, "{trial}"));
        assert_eq!(ours, theirs, "{trial}");
    });
}

#[test]
fn reporting_everything_twice_changes_only_what_counts_findings() {
    for_random_scans(false, |fixture, scans, _, trial| {
        let (once, twice) = (fixture.score(scans), fixture.score(&altered(scans, |it| it.extend_from_within(..))));
        assert_eq!(outcomes(&once), outcomes(&twice), "{trial}");
        let count = |name: &str| once.counts[name].0;
        let findings = scans.iter().map(|scan| scan.findings().len() as f64).sum::<f64>() / scans.len() as f64;
        let strays = |score: &ScannerScore| score.strays.len() as f64 / scans.len() as f64;
        // The counts that grow and by how much, and the metrics that rest on them.
        let (grown, moved): (_, &[&str]) = match fixture.answers.protocol() {
            Protocol::Labelled | Protocol::Fixes | Protocol::Pushes | Protocol::Survey => (vec![], &[]),
            Protocol::Hunt => (vec![("tp", count("tp")), ("fp", count("fp"))], &["findings_per_minute"]),
            Protocol::Baseline => (vec![("duplicates", findings)], &[]),
            // A copy is a false positive unless it names the entry weakness, and may cost an application its gate.
            Protocol::Chain => {
                let copies = strays(&twice) - strays(&once);
                let skipped = twice.counts["apps_skipped"].0 - count("apps_skipped");
                assert!(strays(&once) <= copies + 1e-9 && copies <= findings + 1e-9 && skipped >= 0.0, "{trial}");
                let grown = vec![("fp", copies), ("apps_skipped", skipped), ("apps_scored", -skipped)];
                (grown, &["specificity", "youden_j", "chain_score", "planted_recall", "entry_recall"])
            }
        };
        for (name, after) in &twice.counts {
            let more = grown.iter().find(|(grown, _)| grown == name).map_or(0.0, |(_, more)| *more);
            assert!((after.0 - count(name) - more).abs() < 1e-9, "{trial}: {name}");
        }
        for (name, after) in twice.metrics.iter().filter(|(name, _)| !moved.contains(&name.as_str())) {
            assert_eq!(once.metrics[name].value, after.value, "{trial}: {name}");
        }
    });
}

#[test]
fn rescoring_gives_the_numbers_of_the_edited_scans() {
    let files = ["s1.py", "s3.py", "s4.py", "x1.py", "h1.py", "app.py", "other.py"].map(Text::from);
    for_random_scans(true, |fixture, scans, random, trial| {
        let mut edit = |_| match random.random_range(0..4) {
            0 => Edit::Keep,
            1 => Edit::Remove,
            _ => Edit::Move { file: random.random_range(0..files.len()), line: 1 },
        };
        let edits: Vec<Vec<Edit>> = scans.iter().map(|scan| scan.findings().iter().map(&mut edit).collect()).collect();
        let destinations = vec![&files[..]; scans.len()];
        fixture.with_context(|context| {
            let rescorer = Rescorer::new(&fixture.answers, scans, *context, &destinations);
            let ours = rescorer.numbers(&|scan| edits[scan].clone());
            let theirs = fixture.score(&rescorer.edited_scans(&|scan| edits[scan].clone()));
            assert_eq!((ours.counts, ours.metrics), (theirs.counts, theirs.metrics), "{trial}");
        });
    });
}

#[test]
fn every_interval_holds_its_value_within_its_metrics_range() {
    for_random_scans(true, |fixture, scans, _, trial| {
        let score = fixture.score(scans);
        let parts = score.groups.iter().chain(&score.targets).chain(&score.repeats);
        for (name, metric) in parts.flat_map(|part| &part.metrics).chain(&score.metrics) {
            let (least, most) = match name.as_str() {
                "youden_j" | "pooled_youden_j" => (-1.0, 1.0),
                "chain_score" => (0.0, 2.0),
                "score_percent" => (0.0, 100.0),
                "seconds" | "total_duration" | "time_to_first_finding" | "findings_per_minute" => (0.0, f64::MAX),
                _ => (0.0, 1.0),
            };
            let rising = [Some(least), metric.low, metric.value, metric.high, Some(most)].into_iter().flatten();
            assert!(rising.is_sorted(), "{trial}: {name} is {metric:?}");
            let has_interval = metric.value.is_some() && most <= 2.0;
            // One repository gives no clustered interval.
            if !name.ends_with("_clustered") {
                assert_eq!([metric.low.is_some(), metric.high.is_some()], [has_interval; 2], "{trial}: {name}");
            }
        }
    });
}
