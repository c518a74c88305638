//! Building vocabularies from a corpus, and comparing them.

pub mod build;
pub mod compare;
pub mod curve;
