//! The SQLite stores.
