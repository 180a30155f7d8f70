//! Tests of the built `recall` binary, each in a throwaway home.

mod conventions;
mod install;
mod live;
mod mcp;
mod resume;
mod search;
mod setup;

use recall_testkit::Home;

fn home() -> Home {
    Home::new(env!("CARGO_BIN_EXE_recall"))
}
