//! What each side must scan, cut into units that are kept from one edit to the next.
//!
//! A unit is a whole scan, or for Semgrep one rule's part of it, since its rules don't affect each other.

use std::collections::BTreeSet;

use sha2::{Digest, Sha256};

use crate::compare::diff::result::RuleEdit;
use crate::digest;
use crate::domain::Text;
use crate::domain::target::Target;
use crate::error::Result;
use crate::run::direct::DirectRun;
use crate::run::prepared::PreparedScanner;
use crate::scanners::semgrep::{self, NamedRules, RulePack};
use crate::source::RuleTests;
use crate::suite::scanner::Scanner;

/// The tests, or one target.
pub(super) struct Input<'a> {
    pub(super) target: Target,
    pub(super) tests: Option<&'a RuleTests>,
    /// Or why the code can't be had.
    pub(super) identity: Result<String, String>,
}

/// The base's scanner, or the working tree's.
pub(super) struct ScannerSide {
    pub(super) name: String,
    /// Without any rule, where `rules` has them.
    pub(super) prepared: PreparedScanner,
    /// `None` for a scanner whose scans can't be kept.
    identity: Option<String>,
    /// For Semgrep, whose rules can be run one by one.
    pub(super) rules: Option<NamedRules>,
    /// The same, as they are run on the tests.
    rules_for_tests: Option<NamedRules>,
    /// The rules in which the sides differ, where nothing else does. The others need not run on real code.
    pub(super) changed_only: Option<BTreeSet<String>>,
    /// Its scans of real code share starts of the scanner.
    pub(super) is_fast: bool,
}

pub(super) struct Unit<'a> {
    /// What its findings are kept under.
    pub(super) key: Option<String>,
    /// Its rule's name and definitions; `None` for a whole scan.
    pub(super) rule: Option<(&'a str, &'a [serde_json::Value])>,
    /// The test files that its rule is run on; empty for all of the code.
    pub(super) files: Vec<&'a Text>,
}

impl ScannerSide {
    pub(super) fn both(run: &DirectRun, scanners: [Scanner; 2], names: [&str; 2], commit: &str) -> Result<[Self; 2]> {
        let [base, head] = scanners;
        let mut packs = [None, None];
        if [&base, &head].into_iter().all(runs_rules_apart) {
            // The working tree's first, so that an error in both is shown where it can be fixed.
            packs[1] = Some(RulePack::read(&run.rule_files(&head)?)?);
            packs[0] = Some(RulePack::read(&run.rule_files(&base)?)?);
        }
        // A rule keeps its name across the change, even if only one side has another with its id.
        let shared = packs.iter().flatten().flat_map(RulePack::shared_ids).collect();
        let [old_rules, new_rules] = packs.map(|pack| pack.map(|pack| pack.named(&shared)));
        let mut sides = [
            Self::new(run, base, names[0], old_rules, Some(commit))?,
            Self::new(run, head, names[1], new_rules, None)?,
        ];
        let is_same_scanner =
            sides[0].identity == sides[1].identity && sides[0].skipped_rules() == sides[1].skipped_rules();
        if sides[0].rules.is_some() && is_same_scanner {
            let changed: BTreeSet<String> = rule_edits(&sides).into_iter().map(|(name, _)| name).collect();
            sides.iter_mut().for_each(|side| side.changed_only = Some(changed.clone()));
        }
        Ok(sides)
    }

    fn new(
        run: &DirectRun,
        mut scanner: Scanner,
        name: &str,
        rules: Option<NamedRules>,
        commit: Option<&str>,
    ) -> Result<Self> {
        scanner.file.rules.take_if(|_| rules.is_some());
        let prepared = run.prepare(&scanner, None)?;
        let identity =
            if rules.is_some() { Some(prepared.identity()) } else { DirectRun::lasting_identity(&prepared, commit) };
        let rules_for_tests = rules.clone().map(semgrep::for_tests);
        Ok(Self {
            name: name.to_owned(),
            prepared,
            identity,
            rules,
            rules_for_tests,
            changed_only: None,
            is_fast: false,
        })
    }

    pub(super) fn skipped_rules(&self) -> &BTreeSet<String> {
        &self.prepared.scanner().file.skip_rules
    }

    pub(super) fn units<'a>(&'a self, input: &Input<'a>, code: &str) -> Vec<Unit<'a>> {
        let key = |rest: serde_json::Value| {
            self.identity.as_ref().map(|own| digest::of_json(&("scan", own, self.is_fast, rest)))
        };
        match (input.tests.zip(self.rules_for_tests.as_ref()), &self.rules) {
            (Some((tests, rules)), _) => {
                let unit = |(name, definitions): (&'a String, &'a Vec<_>)| {
                    let tested = tests.annotations.0.iter().filter(|(path, file)| file.tests(path, name));
                    let files: Vec<&Text> = tested.map(|(path, _)| path).collect();
                    let contents = files.iter().map(|path| (path, hex::encode(Sha256::digest(&tests.contents[*path]))));
                    let key = key(serde_json::json!([definitions, Vec::from_iter(contents)]));
                    Unit { key, rule: Some((name.as_str(), definitions.as_slice())), files }
                };
                rules.iter().map(unit).filter(|unit| !unit.files.is_empty()).collect()
            }
            (None, Some(rules)) => {
                let is_needed = |name: &str| self.changed_only.as_ref().is_none_or(|changed| changed.contains(name));
                let unit = |(name, definitions): (&'a String, &'a Vec<_>)| Unit {
                    key: key(serde_json::json!([definitions, code])),
                    rule: Some((name.as_str(), definitions.as_slice())),
                    files: Vec::new(),
                };
                rules.iter().filter(|(name, _)| is_needed(name)).map(unit).collect()
            }
            (None, None) => vec![Unit { key: key(code.into()), rule: None, files: Vec::new() }],
        }
    }
}

/// By the rules' names. Empty unless both sides' rules can be read.
pub(super) fn rule_edits(sides: &[ScannerSide; 2]) -> Vec<(String, RuleEdit)> {
    let (Some(old), Some(new)) = (&sides[0].rules, &sides[1].rules) else { return Vec::new() };
    let edit = |name: &String| match (old.get(name), new.get(name)) {
        (None, _) => Some(RuleEdit::Added),
        (_, None) => Some(RuleEdit::Deleted),
        (old, new) => (old != new).then_some(RuleEdit::Edited),
    };
    let names = BTreeSet::from_iter(old.keys().chain(new.keys()));
    names.into_iter().filter_map(|name| Some((name.clone(), edit(name)?))).collect()
}

/// Whether a scan with some of the rules gives exactly their part of the whole scan, under the rules' own ids.
fn runs_rules_apart(scanner: &Scanner) -> bool {
    let (file, arguments) = (&scanner.file, scanner.steps().concat());
    let configs = arguments.iter().filter(|it| it.starts_with("--config") || matches!(it.as_str(), "-c" | "-f"));
    semgrep::takes_rules(scanner)
        && configs.count() == 1
        && arguments.iter().any(|argument| argument == "--no-rewrite-rule-ids")
        && file.canary.as_ref().is_none_or(|canary| canary.rules.is_some())
        && !file.network
        && file.read.is_empty()
}
