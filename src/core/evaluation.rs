//! The `eval_info.json` that `lerobot-eval` writes at its end.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::error::{Cause, Result};
use super::files::{Look, Stamp};
use super::json::Json;

pub const EVAL_INFO: &str = "eval_info.json";

/// The result in an `eval_info.json`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Evaluation {
    pub file: PathBuf,
    /// When the file was written, in seconds since 1970.
    pub written: u64,
    /// How long the episodes took.
    pub seconds: f64,
    /// Of the episodes that succeeded, from 0 to 1.
    pub share: f64,
    pub episodes: u64,
    /// The groups of tasks, such as `pusht`. Empty for LeRobot 0.3, which does not name them.
    pub tasks: String,
}

impl Evaluation {
    /// Takes the file or its folder.
    pub fn read(path: &Path) -> Result<Self> {
        let file = if path.is_a_folder() { path.join(EVAL_INFO) } else { path.to_owned() };
        let info = Json::read(&file)?;
        // LeRobot 0.3 has `aggregated` and `per_episode`.
        let overall = info.get("overall").unwrap_or(&info["aggregated"]);
        let episodes = overall["n_episodes"].count().unwrap_or(info["per_episode"].items().len() as u64);
        let percent = overall["pc_success"].real().filter(|percent| (0.0..=100.0).contains(percent));
        let Some(percent) = percent.filter(|_| episodes > 0) else { return Err(Cause::NoSuccessRate.at(file)) };
        let mut groups: Vec<_> = info["per_group"].entries().iter().map(|(name, _)| name.as_str()).collect();
        groups.sort_unstable();
        Ok(Self {
            written: Stamp::of(&file).map_or(0, |stamp| super::clock::seconds(stamp.modified)),
            seconds: overall["eval_s"].real().filter(|seconds| seconds.is_finite()).unwrap_or(0.0),
            share: percent / 100.0,
            episodes,
            tasks: groups.join(", "),
            file,
        })
    }
}
