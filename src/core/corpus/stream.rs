//! Handing a corpus's documents to all cores.

use std::collections::BTreeMap;
use std::io::{self, Cursor, Read};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use super::batch::{Batch, Source, Tally};
use super::common::{Bytes, Faults, is_blank_document};
use super::json_rows::{self, Fields, Items};
use super::plain::{ByLine, ByParagraph, Whole};
use super::tables::{Columnar, Delimited, Layout};
use super::{Corpus, Document, Kind, field, kind_of};
use crate::core::error::{At, Cause, Error, Result, guard};
use crate::core::files::{self, Stamp};
use crate::core::job::Job;
use crate::core::lines::Lines;
use crate::core::parquet::{Parquet, Text};

/// Enough of a file to see its fields.
const HEAD_BYTES: u64 = 1 << 18;

/// The first documents as they are understood, and the fields that could be read instead.
#[derive(serde::Serialize, serde::Deserialize)]
pub struct Preview {
    pub documents: Result<Vec<String>>,
    pub fields: Vec<String>,
    pub field: Option<String>,
    /// Whether the choice of line, paragraph or file matters.
    pub has_plain_text: bool,
}

struct Counted<R>(R, Job);

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&count| self.1.advance(count as u64))
    }
}

/// The files, one batch at a time.
struct Feed<'a> {
    corpus: &'a Corpus,
    job: &'a Job,
    encoding: Option<&'static encoding_rs::Encoding>,
    source: Option<Box<dyn Source>>,
    files_begun: usize,
    batches: u64,
    fields: Vec<String>,
    field: Option<String>,
    failures: Vec<Error>,
    tallies: BTreeMap<usize, (Tally, Tally)>,
}

impl<'a> Feed<'a> {
    fn new(corpus: &'a Corpus, job: &'a Job) -> Result<Self> {
        let named = |name: &String| {
            encoding_rs::Encoding::for_label_no_replacement(name.replace("cp936", "gbk").as_bytes())
                .ok_or(Cause::UnknownEncoding { name: name.clone() })
        };
        let encoding =
            corpus.options.encoding.as_ref().map(named).transpose()?.filter(|encoding| *encoding != encoding_rs::UTF_8);
        Ok(Self {
            corpus,
            job,
            encoding,
            source: None,
            files_begun: 0,
            batches: 0,
            fields: Vec::new(),
            field: None,
            failures: Vec::new(),
            tallies: BTreeMap::new(),
        })
    }

    /// A batch, with its file and its number. A bad file costs that file alone.
    fn next(&mut self) -> Option<(Batch, usize, u64)> {
        while !self.job.is_cancelled() {
            match self.source.as_mut().map_or(Ok(None), |source| source.next()) {
                Ok(Some(batch)) => {
                    self.batches += 1;
                    return Some((batch, self.files_begun - 1, self.batches));
                }
                Ok(None) => self.source = None,
                Err(cause) => self.failures.push(cause.at(&self.corpus.files[self.files_begun - 1])),
            }
            self.source = None;
            let path = self.corpus.files.get(self.files_begun)?;
            self.files_begun += 1;
            self.source = self.open(path).map_err(|error| self.failures.push(error)).ok();
        }
        None
    }

    fn choose(&mut self, candidates: Vec<String>, path: &Path) -> Result<String> {
        let chosen = field::choose(&candidates, self.corpus.options.field.as_deref()).at(path);
        (self.fields, self.field) = (candidates, chosen.clone().ok());
        chosen
    }

    fn open(&mut self, path: &Path) -> Result<Box<dyn Source>> {
        let (kind, (file, size)) = (kind_of(path).unwrap_or(Kind::Plain), files::open(path)?);
        if kind == Kind::Parquet {
            let table = Parquet::open(path)?;
            let flat = table.columns::<Text>().into_iter().filter(|(.., is_nested)| !is_nested);
            let field = self.choose(flat.map(|(_, name, _)| name).collect(), path)?;
            let bytes_per_row = size as f64 / table.rows().max(1) as f64;
            return Ok(Box::new(Columnar {
                column: table.column(&[&field]).at(path)?,
                rows_read: 0,
                bytes_per_row,
                job: self.job.clone(),
            }));
        }
        let counted = Counted(file, self.job.clone());
        let raw: Bytes = match files::extension(path).as_str() {
            "gz" => Box::new(flate2::read::MultiGzDecoder::new(counted)),
            "zst" | "zstd" => Box::new(zstd::Decoder::new(counted).at(path)?),
            _ => Box::new(counted),
        };
        let mut decoder = encoding_rs_io::DecodeReaderBytesBuilder::new();
        let mut text =
            decoder.encoding(self.encoding).bom_override(true).utf8_passthru(true).strip_bom(true).build(raw);
        let mut head = Vec::new();
        (&mut text).take(HEAD_BYTES).read_to_end(&mut head).at(path)?;
        files::refuse_packed(&head).at(path)?;
        if files::is_lfs_pointer(&head) {
            return Err(Cause::LfsPointer.at(path));
        } else if memchr::memchr_iter(0, &head).count() > 8 + head.len() / 16 {
            return Err(Cause::NotText.at(path));
        }
        let is_cut_by_line =
            kind == Kind::JsonLines || (kind == Kind::Plain && self.corpus.options.document != Document::File);
        if is_cut_by_line && !head.contains(&b'\n') && memchr::memchr_iter(b'\r', &head).nth(1).is_some() {
            return Err(Cause::CarriageReturns.at(path));
        }
        let bytes: Bytes = Box::new(Cursor::new(head.clone()).chain(text));
        let asked = self.corpus.options.field.as_deref();
        Ok(match (kind, self.corpus.options.document) {
            (Kind::Delimited(usual), _) => match Layout::of(&head, usual, asked) {
                Some(layout) => {
                    Box::new(Delimited::new(bytes, &layout, &self.choose(layout.text_fields.clone(), path)?))
                }
                None => Box::new(Whole(None)),
            },
            (Kind::Json | Kind::JsonLines, _) => {
                let by_line = kind == Kind::JsonLines && !head.trim_ascii_start().starts_with(b"[");
                let Fields { texts, outweighed_by } = json_rows::fields(&head, by_line);
                let field = texts.map(|fields| self.choose(fields, path)).transpose();
                let is_named = field.iter().flatten().any(|own| field::is_named(own, asked.unwrap_or(field::USUAL)));
                if let Some(field) = outweighed_by.filter(|_| !is_named) {
                    self.field = None;
                    return Err(Cause::NestedText { field }.at(path));
                }
                let field = field?;
                let field = Some(field.unwrap_or_else(|| asked.unwrap_or(field::USUAL).to_owned()));
                if by_line { Box::new(ByLine::new(bytes, field)) } else { Box::new(Items::new(bytes, field)) }
            }
            (_, Document::Line) => Box::new(ByLine::new(bytes, None)),
            (_, Document::Paragraph) => Box::new(ByParagraph(Lines::new(bytes))),
            (_, Document::File) => Box::new(Whole(Some(bytes))),
        })
    }

    /// Fails if no file could be read to its end.
    fn faults(mut self) -> Result<Faults> {
        self.job.check_cancelled()?;
        if self.failures.len() == self.corpus.files.len() && !self.failures.is_empty() {
            return Err(self.failures.swap_remove(0));
        }
        for (file, (bytes, rows)) in self.tallies {
            let causes = [
                (bytes.count > 0).then_some(Cause::BadBytes { count: bytes.count, line: bytes.first }),
                (rows.count > 0).then_some(Cause::BadRows { count: rows.count, line: rows.first }),
            ];
            self.failures.extend(causes.into_iter().flatten().map(|cause| cause.at(&self.corpus.files[file])));
        }
        let passed_over = &self.corpus.passed_over;
        self.failures
            .extend(passed_over.first().map(|first| Cause::FilesPassedOver { count: passed_over.len() }.at(first)));
        Ok(self.failures)
    }
}

/// The documents of one batch.
pub struct Documents<'a> {
    /// Rises through the corpus.
    pub number: u64,
    batch: Batch,
    transcoded: bool,
    job: &'a Job,
    tallies: (Tally, Tally),
}

impl Documents<'_> {
    /// Blank documents included.
    pub fn each(&mut self, mut visit: impl FnMut(&str) -> Result<()>) -> Result<()> {
        self.tallies = self.batch.documents(self.transcoded, |text| {
            self.job.check_cancelled().map_err(Error::from).and_then(|()| visit(text))
        })?;
        Ok(())
    }
}

impl Corpus {
    /// Runs `work` over all batches on `threads` threads, each with a state of its own, and gives the states.
    pub fn fold<S: Send>(
        &self,
        threads: usize,
        job: &Job,
        start: impl Fn() -> S + Sync,
        work: impl Fn(&mut S, &mut Documents<'_>) -> Result<()> + Sync,
    ) -> Result<(Vec<S>, Faults)> {
        job.add_to_total(self.files.iter().filter_map(|file| Stamp::of(file)).map(|stamp| stamp.size).sum());
        let feed = Mutex::new(Feed::new(self, job)?);
        let locked = || feed.lock().unwrap_or_else(PoisonError::into_inner);
        let transcoded = locked().encoding.is_some();
        let worker = || {
            let mut state = start();
            loop {
                let Some((batch, file, number)) = locked().next() else { return Ok(state) };
                let mut documents = Documents { number, batch, transcoded, job, tallies: Default::default() };
                work(&mut state, &mut documents)?;
                let ((bytes, rows), mut feed) = (documents.tallies, locked());
                let total = feed.tallies.entry(file).or_default();
                total.0.add(bytes.count, bytes.first);
                total.1.add(rows.count, rows.first);
            }
        };
        let states = std::thread::scope(|scope| {
            let workers: Vec<_> = (0..threads.clamp(1, 256)).map(|_| scope.spawn(|| guard(worker))).collect();
            let outcomes = workers.into_iter().filter_map(|worker| worker.join().ok());
            outcomes
                .map(|outcome| outcome.unwrap_or_else(|detail| Err(Cause::Internal { detail }.into())))
                .collect::<Result<_>>()
        })?;
        Ok((states, feed.into_inner().unwrap_or_else(PoisonError::into_inner).faults()?))
    }

    pub fn preview(&self, most: usize) -> Result<Preview> {
        let (job, mut documents) = (Job::default(), Vec::new());
        let mut feed = Feed::new(self, &job)?;
        if let Some((batch, ..)) = feed.next() {
            let keep = |text: &str| {
                if !is_blank_document(text) {
                    documents.push(text[..text.floor_char_boundary(600)].to_owned());
                }
                if documents.len() < most { Ok(()) } else { Err(()) }
            };
            batch.documents(false, keep).ok();
        }
        let documents = feed.failures.pop().filter(|_| documents.is_empty()).map_or(Ok(documents), Err);
        Ok(Preview { documents, fields: feed.fields, field: feed.field, has_plain_text: self.has_plain_text() })
    }
}
