//! A folder that is named like a labelled case and holds all of a report's paths. It may as well be the checkout.

use crate::domain::entry::Entry;
use crate::domain::paths::{common_folder, normalise};
use crate::domain::report::Report;
use crate::domain::scorecard::Notice;
use crate::score::matcher::case_names::CaseNames;

/// The folder that was taken for a case's own, though nothing in the report shows that it is.
#[derive(Debug)]
pub(super) struct CaseFolder {
    parent: String,
    name: String,
}

impl CaseFolder {
    /// For a report whose paths are resolved. Relative paths start at the checkout, so they leave no doubt.
    pub(super) fn of(report: &Report, cases: &[Entry]) -> Option<Self> {
        let first: &str = report.paths().next().filter(|path| normalise(path).starts_with('/'))?;
        let mut common = common_folder(first, first);
        for path in report.paths() {
            if !path.starts_with(common) {
                common = common_folder(common, path);
            }
        }
        let absolute = Some(normalise(common)).filter(|folder| folder.starts_with('/'))?;
        let folders: Vec<&str> = absolute.split('/').collect();
        let at = folders.iter().rposition(|folder| cases.iter().any(|case| *case.id == **folder))?;
        let names = CaseNames::new(cases).among(report.paths());
        let goes_by_folder = |path: &str| {
            let is_of_case = names.of(path).is_some_and(|case| *cases[case].id == *folders[at]);
            is_of_case && names.of_file(path).is_none()
        };
        let mut found = report.findings.iter().filter_map(|finding| finding.location.path.as_deref());
        found.any(goes_by_folder).then(|| Self { parent: folders[..at].join("/"), name: folders[at].to_owned() })
    }

    pub(super) fn notice(self) -> Notice {
        let Self { parent, name } = self;
        Notice::warning(format!(
            "all of a report's paths lie in `{parent}/{name}`, which was taken for the folder of the case `{name}`. \
             If that is right, `--map-path {parent}/=` says so; if it is the checkout, pass `--map-path {parent}/{name}=`"
        ))
    }
}
