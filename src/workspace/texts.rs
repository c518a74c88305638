//! The texts that the user hands to a tokenizer, and the files that they save. These are streams and acts, not answers.

use std::path::{Path, PathBuf};

use super::Workspace;
use crate::core::coded::Size;
use crate::core::error::{At, Cause, Error, Result};
use crate::core::files::{self, Look, RECORD_LIMIT};
use crate::core::json::Json;
use crate::core::lines::Lines;
use crate::core::save::{self, Existing};

impl Workspace {
    pub fn text_bytes(&self, path: &Path) -> Result<Vec<u8>> {
        files::read(path, RECORD_LIMIT)
    }

    /// Refuses what does not decode, and more than `limit` bytes.
    pub fn text(&self, path: &Path, limit: u64) -> Result<String> {
        match files::read(path, limit) {
            Ok(bytes) => files::strict_text(&bytes).at(path),
            Err(Error { cause: Cause::TooLarge { .. }, .. }) => Err(Cause::TextTooLong { limit: Size(limit) }.at(path)),
            Err(error) => Err(error),
        }
    }

    /// Hands over the `text` of each row of a JSON Lines file as it is read.
    pub fn each_row_text<E: From<Error>>(
        &self,
        path: &Path,
        mut take: impl FnMut(&str) -> Result<(), E>,
    ) -> Result<(), E> {
        files::refuse_packed(&files::head(path, 16)?).at(path)?;
        let mut lines = Lines::new(files::decoded(files::open(path)?.0));
        while let Some((line, number)) = lines.next().at(path)? {
            if line.trim_ascii().is_empty() {
                continue;
            }
            let row = Json::parse(&String::from_utf8_lossy(line)).unwrap_or_default();
            take(row["text"].text().ok_or_else(|| Cause::RowWithoutText { line: number }.at(path))?)?;
        }
        Ok(())
    }

    /// For refusing a name before long work, where [`Self::save`] would after it.
    pub fn refuse_existing(&self, path: &Path) -> Result<()> {
        if path.is_there() { Err(Cause::Exists.at(path)) } else { Ok(()) }
    }

    /// Writes the whole file or nothing, and gives its absolute path.
    pub fn save(&self, path: &Path, bytes: &[u8], existing: Existing) -> Result<PathBuf> {
        save::write(path, bytes, existing)?;
        Ok(files::absolute(path))
    }
}
