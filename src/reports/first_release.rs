//! The reports of the first release's runs. Such a run must still open where a new one would refuse its report.

use camino::Utf8Path;

use super::detect::{self, ChooseFormat};
use super::formats::{self, Format, plain};
use super::read_detected;
use super::shape::DocumentShape;
use crate::domain::report::{ProblemKind, Report, ScanProblem};
use crate::domain::table_options::TableOptions;
use crate::error::Result;
use crate::input::first_release::open;

/// Reads the report as today, but in that release's encodings, and as that release did if it is now refused.
pub(crate) fn read(path: &Utf8Path, keeps_code: bool) -> Result<Report> {
    let read_by = |choose: ChooseFormat| -> Result<Report> {
        let (format, mut source) = detect::detect_by(open(path)?, &TableOptions::default(), choose)?;
        source.interners.keeps_code = keeps_code;
        read_detected(format, &source)
    };
    let refusal = match read_by(detect::format_of) {
        Ok(report) => return Ok(report),
        Err(refusal) => refusal,
    };
    let Ok(mut report) = read_by(format_of) else { return Err(refusal.file(path)) };
    let message =
        format!("it is read as the release that made the run read it. A new run would refuse it: {}", refusal.cause());
    report.problems.push(ScanProblem { kind: ProblemKind::Warning, path: None, message });
    Ok(report)
}

/// As [`super::is_in_a_scanners_format`], in that release's encodings.
pub(crate) fn is_in_a_scanners_format(path: &Utf8Path) -> bool {
    let detected = open(path).and_then(|input| detect::detect(input, &TableOptions::default()));
    detected.is_ok_and(|(format, _)| !format.is_plain())
}

fn format_of(shape: &DocumentShape) -> Option<&'static dyn Format> {
    let mut known = formats::ALL
        .iter()
        .copied()
        .filter(|format| formats::FIRST_RELEASED.split(' ').any(|name| name == format.name()));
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
