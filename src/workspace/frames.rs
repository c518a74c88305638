//! Single frames of a dataset's cameras, and the ffmpeg that decodes them.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Asker, Query, Workspace, locked};
use crate::core::episodes::Dataset;
use crate::core::error::{Cause, Result};
use crate::core::job::Job;
use crate::core::location;
use crate::core::video::{Ffmpeg, Format, Reels};

/// The frame that LeRobot trains on, at full size, as the bytes of a PNG file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FramePng {
    /// The dataset's root.
    pub dataset: PathBuf,
    pub episode: u64,
    pub frame: u64,
    pub camera: String,
}

impl Query for FramePng {
    type Answer = Vec<u8>;

    fn answer(&self, workspace: &Workspace, job: &Job) -> Result<Vec<u8>> {
        let dataset = Dataset::outline(&self.dataset)?;
        let episode = dataset.episodes.iter().find(|episode| episode.index == self.episode);
        let episode = episode.ok_or_else(|| Cause::NoSuchEpisode { episode: self.episode }.at(&self.dataset))?;
        let reel = Reels::new(&dataset).of(episode, &self.camera, job)?;
        let frame = usize::try_from(self.frame).unwrap_or(usize::MAX);
        Ok(reel.frame(&workspace.ffmpeg(), frame, Format::FULL)?.to_png()?)
    }

    fn prepare_host(&self, asker: &mut Asker<'_>, host: &str) -> Result<()> {
        asker.share_ffmpeg(host)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct ChooseFfmpeg(PathBuf);

impl Query for ChooseFfmpeg {
    type Answer = ();

    fn answer(&self, workspace: &Workspace, _: &Job) -> Result<()> {
        workspace.choose_ffmpeg(Some(self.0.clone()));
        Ok(())
    }
}

impl Asker<'_> {
    /// Tells a host of the ffmpeg that the user chose, if it is one of that host's.
    pub(super) fn share_ffmpeg(&mut self, host: &str) -> Result<()> {
        match self.workspace.ffmpeg().chosen() {
            Some(program) if location::host_of(program) == Some(host) => self.ask(&ChooseFfmpeg(program.to_owned())),
            _ => Ok(()),
        }
    }
}

impl Workspace {
    /// Names the ffmpeg to try before those on the path.
    pub fn choose_ffmpeg(&self, program: Option<PathBuf>) {
        let mut ffmpeg = locked(&self.0.ffmpeg);
        if ffmpeg.chosen() != program.as_deref() {
            *ffmpeg = Ffmpeg::new(program);
        }
    }

    pub(super) fn ffmpeg(&self) -> Ffmpeg {
        locked(&self.0.ffmpeg).clone()
    }
}
