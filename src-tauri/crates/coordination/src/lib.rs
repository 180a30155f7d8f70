//! Keeps chats from wrecking each other's work.
//!
//! A [`Coordinator`] serves one hook or one request. Its methods are spread over modules by concept:
//!
//! - Who owns a line: `ledger` is the pure model, `ownership` keeps it up with the disk, and `blame`, `unhooked` and
//!   `sweep` find the authors.
//! - What an agent is told: `hook` dispatches to `edit`, `branches` and `guard`; `notes` has the words, `mail` the post.
//! - What the person sees and does: `status`, `overlaps`, `changes` and `snapshots`.
//!
//! Apart from it, `links` ties commits to chats, and `process` and `seat` find an agent and its terminal.
//!
//! Invariant: a hook writes no store but `live.db` and no working file, and only reads git.

mod blame;
mod branches;
mod changes;
mod checkout;
mod commit;
mod coordinator;
mod disk;
mod edit;
pub mod git;
mod guard;
mod hook;
mod ledger;
mod lines;
pub mod links;
mod mail;
mod merge;
mod notes;
mod overlaps;
mod ownership;
mod presence;
pub mod process;
mod proposal;
pub mod seat;
mod shell;
mod snapshots;
mod status;
mod sweep;
mod unhooked;
pub mod views;

pub use checkout::Checkout;
pub use coordinator::{Coordinator, RECENT, Secrecy, Surroundings, Tail, Transcript};
pub use disk::resolve as without_links;
