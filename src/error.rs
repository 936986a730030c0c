//! The one error type: a file, a place in it, a cause and a way out.

use std::fmt::{self, Display};

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Bad usage or bad input. Its message names the file, the place, the cause and the way out.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error {
    file: Option<Box<str>>,
    place: Option<Box<str>>,
    cause: Box<str>,
    hint: Option<Box<str>>,
    kind: Option<ErrorKind>,
}

/// The failures that a caller handles apart from the rest.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ErrorKind {
    /// A later sastmark wrote the file.
    NewerFormat,
    /// The repository or the registry was reached, and doesn't hold the pinned code.
    MissingPin,
    /// A download was ended from outside, so trying it in another way is no use.
    Stopped,
    /// No reader of reports knows the file.
    UnknownFormat,
}

impl Error {
    pub(crate) fn new(cause: impl Display) -> Self {
        Self { file: None, place: None, cause: boxed(cause), hint: None, kind: None }
    }

    /// Refuses a stored format of a later version than the `known` one.
    pub(crate) fn check_version(found: impl Into<u64>, known: impl Into<u64>) -> Result<()> {
        let (found, known) = (found.into(), known.into());
        if found <= known {
            return Ok(());
        }
        let cause = format!("it has format version {found}, and this sastmark reads up to {known}");
        Err(Self::new(cause).kind(ErrorKind::NewerFormat).hint("a newer sastmark wrote it: upgrade to read it"))
    }

    /// An I/O failure; `action` reads as in "cannot read it".
    pub(crate) fn io(action: &str, file: impl Display, cause: impl Display) -> Self {
        Self::new(format!("cannot {action} it: {cause}")).file(file)
    }

    /// A TOML error, placed by line and column in `text`.
    pub(crate) fn toml(error: &toml::de::Error, text: &str) -> Self {
        let failure = Self::new(error.message().trim());
        match error.span().and_then(|span| text.get(..span.start)) {
            Some(before) => {
                let line = before.matches('\n').count() + 1;
                let column = before.chars().rev().take_while(|c| *c != '\n').count() + 1;
                failure.place(format!("line {line}, column {column}"))
            }
            None => failure,
        }
    }

    /// A JSON error, placed by line and column.
    pub(crate) fn json(error: &serde_json::Error) -> Self {
        let message = error.to_string();
        let cause = message.rsplit_once(" at line ").map_or(message.as_str(), |(cause, _)| cause);
        let failure =
            if error.is_eof() { Self::new("the JSON breaks off, so the file is truncated") } else { Self::new(cause) };
        failure.place(format!("line {}, column {}", error.line(), error.column()))
    }

    /// Names the file, unless a lower layer already has.
    pub(crate) fn file(mut self, file: impl Display) -> Self {
        self.file.get_or_insert_with(|| boxed(file));
        self
    }

    /// Names the place in the file, unless a lower layer already has.
    pub(crate) fn place(mut self, place: impl Display) -> Self {
        self.place.get_or_insert_with(|| boxed(place));
        self
    }

    /// Says what the user can do about it.
    pub(crate) fn hint(mut self, hint: impl Display) -> Self {
        self.hint = Some(boxed(hint));
        self
    }

    pub(crate) fn kind(mut self, kind: ErrorKind) -> Self {
        self.kind = Some(kind);
        self
    }

    pub(crate) fn is(&self, kind: ErrorKind) -> bool {
        self.kind == Some(kind)
    }

    pub(crate) fn cause(&self) -> &str {
        &self.cause
    }

    /// The message without its hint, and the hint.
    pub(crate) fn split_hint(&self) -> (String, Option<String>) {
        (Self { hint: None, ..self.clone() }.to_string(), self.hint.as_deref().map(str::to_owned))
    }
}

/// The innermost cause of an HTTP client's error: the outer ones only say that a request failed.
pub(crate) fn root_cause(error: &dyn std::error::Error) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}

fn boxed(text: impl Display) -> Box<str> {
    text.to_string().into()
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for prefix in [&self.file, &self.place].into_iter().flatten() {
            write!(f, "{prefix}: ")?;
        }
        f.write_str(&self.cause)?;
        match &self.hint {
            Some(hint) => write!(f, "\n  hint: {hint}"),
            None => Ok(()),
        }
    }
}

impl std::error::Error for Error {}
