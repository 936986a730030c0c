//! Folders that are named like a labelled case, and leave it in doubt which case a finding is in.

use foldhash::HashSet;

use crate::domain::entry::Entry;
use crate::domain::paths::{common_folder, file_name, normalise};
use crate::domain::report::Report;
use crate::domain::scorecard::Notice;
use crate::score::matcher::case_names::CaseNames;

/// A folder that holds all of a report's paths. It was taken for a case's own, and may as well be the checkout.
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

/// Warns of a flagged file that is named after one case, and lies in the folder of another.
pub(super) fn file_of_two_cases(report: &Report, cases: &[Entry]) -> Option<Notice> {
    let mut folders: HashSet<&str> = HashSet::default();
    let mut last = "";
    let paths = || report.findings.iter().filter_map(|finding| finding.location.path.as_deref());
    for path in paths() {
        let folder = folder_of(path);
        if folder != std::mem::replace(&mut last, folder) {
            folders.extend(folder.split(['/', '\\']));
        }
    }
    // Nearly no report has a case's folder, and this is far quicker than looking up each path.
    cases.iter().find(|case| folders.contains(&*case.id))?;
    let names = CaseNames::new(cases).among(report.paths());
    let of_two = |path| {
        let (own, other) = (names.of_file(path)?, names.of(folder_of(path))?);
        (own != other && names.of(path) == Some(own)).then_some((path, own, other))
    };
    let (path, own, other) = paths().filter_map(of_two).min()?;
    Some(Notice::warning(format!(
        "`{path}` counts for the case `{}`, though it lies in the folder of `{}`. \
         If the cases are folders, name them in the key by their paths, such as `cases/{1}`",
        cases[own].id, cases[other].id
    )))
}

/// With the slash at its end.
fn folder_of(path: &str) -> &str {
    path.strip_suffix(file_name(path)).unwrap_or_default()
}
