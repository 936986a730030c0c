//! The order of a run's scans. In a fixed order, a scanner could tell the vulnerable version by counting or by the clock.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use crate::domain::target::Target;
use crate::error::{Error, Result};

/// Shuffles the versions of each case. The cases stay in order, so that a run that is cut short has whole ones.
/// A pool's changes are all shuffled, since each repository lists its vulnerable one first.
pub(super) fn shuffle<'a, T>(scans: &mut [T], target_of: impl Fn(&T) -> &'a Target) -> Result<()> {
    // Not a seed of the suite's, which the scanner's author would know. No score depends on the order.
    let seed = getrandom::u64().map_err(|error| Error::new(format!("cannot get random numbers: {error}")))?;
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let belong_together = |one: &T, next: &T| {
        let (one, next) = (target_of(one), target_of(next));
        one.part.is_some() || (one.case.is_some() && one.case == next.case)
    };
    scans.chunk_by_mut(belong_together).for_each(|versions| versions.shuffle(&mut random));
    Ok(())
}
