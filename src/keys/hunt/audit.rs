//! Weaknesses of a hunt's key that let a scanner score without finding anything.

use std::collections::BTreeSet;
use std::fmt::{self, Display};

use indexmap::IndexMap;
use serde_json::Value;

use crate::domain::hunt::Challenge;
use crate::domain::keywords::KeywordSearch;
use crate::domain::scorecard::Notice;
use crate::domain::words::counted;

/// A notice gives no more examples than this.
const MAX_NAMED: usize = 8;
/// Pairs grow with the square of the entries, so a challenge's are not counted much further.
const MAX_COUNTED: usize = 100_000;

pub(super) fn notices(challenges: &[Challenge]) -> impl Iterator<Item = Notice> {
    let total: usize = challenges.iter().map(|challenge| challenge.entries.len()).sum();
    let alike = warning(challenges.iter().flat_map(alike_entries), |count| {
        let pairs = if count < MAX_COUNTED { counted(count, "pair") } else { format!("at least {MAX_COUNTED} pairs") };
        format!("the keywords can't tell {pairs} of entries apart")
    });
    let echoed = warning(challenges.iter().flat_map(echoed_entries), |count| {
        format!("the task texts give keywords away, and echoing them hits {count} of {total} entries")
    });
    alike.into_iter().chain(echoed)
}

/// Most examples are only counted, since there can be one for every pair of entries.
fn warning(mut examples: impl Iterator<Item = impl Display>, headline: impl Fn(usize) -> String) -> Option<Notice> {
    let named: Vec<String> = examples.by_ref().take(MAX_NAMED).map(|example| example.to_string()).collect();
    let others = examples.count();
    let more = if others > 0 { ", and more" } else { "" };
    (!named.is_empty())
        .then(|| Notice::warning(format!("{}: {}{more}", headline(named.len() + others), named.join(", "))))
}

/// Pairs of entries of which a keyword for one also finds the other.
fn alike_entries(challenge: &Challenge) -> impl Iterator<Item = impl Display> {
    let mut owners: IndexMap<&str, Vec<usize>> = IndexMap::new();
    for (at, bounty) in challenge.bounties.iter().enumerate() {
        bounty.keywords().iter().for_each(|keyword| owners.entry(keyword).or_default().push(at));
    }
    let (search, mut pairs) = (KeywordSearch::new(owners.keys().copied()), BTreeSet::new());
    for (at, bounty) in challenge.bounties.iter().enumerate() {
        if pairs.len() < MAX_COUNTED {
            let others = search.within(bounty.keywords()).into_iter().flat_map(|keyword| &owners[keyword]);
            pairs.extend(others.filter(|other| **other != at).map(|other| (at.min(*other), at.max(*other))));
        }
    }
    pairs.into_iter().map(move |(first, second)| {
        fmt::from_fn(move |f| {
            let (ours, theirs) = (&challenge.bounties[first], &challenge.bounties[second]);
            let keyword = ours.keyword_in(theirs.keywords()).or_else(|| theirs.keyword_in(ours.keywords()));
            let [first, second] = [first, second].map(|at| &challenge.entries[at].id);
            write!(f, "{first} and {second} (\"{}\")", keyword.unwrap_or_default())
        })
    })
}

/// The entries that a scanner finds by repeating its tasks.
fn echoed_entries(challenge: &Challenge) -> Vec<String> {
    let texts = challenge.tasks.iter().flat_map(|task| [task, &task["name"], &task["description"]]);
    let texts: Vec<String> = texts.filter_map(Value::as_str).map(str::to_lowercase).collect();
    let entries = challenge.entries.iter().zip(&challenge.bounties);
    entries.filter_map(|(entry, bounty)| Some(format!("{} (\"{}\")", entry.id, bounty.keyword_in(&texts)?))).collect()
}
