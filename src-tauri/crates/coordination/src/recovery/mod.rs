//! Getting work back: snapshots and versions, and one chat's lines or turns.
//!
//! Invariant: nothing is written until every file is known to come out whole, and what a write replaces is kept first.

mod changes;
mod commit;
mod diff;
mod restore;
mod rewrite;
mod snapshots;
mod turns;
mod worktree;

pub(crate) use self::diff::{file_change, mode_of};
