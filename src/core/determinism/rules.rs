//! Arguments that differ by nature: receive buffers that are still unfilled, and attention's seeds.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rule {
    /// The whole name of the op; its forward calls are meant.
    pub op: &'static str,
    /// An argument goes with all its list items.
    pub keys: &'static [&'static str],
    pub condition: Condition,
    /// Beyond the fourteen that Ascend's scripts have.
    pub is_extended: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Condition {
    Always,
    /// On every rank but `src`.
    OffSource,
    /// The `irecv` items of a batch.
    Received,
}

const fn standard(op: &'static str, keys: &'static [&'static str]) -> Rule {
    Rule { op, keys, condition: Condition::Always, is_extended: false }
}

const fn extended(op: &'static str, keys: &'static [&'static str], condition: Condition) -> Rule {
    Rule { op, keys, condition, is_extended: true }
}

pub static RULES: [Rule; 27] = [
    standard("Distributed.recv", &["input.0"]),
    standard("Distributed.irecv", &["input.0", "input.tensor"]),
    standard("Distributed.isend", &["output.0"]),
    standard("Distributed.gather", &["input.1"]),
    standard("Distributed.all_gather", &["input.0"]),
    standard("Distributed._all_gather_base", &["input.0"]),
    standard("Distributed.all_gather_into_tensor", &["input.0"]),
    standard("Distributed.scatter", &["input.0"]),
    standard("Distributed.reduce_scatter", &["input.0"]),
    standard("Distributed._reduce_scatter_base", &["input.0"]),
    standard("Distributed.reduce_scatter_tensor", &["input.0"]),
    standard("Distributed.all_to_all", &["input.0"]),
    standard("Distributed.all_to_all_single", &["input.0"]),
    standard("NPU.npu_fusion_attention", &["output.4", "output.5"]),
    extended("Distributed.recv", &["input.tensor"], Condition::Always),
    extended("Distributed.gather", &["input.gather_list"], Condition::Always),
    extended("Distributed.all_gather", &["input.tensor_list"], Condition::Always),
    extended("Distributed._all_gather_base", &["input.output_tensor"], Condition::Always),
    extended("Distributed.all_gather_into_tensor", &["input.output_tensor"], Condition::Always),
    extended("Distributed.scatter", &["input.tensor"], Condition::Always),
    extended("Distributed.reduce_scatter", &["input.output"], Condition::Always),
    extended("Distributed._reduce_scatter_base", &["input.output"], Condition::Always),
    extended("Distributed.reduce_scatter_tensor", &["input.output"], Condition::Always),
    extended("Distributed.all_to_all", &["input.output_tensor_list"], Condition::Always),
    extended("Distributed.all_to_all_single", &["input.output"], Condition::Always),
    extended("Distributed.broadcast", &["input.0", "input.tensor"], Condition::OffSource),
    extended("Distributed.batch_isend_irecv", &["input.0", "input.p2p_op_list", "output.0"], Condition::Received),
];

/// Whether `name` is `prefix`, or goes on from it with another part. `linear.1` does not start `linear.10`.
pub fn starts(prefix: &str, name: &str) -> bool {
    name.strip_prefix(prefix.trim_end_matches('.')).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// A rule travels as its place in [`RULES`].
impl Serialize for Rule {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        RULES.iter().position(|rule| rule == self).unwrap_or(RULES.len()).serialize(out)
    }
}

impl<'de> Deserialize<'de> for &'static Rule {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        RULES.get(usize::deserialize(input)?).ok_or_else(|| serde::de::Error::custom("no such rule"))
    }
}
