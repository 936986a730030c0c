//! What three watches have shown of a run's Jobs, so that no task has to ask the API server.

use std::collections::{HashMap, HashSet};
use std::thread::Thread;
use std::time::Instant;

use kube::api::DynamicObject;
use kube::runtime::watcher::Event;

use super::status;
use crate::cluster::backend::State;
use crate::error::Error;

#[derive(Debug, Default)]
pub(super) struct JobCache {
    /// From the name of each Job that a task may wait for, to its uid. A name may be used again, and a uid never.
    uids: HashMap<String, String>,
    /// By the Job's uid.
    entries: HashMap<String, Entry>,
    /// While the Jobs are listed anew: those known before that the list has yet to show.
    unlisted: HashSet<String>,
    /// Since when, and why, each watch has failed.
    pub(super) failing_watches: HashMap<&'static str, (Instant, Error)>,
}

#[derive(Debug, Default)]
struct Entry {
    end: Option<State>,
    pod: Option<State>,
    /// Why the Job controller could not create the Pod.
    refusal: Option<String>,
    waiter: Option<Thread>,
}

impl JobCache {
    pub(super) fn follow(&mut self, job: &DynamicObject) {
        if let Some((name, uid)) = job.metadata.name.clone().zip(job.metadata.uid.clone()) {
            self.entries.entry(uid.clone()).or_default();
            self.uids.insert(name, uid);
        }
    }

    pub(super) fn forget(&mut self, name: &str) {
        self.uids.remove(name).and_then(|uid| self.entries.remove(&uid));
    }

    /// The calling thread is unparked when there is news of this Job.
    pub(super) fn state(&mut self, name: &str) -> State {
        let Some(entry) = self.uids.get(name).and_then(|uid| self.entries.get_mut(uid)) else { return gone() };
        entry.waiter = Some(std::thread::current());
        match (entry.pod.clone(), entry.end.clone()) {
            // The Pod tells more of its end than the Job does.
            (Some(state), _) if is_final(&state) => state,
            (_, Some(state)) | (Some(state), None) => state,
            (None, None) => entry.refusal.clone().map_or(State::Queued, State::Blocked),
        }
    }

    pub(super) fn see_job(&mut self, event: Event<DynamicObject>) {
        match event {
            Event::Init => self.unlisted = self.uids.values().cloned().collect(),
            Event::Apply(job) | Event::InitApply(job) => {
                let uid = job.metadata.uid.clone().unwrap_or_default();
                self.unlisted.remove(&uid);
                self.change(uid, |entry| entry.end = status::of_job(&job));
            }
            Event::Delete(job) => self.lose(job.metadata.uid.unwrap_or_default()),
            Event::InitDone => std::mem::take(&mut self.unlisted).into_iter().for_each(|uid| self.lose(uid)),
        }
    }

    pub(super) fn see_pod(&mut self, event: Event<DynamicObject>) {
        let (Event::Apply(pod) | Event::InitApply(pod) | Event::Delete(pod)) = event else { return };
        let Some(owner) = pod.metadata.owner_references.iter().flatten().next() else { return };
        self.change(owner.uid.clone(), |entry| {
            if !entry.pod.as_ref().is_some_and(is_final) {
                entry.pod = Some(status::of_pod(&pod));
            }
        });
    }

    /// `is_ours` tells by a Job's name, since events carry no labels.
    pub(super) fn see_refusal(&mut self, event: Event<DynamicObject>, is_ours: impl Fn(&str) -> bool) {
        let (Event::Apply(notice) | Event::InitApply(notice)) = event else { return };
        let text = |pointer| notice.data.pointer(pointer).and_then(serde_json::Value::as_str).unwrap_or_default();
        if is_ours(text("/involvedObject/name")) {
            let why = format!("a Pod can't be created: {}", without_name(text("/message")));
            self.change(text("/involvedObject/uid").to_owned(), |entry| entry.refusal = Some(why));
        }
    }

    fn lose(&mut self, uid: String) {
        self.change(uid, |entry| entry.end = entry.end.take().or(Some(gone())));
    }

    fn change(&mut self, uid: String, change: impl FnOnce(&mut Entry)) {
        let entry = self.entries.entry(uid).or_default();
        change(entry);
        entry.waiter.iter().for_each(Thread::unpark);
    }
}

fn is_final(state: &State) -> bool {
    matches!(state, State::Ended | State::Died(_) | State::Impossible(_))
}

fn gone() -> State {
    State::Died("its Job is gone".to_owned())
}

/// A refusal without the object's name, so that many tasks make one notice.
pub(super) fn without_name(message: &str) -> &str {
    message.split_once("is forbidden: ").map_or(message, |(_, why)| why)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn job(name: &str, uid: &str) -> DynamicObject {
        serde_json::from_value(json!({"metadata": {"name": name, "uid": uid}})).unwrap()
    }

    #[test]
    fn a_new_list_loses_only_the_jobs_that_it_should_have_shown() {
        let mut cache = JobCache::default();
        cache.follow(&job("kept", "1"));
        cache.follow(&job("lost", "2"));
        cache.see_job(Event::Init);
        cache.follow(&job("late", "3"));
        cache.see_job(Event::InitApply(job("kept", "1")));
        cache.see_job(Event::InitDone);
        assert_eq!(["kept", "lost", "late"].map(|name| cache.state(name)), [State::Queued, gone(), State::Queued]);
    }

    #[test]
    fn the_pod_of_an_earlier_job_of_the_same_name_is_not_taken_for_ours() {
        let mut cache = JobCache::default();
        cache.follow(&job("a", "new"));
        let pod = |uid| {
            let owner = json!({"apiVersion": "batch/v1", "kind": "Job", "name": "a", "uid": uid});
            let pod = json!({"metadata": {"ownerReferences": [owner]}, "status": {"phase": "Succeeded"}});
            Event::Apply(serde_json::from_value(pod).unwrap())
        };
        cache.see_pod(pod("old"));
        assert_eq!(cache.state("a"), State::Queued);
        cache.see_pod(pod("new"));
        assert_eq!(cache.state("a"), State::Ended);
    }
}
