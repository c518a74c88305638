//! Reading CSV and TSV so that a file that breaks off is noticed.

use std::io::Read;

/// Read as a last line. Where a quote is never closed, it shows up inside that cell.
pub const END: &[u8] = b"\xff\0\xff";

pub fn with_end(bytes: impl Read) -> impl Read {
    bytes.chain(&b"\n"[..]).chain(END)
}

/// Gives every row, of any width: the header may stand beneath a title.
pub fn reader<R: Read>(bytes: R, delimiter: u8, is_quoted: bool) -> csv::Reader<R> {
    csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter)
        .quoting(is_quoted)
        .from_reader(bytes)
}
