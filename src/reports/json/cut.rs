//! Finds where a JSON value ends without parsing it, 64 bytes at a time. serde_json then checks what was cut.

use wide::u8x16;

use crate::input::bounded_parse::string_end;

const BLOCK: usize = 64;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Cut {
    /// `None` where the value goes on past the bytes at hand.
    pub(super) length: Option<usize>,
    /// The deepest nesting seen.
    pub(super) depth: usize,
}

/// `bytes` starts at a value.
pub(super) fn cut(bytes: &[u8]) -> Cut {
    let mut depth = 0;
    let length = match bytes.first() {
        Some(b'{' | b'[') => container_end(bytes, &mut depth),
        Some(b'"') => string_end(bytes),
        _ => bytes.iter().skip(1).position(|byte| b",]}\" \t\r\n".contains(byte)).map(|length| length + 1),
    };
    Cut { length, depth }
}

/// The commas outside strings: nearly one for each value.
pub(super) fn count_commas(bytes: &[u8]) -> usize {
    blocks(bytes).map(|(block, outside)| (block.marks(0, b',') & outside).count_ones() as usize).sum()
}

/// Some items of a list as a list of their own, with fewer spaces at the starts of the lines. Those are half of a
/// typical report, and serde_json goes through them one by one. No string holds a line break, so none is changed.
pub(super) fn unindented_list<'a>(items: &[u8], buffer: &'a mut Vec<u8>) -> &'a [u8] {
    buffer.resize(buffer.len().max(items.len() + 2), 0);
    buffer[0] = b'[';
    let (mut rest, mut length, mut starts_indented) = (items, 1, false);
    // Each piece is copied with the bytes after it, since a copy of fixed length is far quicker.
    while let Some(window) = rest.first_chunk::<{ 2 * BLOCK }>() {
        let block = Block::new(window);
        let (spaces, breaks) = (block.marks(0, b' '), block.marks(0, b'\n'));
        // Adding a run's lowest bit clears the run.
        let (cleared, runs_on) = spaces.overflowing_add((breaks << 1 | u64::from(starts_indented)) & spaces);
        starts_indented = runs_on || breaks >> (BLOCK - 1) == 1;
        let mut kept = !spaces | cleared;
        while kept != 0 {
            let start = kept.trailing_zeros() as usize;
            let later = kept.wrapping_add(1 << start);
            buffer[length..length + BLOCK].copy_from_slice(&window[start..start + BLOCK]);
            length += later.trailing_zeros() as usize - start;
            kept &= later;
        }
        rest = &rest[BLOCK..];
    }
    let end = length + rest.len();
    buffer[length..end].copy_from_slice(rest);
    buffer[end] = b']';
    &buffer[..=end]
}

fn container_end(bytes: &[u8], deepest: &mut usize) -> Option<usize> {
    // Square and curly brackets differ in this one bit.
    const CURLY: u8 = 0x20;
    let mut depth = 0;
    for (number, (block, outside)) in blocks(bytes).enumerate() {
        let openers = block.marks(CURLY, b'{');
        let mut brackets = (openers | block.marks(CURLY, b'}')) & outside;
        while brackets != 0 {
            let at = brackets.trailing_zeros() as usize;
            depth = depth + 2 * (openers >> at & 1) as usize - 1;
            *deepest = depth.max(*deepest);
            if depth == 0 {
                return Some(number * BLOCK + at + 1);
            }
            brackets &= brackets - 1;
        }
    }
    None
}

/// Each block of the text, with a bit for each of its bytes that lies outside strings.
#[inline(always)]
fn blocks(bytes: &[u8]) -> impl Iterator<Item = (Block, u64)> {
    let (mut starts_in_string, mut starts_escaped) = (false, false);
    bytes.chunks(BLOCK).map(Block::new).map(move |block| {
        let mut escaped = u64::from(std::mem::take(&mut starts_escaped));
        let mut backslashes = block.marks(0, b'\\') & !escaped;
        while backslashes != 0 {
            let first = 1 << backslashes.trailing_zeros();
            escaped |= first << 1;
            starts_escaped = first << 1 == 0;
            backslashes &= !(first | first << 1);
        }
        // A byte is in a string if an odd number of quotes has gone before it.
        let quotes = (block.marks(0, b'"') & !escaped) ^ u64::from(starts_in_string);
        let inside = [1, 2, 4, 8, 16, 32].iter().fold(quotes, |odd, shift| odd ^ odd << shift);
        starts_in_string = inside >> (BLOCK - 1) == 1;
        (block, !inside)
    })
}

struct Block([u8x16; 4]);

impl Block {
    #[inline(always)]
    fn new(bytes: &[u8]) -> Self {
        let whole = bytes.first_chunk().copied().unwrap_or_else(|| {
            let mut padded = [0; BLOCK];
            padded[..bytes.len()].copy_from_slice(bytes);
            padded
        });
        let (quarters, _) = whole.as_chunks();
        Self([0, 1, 2, 3].map(|at| u8x16::from_array(quarters[at])))
    }

    /// A bit for each byte that equals `byte` once the bits of `set` are set in it.
    #[inline(always)]
    fn marks(&self, set: u8, byte: u8) -> u64 {
        let marks = |at: usize| u64::from((self.0[at] | u8x16::splat(set)).simd_eq(u8x16::splat(byte)).to_bitmask());
        marks(0) | marks(1) << 16 | marks(2) << 32 | marks(3) << 48
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::Value;

    use super::*;

    fn values() -> impl Strategy<Value = Value> {
        let text = || r#"[\[\]{}"\\#|zé😀 ,]{0,12}"#;
        let leaf = prop_oneof![Just(Value::Null), any::<i32>().prop_map(Value::from), text().prop_map(Value::from)];
        leaf.prop_recursive(4, 32, 4, move |inner| {
            prop_oneof![
                prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
                prop::collection::vec((text(), inner), 0..4).prop_map(Value::from_iter),
            ]
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn an_escape_holds_across_the_edge_of_a_block(before in 50..70usize, backslashes in 0..70usize) {
            let text = serde_json::json!(["a".repeat(before) + &"\\".repeat(backslashes) + "\"],", 1]).to_string();
            prop_assert_eq!(cut(format!("{text}]").as_bytes()), Cut { length: Some(text.len()), depth: 1 });
            prop_assert_eq!(count_commas(text.as_bytes()), 1);
        }

        #[test]
        fn only_indentation_is_dropped(lines in prop::collection::vec((0..140usize, "([a\"][a \"]{0,70})?"), 0..9)) {
            let end = "x".repeat(2 * BLOCK);
            let text = |spaces: usize| -> String {
                let lines = lines.iter().map(|(depth, line)| format!("\n{}{line}", " ".repeat(depth * spaces)));
                format!("[{}\n{end}", lines.collect::<String>())
            };
            let (indented, mut buffer) = (text(1), b"left over".to_vec());
            let expected = format!("[{}]", text(0));
            prop_assert_eq!(unindented_list(indented.as_bytes(), &mut buffer), expected.as_bytes());
        }

        #[test]
        fn a_value_is_cut_at_its_end_and_no_sooner(value in values()) {
            for text in [format!("{value}"), format!("{value:#}")] {
                prop_assert_eq!(cut(format!("{text}, \"]}}").as_bytes()).length, Some(text.len()));
                for shorter in 0..text.len() {
                    prop_assert_eq!(cut(&text.as_bytes()[..shorter]).length, None);
                }
            }
        }
    }
}
