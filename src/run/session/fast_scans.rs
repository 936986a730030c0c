//! Makes the scans of a run's fast scanners, and stores each target's as soon as all its files are done.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use indexmap::{IndexMap, IndexSet};

use super::Session;
use crate::domain::key::Answers;
use crate::domain::redactor::Redactor;
use crate::domain::report::{ProblemKind, Report};
use crate::domain::scan::Ending;
use crate::domain::source::SourceFacts;
use crate::error::Result;
use crate::run::checks::{self, ScanFailure};
use crate::run::events::Event;
use crate::run::fast::batch::BatchScanner;
use crate::run::fast::select::{self, Selected};
use crate::run::fast::spool::{ScanFile, Spool};
use crate::run::fast::{layout, split};
use crate::run::plan::Slot;
use crate::run::scan::{self, CompletedScan};
use crate::run::workspace::Workspace;
use crate::store::{self, ScanId, ScanRecord};
use crate::{digest, parallel, reports, source};

/// The slots that share batches: those of one scanner and one repeat. A private repository shares none.
pub(super) struct BatchSet<'a> {
    pub(super) scanner: usize,
    /// Indexes into `files`.
    pub(super) batches: Vec<Vec<usize>>,
    repeat: &'a str,
    batch_scanner: BatchScanner<'a>,
    files: IndexSet<ScanFile>,
    /// For each file: how many slots hold it, and its outcome once its batch has ended.
    holders: Vec<u32>,
    outcomes: Vec<OnceLock<FileOutcome>>,
    waiting: Mutex<Vec<Waiting<'a>>>,
}

struct FileOutcome {
    report: Result<Report, ScanFailure>,
    /// Its share of its batch's time.
    seconds: f64,
}

struct Waiting<'a> {
    slot: &'a Slot,
    selected: Arc<Selected>,
    files: Vec<usize>,
}

impl Session<'_> {
    /// Reads the files of these slots, and plans their batches. A slot that needs no scan is stored at once.
    pub(super) fn plan_batches<'s>(
        &'s self,
        answers: &Answers,
        slots: &[&'s Slot],
        spool: &'s Spool<'s>,
    ) -> Result<Vec<BatchSet<'s>>> {
        let selected = self.select(answers, slots, spool);
        source::check_cache_space()?;
        let mut members: IndexMap<_, Vec<_>> = IndexMap::new();
        let mut notices = BTreeSet::new();
        for slot in slots {
            let target = &self.targets[slot.target];
            let ending = match selected.get(&slot.target) {
                None => continue,
                Some(Err(error)) => Ending::Failed(scan::no_code(error)),
                Some(Ok(selected)) => match self.job(slot).nothing_to_read(&selected.languages) {
                    Some(ending) => ending,
                    None => {
                        let key =
                            (slot.scanner, slot.id.repeat.as_str(), target.redactor.as_ref().map(Redactor::digest));
                        members.entry(key).or_default().push((*slot, Arc::clone(selected)));
                        continue;
                    }
                },
            };
            if let Ending::Failed(why) = &ending {
                notices.insert(format!("{}: {}", target.id, target.redacted(why)));
            }
            self.store_joined(slot, ScanRecord::new(ending), None, None)?;
        }
        notices.iter().for_each(|notice| self.observer.tell(Event::Notice(notice)));
        let new_set = |((scanner, repeat, _), members): ((usize, &'s str, _), _)| {
            BatchSet::new(scanner, repeat, BatchScanner::new(&self.scanners[scanner], self.context, spool), members)
        };
        let sets: Vec<_> = members.into_iter().map(new_set).collect();
        self.announce(&sets);
        Ok(sets)
    }

    /// By target. One that is left out was not reached before the run stopped.
    fn select(&self, answers: &Answers, slots: &[&Slot], spool: &Spool) -> BTreeMap<usize, Result<Arc<Selected>>> {
        let wanted: BTreeSet<usize> = slots.iter().map(|slot| slot.target).collect();
        if wanted.is_empty() {
            return BTreeMap::new();
        }
        self.observer.tell(Event::Fetching(wanted.len()));
        let mut groups = select::groups(answers, &self.targets);
        groups.retain(|group| group.targets.iter().any(|target| wanted.contains(target)));
        let codes: Vec<_> = groups.iter().flat_map(|group| &group.targets).map(|at| &self.targets[*at].code).collect();
        let goes_on = || self.context.stop.reason().is_none();
        self.sources.prefetch(&codes, &|done, all| self.observer.tell(Event::Fetched(done, all)));
        let done = AtomicUsize::new(0);
        let select = |group: &select::Group| {
            let outcomes = if goes_on() { group.select(&self.targets, self.sources, spool) } else { Vec::new() };
            self.observer.tell(Event::Selected(done.fetch_add(1, Ordering::Relaxed) + 1, groups.len()));
            let outcomes = group.targets.iter().copied().zip(outcomes);
            Vec::from_iter(outcomes.filter(|(_, outcome)| outcome.is_ok() || goes_on()))
        };
        parallel::map(&groups, select).flatten().collect()
    }

    fn announce(&self, sets: &[BatchSet]) {
        for (index, prepared) in self.scanners.iter().enumerate() {
            let own = || sets.iter().filter(move |set| set.scanner == index);
            if own().next().is_some() {
                let files = Vec::from_iter(own().flat_map(|set| &set.files));
                let notice = format!("--fast: {} scans {}", prepared.scanner().name, extent(&files));
                self.observer.tell(Event::Notice(&notice));
            }
            if let Some(pattern) = own().find_map(|set| set.batch_scanner.anchored.first()) {
                let (name, batches) = (&prepared.scanner().name, own().map(|set| set.batches.len()).sum::<usize>());
                self.observer.tell(Event::Notice(&format!(
                    "--fast: {name} goes by paths from the root, such as `{pattern}`, so each version of a path needs \
                     a batch of its own: {batches} in all"
                )));
            }
        }
    }

    /// Scans one batch, unless the scanner has missed its canary.
    pub(super) fn scan_batch(&self, set: &BatchSet, number: usize, canary_failure: Option<&ScanFailure>) -> Result<()> {
        let batch = &set.batches[number];
        let files: Vec<_> = batch.iter().map(|at| &set.files[*at]).collect();
        let scanner = self.scanners[set.scanner].scanner().name.clone();
        let target = format!("batch {} of {} ({})", number + 1, set.batches.len(), extent(&files));
        let id = ScanId { target, scanner, repeat: set.repeat.to_owned() };
        self.observer.tell(Event::Started(&id));
        let (reports, seconds) = match canary_failure {
            Some(failure) => (Err(failure.clone()), 0.0),
            None => match set.batch_scanner.scan(&files)? {
                Some(scanned) => (scanned.reports, scanned.seconds),
                None => return Ok(()),
            },
        };
        // What a failure says may name a private repository's files.
        let first_target = set.lock().first().map(|waiting| &self.targets[waiting.slot.target]);
        let redacted = |why: &ScanFailure| first_target.map_or_else(|| why.clone(), |target| target.redacted(why));
        let ending = reports.as_ref().err().map_or(Ending::Finished, |why| Ending::Failed(redacted(why)));
        let weight = |file: &ScanFile| file.bytes as f64 + 1.0;
        let batch_weight: f64 = files.iter().map(|file| weight(file)).sum();
        let reports: Vec<_> = match reports {
            Ok(reports) => reports.into_iter().map(Ok).collect(),
            Err(failure) => vec![Err(failure); files.len()],
        };
        for (at, report) in batch.iter().zip(reports) {
            let seconds = seconds * weight(&set.files[*at]) / batch_weight;
            set.outcomes[*at].get_or_init(|| FileOutcome { report, seconds });
        }
        self.store_finished(set)?;
        self.observer.tell(Event::Ended(&id, &ending, Some(seconds)));
        Ok(())
    }

    /// Stores the scans that wait for no further batch.
    pub(super) fn store_finished(&self, set: &BatchSet) -> Result<()> {
        let is_finished = |waiting: &mut Waiting| waiting.files.iter().all(|at| set.outcomes[*at].get().is_some());
        let finished: Vec<_> = set.lock().extract_if(.., is_finished).collect();
        finished.iter().try_for_each(|waiting| self.store_target(set, waiting))
    }

    fn store_target(&self, set: &BatchSet, Waiting { slot, selected, files }: &Waiting) -> Result<()> {
        let outcomes: Vec<_> =
            files.iter().filter_map(|at| Some((set.outcomes[*at].get()?, set.holders[*at]))).collect();
        let parts: Result<Vec<_>, _> = outcomes.iter().map(|(outcome, _)| outcome.report.as_ref()).collect();
        let parts = match parts {
            Ok(parts) => parts,
            Err(failure) => {
                return self.store_joined(slot, ScanRecord::new(Ending::Failed(failure.clone())), None, None);
            }
        };
        let prepared = &self.scanners[slot.scanner];
        let (template, mut execution) = set.batch_scanner.template();
        let report = split::join(&template, &parts);
        let offered = checks::offered(prepared.scanner(), &selected.facts);
        execution.bytes_offered = selected.files.iter().map(|file| file.bytes).sum();
        execution.digests.scanner.clone_from(&prepared.digest);
        execution.digests.code = digest::of_json(&selected.files);
        execution.has_timed_out = report.problems.iter().any(|problem| problem.kind == ProblemKind::Timeout);

        let mut record = ScanRecord::new(Ending::Finished);
        let seconds = outcomes.iter().map(|(outcome, holders)| outcome.seconds / f64::from(*holders));
        record.facts.seconds = Some(seconds.fold(0.0, |sum, more| sum + more));
        record.facts.lane = Some(prepared.resolved.lane.name().to_owned());
        record.facts.files_offered =
            offered.map(|files| files.len() as u64).or_else(|| checks::offered_like_read(&report, &selected.facts));
        record.execution = Some(execution);
        self.store_joined(slot, record, Some(&report), Some(selected.facts.clone()))
    }

    /// Stores a report that was joined from batches, as if the scanner had written it.
    fn store_joined(
        &self,
        slot: &Slot,
        record: ScanRecord,
        report: Option<&Report>,
        facts: Option<SourceFacts>,
    ) -> Result<()> {
        let workspace = Workspace::new(&self.scanners[slot.scanner], self.context)?;
        let file = workspace.base().with_extension("json");
        if let Some(report) = report {
            std::fs::write(&file, reports::joined_json(report))
                .map_err(|error| self.context.scratch.write_error(&file, error))?;
        }
        // Facts that are there may be of the whole tree, from another scanner.
        let facts = facts.filter(|_| !matches!(store::source(self.folder.path(), &slot.id.target), Ok(Some(_))));
        let completed = CompletedScan { record, report: report.map(|_| (file, "json")), facts, _workspace: workspace };
        self.store(&[slot], completed).map(drop)
    }
}

/// "500 files of 8.46 MiB".
fn extent(files: &[&ScanFile]) -> String {
    let size = indicatif::HumanBytes(files.iter().map(|file| file.bytes).sum());
    format!("{} {} of {size}", files.len(), if files.len() == 1 { "file" } else { "files" })
}

impl<'a> BatchSet<'a> {
    fn new(
        scanner: usize,
        repeat: &'a str,
        mut batch_scanner: BatchScanner<'a>,
        members: Vec<(&'a Slot, Arc<Selected>)>,
    ) -> Self {
        let (mut files, mut holders, mut waiting) = (IndexSet::new(), Vec::new(), Vec::new());
        for (slot, selected) in members {
            let own: Vec<usize> = selected.files.iter().map(|file| files.insert_full(file.clone()).0).collect();
            holders.resize(files.len(), 0);
            own.iter().for_each(|at| holders[*at] += 1);
            waiting.push(Waiting { slot, selected, files: own });
        }
        let listed = Vec::from_iter(&files);
        batch_scanner.expect(&listed);
        let batches = layout::batches(&listed, batch_scanner.has_prefixes);
        let outcomes = files.iter().map(|_| OnceLock::new()).collect();
        Self { scanner, batches, repeat, batch_scanner, files, holders, outcomes, waiting: Mutex::new(waiting) }
    }

    fn lock(&self) -> std::sync::MutexGuard<'_, Vec<Waiting<'a>>> {
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
