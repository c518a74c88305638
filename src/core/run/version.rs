//! Which LeRobot wrote a config. No file names the version, so its keys tell.

use crate::core::json::Json;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Version {
    V0_3,
    V0_4,
    V0_5,
    V0_6,
    V0_7,
}

/// A key that each version added to `train_config.json`, newest first.
const MARKS: [(&str, Version); 5] = [
    ("trackio", Version::V0_7),
    ("env_eval_freq", Version::V0_6),
    ("cudnn_deterministic", Version::V0_5),
    ("rename_map", Version::V0_4),
    ("eval_freq", Version::V0_3),
];

impl Version {
    /// Nothing for a hand-written config, which omits most keys.
    pub fn of(train_config: &Json) -> Option<Self> {
        MARKS.into_iter().find(|(key, _)| train_config.get(key).is_some()).map(|(_, version)| version)
    }
}
