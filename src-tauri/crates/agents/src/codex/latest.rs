//! What only the end of a rollout tells: the plan's limits, and that a turn has failed.

use std::cmp::Reverse;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use bstr::ByteSlice;
use jiff::{SignedDuration, Timestamp};
use recall_core::gauge::Gauge;
use recall_core::{Environment, Root};

use super::reader::FORMAT;
use crate::reading::format::Format;
use crate::reading::{Reader, jsonl};
use crate::wire::Fields;

const TAIL: u64 = 256 << 10;
const LAST_ROW: u64 = 8 << 10;
/// With an API key no rollout has limits, and the search has to end.
const MOST_ROLLOUTS: usize = 12;
const LONGEST_WINDOW: SignedDuration = SignedDuration::from_hours(31 * 24);

/// The latest statement in any of the root's rollouts. Its windows may have reset since.
pub fn gauges(root: &Root, environment: &Environment, now: Timestamp) -> Vec<Gauge> {
    let holds = |path: &Path| (FORMAT.holds)(path).filter(|_| !jsonl::is_compressed(path));
    let mut rollouts = Format { holds, ..FORMAT }.sources(root, environment);
    rollouts.retain(|it| it.holds_messages && now.duration_since(it.modified) < LONGEST_WINDOW);
    rollouts.sort_by_key(|rollout| Reverse(rollout.modified));
    let (mut latest, seen_at) = (Vec::new(), |gauges: &[Gauge]| gauges.first().map(|gauge| gauge.seen_at));
    for rollout in rollouts.iter().take(MOST_ROLLOUTS) {
        if seen_at(&latest) > Some(rollout.modified.as_second()) {
            break;
        }
        let found = last_in(&rollout.path).unwrap_or_default();
        if seen_at(&found) > seen_at(&latest) {
            latest = found;
        }
    }
    latest
}

/// A turn that fails, as at the plan's limit, fires no hook.
pub(crate) fn has_ended_turn(rollout: &Path) -> bool {
    let is_end = |row: Fields<'_>| row.object("payload").text("type").is_some_and(|kind| kind == "task_complete");
    let is_end = |row: &[u8]| Fields::parse(&row.to_str_lossy()).is_ok_and(is_end);
    tail(rollout, LAST_ROW).is_some_and(|tail| tail.lines().next_back().is_some_and(is_end))
}

fn tail(rollout: &Path, bytes: u64) -> Option<Vec<u8>> {
    let (mut file, mut tail) = (File::open(rollout).ok()?, Vec::new());
    file.seek(SeekFrom::Start(file.metadata().ok()?.len().saturating_sub(bytes))).ok()?;
    file.read_to_end(&mut tail).ok()?;
    Some(tail)
}

fn last_in(rollout: &Path) -> Option<Vec<Gauge>> {
    let tail = tail(rollout, TAIL)?;
    tail.lines().rev().filter(|line| line.contains_str("\"used_percent\"")).find_map(|it| stated(&it.to_str_lossy()))
}

fn stated(line: &str) -> Option<Vec<Gauge>> {
    let row = Fields::parse(line).ok()?;
    let (seen_at, limits) =
        (row.get::<Timestamp>("timestamp")?.as_second(), row.object("payload").object("rate_limits"));
    let gauge = |key| {
        let window = limits.object(key);
        let in_older_rollouts = || Some(seen_at.saturating_add(window.get("resets_in_seconds")?));
        let resets_at = window.get("resets_at").or_else(in_older_rollouts)?;
        let (window_minutes, used_percent) = (window.get("window_minutes")?, window.get("used_percent")?);
        Some(Gauge { window_minutes, used_percent, resets_at, seen_at })
    };
    // Some models have an allowance of their own, under another id.
    let is_the_plans = limits.name("limit_id").is_none_or(|id| id == "codex");
    let gauges: Vec<_> = ["primary", "secondary"].into_iter().filter_map(gauge).collect();
    (is_the_plans && !gauges.is_empty()).then_some(gauges)
}
