//! Chats that other programs hand over.

pub(crate) mod profile;
