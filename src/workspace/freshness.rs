//! Noticing that an answer has gone stale. One thread compares what answers have read with the disk, at a bounded pace.
//!
//! It polls, because the files are few and scattered, and a network disk sends no events. Runs have events besides.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock, Weak};
use std::time::{Duration, Instant};

use super::locked;
use super::remote::Call;
use crate::core::cpu;
use crate::core::error::guard;
use crate::core::reads::{Looks, Reads};

const TICK: Duration = Duration::from_millis(250);
/// For an urgent answer that is on show. It is the tick too, while there is one.
const URGENT: Duration = Duration::from_millis(80);
const WHILE_SHOWN: Duration = Duration::from_millis(500);
const IN_THE_BACKGROUND: Duration = Duration::from_secs(2);
/// An answer that has read many files is compared less often.
const FOR_EACH_PATH: Duration = Duration::from_millis(5);
/// Answers in the background wait for a later tick once this many paths have been asked for.
const LOOKS_PER_TICK: usize = 100;

/// While answers are being renewed, the memory of the old ones goes back to the system this often.
const RELEASE_INTERVAL: Duration = Duration::from_secs(10);

/// Tells whoever waits that there is news, from any thread.
pub type Wake = Arc<dyn Fn() + Send + Sync>;

/// Whether one answer still holds. It is watched until this is dropped.
pub struct Freshness {
    here: Arc<Watched>,
    /// A host watches its own files.
    on_hosts: Vec<Call>,
}

struct Watched {
    reads: Reads,
    wake: Wake,
    is_stale: AtomicBool,
    is_shown: AtomicBool,
    rests_until: OnceLock<Instant>,
}

impl Watched {
    fn is_urgent(&self) -> bool {
        self.reads.is_urgent() && self.is_shown.load(Ordering::Relaxed)
    }
}

impl Freshness {
    /// Asks no disk.
    pub fn is_stale(&self) -> bool {
        self.here.is_stale.load(Ordering::Acquire)
            || self.here.reads.is_superseded()
            || self.on_hosts.iter().any(Call::is_stale)
    }

    /// Leaves its files alone for a while, because renewing it is dear. A change of its run still ends it at once.
    pub fn rest(&self, time: Duration) {
        self.here.rests_until.get_or_init(|| Instant::now() + time);
    }

    /// What the user looks at is compared more often.
    pub fn set_shown(&self, is_shown: bool) {
        self.here.is_shown.store(is_shown, Ordering::Relaxed);
        for call in &self.on_hosts {
            call.set_shown(is_shown);
        }
    }
}

struct Turn {
    watched: Weak<Watched>,
    last_compared: Instant,
}

/// Its thread starts with the first answer to watch, and ends with the workspace.
#[derive(Default)]
pub(super) struct Watcher(OnceLock<Arc<Mutex<Vec<Turn>>>>);

impl Watcher {
    pub fn watch(&self, reads: Reads, on_hosts: Vec<Call>, wake: Wake) -> Freshness {
        let arrivals = self.0.get_or_init(|| {
            let arrivals = Arc::default();
            let for_thread = Arc::downgrade(&arrivals);
            std::thread::spawn(move || compare_until_dropped(&for_thread));
            arrivals
        });
        let watched = Arc::new(Watched {
            reads,
            wake,
            is_stale: false.into(),
            is_shown: true.into(),
            rests_until: OnceLock::new(),
        });
        locked(arrivals).push(Turn { watched: Arc::downgrade(&watched), last_compared: Instant::now() });
        Freshness { here: watched, on_hosts }
    }
}

fn compare_until_dropped(arrivals: &Weak<Mutex<Vec<Turn>>>) {
    let mut turns = Vec::new();
    // An urgent answer that goes stale is soon followed by the next, so the pace is kept up in between.
    let mut last_urgent: Option<Instant> = None;
    let mut last_release = Instant::now();
    loop {
        std::thread::sleep(if last_urgent.is_some_and(|time| time.elapsed() < IN_THE_BACKGROUND) {
            URGENT
        } else {
            TICK
        });
        let Some(arrivals) = arrivals.upgrade() else { return };
        turns.append(&mut locked(&arrivals));
        if turns.iter().any(|turn: &Turn| turn.watched.upgrade().is_some_and(|watched| watched.is_urgent())) {
            last_urgent = Some(Instant::now());
        }
        turns.sort_by_key(|turn| turn.last_compared);
        let mut looks = Looks::default();
        let watched_before = turns.len();
        turns.retain_mut(|turn| turn.stays_fresh(&mut looks));
        if turns.len() < watched_before && last_release.elapsed() > RELEASE_INTERVAL {
            cpu::release_free_memory();
            last_release = Instant::now();
        }
    }
}

impl Turn {
    /// Compares the answer if it is due. False once there is nothing more to watch.
    fn stays_fresh(&mut self, looks: &mut Looks) -> bool {
        let Some(watched) = self.watched.upgrade() else { return false };
        let is_shown = watched.is_shown.load(Ordering::Relaxed);
        let usual = if is_shown { WHILE_SHOWN } else { IN_THE_BACKGROUND };
        let interval = usual.max(FOR_EACH_PATH * watched.reads.path_count().min(2000) as u32);
        let has_room = is_shown || looks.count() < LOOKS_PER_TICK;
        let is_due = watched.is_urgent() || (self.last_compared.elapsed() >= interval && has_room);
        let is_resting = watched.rests_until.get().is_some_and(|end| Instant::now() < *end);
        if (!is_due || is_resting) && !watched.reads.is_superseded() {
            return true;
        }
        self.last_compared = Instant::now();
        if guard(|| watched.reads.has_changed(looks)) == Ok(false) {
            return true;
        }
        watched.is_stale.store(true, Ordering::Release);
        (watched.wake)();
        false
    }
}
