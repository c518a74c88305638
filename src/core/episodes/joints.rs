//! The range of each dimension of the state and the action.

use std::collections::BTreeMap;
use std::path::Path;

use super::Feature;
use super::tables::json_rows;
use crate::core::error::Result;
use crate::core::files::Look;
use crate::core::json::Json;

#[derive(serde::Serialize, serde::Deserialize)]
pub struct Joint {
    pub feature: String,
    pub name: String,
    pub min: f64,
    pub max: f64,
}

impl Joint {
    pub fn is_constant(&self) -> bool {
        self.min == self.max
    }
}

/// From `stats.json`, or from the statistics that v2.1 keeps for each episode.
pub fn read(root: &Path, features: &[Feature]) -> Result<Vec<Joint>> {
    let is_motion = |feature: &&Feature| {
        !feature.is_camera() && ["action", "observation."].iter().any(|start| feature.name.starts_with(start))
    };
    let mut joints = BTreeMap::<_, Joint>::new();
    let mut widen = |stats: &Json| {
        for (place, feature) in features.iter().filter(is_motion).enumerate() {
            let bounds = stats[&feature.name]["min"].items().iter().zip(stats[&feature.name]["max"].items());
            for (dimension, (min, max)) in
                bounds.enumerate().filter_map(|(at, (min, max))| Some((at, (min.real()?, max.real()?))))
            {
                let name = || feature.names.get(dimension).cloned().unwrap_or_else(|| format!("[{dimension}]"));
                let joint = joints.entry((place, dimension)).or_insert_with(|| Joint {
                    feature: feature.name.clone(),
                    name: name(),
                    min,
                    max,
                });
                joint.min = joint.min.min(min);
                joint.max = joint.max.max(max);
            }
        }
    };
    let by_episode = root.join("meta/episodes_stats.jsonl");
    if by_episode.is_there() {
        json_rows(&by_episode, |row| row.get("stats").map(&mut widen))?;
    } else {
        widen(&Json::read(&root.join("meta/stats.json"))?);
    }
    Ok(joints.into_values().collect())
}
