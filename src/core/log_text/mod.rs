//! A log as a person reads it. Only a block of bytes is held at a time, so the file's size does not matter.

mod rows;
mod search;
#[cfg(test)]
mod tests;

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
pub use rows::Row;
pub use search::{Direction, text_pattern};
use serde::{Deserialize, Serialize};

use super::error::{At, Result};
use super::files::{self, MB};
use super::job::Job;

const BLOCK: u64 = MB / 16;
/// On each side of a place, reading stops after this many rows, or after `REACH` bytes of bars that fold into fewer.
const ROWS: usize = 150;
const REACH: u64 = 4 * MB;
/// It stops sooner in a bar that goes on for this long, since all of that is one row.
const LONGEST_BAR: u64 = MB / 4;
const LONGEST_ROW: usize = 2000;

/// The rows of some consecutive bytes.
#[derive(Serialize, Deserialize)]
pub struct Excerpt {
    pub rows: Vec<Row>,
    pub bytes: Range<u64>,
    /// Of the whole file.
    pub size: u64,
}

pub struct LogText {
    path: PathBuf,
    file: File,
    size: u64,
    encoding: &'static Encoding,
}

/// Whole lines, unless one alone is longer than a block.
struct Block {
    start: u64,
    bytes: Vec<u8>,
}

impl Block {
    fn end(&self) -> u64 {
        self.start + self.bytes.len() as u64
    }
}

impl LogText {
    pub fn open(path: &Path) -> Result<Self> {
        let head = files::head(path, 16)?;
        files::refuse_packed(&head).at(path)?;
        let encoding = Encoding::for_bom(&head).map_or(UTF_8, |(encoding, _)| encoding);
        let (file, size) = files::open(path)?;
        let mut log = Self { path: path.to_owned(), file, size, encoding };
        log.size -= size % log.unit();
        Ok(log)
    }

    /// The rows before and after the byte `place`, or the last ones.
    pub fn around(&self, place: Option<u64>, folds_bars: bool, job: &Job) -> Result<Excerpt> {
        let middle = match place {
            Some(place) if place < self.size => self.start_of_line(place)?,
            _ => self.size,
        };
        let mut rows = Vec::new();
        let mut start = middle;
        let mut last_new_row = middle;
        while start > 0 && rows.len() < ROWS && middle - start < REACH && last_new_row - start < LONGEST_BAR {
            job.check_cancelled()?;
            let block = self.block_before(start)?;
            let later = std::mem::replace(&mut rows, self.rows(&block, folds_bars));
            let before = later.len();
            rows::append(&mut rows, later, folds_bars);
            start = block.start;
            if rows.len() > before {
                last_new_row = start;
            }
        }
        let mut after = Vec::new();
        let mut end = middle;
        last_new_row = middle;
        while end < self.size && after.len() < ROWS && end - middle < REACH && end - last_new_row < LONGEST_BAR {
            job.check_cancelled()?;
            let block = self.block_from(end)?;
            let mut lines = self.rows(&block, false);
            // The line that was asked for is shown even if it is a bar among bars.
            if end == middle && !lines.is_empty() {
                rows::append(&mut rows, vec![lines.remove(0)], folds_bars);
            }
            let before = after.len();
            rows::append(&mut after, lines, folds_bars);
            end = block.end();
            if after.len() > before {
                last_new_row = end;
            }
        }
        rows.append(&mut after);
        for row in &mut rows {
            if let Some((cut, _)) = row.text.char_indices().nth(LONGEST_ROW) {
                row.text = format!("{}…", &row.text[..cut]);
            }
        }
        Ok(Excerpt { rows, bytes: start..end, size: self.size })
    }

    /// The bytes of one code unit.
    fn unit(&self) -> u64 {
        if self.encoding == UTF_8 { 1 } else { 2 }
    }

    fn read(&self, range: Range<u64>) -> Result<Vec<u8>> {
        let mut bytes = vec![0; (range.end - range.start) as usize];
        let mut file = &self.file;
        file.seek(SeekFrom::Start(range.start)).and_then(|_| file.read_exact(&mut bytes)).at(&self.path)?;
        Ok(bytes)
    }

    /// Where each line ends, after its `\n`, `\r\n` or `\r`.
    fn line_ends<'a>(&self, bytes: &'a [u8]) -> impl DoubleEndedIterator<Item = usize> + use<'a> {
        let encoding = self.encoding;
        memchr::memchr2_iter(b'\n', b'\r', bytes).filter_map(move |at| {
            let (end, newline): (usize, &[u8]) = if encoding == UTF_16LE {
                (at % 2 == 0 && bytes.get(at + 1) == Some(&0)).then_some((at + 2, b"\n\0".as_slice()))?
            } else if encoding == UTF_16BE {
                (at % 2 == 1 && bytes[at - 1] == 0).then_some((at + 1, b"\0\n".as_slice()))?
            } else {
                (at + 1, b"\n")
            };
            let goes_on = bytes[at] == b'\r' && bytes[end..].starts_with(newline);
            (!goes_on).then_some(end)
        })
    }

    fn start_of_line(&self, place: u64) -> Result<u64> {
        let place = place - place % self.unit();
        let from = place.saturating_sub(BLOCK);
        // One unit more shows whether `place` is in the middle of a `\r\n`.
        let bytes = self.read(from..place + self.unit())?;
        let start = self.line_ends(&bytes).map(|end| from + end as u64).rfind(|start| *start <= place);
        Ok(start.unwrap_or(if from == 0 { 0 } else { place }))
    }

    fn block_from(&self, start: u64) -> Result<Block> {
        let mut bytes = self.read(start..self.size.min(start + BLOCK))?;
        if start + BLOCK < self.size {
            let whole = self.line_ends(&bytes).rfind(|end| *end < bytes.len());
            bytes.truncate(whole.unwrap_or(bytes.len()));
        }
        Ok(Block { start, bytes })
    }

    fn block_before(&self, end: u64) -> Result<Block> {
        let from = end.saturating_sub(BLOCK);
        let mut bytes = self.read(from..end)?;
        let cut = self.line_ends(&bytes).next().filter(|first| from > 0 && *first < bytes.len()).unwrap_or(0);
        bytes.drain(..cut);
        Ok(Block { start: from + cut as u64, bytes })
    }

    fn rows(&self, block: &Block, folds_bars: bool) -> Vec<Row> {
        let mut lines = Vec::new();
        let mut from = 0;
        for end in self.line_ends(&block.bytes).chain([block.bytes.len()]) {
            let line = self.encoding.decode_with_bom_removal(&block.bytes[from..end]).0;
            lines.extend(Row::of(&line, block.start + from as u64));
            from = end;
        }
        let mut rows = Vec::new();
        rows::append(&mut rows, lines, folds_bars);
        rows
    }
}
