//! Each agent's folders, transcripts, hooks and settings.
