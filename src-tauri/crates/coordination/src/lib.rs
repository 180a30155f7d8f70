//! Keeps chats from wrecking each other's work.

pub mod views;
