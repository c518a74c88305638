//! The runs under a folder, kept current.

pub mod dataset;
mod follow;
mod logs;
mod renamed;
pub mod sources;
pub mod status;
mod tree;
mod unsaved;

pub use follow::follow;
pub use logs::Logs;
pub use tree::{Catalog, Change, SEARCH_DEPTH};
pub use unsaved::is_source;
