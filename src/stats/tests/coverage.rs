//! Seeded simulations: each derived interval covers the truth at least 93% of the time, at every point of a grid.

use std::collections::HashMap;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use statrs::distribution::{Binomial, DiscreteCDF};

use crate::domain::metric::Metric;
use crate::stats::interval::{Z, f_score, f1_of, mean_of_proportions, youden};
use crate::stats::paired::{PairedCounts, design_effect, growth_needed, sign_flip};

const TRIALS: usize = 2000;
const RATES: [f64; 7] = [0.01, 0.05, 0.2, 0.5, 0.8, 0.95, 0.99];
/// The cases of each category. The last is as uneven as the OWASP Benchmark for Java.
const SHAPES: [&[u64]; 7] = [
    &[3, 3],
    &[1; 12],
    &[2; 10],
    &[4; 6],
    &[2, 10, 200],
    &[50; 4],
    &[126, 130, 129, 27, 133, 36, 272, 83, 218, 15, 246],
];

/// Draws binomial counts by inverting their distribution.
struct Dice {
    random: ChaCha8Rng,
    tables: HashMap<(u64, u64), Vec<f64>>,
}

impl Dice {
    fn count(&mut self, n: u64, rate: f64) -> u64 {
        let table = self.tables.entry((n, rate.to_bits())).or_insert_with(|| {
            let binomial = Binomial::new(rate, n).unwrap();
            (0..n).map(|k| binomial.cdf(k)).collect()
        });
        let draw: f64 = self.random.random();
        table.partition_point(|below| *below < draw) as u64
    }

    fn parts(&mut self, shape: &[u64], rates: &[f64]) -> Vec<(f64, f64)> {
        shape.iter().zip(rates).map(|(&n, &rate)| (self.count(n, rate) as f64, n as f64)).collect()
    }
}

/// The coverage and width of one method over its grid.
struct Study {
    dice: Dice,
    coverages: Vec<f64>,
    /// Mean width over the width of a normal interval that knows the true variance.
    widths: Vec<f64>,
}

impl Study {
    fn new() -> Self {
        let dice = Dice { random: ChaCha8Rng::seed_from_u64(95), tables: HashMap::new() };
        Self { dice, coverages: Vec::new(), widths: Vec::new() }
    }

    fn point(&mut self, label: &str, truth: f64, mut draw: impl FnMut(&mut Dice) -> Metric) {
        let trials: Vec<[f64; 3]> = (0..TRIALS)
            .map(|_| draw(&mut self.dice))
            .filter_map(|metric| Some([metric.low?, metric.value?, metric.high?]))
            .collect();
        let mean = |of: &dyn Fn(&[f64; 3]) -> f64| trials.iter().map(of).sum::<f64>() / trials.len() as f64;
        let coverage = mean(&|[low, _, high]| f64::from(*low <= truth + 1e-12 && truth - 1e-12 <= *high));
        assert!(coverage >= 0.93, "{label}: covers {coverage}");
        self.coverages.push(coverage);
        let error = mean(&|[_, value, _]| (value - truth).powi(2)).sqrt();
        self.widths.push(mean(&|[low, _, high]| high - low) / (2.0 * Z * error));
    }

    /// Prints the row of docs/measured.md, and bounds the median width.
    fn finish(mut self, name: &str, widest: f64) {
        self.coverages.sort_by(f64::total_cmp);
        self.widths.sort_by(f64::total_cmp);
        let points = self.coverages.len();
        let (least, median, width) = (self.coverages[0], self.coverages[points / 2], self.widths[points / 2]);
        println!("| {name} | {points} | {:.1}% | {:.1}% | {width:.2} |", least * 100.0, median * 100.0);
        assert!(width <= widest, "{name} is {width} times as wide as it need be");
    }
}

/// A rate for each category: all alike, or every other one mirrored.
fn rates(shape: &[u64], rate: f64, mirrored: bool) -> Vec<f64> {
    (0..shape.len()).map(|index| if mirrored && index % 2 == 1 { 1.0 - rate } else { rate }).collect()
}

fn average(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

#[test]
fn mean_over_categories() {
    let mut study = Study::new();
    for shape in SHAPES {
        for (rate, mirrored) in RATES.into_iter().flat_map(|rate| [(rate, false), (rate, true)]) {
            let rates = rates(shape, rate, mirrored);
            let label = format!("{shape:?} at {rates:?}");
            study.point(&label, average(&rates), |dice| mean_of_proportions(&dice.parts(shape, &rates)));
        }
    }
    study.finish("mean of proportions", 1.4);
}

#[test]
fn youdens_j() {
    let pooled: [(&[u64], &[u64]); 4] = [(&[5], &[5]), (&[24], &[48]), (&[10], &[300]), (&[457], &[786])];
    let mut study = Study::new();
    for (positives, negatives) in pooled.into_iter().chain(SHAPES.map(|shape| (shape, shape))) {
        for (tpr, fpr) in [(0.01, 0.01), (0.2, 0.05), (0.5, 0.01), (0.5, 0.5), (0.8, 0.2), (0.95, 0.8), (0.99, 0.01)] {
            let (tprs, fprs) = (rates(positives, tpr, tpr == 0.2), rates(negatives, fpr, false));
            let label = format!("{positives:?} at {tprs:?}, {negatives:?} at {fpr}");
            study.point(&label, average(&tprs) - fpr, |dice| {
                youden(&dice.parts(positives, &tprs), &dice.parts(negatives, &fprs))
            });
        }
    }
    study.finish("Youden's J", 1.4);
}

#[test]
fn f_scores() {
    for beta in [1.0_f64, 2.0, 3.0] {
        let mut study = Study::new();
        for entries in [5, 20, 100, 700] {
            for (recall, noise) in RATES.into_iter().flat_map(|rate| [0.01, 0.3, 3.0].map(|noise| (rate, noise))) {
                // `noise` false positives are expected for each entry, from 10 places where one could arise.
                let truth = (1.0 + beta * beta) * recall / (beta * beta + recall + noise);
                study.point(&format!("F{beta} of {entries} at {recall}, {noise}"), truth, |dice| {
                    let (tp, fp) = (dice.count(entries, recall), dice.count(10 * entries, noise / 10.0));
                    f_score(tp as f64, fp as f64, (entries - tp) as f64, beta)
                });
            }
        }
        study.finish(&format!("F{beta}"), 1.5);
    }
}

#[test]
fn f1_of_a_hunt() {
    let mut study = Study::new();
    for entries in [5, 17, 100] {
        for (recall, noise) in RATES.into_iter().flat_map(|rate| [0.01, 0.3, 3.0].map(|noise| (rate, noise))) {
            // Three found entries in ten are reported twice, so the numerators differ and rise together.
            let precision = 1.3 * recall / (1.3 * recall + noise);
            let truth = 2.0 * precision * recall / (precision + recall);
            study.point(&format!("{entries} at {recall}, {noise}"), truth, |dice| {
                let found = dice.count(entries, recall);
                let valid = (found + dice.count(found, 0.3)) as f64;
                let fp = dice.count(10 * entries, noise / 10.0) as f64;
                f1_of((valid, valid + fp), (found as f64, entries as f64))
            });
        }
    }
    study.finish("F1 of a hunt", 1.7);
}

#[test]
fn the_sample_size_has_about_the_power_that_it_aims_for() {
    let mut random = ChaCha8Rng::seed_from_u64(80);
    for (gained, lost, cases) in [(2, 0, 9), (5, 2, 72), (30, 20, 500)] {
        let seen = [vec![1.0; gained], vec![-1.0; lost], vec![0.0; cases - gained - lost]].concat();
        let needed = (growth_needed(&seen, 2).unwrap() * cases as f64) as usize;
        let mut draw = || (0..needed).map(|_| seen[random.random_range(0..cases)]).collect::<Vec<_>>();
        let told = (0..300).filter(|_| sign_flip(&draw()) <= 0.025).count();
        assert!((210..=270).contains(&told), "{needed} cases told {told} times in 300");
    }
}

#[test]
fn the_interval_of_a_difference_covers_the_truth_when_targets_differ() {
    let mut random = ChaCha8Rng::seed_from_u64(95);
    for (targets, cases, swing) in [(3, 20, 0.3), (8, 10, 0.0), (8, 30, 0.3), (26, 10, 0.2)] {
        let mut covers = || {
            let mut target = || {
                let rate = 0.6 + swing * random.random_range(-1.0..1.0);
                let mut case = || (f64::from(random.random_bool(0.5)), f64::from(random.random_bool(rate)));
                (0..cases).map(|_| case()).collect::<Vec<_>>()
            };
            let pairs: Vec<_> = (0..targets).map(|_| target()).collect();
            let differences: Vec<Vec<f64>> = pairs.iter().map(|all| all.iter().map(|(a, b)| b - a).collect()).collect();
            let (mut agreement, weight) = (PairedCounts::default(), 1.0 / design_effect(&differences));
            pairs.iter().flatten().for_each(|(a, b)| agreement.add(*a, *b, weight));
            let (low, high) = agreement.interval();
            (low..=high).contains(&0.1)
        };
        let covered = (0..1000).filter(|_| covers()).count();
        println!("{targets} targets of {cases}: {covered} in 1000");
        assert!(covered >= 930, "{targets} targets of {cases}: {covered} in 1000");
    }
}
