//! What is kept of one scan.

use serde::{Deserialize, Serialize};

use super::files::VERSION;
use crate::domain::scan::{Ending, ScanFacts};

/// Written after the scan's report, so a scan with a record is whole.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct ScanRecord {
    version: u32,
    pub(crate) ending: Ending,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) report: Option<StoredReport>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) root: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) arrivals: Vec<f64>,
    pub(crate) facts: ScanFacts,
    /// Absent where no scanner was started.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) execution: Option<Execution>,
    /// Present for a scan that was sent to a remote lane.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) dispatched: Option<Dispatched>,
}

impl ScanRecord {
    pub(crate) fn new(ending: Ending) -> Self {
        Self { version: VERSION, ending, ..Self::default() }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct StoredReport {
    pub(crate) extension: String,
    pub(crate) sha256: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Execution {
    pub(crate) started: Option<jiff::Timestamp>,
    /// The commands that were started. The exit status and the signal are the last one's.
    pub(crate) commands: Vec<Vec<String>>,
    pub(crate) exit_status: Option<i32>,
    pub(crate) signal: Option<i32>,
    pub(crate) peak_memory_bytes: Option<u64>,
    /// Why the first attempt failed, if this is the second.
    pub(crate) first_attempt: Option<String>,
    pub(crate) scanner_version: Option<String>,
    pub(crate) image: Option<String>,
    /// The target's scanner configuration and suppression comments were switched off.
    pub(crate) ignored_target_settings: bool,
    pub(crate) bytes_offered: u64,
    /// In a fast run: a file ran out of time even when it was scanned alone, so a resumed run tries again.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) has_timed_out: bool,
    /// Of the offered files. Null where the report doesn't say.
    pub(crate) files_read: Option<u64>,
    pub(crate) bytes_read: Option<u64>,
    pub(crate) digests: Digests,
    /// The target that this scan was really made for, if that is another with the same code.
    pub(crate) shared_with: Option<String>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Digests {
    pub(crate) scanner: String,
    pub(crate) code: String,
    /// Covers all that the scanner was given: equal for scans that should agree.
    pub(crate) input: String,
    /// Cache key: a stored scan with an equal key may be reused.
    pub(crate) scan: String,
    /// Covers the findings, whatever their order.
    pub(crate) findings: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Dispatched {
    /// The Job or Task that made the scan. Null if every one died.
    pub(crate) task: Option<String>,
    /// Why each earlier one died.
    pub(crate) deaths: Vec<String>,
    pub(crate) network_isolated: bool,
}
