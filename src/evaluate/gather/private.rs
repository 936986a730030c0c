//! Redacts the reports that were made elsewhere of a pool's private repositories.

use std::collections::HashMap;

use camino::Utf8PathBuf;

use super::Gathered;
use crate::domain::scan::Ending;
use crate::domain::target::Target;
use crate::error::{Error, Result};
use crate::run::privacy::redact_report;

impl Gathered {
    /// Puts a redacted copy in each such report's place.
    pub(super) fn redact(&mut self, targets: &[Target]) -> Result<()> {
        let redactors: HashMap<_, _> = targets.iter().filter_map(|it| Some((&it.id, it.redactor.as_ref()?))).collect();
        for (number, scan) in self.scanners.iter_mut().flat_map(|scanner| &mut scanner.scans).enumerate() {
            let Some((redactor, report)) = redactors.get(&scan.target).zip(scan.report.as_ref()) else { continue };
            let folder = match &mut self.redacted {
                Some(folder) => folder,
                none => none.insert(tempfile::tempdir().map_err(|it| Error::io("create", "a temporary folder", it))?),
            };
            let extension = report.extension().filter(|extension| *extension != "gz").unwrap_or("report");
            let copy =
                Utf8PathBuf::try_from(folder.path().join(format!("{number}.{extension}"))).map_err(Error::new)?;
            match redact_report(redactor, report, &copy) {
                Ok(()) => scan.report = Some(copy),
                Err(error) => (scan.ending, scan.report) = (Ending::Failed(redactor.text(error.cause())), None),
            }
        }
        Ok(())
    }
}
