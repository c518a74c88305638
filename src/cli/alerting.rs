//! The alerts of `watch`: keeps each run's status and newest verdict current, and shows them to its lookout.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::SystemTime;

use crate::core::alerts::{Alert, Lookout, Moves};
use crate::core::catalog::Change;
use crate::core::check::Depth;
use crate::core::error::guard;
use crate::core::job::Job;
use crate::core::run::Run;
use crate::workspace::curves::Curves;
use crate::workspace::verdicts::{Pointers, Verdicts, Which};
use crate::workspace::{Answered, CheckpointId, Query, RunId, Wake, Workspace};

enum Input {
    Change(Change),
    Stale,
}

/// The way to its thread, which lasts as long as the command.
pub struct Alerting(Sender<Input>);

impl Alerting {
    pub fn start(workspace: Workspace, tell: impl Fn(Alert) + Send + 'static) -> Self {
        let (sender, inputs) = channel();
        let for_wake = sender.clone();
        let asker = Asker {
            scans: start_scanner(workspace.clone()),
            workspace,
            wake: Arc::new(move || drop(for_wake.send(Input::Stale))),
        };
        let started = SystemTime::now();
        std::thread::spawn(move || keep_looking(&inputs, started, &asker, &tell));
        Self(sender)
    }

    pub fn note(&self, change: Change) {
        self.0.send(Input::Change(change)).ok();
    }
}

/// Reading weights takes long, and a crash must not wait for it. A scan makes the quick verdict stale, and settles it.
fn start_scanner(workspace: Workspace) -> Sender<Verdicts> {
    let (scans, wanted) = channel::<Verdicts>();
    std::thread::spawn(move || {
        for query in wanted {
            let job = Job::default();
            guard(|| workspace.across_breaks(query.run.path(), &job, || workspace.ask(&query, &job))).ok();
        }
    });
    scans
}

fn keep_looking(inputs: &Receiver<Input>, started: SystemTime, asker: &Asker, tell: &dyn Fn(Alert)) {
    let mut runs = BTreeMap::<PathBuf, Watched>::new();
    let mut followed_since = None;
    let mut moves = Moves::default();
    while let Ok(first) = inputs.recv() {
        for input in std::iter::once(first).chain(inputs.try_iter()) {
            match input {
                Input::Change(Change::Found(run)) => {
                    moves.note(&run);
                    if let Some(watched) = runs.get_mut(&run.path) {
                        watched.run = run;
                    } else {
                        let since = followed_since.filter(|_| !moves.has_moved(&run));
                        runs.insert(run.path.clone(), Watched::new(run, since));
                    }
                }
                Input::Change(Change::Removed(path)) => {
                    runs.remove(&path);
                }
                Input::Change(Change::Searched) => followed_since = Some(started),
                Input::Stale => {}
            }
        }
        for watched in runs.values_mut() {
            // A panic over one run's files is in the log, and costs that run alone.
            for alert in guard(|| watched.look(asker)).unwrap_or_default() {
                tell(alert);
            }
        }
    }
}

struct Asker {
    workspace: Workspace,
    wake: Wake,
    scans: Sender<Verdicts>,
}

impl Asker {
    /// Asks again if the answer is missing or stale.
    fn renew<'a, Q: Query>(&self, query: &Q, latest: &'a mut Option<Answered<Q::Answer>>) -> &'a Answered<Q::Answer> {
        if latest.as_ref().is_some_and(|answered| answered.freshness.is_stale()) {
            *latest = None;
        }
        latest.get_or_insert_with(|| self.workspace.ask_and_watch(query, &Job::default(), self.wake.clone()))
    }
}

struct Watched {
    run: Arc<Run>,
    lookout: Lookout,
    progress: Option<Answered<<Curves as Query>::Answer>>,
    report: Option<Answered<<Verdicts as Query>::Answer>>,
}

impl Watched {
    fn new(run: Arc<Run>, followed_since: Option<SystemTime>) -> Self {
        Self { lookout: Lookout::new(&run, followed_since, SystemTime::now()), run, progress: None, report: None }
    }

    fn look(&mut self, asker: &Asker) -> Vec<Alert> {
        let id = RunId::of(&self.run);
        let verdicts = |which, depth| Verdicts { run: id.clone(), which, depth, pointers: Pointers::default() };
        let progress = asker.renew(&Curves { run: id.clone(), logs: Vec::new() }, &mut self.progress);
        let report = asker.renew(&verdicts(Which::Newest, Depth::Headers), &mut self.report);
        for freshness in [&progress.freshness, &report.freshness] {
            freshness.set_shown(false);
        }
        let status = progress.outcome.as_ref().ok().map(|progress| &progress.status);
        let report = if report.freshness.is_stale() { None } else { report.outcome.as_ref().ok() };
        let alerts = self.lookout.look(&self.run, status, report);
        if let Some(saved) = self.lookout.take_checkpoint_to_scan(&self.run) {
            asker.scans.send(verdicts(Which::One(CheckpointId::of(saved)), Depth::Values)).ok();
        }
        alerts
    }
}
