//! Pools for the `pushes` protocol: sizing one, building it, and deciding on its slices.

pub(crate) mod adopt;
mod advisories;
mod build;
pub(crate) mod decisions;
mod eligibility;
mod extract;
mod freeze;
mod ordinary;
mod progress;
pub(crate) mod record;
pub(crate) mod rotation;
mod row;
pub(crate) mod runs;
pub(crate) mod size;
mod trace;

use sha2::{Digest, Sha256};

pub(crate) use self::build::{BuiltPool, PoolSpec, build};

/// A name's place in the seed's order. Unlike a shuffle, it doesn't depend on what else is drawn.
fn seeded_order(seed: u32, name: &str) -> String {
    hex::encode(Sha256::digest(format!("{seed} {name}")))
}
