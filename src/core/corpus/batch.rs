//! Some consecutive records of one file. Cutting them is quick; checking and parsing is left to the workers.

use std::ops::Range;

use jiter::{Jiter, JiterError, Peek};

use super::field::Field;
use crate::core::error::Cause;
use crate::core::lines::without_ending;

/// Small enough that all cores have work, and that Cancel is felt at once.
pub const BATCH_BYTES: usize = 256 << 10;

/// A reader of one file, which gives its batches in order.
pub trait Source: Send {
    fn next(&mut self) -> Result<Option<Batch>, Cause>;
}

#[derive(Default)]
pub struct Batch {
    pub bytes: Vec<u8>,
    /// If set, every line of `bytes` is a record, and this is the first one's number.
    pub first_line: Option<u64>,
    /// Otherwise each record's place in `bytes`, and its line or row.
    pub records: Vec<(Range<usize>, u64)>,
    /// If set, records are JSON with their text or their chat under this key.
    pub field: Option<Field>,
    pub bad_rows: Tally,
}

/// How many, and the line of the first.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub count: u64,
    pub first: u64,
}

impl Tally {
    pub fn add(&mut self, count: u64, line: u64) {
        if count > 0 {
            self.first = if self.count == 0 { line } else { self.first.min(line) };
            self.count += count;
        }
    }
}

impl Batch {
    pub fn push(&mut self, record: &[u8], line: u64) {
        self.records.push((self.bytes.len()..self.bytes.len() + record.len(), line));
        self.bytes.extend_from_slice(record);
    }

    pub fn has_room(&self) -> bool {
        self.bytes.len() + self.records.len() < BATCH_BYTES
    }

    pub fn unless_empty(self) -> Option<Self> {
        (!self.records.is_empty() || self.bad_rows.count > 0).then_some(self)
    }

    /// Calls `each` for every document with its line, and gives the bad bytes and the bad rows. A chat is its whole row.
    /// In a file that was `transcoded` from another encoding, each bad byte has already become a replacement character.
    pub fn documents<E>(
        &self,
        transcoded: bool,
        mut each: impl FnMut(&str, u64) -> Result<(), E>,
    ) -> Result<(Tally, Tally), E> {
        let mut bad_bytes = Tally::default();
        let mut bad_rows = self.bad_rows;
        let whole = simdutf8::basic::from_utf8(&self.bytes).ok();
        let mut record = |range: Range<usize>, line: u64| {
            let (bytes, mended);
            let text = if let Some(text) = whole.and_then(|whole| whole.get(range.clone())) {
                text
            } else {
                bytes = &self.bytes[range];
                bad_bytes.add(bytes.utf8_chunks().map(|chunk| chunk.invalid().len() as u64).sum(), line);
                mended = String::from_utf8_lossy(bytes);
                &mended
            };
            if transcoded {
                bad_bytes.add(text.matches('\u{fffd}').count() as u64, line);
            }
            let Some(Field { name, is_chat: false }) = &self.field else { return each(text, line) };
            match text_of(text, name) {
                Ok(Row::Text(text)) => return each(&text, line),
                Ok(Row::Null) => {}
                Ok(Row::Other) | Err(_) if text.trim().is_empty() => {}
                Ok(Row::Other) | Err(_) => bad_rows.add(1, line),
            }
            Ok(())
        };
        if let Some(first) = self.first_line {
            let unended = (!self.bytes.ends_with(b"\n")).then_some(self.bytes.len());
            let mut start = 0;
            for (end, line) in memchr::memchr_iter(b'\n', &self.bytes).chain(unended).zip(first..) {
                record(start..start + without_ending(&self.bytes[start..end]).len(), line)?;
                start = end + 1;
            }
        }
        for (range, line) in &self.records {
            record(range.clone(), *line)?;
        }
        Ok((bad_bytes, bad_rows))
    }
}

enum Row {
    Text(String),
    Null,
    Other,
}

/// A row is an object, or the string itself.
fn text_of(json: &str, field: &str) -> Result<Row, JiterError> {
    let mut reader = Jiter::new(json.as_bytes()).with_allow_inf_nan();
    let value = |reader: &mut Jiter<'_>| match reader.peek()? {
        Peek::String => reader.known_str().map(|text| Row::Text(text.to_owned())),
        peek => reader.known_skip(peek).map(|()| if peek == Peek::Null { Row::Null } else { Row::Other }),
    };
    let mut row = Row::Other;
    if reader.peek()? == Peek::Object {
        let mut is_wanted = reader.known_object()?.map(|key| key == field);
        while let Some(wanted) = is_wanted {
            if wanted {
                row = value(&mut reader)?
            } else {
                reader.next_skip()?
            }
            is_wanted = reader.next_key()?.map(|key| key == field);
        }
    } else {
        row = value(&mut reader)?;
    }
    reader.finish()?;
    Ok(row)
}
