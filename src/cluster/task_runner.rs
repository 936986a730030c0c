//! Takes one task to the cluster and brings its result bundle back: adopted if it is there, and once more if it dies.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use camino::{Utf8Path, Utf8PathBuf};

use super::backend::{self, Backend, Launch, State};
use super::objects::Objects;
use super::result_bundle;
use super::result_bundle::Outcome;
use super::retry::{CallError, retry_with_backoff};
use super::semaphore::Semaphore;
use super::settings::{ClusterSettings, LINK_MARGIN, TaskSpec};
use super::worker::{INPUT_SHA256, INPUT_URL, OUTAGE, RESULT_URL, TASK};
use crate::digest;
use crate::domain::redactor::Redactor;
use crate::domain::scan::Ending;
use crate::domain::words::counted;
use crate::error::{Error, Result};
use crate::lanes::LaneKind;
use crate::run::prepared::RunContext;
use crate::run::{Event, Observer};
use crate::store;

const ATTEMPTS: usize = 2;
const INPUT_SUFFIX: &str = ".parcel";
const RESULT_SUFFIX: &str = ".receipt";
/// Once room has been freed, the Job controller may take a minute to try again.
const BACKOFF: Duration = Duration::from_secs(60);
const RETRY_START: Duration = Duration::from_secs(1);
/// The same notice is not repeated within this time.
const NOTICE_INTERVAL: Duration = Duration::from_secs(60);

pub(super) struct TaskRequest<'a> {
    /// Cache key: tasks with equal keys give the same result.
    pub(super) key: &'a str,
    /// What notices call it.
    pub(super) label: &'a str,
    /// Hides a private repository's names in what a dying task says.
    pub(super) redactor: Option<&'a Redactor>,
    pub(super) spec: &'a TaskSpec,
    /// Where its report goes, and how large that may be.
    pub(super) report: (&'a Utf8Path, u64),
    /// Writes its input bundle into an empty folder, knowing why the earlier attempts died.
    pub(super) pack: &'a dyn Fn(&Utf8Path, &[String]) -> Result<Utf8PathBuf>,
}

#[derive(Debug)]
pub(super) struct TaskResult {
    /// The task that answered, and its answer.
    pub(super) answer: Option<(String, Outcome)>,
    pub(super) deaths: Vec<String>,
}

pub(super) struct TaskRunner<'a> {
    pub(super) settings: ClusterSettings,
    pub(super) run: String,
    backend: Box<dyn Backend>,
    objects: Objects,
    /// The tasks that an earlier dispatcher of this run left running, or with a result bundle.
    inherited: Mutex<BTreeSet<String>>,
    /// When a task of this run was last seen at work.
    last_work: Mutex<Option<Instant>>,
    said: Mutex<HashMap<String, Instant>>,
    packing: Semaphore,
    context: &'a RunContext,
    observer: &'a dyn Observer,
}

impl<'a> TaskRunner<'a> {
    pub(super) fn open(
        lane: LaneKind,
        settings: ClusterSettings,
        run: String,
        context: &'a RunContext,
        observer: &'a dyn Observer,
    ) -> Result<Self> {
        let (objects, backend) = (Objects::open(&settings)?, backend::open(lane, &settings, &run)?);
        let stem = stem(&settings, &run);
        let mut inherited = all_tasks(&*backend, &objects, &run, &stem)?;
        inherited
            .extend(objects.list(&stem)?.iter().filter_map(|name| name.strip_suffix(RESULT_SUFFIX)).map(str::to_owned));
        let (inherited, packing, (last_work, said)) = (inherited.into(), Semaphore::new(), Default::default());
        let runner = Self { settings, run, backend, objects, inherited, last_work, said, packing, context, observer };
        if let count @ 1.. = lock(&runner.inherited).len() {
            runner.notice(&format!("adopting {} that this run left in the cluster", counted(count, "task")));
        }
        Ok(runner)
    }

    pub(super) fn workers(&self) -> Result<Option<usize>> {
        self.with_retries(|| self.backend.workers())
    }

    /// Which attempt at a task an earlier dispatcher left.
    pub(super) fn inherited(&self, key: &str) -> Option<usize> {
        (1..=ATTEMPTS).rfind(|attempt| lock(&self.inherited).contains(&self.name(key, *attempt)))
    }

    /// `None` if the run was stopped. The task that answered stays until it is released.
    pub(super) fn run_task(&self, request: &TaskRequest) -> Result<Option<TaskResult>> {
        let first = self.inherited(request.key).unwrap_or(1);
        let mut deaths = vec!["it died before the run was resumed".to_owned(); first - 1];
        for attempt in first..=ATTEMPTS {
            let name = self.name(request.key, attempt);
            tracing::debug!("{}: attempt {attempt} is the task {name}", request.label);
            let outcome = match self.attempt(&name, request, &deaths) {
                Ok(Ok(outcome)) => return Ok(Some(TaskResult { answer: Some((name, outcome)), deaths })),
                Ok(Err(death)) => Ok(death),
                Err(error) => Err(error),
            };
            self.release(&name);
            if self.context.stop.reason().is_some() {
                return Ok(None);
            }
            let death = outcome
                .map(|death| request.redactor.map_or_else(|| death.clone(), |redactor| redactor.text(&death)))?;
            self.notice(&format!("{}: attempt {attempt} of {ATTEMPTS} died: {death}", request.label));
            deaths.push(death);
        }
        Ok(Some(TaskResult { answer: None, deaths }))
    }

    /// Removes a task and its objects. What stays is left to [`Self::sweep`].
    pub(super) fn release(&self, name: &str) {
        let _ = self.with_retries(|| self.backend.remove(name));
        for suffix in [RESULT_SUFFIX, INPUT_SUFFIX] {
            let _ = self.with_retries(|| self.objects.delete(&format!("{name}{suffix}")));
        }
    }

    /// Removes all that is left of a run.
    pub(super) fn sweep(&self, run: &str) {
        let stem = stem(&self.settings, run);
        let tasks = self.with_retries(|| {
            all_tasks(&*self.backend, &self.objects, run, &stem)?.iter().try_for_each(|it| self.backend.remove(it))
        });
        let objects = self.with_retries(|| self.objects.list(&stem)?.iter().try_for_each(|it| self.objects.delete(it)));
        if let Err(error) = tasks.and(objects) {
            self.notice(&format!("tasks or objects named {stem}* may be left, since {}", error.cause()));
        }
    }

    pub(super) fn notice(&self, text: &str) {
        let mut said = lock(&self.said);
        said.retain(|_, when| when.elapsed() < NOTICE_INTERVAL);
        if !said.contains_key(text) {
            said.insert(text.to_owned(), Instant::now());
            self.observer.tell(Event::Notice(text));
        }
    }

    /// The inner error says why the task died.
    fn attempt(&self, name: &str, request: &TaskRequest, deaths: &[String]) -> Result<Result<Outcome, String>> {
        let dir = self.context.scratch.new_dir()?;
        let (file, object) = (dir.path.join("receipt"), format!("{name}{RESULT_SUFFIX}"));
        let collect = || self.with_retries(|| self.objects.get(&object, &file));
        if !lock(&self.inherited).remove(name) {
            self.launch(name, request, deaths)?;
        }
        let (began, mut blocked) = (Instant::now(), None);
        let (has_result, death) = loop {
            self.check_stop()?;
            match self.with_retries(|| self.backend.state(name))? {
                State::Ended => break (collect()?, None),
                State::Unobserved if collect()? => break (true, None),
                State::Died(why) => break (collect()?, Some(why)),
                State::Impossible(why) => return Err(Error::new(why).hint("check the image in the cluster file")),
                _ if began.elapsed() > request.spec.deadline => {
                    break (collect()?, Some("it passed its deadline".into()));
                }
                State::Blocked(why) => self.wait_while_blocked(&why, *blocked.get_or_insert_with(Instant::now))?,
                State::Queued => {}
                State::Running | State::Unobserved => (blocked, *lock(&self.last_work)) = (None, Some(Instant::now())),
            }
        };
        if !has_result {
            return Ok(Err(death.unwrap_or_else(|| "it ended without a record".to_owned())));
        }
        *lock(&self.last_work) = Some(Instant::now());
        Ok(match (result_bundle::open(&file, name, request.key, request.report), death) {
            (Err(error), _) => {
                self.context.scratch.check_space().map(|()| Err(format!("its record was refused: {error}")))?
            }
            (Ok(Outcome::Broken(why)), _) => Err(why),
            // Where the kernel kills only the scanner, the worker lives to call that a crash.
            (Ok(Outcome::Scanned { record, .. }), Some(why)) if matches!(record.ending, Ending::Failed(_)) => Err(why),
            (Ok(outcome), _) => Ok(outcome),
        })
    }

    fn launch(&self, name: &str, request: &TaskRequest, deaths: &[String]) -> Result<()> {
        let input_bundle = format!("{name}{INPUT_SUFFIX}");
        let digest = self.packing.take(|| {
            self.check_stop()?;
            let dir = self.context.scratch.new_dir()?;
            let file = (request.pack)(&dir.path, deaths)?;
            self.with_retries(|| self.objects.put(&input_bundle, &file))?;
            store::sha256(&file)
        })?;
        let since = Instant::now();
        loop {
            // The deadline counts from the task's creation, time in the queue included, so the links outlive it.
            let lifetime = request.spec.deadline + LINK_MARGIN;
            let outage = (OUTAGE, self.settings.outage.0.as_secs().to_string());
            let from = (INPUT_URL, self.objects.link_to_get(&input_bundle, lifetime));
            let to = (RESULT_URL, self.objects.link_to_put(&format!("{name}{RESULT_SUFFIX}"), lifetime));
            let fetch = vec![from, (INPUT_SHA256, digest.clone()), outage.clone()];
            let upload = vec![to, (TASK, name.to_owned()), outage];
            let launch = Launch { name, run: &self.run, spec: request.spec, fetch, upload };
            let Some(why) = self.with_retries(|| self.backend.start(&launch))? else { return Ok(()) };
            self.wait_while_blocked(&why, since)?;
            std::thread::sleep(RETRY_START);
            self.check_stop()?;
        }
    }

    /// Names what keeps a task from starting. That is waited out only while others of the run work.
    fn wait_while_blocked(&self, why: &str, since: Instant) -> Result<()> {
        let (patience, last_work) = (self.settings.patience.0, *lock(&self.last_work));
        if since.elapsed() > patience && last_work.is_none_or(|it| it.elapsed() > patience.saturating_add(BACKOFF)) {
            return Err(Error::new(why).hint(format!(
                "fix this, then rerun with --resume; if it passes by itself in over {}, raise `patience` in the cluster file",
                humantime::format_duration(patience)
            )));
        }
        self.notice(&format!("waiting: {why}"));
        Ok(())
    }

    fn with_retries<T>(&self, call: impl FnMut() -> Result<T, CallError>) -> Result<T> {
        let warn = |error: &Error| self.notice(&format!("trying again: {}", error.cause()));
        retry_with_backoff(self.settings.outage.0, Some(&self.context.stop), warn, call)
    }

    fn check_stop(&self) -> Result<()> {
        self.context.stop.reason().map_or(Ok(()), |reason| Err(Error::new(reason)))
    }

    /// The same after a restart, so that a second copy can't be made.
    fn name(&self, key: &str, attempt: usize) -> String {
        format!("{}{:.12}-{attempt}", stem(&self.settings, &self.run), digest::of_json(&key))
    }
}

/// The backend's list may be cut short, but each task has its input in the store until it is released.
fn all_tasks(backend: &dyn Backend, objects: &Objects, run: &str, stem: &str) -> Result<BTreeSet<String>, CallError> {
    let mut tasks = BTreeSet::from_iter(backend.tasks(run, stem)?);
    for name in objects.list(stem)?.iter().filter_map(|object| object.strip_suffix(INPUT_SUFFIX)) {
        if !tasks.contains(name) && backend.has_unlisted(name)? {
            tasks.insert(name.to_owned());
        }
    }
    Ok(tasks)
}

/// What the names of a run's tasks and objects start with.
fn stem(settings: &ClusterSettings, run: &str) -> String {
    format!("{}{run}-", settings.name_prefix)
}

/// Tells this run's tasks from all others.
pub(super) fn new_run() -> Result<String> {
    let mut bytes = [0; 5];
    getrandom::fill(&mut bytes).map_err(|error| Error::new(format!("cannot get random bytes: {error}")))?;
    Ok(hex::encode(bytes))
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
