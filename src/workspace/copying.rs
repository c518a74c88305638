//! Fetching a checkpoint's model to this machine, as for the robot that is plugged in here.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::texts::{FilePart, LONGEST_PART};
use super::verdicts::{Pointers, Verdicts, Which};
use super::{CheckpointId, Query, RunId, Selection, Workspace, remote};
use crate::core::check::provenance::{self, Provenance};
use crate::core::check::{Checked, Depth, Verdict};
use crate::core::error::{At, Cause, Result};
use crate::core::files::{self, Stamp};
use crate::core::job::Job;
use crate::core::names::{TRAINER_STATE, is_for_resuming};
use crate::core::run::{Checkpoint, Run};
use crate::core::transfer::{self, Partial};

const SHORTEST_PART: u64 = 128 << 10;
/// The window's other questions wait behind a part, so one should take about this long, whatever the line.
const TIME_FOR_A_PART: Duration = Duration::from_millis(400);
/// What a `Trainer` notes about the training beside the model. Running the model needs neither.
const TRAINING_RECORDS: [&str; 2] = [TRAINER_STATE, "training_args.bin"];

/// The files of a checkpoint's model. Without a checkpoint, it is the newest whose save has finished.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModelFiles(pub Selection);

#[derive(PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    pub checkpoint: PathBuf,
    /// A name for the copy's folder.
    pub name: String,
    pub files: Vec<ModelFile>,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct ModelFile {
    /// Within the model's folder, with `/` between folders.
    pub name: String,
    pub path: PathBuf,
    pub stamp: Stamp,
}

impl Manifest {
    pub fn size(&self) -> u64 {
        self.files.iter().fold(0, |sum, file| sum.saturating_add(file.stamp.size))
    }
}

impl Query for ModelFiles {
    type Answer = Manifest;

    fn answer(&self, workspace: &Workspace, _: &Job) -> Result<Manifest> {
        let run = workspace.run(&self.0.run)?;
        let checkpoint = match self.0.checkpoint_path() {
            Some(path) => run.checkpoint(path).ok_or_else(|| Cause::NotFound.at(path))?,
            None => run.newest_finished().ok_or_else(|| Cause::NoCheckpoints.at(&run.path))?,
        };
        let mut model_files = Vec::new();
        for file in &checkpoint.files {
            let path = checkpoint.path.join(&file.name);
            let Some(name) = transfer::name_within(&checkpoint.model_folder, &path) else { continue };
            let is_of_training = is_for_resuming(&name) || TRAINING_RECORDS.iter().any(|start| name.starts_with(start));
            // The copy of a copy gets a record of its own.
            if !is_of_training
                && name != provenance::FILE
                && let Some(stamp) = Stamp::of(&path)
            {
                model_files.push(ModelFile { name, path, stamp });
            }
        }
        if run.is_mid_save(checkpoint) || !checkpoint.weights_are_usable() || model_files.is_empty() {
            return Err(Cause::CopyUnfinished.at(&checkpoint.path));
        }
        Ok(Manifest { checkpoint: checkpoint.path.clone(), name: name_for(&run, checkpoint), files: model_files })
    }
}

fn name_for(run: &Run, checkpoint: &Checkpoint) -> String {
    let mut parts = vec![run.name.clone()];
    parts.extend(checkpoint.step.map(|step| step.to_string()));
    parts.extend(checkpoint.copy_name.clone());
    parts.join("_").replace(['/', '\\', ':', '*', '?', '"', '<', '>', '|'], "_")
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Checksum(PathBuf);

impl Query for Checksum {
    type Answer = Vec<u8>;

    fn answer(&self, _: &Workspace, job: &Job) -> Result<Vec<u8>> {
        transfer::sha256(&self.0, job)
    }
}

/// Where a copy goes.
pub enum Destination {
    Named(PathBuf),
    /// Under the name that its [`Manifest`] gives.
    Inside(PathBuf),
}

/// A model that is about to be copied, as it was judged where its log and its run are.
pub struct Original {
    run: RunId,
    pub manifest: Manifest,
    pub checked: Arc<Checked>,
    /// The step to take instead, if this one is wrong or fails.
    pub last_sound: Option<u64>,
}

impl Workspace {
    /// Reads the checkpoint's weights on its own machine. If they are bad, it reads others until some are not.
    pub fn judge_original(&self, selection: &Selection, pointers: &Pointers, job: &Job) -> Result<Original> {
        let manifest = self.ask(&ModelFiles(selection.clone()), job)?;
        let run = selection.run.clone();
        let ask =
            |which, depth| self.ask(&Verdicts { run: run.clone(), which, depth, pointers: pointers.clone() }, job);
        let judge = |path: &Path| {
            let mut report = ask(Which::One(CheckpointId::at(path)), Depth::Values)?;
            report.checkpoints.pop().ok_or_else(|| Cause::NotFound.at(path))
        };
        let checked = judge(&manifest.checkpoint)?;
        let mut last_sound = None;
        if checked.inference >= Verdict::Wrong {
            let all = ask(Which::All, Depth::Headers)?;
            for other in all.checkpoints.iter().rev().filter(|other| other.inference < Verdict::Wrong) {
                // Training may have removed it meanwhile.
                let Ok(other) = judge(&other.path) else { continue };
                if other.inference == Verdict::Ok {
                    last_sound = other.step;
                    break;
                }
            }
            job.check_cancelled()?;
        }
        Ok(Original { run, manifest, checked, last_sound })
    }

    /// Gives the copy's folder. After a failure, the same call goes on where this one stopped.
    pub fn copy_model(&self, original: &Original, destination: &Destination, job: &Job) -> Result<PathBuf> {
        let (Destination::Named(place) | Destination::Inside(place)) = destination;
        if remote::host_to_ask(place).is_some() {
            return Err(Cause::NotHere.at(place));
        }
        let manifest = &original.manifest;
        let folder = match destination {
            Destination::Named(folder) => files::absolute(folder),
            Destination::Inside(parent) => transfer::inside(&files::absolute(parent), &manifest.name)?,
        };
        let partial = Partial::begin(&folder)?;
        job.start_over(manifest.size());
        for file in &manifest.files {
            let was_resumed = self.fetch(file, &partial, job)?;
            if self.is_intact(file, &partial, job)? {
                continue;
            }
            // What an earlier attempt left may be of an earlier save.
            if was_resumed {
                job.add_to_total(file.stamp.size);
                self.fetch(file, &partial, job)?;
            }
            if !was_resumed || !self.is_intact(file, &partial, job)? {
                return Err(Cause::CopyDiffers.at(&file.path));
            }
        }
        // Each file is right, but a resumed run may have saved over the checkpoint between two of them,
        // or since it was judged.
        let same = Selection { run: original.run.clone(), checkpoint: Some(CheckpointId::at(&manifest.checkpoint)) };
        if self.ask(&ModelFiles(same), job)? != *manifest {
            return Err(Cause::CopyDiffers.at(&manifest.checkpoint));
        }
        partial.keep_only(manifest.files.iter().map(|file| file.name.as_str()))?;
        Provenance::write(&original.checked, partial.folder())?;
        partial.finish()?;
        Ok(folder)
    }

    /// Fetches what is still missing of the file, and gives whether an earlier attempt had left a part.
    fn fetch(&self, file: &ModelFile, partial: &Partial, job: &Job) -> Result<bool> {
        let (mut copy, path, mut offset) = partial.resume(&file.name)?;
        let was_resumed = offset > 0;
        job.advance(offset.min(file.stamp.size));
        let mut length = SHORTEST_PART;
        while offset < file.stamp.size {
            let began = Instant::now();
            let wanted = length.min(file.stamp.size - offset);
            let part = self.ask(&FilePart { path: file.path.clone(), offset, length: wanted }, job)?;
            if part.len() as u64 != wanted {
                return Err(Cause::CopyDiffers.at(&file.path));
            }
            copy.write_all(&part).at(&path)?;
            offset += wanted;
            job.advance(wanted);
            job.check_cancelled()?;
            length = if began.elapsed() < TIME_FOR_A_PART { length * 2 } else { length / 2 };
            length = length.clamp(SHORTEST_PART, LONGEST_PART);
        }
        copy.sync_all().at(&path)?;
        Ok(was_resumed)
    }

    /// Whether the copy has the original's checksum. One that does not is discarded.
    fn is_intact(&self, file: &ModelFile, partial: &Partial, job: &Job) -> Result<bool> {
        let (_, copy, _) = partial.resume(&file.name)?;
        let is_same = self.ask(&Checksum(file.path.clone()), job)? == transfer::sha256(&copy, job)?;
        if !is_same {
            partial.discard(&file.name)?;
        }
        Ok(is_same)
    }
}
