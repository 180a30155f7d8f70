//! The ways in which a question goes unanswered.

use std::fmt;

use recall_core::Error;

pub type Outcome<T> = Result<T, Failure>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    /// The model refused, was cut off or broke the format, or the question is too long for it.
    Unusable(String),
    /// The provider would not take this question. It cost nothing.
    Rejected(String),
    /// No further question will be answered either.
    Stopped(Stop),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    Calls,
    Dollars,
    Minutes,
    /// A batch is still with the provider, and a later run picks it up.
    BatchPending,
    OutOfCredit(String),
    /// The provider cannot be reached, or does not accept the key or the model.
    Unavailable(String),
}

impl From<Stop> for Failure {
    fn from(stop: Stop) -> Self {
        Self::Stopped(stop)
    }
}

impl fmt::Display for Stop {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Calls => formatter.write_str("the limit on calls is reached"),
            Self::Dollars => formatter.write_str("the next call could pass the limit on dollars"),
            Self::Minutes => formatter.write_str("the time is up"),
            Self::BatchPending => formatter.write_str("a batch is still with the provider"),
            Self::OutOfCredit(why) => write!(formatter, "credit has run out ({why})"),
            Self::Unavailable(why) => formatter.write_str(why),
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unusable(why) | Self::Rejected(why) => formatter.write_str(why),
            Self::Stopped(stop) => stop.fmt(formatter),
        }
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        let hint = match failure {
            Failure::Stopped(Stop::Calls | Stop::Dollars | Stop::Minutes) => {
                "raise the limit under [dream] in config.toml"
            }
            _ => "check the model with `recall model test`, or choose another with `recall model`",
        };
        Self::failed("the model gave no usable answer").cause(failure).hint(hint)
    }
}
