//! TensorBoard event files.

use std::collections::HashMap;

use super::tail::Parser;
use super::wire::{self, Value};
use super::{Point, Recorded, tensor};
use crate::core::error::Cause;
use crate::core::files::RECORD_LIMIT;

/// A record is its length, the length's checksum, the event, and the event's checksum.
const LENGTH: usize = 8;
const CHECKSUM: usize = 4;
const HEADER: usize = LENGTH + CHECKSUM;
/// What TensorFlow's `crc32c.h` adds to a rotated checksum.
const MASK_DELTA: u32 = 0xa282_ead8;

// Fields of `Event`, from TensorBoard's `event.proto`.
const WALL_TIME: u64 = 1;
const STEP: u64 = 2;
const SUMMARY: u64 = 5;
/// A `SessionLog` with the status `START` is what `purge_step` writes.
const SESSION_LOG: u64 = 7;
const STATUS: u64 = 1;
const START: u64 = 1;

// From `summary.proto`: a `Summary` has values, and a value's metadata names its plugin.
const SUMMARY_VALUE: u64 = 1;
const TAG: u64 = 1;
const SIMPLE_VALUE: u64 = 2;
const TENSOR: u64 = 8;
const METADATA: u64 = 9;
const PLUGIN_DATA: u64 = 1;
const PLUGIN_NAME: u64 = 1;

#[derive(Clone, Default)]
pub struct Events {
    recorded: Recorded,
    /// Whether a tag holds scalars, which only its first value may say.
    is_scalar: HashMap<Vec<u8>, bool>,
    /// Damage has been noted, and the next sound record is being looked for.
    is_resyncing: bool,
    /// For each tag, a point that went back. The tag's next point shows whether it was a restart or a stray.
    gone_back: HashMap<Vec<u8>, Point>,
    strays: u64,
}

fn is_intact(bytes: &[u8], checksum: &[u8]) -> bool {
    crc32c::crc32c(bytes).rotate_right(15).wrapping_add(MASK_DELTA).to_le_bytes() == checksum
}

fn real(bytes: &[u8]) -> Option<f64> {
    match bytes.try_into() {
        Ok(single) => Some(f32::from_le_bytes(single).into()),
        Err(_) => bytes.try_into().ok().map(f64::from_le_bytes),
    }
}

impl Parser for Events {
    fn feed(&mut self, bytes: &[u8], offset: u64) -> Result<usize, Cause> {
        let mut at = 0;
        while let Some((length, rest)) = bytes[at..].split_first_chunk::<LENGTH>()
            && let Some((length_checksum, rest)) = rest.split_at_checked(CHECKSUM)
        {
            let size = u64::from_le_bytes(*length);
            // Without a sound length, the next record is looked for byte by byte.
            if size > RECORD_LIMIT || !is_intact(length, length_checksum) {
                if !self.is_resyncing {
                    self.recorded.note_damage(offset + at as u64);
                    self.is_resyncing = true;
                }
                at += 1;
                continue;
            }
            let Some(record) = rest.get(..size as usize + CHECKSUM) else { break };
            let (event, checksum) = record.split_at(size as usize);
            if is_intact(event, checksum) {
                self.event(event)
            } else {
                self.recorded.note_damage(offset + at as u64)
            }
            at += HEADER + record.len();
            self.is_resyncing = false;
        }
        Ok(at)
    }

    fn recorded(&self, _: &[u8]) -> Recorded {
        let count = self.strays + self.gone_back.len() as u64;
        Recorded { caution: (count > 0).then_some(Cause::StrayPoints { count }), ..self.recorded.clone() }
    }
}

impl Events {
    fn event(&mut self, event: &[u8]) {
        let mut time = f64::NAN;
        let mut step = 0;
        let mut summary = &[][..];
        let mut is_restart = false;
        for field in wire::fields(event) {
            match field {
                (WALL_TIME, Value::Bytes(bytes)) => time = real(bytes).unwrap_or(f64::NAN),
                (STEP, Value::Varint(number)) => step = (number as i64).max(0) as u64,
                (SUMMARY, Value::Bytes(bytes)) => summary = bytes,
                (SESSION_LOG, Value::Bytes(log)) => is_restart = wire::integer(log, STATUS) == Some(START),
                _ => {}
            }
        }
        if self.recorded.opened.is_none() && time > 0.0 {
            self.recorded.opened = Some(time);
        }
        if is_restart {
            self.purge(step);
        }
        for entry in wire::all(summary, SUMMARY_VALUE) {
            let tag = wire::all(entry, TAG).next().unwrap_or_default();
            if let Some(value) =
                wire::all(entry, SIMPLE_VALUE).next().and_then(real).or_else(|| self.tensor(tag, entry))
            {
                self.push(tag, Point { step, value, time });
            }
        }
    }

    fn purge(&mut self, step: u64) {
        self.gone_back.clear();
        for series in self.recorded.series.values_mut() {
            let replaced = series.last().filter(|last| last.step >= step);
            series.truncate(step);
            if let Some(last) = replaced {
                series.resumes.push((step, last.step));
            }
        }
        self.recorded.purged_from = Some(self.recorded.purged_from.map_or(step, |earlier| earlier.min(step)));
    }

    #[inline]
    fn push(&mut self, tag: &[u8], point: Point) {
        let series = self.recorded.series.entry_ref(tag).or_default();
        let goes_back = series.last().is_some_and(|last| last.step > point.step);
        if !goes_back && self.gone_back.is_empty() {
            return series.push_beside(point);
        }
        let goes_on = series.last().is_none_or(|last| last.step < point.step);
        match self.gone_back.remove(tag) {
            Some(restart) if restart.step < point.step && !goes_on && (goes_back || restart.step > 0) => {
                series.push(restart);
                return series.push_beside(point);
            }
            Some(_) => self.strays += 1,
            None => {}
        }
        if goes_back {
            self.gone_back.insert(tag.to_vec(), point);
        } else {
            series.push_beside(point);
        }
    }

    fn tensor(&mut self, tag: &[u8], entry: &[u8]) -> Option<f64> {
        let plugins = wire::all(entry, METADATA).flat_map(|metadata| wire::all(metadata, PLUGIN_DATA));
        if let Some(plugin) = plugins.flat_map(|data| wire::all(data, PLUGIN_NAME)).next() {
            self.is_scalar.insert(tag.to_vec(), plugin == b"scalars");
        }
        let tensor = wire::all(entry, TENSOR).next().filter(|_| self.is_scalar.get(tag) == Some(&true))?;
        tensor::scalar(tensor)
    }
}
