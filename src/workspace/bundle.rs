//! The few files that a vocabulary is made of, packed to be opened on another machine.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use tempfile::TempDir;

use crate::core::error::{At, Result};
use crate::core::files::{self, Look};
use crate::core::reads::Reads;
use crate::core::save::{self, Existing};
use crate::core::tokenizer::{SIZE_LIMIT, gguf};
use crate::core::transfer;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Bundle {
    /// The name of the file to open.
    main: String,
    /// By their names below its folder.
    files: Vec<(String, ByteBuf)>,
}

impl Bundle {
    /// `read` is what opening `main` has read, so a new format needs nothing here.
    pub fn of(main: &Path, read: &Reads) -> Result<Self> {
        let folder = main.parent().unwrap_or(main);
        let mut packed = Vec::new();
        for path in read.contents().filter(|path| path.is_a_file()) {
            let Some(name) = transfer::name_within(folder, path) else { continue };
            let bytes = if gguf::is_gguf(path) {
                files::head(path, gguf::metadata_length(path)?)
            } else {
                files::read(path, SIZE_LIMIT)
            };
            packed.push((name, ByteBuf::from(bytes?)));
        }
        Ok(Self { main: files::name(main), files: packed })
    }

    /// Gives the file to open. It lasts as long as the folder does.
    pub fn unpack(&self) -> Result<(TempDir, PathBuf)> {
        let folder = tempfile::tempdir().at(&std::env::temp_dir())?;
        for (name, bytes) in &self.files {
            save::write(&transfer::inside(folder.path(), name)?, bytes, Existing::Replace)?;
        }
        let main = transfer::inside(folder.path(), &self.main)?;
        Ok((folder, main))
    }
}
