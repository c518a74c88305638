//! The player's pictures. Those of another machine are decoded there, and travel as JPEG, a batch at a time.

use std::collections::VecDeque;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::recordings::{Playable, Recording};
use super::{Asker, Query, Wake, Workspace, locked, remote};
use crate::core::error::{Cause, Result};
use crate::core::job::Job;
use crate::core::video::{Feed, Film, Format, Frames, LocalFilm, PLAYER_FORMAT, Picture};

/// For the decoded pictures of all cameras together.
const PICTURE_BYTES: usize = 96 << 20;
/// Two cameras of 640x480 at 30 frames a second then take 1.3 MB a second.
const PIXELS_PER_BYTE: usize = 14;
const LEAST_BYTES: usize = 8 << 10;
const BEST_QUALITY: u8 = 90;
const WORST_QUALITY: u8 = 10;
/// The first batch is one picture, so that a seek shows at once. Each is then twice the last.
const LARGEST_BATCH: usize = 16;
const MOST_STREAMS: usize = 12;

/// Pictures of one camera from `first` on. They end early after one that failed, and at the end of the recording.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Jpegs {
    playable: Playable,
    camera: String,
    first: usize,
    count: usize,
}

/// A decoder that is kept open for the next batch.
struct Stream {
    playable: Playable,
    camera: String,
    next: usize,
    frames: Frames,
    quality: u8,
    last_used: Instant,
}

#[derive(Default)]
pub(super) struct Streams(Mutex<VecDeque<Stream>>);

impl Query for Jpegs {
    type Answer = Vec<Result<ByteBuf>>;

    fn answer(&self, workspace: &Workspace, job: &Job) -> Result<Self::Answer> {
        let mut stream = match workspace.0.streams.take(self) {
            Some(stream) => stream,
            None => Stream {
                playable: self.playable.clone(),
                camera: self.camera.clone(),
                next: self.first,
                frames: workspace.reel(&self.playable, &self.camera)?.frames(
                    &workspace.ffmpeg(),
                    self.first,
                    PLAYER_FORMAT,
                ),
                quality: BEST_QUALITY,
                last_used: Instant::now(),
            },
        };
        let mut jpegs = Vec::new();
        while jpegs.len() < self.count.min(LARGEST_BATCH) {
            job.check_cancelled()?;
            let Some(picture) = stream.frames.next() else { return Ok(jpegs) };
            stream.next += 1;
            // The picture after a seek is the one that is looked at, so it keeps the best quality.
            let is_still = self.count == 1;
            jpegs.push(picture.and_then(|picture| Ok(ByteBuf::from(stream.packed(&picture, is_still)?))));
        }
        workspace.0.streams.keep(stream);
        Ok(jpegs)
    }

    fn prepare_host(&self, asker: &mut Asker<'_>, host: &str) -> Result<()> {
        if self.count == 1 { asker.share_ffmpeg(host) } else { Ok(()) }
    }
}

impl Stream {
    /// At the best quality that keeps to the budget. One picture is much like the last, so it is seldom packed twice.
    fn packed(&mut self, picture: &Picture, is_still: bool) -> Result<Vec<u8>, Cause> {
        let budget = LEAST_BYTES.max(picture.width * picture.height / PIXELS_PER_BYTE);
        let mut jpeg = picture.to_jpeg(self.quality)?;
        while !is_still && jpeg.len() > budget && self.quality > WORST_QUALITY {
            let step = if jpeg.len() > budget * 3 / 2 { 15 } else { 4 };
            self.quality = self.quality.saturating_sub(step).max(WORST_QUALITY);
            jpeg = picture.to_jpeg(self.quality)?;
        }
        if jpeg.len() < budget * 4 / 5 {
            self.quality = BEST_QUALITY.min(self.quality + 1);
        }
        Ok(jpeg)
    }
}

impl Streams {
    fn take(&self, wanted: &Jpegs) -> Option<Stream> {
        let mut streams = locked(&self.0);
        let goes_on = |stream: &Stream| {
            stream.next == wanted.first && stream.camera == wanted.camera && stream.playable == wanted.playable
        };
        let place = streams.iter().position(goes_on)?;
        streams.remove(place)
    }

    fn keep(&self, stream: Stream) {
        let mut streams = locked(&self.0);
        // A camera has one reader, which has moved on from any other stream of it.
        streams.retain(|other| other.camera != stream.camera || other.playable != stream.playable);
        streams.push_front(Stream { last_used: Instant::now(), ..stream });
        streams.truncate(MOST_STREAMS);
    }
}

struct RemoteFilm {
    workspace: Workspace,
    playable: Playable,
    camera: String,
    length: usize,
}

impl Film for RemoteFilm {
    fn length(&self) -> usize {
        self.length
    }

    fn pictures(&self, first: usize) -> Box<dyn Iterator<Item = Result<Picture>> + '_> {
        let mut batch = Jpegs { playable: self.playable.clone(), camera: self.camera.clone(), first, count: 1 };
        let mut arrived = VecDeque::new();
        Box::new(std::iter::from_fn(move || {
            if arrived.is_empty() {
                match self.workspace.ask(&batch, &Job::default()) {
                    Ok(jpegs) => arrived = VecDeque::from(jpegs),
                    Err(error) => return Some(Err(error)),
                }
                batch.first += arrived.len();
                batch.count = LARGEST_BATCH.min(batch.count * 2);
            }
            Some(arrived.pop_front()?.and_then(|jpeg| Ok(Picture::decode(&jpeg, Format::FULL)?)))
        }))
    }
}

impl Workspace {
    /// One feed for each camera of `recording`, which is the answer to `playable`.
    pub fn feeds(&self, playable: &Playable, recording: &Recording, cursor: usize, wake: &Wake) -> Vec<Feed> {
        let mut feeds = Vec::new();
        for camera in &recording.cameras {
            let workspace = self.clone();
            let playable = playable.clone();
            let camera = camera.name.clone();
            let length = recording.length;
            let open = move || -> Result<Box<dyn Film>> {
                if remote::host_to_ask(playable.path()).is_some() {
                    return Ok(Box::new(RemoteFilm { workspace, playable, camera, length }));
                }
                Ok(Box::new(LocalFilm { reel: workspace.reel(&playable, &camera)?, ffmpeg: workspace.ffmpeg() }))
            };
            let budget = PICTURE_BYTES / recording.cameras.len();
            let wake = wake.clone();
            feeds.push(Feed::start(open, cursor, budget, move || wake()));
        }
        feeds
    }

    /// Ends the ffmpegs that nobody has read from for this long.
    pub(super) fn close_idle_streams(&self, idle: Duration) {
        locked(&self.0.streams.0).retain(|stream| stream.last_used.elapsed() < idle);
    }
}
