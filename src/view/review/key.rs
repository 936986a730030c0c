//! Verdicts as a key of places, in CSV or TOML.

use std::io::{self, Write};

use crate::review::KeyRow;
use crate::view::csv::{CsvWriter, Field};

/// A key of one target names none, so that it fits any one report or folder.
fn has_targets(rows: &[KeyRow]) -> bool {
    rows.iter().any(|row| row.item.claim.case != rows[0].item.claim.case)
}

pub(crate) fn csv(out: &mut dyn Write, rows: &[KeyRow]) -> io::Result<()> {
    let skipped = usize::from(!has_targets(rows));
    let header = ["target", "id", "file", "line", "end_line", "cwe", "family", "vulnerable", "note"];
    let mut writer = CsvWriter::new(out, &header[skipped..])?;
    for row in rows {
        let cwes = Vec::from_iter(row.item.cwes.iter().map(|cwe| cwe.0.to_string())).join(";");
        let (first, last) = row.lines.unzip();
        let fields = [
            Field::Text(&row.item.claim.case),
            Field::Text(&row.item.id),
            Field::Text(row.file),
            Field::Number(first.map(f64::from)),
            Field::Number(last.map(f64::from)),
            Field::Text(&cwes),
            Field::Text(row.family.unwrap_or_default()),
            Field::Text(if row.vulnerable { "true" } else { "false" }),
            Field::Text(&row.note),
        ];
        writer.row(fields.into_iter().skip(skipped))?;
    }
    writer.finish()
}

pub(crate) fn toml(out: &mut dyn Write, rows: &[KeyRow]) -> io::Result<()> {
    let has_targets = has_targets(rows);
    writeln!(out, "# Verdicts on some findings only: score with --partial-key.")?;
    for row in rows {
        let (first, last) = row.lines.unzip();
        let cwes = Vec::from_iter(row.item.cwes.iter().map(|cwe| cwe.0));
        let fields: [(&str, Option<toml::Value>); 9] = [
            ("target", has_targets.then(|| (*row.item.claim.case).into())),
            ("id", Some(row.item.id.as_str().into())),
            ("file", Some(row.file.into())),
            ("line", first.map(Into::into)),
            ("end_line", last.map(Into::into)),
            ("cwe", (!cwes.is_empty()).then(|| cwes.into())),
            ("family", row.family.map(Into::into)),
            ("vulnerable", Some(row.vulnerable.into())),
            ("note", Some(row.note.as_str().into())),
        ];
        writeln!(out, "\n[[entry]]")?;
        for (name, value) in fields {
            value.map_or(Ok(()), |value| writeln!(out, "{name} = {value}"))?;
        }
    }
    Ok(())
}
