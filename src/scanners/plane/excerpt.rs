//! The lines around a candidate, numbered for the model.

/// Longer lines are minified code or data, and would use up the excerpt.
const MAX_LINE_LENGTH: usize = 400;

/// About `max_characters` of the file, with `>` before the anchor, which is counted from 1.
pub(super) fn around(lines: &[&str], anchor: Option<u32>, max_characters: usize) -> String {
    let marked = anchor.map(|line| line.saturating_sub(1) as usize);
    let show = |at: usize| {
        let (mark, cut) =
            (if Some(at) == marked { '>' } else { ' ' }, lines[at].chars().nth(MAX_LINE_LENGTH).is_some());
        format!("{mark}{} {:.MAX_LINE_LENGTH$}{}\n", at + 1, lines[at], if cut { " [cut]" } else { "" })
    };
    let centre = marked.unwrap_or(0).min(lines.len());
    let (mut start, mut end, mut used) = (centre, centre, 0);
    while used < max_characters.max(1) && (start > 0 || end < lines.len()) {
        // Sources and checks come before a sink, so two lines above are taken for each below.
        let goes_up = end == lines.len() || start > 0 && centre - start < 2 * (end - centre);
        (start, end) = if goes_up { (start - 1, end) } else { (start, end + 1) };
        used += show(if goes_up { start } else { end - 1 }).len();
    }
    (start..end).map(show).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_window_holds_its_anchor_and_leans_upward() {
        let lines = ["a", "b", "c", "d", "e", "f", "g"];
        assert_eq!(around(&lines, Some(5), 0), ">5 e\n");
        assert_eq!(around(&lines, Some(5), 20), " 3 c\n 4 d\n>5 e\n 6 f\n");
        assert_eq!(around(&lines, Some(1), 10), ">1 a\n 2 b\n");
        assert_eq!(around(&lines, None, 10), " 1 a\n 2 b\n");
        assert_eq!(around(&lines, Some(7), 1000).lines().count(), 7);
        assert_eq!(around(&[], None, 10), "");
    }

    #[test]
    fn a_long_line_is_cut_between_characters() {
        assert_eq!(around(&[&"é".repeat(999)], Some(1), 10), format!(">1 {} [cut]\n", "é".repeat(MAX_LINE_LENGTH)));
    }
}
