//! Decodes one camera's frames, episode by episode, unless the scan store has their figures.

use std::sync::Arc;

use super::footage::{Footage, HEIGHT, Shot, WIDTH};
use crate::core::episodes::{Dataset, Episode};
use crate::core::error::{Cause, Error, Result};
use crate::core::files::Stamp;
use crate::core::job::Job;
use crate::core::priority;
use crate::core::store::{Kept, Key, Scanner, Store};
use crate::core::video::{Colour, Ffmpeg, Format, Reel, Reels};

const FOOTAGE: Scanner = Scanner { kind: "camera footage", version: 1 };
const SMALL_AND_GREY: Format = Format { colour: Colour::Grey, within: Some((WIDTH, HEIGHT)) };

/// What came of looking at one camera in one episode.
pub enum Viewing {
    Whole(Arc<Vec<Shot>>),
    BreaksAt(u64),
    /// For a cause that need not lie in the pictures, such as a missing ffmpeg.
    NotSeen(Error),
}

pub struct Viewings(Kept<Vec<Shot>>);

impl Viewings {
    pub fn new(store: &Store) -> Self {
        Self(Kept::new(store))
    }

    /// One for each of the dataset's episodes. Fails only when it is cancelled.
    pub(super) fn of(&self, dataset: &Dataset, camera: &str, ffmpeg: &Ffmpeg, job: &Job) -> Result<Vec<Viewing>> {
        // Made on this thread, so that the answer depends on the files.
        let keys: Vec<Key> = dataset.episodes.iter().map(|episode| key(dataset, episode, camera)).collect();
        priority::bulk_reading(|| {
            let mut reels = Reels::new(dataset);
            let mut viewings = Vec::new();
            let mut fault_of_ffmpeg: Option<Error> = None;
            for (episode, key) in dataset.episodes.iter().zip(&keys) {
                let viewing = if let Some(shots) = self.0.get(key) {
                    Viewing::Whole(shots)
                } else if let Some(fault) = &fault_of_ffmpeg {
                    Viewing::NotSeen(fault.clone())
                } else {
                    let reel = reels.of(episode, camera, job);
                    let viewing = reel.map_or_else(Viewing::NotSeen, |reel| view(&reel, ffmpeg, job));
                    match &viewing {
                        Viewing::Whole(shots) => self.0.put(key, shots),
                        Viewing::NotSeen(error) if is_fault_of_ffmpeg(error) => fault_of_ffmpeg = Some(error.clone()),
                        _ => {}
                    }
                    viewing
                };
                job.check_cancelled()?;
                job.advance(episode.length);
                viewings.push(viewing);
            }
            Ok(viewings)
        })
    }
}

fn view(reel: &Reel, ffmpeg: &Ffmpeg, job: &Job) -> Viewing {
    let mut footage = Footage::default();
    for picture in reel.frames(ffmpeg, 0, SMALL_AND_GREY) {
        match picture {
            _ if job.is_cancelled() => return Viewing::NotSeen(Cause::Cancelled.into()),
            Ok(picture) => footage.add(&picture.pixels),
            Err(error) if is_fault_of_ffmpeg(&error) => return Viewing::NotSeen(error),
            Err(_) => return Viewing::BreaksAt(footage.shots.len() as u64),
        }
    }
    Viewing::Whole(Arc::new(footage.shots))
}

fn is_fault_of_ffmpeg(error: &Error) -> bool {
    matches!(error.cause, Cause::NoFfmpeg | Cause::NoDecoder | Cause::FfmpegBroken { .. })
}

/// The table of frames counts too, because it has their timestamps, or the images themselves.
fn key(dataset: &Dataset, episode: &Episode, camera: &str) -> Key {
    let clip = episode.clip(camera);
    let mut stamps = Vec::new();
    for file in episode.data_file.iter().chain(clip.map(|clip| &clip.file)) {
        let path = dataset.root.join(file);
        if let Some(stamp) = Stamp::of(&path) {
            stamps.push((path, stamp));
        }
    }
    let start = clip.map_or(0.0, |clip| clip.start);
    Key::new(FOOTAGE, &format!("{camera} {} {start} {}", episode.index, dataset.fps.unwrap_or(0.0)), stamps)
}
