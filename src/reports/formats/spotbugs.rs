//! The XML of SpotBugs and FindBugs, with or without Find Security Bugs.

use foldhash::{HashMap, HashSet};
use indexmap::IndexSet;

use super::Format;
use crate::domain::Text;
use crate::domain::cwe::Cwe;
use crate::domain::finding::{Confidence, Details, Finding, Severity};
use crate::domain::paths::MAX_PATH_LENGTH;
use crate::domain::words::counted_as;
use crate::error::Result;
use crate::reports::builder::ReportBuilder;
use crate::reports::cwes;
use crate::reports::interners::{Interners, boxed};
use crate::reports::record::Record;
use crate::reports::shape::DocumentShape;
use crate::reports::source::Source;
use crate::reports::xml::Element;

pub(super) struct SpotBugs;

impl Format for SpotBugs {
    fn name(&self) -> &'static str {
        "spotbugs-xml"
    }

    fn description(&self) -> &'static str {
        "SpotBugs, FindBugs and Find Security Bugs (-xml)"
    }

    fn recognises(&self, shape: &DocumentShape) -> bool {
        shape.has("<BugCollection>")
    }

    fn read(&self, source: &Source, builder: &mut ReportBuilder) -> Result<()> {
        let interners = &source.interners;
        let (mut bugs, mut sources) = (Vec::new(), None);
        // By a pattern's type, and by a code's abbreviation. Both follow the instances.
        let (mut patterns, mut codes) = (HashMap::default(), HashMap::default());
        let root = source.xml(|xml, element| {
            let cwe_by = |key| interners.text(element.attribute(key)).zip(cwe(&element));
            match element.name.as_str() {
                "BugInstance" => {
                    bugs.push((interners.text(element.attribute("abbrev")), finding(&xml.fill(element)?, interners)))
                }
                "Project" => {
                    let sources = sources.insert(Vec::new());
                    xml.each_child(&element, |child| {
                        sources.extend(interners.text(child.text().filter(|_| child.name == "SrcDir")));
                        builder.check_room(sources.len())
                    })?;
                }
                "BugPattern" => patterns.extend(cwe_by("type")),
                "BugCode" => codes.extend(cwe_by("abbrev")),
                "Errors" => read_errors(&xml.fill(element)?, builder)?,
                "FindBugsSummary" => builder.file_count = element.number("total_classes").index(),
                _ => {}
            }
            builder.check_room(bugs.len())
        })?;
        if let Some(sources) = sources {
            let flagged = bugs.iter().filter_map(|(_, finding)| finding.location.path.as_deref()).collect();
            builder.set_roots(source_folders(&sources, &flagged).into_iter().map(Text::from));
        }
        builder.name_tool("SpotBugs");
        builder.report.version = root.attribute("version").map(str::to_owned);
        builder.add_all(bugs.into_iter().map(|(abbreviation, mut finding)| {
            if finding.cwes.is_empty() {
                let of_pattern = finding.rule.as_ref().and_then(|rule| patterns.get(rule));
                finding.cwes = interners.cwes(of_pattern.or_else(|| codes.get(&abbreviation?)).copied());
            }
            Record::Live(finding)
        }))
    }
}

/// Gradle's plugin lists each source file as a `SrcDir`. A flagged one shows the folder in which its package starts.
fn source_folders<'a>(sources: &'a [Text], flagged: &HashSet<&str>) -> IndexSet<&'a str> {
    let folder = |source: &'a Text| {
        if is_folder(source) {
            return Some(&**source);
        }
        let mut ends = source.match_indices(['/', '\\']).map(|(at, _)| at).filter(|_| source.len() <= MAX_PATH_LENGTH);
        ends.find(|at| flagged.contains(&*source[at + 1..].replace('\\', "/"))).map(|at| &source[..at])
    };
    sources.iter().filter_map(folder).collect()
}

fn is_folder(path: &str) -> bool {
    ![".java", ".kt", ".groovy", ".scala", ".jar"].iter().any(|extension| path.ends_with(extension))
}

fn cwe(element: &Element) -> Option<Cwe> {
    element.attribute("cweid").and_then(cwes::from_number)
}

fn read_errors(errors: &Element, builder: &mut ReportBuilder) -> Result<()> {
    let message = |error: &Element| Record::error(None, "", error.child_text("ErrorMessage").unwrap_or_default());
    builder.add_all(errors.children("Error").map(message))?;
    let missing = errors.number("missingClasses").line();
    builder.add_all(missing.map(|count| {
        Record::remark(
            None,
            &format!("the analysis lacked {} that it needed", counted_as(count as usize, "class", "classes")),
        )
    }))
}

/// The child of this name that is marked as primary, or else the first.
fn primary<'a>(parent: &'a Element, name: &'a str) -> Option<&'a Element> {
    parent.children(name).find(|child| child.is_true("primary")).or_else(|| parent.children(name).next())
}

fn finding(bug: &Element, interners: &Interners) -> Finding {
    let place = |line: &Element| {
        interners.location(
            line.attribute("sourcepath").or(line.attribute("sourcefile")),
            line.number("start"),
            line.number("end"),
        )
    };
    // The first line in the document spans the whole class, so the instance's own comes first.
    let owners = ["Method", "Field", "Class"].into_iter().filter_map(|name| primary(bug, name));
    let location = std::iter::once(bug)
        .chain(owners)
        .find_map(|owner| primary(owner, "SourceLine"))
        .map(place)
        .unwrap_or_default();
    let others = bug.children("SourceLine").map(place).filter(|other| *other != location && other.path.is_some());
    // SpotBugs calls confidence "priority", and severity "rank".
    let (confidence, by_priority) = match bug.number("priority").line() {
        Some(1) => (Some(Confidence::High), Some(Severity::High)),
        Some(2) => (Some(Confidence::Medium), Some(Severity::Medium)),
        Some(_) => (Some(Confidence::Low), Some(Severity::Low)),
        None => (None, None),
    };
    let by_rank = bug.number("rank").line().map(|rank| match rank {
        ..=4 => Severity::Critical,
        5..=9 => Severity::High,
        10..=14 => Severity::Medium,
        _ => Severity::Low,
    });
    Finding {
        rule: interners.text(bug.attribute("type")),
        cwes: interners.cwes(cwe(bug)),
        severity: by_rank.or(by_priority),
        confidence,
        message: interners.message(bug.child_text("LongMessage").or(bug.child_text("ShortMessage"))),
        details: boxed(Details {
            other_locations: others.collect(),
            category: interners.text(bug.attribute("category")),
            function: interners.text(primary(bug, "Method").and_then(|method| method.attribute("name"))),
            ..Details::default()
        }),
        location,
        ..Finding::default()
    }
}
