//! A run's rules: finding the one that a result means, and what it adds to the finding.

use std::sync::Arc;

use foldhash::HashMap;

use super::lookups::Lookups;
use super::model::{Descriptor, MessageStrings, Override};
use crate::domain::Text;
use crate::domain::cwe::Cwe;
use crate::domain::edition::corrections::corrected;
use crate::domain::finding::{Finding, Severity};
use crate::error::Result;
use crate::reports::builder::fall_back_on;
use crate::reports::cwes;
use crate::reports::interners::Interners;
use crate::reports::json::Json;
use crate::reports::lenient::Str;

/// The driver, or an extension of it.
#[derive(Default)]
pub(super) struct Component {
    pub(super) name: Str,
    pub(super) version: Str,
    pub(super) semantic_version: Str,
    rules: Vec<Descriptor>,
    pub(super) notifications: Vec<Descriptor>,
    messages: MessageStrings,
}

#[derive(Default)]
pub(super) struct Tool {
    pub(super) driver: Component,
    extensions: Vec<Component>,
}

impl Tool {
    pub(super) fn read(&mut self, json: &mut Json<'_>) -> Result<()> {
        json.object(|json, key| match key {
            "driver" => read_component(json).map(|driver| self.driver = driver),
            "extensions" => json.list(|json| read_component(json).map(|it| self.extensions.push(it))).map(drop),
            "name" => json.store(&mut self.driver.name),
            _ => json.skip(),
        })
        .map(drop)
    }
}

fn read_component(json: &mut Json<'_>) -> Result<Component> {
    let mut component = Component::default();
    json.object(|json, key| match key {
        "name" => json.store(&mut component.name),
        "version" => json.store(&mut component.version),
        "semanticVersion" | "semantic_version" => json.store(&mut component.semantic_version),
        "rules" => json.collect(|rule: Descriptor| rule).map(|rules| component.rules = rules),
        "notifications" => json.collect(|kind: Descriptor| kind).map(|kinds| component.notifications = kinds),
        "globalMessageStrings" | "global_message_strings" => json.store(&mut component.messages),
        _ => json.skip(),
    })?;
    Ok(component)
}

/// How a result points at its rule, besides the id.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Pointer {
    pub(super) index: Option<u32>,
    pub(super) extension: Option<u16>,
}

pub(super) struct Rule<'a> {
    descriptor: &'a Descriptor,
    /// Its id is a number, and its page is the scanner's own, not that of a CWE.
    pub(super) has_own_number: bool,
    id: Option<Text>,
    cwes: Arc<[Cwe]>,
    described_cwes: Vec<Cwe>,
    /// From `defaultConfiguration`.
    level: Option<Severity>,
}

pub(super) struct Rules<'a> {
    /// The driver's, then each extension's.
    components: Vec<Vec<Rule<'a>>>,
    by_id: HashMap<&'a str, (usize, usize)>,
    tool: &'a Tool,
}

impl<'a> Rules<'a> {
    pub(super) fn new(tool: &'a Tool, overrides: &[Override], lookups: &Lookups<'_>) -> Self {
        let mut rules = Self { components: Vec::new(), by_id: HashMap::default(), tool };
        for (component, declared) in std::iter::once(&tool.driver).chain(&tool.extensions).enumerate() {
            for (index, descriptor) in declared.rules.iter().enumerate() {
                for id in [&descriptor.id, &descriptor.guid].into_iter().filter_map(Str::get) {
                    rules.by_id.entry(id).or_insert((component, index));
                }
            }
            rules.components.push(declared.rules.iter().map(|descriptor| Rule::new(descriptor, lookups)).collect());
        }
        for Override { descriptor, configuration } in overrides {
            let by_id = descriptor.0.id.get().and_then(|id| rules.by_id.get(id).copied());
            let place = by_id.or_else(|| Some((0, descriptor.0.index.index()? as usize)));
            if let Some(rule) = place.and_then(|(component, index)| rules.components[component].get_mut(index)) {
                corrected!("sarif-references");
                rule.level = configuration.level.severity().or(rule.level);
            }
        }
        rules
    }

    /// The template of a message that a result gives by id: its rule's, or else the tool's.
    pub(super) fn template(&self, rule: Option<&Rule<'a>>, id: &str) -> Option<&'a str> {
        let components = std::iter::once(&self.tool.driver).chain(&self.tool.extensions);
        let own = rule.map(|rule| &rule.descriptor.message_strings);
        own.into_iter().chain(components.map(|component| &component.messages)).find_map(|texts| texts.get(id)?.0.get())
    }

    /// Where id and index disagree the id wins, since scanners write stale indexes.
    pub(super) fn find(&self, id: Option<&str>, pointer: Pointer) -> Option<&Rule<'a>> {
        let indexed = pointer.index.and_then(|index| match pointer.extension {
            Some(extension) => self.components.get(usize::from(extension) + 1)?.get(index as usize),
            None => self.components.iter().find(|rules| !rules.is_empty())?.get(index as usize),
        });
        let Some(id) = id else { return indexed };
        let named = |id: &str| {
            let declared = || self.by_id.get(id).map(|(component, index)| &self.components[*component][*index]);
            indexed.filter(|rule| rule.id.as_deref() == Some(id)).or_else(declared)
        };
        // A result may narrow its rule's id by one more component.
        named(id).or_else(|| named(id.rsplit_once('/')?.0))
    }
}

impl<'a> Rule<'a> {
    fn new(descriptor: &'a Descriptor, lookups: &Lookups<'_>) -> Self {
        let related = descriptor.relationships.iter().filter(|link| link.kinds.iter().all(describes_the_rule));
        let related = related.flat_map(|link| lookups.taxon(&link.target.0));
        // Salus states its CWEs among the messages.
        let among_messages = descriptor.message_strings.get("cwe").and_then(|message| message.0.get());
        let among_messages = among_messages
            .inspect(|_| corrected!("sarif-references"))
            .map(|list| cwes::in_field(&list.replace('"', "")))
            .unwrap_or_default();
        let stated = descriptor.properties.cwes().chain(related).chain(among_messages);
        let cwes = lookups.interners.cwes(stated);
        let prose = [&descriptor.short_description, &descriptor.full_description, &descriptor.help];
        let prose = prose.map(|message| message.0.get()).into_iter();
        let prose = prose.chain([descriptor.name.get(), descriptor.help_uri.get()]).flatten();
        Self {
            descriptor,
            has_own_number: descriptor.id.get().and_then(cwes::from_number).is_some()
                && descriptor.help_uri.get().is_some_and(|page| !page.to_ascii_lowercase().contains("cwe")),
            id: lookups.interners.text(descriptor.id.get()),
            described_cwes: prose.filter(|_| cwes.is_empty()).flat_map(cwes::mentioned).collect(),
            cwes,
            level: descriptor.default_configuration.level.severity(),
        }
    }

    /// `level` is the result's own, which says less than a severity among the rule's properties.
    pub(super) fn complete(&self, finding: &mut Finding, level: Option<Severity>, interners: &Interners) {
        let properties = &self.descriptor.properties;
        if finding.rule.is_none() {
            finding.rule.clone_from(&self.id);
        }
        // The rule's come first, since OWASP's scorer reads no others.
        if finding.cwes.is_empty() {
            finding.cwes = Arc::clone(&self.cwes);
        } else if !self.cwes.is_empty() {
            finding.cwes = interners.cwes(self.cwes.iter().chain(finding.cwes.iter()).copied());
        }
        fall_back_on(finding, &self.described_cwes, interners);
        finding.severity = finding.severity.or(properties.severity()).or(level).or(self.level);
        finding.confidence = finding.confidence.or(properties.confidence);
        finding.shadow |= properties.shadow;
        if let Some(family) = interners.text(properties.rare.as_ref().and_then(|rare| rare.family.get())) {
            finding.details_mut().family.get_or_insert(family);
        }
        if finding.message.is_empty() {
            finding.message = interners.message(self.descriptor.short_description.0.get());
        }
    }
}

/// False for the kinds of relationship that name another weakness than the one which the rule finds.
fn describes_the_rule(kind: &Str) -> bool {
    let is_sequence = ["canPrecede", "canFollow", "willPrecede", "willFollow"].iter().any(|other| kind.is(other));
    if is_sequence {
        corrected!("sarif-references");
    }
    !is_sequence && !kind.is("disjoint")
}
