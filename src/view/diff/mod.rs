//! A diff in words: one sentence, a row for each rule that changed, and then the tests and findings of each.

mod comment;
mod terminal;

use std::io::{self, Write};

use super::OutputFormat;
use super::document::{Cell, Remark, Table, Tone};
use super::text::{capitalised, counted, shortened, some_of};
use crate::compare::diff::result::{ChangeCounts, Diff, ListedFinding, RuleEdit, RuleRow, RuleTest, TestDiff};
use crate::domain::Text;
use crate::domain::annotation::Expectation;

const MAX_CODE_LENGTH: usize = 120;
/// How many added or removed tests a line names.
const MAX_NAMED: usize = 5;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum DiffFormat {
    #[default]
    Table,
    Json,
    Markdown,
}

impl From<DiffFormat> for OutputFormat {
    fn from(format: DiffFormat) -> Self {
        match format {
            DiffFormat::Table => Self::Table,
            DiffFormat::Json => Self::Json,
            DiffFormat::Markdown => Self::Markdown,
        }
    }
}

/// `limit` caps the findings that are shown for each rule. JSON has them all.
pub(crate) fn write(out: &mut dyn Write, diff: &Diff, format: DiffFormat, limit: usize) -> io::Result<()> {
    match format {
        DiffFormat::Table => terminal::write(out, diff, limit),
        DiffFormat::Json => super::json(out, diff),
        DiffFormat::Markdown => comment::write(out, diff, limit),
    }
}

/// A test or a finding, as one line shows it.
struct Item<'a> {
    label: &'static str,
    place: String,
    url: Option<&'a str>,
    code: Option<String>,
    /// What is wrong with a test, or what changed in a finding; for a finding without code, its message.
    remark: Option<String>,
}

/// One rule's items, and how many were left out.
struct RuleItems<'a> {
    name: &'a str,
    items: Vec<Item<'a>>,
    left_out: usize,
}

fn headline(diff: &Diff) -> String {
    let tests = diff.tests.as_ref().map(|tests| format!("Tests: {}.", of_tests(tests)));
    let failed = diff.failed_targets();
    let has_code = !diff.targets.is_empty() || failed > 0;
    let lead = match (diff.is_of_rule_change, &tests) {
        (true, _) => "Real code: ",
        (false, Some(_)) => "Findings: ",
        (false, None) => "",
    };
    let code = has_code.then(|| format!("{lead}{}.", of_findings(diff, failed)));
    capitalised(&Vec::from_iter(tests.into_iter().chain(code)).join(" "))
}

fn of_tests(tests: &TestDiff) -> String {
    if !tests.ran {
        return "not run, since a scan failed".into();
    }
    let parts = [
        (tests.newly_failing.len(), "newly failing"),
        (tests.newly_passing.len(), "newly passing"),
        (tests.still_failing.len(), "still failing"),
    ];
    let mut parts =
        Vec::from_iter(parts.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!("{count} {what}")));
    if tests.failing == 0 {
        parts.insert(0, format!("all {} pass", tests.passing));
    }
    parts.join(", ")
}

fn of_findings(diff: &Diff, failed: usize) -> String {
    let targets = |count: usize| match (diff.is_of_rule_change, count) {
        (true, 1) => "1 repository".to_owned(),
        (true, _) => format!("{count} repositories"),
        (false, _) => counted(count, "target"),
    };
    if diff.targets.is_empty() {
        return format!("nothing was compared, since the scan of {} failed", targets(failed));
    }
    let counts = [(diff.new.len(), "new"), (diff.gone.len(), "gone"), (diff.changed.len(), "changed")];
    let mut parts = Vec::new();
    for (count, what) in counts.into_iter().filter(|(count, _)| *count > 0) {
        parts.push(match what {
            "new" => counted(count, "new finding"),
            _ if parts.is_empty() => format!("{} {what}", counted(count, "finding")),
            _ => format!("{count} {what}"),
        });
    }
    let touched = diff.targets.iter().filter(|row| row.counts != ChangeCounts::default()).count();
    let (changes, all) = (some_of(&parts, counts.len()), targets(diff.targets.len()));
    let names_targets = diff.is_of_rule_change || diff.targets.len() + failed > 1;
    let compared = match (parts.is_empty(), names_targets) {
        (true, true) => format!("no change in {all}"),
        (true, false) => "no change".to_owned(),
        (false, true) if diff.targets.len() == 1 => format!("{changes}, in {all}"),
        (false, true) => format!("{changes}, in {touched} of {all}"),
        (false, false) => changes,
    };
    if failed > 0 { format!("{compared}; {failed} more could not be compared") } else { compared }
}

/// Those with newly failing tests first, then by how much changed.
fn changed_rules(diff: &Diff) -> Vec<&RuleRow> {
    let mut rows: Vec<&RuleRow> = diff.rules.iter().filter(|row| row.has_news()).collect();
    rows.sort_by_key(|row| std::cmp::Reverse((row.newly_failing > 0, row.counts.new + row.counts.gone)));
    rows
}

fn name_of(rule: Option<&Text>) -> &str {
    rule.map_or("(no rule)", |rule| rule)
}

/// Its name, whether it is shown, and its cell for a rule.
type Column<'a> = (&'a str, bool, &'a dyn Fn(&RuleRow) -> Cell);

fn rule_table(diff: &Diff, rows: &[&RuleRow]) -> Table {
    let edit = |row: &RuleRow| match row.edit {
        Some(RuleEdit::Added) => "added",
        Some(RuleEdit::Edited) => "edited",
        Some(RuleEdit::Deleted) => "deleted",
        None => "",
    };
    let tests = |row: &RuleRow| match (row.newly_failing, row.newly_passing) {
        (0, 0) => Cell::text(""),
        (0, passing) => Cell::text(format!("{passing} newly passing")).toned(Tone::Good),
        (failing, _) => Cell::text(format!("{failing} newly failing")).toned(Tone::Bad),
    };
    let number = |count: usize| Cell::number(count.to_string());
    let has_code = !diff.targets.is_empty();
    let columns: [Column; 8] = [
        ("rule", true, &|row| Cell::text(shortened(name_of(row.rule.as_ref()), MAX_CODE_LENGTH))),
        ("change", rows.iter().any(|row| row.edit.is_some()), &|row| Cell::text(edit(row))),
        ("tests", rows.iter().any(|row| row.newly_failing + row.newly_passing > 0), &tests),
        ("new", has_code, &|row| number(row.counts.new)),
        ("gone", has_code, &|row| number(row.counts.gone)),
        ("changed", !diff.changed.is_empty(), &|row| number(row.counts.changed)),
        ("before", has_code, &|row| number(row.before)),
        ("after", has_code, &|row| number(row.after)),
    ];
    let shown = || columns.iter().filter(|(_, is_shown, _)| *is_shown);
    Table::new(shown().map(|(name, ..)| *name), rows.iter().map(|row| shown().map(|(.., cell)| cell(row)).collect()))
}

/// A rule's newly failing tests, then its findings. Each kind gets its turn within the limit.
fn items_of<'a>(diff: &'a Diff, row: &'a RuleRow, test_limit: usize, limit: usize) -> RuleItems<'a> {
    let tests = diff.tests.iter().flat_map(|tests| &tests.newly_failing).filter(|test| test.rule == row.rule);
    let mut items: Vec<Item> = tests.take(test_limit).map(test_item).collect();
    let lists = [("new", &diff.new), ("gone", &diff.gone), ("changed", &diff.changed)].map(|(label, list)| {
        let start = list.partition_point(|finding| finding.rule < row.rule);
        (label, &list[start..list.partition_point(|finding| finding.rule <= row.rule)])
    });
    let mut ranked: Vec<(usize, usize, &ListedFinding)> = Vec::new();
    for (kind, (_, list)) in lists.iter().enumerate() {
        // So that one repository doesn't fill the list.
        let by_target = list.chunk_by(|a, b| a.target == b.target);
        let mut spread: Vec<_> = by_target.flat_map(|findings| findings.iter().take(limit).enumerate()).collect();
        spread.sort_by_key(|(rank, _)| *rank);
        ranked.extend(spread.into_iter().enumerate().map(|(rank, (_, finding))| (rank, kind, finding)));
    }
    ranked.sort_by_key(|(rank, kind, _)| (*rank, *kind));
    ranked.truncate(limit);
    ranked.sort_by_key(|(_, kind, finding)| (*kind, &finding.target, &finding.path, finding.line));
    let names_target = diff.targets.len() + diff.failed_targets() > 1;
    items.extend(ranked.into_iter().map(|(_, kind, finding)| finding_item(lists[kind].0, finding, names_target)));
    let all = row.newly_failing + lists.iter().map(|(_, list)| list.len()).sum::<usize>();
    RuleItems { name: name_of(row.rule.as_ref()), left_out: all.saturating_sub(items.len()), items }
}

fn test_item(test: &RuleTest) -> Item<'_> {
    let remark = match (test.expects, test.annotated) {
        (Expectation::Finding, _) => "not flagged",
        (_, true) => "flagged, but marked safe",
        (_, false) => "flagged, but not annotated",
    };
    Item {
        label: "test",
        place: place_of(test),
        url: None,
        code: short_code(test.code.as_ref()),
        remark: Some(remark.into()),
    }
}

fn place_of(test: &RuleTest) -> String {
    format!("{}:{}", test.path, test.line)
}

fn finding_item<'a>(label: &'static str, finding: &'a ListedFinding, names_target: bool) -> Item<'a> {
    let target = if names_target { format!("{}: ", finding.target) } else { String::new() };
    let line = finding.line.map(|line| format!(":{line}")).unwrap_or_default();
    let changes = finding.changes.iter().map(|change| match change.field {
        "message" | "code" => format!("another {}", change.field.replace("code", "line of code")),
        field => format!("{field} from {} to {}", change.before, change.after),
    });
    let message = || shortened(finding.message.lines().next().unwrap_or_default(), MAX_CODE_LENGTH).into_owned();
    let remark = if finding.changes.is_empty() && finding.code.is_none() {
        message()
    } else {
        Vec::from_iter(changes).join("; ")
    };
    Item {
        label,
        place: format!("{target}{}{line}", finding.path.as_deref().unwrap_or("(no file)")),
        url: finding.url.as_deref(),
        code: short_code(finding.code.as_ref()),
        remark: Some(remark).filter(|remark| !remark.is_empty()),
    }
}

fn short_code(code: Option<&Text>) -> Option<String> {
    code.filter(|code| !code.is_empty()).map(|code| shortened(code, MAX_CODE_LENGTH).into_owned())
}

/// What follows the findings: failures first, then the tests that came and went, then doubts.
fn remarks(diff: &Diff) -> Vec<Remark> {
    let mut remarks = Vec::new();
    let mut add = |label, tone, text: String| remarks.push(Remark { label, tone, text });
    for failure in &diff.failed {
        let side = if failure.side == "before" { &diff.before } else { &diff.after };
        add("failed", Tone::Bad, format!("{}, with {side}: {}", failure.target, shortened(&failure.reason, 400)));
    }
    if let Some(tests) = &diff.tests {
        let lists =
            [("still failing", &tests.still_failing), ("tests added", &tests.added), ("tests removed", &tests.removed)];
        for (label, list) in lists.into_iter().filter(|(_, list)| !list.is_empty()) {
            add(label, Tone::Plain, some_of(list.iter().map(place_of), MAX_NAMED));
        }
    }
    for it in &diff.repeats {
        let side = if it.side == "before" { &diff.before } else { &diff.after };
        let findings = counted(it.findings, "finding");
        add(
            "repeats",
            Tone::Plain,
            format!("{side} differs from itself in {} of {findings}, over {} scans", it.varying, it.repeats),
        );
    }
    if diff.unstable > 0 {
        let findings = counted(diff.unstable, "finding");
        add(
            "repeats",
            Tone::Plain,
            format!("left out: {findings} that one side has in at most half of its scans, and the other in none"),
        );
    }
    remarks.extend(diff.notices.iter().map(Remark::from));
    remarks
}

/// The last line: what was compared, and what stayed.
fn footer(diff: &Diff) -> String {
    let moved = if diff.moved > 0 { format!(" ({} moved)", diff.moved) } else { String::new() };
    let whose = if diff.changed_rules_only { " of the changed rules" } else { "" };
    let findings =
        (!diff.targets.is_empty()).then(|| format!("{}{whose} unchanged{moved}", counted(diff.unchanged, "finding")));
    let tests = diff
        .tests
        .as_ref()
        .filter(|tests| tests.ran)
        .map(|tests| format!("{} passing", counted(tests.passing, "test")));
    let stayed = Vec::from_iter(tests.into_iter().chain(findings)).join(", ");
    format!("From {} to {}{}{stayed}.", diff.before, diff.after, if stayed.is_empty() { "" } else { ": " })
}
