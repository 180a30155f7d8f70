//! Settings write `config.toml`, and follow it.

use recall_testkit::desktop::until;

use crate::{CONFIG, Scene};

#[test]
fn a_rule_is_saved_beside_comments_and_an_edit_by_hand_shows() {
    let Some(scene) = Scene::new() else { return };
    scene.home.write(CONFIG, "# Mine.\n[coordination]\napart = \"tell\" # for now\n");
    let window = scene.open(&["--open"]);
    window.click("Settings");
    window.select("Same file", "ask");
    until("the rule is saved", || scene.home.read(CONFIG) == "# Mine.\n[coordination]\napart = \"ask\" # for now\n");

    scene.home.write(CONFIG, "[coordination]\napart = \"sometimes\"\n");
    window.sees("config.toml line 2 is wrong");
    scene.home.write(CONFIG, "[coordination]\napart = \"off\"\n");
    until("the edit shows", || window.evaluate("return document.getElementById('apart')?.value") == "off");
}

#[test]
fn a_view_comes_back_when_the_config_is_corrected() {
    let Some(scene) = Scene::new() else { return };
    scene.home.write(CONFIG, "[dream\n");
    let window = scene.open(&["--open"]);
    window.click("Costs");
    window.sees("config.toml line 1 is wrong");
    scene.home.write(CONFIG, "[dream]\n");
    window.sees("No agent is connected");
}
