//! The column that says whether a row is a flaw, and the words that people write in it.

use crate::domain::table_options::{ColumnField, TableOptions};
use crate::error::{Error, Result};
use crate::input::cells::phrases;
use crate::input::table::{Body, TableRow, columns, fold};
use crate::keys::cells::{self, LABEL_COLUMN};

/// Folded names of columns in which "yes" marks a flaw, after our own.
const AFFIRMING: &[&str] = &[
    "exploitable",
    "isexploitable",
    "truepositive",
    "istruepositive",
    "tp",
    "tpfp",
    "fptp",
    "isreal",
    "isvuln",
    "hasvuln",
    "vulnerableyn",
    "vulnerableyesno",
    "exploitableyn",
    "exploitableyesno",
    "truefalsepositive",
    "confirmed",
    "valid",
    "isvalid",
    "verdict",
    "groundtruth",
    "truth",
    "expected",
    "expectedresult",
];
/// Those in which "yes" marks a row that is none.
const DENYING: &[&str] = &[
    "falsepositive",
    "isfalsepositive",
    "falsepositiveyn",
    "falsep",
    "fp",
    "isfp",
    "safe",
    "issafe",
    "notexploitable",
];
/// Those that may hold a verdict, or only how far the work on a flaw has come.
const STATUS: &[&str] = &[
    "triage",
    "triagestatus",
    "triageresult",
    "reviewstatus",
    "disposition",
    "assessment",
    "resolution",
    "outcome",
    "result",
    "findingstatus",
    "status",
    "state",
];

const FLAW: &[&str] = &[
    "vulnerable",
    "vuln",
    "truepositive",
    "tp",
    "positive",
    "falsenegative",
    "fn",
    "confirmed",
    "verified",
    "exploitable",
    "valid",
    "real",
    "bad",
    "unsafe",
    "insecure",
];
/// These mean the same in any column.
const DISMISSALS: &[&str] = &[
    "falsepositive",
    "fp",
    "falsealarm",
    "notexploitable",
    "notvulnerable",
    "notavulnerability",
    "notanissue",
    "notabug",
    "falschpositiv",
    "fehlalarm",
    "fauxpositif",
    "falsopositivo",
];
const NO_FLAW: &[&str] = &[
    "safe",
    "negative",
    "truenegative",
    "tn",
    "nonexploitable",
    "unexploitable",
    "nonvulnerable",
    "invalid",
    "benign",
    "good",
    "secure",
    "dismissed",
    "rejected",
];
/// A flaw that nobody has fixed.
const OPEN: &[&str] = &[
    "open",
    "new",
    "reopened",
    "unresolved",
    "unfixed",
    "notfixed",
    "active",
    "inprogress",
    "accepted",
    "acceptedrisk",
    "riskaccepted",
    "wontfix",
    "acknowledged",
    "recurrent",
];
/// Whether such a row is a flaw depends on which version of the code was scanned.
const FIXED: &[&str] = &["fixed", "closed", "resolved", "remediated", "mitigated", "patched", "done"];

pub(super) struct LabelColumn {
    pub(super) column: usize,
    title: String,
    /// "Yes" means that the row is no flaw.
    denies: bool,
    /// It is our own or the user's choice, so no other column can overrule it.
    is_certain: bool,
    /// A row without a label is a flaw.
    blank_is_flaw: bool,
    /// A tracker gives an open issue no resolution, so its status then counts.
    status: Option<usize>,
}

/// A column whose name shows that it holds labels and nothing else.
pub(in crate::keys) fn strong_column(body: &Body, options: &TableOptions) -> Option<usize> {
    match options.columns.get(&ColumnField::Vulnerable) {
        Some(_) => columns::named(options, ColumnField::Vulnerable, body.names()),
        None => body.column(LABEL_COLUMN).or_else(|| body.column(AFFIRMING)),
    }
}

fn column(body: &Body, options: &TableOptions) -> Option<usize> {
    let is_chosen = options.columns.contains_key(&ColumnField::Vulnerable);
    let is_filled = |column: &usize| body.rows().any(|row| row.get(Some(*column)).is_some());
    let status = || STATUS.iter().filter_map(|name| body.column(&[name])).find(is_filled);
    let weaker = || body.column(DENYING).or_else(status).or_else(|| column_of_verdicts(body));
    strong_column(body, options).or_else(|| if is_chosen { None } else { weaker() })
}

/// A column of any name that calls some rows false positives, and gives a verdict on each of the others.
fn column_of_verdicts(body: &Body) -> Option<usize> {
    let holds_verdicts = |column: &usize| {
        let cells = || body.rows().map(|row| row.get(Some(*column)));
        cells().all(|cell| cell.and_then(verdict).is_some()) && cells().flatten().any(is_dismissal)
    };
    (0..body.names().len()).find(holds_verdicts)
}

pub(super) fn has_column(body: &Body, options: &TableOptions) -> bool {
    column(body, options).is_some()
}

/// What a cell says whatever its column's name: a flaw, or none. A remark may follow, as in `False positive (test code)`.
fn verdict(cell: &str) -> Option<bool> {
    let word = first_phrase(cell);
    [(FLAW, true), (NO_FLAW, false), (DISMISSALS, false)]
        .into_iter()
        .find(|(words, _)| words.contains(&word.as_str()))
        .map(|(_, is_flaw)| is_flaw)
}

fn first_phrase(cell: &str) -> String {
    phrases(cell).next().unwrap_or_default()
}

/// Whether words of a dismissal stand anywhere in a text, as in `Open (likely FP)`.
fn mentions_dismissal(text: &str) -> bool {
    let (folded, mut words) = (fold(text), text.split(|c: char| !c.is_alphanumeric()));
    words.any(|word| word == "FP" || word == "FPs") || DISMISSALS.iter().any(|it| *it != "fp" && folded.contains(it))
}

fn yes_or_no(cell: &str) -> Option<bool> {
    match cell {
        "✓" | "✔" | "✅" | "✔️" => Some(true),
        "✗" | "✘" | "❌" => Some(false),
        _ => cells::yes_or_no(cell)
            .or_else(|| cells::yes_or_no(&first_phrase(cell)).filter(|_| cell.contains(char::is_alphabetic))),
    }
}

impl LabelColumn {
    pub(super) fn find(body: &Body, options: &TableOptions, is_json: bool) -> Option<Self> {
        let mut label = Self::at(body, column(body, options)?);
        label.is_certain |= options.columns.contains_key(&ColumnField::Vulnerable);
        let says_flaw =
            |row: &TableRow| row.get(Some(label.column)).is_some_and(|cell| label.meaning(cell) != Some(false));
        let is_only_for_safe_rows = is_json && !body.rows().any(says_flaw);
        label.blank_is_flaw |= is_only_for_safe_rows;
        Some(label)
    }

    fn at(body: &Body, column: usize) -> Self {
        let name = body.names()[column].as_str();
        let denies = DENYING.contains(&name);
        let title = body.titles()[column].to_owned();
        let status = body.column(&["status", "state"]).filter(|_| name == "resolution");
        Self { column, title, denies, is_certain: LABEL_COLUMN.contains(&name), blank_is_flaw: denies, status }
    }

    /// A label that is in doubt, or that its own remark contradicts, has none.
    fn meaning(&self, cell: &str) -> Option<bool> {
        if is_fixed(cell) {
            let reason = phrases(cell).nth(1)?;
            let is_accepted = ["acceptedrisk", "riskaccepted", "wontfix"].contains(&reason.as_str());
            return (is_accepted || DISMISSALS.contains(&reason.as_str())).then_some(is_accepted);
        }
        let is_flaw = self.meaning_of_first_phrase(cell)?;
        let is_in_doubt = cell.contains('?') || is_flaw && mentions_dismissal(cell);
        (!is_in_doubt).then_some(is_flaw)
    }

    fn meaning_of_first_phrase(&self, cell: &str) -> Option<bool> {
        let is_cross = self.denies && cell.eq_ignore_ascii_case("x");
        let answer = yes_or_no(cell).or(is_cross.then_some(true)).map(|yes| yes != self.denies);
        answer.or_else(|| verdict(cell)).or_else(|| OPEN.contains(&first_phrase(cell).as_str()).then_some(true))
    }

    /// Whether the row is a flaw.
    pub(super) fn read(&self, row: &TableRow) -> Result<bool> {
        if self.blank_is_flaw && row.get(Some(self.column)).is_none() {
            return Ok(true);
        }
        let cell = row.get(Some(self.column)).or(row.get(self.status));
        let cell = cell.map_or_else(|| row.require(None, "label"), Ok)?;
        self.meaning(cell).ok_or_else(|| {
            let title = &self.title;
            let other_ways = "to use another column or none, pass --column vulnerable=HEADER or --column vulnerable=";
            if is_fixed(cell) {
                return Error::new(format!(
                    "`{cell:.60}` in `{title}` doesn't say whether the scanned code still has this flaw"
                ))
                .hint(format!("write `true` if it has, or `false` if not; {other_ways}"));
            }
            Error::new(format!("unknown label `{cell:.60}` in `{title}`"))
                .hint(format!("write `true` for a vulnerable case, or `false` for a safe one; {other_ways}"))
        })
    }

    /// Refuses a row on which another column of labels disagrees, or only warns of it where this column is certain.
    pub(super) fn check_against_others(&self, body: &Body, unread: &[usize]) -> Result<Vec<String>> {
        let mut warnings = Vec::new();
        for column in unread {
            let other = Self::at(body, *column);
            let name = body.names()[*column].as_str();
            let takes_yes_or_no = AFFIRMING.contains(&name) || other.denies;
            let disagrees = |row: &&TableRow| {
                let Some(cell) = row.get(Some(*column)) else { return false };
                let theirs = match cell {
                    _ if takes_yes_or_no => other.meaning(cell),
                    _ if STATUS.contains(&name) => verdict(cell),
                    _ => is_dismissal(cell).then_some(false),
                };
                theirs.is_some_and(|theirs| self.read(row).is_ok_and(|ours| ours != theirs))
            };
            let Some(row) = body.rows().find(disagrees) else { continue };
            let cause = format!("`{}` and `{}` disagree on whether this row is a flaw", self.title, other.title);
            if !self.is_certain {
                let hint = format!("correct one, or choose, as in --column \"vulnerable={}\"", self.title);
                return Err(row.locate(Error::new(cause).hint(hint)));
            }
            warnings.push(format!("line {} of the key: {cause}; `{}` counts", row.line(), self.title));
        }
        Ok(warnings)
    }
}

fn is_fixed(cell: &str) -> bool {
    FIXED.contains(&first_phrase(cell).as_str())
}

/// Whether a cell says no more than that its row is no flaw.
fn is_dismissal(cell: &str) -> bool {
    const MAX_LENGTH: usize = 200;
    cell.len() <= MAX_LENGTH && DISMISSALS.contains(&first_phrase(cell).as_str())
}

/// In a key without labels every row is a flaw, which would be wrong if a column of an unknown name held labels.
pub(super) fn check_for_hidden_labels(body: &Body, unread: &[usize]) -> Result<Vec<String>> {
    if let Some((heading, row)) = body.headings().iter().find(|(heading, _)| sets_rows_apart(heading)) {
        let cause = format!("this table stands under `{heading:.60}`, but without labels its rows would be flaws");
        let hint = "give the tables a column `vulnerable`, or pass --column vulnerable= if every row is a flaw";
        return Err(row.locate(Error::new(cause).hint(hint)));
    }
    let mut warnings = Vec::new();
    for column in unread.iter().filter(|column| !["shadow", "suppressed"].contains(&body.names()[**column].as_str())) {
        let title = body.titles()[*column];
        let way_out = format!("pass --column \"vulnerable={title}\", or --column vulnerable= if every row is a flaw");
        if let Some(row) = body.rows().find(|row| row.get(Some(*column)).is_some_and(is_dismissal)) {
            let cause = format!("`{title}` says that this row is no flaw, but it is not known as a column of labels");
            return Err(row.locate(Error::new(cause).hint(way_out)));
        }
        if let Some(row) = body.rows().find(|row| row.get(Some(*column)).is_some_and(is_fixed)) {
            warnings.push(format!(
                "the key's column `{title}` calls some rows fixed, such as line {}, and they count as flaws. \
                 Remove those that the scanned code no longer has, or pass --column vulnerable= if it has them all",
                row.line()
            ));
        }
        let answers: Option<Vec<bool>> = body
            .rows()
            .filter_map(|row| row.get(Some(*column)))
            .map(|cell| yes_or_no(cell).or_else(|| verdict(cell)))
            .collect();
        if answers.is_some_and(|answers| answers.contains(&true) && answers.contains(&false)) {
            warnings.push(format!("the key's column `{title}` looks like labels, and is not read: {way_out}"));
        }
    }
    Ok(warnings)
}

/// Whether a heading says that the rows below it are no flaws, or are none any more.
fn sets_rows_apart(heading: &str) -> bool {
    let first_word = heading.split(|c: char| !c.is_alphabetic()).find(|word| !word.is_empty()).map(fold);
    let is_listed =
        |word: String| FIXED.contains(&word.as_str()) || ["safe", "dismissed", "rejected"].contains(&word.as_str());
    mentions_dismissal(heading) || first_word.is_some_and(is_listed)
}
