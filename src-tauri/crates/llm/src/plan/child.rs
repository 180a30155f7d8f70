//! Runs another program to its end or to a deadline.
//!
//! Invariant: on Unix, the program and all that it starts end with this process, even if that is killed.

use std::io::{self, Read, Seek, Write};
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

pub struct Ended {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

/// `None` means that the program took longer than `patience`, and was killed.
pub fn run(command: &mut Command, input: &str, patience: Duration) -> io::Result<Option<Ended>> {
    // Files with no name cannot fill up as a pipe does, and nothing of them is left after a crash.
    let [mut stdin, mut stdout, mut stderr] = [tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?];
    stdin.write_all(input.as_bytes())?;
    stdin.rewind()?;
    command.stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
    #[cfg(unix)]
    let _tether = tether(command)?;
    let (mut child, started) = (Running(command.spawn()?), Instant::now());
    let status = loop {
        match child.0.try_wait()? {
            Some(status) => break status,
            None if started.elapsed() > patience => return Ok(None),
            None => std::thread::sleep(Duration::from_millis(25)),
        }
    };
    let text = |file: &mut std::fs::File| -> io::Result<String> {
        let mut bytes = Vec::new();
        file.rewind()?;
        file.read_to_end(&mut bytes)?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    };
    Ok(Some(Ended { status, stdout: text(&mut stdout)?, stderr: text(&mut stderr)? }))
}

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        // It may have ended already.
        let _ = (self.0.kill(), self.0.wait());
    }
}

/// A shell that leads the command's process group, and kills that group once our end of its input closes.
#[cfg(unix)]
struct Tether(Child);

#[cfg(unix)]
impl Drop for Tether {
    fn drop(&mut self) {
        // Waiting closes the shell's input first.
        let _ = self.0.wait();
    }
}

#[cfg(unix)]
fn tether(command: &mut Command) -> io::Result<Tether> {
    use std::os::unix::process::CommandExt;
    use std::process::Stdio;

    let mut shell = recall_core::child::command("/bin/sh");
    shell.args(["-c", "read -r line; kill -s KILL 0"]).env_clear().process_group(0);
    let shell = shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    command.process_group(shell.id().cast_signed());
    Ok(Tether(shell))
}
