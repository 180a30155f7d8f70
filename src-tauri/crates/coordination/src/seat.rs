//! The terminal that a process sits at.

/// Where a process reads its keys.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Seat {
    /// Such as `/dev/pts/3`.
    pub device: String,
    /// What is typed there reaches this process, and not the shell or a program that it started.
    pub has_keyboard: bool,
    /// The socket of the tmux server that it was started in.
    pub tmux: Option<String>,
    /// The terminal's name for itself, such as `iTerm.app`.
    pub terminal: Option<String>,
}

/// `None` for a process that has no terminal, or cannot be looked at.
#[cfg(target_os = "linux")]
pub fn of(process: u32) -> Option<Seat> {
    use std::fs;

    let stat = fs::read_to_string(format!("/proc/{process}/stat")).ok()?;
    let fields: Vec<&str> = stat.rsplit_once(") ")?.1.split(' ').collect();
    let (group, front_group) = (fields.get(2)?, fields.get(5).filter(|group| **group != "-1")?);
    let streams = (0..3).filter_map(|stream| fs::read_link(format!("/proc/{process}/fd/{stream}")).ok());
    let mut devices = streams.map(|path| path.display().to_string());
    let device = devices.find(|path| path.starts_with("/dev/pts/") || path.starts_with("/dev/tty"))?;
    let variables = fs::read(format!("/proc/{process}/environ")).unwrap_or_default();
    Some(seat(device, group == front_group, String::from_utf8_lossy(&variables).split('\0')))
}

#[cfg(all(unix, not(target_os = "linux")))]
pub fn of(process: u32) -> Option<Seat> {
    let mut ps = recall_core::child::command("/bin/ps");
    ps.env_clear().args(["-Eww", "-o", "tty=,pgid=,tpgid=,command=", "-p", &process.to_string()]);
    let line = String::from_utf8_lossy(&ps.output().ok()?.stdout).into_owned();
    let mut words = line.split_whitespace();
    let device = format!("/dev/{}", words.next().filter(|name| !name.starts_with('?'))?);
    let has_keyboard = words.next()? == words.next()?;
    Some(seat(device, has_keyboard, words))
}

#[cfg(not(unix))]
pub fn of(_: u32) -> Option<Seat> {
    None
}

/// The socket in a value of `TMUX`, which goes on with the server's process id and the session's number.
pub fn tmux_socket(variable: &str) -> Option<&str> {
    variable.rsplitn(3, ',').nth(2)
}

#[cfg(unix)]
fn seat<'a>(device: String, has_keyboard: bool, variables: impl Iterator<Item = &'a str>) -> Seat {
    let variables: std::collections::HashMap<_, _> = variables.filter_map(|it| it.split_once('=')).collect();
    Seat {
        device,
        has_keyboard,
        tmux: variables.get("TMUX").and_then(|value| tmux_socket(value)).map(str::to_owned),
        terminal: variables.get("TERM_PROGRAM").map(|name| (*name).to_owned()),
    }
}
