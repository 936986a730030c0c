//! Counts and metrics: the numbers in a result.

mod display;
pub(crate) mod names;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};

pub(crate) use self::display::{display_name, is_custom_metric};

pub(crate) type Counts = IndexMap<String, Count>;
pub(crate) type Metrics = IndexMap<String, Metric>;

/// Whole, unless it is a mean over repeats or a sum of points.
#[derive(Debug, Clone, Copy, Default, PartialEq, PartialOrd, Deserialize, JsonSchema)]
pub(crate) struct Count(pub(crate) f64);

impl Serialize for Count {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.0.fract() == 0.0 { serializer.serialize_i64(self.0 as i64) } else { serializer.serialize_f64(self.0) }
    }
}

/// A value with its 95% interval. The value is null where its denominator is empty.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Metric {
    pub(crate) value: Option<f64>,
    pub(crate) low: Option<f64>,
    pub(crate) high: Option<f64>,
    /// For a proportion: the count above the line.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) numerator: Option<Count>,
    /// For a proportion: the count below the line.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) denominator: Option<Count>,
    #[serde(default, skip_serializing_if = "Unit::is_fraction")]
    pub(crate) unit: Unit,
    /// A word to show in place of an absent value, such as "pending", or beside a doubtful one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) note: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Unit {
    /// Shown as a percentage.
    #[default]
    Fraction,
    /// Already from 0 to 100.
    Percent,
    Seconds,
    Usd,
    Number,
}

impl Unit {
    fn is_fraction(&self) -> bool {
        *self == Self::Fraction
    }
}

impl Metric {
    /// A measurement that has no interval.
    pub(crate) fn plain(value: Option<f64>, unit: Unit) -> Self {
        Self { value, unit, ..Self::default() }
    }
}
