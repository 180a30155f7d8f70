//! Throwaway homes, repositories and a scripted model, for tests only.
