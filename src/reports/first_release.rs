//! The reports of the first release's runs. Such a run must still open where a new one would refuse its report.

use super::detect::Detection;
use super::formats::{self, Format, plain};
use super::read_one;
use super::shape::DocumentShape;
use crate::domain::report::{ProblemKind, Report, ScanProblem};
use crate::domain::table_options::TableOptions;
use crate::error::Result;
use crate::input::Input;

const DETECTION: Detection = Detection { format_of, knows_markdown: false };

/// Reads the report as today, or as that release did if it is now refused. [`crate::input::first_release`] opens it.
pub(crate) fn read(input: &Input, options: &TableOptions, keeps_code: bool) -> Result<Report> {
    let refusal = match read_one(input, options, Detection::CURRENT, keeps_code) {
        Ok(report) => return Ok(report),
        Err(refusal) => refusal,
    };
    let Ok(mut report) = read_one(input, options, DETECTION, keeps_code) else { return Err(refusal) };
    let message =
        format!("it is read as the release that made the run read it. A new run would refuse it: {}", refusal.cause());
    report.problems.push(ScanProblem { kind: ProblemKind::Warning, path: None, message });
    Ok(report)
}

fn format_of(shape: &DocumentShape) -> Option<&'static dyn Format> {
    let mut known = formats::ALL.iter().copied().filter(|format| formats::is_of_first_release(*format));
    known.find(|format| format.recognises(shape) || was_enough(format.name(), shape))
}

/// The marks by which that release told a format, and which no longer suffice.
fn was_enough(format: &str, shape: &DocumentShape) -> bool {
    match format {
        "gitlab" => shape.has_any(&["vulnerabilities[].location", "scan.scanner"]),
        "bandit-json" => shape.has("results[].test_id"),
        "semgrep-json" => shape.has("results[].check_id"),
        "sonarqube-json" => shape.has("issues[].component"),
        "zap-json" => shape.has("vulnerabilities[].cweid"),
        "plain-json" => ["[].", "findings[]."].iter().any(|prefix| plain::has_names_of_findings(shape, prefix)),
        "jsonl" => plain::has_names_of_findings(shape, ""),
        _ => false,
    }
}
