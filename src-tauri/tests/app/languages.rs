//! The app in Chinese, and typing through an input method.

use recall_testkit::desktop::until;

use crate::Scene;

#[test]
fn the_tray_the_notifications_and_the_windows_follow_a_chinese_locale() {
    let Some(mut scene) = Scene::new() else { return };
    scene.desktop = scene.desktop.in_locale("zh_CN.UTF-8");
    let (window, tray) = (scene.open(&["--open"]), scene.desktop.tray());
    tray.wait_for("一切平静");
    assert_eq!(window.evaluate("return document.documentElement.lang"), "zh-CN");

    let _chats = scene.collide(&scene.shop());
    tray.wait_for("协调 shop 中的 cart.py");
    window.sees("1 处冲突");
    window.sees("Raise shipping 和 Add a discount");
    until("it is announced", || scene.desktop.notifications().iter().any(|text| text.contains("会话发生冲突")));
    window.click("设置");
    window.sees("先问我（推荐）");
}

#[test]
fn the_enter_that_ends_an_input_methods_word_sends_nothing() {
    let Some(scene) = Scene::new() else { return };
    let mut claude = scene.home.live_claude(scene.shop().path(), "Raise shipping");
    claude.stop("How high?");
    let window = scene.open(&["--open"]);
    window.click("Reply to Raise shipping");
    window.type_into("Your message", "To 7.");
    let sends = |fields: &str| {
        window.evaluate(&format!(
            "const field = document.querySelector('textarea');
             let isSent = false;
             field.form.addEventListener('submit', () => (isSent = true));
             field.dispatchEvent(new KeyboardEvent('keydown', {{ key: 'Enter', bubbles: true, {fields} }}));
             return isSent"
        ))
    };
    assert_eq!(["isComposing: true", "keyCode: 229", "keyCode: 13"].map(sends), [false, false, true]);
}
