//! LeRobot's releases: which one wrote a checkpoint, and what each accepts.

use std::fmt;

use super::json::Json;

/// A release of LeRobot, ordered by age.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Release(u16, u16, u16);

/// A key that each release added to `train_config.json`, newest first.
const MARKS: [(&str, Release); 8] = [
    ("trackio", Release::V0_7_1),
    ("dataloader_multiprocessing_context", Release::V0_6_1),
    ("env_eval_freq", Release::V0_6_0),
    ("cudnn_deterministic", Release::V0_5_1),
    ("peft", Release::V0_4_4),
    ("rename_map", Release::V0_4_2),
    ("checkpoint_path", Release::V0_4_2),
    ("eval_freq", Release::V0_3_3),
];

impl Release {
    pub const V0_3_3: Self = Self(0, 3, 3);
    pub const V0_4_0: Self = Self(0, 4, 0);
    pub const V0_4_2: Self = Self(0, 4, 2);
    pub const V0_4_3: Self = Self(0, 4, 3);
    pub const V0_4_4: Self = Self(0, 4, 4);
    pub const V0_5_0: Self = Self(0, 5, 0);
    pub const V0_5_1: Self = Self(0, 5, 1);
    pub const V0_6_0: Self = Self(0, 6, 0);
    pub const V0_6_1: Self = Self(0, 6, 1);
    pub const V0_7_0: Self = Self(0, 7, 0);
    pub const V0_7_1: Self = Self(0, 7, 1);

    /// The newest release that writes such a `train_config.json`. Nothing for a hand-written one, which omits most keys.
    pub fn of(train_config: &Json) -> Option<Self> {
        MARKS.into_iter().find(|(key, _)| train_config.get(key).is_some()).map(|(_, release)| release)
    }
}

impl fmt::Display for Release {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}.{}.{}", self.0, self.1, self.2)
    }
}
