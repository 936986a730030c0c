//! The score that a scanner's own findings get when they are scattered at random over the same code.

use std::collections::BTreeMap;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use sha2::{Digest, Sha256};

use super::Subject;
use crate::domain::Text;
use crate::domain::analysis::Luck;
use crate::domain::finding::Finding;
use crate::domain::key::Answers;
use crate::domain::paths::file_name;
use crate::evaluate::fast;
use crate::parallel;
use crate::score::Scan;
use crate::score::rescore::Edit;

const SIGNIFICANCE: f64 = 0.05;

pub(super) fn scatter(subject: &Subject) -> Option<Luck> {
    let metric = subject.layout().luck_metric?;
    let actual = subject.score.metrics.get(metric)?.value?;
    subject.findings().next()?;
    if !knows_the_lines(subject) {
        return None;
    }
    let candidates: Vec<CandidateLines> = subject.scans.iter().map(|scan| CandidateLines::of(subject, scan)).collect();
    // Findings that have nowhere to go would stay where they are, and pass for luck.
    candidates.iter().find(|lines| !lines.files.is_empty())?;
    let draws = subject.affordable(39, 199);
    let destinations: Vec<&[Text]> = candidates.iter().map(|lines| &lines.files[..]).collect();
    let rescorer = subject.rescorer(&destinations);
    let random_moves: Vec<Vec<RandomMoves>> = (subject.scans.iter().zip(&candidates))
        .map(|(scan, lines)| scan.findings().iter().map(|finding| RandomMoves::new(finding, lines, draws)).collect())
        .collect();
    let draw = |draw: usize| {
        let score = rescorer.numbers(&|scan| random_moves[scan].iter().map(|moves| moves.in_draw(draw)).collect());
        score.metrics.get(metric).and_then(|metric| metric.value).unwrap_or(0.0)
    };
    let mut values: Vec<f64> = parallel::map(0..draws, draw).collect();
    values.sort_by(f64::total_cmp);
    let p_value = (1 + values.iter().filter(|value| **value >= actual - 1e-12).count()) as f64 / (1 + draws) as f64;
    let tail = draws / 40;
    Some(Luck {
        metric: metric.to_owned(),
        actual,
        mean: values.iter().sum::<f64>() / draws as f64,
        low: values[tail],
        high: values[draws - 1 - tail],
        p_value,
        beaten: p_value <= SIGNIFICANCE,
        draws,
        over: candidates.iter().map(|lines| lines.description).max().unwrap_or_default().to_owned(),
    })
}

/// Whether the findings are of whole trees, and the lengths of the files that they could land in are known.
fn knows_the_lines(subject: &Subject) -> bool {
    let is_measured = |scan: &Scan| {
        let mut paths = scan.findings().iter().filter_map(|finding| finding.location.path.as_deref());
        let measured = subject.evaluator.evidence.sources.get(&scan.target).and_then(|facts| facts.measured.as_ref());
        measured.is_none_or(|measured| paths.all(|path| measured.contains(extension(path))))
    };
    let protocol = subject.evaluator.key.answers.protocol();
    !fast::saw_only_some_files(protocol, subject.score.profile.fast) && subject.scans.iter().all(is_measured)
}

/// A finding can land only in files that have this in common with its own. It is empty for a name without a dot.
pub(in crate::evaluate) fn extension(path: &str) -> &str {
    file_name(path).rsplit_once('.').map_or("", |(_, extension)| extension)
}

/// Where one finding lands in each draw.
struct RandomMoves<'a> {
    /// The files that it may land in.
    files: &'a [FileEnd],
    /// One for each draw.
    numbers: Vec<u32>,
}

impl<'a> RandomMoves<'a> {
    /// The finding itself is the seed. So order changes nothing, and a finding that recurs in a second scan of the same
    /// code lands on the same line again.
    fn new(finding: &Finding, lines: &'a CandidateLines, draws: usize) -> Self {
        let seed = Sha256::digest(format!("{} {}", finding.location, finding.rule.as_deref().unwrap_or_default()));
        let mut random = ChaCha8Rng::from_seed(seed.into());
        let files = finding.location.path.as_ref().and_then(|path| lines.by_kind.get(lines.kind(path)));
        Self { files: files.map_or(&[], Vec::as_slice), numbers: (0..draws).map(|_| random.next_u32()).collect() }
    }

    fn in_draw(&self, draw: usize) -> Edit {
        let Some(last) = self.files.last() else { return Edit::Keep };
        let line = ((u128::from(self.numbers[draw]) * u128::from(last.lines)) >> 32) as u64;
        let at = self.files.partition_point(|end| end.lines <= line);
        let start = at.checked_sub(1).map_or(0, |before| self.files[before].lines);
        Edit::Move { file: self.files[at].file, line: (line - start + 1) as u32 }
    }
}

/// The lines that a scan's findings may land on.
struct CandidateLines {
    files: Vec<Text>,
    /// By extension, since a scanner of one language never lands in another.
    by_kind: BTreeMap<String, Vec<FileEnd>>,
    by_extension: bool,
    description: &'static str,
}

struct FileEnd {
    /// An index into all the files.
    file: usize,
    /// The lines of this file and of those of its kind before it.
    lines: u64,
}

impl CandidateLines {
    fn of(subject: &Subject, scan: &Scan) -> Self {
        let evaluator = subject.evaluator;
        let source = evaluator.evidence.sources.get(&scan.target).filter(|source| !source.files.is_empty());
        match (source, &evaluator.key.answers) {
            (_, Answers::Pushes(pool)) => {
                let push = pool.push_of(&scan.target).map(|(_, push)| push);
                let source = source.or_else(|| evaluator.evidence.sources.get(&push?.head()));
                let changed = push.iter().flat_map(|push| &push.files).filter_map(|it| source?.file(&it.path));
                let files = changed.map(|file| (file.path.clone(), file.lines));
                Self::new(files, true, "the lines of the changed files of the same type")
            }
            (Some(source), _) => {
                let files = source.files.iter().map(|file| (file.path.clone(), file.lines));
                Self::new(files, true, "the lines of the source's files of the same type")
            }
            (None, Answers::Labelled(keys)) => {
                let entries = keys
                    .iter()
                    .filter(|target_key| target_key.target == scan.target)
                    .flat_map(|target_key| &target_key.entries);
                Self::new(entries.map(|entry| (entry.id.clone(), 1)), false, "the key's cases")
            }
            (
                None,
                answers @ (Answers::Baseline(_)
                | Answers::Chain(_)
                | Answers::Hunt(_)
                | Answers::Fixes(_)
                | Answers::Survey(_)),
            ) => {
                let mut lines: BTreeMap<Text, u32> =
                    answers.outline().files(&scan.target).into_iter().map(|file| (file, 1)).collect();
                lines.extend(scan.report.iter().flat_map(|report| report.paths()).map(|path| (path.clone(), 1)));
                let in_key = answers.entries(&scan.target).iter().flat_map(|entry| &entry.sites);
                for place in scan.findings().iter().flat_map(Finding::locations).chain(in_key) {
                    if let Some(known) = place.path.as_ref().and_then(|path| lines.get_mut(path)) {
                        *known = place.line.max(place.end_line).unwrap_or(0).max(*known);
                    }
                }
                Self::new(lines.into_iter(), true, "the lines that the key and the report show, which overstates luck")
            }
        }
    }

    fn new(files: impl Iterator<Item = (Text, u32)>, by_extension: bool, description: &'static str) -> Self {
        let mut candidates = Self { files: Vec::new(), by_kind: BTreeMap::new(), by_extension, description };
        for (path, lines) in files.filter(|(_, lines)| *lines > 0) {
            let ends = candidates.by_kind.entry(candidates.kind(&path).to_owned()).or_default();
            let before = ends.last().map_or(0, |end| end.lines);
            ends.push(FileEnd { file: candidates.files.len(), lines: before + u64::from(lines) });
            candidates.files.push(path);
        }
        candidates
    }

    fn kind<'p>(&self, path: &'p str) -> &'p str {
        if self.by_extension { extension(path) } else { "" }
    }
}
