//! The files of one scan, such as CodeQL's for each language. A run folder keeps them together, in one zip archive.

use std::fs::File;
use std::io::{self, Seek, Write};

use camino::{Utf8Path, Utf8PathBuf};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::detect::Detection;
use crate::domain::report::Report;
use crate::domain::table_options::TableOptions;
use crate::error::{Error, Result};
use crate::input::Input;
use crate::input::archive::Archive;
use crate::input::limits::Limits;
use crate::input::versioned::Versioned;

/// The member that marks such an archive, and states its version. Each other member is a report.
const MARK: &str = "sastmark-scan.json";
const VERSION: u32 = 1;

pub(crate) fn write(files: &[Utf8PathBuf], to: impl Write + Seek) -> Result<()> {
    let mut archive = start(to)?;
    for (number, file) in (1..).zip(files) {
        start_member(&mut archive, &format!("{number}/{}", file.file_name().unwrap_or_default()))?;
        let copied = File::open(file).and_then(|mut report| io::copy(&mut report, &mut archive));
        copied.map_err(|cause| Error::io("read", file, cause))?;
    }
    archive.finish().map(drop).map_err(cannot_join)
}

/// Such an archive with `change` made to the name and the text of each report. `None` for any other file.
pub(crate) fn rewrite(path: &Utf8Path, change: impl Fn(&str) -> String) -> Result<Option<Vec<u8>>> {
    let input = Input::open(path)?;
    let Some(mut archive) = input.archive()?.filter(is_joined) else { return Ok(None) };
    let mut changed = start(io::Cursor::new(Vec::new()))?;
    for name in archive.names().into_iter().filter(|name| name != MARK) {
        let text = archive.member(&name)?.text()?;
        start_member(&mut changed, &change(&name))?;
        changed.write_all(change(&text).as_bytes()).map_err(cannot_join)?;
    }
    Ok(Some(changed.finish().map_err(cannot_join)?.into_inner()))
}

fn start<W: Write + Seek>(to: W) -> Result<ZipWriter<W>> {
    let mut archive = ZipWriter::new(to);
    start_member(&mut archive, MARK)?;
    writeln!(archive, r#"{{"version": {VERSION}}}"#).map_err(cannot_join)?;
    Ok(archive)
}

fn start_member<W: Write + Seek>(archive: &mut ZipWriter<W>, name: &str) -> Result<()> {
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored).large_file(true);
    archive.start_file(name, options).map_err(cannot_join)
}

fn cannot_join(cause: impl std::fmt::Display) -> Error {
    Error::new(format!("cannot join the files of one scan: {cause}"))
}

pub(super) fn is_joined(archive: &Archive<'_>) -> bool {
    archive.has(MARK)
}

pub(super) fn read(mut archive: Archive<'_>, options: &TableOptions) -> Result<Report> {
    archive.check_size(|_| true, Limits::check_size)?;
    Versioned::up_to(VERSION).check_json(archive.member(MARK)?.text()?.as_bytes())?;
    let mut whole: Option<Report> = None;
    for name in archive.names().into_iter().filter(|name| name != MARK) {
        let read_part = |part: Input| super::read_one(&part, options, Detection::CURRENT, false);
        let file_name = name.rsplit('/').next().unwrap_or_default();
        let in_part = |error: Error| Error::new(format!("in {file_name}: {}", error.cause()));
        let part = archive.member(&name).and_then(read_part).map_err(in_part)?;
        match &mut whole {
            Some(whole) => whole.join(part)?,
            None => whole = Some(part),
        }
        Limits::in_force().check_findings(whole.as_ref().map_or(0, |whole| whole.findings.len()))?;
    }
    whole.ok_or_else(|| Error::new("it holds no report"))
}
