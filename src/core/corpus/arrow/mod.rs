//! Arrow files by row: the streams that `datasets` writes, and the file format, which holds such a stream.
//!
//! The library's own readers allocate whatever length a file states, and a damaged one would end the program. So the
//! messages are cut apart here, and their lengths checked, before the library decodes them.

mod cells;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::io::Read;
use std::sync::Arc;

use arrow_array::{ArrayRef, RecordBatch};
use arrow_buffer::Buffer;
use arrow_ipc::{MessageHeader, convert, reader};
use arrow_schema::SchemaRef;

use super::common::{Bytes, too_long};
use super::rows::{Rows, may_hold_chats};
use crate::core::coded::Size;
use crate::core::error::{Cause, guard};
use crate::core::files::{MB, RECORD_LIMIT};
use crate::core::json::Json;

/// From Arrow's "Columnar Format": what the file format begins with, and what stands before a message's length.
const FILE_MAGIC: [u8; 4] = *b"ARRO";
const CONTINUATION: [u8; 4] = [0xff; 4];
const METADATA_LIMIT: u64 = 64 * MB;
/// For one batch of rows, which must be read whole. `datasets` puts a thousand rows in each.
const BATCH_LIMIT: u64 = 2048 * MB;

fn damaged(detail: impl ToString) -> Cause {
    Cause::damaged("Arrow", detail)
}

/// The library panics on some damage.
fn guarded<T>(work: impl FnOnce() -> Result<T, Cause>) -> Result<T, Cause> {
    guard(work).unwrap_or_else(|detail| Err(damaged(detail)))
}

struct Messages {
    reader: Bytes,
    position: u64,
    /// In the file format a footer follows, which is no message.
    has_ended: bool,
    is_file_format: bool,
}

impl Messages {
    /// Memory grows with what is really there.
    fn take(&mut self, length: u64, limit: u64) -> Result<Vec<u8>, Cause> {
        if length > limit {
            return Err(Cause::ArrowBatchTooLarge { limit: Size(limit) });
        }
        let expected = self.position + length;
        let mut bytes = Vec::with_capacity(length.min(16 * MB) as usize);
        self.position += (&mut self.reader).take(length).read_to_end(&mut bytes)? as u64;
        if self.position < expected { Err(Cause::Cut { size: self.position, expected }) } else { Ok(bytes) }
    }

    fn word(&mut self) -> Result<[u8; 4], Cause> {
        Ok(self.take(4, 4)?.try_into().unwrap_or_default())
    }

    /// The next message's metadata. A stream ends with a length of zero, or simply between two messages.
    fn metadata(&mut self) -> Result<Option<Vec<u8>>, Cause> {
        if self.has_ended {
            return Ok(None);
        }
        let start = self.position;
        let mut word = match self.word() {
            Err(Cause::Cut { size, .. }) if size == start && !self.is_file_format => return Ok(None),
            other => other?,
        };
        if start == 0 && word == FILE_MAGIC {
            self.is_file_format = true;
            self.word()?;
            word = self.word()?;
            // Writers pad the magic to their alignment.
            while word == [0; 4] && self.position <= 64 {
                word = self.word()?;
            }
        }
        if word == CONTINUATION {
            word = self.word()?;
        }
        match u64::from(u32::from_le_bytes(word)) {
            // A copy that reserved its room and then stopped seems to end here too.
            0 if self.word() == Ok([0; 4]) => Err(Cause::EndsInZeros),
            0 => {
                self.has_ended = true;
                Ok(None)
            }
            length if length > METADATA_LIMIT => Err(damaged("a message has no valid length")),
            length => self.take(length, METADATA_LIMIT).map(Some),
        }
    }
}

pub struct Arrow {
    messages: Messages,
    schema: SchemaRef,
    dictionaries: HashMap<i64, ArrayRef>,
    /// The columns to read, by index.
    projection: Vec<usize>,
    batch: Option<RecordBatch>,
    next_in_batch: usize,
    rows_read: u64,
}

impl Arrow {
    pub fn open(reader: Bytes) -> Result<Self, Cause> {
        let mut messages = Messages { reader, position: 0, has_ended: false, is_file_format: false };
        let metadata = messages.metadata()?.ok_or(Cause::Empty)?;
        let schema = guarded(|| {
            let message = arrow_ipc::root_as_message(&metadata).map_err(|_| damaged("its schema cannot be read"))?;
            let schema = message.header_as_schema().ok_or_else(|| damaged("it does not begin with a schema"))?;
            convert::try_fb_to_schema(schema).map_err(damaged)
        })?;
        Ok(Self {
            messages,
            schema: Arc::new(schema),
            dictionaries: HashMap::new(),
            projection: Vec::new(),
            batch: None,
            next_in_batch: 0,
            rows_read: 0,
        })
    }

    pub fn text_columns(&self) -> Vec<String> {
        let texts = self.schema.fields().iter().filter(|field| cells::is_text(field.data_type()));
        texts.map(|field| field.name().clone()).collect()
    }

    /// The columns that are worth a look for chats.
    pub fn likely_chat_columns(&self) -> Vec<String> {
        let fields = self.schema.fields().iter();
        let likely =
            fields.filter(|field| may_hold_chats(field.name(), cells::item_fields(field.data_type()).into_iter()));
        likely.map(|field| field.name().clone()).collect()
    }

    /// Reads only those of `columns` that it has.
    pub fn select(mut self, columns: &[&str]) -> Self {
        let fields = self.schema.fields().iter().enumerate();
        self.projection =
            fields.filter(|(_, field)| columns.contains(&field.name().as_str())).map(|(index, _)| index).collect();
        self
    }

    fn next_batch(&mut self) -> Result<Option<RecordBatch>, Cause> {
        while let Some(metadata) = self.messages.metadata()? {
            let message = arrow_ipc::root_as_message(&metadata).map_err(|_| damaged("a message cannot be read"))?;
            let length = u64::try_from(message.bodyLength()).map_err(damaged)?;
            let body = Buffer::from_vec(self.messages.take(length, BATCH_LIMIT)?);
            let version = message.version();
            if let Some(batch) = message.header_as_record_batch() {
                check_lengths(&batch, &body)?;
                let schema = self.schema.clone();
                let projection = Some(self.projection.as_slice());
                let batch = reader::read_record_batch(&body, batch, schema, &self.dictionaries, projection, &version);
                return batch.map(Some).map_err(damaged);
            } else if let Some(dictionary) = message.header_as_dictionary_batch() {
                check_lengths(&dictionary.data().ok_or_else(|| damaged("a dictionary has no data"))?, &body)?;
                reader::read_dictionary(&body, dictionary, &self.schema, &mut self.dictionaries, &version)
                    .map_err(damaged)?;
            } else if message.header_type() != MessageHeader::NONE {
                return Err(damaged("a message holds no rows"));
            }
        }
        Ok(None)
    }
}

/// Holds the counts of items and the sizes after decompression to the limit.
fn check_lengths(batch: &arrow_ipc::RecordBatch<'_>, body: &[u8]) -> Result<(), Cause> {
    let mut counts: Vec<i64> = batch.nodes().into_iter().flatten().map(|node| node.length()).collect();
    counts.extend(batch.variadicBufferCounts().into_iter().flatten());
    counts.push(batch.length());
    if counts.iter().any(|count| !(0..=BATCH_LIMIT as i64).contains(count)) {
        return Err(damaged("a column has no valid length"));
    }
    let mut unpacked = 0_u64;
    for buffer in batch.buffers().into_iter().flatten() {
        let start = usize::try_from(buffer.offset()).map_err(damaged)?;
        let length = usize::try_from(buffer.length()).map_err(damaged)?;
        let bytes =
            body.get(start..start.saturating_add(length)).ok_or_else(|| damaged("a column lies outside its batch"))?;
        // A compressed buffer begins with its full size, or with -1 where it was left as it is.
        if let Some(size) = bytes.first_chunk()
            && batch.compression().is_some()
        {
            unpacked = unpacked.saturating_add(i64::from_le_bytes(*size).max(0) as u64);
        }
    }
    if unpacked > BATCH_LIMIT { Err(Cause::ArrowBatchTooLarge { limit: Size(BATCH_LIMIT) }) } else { Ok(()) }
}

impl Rows for Arrow {
    fn next_row(&mut self) -> Result<Option<Json>, Cause> {
        guarded(|| {
            loop {
                if let Some(batch) = self.batch.as_ref().filter(|batch| self.next_in_batch < batch.num_rows()) {
                    let mut room = RECORD_LIMIT as usize;
                    let row =
                        cells::object(batch.schema_ref().fields(), batch.columns(), self.next_in_batch, &mut room);
                    self.next_in_batch += 1;
                    self.rows_read += 1;
                    return row.map(Some).ok_or_else(|| too_long(self.rows_read));
                }
                self.next_in_batch = 0;
                self.batch = None;
                self.batch = self.next_batch()?;
                if self.batch.is_none() {
                    return Ok(None);
                }
            }
        })
    }
}
