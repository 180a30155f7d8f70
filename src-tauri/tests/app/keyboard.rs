//! The main window without a pointer.

use recall_testkit::desktop::{Key, until};
use serde_json::json;

use crate::Scene;

const UNNAMED_CONTROLS: &str = "
    const name = (control) => control.getAttribute('aria-label') ?? (control.labels?.[0] ?? control).textContent;
    const controls = [...document.querySelectorAll('button, a, input, textarea, select, summary')];
    return controls.filter((control) => !name(control).trim()).map((control) => control.outerHTML);
";

#[test]
fn keys_reach_every_view_and_every_control_has_a_name() {
    let Some(scene) = Scene::new() else { return };
    let _chats = scene.collide(&scene.shop());
    let window = scene.open(&["--open"]);
    until("the window is up", || scene.desktop.shows("Recall"));
    window.sees("Overlaps");
    let landmarks = ["Overlaps", "Choose a chat", "No notes yet", "Dearest chats", "2 chats", "Connect…", "Autopilot"];
    for (number, landmark) in (1..).zip(landmarks) {
        scene.desktop.press(&format!("ctrl+{number}"));
        window.sees(landmark);
        assert_eq!(window.evaluate(UNNAMED_CONTROLS), json!([]), "beside `{landmark}`");
    }

    scene.desktop.press("ctrl+k");
    window.type_into("Search chats", "raise");
    window.no_longer_sees("Add a discount");
    window.type_into("Search chats", Key::ENTER);
    window.sees("Match 1 of");
    assert_eq!(window.evaluate(UNNAMED_CONTROLS), json!([]));
}
