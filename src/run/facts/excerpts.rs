//! Bounded excerpts of the code around chosen lines.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use super::Needs;
use crate::domain::Text;
use crate::domain::source::{Excerpt, SourceFacts};

/// For one target. With the bound on a line, a target's excerpts stay under 4 MB, and are mostly a fifth of that.
const MAX_LINES: usize = 20_000;
const MAX_LINE_LENGTH: usize = 200;

pub(super) struct Excerpts {
    wanted: BTreeMap<Text, BTreeSet<u32>>,
    /// How many lines are wanted, in all files.
    total: usize,
    cut: BTreeMap<Text, Vec<Excerpt>>,
}

impl Excerpts {
    pub(super) fn new(needs: &Needs, facts: &SourceFacts) -> Self {
        let (mut wanted, mut total) = (BTreeMap::<Text, BTreeSet<u32>>::new(), 0);
        for (_, path, line) in &needs.lines {
            let length = facts.file(path).map(|file| if facts.measured.is_some() { u32::MAX } else { file.lines });
            let Some(length) = length.filter(|length| line <= length) else { continue };
            let around = line.saturating_sub(needs.context).max(1)..=line.saturating_add(needs.context).min(length);
            if total + around.clone().count() > MAX_LINES {
                break;
            }
            let lines = wanted.entry(path.clone()).or_default();
            total += around.filter(|line| lines.insert(*line)).count();
        }
        let steps = needs.flow_steps.iter().filter(|(path, _)| facts.has_file(path));
        for (path, line) in steps.take(MAX_LINES - total) {
            total += usize::from(wanted.entry(path.clone()).or_default().insert(*line));
        }
        Self { wanted, total, cut: BTreeMap::new() }
    }

    /// Keeps more lines of a file that has excerpts, if there is room.
    pub(super) fn widen(&mut self, path: &str, lines: RangeInclusive<u32>) {
        let has_room = self.total + lines.clone().count() <= MAX_LINES;
        if let Some(wanted) = self.wanted.get_mut(path).filter(|_| has_room) {
            self.total += lines.filter(|line| wanted.insert(*line)).count();
        }
    }

    pub(super) fn paths(&self) -> impl Iterator<Item = &Text> {
        self.wanted.keys()
    }

    /// A binary file has no excerpts.
    pub(super) fn cut(&mut self, path: &str, content: &[u8]) {
        let Some((path, wanted)) = self.wanted.get_key_value(path).filter(|_| !content.contains(&0)) else { return };
        let content = content.strip_prefix("\u{feff}".as_bytes()).unwrap_or(content);
        let content = content.strip_suffix(b"\n").unwrap_or(content);
        let excerpts = self.cut.entry(path.clone()).or_default();
        for (number, line) in (1..).zip(content.split(|byte| *byte == b'\n')).filter(|(it, _)| wanted.contains(it)) {
            match excerpts.last_mut().filter(|_| wanted.contains(&(number - 1))) {
                Some(excerpt) => excerpt.lines.push(shortened(line)),
                None => excerpts.push(Excerpt { first: number, lines: vec![shortened(line)] }),
            }
        }
    }

    pub(super) fn finish(self) -> BTreeMap<Text, Vec<Excerpt>> {
        self.cut
    }
}

fn shortened(line: &[u8]) -> String {
    let line = String::from_utf8_lossy(line.trim_ascii_end());
    let end = line.floor_char_boundary(MAX_LINE_LENGTH);
    format!("{}{}", &line[..end], if end < line.len() { "…" } else { "" })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::source::SourceFile;

    fn facts(content: &str, lines: impl IntoIterator<Item = (u8, u32)>) -> SourceFacts {
        let file = SourceFile { path: "a".into(), bytes: 0, lines: content.lines().count() as u32 };
        let facts = SourceFacts { files: vec![file], ..SourceFacts::default() };
        let lines = lines.into_iter().flat_map(|(rank, line)| ["a", "key"].map(|path| (rank, path.into(), line)));
        let mut excerpts = Excerpts::new(&Needs { lines: lines.collect(), context: 1, ..Needs::default() }, &facts);
        assert_eq!(excerpts.paths().count(), 1);
        excerpts.cut("a", content.as_bytes());
        SourceFacts { excerpts: excerpts.finish(), ..facts }
    }

    #[test]
    fn neighbours_merge_and_long_lines_are_cut() {
        let facts = facts(&format!("1\r\n2\n3\n4\n5\n6\nx{}\n", "é".repeat(500)), [(0, 1), (0, 3), (0, 7), (0, 99)]);
        assert_eq!(
            facts.excerpts["a"].iter().map(|it| (it.first, it.lines.len())).collect::<Vec<_>>(),
            [(1, 4), (6, 2)]
        );
        assert_eq!(facts.excerpt("a", 1, 1), [(1, "1"), (2, "2")]);
        assert_eq!(facts.excerpt("a", 7, 0), [(7, &*format!("x{}…", "é".repeat(99)))]);
        assert_eq!(facts.excerpt("a", 5, 1), []);
    }

    #[test]
    fn the_lowest_ranks_are_kept_within_the_bound() {
        let facts = facts(&"x\n".repeat(50_000), (1..50_000).map(|line| (1, line)).chain([(0, 45_000)]));
        assert!(facts.excerpts["a"].iter().map(|excerpt| excerpt.lines.len()).sum::<usize>() <= MAX_LINES);
        assert_eq!((facts.excerpt("a", 45_000, 1).len(), facts.excerpt("a", 40_000, 1).len()), (3, 0));
    }
}
