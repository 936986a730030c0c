//! A stratified sample of a finite population: the order of its draws, and estimates with their 95% intervals.

use super::interval::{Z, within};
use crate::domain::metric::Metric;

/// Enough halvings for six digits.
const HALVINGS: usize = 24;

/// A part of the population, of which a random sample was judged.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Stratum {
    pub(crate) size: usize,
    pub(crate) judged: usize,
    /// Of the judged.
    pub(crate) hits: usize,
}

/// A stratum, after what each of its hits adds to a sum. That may be negative.
pub(crate) type Part = (f64, Stratum);

impl std::ops::AddAssign for Stratum {
    fn add_assign(&mut self, other: Self) {
        self.size += other.size;
        self.judged += other.judged;
        self.hits += other.hits;
    }
}

impl std::ops::SubAssign for Stratum {
    fn sub_assign(&mut self, part: Self) {
        self.size -= part.size;
        self.judged -= part.judged;
        self.hits -= part.hits;
    }
}

/// The stratum that each draw comes from, until all are drawn. Each stratum is a size and a weight.
///
/// This is Huntington and Hill's apportionment: one for each, and then by weight. So a larger sample only adds draws.
pub(crate) fn order_of_draws(strata: &[(usize, f64)]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..strata.len()).filter(|at| strata[*at].0 > 0).collect();
    order.sort_by(|a, b| strata[*b].1.total_cmp(&strata[*a].1));
    let mut drawn = vec![1_usize; strata.len()];
    loop {
        let priority = |at: usize| strata[at].1 / (drawn[at] as f64 * (drawn[at] + 1) as f64).sqrt();
        let open = (0..strata.len()).filter(|at| drawn[*at] < strata[*at].0);
        let Some(next) = open.max_by(|a, b| priority(*a).total_cmp(&priority(*b))) else { return order };
        drawn[next] += 1;
        order.push(next);
    }
}

/// The weighted sum of the strata's hits. Absent if it depends only on strata without a verdict.
pub(crate) fn total(parts: &[Part]) -> Metric {
    let mut counted = parts.iter().filter(|(weight, stratum)| *weight != 0.0 && stratum.size > 0).peekable();
    if counted.peek().is_some() && counted.all(|(_, stratum)| stratum.judged == 0) {
        return Metric::default();
    }
    within(estimate(parts, |weight| weight), (lowest(parts, |weight| weight), -lowest(parts, |weight| -weight)))
}

/// The weighted sum of the hits, over all hits. Absent if no hit was seen.
pub(crate) fn share(parts: &[Part]) -> Metric {
    let Some(value) = share_estimate(parts) else { return Metric::default() };
    // A share is plausible if the sum of the hits, each less that share, may be zero.
    let is_plausible =
        |share: f64| lowest(parts, |weight| weight - share) <= 0.0 && lowest(parts, |weight| share - weight) <= 0.0;
    let end_towards = |limit: f64| {
        let (mut inside, mut outside) = (value, limit);
        if is_plausible(limit) {
            return limit;
        }
        for _ in 0..HALVINGS {
            let middle = f64::midpoint(inside, outside);
            if is_plausible(middle) { inside = middle } else { outside = middle }
        }
        inside
    };
    let weights = || parts.iter().map(|(weight, _)| *weight);
    within(value, (end_towards(weights().fold(value, f64::min)), end_towards(weights().fold(value, f64::max))))
}

/// The value of [`share`], without the cost of its interval.
pub(crate) fn share_estimate(parts: &[Part]) -> Option<f64> {
    let all = estimate(parts, |_| 1.0);
    (all > 0.0).then(|| estimate(parts, |weight| weight) / all)
}

/// A stratum without a verdict is given the rate of all verdicts. The interval lets it have any.
fn estimate(parts: &[Part], weigh: impl Fn(f64) -> f64) -> f64 {
    let mut all = Stratum::default();
    parts.iter().for_each(|(_, stratum)| all += *stratum);
    let hits = |stratum: &Stratum| {
        let seen = if stratum.judged > 0 { stratum } else { &all };
        stratum.size as f64 * seen.hits as f64 / seen.judged.max(1) as f64
    };
    parts.iter().fold(0.0, |sum, (weight, stratum)| sum + weigh(*weight) * hits(stratum))
}

/// One sampled rate in a sum with positive weights.
struct Term {
    weight: f64,
    rate: f64,
    /// The size of a sample with replacement that would be as precise.
    draws: f64,
}

/// The least sum that a score test doesn't reject. For one stratum of a large population, it is Wilson's lower end.
fn lowest(parts: &[Part], weigh: impl Fn(f64) -> f64) -> f64 {
    let (mut constant, mut least_possible, mut terms) = (0.0, 0.0, Vec::new());
    for (weight, stratum) in parts {
        let weight = weigh(*weight);
        let [size, judged, hits] = [stratum.size, stratum.judged, stratum.hits].map(|count| count as f64);
        let worst = weight * hits + (weight * (size - judged)).min(0.0);
        least_possible += worst;
        if stratum.judged == 0 || stratum.judged == stratum.size || weight == 0.0 {
            constant += worst;
            continue;
        }
        let draws = judged * (size - 1.0) / (size - judged);
        if weight > 0.0 {
            terms.push(Term { weight: weight * size, rate: hits / judged, draws });
        } else {
            // Taking the hits away is taking all away, and adding the others back.
            constant += weight * size;
            terms.push(Term { weight: -weight * size, rate: 1.0 - hits / judged, draws });
        }
    }
    f64::max(least_possible, constant + lowest_of_terms(&terms))
}

fn lowest_of_terms(terms: &[Term]) -> f64 {
    let scale: f64 = terms.iter().map(|term| term.weight).sum();
    // The likeliest rates once their mean is pulled down with the Lagrange multiplier `pull`.
    let mean_at = |pull: f64| -> f64 {
        let pulled = |term: &Term| {
            let t = pull * term.weight / scale / term.draws;
            let root = ((1.0 - t) * (1.0 - t) + 4.0 * t * (1.0 - term.rate)).sqrt();
            term.weight / scale * 2.0 * term.rate / (1.0 + t + root)
        };
        terms.iter().map(pulled).sum()
    };
    let observed = mean_at(0.0);
    if observed <= 0.0 {
        return 0.0;
    }
    let (mut accepted, mut rejected) = (1.0_f64, 1e12_f64);
    for _ in 0..HALVINGS {
        let pull = (accepted * rejected).sqrt();
        // The variance of the mean at the pulled rates is the gap over the pull.
        if (observed - mean_at(pull)) * pull > Z * Z { rejected = pull } else { accepted = pull }
    }
    scale * mean_at(rejected)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stats::interval::wilson;

    fn stratum(size: usize, judged: usize, hits: usize) -> Stratum {
        Stratum { size, judged, hits }
    }

    fn ends(metric: &Metric) -> [f64; 3] {
        [metric.low, metric.value, metric.high].map(|end| (end.unwrap() * 1e4).round() / 1e4)
    }

    #[test]
    fn one_large_stratum_gives_wilsons_interval() {
        for hits in [0, 1, 17, 40] {
            let (low, high) = wilson(hits as f64, 40.0);
            let metric = total(&[(1e-9, stratum(1_000_000_000, 40, hits))]);
            assert!(
                (metric.low.unwrap() - low).abs() < 1e-5 && (metric.high.unwrap() - high).abs() < 1e-5,
                "{metric:?}"
            );
        }
    }

    #[test]
    fn strata_that_are_judged_whole_leave_no_doubt() {
        assert_eq!(ends(&total(&[(1.0, stratum(9, 9, 4)), (-1.0, stratum(5, 5, 1))])), [3.0; 3]);
        assert_eq!(ends(&share(&[(1.0, stratum(9, 9, 3)), (0.0, stratum(5, 5, 1))])), [0.75; 3]);
    }

    #[test]
    fn a_stratum_without_a_verdict_may_hold_anything() {
        assert_eq!(ends(&total(&[(1.0, stratum(4, 4, 2)), (1.0, stratum(10, 0, 0))])), [2.0, 7.0, 12.0]);
        assert_eq!(total(&[(0.0, stratum(4, 4, 2)), (1.0, stratum(10, 0, 0))]).value, None);
    }

    #[test]
    fn a_share_seen_as_all_or_nothing_still_has_an_interval() {
        let [low, value, high] = ends(&share(&[(1.0, stratum(100, 20, 12)), (0.0, stratum(100, 20, 0))]));
        assert!((0.7..0.85).contains(&low) && value == 1.0 && high == 1.0, "{low}");
        let [low, value, high] = ends(&share(&[(0.0, stratum(100, 20, 12)), (1.0, stratum(100, 20, 0))]));
        assert!((0.15..0.3).contains(&high) && value == 0.0 && low == 0.0, "{high}");
    }

    #[test]
    fn every_stratum_is_drawn_from_once_before_the_weights_decide() {
        assert_eq!(order_of_draws(&[(2, 1.0), (0, 9.0), (4, 3.0)]), [2, 0, 2, 2, 2, 0]);
    }
}
