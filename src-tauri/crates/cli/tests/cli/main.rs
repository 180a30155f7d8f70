//! Tests of the built `recall` binary, each in a throwaway home.

mod conventions;
mod live;

use recall_testkit::Home;

fn home() -> Home {
    Home::new(env!("CARGO_BIN_EXE_recall"))
}
