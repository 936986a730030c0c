//! What every scanner of a run is measured on: the key, the rule and the source facts.

use std::collections::BTreeMap;

use camino::Utf8PathBuf;

use super::key_paths;
use crate::domain::family::Families;
use crate::domain::key::Key;
use crate::domain::paths::Resolver;
use crate::domain::pool::Pool;
use crate::domain::review::Judgement;
use crate::domain::rule::Rule;
use crate::domain::scan::{ScannerProfile, ScoringInput};
use crate::domain::scorecard::{KeySummary, Notice, SCHEMA, ScannerScore, Scorecard};
use crate::error::Result;
use crate::input::table::holds_workbook;
use crate::reports::tables::Tables;
use crate::score::custom::Callback;
use crate::score::{self, Context, ScopeTest};
use crate::suite::{freeze, review};

pub(crate) struct Evaluator<'a> {
    pub(crate) evidence: &'a ScoringInput,
    pub(crate) key: Key,
    pub(crate) rule: Rule,
    pub(crate) families: Families,
    /// Reports that the user named one by one: an unreadable one is bad input, not a failed scan.
    pub(super) named: Vec<Utf8PathBuf>,
    pub(super) callbacks: Vec<Callback>,
    pub(super) tables: Tables,
    scope: ScopeTest,
    pub(super) judgements: Vec<Judgement>,
    /// By target: the files of the key and the source.
    pub(super) resolvers: BTreeMap<String, Resolver>,
}

impl<'a> Evaluator<'a> {
    pub(crate) fn new(evidence: &'a ScoringInput, mut key: Key) -> Result<Self> {
        let settings = &evidence.setup.settings;
        freeze::apply_sites(&mut key, &evidence.companions)?;
        if let Some(pool) = key.answers.pool_mut() {
            pool.keep_slice(settings.pushes.slice)?;
        }
        let is_present = |name: &&str| evidence.scanners.iter().any(|scanner| scanner.profile.name == *name);
        if let Some(unknown) = settings.pushes.scanners().find(|name| !is_present(name)) {
            let doubt =
                format!("a threshold or a held-out score is given for `{unknown}`, which is no scanner of this run");
            key.notices.push(Notice::warning(doubt));
        }
        if let Some(only) = &evidence.setup.only {
            key.answers.narrow(only)?;
        }
        let table_set = evidence.setup.edition.table_set();
        if table_set.digest() != evidence.setup.edition.tables {
            let doubt = "this sastmark lacks the built-in tables that the run was made with, so it uses its own";
            key.notices.push(Notice::warning(doubt));
        }
        key.notices.extend(key_paths::align_key(&mut key.answers, &evidence.sources));
        let rule = score::rule_in_force(key.answers.protocol(), &settings.matching)?;
        key.notices.extend(score::ignored_choices(rule, &settings.matching).into_iter().map(Notice::warning));
        key.notices.extend(ignored_sheet(evidence, &key.files));
        let outline = key.answers.outline();
        let has_bare_names = outline.has_bare_names();
        let resolver = |id: String| {
            let source = evidence.sources.get(&id).into_iter().flat_map(|facts| &facts.files);
            let resolver = Resolver::new(outline.files(&id).into_iter().chain(source.map(|file| file.path.clone())));
            (id, resolver.rootless(has_bare_names))
        };
        Ok(Self {
            evidence,
            named: Vec::new(),
            callbacks: Vec::new(),
            judgements: evidence.folder.as_deref().map(review::read).transpose()?.unwrap_or_default(),
            rule,
            families: Families::of_set(table_set, &settings.families),
            tables: evidence.table_files()?.into_iter().try_fold(Tables::of_set(table_set), Tables::with_file)?,
            scope: ScopeTest::new(&settings.scope)?.with_tables(table_set),
            resolvers: outline.targets().into_iter().map(|target| resolver(target.id)).collect(),
            key,
        })
    }

    pub(crate) fn context<'b>(&'b self, rule: Rule, scanner: &'b ScannerProfile) -> Context<'b> {
        Context {
            rule,
            families: &self.families,
            settings: &self.evidence.setup.settings,
            scope: &self.scope,
            sources: &self.evidence.sources,
            scanner,
            judgements: &self.judgements,
        }
    }

    pub(super) fn scorecard(&self, scanners: Vec<ScannerScore>) -> Scorecard {
        let setup = &self.evidence.setup;
        Scorecard {
            schema: SCHEMA,
            protocol: self.key.answers.protocol(),
            sastmark: env!("CARGO_PKG_VERSION").into(),
            suite: setup.suite.clone(),
            key: KeySummary {
                file: self.evidence.key.file_name().unwrap_or(self.evidence.key.as_str()).into(),
                format: self.key.format.into(),
                sha256: self.key.sha256.clone(),
                cases: self.key.answers.outline().cases(),
                targets: self.resolvers.len(),
            },
            pool: self.key.answers.pool().map(Pool::summary),
            rule: self.rule,
            pre_registered: setup.frozen.clone().filter(|_| setup.exploratory.is_empty()),
            run_number: setup.run_number,
            exploratory: setup.exploratory.clone(),
            notices: self
                .key
                .notices
                .iter()
                .cloned()
                .chain(setup.warnings.iter().map(Notice::warning))
                .chain(setup.notes.iter().map(Notice::note))
                .collect(),
            command: setup.command.clone(),
            analysis: None,
            survey: None,
            issues: None,
            scanners,
        }
    }
}

/// A CSV file that was saved from a workbook holds one sheet, which need not be the one that `--sheet` names.
fn ignored_sheet(input: &ScoringInput, key_files: &[Utf8PathBuf]) -> Option<Notice> {
    let sheet = input.setup.settings.table_options.sheet.as_ref()?;
    let reports = input.scanners.iter().flat_map(|scanner| &scanner.scans).filter_map(|scan| scan.report.as_ref());
    let has_workbook = key_files.iter().chain(reports).any(|file| holds_workbook(file));
    let warning = format!("`--sheet {sheet}` is ignored, since neither the key nor a report is an .xlsx workbook");
    (!has_workbook).then(|| Notice::warning(warning))
}
