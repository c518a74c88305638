//! What the readers of all formats share.

use std::io::Read;

use crate::core::coded::Size;
use crate::core::error::{Cause, Error};
use crate::core::files::RECORD_LIMIT;
use crate::core::tokenizer::lookup::is_blank;

pub type Bytes = Box<dyn Read + Send>;

/// Bad bytes, bad rows and files that could not be read to their end, each with its place.
pub type Faults = Vec<Error>;

pub fn too_long(line: u64) -> Cause {
    Cause::RecordTooLong { line, limit: Size(RECORD_LIMIT) }
}

pub fn is_blank_document(text: &str) -> bool {
    text.chars().rev().all(is_blank)
}
