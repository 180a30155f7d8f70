//! `demo RECALL APP` opens the app on a throwaway home with a month of sample chats and a collision under way.
//!
//! Invariant: the samples are only transcripts, working files, hook calls and a scripted model's answers. Recall's own
//! code makes all that is shown.

mod history;
mod memory;
mod scene;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use recall_testkit::Home;

/// What the app needs of the real session to appear on its screen, in its language and time.
const SESSION: [&str; 14] = [
    "DBUS_SESSION_BUS_ADDRESS",
    "DISPLAY",
    "LANG",
    "LANGUAGE",
    "LC_ALL",
    "LC_MESSAGES",
    "RECALL_UI",
    "SYSTEMROOT",
    "TZ",
    "WAYLAND_DISPLAY",
    "XAUTHORITY",
    "XDG_CURRENT_DESKTOP",
    "XDG_RUNTIME_DIR",
    "XDG_SESSION_TYPE",
];

fn main() -> ExitCode {
    let programs: Result<Vec<PathBuf>, _> = std::env::args_os().skip(1).map(std::fs::canonicalize).collect();
    let Ok([recall, app]) = programs.as_deref() else {
        eprintln!("usage: demo RECALL APP, the paths of the built `recall` and `recall-app`");
        return ExitCode::from(2);
    };
    let home = Home::new(recall);
    let shop = home.repo("shop", scene::SHOP);
    let billing = home.repo("billing-api", scene::BILLING);
    history::write(&home, &shop);
    home.write(".agents/recall/config.toml", "[app]\nsetup_done = true\n");
    home.recall(&["install"]).ok();
    let _provider = memory::learn(&home);
    scene::play(&home, &shop, &billing);

    eprintln!("The demo lives in {}. Quit Recall from its tray menu to remove it.", home.path().display());
    let mut command = home.command(app);
    command.arg("--open").env_remove("TZ");
    if let Some(real_home) = std::env::var_os("HOME") {
        // Where X looks for its key when nothing says otherwise.
        command.env("XAUTHORITY", Path::new(&real_home).join(".Xauthority"));
    }
    command.envs(SESSION.iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
    if command.status().unwrap().success() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
