//! Line ends as Python reads text, and so `datasets`: CR, LF and CRLF each end a line.

use std::io::{self, Read};

/// Gives LF for every line end.
pub struct Newlines<R> {
    reader: R,
    /// The last byte read was a CR, so an LF that comes next belongs to it.
    is_after_return: bool,
}

impl<R: Read> Newlines<R> {
    pub fn new(reader: R) -> Self {
        Self { reader, is_after_return: false }
    }

    /// Rewrites `bytes` in place, and gives their new length.
    fn translate(&mut self, bytes: &mut [u8]) -> usize {
        let mut from = usize::from(self.is_after_return && bytes.first() == Some(&b'\n'));
        let mut length = 0;
        self.is_after_return = bytes.last() == Some(&b'\r');
        while let Some(distance) = memchr::memchr(b'\r', &bytes[from..]) {
            bytes.copy_within(from..from + distance, length);
            bytes[length + distance] = b'\n';
            length += distance + 1;
            from += distance + 1;
            from += usize::from(bytes.get(from) == Some(&b'\n'));
        }
        if from > length {
            bytes.copy_within(from.., length);
        }
        length + bytes.len() - from
    }
}

impl<R: Read> Read for Newlines<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let read = self.reader.read(buffer)?;
            if read == 0 {
                return Ok(0);
            }
            // Giving nothing would mean the end of the file.
            let length = self.translate(&mut buffer[..read]);
            if length > 0 {
                return Ok(length);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn line_ends_become_lf_wherever_the_reads_are_cut() {
        proptest!(crate::core::testing::seeded(500), |(text in "[ab\r\n]{0,24}", size in 1..6usize)| {
        let mut reader = Newlines::new(text.as_bytes());
        let mut buffer = vec![0; size];
        let mut all = Vec::new();
                    while let read @ 1.. = reader.read(&mut buffer).unwrap() {
                        all.extend_from_slice(&buffer[..read]);
                    }
                    prop_assert_eq!(all, text.replace("\r\n", "\n").replace('\r', "\n").into_bytes());
                });
    }
}
