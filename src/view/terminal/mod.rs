//! Draws a document as text for a terminal or a log.

mod table;

use std::io::{self, Write};

use console::Style;

use super::document::{Block, Document, NEXT, Remark, Section, Tone};
use super::text::{plain, wrap};

const LOG_WIDTH: usize = 80;
const MIN_WIDTH: usize = 20;
/// Longer lines of prose are hard to read.
const PROSE_WIDTH: usize = 110;

#[derive(Debug, Clone, Copy)]
pub(super) struct Screen {
    pub(super) width: usize,
    pub(super) colour: bool,
}

impl Screen {
    /// Standard output, as `COLUMNS`, `NO_COLOR` and the terminal describe it.
    pub(super) fn stdout() -> Self {
        let asked = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok()).filter(|width| *width > 0);
        let measured = || console::Term::stdout().size_checked().map(|(_, columns)| usize::from(columns));
        let no_colour = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
        Self {
            width: asked.or_else(measured).unwrap_or(LOG_WIDTH).max(MIN_WIDTH),
            colour: !no_colour && console::colors_enabled(),
        }
    }

    pub(super) fn draw(self, out: &mut dyn Write, document: &Document) -> io::Result<()> {
        self.paragraph(out, &document.title, &Style::new().bold())?;
        for (index, section) in document.sections.iter().enumerate() {
            if index > 0 {
                writeln!(out)?;
            }
            self.section(out, section)?;
        }
        Ok(())
    }

    fn section(self, out: &mut dyn Write, section: &Section) -> io::Result<()> {
        self.paragraph(out, &section.title, &Style::new().bold())?;
        for block in &section.blocks {
            match block {
                Block::Facts(facts) => {
                    let indent = facts.iter().map(|(name, _)| name.len() + 2).max().unwrap_or(0);
                    for (name, value) in facts {
                        let (label, dim) = (format!("{name:indent$}"), Style::new().dim());
                        match *name {
                            NEXT => writeln!(out, "{}{}", self.paint(&label, &dim), plain(value))?,
                            _ => self.hanging(out, &label, &dim, value)?,
                        }
                    }
                }
                Block::Statement(text) => self.paragraph(out, text, &Style::new())?,
                Block::Caption(text) => self.paragraph(out, text, &Style::new().dim())?,
                Block::Code(lines) => {
                    for line in lines {
                        writeln!(out, "{}", console::truncate_str(&plain(line), self.width, "..."))?;
                    }
                }
                Block::Notices(remarks) => {
                    for Remark { label, tone, text } in remarks {
                        self.hanging(out, &format!("{label}: "), &style(*tone).bold(), text)?;
                    }
                }
                Block::Table(content) => table::draw(out, content, self)?,
            }
        }
        Ok(())
    }

    fn paragraph(self, out: &mut dyn Write, text: &str, style: &Style) -> io::Result<()> {
        let lines = wrap(&plain(text), self.width.min(PROSE_WIDTH));
        lines.iter().filter(|line| !line.is_empty()).try_for_each(|line| writeln!(out, "{}", self.paint(line, style)))
    }

    /// Text that wraps beside its label.
    fn hanging(self, out: &mut dyn Write, label: &str, style: &Style, text: &str) -> io::Result<()> {
        let mut lead = self.paint(label, style);
        for line in wrap(&plain(text), self.width.min(PROSE_WIDTH).saturating_sub(label.len())) {
            writeln!(out, "{lead}{line}")?;
            lead = " ".repeat(label.len());
        }
        Ok(())
    }

    fn paint(self, text: &str, style: &Style) -> String {
        style.apply_to(text).force_styling(self.colour && !text.is_empty()).to_string()
    }
}

fn style(tone: Tone) -> Style {
    match tone {
        Tone::Plain => Style::new(),
        Tone::Good => Style::new().green(),
        Tone::Doubtful => Style::new().yellow(),
        Tone::Bad => Style::new().red(),
    }
}
