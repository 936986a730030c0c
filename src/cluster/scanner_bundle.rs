//! What a task is sent of a scanner: its keys, and only those of its files that it names.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};

use crate::error::Result;
use crate::lanes::Hidden;
use crate::run::fingerprint;
use crate::run::prepared::PreparedScanner;
use crate::suite::scanner::RulePaths;
use crate::suite::scanner::ScannerFile;

/// The folder of an input bundle that stands for the scanner file's.
pub(super) const HERE: &str = "here";
const RULES: &str = "rules";

#[derive(Debug)]
pub(super) struct ScannerBundle {
    pub(super) file: ScannerFile,
    /// From each path in the input bundle to the file on this machine.
    pub(super) files: BTreeMap<Utf8PathBuf, Utf8PathBuf>,
}

impl ScannerBundle {
    /// The rest of the scanner file's folder stays behind, since it may hold credentials.
    pub(super) fn gather(prepared: &PreparedScanner, hidden: &Hidden) -> Result<Self> {
        let scanner = prepared.scanner();
        let mut bundle = Self { file: scanner.file.clone(), files: BTreeMap::new() };
        (bundle.file.files, bundle.file.read, bundle.file.pass_env) = Default::default();
        if let Some(rules) = &prepared.rules {
            bundle.add(
                &rules.dir.path.join(&rules.name),
                &Utf8Path::new(RULES).join(&rules.name),
                &Hidden::default(),
            )?;
            bundle.file.rules = Some(RulePaths::One(format!("{RULES}/{}", rules.name)));
        }
        let Some(home) = scanner.home.as_ref().filter(|home| *home != "/") else { return Ok(bundle) };

        let file = &mut bundle.file;
        let commands = file.command.iter_mut().chain(&mut file.steps).chain(&mut file.version).flatten();
        let mut named = Vec::new();
        for text in commands.chain(&mut file.args).chain(file.env.values_mut()) {
            if let Some(rest) = text.strip_prefix(home.as_str()).filter(|rest| rest.starts_with('/')) {
                *text = format!("{{here}}{rest}");
            }
            named.extend(text.split_once("{here}/").map(|(_, rest)| home.join(rest)));
        }
        let declared = scanner.file.files.iter().chain(&scanner.file.read).map(|path| scanner.path(path));
        for path in declared.chain(named).chain(prepared.resolved.commands.scripts.iter().cloned()) {
            let (Ok(within), Ok(real)) = (path.strip_prefix(home), path.canonicalize()) else { continue };
            let is_hidden = real.ancestors().take_while(|it| *it != home.as_std_path()).any(|it| hidden.is(it));
            if !is_hidden && !within.components().any(|part| part == camino::Utf8Component::ParentDir) {
                bundle.add(&path, &Utf8Path::new(HERE).join(within), hidden)?;
            }
        }
        Ok(bundle)
    }

    fn add(&mut self, root: &Utf8Path, to: &Utf8Path, hidden: &Hidden) -> Result<()> {
        for (file, within) in fingerprint::files(root, hidden)? {
            self.files.insert(to.join(within).components().collect(), file);
        }
        Ok(())
    }
}
