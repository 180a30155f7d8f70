//! The terminals of macOS that AppleScript can steer.
//!
//! Invariant: the device and the text are arguments of a fixed script, and never part of it.

use recall_coordination::seat::Seat;
use recall_core::{Context, Result, child};

const ITERM: &str = r#"on run {device, line_}
    tell application id "com.googlecode.iterm2"
        repeat with window_ in windows
            repeat with tab_ in tabs of window_
                repeat with session_ in sessions of tab_
                    if tty of session_ is device then
                        if line_ is not "" then tell session_ to write text line_ newline no
                        select session_
                        select tab_
                        select window_
                        activate
                        return
                    end if
                end repeat
            end repeat
        end repeat
    end tell
    error "no tab is on " & device
end run"#;

/// Terminal's own `do script` always presses Enter, so the text goes in as keys, once the tab is known to be in front.
const TERMINAL: &str = r#"on run {device, line_}
    tell application id "com.apple.Terminal"
        repeat with window_ in windows
            if device is in (tty of tabs of window_) then
                set selected tab of window_ to first tab of window_ whose tty is device
                set miniaturized of window_ to false
                set index of window_ to 1
                exit repeat
            end if
        end repeat
        activate
        delay 0.3
        if not frontmost or tty of selected tab of front window is not device then error "no tab in front is on " & device
    end tell
    if line_ is not "" then tell application "System Events" to keystroke line_
end run"#;

#[derive(Clone, Copy)]
pub(super) enum MacTerminal {
    ITerm,
    Terminal,
}

impl MacTerminal {
    pub fn of(seat: &Seat) -> Option<Self> {
        match seat.terminal.as_deref().filter(|_| cfg!(target_os = "macos"))? {
            "iTerm.app" => Some(Self::ITerm),
            "Apple_Terminal" => Some(Self::Terminal),
            _ => None,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::ITerm => "iTerm2",
            Self::Terminal => "Terminal",
        }
    }

    pub fn raise(self, device: &str, text: Option<&str>) -> Result<()> {
        let script = match self {
            Self::ITerm => ITERM,
            Self::Terminal => TERMINAL,
        };
        let mut command = child::command("/usr/bin/osascript");
        super::output(command.args(["-e", script, "--", device, text.unwrap_or_default()]), "")
            .with_context(|| format!("cannot raise the tab in {}", self.name()))
            .hint("allow it under Automation and Accessibility in the Privacy & Security settings")
            .map(drop)
    }
}
