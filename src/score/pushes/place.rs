//! The protocol's place: where a finding must be to catch a vulnerable change.

use foldhash::HashMap;

use crate::domain::finding::Finding;
use crate::domain::pool::{Flaw, Push};
use crate::domain::source::{Function, GLOBAL, SourceFacts, Spans};
use crate::domain::words::counted;
use crate::score::matcher::functions::FunctionIndex;

/// A secret is a fact about its line, so the function around it earns nothing.
const BY_LINE_ALONE: &str = "config_secrets";

/// How a finding lies to a vulnerable change. The best comes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Place {
    InFunction,
    /// This many lines from a changed line.
    Near(u32),
    Far(u32),
    Elsewhere,
}

/// One vulnerable change, ready for many findings.
pub(super) struct PushRegion<'a> {
    flaw: &'a Flaw,
    changed: HashMap<&'a str, Spans>,
    functions: FunctionIndex<'a>,
    window: u32,
}

impl<'a> PushRegion<'a> {
    pub(super) fn new(push: &'a Push, flaw: &'a Flaw, facts: Option<&'a SourceFacts>, window: u32) -> Self {
        let changed = push.files.iter().rev().map(|file| (&*file.path, Spans::new(file.head_lines.iter().copied())));
        Self { flaw, changed: changed.collect(), functions: FunctionIndex::new(facts), window }
    }

    pub(super) fn place(&self, finding: &Finding) -> Place {
        let (Some(path), line) = (&finding.location.path, finding.location.line) else { return Place::Elsewhere };
        let (flaw, changed) = (self.flaw, self.changed.get(&**path));
        let is_labelled = flaw.path.as_ref().map_or(changed.is_some(), |labelled| labelled == path);
        let is_in_lines =
            flaw.function_lines.zip(line).is_some_and(|([first, last], line)| (first..=last).contains(&line));
        let is_named = || {
            let declared = flaw.function.as_deref().filter(|name| *name != GLOBAL);
            declared.zip(self.functions.of(finding)).is_some_and(|(declared, found)| Function::means(declared, &found))
        };
        if is_labelled && *flaw.family != *BY_LINE_ALONE && (is_in_lines || is_named()) {
            return Place::InFunction;
        }
        match changed.zip(line).and_then(|(lines, line)| lines.distance(line)) {
            Some(lines) if lines <= self.window => Place::Near(lines),
            Some(lines) => Place::Far(lines),
            None => Place::Elsewhere,
        }
    }
}

impl Place {
    pub(super) fn counts(self) -> bool {
        matches!(self, Self::InFunction | Self::Near(_))
    }

    pub(super) fn in_words(self) -> String {
        match self {
            Self::InFunction => "in the vulnerable function".into(),
            Self::Near(0) => "on a changed line".into(),
            Self::Near(lines) | Self::Far(lines) => format!("{} from a changed line", counted(lines as usize, "line")),
            Self::Elsewhere => "near no changed line".into(),
        }
    }
}
