//! How a policy's dataset was recorded, which is how the robot has to run it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::core::episodes::Dataset;
use crate::core::json::Json;

/// It is stored in the record of a copy, under these names.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recording {
    pub robot_type: Option<String>,
    pub fps: Option<f64>,
    /// That of the first episode that was trained on.
    pub task: Option<String>,
    /// Whether the run trained on more than that task.
    #[serde(default)]
    pub has_other_tasks: bool,
    /// The width and height of each camera, by its column.
    pub cameras: BTreeMap<String, Option<(u64, u64)>>,
}

impl Recording {
    /// `train` is the training config, which chooses the episodes.
    pub fn of(dataset: &Dataset, train: &Json) -> Self {
        let trained_on = dataset.trained_on(&train["dataset"]);
        let first = dataset.episodes.iter().find(|episode| trained_on.contains(&episode.index));
        let task = first.and_then(|episode| episode.tasks.first()).or(dataset.tasks.first().map(|task| &task.text));
        let episodes = dataset.episodes.iter().filter(|episode| trained_on.contains(&episode.index));
        let has_other_tasks = episodes.flat_map(|episode| &episode.tasks).any(|other| Some(other) != task);
        let cameras = dataset.features.iter().filter(|feature| feature.is_camera());
        Self {
            robot_type: dataset.robot.clone(),
            fps: dataset.fps,
            task: task.map(|text| text.trim().to_owned()),
            has_other_tasks,
            cameras: cameras.map(|camera| (camera.name.clone(), camera.picture_size())).collect(),
        }
    }
}
