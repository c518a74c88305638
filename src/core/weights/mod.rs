//! Safetensors files: what they hold, their statistics, and how two of them differ.

mod blocks;
mod drift;
mod dtype;
pub mod fingerprint;
mod header;
mod history;
mod model;
mod moments;
mod scans;
mod statistics;
mod tree;

pub use drift::{Change, Drift};
pub use header::{Header, Tensor};
pub use history::History;
pub use model::{ADAPTER, ADAPTER_CONFIG, Model, SHARD_INDEX, WEIGHTS};
pub use moments::Moments;
pub use scans::{Scans, Sizes};
pub use statistics::{Histogram, Statistics};
pub use tree::{Node, Tree};
