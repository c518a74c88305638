//! TensorBoard event files.

use std::collections::HashMap;

use super::tail::Parser;
use super::wire::{self, Value};
use super::{Point, Recorded};
use crate::core::error::Cause;
use crate::core::files::RECORD_LIMIT;

/// A record's length and that length's checksum.
const HEADER: usize = 12;

#[derive(Clone, Default)]
pub struct Events {
    recorded: Recorded,
    /// Whether a tag holds scalars, which only its first value may say.
    is_scalar: HashMap<Vec<u8>, bool>,
    is_lost: bool,
}

fn is_intact(bytes: &[u8], checksum: &[u8]) -> bool {
    crc32c::crc32c(bytes).rotate_right(15).wrapping_add(0xa282_ead8).to_le_bytes() == checksum
}

fn real(bytes: &[u8]) -> Option<f64> {
    bytes
        .try_into()
        .map(|bytes| f32::from_le_bytes(bytes).into())
        .or_else(|_| bytes.try_into().map(f64::from_le_bytes))
        .ok()
}

impl Parser for Events {
    fn feed(&mut self, bytes: &[u8], offset: u64) -> Result<usize, Cause> {
        let mut at = 0;
        while let Some((length, rest)) = bytes[at..].split_first_chunk::<8>().filter(|(_, rest)| rest.len() >= 4) {
            let size = u64::from_le_bytes(*length);
            // Without a sound length, the next record is looked for byte by byte.
            if size > RECORD_LIMIT || !is_intact(length, &rest[..4]) {
                (!std::mem::replace(&mut self.is_lost, true)).then(|| self.recorded.note_damage(offset + at as u64));
                at += 1;
                continue;
            }
            let Some((event, checksum)) = rest.get(4..size as usize + 8).map(|record| record.split_at(size as usize))
            else {
                break;
            };
            if is_intact(event, checksum) {
                self.event(event)
            } else {
                self.recorded.note_damage(offset + at as u64)
            }
            (at, self.is_lost) = (at + HEADER + event.len() + 4, false);
        }
        Ok(at)
    }

    fn recorded(&self, _: &[u8]) -> Recorded {
        self.recorded.clone()
    }
}

impl Events {
    fn event(&mut self, event: &[u8]) {
        let (mut time, mut step, mut summary) = (f64::NAN, 0, &[][..]);
        for field in wire::fields(event) {
            match field {
                (1, Value::Bytes(bytes)) => time = real(bytes).unwrap_or(f64::NAN),
                (2, Value::Varint(number)) => step = (number as i64).max(0) as u64,
                (5, Value::Bytes(bytes)) => summary = bytes,
                _ => {}
            }
        }
        for entry in wire::all(summary, 1) {
            let tag = wire::all(entry, 1).next().unwrap_or_default();
            if let Some(value) = wire::all(entry, 2).next().and_then(real).or_else(|| self.tensor(tag, entry)) {
                self.recorded.series.entry_ref(tag).or_default().push_beside(Point { step, value, time });
            }
        }
    }

    fn tensor(&mut self, tag: &[u8], entry: &[u8]) -> Option<f64> {
        if let Some(plugin) =
            wire::all(entry, 9).flat_map(|metadata| wire::all(metadata, 1)).flat_map(|data| wire::all(data, 1)).next()
        {
            self.is_scalar.insert(tag.to_vec(), plugin == b"scalars");
        }
        let tensor = wire::all(entry, 8).next().filter(|_| self.is_scalar.get(tag) == Some(&true))?;
        let is_float = matches!(wire::integer(tensor, 1), Some(1 | 2));
        [4, 5, 6].into_iter().find_map(|number| wire::all(tensor, number).next()).filter(|_| is_float).and_then(real)
    }
}
