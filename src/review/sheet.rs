//! Verdicts as rows of a spreadsheet, out and back in.

use std::collections::BTreeMap;

use camino::Utf8Path;

use super::{Review, ReviewItem};
use crate::domain::review::{Claim, Judge, JudgeKind, Judgement, Verdict};
use crate::domain::table_options::{ColumnField, TableOptions};
use crate::error::{Error, Result};
use crate::input::cells::looks_like_formula;
use crate::input::table::{Body, Table, TableRow, columns};

pub(crate) const COLUMNS: [&str; 15] = [
    "finding",
    "case",
    "family",
    "path",
    "line",
    "function",
    "code",
    "verdict",
    "note",
    "judge",
    "judge_kind",
    "origin",
    "pin",
    "lines",
    "weaknesses",
];

#[derive(Debug, Default)]
pub(crate) struct Imported {
    pub(crate) saved: usize,
    pub(crate) unchanged: usize,
    /// Rows without a verdict.
    pub(crate) blank: usize,
    /// The lines of rows whose finding is not in this run's sample.
    pub(crate) unknown_rows: Vec<u64>,
}

impl Review {
    /// A row for each verdict, and an open one for each finding without. A judge's own sheet shows no other's verdicts.
    pub(crate) fn rows(&self, only: Option<&Judge>) -> Vec<[String; COLUMNS.len()]> {
        let mut rows = Vec::new();
        for item in &self.items {
            let given = self.verdicts_on(&item.claim).filter(|it| only.is_none_or(|judge| it.judge == *judge));
            let given: Vec<_> = given.map(|judgement| row(item, Some(judgement), Some(&judgement.judge))).collect();
            rows.extend(if given.is_empty() { vec![row(item, None, only)] } else { given });
        }
        rows
    }

    /// Saves a sheet's verdicts, or none of them if a row is wrong. `judge` stands for rows that name none.
    pub(crate) fn import(
        &mut self,
        file: &Utf8Path,
        options: &TableOptions,
        judge: Option<&Judge>,
    ) -> Result<Imported> {
        let mut imported = Imported::default();
        let verdicts = self
            .read_sheet(&Table::read(file, options)?, options, judge, &mut imported)
            .map_err(|error| error.file(file))?;
        for ((claim, judge), (verdict, note)) in verdicts {
            match self.record(&judge, &claim, verdict, &note)? {
                true => imported.saved += 1,
                false => imported.unchanged += 1,
            }
        }
        Ok(imported)
    }

    fn read_sheet(
        &self,
        table: &Table,
        options: &TableOptions,
        default: Option<&Judge>,
        imported: &mut Imported,
    ) -> Result<Verdicts> {
        const ID: &[&str] = &["finding", "findingid", "id"];
        let column =
            |body: &Body, field, usual| columns::named(options, field, body.names()).or_else(|| body.column(usual));
        let id_column = |body: &Body| column(body, ColumnField::Id, ID);
        let verdict_column = |body: &Body| column(body, ColumnField::Vulnerable, &["verdict"]);
        let body = table.find(|body| id_column(body).is_some() && verdict_column(body).is_some()).ok_or_else(|| {
            Error::new("it has no header with the columns `finding` and `verdict`")
                .hint("start from the sheet that `sastmark review --export` writes, and save it as CSV or .xlsx")
        })?;
        let by_id: BTreeMap<&str, &ReviewItem> =
            self.items.iter().chain(&self.others).map(|item| (item.id.as_str(), item)).collect();
        let body = body.checked()?;
        let (id_column, verdict_column) = (id_column(&body), verdict_column(&body));
        let mut verdicts = Verdicts::new();
        for row in body.rows() {
            let Some(written) = row.get(verdict_column) else {
                imported.blank += usize::from(row.get(id_column).is_some());
                continue;
            };
            let id = row.require(id_column, "finding")?;
            let verdict = Verdict::parse(written).ok_or_else(|| {
                let names = Verdict::ALL.map(Verdict::name).join("`, `");
                row.locate(Error::new(format!("`{written}` is no verdict")).hint(format!("write `{names}`, or 1 to 4")))
            })?;
            let Some(item) = by_id.get(id.to_ascii_lowercase().as_str()) else {
                imported.unknown_rows.push(row.line());
                continue;
            };
            let note = row.get(body.column(&["note", "notes", "comment"])).map(as_typed).unwrap_or_default();
            let judge = self.judge_of(row, &body, default).map_err(|error| row.locate(error))?;
            let earlier = verdicts.insert((item.claim.clone(), judge.clone()), (verdict, note));
            if earlier.is_some_and(|(earlier, _)| earlier != verdict) {
                let cause = format!("an earlier row gives another verdict by {judge} on {id}");
                return Err(row.locate(Error::new(cause).hint("keep one of them")));
            }
        }
        if verdicts.is_empty() && !imported.unknown_rows.is_empty() {
            return Err(
                Error::new("none of its findings is in this run's sample").hint("check that it is this run's sheet")
            );
        }
        Ok(verdicts)
    }

    fn judge_of(&self, row: &TableRow, body: &Body, default: Option<&Judge>) -> Result<Judge> {
        let named = row.get(body.column(&["judge", "judgedby", "reviewer"])).map(as_typed);
        let name = named.or_else(|| Some(default?.name.clone())).ok_or_else(|| {
            Error::new("this row doesn't say who judged").hint("fill in `judge`, or pass --judge NAME or --model NAME")
        })?;
        let known = default.into_iter().chain(self.judgements.iter().map(|it| &it.judge)).find(|it| it.name == name);
        let kind = match row.get(body.column(&["judgekind", "kind"])).map(str::to_lowercase).as_deref() {
            Some("person" | "human") => JudgeKind::Person,
            Some("model" | "llm") => JudgeKind::Model,
            Some(other) => {
                return Err(Error::new(format!("`{other}` is no kind of judge")).hint("write person or model"));
            }
            None => known.map_or(JudgeKind::Person, |judge| judge.kind),
        };
        Ok(Judge { name, kind })
    }
}

type Verdicts = BTreeMap<(Claim, Judge), (Verdict, String)>;

fn row(item: &ReviewItem, judgement: Option<&Judgement>, judge: Option<&Judge>) -> [String; COLUMNS.len()] {
    let claim = &item.claim;
    let code = item.code.iter().find(|(line, _)| Some(*line) == claim.line).map_or("", |(_, text)| text.trim());
    [
        item.id.as_str(),
        &*claim.case,
        &*claim.family,
        claim.path.as_deref().unwrap_or_default(),
        &claim.line.map(|line| line.to_string()).unwrap_or_default(),
        item.function.as_deref().unwrap_or_default(),
        code,
        judgement.map_or("", |judgement| judgement.verdict.name()),
        judgement.map_or("", |judgement| &judgement.note),
        judge.map_or("", |judge| &judge.name),
        judge.map_or("", |judge| judge.kind.name()),
        &item.origin,
        &claim.pin,
        &Vec::from_iter(item.lines.iter().map(u32::to_string)).join(" "),
        &item.weaknesses().join(". "),
    ]
    .map(str::to_owned)
}

/// A cell on one line, without the apostrophes that kept it from being a formula.
fn as_typed(cell: &str) -> String {
    let typed: String = cell
        .split_inclusive(';')
        .map(|it| it.strip_prefix('\'').filter(|rest| looks_like_formula(rest)).unwrap_or(it))
        .collect();
    typed.split_whitespace().collect::<Vec<_>>().join(" ")
}
