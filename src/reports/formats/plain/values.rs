//! The values of a plain finding as people write them, and the doubts about those that the score depends on.

use serde::Deserialize;
use serde_json::Value;

use crate::domain::edition::corrections::corrected;
use crate::input::cells::{LineRange, could_be_two_lines, line_list, line_range};
use crate::reports::lenient::Num;
use crate::reports::record::Record;

/// The lines and ranges in a text, such as `14`, `14, 80` or `14:7`. Line 0 stands for none.
pub(super) fn listed_lines(text: &str, remarks: &mut Vec<Record>) -> Option<Vec<LineRange>> {
    let without_columns = || {
        let mut items = text.split([',', ';']).map(|item| line_range(item.split(':').next()?.trim()));
        let first = items.next()??;
        Some(std::iter::once(first).chain(items.flatten()).collect())
    };
    let mut ranges: Vec<LineRange> = line_list(text).or_else(without_columns)?;
    ranges.retain(|(first, _)| *first > 0);
    if !text.bytes().all(|byte| byte.is_ascii_digit() || b".-L".contains(&byte)) {
        corrected!("plain-reports");
    }
    if could_be_two_lines(text) {
        let way_out = "write two with `;` between them";
        remarks.push(Record::Doubt(format!("`{text}` could be one line or two, and was read as one; {way_out}")));
    }
    Some(ranges)
}

/// `[3, 14]` may be a range or two lines. Lines that follow each other are one range either way.
pub(super) fn doubt_of_json_list(value: &Value) -> Option<Record> {
    let lines: Vec<u32> = value.as_array()?.iter().filter_map(|item| Num::deserialize(item).ok()?.line()).collect();
    let has_gap = lines.windows(2).any(|pair| pair[0].abs_diff(pair[1]) > 1);
    let way_out = r#"write a range as "3-14", and several lines as "3, 14""#;
    has_gap
        .then(|| Record::Doubt(format!("of the lines `{:.40}`, only the first counts; {way_out}", value.to_string())))
}

/// For a line or a CWE that makes no sense. Unless it says that there is none, the finding may miss its entry for that.
pub(super) fn left_out(text: &str, field: &str) -> Record {
    const NONE: [&str; 11] =
        ["-", "-1", "?", "n/a", "na", "none", "null", "unknown", "cwe-0", "nvd-cwe-noinfo", "nvd-cwe-other"];
    let message = format!("`{text:.40}` is no {field}, and was left out");
    let says_none = NONE.iter().any(|word| text.eq_ignore_ascii_case(word));
    if says_none { Record::remark(None, &message) } else { Record::Doubt(message) }
}

/// With a decimal point or a decimal comma.
pub(super) fn decimal(text: &str) -> Option<f64> {
    text.replace(',', ".").parse().ok().filter(|number: &f64| number.is_finite())
}
