//! Decides which texts of a chat are searched by their words, and how much each counts.

use recall_core::event::{Event, EventKind, Operation, Outcome, Speaker, ToolCall, ToolKind};

/// Of a failed call's output, a compiler puts the error at the start, and most other programs at the end.
const ERROR_START_BYTES: usize = 300;
const ERROR_END_BYTES: usize = 600;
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
    FailedCommand,
    Error,
}

impl PassageKind {
    pub const ALL: [Self; 8] = [
        Self::Prompt,
        Self::Reply,
        Self::Title,
        Self::EditedPath,
        Self::ReadPath,
        Self::Command,
        Self::FailedCommand,
        Self::Error,
    ];

    /// What one occurrence of a term counts for.
    pub(crate) fn weight(self) -> f32 {
        match self {
            Self::Command | Self::FailedCommand => 0.5,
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
                Speaker::Person => [passage(PassageKind::Prompt, &said.text), None, None],
                Speaker::Agent | Speaker::OtherChat => [passage(PassageKind::Reply, &said.text), None, None],
                Speaker::Harness => [None; 3],
            },
            EventKind::Tool(call) => {
                let [start, end] = Self::error_of(call);
                [Self::subject_of(call), start, end]
            }
            EventKind::Edit(edit) => {
                let moved = match &edit.operation {
                    Operation::Move { to } => passage(PassageKind::EditedPath, to),
                    _ => None,
                };
                [passage(PassageKind::EditedPath, &edit.path), moved, None]
            }
            EventKind::Commit(commit) => [passage(PassageKind::Command, &commit.sha), None, None],
            EventKind::Usage(_) | EventKind::Rewind(_) => [None; 3],
        };
        passages.into_iter().flatten()
    }

    fn subject_of(call: &'a ToolCall) -> Option<Self> {
        let kind = match call.kind {
            // The edit that follows the call has the path.
            ToolKind::Edit if call.outcome == Outcome::Succeeded => return None,
            // Otherwise a chat would be found by whatever it once searched for.
            _ if call.name.ends_with("search_chats") => return None,
            _ if matches!(call.outcome, Outcome::Failed { .. }) => PassageKind::FailedCommand,
            ToolKind::Read => PassageKind::ReadPath,
            _ => PassageKind::Command,
        };
        Some(Self { kind, text: &call.subject[..call.subject.floor_char_boundary(COMMAND_BYTES)] })
    }

    fn error_of(call: &'a ToolCall) -> [Option<Self>; 2] {
        let output = call.output.as_str();
        let pieces = if !matches!(call.outcome, Outcome::Failed { .. }) {
            [None, None]
        } else if output.len() <= ERROR_START_BYTES + ERROR_END_BYTES {
            [Some(output), None]
        } else {
            let cuts = [ERROR_START_BYTES, output.len() - ERROR_END_BYTES].map(|at| output.floor_char_boundary(at));
            [Some(&output[..cuts[0]]), Some(&output[cuts[1]..])]
        };
        pieces.map(|text| Some(Self { kind: PassageKind::Error, text: text? }))
    }
}
