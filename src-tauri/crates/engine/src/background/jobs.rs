//! Work that the engine does now and then. Jobs run one after another, beside the indexing and never in its way.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use jiff::civil::Time;
use jiff::{SignedDuration, Timestamp, ZonedDateTime};
use recall_core::Result;
use recall_store::archive::Archive;

use super::Shared;
use crate::Api;

/// A job's name is stored with the time of its last run, so it does not change.
const JOBS: &[Job] = &[
    Job { name: "start-dream", cadence: Cadence::Every(SignedDuration::from_mins(5)), run: Api::start_nightly_dream },
    Job {
        name: "tidy-live",
        cadence: Cadence::Every(SignedDuration::from_hours(1)),
        run: |api, now| api.tidy_live(now.timestamp()),
    },
    Job {
        name: "follow-program",
        cadence: Cadence::Every(SignedDuration::from_mins(5)),
        run: |api, _| api.follow_program(),
    },
    Job {
        name: "autopilot",
        cadence: Cadence::Every(SignedDuration::from_mins(5)),
        run: |api, _| api.run_autopilot().map(drop),
    },
    Job { name: "digests", cadence: Cadence::Every(SignedDuration::from_mins(1)), run: Api::digest_in_background },
    Job { name: "expire-handoffs", cadence: Cadence::Nightly, run: |api, now| api.expire_handoffs(now.timestamp()) },
    Job { name: "sync", cadence: Cadence::Every(SignedDuration::from_mins(5)), run: Api::start_background_sync },
    Job { name: "check-archive", cadence: Cadence::Nightly, run: |api, now| api.check_chunks(now.timestamp()) },
    Job { name: "links", cadence: Cadence::Nightly, run: |api, _| api.build_links().map(drop) },
    Job {
        name: "embed",
        cadence: Cadence::Every(SignedDuration::from_mins(1)),
        run: |api, now| api.embed_in_background(now.timestamp()),
    },
];

const NIGHT: Time = Time::constant(3, 0, 0, 0);
const TICK: Duration = Duration::from_secs(30);

struct Job {
    name: &'static str,
    cadence: Cadence,
    run: fn(&Api, &ZonedDateTime) -> Result<()>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Cadence {
    /// At the engine's start, and then at this interval.
    Every(SignedDuration),
    /// Once a night, or as soon after as the engine runs.
    Nightly,
}

impl Cadence {
    fn is_due(self, last: Option<Timestamp>, now: &ZonedDateTime) -> bool {
        last.is_none_or(|last| match self {
            Self::Every(interval) => now.timestamp().duration_since(last).abs() >= interval,
            Self::Nightly => night_has_come(NIGHT, last, now),
        })
    }
}

/// Whether the local clock has passed `at` since `last`.
pub(crate) fn night_has_come(at: Time, last: Timestamp, now: &ZonedDateTime) -> bool {
    let night_of = |moment: Timestamp| {
        now.time_zone().to_datetime(moment).saturating_sub(at.duration_since(Time::midnight())).date()
    };
    night_of(last) != night_of(now.timestamp())
}

pub(super) fn run(shared: &Shared) {
    let mut last_runs = HashMap::new();
    loop {
        for job in JOBS.iter().take_while(|_| shared.is_running()) {
            // One job's panic must not end the others for as long as the engine runs.
            match catch_unwind(AssertUnwindSafe(|| run_if_due(&shared.api, job, &mut last_runs))) {
                Ok(Ok(())) => {}
                Ok(Err(error)) => tracing::warn!("the job {} failed: {error}", job.name),
                Err(_) => tracing::warn!("a fault in Recall stopped the job {}", job.name),
            }
        }
        if !shared.pause(TICK) {
            return;
        }
    }
}

/// A run counts from its start, so a job that fails or crashes the engine waits for its next turn.
fn run_if_due(api: &Api, job: &Job, last_runs: &mut HashMap<&'static str, Timestamp>) -> Result<()> {
    let now = ZonedDateTime::now();
    if !job.cadence.is_due(last_runs.get(job.name).copied(), &now) {
        return Ok(());
    }
    last_runs.insert(job.name, now.timestamp());
    if job.cadence == Cadence::Nightly {
        let archive = Archive::open(api.places())?;
        if !job.cadence.is_due(archive.last_run(job.name)?, &now) {
            return Ok(());
        }
        archive.set_last_run(job.name, now.timestamp())?;
        archive.commit()?;
    }
    (job.run)(api, &now)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_night_comes_once_by_the_local_clock_and_also_after_sleep() {
        let has_come = |last: &str, now: &str| {
            let (last, now) = (format!("{last}+01:00"), format!("{now}+01:00[+01:00]"));
            night_has_come(Time::constant(23, 30, 0, 0), last.parse().unwrap(), &now.parse().unwrap())
        };
        assert!(!has_come("2026-12-24T10:00", "2026-12-24T23:29"));
        assert!(has_come("2026-12-24T10:00", "2026-12-24T23:30"));
        assert!(has_come("2026-12-20T10:00", "2026-12-25T09:00"));
        assert!(!has_come("2026-12-24T23:30", "2026-12-25T23:00"));
    }
}
