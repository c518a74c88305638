//! One column of a CSV, TSV or Parquet file.

use std::io::{Read, Take};
use std::sync::LazyLock;

use csv::ByteRecord;
use regex::bytes::Regex;

use super::batch::{BATCH_BYTES, Batch, Source};
use super::common::{Bytes, too_long};
use super::field::{self, is_named};
use crate::core::delimited::{END, reader, with_end};
use crate::core::error::Cause;
use crate::core::files::RECORD_LIMIT;
use crate::core::job::Job;
use crate::core::parquet::{Column, Text};

/// How a delimited file is laid out, as told from its start.
pub struct Layout {
    delimiter: u8,
    is_quoted: bool,
    /// Titles and empty rows above it count.
    header_row: usize,
    names: Vec<String>,
    /// A space follows each delimiter, also in the header.
    is_spaced: bool,
    pub text_fields: Vec<String>,
}

/// Many TSV files take a quote as text. A cell that goes on after its closing quote gives them away.
fn quotes_its_cells(head: &[u8]) -> bool {
    static WELL_QUOTED: LazyLock<Option<Regex>> = LazyLock::new(|| {
        let open = r#""(?:[^"]|"")*"#;
        let bare = r#"(?:[^"\t\r\n][^\t\r\n]*)?"#;
        Regex::new(&format!(r#"(?-u)\A(?:(?:{open}"|{bare})[\t\r\n])*(?:{open}"?|{bare})\z"#)).ok()
    });
    WELL_QUOTED.as_ref().is_none_or(|pattern| pattern.is_match(head))
}

impl Layout {
    /// Nothing for a file without rows.
    pub fn of(head: &[u8], usual: u8, asked: Option<&str>) -> Option<Self> {
        let wanted = asked.unwrap_or(field::USUAL);
        let candidates =
            [b'|', b';', b'\t', b',', usual].into_iter().filter_map(|delimiter| Self::with(head, delimiter, wanted));
        // Of equally good ones the last wins, which is the extension's.
        candidates.max_by_key(|(fit, _)| *fit).map(|(_, layout)| layout)
    }

    fn with(head: &[u8], delimiter: u8, wanted: &str) -> Option<((bool, bool, usize), Self)> {
        let cells = |row: ByteRecord| {
            row.iter().map(|cell| String::from_utf8_lossy(cell).trim().to_owned()).collect::<Vec<_>>()
        };
        let is_quoted = delimiter != b'\t' || quotes_its_cells(head);
        let rows: Vec<_> = reader(head, delimiter, is_quoted).byte_records().take(200).flatten().map(cells).collect();
        let filled = |row: &Vec<String>| row.iter().filter(|cell| !cell.is_empty()).count();
        let named = rows.iter().take(20).position(|row| row.iter().any(|cell| is_named(cell, wanted)));
        let mut widths: Vec<_> = rows.iter().map(filled).filter(|&width| width > 0).collect();
        widths.sort_unstable();
        let usual_width = *widths.get(widths.len() / 2)?;
        // pandas leaves its index column without a name.
        let is_full =
            |row: &Vec<String>| filled(row) > 0 && filled(row) + usize::from(row[0].is_empty()) >= usual_width;
        let header_row = named.or_else(|| rows.iter().position(is_full))?;
        let names = rows[header_row].clone();
        let body = &rows[header_row + 1..];
        let holds_words = |column: usize| {
            body.iter()
                .filter_map(|row| row.get(column))
                .any(|cell| !cell.is_empty() && cell.replace(',', ".").parse::<f64>().is_err())
        };
        let is_text =
            |(column, name): &(usize, &String)| is_named(name, wanted) || (!name.is_empty() && holds_words(*column));
        let text_fields = names.iter().enumerate().filter(is_text).map(|(_, name)| name.clone()).collect();
        let header = reader(head, delimiter, is_quoted).byte_records().nth(header_row)?.ok()?;
        let is_spaced = header.iter().skip(1).all(|name| name.starts_with(b" "));
        let regular = body.iter().filter(|row| row.len() == names.len()).count();
        let is_table = names.len() > 1 && regular * 10 >= body.len() * 8;
        Some((
            (named.is_some(), is_table, if is_table { regular } else { 0 }),
            Self { delimiter, is_quoted, header_row, names, is_spaced, text_fields },
        ))
    }
}

pub struct Delimited {
    reader: csv::Reader<Take<Bytes>>,
    to_skip: usize,
    column: usize,
    width: usize,
    is_spaced: bool,
    /// The line of a quote that runs to the end of the file.
    unclosed: Option<u64>,
}

impl Delimited {
    pub fn new(bytes: Bytes, layout: &Layout, field: &str) -> Self {
        let column = layout.names.iter().position(|name| name == field).unwrap_or(0);
        Self {
            reader: reader((Box::new(with_end(bytes)) as Bytes).take(0), layout.delimiter, layout.is_quoted),
            to_skip: layout.header_row + 1,
            column,
            width: layout.names.len(),
            is_spaced: layout.is_spaced && column > 0,
            unclosed: None,
        }
    }
}

impl Source for Delimited {
    fn next(&mut self) -> Result<Option<Batch>, Cause> {
        let mut batch = Batch::default();
        let mut row = ByteRecord::new();
        while batch.has_room() {
            // An unclosed quote would otherwise make one row of the whole file.
            self.reader.get_mut().set_limit(RECORD_LIMIT + BATCH_BYTES as u64);
            if !self.reader.read_byte_record(&mut row).map_err(std::io::Error::from)? {
                break;
            }
            let line = row.position().map_or(0, csv::Position::line);
            let is_filled_from = |first: usize| row.iter().skip(first).any(|cell| !cell.trim_ascii().is_empty());
            match row.get(self.column).map(|cell| cell.strip_prefix(b" ").filter(|_| self.is_spaced).unwrap_or(cell)) {
                _ if row.as_slice().len() as u64 > RECORD_LIMIT || self.reader.get_ref().limit() == 0 => {
                    return Err(too_long(line));
                }
                _ if row.as_slice() == END => {}
                _ if row.as_slice().ends_with(END) => self.unclosed = Some(line),
                _ if self.to_skip > 0 => self.to_skip -= 1,
                _ if !is_filled_from(0) => {}
                // A file saved with CRLF has it within cells too.
                Some(cell) if !is_filled_from(self.width) => {
                    match str::from_utf8(cell).ok().filter(|cell| cell.contains('\r')) {
                        Some(cell) => batch.push(cell.replace("\r\n", "\n").as_bytes(), line),
                        None => batch.push(cell, line),
                    }
                }
                _ => batch.bad_rows.add(1, line),
            }
        }
        match (batch.unless_empty(), self.unclosed) {
            (None, Some(line)) => Err(Cause::UnclosedQuote { line }),
            (batch, _) => Ok(batch),
        }
    }
}

pub struct Columnar {
    pub column: Column<Text>,
    pub rows_read: u64,
    /// Progress is counted in bytes of the file.
    pub bytes_per_row: f64,
    pub job: Job,
}

impl Source for Columnar {
    fn next(&mut self) -> Result<Option<Batch>, Cause> {
        let mut batch = Batch::default();
        while batch.has_room()
            && let rows @ 1.. =
                self.column.read(128, |row, text| batch.push(text.data(), self.rows_read + row as u64 + 1))?
        {
            self.rows_read += rows as u64;
            self.job.advance((rows as f64 * self.bytes_per_row) as u64);
        }
        match batch.records.iter().find(|(range, _)| range.len() as u64 > RECORD_LIMIT) {
            Some((_, row)) => Err(too_long(*row)),
            None => Ok(batch.unless_empty()),
        }
    }
}
