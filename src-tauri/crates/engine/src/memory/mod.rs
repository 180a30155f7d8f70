//! Notes, the model that writes them, and the nightly run.

pub mod banks;
mod dream;
mod edit;
mod model;
mod notes;
mod schedule;
mod views;

pub use recall_llm::{Billing, Spending};
pub use recall_memory::dream::{DreamReport, DreamStopReason};
pub use recall_memory::graph::GraphAnswer;
pub use recall_memory::notes::Scope as NoteScope;
pub use recall_memory::notes::{NoteProblem, NoteStatus, NoteType, NotesRevision, RuleChangeKind};

pub use self::dream::{DreamOptions, DreamWatch};
pub use self::edit::NewRule;
pub use self::model::{ModelChoice, ModelOffer, ModelStatus, ModelTest, ModelView};
pub use self::notes::{GraphQuestion, NoteQuery};
pub use self::schedule::Schedule;
pub use self::views::*;
