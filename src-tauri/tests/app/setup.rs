//! The wizard, and the Roots view.

use recall_testkit::desktop::until;
use serde_json::Value;

use crate::{CONFIG, Scene};

const CLAUDE_SETTINGS: &str = ".claude/settings.json";
const OWN_SETTINGS: &str = "{\n  \"theme\": \"dark\"\n}\n";

fn with_two_agents() -> Option<Scene> {
    let scene = Scene::fresh()?;
    scene.home.write(CLAUDE_SETTINGS, OWN_SETTINGS);
    scene.home.claude("code/shop").turn("Raise shipping", "Done.");
    scene.home.claude("code/shop").turn("Lower it again", "Done.");
    scene.home.codex("code/shop").turn("Add a discount", "Done.");
    Some(scene)
}

#[test]
fn the_wizard_opens_first_and_writes_only_at_its_end() {
    let Some(scene) = with_two_agents() else { return };
    let home = &scene.home;
    let wizard = scene.open(&[]);
    wizard.sees("2 chats");
    wizard.click("Continue");
    wizard.click("Hands off");
    wizard.click("Continue");
    wizard.click("Start at login");
    wizard.click("Keep Claude Code");
    wizard.click("Continue");
    wizard.click("~/.claude/");
    wizard.sees("cleanupPeriodDays");
    assert_eq!(home.read(CLAUDE_SETTINGS), OWN_SETTINGS);
    assert!(!home.join(CONFIG).exists() && !home.join(".config/autostart").exists());

    wizard.click("Connect");
    wizard.sees("Claude Code is connected");
    wizard.sees("until you trust them");
    let settings: Value = serde_json::from_str(&home.read(CLAUDE_SETTINGS)).unwrap();
    assert_eq!(settings["theme"], "dark");
    assert!(settings["cleanupPeriodDays"].as_u64().unwrap() >= 365);
    let hook = settings["hooks"]["PreToolUse"].to_string();
    assert!(hook.contains("hook") && hook.contains("/recall") && !hook.contains("recall-app"), "{hook}");
    assert!(home.read(".codex/config.toml").contains("mcp_servers.recall"));
    assert!(home.read(".config/autostart/Recall.desktop").contains("recall-app"));
    let config = home.read(CONFIG);
    assert!(config.contains("same_copy = \"worktree\"") && config.contains("setup_done = true"), "{config}");
    assert!(!config.contains("connect = true"), "{config}");
}

#[test]
fn the_wizard_can_be_finished_with_no_agent_at_all() {
    let Some(scene) = Scene::fresh() else { return };
    let wizard = scene.open(&[]);
    wizard.sees("No agent found");
    for button in ["Continue", "Continue", "Autopilot", "Continue", "Connect"] {
        wizard.click(button);
    }
    wizard.sees("Recall is set up");
    assert!(scene.home.read(CONFIG).contains("connect = true"));
}

#[test]
fn a_root_is_connected_and_disconnected_from_its_card() {
    let Some(scene) = with_two_agents() else { return };
    let window = scene.open(&["--open"]);
    window.click("Roots");
    window.click("Connect… Claude Code");
    window.sees("Connect Claude Code?");
    window.click("Connect");
    until("the hooks are in", || scene.home.read(CLAUDE_SETTINGS).contains("PreToolUse"));
    window.click("Disconnect Claude Code");
    window.sees("Disconnect Claude Code?");
    window.click("Disconnect");
    until("the file is as it was", || scene.home.read(CLAUDE_SETTINGS) == OWN_SETTINGS);
}
