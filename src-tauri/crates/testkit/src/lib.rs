//! Throwaway homes, repositories and a scripted model. For tests, benchmarks and the demo only.
//!
//! Invariant: every process started from here has a cleared environment and a home that is not the real one.
//!
//! | Part | Is |
//! | --- | --- |
//! | [`Home`], [`Repo`] | A throwaway home in which commands run, and a git repository in it |
//! | [`Transcript`] | A Claude Code or Codex chat on disk, written as that agent writes it |
//! | [`LiveChat`] | A simulated running chat. It calls the real hooks, changes real files and keeps a transcript |
//! | [`RealChat`] | A real agent, with the test in the place of its model |
//! | `desktop` | An X server with a tray, and a WebDriver client |
//! | [`provider`], [`s3`] | A mock of the model APIs, and a real SeaweedFS on loopback |
//!
//! ```ignore
//! let home = home();
//! let repo = home.repo("shop", &[("cart.py", "fee = 5\n")]);
//! home.codex(repo.path()).at("2026-03-01T09:00:00Z").turn("What is the fee?", "It is 5.");
//!
//! let mut first = home.live_claude(repo.path(), "Raise the fee");
//! let mut second = home.live_codex(repo.path(), "Drop the fee");
//! first.edit("cart.py", "5", "6");
//! let heard = second.edit("cart.py", "6", "0");
//! assert!(heard.stopped);
//! heard.mentions(&["cart.py", "Raise the fee"]);
//! ```
//!
//! With a real agent, each step answers its waiting request and gives the text that is new in its next one. Between
//! steps the agent waits, so a test can interleave several chats. A failing test prints every step and Recall's log.
//!
//! ```ignore
//! offline(&[Cli::Codex], |offline| {
//!     let mut chat = offline.start(Cli::Codex, &home, repo.path(), "Drop the fee");
//!     chat.shell("cat cart.py").mentions(&["fee = 5"]);
//!     chat.stop("Done.");
//! });
//! ```

#[cfg(target_os = "linux")]
pub mod desktop;
mod guarded;
mod home;
mod live_chat;
mod model;
pub mod provider;
mod real;
mod repo;
pub mod s3;
mod transcript;

pub use guarded::Guarded;
pub use home::{Home, Ran};
pub use live_chat::{Heard, LiveChat, Pending};
pub use model::{Answer, ModelRequest, ScriptedModel};
pub use real::{Cli, Offline, RealChat, offline};
pub use repo::Repo;
pub use transcript::{Transcript, Usage};

/// Call when a test needs something that this machine lacks. In CI that is a failure.
pub fn skip(why: &str) {
    use std::io::Write;

    assert!(std::env::var_os("CI").is_none(), "this test cannot be skipped in CI: {why}");
    let thread = std::thread::current();
    // Written past the test harness, which hides what a passing test prints.
    let line = format!("skipped {}: {why}\n", thread.name().unwrap_or("a test"));
    std::io::stderr().write_all(line.as_bytes()).unwrap();
}
