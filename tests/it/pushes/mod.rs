//! The `pushes` protocol, on repositories that the tests build.

mod arms;
mod fast;
mod joined;
mod metric;
mod pool_file;
mod repeats;
mod replay;
pub(crate) mod rig;
