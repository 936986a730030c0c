//! Makes a run's scans, here or in a cluster, and stores them.

use std::collections::BTreeSet;

use super::{Owed, Session, shared};
use crate::domain::key::Answers;
use crate::domain::scan::Ending;
use crate::error::Result;
use crate::lanes::environment;
use crate::meter::Meter;
use crate::run::events::Event;
use crate::run::executor::Executor;
use crate::run::fast::spool::Spool;
use crate::run::plan::{Slot, Task};
use crate::run::prepared::PreparedScanner;
use crate::run::scan::{CompletedScan, ScanJob};
use crate::run::{privacy, probe, schedule, smoke};
use crate::store::ScanRecord;

impl Session<'_> {
    pub(super) fn scan(&self, Owed { whole_trees: tasks, fast }: Owed, answers: &Answers) -> Result<()> {
        let spool = Spool::new(&self.context.scratch)?;
        let sets = self.plan_batches(answers, &fast, &spool)?;
        let batches =
            sets.iter().flat_map(|set| (0..set.batches.len()).map(move |number| (set.scanner, (set, number))));
        let batches = Vec::from_iter(batches);
        let caps: Vec<_> = (self.scanners.iter())
            .map(|prepared| prepared.scanner().file.jobs.map_or(usize::MAX, |cap| cap.get() as usize))
            .collect();
        let (jobs, stop) = (self.options.jobs, &self.context.stop);
        let needed: BTreeSet<_> =
            tasks.iter().map(|task| task.slots[0].scanner).chain(batches.iter().map(|(scanner, _)| *scanner)).collect();
        let canary_failures: Vec<_> = self.scanners.iter().map(|_| std::sync::OnceLock::new()).collect();
        let open = |prepared: &PreparedScanner| {
            Meter::open(prepared.scanner(), self.folder.path(), self.options.replay.as_deref())
        };
        let meters: Vec<_> = self.scanners.iter().map(open).collect::<Result<_>>()?;
        self.observer.tell(Event::Planned(tasks.len() + batches.len()));
        schedule::run(needed.into_iter().map(|index| (index, index)), &caps, jobs, stop, |index| {
            let failure = match (&meters[index], self.executor_of(index)) {
                (_, Some(executor)) => executor.canary_failure(&self.scanners[index]),
                (Some(meter), _) => smoke::test(&self.scanners[index], meter, self.context, self.observer)?,
                (None, None) => probe::canary(&self.scanners[index], self.context)?,
            };
            let _ = failure.map(|failure| canary_failures[index].set(failure));
            Ok(())
        })?;
        // These come first, so that the facts of whole trees replace those of a few files.
        schedule::run(batches, &caps, jobs, stop, |(set, number)| {
            self.scan_batch(set, number, canary_failures[set.scanner].get())
        })?;
        sets.iter().try_for_each(|set| self.store_finished(set))?;
        let work = |task: Task| {
            let first = task.slots[0];
            let Some(failure) = canary_failures[first.scanner].get() else {
                return self.make(&task, meters[first.scanner].as_ref());
            };
            let record = ScanRecord::new(Ending::Failed(failure.clone()));
            task.slots.iter().try_for_each(|slot| self.folder.writer().scan(&slot.id, record.clone(), None))?;
            self.observer.tell(Event::Ended(&first.id, &record.ending, None));
            Ok(())
        };
        let tasks = tasks.into_iter().map(|task| (task.slots[0].scanner, task));
        let (mut remote, local): (Vec<_>, Vec<_>) =
            tasks.partition(|(scanner, _)| self.executor_of(*scanner).is_some());
        if let Some(executor) = &self.executor {
            // Adopted tasks come first, so that they count towards the cap.
            remote.sort_by_cached_key(|(_, task)| !executor.is_under_way(&task.key));
            schedule::run(remote, &caps, executor.max_in_flight(), stop, work)?;
        }
        schedule::run(local, &caps, jobs, stop, work)
    }

    fn executor_of(&self, scanner: usize) -> Option<&dyn Executor> {
        self.executor.as_deref().filter(|_| self.scanners[scanner].resolved.lane.is_remote())
    }

    fn make(&self, task: &Task, meter: Option<&Meter>) -> Result<()> {
        let first = task.slots[0];
        self.observer.tell(Event::Started(&first.id));
        let target = &self.targets[first.target];
        let account =
            meter.map(|meter| meter.account(target.case.as_ref().unwrap_or(&target.id), &target.id, &first.id.repeat));
        let account = account.map(|account| account.private_if(target.redactor.is_some()));
        let scan = ScanJob { account: account.as_ref(), ..self.job(first) };
        match self.executor_of(first.scanner) {
            Some(executor) => executor.scan(scan, &task.key, self.sources, &|completed| self.keep(task, completed)),
            None => scan.make(self.sources, self.context)?.map_or(Ok(()), |completed| self.keep(task, completed)),
        }
    }

    fn keep(&self, task: &Task, mut completed: CompletedScan) -> Result<()> {
        if let Some(execution) = &mut completed.record.execution {
            (execution.digests.input, execution.digests.scan) = (task.input.clone(), task.key.clone());
        }
        let record = self.store(&task.slots, completed)?;
        self.observer.tell(Event::Ended(&task.slots[0].id, &record.ending, record.facts.seconds));
        Ok(())
    }

    pub(super) fn job(&self, slot: &Slot) -> ScanJob<'_> {
        ScanJob {
            prepared: &self.scanners[slot.scanner],
            target: &self.targets[slot.target],
            account: None,
            is_sole_target: self.targets.len() == 1,
        }
    }

    /// The one way into the run folder for what a scanner wrote. The scan was made for the first of the slots that
    /// share it. Gives the record as it was stored.
    pub(super) fn store(&self, slots: &[&Slot], mut completed: CompletedScan) -> Result<ScanRecord> {
        let first = slots[0];
        if let Some((report, _)) = &completed.report {
            let scanner = self.scanners[first.scanner].scanner();
            completed.record.facts.secrets_in_report = environment::secrets_in(scanner, report);
        }
        if let Some(redactor) = &self.targets[first.target].redactor {
            privacy::redact_scan(redactor, &mut completed);
        }
        let writer = self.folder.writer();
        for slot in slots {
            completed.facts.iter().try_for_each(|facts| writer.source(&slot.id.target, facts))?;
            let report = completed.report.as_ref().map(|(file, extension)| (file.as_path(), *extension));
            writer.scan(&slot.id, shared(&completed.record, &first.id, &slot.id), report)?;
        }
        Ok(completed.record)
    }
}
