//! The SQLite stores. All of Recall's SQL is in this crate.

mod columns;
pub mod database;
pub mod index;
pub mod private;
