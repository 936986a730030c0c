//! The ground truth of a population: its commits, sites, releases and benign pairs.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::corpus::parsed_file::{ParsedFile, code_of};
use crate::domain::Text;
use crate::domain::population::{Fix, FixCase, Population};
use crate::domain::source::{FileChange, GLOBAL, Side, Site, Spot};
use crate::domain::target::Code;
use crate::domain::verified::{Gravity, VerifyProblem};
use crate::error::{ErrorKind, Result};
use crate::parallel;
use crate::source::Sources;
use crate::suite::freeze::changed_functions;

/// `called_fixed` holds, by case, the releases that its advisory calls fixed.
pub(super) fn check(
    population: &Population,
    called_fixed: &BTreeMap<String, Vec<String>>,
    sources: &Sources,
    progress: fn(usize, usize),
) -> Vec<VerifyProblem> {
    let done = AtomicUsize::new(0);
    let of_case = |case: &FixCase| {
        let called_fixed = called_fixed.get(&*case.id).map_or(&[][..], Vec::as_slice);
        let mut check = Check { case, called_fixed, sources, problems: Vec::new(), flawed: Vec::new() };
        if let Err(error) = check.scanned_code() {
            check.add(Gravity::Unchecked, "reach", error);
        }
        let beside_the_commits = case.package.as_ref().filter(|_| !case.fix.is_between_releases());
        if let Some(Err(error)) = beside_the_commits.map(|package| check.releases(package)) {
            check.add(
                Gravity::Doubt,
                "reach",
                format!("its releases, which no run scans, are unchecked: {}", error.cause()),
            );
        }
        progress(done.fetch_add(1, Ordering::Relaxed) + 1, population.cases.len());
        check.problems
    };
    parallel::map(population.cases.iter(), of_case).flatten().collect()
}

/// A site as a file and the name of a function in it.
type Named = (Text, Text);

struct Check<'a> {
    case: &'a FixCase,
    called_fixed: &'a [String],
    sources: &'a Sources,
    problems: Vec<VerifyProblem>,
    /// The code that the sites have at the vulnerable commit, for those that the fix changes.
    flawed: Vec<String>,
}

impl Check<'_> {
    fn add(&mut self, gravity: Gravity, check: &'static str, message: impl ToString) {
        let message = message.to_string();
        self.problems.push(VerifyProblem::new(
            gravity,
            check,
            &self.case.id,
            message.lines().next().unwrap_or_default(),
        ));
    }

    fn scanned_code(&mut self) -> Result<()> {
        let fix = &self.case.fix;
        let has_fix = self.exists("the vulnerable pin", &fix.vulnerable)? & self.exists("the fix", &fix.fixed)?;
        let sites = match (has_fix, fix.is_between_releases()) {
            (false, _) => Vec::new(),
            (true, true) => self.releases(fix)?,
            (true, false) => self.commits(fix)?,
        };
        if let Some([base, tip]) = &self.case.benign
            && self.exists("the benign base", base)? & self.exists("the benign tip", tip)?
        {
            self.benign(base, tip, &sites)?;
        }
        Ok(())
    }

    /// An error is for code that is out of reach, of which nothing can be said.
    fn exists(&mut self, role: &str, code: &Code) -> Result<bool> {
        match self.sources.read(code, "-") {
            Err(error) if error.is(ErrorKind::MissingPin) => {
                self.add(Gravity::Fault, "missing_pin", format!("{role}: {error}"));
                Ok(false)
            }
            found => found.map(|_| true),
        }
    }

    fn descends(&self, later: &Code, earlier: &Code) -> Result<bool> {
        match (later, earlier) {
            (Code::Git { url, commit: later }, Code::Git { commit: earlier, .. }) => {
                self.sources.descends(url, later, earlier)
            }
            _ => Ok(true),
        }
    }

    fn commits(&mut self, fix: &Fix) -> Result<Vec<Named>> {
        let changes = self.sources.diff(&fix.vulnerable, &fix.fixed)?;
        if !self.descends(&fix.fixed, &fix.vulnerable)? {
            self.add(Gravity::Fault, "ancestry", "the fix does not descend from the vulnerable pin");
        } else if changes.is_empty() {
            self.add(Gravity::Fault, "empty_fix", "the fix changes no file");
        }
        let sites = self.sites(fix, "the vulnerable pin")?;
        for (path, name) in &sites {
            let before = code_of(self.sources, &fix.vulnerable, path, name)?;
            let moved = FileChange::find(&changes, Side::Old, path).and_then(|change| change.new.as_ref());
            if before == code_of(self.sources, &fix.fixed, moved.unwrap_or(path), name)? {
                let message = format!("the fix leaves {path}::{name} unchanged, so a finding there can't go quiet");
                self.add(Gravity::Doubt, "unchanged_site", message);
            } else {
                self.flawed.push(before);
            }
        }
        Ok(sites)
    }

    fn releases(&mut self, fix: &Fix) -> Result<Vec<Named>> {
        let (old, new) = (label(&fix.vulnerable), label(&fix.fixed));
        if !(self.exists(&old, &fix.vulnerable)? & self.exists(&new, &fix.fixed)?) {
            return Ok(Vec::new());
        }
        let sites = self.sites(fix, &old)?;
        let mut unchanged = Vec::new();
        for (path, name) in &sites {
            let before = code_of(self.sources, &fix.vulnerable, path, name)?;
            let after = code_of(self.sources, &fix.fixed, path, name)?;
            // The commits tell, too, since the site may have changed for another reason between the releases.
            if after == before || self.flawed.contains(&after) {
                unchanged.push(format!("{path}::{name}"));
            }
        }
        if !unchanged.is_empty() {
            let gravity = if unchanged.len() == sites.len() { Gravity::Fault } else { Gravity::Doubt };
            let message = format!("{new} is called fixed, but leaves {} unchanged", unchanged.join(", "));
            self.add(gravity, "unchanged_release", message);
        }
        if matches!(&fix.vulnerable, Code::Release { version, .. } if self.called_fixed.contains(version)) {
            self.contradiction(fix, &sites)?;
        }
        Ok(sites)
    }

    /// The advisory calls the release fixed that the case calls vulnerable. The commits say which of them is right.
    fn contradiction(&mut self, fix: &Fix, sites: &[Named]) -> Result<()> {
        let mut unchanged = Vec::new();
        for (path, name) in sites {
            if self.flawed.contains(&code_of(self.sources, &fix.vulnerable, path, name)?) {
                unchanged.push(format!("{path}::{name}"));
            }
        }
        let release = label(&fix.vulnerable);
        let message = match unchanged.join(", ").as_str() {
            "" => format!("the case takes {release} for vulnerable, but its advisory calls it fixed"),
            sites => format!(
                "the advisory calls {release} fixed, but it leaves {sites} unchanged; the case is right to take it for vulnerable"
            ),
        };
        self.add(Gravity::Doubt, "advisory_release", message);
        Ok(())
    }

    /// The functions that the sites stand for. `place` names the vulnerable code.
    fn sites(&mut self, fix: &Fix, place: &str) -> Result<Vec<Named>> {
        let mut named = Vec::new();
        for site in &fix.sites {
            match self.resolve(site, fix, place)? {
                Ok(names) => named.extend(names.into_iter().map(|name| (site.path.clone(), name))),
                Err(why) => {
                    self.add(Gravity::Fault, "unresolved_site", format!("the site {site} does not resolve: {why}"))
                }
            }
        }
        named.sort();
        named.dedup();
        Ok(named)
    }

    /// The inner error says why the site stands for nothing.
    fn resolve(&mut self, site: &Site, fix: &Fix, place: &str) -> Result<Result<Vec<Text>, String>> {
        let Some(parsed) = ParsedFile::read(self.sources, &fix.vulnerable, &site.path)? else {
            return Ok(Err(format!("{place} has no such file")));
        };
        Ok(match &site.spot {
            Spot::File => {
                let changes = self.sources.diff(&fix.vulnerable, &fix.fixed)?;
                match FileChange::find(&changes, Side::Old, &site.path).filter(|change| !change.hunks.is_empty()) {
                    Some(change) => Ok(changed_functions(self.sources, fix, change)?),
                    None => Err("the fix changes no line of that file".into()),
                }
            }
            Spot::Line(line) if *line as usize > parsed.lines() => {
                Err(format!("the file has {} lines", parsed.lines()))
            }
            Spot::Line(line) => {
                if parsed.may_hide_a_function_at(&site.path, *line) {
                    let message =
                        format!("the site {site} is in no function, but syntax errors in its file may hide one");
                    self.add(Gravity::Doubt, "unparsed_site", message);
                }
                Ok(vec![parsed.name_at(*line).into()])
            }
            Spot::Function(name) if **name == *GLOBAL => Ok(vec![name.clone()]),
            Spot::Function(_) if parsed.functions.is_none() => {
                self.add(Gravity::Doubt, "unresolved_site", format!("no grammar reads the file of the site {site}"));
                Ok(Vec::new())
            }
            Spot::Function(name) => {
                let meant = Vec::from_iter(parsed.meant_by(name));
                if meant.len() > 1 {
                    // The one that is in no class can't be named more closely.
                    let gravity = if meant.contains(&&**name) { Gravity::Doubt } else { Gravity::Fault };
                    self.add(
                        gravity,
                        "ambiguous_site",
                        format!("the site {site} is ambiguous: it fits {}", meant.join(", ")),
                    );
                }
                if meant.is_empty() { Err(format!("{place} has no such function")) } else { Ok(vec![name.clone()]) }
            }
        })
    }

    fn benign(&mut self, base: &Code, tip: &Code, sites: &[Named]) -> Result<()> {
        let changes = self.sources.diff(base, tip)?;
        if changes.is_empty() {
            self.add(Gravity::Fault, "benign_pair", "the benign pair changes no file");
        } else if !self.descends(tip, base)? {
            self.add(Gravity::Fault, "benign_pair", "the benign tip does not descend from its base");
        }
        let fix = &self.case.fix;
        let renames = if sites.is_empty() { Vec::new() } else { self.sources.diff(&fix.vulnerable, &fix.fixed)? };
        for (path, name) in sites {
            let moved = FileChange::find(&renames, Side::Old, path).and_then(|change| change.new.as_ref());
            let is_its_file =
                |it: &&FileChange| it.old.iter().chain(&it.new).any(|own| own == path || Some(own) == moved);
            for change in changes.iter().filter(is_its_file) {
                let code =
                    |code, side| change.path(side).map(|path| code_of(self.sources, code, path, name)).transpose();
                if code(base, Side::Old)?.unwrap_or_default() != code(tip, Side::New)?.unwrap_or_default() {
                    self.add(Gravity::Fault, "benign_pair", format!("the benign pair touches the site {path}::{name}"));
                }
            }
        }
        Ok(())
    }
}

fn label(code: &Code) -> String {
    match code {
        Code::Release { name, version, .. } => format!("{name} {version}"),
        _ => "the code".to_owned(),
    }
}
