//! `sastmark diff`, and rule tests as a key.

mod annotations;
mod base;
mod comment;
mod forges;
mod reports;
pub(crate) mod rig;
mod runs;
mod semgrep;
