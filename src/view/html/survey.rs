//! A survey's `report.html`: one page for the person who decides. What is folded is not printed.

use std::io::{self, Write};

use askama::Template;

use super::plot::{self, Axis, Plot, Series};
use super::provenance;
use crate::domain::metric::names::metric;
use crate::domain::scorecard::ScannerScore;
use crate::view::document::{Block, Section};
use crate::view::survey::{MAX_TARGETS, SurveyCard, percent};
use crate::view::text::plain;

const MAX_RULES: usize = 40;
const MAX_ISSUES: usize = 500;

#[derive(Template)]
#[template(path = "survey.html")]
struct Page {
    title: String,
    lead: Vec<Section>,
    /// These stand side by side where there is room.
    tables: Vec<Section>,
    plots: Vec<Plot>,
    details: Vec<Section>,
}

pub(super) fn write(out: &mut dyn Write, survey: &SurveyCard) -> io::Result<()> {
    let plots = Vec::from_iter(Some(estimates(survey)).filter(|plot| !plot.series.is_empty()));
    let mut tables = vec![survey.overlap(), survey.estimates(), survey.scanners(), survey.by_target(MAX_TARGETS)];
    let mut details = vec![survey.differences(), survey.by_family(), survey.rules(MAX_RULES)];
    if survey.summary.sample.judged == 0 {
        tables.push(survey.rules(8));
    }
    details.extend([survey.open_issues(MAX_ISSUES), survey.card.spend(), Some(provenance::section(&survey.card))]);
    let page = Page {
        title: survey.title(),
        lead: survey.advice().into_iter().chain(survey.card.remarks()).collect(),
        tables: tables.into_iter().flatten().collect(),
        plots,
        details: details.into_iter().flatten().map(Section::minor).collect(),
    };
    crate::view::buffered(out, |out| page.write_into(out))
}

fn estimates(survey: &SurveyCard) -> Plot {
    let series = |(number, scanner): (usize, &ScannerScore)| {
        let (across, up) = (scanner.metrics.get(metric::RELATIVE_RECALL)?, scanner.metrics.get(metric::PRECISION)?);
        let note = format!("{} true, finds {}", percent(up.value?), percent(across.value?));
        Series::with_arms(number, &scanner.profile.name, note, across, up)
    };
    let label = |name| survey.card.layout.metric(name).label;
    Plot {
        title: "Precision against relative recall".into(),
        caption: "Top right is best. Arms are 95% intervals.",
        x: Axis::rate(label(metric::RELATIVE_RECALL)),
        y: Axis::rate(label(metric::PRECISION)),
        diagonal: None,
        series: (1..).zip(survey.card.scored()).filter_map(series).collect(),
    }
}
