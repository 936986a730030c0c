//! The run folder: plain files that hold everything needed to score a run again.
//!
//! It also has the one way to write a file atomically, and to append to a JSON Lines file.

mod calls;
mod files;
mod folder;
mod import;
mod layout;
mod lines;
mod manifest;
mod match_checks;
mod memo;
mod read;
mod record;
mod seal;
mod sources;
mod spend;

pub(crate) use calls::{Call, Endpoint, Recorder, calls};
pub(crate) use files::{create_atomically, sha256, write_atomically};
pub(crate) use folder::{RunFolder, Writer};
pub(crate) use import::{import, import_into};
pub(crate) use layout::{ScanId, is_run_folder};
pub(crate) use lines::{append_lines, read_lines};
pub(crate) use manifest::{Manifest, StoredScanner};
pub(crate) use match_checks::MatchCheck;
pub(crate) use memo::Memo;
pub(crate) use read::{intact_scan, manifest, open, record, source};
pub(crate) use record::{Dispatched, Execution, ScanRecord};
pub(crate) use seal::{altered_files, open_checked};
pub(crate) use spend::{
    Ceiling, Journal, JournalEntry, SMOKE_TEST, SpendAccount, charges, check_journals, spend_by_model, usd_spent,
};
