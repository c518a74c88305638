//! Parquet and Arrow files read by row, for the chats and other columns that are not one flat run of strings.

use super::batch::{Batch, Source};
use super::common::too_long;
use super::field::{Field, is_named};
use crate::core::chat::{Chat, is_chat};
use crate::core::error::Cause;
use crate::core::files::RECORD_LIMIT;
use crate::core::job::Job;
use crate::core::json::Json;
use crate::core::parquet::Rows as ParquetRows;

/// Enough rows to see what a column holds, even after some nulls.
const SAMPLED_ROWS: usize = 32;

pub trait Rows: Send {
    /// An object of the columns that were asked for.
    fn next_row(&mut self) -> Result<Option<Json>, Cause>;
}

/// Whether a column is worth a look for chats, by its name and the names of the fields inside it.
pub fn may_hold_chats<'a>(name: &str, mut inner: impl Iterator<Item = &'a str>) -> bool {
    Chat::FIELDS.iter().any(|usual| is_named(name, usual)) || inner.any(|name| name == "role" || name == "from")
}

/// The columns that hold a chat in one of the first rows.
pub fn chat_columns(rows: &mut impl Rows) -> Result<Vec<String>, Cause> {
    let mut columns = Vec::new();
    for _ in 0..SAMPLED_ROWS {
        let Some(row) = rows.next_row()? else { break };
        for (name, value) in row.entries() {
            if !columns.contains(name) && is_chat(value) {
                columns.push(name.clone());
            }
        }
    }
    Ok(columns)
}

/// The columns to read for `field`, where a file has them.
pub fn columns_for(field: &Field) -> Vec<&str> {
    let mut columns = vec![field.name.as_str()];
    if field.is_chat {
        columns.extend(Chat::COMPANIONS);
    }
    columns
}

pub struct ByRow<R> {
    rows: R,
    field: Field,
    rows_read: u64,
}

impl<R: Rows> ByRow<R> {
    pub fn new(rows: R, field: Field) -> Self {
        Self { rows, field, rows_read: 0 }
    }
}

impl<R: Rows> Source for ByRow<R> {
    fn next(&mut self) -> Result<Option<Batch>, Cause> {
        let mut batch = Batch { field: Some(self.field.clone()).filter(|field| field.is_chat), ..Batch::default() };
        while batch.has_room()
            && let Some(row) = self.rows.next_row()?
        {
            self.rows_read += 1;
            let before = batch.bytes.len();
            if self.field.is_chat {
                batch.push(row.to_string().as_bytes(), self.rows_read);
            } else {
                batch.push(row[self.field.name.as_str()].text().unwrap_or_default().as_bytes(), self.rows_read);
            }
            if (batch.bytes.len() - before) as u64 > RECORD_LIMIT {
                return Err(too_long(self.rows_read));
            }
        }
        Ok(batch.unless_empty())
    }
}

/// A Parquet file's rows, with progress counted in its bytes.
pub struct OfParquet {
    pub rows: ParquetRows,
    pub bytes_per_row: u64,
    pub job: Job,
}

impl Rows for OfParquet {
    fn next_row(&mut self) -> Result<Option<Json>, Cause> {
        self.job.advance(self.bytes_per_row);
        self.rows.next_row()
    }
}
