//! Starts or resumes a run in its folder: which scans are kept, reused or settled, and which are left to make.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use rayon::prelude::*;

use super::{Owed, Session, shared};
use crate::domain::scan::Ending;
use crate::domain::target::Code;
use crate::domain::words::counted;
use crate::error::Result;
use crate::run::events::Event;
use crate::run::plan::{self, Slot};
use crate::run::prepared::PreparedScanner;
use crate::run::resume::{self, Kept};
use crate::run::{order, scan};
use crate::store;
use crate::store::{Manifest, ScanId, ScanRecord, Writer};
use crate::suite::{Suite, freeze};

impl Session<'_> {
    /// Gives the scans that are left to make. `earlier` is the run that is in the folder.
    pub(super) fn open<'s>(
        &self,
        suite: &Suite,
        slots: &'s [Slot],
        notes: &[String],
        earlier: Option<&Manifest>,
    ) -> Result<Owed<'s>> {
        let path = self.folder.path();
        let is_resumed = self.options.resume && earlier.is_some();
        let is_certain = |name: &str| self.scanners.iter().any(|it| it.scanner().name == name && it.is_certain());
        let candidates = earlier.iter().flat_map(|run| &run.scans).filter(|id| is_resumed || is_certain(&id.scanner));
        let kept = resume::kept_scans(path, candidates.collect());
        let owed: Vec<_> = slots.iter().filter(|slot| !(is_resumed && kept.contains_key(&slot.id))).collect();
        let mut codes =
            self.identify((0..self.targets.len()).filter(|it| matches!(self.targets[*it].code, Code::Folder(_))));
        let mut manifest = self.manifest(suite, slots, &codes);
        manifest.setup.notes.extend_from_slice(notes);
        if let Some(earlier) = earlier.filter(|_| is_resumed) {
            resume::check_unchanged(path, earlier, &manifest)?;
            store::check_journals(path, earlier)?;
            let done = slots.len() - owed.len();
            self.observer.tell(Event::Notice(&format!("resuming: {done} of {} scans are done", slots.len())));
            if owed.is_empty() {
                return Ok(Owed::default());
            }
        }
        if let Some(replaced) = earlier.filter(|_| !is_resumed) {
            let warnings =
                [resume::unfinished_paid_run(path, replaced), resume::replaced_survey(path, replaced, &suite.key)];
            warnings.iter().flatten().for_each(|warning| self.observer.tell(Event::Warning(warning)));
        }
        let is_fast = |slot: &&Slot| slot.not_covered.is_none() && self.scanners[slot.scanner].resolved.is_fast;
        let (mut fast, owed): (Vec<_>, Vec<_>) = owed.into_iter().partition(is_fast);
        let unknown = owed.iter().filter(|slot| slot.not_covered.is_none() && !codes.contains_key(&slot.target));
        let fetched = self.identify(unknown.map(|slot| slot.target));
        crate::source::check_cache_space()?;
        codes.extend(fetched);

        let (mut settled, mut ready) = (Vec::new(), Vec::new());
        for slot in owed {
            match (&slot.not_covered, codes.get(&slot.target)) {
                (Some(reason), _) => settled.push((slot, Ending::NotCovered(reason.clone()))),
                (None, Some(Err(error))) => {
                    settled.push((slot, Ending::Failed(self.targets[slot.target].redacted(&scan::no_code(error)))))
                }
                (None, Some(Ok(code))) => ready.push((slot, code.as_str())),
                (None, None) => {}
            }
        }
        for (slot, ending) in &settled {
            tracing::debug!("{} on {}: no scan is made: {ending:?}", slot.id.scanner, slot.id.target);
        }
        let known: HashMap<_, _> = (kept.iter())
            .filter_map(|(id, kept)| Some((kept.record.execution.as_ref()?.digests.scan.as_str(), (*id, kept))))
            .collect();
        let (mut reused, mut tasks) = (Vec::new(), Vec::new());
        for task in plan::tasks(ready, &self.targets, &self.scanners) {
            let stored = known.get(task.key.as_str());
            for ScanId { target, scanner, .. } in task.slots.iter().map(|slot| &slot.id) {
                match stored {
                    Some((id, _)) => tracing::debug!("{scanner} on {target}: reusing the stored scan of {}", id.target),
                    None => tracing::debug!("{scanner} on {target}: planned as scan {:.12}", task.key),
                }
            }
            match stored {
                Some(&(id, kept)) => reused.extend(task.slots.iter().map(|slot| (*slot, id, kept))),
                None => tasks.push(task),
            }
        }

        let fill = |writer: &Writer| {
            settled
                .iter()
                .try_for_each(|(slot, ending)| writer.scan(&slot.id, ScanRecord::new(ending.clone()), None))?;
            reused.iter().try_for_each(|(slot, id, kept)| self.reuse(writer, slot, id, kept))
        };
        if is_resumed {
            self.folder.drop_results()?;
            fill(&self.folder.writer())?;
        } else {
            freeze::log_run(&suite.declared, &mut manifest.setup);
            self.folder.begin(manifest, &suite.key, &suite.companions, fill)?;
        }
        if !reused.is_empty() {
            let notice =
                format!("reusing {} of the same code by the same scanner", counted(reused.len(), "stored scan"));
            self.observer.tell(Event::Notice(&notice));
        }
        let failed = settled.iter().filter(|(_, ending)| matches!(ending, Ending::Failed(_)));
        if let targets @ 1.. = failed.map(|(slot, _)| slot.target).collect::<BTreeSet<_>>().len() {
            let notice = format!("no code for {}; the result will say why", counted(targets, "target"));
            self.observer.tell(Event::Notice(&notice));
        }
        order::shuffle(&mut tasks, |task| &self.targets[task.slots[0].target])?;
        // Batches are cut, and halved after a crash, in this order.
        order::shuffle(&mut fast, |slot| &self.targets[slot.target])?;
        Ok(Owed { whole_trees: tasks, fast })
    }

    /// The identity of each target's code. One that is left out was not reached before the run stopped.
    fn identify(&self, targets: impl Iterator<Item = usize>) -> BTreeMap<usize, Result<String>> {
        let targets: BTreeSet<_> = targets.collect();
        let is_remote = |index: &&usize| !matches!(self.targets[**index].code, Code::Folder(_) | Code::None);
        if let count @ 1.. = targets.iter().filter(is_remote).count() {
            self.observer.tell(Event::Fetching(count));
        }
        let goes_on = || self.context.stop.reason().is_none();
        let identify = |index: usize| {
            let identity = goes_on().then(|| self.sources.identity(&self.targets[index]))?;
            (identity.is_ok() || goes_on()).then_some((index, identity))
        };
        targets.into_par_iter().filter_map(identify).collect()
    }

    fn manifest(&self, suite: &Suite, slots: &[Slot], folders: &BTreeMap<usize, Result<String>>) -> Manifest {
        let mut manifest = Manifest::new(suite.setup.clone());
        manifest.suite = Some(suite.digest.clone());
        manifest.replayed = self.options.replay.is_some();
        if manifest.replayed {
            manifest.setup.exploratory.push("its model's replies were replayed from another run, at no cost".into());
            manifest.setup.frozen = None;
        }
        let fast = self.scanners.iter().filter(|it| it.resolved.is_fast).map(|it| it.scanner().name.as_str());
        if let names @ [_, ..] = &Vec::from_iter(fast)[..] {
            let names = names.join(", ");
            manifest.setup.exploratory.push(format!("--fast gave {names} only the files that can change a verdict"));
        }
        if let Some(executor) = &self.executor {
            manifest.dispatch = Some(executor.run_id().to_owned());
            manifest.setup.notes.push("The scans in the cluster were not isolated from the network.".into());
        }
        manifest.scanners = self.scanners.iter().map(PreparedScanner::stored).collect();
        manifest.scans = slots.iter().map(|slot| slot.id.clone()).collect();
        manifest.folders = (folders.iter())
            .filter_map(|(index, code)| Some((self.targets[*index].id.clone(), code.clone().ok()?)))
            .collect();
        manifest
    }

    fn reuse(&self, writer: &Writer, slot: &Slot, from: &ScanId, kept: &Kept) -> Result<()> {
        if let Some(facts) = store::source(self.folder.path(), &from.target)? {
            writer.source(&slot.id.target, &facts)?;
        }
        let extension = kept.record.report.as_ref().map(|report| report.extension.as_str());
        writer.scan(&slot.id, shared(&kept.record, from, &slot.id), kept.report.as_deref().zip(extension))
    }
}
