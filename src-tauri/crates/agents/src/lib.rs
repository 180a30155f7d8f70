//! Everything that is particular to one agent: its folders, its transcripts, its hooks and its settings.
//!
//! Invariant: no other crate knows an agent's formats.

pub mod chats;
mod claude;
mod codex;
mod copilot;
mod cursor;
mod dsh;
pub mod exports;
mod gemini;
mod hermes;
pub mod hook;
pub mod install;
pub mod instructions;
mod opencode;
mod patch;
mod pi;
mod registry;
pub mod roots;
pub mod transcript;
mod workbuddy;

pub use claude::{retention, status_line};
