//! A run that may be published: without the cases whose licence is unverified or restricted.

use std::collections::BTreeSet;

use camino::Utf8Path;

use super::{fixes, open_key};
use crate::domain::population::FixCase;
use crate::domain::repository_name::{RepositoryName, mentions};
use crate::domain::scan::ScoringInput;
use crate::domain::words::counted;
use crate::domain::{Text, licence, secrets};
use crate::error::{Error, Result};
use crate::evaluate::Evaluator;
use crate::input::read_text;
use crate::suite::freeze;
use crate::{keys, store};

/// Takes the other cases out of `public`, and gives their ids. Totals over all cases would give their outcomes away by
/// subtraction. A rewritten key goes into `scratch`.
pub(super) fn withhold(whole: &Evaluator, public: &mut ScoringInput, scratch: &Utf8Path) -> Result<BTreeSet<Text>> {
    // The key's file also holds the cases that `--only` left out.
    let key = keys::of_run(public)?;
    let Some((population, written)) = whole.key.answers.population().zip(key.answers.population()) else {
        return Err(Error::new("this key gives no licence for its cases, so none can be published"));
    };
    let is_open = |case: &&FixCase| case.license.as_deref().is_some_and(licence::is_open);
    let kept: Vec<FixCase> = population.cases.iter().filter(is_open).cloned().collect();
    let closed: Vec<FixCase> = written.cases.iter().filter(|case| !is_open(case)).cloned().collect();
    let withheld = population.cases.len() - kept.len();
    if kept.is_empty() {
        return Err(Error::new(format!("every case is withheld ({withheld} in all), so there is nothing to publish"))
            .hint("check each case's licence, and give its SPDX id as `license`"));
    }
    let texts: Vec<String> = key.files.iter().map(|file| read_text(file)).collect::<Result<_>>()?;
    if !closed.is_empty() || texts.iter().any(|text| secrets::passwords(text).next().is_some()) {
        let secrets = Secrets::of(&closed, &kept);
        let name = public.key.file_name().filter(|name| name.ends_with(".toml") && !secrets.are_in(name));
        public.key = scratch.join(name.unwrap_or("population.toml"));
        let text = open_key::write(&texts, &kept, |text| secrets.are_in(text))?;
        std::fs::write(&public.key, text).map_err(|error| Error::io("write", &public.key, error))?;
        // The record names the sites of every case.
        public.companions.retain(|file| !freeze::is_record(file));
        (public.setup.only, public.setup.has_filtered_key) = (None, true);

        let targets: BTreeSet<String> =
            kept.iter().flat_map(|case| case.pins().map(|(pin, _)| case.target(pin))).collect();
        public.sources.retain(|target, _| targets.contains(target));
        for (scanner, sample) in public.scanners.iter_mut().zip(fixes::samples(whole, population)?) {
            scanner.scans.retain(|scan| targets.contains(&scan.target));
            if let Some((model, run)) = scanner.profile.model.as_mut().zip(whole.evidence.folder.as_deref())
                && let Some(spend) = store::spend_by_model(run, &scanner.profile.name, &targets)?
            {
                model.by_model = spend;
            }
            // Precision stays with the sample that was judged; the smaller pool would draw another.
            let drawn = sample.drawn.iter().filter(|pooled| kept.iter().any(|case| case.id == pooled.claim.case));
            scanner.profile.sample = Some(drawn.map(|pooled| pooled.claim.id()).collect());
        }
        secrets.remove_from(public);
    }
    public.setup.notes.push(match withheld {
        0 => "0 cases are withheld: every licence allows publishing.".to_owned(),
        count => format!(
            "{} withheld, whose licence is unverified or restricted. Every number covers only the other {}.",
            counted(count, "case"),
            kept.len()
        ),
    });
    Ok(closed.into_iter().map(|case| case.id).collect())
}

/// What would point to a withheld case in the free text of a result.
struct Secrets {
    words: BTreeSet<String>,
    /// The digests of their repositories' names.
    repositories: BTreeSet<String>,
}

impl Secrets {
    fn of(withheld: &[FixCase], kept: &[FixCase]) -> Self {
        let words = |cases: &[FixCase]| -> BTreeSet<String> {
            let own = |case: &FixCase| -> Vec<String> {
                let paths = case.fix.sites.iter().map(|site| &*site.path);
                let name = case
                    .repo
                    .as_deref()
                    .and_then(|repo| repo.trim_end_matches('/').trim_end_matches(".git").rsplit('/').next());
                let names = case.advisories.iter().map(String::as_str).chain([&*case.id]).chain(name);
                names.chain(paths).map(str::to_lowercase).collect()
            };
            cases.iter().flat_map(own).collect()
        };
        let addresses = withheld.iter().filter_map(|case| case.repo.as_deref());
        let repositories = addresses.filter_map(RepositoryName::of).map(|name| name.digest()).collect();
        Self { words: &words(withheld) - &words(kept), repositories }
    }

    fn are_in(&self, text: &str) -> bool {
        let text = text.to_lowercase();
        let stands_alone = |(at, word): (usize, &str)| {
            !text[..at].ends_with(char::is_alphanumeric) && !text[at + word.len()..].starts_with(char::is_alphanumeric)
        };
        self.words.iter().any(|word| text.match_indices(word.as_str()).any(stands_alone))
            || mentions(text.as_bytes()).iter().any(|digest| self.repositories.contains(digest))
    }

    /// All that is about single cases has gone with them. What is left are the run's own words.
    fn remove_from(&self, run: &mut ScoringInput) {
        let setup = &mut run.setup;
        let mut remarks =
            Vec::from_iter(setup.notes.iter_mut().chain(&mut setup.warnings).chain(&mut setup.exploratory));
        for scanner in &mut run.scanners {
            remarks.extend(scanner.scans.iter_mut().flat_map(|scan| &mut scan.facts.warnings));
            remarks.extend(scanner.profile.model.iter_mut().flat_map(|model| &mut model.doubts.overrun));
        }
        for remark in remarks.into_iter().filter(|remark| self.are_in(remark)) {
            "(a remark that names a withheld case)".clone_into(remark);
        }
        for name in setup.command.iter_mut().chain(&mut setup.suite).filter(|name| self.are_in(name)) {
            "(withheld)".clone_into(name);
        }
    }
}
