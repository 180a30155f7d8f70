//! The Now view.

use recall_testkit::desktop::{Key, until};

use crate::{CART, Scene};

#[test]
fn an_overlap_shows_both_diffs_and_each_side_is_committed_or_undone() {
    let Some(scene) = Scene::new() else { return };
    let shop = scene.shop();
    scene.collide(&shop);
    let window = scene.open(&["--open"]);
    window.sees("shipping = 7");
    window.sees("discount = 3");

    window.click("Commit the lines of Raise shipping");
    until("the lines load", || window.evaluate("return !!document.querySelector('dialog[open] .diff')") == true);
    window.type_into("Commit message", &format!("Charge 7 for shipping{}", Key::ENTER));
    window.sees("Committed");
    assert_eq!(shop.git(&["show", &format!("HEAD:{CART}")]), "shipping = 7\ntax = 20\ndiscount = 0\n");

    window.click("Undo the lines of Add a discount");
    window.click("Undo");
    window.sees("Undid its lines");
    assert_eq!(shop.git(&["status", "--porcelain"]), "");
}

#[test]
fn a_snapshot_brings_back_lines_that_a_reset_destroyed() {
    let Some(scene) = Scene::new() else { return };
    let shop = scene.shop();
    scene.home.live_claude(shop.path(), "Raise shipping").edit(CART, "shipping = 5", "shipping = 7");
    let mut codex = scene.home.live_codex(shop.path(), "Start afresh");
    assert!(codex.shell("git reset --hard").stopped);
    codex.shell("git reset --hard");
    assert!(shop.read(CART).contains("shipping = 5"));

    let window = scene.open(&["--open"]);
    window.click("Restore snapshot");
    window.sees("Comes back");
    window.click("Restore");
    until("the line is back", || shop.read(CART).contains("shipping = 7"));
}
