//! Which files of each target can change a verdict.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::spool::{ScanFile, Spool};
use crate::domain::key::Answers;
use crate::domain::pool::Pool;
use crate::domain::population::{Pin, Population};
use crate::domain::source::SourceFacts;
use crate::domain::target::Target;
use crate::domain::{Text, languages};
use crate::error::Result;
use crate::source::Sources;

/// Targets whose files are chosen together, such as the four pins of a fix.
#[derive(Debug)]
pub(in crate::run) struct Group {
    /// Indexes the run's targets.
    pub(in crate::run) targets: Vec<usize>,
    wanted: Wanted,
}

#[derive(Debug)]
enum Wanted {
    /// In these protocols a finding anywhere counts.
    All,
    /// The files that differ between two targets, and those that the key names.
    Some { between: Option<[usize; 2]>, named: BTreeSet<Text> },
}

/// What a fast run scans of one target.
#[derive(Debug)]
pub(in crate::run) struct Selected {
    /// Sorted by path.
    pub(in crate::run) files: Vec<ScanFile>,
    /// Of those files alone.
    pub(in crate::run) facts: SourceFacts,
    /// One file of each language in the whole tree, which tells whether it has anything for a scanner.
    pub(in crate::run) languages: SourceFacts,
}

/// Every target is in exactly one group.
pub(in crate::run) fn groups(answers: &Answers, targets: &[Target]) -> Vec<Group> {
    let by_id: BTreeMap<&str, usize> =
        targets.iter().enumerate().map(|(at, target)| (target.id.as_str(), at)).collect();
    let mut groups = match answers {
        Answers::Fixes(population) => of_fixes(population, &by_id),
        Answers::Pushes(pool) => of_pushes(pool, &by_id),
        Answers::Labelled(_) | Answers::Baseline(_) | Answers::Chain(_) | Answers::Hunt(_) | Answers::Survey(_) => {
            Vec::new()
        }
    };
    let grouped: BTreeSet<usize> = groups.iter().flat_map(|group| group.targets.iter().copied()).collect();
    let others = (0..targets.len()).filter(|at| !grouped.contains(at));
    groups.extend(others.map(Group::all_files_of));
    groups
}

fn of_fixes(population: &Population, by_id: &BTreeMap<&str, usize>) -> Vec<Group> {
    let mut groups = Vec::new();
    for case in &population.cases {
        let find = |pins: &[Pin]| -> Option<Vec<usize>> {
            pins.iter().map(|pin| by_id.get(case.target(*pin).as_str()).copied()).collect()
        };
        if let Some(targets) = find(&[Pin::VulnerableA, Pin::FixedA, Pin::VulnerableB, Pin::FixedB]) {
            // Releases match by site alone.
            let between = (!case.fix.is_between_releases()).then(|| [targets[0], targets[1]]);
            let named = case.fix.sites.iter().map(|site| site.path.clone()).collect();
            groups.push(Group { targets, wanted: Wanted::Some { between, named } });
        }
        if let Some(targets) = find(&Pin::BENIGN) {
            let between = Some([targets[0], targets[1]]);
            groups.push(Group { targets, wanted: Wanted::Some { between, named: BTreeSet::new() } });
        }
    }
    groups
}

fn of_pushes(pool: &Pool, by_id: &BTreeMap<&str, usize>) -> Vec<Group> {
    let mut groups = Vec::new();
    for (_, push) in pool.pushes() {
        let Some((base, head)) = by_id.get(push.base().as_str()).zip(by_id.get(push.head().as_str())) else { continue };
        let labelled = push.flaw.iter().filter_map(|flaw| flaw.path.clone());
        let named = push.files.iter().map(|file| file.path.clone()).chain(labelled).collect();
        groups
            .push(Group { targets: vec![*base, *head], wanted: Wanted::Some { between: Some([*base, *head]), named } });
    }
    groups
}

impl Group {
    pub(super) fn all_files_of(target: usize) -> Self {
        Self { targets: vec![target], wanted: Wanted::All }
    }

    /// Reads the group's files into the spool. Gives one outcome for each of `self.targets`.
    pub(in crate::run) fn select(
        &self,
        targets: &[Target],
        sources: &Sources,
        spool: &Spool,
    ) -> Vec<Result<Arc<Selected>>> {
        let changed = self.changed_paths(targets, sources);
        let mut outcomes: Vec<Result<Arc<Selected>>> = Vec::new();
        for target in self.targets.iter().map(|at| &targets[*at]) {
            let twin = self.targets.iter().zip(&outcomes).find(|(at, _)| targets[**at].code == target.code);
            let outcome = match (twin, &changed) {
                (Some((_, outcome)), _) => outcome.clone(),
                (None, Ok(changed)) => self.select_of(target, changed, sources, spool).map(Arc::new),
                (None, Err(error)) => Err(error.clone()),
            };
            outcomes.push(outcome);
        }
        outcomes
    }

    /// Of both sides, so a renamed file is there under both its names.
    fn changed_paths(&self, targets: &[Target], sources: &Sources) -> Result<BTreeSet<Text>> {
        let Wanted::Some { between: Some([old, new]), .. } = &self.wanted else { return Ok(BTreeSet::new()) };
        let changes = sources.diff(&targets[*old].code, &targets[*new].code)?;
        Ok(changes.into_iter().flat_map(|change| [change.old, change.new]).flatten().collect())
    }

    fn select_of(
        &self,
        target: &Target,
        changed: &BTreeSet<Text>,
        sources: &Sources,
        spool: &Spool,
    ) -> Result<Selected> {
        let is_wanted = |path: &str| match &self.wanted {
            Wanted::All => true,
            // A pool names a private repository's files by their aliases.
            Wanted::Some { named, .. } => changed.contains(path) || named.contains(target.redacted(path).as_str()),
        };
        let listing = sources.list(target)?;
        let mut whole = SourceFacts { files: listing.names(), ..SourceFacts::default() };
        let (mut files, mut sizes) = (Vec::new(), Vec::new());
        listing.read(&is_wanted, &mut |file| {
            files.push(spool.add(&file, |path| whole.has_file(path))?);
            sizes.push(file.facts);
            Ok(())
        })?;
        files.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        sizes.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        let mut seen = BTreeSet::new();
        whole.files.retain(|file| seen.insert(languages::of_file(&file.path)));
        whole.files.shrink_to_fit();
        Ok(Selected { files, facts: SourceFacts { files: sizes, ..SourceFacts::default() }, languages: whole })
    }
}
