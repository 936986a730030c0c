//! One run's objects in the S3 store. Only this side holds the credentials.

use std::time::Duration;

use camino::Utf8Path;
use rusty_s3::actions::ListObjectsV2;
use rusty_s3::{Bucket, Credentials, S3Action, UrlStyle};

use super::link::Links;
use super::retry::CallError;
use super::settings::ClusterSettings;
use crate::error::{Error, Result};

/// For a link that is used at once. It allows for clocks that differ.
const SHORT_LIFETIME: Duration = Duration::from_secs(900);

pub(super) struct Objects {
    bucket: Bucket,
    /// The same bucket as tasks reach it. A signature covers the host.
    task_bucket: Bucket,
    credentials: Credentials,
    prefix: String,
    links: Links,
}

impl Objects {
    pub(super) fn open(settings: &ClusterSettings) -> Result<Self> {
        let store = &settings.store;
        let bucket = |endpoint: &str| {
            let invalid =
                |cause: String| settings.error("store", cause).hint("write it as https://HOST or http://HOST:PORT");
            let url = url::Url::parse(endpoint).map_err(|error| invalid(format!("an endpoint is no URL: {error}")))?;
            if !url.username().is_empty() || url.password().is_some() {
                return Err(invalid("an endpoint holds a credential, which would enter the cluster".to_owned()));
            }
            let style = if store.virtual_host { UrlStyle::VirtualHost } else { UrlStyle::Path };
            Bucket::new(url, style, store.bucket.clone(), store.region.clone().unwrap_or("us-east-1".into()))
                .map_err(|error| invalid(format!("an endpoint can't be used: {error}")))
        };
        let prefix = store.prefix.as_deref().unwrap_or("sastmark").trim_matches('/');
        Ok(Self {
            bucket: bucket(&store.endpoint)?,
            task_bucket: bucket(store.task_endpoint.as_ref().unwrap_or(&store.endpoint))?,
            credentials: Credentials::from_env().ok_or_else(|| {
                Error::new("there are no credentials for the store")
                    .hint("set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY; they stay on this machine")
            })?,
            prefix: if prefix.is_empty() { String::new() } else { format!("{prefix}/") },
            links: Links::new()?,
        })
    }

    pub(super) fn put(&self, name: &str, file: &Utf8Path) -> Result<(), CallError> {
        self.links.upload(
            self.bucket.put_object(Some(&self.credentials), &self.key(name)).sign(SHORT_LIFETIME).as_str(),
            file,
        )
    }

    /// Whether there was such an object.
    pub(super) fn get(&self, name: &str, file: &Utf8Path) -> Result<bool, CallError> {
        self.links.download(
            self.bucket.get_object(Some(&self.credentials), &self.key(name)).sign(SHORT_LIFETIME).as_str(),
            file,
        )
    }

    pub(super) fn delete(&self, name: &str) -> Result<(), CallError> {
        self.links
            .delete(self.bucket.delete_object(Some(&self.credentials), &self.key(name)).sign(SHORT_LIFETIME).as_str())
    }

    /// The names that start with `stem`.
    pub(super) fn list(&self, stem: &str) -> Result<Vec<String>, CallError> {
        let (mut names, mut action) = (Vec::new(), self.bucket.list_objects_v2(Some(&self.credentials)));
        action.with_prefix(self.key(stem));
        loop {
            let text = self.links.text(action.sign(SHORT_LIFETIME).as_str())?;
            let page = ListObjectsV2::parse_response(&text.ok_or_else(|| Error::new("the store has no such bucket"))?)
                .map_err(|error| Error::new(format!("the store's answer is no S3 listing: {error}")))?;
            let own = page.contents.iter().filter_map(|object| object.key.strip_prefix(&self.prefix));
            names.extend(own.filter(|name| name.starts_with(stem)).map(str::to_owned));
            match page.next_continuation_token {
                Some(token) => action.with_continuation_token(token),
                None => return Ok(names),
            }
        }
    }

    /// Lets a task read one object.
    pub(super) fn link_to_get(&self, name: &str, lifetime: Duration) -> String {
        self.task_bucket.get_object(Some(&self.credentials), &self.key(name)).sign(lifetime).into()
    }

    /// Lets a task write one object.
    pub(super) fn link_to_put(&self, name: &str, lifetime: Duration) -> String {
        self.task_bucket.put_object(Some(&self.credentials), &self.key(name)).sign(lifetime).into()
    }

    fn key(&self, name: &str) -> String {
        format!("{}{name}", self.prefix)
    }
}
