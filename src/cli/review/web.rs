//! `sastmark review --web`.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use signal_hook::consts::{SIGINT, SIGTERM};

use crate::cli::show;
use crate::domain::review::Judge;
use crate::error::{Error, Result};
use crate::review::{Review, ReviewServer};
use crate::view::progress::status_line;

/// Serves the review until the page's Finish button or Ctrl-C ends it.
pub(super) fn serve(review: Review, judge: Judge, port: u16) -> Result<()> {
    let stop = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register(signal, stop.clone())
            .map_err(|error| Error::new(format!("cannot listen for signals: {error}")))?;
    }
    let server = ReviewServer::bind(review, judge, port, stop)?;
    status_line::clear();
    show::say(&format!("open {}", server.address()));
    show::say("Each verdict is saved at once. Finish in the page, or Ctrl-C here, writes the result.");
    server.serve()
}
