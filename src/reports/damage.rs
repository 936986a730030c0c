//! Damages a report of every format at random: whatever comes of it is read or refused, and never panics.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use super::testing::{read, try_read};

/// One report on each line, with `\n` for its own line breaks.
const SAMPLES: &str = include_str!("samples.txt");

/// What is likeliest to upset a reader, in place of a value or between two.
#[rustfmt::skip]
const BAD_VALUES: [&str; 24] = [
    "", "null", "[]", "{}", "[[]]", "-1", "0", "1e999", "4294967296", "\"\"", "\"é\"", "é", "\"", "\\", ",", ":", "]", "}",
    "<", "</a>", "&#0;", "%", "\r", "\0",
];

fn samples() -> Vec<String> {
    SAMPLES.lines().map(|line| line.replace("\\n", "\n")).collect()
}

#[test]
fn every_format_has_a_sample_with_a_finding() {
    let reports: Vec<_> = samples().iter().map(read).collect();
    let sampled: BTreeSet<_> = reports.iter().filter(|it| !it.findings.is_empty()).map(|it| it.format).collect();
    // An FPR is no text. What it holds is the sample of `fortify-fvdl`.
    assert_eq!(sampled, super::formats().map(|(name, _)| name).filter(|name| *name != "fortify-fpr").collect());
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 4096, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_damaged_report_is_read_or_refused_by_name(
        sample in select(samples()),
        edits in prop::collection::vec((any::<Index>(), 0..4usize, select(&BAD_VALUES[..])), 1..3),
    ) {
        // Cut at the punctuation, so that many edits replace a whole value and leave the syntax sound.
        let mut pieces: Vec<&str> = sample.split_inclusive([':', ',', '[', '>', '=']).collect();
        for (at, kind, bad_value) in edits {
            let at = at.index(pieces.len());
            let piece = pieces[at];
            let ending = &piece[piece.find([',', '}', ']', '<', ' ']).unwrap_or(piece.len())..];
            let middle = piece.floor_char_boundary(piece.len() / 2);
            let replacement = if kind == 0 { [&piece[..middle], bad_value, &piece[middle..]] } else { ["", bad_value, ending] };
            pieces.splice(at..=at, replacement);
        }
        match try_read(pieces.concat()) {
            Ok(report) => prop_assert!(report.findings.iter().all(|finding| finding.location.line != Some(0))),
            Err(error) => prop_assert!(!error.cause().is_empty() && error.to_string().starts_with('/')),
        }
    }
}
