//! The names that people give the columns of a place and a weakness, in keys and reports alike. All are folded.

use super::fold;
use crate::domain::table_options::{ColumnField, TableOptions};

/// The names of one field.
pub(crate) struct Names {
    /// Those that need no second thought, the likeliest first.
    pub(crate) usual: &'static [&'static str],
    /// Those that count where no usual one is there. These and the usual ones may follow qualifiers.
    others: &'static [&'static str],
}

pub(crate) const FILE: Names = Names {
    usual: &["file", "path", "filename", "filepath"],
    others: &[
        "files",
        "location",
        "locations",
        "fileline",
        "filelines",
        "fileandline",
        "filelocation",
        "pathname",
        "uri",
        "lineofcodeurl",
    ],
};

pub(crate) const LINE: Names = Names {
    usual: &["line", "startline", "linestart", "lines", "linenumber", "lineno"],
    others: &[
        "linenumbers",
        "linenum",
        "linenr",
        "linenos",
        "linerange",
        "beginline",
        "linebegin",
        "linesbegin",
        "linesstart",
        "firstline",
        "fromline",
        "linefrom",
        "startlinenumber",
        "linestartnumber",
        "lineofcode",
        "ln",
    ],
};

pub(crate) const END_LINE: Names = Names {
    usual: &["endline", "lineend"],
    others: &["linesend", "lastline", "toline", "lineto", "endlinenumber", "endlineno"],
};

pub(crate) const CWE: Names = Names {
    usual: &["cwe", "cwes", "cweid", "cweids", "cwenumber", "issuecwe", "primarycwe"],
    others: &["cweno", "cwenr", "cwenum", "cwecode", "cweref", "cwereference", "cwelist", "weaknessid", "weaknesscwe"],
};

pub(crate) const RULE: Names =
    Names { usual: &["rule", "ruleid", "rulename", "checkid", "checkname", "check", "testid"], others: &[] };

/// Words that may stand before a name, as in `Affected File` or, in flattened JSON, `location.range.start.line`.
const QUALIFIERS: [&str; 22] = [
    "affected",
    "impacted",
    "vulnerable",
    "vulnerability",
    "vuln",
    "source",
    "src",
    "sink",
    "code",
    "relative",
    "full",
    "finding",
    "issue",
    "expected",
    "main",
    "file",
    "locations",
    "location",
    "range",
    "region",
    "positions",
    "position",
];

impl Names {
    /// The columns with a usual name, the likeliest first.
    pub(crate) fn usual_in(&self, names: &[String]) -> Vec<usize> {
        self.usual.iter().filter_map(|usual| names.iter().position(|name| name == usual)).collect()
    }

    /// The columns with a usual name, or else those with any other.
    pub(crate) fn find(&self, names: &[String]) -> Vec<usize> {
        let usual = self.usual_in(names);
        if usual.is_empty() { (0..names.len()).filter(|at| self.fits(&names[*at])).collect() } else { usual }
    }

    pub(crate) fn fits(&self, name: &str) -> bool {
        const MAX_LENGTH: usize = 48;
        name.len() <= MAX_LENGTH
            && (self.usual.contains(&name)
                || self.others.contains(&name)
                || QUALIFIERS.iter().filter_map(|word| name.strip_prefix(word)).any(|rest| self.fits(rest)))
    }
}

/// The column that `--column` names for a field, if the table has it.
pub(crate) fn named(options: &TableOptions, field: ColumnField, names: &[String]) -> Option<usize> {
    let wanted = options.columns.get(&field).filter(|header| !header.is_empty())?;
    let wanted = fold(wanted);
    names.iter().position(|name| *name == wanted)
}

/// Gives the columns that `--column` names their fields' own names, which other columns then lose.
pub(crate) fn renamed(options: &TableOptions, names: &[String]) -> Vec<String> {
    let mut renamed = names.to_vec();
    for field in options.columns.keys() {
        let (usual, own_name) = match field {
            ColumnField::File => (FILE.usual, "path"),
            ColumnField::Line => (LINE.usual, "line"),
            ColumnField::Cwe => (CWE.usual, "cwe"),
            ColumnField::Rule => (RULE.usual, "rule"),
            ColumnField::Vulnerable | ColumnField::Id | ColumnField::Target => continue,
        };
        if let Some(column) = named(options, *field, names) {
            for (name, new_name) in names.iter().zip(&mut renamed) {
                if name == new_name && usual.contains(&name.as_str()) {
                    new_name.clear();
                }
            }
            own_name.clone_into(&mut renamed[column]);
        }
    }
    renamed
}
