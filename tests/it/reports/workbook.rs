//! Writes small `.xlsx` workbooks.

use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;

const RELATIONSHIPS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

/// Each sheet is given by its name and as text, with commas between its cells.
pub(crate) fn of_text(sheets: &[(&str, &str)]) -> Vec<u8> {
    of_xml(&Vec::from_iter(sheets.iter().map(|(name, text)| (*name, rows(text)))))
}

/// The XML of rows that are given as text, with commas between their cells.
pub(crate) fn rows(text: &str) -> String {
    let row = |(number, line): (u32, &str)| {
        let cell = |(column, text): (char, &str)| match text.parse::<f64>() {
            Ok(_) => format!(r#"<c r="{column}{number}"><v>{text}</v></c>"#),
            Err(_) => format!(r#"<c r="{column}{number}" t="inlineStr"><is><t>{text}</t></is></c>"#),
        };
        format!(r#"<row r="{number}">{}</row>"#, String::from_iter(('A'..).zip(line.split(',')).map(cell)))
    };
    (1..).zip(text.lines()).map(row).collect()
}

/// Each sheet is given by its name and the XML of its rows, which `<mergeCells>` may follow.
pub(crate) fn of_xml(sheets: &[(&str, String)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let mut add = |name: &str, content: String| {
        archive.start_file(name, SimpleFileOptions::default()).unwrap();
        archive.write_all(content.as_bytes()).unwrap();
    };
    let link = |id: &str, kind: &str, target: &str| {
        format!(r#"<Relationship Id="{id}" Type="{RELATIONSHIPS}/{kind}" Target="{target}"/>"#)
    };
    let (mut listed, mut links) = (String::new(), String::new());
    for (number, (name, rows)) in (1..).zip(sheets) {
        listed += &format!(r#"<sheet name="{name}" sheetId="{number}" r:id="r{number}"/>"#);
        links += &link(&format!("r{number}"), "worksheet", &format!("worksheets/{number}.xml"));
        let (rows, merged) = rows.split_at(rows.find("<mergeCells>").unwrap_or(rows.len()));
        let sheet = format!("<worksheet><sheetData>{rows}</sheetData>{merged}</worksheet>");
        add(&format!("xl/worksheets/{number}.xml"), sheet);
    }
    add("_rels/.rels", format!("<Relationships>{}</Relationships>", link("r", "officeDocument", "xl/workbook.xml")));
    add("xl/workbook.xml", format!(r#"<workbook xmlns:r="{RELATIONSHIPS}"><sheets>{listed}</sheets></workbook>"#));
    add("xl/_rels/workbook.xml.rels", format!("<Relationships>{links}</Relationships>"));
    archive.finish().unwrap().into_inner()
}
