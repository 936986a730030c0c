//! The `kubernetes` lane: one Job for each task, from the user's kubeconfig.
//!
//! Objects are untyped, and only the parts that matter are parsed. The code for whole Pods and Jobs was a large part of
//! the program, and of its build time.

mod job;
mod job_cache;
mod permissions;
mod status;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use futures_util::StreamExt;
use k8s_openapi::api::batch::v1::Job;
use k8s_openapi::api::core::v1::{self, Node, NodeSpec, Pod, Toleration};
use kube::api::{ApiResource, DeleteParams, DynamicObject, ListParams, PostParams};
use kube::config::KubeConfigOptions;
use kube::runtime::watcher::{self, Event};
use kube::{Api, Client, Config};
use tokio::runtime::Runtime;

use self::job_cache::JobCache;
use super::backend::{Backend, Launch, State};
use super::retry::{CallError, with_causes};
use super::settings::ClusterSettings;
use crate::domain::words::counted;
use crate::error::{Error, Result};

const MAX_CALL: Duration = Duration::from_secs(30);
/// How long a task waits for news before it looks whether the run has stopped.
const POLL_INTERVAL: Duration = Duration::from_millis(500);
const REWATCH: Duration = Duration::from_secs(1);

pub(super) struct Kubernetes {
    client: Client,
    server: String,
    namespace: String,
    settings: ClusterSettings,
    cache: Arc<Mutex<JobCache>>,
    runtime: Runtime,
}

impl Kubernetes {
    pub(super) fn connect(settings: &ClusterSettings) -> Result<Self> {
        crate::tls::install_provider();
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build();
        let runtime = runtime.map_err(|error| Error::new(format!("cannot start threads: {error}")))?;
        let unusable = |error: &dyn std::error::Error| {
            Error::new(format!("the kubeconfig can't be used: {}", with_causes(error)))
                .hint("see that `kubectl version` works; KUBECONFIG names the file")
        };
        let options = KubeConfigOptions { context: settings.context.clone(), ..KubeConfigOptions::default() };
        let mut config = runtime.block_on(Config::from_kubeconfig(&options)).or_else(|error| {
            let is_in_a_pod = settings.context.is_none() && std::env::var_os("KUBECONFIG").is_none();
            is_in_a_pod.then(Config::incluster).and_then(Result::ok).ok_or_else(|| unusable(&error))
        })?;
        // Calls are repeated by `retry_with_backoff`, which tells the user.
        config.default_retry = false;
        let server = config.cluster_url.to_string().trim_end_matches('/').to_owned();
        let namespace = settings.namespace.clone().unwrap_or_else(|| config.default_namespace.clone());
        let client = runtime.block_on(async { Client::try_from(config) }).map_err(|error| unusable(&error))?;
        Ok(Self { client, server, namespace, settings: settings.clone(), cache: Arc::default(), runtime })
    }

    /// Connects, and watches the run's Jobs, their Pods, and the events that say why a Job has no Pod.
    pub(super) fn watching(settings: &ClusterSettings, run: &str) -> Result<Self> {
        let cluster = Self::connect(settings)?;
        cluster.permissions()?;
        let ours = watcher::Config::default().labels(&selector(run));
        cluster.watch("Jobs", &ApiResource::erase::<Job>(&()), ours.clone(), JobCache::see_job);
        cluster.watch("Pods", &ApiResource::erase::<Pod>(&()), ours, JobCache::see_pod);
        let refusals = watcher::Config::default().fields("involvedObject.kind=Job,reason=FailedCreate");
        let run = run.to_owned();
        let events = ApiResource::erase::<v1::Event>(&());
        cluster.watch("events", &events, refusals, move |cache, event| {
            cache.see_refusal(event, |name| name.contains(&run))
        });
        Ok(cluster)
    }

    pub(super) fn describe(&self) -> Result<String> {
        let version = self.call("ask for its version", self.client.apiserver_version())??.git_version;
        let nodes = self.workers()?.map_or("nodes that you may not list".to_owned(), |it| counted(it, "worker node"));
        Ok(format!("Kubernetes {version} at {}, with {nodes}", self.server))
    }

    fn watch(
        &self,
        kind: &'static str,
        resource: &ApiResource,
        config: watcher::Config,
        see: impl Fn(&mut JobCache, Event<DynamicObject>) + Send + 'static,
    ) {
        let (api, cache) = (self.api(resource), Arc::clone(&self.cache));
        self.runtime.spawn(async move {
            // A watch that resumes says nothing until there is news. A new one lists first, which shows that it works.
            loop {
                let mut events = std::pin::pin!(watcher::watcher(api.clone(), config.clone()));
                while let Some(event) = events.next().await {
                    let mut cache = lock(&cache);
                    match event {
                        Ok(event) => {
                            matches!(event, Event::InitDone).then(|| cache.failing_watches.remove(kind));
                            see(&mut cache, event);
                        }
                        Err(error) => {
                            let error = Error::new(format!("cannot watch the {kind}: {}", with_causes(&error)));
                            cache.failing_watches.entry(kind).or_insert((Instant::now(), error));
                            break;
                        }
                    }
                }
                tokio::time::sleep(REWATCH).await;
            }
        });
    }

    /// The inner error is the server's refusal, for callers that expect some.
    fn call<T>(
        &self,
        action: &str,
        call: impl Future<Output = kube::Result<T>>,
    ) -> Result<Result<T, Refusal>, CallError> {
        let away = |why: String| {
            let error = Error::new(format!("the API server at {} doesn't answer: {why}", self.server));
            Err(CallError::Transient(error.hint("see that `kubectl version` works")))
        };
        match self.runtime.block_on(async { tokio::time::timeout(MAX_CALL, call).await }) {
            Ok(Ok(answer)) => Ok(Ok(answer)),
            Ok(Err(kube::Error::Api(status))) if status.code >= 500 || status.code == 429 => away(status.message),
            Ok(Err(kube::Error::Api(status))) => Ok(Err(Refusal { action: action.to_owned(), status })),
            Ok(Err(error)) => away(with_causes(&error)),
            Err(_) => away("the call timed out".to_owned()),
        }
    }

    fn api(&self, resource: &ApiResource) -> Api<DynamicObject> {
        Api::namespaced_with(self.client.clone(), &self.namespace, resource)
    }

    fn jobs(&self) -> Api<DynamicObject> {
        self.api(&ApiResource::erase::<Job>(&()))
    }

    /// Whether our Pods may go to a node.
    fn is_worker(&self, node: &DynamicObject) -> bool {
        let spec: NodeSpec = part(node, "spec").unwrap_or_default();
        let labels = node.metadata.labels.clone().unwrap_or_default();
        let is_tolerated = |key: &str| {
            self.settings.tolerations.iter().any(|it: &Toleration| it.key.as_deref().is_none_or(|own| own == key))
        };
        spec.unschedulable != Some(true)
            && self.settings.node_selector.iter().all(|(name, value)| labels.get(name) == Some(value))
            && spec.taints.iter().flatten().all(|it| it.effect == "PreferNoSchedule" || is_tolerated(&it.key))
    }
}

impl Backend for Kubernetes {
    fn workers(&self) -> Result<Option<usize>, CallError> {
        let nodes = Api::<DynamicObject>::all_with(self.client.clone(), &ApiResource::erase::<Node>(&()));
        match self.call("list nodes", nodes.list(&ListParams::default()))? {
            Err(refusal) if refusal.status.is_forbidden() => Ok(None),
            nodes => Ok(Some(nodes?.iter().filter(|node| self.is_worker(node)).count())),
        }
    }

    fn tasks(&self, run: &str, stem: &str) -> Result<Vec<String>, CallError> {
        let jobs = self.call("list Jobs", self.jobs().list(&ListParams::default().labels(&selector(run))))??;
        let mut cache = lock(&self.cache);
        jobs.iter().for_each(|job| cache.follow(job));
        Ok(jobs.into_iter().filter_map(|job| job.metadata.name).filter(|name| name.starts_with(stem)).collect())
    }

    fn start(&self, launch: &Launch) -> Result<Option<String>, CallError> {
        let job = serde_json::from_value(job::manifest(launch, &self.settings)).map_err(Error::new)?;
        match self.call("create a Job", self.jobs().create(&PostParams::default(), &job))? {
            // An earlier call went through, and its answer was lost.
            Err(refusal) if refusal.status.is_already_exists() => self.tasks(launch.run, launch.name).map(|_| None),
            Err(Refusal { status, .. }) if status.message.contains("quota") => {
                Ok(Some(format!("a Job can't be created: {}", job_cache::without_name(&status.message))))
            }
            created => {
                lock(&self.cache).follow(&created?);
                Ok(None)
            }
        }
    }

    fn state(&self, name: &str) -> Result<State, CallError> {
        let before = lock(&self.cache).state(name);
        if matches!(before, State::Queued | State::Blocked(_) | State::Running) {
            std::thread::park_timeout(POLL_INTERVAL);
        }
        let mut cache = lock(&self.cache);
        // A watch also ends when the server has forgotten its place, and that is no outage.
        match cache.failing_watches.values().find(|(since, _)| since.elapsed() > 3 * REWATCH) {
            Some((_, error)) => Err(CallError::Transient(error.clone())),
            None => Ok(cache.state(name)),
        }
    }

    fn remove(&self, name: &str) -> Result<(), CallError> {
        lock(&self.cache).forget(name);
        match self.call("delete a Job", self.jobs().delete(name, &DeleteParams::background()))? {
            Err(refusal) if !refusal.status.is_not_found() => Err(refusal.into()),
            _ => Ok(()),
        }
    }
}

struct Refusal {
    action: String,
    status: Box<kube::core::Status>,
}

impl From<Refusal> for Error {
    fn from(Refusal { action, status }: Refusal) -> Self {
        let error = Error::new(format!("the cluster refused to {action}: {}", status.message));
        match status.code {
            401 => error.hint("the kubeconfig's credentials are wrong or have expired"),
            403 | 404 => error.hint("deploy/rbac.yaml makes the namespace and grants all that is needed"),
            _ => error.hint("check the cluster file"),
        }
    }
}

impl From<Refusal> for CallError {
    /// An API server that has just started denies all until it has read the roles, and a quota's count may be contended.
    fn from(refusal: Refusal) -> Self {
        let is_transient = refusal.status.is_conflict() || refusal.status.message.contains(" cannot ");
        if is_transient { Self::Transient(refusal.into()) } else { Self::Permanent(refusal.into()) }
    }
}

/// The object's `spec` or `status`. The API server has checked it against its schema.
fn part<T: serde::de::DeserializeOwned>(object: &DynamicObject, name: &str) -> Option<T> {
    T::deserialize(object.data.get(name)?).ok()
}

fn selector(run: &str) -> String {
    format!("{}={run}", job::RUN_LABEL)
}

fn lock(cache: &Mutex<JobCache>) -> MutexGuard<'_, JobCache> {
    cache.lock().unwrap_or_else(PoisonError::into_inner)
}
