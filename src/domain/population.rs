//! The key of the `fixes` protocol: real vulnerabilities, each with its code before and after the fix.

use std::collections::BTreeMap;
use std::sync::Arc;

use globset::GlobMatcher;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Text;
use super::cwe::Cwe;
use super::family::Family;
use super::key::KeyTargets;
use super::source::Site;
use super::target::{Code, Target};

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Population {
    pub(crate) cases: Vec<FixCase>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct FixCase {
    pub(crate) id: Text,
    pub(crate) family: Family,
    pub(crate) cwes: Arc<[Cwe]>,
    pub(crate) language: Option<String>,
    pub(crate) advisories: Vec<String>,
    /// The day of its first advisory.
    pub(crate) published: Option<jiff::civil::Date>,
    /// The day of its fix, as the key gives it. The commit's own day outranks it.
    pub(crate) fix_date: Option<jiff::civil::Date>,
    /// As the file spells it.
    pub(crate) repo: Option<String>,
    pub(crate) license: Option<String>,
    /// Who chose its sites: `people` or `model`.
    pub(crate) labelled_by: Option<String>,
    /// What is scanned: two commits, or the two releases of `package`.
    pub(crate) fix: Fix,
    /// The base and the tip of an ordinary change.
    pub(crate) benign: Option<[Code; 2]>,
    /// The published releases, also where the commits are what is scanned.
    pub(crate) package: Option<Fix>,
    /// Files that an advisory names and that are no sites, each with the reason.
    pub(crate) unresolved: BTreeMap<String, String>,
}

/// The code on both sides of a fix, and where the flaw is on the vulnerable side.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Fix {
    pub(crate) vulnerable: Code,
    pub(crate) fixed: Code,
    pub(crate) sites: Vec<Site>,
}

/// One of a case's six scans.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Pin {
    VulnerableA,
    VulnerableB,
    FixedA,
    FixedB,
    BenignBase,
    BenignTip,
}

impl Pin {
    pub(crate) const VULNERABLE: [Self; 2] = [Self::VulnerableA, Self::VulnerableB];
    pub(crate) const FIXED: [Self; 2] = [Self::FixedA, Self::FixedB];
    pub(crate) const BENIGN: [Self; 2] = [Self::BenignBase, Self::BenignTip];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::VulnerableA => "vulnerable_a",
            Self::VulnerableB => "vulnerable_b",
            Self::FixedA => "fixed_a",
            Self::FixedB => "fixed_b",
            Self::BenignBase => "benign_base",
            Self::BenignTip => "benign_tip",
        }
    }
}

impl Fix {
    /// Releases match by site alone: most of what differs between two of them is not the fix.
    pub(crate) fn is_between_releases(&self) -> bool {
        matches!(self.vulnerable, Code::Release { .. })
    }
}

impl FixCase {
    /// Its advisories, with its own id if that is one. Any other id could be an ordinary word.
    pub(crate) fn advisory_ids(&self) -> Vec<&str> {
        let mut ids: Vec<&str> = self.advisories.iter().map(String::as_str).collect();
        let id = &*self.id;
        if ["CVE-", "GHSA-", "PYSEC-", "RUSTSEC-", "GO-"].iter().any(|start| id.starts_with(start))
            && !ids.contains(&id)
        {
            ids.push(id);
        }
        ids
    }

    /// What results are split by, beside the family.
    pub(crate) const SPLITS: [&str; 3] = ["language", "year", "labelled_by"];

    /// Its family, or its value of one of [`Self::SPLITS`].
    pub(crate) fn value_of(&self, split: &str) -> Option<String> {
        match split {
            "family" => Some(self.family.to_string()),
            "language" => self.language.clone(),
            "year" => self.published.map(|day| day.year().to_string()),
            "labelled_by" => self.labelled_by.clone(),
            _ => None,
        }
    }

    /// One spelling of its repository or package, equal for all the cases from there.
    pub(crate) fn repository(&self) -> String {
        let name = match (&self.repo, &self.fix.vulnerable) {
            (Some(repo), _) => repo.trim(),
            (None, Code::Release { name, .. }) => name,
            (None, _) => &self.id,
        };
        // Without the scheme and any password.
        let name = name.rsplit_once('@').or_else(|| name.split_once("://")).map_or(name, |(_, rest)| rest);
        name.trim_end_matches('/').trim_end_matches(".git").replace(':', "/").to_lowercase()
    }

    /// Whether the glob of `--only` names the case.
    fn is_named_by(&self, only: &GlobMatcher) -> bool {
        let pattern = only.glob().glob();
        if pattern.contains('=') {
            let mut splits = Self::SPLITS.into_iter().chain(["family"]);
            if splits.any(|split| self.value_of(split).is_some_and(|value| only.is_match(format!("{split}={value}")))) {
                return true;
            }
        }
        let names = [&*self.id, &*self.family].into_iter().chain(self.language.as_deref());
        let mut names = names.chain(self.labelled_by.as_deref()).chain(self.advisories.iter().map(String::as_str));
        // A bare year must be exact, since `*22*` is meant for ids.
        names.any(|name| only.is_match(name)) || self.value_of("year").as_deref() == Some(pattern)
    }

    /// The id of a pin's target.
    pub(crate) fn target(&self, pin: Pin) -> String {
        format!("{}--{}", self.id, pin.name())
    }

    /// Six pins, or four where the case has no benign pair.
    pub(crate) fn pins(&self) -> impl Iterator<Item = (Pin, &Code)> {
        let vulnerable = Pin::VULNERABLE.map(|pin| (pin, &self.fix.vulnerable));
        let fixed = Pin::FIXED.map(|pin| (pin, &self.fix.fixed));
        vulnerable.into_iter().chain(fixed).chain(Pin::BENIGN.into_iter().zip(self.benign.iter().flatten()))
    }
}

impl Population {
    /// The case that a target belongs to.
    pub(crate) fn case_of(&self, target: &str) -> Option<&FixCase> {
        let (id, _) = target.rsplit_once("--")?;
        self.cases.iter().find(|case| *case.id == *id)
    }
}

impl KeyTargets for Population {
    fn targets(&self) -> Vec<Target> {
        let target = |case: &FixCase, pin, code: &Code| Target {
            id: case.target(pin),
            case: Some(case.id.to_string()),
            code: code.clone(),
            draw: u32::from(matches!(pin, Pin::VulnerableB | Pin::FixedB)),
            family: Some(case.family.clone()),
            language: case.language.clone(),
            ..Target::default()
        };
        self.cases.iter().flat_map(|case| case.pins().map(move |(pin, code)| target(case, pin, code))).collect()
    }

    /// Only the vulnerable pins are sure to hold the sites' files.
    fn files(&self, target: &str) -> Vec<Text> {
        let case = self.case_of(target).filter(|case| Pin::VULNERABLE.iter().any(|pin| case.target(*pin) == target));
        case.into_iter().flat_map(|case| &case.fix.sites).map(|site| site.path.clone()).collect()
    }

    fn cases(&self) -> usize {
        self.cases.len()
    }

    fn narrow(&mut self, only: &GlobMatcher) {
        self.cases.retain(|case| case.is_named_by(only));
    }
}
