//! What holds for every command.

use crate::home;

#[test]
fn a_usage_error_exits_2() {
    assert!(home().recall(&["no-such-command"]).fails(2).contains("no-such-command"));
}

#[test]
fn completions_name_the_commands() {
    assert!(home().recall(&["completions", "bash"]).ok().contains("recall,completions"));
}
