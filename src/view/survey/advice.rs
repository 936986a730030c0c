//! A survey's answer in words.

use indexmap::IndexMap;

use super::SurveyCard;
use crate::domain::report::Status;
use crate::domain::scorecard::ScanSummary;
use crate::domain::source::FileClass;
use crate::domain::survey::{Advice, RuleIssues, TargetSummary};
use crate::domain::target::SOLE_TARGET;
use crate::domain::words::counted_as;
use crate::view::document::{Block, Section};
use crate::view::number;
use crate::view::text::{counted, some_of};

/// More applications than this would bury the tables. The JSON has them all.
const MAX_TARGETS: usize = 12;
const MAX_NAMED: usize = 4;

/// In whole percents, since a survey's sample supports no more.
pub(in crate::view) fn percent(share: f64) -> String {
    number::percent(share, 0)
}

impl SurveyCard<'_> {
    /// The answer, and then a section for each application that there is something to say of.
    pub(in crate::view) fn advice(&self) -> Vec<Section> {
        let targets = &self.summary.targets;
        let (choices, found) = (self.choices(), self.found());
        let found = if choices.is_some() { Block::Caption(found) } else { Block::Statement(found) };
        let answer = self.failures().into_iter().chain(choices).map(Block::Statement).chain([found]);
        let mut sections = vec![Section::new("", answer)];
        if self.summary.sample.judged == 0 {
            let unread = targets.iter().filter_map(|target| Some(format!("In {}, {}", target.name, unread(target)?)));
            sections[0].blocks.extend(unread.take(MAX_TARGETS).map(Block::Caption));
            return sections;
        }
        sections.extend(targets.iter().take(MAX_TARGETS).map(|target| self.on_target(target)));
        let mut caption = "Flaws that no scanner reports are not counted.".to_owned();
        if let more @ 1.. = targets.len().saturating_sub(MAX_TARGETS) {
            caption += &format!(" --format json has the recommendations for {}.", counted(more, "more application"));
        }
        sections.push(Section::new("", [Block::Caption(caption)]));
        sections
    }

    /// `None` for reports without code, whose one application has no name.
    pub(super) fn names(&self) -> Option<String> {
        match &self.summary.targets[..] {
            [only] if only.name == SOLE_TARGET => None,
            targets => Some(some_of(targets.iter().map(|target| &target.name), MAX_NAMED)),
        }
    }

    fn failures(&self) -> Option<String> {
        let failed = Vec::from_iter(self.summary.targets.iter().filter(|target| !target.failed.is_empty()));
        let names = some_of(failed.iter().map(|target| &target.name), MAX_NAMED);
        (!failed.is_empty()).then(|| format!("This survey is incomplete: scans of {names} failed or are missing."))
    }

    /// The scanners to use, in one sentence for all applications.
    fn choices(&self) -> Option<String> {
        if self.summary.sample.judged == 0 {
            return None;
        }
        let (mut chosen, mut undecided) = (IndexMap::<_, Vec<&str>>::new(), Vec::new());
        for target in &self.summary.targets {
            match &target.recommendation {
                Some(advice) => chosen.entry(&advice.scanners).or_default().push(target.name.as_str()),
                None => undecided.push(target.name.as_str()),
            }
        }
        let mut choices = Vec::new();
        for (scanners, targets) in chosen.iter().take(MAX_TARGETS) {
            let targets = some_of(targets.iter().copied(), MAX_NAMED);
            choices.push(format!("{} for {targets}", some_of(scanners.iter(), usize::MAX)));
        }
        let mut sentences = Vec::from_iter((!choices.is_empty()).then(|| format!("Use {}.", choices.join("; "))));
        if !undecided.is_empty() {
            sentences.push(format!("The verdicts support no choice for {}.", some_of(undecided, MAX_NAMED)));
        }
        Some(sentences.join(" "))
    }

    fn found(&self) -> String {
        let sample = &self.summary.sample;
        if self.card.scored().next().is_none() {
            return "No scanner left a report.".into();
        }
        // Once there are verdicts, the sentence before has named the applications.
        let place = match self.names().filter(|_| sample.judged == 0) {
            Some(names) => format!(" in {names}"),
            None => String::new(),
        };
        let found = format!("The scanners report {}{place}", counted(sample.in_scope, "issue"));
        let apart = self.summary.classes.iter().filter(|(class, issues)| **class != FileClass::Own && **issues > 0);
        let apart = some_of(apart.map(|(class, issues)| format!("{issues} in {} files", class.name())), 3);
        let found = match (apart.is_empty(), sample.all_files) {
            (true, _) => format!("{found}."),
            (false, true) => format!("{found}, with {apart}."),
            (false, false) => format!("{found}, not counting {apart}."),
        };
        let judged = match (sample.sampled, sample.judged) {
            (0, _) => return found,
            (sampled, 0) => format!("No scanner can be recommended until the sample of {sampled} is judged."),
            (_, judged) => {
                let by_model = if sample.model_labelled { " (model-labelled)" } else { "" };
                let judged = counted_as(judged, "that was", "that were");
                format!("Of {judged} judged, {} true{by_model}.", counted_as(sample.judged_true, "is", "are"))
            }
        };
        format!("{found} {judged}")
    }

    fn on_target(&self, target: &TargetSummary) -> Section {
        let mut facts = Vec::new();
        let mut doubts = Vec::new();
        let statement = match &target.recommendation {
            Some(advice) => {
                facts.extend(switch_off(&advice.switch_off).map(|rules| ("switch off", rules)));
                facts.push(("to do", to_do(advice)));
                facts.extend(advice.scanner_files.first().map(|_| ("files", advice.scanner_files.join(", "))));
                doubts.extend(range(advice).map(|range| format!("That share may be {range}.")));
                self.adopt(advice, target)
            }
            None => {
                facts.extend(switch_off(&target.always_false).map(|rules| ("switch off", rules)));
                why_not(target)
            }
        };
        if target.judged < target.in_scope {
            doubts.push(format!("The verdicts cover {} of its {}.", target.judged, counted(target.in_scope, "issue")));
        }
        doubts.extend(unread(target).map(|unread| format!("Here {unread}")));
        doubts.extend(self.partial_scans(target));
        facts.extend((!doubts.is_empty()).then(|| ("uncertain", doubts.join(" "))));
        let facts = (!facts.is_empty()).then_some(Block::Facts(facts));
        Section::new(&target.name, [Block::Statement(statement)].into_iter().chain(facts))
    }

    fn partial_scans(&self, target: &TargetSummary) -> Option<String> {
        let is_partial = |scan: &ScanSummary| scan.target == target.name && scan.status == Status::Partial;
        let partial = self.card.scanners.iter().filter(|scanner| scanner.scans.iter().any(is_partial));
        let names = Vec::from_iter(partial.map(|scanner| &scanner.profile.name));
        (!names.is_empty()).then(|| format!("{} left part of the code unscanned.", some_of(names, MAX_NAMED)))
    }

    fn adopt(&self, advice: &Advice, target: &TargetSummary) -> String {
        let names = some_of(&advice.scanners, usize::MAX);
        let keeps = if advice.scanners.len() == 1 { "It keeps" } else { "Together they keep" };
        let share = match advice.keeps.value {
            _ if advice.keeps.low == Some(1.0) => "all".to_owned(),
            Some(share) if target.judged == target.in_scope => percent(share),
            share => format!("an estimated {}", percent(share.unwrap_or_default())),
        };
        format!("Use {names}. {keeps} {share} of the true issues that any scanner found here.")
    }
}

fn range(advice: &Advice) -> Option<String> {
    let (low, high) = (percent(advice.keeps.low?), percent(advice.keeps.high?));
    (low != high).then(|| format!("anything from {low} to {high}"))
}

fn switch_off(rules: &[RuleIssues]) -> Option<String> {
    let rule = |rule: &RuleIssues| {
        format!(
            "{}'s {} ({}; all {} judged are false)",
            rule.scanner,
            rule.rule,
            counted(rule.in_scope, "issue"),
            rule.judged
        )
    };
    (!rules.is_empty()).then(|| format!("{}.", some_of(rules.iter().map(rule), 6)))
}

fn to_do(advice: &Advice) -> String {
    let fix = format!("Fix the {} judged true", counted(advice.to_fix, "issue"));
    match advice.to_triage {
        0 => format!("{fix}. Nothing is left to triage."),
        open => format!("{fix}, and triage {open} more."),
    }
}

fn why_not(target: &TargetSummary) -> String {
    if !target.failed.is_empty() {
        format!("No recommendation: scans by {} failed or are missing.", some_of(&target.failed, 3))
    } else if target.in_scope == 0 {
        "No recommendation: no scanner reports an issue here.".into()
    } else if target.judged == 0 {
        "No recommendation: none of its issues is judged.".into()
    } else if target.judged_true == 0 {
        format!("No scanner is recommended: none of the {} judged here is true.", counted(target.judged, "issue"))
    } else {
        let (hits, judged) = (counted_as(target.judged_true, "is", "are"), target.judged);
        let more = if judged < target.sampled {
            "the rest of the sample"
        } else {
            "a larger sample, with `review --sample N`"
        };
        format!("No recommendation yet: of {judged} judged here, {hits} true, which is too few. Judge {more}.")
    }
}

fn unread(target: &TargetSummary) -> Option<String> {
    let unread = target.unread.as_ref()?;
    let example = unread.files.first()?;
    let languages = unread.languages.iter().map(|(language, files)| counted(*files, &format!("{language} file")));
    Some(format!("no scanner read {}, such as {example}.", some_of(languages, 4)))
}
