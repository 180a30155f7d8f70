//! The SQLite stores. All of Recall's SQL is in this crate.

pub mod private;
