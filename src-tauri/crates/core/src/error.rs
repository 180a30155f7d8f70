//! The one error type. It says what failed, why, and what the person can do about it.

use std::fmt;

use serde::Serialize;
use ts_rs::TS;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What callers branch on. They never read the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ErrorKind {
    /// The request makes no sense as written. The CLI exits 2.
    Invalid,
    NotFound,
    /// Doing it would lose or overwrite something.
    Refused,
    Failed,
}

/// Any standard error converts with `?`; [`Context`] then puts what was being done in front of it.
#[derive(Debug, Serialize, TS)]
#[ts(rename = "ApiError")]
pub struct Error {
    pub kind: ErrorKind,
    pub message: String,
    pub cause: Option<String>,
    pub hint: Option<String>,
    #[serde(skip)]
    source: Option<Box<dyn std::error::Error + Send + Sync>>,
}

impl Error {
    fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), cause: None, hint: None, source: None }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Invalid, message)
    }

    pub fn not_found(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::NotFound, message)
    }

    pub fn refused(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Refused, message)
    }

    pub fn failed(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Failed, message)
    }

    #[must_use]
    pub fn cause(self, cause: impl fmt::Display) -> Self {
        Self { cause: Some(cause.to_string()), ..self }
    }

    #[must_use]
    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    /// Makes `message` the headline, and what was the headline the cause.
    #[must_use]
    pub fn context(self, message: impl Into<String>) -> Self {
        let cause = match self.cause {
            Some(cause) => format!("{}: {cause}", self.message),
            None => self.message,
        };
        Self { message: message.into(), cause: Some(cause), ..self }
    }

    /// The library error that this one began as, if it is an `E`.
    pub fn source<E: std::error::Error + 'static>(&self) -> Option<&E> {
        self.source.as_ref()?.downcast_ref()
    }
}

/// The whole error on one line, for logs and for agents.
impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)?;
        if let Some(cause) = &self.cause {
            write!(formatter, ": {cause}")?;
        }
        if let Some(hint) = &self.hint {
            write!(formatter, "; {hint}")?;
        }
        Ok(())
    }
}

impl<E: std::error::Error + Send + Sync + 'static> From<E> for Error {
    fn from(source: E) -> Self {
        let error = Self::failed(source.to_string());
        Self { source: Some(Box::new(source)), ..error }
    }
}

impl From<Error> for Box<dyn std::error::Error + Send + Sync> {
    fn from(error: Error) -> Self {
        error.to_string().into()
    }
}

/// Adds to the error of a result.
pub trait Context<T>: Sized {
    fn with_context(self, message: impl FnOnce() -> String) -> Result<T>;

    fn hint(self, hint: &str) -> Result<T>;

    fn context(self, message: &str) -> Result<T> {
        self.with_context(|| message.to_owned())
    }
}

impl<T, E: Into<Error>> Context<T> for Result<T, E> {
    fn with_context(self, message: impl FnOnce() -> String) -> Result<T> {
        self.map_err(|error| error.into().context(message()))
    }

    fn hint(self, hint: &str) -> Result<T> {
        self.map_err(|error| error.into().hint(hint))
    }
}
