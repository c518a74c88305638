//! Replay: a checkpoint is given recorded observations, in the user's own LeRobot, and its actions are compared with
//! the recorded ones.

mod episodes;
pub mod interpreters;
mod plan;
mod python;
mod score;

use std::path::PathBuf;

pub use plan::{Plan, Target};
pub use python::replay;
pub use score::{Joint, Score};
use serde::{Deserialize, Serialize};

use super::reads::Stamp;

/// What a replay runs in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Runner {
    pub python: PathBuf,
    /// Of the interpreter's folder, which changes when a package with commands, such as LeRobot, is installed.
    installed: Option<Stamp>,
    /// As PyTorch names it.
    pub device: String,
}

impl Runner {
    pub fn new(python: PathBuf, device: &str) -> Self {
        Self { installed: python.parent().and_then(Stamp::of), python, device: device.to_owned() }
    }
}

/// What came of one checkpoint. This is what the scan store keeps.
#[derive(Debug, Serialize, Deserialize)]
pub struct Attempt {
    pub runner: Runner,
    /// LeRobot's version.
    pub lerobot: String,
    /// The failure is LeRobot's exception, or the last output of an interpreter that crashed.
    pub outcome: Result<Vec<Actions>, String>,
}

/// One episode's actions, frame after frame, with a value for each joint.
#[derive(Debug, Serialize, Deserialize)]
pub struct Actions {
    pub episode: u64,
    pub recorded: Vec<f32>,
    pub predicted: Vec<f32>,
}

/// One joint's values among those of `joint_count` joints.
pub fn of_joint(values: &[f32], joint: usize, joint_count: usize) -> impl Iterator<Item = f64> {
    values.iter().skip(joint).step_by(joint_count).map(|value| f64::from(*value))
}
