//! What `guard` shows in the terminal.

use std::io::{self, Write};

use super::text::{counted, plain};
use crate::holdout::guard::GuardSearch;

pub(crate) fn write(out: &mut dyn Write, search: &GuardSearch) -> io::Result<()> {
    for mention in &search.mentions {
        let line = mention.line.map(|line| format!(":{line}")).unwrap_or_default();
        writeln!(out, "{}{line}: names the reserved repository {}", plain(&mention.path), mention.repository)?;
    }
    let (mentions, files) = (counted(search.mentions.len(), "mention"), counted(search.files, "file"));
    writeln!(out, "{mentions} in {files}; repositories reserved: {}", search.repositories)
}
