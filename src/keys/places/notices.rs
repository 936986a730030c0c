//! What the result says about how a key of places was read.

use super::columns::{Columns, quoted};
use super::label;
use super::row::KeyRow;
use crate::domain::scorecard::Notice;
use crate::error::Result;
use crate::input::table::Body;

/// Columns that may tell the code bases of one sheet apart.
const CODE_BASE: &[&str] = &["repository", "repo", "application", "app", "project"];

impl Columns {
    /// Each field that is read, with its columns.
    fn used(&self) -> Vec<(&'static str, usize)> {
        let rule: &[usize] = if self.binds_rule { &self.rule } else { &[] };
        let label = self.label.as_ref().map(|label| label.column);
        let fields: [(&str, &[usize]); 9] = [
            ("id", self.id.as_slice()),
            ("target", self.target.as_slice()),
            ("file", &self.file),
            ("line", &self.line),
            ("end_line", &self.end_line),
            ("cwe", &self.cwe),
            ("family", self.family.as_slice()),
            ("rule", rule),
            ("vulnerable", label.as_slice()),
        ];
        fields.into_iter().flat_map(|(field, columns)| columns.iter().map(move |column| (field, *column))).collect()
    }

    /// How the key was read, and the ways in which it may say more than that. Fails where it plainly does.
    pub(super) fn notices(&self, body: &Body, rows: &[KeyRow<'_>]) -> Result<Vec<Notice>> {
        let used = self.used();
        let unread: Vec<usize> = (0..self.width).filter(|at| used.iter().all(|(_, column)| column != at)).collect();
        let mut warnings = match &self.label {
            Some(label) => label.check_against_others(body, &unread)?,
            None if self.has_no_label_by_choice => Vec::new(),
            None => label::check_for_hidden_labels(body, &unread)?,
        };
        let absent =
            |header| format!("the key has no column `{header}`, so --column applies only to reports that have one");
        warnings.extend(self.absent.iter().map(absent));
        warnings.extend(several_code_bases(body).filter(|_| self.target.is_none()));
        let is_vague =
            |row: &&KeyRow| row.entry.cwes.is_empty() && row.entry.family.is_none() && row.entry.rule.is_none();
        let vague = rows.iter().filter(is_vague).find(|row| row.entry.truth.is_vulnerable());
        match vague {
            Some(_) if self.cwe.is_empty() && self.family.is_none() => {
                warnings.push("the key has no `cwe` or `family` column, so a finding of any weakness counts".to_owned());
            }
            Some(row) => warnings.push(format!(
                "the key gives some flaws no weakness, such as on line {}, so a finding of any weakness counts for them",
                row.line
            )),
            None => {}
        }
        let has_lines = rows.iter().flat_map(|row| &row.entry.sites).any(|site| site.line.is_some());
        if self.line.is_empty() && !has_lines && !rows.is_empty() {
            warnings.push("the key has no `line` column, so a finding anywhere in an entry's file counts".to_owned());
        }
        if let Some(row) = body.filled_comment(self.file.first().copied()) {
            warnings.push(format!(
                "the key's rows that start with `#` are skipped as comments, such as line {}",
                row.line()
            ));
        }
        let several = rows.iter().find(|row| row.entry.sites.len() > 1).map(|row| {
            Notice::note(format!(
                "a row of the key that names several places, as line {} does, is one entry: a finding at any of them counts",
                row.line
            ))
        });
        Ok(warnings.into_iter().map(Notice::warning).chain(self.summary(body, &unread)).chain(several).collect())
    }

    /// Left unsaid where every header is a field's own name.
    fn summary(&self, body: &Body, unread: &[usize]) -> Option<Notice> {
        let used = self.used();
        let is_own_name = |(field, column): &(&str, usize)| {
            let name = body.names()[*column].as_str();
            name == field.replace('_', "") || (*field, name) == ("file", "path")
        };
        let unread = unread.iter().filter(|at| !matches!(body.names()[**at].as_str(), "note" | "notes"));
        let unread = quoted(unread.map(|at| body.titles()[*at]));
        let binds_foreign_rule = self.binds_rule && !self.rule.is_empty() && self.label.is_none();
        if used.iter().all(is_own_name) && unread.is_empty() && !binds_foreign_rule {
            return None;
        }
        let served: Vec<String> =
            used.iter().map(|(field, at)| format!("`{:.60}` as {field}", body.titles()[*at])).collect();
        let mut text = format!("the key was read with {}", served.join(", "));
        if !unread.is_empty() {
            text += &format!(", and without {unread}");
        }
        if self.label.is_none() {
            text += ". Every row is a flaw";
        }
        if self.binds_rule && !self.rule.is_empty() {
            text += ". Only findings of a row's rule count for it";
        }
        Some(Notice::note(text))
    }
}

/// The rows of another code base would count as missed.
fn several_code_bases(body: &Body) -> Option<String> {
    let column = body.column(CODE_BASE)?;
    let mut names = body.rows().filter_map(|row| row.get(Some(column)));
    let first = names.next()?;
    let (other, title) = (names.find(|name| *name != first)?, body.titles()[column]);
    Some(format!(
        "the key's `{title}` names both `{first:.60}` and `{other:.60}`, and all rows are scored as one code base. \
         To score each against its own reports, pass --column \"target={title}\""
    ))
}
