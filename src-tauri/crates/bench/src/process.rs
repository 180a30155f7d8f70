//! What a process costs, as Linux and GNU `time` tell it.
//!
//! Invariant: a time covers the whole process, from its start to its exit, and nothing of ours.

use std::fs;
use std::io::{Seek, Write};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

pub struct Timed {
    pub time: Duration,
    pub stdout: String,
}

/// Runs `command` to its end, which must be a success.
pub fn timed(command: &mut Command, stdin: &[u8]) -> Result<Timed> {
    let mut input = tempfile::tempfile()?;
    input.write_all(stdin)?;
    input.rewind()?;
    command.stdin(input);
    let started = Instant::now();
    let output = command.output().with_context(|| format!("cannot start {}", command.get_program().display()))?;
    let time = started.elapsed();
    ensure!(output.status.success(), "{}: {}", output.status, String::from_utf8_lossy(&output.stderr));
    Ok(Timed { time, stdout: String::from_utf8_lossy(&output.stdout).into_owned() })
}

/// The memory that a running process has in RAM now.
pub fn resident_bytes(pid: u32) -> Result<u64> {
    let status = fs::read_to_string(format!("/proc/{pid}/status"))?;
    kibibytes(&status, "VmRSS").with_context(|| format!("process {pid} has ended"))
}

/// The same for a process group, such as an app with its web view. Shared pages count once for each process.
pub fn group_resident_bytes(group: u32) -> Result<u64> {
    let pids = fs::read_dir("/proc")?.filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
    let members = pids.filter(|&pid| stat_field(pid, 5).is_ok_and(|own| own == u64::from(group)));
    Ok(members.filter_map(|pid| resident_bytes(pid).ok()).sum())
}

/// The processor time of a running process and of the children that it has waited for.
pub fn processor_time(pid: u32) -> Result<Duration> {
    let hundredths: u64 = (14..=17).map(|field| stat_field(pid, field)).sum::<Result<_>>()?;
    Ok(Duration::from_millis(hundredths * 10))
}

/// The hardware, and how busy it is.
pub fn machine() -> Result<String> {
    let (processors, memory) = (fs::read_to_string("/proc/cpuinfo")?, fs::read_to_string("/proc/meminfo")?);
    let load = fs::read_to_string("/proc/loadavg")?;
    Ok(format!(
        "{} cores ({}), {:.0} GB of memory, load {}.",
        std::thread::available_parallelism()?,
        value_of(&processors, "model name").unwrap_or(std::env::consts::ARCH),
        kibibytes(&memory, "MemTotal").unwrap_or_default() as f64 / 1e9,
        load.split(' ').next().unwrap_or_default(),
    ))
}

/// A field of `/proc/PID/stat`, by its number in the manual. The second is a name, which may hold spaces.
fn stat_field(pid: u32, number: usize) -> Result<u64> {
    let stat = fs::read_to_string(format!("/proc/{pid}/stat"))?;
    let field = stat.rsplit_once(") ").and_then(|(_, rest)| rest.split(' ').nth(number - 3));
    Ok(field.context("a short stat file")?.parse()?)
}

fn value_of<'a>(table: &'a str, key: &str) -> Option<&'a str> {
    Some(table.lines().find_map(|line| line.strip_prefix(key))?.trim_start_matches([' ', '\t', ':']))
}

fn kibibytes(table: &str, key: &str) -> Option<u64> {
    Some(value_of(table, key)?.strip_suffix(" kB")?.parse::<u64>().ok()? * 1024)
}
