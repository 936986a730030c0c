//! What the user declares: suites and scanners.

mod annotations;
pub(crate) mod builtin;
pub(crate) mod code;
mod declared;
pub(crate) mod file;
pub(crate) mod freeze;
mod narrow;
mod pool;
pub(crate) mod repositories;
pub(crate) mod review;
pub(crate) mod scanner;
pub(crate) mod survey;
mod targets;

use camino::Utf8PathBuf;
use sha2::{Digest, Sha256};

pub(crate) use self::declared::Declared;
use crate::domain::analysis::AnalysisMode;
use crate::domain::arm::PushSettings;
use crate::domain::hints::HintRemoval;
use crate::domain::scan::Setup;
use crate::domain::settings::Matching;
use crate::domain::table_options::TableOptions;
use crate::domain::target::{Code, Target, Transform};
use crate::domain::words::counted;
use crate::error::{Error, Result};

/// What the command line asks for.
#[derive(Debug, Clone, Default)]
pub(crate) struct Request {
    /// A suite file, a folder that holds one, a key, or a built-in suite's name.
    pub(crate) suite: Option<String>,
    pub(crate) source: Option<Utf8PathBuf>,
    /// The suite is a folder, whose own comments are the key.
    pub(crate) annotations: bool,
    /// Globs; a case that matches any of them is kept.
    pub(crate) only: Vec<String>,
    /// In place of the suite file's.
    pub(crate) repeats: Option<u32>,
    pub(crate) no_hints: bool,
    /// For reports made elsewhere: a scanner's name, or none for all, and the last day of its model's training data.
    pub(crate) training_cutoffs: Vec<(Option<String>, jiff::civil::Date)>,
    /// How many of those cases to draw.
    pub(crate) subset: Option<std::num::NonZeroUsize>,
    pub(crate) matching: Matching,
    pub(crate) pushes: PushSettings,
    pub(crate) table_options: TableOptions,
    /// Rule tables, beside those of the suite file.
    pub(crate) tables: Vec<Utf8PathBuf>,
    pub(crate) analysis: Option<AnalysisMode>,
    /// The names of the metrics that a user of the library adds, which gates may then name.
    pub(crate) callback_metrics: Vec<String>,
    /// The folder that the result will go to. Verdicts that it holds count.
    pub(crate) run_folder: Option<Utf8PathBuf>,
}

/// A suite, loaded and checked: everything that a run needs but the scanners.
#[derive(Debug)]
pub(crate) struct Suite {
    pub(crate) setup: Setup,
    /// The key's file or folder.
    pub(crate) key: Utf8PathBuf,
    /// Other files that the key or the settings need.
    pub(crate) companions: Vec<Utf8PathBuf>,
    pub(crate) targets: Vec<Target>,
    /// Preset names or paths of scanner files, for a run that names none.
    pub(crate) scanners: Vec<String>,
    pub(crate) repeats: u32,
    /// Covers the key, the settings and the pins, but not the files of a source folder.
    pub(crate) digest: String,
    /// The suite as it was declared. It also keeps a built-in suite's files alive.
    pub(crate) declared: Declared,
}

impl Suite {
    pub(crate) fn load(request: &Request) -> Result<Self> {
        let mut declared = Declared::load(request)?;
        pool::check_code(&declared, request)?;
        let mut targets = declared.key.answers.outline().targets();
        let secrets: Vec<Utf8PathBuf> = declared
            .key
            .files
            .iter()
            .chain([&declared.key_path])
            .chain(&declared.companions)
            .chain(&declared.path)
            .cloned()
            .collect();
        let key_folder = if declared.key_path.is_dir() {
            declared.key_path.clone()
        } else {
            declared::folder_of(&declared.key_path)
        };
        let placement = targets::Placement {
            source: &declared.file.source,
            given: request.source.as_deref(),
            root: &declared.root,
            key_folder: &key_folder,
            secrets: &secrets,
        };
        placement.place(&mut targets)?;
        for target in targets.iter_mut().filter(|target| declared.key.answers.annotations(&target.id).is_some()) {
            target.transforms.insert(0, Transform::RemoveAnnotations);
        }
        if let Some(only) = &declared.setup.only {
            let mut answers = declared.key.answers.clone();
            answers.narrow(only)?;
            let kept: std::collections::BTreeSet<String> =
                answers.outline().targets().into_iter().map(|target| target.id).collect();
            targets.retain(|target| kept.contains(&target.id));
            for target in &mut targets {
                target.transforms.extend(narrow::without_other_cases(&answers, &target.id));
            }
        }
        if request.no_hints || declared.file.no_hints {
            remove_hints(&mut declared, &mut targets);
        }
        let beside_the_suite = |scanner: &String| {
            let file = declared.root.join(scanner);
            if file.is_file() { file.into_string() } else { scanner.clone() }
        };
        let repeats = request.repeats.or(declared.file.repeats.map(std::num::NonZeroU32::get)).unwrap_or(1);
        Ok(Self {
            digest: digest(&declared, &targets, repeats)?,
            setup: Setup { fast: declared.file.fast, ..declared.setup.clone() },
            key: declared.key_path.clone(),
            companions: declared.companions.clone(),
            targets,
            scanners: declared.file.scanners.iter().map(beside_the_suite).collect(),
            repeats,
            declared,
        })
    }
}

fn remove_hints(declared: &mut Declared, targets: &mut [Target]) {
    let (count, words) = (counted(targets.len(), "target"), counted(declared.file.hint_words.len(), "word"));
    tracing::debug!("--no-hints: taking comments, documents, tests and {words} out of {count}");
    for target in targets {
        let removal = HintRemoval::new(&declared.file.hint_words, &declared.key.answers, target);
        target.transforms.push(Transform::NoHints(removal));
    }
    declared.setup.no_hints = true;
    let words = if declared.file.hint_words.is_empty() { "" } else { ", and the suite's giveaway words were replaced" };
    declared.setup.notes.push(format!("Scanned without hints: the copies had no comments, documents or tests{words}."));
}

fn digest(declared: &Declared, targets: &[Target], repeats: u32) -> Result<String> {
    let pin = |target: &Target| {
        let code = match &target.code {
            Code::None => "none".to_owned(),
            Code::Folder(_) => "folder".to_owned(),
            Code::Git { url, commit } => format!("{url} {commit}"),
            Code::Release { sha256, .. } => sha256.clone(),
        };
        serde_json::json!([target.id, code, target.include, target.exclude])
    };
    let pins: Vec<_> = targets.iter().map(pin).collect();
    let setup = &declared.setup;
    let mut digest = Sha256::new();
    digest.update(serde_json::json!([declared.key.sha256, setup.settings, setup.only, pins, repeats]).to_string());
    for file in &declared.companions {
        digest.update(std::fs::read(file).map_err(|error| Error::io("read", file, error))?);
    }
    Ok(hex::encode(digest.finalize()))
}
