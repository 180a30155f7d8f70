//! The notes folder and its git history, on disk.

mod notebook;
mod operations;
