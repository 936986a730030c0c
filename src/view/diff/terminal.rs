//! A diff for a terminal or a log. Lines of code and links are never wrapped, so that they can be copied.

use std::io::{self, Write};

use super::{Item, RuleItems};
use crate::compare::diff::result::Diff;
use crate::view::document::{Block, Section};
use crate::view::text::plain;

pub(super) fn write(out: &mut dyn Write, diff: &Diff, limit: usize) -> io::Result<()> {
    let draw = |out: &mut dyn Write, block| {
        writeln!(out)?;
        crate::view::draw(out, String::new(), [Section::new("", [block])])
    };
    writeln!(out, "{}", super::headline(diff))?;
    let rules = super::changed_rules(diff);
    if !rules.is_empty() {
        draw(out, Block::Table(super::rule_table(diff, &rules)))?;
    }
    for row in rules {
        let RuleItems { name, items, left_out } = super::items_of(diff, row, limit, limit);
        if items.is_empty() {
            continue;
        }
        writeln!(out, "\n{}", plain(name))?;
        items.iter().try_for_each(|item| write_item(out, item))?;
        if left_out > 0 {
            writeln!(out, "  and {left_out} more; --limit shows them")?;
        }
    }
    let remarks = super::remarks(diff);
    if !remarks.is_empty() {
        draw(out, Block::Notices(remarks))?;
    }
    draw(out, Block::Caption(super::footer(diff)))
}

fn write_item(out: &mut dyn Write, item: &Item) -> io::Result<()> {
    let remark = item.remark.as_ref().map(|remark| format!("  {remark}")).unwrap_or_default();
    writeln!(out, "  {:7} {}{}", item.label, plain(&item.place), plain(&remark))?;
    item.code.as_deref().into_iter().chain(item.url).try_for_each(|line| writeln!(out, "{:12}{}", "", plain(line)))
}
