//! The targets of a survey, from the code and the reports that the user names.

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};
use tempfile::TempDir;
use walkdir::WalkDir;

use super::code;
use crate::domain::languages;
use crate::domain::survey::{SurveyKey, SurveyTarget};
use crate::domain::target::{Code, SOLE_TARGET, Target};
use crate::error::{Error, Result};
use crate::source::{self, Sources, without_password};

/// Each argument is a folder or `URL@COMMIT`. All are reached here, so that a wrong one stops the survey at once.
pub(crate) fn targets_of_code(arguments: &[String]) -> Result<Vec<SurveyTarget>> {
    if let Some(file) = arguments.iter().find(|argument| Utf8Path::new(argument).is_file()) {
        return Err(Error::new("it is a file, and no folder of code").file(file).hint("give a report with --report"));
    }
    let sources = Sources::new()?;
    code::targets(arguments)?.into_iter().map(|target| reach(target, &sources)).collect()
}

fn reach(target: Target, sources: &Sources) -> Result<SurveyTarget> {
    let mut surveyed = SurveyTarget { id: target.id.clone(), ..SurveyTarget::default() };
    match &target.code {
        Code::Git { url, .. } if url.starts_with("http") && without_password(url) != *url => {
            return Err(Error::new("the URL holds a credential, which the run folder would keep")
                .file(without_password(url))
                .hint("leave it out, and let a git credential helper give it"));
        }
        Code::Git { url, commit } => (surveyed.git, surveyed.commit) = (Some(url.clone()), Some(commit.clone())),
        Code::Folder(folder) => surveyed.folder = Some(folder.clone()),
        Code::None | Code::Release { .. } => {}
    }
    let files = sources.list_facts(&target).map_err(|error| error.file(&target.id))?.files;
    if files.is_empty() {
        return Err(Error::new("it holds no file to scan")
            .file(&target.id)
            .hint("name the folder that holds the code"));
    }
    surveyed.languages = files.iter().filter_map(|file| languages::of_file(&file.path)).map(str::to_owned).collect();
    Ok(surveyed)
}

/// Without code, the targets are the folders within folders of reports. Otherwise there is one.
pub(crate) fn targets_of_reports(reports: &[Utf8PathBuf]) -> Vec<SurveyTarget> {
    let mut names = BTreeSet::new();
    for folder in reports.iter().filter(|report| report.is_dir()) {
        let within = WalkDir::new(folder).min_depth(1).max_depth(1).follow_links(true).into_iter().flatten();
        let folders = within.filter(|entry| entry.file_type().is_dir());
        names.extend(folders.filter_map(|entry| entry.file_name().to_str().map(str::to_owned)));
    }
    names.retain(|name| !name.starts_with('.'));
    if names.is_empty() {
        names.insert(SOLE_TARGET.to_owned());
    }
    names.into_iter().map(|id| SurveyTarget { id, ..SurveyTarget::default() }).collect()
}

/// Writes the key to a scratch folder, from where a run takes it as any other key.
pub(crate) fn write_key(key: &SurveyKey) -> Result<(TempDir, Utf8PathBuf)> {
    let (scratch, folder) = source::scratch()?;
    let file = folder.join(SurveyKey::FILE_NAME);
    std::fs::write(&file, format!("{:#}\n", serde_json::json!(key)))
        .map_err(|error| Error::io("write", &file, error))?;
    Ok((scratch, file))
}
