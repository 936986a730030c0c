//! Retries calls to a service that is briefly unavailable.

use std::time::{Duration, Instant};

use crate::error::Error;
use crate::lanes::stop::Stop;

const FIRST_PAUSE: Duration = Duration::from_millis(200);
const MAX_PAUSE: Duration = Duration::from_secs(3);

/// Why a call to the cluster or the store failed.
#[derive(Debug)]
pub(super) enum CallError {
    /// The same call may work later.
    Transient(Error),
    Permanent(Error),
}

impl From<Error> for CallError {
    fn from(error: Error) -> Self {
        Self::Permanent(error)
    }
}

impl From<CallError> for Error {
    fn from(problem: CallError) -> Self {
        let (CallError::Transient(error) | CallError::Permanent(error)) = problem;
        error
    }
}

/// Repeats a call until it works, fails for good, has failed for `longest`, or the run stops.
/// `warn` hears of the first failure that is waited out.
pub(super) fn retry_with_backoff<T>(
    longest: Duration,
    stop: Option<&Stop>,
    warn: impl Fn(&Error),
    mut call: impl FnMut() -> Result<T, CallError>,
) -> Result<T, Error> {
    let (mut since, mut pause) = (None, FIRST_PAUSE);
    loop {
        let error = match call() {
            Err(CallError::Transient(error)) => error,
            outcome => return Ok(outcome?),
        };
        if stop.is_some_and(|stop| stop.reason().is_some()) || since.is_some_and(|it: Instant| it.elapsed() > longest) {
            return Err(error);
        }
        if since.is_none() {
            warn(&error);
            since = Some(Instant::now());
        }
        std::thread::sleep(pause);
        pause = MAX_PAUSE.min(2 * pause);
    }
}

/// An error with its causes, which say far more than an HTTP client's own message.
pub(super) fn with_causes(error: &dyn std::error::Error) -> String {
    let mut text = error.to_string();
    for cause in std::iter::successors(error.source(), |cause| cause.source()).map(ToString::to_string) {
        if !text.contains(&cause) {
            text = format!("{text}: {cause}");
        }
    }
    text
}
