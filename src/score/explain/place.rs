//! Which of a key's entries lie at a place in the code, or closest to it.

use crate::domain::entry::Entry;
use crate::domain::key::Answers;
use crate::domain::scorecard::Case;
use crate::domain::target::SOLE_TARGET;
use crate::score::matcher::case_names::CaseNames;
use crate::score::matcher::lines::lines_off;

/// A target's entries, where they have places in its code.
pub(crate) fn entries<'a>(answers: &'a Answers, target: &str) -> &'a [Entry] {
    match answers {
        Answers::Labelled(_) | Answers::Baseline(_) => answers.entries(target),
        Answers::Chain(key) => &key.flows,
        Answers::Hunt(_) | Answers::Fixes(_) | Answers::Pushes(_) | Answers::Survey(_) => &[],
    }
}

/// The entries in a file, each with how many lines it is from `line`. The nearest comes first.
pub(crate) fn entries_near<'a>(answers: &'a Answers, target: &str, path: &str, line: u32) -> Vec<(u32, &'a Entry)> {
    let entries = entries(answers, target);
    let mut near: Vec<(u32, &Entry)> = match answers {
        // A labelled case is its whole file.
        Answers::Labelled(_) => {
            let names = CaseNames::new(entries);
            names
                .of(path)
                .into_iter()
                .flat_map(|first| names.cases_of_file(first))
                .map(|at| (0, &entries[at]))
                .collect()
        }
        Answers::Baseline(_)
        | Answers::Chain(_)
        | Answers::Hunt(_)
        | Answers::Fixes(_)
        | Answers::Pushes(_)
        | Answers::Survey(_) => {
            entries.iter().filter_map(|entry| Some((distance(entry, path, line)?, entry))).collect()
        }
    };
    near.sort_by_key(|(lines, _)| *lines);
    near
}

fn distance(entry: &Entry, path: &str, line: u32) -> Option<u32> {
    entry.sites.iter().filter(|site| site.path.as_deref() == Some(path)).map(|site| lines_off(site, line)).min()
}

/// Whether a case is the one that a target's entry became.
pub(crate) fn is_case_of(case: &Case, target: &str, entry: &Entry) -> bool {
    let is_in_target = case.target.as_deref().is_none_or(|own| own == target) || target == SOLE_TARGET;
    is_in_target && super::position(std::slice::from_ref(entry), case).is_some()
}

/// The id of the case whose code a target is, in the protocols that scan each case apart.
pub(crate) fn case_with_target<'a>(answers: &'a Answers, target: &str) -> Option<&'a str> {
    match answers {
        Answers::Fixes(population) => Some(&*population.case_of(target)?.id),
        Answers::Pushes(pool) => Some(&*pool.push_of(target)?.1.id),
        Answers::Labelled(_) | Answers::Baseline(_) | Answers::Chain(_) | Answers::Hunt(_) | Answers::Survey(_) => None,
    }
}
