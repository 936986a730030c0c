//! What `import` shows in the terminal.

use std::io::{self, Write};

use camino::Utf8Path;

use super::document::{Block, Cell, Section, Table};
use super::text::counted;
use crate::corpus::import::{CaseDrafts, LikelyFixes};

pub(crate) fn summary(drafts: &CaseDrafts, file: Option<&Utf8Path>) -> String {
    let open = drafts.cases.iter().filter(|draft| !draft.todo.is_empty()).count();
    let first = if open > 0 { "settle those, then " } else { "" };
    let next = file.map(|file| format!("; {first}run `sastmark verify {file}`")).unwrap_or_default();
    format!("drafted {}, {open} with a `todo`{next}", counted(drafts.cases.len(), "case"))
}

pub(crate) fn likely_fixes(out: &mut dyn Write, fixes: &LikelyFixes, folder: &Utf8Path) -> io::Result<()> {
    let searched = counted(fixes.searched, "commit");
    let answer = match fixes.commits.len() {
        0 => format!("Of {searched}, none looks like a security fix by its message."),
        1 => format!("Of {searched}, 1 looks like a security fix by its message."),
        count => format!("Of {searched}, {count} look like security fixes by their messages."),
    };
    let mut blocks = vec![Block::Statement(answer)];
    let rows = fixes.commits.iter().map(|fix| {
        let (commit, evidence) = (format!("{:.10}", fix.commit), fix.evidence.join(", "));
        let family = fix.family.as_deref().unwrap_or_default();
        [&*commit, &*fix.date, family, &*evidence, &*fix.subject].map(Cell::text).into()
    });
    if !fixes.commits.is_empty() {
        blocks.push(Block::Table(Table::new(["commit", "date", "family", "words", "subject"], rows)));
    }
    let folder = shlex::try_quote(folder.as_str()).unwrap_or_default();
    blocks.push(Block::Caption("A fix that doesn't say so is not listed. To draft cases from the real ones:".into()));
    blocks.push(Block::Code(vec![format!("sastmark import --repo {folder} --fix COMMIT... --out population.toml")]));
    super::draw(out, String::new(), [Section::new("", blocks)])
}
