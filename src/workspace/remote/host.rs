//! One host as its callers see it: whether it is there, and which replies are awaited from it.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::login::Prompt;
use super::{Outage, Setup};
use crate::core::error::{Cause, Error, Result};
use crate::core::job::Job;
use crate::workspace::wire::{CallId, Reply, Request, Work};
use crate::workspace::{Wake, locked};

/// A job has no way to tell of its cancelling, so whoever waits looks this often.
const LOOK_FOR_CANCEL: Duration = Duration::from_millis(100);

pub(super) struct Host {
    pub name: String,
    pub setup: Arc<Setup>,
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
enum Phase {
    /// Nothing is connected, and no thread tries.
    #[default]
    Idle,
    /// Callers wait for the result.
    Connecting,
    Online(Sender<Request>),
    /// Callers fail at once, while further attempts are made.
    Offline,
}

#[derive(Default)]
struct State {
    phase: Phase,
    outage: Option<Outage>,
    prompt: Option<Arc<Prompt>>,
    next_id: CallId,
    callers: HashMap<CallId, Sender<Reply>>,
    watches: HashMap<CallId, Watch>,
    /// Callers that wait for the connection.
    waiting: usize,
    /// Followed folders that have not been searched again since the line dropped. Until they are, the new server
    /// does not know their runs.
    catching_up: usize,
    is_closed: bool,
}

struct Watch {
    is_stale: Arc<AtomicBool>,
    wake: Wake,
}

impl Watch {
    fn end(self) {
        self.is_stale.store(true, Ordering::Release);
        (self.wake)();
    }
}

impl Host {
    pub fn new(name: &str, setup: Arc<Setup>) -> Arc<Self> {
        Arc::new(Self { name: name.to_owned(), setup, state: Mutex::default(), changed: Condvar::new() })
    }

    fn state(&self) -> MutexGuard<'_, State> {
        locked(&self.state)
    }

    fn wait<'a>(&self, state: MutexGuard<'a, State>) -> MutexGuard<'a, State> {
        self.changed.wait_timeout(state, LOOK_FOR_CANCEL).unwrap_or_else(PoisonError::into_inner).0
    }

    /// If nothing is connected, `connect` is started on a thread of its own.
    pub fn call(self: Arc<Self>, work: Work, wake: Option<Wake>, job: &Job, connect: fn(&Arc<Self>)) -> Call {
        let mut state = self.state();
        if matches!(state.phase, Phase::Idle) {
            state.phase = Phase::Connecting;
            state.outage = None;
            let host = self.clone();
            std::thread::spawn(move || connect(&host));
        }
        let needs_runs = matches!(work, Work::Ask { .. });
        state.waiting += 1;
        while !job.is_cancelled() {
            match state.phase {
                Phase::Connecting => state = self.wait(state),
                Phase::Online(_) if needs_runs && state.catching_up > 0 => state = self.wait(state),
                _ => break,
            }
        }
        state.waiting -= 1;

        state.next_id += 1;
        let id = state.next_id;
        let is_stale = Arc::new(AtomicBool::new(false));
        if let Some(wake) = wake {
            state.watches.insert(id, Watch { is_stale: is_stale.clone(), wake });
        }
        // Offline, the sender is dropped here, and so the call has failed.
        let (sender, replies) = channel();
        if let Phase::Online(requests) = &state.phase
            && !job.is_cancelled()
        {
            requests.send(Request::Start(id, work)).ok();
            state.callers.insert(id, sender);
        }
        drop(state);
        Call { host: self, id, replies: Mutex::new(replies), is_stale, is_shown: AtomicBool::new(true) }
    }

    pub fn send(&self, request: Request) {
        if let Phase::Online(requests) = &self.state().phase {
            requests.send(request).ok();
        }
    }

    pub fn deliver(&self, reply: Reply) {
        match reply {
            Reply::Beat => {}
            Reply::Stale(id) => {
                let watch = self.state().watches.remove(&id);
                if let Some(watch) = watch {
                    watch.end();
                }
            }
            Reply::Outcome(id, _) | Reply::Progress(id, _) | Reply::Change(id, _) => {
                if let Some(caller) = self.state().callers.get(&id) {
                    caller.send(reply).ok();
                }
            }
        }
    }

    /// What was answered before the line dropped may have changed meanwhile. It is stale before any run is found
    /// anew, so that no new save is taken to have an old verdict.
    pub fn go_online(&self, requests: Sender<Request>) {
        let mut state = self.state();
        let watches = std::mem::take(&mut state.watches);
        for watch in watches.values() {
            watch.is_stale.store(true, Ordering::Release);
        }
        state.phase = Phase::Online(requests);
        self.end_outage_if_caught_up(state);
        for watch in watches.into_values() {
            watch.end();
        }
    }

    fn end_outage_if_caught_up(&self, mut state: MutexGuard<'_, State>) {
        if matches!(state.phase, Phase::Online(_)) && state.catching_up == 0 {
            state.outage = None;
        }
        drop(state);
        self.changed.notify_all();
        self.setup.wake();
    }

    pub fn go_offline(&self, outage: Outage) {
        let mut state = self.state();
        state.phase = Phase::Offline;
        state.outage = Some(outage);
        state.callers.clear();
        drop(state);
        self.changed.notify_all();
        self.setup.wake();
    }

    /// False if nothing waits for the host any more. Without a `pause`, only the user starts another attempt.
    pub fn wait_for_next_attempt(&self, pause: Option<Duration>) -> bool {
        let began = Instant::now();
        // Whoever has just been cut off needs a moment to say that they wait.
        std::thread::sleep(LOOK_FOR_CANCEL);
        let mut state = self.state();
        loop {
            let is_wanted = state.waiting > 0 || state.catching_up > 0 || !state.watches.is_empty();
            if matches!(state.phase, Phase::Connecting) && !state.is_closed {
                return true;
            }
            if state.is_closed || !is_wanted {
                state.phase = Phase::Idle;
                drop(state);
                self.setup.wake();
                return false;
            }
            if pause.is_some_and(|pause| began.elapsed() >= pause) {
                return true;
            }
            state = self.wait(state);
        }
    }

    pub fn retry_now(&self) {
        let mut state = self.state();
        if matches!(state.phase, Phase::Offline) {
            state.phase = Phase::Connecting;
            self.changed.notify_all();
        }
    }

    pub fn wait_until_online(&self, job: &Job) -> Result<(), Cause> {
        let mut state = self.state();
        while matches!(state.phase, Phase::Connecting | Phase::Offline) {
            job.check_cancelled()?;
            state = self.wait(state);
        }
        Ok(())
    }

    pub fn outage(&self) -> Option<Outage> {
        let state = self.state();
        if matches!(state.phase, Phase::Idle) { None } else { state.outage.clone() }
    }

    pub fn prompt(&self) -> Option<Arc<Prompt>> {
        self.state().prompt.clone().filter(|prompt| prompt.is_open())
    }

    pub fn set_prompt(&self, prompt: Option<Arc<Prompt>>) {
        self.state().prompt = prompt;
        self.setup.wake();
    }

    pub fn close(&self) {
        self.state().is_closed = true;
    }

    pub fn is_closed(&self) -> bool {
        self.state().is_closed
    }

    fn failure(&self) -> Error {
        let cause = self.state().outage.as_ref().map(|outage| outage.cause.clone());
        cause.unwrap_or(Cause::HostOffline).at(&self.name)
    }
}

/// Holds queries back, and keeps the attempts to connect going, until it is dropped.
pub(super) struct CatchingUp(Arc<Host>);

impl CatchingUp {
    pub fn begin(host: &Arc<Host>) -> Self {
        host.state().catching_up += 1;
        Self(host.clone())
    }
}

impl Drop for CatchingUp {
    fn drop(&mut self) {
        let mut state = self.0.state();
        state.catching_up -= 1;
        self.0.end_outage_if_caught_up(state);
    }
}

/// Work on a host. Dropping it cancels the work there, and ends the watch on its answer.
pub struct Call {
    host: Arc<Host>,
    id: CallId,
    replies: Mutex<Receiver<Reply>>,
    is_stale: Arc<AtomicBool>,
    is_shown: AtomicBool,
}

impl Call {
    /// Blocks until there is a reply, the job is cancelled, or the line drops.
    pub fn next_reply(&self, job: &Job) -> Result<Reply> {
        loop {
            job.check_cancelled()?;
            match locked(&self.replies).recv_timeout(LOOK_FOR_CANCEL) {
                Ok(reply) => return Ok(reply),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Err(self.host.failure()),
            }
        }
    }

    pub fn is_stale(&self) -> bool {
        self.is_stale.load(Ordering::Acquire)
    }

    pub fn set_shown(&self, is_shown: bool) {
        if self.is_shown.swap(is_shown, Ordering::Relaxed) != is_shown {
            self.host.send(Request::Shown(self.id, is_shown));
        }
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        let mut state = self.host.state();
        state.callers.remove(&self.id);
        state.watches.remove(&self.id);
        drop(state);
        self.host.send(Request::Release(self.id));
    }
}
