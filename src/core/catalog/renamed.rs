//! LeRobot refuses a folder that exists, so people rename a run and train again under its old name. Logs and Trackio
//! know both trainings by that name. What began after the renamed run's last save is of the other.

use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::time::SystemTime;

use crate::core::files::{self, Look, Stamp};
use crate::core::metrics::printed;
use crate::core::run::{Layout, Run};
use crate::core::written;

/// The start of 2024. A file that claims to be older than LeRobot has lost its time.
const EARLIEST_SAVE: u64 = 1_704_067_200;
const HALF_HOUR: f64 = 1800.0;
const FARTHEST_ZONE: f64 = 15.0 * 3600.0;
/// Of a log, for finding its last line with a time.
const TAIL: u64 = 1 << 16;

pub struct Renamed {
    /// Seconds since 1970.
    pub last_save: u64,
    /// Whether another folder has its old name.
    has_successor: bool,
}

impl Renamed {
    /// Nothing for a run whose folder still has the name that it was trained under.
    pub fn of(run: &Run) -> Option<Self> {
        let old_name = files::name(&written::path(run.newest_config()["output_dir"].text()?));
        if run.layout != Layout::Steps || old_name == files::name(&run.path) {
            return None;
        }
        // Nobody edits the largest file, as they do a config.
        let largest = run.checkpoints.last()?.files.iter().max_by_key(|file| file.stamp.size)?;
        let last_save = largest.stamp.modified.duration_since(SystemTime::UNIX_EPOCH).ok()?.as_secs();
        let has_successor = run.path.with_file_name(old_name).is_a_folder();
        (last_save > EARLIEST_SAVE).then_some(Self { last_save, has_successor })
    }

    /// The same time by the clock of `log`, which may be in another zone.
    pub fn last_save_in(&self, log: &Path) -> u64 {
        let behind = clock_behind(log).unwrap_or(0.0);
        // A log that was copied later looks as if its clock were behind, and would then lose the run's own launch.
        let behind = if self.has_successor { behind } else { behind.min(0.0) };
        (self.last_save as f64 - behind) as u64
    }
}

/// Seconds by which a log's last time is earlier than its last write, if a time zone can explain that.
fn clock_behind(log: &Path) -> Option<f64> {
    let written = Stamp::of(log)?.modified.duration_since(SystemTime::UNIX_EPOCH).ok()?.as_secs_f64();
    let (mut file, size) = files::open(log).ok()?;
    let mut tail = Vec::new();
    file.seek(SeekFrom::Start(size.saturating_sub(TAIL))).ok()?;
    file.take(TAIL).read_to_end(&mut tail).ok()?;
    let stated = files::text(&tail).lines().rev().map(printed::time_in).find(|time| time.is_finite())?;
    let behind = ((written - stated) / HALF_HOUR).round() * HALF_HOUR;
    (behind.abs() < FARTHEST_ZONE).then_some(behind)
}
