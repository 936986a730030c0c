//! What `explain` shows.

use std::io::{self, Write};

use indexmap::{IndexMap, IndexSet};

use super::card::outcome_name;
use super::csv::{CsvWriter, Field};
use super::document::{Block, Document, Remark, Section, Tone};
use super::junit::{self, Suite, Test, TestResult};
use super::text::{counted, some_of};
use crate::domain::explanation::{CodeListing, Condition, Examined, Exchange, Explanation, ScannerVerdict};

// Without `--details`.
const MAX_FINDINGS: usize = 12;
const MAX_CALLS: usize = 8;

pub(super) fn document(explanation: &Explanation, details: bool) -> Document {
    let (most_findings, most_calls) = if details { (usize::MAX, usize::MAX) } else { (MAX_FINDINGS, MAX_CALLS) };
    let mut facts: Vec<_> = explanation.entry.iter().map(|(name, value)| (*name, value.clone())).collect();
    facts.push(("match rule", explanation.rule.to_string()));
    let mut sections = vec![Section::new("", [Block::Statement(answer(explanation))])];
    sections.push(Section::new("", [Block::Facts(facts)]));
    sections.extend(explanation.code.iter().map(code));
    for scanner in &explanation.scanners {
        sections.push(account(scanner, most_findings));
        sections.extend(scanner.calls.iter().take(most_calls).map(|call| exchange(scanner, call)));
        if let more @ 1.. = scanner.calls.len().saturating_sub(most_calls) {
            sections.push(Section::new("", []).caption(format!("--details shows {}.", counted(more, "more call"))));
        }
    }
    Document { title: format!("{} ({} protocol)", explanation.case, explanation.protocol.name()), sections }
}

/// Such as "login: true positive for bandit and ruff; false negative for quick."
fn answer(explanation: &Explanation) -> String {
    let mut by_outcome: IndexMap<&str, Vec<&str>> = IndexMap::new();
    for scanner in &explanation.scanners {
        by_outcome.entry(shown_outcome(scanner)).or_default().push(&scanner.name);
    }
    let clauses = by_outcome.into_iter().map(|(outcome, names)| format!("{outcome} for {}", some_of(names, 4)));
    format!("{}: {}.", explanation.case, Vec::from_iter(clauses).join("; "))
}

fn shown_outcome(account: &ScannerVerdict) -> &'static str {
    account.outcome.map_or("no score", outcome_name)
}

fn code(listing: &CodeListing) -> Section {
    let mut lines = Vec::new();
    for (at, line) in listing.lines.iter().enumerate() {
        if at > 0 && listing.lines[at - 1].number + 1 < line.number {
            lines.push("   ...".to_owned());
        }
        let marks = [(line.in_entry, '>'), (line.flagged, '!')].map(|(is_on, mark)| if is_on { mark } else { ' ' });
        lines.push(format!("{}{}{:>5} | {}", marks[0], marks[1], line.number, line.text.replace('\t', "    ")));
    }
    let legend = [
        listing.lines.iter().any(|line| line.in_entry).then_some("> marks the key's place."),
        listing.lines.iter().any(|line| line.flagged).then_some("! marks a finding."),
    ];
    Section::new(&*listing.path, [Block::Code(lines)])
        .caption(legend.into_iter().flatten().collect::<Vec<_>>().join(" "))
}

fn account(account: &ScannerVerdict, most: usize) -> Section {
    let mut blocks = vec![Block::Statement(account.reason.to_string())];
    let findings = joined_over_scans(&account.findings);
    for examined in findings.iter().take(most) {
        let (label, tone) = if examined.counts() { ("matches", Tone::Good) } else { ("no match", Tone::Doubtful) };
        let condition = |condition: &Condition| Remark {
            label: if condition.met { "  met" } else { "  failed" },
            tone: if condition.met { Tone::Plain } else { Tone::Bad },
            text: format!("{}: {}", condition.name, condition.detail),
        };
        let lead = Remark { label, tone, text: headline(examined) };
        blocks.push(Block::Notices([lead].into_iter().chain(examined.conditions.iter().map(condition)).collect()));
    }
    let caption = match findings.len().saturating_sub(most) {
        0 => String::new(),
        more => format!("--details shows {} further off.", counted(more, "finding")),
    };
    Section::new(format!("{}: {}", account.name, shown_outcome(account)), blocks).caption(caption)
}

/// A finding that fares alike in several scans stands once, with all their names.
fn joined_over_scans(findings: &[Examined]) -> Vec<Examined> {
    let mut scans_of: IndexMap<_, (&Examined, IndexSet<&str>)> = IndexMap::new();
    for (at, examined) in findings.iter().enumerate() {
        let Examined { scan, finding, conditions } = examined;
        let details = Vec::from_iter(conditions.iter().map(|condition| (condition.met, &condition.detail)));
        // The findings of a sole scan all stay apart.
        let identity = (&finding.rule, &finding.location, &finding.message, details, scan.is_none().then_some(at));
        scans_of.entry(identity).or_insert((examined, IndexSet::new())).1.extend(scan.as_deref());
    }
    let joined = |(first, scans): (&Examined, IndexSet<&str>)| Examined {
        scan: (!scans.is_empty()).then(|| Vec::from_iter(scans).join(", ")),
        ..first.clone()
    };
    scans_of.into_values().map(joined).collect()
}

fn exchange(account: &ScannerVerdict, call: &Exchange) -> Section {
    let quote = |speaker: String, text: &str| {
        [Block::Caption(speaker), Block::Code(text.lines().flat_map(wrap_or_keep).collect())]
    };
    let asked = call.asked.iter().flat_map(|(role, text)| quote(format!("{role}:"), text));
    let said = quote(format!("the model (HTTP {}, ${:.4}):", call.status, call.usd), &call.said);
    Section::new(format!("{}: pass {} on {}", account.name, call.pass, call.target), asked.chain(said))
}

/// Prose in a prompt is wrapped, since a terminal cuts code short.
fn wrap_or_keep(line: &str) -> Vec<String> {
    const WIDTH: usize = 78;
    if line.chars().count() <= WIDTH { vec![line.to_owned()] } else { super::text::wrap(line, WIDTH) }
}

fn outcome(account: &ScannerVerdict) -> &'static str {
    account.outcome.map_or("no score", |outcome| outcome.name())
}

fn headline(examined: &Examined) -> String {
    const MAX_MESSAGE_LENGTH: usize = 160;
    let finding = &examined.finding;
    let scan = examined.scan.as_ref().map(|scan| format!(" [{scan}]")).unwrap_or_default();
    let message = console::truncate_str(finding.message.lines().next().unwrap_or_default(), MAX_MESSAGE_LENGTH, "...");
    let colon = if message.is_empty() { "" } else { ": " };
    format!("{} at {}{scan}{colon}{message}", finding.rule.as_deref().unwrap_or("a finding"), finding.location)
}

/// One row for each scanner's verdict, and one for each condition of each finding.
pub(super) fn csv(out: &mut dyn Write, explanation: &Explanation) -> io::Result<()> {
    let mut sheet = CsvWriter::new(out, &["case", "scanner", "outcome", "finding", "condition", "met", "detail"])?;
    for account in &explanation.scanners {
        let mut row = |rest: [&str; 4]| {
            sheet.row([&*explanation.case, &account.name, outcome(account)].into_iter().chain(rest).map(Field::Text))
        };
        row(["", "", "", &account.reason])?;
        for examined in &account.findings {
            for Condition { name, met, detail } in &examined.conditions {
                row([&headline(examined), name, &met.to_string(), detail])?;
            }
        }
    }
    sheet.finish()
}

pub(super) fn junit(out: &mut dyn Write, explanation: &Explanation) -> io::Result<()> {
    let test = |account: &ScannerVerdict| Test {
        class: format!("{}.cases", account.name),
        name: explanation.case.to_string(),
        result: match account.outcome {
            Some(outcome) if outcome.is_right() => TestResult::Passed,
            Some(_) => TestResult::Failure,
            None => TestResult::Error,
        },
        message: account.reason.to_string(),
    };
    let tests = explanation.scanners.iter().map(test).collect();
    junit::write(out, &[Suite { name: explanation.case.to_string(), properties: Vec::new(), tests }])
}
