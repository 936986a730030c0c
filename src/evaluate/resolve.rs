//! Brings the paths of reports onto the files of the key and the source, and says where that fails.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};
use indexmap::IndexSet;

use super::case_folder::CaseFolder;
use super::roots::RootedPaths;
use super::several_roots::{self, ResolvedPath, RootConflict};
use crate::domain::Text;
use crate::domain::edition::corrections::corrected;
use crate::domain::entry::Entry;
use crate::domain::key::Answers;
use crate::domain::paths::{Resolution, Resolver, SIDE_FOLDERS, below, cleaned, is_of_windows, normalise};
use crate::domain::report::{Report, ReportPart};
use crate::domain::scorecard::Notice;
use crate::domain::words::counted_as;
use crate::score::matcher::case_names::CaseNames;

/// A merged report has a few checkouts at most.
const MAX_CHECKOUTS: usize = 16;

/// How one report's paths are to be read.
pub(super) struct PathReading<'a> {
    pub(super) resolver: &'a Resolver,
    /// The folder that the scanner saw the code in.
    pub(super) root: Option<&'a str>,
    /// The user's prefixes, each with what it stands for.
    pub(super) prefixes: &'a BTreeMap<String, String>,
    /// Only a path that equals the key's counts, as in RealVuln's scorer.
    pub(super) exact: bool,
    /// The cases of a labelled key, which name files without saying where they lie.
    pub(super) cases: Option<&'a [Entry]>,
    /// A finding also stands on the steps of its flows.
    pub(super) counts_flows: bool,
}

/// What resolving showed, over all of a scanner's reports.
#[derive(Debug, Default)]
pub(super) struct PathProblems {
    reports_with_findings: usize,
    /// For each report of which no finding landed: one of its paths, and the prefixes that would make one land.
    lost: Vec<(Text, Option<(String, String)>)>,
    ambiguous: BTreeMap<String, Vec<Text>>,
    /// Paths that were taken for a known file by their ends alone, with that file.
    guessed: BTreeMap<String, Text>,
    root_conflict: Option<RootConflict>,
    other_module: Option<Notice>,
    pub(super) case_folder: Option<CaseFolder>,
    pub(super) file_of_two_cases: Option<Notice>,
}

impl PathReading<'_> {
    pub(super) fn apply(&self, report: &mut Report, trouble: &mut PathProblems) {
        let has_roots = !self.exact && report.parts.iter().any(|part| !part.roots.is_empty());
        let needs_cleaning = !self.resolver.is_empty() || self.root.is_some() || !self.prefixes.is_empty();
        if !needs_cleaning && !has_roots {
            return;
        }
        let origins: IndexSet<ReportPart> = report.parts.iter().cloned().collect();
        let origin_of_part: Vec<usize> = report.parts.iter().filter_map(|part| origins.get_index_of(part)).collect();
        // Where there are several origins, the paths of files and problems are a further group.
        let groups = if origins.len() > 1 { origins.len() + 1 } else { 1 };
        let group_of =
            |part: Option<usize>| part.and_then(|part| origin_of_part.get(part).copied()).unwrap_or(groups - 1);
        let mut distinct: Vec<HashSet<Text>> = vec![HashSet::default(); groups];
        report.change_paths_by_part(|part, path| distinct[group_of(part)].extend([path.clone()]));
        let reported: Vec<Vec<Text>> = distinct.into_iter().map(Vec::from_iter).collect();
        let mut rooted: Vec<RootedPaths> = reported
            .iter()
            .map(|paths| RootedPaths { roots: Vec::new(), paths: paths.iter().map(|path| self.clean(path)).collect() })
            .collect();
        for (group, origin) in rooted.iter_mut().zip(&origins).filter(|_| has_roots) {
            group.roots = origin.roots.iter().map(|root| normalise(root)).collect();
        }
        let has_moved = has_roots && self.follow_roots(&mut rooted);
        if has_moved || groups > 1 && needs_cleaning {
            corrected!("report-roots");
        }
        if !needs_cleaning && !has_moved {
            return;
        }
        // Which run read which file is not known, so that list can't follow the findings.
        if has_moved && groups > 1 {
            report.files = None;
        }
        let mut landed: HashSet<Text> = HashSet::default();
        let mut resolve = |(reported, rooted): (&Vec<Text>, &RootedPaths)| -> HashMap<Text, Text> {
            reported.iter().cloned().zip(self.resolve(reported, rooted, &mut landed, trouble)).collect()
        };
        let resolved: Vec<HashMap<Text, Text>> = reported.iter().zip(&rooted).map(&mut resolve).collect();
        report.change_paths_by_part(|part, path| *path = resolved[group_of(part)].get(&*path).unwrap_or(path).clone());
        if self.resolver.is_empty() {
            return;
        }
        self.check_landing(report, &landed, trouble);
        if self.exact || self.resolver.is_rootless() {
            return;
        }
        let mut by_origin: Vec<Vec<ResolvedPath>> = Vec::new();
        for group in 0..origins.len().max(1) {
            let files = reported[group].iter().map(|path| landed.get(&resolved[group][path]));
            let paths = rooted[group].paths.iter().zip(files);
            by_origin.push(paths.map(|(path, file)| ResolvedPath { path, file }).collect());
        }
        if trouble.root_conflict.is_none() {
            let is_mapped = !self.prefixes.is_empty();
            let find = |paths: &Vec<ResolvedPath>| RootConflict::among(paths, &trouble.guessed, is_mapped);
            trouble.root_conflict = by_origin.iter().find_map(find);
        }
        several_roots::unify_unknown_files(&by_origin.concat(), report);
    }

    /// Makes relative paths start at the checkout, as far as that can be told. Says whether any changed.
    fn follow_roots(&self, groups: &mut [RootedPaths]) -> bool {
        let seen_at = self.root.map(normalise);
        let shown: Vec<Vec<String>> = groups.iter().map(|group| group.checkouts(self.resolver)).collect();
        let all_shown: BTreeSet<&str> = shown.iter().flatten().map(String::as_str).collect();
        let mut has_moved = false;
        for (group, own) in groups.iter_mut().zip(&shown).filter(|(group, _)| !group.roots.is_empty()) {
            let is_mapped = |from: &String| {
                from.starts_with('/') && below(&format!("{}/", group.roots[0]), &normalise(from)).is_some()
            };
            if self.prefixes.keys().any(is_mapped) || seen_at.is_none() && self.names_no_case(&group.paths) {
                group.make_absolute();
                group.paths.iter_mut().for_each(|path| *path = self.clean(path));
                has_moved = true;
            } else if self.prefixes.is_empty() {
                let checkouts =
                    seen_at.iter().chain(own).map(String::as_str).chain(all_shown.iter().copied().take(MAX_CHECKOUTS));
                has_moved |= group.start_at(&Vec::from_iter(checkouts), self.resolver);
            }
        }
        has_moved
    }

    /// Whether the key is labelled and none of these paths is of a case, so that the scan may have started inside one.
    fn names_no_case(&self, paths: &[String]) -> bool {
        let Some(cases) = self.cases.filter(|_| self.resolver.is_empty() && !paths.is_empty()) else { return false };
        let names = CaseNames::new(cases);
        paths.iter().all(|path| names.of(path).is_none())
    }

    /// The file that each path means, or else its clean spelling.
    fn resolve(
        &self,
        reported: &[Text],
        rooted: &RootedPaths,
        landed: &mut HashSet<Text>,
        trouble: &mut PathProblems,
    ) -> Vec<Text> {
        let mut resolutions = self.resolver.resolve(&rooted.paths);
        let is_windows_scan =
            rooted.roots.iter().any(|root| is_of_windows(root)) || reported.iter().any(|path| is_of_windows(path));
        if is_windows_scan && !self.exact {
            for (resolution, in_any_case) in
                resolutions.iter_mut().zip(self.resolver.resolve_in_any_case(&rooted.paths))
            {
                if let Some(other) = in_any_case.filter(|other| *other != *resolution) {
                    corrected!("windows-case");
                    *resolution = other;
                }
            }
        }
        if !self.exact && !self.resolver.is_rootless() {
            trouble.guessed.extend(guesses(&rooted.paths, &resolutions));
            if trouble.other_module.is_none() && self.root.is_none() && self.prefixes.is_empty() {
                trouble.other_module = rooted.doubt_of_module(&resolutions);
            }
        }
        let file = |(clean, resolution): (&String, Resolution)| match resolution {
            Resolution::File(file) if !self.exact || *file == *clean.trim_start_matches('/') => {
                landed.insert(file.clone());
                file
            }
            Resolution::Ambiguous(files) => {
                trouble.ambiguous.insert(clean.clone(), files);
                clean.as_str().into()
            }
            _ => clean.as_str().into(),
        };
        rooted.paths.iter().zip(resolutions).map(file).collect()
    }

    fn clean(&self, path: &str) -> String {
        cleaned(path, self.root, self.prefixes)
    }

    fn check_landing(&self, report: &Report, landed: &HashSet<Text>, trouble: &mut PathProblems) {
        let paths =
            || report.findings.iter().flat_map(|finding| finding.locations()).filter_map(|place| place.path.as_ref());
        trouble.reports_with_findings += usize::from(paths().next().is_some());
        let flows = report.findings.iter().filter(|_| self.counts_flows).flat_map(|finding| &finding.details().flows);
        let steps = flows.flatten().filter_map(|step| step.path.as_ref());
        if paths().chain(steps).any(|path| landed.contains(path)) {
            return;
        }
        let paths: BTreeSet<&Text> = paths().collect();
        let mut votes: BTreeMap<(&str, &str), usize> = BTreeMap::new();
        for prefixes in paths.iter().filter_map(|path| self.resolver.differing_prefixes(path)) {
            *votes.entry(prefixes).or_default() += 1;
        }
        let best =
            votes.into_iter().max_by_key(|(_, votes)| *votes).map(|((from, to), _)| (from.to_owned(), to.to_owned()));
        trouble.lost.extend(paths.first().map(|path| ((*path).clone(), best)));
    }
}

/// The paths that fit a known file only without their first folders, where those may well be inside the checkout and no
/// other path shows that they are not.
fn guesses(paths: &[String], resolutions: &[Resolution]) -> Vec<(String, Text)> {
    let mut by_dropped: HashMap<&str, Vec<(&String, &Text)>> = HashMap::default();
    for (path, resolution) in paths.iter().zip(resolutions) {
        let Resolution::File(file) = resolution else { continue };
        if let Some(dropped) = path.strip_suffix(&**file).filter(|dropped| dropped.ends_with('/')) {
            by_dropped.entry(dropped).or_default().push((path, file));
        }
    }
    let is_doubtful = |dropped: &str, file: &str| {
        let is_by_name_alone = !file.contains('/') && !dropped.starts_with(['/', '.']);
        is_by_name_alone || dropped.rsplit('/').take(3).any(|folder| SIDE_FOLDERS.contains(&folder))
    };
    let guess = |(dropped, fits): (&str, Vec<(&String, &Text)>)| match fits[..] {
        [(path, file)] if is_doubtful(dropped, file) => Some((path.clone(), file.clone())),
        _ => None,
    };
    by_dropped.into_iter().filter_map(guess).collect()
}

impl PathProblems {
    pub(super) fn notices(self) -> Vec<Notice> {
        let mut notices = Vec::new();
        let fixable = self.lost.iter().find(|(_, prefixes)| prefixes.is_some());
        if let Some((path, prefixes)) =
            fixable.or(self.lost.first().filter(|_| self.lost.len() == self.reports_with_findings))
        {
            let which = match self.reports_with_findings {
                1 => String::new(),
                all => format!(" in {} of {all} reports", self.lost.len()),
            };
            let way_out = match prefixes {
                Some((from, to)) => {
                    format!("If the report's prefix `{from}` is the key's `{to}`, pass `--map-path {from}={to}`")
                }
                None => "Check that the report is of the code that the key describes".to_owned(),
            };
            notices.push(Notice::warning(format!(
                "NO FINDING LANDS on a file of the key or the source{which}, so the score may say nothing of the scanner. \
                 One of its paths is `{path}`. {way_out}"
            )));
        }
        if let Some((path, files)) = self.ambiguous.first_key_value() {
            notices.push(Notice::warning(format!(
                "{} ambiguous, and so matched to no file: `{path}` fits both `{}`. \
                 `--map-path =PREFIX` says which folder the report's paths start in",
                counted_as(self.ambiguous.len(), "reported path is", "reported paths are"),
                files[..2].join("` and `")
            )));
        }
        if let Some((path, file)) = self.guessed.first_key_value() {
            let prefix = path.strip_suffix(&**file).unwrap_or_default();
            notices.push(Notice::warning(format!(
                "the report's `{path}` was taken for the key's `{file}`, though no other path shows where the report's paths start. \
                 If that is right, `--map-path {prefix}=` says so; if it is another file, list the scanned files in the report or use `sastmark run`"
            )));
        }
        notices.extend(self.root_conflict.map(RootConflict::notice));
        notices.extend(self.other_module);
        notices.extend(self.case_folder.map(CaseFolder::notice));
        notices.extend(self.file_of_two_cases);
        notices
    }
}

/// A target's cases, for a key that names its files by them.
pub(super) fn labelled_cases<'a>(answers: &'a Answers, target: &str) -> Option<&'a [Entry]> {
    match answers {
        Answers::Labelled(_) => Some(answers.entries(target)),
        Answers::Baseline(_)
        | Answers::Chain(_)
        | Answers::Hunt(_)
        | Answers::Fixes(_)
        | Answers::Pushes(_)
        | Answers::Survey(_) => None,
    }
}
