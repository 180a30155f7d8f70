//! What a bank keeps of its sources, and how long it may be.

use std::fmt;
use std::str::FromStr;

use recall_core::{Error, Result, redact, text};

const LONGEST_FOCUS: usize = 500;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Focus {
    Preset(Preset),
    /// In the person's words.
    Own(String),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Preset {
    #[default]
    Durable,
    Task,
    Decisions,
}

/// Of a body, counted as `wc` does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Size {
    pub lines: usize,
    pub words: usize,
}

impl Focus {
    pub fn limit(&self) -> Size {
        match self {
            Self::Preset(_) => Size { lines: 15, words: 150 },
            Self::Own(_) => Size { lines: 60, words: 600 },
        }
    }

    /// For a model.
    pub(super) fn description(&self) -> &str {
        match self {
            Self::Preset(Preset::Durable) => {
                "what stays true: purpose, structure, conventions, constraints and pitfalls. No progress and no plans."
            }
            Self::Preset(Preset::Task) => "the work in hand: its goal, what is done, what is open and what comes next.",
            Self::Preset(Preset::Decisions) => {
                "the choices that were made, each with its reason and what was rejected."
            }
            Self::Own(text) => text,
        }
    }
}

impl Default for Focus {
    fn default() -> Self {
        Self::Preset(Preset::default())
    }
}

/// A preset's name means that preset.
impl FromStr for Focus {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text::one_line(&redact::redact(text));
        if text.is_empty() || text.chars().count() > LONGEST_FOCUS {
            return Err(Error::invalid(format!("a focus has from 1 to {LONGEST_FOCUS} characters")));
        }
        Ok(text.parse().map_or(Self::Own(text), Self::Preset))
    }
}

impl fmt::Display for Focus {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Preset(preset) => preset.name(),
            Self::Own(text) => text,
        })
    }
}

impl Preset {
    const ALL: [Self; 3] = [Self::Durable, Self::Task, Self::Decisions];

    fn name(self) -> &'static str {
        match self {
            Self::Durable => "durable",
            Self::Task => "task",
            Self::Decisions => "decisions",
        }
    }
}

impl FromStr for Preset {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let preset = Self::ALL.into_iter().find(|preset| preset.name().eq_ignore_ascii_case(name.trim()));
        preset.ok_or_else(|| Error::invalid(format!("use one of {}", Self::ALL.map(Self::name).join(", "))))
    }
}

impl Size {
    pub fn of(body: &str) -> Self {
        Self { lines: body.lines().count(), words: body.split_whitespace().count() }
    }

    /// Of a point with its bullet.
    pub(super) fn of_point(text: &str) -> Self {
        Self::of(&format!("- {text}"))
    }

    /// `None` if `other` is larger in either way.
    pub(super) fn less(self, other: Self) -> Option<Self> {
        Some(Self { lines: self.lines.checked_sub(other.lines)?, words: self.words.checked_sub(other.words)? })
    }
}

impl std::iter::Sum for Size {
    fn sum<I: Iterator<Item = Self>>(sizes: I) -> Self {
        sizes.fold(Self::default(), |sum, size| Self { lines: sum.lines + size.lines, words: sum.words + size.words })
    }
}

impl fmt::Display for Size {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} and {}", text::count(self.lines, "line"), text::count(self.words, "word"))
    }
}
