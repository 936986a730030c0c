//! The protocols and their outcomes.

mod layout;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) use self::layout::{Basis, Layout, Publishing};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Protocol {
    Labelled,
    Baseline,
    Chain,
    Hunt,
    Fixes,
    Pushes,
    Survey,
}

/// The verdict on one case.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Outcome {
    Tp,
    Fp,
    Fn,
    Tn,
    Found,
    Missed,
    DecoyClean,
    DecoyFlagged,
    Detected,
    Unstable,
    Caught,
    FalseAlarm,
    Quiet,
    Unanswered,
    NotCovered,
    NotRun,
    Failed,
}

impl Outcome {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Tp => "tp",
            Self::Fp => "fp",
            Self::Fn => "fn",
            Self::Tn => "tn",
            Self::Found => "found",
            Self::Missed => "missed",
            Self::DecoyClean => "decoy_clean",
            Self::DecoyFlagged => "decoy_flagged",
            Self::Detected => "detected",
            Self::Unstable => "unstable",
            Self::Caught => "caught",
            Self::FalseAlarm => "false_alarm",
            Self::Quiet => "quiet",
            Self::Unanswered => "unanswered",
            Self::NotCovered => "not_covered",
            Self::NotRun => "not_run",
            Self::Failed => "failed",
        }
    }

    /// Whether the scanner got the case right.
    pub(crate) fn is_right(self) -> bool {
        match self {
            Self::Tp | Self::Tn | Self::Found | Self::DecoyClean | Self::Detected | Self::Caught | Self::Quiet => true,
            Self::Fp | Self::Fn | Self::Missed | Self::DecoyFlagged | Self::Unstable | Self::FalseAlarm => false,
            Self::Unanswered | Self::NotCovered | Self::NotRun | Self::Failed => false,
        }
    }

    /// Whether the case holds a vulnerability, as against safe code or a decoy.
    pub(crate) fn is_vulnerable(self) -> bool {
        match self {
            Self::Tp | Self::Fn | Self::Found | Self::Missed | Self::Detected | Self::Unstable | Self::Caught => true,
            Self::Fp | Self::Tn | Self::DecoyClean | Self::DecoyFlagged | Self::FalseAlarm | Self::Quiet => false,
            // An ordinary push can end so too, which `Case::is_vulnerable` allows for.
            Self::Unanswered | Self::NotCovered | Self::NotRun | Self::Failed => true,
        }
    }
}
