//! What a task is sent: an archive of its instructions, its scanner's files, and any code that it can't fetch.

use std::fs::{self, File};
use std::io::{self, BufWriter};
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use serde::{Deserialize, Serialize};

use super::scanner_bundle::ScannerBundle;
use crate::domain::Text;
use crate::domain::family::Family;
use crate::domain::source::SourceFacts;
use crate::domain::target::{Code, Part, Target, Transform};
use crate::error::{Error, Result};
use crate::run::replay;
use crate::run::scan::ScanJob;
use crate::source::Sources;
use crate::suite::scanner::ScannerFile;

/// Removed before the scanner starts.
pub(super) const FETCH_SPEC: &str = "order.json";
pub(super) const SCAN_SPEC: &str = "assignment.json";
const CODE: &str = "code";
const BASE: &str = "base";

/// For the `fetch` stage alone.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct FetchSpec {
    /// The worker must be of this version, since it holds the checks and the built-in scanners.
    pub(super) sastmark: String,
    pub(super) pins: Vec<Pin>,
}

/// Code that the task fetches.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Pin {
    pub(super) folder: String,
    pub(super) url: String,
    pub(super) commit: String,
    pub(super) include: Vec<String>,
    pub(super) exclude: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) transforms: Vec<Transform>,
    pub(super) digest: String,
}

/// For the `scan` stage, where the scanner can read it. It holds nothing that the scanner isn't told anyway.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct ScanSpec {
    /// Comes back in the result bundle.
    pub(super) key: String,
    pub(super) name: String,
    pub(super) origin: String,
    pub(super) file: ScannerFile,
    /// Absent in a probe, which asks for the scanner's version and scans its canary.
    pub(super) subject: Option<BlindTarget>,
}

/// A target, blinded.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct BlindTarget {
    pub(super) digest: String,
    pub(super) is_sole_target: bool,
    has_code: bool,
    family: Option<Family>,
    language: Option<String>,
    time_limit: Option<Duration>,
    brief: Option<serde_json::Value>,
    role: Option<Role>,
}

/// What a target is of a push.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Role {
    Side,
    Push { changed: Vec<Text> },
}

impl BlindTarget {
    /// The target whose code lies in an unpacked input bundle.
    pub(super) fn target(&self, input_bundle: &Utf8Path) -> Target {
        Target {
            code: if self.has_code { Code::Folder(input_bundle.join(CODE)) } else { Code::None },
            family: self.family.clone(),
            language: self.language.clone(),
            time_limit: self.time_limit,
            brief: self.brief.clone(),
            part: self.role.as_ref().map(|role| match role {
                Role::Side => Part::Side,
                Role::Push { changed } => Part::Push {
                    base: Code::Folder(input_bundle.join(BASE)),
                    changed: changed.clone(),
                    first_step: None,
                },
            }),
            ..Target::default()
        }
    }
}

/// An input bundle in the making.
pub(super) struct Packer<'a> {
    /// New and empty.
    folder: &'a Utf8Path,
    pins: Vec<Pin>,
    copies: Vec<&'static str>,
}

impl<'a> Packer<'a> {
    pub(super) fn new(folder: &'a Utf8Path) -> Self {
        Self { folder, pins: Vec::new(), copies: Vec::new() }
    }

    /// Adds a scan's code: a pin where `is_public` says that the task can fetch it, and else a blind copy.
    pub(super) fn subject(
        &mut self,
        scan: ScanJob,
        sources: &Sources,
        is_public: impl Fn(&str) -> bool,
    ) -> Result<BlindTarget> {
        let target = scan.target;
        let is_public = |url: &str| target.redactor.is_none() && is_public(url);
        let (digest, copied) = self.code(CODE, target, sources, &is_public)?;
        target.base().map(|base| self.code(BASE, &base, sources, &is_public)).transpose()?;
        let role =
            target.part.as_ref().map(|part| match (part, copied.and_then(|it| replay::own_files(target, &it))) {
                (Part::Side, _) => Role::Side,
                // A private repository's paths are redacted in the pool, and the redactor stays here.
                (_, Some(own)) => Role::Push { changed: own.files.into_iter().map(|file| file.path).collect() },
                (Part::Push { changed, .. }, None) => Role::Push { changed: changed.clone() },
            });
        Ok(BlindTarget {
            digest,
            role,
            is_sole_target: scan.is_sole_target,
            has_code: target.code != Code::None,
            family: target.family.clone().filter(|_| scan.prepared.is_hinted()),
            language: target.language.clone(),
            time_limit: target.time_limit,
            brief: target.brief.clone(),
        })
    }

    /// Gives the code's digest, and its facts if it was copied.
    fn code(
        &mut self,
        folder: &'static str,
        target: &Target,
        sources: &Sources,
        is_public: &impl Fn(&str) -> bool,
    ) -> Result<(String, Option<SourceFacts>)> {
        let Target { code, include, exclude, transforms, .. } = target.clone();
        match code {
            Code::Git { url, commit } if is_public(&url) => {
                let digest = sources.identity(target)?;
                self.pins.push(Pin {
                    folder: folder.into(),
                    url,
                    commit,
                    include,
                    exclude,
                    transforms,
                    digest: digest.clone(),
                });
                Ok((digest, None))
            }
            _ => {
                self.copies.push(folder);
                sources.export(target, &self.folder.join(folder)).map(|copy| (copy.digest, Some(copy.facts)))
            }
        }
    }

    /// Writes the archive, and gives its path.
    pub(super) fn finish(self, bundle: &ScannerBundle, scan_spec: &ScanSpec) -> Result<Utf8PathBuf> {
        let path = self.folder.join("parcel");
        let fetch_spec = FetchSpec { sastmark: env!("CARGO_PKG_VERSION").into(), pins: self.pins };
        let write = || -> io::Result<()> {
            let mut archive =
                tar::Builder::new(GzEncoder::new(BufWriter::new(File::create(&path)?), Compression::fast()));
            // Without times and owners, which could tell one pin from another.
            archive.mode(tar::HeaderMode::Deterministic);
            for (name, json) in
                [(FETCH_SPEC, serde_json::to_vec(&fetch_spec)?), (SCAN_SPEC, serde_json::to_vec(scan_spec)?)]
            {
                fs::write(self.folder.join(name), json)?;
                archive.append_path_with_name(self.folder.join(name), name)?;
            }
            bundle.files.iter().try_for_each(|(name, file)| archive.append_path_with_name(file, name))?;
            archive.follow_symlinks(false);
            self.copies.iter().try_for_each(|name| archive.append_dir_all(name, self.folder.join(name)))?;
            archive.into_inner()?.finish()?.into_inner().map(drop).map_err(io::IntoInnerError::into_error)
        };
        write().map_err(|error| Error::io("write", &path, error))?;
        Ok(path)
    }
}

pub(super) fn unpack(input_bundle: &Utf8Path, into: &Utf8Path) -> Result<()> {
    let unpacked = File::open(input_bundle).and_then(|file| tar::Archive::new(GzDecoder::new(file)).unpack(into));
    unpacked.map_err(|error| Error::io("unpack the input bundle in", into, super::retry::with_causes(&error)))
}

pub(super) fn read_json<T: serde::de::DeserializeOwned>(path: &Utf8Path) -> Result<T> {
    let bytes = fs::read(path).map_err(|error| Error::io("read", path, error))?;
    serde_json::from_slice(&bytes).map_err(|error| Error::json(&error).file(path))
}
