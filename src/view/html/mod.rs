//! `report.html`: one file that opens offline. Its templates, style and script are in `templates/`.

mod analysis;
mod arms;
mod cases;
mod figures;
mod grids;
mod plot;
mod provenance;
mod survey;
pub(super) mod svg;

use std::io::{self, Write};

use askama::Template;

use self::cases::CaseData;
use self::plot::Plot;
use super::card::{Card, STRAYS};
use super::document::{Block, Section, Tone};
use super::survey::SurveyCard;
use super::text::plain;
use crate::domain::protocol::Basis;
use crate::domain::scorecard::Scorecard;

const MAX_RULES: usize = 10;

/// The page's parts, from top to bottom.
#[derive(Template)]
#[template(path = "report.html")]
struct Report {
    title: String,
    lead: Vec<Section>,
    plots: Vec<Plot>,
    body: Vec<Section>,
    /// These are folded, and so are the curves.
    details: Vec<Section>,
    curves: Vec<Plot>,
    has_strays: bool,
    /// What the case table leaves out.
    omission: Option<String>,
    closing: Section,
}

pub(crate) fn write(out: &mut dyn Write, scorecard: &Scorecard) -> io::Result<()> {
    let survey = match scorecard.protocol.layout().basis {
        Basis::Cases => None,
        Basis::Issues => SurveyCard::new(scorecard),
    };
    match survey {
        Some(survey) => survey::write(out, &survey),
        None => write_card(out, &Card::new(scorecard)),
    }
}

fn write_card(out: &mut dyn Write, card: &Card) -> io::Result<()> {
    let cases = CaseData::new(card);
    let mut lead = card.lead();
    lead.push(Section::new("", card.notes().into_iter().chain([Block::Facts(card.setup(true))])));
    let mut body = card.asked_for();
    body.extend(
        [grids::by_target(card), card.noisiest_rules(MAX_RULES), grids::heat_map(card), card.analysis()]
            .into_iter()
            .flatten(),
    );
    let mut details = Vec::from_iter(grids::pins(card));
    details.extend(card.further_tables());
    details.extend(analysis::sections(card));
    details.extend(grids::in_full(card));
    details.extend(card.names_in_files());
    let report = Report {
        title: card.title(),
        lead,
        plots: figures::plots(card),
        body,
        details: details.into_iter().map(Section::minor).collect(),
        curves: analysis::curves(card).collect(),
        has_strays: card.scored().any(|scanner| !scanner.strays.is_empty()),
        omission: cases.omission(),
        closing: provenance::section(card),
    };
    super::buffered(out, |out| {
        report.write_into(out)?;
        // The cases are streamed after the page, which shows while they load.
        write!(out, "\n<script type=\"application/json\" id=\"case-data\">")?;
        cases.write(out)?;
        writeln!(
            out,
            "</script>\n<script>\n{}</script>\n</body>\n</html>",
            include_str!("../../../templates/report.js")
        )
    })
}

impl Tone {
    fn class(self) -> &'static str {
        match self {
            Self::Plain => "plain",
            Self::Good => "good",
            Self::Doubtful => "doubtful",
            Self::Bad => "bad",
        }
    }
}
