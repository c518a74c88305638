//! The curves that are shown beneath the cameras: each joint's state and action through one episode.

use std::path::Path;

use crate::core::episodes::Feature;
use crate::core::error::{At, Cause, Result};
use crate::core::job::Job;
use crate::core::parquet::Parquet;

const STATE: &str = "observation.state";
const ACTION: &str = "action";
/// A wider feature is an embedding or a map, and no set of joints.
const MOST_JOINTS: u64 = 256;

/// Each list has a value for every frame, or none if the dataset does not record it.
#[derive(Default, serde::Serialize, serde::Deserialize)]
pub struct Signal {
    /// As the dataset names it, or else its place, such as `[0]`.
    pub joint: String,
    pub state: Vec<f32>,
    pub action: Vec<f32>,
}

/// How many frames the episode has in the file `table`, and its signals.
pub fn signals(table: &Path, episode: u64, features: &[Feature], job: &Job) -> Result<(usize, Vec<Signal>)> {
    let file = Parquet::open(table)?;
    let mut rows = Vec::new();
    let read = file.numbers("episode_index", job, |row, values| {
        if values.first() == Some(&(episode as f64)) {
            rows.push(row);
        }
    });
    read.at(table)?;
    if rows.is_empty() {
        return Err(Cause::NoSuchEpisode { episode }.at(table));
    }
    let columns = file.names();
    let is_usable =
        |feature: &&Feature| feature.is_numeric() && feature.width() <= MOST_JOINTS && columns.contains(&feature.name);
    let mut signals = Vec::<Signal>::new();
    for whole in [ACTION, STATE] {
        for feature in features.iter().filter(is_usable) {
            // Some robots split them, as in `action.left_arm`.
            let Some(part) = feature.name.strip_prefix(whole) else { continue };
            if !part.is_empty() && !part.starts_with('.') {
                continue;
            }
            let action = features.iter().find(|other| other.name == format!("{ACTION}{part}"));
            let is_like_action = action.is_some_and(|action| action.width() == feature.width());
            for (place, values) in read_joints(&file, feature, &rows, job).at(table)?.into_iter().enumerate() {
                let name = feature.names.get(place).cloned().unwrap_or_else(|| format!("[{place}]"));
                let joint = format!("{} {name}", part.trim_start_matches('.')).trim_start().to_owned();
                // Without names, only equal widths suggest that the same place means the same joint.
                let can_pair = is_like_action || place < feature.names.len();
                let is_its_action = |signal: &&mut Signal| can_pair && signal.joint == joint && signal.state.is_empty();
                if whole == ACTION {
                    signals.push(Signal { joint, action: values, ..Signal::default() });
                } else if let Some(signal) = signals.iter_mut().find(is_its_action) {
                    signal.state = values;
                } else {
                    signals.push(Signal { joint, state: values, ..Signal::default() });
                }
            }
        }
    }
    Ok((rows.len(), signals))
}

/// `rows` rise. What a row lacks is not a number.
fn read_joints(file: &Parquet, feature: &Feature, rows: &[usize], job: &Job) -> Result<Vec<Vec<f32>>, Cause> {
    let mut joints = vec![vec![f32::NAN; rows.len()]; feature.width() as usize];
    let mut frame = 0;
    file.numbers(&feature.name, job, |row, values| {
        if rows.get(frame) == Some(&row) {
            for (joint, value) in joints.iter_mut().zip(values) {
                joint[frame] = *value as f32;
            }
            frame += 1;
        }
    })?;
    Ok(joints)
}
