//! Plain text by line, paragraph or file. JSON Lines are cut the same way.

use std::io::Read;

use super::batch::{BATCH_BYTES, Batch, Source};
use super::common::{Bytes, too_long};
use super::field::Field;
use crate::core::error::Cause;
use crate::core::files::RECORD_LIMIT;
use crate::core::lines::Lines;
use crate::core::tokenizer::lookup::is_blank;

pub struct ByLine {
    reader: Bytes,
    field: Option<Field>,
    /// The start of a line whose end has not been read.
    rest: Vec<u8>,
    line: u64,
}

impl ByLine {
    pub fn new(reader: Bytes, field: Option<Field>) -> Self {
        Self { reader, field, rest: Vec::new(), line: 1 }
    }
}

impl Source for ByLine {
    fn next(&mut self) -> Result<Option<Batch>, Cause> {
        let mut bytes = std::mem::take(&mut self.rest);
        loop {
            let known = bytes.len();
            bytes.reserve(BATCH_BYTES);
            let read = (&mut self.reader).take(BATCH_BYTES as u64).read_to_end(&mut bytes)?;
            if (known + memchr::memchr(b'\n', &bytes[known..]).unwrap_or(read)) as u64 > RECORD_LIMIT {
                return Err(too_long(self.line));
            }
            match memchr::memrchr(b'\n', &bytes[known..]) {
                Some(last) => self.rest = bytes.split_off(known + last + 1),
                None if read > 0 => continue,
                None => {}
            }
            let first_line = Some(self.line);
            self.line += memchr::memchr_iter(b'\n', &bytes).count() as u64;
            return Ok((!bytes.is_empty()).then(|| Batch {
                bytes,
                first_line,
                field: self.field.clone(),
                ..Batch::default()
            }));
        }
    }
}

/// Lines up to a blank one, joined by LF.
pub struct ByParagraph(pub Lines<Bytes>);

impl Source for ByParagraph {
    fn next(&mut self) -> Result<Option<Batch>, Cause> {
        let mut batch = Batch::default();
        let mut is_open = false;
        while let Some((line, number)) = self.0.next()? {
            let was_open = is_open;
            is_open = !String::from_utf8_lossy(line).chars().all(is_blank);
            if !is_open && !batch.has_room() {
                break;
            }
            match batch.records.last_mut() {
                Some((range, first)) if was_open && is_open => {
                    batch.bytes.push(b'\n');
                    batch.bytes.extend_from_slice(line);
                    range.end = batch.bytes.len();
                    if range.len() as u64 > RECORD_LIMIT {
                        return Err(too_long(*first));
                    }
                }
                _ if is_open => batch.push(line, number),
                _ => {}
            }
        }
        Ok(batch.unless_empty())
    }
}

/// The whole file.
pub struct Whole(pub Option<Bytes>);

impl Source for Whole {
    fn next(&mut self) -> Result<Option<Batch>, Cause> {
        let (Some(reader), mut bytes) = (self.0.take(), Vec::new()) else { return Ok(None) };
        if reader.take(RECORD_LIMIT + 1).read_to_end(&mut bytes)? as u64 > RECORD_LIMIT {
            return Err(too_long(1));
        }
        Ok(Some(Batch { records: vec![(0..bytes.len(), 1)], bytes, ..Batch::default() }))
    }
}
