//! Full-text search of chats.
