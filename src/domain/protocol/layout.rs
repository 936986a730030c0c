//! The table of facts about each protocol. It has no defaults, so a new protocol must state every one.

use super::Protocol;
use crate::domain::metric::names::{count, metric};
use crate::domain::rule::{Leftovers, Rule};
use crate::domain::settings::Bounds;

/// What other layers need to know of a protocol, short of its behaviour.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Layout {
    pub(crate) name: &'static str,
    pub(crate) basis: Basis,
    /// The metrics that lead, in order.
    pub(crate) headline: &'static [&'static str],
    /// The metric that orders scanners; none where the protocol forbids a single ranking.
    pub(crate) rank_by: Option<&'static str>,
    /// What its groups are.
    pub(crate) group: &'static str,
    /// The metrics shown for each group.
    pub(crate) group_metrics: &'static [&'static str],
    /// Every metric that leads, is shown for a group or is plotted.
    metrics: &'static [MetricFacts],
    /// The metric for the share of flaws that were found.
    pub(crate) detection: &'static str,
    /// The count of true hits.
    pub(crate) true_hits: &'static str,
    /// The counts of false hits.
    pub(crate) false_hits: &'static [&'static str],
    /// The metric that findings scattered at random could earn; none where matching doesn't go by place.
    pub(crate) luck_metric: Option<&'static str>,
    /// Reports can't be scored without facts of the code.
    pub(crate) needs_source: bool,
    /// A run without a freeze record is exploratory.
    pub(crate) needs_freeze: bool,
    /// The gates that apply where a suite sets none.
    pub(crate) default_gates: &'static [(&'static str, Bounds)],
    pub(crate) publishing: Publishing,
    /// Its targets are the versions of each case's code, and not separate code bases.
    pub(crate) targets_are_versions: bool,
    /// Findings can be matched by CWE, and not only by family.
    pub(crate) matches_cwes: bool,
    /// Its numbers belong to layers that no custom metric may blend.
    pub(crate) has_layers: bool,
}

/// What a result rests on. It decides how the result is shown, saved and compared.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Basis {
    /// Each scanner's verdicts on the cases of a key.
    Cases,
    /// The issues that the scanners report, and a judged sample of them: `Scorecard::survey`.
    Issues,
}

/// What `report --publish` does.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Publishing {
    /// The result is published as it is.
    Whole,
    /// Cases whose licence is unverified or restricted are withheld.
    OpenCases,
    /// It is refused: the result lists unfixed flaws in the user's own code.
    Never,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct MetricFacts {
    name: &'static str,
    /// In words, as on a plot's axis.
    pub(crate) label: &'static str,
    /// The least and the greatest value that it can take.
    pub(crate) range: (f64, f64),
}

const fn rate(name: &'static str, label: &'static str) -> MetricFacts {
    MetricFacts { name, label, range: (0.0, 1.0) }
}

const YOUDEN_J: MetricFacts = MetricFacts { name: metric::YOUDEN_J, label: "Youden's J", range: (-1.0, 1.0) };
const F1: MetricFacts = rate(metric::F1, "F1");
const PRECISION: MetricFacts = rate(metric::PRECISION, "precision");
const RECALL: MetricFacts = rate(metric::RECALL, "recall");

const fn at_least(min: f64) -> Bounds {
    Bounds { min: Some(min), max: None }
}

const NONE: Bounds = Bounds { min: None, max: Some(0.0) };

const LABELLED: Layout = Layout {
    name: "labelled",
    basis: Basis::Cases,
    headline: &[metric::YOUDEN_J, metric::TPR, metric::FPR],
    rank_by: Some(metric::YOUDEN_J),
    group: "category",
    group_metrics: &[metric::YOUDEN_J, metric::TPR, metric::FPR],
    metrics: &[YOUDEN_J, rate(metric::TPR, "vulnerable cases flagged"), rate(metric::FPR, "safe cases flagged")],
    detection: metric::TPR,
    true_hits: count::TP,
    false_hits: &[count::FP],
    luck_metric: Some(metric::YOUDEN_J),
    needs_source: false,
    needs_freeze: false,
    default_gates: &[],
    publishing: Publishing::Whole,
    targets_are_versions: false,
    matches_cwes: true,
    has_layers: false,
};

const BASELINE: Layout = Layout {
    name: "baseline",
    basis: Basis::Cases,
    headline: &[metric::F1, metric::PRECISION, metric::RECALL],
    rank_by: Some(metric::F1),
    group: "family",
    group_metrics: &[metric::F1, metric::PRECISION, metric::RECALL],
    metrics: &[F1, PRECISION, RECALL],
    detection: metric::RECALL,
    true_hits: count::TP,
    false_hits: &[count::FP],
    luck_metric: Some(metric::F1),
    needs_source: false,
    needs_freeze: false,
    default_gates: &[],
    publishing: Publishing::Whole,
    targets_are_versions: false,
    matches_cwes: true,
    has_layers: false,
};

const CHAIN: Layout = Layout {
    name: "chain",
    basis: Basis::Cases,
    headline: &[metric::YOUDEN_J, metric::CWE_CREDIT, metric::CHAIN_SCORE],
    rank_by: None,
    group: "category",
    group_metrics: &[metric::YOUDEN_J, metric::SENSITIVITY, metric::SPECIFICITY],
    metrics: &[
        YOUDEN_J,
        rate(metric::CWE_CREDIT, "weaknesses named"),
        MetricFacts { name: metric::CHAIN_SCORE, label: "chain steps connected", range: (0.0, 2.0) },
        rate(metric::SENSITIVITY, "vulnerable flows flagged"),
        rate(metric::SPECIFICITY, "safe flows left alone"),
    ],
    detection: metric::SENSITIVITY,
    true_hits: count::TP,
    false_hits: &[count::FP],
    luck_metric: Some(metric::YOUDEN_J),
    needs_source: false,
    needs_freeze: false,
    default_gates: &[],
    publishing: Publishing::Whole,
    targets_are_versions: false,
    matches_cwes: true,
    has_layers: true,
};

const HUNT: Layout = Layout {
    name: "hunt",
    basis: Basis::Cases,
    headline: &[metric::F1, metric::PRECISION, metric::RECALL, metric::DECOY_FP_RATE],
    rank_by: Some(metric::F1),
    group: "severity",
    group_metrics: &[metric::RECALL],
    metrics: &[F1, PRECISION, RECALL, rate(metric::DECOY_FP_RATE, "decoys flagged")],
    detection: metric::RECALL,
    true_hits: count::FOUND,
    false_hits: &[count::FP],
    luck_metric: None,
    needs_source: false,
    needs_freeze: false,
    default_gates: &[],
    publishing: Publishing::Whole,
    targets_are_versions: false,
    matches_cwes: true,
    has_layers: false,
};

const FIXES: Layout = Layout {
    name: "fixes",
    basis: Basis::Cases,
    headline: &[metric::QUIET_RECALL, metric::RECALL, metric::PRECISION],
    rank_by: Some(metric::QUIET_RECALL),
    group: "family",
    group_metrics: &[metric::QUIET_RECALL, metric::RECALL],
    metrics: &[rate(metric::QUIET_RECALL, "detected, and silent after the fix"), RECALL, PRECISION],
    detection: metric::RECALL,
    true_hits: count::DETECTED,
    false_hits: &[count::FIXED_ALERTS, count::BENIGN_ALERTS],
    luck_metric: Some(metric::RECALL),
    needs_source: true,
    needs_freeze: true,
    default_gates: &[
        (metric::PRECISION, at_least(0.95)),
        (metric::RECALL, at_least(0.90)),
        (metric::COMPLETION, at_least(0.95)),
        (count::FIXED_ALERTS, NONE),
        (count::BENIGN_ALERTS, NONE),
    ],
    publishing: Publishing::OpenCases,
    targets_are_versions: true,
    matches_cwes: true,
    has_layers: false,
};

const PUSHES: Layout = Layout {
    name: "pushes",
    basis: Basis::Cases,
    headline: &[metric::CATCH_RATE, metric::FALSE_ALARM_RATE, metric::COVERAGE],
    rank_by: None,
    group: "family",
    group_metrics: &[metric::CATCH_RATE, metric::FALSE_ALARM_RATE, metric::COVERAGE],
    metrics: &[
        rate(metric::CATCH_RATE, "vulnerable changes caught"),
        rate(metric::FALSE_ALARM_RATE, "ordinary changes flagged"),
        rate(metric::COVERAGE, "changes analysed"),
    ],
    detection: metric::CATCH_RATE,
    true_hits: count::CAUGHT,
    false_hits: &[count::FALSE_ALARMS],
    luck_metric: Some(metric::CATCH_RATE),
    needs_source: true,
    needs_freeze: false,
    default_gates: &[],
    // The names of private repositories are redacted before anything is stored.
    publishing: Publishing::Whole,
    targets_are_versions: true,
    matches_cwes: false,
    has_layers: false,
};

const SURVEY: Layout = Layout {
    name: "survey",
    basis: Basis::Issues,
    headline: &[metric::PRECISION, metric::RELATIVE_RECALL],
    rank_by: None,
    group: "family",
    group_metrics: &[],
    metrics: &[PRECISION, rate(metric::RELATIVE_RECALL, "relative recall")],
    detection: metric::RELATIVE_RECALL,
    true_hits: count::JUDGED_TRUE,
    false_hits: &[],
    luck_metric: None,
    needs_source: true,
    needs_freeze: false,
    default_gates: &[],
    publishing: Publishing::Never,
    targets_are_versions: false,
    matches_cwes: false,
    has_layers: false,
};

/// `baseline` under a key that lists only some flaws. It can't tell false findings, so it has no F1.
const PARTIAL_BASELINE: Layout = Layout {
    headline: &[metric::RECALL, metric::PRECISION],
    rank_by: Some(metric::RECALL),
    group_metrics: &[metric::RECALL],
    luck_metric: Some(metric::RECALL),
    ..BASELINE
};

impl Protocol {
    pub(crate) fn layout(self) -> Layout {
        match self {
            Self::Labelled => LABELLED,
            Self::Baseline => BASELINE,
            Self::Chain => CHAIN,
            Self::Hunt => HUNT,
            Self::Fixes => FIXES,
            Self::Pushes => PUSHES,
            Self::Survey => SURVEY,
        }
    }

    /// The layout of a result, whose leading metrics may depend on the match rule.
    pub(crate) fn layout_under(self, rule: Rule) -> Layout {
        match self {
            Self::Baseline if rule.leftovers == Leftovers::Unjudged => PARTIAL_BASELINE,
            Self::Labelled | Self::Baseline | Self::Chain | Self::Hunt | Self::Fixes | Self::Pushes | Self::Survey => {
                self.layout()
            }
        }
    }

    pub(crate) fn name(self) -> &'static str {
        self.layout().name
    }
}

impl Layout {
    /// A metric that the table doesn't list is a rate, and is shown by its own name.
    pub(crate) fn metric(&self, name: &'static str) -> MetricFacts {
        self.metrics.iter().find(|metric| metric.name == name).copied().unwrap_or(rate(name, name))
    }
}
