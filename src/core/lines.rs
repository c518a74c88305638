//! Reading lines from a stream, none of them longer than the limit.

use std::io::{BufRead, BufReader, Read};

use super::coded::Size;
use super::error::Cause;
use super::files::RECORD_LIMIT;

pub struct Lines<R> {
    reader: BufReader<R>,
    line: Vec<u8>,
    number: u64,
}

impl<R: Read> Lines<R> {
    pub fn new(reader: R) -> Self {
        Self { reader: BufReader::with_capacity(1 << 16, reader), line: Vec::new(), number: 0 }
    }

    /// The next line without its LF or CRLF, and its number.
    pub fn next(&mut self) -> Result<Option<(&[u8], u64)>, Cause> {
        self.line.clear();
        self.number += 1;
        if (&mut self.reader).take(RECORD_LIMIT + 2).read_until(b'\n', &mut self.line)? == 0 {
            return Ok(None);
        }
        let line = without_ending(&self.line);
        if line.len() as u64 > RECORD_LIMIT {
            return Err(Cause::RecordTooLong { line: self.number, limit: Size(RECORD_LIMIT) });
        }
        Ok(Some((line, self.number)))
    }
}

pub fn without_ending(line: &[u8]) -> &[u8] {
    let line = line.strip_suffix(b"\n").unwrap_or(line);
    line.strip_suffix(b"\r").unwrap_or(line)
}
