//! What a template may cost.
//!
//! MiniJinja's fuel pays for each step and for each 64 bytes that it allocates. It does not see a value that holds
//! another twice over, or that is nested deeply, and those take endless time to compare and overflow the stack when
//! they are dropped. So `rewrite` has every new list and dictionary pass through [`settle`].

use std::time::{Duration, Instant};

use minijinja::value::ValueKind;
use minijinja::{Error, ErrorKind, State, Value};

use crate::core::files::MB;
use crate::core::json::DEPTH_LIMIT;

/// For the rendered text, and for any one value on the way to it.
pub const OUTPUT_LIMIT: usize = 64 * MB as usize;
/// Fuel ends a runaway template long before, and at the same point on every machine.
pub const TIME_LIMIT: Duration = Duration::from_secs(20);
const BYTES_PER_FUEL: usize = 64;
/// What one item of a list takes.
const ITEM_BYTES: usize = 32;

/// Real templates take a few hundred steps for a message, and copy its text a few times.
pub fn fuel_for(chat_bytes: usize) -> u64 {
    const LEAST: u64 = 2_000_000;
    const MOST: u64 = 12_000_000;
    (LEAST + 8 * chat_bytes as u64).min(MOST)
}

pub fn exceeded() -> Error {
    Error::from(ErrorKind::OutOfFuel)
}

pub fn invalid(detail: impl Into<String>) -> Error {
    Error::new(ErrorKind::InvalidOperation, detail.into())
}

/// Pays for work on so many bytes, before it is done.
pub fn charge(state: &State, bytes: usize) -> Result<(), Error> {
    if bytes > OUTPUT_LIMIT { Err(exceeded()) } else { state.consume_fuel((bytes / BYTES_PER_FUEL) as u64) }
}

struct Started(Instant);

/// Each round of a loop passes its item through here.
pub fn tick(state: &mut State, item: Value) -> Result<Value, Error> {
    let started = state.get_or_insert_extension_with(|| Started(Instant::now()));
    if started.0.elapsed() > TIME_LIMIT { Err(exceeded()) } else { Ok(item) }
}

/// A namespace or a loop. These change after they were weighed, so no other value may hold one.
pub fn is_mutable(value: &Value) -> bool {
    let name = value.as_object().map_or("", |object| object.type_name());
    name.ends_with("::Namespace") || name.ends_with("::Loop")
}

/// Makes a list of a lazy sequence, which would keep a chain of its sources alive, and refuses a value past the limits.
pub fn settle(state: &mut State, value: Value) -> Result<Value, Error> {
    if value.as_object().is_none() {
        return Ok(value);
    }
    let is_sequence = matches!(value.kind(), ValueKind::Seq | ValueKind::Iterable);
    let is_lazy = is_sequence && !value.is_tuple() && value.downcast_object_ref::<Vec<Value>>().is_none();
    let mut settled = value;
    if is_lazy {
        let mut items = Vec::new();
        for item in settled.try_iter()?.checked() {
            state.consume_fuel(1)?;
            if items.len() * ITEM_BYTES > OUTPUT_LIMIT {
                return Err(exceeded());
            }
            items.push(item?);
        }
        settled = Value::from(items);
    }
    let mut weight = Weight::default();
    weight.add(&settled, 0)?;
    state.consume_fuel(weight.items as u64 / 4)?;
    tick(state, settled)
}

/// The same for what is about to be put into a namespace.
pub fn settle_attribute(value: Value) -> Result<Value, Error> {
    if is_mutable(&value) { Err(nested_namespace()) } else { Ok(value) }
}

fn nested_namespace() -> Error {
    invalid("a namespace or a loop inside another value is not supported")
}

/// The bytes that a value would take if nothing in it were shared.
pub fn bytes_of(value: &Value) -> Result<usize, Error> {
    let mut weight = Weight::default();
    weight.add(value, 0).map(|()| weight.bytes)
}

#[derive(Default)]
struct Weight {
    items: usize,
    bytes: usize,
}

impl Weight {
    fn add(&mut self, value: &Value, depth: usize) -> Result<(), Error> {
        self.items += 1;
        self.bytes += ITEM_BYTES + value.as_str().map_or(0, str::len);
        if self.bytes > OUTPUT_LIMIT || depth > DEPTH_LIMIT {
            return Err(exceeded());
        }
        let Some(object) = value.as_object() else { return Ok(()) };
        if depth > 0 && is_mutable(value) {
            return Err(nested_namespace());
        }
        if value.kind() == ValueKind::Map {
            for (key, inner) in object.try_iter_pairs().into_iter().flatten() {
                self.add(&key, depth + 1)?;
                self.add(&inner, depth + 1)?;
            }
        } else {
            for inner in object.try_iter().into_iter().flatten() {
                self.add(&inner, depth + 1)?;
            }
        }
        Ok(())
    }
}
