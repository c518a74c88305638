//! The player: what is open in it, where its cursor stands, and its clock.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::asked::Asked;
use super::runs::Tab;
use super::tasks::{Jobs, Label};
use super::{Page, State, datasets, settings};
use crate::core::files;
use crate::core::video::Feed;
use crate::workspace::RunId;
use crate::workspace::recordings::{EvaluationVideos, Playable, Recording};

pub const SPEEDS: [f64; 5] = [0.25, 1.0, 2.0, 4.0, 8.0];
/// While the clock is no more frames ahead than this, each one is shown. Beyond it, keeping time matters more.
const SLACK: usize = 3;
/// A window that was not drawn for longer goes on where it was.
const LONGEST_TICK: Duration = Duration::from_millis(250);

/// `Open`, `SetOrder` and `SetOverlays` are for the player of episodes. The others are for the player on show.
pub enum PlayerCommand {
    Open {
        dataset: PathBuf,
        episode: u64,
        frame: u64,
    },
    /// What the next and the previous episode are. For an episode that is not in it, the dataset's order holds.
    SetOrder(Vec<u64>),
    /// For the open episode. Opening another clears them.
    SetOverlays(Vec<Overlay>),
    /// Plays one of the selected run's evaluation videos.
    OpenVideo(PathBuf),
    Close,
    PlayOrPause,
    Seek(usize),
    /// Pauses, and moves by this many frames.
    Step(isize),
    /// Goes this many episodes or videos further.
    Skip(isize),
    SetSpeed(f64),
    ChooseFfmpeg(PathBuf),
}

/// A further line over a joint's curves, such as a checkpoint's predicted actions.
#[derive(Clone, Debug, PartialEq)]
pub struct Overlay {
    /// Lines of one name share a colour and an entry in the legend.
    pub name: String,
    /// As the dataset names it, or else its place, such as `[0]`.
    pub joint: String,
    /// One value for each frame.
    pub points: Vec<f32>,
}

#[derive(Default)]
pub struct Player {
    pub open: Option<Playable>,
    pub recording: Asked<Playable>,
    /// One for each camera, while the player is on show.
    pub feeds: Vec<Feed>,
    /// The recording's revision and the user's count of retries that the feeds were started for.
    feeds_started_for: Option<(u64, u64)>,
    pub frame: usize,
    speed: Option<f64>,
    clock: Option<Clock>,
    pub order: Vec<u64>,
    videos: Vec<PathBuf>,
    pub overlays: Vec<Overlay>,
}

/// It exists while the player plays.
struct Clock {
    ticked: Instant,
    /// How many frames the cursor is behind.
    owed: f64,
}

impl Clock {
    fn start() -> Self {
        Self { ticked: Instant::now(), owed: 0.0 }
    }
}

/// The selected run's evaluation videos, with a player of their own so that an open episode keeps its place.
#[derive(Default)]
pub struct Evaluations {
    pub videos: Asked<EvaluationVideos>,
    pub player: Player,
}

impl Player {
    /// The dataset's root and the episode that is open.
    pub fn episode(&self) -> Option<(&Path, u64)> {
        match self.open.as_ref()? {
            Playable::Episode { dataset, episode } => Some((dataset.as_path(), *episode)),
            Playable::Video(_) => None,
        }
    }

    pub fn is_playing(&self) -> bool {
        self.clock.is_some()
    }

    pub fn speed(&self) -> f64 {
        self.speed.unwrap_or(1.0)
    }

    /// How long until the next frame is due, while playing.
    pub fn time_to_next_frame(&self) -> Option<Duration> {
        let clock = self.clock.as_ref()?;
        let recording = self.recording.value()?;
        let wait = Duration::try_from_secs_f64((1.0 - clock.owed).max(0.0) / (recording.fps * self.speed())).ok()?;
        // A camera that is behind is not asked again at once.
        Some(wait.saturating_sub(clock.ticked.elapsed()).max(Duration::from_millis(4)))
    }

    /// What lies `by` places from what is open.
    pub fn neighbour(&self, by: isize) -> Option<Playable> {
        match self.open.as_ref()? {
            Playable::Episode { dataset, episode } => {
                let order = if self.order.contains(episode) { &self.order } else { &self.recording.value()?.episodes };
                Some(Playable::Episode { dataset: dataset.clone(), episode: *beside(order, episode, by)? })
            }
            Playable::Video(path) => beside(&self.videos, path, by).cloned().map(Playable::Video),
        }
    }

    fn load(&mut self, playable: Option<Playable>, frame: usize) {
        if self.open != playable {
            self.open = playable;
            self.recording = Asked::default();
            self.overlays.clear();
            self.stop_feeds();
        }
        self.frame = frame;
    }

    fn close(&mut self) {
        self.load(None, 0);
        self.clock = None;
    }

    fn stop_feeds(&mut self) {
        self.feeds.clear();
        self.feeds_started_for = None;
    }

    fn play_or_pause(&mut self) {
        if self.clock.take().is_some() {
            return;
        }
        if self.recording.value().is_some_and(|recording| self.frame >= last_frame(recording)) {
            self.frame = 0;
        }
        self.clock = Some(Clock::start());
    }

    fn update(&mut self, jobs: &Jobs, is_shown: bool) {
        if !is_shown {
            self.clock = None;
            return self.stop_feeds();
        }
        let Some(playable) = &self.open else { return };
        self.recording.keep(jobs, playable.clone(), || Label("job_reading", files::name(playable.path())));
        let Some(recording) = self.recording.value() else { return self.stop_feeds() };
        let last = last_frame(recording);
        self.frame = self.frame.min(last);
        let wanted = Some((self.recording.revision(), jobs.attempt()));
        if self.feeds_started_for != wanted {
            self.feeds = jobs.workspace.feeds(playable, recording, self.frame, &jobs.wake);
            self.feeds_started_for = wanted;
        }
        let rate = recording.fps * self.speed();
        self.advance(rate, last);
        for feed in &self.feeds {
            feed.move_to(self.frame, self.clock.is_some());
        }
    }

    /// The cursor never passes a camera, so the pictures and the curves are always of one frame.
    fn advance(&mut self, rate: f64, last: usize) {
        let Some(clock) = &mut self.clock else { return };
        let now = Instant::now();
        clock.owed += (now - clock.ticked).min(LONGEST_TICK).as_secs_f64() * rate;
        clock.ticked = now;
        let is_ready = |frame: usize| self.feeds.iter().all(|feed| feed.has_settled(frame));
        if !is_ready(self.frame) {
            clock.owed = 0.0;
            return;
        }
        let due = clock.owed as usize;
        for _ in 0..due.saturating_sub(SLACK).max(due.min(1)) {
            if self.frame >= last || !is_ready(self.frame + 1) {
                clock.owed = clock.owed.min(SLACK as f64);
                break;
            }
            self.frame += 1;
            clock.owed -= 1.0;
        }
        if self.frame >= last {
            self.clock = None;
        }
    }
}

fn last_frame(recording: &Recording) -> usize {
    recording.length.saturating_sub(1)
}

fn beside<'a, T: PartialEq>(items: &'a [T], current: &T, by: isize) -> Option<&'a T> {
    items.get(items.iter().position(|item| item == current)?.checked_add_signed(by)?)
}

impl State {
    pub(super) fn apply_to_player(&mut self, command: PlayerCommand) {
        let shown = if self.page == Page::Runs { &mut self.evaluations.player } else { &mut self.player };
        match command {
            PlayerCommand::Open { dataset, episode, frame } => {
                self.player.load(Some(Playable::Episode { dataset, episode }), frame as usize);
                self.player.clock = None;
            }
            PlayerCommand::SetOrder(order) => self.player.order = order,
            PlayerCommand::SetOverlays(overlays) => self.player.overlays = overlays,
            PlayerCommand::OpenVideo(path) => {
                self.evaluations.player.load(Some(Playable::Video(path)), 0);
                self.evaluations.player.clock = Some(Clock::start());
            }
            PlayerCommand::Close => shown.close(),
            PlayerCommand::PlayOrPause => shown.play_or_pause(),
            PlayerCommand::Seek(frame) => shown.frame = frame,
            PlayerCommand::Step(by) => {
                shown.clock = None;
                shown.frame = shown.frame.saturating_add_signed(by);
            }
            PlayerCommand::Skip(by) => {
                if let Some(next) = shown.neighbour(by) {
                    shown.load(Some(next), 0);
                }
            }
            PlayerCommand::SetSpeed(speed) => shown.speed = Some(speed),
            PlayerCommand::ChooseFfmpeg(program) => {
                self.settings.ffmpeg = Some(settings::settings_key(&program));
                self.jobs.retry_failed();
            }
        }
    }

    /// A player that is not on show pauses, and keeps neither pictures nor an ffmpeg.
    pub(super) fn run_players(&mut self) {
        self.jobs.workspace.choose_ffmpeg(self.settings.ffmpeg.as_ref().map(PathBuf::from));
        let shows_episodes = self.page == Page::Datasets
            && self.datasets.kind == datasets::Kind::Episodes
            && self.datasets.view == datasets::View::Episodes;
        self.player.update(&self.jobs, shows_episodes);

        let shows_overview = self.page == Page::Runs && self.runs.shown_tab() == Tab::Overview;
        let Evaluations { videos, player } = &mut self.evaluations;
        if shows_overview && let Some(entry) = self.runs.selected() {
            let query = EvaluationVideos(RunId::of(&entry.run));
            if videos.query() != Some(&query) {
                player.close();
            }
            let revision = videos.revision();
            videos.keep(&self.jobs, query, || Label("job_reading", entry.run.name.clone()));
            if videos.revision() != revision {
                player.videos = videos.value().into_iter().flatten().map(|video| video.path.clone()).collect();
            }
        }
        player.update(&self.jobs, shows_overview);
    }
}
