//! The items of a JSON array, or values one after another, cut apart without parsing them.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Cursor};

use super::batch::{Batch, Source};
use super::common::{Bytes, too_long};
use super::field::{Candidates, Field, USUAL};
use super::rows::may_hold_chats;
use crate::core::chat::is_chat;
use crate::core::error::Cause;
use crate::core::files::RECORD_LIMIT;
use crate::core::json::Json;

pub struct Items {
    reader: BufReader<Bytes>,
    field: Option<Field>,
    line: u64,
    /// Unknown until the first character.
    in_array: Option<bool>,
}

impl Items {
    pub fn new(reader: Bytes, field: Option<Field>) -> Self {
        Self { reader: BufReader::with_capacity(1 << 16, reader), field, line: 1, in_array: None }
    }

    /// Adds the next item to `batch`; false at the end.
    fn read_item(&mut self, batch: &mut Batch) -> Result<bool, Cause> {
        let start = batch.bytes.len();
        let mut line = self.line;
        let mut depth = 0u64;
        let mut in_string = false;
        let mut escaped = false;
        loop {
            let buffer = self.reader.fill_buf()?;
            let mut used = 0;
            let mut is_whole = buffer.is_empty();
            while !is_whole && let Some(&byte) = buffer.get(used) {
                used += 1;
                self.line += u64::from(byte == b'\n');
                let has_begun = batch.bytes.len() > start;
                match byte {
                    _ if escaped => escaped = false,
                    b'\\' if in_string => escaped = true,
                    _ if in_string => in_string = byte != b'"',
                    b'[' if self.in_array.is_none() => {
                        self.in_array = Some(true);
                        continue;
                    }
                    b' ' | b'\t' | b'\r' | b'\n' | b',' | b']' if depth == 0 => {
                        if byte == b']' {
                            self.in_array = Some(false);
                        }
                        is_whole = has_begun;
                        continue;
                    }
                    b'"' => in_string = true,
                    b'[' | b'{' => depth += 1,
                    b']' | b'}' => depth = depth.saturating_sub(1),
                    _ => {}
                }
                if !has_begun {
                    line = self.line;
                    self.in_array = self.in_array.or(Some(false));
                }
                batch.bytes.push(byte);
            }
            self.reader.consume(used);
            let item = start..batch.bytes.len();
            if item.len() as u64 > RECORD_LIMIT {
                return Err(too_long(line));
            } else if is_whole {
                if item.is_empty() {
                    return Ok(false);
                }
                batch.records.push((item, line));
                return Ok(true);
            }
        }
    }
}

impl Source for Items {
    fn next(&mut self) -> Result<Option<Batch>, Cause> {
        let mut batch = Batch { field: self.field.clone(), ..Batch::default() };
        while batch.has_room() && self.read_item(&mut batch)? {}
        if batch.records.is_empty() && self.in_array == Some(true) {
            Err(Cause::JsonCut { line: self.line as usize })
        } else {
            Ok(batch.unless_empty())
        }
    }
}

/// What the first rows hold.
pub struct Fields {
    pub has_whole_row: bool,
    /// The keys that hold a string or a chat. Nothing if no row is an object.
    pub candidates: Option<Candidates>,
    /// A list or object with more text in it than the strings have together.
    pub outweighed_by: Option<String>,
}

fn text_length(value: &Json) -> usize {
    let inner = value.items().iter().chain(value.entries().iter().map(|(_, inner)| inner));
    value.text().map_or_else(|| inner.map(text_length).sum(), str::len)
}

pub fn fields(head: &[u8], by_line: bool) -> Fields {
    let mut batch = Batch::default();
    if by_line {
        batch.first_line = Some(1);
        batch.bytes = head.to_vec();
    } else {
        let mut items = Items::new(Box::new(Cursor::new(head.to_vec())), None);
        while items.read_item(&mut batch) == Ok(true) {}
    }
    let mut candidates: Option<Candidates> = None;
    let mut has_whole_row = false;
    let mut flat_length = 0;
    let mut nested_lengths = BTreeMap::<_, usize>::new();
    let note = |row: &str, _| {
        let Ok(row) = Json::parse(row) else { return Ok(()) };
        has_whole_row = true;
        for (key, value) in row.entries() {
            match value.text() {
                Some(text) => flat_length += text.len(),
                None => *nested_lengths.entry(key.clone()).or_default() += text_length(value),
            }
            let candidates = candidates.get_or_insert_default();
            // A text may quote a chat, so a string is taken for one only under a chat's usual name.
            let may_be_chat = value.text().is_none() || may_hold_chats(key, std::iter::empty());
            let names = if may_be_chat && is_chat(value) {
                &mut candidates.chats
            } else if value.text().is_some() || (value.is_null() && key == USUAL) {
                &mut candidates.texts
            } else {
                continue;
            };
            if names.len() < 64 && !names.contains(key) {
                names.push(key.clone());
            }
        }
        Ok::<_, ()>(())
    };
    batch.documents(false, note).ok();
    let heaviest = nested_lengths.into_iter().max_by_key(|(_, length)| *length);
    let outweighed_by = heaviest.filter(|(_, length)| *length > flat_length).map(|(key, _)| key);
    Fields { has_whole_row, candidates, outweighed_by }
}
