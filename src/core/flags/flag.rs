//! What can be wrong with one episode.

use serde::{Deserialize, Serialize};

use crate::core::coded::coded;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Flag {
    pub reason: Reason,
    /// Where in the episode it begins.
    pub frame: u64,
}

coded! {
    Reason, "flag_" {
        Short { length: u64, usual: u64 } = "short",
        Idle { percent: u64 } = "idle",
        Jump { joint: String, feature: String, step: f64, usual: f64 } = "jump",
        NonFinite { joint: String, feature: String } = "non_finite",
        /// Its joints could not be read, so the rules on them did not run.
        FramesUnusable = "frames_unusable",
        CameraDark { camera: String, frames: u64 } = "camera_dark",
        CameraFrozen { camera: String, frames: u64 } = "camera_frozen",
        VideoUnusable { camera: String } = "video_unusable",
    }
}

impl Reason {
    pub fn camera(&self) -> Option<&str> {
        match self {
            Self::CameraDark { camera, .. } | Self::CameraFrozen { camera, .. } | Self::VideoUnusable { camera } => {
                Some(camera)
            }
            _ => None,
        }
    }
}
