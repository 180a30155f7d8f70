//! The real app on a real desktop, with the real engine and hooks behind it.
#![cfg(target_os = "linux")]

mod chats;
mod dialogs;
mod door;
mod fleet;
mod keyboard;
mod land;
mod languages;
mod limits;
mod lost_work;
mod memory;
mod now;
mod projects;
mod reader;
mod scrolling;
mod settings;
mod setup;
mod sync;
mod timeline;
mod tray;
mod wizard;

use std::path::Path;

use recall_testkit::desktop::{Desktop, Service, Window};
use recall_testkit::{Home, LiveChat, Repo};

const APP: &str = env!("CARGO_BIN_EXE_recall-app");
const CONFIG: &str = ".agents/recall/config.toml";
const CART: &str = "src/cart.py";

struct Scene {
    desktop: Desktop,
    home: Home,
}

impl Scene {
    /// A home in which Recall has never run. Gives `None` if the test has to be skipped.
    fn fresh() -> Option<Self> {
        let recall = Path::new(APP).with_file_name("recall");
        if !recall.exists() {
            recall_testkit::skip("`recall` is not built; run `cargo build -p recall-cli`");
            return None;
        }
        Some(Self { desktop: Desktop::start()?, home: Home::new(recall) })
    }

    /// A home whose owner has been through the wizard.
    fn new() -> Option<Self> {
        let scene = Self::fresh()?;
        scene.home.write(CONFIG, "[app]\nsetup_done = true\n");
        Some(scene)
    }

    fn open(&self, arguments: &[&str]) -> Window {
        self.desktop.open(&self.home, Path::new(APP), arguments)
    }

    fn start(&self) -> Service {
        Service::start(&mut self.desktop.command(&self.home, APP))
    }

    fn shop(&self) -> Repo {
        self.home.repo("shop", &[(CART, "shipping = 5\ntax = 20\ndiscount = 0\n")])
    }

    /// Claude Code and Codex change nearby lines of one file.
    fn collide(&self, shop: &Repo) -> (LiveChat<'_>, LiveChat<'_>) {
        let mut claude = self.home.live_claude(shop.path(), "Raise shipping");
        claude.edit(CART, "shipping = 5", "shipping = 7");
        let mut codex = self.home.live_codex(shop.path(), "Add a discount");
        assert!(codex.edit(CART, "discount = 0", "discount = 3").stopped);
        assert!(!codex.edit(CART, "discount = 0", "discount = 3").stopped);
        (claude, codex)
    }
}
