//! Opening one file of a corpus: its compression, its encoding, its format and its field.

use std::io::{self, Cursor, Read};
use std::path::Path;

use super::arrow::Arrow;
use super::batch::Source;
use super::common::Bytes;
use super::field::{self, Candidates, Field};
use super::json_rows::{self, Items};
use super::newlines::Newlines;
use super::plain::{ByLine, ByParagraph, Whole};
use super::rows::{self, ByRow, OfParquet};
use super::tables::{Columnar, Delimited, Layout};
use super::{CorpusOptions, Document, Kind, kind_of};
use crate::core::error::{At, Cause, Result};
use crate::core::files::{self, MB};
use crate::core::job::Job;
use crate::core::lines::Lines;
use crate::core::parquet::{Parquet, Text};

/// Enough of most files to see their fields, and the most that is read to see a first row that is longer.
const HEAD_BYTES: u64 = 1 << 18;
const HEAD_LIMIT: u64 = 64 * MB;

struct Counted<R>(R, Job);

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&count| self.1.advance(count as u64))
    }
}

/// Opens the files, and remembers the fields of the last that had any.
pub struct Opener<'a> {
    options: &'a CorpusOptions,
    job: &'a Job,
    /// Unset for UTF-8.
    pub encoding: Option<&'static encoding_rs::Encoding>,
    pub fields: Vec<String>,
    pub field: Option<String>,
}

impl<'a> Opener<'a> {
    pub fn new(options: &'a CorpusOptions, job: &'a Job) -> Result<Self> {
        let named = |name: &String| {
            encoding_rs::Encoding::for_label_no_replacement(name.replace("cp936", "gbk").as_bytes())
                .ok_or(Cause::UnknownEncoding { name: name.clone() })
        };
        let encoding = options.encoding.as_ref().map(named).transpose()?;
        let encoding = encoding.filter(|encoding| *encoding != encoding_rs::UTF_8);
        Ok(Self { options, job, encoding, fields: Vec::new(), field: None })
    }

    pub fn open(&mut self, path: &Path) -> Result<Box<dyn Source>> {
        match kind_of(path).unwrap_or(Kind::Plain) {
            Kind::Parquet => self.parquet(path),
            Kind::Arrow => self.arrow(path),
            Kind::Json => self.json(path, false),
            Kind::JsonLines => self.json(path, true),
            Kind::Delimited(usual) => self.delimited(path, usual),
            Kind::Plain => {
                let (head, rest) = self.text(path)?;
                let bytes: Bytes = Box::new(Newlines::new(Cursor::new(head).chain(rest)));
                Ok(match self.options.document {
                    Document::Line => Box::new(ByLine::new(bytes, None)),
                    Document::Paragraph => Box::new(ByParagraph(Lines::new(bytes))),
                    Document::File => Box::new(Whole(Some(bytes))),
                })
            }
        }
    }

    fn choose(&mut self, candidates: &Candidates, path: &Path) -> Result<Field> {
        let chosen = candidates.choose(self.options.field.as_deref()).at(path);
        self.fields = candidates.all();
        self.field = chosen.as_ref().ok().map(|field| field.name.clone());
        chosen
    }

    fn parquet(&mut self, path: &Path) -> Result<Box<dyn Source>> {
        let table = Parquet::open(path)?;
        let bytes_per_row = files::open(path)?.1 as f64 / table.rows().max(1) as f64;
        let by_row = |columns: &[&str], job: Job| -> Result<OfParquet> {
            let rows = Parquet::by_row(path, columns)?;
            Ok(OfParquet { rows, bytes_per_row: bytes_per_row as u64, job })
        };
        let flat = table.columns::<Text>().into_iter().filter(|(.., is_nested)| !is_nested);
        let mut candidates = Candidates { texts: flat.map(|(_, name, _)| name).collect(), chats: Vec::new() };
        for name in table.names() {
            if rows::may_hold_chats(&name, table.leaves_of(&name)) {
                candidates.chats.extend(rows::chat_columns(&mut by_row(&[&name], Job::default())?).at(path)?);
            }
        }
        let field = self.choose(&candidates, path)?;
        if field.is_chat {
            return Ok(Box::new(ByRow::new(by_row(&rows::columns_for(&field), self.job.clone())?, field)));
        }
        let column = table.column(&[&field.name]).at(path)?;
        Ok(Box::new(Columnar { column, rows_read: 0, bytes_per_row, job: self.job.clone() }))
    }

    fn arrow(&mut self, path: &Path) -> Result<Box<dyn Source>> {
        if files::is_lfs_pointer(&files::head(path, 64)?) {
            return Err(Cause::LfsPointer.at(path));
        }
        let arrow = Arrow::open(unpacked(path, self.job)?).at(path)?;
        let mut candidates = Candidates { texts: arrow.text_columns(), chats: Vec::new() };
        let likely = arrow.likely_chat_columns();
        if !likely.is_empty() {
            let likely: Vec<_> = likely.iter().map(String::as_str).collect();
            let mut sampled = Arrow::open(unpacked(path, &Job::default())?).at(path)?.select(&likely);
            candidates.chats = rows::chat_columns(&mut sampled).at(path)?;
        }
        let field = self.choose(&candidates, path)?;
        Ok(Box::new(ByRow::new(arrow.select(&rows::columns_for(&field)), field)))
    }

    /// The file as UTF-8: its start, and the rest.
    fn text(&self, path: &Path) -> Result<(Vec<u8>, Bytes)> {
        let mut decoder = encoding_rs_io::DecodeReaderBytesBuilder::new();
        decoder.encoding(self.encoding).bom_override(true).utf8_passthru(true).strip_bom(true);
        let mut text = decoder.build(unpacked(path, self.job)?);
        let mut head = Vec::new();
        (&mut text).take(HEAD_BYTES).read_to_end(&mut head).at(path)?;
        files::refuse_packed(&head).at(path)?;
        if files::is_lfs_pointer(&head) {
            return Err(Cause::LfsPointer.at(path));
        } else if memchr::memchr_iter(0, &head).count() > 8 + head.len() / 16 {
            return Err(Cause::NotText.at(path));
        }
        Ok((head, Box::new(text)))
    }

    fn delimited(&mut self, path: &Path, usual: u8) -> Result<Box<dyn Source>> {
        let (head, rest) = self.text(path)?;
        let Some(layout) = Layout::of(&head, usual, self.options.field.as_deref()) else {
            return Ok(Box::new(Whole(None)));
        };
        let field = self.choose(&Candidates { texts: layout.text_fields.clone(), chats: Vec::new() }, path)?;
        Ok(Box::new(Delimited::new(Box::new(Cursor::new(head).chain(rest)), &layout, &field.name)))
    }

    fn json(&mut self, path: &Path, is_named_lines: bool) -> Result<Box<dyn Source>> {
        let (start, rest) = self.text(path)?;
        let by_line = is_named_lines && !start.trim_ascii_start().starts_with(b"[");
        let mut rest = Newlines::new(Cursor::new(start).chain(rest));
        let mut head = Vec::new();
        let found = loop {
            let wanted = HEAD_BYTES.max(head.len() as u64);
            let read = (&mut rest).take(wanted).read_to_end(&mut head).at(path)? as u64;
            let found = json_rows::fields(&head, by_line);
            if found.has_whole_row || read < wanted || head.len() as u64 >= HEAD_LIMIT {
                break found;
            }
        };
        let wanted = self.options.field.as_deref().unwrap_or(field::USUAL);
        let has_chats = found.candidates.as_ref().is_some_and(|candidates| !candidates.chats.is_empty());
        let field = match &found.candidates {
            Some(candidates) => self.choose(candidates, path),
            None => Ok(Field { name: wanted.to_owned(), is_chat: false }),
        };
        let is_named = field.as_ref().is_ok_and(|field| field::is_named(&field.name, wanted));
        if let Some(field) = found.outweighed_by
            && !is_named
            && !has_chats
        {
            self.field = None;
            return Err(Cause::NestedText { field }.at(path));
        }
        let bytes: Bytes = Box::new(Cursor::new(head).chain(rest));
        Ok(if by_line { Box::new(ByLine::new(bytes, Some(field?))) } else { Box::new(Items::new(bytes, Some(field?))) })
    }
}

/// The file's bytes without its compression. Reading them advances `job`.
fn unpacked(path: &Path, job: &Job) -> Result<Bytes> {
    let counted = Counted(files::open(path)?.0, job.clone());
    Ok(match files::extension(path).as_str() {
        "gz" => Box::new(flate2::read::MultiGzDecoder::new(counted)),
        "zst" | "zstd" => Box::new(zstd::Decoder::new(counted).at(path)?),
        _ => Box::new(counted),
    })
}
