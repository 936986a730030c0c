//! Pairs the findings of one file before with those after, following any that moved.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use foldhash::HashMap;

use crate::domain::finding::Finding;
use crate::score::identity;

/// Above this many pairs of alike findings in a file, only the likeliest are tried.
const MAX_PAIRS_TRIED: usize = 2500;

/// A finding of one side, over all its repeats.
#[derive(Debug, Clone, Copy)]
pub(super) struct Seen<'a> {
    pub(super) finding: &'a Finding,
    /// More than half of the repeats report it.
    pub(super) is_stable: bool,
}

#[derive(Debug, Default)]
pub(super) struct Pairing<'a> {
    pub(super) pairs: Vec<[Seen<'a>; 2]>,
    pub(super) gone: Vec<Seen<'a>>,
    pub(super) new: Vec<Seen<'a>>,
    /// Pairs on different lines that rest on their order alone, since a side gives no code.
    pub(super) guessed_moves: usize,
}

impl<'a> Pairing<'a> {
    pub(super) fn add_file(&mut self, mut sides: [Vec<Seen<'a>>; 2], is_same_code: bool) {
        for side in &mut sides {
            side.sort_unstable_by_key(|seen| (line(seen), &seen.finding.rule, &seen.finding.message));
        }
        let is_in_place = |(a, b): (&Seen, &Seen)| {
            (line(a), &a.finding.rule, a.finding.code()) == (line(b), &b.finding.rule, b.finding.code())
        };
        let [before, after] = &sides;
        if before.len() == after.len() && before.iter().zip(after).all(is_in_place) {
            self.pairs.extend(before.iter().zip(after).map(|(before, after)| [*before, *after]));
            return;
        }
        if !is_same_code {
            sides = self.follow_moves(sides);
        }
        let sides = self.pair_by(sides, |finding| (finding.location.line, &finding.rule, &finding.message));
        let [gone, new] = self.pair_by(sides, |finding| (finding.location.line, &finding.rule));
        self.gone.extend(gone);
        self.new.extend(new);
    }

    /// Pairs what is left in files that exist on one side only: a file was renamed, or its code moved to another.
    pub(super) fn follow_renames(&mut self, lacks_file: impl Fn(usize, &Finding) -> bool) {
        let is_in_absent_file =
            |other_side, seen: &Seen| seen.finding.code().is_some() && lacks_file(other_side, seen.finding);
        let gone = self.gone.extract_if(.., |seen| is_in_absent_file(1, seen)).collect();
        let new = self.new.extract_if(.., |seen| is_in_absent_file(0, seen)).collect();
        let [gone, new] = self.pair_by([gone, new], identity::rule_on_code);
        self.gone.extend(gone);
        self.new.extend(new);
    }

    /// Pairs findings with equal keys, in order, and gives back the rest.
    fn pair_by<K: Eq + std::hash::Hash>(
        &mut self,
        [before, mut after]: [Vec<Seen<'a>>; 2],
        key: impl Fn(&'a Finding) -> K,
    ) -> [Vec<Seen<'a>>; 2] {
        if before.is_empty() || after.is_empty() {
            return [before, after];
        }
        let mut waiting: HashMap<K, Vec<usize>> = HashMap::default();
        before.iter().enumerate().rev().for_each(|(at, seen)| waiting.entry(key(seen.finding)).or_default().push(at));
        let mut before: Vec<Option<Seen>> = before.into_iter().map(Some).collect();
        after.retain(|seen| {
            let partner = waiting.get_mut(&key(seen.finding)).and_then(Vec::pop).and_then(|at| before[at].take());
            self.pairs.extend(partner.map(|partner| [partner, *seen]));
            partner.is_none()
        });
        [before.into_iter().flatten().collect(), after]
    }

    /// An edit shifts all that is below it alike, so the shift that fits the most findings is taken first.
    fn follow_moves(&mut self, sides: [Vec<Seen<'a>>; 2]) -> [Vec<Seen<'a>>; 2] {
        let has_code = sides.iter().flatten().all(|seen| seen.finding.code().is_some());
        let mut alike: HashMap<_, [Vec<usize>; 2]> = HashMap::default();
        for (side, findings) in sides.iter().enumerate() {
            for (at, seen) in findings.iter().enumerate().filter(|(_, seen)| seen.finding.location.line.is_some()) {
                let key = if has_code { identity::rule_on_code } else { identity::rule_with_message };
                alike.entry(key(seen.finding)).or_default()[side].push(at);
            }
        }
        let mut moves: Vec<Move> = alike.values().flat_map(|members| possible_moves(&sides, members)).collect();
        let mut votes: HashMap<i64, usize> = HashMap::default();
        moves.iter().for_each(|it| *votes.entry(it.shift).or_default() += 1);
        moves.sort_unstable_by_key(|it| {
            (Reverse(votes[&it.shift]), it.shift != 0, !it.keeps_order, it.shift.abs(), it.ends)
        });

        let [mut before, mut after] = sides.map(|side| Vec::from_iter(side.into_iter().map(Some)));
        let mut unmoved_lines = BTreeSet::new();
        for Move { ends: [from, to], shift, .. } in moves {
            let (Some(old), Some(new)) = (before[from], after[to]) else { continue };
            if shift == 0 {
                unmoved_lines.insert(line(&old));
            } else if !has_code {
                // Had this one moved, a finding between its two lines would have moved too.
                let (first, last) = (line(&old).min(line(&new)), line(&old).max(line(&new)));
                if unmoved_lines.range(first..=last).next().is_some() {
                    continue;
                }
                self.guessed_moves += 1;
            }
            (before[from], after[to]) = (None, None);
            self.pairs.push([old, new]);
        }
        [before, after].map(|side| side.into_iter().flatten().collect())
    }
}

/// Two alike findings that may be one.
struct Move {
    /// Their indexes, before and after.
    ends: [usize; 2],
    shift: i64,
    /// Both sides have equally many such findings, and these two have the same rank among them.
    keeps_order: bool,
}

fn possible_moves(sides: &[Vec<Seen>; 2], [before, after]: &[Vec<usize>; 2]) -> Vec<Move> {
    let mut moves = Vec::new();
    for (rank, &from) in before.iter().enumerate() {
        let old_line = line(&sides[0][from]);
        let ranks: Vec<usize> = if before.len() * after.len() <= MAX_PAIRS_TRIED {
            (0..after.len()).collect()
        } else {
            let from_the_end = (rank + after.len()).checked_sub(before.len());
            let on_its_line = after.partition_point(|to| line(&sides[1][*to]) < old_line);
            let likely = BTreeSet::from_iter([rank, on_its_line].into_iter().chain(from_the_end));
            likely.into_iter().filter(|rank| *rank < after.len()).collect()
        };
        moves.extend(ranks.into_iter().map(|new_rank| Move {
            ends: [from, after[new_rank]],
            shift: i64::from(line(&sides[1][after[new_rank]])) - i64::from(old_line),
            keeps_order: before.len() == after.len() && rank == new_rank,
        }));
    }
    moves
}

fn line(seen: &Seen) -> u32 {
    seen.finding.location.line.unwrap_or(0)
}
