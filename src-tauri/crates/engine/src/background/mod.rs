//! The engine: the one process that watches the agents' folders and runs the periodic jobs.
//!
//! A file lock elects it. Any other process that starts an engine stands by, still hears of [`changes`], and takes
//! over within a second when the elected one ends.
//!
//! Invariant: while nothing changes, no chat is read.

mod changes;
mod jobs;
mod watcher;

use std::fs::File;
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};
use jiff::Timestamp;
use recall_core::{Context, Result};
use recall_store::private;
use serde::Serialize;
use ts_rs::TS;

pub use self::changes::Topic;
use self::watcher::{Inbox, Watcher};
use crate::Api;
use crate::indexing::{IndexProgress, IndexingLock, Scope};

/// How often the engine asks for the lock, and looks for folders that have appeared.
const HEARTBEAT: Duration = Duration::from_secs(1);

/// An agent writes a turn in several steps, and each run leaves a chunk, so a run waits this long for the rest.
const SETTLING: Duration = Duration::from_millis(400);
const POLLING: Duration = Duration::from_secs(15);
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum EngineRole {
    Starting,
    /// Another process is the engine.
    StandingBy,
    Watching,
    /// The system cannot watch all the folders, so they are scanned every few seconds.
    Polling,
}

/// Dropping it stops the engine.
pub struct Engine {
    shared: Arc<Shared>,
    /// Its threads stop when this is dropped.
    running: Option<Sender<()>>,
    threads: Vec<JoinHandle<()>>,
}

struct Shared {
    api: Api,
    role: Mutex<EngineRole>,
    inbox: Arc<Inbox>,
    stopped: Receiver<()>,
}

impl Api {
    /// Starts the engine in threads of its own. `changed` hears whatever changes, by this process or another.
    pub fn start_engine(&self, changed: impl Fn(Topic) + Send + 'static) -> Result<Engine> {
        let election = private::open(&self.places.engine_lock())?;
        let (running, stopped) = crossbeam_channel::bounded(0);
        let role = Mutex::new(EngineRole::Starting);
        let shared = Arc::new(Shared { api: self.clone(), role, inbox: Arc::default(), stopped });
        let threads = vec![
            spawn("changes", &shared, move |shared| changes::report(shared, changed))?,
            spawn("engine", &shared, move |shared| serve(shared, election))?,
        ];
        Ok(Engine { shared, running: Some(running), threads })
    }
}

impl Engine {
    pub fn role(&self) -> EngineRole {
        self.shared.role()
    }

    /// How far a long run is, whichever process is at it.
    pub fn progress(&self) -> Option<IndexProgress> {
        self.shared.api.index_progress()
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        self.running = None;
        for thread in self.threads.drain(..) {
            // A thread that panicked has said so already.
            let _ = thread.join();
        }
    }
}

impl Shared {
    fn role(&self) -> EngineRole {
        *self.role.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn set_role(&self, role: EngineRole) {
        *self.role.lock().unwrap_or_else(PoisonError::into_inner) = role;
    }

    /// Waits, and says whether the engine is still running.
    fn pause(&self, length: Duration) -> bool {
        self.stopped.recv_timeout(length) == Err(RecvTimeoutError::Timeout)
    }

    /// Brings the stores up to date with `scope`, after waiting for any command that is doing the same.
    fn index(&self, scope: &Scope) -> Result<()> {
        while self.pause(Duration::ZERO) {
            if let Some(lock) = IndexingLock::within(self.api.places(), SETTLING)? {
                let mut observer =
                    |_| if self.pause(Duration::ZERO) { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
                return self.api.run(&lock, scope, Timestamp::now(), &mut observer).map(drop);
            }
        }
        Ok(())
    }
}

fn spawn(name: &str, shared: &Arc<Shared>, work: impl FnOnce(&Arc<Shared>) + Send + 'static) -> Result<JoinHandle<()>> {
    let shared = Arc::clone(shared);
    thread::Builder::new().name(name.to_owned()).spawn(move || work(&shared)).context("cannot start the engine")
}

fn serve(shared: &Arc<Shared>, election: File) {
    while election.try_lock().is_err() {
        shared.set_role(EngineRole::StandingBy);
        if !shared.pause(HEARTBEAT) {
            return;
        }
    }
    let election = Arc::new(election);
    let mut watcher = Watcher::start(&shared.api, &shared.inbox);
    let mut next_scan = Some(Instant::now());
    let mut has_jobs = false;
    loop {
        let (mut scan, paths) = shared.inbox.take();
        scan |= watcher.refresh(scan) || next_scan.is_some_and(|due| due <= Instant::now());
        shared.set_role(if watcher.is_complete() { EngineRole::Watching } else { EngineRole::Polling });

        let scope = match scan {
            true => Ok(Some(Scope::Everything { retry: false })),
            false => paths
                .map_or(Ok(None), |paths| shared.api.scope_of_changes(watcher.sources_among(paths), Timestamp::now())),
        };
        match scope.and_then(|scope| scope.map_or(Ok(()), |scope| shared.index(&scope))) {
            Ok(()) if scan => next_scan = (!watcher.is_complete()).then(|| Instant::now() + POLLING),
            Err(error) if shared.pause(Duration::ZERO) => {
                tracing::warn!("{error}");
                next_scan = Some(Instant::now() + PAUSE_AFTER_FAILURE);
            }
            _ => {}
        }
        if !has_jobs {
            // Quitting does not wait for a long job, so the job keeps the election until it ends.
            let election = Arc::clone(&election);
            has_jobs = spawn("jobs", shared, move |shared| jobs::run(shared, &election)).is_ok();
        }

        let is_running = crossbeam_channel::select! {
            recv(shared.inbox.bell()) -> _ => shared.pause(SETTLING),
            recv(shared.stopped) -> _ => false,
            default(HEARTBEAT) => true,
        };
        if !is_running {
            return;
        }
    }
}
