//! Recall's types and pure decisions.
