//! A report being read, and the rules that every format shares: fallbacks for CWEs, and when a scan has failed.

use foldhash::{HashMap, HashSet, HashSetExt};
use serde::de::DeserializeOwned;

use super::cwes;
use super::interners::Interners;
use super::json::Json;
use super::lenient::{Num, Str};
use super::notes::{self, Note};
use super::record::Record;
use crate::domain::Text;
use crate::domain::cwe::Cwe;
use crate::domain::edition::corrections::corrected;
use crate::domain::finding::{CweSource, Finding};
use crate::domain::report::{ProblemKind, Report, ReportPart, ScanProblem};
use crate::error::Result;
use crate::input::limits::Limits;

pub(super) struct ReportBuilder {
    /// Readers set the tool, version, files and work here, and `failure` for one that no error can explain away.
    pub(super) report: Report,
    /// The report's own claim that the scan failed.
    claimed_failure: Option<String>,
    /// Indexes of the problems that the scanner ranks as errors.
    errors: Vec<usize>,
    /// How many files were scanned, where the report gives only their number.
    pub(super) file_count: Option<u32>,
    has_findings_list: bool,
    /// How long the lists were when the current part began.
    part_start: Lengths,
    /// Some part doesn't list its files, so the others' lists are not the whole scan's.
    has_unlisted_files: bool,
    parts_by_tool: HashMap<Option<String>, u16>,
    limits: Limits,
}

#[derive(Debug, Clone, Copy, Default)]
struct Lengths {
    findings: usize,
    suppressed: usize,
    passed: usize,
    problems: usize,
    files: usize,
}

impl ReportBuilder {
    pub(super) fn new(format: &'static str) -> Self {
        let report = Report { format, ..Report::default() };
        Self {
            report,
            claimed_failure: None,
            errors: Vec::new(),
            file_count: None,
            has_findings_list: false,
            part_start: Lengths::default(),
            has_unlisted_files: false,
            parts_by_tool: HashMap::default(),
            limits: Limits::in_force(),
        }
    }

    pub(super) fn name_tool(&mut self, name: &str) {
        self.report.tool.get_or_insert_with(|| name.to_owned());
    }

    pub(super) fn read_version(&mut self, json: &mut Json<'_>) -> Result<()> {
        json.parse().map(|version: Str| self.report.version = version.owned())
    }

    pub(super) fn add(&mut self, record: Record) -> Result<()> {
        match record {
            Record::Live(finding) => self.report.findings.push(finding),
            Record::Suppressed(finding) => self.report.suppressed.push(finding),
            Record::Passed(finding) => self.report.passed.push(finding),
            Record::LesserProblem(problem) => self.report.problems.push(problem),
            Record::Doubt(message) => {
                self.report.doubts.insert(message.clone());
                self.report.problems.push(ScanProblem { kind: ProblemKind::Warning, path: None, message });
            }
            Record::Problem(problem) => {
                self.errors.push(self.report.problems.len());
                self.report.problems.push(problem);
            }
        }
        self.check_room(0)
    }

    /// Adds a record of a format in which each names its own scanner. The first of them names the report's.
    pub(super) fn add_of_tool(&mut self, mut record: Record, tool: Option<&str>) -> Result<()> {
        tool.inspect(|name| self.name_tool(name));
        let tool = tool.map(str::to_owned);
        let part = match self.parts_by_tool.get(&tool) {
            Some(part) => *part,
            None => {
                let part = self.report.add_part(ReportPart { tool: tool.clone(), roots: Vec::new() })?;
                *self.parts_by_tool.entry(tool).or_insert(part)
            }
        };
        if let Record::Live(finding) | Record::Suppressed(finding) | Record::Passed(finding) = &mut record {
            finding.part = part;
        }
        self.add(record)
    }

    /// Starts one of several runs in a file. What is added until [`Self::end_part`] is its own.
    pub(super) fn begin_part(&mut self, tool: Option<String>) -> Result<()> {
        let report = &self.report;
        self.part_start = Lengths {
            findings: report.findings.len(),
            suppressed: report.suppressed.len(),
            passed: report.passed.len(),
            problems: report.problems.len(),
            files: report.files.as_ref().map_or(0, Vec::len),
        };
        self.report.add_part(ReportPart { tool, roots: Vec::new() }).map(drop)
    }

    pub(super) fn end_part(&mut self) {
        self.has_unlisted_files |= self.report.files.as_ref().map_or(0, Vec::len) == self.part_start.files;
        let part = self.report.parts.len().saturating_sub(1) as u16;
        self.findings_of_part().for_each(|finding| finding.part = part);
    }

    /// Names the absolute folders in which the current part's relative paths start.
    pub(super) fn set_roots(&mut self, roots: impl IntoIterator<Item = Text>) {
        if self.report.parts.is_empty() {
            self.report.parts.push(ReportPart::default());
        }
        if let Some(part) = self.report.parts.last_mut() {
            part.roots = roots.into_iter().collect();
        }
    }

    pub(super) fn change_paths_of_part(&mut self, mut change: impl FnMut(&mut Text)) {
        self.findings_of_part().flat_map(Finding::paths_mut).for_each(&mut change);
        let (report, start) = (&mut self.report, self.part_start);
        report.files.iter_mut().flat_map(|files| &mut files[start.files..]).for_each(&mut change);
        report.problems[start.problems..].iter_mut().filter_map(|problem| problem.path.as_mut()).for_each(change);
    }

    fn findings_of_part(&mut self) -> impl Iterator<Item = &mut Finding> {
        let (Report { findings, suppressed, passed, .. }, start) = (&mut self.report, self.part_start);
        let lists = [&mut findings[start.findings..], &mut suppressed[start.suppressed..], &mut passed[start.passed..]];
        lists.into_iter().flatten()
    }

    /// Fails the scan if an export says that it has more records than the file holds.
    pub(super) fn check_whole_export(&mut self, held: usize, total: Num) {
        if let Some(total) = total.index().filter(|total| held < *total as usize) {
            self.is_one_page(&format!("it holds {held} of {total} records"));
        }
    }

    pub(super) fn is_one_page(&mut self, sign: &str) {
        self.report.failure =
            Some(format!("this is one page of a paged export: {sign}; fetch every page and join their lists"));
    }

    pub(super) fn add_all(&mut self, records: impl IntoIterator<Item = Record>) -> Result<()> {
        records.into_iter().try_for_each(|record| self.add(record))
    }

    /// Reads a JSON list, each of whose items gives some records.
    pub(super) fn read_list<T: DeserializeOwned, R: IntoIterator<Item = Record> + Send>(
        &mut self,
        json: &mut Json<'_>,
        convert: impl Fn(T) -> R + Sync,
    ) -> Result<()> {
        json.records(convert, |records| self.add_all(records)).map(drop)
    }

    /// Reads the list that [`Self::require_findings`] asks for.
    pub(super) fn read_findings<T: DeserializeOwned, R: IntoIterator<Item = Record> + Send>(
        &mut self,
        json: &mut Json<'_>,
        convert: impl Fn(T) -> R + Sync,
    ) -> Result<()> {
        self.has_findings_list |= json.peek()? == Some(b'[');
        self.read_list(json, convert)
    }

    /// Fails the scan if its list of findings, which has this name, was missing or null.
    pub(super) fn require_findings(&mut self, name: &str) {
        if !self.has_findings_list {
            self.lacks(name);
        }
    }

    /// Takes over a reader's own list, without a copy where it is the only one.
    pub(super) fn add_live(&mut self, mut findings: Vec<Finding>) {
        if self.report.findings.is_empty() {
            self.report.findings = findings;
        } else {
            self.report.findings.append(&mut findings);
        }
    }

    /// Checks the limit on findings, counting those that a reader still holds.
    pub(super) fn check_room(&self, held: usize) -> Result<()> {
        self.limits.check_findings(self.finding_count() + self.report.problems.len() + held)
    }

    /// Notes that the report lists the files that were scanned, and adds these to them.
    pub(super) fn add_files(&mut self, files: impl IntoIterator<Item = Text>) {
        self.report.files.get_or_insert_default().extend(files);
    }

    /// The report says that the scan failed. Errors in single files may explain that.
    pub(super) fn claim_failure(&mut self, reason: &str) {
        self.claimed_failure.get_or_insert_with(|| reason.to_owned());
    }

    /// The report lacks the list that even a clean scan has.
    pub(super) fn lacks(&mut self, list: &str) {
        self.report.failure.get_or_insert_with(|| format!("the report has no `{list}`"));
    }

    pub(super) fn finish(mut self, interners: &Interners) -> Report {
        let report = &mut self.report;
        for findings in [&mut report.findings, &mut report.suppressed, &mut report.passed] {
            findings.shrink_to_fit();
            findings.iter_mut().for_each(|finding| complete_cwes(finding, interners));
        }
        self.mark_notes();
        self.settle_files();
        self.report.failure = self.failure();
        if self.has_unlisted_files && self.report.parts.len() > 1 && self.report.files.take().is_some() {
            corrected!("merged-reports");
        }
        self.report
    }

    pub(super) fn finding_count(&self) -> usize {
        self.report.findings.len() + self.report.suppressed.len() + self.report.passed.len()
    }

    /// Marks the scanner's notes about its own run, and the files that they show it to have given up on.
    fn mark_notes(&mut self) {
        let mut unread: HashSet<Text> = self.report.unread_files().into_iter().cloned().collect();
        for finding in &mut self.report.findings {
            let kind = notes::kind(finding);
            finding.is_note |= kind.is_some();
            let path = finding.location.path.as_ref().filter(|_| kind == Some(Note::GaveUp));
            if let Some(path) = path.filter(|path| unread.insert(Text::clone(path))) {
                let message = finding.message.to_string();
                self.report.problems.push(ScanProblem {
                    kind: ProblemKind::Unparsed,
                    path: Some(path.clone()),
                    message,
                });
            }
        }
    }

    /// Lists each file once, the unread ones included. Findings disprove an empty list.
    fn settle_files(&mut self) {
        let has_findings = self.finding_count() > 0;
        let Some(mut files) = self.report.files.take().filter(|files| !(files.is_empty() && has_findings)) else {
            return;
        };
        if !files.is_empty() {
            files.extend(self.report.unread_files().into_iter().cloned());
        }
        let mut seen = HashSet::with_capacity(files.len());
        self.report.files = Some(files.iter().filter(|file| seen.insert(bare(file))).cloned().collect());
    }

    fn failure(&self) -> Option<String> {
        let errors: Vec<&ScanProblem> = self.errors.iter().map(|index| &self.report.problems[*index]).collect();
        let failed_files: HashSet<&str> = errors.iter().filter_map(|error| error.path.as_deref()).map(bare).collect();
        let files = self.report.files.as_deref();
        let has_findings = self.finding_count() > 0;
        let others_were_read = has_findings
            || self.file_count.is_some_and(|count| count as usize > failed_files.len())
            || files.unwrap_or_default().iter().any(|file| !failed_files.contains(bare(file)));
        let general_error = errors.iter().find(|error| error.path.is_none());
        let is_explained = !errors.is_empty() && general_error.is_none() && others_were_read;

        let reason = if let Some(reason) = &self.report.failure {
            reason
        } else if is_explained {
            return None;
        } else if let Some(reason) = &self.claimed_failure {
            reason
        } else if !errors.is_empty() && !has_findings {
            "the report has errors and no findings"
        } else if has_findings {
            return None;
        } else if let Some(work) = self.report.work {
            (work.asked == 0).then_some("the scanner took up no work")?
        } else if files.is_some_and(<[Text]>::is_empty) || self.file_count == Some(0) {
            "the scanner read no files"
        } else {
            return None;
        };
        Some(match general_error.or(errors.first()) {
            Some(error) => {
                let place = error.path.as_ref().map(|path| format!("{path}: ")).unwrap_or_default();
                format!("{reason}: {place}{:.200}", error.message.lines().next().unwrap_or_default())
            }
            None => reason.to_owned(),
        })
    }
}

/// One report may spell a file both with and without `./`.
fn bare(path: &str) -> &str {
    path.strip_prefix("./").unwrap_or(path)
}

/// Adds the CWEs of the rule's id, falls back on prose, and says where they came from.
fn complete_cwes(finding: &mut Finding, interners: &Interners) {
    let in_id = finding.rule.as_deref().map(cwes::in_rule_id).unwrap_or_default();
    if !in_id.is_empty() {
        let stated = if finding.cwe_source.take() == Some(CweSource::Text) { &[] } else { &*finding.cwes };
        finding.cwes = interners.cwes(stated.iter().copied().chain(in_id));
    }
    if finding.cwes.is_empty() {
        let texts = finding.details().title.iter().chain([&finding.message]);
        finding.cwes = interners.cwes(texts.flat_map(|text| interners.mentioned(text).to_vec()));
        finding.cwe_source = (!finding.cwes.is_empty()).then_some(CweSource::Text);
    } else {
        finding.cwe_source.get_or_insert(CweSource::Report);
    }
}

/// For a finding with no CWE in a field or in its message, takes those that its rule's description names.
pub(super) fn fall_back_on(finding: &mut Finding, described: &[Cwe], interners: &Interners) {
    if finding.cwes.is_empty() && !described.is_empty() && interners.mentioned(&finding.message).is_empty() {
        finding.cwes = interners.cwes(described.iter().copied());
        finding.cwe_source = Some(CweSource::Text);
    }
}
