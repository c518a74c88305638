//! Telling one file of weights from another by 4 KB of it. Fingerprints are stored, so their form must not change.

use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use crate::core::files;

/// The pieces are spread over the file, because most of a fine-tuned model can be frozen.
const PIECES: u64 = 64;
const PIECE: u64 = 64;
const WEIGHTS: [&str; 3] = ["model", "adapter_model", "pytorch_model"];

/// Whether a file of this name, in a model's own folder, belongs to the weights.
pub fn is_of_weights(name: &str) -> bool {
    WEIGHTS.iter().any(|start| name.starts_with(start))
}

pub fn of(path: &Path) -> Option<String> {
    let (mut file, size) = files::open(path).ok()?;
    let mut sample = Vec::new();
    for piece in 1..=PIECES {
        file.seek(SeekFrom::Start(size.saturating_sub(PIECE) / PIECES * piece)).ok()?;
        (&mut file).take(PIECE).read_to_end(&mut sample).ok()?;
    }
    Some(format!("{size}-{:08x}", crc32fast::hash(&sample)))
}
