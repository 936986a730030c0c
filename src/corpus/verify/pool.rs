//! The ground truth of a pool: each change's listed files must be in its diff, and its labels in its head.

use std::collections::{BTreeMap, BTreeSet};

use crate::domain::pool::{Pool, Push};
use crate::domain::target::Target;
use crate::domain::verified::{Gravity, VerifyProblem};
use crate::error::Result;
use crate::parallel;
use crate::source::Sources;

pub(super) fn check(pool: &Pool, targets: &[Target], sources: &Sources) -> Vec<VerifyProblem> {
    let of_target = |target: &Target| {
        let Some((base, (_, push))) = target.base().zip(pool.push_of(&target.id)) else { return Vec::new() };
        let unreached =
            |error| VerifyProblem::new(Gravity::Unchecked, "reach", &push.id, target.redacted(&format!("{error}")));
        of_push(push, &base, target, sources).unwrap_or_else(|error| vec![unreached(error)])
    };
    parallel::map(targets.iter(), of_target).flatten().collect()
}

fn of_push(push: &Push, base: &Target, head: &Target, sources: &Sources) -> Result<Vec<VerifyProblem>> {
    let changes = sources.diff(&base.code, &head.code)?;
    let changed: BTreeSet<String> = changes
        .iter()
        .flat_map(|change| change.old.iter().chain(&change.new))
        .map(|path| head.redacted(path))
        .collect();
    let unchanged = push.files.iter().filter(|file| !changed.contains(&*file.path));
    let mut problems: Vec<VerifyProblem> = unchanged
        .map(|file| {
            VerifyProblem::fault(
                "unchanged_file",
                &push.id,
                format!("{} is listed, but the change leaves it alone", file.path),
            )
        })
        .collect();
    let Some((flaw, path)) = push.flaw.as_ref().and_then(|flaw| Some((flaw, flaw.path.as_ref()?))) else {
        return Ok(problems);
    };
    let mut facts = sources.list_facts(head)?;
    sources.measure(head, &|file| head.redacted(file) == **path, &mut facts)?;
    let lengths: BTreeMap<String, u32> =
        facts.files.iter().map(|file| (head.redacted(&file.path), file.lines)).collect();
    problems.extend(match (lengths.get(&**path), flaw.function_lines) {
        (None, _) => Some(VerifyProblem::fault("missing_file", &push.id, format!("the head has no file {path}"))),
        (Some(length), Some([_, last])) if last > *length => Some(VerifyProblem::fault(
            "missing_line",
            &push.id,
            format!("{path}:{last} is past the file's {length} lines"),
        )),
        _ => None,
    });
    Ok(problems)
}
