//! The walk through the sample: one finding a screen, and one line for each answer.

use std::io::{self, BufRead, IsTerminal};

use crate::cli::show;
use crate::domain::review::{Judge, Verdict};
use crate::error::{Error, Result};
use crate::review::Review;
use crate::view::review::{self as view, Page};

enum Answer {
    Verdict(Verdict),
    More,
    Skip,
    Back,
    Quit,
}

/// Gives whether a verdict was saved.
pub(super) fn walk(review: &mut Review, judge: &Judge, again: bool) -> Result<bool> {
    let is_open = |review: &Review, at: usize| again || review.verdict_of(judge, &review.items[at].claim).is_none();
    let next_from = |review: &Review, from: usize| (from..review.items.len()).find(|at| is_open(review, *at));
    let (mut place, mut is_whole, mut has_saved) = (next_from(review, 0), false, false);
    while let Some(at) = place {
        let claim = review.items[at].claim.clone();
        let earlier = review.verdict_of(judge, &claim).cloned();
        let (item, of) = (&review.items[at], review.items.len());
        let page = Page { item, number: at + 1, of, judge, earlier: earlier.as_ref(), is_whole };
        show::print(|out| view::page(out, &page))?;
        let answer = ask_verdict()?;
        is_whole = matches!(answer, Answer::More);
        place = match answer {
            Answer::Verdict(verdict) => {
                // Saved before the note is asked for, so that Ctrl-C there loses nothing.
                let kept = earlier.filter(|it| it.verdict == verdict).map(|it| it.note).unwrap_or_default();
                has_saved |= review.record(judge, &claim, verdict, &kept)?;
                if let Some(note) = ask("Saved. A note, or Enter to go on: ")?.filter(|note| !note.is_empty()) {
                    has_saved |= review.record(judge, &claim, verdict, &note)?;
                }
                next_from(review, at + 1)
            }
            Answer::More => Some(at),
            Answer::Skip => next_from(review, at + 1),
            Answer::Back => Some(at.saturating_sub(1)),
            Answer::Quit => None,
        };
    }
    Ok(has_saved)
}

fn ask_verdict() -> Result<Answer> {
    loop {
        let Some(line) = ask("Verdict 1-4, (m)ore code, (s)kip, (b)ack or (q)uit: ")? else { return Ok(Answer::Quit) };
        match (Verdict::parse(&line), line.to_lowercase().as_str()) {
            (Some(verdict), _) => return Ok(Answer::Verdict(verdict)),
            (_, "m" | "more") => return Ok(Answer::More),
            (_, "s" | "skip") => return Ok(Answer::Skip),
            (_, "b" | "back") => return Ok(Answer::Back),
            (_, "q" | "quit") => return Ok(Answer::Quit),
            // A script that is out of step would give each verdict to the wrong finding.
            _ if !io::stdin().is_terminal() => {
                return Err(Error::new(format!("`{line}` is no verdict"))
                    .file("standard input")
                    .hint("give two lines for each finding: 1 to 4, then a note or nothing"));
            }
            _ => {}
        }
    }
}

/// `None` at the end of the input.
fn ask(prompt: &str) -> Result<Option<String>> {
    show::print(|out| write!(out, "{prompt}"))?;
    let mut line = Vec::new();
    let length =
        io::stdin().lock().read_until(b'\n', &mut line).map_err(|it| Error::io("read", "standard input", it))?;
    if length == 0 || !io::stdin().is_terminal() {
        show::print(|out| writeln!(out))?;
    }
    Ok((length > 0).then(|| String::from_utf8_lossy(&line).split_whitespace().collect::<Vec<_>>().join(" ")))
}
