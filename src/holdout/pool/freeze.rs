//! Divides the repositories into slices, and writes the pool, its private rows and its freeze record.

use camino::Utf8Path;
use serde::Serialize;
use serde_json::{Value, json};

use super::eligibility::Touched;
use super::row::Row;
use super::{PoolSpec, seeded_order};
use crate::error::{Error, Result};
use crate::keys::pool::{self, file};
use crate::store::write_atomically;

const VERSION: u32 = 1;
const HEADER: &str = "# Built and frozen by `sastmark pool build`. Never edit it: a correction is a new pool.\n";

#[derive(Serialize)]
struct File<'a> {
    schema_version: u32,
    status: &'static str,
    pool: &'a str,
    seed: u32,
    model_cutoff: Option<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    exploratory: Vec<String>,
    repository: Vec<Listed<'a>>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Listed<'a> {
    Row(&'a Row),
    Pointer { id: &'a str, private: bool, sha256: String, slice: u32 },
}

/// In turn, so that the slices are alike in size, in families and in advisories after the cut-off.
pub(super) fn assign_slices(rows: &mut [Row], spec: &PoolSpec) {
    rows.sort_by_cached_key(|row| (row.post_cutoff, row.family.clone(), seeded_order(spec.seed, &row.id)));
    rows.iter_mut().zip((1..=spec.slices).cycle()).for_each(|(row, slice)| row.slice = slice);
    rows.sort_by(|a, b| (a.slice, &a.id).cmp(&(b.slice, &b.id)));
}

/// Gives the freeze digest. The pool is written last, so a pool that exists is whole.
pub(super) fn write(rows: &[Row], spec: &PoolSpec, touched: &Touched, dropped: usize) -> Result<String> {
    let path = &spec.out;
    let text = |repository: Vec<Listed<'_>>| -> Result<String> {
        let file = File {
            schema_version: VERSION,
            status: "frozen",
            pool: file::name(path),
            seed: spec.seed,
            model_cutoff: spec.cutoff.as_deref(),
            exploratory: spec.exploratory(),
            repository,
        };
        Ok(HEADER.to_owned() + &toml::to_string(&file).map_err(Error::new)?)
    };
    let public = text(rows.iter().map(listed).collect())?;
    if rows.iter().any(Row::is_private) {
        let private = rows.iter().filter(|row| row.is_private()).map(Listed::Row);
        write_text(&file::private_path(path), &text(private.collect())?)?;
    }
    let digest = file::freeze_digest(&pool::parse(&public)?.0);
    let record = json!({
        "version": VERSION,
        "freeze_digest": digest,
        "dropped_count": dropped,
        "used_set_digest": touched.digest(),
        "source_counts": {
            "used_sources": spec.used.len(),
            "used_repositories": touched.addresses.len(),
            "used_unreached": touched.unreached.len(),
            "reserved_repositories": touched.reserved(),
        },
    });
    write_json(&file::freeze_record_path(path, Some(file::name(path))), &record)?;
    write_text(path, &public).map(|()| digest)
}

fn listed(row: &Row) -> Listed<'_> {
    match row.is_private() {
        true => Listed::Pointer { id: &row.id, private: true, sha256: row.pointer_digest(), slice: row.slice },
        false => Listed::Row(row),
    }
}

pub(super) fn write_text(path: &Utf8Path, text: &str) -> Result<()> {
    write_atomically(path, |out| out.write_all(text.as_bytes()))
}

pub(super) fn write_json(path: &Utf8Path, value: &Value) -> Result<()> {
    write_text(path, &format!("{value:#}\n"))
}
