//! What a judge is shown of an issue, and which code a run must keep for that.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use super::{IssuePool, MergedIssue};
use crate::domain::Text;
use crate::domain::finding::Finding;
use crate::domain::review::{ReviewItem, ReviewSample, shown_flows, shown_lines};
use crate::domain::source::{Function, SourceFacts};

impl<'a> MergedIssue<'a> {
    fn lines(&self) -> BTreeSet<u32> {
        self.members.iter().filter_map(|member| member.finding.location.line).collect()
    }

    fn function<'s>(&self, source: &'s SourceFacts) -> Option<&'s Function> {
        Function::at(source.functions_of(self.claim.path.as_deref()?)?, self.claim.line?)
    }

    /// The whole function, and some lines around each finding.
    fn shown_lines(&self, source: &SourceFacts) -> Option<RangeInclusive<u32>> {
        let lines = self.lines();
        Some(shown_lines(self.function(source), *lines.first()?, *lines.last()?))
    }

    fn findings(&self) -> Vec<&'a Finding> {
        self.members.iter().map(|member| member.finding).collect()
    }
}

impl IssuePool<'_> {
    /// The lines that a review of the first `count` draws shows: each after its draw, target and path.
    pub(crate) fn lines_to_review(&self, count: usize) -> Vec<(usize, &Text, &Text, u32)> {
        let mut wanted = Vec::new();
        for (nth, issue) in self.draws.iter().take(count).map(|at| &self.issues[*at]).enumerate() {
            let target = &issue.claim.case;
            let Some((source, path)) = self.sources.get(&**target).zip(issue.claim.path.as_ref()) else { continue };
            wanted.extend(issue.shown_lines(source).into_iter().flatten().map(|line| (nth, target, path, line)));
            let steps = shown_flows(&issue.findings()).flatten().filter_map(|step| step.path.as_ref().zip(step.line));
            wanted.extend(steps.map(|(path, line)| (nth, target, path, line)));
        }
        wanted
    }

    pub(crate) fn review_sample(&self) -> ReviewSample {
        let (mut sampled, others): (Vec<_>, Vec<_>) = self.issues.iter().partition(|issue| issue.is_sampled);
        // Ids are hashes, so a judge who stops early has still judged a random part.
        sampled.sort_by(|a, b| a.id.cmp(&b.id));
        ReviewSample {
            items: sampled.into_iter().map(|issue| self.with_code(issue)).collect(),
            others: others.into_iter().map(without_code).collect(),
            judgements: self.judgements.clone(),
        }
    }

    fn with_code(&self, issue: &MergedIssue) -> ReviewItem {
        let mut item = without_code(issue);
        let source = self.sources.get(&*issue.claim.case);
        item.describe(&issue.findings(), source);
        let (Some(source), Some(path), Some(line)) = (source, &issue.claim.path, issue.claim.line) else { return item };
        item.function = issue.function(source).map(|function| function.name.clone());
        let shown = issue.shown_lines(source).unwrap_or(line..=line);
        let stored = source.excerpt(path, line, u32::MAX).into_iter().filter(|(number, _)| shown.contains(number));
        item.code = stored.map(|(number, text)| (number, text.to_owned())).collect();
        item
    }
}

fn without_code(issue: &MergedIssue) -> ReviewItem {
    let cwes = BTreeSet::from_iter(issue.members.iter().flat_map(|member| member.finding.cwes.iter().copied()));
    ReviewItem {
        lines: issue.lines().into_iter().collect(),
        cwes: cwes.into_iter().collect(),
        ..ReviewItem::new(issue.claim.clone(), issue.id.clone())
    }
}
