//! Keeps the pictures around a cursor decoded, on a thread of its own and within a budget of memory.

use std::collections::BTreeMap;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use super::ffmpeg::{self, Ffmpeg};
use super::picture::{Colour, Format, Picture};
use super::reel::Reel;
use crate::core::error::{Cause, Error, Result, guard};
use crate::core::lock::locked;

/// Larger cameras are shrunk, since no window shows several of them at their own size.
pub const PLAYER_FORMAT: Format = Format { colour: Colour::Rgb, within: Some((1280, 1280)) };
const LEAST_REACH: usize = 4;
const MOST_REACH: usize = 48;
/// Decoding this many frames takes about as long as starting anew.
const WORTH_A_SEEK: usize = 16;

/// Pictures in order. They end after the first that fails.
type Pictures<'a> = Box<dyn Iterator<Item = Result<Picture>> + 'a>;

/// What a feed takes its pictures from.
pub trait Film {
    fn length(&self) -> usize;
    fn pictures(&self, first: usize) -> Pictures<'_>;
}

/// A reel that is decoded on this machine.
pub struct LocalFilm {
    pub reel: Reel,
    pub ffmpeg: Ffmpeg,
}

impl Film for LocalFilm {
    fn length(&self) -> usize {
        self.reel.length()
    }

    fn pictures(&self, first: usize) -> Pictures<'_> {
        Box::new(self.reel.frames(&self.ffmpeg, first, PLAYER_FORMAT))
    }
}

/// Dropping it ends its thread and its ffmpeg.
pub struct Feed(Arc<Shared>);

struct Shared {
    buffer: Mutex<Buffer>,
    changed: Condvar,
}

#[derive(Default)]
struct Buffer {
    cursor: usize,
    is_playing: bool,
    is_closed: bool,
    /// How many frames are kept on each side of the cursor.
    reach: usize,
    frames: BTreeMap<usize, Result<Arc<Picture>>>,
    /// What to show until the cursor's own picture is there.
    stand_in: Option<Arc<Picture>>,
    /// What keeps every frame from being decoded.
    fault: Option<Error>,
}

/// What a camera has for the frame at the cursor.
pub enum Sight {
    Exact(Arc<Picture>),
    /// With the picture of another frame, if there has been one.
    Awaited(Option<Arc<Picture>>),
    Failed(Error),
}

impl Feed {
    /// `open` runs on the feed's thread. `wake` is called when something new can be shown.
    pub fn start(
        open: impl FnOnce() -> Result<Box<dyn Film>> + Send + 'static,
        cursor: usize,
        budget_bytes: usize,
        wake: impl Fn() + Send + 'static,
    ) -> Self {
        let buffer = Buffer { cursor, reach: LEAST_REACH, ..Buffer::default() };
        let shared = Arc::new(Shared { buffer: Mutex::new(buffer), changed: Condvar::new() });
        let own = shared.clone();
        let work = move || {
            let outcome = guard(|| own.fill(open()?.as_ref(), budget_bytes, &wake));
            own.buffer().fault = outcome.unwrap_or_else(|detail| Err(Cause::Internal { detail }.into())).err();
            wake();
        };
        if let Err(error) = std::thread::Builder::new().spawn(work) {
            shared.buffer().fault = Some(Cause::from(error).into());
        }
        Self(shared)
    }

    pub fn move_to(&self, cursor: usize, is_playing: bool) {
        let mut buffer = self.0.buffer();
        if (buffer.cursor, buffer.is_playing) == (cursor, is_playing) {
            return;
        }
        if let Some(Ok(picture)) = buffer.frames.get(&buffer.cursor) {
            buffer.stand_in = Some(picture.clone());
        }
        buffer.cursor = cursor;
        buffer.is_playing = is_playing;
        self.0.changed.notify_one();
    }

    /// Whether there is nothing more to wait for at this frame.
    pub fn has_settled(&self, frame: usize) -> bool {
        let buffer = self.0.buffer();
        buffer.fault.is_some() || buffer.frames.contains_key(&frame)
    }

    pub fn sight(&self) -> Sight {
        let buffer = self.0.buffer();
        match (buffer.frames.get(&buffer.cursor), &buffer.fault) {
            (Some(Ok(picture)), _) => Sight::Exact(picture.clone()),
            (Some(Err(error)), _) | (None, Some(error)) => Sight::Failed(error.clone()),
            (None, None) => Sight::Awaited(buffer.stand_in.clone()),
        }
    }
}

impl Drop for Feed {
    fn drop(&mut self) {
        self.0.buffer().is_closed = true;
        self.0.changed.notify_one();
    }
}

impl Shared {
    fn buffer(&self) -> MutexGuard<'_, Buffer> {
        locked(&self.buffer)
    }

    fn fill(&self, film: &dyn Film, budget_bytes: usize, wake: &impl Fn()) -> Result<()> {
        // The open stream, and the frame that it gives next.
        let mut stream: Option<(Pictures<'_>, usize)> = None;
        while let Some((frame, cursor)) = self.wait_for_work(stream.as_ref().map(|(_, next)| *next), film.length()) {
            stream.take_if(|(_, next)| *next != frame);
            let is_seek = stream.is_none() && frame == cursor;
            let (frames, next) = stream.get_or_insert_with(|| (film.pictures(frame), frame));
            *next += 1;
            let outcome = match frames.next() {
                Some(Ok(picture)) => Ok(Arc::new(picture)),
                Some(Err(error)) if ffmpeg::is_fault_of_program(&error) || error.cause.is_of_the_connection() => {
                    return Err(error);
                }
                Some(Err(error)) => Err(error),
                None => Err(Cause::NoSuchFrame { frame, length: film.length() }.into()),
            };
            if outcome.is_err() {
                stream = None;
            }
            let mut buffer = self.buffer();
            if let Ok(picture) = &outcome {
                buffer.reach = (budget_bytes / 2 / picture.pixels.len().max(1)).clamp(LEAST_REACH, MOST_REACH);
                // While the user scrubs, the cursor has moved on by now, and this is the nearest there is.
                if is_seek {
                    buffer.stand_in = Some(picture.clone());
                }
            }
            buffer.frames.insert(frame, outcome);
            let is_news = is_seek || frame == buffer.cursor;
            drop(buffer);
            if is_news {
                wake();
            }
        }
        Ok(())
    }

    /// The frame to decode and the cursor, or nothing once the feed is dropped.
    fn wait_for_work(&self, upcoming: Option<usize>, length: usize) -> Option<(usize, usize)> {
        let mut buffer = self.buffer();
        while !buffer.is_closed {
            let kept = buffer.cursor.saturating_sub(buffer.reach)..=buffer.cursor + buffer.reach;
            buffer.frames.retain(|frame, _| kept.contains(frame));
            if let Some(frame) = buffer.most_wanted(upcoming, length) {
                return Some((frame, buffer.cursor));
            }
            buffer = self.changed.wait(buffer).unwrap_or_else(PoisonError::into_inner);
        }
        None
    }
}

impl Buffer {
    /// `upcoming` is the frame that the open stream gives next, which costs far less than any other.
    fn most_wanted(&self, upcoming: Option<usize>, length: usize) -> Option<usize> {
        let is_missing = |frame: &usize| !self.frames.contains_key(frame);
        let first = self.cursor.saturating_sub(self.reach);
        let end = length.min(self.cursor + self.reach);
        // Only the nearer half of each side is worth a seek, so that steps do not send the stream to and fro.
        let near_end = end.min(self.cursor + self.reach / 2).max(self.cursor + 1);
        if let Some(missing) = (self.cursor..near_end).find(is_missing) {
            let is_on_the_way = |next: &usize| (missing.saturating_sub(WORTH_A_SEEK)..=missing).contains(next);
            return Some(upcoming.filter(is_on_the_way).unwrap_or(missing));
        }
        // A stream that fills the side behind may have begun before a step forward.
        let useful = first.saturating_sub(self.reach / 2)..end;
        if let Some(next) = upcoming.filter(|next| useful.contains(next) && is_missing(next)) {
            return Some(next);
        }
        let mut just_behind = self.cursor.saturating_sub(self.reach / 2)..self.cursor.min(length);
        if !self.is_playing && just_behind.any(|frame| is_missing(&frame)) {
            return (first..self.cursor).find(is_missing);
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Decodes until nothing is wanted, and gives the frames at which a stream had to start.
    fn seeks(buffer: &mut Buffer, upcoming: &mut Option<usize>) -> Vec<usize> {
        let mut starts = Vec::new();
        while let Some(frame) = buffer.most_wanted(*upcoming, 1000) {
            if *upcoming != Some(frame) {
                starts.push(frame);
            }
            buffer.frames.insert(frame, Err(Cause::Empty.into()));
            *upcoming = Some(frame + 1);
        }
        starts
    }

    #[test]
    fn steps_either_way_find_their_frame_ready_and_seldom_seek() {
        let mut buffer = Buffer { cursor: 500, reach: 24, ..Buffer::default() };
        let mut upcoming = None;
        assert_eq!(seeks(&mut buffer, &mut upcoming), [500, 476]);
        let mut count = 0;
        for cursor in (500..600).chain((300..500).rev()) {
            assert!(buffer.frames.contains_key(&cursor), "{cursor}");
            buffer.cursor = cursor;
            count += seeks(&mut buffer, &mut upcoming).len();
        }
        assert!(count < 20, "{count}");
    }
}
