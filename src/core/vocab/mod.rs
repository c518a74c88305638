//! Building vocabularies from a corpus, and comparing them.

pub mod build;
pub mod compare;
pub mod curve;
mod held_out;
pub mod usage;
mod writing;
