//! Where each frame of one camera lies, by the rule that LeRobot follows when it trains.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::ffmpeg::{Decoder, Excerpt, Ffmpeg};
use super::picture::{Format, Picture};
use crate::core::episodes::{Dataset, Episode, INFO, VideoIndex};
use crate::core::error::{At, Cause, Result};
use crate::core::job::Job;
use crate::core::parquet::{Column, Parquet, Text};

/// Finds the reels of a dataset. It keeps the files that it read last, so episodes are best taken in order.
pub struct Reels<'a> {
    dataset: &'a Dataset,
    table: Option<(PathBuf, HashMap<u64, Vec<Row>>)>,
    /// By camera.
    videos: HashMap<String, (PathBuf, Result<Arc<VideoIndex>>)>,
}

/// A frame in its Parquet file.
#[derive(Clone, Copy)]
struct Row {
    number: usize,
    timestamp: f64,
}

/// What one camera saw of one episode, or a whole video.
#[derive(Clone)]
pub struct Reel {
    file: PathBuf,
    source: Source,
    /// For each frame its place among the file's pictures, which is nothing if the file lacks it.
    places: Arc<[Option<usize>]>,
}

#[derive(Clone)]
enum Source {
    Video(Arc<VideoIndex>),
    Images { column: String },
}

impl<'a> Reels<'a> {
    pub fn new(dataset: &'a Dataset) -> Self {
        Self { dataset, table: None, videos: HashMap::new() }
    }

    pub fn of(&mut self, episode: &Episode, camera: &str, job: &Job) -> Result<Reel> {
        let dataset = self.dataset;
        let Some(feature) = dataset.feature(camera).filter(|feature| feature.is_camera()) else {
            let cameras = dataset.features.iter().filter(|feature| feature.is_camera());
            let names: Vec<_> = cameras.map(|feature| feature.name.as_str()).collect();
            let cameras = if names.is_empty() { "-".to_owned() } else { names.join(", ") };
            return Err(Cause::NoSuchCamera { camera: camera.to_owned(), cameras }.at(&dataset.root));
        };
        let lacks = |key: &str| Cause::MissingKey { key: key.into() }.at(dataset.root.join(INFO));
        let table = dataset.root.join(episode.data_file.as_ref().ok_or_else(|| lacks("data_path"))?);
        let rows = self.rows(&table, episode.index, job)?;
        if feature.dtype == "image" {
            let places = rows.iter().map(|row| Some(row.number)).collect();
            return Ok(Reel { file: table, source: Source::Images { column: camera.to_owned() }, places });
        }
        let clip = episode.clip(camera).ok_or_else(|| lacks("video_path"))?;
        let file = dataset.root.join(&clip.file);
        let index = self.video(camera, &file)?;
        // LeRobot takes the nearest frame, within a tolerance that a run can widen. Further off, it is another moment.
        let reach = 0.5 / dataset.fps.unwrap_or(30.0);
        let places = rows.iter().map(|row| place_in(&index, clip.start + row.timestamp, reach)).collect();
        Ok(Reel { file, source: Source::Video(index), places })
    }

    fn rows(&mut self, path: &Path, episode: u64, job: &Job) -> Result<Vec<Row>> {
        if self.table.as_ref().is_none_or(|(known, _)| known != path) {
            self.table = Some((path.to_owned(), rows_by_episode(&Parquet::open(path)?, job).at(path)?));
        }
        let rows = self.table.as_ref().and_then(|(_, episodes)| episodes.get(&episode));
        rows.cloned().ok_or_else(|| Cause::NoSuchEpisode { episode }.at(path))
    }

    fn video(&mut self, camera: &str, path: &Path) -> Result<Arc<VideoIndex>> {
        if let Some((known, index)) = self.videos.get(camera)
            && known == path
        {
            return index.clone();
        }
        let index = VideoIndex::read(path).map(Arc::new);
        self.videos.insert(camera.to_owned(), (path.to_owned(), index.clone()));
        index
    }
}

fn rows_by_episode(table: &Parquet, job: &Job) -> Result<HashMap<u64, Vec<Row>>, Cause> {
    let mut timestamps = Vec::new();
    table.numbers("timestamp", job, |_, values| timestamps.push(values.first().copied().unwrap_or(f64::NAN)))?;
    let mut episodes = HashMap::<u64, Vec<Row>>::new();
    table.numbers("episode_index", job, |number, values| {
        if let (Some(&episode), Some(&timestamp)) = (values.first(), timestamps.get(number)) {
            episodes.entry(episode as u64).or_default().push(Row { number, timestamp });
        }
    })?;
    Ok(episodes)
}

fn place_in(index: &VideoIndex, time: f64, reach: f64) -> Option<usize> {
    let nearest = index.nearest(time);
    let is_there = (nearest - time).abs() <= reach && index.lost_from.is_none_or(|lost| nearest < lost);
    is_there.then(|| index.times().partition_point(|other| *other < nearest))
}

impl Reel {
    /// Every frame of an MP4 file, and how many it shows in a second.
    pub fn of_video(path: &Path) -> Result<(Self, Option<f64>)> {
        let index = VideoIndex::read(path)?;
        let times = index.times();
        let fps = (times.len() - 1) as f64 / (index.last() - times[0]);
        let places = times.iter().map(|time| place_in(&index, *time, 0.0)).collect();
        let reel = Self { file: path.to_owned(), source: Source::Video(Arc::new(index)), places };
        Ok((reel, fps.is_normal().then_some(fps)))
    }

    pub fn length(&self) -> usize {
        self.places.len()
    }

    /// The frames from `first` to the end. Nothing is decoded before it is asked for.
    pub fn frames(&self, ffmpeg: &Ffmpeg, first: usize, format: Format) -> Frames {
        Frames { reel: self.clone(), ffmpeg: ffmpeg.clone(), format, next: first, end: self.length(), open: None }
    }

    pub fn frame(&self, ffmpeg: &Ffmpeg, frame: usize, format: Format) -> Result<Picture> {
        let mut frames = self.frames(ffmpeg, frame, format);
        frames.end = frames.end.min(frame.saturating_add(1));
        frames.next().unwrap_or_else(|| Err(Cause::NoSuchFrame { frame, length: self.length() }.into()))
    }
}

/// Pictures in order. It ends after its first error, and dropping it ends its ffmpeg.
pub struct Frames {
    reel: Reel,
    ffmpeg: Ffmpeg,
    format: Format,
    next: usize,
    end: usize,
    /// The reader, and the place in the file of the picture that it gives next.
    open: Option<(Reader, usize)>,
}

enum Reader {
    Video(Decoder),
    Images(Box<Column<Text>>),
}

impl Iterator for Frames {
    type Item = Result<Picture>;

    fn next(&mut self) -> Option<Result<Picture>> {
        if self.next >= self.end {
            return None;
        }
        let picture = match self.reel.places[self.next] {
            Some(place) => self.picture_at(place),
            None => Err(Cause::FrameNotInVideo.at(&self.reel.file)),
        };
        self.next = if picture.is_ok() { self.next + 1 } else { self.end };
        if self.next == self.end {
            self.open = None;
        }
        Some(picture)
    }
}

impl Frames {
    fn picture_at(&mut self, place: usize) -> Result<Picture> {
        /// Up to this many pictures are quicker to pass over than a new start is.
        const NEAR: usize = 16;
        let file = &self.reel.file;
        if let Some((reader, upcoming)) = &mut self.open
            && (*upcoming..*upcoming + NEAR).contains(&place)
        {
            loop {
                let picture = match reader {
                    Reader::Video(decoder) => decoder.next_picture()?,
                    Reader::Images(column) => next_image(column, self.format).at(file)?,
                };
                *upcoming += 1;
                if *upcoming > place {
                    return Ok(picture);
                }
            }
        }
        self.open = None;
        let (picture, reader) = match &self.reel.source {
            Source::Video(index) => {
                let last = self.reel.places[self.next..self.end].iter().flatten().copied().max().unwrap_or(place);
                // A little early, so that rounding can neither lose this frame nor let in the one before.
                let time = index.times()[place];
                let before = index.times()[place.saturating_sub(1)];
                let from = if place == 0 { 0.0 } else { time - (time - before) / 4.0 };
                let excerpt = Excerpt { file, from, count: last - place + 1, format: self.format };
                let (picture, decoder) = self.ffmpeg.start(&excerpt)?;
                (picture, Reader::Video(decoder))
            }
            Source::Images { column } => {
                let mut column = Parquet::open(file)?.column::<Text>(&[column.as_str()]).at(file)?;
                column.start_at(place).at(file)?;
                (next_image(&mut column, self.format).at(file)?, Reader::Images(Box::new(column)))
            }
        };
        self.open = Some((reader, place + 1));
        Ok(picture)
    }
}

fn next_image(column: &mut Column<Text>, format: Format) -> Result<Picture, Cause> {
    let mut image = None;
    column.read(1, |_, bytes| image = Some(bytes.clone()))?;
    Picture::decode(image.ok_or(Cause::FrameNotInVideo)?.data(), format)
}
