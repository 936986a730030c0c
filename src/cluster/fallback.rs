//! The lane on this machine that takes a scan whose tasks died.

use super::settings::Fallback;
use crate::error::Error;
use crate::lanes::LaneKind;
use crate::run::checks::ScanFailure;
use crate::run::prepared::{PreparedScanner, ResolvedScanner, RunContext};
use crate::run::probe;

/// The same scanner on this machine, if it is here, is of the same version and flags its canary.
pub(super) fn prepare(
    remote: &PreparedScanner,
    fallback: Fallback,
    context: &RunContext,
) -> Result<PreparedScanner, ScanFailure> {
    let mut scanner = remote.scanner().clone();
    let lane = match fallback {
        Fallback::None => return Err("`fallback` is \"none\"".to_owned()),
        Fallback::Auto => None,
        Fallback::Local => Some(LaneKind::Local),
        Fallback::Sandbox => Some(LaneKind::Sandbox),
        Fallback::Docker => {
            scanner.file.image.get_or_insert_with(|| remote.installation.clone());
            Some(LaneKind::Docker)
        }
    };
    let plain = |error: Error| error.split_hint().0;
    let mut here = probe::prepare(ResolvedScanner::new(scanner, lane).map_err(plain)?, context).map_err(plain)?;
    if here.version != remote.version {
        let [here, there] = [&here, remote].map(|it| it.version.as_deref().unwrap_or("unknown"));
        return Err(format!("this machine has version {here} of the scanner, and the cluster has {there}"));
    }
    here.digest.clone_from(&remote.digest);
    probe::canary(&here, context).map_err(plain)?.map_or(Ok(here), Err)
}
