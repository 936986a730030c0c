//! Where people judged part of the sample and models more of it, the estimates rest on the people's verdicts.

use std::collections::BTreeSet;

use super::IssuePool;
use crate::domain::edition::corrections::corrected;
use crate::domain::review::{JudgeKind, Ruling};
use crate::domain::scorecard::Notice;
use crate::domain::words::counted;

impl IssuePool<'_> {
    /// Sets aside the issues that only models judged, if a person judged any of the sample.
    pub(super) fn prefer_people(&mut self) {
        let by_people = self.judgements.iter().filter(|given| given.judge.kind == JudgeKind::Person);
        let by_people: BTreeSet<_> = by_people.map(|given| &given.claim).collect();
        if !self.issues.iter().any(|issue| issue.is_sampled && by_people.contains(&issue.claim)) {
            return;
        }
        for issue in &mut self.issues {
            if issue.verdict.is_some() && !by_people.contains(&issue.claim) {
                corrected!("survey-by-people");
                issue.is_set_aside = true;
            }
        }
    }

    /// How many sampled issues were set aside.
    pub(super) fn set_aside(&self) -> usize {
        self.issues.iter().filter(|issue| issue.is_sampled && issue.is_set_aside).count()
    }

    /// What the estimates leave out, and how far the models agree with the people.
    pub(super) fn peoples_part(&self) -> Option<Notice> {
        let aside = Some(self.set_aside()).filter(|count| *count > 0)?;
        let by_models = self.judgements.iter().filter(|given| given.judge.kind == JudgeKind::Model);
        let by_models: Vec<_> = by_models.cloned().collect();
        let (mut shared, mut agreed) = (0, 0);
        for issue in self.issues.iter().filter(|issue| issue.is_evidence()) {
            if let Some(ruling) = Ruling::on(&issue.claim, &by_models) {
                shared += 1;
                agreed += usize::from((ruling == Ruling::True) == issue.is_true());
            }
        }
        let agreement = match shared {
            0 => "No model judged any of the people's".to_owned(),
            _ => format!("Models agree with the people on {agreed} of {shared}"),
        };
        Some(Notice::note(format!(
            "The estimates leave out {} that only models judged, and hold if the people judged a \
             fair part. {agreement}.",
            counted(aside, "sampled issue")
        )))
    }
}
