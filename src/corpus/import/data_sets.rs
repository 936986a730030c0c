//! The tables of two published data sets, which label the vulnerable functions of real CVEs.

use std::sync::LazyLock;

use camino::Utf8Path;
use regex::Regex;

use super::draft::Label;
use crate::domain::cwe::Cwe;
use crate::domain::source::{Function, is_test_file};
use crate::error::{Error, Result};
use crate::input::read_text;
use crate::input::table::{Table, TableRow};

const JAVA_METHODS: &str = "fix_info.csv";
/// The files that are read when a folder is imported.
pub(super) const FILE_NAMES: [&str; 2] = ["project_info.csv", "RealworldDataset.csv"];

/// What a data set says of one CVE.
pub(super) struct LabelledCase {
    pub(super) data_set: &'static str,
    /// The CVE's id comes first.
    pub(super) advisories: Vec<String>,
    pub(super) repo: Option<String>,
    pub(super) cwe: Option<Cwe>,
    /// In the data set's order, which is not always that in which they were made.
    pub(super) fixes: Vec<String>,
    pub(super) labels: Vec<Label>,
    /// Whether people chose the functions, as against a tool that read the diff.
    pub(super) is_labelled_by_people: bool,
}

/// None if the text is no table of either data set.
pub(super) fn read(file: &Utf8Path, text: &str) -> Result<Option<Vec<LabelledCase>>> {
    let Some(table) = Table::parse(text) else { return Ok(None) };
    if let Some(rows) = rows(&table, ["cve", "cwetype", "vulposition", "project"]) {
        return rows
            .map(|(row, cells)| pysastbench(cells).map_err(|error| row.locate(error)))
            .collect::<Result<_>>()
            .map(Some);
    }
    let Some(projects) = rows(&table, ["projectslug", "cveid", "advisoryid", "cweid", "githuburl", "fixcommitids"])
    else {
        if rows(&table, ["projectslug", "file", "class", "method"]).is_some() {
            return Err(Error::new("it lists CWE-Bench-Java's methods, and not its cases")
                .hint(format!("import the {} beside it", FILE_NAMES[0])));
        }
        return Ok(None);
    };
    let methods = java_methods(&file.with_file_name(JAVA_METHODS))?;
    let mut cases = Vec::new();
    for (row, [slug, cve, advisory, cwe, url, fixes]) in projects {
        let mut advisories = vec![cve_in(cve).map_err(|error| row.locate(error))?];
        advisories.extend((!advisory.is_empty()).then(|| advisory.to_owned()));
        cases.push(LabelledCase {
            data_set: "cwe-bench-java",
            advisories,
            repo: (!url.is_empty()).then(|| url.to_owned()),
            cwe: Cwe::parse(cwe),
            // Its `buggy_commit_id` is a release, so the fix's parent takes its place.
            fixes: fixes.split(';').map(str::trim).filter(|fix| !fix.is_empty()).map(str::to_owned).collect(),
            labels: methods.iter().filter(|(own, _)| own == slug).map(|(_, label)| label.clone()).collect(),
            is_labelled_by_people: false,
        });
    }
    Ok(Some(cases))
}

/// Each row with its cells in these columns. None if the table lacks one of them.
fn rows<'a, const N: usize>(
    table: &'a Table,
    names: [&str; N],
) -> Option<std::vec::IntoIter<(&'a TableRow, [&'a str; N])>> {
    let columns: Vec<&[&str]> = names.iter().map(std::slice::from_ref).collect();
    let body = table.with_header(&columns)?;
    let columns = names.map(|name| body.column(&[name]));
    let rows: Vec<_> =
        body.rows().map(|row| (row, columns.map(|column| row.get(column).unwrap_or_default()))).collect();
    Some(rows.into_iter())
}

/// The methods outside tests, each with its project.
fn java_methods(file: &Utf8Path) -> Result<Vec<(String, Label)>> {
    let way_out = format!("keep CWE-Bench-Java's {JAVA_METHODS} beside its {}", FILE_NAMES[0]);
    let table = Table::parse(&read_text(file).map_err(|error| error.hint(&way_out))?);
    let Some(methods) = table.as_ref().and_then(|table| rows(table, ["projectslug", "file", "class", "method"])) else {
        let cause = "it lacks one of the columns `project_slug`, `file`, `class` and `method`";
        return Err(Error::new(cause).file(file).hint(way_out));
    };
    let label = |path: &str, class: &str, method: &str| {
        let name = Function::normalise(&format!("{class}.{method}"));
        Label { place: path.to_owned(), function: Some(name) }
    };
    let methods =
        methods.map(|(_, cells)| cells).filter(|[_, path, _, method]| !is_test_file(path) && !method.is_empty());
    Ok(methods.map(|[slug, path, class, method]| (slug.to_owned(), label(path, class, method))).collect())
}

fn pysastbench([link, cwes, positions, project]: [&str; 4]) -> Result<LabelledCase> {
    let label = |position: &str| match position.split_once(':') {
        Some((path, name)) => {
            Label { place: path.trim().to_owned(), function: Some(Function::normalise(&name.replace(':', "."))) }
        }
        None => Label { place: position.to_owned(), function: None },
    };
    Ok(LabelledCase {
        data_set: "pysastbench",
        advisories: vec![cve_in(link)?],
        // Some cells repeat the address.
        repo: project
            .rfind("https://")
            .map_or(Some(project), |at| project.get(at..))
            .filter(|it| !it.is_empty())
            .map(str::to_owned),
        // The numbers after the first are its ancestors in the CWE hierarchy.
        cwe: cwes.split([';', ',']).next().and_then(Cwe::parse),
        fixes: Vec::new(),
        labels: positions.split(';').map(str::trim).filter(|position| !position.is_empty()).map(label).collect(),
        is_labelled_by_people: true,
    })
}

fn cve_in(cell: &str) -> Result<String> {
    static CVE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?i)CVE-\d{4}-\d+").expect("it is valid"));
    let id =
        CVE.find(cell).ok_or_else(|| Error::new(format!("{cell:?} holds no CVE id")).hint("correct or remove the row"));
    Ok(id?.as_str().to_uppercase())
}
