//! JUnit XML, for a CI system's test tab.

use std::io::{self, Write};

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::text::plain;
use super::{card, number};
use crate::domain::protocol::Outcome;
use crate::domain::report::Status;
use crate::domain::scorecard::{Case, GateState, ScannerScore, Scorecard};

pub(super) struct Suite {
    pub(super) name: String,
    pub(super) properties: Vec<(String, String)>,
    pub(super) tests: Vec<Test>,
}

pub(super) struct Test {
    pub(super) class: String,
    pub(super) name: String,
    pub(super) result: TestResult,
    pub(super) message: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TestResult {
    Passed,
    /// The scanner gave a wrong answer.
    Failure,
    /// The scanner gave no answer.
    Error,
    Skipped,
}

/// A suite for each scanner, with a test for its scans, each gate, each case and each stray false positive.
pub(super) fn scorecard(out: &mut dyn Write, card: &Scorecard) -> io::Result<()> {
    write(out, &card.scanners.iter().map(|scanner| suite(card, scanner)).collect::<Vec<_>>())
}

fn suite(card: &Scorecard, scanner: &ScannerScore) -> Suite {
    let name = &scanner.profile.name;
    let test = |class: &str, test: &str, result, message| Test {
        class: format!("{name}.{class}"),
        name: test.to_owned(),
        result,
        message,
    };
    let remarks: Vec<_> =
        card::remarks_on(card, scanner).iter().map(|it| format!("{}: {}", it.label, it.text)).collect();
    let ending = if scanner.status == Status::Failed { TestResult::Error } else { TestResult::Passed };
    let mut tests = vec![test("scans", "every scan finished", ending, remarks.join(" | "))];
    tests.extend(scanner.gates.iter().map(|gate| {
        let result = if gate.state == GateState::Met { TestResult::Passed } else { TestResult::Failure };
        let (value, bounds) = card::gate_numbers(gate, scanner);
        test("gates", &gate.metric, result, format!("{}: {value}, and must be {bounds}", card::gate_state(gate).0))
    }));
    tests.extend(scanner.cases.iter().map(|case| {
        let class = case.target.as_ref().or(case.group.as_ref()).map_or("cases", |class| class);
        test(class, &case.id, result_of(case), format!("{}: {}", case.outcome.name(), case.reason))
    }));
    // Numbered, since a test tab shows only one of several tests with the same name.
    tests.extend(scanner.strays.iter().zip(1..).map(|(stray, number)| {
        let finding = &stray.finding;
        let title = format!("{number}: {} {}", finding.location, finding.rule.as_deref().unwrap_or_default());
        test("strays", title.trim_end(), TestResult::Failure, format!("fp: {}", finding.message))
    }));

    let facts = card::facts(card).into_iter().map(|(name, value)| (name.to_owned(), value));
    let counts = scanner.counts.iter().map(|(name, count)| (name.clone(), number::count(count.0)));
    let metrics = scanner.metrics.iter().map(|(name, metric)| (name.clone(), number::fixed_with_interval(metric)));
    Suite { name: name.clone(), properties: facts.chain(counts).chain(metrics).collect(), tests }
}

fn result_of(case: &Case) -> TestResult {
    match case.outcome {
        Outcome::Failed | Outcome::NotRun => TestResult::Error,
        Outcome::NotCovered | Outcome::Unanswered => TestResult::Skipped,
        _ if case.unanswered => TestResult::Skipped,
        outcome if outcome.is_right() => TestResult::Passed,
        _ => TestResult::Failure,
    }
}

pub(super) fn write(out: &mut dyn Write, suites: &[Suite]) -> io::Result<()> {
    let mut xml = Writer::new_with_indent(&mut *out, ' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    let all = totals(suites.iter().flat_map(|suite| &suite.tests));
    xml.create_element("testsuites")
        .with_attribute(("name", "sastmark"))
        .with_attributes(all.iter().map(|(name, count)| (*name, count.as_str())))
        .write_inner_content(|xml| suites.iter().try_for_each(|suite| write_suite(xml, suite)))?;
    writeln!(out)
}

fn totals<'a>(tests: impl Iterator<Item = &'a Test> + Clone) -> [(&'static str, String); 4] {
    let count = |result| tests.clone().filter(|test| test.result == result).count().to_string();
    [
        ("tests", tests.clone().count().to_string()),
        ("failures", count(TestResult::Failure)),
        ("errors", count(TestResult::Error)),
        ("skipped", count(TestResult::Skipped)),
    ]
}

fn write_suite(xml: &mut Writer<impl Write>, suite: &Suite) -> io::Result<()> {
    xml.create_element("testsuite")
        .with_attribute(("name", &*plain(&suite.name)))
        .with_attributes(totals(suite.tests.iter()).iter().map(|(name, count)| (*name, count.as_str())))
        .write_inner_content(|xml| {
            xml.create_element("properties").write_inner_content(|xml| {
                suite.properties.iter().try_for_each(|(name, value)| {
                    let attributes = [("name", &*plain(name)), ("value", &*plain(value))];
                    xml.create_element("property").with_attributes(attributes).write_empty().map(drop)
                })
            })?;
            suite.tests.iter().try_for_each(|test| write_test(xml, test))
        })
        .map(drop)
}

fn write_test(xml: &mut Writer<impl Write>, test: &Test) -> io::Result<()> {
    let names = [("classname", &*plain(&test.class)), ("name", &*plain(&test.name))];
    let element = xml.create_element("testcase").with_attributes(names);
    let message = plain(&test.message);
    let tag = match test.result {
        TestResult::Passed if message.is_empty() => return element.write_empty().map(drop),
        TestResult::Passed => "system-out",
        TestResult::Failure => "failure",
        TestResult::Error => "error",
        TestResult::Skipped => "skipped",
    };
    // GitLab shows the element's text, and other readers its attribute.
    let attribute = (test.result != TestResult::Passed).then_some(("message", &*message));
    element
        .write_inner_content(|xml| {
            xml.create_element(tag).with_attributes(attribute).write_text_content(BytesText::new(&message)).map(drop)
        })
        .map(drop)
}
