//! A review: the page of one finding, the progress so far, and the sheet.

pub(crate) mod key;

use std::io::{self, Write};

use console::{Style, truncate_str};

use super::draw;
use crate::domain::finding::Location;
use crate::domain::review::{Judge, Judgement, Verdict};
use crate::review::{COLUMNS, JudgeAgreement, ReviewItem, ReviewProgress, VerdictCounts, what_a_match_means};
use crate::view::csv::{CsvWriter, Field};
use crate::view::document::{Block, Cell, Section, Table};
use crate::view::terminal::Screen;
use crate::view::text::{counted, plain};

/// The rows of a page that are not code.
const FRAME_ROWS: usize = 16;
const MIN_CODE_ROWS: usize = 7;
const USUAL_ROWS: usize = 40;

pub(crate) struct Page<'a> {
    pub(crate) item: &'a ReviewItem,
    pub(crate) number: usize,
    pub(crate) of: usize,
    pub(crate) judge: &'a Judge,
    /// This judge's own verdict. Others' are never shown.
    pub(crate) earlier: Option<&'a Judgement>,
    /// All the stored code with its lines uncut, in place of what fits the screen.
    pub(crate) is_whole: bool,
}

pub(crate) fn page(out: &mut dyn Write, page: &Page) -> io::Result<()> {
    let ReviewItem { claim, function, origin, .. } = page.item;
    let location = Location { path: claim.path.clone(), line: claim.line, end_line: None };
    let function = function.as_ref().map(|function| format!(", in {function}")).unwrap_or_default();
    let mut facts = vec![
        (
            "case",
            if origin.is_empty() {
                claim.case.to_string()
            } else {
                format!("{}: {origin} at {:.12}", claim.case, claim.pin)
            },
        ),
        ("place", format!("{location}{function}")),
        ("family", format!("{}. What a match means: {}", claim.family, what_a_match_means(&claim.family))),
    ];
    facts.extend(page.item.weaknesses().into_iter().map(|weakness| ("weakness", weakness)));
    if page.item.lines.len() > 1 {
        facts.push(("lines", Vec::from_iter(page.item.lines.iter().map(u32::to_string)).join(", ")));
    }
    for flow in &page.item.flows {
        let steps = flow.iter().map(|step| Location { path: step.path.clone(), line: step.line, end_line: None });
        facts.push(("flow", Vec::from_iter(steps.map(|step| step.to_string())).join(" > ")));
    }
    facts.extend(page.earlier.map(|it| ("you said", format!("{}. {}", it.verdict.name(), it.note))));
    writeln!(out)?;
    let title = format!("Finding {} of {}, judged by {}", page.number, page.of, page.judge);
    draw(out, title, [Section::new("", [Block::Facts(facts)])])?;
    writeln!(out)?;
    code(out, page)?;
    writeln!(out)?;
    (1..).zip(Verdict::ALL).try_for_each(|(key, it)| writeln!(out, "{key}  {:21}{}", it.name(), it.meaning()))
}

fn code(out: &mut dyn Write, page: &Page) -> io::Result<()> {
    let (lines, screen) = (&page.item.code, Screen::stdout());
    let Some(flagged) = lines.iter().position(|(number, _)| Some(*number) == page.item.claim.line) else {
        return writeln!(out, "The run folder keeps no code for this finding. Read it at the place named above.");
    };
    let rows = console::Term::stdout().size_checked().map_or(USUAL_ROWS, |(rows, _)| usize::from(rows));
    let room = if page.is_whole { lines.len() } else { rows.saturating_sub(FRAME_ROWS).max(MIN_CODE_ROWS) };
    // What leads up to a line says more than what follows it.
    let first = flagged.saturating_sub(room * 2 / 3).min(lines.len().saturating_sub(room));
    for (at, (number, text)) in lines.iter().enumerate().skip(first).take(room) {
        let (mark, style) = if at == flagged || page.item.lines.contains(number) {
            ('>', Style::new().bold().yellow())
        } else {
            (' ', Style::new())
        };
        let line = format!("{mark}{number:>5} | {}", plain(text.replace('\t', "    ").trim_end()));
        let width = if page.is_whole || at == flagged { usize::MAX } else { screen.width };
        writeln!(out, "{}", style.apply_to(truncate_str(&line, width, "…")).force_styling(screen.colour))?;
    }
    Ok(())
}

pub(crate) fn progress(out: &mut dyn Write, progress: &ReviewProgress) -> io::Result<()> {
    let ReviewProgress { sampled, judged, .. } = *progress;
    let title = match (sampled, sampled - judged) {
        (0, _) => "Nothing to judge: the sample is empty.".to_owned(),
        (_, 0) => {
            format!("The sample of {} is judged. `sastmark report` shows precision.", counted(sampled, "finding"))
        }
        _ => format!("{judged} of {} judged. Precision needs them all.", counted(sampled, "sampled finding")),
    };
    let tally = |tally: &VerdictCounts| {
        let counts = tally.verdicts.values().map(|count| Cell::count(*count as f64));
        [Cell::text(tally.judge.to_string())].into_iter().chain(counts).collect()
    };
    let judges =
        Table::new(["judge"].into_iter().chain(Verdict::ALL.map(Verdict::name)), progress.judges.iter().map(tally));
    let kappa = |kappa: Option<f64>| Cell::number(kappa.map_or("n/a".into(), |kappa| format!("{kappa:.2}")));
    let pair = |pair: &JudgeAgreement| {
        vec![
            Cell::text(format!("{} and {}", pair.judges[0].name, pair.judges[1].name)),
            Cell::number(format!("{} of {}", pair.agreed, pair.shared)),
            kappa(pair.kappa),
            kappa(pair.kappa_true_false),
        ]
    };
    let header = ["judges", "same verdict", "Cohen's kappa", "kappa, true or false"];
    let agreement = Table::new(header, progress.agreement.iter().filter(|pair| pair.shared > 0).map(pair));
    draw(out, title, [judges, agreement].into_iter().filter_map(|table| Section::of_table("", table)))
}

pub(crate) fn sheet(out: &mut dyn Write, rows: &[[String; COLUMNS.len()]]) -> io::Result<()> {
    let mut sheet = CsvWriter::new(out, &COLUMNS)?;
    rows.iter().try_for_each(|row| sheet.row(row.iter().map(|cell| Field::Text(cell))))?;
    sheet.finish()
}
