//! A throwaway Linux desktop for the real app: an X server, a session bus, a window manager and a panel with a tray.
//!
//! Invariant: nothing started here can reach this machine's own display or bus, and all of it ends with the [`Desktop`].

mod tray;
mod webdriver;

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process_group};
use tempfile::TempDir;

pub use self::tray::Tray;
pub use self::webdriver::{Key, Window};
use crate::home::sealed;
use crate::{Home, Ran};

/// Each program that a desktop needs, with its Debian package.
const PROGRAMS: [(&str, &str); 8] = [
    ("Xvfb", "xvfb"),
    ("dbus-daemon", "dbus"),
    ("dbus-monitor", "dbus"),
    ("gdbus", "libglib2.0-bin"),
    ("openbox", "openbox"),
    ("xfce4-panel", "xfce4-panel"),
    ("xdotool", "xdotool"),
    ("WebKitWebDriver", "webkit2gtk-driver"),
];

/// Long enough for a debug build on a busy machine.
const PATIENCE: Duration = Duration::from_secs(90);

pub struct Desktop {
    /// In the order of stopping: what was started last comes first.
    services: Vec<Service>,
    variables: Vec<(&'static str, String)>,
    folder: TempDir,
}

impl Desktop {
    /// Gives `None`, after [`crate::skip`], on a machine that lacks one of the programs.
    pub fn start() -> Option<Self> {
        if let Some((program, package)) = PROGRAMS.iter().find(|(program, _)| which::which(program).is_err()) {
            crate::skip(&format!("{program} is missing (Debian package {package})"));
            return None;
        }
        let folder = TempDir::with_prefix("recall-desktop-").unwrap();
        let run = folder.path().display().to_string();
        let variables = vec![
            ("DBUS_SYSTEM_BUS_ADDRESS", format!("unix:path={run}/no-system-bus")),
            ("GDK_BACKEND", "x11".into()),
            ("GIO_USE_VFS", "local".into()),
            ("NO_AT_BRIDGE", "1".into()),
            // There is no graphics card, and emulating one costs more than painting directly.
            ("WEBKIT_DISABLE_COMPOSITING_MODE", "1".into()),
            ("XDG_RUNTIME_DIR", run.clone()),
        ];
        let mut desktop = Self { services: Vec::new(), variables, folder };

        // Only the abstract socket is opened. In a network namespace, the file would replace that of a display outside.
        let screen = ["-displayfd", "1", "-screen", "0", "1440x900x24", "-noreset", "-nolisten", "unix"];
        let display = desktop.first_line_of("Xvfb", &screen);
        desktop.variables.push(("DISPLAY", format!(":{display}")));
        let address = format!("--address=unix:path={run}/bus");
        let bus = desktop.first_line_of("dbus-daemon", &["--session", "--nofork", "--print-address", &address]);
        desktop.variables.push(("DBUS_SESSION_BUS_ADDRESS", bus));

        let settings = desktop.path(".config/xfce4/xfconf/xfce-perchannel-xml");
        fs::create_dir_all(&settings).unwrap();
        fs::write(settings.join("xfce4-panel.xml"), include_str!("panel.xml")).unwrap();
        desktop.serve("dbus-monitor", &["--session", "interface='org.freedesktop.Notifications',member='Notify'"]);
        desktop.serve("openbox", &["--sm-disable"]);
        desktop.serve("xfce4-panel", &["--sm-client-disable"]);
        desktop.run("gdbus", &["wait", "--session", "--timeout", "90", tray::WATCHER]).ok();
        Some(desktop)
    }

    /// Programs started from now on see a dark system theme.
    #[must_use]
    pub fn dark(mut self) -> Self {
        self.variables.push(("GTK_THEME", "Adwaita:dark".into()));
        self
    }

    /// Programs started from now on have this `LANG`.
    #[must_use]
    pub fn in_locale(mut self, locale: &str) -> Self {
        self.variables.push(("LANG", locale.into()));
        self
    }

    /// A program, set to run in `home` and on this desktop.
    pub fn command(&self, home: &Home, program: impl AsRef<OsStr>) -> Command {
        let mut command = home.command(program);
        command.envs(self.variables.iter().cloned());
        command
    }

    /// Presses keys as a keyboard would, whichever window has the focus: `ctrl+alt+space`.
    pub fn press(&self, keys: &str) {
        self.run("xdotool", &["key", keys]).ok();
    }

    /// Whether a window with exactly this title is on the screen.
    pub fn shows(&self, title: &str) -> bool {
        self.run("xdotool", &["search", "--onlyvisible", "--name", &format!("^{title}$")]).code == Some(0)
    }

    /// The strings of each desktop notification sent so far.
    pub fn notifications(&self) -> Vec<String> {
        let log = fs::read_to_string(self.path("dbus-monitor.log")).unwrap();
        log.split("member=Notify").skip(1).map(str::to_owned).collect()
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// The desktop's own programs have a home apart, so that the home under test holds only what Recall wrote.
    fn own_command(&self, program: &str, arguments: &[&str]) -> Command {
        let mut command = sealed(program, self.folder.path());
        command.envs(self.variables.iter().cloned()).args(arguments);
        command
    }

    fn run(&self, program: &str, arguments: &[&str]) -> Ran {
        // In a locale that is not installed, gdbus would print question marks.
        Ran::of(self.own_command(program, arguments).env("LC_ALL", "C.UTF-8"), b"")
    }

    fn serve(&mut self, program: &str, arguments: &[&str]) {
        let log = File::create(self.path(&format!("{program}.log"))).unwrap();
        let service = Service::start(self.own_command(program, arguments).stdout(log).stderr(Stdio::null()));
        self.services.insert(0, service);
    }

    fn first_line_of(&mut self, program: &str, arguments: &[&str]) -> String {
        let mut command = self.own_command(program, arguments);
        let mut service = Service::start(command.stdout(Stdio::piped()).stderr(Stdio::null()));
        let mut line = String::new();
        BufReader::new(service.0.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        assert!(!line.is_empty(), "{program} did not start");
        self.services.insert(0, service);
        line.trim().to_owned()
    }
}

/// A program that is ended, with all that it started, when this is dropped.
pub struct Service(Child);

impl Service {
    pub fn start(command: &mut Command) -> Self {
        Self(command.stdin(Stdio::null()).process_group(0).spawn().unwrap())
    }

    pub fn id(&self) -> u32 {
        self.0.id()
    }

    pub fn has_ended(&mut self) -> bool {
        self.0.try_wait().unwrap().is_some()
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        let group = Pid::from_child(&self.0);
        // Asked first, so that the X server removes its socket. A group that is gone already is no error.
        kill_process_group(group, Signal::TERM).ok();
        let asked = Instant::now();
        while !self.has_ended() && asked.elapsed() < Duration::from_secs(5) {
            std::thread::sleep(Duration::from_millis(20));
        }
        kill_process_group(group, Signal::KILL).ok();
        self.0.wait().ok();
    }
}

/// Tries until `attempt` succeeds. If it never does, the test fails with its last complaint.
#[track_caller]
pub fn eventually<T>(mut attempt: impl FnMut() -> Result<T, String>) -> T {
    let started = Instant::now();
    loop {
        match attempt() {
            Ok(value) => return value,
            Err(complaint) => assert!(started.elapsed() < PATIENCE, "{complaint}"),
        }
        std::thread::sleep(Duration::from_millis(100));
    }
}

/// Waits for `holds`, and fails the test with `what` if it never does.
#[track_caller]
pub fn until(what: &str, mut holds: impl FnMut() -> bool) {
    eventually(|| holds().then_some(()).ok_or_else(|| format!("waited in vain until {what}")));
}
