//! Decides which texts of a chat are searched by their words, and how much each counts.

use recall_core::event::{Event, EventKind, Operation, Outcome, Speaker, ToolCall, ToolKind};

/// The end of a failed call's output is where the error is.
const ERROR_BYTES: usize = 600;
/// A longer command is a file that is written through the shell.
const COMMAND_BYTES: usize = 2000;

/// One message, path, command or error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Passage<'a> {
    pub kind: PassageKind,
    pub text: &'a str,
}

/// Stored by number, so a change here needs a new [`crate::schema::FORMAT`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PassageKind {
    Prompt,
    Reply,
    Title,
    EditedPath,
    ReadPath,
    Command,
    Error,
}

impl PassageKind {
    pub const ALL: [Self; 7] =
        [Self::Prompt, Self::Reply, Self::Title, Self::EditedPath, Self::ReadPath, Self::Command, Self::Error];

    /// What one occurrence of a term counts for.
    pub(crate) fn weight(self) -> f32 {
        match self {
            Self::Command => 0.5,
            Self::Prompt | Self::Reply | Self::ReadPath | Self::Error => 1.0,
            Self::Title | Self::EditedPath => 3.0,
        }
    }
}

impl<'a> Passage<'a> {
    /// What the harness says is left out: it is the same in every chat, and holds what Recall itself injects.
    pub fn all_of(event: &'a Event) -> impl Iterator<Item = Self> {
        let passage = |kind, text: &'a str| Some(Self { kind, text });
        let passages = match &event.kind {
            EventKind::Said(said) => match said.by {
                Speaker::Person => [passage(PassageKind::Prompt, &said.text), None],
                Speaker::Agent | Speaker::OtherChat => [passage(PassageKind::Reply, &said.text), None],
                Speaker::Harness => [None, None],
            },
            EventKind::Tool(call) => [Self::subject_of(call), Self::error_of(call)],
            EventKind::Edit(edit) => {
                let moved = match &edit.operation {
                    Operation::Move { to } => passage(PassageKind::EditedPath, to),
                    _ => None,
                };
                [passage(PassageKind::EditedPath, &edit.path), moved]
            }
            EventKind::Commit(commit) => [passage(PassageKind::Command, &commit.sha), None],
            EventKind::Usage(_) => [None, None],
        };
        passages.into_iter().flatten()
    }

    fn subject_of(call: &'a ToolCall) -> Option<Self> {
        let kind = match call.kind {
            // The edit that follows the call has the path.
            ToolKind::Edit if call.outcome == Outcome::Succeeded => return None,
            ToolKind::Read => PassageKind::ReadPath,
            _ => PassageKind::Command,
        };
        Some(Self { kind, text: &call.subject[..call.subject.floor_char_boundary(COMMAND_BYTES)] })
    }

    fn error_of(call: &'a ToolCall) -> Option<Self> {
        let start = call.output.floor_char_boundary(call.output.len().saturating_sub(ERROR_BYTES));
        matches!(call.outcome, Outcome::Failed { .. })
            .then(|| Self { kind: PassageKind::Error, text: &call.output[start..] })
    }
}
