//! Turns results into findings in two steps, since a run's rules and lists may come after its results.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::lookups::{Lists, Lookups};
use super::model::{Message, SarifResult};
use super::rules::{Pointer, Rules};
use crate::domain::edition::corrections::corrected;
use crate::domain::finding::{CweSource, Details, Finding, Severity};
use crate::error::Result;
use crate::reports::builder::ReportBuilder;
use crate::reports::cwes::{self, pattern};
use crate::reports::formats::ruff;
use crate::reports::interners::{Interners, boxed};
use crate::reports::json::Json;
use crate::reports::lenient::Str;
use crate::reports::record::Record;

/// Scanners that number their own rules in the range of CWE ids.
const NUMBERING_TOOLS: [&str; 9] =
    ["psalm", "pc-lint", "flexelint", "prefast", "zap", "qac", "brakeman", "nikto", "nessus"];

/// A rule's template is copied for each result that fills it, so a longer one is left as it is.
const MAX_TEMPLATE_LENGTH: usize = 2048;

static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| pattern(r"\{\{|\}\}|\{([0-9]+)\}"));

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Live,
    Suppressed,
    Passed,
}

/// What the second step needs of a result. Kept small: there is one for each.
struct Note {
    state: State,
    pointer: Pointer,
    level: Option<Severity>,
}

#[derive(Default)]
pub(super) struct Results {
    findings: Vec<Finding>,
    notes: Vec<Note>,
    /// By index: the whole results that refer to something that hadn't been read yet.
    postponed: BTreeMap<usize, Box<SarifResult>>,
}

impl Results {
    /// The first step. Says `false` for null.
    pub(super) fn read(
        &mut self,
        json: &mut Json<'_>,
        lists: &Lists,
        interners: &Interners,
        builder: &ReportBuilder,
    ) -> Result<bool> {
        let convert = |result: SarifResult| {
            let lookups = Lookups::new(lists, interners);
            let finding = finding(&result, &lookups, None);
            let message = &result.message.0;
            let must_wait = lookups.has_missed() || (message.get().is_none() && message.id.get().is_some());
            let (state, pointer, level) = (state(&result), pointer(&result), result.level.severity());
            (finding, Note { state, pointer, level }, must_wait.then(|| Box::new(result)))
        };
        json.records(convert, |(finding, note, postponed)| {
            self.postponed.extend(postponed.map(|result| (self.notes.len(), result)));
            self.findings.push(finding);
            self.notes.push(note);
            builder.check_room(self.notes.len())
        })
    }

    /// The second step, once the whole run has been read.
    pub(super) fn finish(
        self,
        tool: &str,
        rules: &Rules<'_>,
        lookups: &Lookups<'_>,
        builder: &mut ReportBuilder,
    ) -> Result<()> {
        let Self { mut findings, notes, mut postponed } = self;
        let tool = tool.to_ascii_lowercase();
        let mut numbers_its_rules = NUMBERING_TOOLS.iter().any(|name| tool.contains(name));
        for (at, (found, note)) in findings.iter_mut().zip(&notes).enumerate() {
            let rule = rules.find(found.rule.as_deref(), note.pointer);
            if let Some(result) = postponed.remove(&at) {
                let template = result.message.0.id.get().and_then(|id| rules.template(rule, id));
                *found = finding(&result, lookups, template);
            }
            rule.inspect(|rule| rule.complete(found, note.level, lookups.interners));
            numbers_its_rules |= rule.is_some_and(|rule| rule.has_own_number);
            // SARIF's default level is `warning`.
            found.severity = found.severity.or(note.level).or(Some(Severity::Medium));
        }
        if !numbers_its_rules {
            read_numeric_ids(&mut findings, lookups.interners);
        }

        if tool == "ruff" {
            for finding in &mut findings {
                let unread = ruff::unread_file(finding);
                finding.is_note = unread.is_some();
                builder.add_all(unread)?;
            }
        }

        let mut states = notes.iter().map(|note| note.state);
        let set_aside = findings.extract_if(.., |_| states.next() != Some(State::Live));
        let reasons = notes.iter().map(|note| note.state).filter(|state| *state != State::Live);
        builder.add_all(set_aside.zip(reasons).map(|(finding, state)| match state {
            State::Passed => Record::Passed(finding),
            _ => Record::Suppressed(finding),
        }))?;
        builder.add_live(findings);
        Ok(())
    }
}

/// BenchProctor asks for a bare CWE number as the rule id. One number that can't be a CWE's shows that the scanner
/// merely numbers its rules.
fn read_numeric_ids(findings: &mut [Finding], interners: &Interners) {
    let is_numeric = |id: &&str| id.bytes().all(|byte| byte.is_ascii_digit());
    let is_own_numbering = |finding: &Finding| {
        finding.rule.as_deref().filter(is_numeric).is_some_and(|id| {
            let is_stated = finding.cwe_source.is_none() && !finding.cwes.is_empty();
            cwes::from_number(id).is_none_or(|cwe| is_stated && !finding.cwes.contains(&cwe))
        })
    };
    if findings.iter().any(is_own_numbering) {
        return;
    }
    for finding in findings.iter_mut().filter(|it| it.cwes.is_empty() || it.cwe_source == Some(CweSource::Text)) {
        if let Some(cwe) = finding.rule.as_deref().filter(is_numeric).and_then(cwes::from_number) {
            (finding.cwes, finding.cwe_source) = (interners.cwes([cwe]), None);
        }
    }
}

fn state(result: &SarifResult) -> State {
    let is_accepted = |status: &Str| status.get().is_none() || status.is("accepted");
    let mut suppressions = result.suppressions.iter();
    let is_suppressed =
        suppressions.len() > 0 && suppressions.all(|entry| is_accepted(&entry.status) && is_accepted(&entry.state));
    if ["pass", "informational", "notApplicable", "not_applicable"].iter().any(|kind| result.kind.is(kind)) {
        State::Passed
    } else if is_suppressed || result.baseline_state.is("absent") {
        State::Suppressed
    } else if result.properties.is_dismissed {
        corrected!("agent-reports");
        State::Suppressed
    } else {
        State::Live
    }
}

fn pointer(result: &SarifResult) -> Pointer {
    let reference = result.rule.as_ref().map(|rule| &rule.0);
    Pointer {
        index: reference.and_then(|rule| rule.index.index()).or(result.rule_index.index()),
        extension: reference.and_then(|rule| rule.tool_component.as_ref()?.index.index()?.try_into().ok()),
    }
}

/// All that the result itself says. `shared_template` spells out a message that is given by id.
fn finding(result: &SarifResult, lookups: &Lookups<'_>, shared_template: Option<&str>) -> Finding {
    let (interners, properties) = (lookups.interners, &result.properties);
    let mut locations = result.locations.iter().map(|location| lookups.location(location));
    let mut location = locations.next().unwrap_or_default();
    if location.path.is_none() {
        location.path = result.analysis_target.as_ref().and_then(|target| lookups.path(target));
    }
    let threads = result.code_flows.iter().flat_map(|flow| flow.thread_flows.iter());
    let mut logical = result.locations.iter().take(1).flat_map(|location| location.logical_locations.iter());
    let function = logical.find(|place| place.kind.is("function") || place.kind.is("method"));
    let rare = properties.rare.as_deref();
    let details = Details {
        other_locations: locations.filter(|location| location.path.is_some()).collect(),
        flows: threads
            .filter(|thread| !thread.locations.is_empty())
            .map(|thread| thread.locations.iter().map(|step| lookups.step(step)).collect())
            .collect(),
        title: interners.text(rare.and_then(|rare| rare.title.get())),
        category: interners.text(rare.and_then(|rare| rare.category.get())),
        function: interners.text(function.and_then(|place| place.name.get()?.split('(').next())),
        family: interners.text(rare.and_then(|rare| rare.family.get())),
        code: result
            .locations
            .first()
            .and_then(|first| interners.code(first.physical_location.region.snippet.text.get())),
        case_key: interners.text(rare.and_then(|rare| rare.case_key.get())),
        score: rare.and_then(|rare| rare.score.get()).or(result.rank.get().filter(|rank| *rank >= 0.0)),
        ..Details::default()
    };
    let reference = result.rule.as_ref().map(|rule| &rule.0);
    let message = &result.message.0;
    let template = message.get().or(shared_template);
    let is_own = message.get().is_some();
    let filled = template
        .filter(|it| !message.arguments.is_empty() && (is_own || it.len() <= MAX_TEMPLATE_LENGTH))
        .map(|template| fill(template, message));
    Finding {
        rule: interners.text(result.rule_id.get().or_else(|| reference?.id.get())),
        location,
        cwes: interners.cwes(properties.cwes().chain(result.taxa.iter().flat_map(|taxon| lookups.taxon(&taxon.0)))),
        cwe_source: properties.cwe_source,
        severity: properties.severity(),
        confidence: properties.confidence,
        message: interners.message(filled.as_deref().or(template)),
        shadow: properties.shadow,
        details: boxed(details),
        // Not from `Finding::default`, whose empty list has one reference count for all threads.
        lacks_owasp_metadata: false,
        is_note: false,
        part: 0,
    }
}

/// Puts a message's arguments in place of `{0}`, `{1}` and so on, until it has grown past any real message.
fn fill(template: &str, message: &Message) -> String {
    let mut budget =
        MAX_TEMPLATE_LENGTH + 4 * message.arguments.iter().filter_map(Str::get).map(str::len).sum::<usize>();
    let replace = |found: &Captures<'_>| {
        let Some(index) = found.get(1) else { return found[0][..1].to_owned() };
        let argument = index.as_str().parse().ok().and_then(|index: usize| message.arguments.get(index));
        let text = argument.map(|text| text.get().unwrap_or_default()).filter(|text| text.len() <= budget);
        budget -= text.map_or(0, str::len);
        text.unwrap_or(&found[0]).to_owned()
    };
    PLACEHOLDER.replace_all(template, replace).into_owned()
}
