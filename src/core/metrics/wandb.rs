//! wandb's `.wandb` files: checksummed chunks in blocks of 32 KiB.

use super::ending::{Ending, Endings, Outcome};
use super::log_lines::LogLines;
use super::overcount::Batch;
use super::printed;
use super::tail::Parser;
use super::wandb_axes::Axes;
use super::wire::{self, Value};
use super::{Point, Recorded, Series, TRAINING_LOSS};
use crate::core::error::Cause;
use crate::core::files::RECORD_LIMIT;

const MAGIC: &[u8] = b":W&B\xe1\xbe\x00";
const BLOCK: u64 = 32_768;
/// Checksum, length and type.
const HEADER: usize = 7;
const WHOLE: u8 = 1;
const FIRST: u8 = 2;
const LAST: u8 = 4;
/// Fields of wandb's `Record`, and the text in its two kinds of console output.
const HISTORY: u64 = 2;
const OUTPUT: u64 = 4;
const METRIC: u64 = 12;
const RAW_OUTPUT: u64 = 13;
const RUN: u64 = 17;
const EXIT: u64 = 18;
const RUN_CONFIG: u64 = 4;
const OUTPUT_TEXT: u64 = 3;
const EXIT_CODE: u64 = 1;
const CODE_OF_CTRL_C: u64 = 255;
// Fields of `HistoryRecord`, `ConfigRecord` and their items, from `wandb_internal.proto`.
const HISTORY_ITEM: u64 = 1;
const HISTORY_STEP: u64 = 2;
const STEP_NUMBER: u64 = 1;
const CONFIG_UPDATE: u64 = 1;
const KEY: u64 = 1;
const NESTED_KEY: u64 = 2;
const VALUE_JSON: u64 = 16;
/// Room for a long traceback.
const LAST_WORDS: usize = 1 << 16;

#[derive(Clone, Default)]
pub struct Wandb {
    recorded: Recorded,
    /// The parts so far of a record that spans blocks.
    begun: Option<Vec<u8>>,
    axes: Axes,
    /// The end of the console output, which is read only once the exit record has come.
    last_words: String,
}

impl Parser for Wandb {
    fn feed(&mut self, bytes: &[u8], offset: u64) -> Result<usize, Cause> {
        let mut at = 0;
        if offset == 0 {
            match bytes.get(..MAGIC.len()) {
                Some(MAGIC) => at = MAGIC.len(),
                Some(_) => return Err(Cause::damaged("wandb", ":W&B")),
                None => return Ok(0),
            }
        }
        while let Some(&[a, b, c, d, low, high, kind]) = bytes[at..].first_chunk() {
            let place = offset + at as u64;
            let length = HEADER + usize::from(u16::from_le_bytes([low, high]));
            let room = (BLOCK - place % BLOCK) as usize;
            let is_padding = room < HEADER || (kind == 0 && length == HEADER);
            let Some(chunk) = bytes.get(at..at + if is_padding { room } else { length.min(room) }) else { break };
            at += chunk.len();
            if is_padding {
                continue;
            }
            if length <= room && crc32fast::hash(&chunk[HEADER - 1..]) == u32::from_le_bytes([a, b, c, d]) {
                self.chunk(kind, &chunk[HEADER..]);
            } else {
                self.begun = None;
                self.recorded.note_damage(place);
            }
        }
        Ok(at)
    }

    fn recorded(&self, _: &[u8]) -> Recorded {
        self.recorded.clone()
    }
}

impl Wandb {
    fn chunk(&mut self, kind: u8, data: &[u8]) {
        match kind {
            WHOLE => self.record(data),
            FIRST => self.begun = Some(data.to_vec()),
            _ => {
                if let Some(begun) = &mut self.begun {
                    begun.extend_from_slice(data);
                }
            }
        }
        if kind == LAST {
            if let Some(whole) = self.begun.take() {
                self.record(&whole);
            }
        } else if self.begun.as_ref().is_some_and(|begun| begun.len() as u64 > RECORD_LIMIT) {
            self.begun = None;
        }
    }

    fn record(&mut self, record: &[u8]) {
        for field in wire::fields(record) {
            match field {
                (HISTORY, Value::Bytes(history)) => return self.history(history),
                (RUN, Value::Bytes(run)) => return self.run(run),
                (METRIC, Value::Bytes(metric)) => return self.axes.declare(metric),
                (OUTPUT | RAW_OUTPUT, Value::Bytes(output)) => return self.output(output),
                (EXIT, Value::Bytes(exit)) => return self.exit(wire::integer(exit, EXIT_CODE).unwrap_or(0)),
                _ => {}
            }
        }
    }

    /// The config's items have the fields of the history's. Only LeRobot's total is known to count logged steps.
    fn run(&mut self, run: &[u8]) {
        let items = wire::all(run, RUN_CONFIG).flat_map(|config| wire::all(config, CONFIG_UPDATE));
        let settings: Vec<_> = items.filter_map(item).collect();
        let setting = |name: &[u8]| settings.iter().find(|(key, _)| **key == *name).map(|(_, value)| *value as u64);
        if setting(b"save_freq").is_some() {
            self.recorded.total_steps = setting(b"steps");
        }
    }

    fn output(&mut self, output: &[u8]) {
        let text = wire::all(output, OUTPUT_TEXT).next().and_then(|text| str::from_utf8(text).ok());
        if let Some(batch) = text.and_then(Batch::stated_in) {
            self.recorded.batches = vec![batch];
        }
        if self.last_words.len() > 2 * LAST_WORDS {
            self.last_words.drain(..self.last_words.floor_char_boundary(self.last_words.len() - LAST_WORDS));
        }
        self.last_words.push_str(text.unwrap_or_default());
    }

    fn exit(&mut self, code: u64) {
        let mut endings = Endings::default();
        let mut lines = LogLines::default();
        let mut read = |line: &str, _| {
            let (rank, line) = printed::split_rank(line);
            endings.line(rank, line);
        };
        lines.feed(self.last_words.as_bytes(), 0, &mut read);
        lines.finish(&[], &mut read);
        let outcome = match code {
            0 => Outcome::Finished,
            CODE_OF_CTRL_C => Outcome::Interrupted,
            _ => Outcome::Crashed,
        };
        let printed = endings.ending().filter(|_| code != 0);
        self.recorded.ending = Some(Ending { may_be_caught: false, ..printed.unwrap_or(Ending::new(outcome)) });
    }

    fn history(&mut self, history: &[u8]) {
        let items: Vec<_> = wire::all(history, HISTORY_ITEM).filter_map(item).collect();
        let own = |name: &[u8]| items.iter().find(|(key, _)| **key == *name).map(|(_, value)| *value);
        let numbered =
            || wire::all(history, HISTORY_STEP).next().map(|step| wire::integer(step, STEP_NUMBER).unwrap_or(0));
        let Some(step) = own(b"_step").map(|step| step as u64).or_else(numbered) else { return };
        let time = own(b"_timestamp").unwrap_or(f64::NAN);
        for (key, value) in &items {
            self.axes.observe(key, *value);
        }
        // `_step` never goes back within a file, but a trainer's own step does.
        if let Some(own_step) = self.axes.step_of(TRAINING_LOSS)
            && own(TRAINING_LOSS).is_some()
            && self.last_step_of(TRAINING_LOSS).is_some_and(|last| last > own_step)
        {
            self.recorded.begin_training_row(own_step);
        }
        for (key, value) in items.iter().filter(|(key, _)| !key.starts_with(b"_")) {
            match self.axes.step_of(key) {
                Some(step) => self.push_on_axis(key, Point { step, value: *value, time }),
                None => {
                    self.recorded.push(key, Point { step, value: *value, time });
                }
            }
        }
    }

    fn last_step_of(&self, name: &[u8]) -> Option<u64> {
        self.recorded.series.get(name).and_then(Series::last).map(|last| last.step)
    }

    /// A Trainer's second evaluation at one step follows training, and may be of the best checkpoint.
    fn push_on_axis(&mut self, name: &[u8], point: Point) {
        match name.strip_prefix(b"eval/") {
            Some(own) if self.last_step_of(name) == Some(point.step) => {
                self.recorded.push(&[b"final/eval_", own].concat(), point)
            }
            _ => self.recorded.push(name, point),
        };
    }
}

/// An item's name and number. Nested names are joined by dots.
fn item(item: &[u8]) -> Option<(std::borrow::Cow<'_, [u8]>, f64)> {
    let mut name = std::borrow::Cow::Borrowed(&[][..]);
    let mut value = None;
    for field in wire::fields(item) {
        match field {
            (KEY | NESTED_KEY, Value::Bytes(key)) if name.is_empty() => name = key.into(),
            (NESTED_KEY, Value::Bytes(key)) => name = [&name, &b"."[..], key].concat().into(),
            (VALUE_JSON, Value::Bytes(json)) => value = str::from_utf8(json).ok()?.trim_matches('"').parse().ok(),
            _ => {}
        }
    }
    Some((name, value?))
}
