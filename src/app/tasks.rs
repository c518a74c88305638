//! Work off the drawing thread. A task that is replaced or dropped is cancelled, so no stale result arrives.

use std::cell::{Cell, RefCell};
use std::hash::{BuildHasher, Hash};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, TryRecvError, channel};
use std::time::Instant;

use crate::core::error::{Cause, Error, Result, guard};
use crate::core::job::Job;
use crate::core::priority;
pub use crate::workspace::Wake;
use crate::workspace::Workspace;

/// What the status bar says of a job: a message's key, and the `name` in it.
#[derive(Clone)]
pub struct Label(pub &'static str, pub String);

#[derive(Clone)]
pub struct Running {
    pub job: Job,
    pub label: Label,
    pub since: Instant,
    token: std::sync::Weak<()>,
}

/// What starting background work needs, and the list of the work that is running.
pub struct Jobs {
    pub workspace: Workspace,
    /// Asks the window for a frame, from any thread.
    pub wake: Wake,
    running: RefCell<Vec<Running>>,
    /// Rises when the user asks to try again.
    attempt: Cell<u64>,
}

/// A job that the status bar shows until this is dropped, which also cancels it.
pub struct JobGuard {
    pub job: Job,
    token: Option<Arc<()>>,
}

impl Drop for JobGuard {
    fn drop(&mut self) {
        self.job.cancel();
    }
}

impl Jobs {
    pub fn new(workspace: Workspace, wake: Wake) -> Self {
        Self { workspace, wake, running: RefCell::default(), attempt: Cell::new(0) }
    }

    pub fn list(&self, label: Label) -> JobGuard {
        let job = Job::default();
        let token = Arc::new(());
        self.running.borrow_mut().push(Running {
            job: job.clone(),
            label,
            since: Instant::now(),
            token: Arc::downgrade(&token),
        });
        JobGuard { job, token: Some(token) }
    }

    pub fn running(&self) -> Vec<Running> {
        self.running.borrow_mut().retain(|running| running.token.strong_count() > 0 && !running.job.is_cancelled());
        self.running.borrow().clone()
    }

    pub fn attempt(&self) -> u64 {
        self.attempt.get()
    }

    pub fn retry_failed(&self) {
        self.attempt.set(self.attempt.get() + 1);
    }
}

/// Work on a thread of its own. Dropping it cancels the work.
pub struct Task<T> {
    listed: JobGuard,
    result: Receiver<Result<T>>,
}

impl<T: Send + 'static> Task<T> {
    pub fn start(jobs: &Jobs, label: Label, work: impl FnOnce(&Job) -> Result<T> + Send + 'static) -> Self {
        let mut listed = jobs.list(label);
        let wake = jobs.wake.clone();
        // Held by the thread, so that finished work leaves the status bar even if its page is not on show.
        let token = listed.token.take();
        let job = listed.job.clone();
        let (sender, result) = channel();
        let run = move || {
            priority::give_way_in_bulk_reading();
            sender.send(guard(|| work(&job)).unwrap_or_else(|detail| Err(Cause::Internal { detail }.into()))).ok();
            drop(token);
            wake();
        };
        // A thread that cannot start drops its sender, which `poll` reports.
        std::thread::Builder::new().spawn(run).ok();
        Self { listed, result }
    }

    pub fn job(&self) -> &Job {
        &self.listed.job
    }

    /// The result, once. Cancel shows at once, even where the work cannot stop.
    pub fn poll(&self) -> Option<Result<T>> {
        match self.result.try_recv() {
            _ if self.listed.job.is_cancelled() => Some(Err(Cause::Cancelled.into())),
            Ok(result) => Some(result),
            Err(TryRecvError::Empty) => None,
            Err(TryRecvError::Disconnected) => Some(Err(Cause::Internal { detail: "thread".into() }.into())),
        }
    }
}

/// Takes the finished tasks out of `tasks`, and gives their results.
pub fn finished<T: Send + 'static>(tasks: &mut Vec<Task<T>>) -> Vec<Result<T>> {
    let mut results = Vec::new();
    tasks.retain(|task| task.poll().map(|result| results.push(result)).is_none());
    results
}

/// A value that is worked out in the background from what is in memory. What comes from files is `Asked` instead.
pub struct Derived<T> {
    subject: Option<u64>,
    version: Option<u64>,
    attempt: u64,
    task: Option<Task<T>>,
    outcome: Option<Result<T>>,
}

impl<T> Default for Derived<T> {
    fn default() -> Self {
        Self { subject: None, version: None, attempt: 0, task: None, outcome: None }
    }
}

pub fn fingerprint(value: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}

impl<T: Send + 'static> Derived<T> {
    /// Keeps the value current. Another `subject` clears it; for another `version` it stays until the new one is there.
    pub fn keep<W>(&mut self, jobs: &Jobs, subject: impl Hash, version: impl Hash, plan: impl FnOnce() -> (Label, W))
    where
        W: FnOnce(&Job) -> Result<T> + Send + 'static,
    {
        let subject = Some(fingerprint(subject));
        let version = Some(fingerprint(version));
        if self.subject != subject {
            *self = Self { subject, ..Self::default() };
        }
        self.poll();
        let retried = self.attempt != jobs.attempt.get() && self.error().is_some();
        self.attempt = jobs.attempt.get();
        // One version at a time: fast typing or a growing file must neither pile up threads nor starve the view.
        if (self.version != version || retried) && self.task.is_none() {
            let (label, work) = plan();
            self.outcome.take_if(|outcome| outcome.is_err());
            self.version = version;
            self.task = Some(Task::start(jobs, label, work));
        }
    }

    fn poll(&mut self) {
        if let Some(outcome) = self.task.as_ref().and_then(Task::poll) {
            self.task = None;
            self.outcome = Some(outcome);
        }
    }

    pub fn outcome(&self) -> Option<&Result<T>> {
        self.outcome.as_ref()
    }

    pub fn value(&self) -> Option<&T> {
        self.outcome.as_ref()?.as_ref().ok()
    }

    pub fn error(&self) -> Option<&Error> {
        self.outcome.as_ref()?.as_ref().err()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn settle(derived: &mut Derived<u32>, jobs: &Jobs, subject: u32, work: fn(u32) -> u32) {
        loop {
            derived.keep(jobs, subject, (), || (Label("", String::new()), move |_: &Job| Ok(work(subject))));
            if derived.task.is_none() {
                return;
            }
            std::thread::yield_now();
        }
    }

    #[test]
    fn a_stale_result_is_dropped_and_a_panic_becomes_an_error() {
        let folder = tempfile::tempdir().unwrap();
        let workspace = Workspace::new(crate::core::places::Places::under(folder.path()));
        let jobs = Jobs::new(workspace, Arc::new(|| {}));
        let mut derived = Derived::default();
        derived.keep(&jobs, 1, (), || (Label("", String::new()), |_: &Job| Ok(1)));
        settle(&mut derived, &jobs, 2, |subject| subject * 10);
        assert_eq!(derived.value(), Some(&20));
        settle(&mut derived, &jobs, 3, |_| panic!("broken"));
        assert_eq!(derived.error().unwrap().cause, Cause::Internal { detail: "broken".into() });
    }
}
