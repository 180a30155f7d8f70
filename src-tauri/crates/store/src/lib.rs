//! The SQLite stores. All of Recall's SQL is in this crate.

pub mod archive;
pub mod bundle;
mod columns;
pub mod database;
pub mod index;
pub mod live;
pub mod portable;
pub mod private;
pub mod python_history;
pub mod vectors;
