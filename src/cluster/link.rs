//! Requests through presigned links. No message shows a link, since messages are kept.

use std::fs::File;
use std::time::Duration;

use camino::Utf8Path;
use reqwest::StatusCode;
use reqwest::blocking::{Client, RequestBuilder, Response};

use super::retry::{CallError, with_causes};
use crate::error::{Error, Result};

const IDLE_TIMEOUT: Duration = Duration::from_secs(60);
/// An upload that is slower than this, in bytes a second, has stalled.
const MIN_UPLOAD_SPEED: u64 = 50_000;

#[derive(Debug)]
pub(super) struct Links(Client);

impl Links {
    pub(super) fn new() -> Result<Self> {
        crate::tls::install_provider();
        let client = Client::builder().connect_timeout(Duration::from_secs(10)).timeout(IDLE_TIMEOUT).build();
        client.map(Self).map_err(|error| Error::new(format!("cannot set up HTTPS: {}", with_causes(&error))))
    }

    pub(super) fn upload(&self, link: &str, path: &Utf8Path) -> Result<(), CallError> {
        let file = File::open(path).map_err(|error| Error::io("read", path, error))?;
        let bytes = file.metadata().map_or(0, |metadata| metadata.len());
        let request = self.0.put(link).timeout(IDLE_TIMEOUT + Duration::from_secs(bytes / MIN_UPLOAD_SPEED)).body(file);
        send(request)?.map(drop).ok_or_else(|| Error::new("the store has no such bucket").into())
    }

    /// Whether there was such an object.
    pub(super) fn download(&self, link: &str, path: &Utf8Path) -> Result<bool, CallError> {
        let Some(mut response) = send(self.0.get(link))? else { return Ok(false) };
        let mut file = File::create(path).map_err(|error| Error::io("write", path, error))?;
        response.copy_to(&mut file).map_err(unreachable)?;
        Ok(true)
    }

    pub(super) fn text(&self, link: &str) -> Result<Option<String>, CallError> {
        send(self.0.get(link))?.map(|response| response.text().map_err(unreachable)).transpose()
    }

    pub(super) fn delete(&self, link: &str) -> Result<(), CallError> {
        send(self.0.delete(link)).map(drop)
    }
}

/// `None` where there is no such object.
fn send(request: RequestBuilder) -> Result<Option<Response>, CallError> {
    let response = request.send().map_err(unreachable)?;
    let status = response.status();
    if status.is_success() {
        return Ok(Some(response));
    }
    let body = response.text().unwrap_or_default();
    let code = body.split_once("<Code>").and_then(|(_, rest)| rest.split_once('<')).map_or("", |(code, _)| code);
    let error = Error::new(format!("the store answered {status} {code:.60}").trim_end());
    match status {
        StatusCode::NOT_FOUND if code != "NoSuchBucket" => Ok(None),
        _ if status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS || code == "RequestTimeout" => {
            Err(CallError::Transient(error))
        }
        _ => Err(error.hint("check the [store] of the cluster file, the credentials and this machine's clock").into()),
    }
}

fn unreachable(error: reqwest::Error) -> CallError {
    CallError::Transient(Error::new(format!("the store can't be reached: {}", with_causes(&error.without_url()))))
}
