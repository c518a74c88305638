//! The metrics of the runs on show, followed by one thread.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};

use super::State;
use super::runs::Tab;
use super::settings::spelled;
use super::tasks::{Label, Listed, Wake, fingerprint};
use crate::core::catalog::{Logs, sources};
use crate::core::error::{Cause, guard};
use crate::core::job::Job;
use crate::core::metrics::{Located, Metrics, Reader};
use crate::core::places::Places;
use crate::core::run::Run;

const POLL: Duration = Duration::from_millis(500);
/// How often sources are looked for, and how often runs that are only in the table are read.
const LOOK_AROUND: Duration = Duration::from_secs(2);
const IN_THE_BACKGROUND: Duration = Duration::from_secs(10);

struct Wanted {
    run: Arc<Run>,
    attached: Vec<PathBuf>,
    is_plotted: bool,
}

enum News {
    Read(PathBuf, Arc<Metrics>),
    /// Every run of the request with this number has been read once.
    CaughtUp(u64),
}

pub struct Curves {
    by_run: HashMap<PathBuf, Arc<Metrics>>,
    requested: u64,
    first_reading: Option<Listed>,
    requests: Sender<(u64, Vec<Wanted>, Job)>,
    news: Receiver<News>,
}

impl Curves {
    pub fn new(places: Places, wake: Wake) -> Self {
        let ((requests, inbox), (outbox, news)) = (channel(), channel());
        std::thread::spawn(move || follow(&inbox, &places, &|news| outbox.send(news).map_or((), |()| wake())));
        Self { by_run: HashMap::new(), requested: 0, first_reading: None, requests, news }
    }

    pub fn of(&self, run: &Path) -> Option<&Arc<Metrics>> {
        self.by_run.get(run)
    }
}

impl State {
    pub(super) fn follow_curves(&mut self) {
        let (runs, curves) = (&self.runs, &mut self.curves);
        for news in curves.news.try_iter() {
            match news {
                News::Read(path, metrics) => drop(curves.by_run.insert(path, metrics)),
                News::CaughtUp(request) => drop(curves.first_reading.take_if(|_| request == curves.requested)),
            }
        }
        curves.by_run.retain(|path, _| runs.all.contains_key(path));
        // A run that was read once stays current in the list.
        let is_plotted = |path: &PathBuf| runs.ticked.contains(path) || runs.selected_path() == Some(path);
        let wanted = || {
            runs.all.iter().filter(|(path, _)| is_plotted(path) || runs.tab == Tab::Table || runs.all.len() <= FEW_RUNS)
        };
        let request = fingerprint((
            wanted().map(|(path, entry)| (path, entry.revision, is_plotted(path))).collect::<Vec<_>>(),
            &self.settings.run_logs,
            self.jobs.attempt(),
        ));
        if std::mem::replace(&mut curves.requested, request) != request {
            let attached = |path: &Path| {
                self.settings.run_logs.get(&spelled(path)).into_iter().flatten().map(PathBuf::from).collect()
            };
            let mut all: Vec<_> = wanted()
                .map(|(path, entry)| Wanted {
                    run: entry.run.clone(),
                    attached: attached(path),
                    is_plotted: is_plotted(path),
                })
                .collect();
            all.sort_by_key(|wanted| !wanted.is_plotted);
            let listed = curves
                .first_reading
                .take()
                .filter(|listed| !listed.job.is_cancelled())
                .unwrap_or_else(|| self.jobs.list(Label("job_metrics", String::new())));
            curves.requests.send((request, all, curves.first_reading.insert(listed).job.clone())).ok();
        }
    }
}

/// Up to this many open runs are all followed, so that the list shows their progress.
const FEW_RUNS: usize = 30;

#[derive(Default)]
struct Followed {
    reader: Reader,
    sources: Vec<Located>,
    looked: Option<Instant>,
    has_reported: bool,
}

fn follow(requests: &Receiver<(u64, Vec<Wanted>, Job)>, places: &Places, report: &dyn Fn(News)) {
    let (mut followed, mut logs, mut wanted) = (HashMap::<PathBuf, Followed>::new(), Logs::default(), Vec::new());
    loop {
        let (request, job) = match requests.recv_timeout(POLL).map(|first| requests.try_iter().last().unwrap_or(first))
        {
            Ok((request, all, job)) => {
                wanted = all;
                followed.retain(|path, _| wanted.iter().any(|wanted| wanted.run.path == *path));
                (Some(request), job)
            }
            Err(RecvTimeoutError::Timeout) => (None, Job::default()),
            Err(RecvTimeoutError::Disconnected) => return,
        };
        for Wanted { run, attached, is_plotted } in &wanted {
            let own = followed.entry(run.path.clone()).or_default();
            let is_due = |interval| {
                own.looked.is_none_or(|looked| looked.elapsed() > interval) || (request.is_some() && *is_plotted)
            };
            let looks = is_due(if *is_plotted { LOOK_AROUND } else { IN_THE_BACKGROUND });
            if !looks && !is_plotted {
                continue;
            }
            let read = guard(|| {
                if looks {
                    (own.sources, own.looked) = (sources::find(run, attached, places, &mut logs), Some(Instant::now()));
                }
                (own.reader.poll(&own.sources, &job) | !std::mem::replace(&mut own.has_reported, true))
                    .then(|| own.reader.metrics())
            });
            let failed =
                |detail| Some(Metrics { faults: vec![Cause::Internal { detail }.at(&run.path)], ..Metrics::default() });
            read.unwrap_or_else(failed)
                .into_iter()
                .for_each(|metrics| report(News::Read(run.path.clone(), Arc::new(metrics))));
        }
        request.into_iter().for_each(|request| report(News::CaughtUp(request)));
    }
}
