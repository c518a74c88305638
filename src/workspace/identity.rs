//! Names for runs and checkpoints. A path becomes one of these once, in [`super::resolve`].

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::core::run::{Checkpoint, Run};

/// A run that the workspace has found, by its absolute path.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct RunId(PathBuf);

/// A checkpoint by its folder and not by its step, so that a copied `last` and an averaged model are ones of their own.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct CheckpointId(PathBuf);

/// A run, and perhaps one of its checkpoints. Without one, each query takes the newest that serves it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Selection {
    pub run: RunId,
    pub checkpoint: Option<CheckpointId>,
}

impl RunId {
    pub fn of(run: &Run) -> Self {
        Self(run.path.clone())
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl CheckpointId {
    pub fn of(checkpoint: &Checkpoint) -> Self {
        Self(checkpoint.path.clone())
    }

    /// For the path of a checkpoint that an answer gave.
    pub(super) fn at(path: &Path) -> Self {
        Self(path.to_owned())
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Selection {
    pub fn of(run: &Run, checkpoint: Option<&Checkpoint>) -> Self {
        Self { run: RunId::of(run), checkpoint: checkpoint.map(CheckpointId::of) }
    }

    pub fn checkpoint_path(&self) -> Option<&Path> {
        self.checkpoint.as_ref().map(CheckpointId::path)
    }
}
