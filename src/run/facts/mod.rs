//! Gathers the facts of a target's code that scoring, `explain` and `review` need, so that they need no repository.

mod excerpts;

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use self::excerpts::Excerpts;
use crate::digest;
use crate::domain::Text;
use crate::domain::review::shown_lines;
use crate::domain::source::{Function, SourceFacts};
use crate::domain::target::Code;
use crate::error::Result;
use crate::source::{self, Sources};

/// What is wanted of one target's code.
#[derive(Debug, Default, PartialEq, Eq, Hash, Serialize)]
pub(crate) struct Needs {
    /// The files whose functions a verdict depends on.
    pub(crate) functions: BTreeSet<Text>,
    /// The lines to keep code around, each after its rank: the lowest are kept first.
    pub(crate) lines: BTreeSet<(u8, Text, u32)>,
    /// How many lines are kept on each side of one.
    pub(crate) context: u32,
    /// The lines whose whole function a judge is shown. This and `flow_steps` are no part of the digest, so that a run
    /// that was stored without them resumes without its repositories.
    #[serde(skip)]
    pub(crate) whole_functions: BTreeMap<Text, BTreeSet<u32>>,
    /// Single lines, which are kept if there is room.
    #[serde(skip)]
    pub(crate) flow_steps: BTreeSet<(Text, u32)>,
}

/// Adds the diff between two sides to the facts of their targets, unless they have it.
pub(crate) fn add_changes(sources: &Sources, [old, new]: [&Code; 2], facts: &mut [&mut SourceFacts]) -> Result<()> {
    let pinned = |code: &Code| if let Code::Git { commit, .. } = code { Some(commit.clone()) } else { None };
    // A folder, a tag or a branch may have changed since.
    let ids = pinned(old).zip(pinned(new)).filter(|(old, new)| source::is_full_id(old) && source::is_full_id(new));
    let between = ids.map(|(old, new)| format!("{old}..{new}"));
    if facts.iter().all(|facts| between.is_some() && facts.changes_between == between) {
        return Ok(());
    }
    let changes = sources.diff(old, new)?;
    for facts in facts {
        (facts.changes, facts.changes_between) = (Some(changes.clone()), between.clone());
    }
    Ok(())
}

/// Adds the functions and excerpts, unless the facts have them. Only files that scanners were offered are read.
pub(crate) fn add_code(sources: &Sources, code: &Code, needs: &Needs, facts: &mut SourceFacts) -> Result<()> {
    let wanted = Some(digest::of_json(needs));
    if facts.gathered_for == wanted {
        return Ok(());
    }
    let mut excerpts = Excerpts::new(needs, facts);
    let parsed = needs.functions.iter().filter(|path| facts.has_file(path));
    let paths: Vec<Text> = parsed.chain(excerpts.paths()).cloned().collect();
    (facts.gathered_for, facts.functions) = Default::default();
    if !paths.is_empty() {
        sources.read_each(code, &paths.iter().map(|path| &**path).collect(), |path, content| {
            if let Some(path) = needs.functions.get(path) {
                facts.functions.insert(path.clone(), sources.functions(path, &content));
            }
            for &line in needs.whole_functions.get(path).into_iter().flatten() {
                let function = facts.functions_of(path).and_then(|functions| Function::at(functions, line));
                excerpts.widen(path, shown_lines(function, line, line));
            }
            // A line has a function only if the file is known to be that long.
            if facts.measured.is_some()
                && let Ok(at) = facts.files.binary_search_by(|file| (*file.path).cmp(path))
            {
                let (bytes, lines) = source::size(&content);
                facts.files[at].bytes = bytes;
                facts.files[at].lines = lines;
            }
            excerpts.cut(path, &content);
        })?;
    }
    (facts.gathered_for, facts.excerpts) = (wanted, excerpts.finish());
    Ok(())
}
