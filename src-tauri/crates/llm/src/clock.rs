//! The passing of time as an argument, since a run lasts for hours and waits for most of them.

use std::time::Duration;

use jiff::Timestamp;

pub trait Clock {
    fn now(&self) -> Timestamp;

    fn sleep(&self, length: Duration);
}

pub struct SystemClock;

impl Clock for SystemClock {
    fn now(&self) -> Timestamp {
        Timestamp::now()
    }

    fn sleep(&self, length: Duration) {
        std::thread::sleep(length);
    }
}

/// The moment at which a run must end.
#[derive(Clone, Copy)]
pub(crate) struct Deadline<'clock> {
    pub clock: &'clock dyn Clock,
    pub at: Timestamp,
}

impl Deadline<'_> {
    pub fn left(&self) -> Duration {
        self.at.duration_since(self.clock.now()).try_into().unwrap_or_default()
    }

    /// Waits, unless that would pass the deadline.
    pub fn wait(&self, length: Duration) -> Result<(), crate::Stop> {
        if length >= self.left() {
            return Err(crate::Stop::Minutes);
        }
        self.clock.sleep(length);
        Ok(())
    }
}
