//! The texts that the user hands to a tokenizer, and the files that they save, on whichever machine.

use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::{Query, Workspace, remote};
use crate::core::error::{At, Cause, Error, Result};
use crate::core::files::{self, Look, MB, RECORD_LIMIT};
use crate::core::job::Job;
use crate::core::json::Json;
use crate::core::lines::Lines;
use crate::core::save::{self, Existing};

pub(super) const LONGEST_PART: u64 = 16 * MB;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct FileBytes {
    path: PathBuf,
    limit: u64,
}

impl Query for FileBytes {
    type Answer = ByteBuf;

    fn answer(&self, _: &Workspace, _: &Job) -> Result<ByteBuf> {
        files::read(&self.path, self.limit).map(ByteBuf::from)
    }
}

/// Fewer bytes than `length` come only at the end of the file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct FilePart {
    pub path: PathBuf,
    pub offset: u64,
    pub length: u64,
}

impl Query for FilePart {
    type Answer = ByteBuf;

    fn answer(&self, _: &Workspace, _: &Job) -> Result<ByteBuf> {
        let (mut file, _) = files::open(&self.path)?;
        file.seek(SeekFrom::Start(self.offset)).at(&self.path)?;
        let mut bytes = Vec::new();
        file.take(self.length.min(LONGEST_PART)).read_to_end(&mut bytes).at(&self.path)?;
        Ok(ByteBuf::from(bytes))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct IsThere(PathBuf);

impl Query for IsThere {
    type Answer = bool;

    fn answer(&self, _: &Workspace, _: &Job) -> Result<bool> {
        Ok(self.0.is_there())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Save {
    path: PathBuf,
    bytes: ByteBuf,
    existing: Existing,
}

impl Query for Save {
    type Answer = PathBuf;

    fn answer(&self, _: &Workspace, _: &Job) -> Result<PathBuf> {
        save::write(&self.path, &self.bytes, self.existing)?;
        Ok(files::absolute(&self.path))
    }
}

/// A file of another machine, read a part at a time.
struct RemoteFile<'a> {
    workspace: &'a Workspace,
    next: FilePart,
    part: io::Cursor<Vec<u8>>,
}

impl Read for RemoteFile<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.part.position() == self.part.get_ref().len() as u64 {
            let part = self.workspace.ask(&self.next, &Job::default()).map_err(|_| io::ErrorKind::ConnectionAborted)?;
            self.next.offset += part.len() as u64;
            self.part = io::Cursor::new(part.into_vec());
        }
        self.part.read(buffer)
    }
}

impl Workspace {
    pub fn text_bytes(&self, path: &Path) -> Result<Vec<u8>> {
        self.ask(&FileBytes { path: path.to_owned(), limit: RECORD_LIMIT }, &Job::default()).map(ByteBuf::into_vec)
    }

    /// Refuses what does not decode, and more than `limit` bytes.
    pub fn text(&self, path: &Path, limit: u64) -> Result<String> {
        files::strict_text(&self.ask(&FileBytes { path: path.to_owned(), limit }, &Job::default())?).at(path)
    }

    /// The same, but a file that is too large is sent to the Datasets page.
    pub fn playground_text(&self, path: &Path, limit: u64) -> Result<String> {
        match self.text(path, limit) {
            Err(Error { cause: Cause::TooLarge { limit }, .. }) => Err(Cause::TextTooLong { limit }.at(path)),
            outcome => outcome,
        }
    }

    /// The bytes of a file that is no archive or table.
    pub(super) fn text_stream(&self, path: &Path) -> Result<Box<dyn Read + '_>> {
        let part = |length| FilePart { path: path.to_owned(), offset: 0, length };
        files::refuse_packed(&self.ask(&part(16), &Job::default())?).at(path)?;
        if remote::host_to_ask(path).is_some() {
            Ok(Box::new(RemoteFile { workspace: self, next: part(4 * MB), part: io::Cursor::default() }))
        } else {
            Ok(Box::new(files::open(path)?.0))
        }
    }

    /// Hands over the `text` of each row of a JSON Lines file as it is read.
    pub fn each_row_text<E: From<Error>>(
        &self,
        path: &Path,
        mut take: impl FnMut(&str) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut lines = Lines::new(files::decoded(self.text_stream(path)?));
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
        if self.ask(&IsThere(path.to_owned()), &Job::default())? { Err(Cause::Exists.at(path)) } else { Ok(()) }
    }

    /// Writes the whole file or nothing, and gives its absolute path.
    pub fn save(&self, path: &Path, bytes: &[u8], existing: Existing) -> Result<PathBuf> {
        self.ask(&Save { path: path.to_owned(), bytes: ByteBuf::from(bytes), existing }, &Job::default())
    }
}
