//! The other end of ssh: a workspace that answers on its standard input and output, and ends when they do.

mod queries;

use std::collections::HashMap;
use std::hash::{BuildHasher, Hash};
use std::io::{BufReader, Read, Write};
use std::path::Path;
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_bytes::ByteBuf;

use super::wire::{self, BEAT, CallId, FrameReader, FrameWriter, GREETING, Reply, Request, Topic, WHOLE, Work};
use super::{Following, Freshness, Query, Wake, Watching, Workspace, locked};
use crate::core::catalog::Change;
use crate::core::error::{Cause, Result, guard};
use crate::core::job::Job;
use crate::core::{files, location, priority};
pub use crate::workspace::wire::PROTOCOL;

const TICK: Duration = Duration::from_millis(250);
/// sshd can take hours to notice that a laptop has gone.
const ABANDONED_AFTER: Duration = Duration::from_secs(90);
/// For cancelled work to end its ffmpeg or its Python.
const TIME_TO_LEAVE: Duration = Duration::from_secs(5);
/// An answer is packed whole each time, so a large one is renewed less often, to leave the processor to the training.
const REST_FOR_EACH_MEGABYTE: Duration = Duration::from_millis(500);
const LONGEST_REST: Duration = Duration::from_secs(10);

struct Server {
    workspace: Workspace,
    replies: Sender<(Reply, Topic)>,
    open: Mutex<HashMap<CallId, Open>>,
}

/// A call that the client has not released.
#[derive(Default)]
struct Open {
    job: Job,
    /// The progress that the client knows of.
    told: Option<u32>,
    is_answered: bool,
    freshness: Option<Freshness>,
}

/// An outcome as it travels, and what watches it.
struct Served {
    outcome: ByteBuf,
    freshness: Option<Freshness>,
}

pub fn serve(
    workspace: Workspace,
    input: impl Read + Send + 'static,
    mut output: impl Write + Send + 'static,
) -> Result<(), Cause> {
    // A shell profile may have left its last line open.
    write!(output, "\n{GREETING}{PROTOCOL}\n")?;
    output.flush()?;
    workspace.0.studies.hold_the_newest();
    let (sender, requests) = channel();
    std::thread::spawn(move || {
        let mut frames = FrameReader::new(BufReader::new(input));
        while let Ok(request) = frames.receive::<Request>() {
            if sender.send(request).is_err() {
                return;
            }
        }
    });
    let server = Arc::new(Server { workspace, replies: start_writing(output), open: Mutex::default() });

    let mut last_heard = Instant::now();
    let mut last_tick = Instant::now();
    let mut last_beat = Instant::now();
    while last_heard.elapsed() < ABANDONED_AFTER {
        match requests.recv_timeout(TICK) {
            Ok(request) => {
                last_heard = Instant::now();
                server.take(request);
            }
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => break,
        }
        if last_tick.elapsed() >= TICK {
            last_tick = Instant::now();
            server.tell_progress();
        }
        if last_beat.elapsed() >= BEAT {
            last_beat = Instant::now();
            server.send(Reply::Beat, Topic::NONE);
            server.workspace.close_idle_streams(BEAT);
        }
    }
    server.leave();
    Ok(())
}

/// On a thread of its own, so that a client that reads nothing is still seen to have gone.
fn start_writing(output: impl Write + Send + 'static) -> Sender<(Reply, Topic)> {
    let (sender, replies) = channel();
    std::thread::spawn(move || {
        let mut frames = FrameWriter::new(output);
        for (reply, topic) in replies {
            if frames.send(&reply, topic).is_err() {
                return;
            }
        }
    });
    sender
}

impl Server {
    fn send(&self, reply: Reply, topic: Topic) {
        self.replies.send((reply, topic)).ok();
    }

    fn take(self: &Arc<Self>, request: Request) {
        match request {
            Request::Start(id, work) => {
                let job = Job::default();
                locked(&self.open).insert(id, Open { job: job.clone(), ..Open::default() });
                let server = self.clone();
                if let Err(error) = std::thread::Builder::new().spawn(move || server.work(id, &work, &job)) {
                    self.send(Reply::Outcome(id, failure(error.into())), Topic::NONE);
                }
            }
            Request::Release(id) => {
                if let Some(open) = locked(&self.open).remove(&id) {
                    open.job.cancel();
                }
            }
            Request::Shown(id, is_shown) => {
                if let Some(freshness) = locked(&self.open).get(&id).and_then(|open| open.freshness.as_ref()) {
                    freshness.set_shown(is_shown);
                }
            }
            Request::Beat => {}
        }
    }

    fn work(&self, id: CallId, work: &Work, job: &Job) {
        let worked = guard(|| match work {
            Work::Ask { name, query, is_watched, gives_way } => {
                if *gives_way {
                    priority::give_way_in_bulk_reading();
                }
                let replies = self.replies.clone();
                let wake: Wake = Arc::new(move || drop(replies.send((Reply::Stale(id), Topic::NONE))));
                queries::serve_by_name(name, &self.workspace, query, job, is_watched.then_some(wake))
            }
            Work::Follow { root, polls } => self.follow(id, root, *polls, job),
        });
        let served = worked.unwrap_or_else(|detail| Err(Cause::Internal { detail }));
        let served = served.unwrap_or_else(|cause| Served { outcome: failure(cause), freshness: None });
        let topic = match work {
            Work::Ask { name, query, is_watched: true, .. } => topic_of((name, query)),
            _ => Topic::NONE,
        };
        if let Some(freshness) = &served.freshness {
            let megabytes = served.outcome.len() as f64 / 1e6;
            freshness.rest(REST_FOR_EACH_MEGABYTE.mul_f64(megabytes).min(LONGEST_REST));
        }
        if let Some(open) = locked(&self.open).get_mut(&id) {
            open.is_answered = true;
            open.freshness = served.freshness;
            self.send(Reply::Outcome(id, served.outcome), topic);
        }
    }

    fn follow(&self, id: CallId, root: &[u8], polls: bool, job: &Job) -> Result<Served, Cause> {
        let watching = if polls { Watching::Polling } else { Watching::EventsAndPolling };
        let following =
            Following { root: decode_here(root)?, watching, places: None, search: job.clone(), lifetime: job.clone() };
        let ended = self.workspace.follow(following, &|change| {
            let topic = match &change {
                Change::Found(run) => topic_of(&run.path),
                _ => Topic::NONE,
            };
            self.tell_staleness();
            match wire::encode(&change) {
                Ok(change) => self.send(Reply::Change(id, change), topic),
                Err(cause) => log::warn!("a run cannot be sent: {cause:?}"),
            }
        });
        Ok(Served { outcome: encode_outcome(&ended), freshness: None })
    }

    /// Before a change, so that the client never holds a changed run beside an old verdict that it takes for fresh.
    fn tell_staleness(&self) {
        for (id, open) in locked(&self.open).iter_mut() {
            if open.freshness.take_if(|freshness| freshness.is_stale()).is_some() {
                self.send(Reply::Stale(*id), Topic::NONE);
            }
        }
    }

    fn tell_progress(&self) {
        for (id, open) in locked(&self.open).iter_mut().filter(|(_, open)| !open.is_answered) {
            let share = open.job.fraction().map(|fraction| (fraction * WHOLE as f32) as u32);
            if let Some(share) = share.filter(|share| open.told != Some(*share)) {
                open.told = Some(share);
                self.send(Reply::Progress(*id, share), Topic::NONE);
            }
        }
    }

    fn leave(self: Arc<Self>) {
        for (_, open) in locked(&self.open).drain() {
            open.job.cancel();
        }
        // Each working thread holds the server.
        let began = Instant::now();
        while Arc::strong_count(&self) > 1 && began.elapsed() < TIME_TO_LEAVE {
            std::thread::sleep(Duration::from_millis(10));
        }
        self.workspace.close_idle_streams(Duration::ZERO);
    }
}

fn serve_query<Q: Query>(workspace: &Workspace, query: &[u8], job: &Job, wake: Option<Wake>) -> Result<Served, Cause> {
    let query: Q = decode_here(query)?;
    let (outcome, freshness) = match wake {
        Some(wake) => {
            let answered = workspace.ask_and_watch(&query, job, wake);
            (answered.outcome, Some(answered.freshness))
        }
        None => (workspace.ask(&query, job), None),
    };
    Ok(Served { outcome: encode_outcome(&outcome), freshness })
}

/// Paths lose their host. As for `scp`, they start from the folder of the login.
fn decode_here<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Cause> {
    wire::decode(bytes, &mut |named: &str| {
        let named = Path::new(named);
        if location::host_of(named).is_none() {
            return named.to_string_lossy().into_owned();
        }
        let path = Path::new(".").join(files::with_home(location::on_its_host(named)));
        std::path::absolute(&path).unwrap_or(path).to_string_lossy().into_owned()
    })
}

fn encode_outcome<A: Serialize>(outcome: &Result<A>) -> ByteBuf {
    wire::encode(outcome).unwrap_or_else(failure)
}

/// An error has the same bytes whatever the type of the answer.
fn failure(cause: Cause) -> ByteBuf {
    wire::encode(&Result::<()>::Err(cause.into())).unwrap_or_default()
}

fn topic_of(subject: impl Hash) -> Topic {
    Topic(foldhash::quality::FixedState::default().hash_one(subject))
}
