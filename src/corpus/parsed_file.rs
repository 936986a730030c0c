//! One file of one version of the code, with its functions.

use std::collections::BTreeSet;

use crate::domain::source::{Function, GLOBAL};
use crate::domain::target::Code;
use crate::error::Result;
use crate::source::{Sources, functions, has_syntax_errors};

pub(crate) struct ParsedFile {
    text: String,
    /// None if no grammar reads the file.
    pub(crate) functions: Option<Vec<Function>>,
}

impl ParsedFile {
    /// None if the code has no such file.
    pub(crate) fn read(sources: &Sources, code: &Code, path: &str) -> Result<Option<Self>> {
        let parsed = |content: Vec<u8>| Self {
            functions: functions(path, &content),
            text: String::from_utf8_lossy(&content).into_owned(),
        };
        Ok(sources.read(code, path)?.map(parsed))
    }

    pub(crate) fn lines(&self) -> usize {
        self.text.lines().count()
    }

    pub(crate) fn numbered(&self) -> impl Iterator<Item = (u32, &str)> {
        (1..).zip(self.text.lines())
    }

    pub(crate) fn name_at(&self, line: u32) -> &str {
        Function::name_at(self.functions.as_deref().unwrap_or_default(), line)
    }

    /// Whether the line seems to be at file scope only because the parser lost the function around it.
    pub(crate) fn may_hide_a_function_at(&self, path: &str, line: u32) -> bool {
        self.name_at(line) == GLOBAL && has_syntax_errors(path, self.text.as_bytes())
    }

    /// The full names of the functions that a site's name means.
    pub(crate) fn meant_by(&self, name: &str) -> BTreeSet<&str> {
        self.functions.iter().flatten().map(|it| &*it.name).filter(|full| Function::means(name, full)).collect()
    }

    /// The code of a site, without blank lines and line endings, which a release often changes.
    pub(crate) fn code_of(&self, name: &str) -> Vec<&str> {
        let functions = self.functions.as_deref().unwrap_or_default();
        let meant: Vec<_> = functions.iter().filter(|function| Function::means(name, &function.name)).collect();
        let is_inside = |line: u32| match name {
            GLOBAL => Function::at(functions, line).is_none(),
            _ => meant.iter().any(|function| (function.first..=function.last).contains(&line)),
        };
        let lines = (1..).zip(self.text.lines().map(str::trim_end));
        lines.filter(|(number, text)| !text.is_empty() && is_inside(*number)).map(|(_, text)| text).collect()
    }
}

/// A site's code, for comparing two versions of it. Empty where the file or the function is not there.
pub(crate) fn code_of(sources: &Sources, code: &Code, path: &str, name: &str) -> Result<String> {
    Ok(ParsedFile::read(sources, code, path)?.map(|parsed| parsed.code_of(name).join("\n")).unwrap_or_default())
}
