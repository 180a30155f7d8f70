//! Tests of the built `recall` binary, each in a throwaway home.

mod chats;
mod conventions;
mod coordination;
mod durability;
mod engine;
mod install;
mod live;
mod mcp;
mod privacy;
mod resume;
mod rules;
mod search;
mod setup;
mod stores;

use recall_testkit::Home;

fn home() -> Home {
    Home::new(env!("CARGO_BIN_EXE_recall"))
}
