//! A scanner's output, capped: its start and its end.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::sync::{Arc, Mutex, PoisonError};

const HEAD_BYTES: usize = 8 << 10;
const TAIL_BYTES: usize = 24 << 10;
const MAX_WORD_BYTES: usize = 4 << 10;

/// Clones write to the same log.
#[derive(Debug, Clone, Default)]
pub(crate) struct Log(Arc<Mutex<Kept>>);

#[derive(Debug, Default)]
struct Kept {
    head: Vec<u8>,
    tail: VecDeque<u8>,
    dropped: usize,
}

impl Log {
    pub(crate) fn text(&self) -> String {
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let Kept { head, tail, dropped } = &mut *kept;
        let (head, tail) = (head.as_slice(), &*tail.make_contiguous());
        if *dropped == 0 {
            return String::from_utf8_lossy(&[head, tail].concat()).into_owned();
        }
        // A word that was cut may be half of a secret, which redaction would not know.
        let (head_cut, tail_cut) = (word_length(head.iter().rev()), word_length(tail.iter()));
        let (head, tail) = (&head[..head.len() - head_cut], &tail[tail_cut..]);
        let left_out = *dropped + head_cut + tail_cut;
        format!("{}\n[{left_out} bytes left out]\n{}", String::from_utf8_lossy(head), String::from_utf8_lossy(tail))
    }
}

fn word_length<'a>(bytes: impl Iterator<Item = &'a u8>) -> usize {
    bytes.take(MAX_WORD_BYTES).take_while(|byte| !byte.is_ascii_whitespace()).count()
}

impl Write for Log {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let (head, tail) = bytes.split_at(bytes.len().min(HEAD_BYTES - kept.head.len()));
        kept.head.extend_from_slice(head);
        kept.tail.extend(tail);
        let excess = kept.tail.len().saturating_sub(TAIL_BYTES);
        kept.tail.drain(..excess);
        kept.dropped += excess;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_log_keeps_no_part_of_a_word() {
        let mut log = Log::default();
        let written = "0123456789abcdefgh ".repeat(5000);
        log.write_all(written.as_bytes()).unwrap();
        let text = log.text();
        let [head, note, tail] = Vec::from_iter(text.lines())[..] else { panic!("{text}") };
        assert!(head.split_whitespace().chain(tail.split_whitespace()).all(|word| word == "0123456789abcdefgh"));
        assert_eq!(note, format!("[{} bytes left out]", written.len() - head.len() - tail.len()));
    }
}
