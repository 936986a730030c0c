//! The smoke test: a scanner that calls a model is tried on a tiny file before the run pays for real scans.

use std::collections::BTreeMap;

use super::checks::{self, ScanFailure};
use super::events::{Event, Observer};
use super::prepared::{PreparedScanner, RunContext};
use super::probe;
use crate::error::Result;
use crate::meter::{Meter, ScanAccount};
use crate::store::SMOKE_TEST;
use crate::suite::scanner::{Canary, Scanner};

/// Development cases, in no suite: a language, a file and its text.
const CASES: [(&str, &str, &str); 4] = [
    (
        "python",
        "tool.py",
        "import os\nfrom flask import request\n\n\ndef listing():\n    return os.system(\"ls \" + request.args[\"folder\"])\n",
    ),
    (
        "javascript",
        "tool.js",
        "const child_process = require(\"child_process\");\n\nmodule.exports = (req) => child_process.exec(\"ls \" + req.query.folder);\n",
    ),
    ("php", "tool.php", "<?php\nsystem(\"ls \" . $_GET[\"folder\"]);\n"),
    (
        "java",
        "Tool.java",
        "class Tool {\n  void list(javax.servlet.ServletRequest request) throws Exception {\n    Runtime.getRuntime().exec(\"ls \" + request.getParameter(\"folder\"));\n  }\n}\n",
    ),
];

/// `Some` says why no scan should be paid for. A scanner with a canary is tried on that, and must flag it.
pub(super) fn test(
    prepared: &PreparedScanner,
    meter: &Meter,
    context: &RunContext,
    observer: &dyn Observer,
) -> Result<Option<ScanFailure>> {
    let scanner = prepared.scanner();
    let account = meter.account(SMOKE_TEST, SMOKE_TEST, "1");
    let is_wanted = scanner.file.model.as_ref().is_some_and(|model| model.smoke_test != Some(false));
    if !(is_wanted && meter.owes_smoke_test()) || account.stopped().is_some() {
        return Ok(None);
    }
    let note = |text: &str| observer.tell(Event::Notice(&format!("{}: in its smoke test, {text}", scanner.name)));
    let failure = try_out(prepared, &account, context, note)?;
    if failure.is_none() && context.stop.reason().is_none() {
        meter.pass_smoke_test()?;
    }
    Ok(failure)
}

fn try_out(
    prepared: &PreparedScanner,
    account: &ScanAccount,
    context: &RunContext,
    note: impl Fn(&str),
) -> Result<Option<ScanFailure>> {
    let scanner = prepared.scanner();
    let case = scanner.file.canary.clone().unwrap_or_else(|| development_case(scanner));
    let (result, report) = probe::scan(&case, prepared, Some(account), context)?;
    let calls = result.calls.clone().unwrap_or_default();
    if let Some(reason) = &calls.stopped {
        note(reason);
        return Ok(None);
    }
    let mut warnings = Vec::new();
    if let Err(failure) = checks::calls(&calls, &mut warnings) {
        return Ok(Some(checks::explained(format!("in its smoke test, {failure}"), prepared, &result)));
    }
    warnings.iter().for_each(|warning| note(warning));
    if scanner.file.canary.is_some() {
        return Ok(probe::missed(report).map(|failure| checks::explained(failure, prepared, &result)));
    }
    // The scanner may be made for the suite's code, and rightly fail on ours.
    report.err().iter().for_each(|failure| note(&checks::explained(failure.clone(), prepared, &result)));
    Ok(None)
}

fn development_case(scanner: &Scanner) -> Canary {
    let is_read =
        |(language, ..): &(&str, _, _)| scanner.file.languages.as_ref().is_none_or(|read| read.contains(*language));
    let (language, file, text) = CASES.into_iter().find(is_read).unwrap_or(CASES[0]);
    Canary {
        files: BTreeMap::from([(file.to_owned(), text.to_owned())]),
        family: Some("injection".into()),
        language: Some(language.to_owned()),
        rules: None,
    }
}
