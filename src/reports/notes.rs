//! A scanner's notes about its own run, which it writes as if they were findings. They are listed, and never scored.

use crate::domain::finding::Finding;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Note {
    /// The scanner could not read the file.
    GaveUp,
    Other,
}

/// Goes by the rule's id, so that it holds in every format that a scanner writes or is converted to.
pub(super) fn kind(finding: &Finding) -> Option<Note> {
    let Some(rule) = finding.rule.as_deref() else {
        // ESLint gives these no rule.
        return finding.message.starts_with("Parsing error:").then_some(Note::GaveUp);
    };
    match rule {
        // Cppcheck
        "syntaxError"
        | "unknownMacro"
        | "internalAstError"
        | "internalError"
        | "cppcheckError"
        | "preprocessorErrorDirective" => Some(Note::GaveUp),
        "missingInclude"
        | "missingIncludeSystem"
        | "checkersReport"
        | "toomanyconfigs"
        | "noValidConfiguration"
        | "purgedConfiguration"
        | "unmatchedSuppression"
        | "normalCheckLevelMaxBranches"
        | "checkLevelNormal"
        | "ConfigurationNotChecked"
        | "checkLibraryFunction"
        | "checkLibraryNoReturn"
        | "checkLibraryUseIgnore" => Some(Note::Other),
        // Ruff, Flake8 and Pylint; Psalm; golangci-lint; clang-tidy
        "invalid-syntax"
        | "syntax-error"
        | "E999"
        | "E902"
        | "parse-error"
        | "ParseError"
        | "typecheck"
        | "clang-diagnostic-error" => Some(Note::GaveUp),
        // SonarQube's analysers
        rule if rule.ends_with(":S2260") || rule.ends_with(":ParsingError") => Some(Note::GaveUp),
        _ => None,
    }
}
