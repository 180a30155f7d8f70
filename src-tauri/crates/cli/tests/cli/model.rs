//! `recall model` and `recall schedule`.

use recall_testkit::Ran;
use recall_testkit::provider::{MockProvider, Said};
use serde_json::json;

use crate::dream::model;
use crate::home;

const CONFIG: &str = ".agents/recall/config.toml";

#[test]
fn a_model_is_tested_before_it_is_chosen_and_its_key_stays_out_of_the_config() {
    let is_right = |key: &Option<String>| key.as_deref() == Some("right-key");
    let provider =
        MockProvider::start(move |asked| if is_right(&asked.key) { model(asked) } else { Said::error(401, json!({})) });
    let home = home();
    home.write(CONFIG, "# Mine.\n");
    let arguments =
        ["model", "set", "anthropic:sonnet@low", "--base-url", &provider.url(), "--key-stdin", "--api-key", "file"];
    let set = |key: &str| Ran::of(&mut home.recall_command(&arguments), key.as_bytes());
    assert!(set("wrong-key").fails(1).contains("401"));
    assert_eq!(home.read(CONFIG), "# Mine.\n");

    let shown = set("right-key\r\n").ok();
    assert!(
        shown.contains("anthropic:claude-sonnet-5-5@low  Redacted chat text goes to 127.0.0.1. $2.00 in"),
        "{shown}"
    );
    assert!(home.read(CONFIG).contains("# Mine.") && !home.read(CONFIG).contains("right-key"));
    assert!(home.recall(&["model", "test"]).ok().contains("$0.0030"));
    assert!(home.recall(&["model", "off"]).ok().contains("No model is chosen"));
}

#[test]
fn only_a_local_model_is_said_to_keep_text_on_this_machine() {
    let (home, provider) = (home(), MockProvider::start(model));
    let set = |spec: &str| home.recall(&["model", "set", spec, "--base-url", &provider.url(), "--no-test"]).ok();
    assert!(set("local:qwen3:4b").contains("stays on this machine"));
    assert!(set("local:gpt-oss:120b-cloud").contains("goes to ollama.com"));
    assert!(set("custom:proxied").contains("goes to 127.0.0.1"));
}

#[test]
fn a_key_in_the_config_is_refused_without_being_repeated() {
    let home = home();
    home.write(CONFIG, "[model]\nprovider = \"openai\"\napi_key = \"hunter2-hunter2\"\n");
    let error = home.recall(&["model"]).fails(1);
    assert!(error.contains("line 3") && !error.contains("hunter2"), "{error}");
}

#[cfg(unix)]
pub fn program(home: &recall_testkit::Home, name: &str, script: &str) {
    let path = home.write(format!(".local/bin/{name}"), format!("#!/bin/sh\nPATH=/usr/bin:/bin\n{script}\n"));
    std::fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
}

#[cfg(unix)]
#[test]
fn a_plans_program_and_its_children_die_with_recall() {
    use std::io::Read;

    let home = home();
    Ran::of(home.command("mkfifo").arg("alive"), b"").ok();
    program(&home, "claude", r#"sleep 600 > "$HOME/alive" & wait"#);
    let mut test =
        home.recall_command(&["model", "test", "claude"]).env("PATH", home.join(".local/bin")).spawn().unwrap();
    let mut alive = std::fs::File::open(home.join("alive")).unwrap();
    test.kill().unwrap();
    test.wait().unwrap();
    // The pipe ends only once the grandchild is gone.
    assert_eq!(alive.read(&mut [0]).unwrap(), 0);
}

#[cfg(target_os = "linux")]
#[test]
fn a_schedule_is_set_up_and_a_refusal_is_reported_as_a_failure() {
    let (home, _provider) = crate::dream::with_model(model);
    let schedule = |arguments: &[&str]| {
        Ran::of(home.recall_command(&[&["schedule"], arguments].concat()).env("PATH", home.join(".local/bin")), b"")
    };
    let timer = ".config/systemd/user/recall-dream.timer";
    program(&home, "systemctl", "echo 'Failed to connect to bus' >&2; exit 1");
    assert!(schedule(&["enable"]).fails(1).contains("Failed to connect to bus"));
    assert!(!home.join(timer).exists());

    program(&home, "systemctl", r#"echo "$*" >> "$HOME/calls""#);
    assert!(schedule(&["enable", "--at", "04:15"]).ok().contains("04:15"));
    assert!(home.read(timer).contains("OnCalendar=*:15") && home.read("calls").contains("--user enable --now"));
    assert_eq!(schedule(&["disable", "--json"]).json()["files"], json!([]));
}
