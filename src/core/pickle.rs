//! A Python pickle read as data. Nothing that it names is imported or called: an object is its attributes, and a call
//! is its argument, which is how an enum's member is stored.

use std::collections::HashMap;

use super::json::Json;

pub const SIZE_LIMIT: usize = 4 << 20;
/// For the values that are built, and likewise for the stack and the memo.
const MOST_VALUES: usize = 200_000;
const DEPTH_LIMIT: usize = 32;
/// A value may be referred to many times, so the tree can be far larger than the file. Counted in bytes.
const TREE_LIMIT: usize = 16 << 20;
const VALUE_COST: usize = 64;
/// The length of a class's name with its module's.
const NAME_LIMIT: usize = 256;

/// The opcodes, by their names in Python's `pickletools`.
mod op {
    pub const MARK: u8 = b'(';
    pub const STOP: u8 = b'.';
    pub const POP: u8 = b'0';
    pub const POP_MARK: u8 = b'1';
    pub const DUP: u8 = b'2';
    pub const BININT: u8 = b'J';
    pub const BININT1: u8 = b'K';
    pub const BININT2: u8 = b'M';
    pub const NONE: u8 = b'N';
    pub const BINPERSID: u8 = b'Q';
    pub const REDUCE: u8 = b'R';
    pub const BINSTRING: u8 = b'T';
    pub const SHORT_BINSTRING: u8 = b'U';
    pub const BINUNICODE: u8 = b'X';
    pub const APPEND: u8 = b'a';
    pub const BUILD: u8 = b'b';
    pub const GLOBAL: u8 = b'c';
    pub const EMPTY_DICT: u8 = b'}';
    pub const APPENDS: u8 = b'e';
    pub const BINGET: u8 = b'h';
    pub const LONG_BINGET: u8 = b'j';
    pub const EMPTY_LIST: u8 = b']';
    pub const BINPUT: u8 = b'q';
    pub const LONG_BINPUT: u8 = b'r';
    pub const SETITEM: u8 = b's';
    pub const TUPLE: u8 = b't';
    pub const EMPTY_TUPLE: u8 = b')';
    pub const SETITEMS: u8 = b'u';
    pub const BINFLOAT: u8 = b'G';
    pub const BINBYTES: u8 = b'B';
    pub const SHORT_BINBYTES: u8 = b'C';
    pub const PROTO: u8 = 0x80;
    pub const NEWOBJ: u8 = 0x81;
    pub const TUPLE1: u8 = 0x85;
    pub const TUPLE3: u8 = 0x87;
    pub const NEWTRUE: u8 = 0x88;
    pub const NEWFALSE: u8 = 0x89;
    pub const LONG1: u8 = 0x8a;
    pub const LONG4: u8 = 0x8b;
    pub const SHORT_BINUNICODE: u8 = 0x8c;
    pub const BINUNICODE8: u8 = 0x8d;
    pub const BINBYTES8: u8 = 0x8e;
    pub const EMPTY_SET: u8 = 0x8f;
    pub const ADDITEMS: u8 = 0x90;
    pub const FROZENSET: u8 = 0x91;
    pub const NEWOBJ_EX: u8 = 0x92;
    pub const STACK_GLOBAL: u8 = 0x93;
    pub const MEMOIZE: u8 = 0x94;
    pub const FRAME: u8 = 0x95;
    pub const BYTEARRAY8: u8 = 0x96;
}

/// A place in [`Machine::values`].
type Id = usize;

enum Value {
    Plain(Json),
    /// A list, a tuple or a set.
    Sequence(Vec<Id>),
    Dict(Vec<(Id, Id)>),
    Object(Box<Object>),
}

struct Object {
    class: Id,
    arguments: Id,
    state: Option<Id>,
    /// Of a subclass of `dict` or of `list`.
    entries: Vec<(Id, Id)>,
    items: Vec<Id>,
}

#[derive(Default)]
struct Machine<'a> {
    rest: &'a [u8],
    values: Vec<Value>,
    stack: Vec<Id>,
    /// Heights of the stack.
    marks: Vec<usize>,
    memo: HashMap<usize, Id>,
}

/// Reads protocols 2 to 5. Nothing for a pickle that is cut, damaged or beyond a limit.
pub fn parse(bytes: &[u8]) -> Option<Json> {
    if bytes.len() > SIZE_LIMIT {
        return None;
    }
    let mut machine = Machine { rest: bytes, ..Machine::default() };
    let root = machine.run()?;
    Tree { values: &machine.values, open: Vec::new(), room: TREE_LIMIT }.of(root)
}

impl<'a> Machine<'a> {
    fn run(&mut self) -> Option<Id> {
        loop {
            let opcode = self.take(1)?[0];
            if opcode == op::STOP {
                return self.stack.pop();
            }
            self.step(opcode)?;
            if self.values.len().max(self.stack.len()).max(self.marks.len()).max(self.memo.len()) > MOST_VALUES {
                return None;
            }
        }
    }

    fn step(&mut self, opcode: u8) -> Option<()> {
        match opcode {
            op::PROTO => self.take(1).map(drop)?,
            op::FRAME => self.take(8).map(drop)?,
            op::MARK => self.marks.push(self.stack.len()),
            op::POP => self.stack.pop().map(drop)?,
            op::POP_MARK => self.since_mark().map(drop)?,
            op::DUP => self.stack.push(*self.stack.last()?),
            op::BINPUT | op::LONG_BINPUT | op::MEMOIZE => {
                let key = match opcode {
                    op::BINPUT => self.count(1)?,
                    op::LONG_BINPUT => self.count(4)?,
                    _ => self.memo.len(),
                };
                self.memo.insert(key, *self.stack.last()?);
            }
            op::BINGET | op::LONG_BINGET => {
                let key = self.count(if opcode == op::BINGET { 1 } else { 4 })?;
                self.stack.push(*self.memo.get(&key)?);
            }
            op::EMPTY_TUPLE | op::EMPTY_LIST | op::EMPTY_SET => self.push(Value::Sequence(Vec::new())),
            op::EMPTY_DICT => self.push(Value::Dict(Vec::new())),
            op::TUPLE | op::FROZENSET => {
                let items = self.since_mark()?;
                self.push(Value::Sequence(items));
            }
            op::TUPLE1..=op::TUPLE3 => {
                let items = self.topmost(usize::from(opcode - op::TUPLE1) + 1)?;
                self.push(Value::Sequence(items));
            }
            op::APPEND | op::APPENDS | op::ADDITEMS => {
                let more = if opcode == op::APPEND { self.topmost(1)? } else { self.since_mark()? };
                match self.top()? {
                    Value::Sequence(items) => items.extend(more),
                    Value::Object(object) => object.items.extend(more),
                    _ => return None,
                }
            }
            op::SETITEM | op::SETITEMS => {
                let flat = if opcode == op::SETITEM { self.topmost(2)? } else { self.since_mark()? };
                let more = flat.as_chunks::<2>().0.iter().map(|&[key, value]| (key, value));
                match self.top()? {
                    Value::Dict(entries) => entries.extend(more),
                    Value::Object(object) => object.entries.extend(more),
                    _ => return None,
                }
            }
            op::REDUCE | op::NEWOBJ | op::NEWOBJ_EX => {
                let call = self.topmost(if opcode == op::NEWOBJ_EX { 3 } else { 2 })?;
                let object =
                    Object { class: call[0], arguments: call[1], state: None, entries: Vec::new(), items: Vec::new() };
                self.push(Value::Object(Box::new(object)));
            }
            op::BUILD => {
                let state = self.stack.pop()?;
                let Value::Object(object) = self.top()? else { return None };
                object.state = Some(state);
            }
            _ => {
                let plain = self.plain(opcode)?;
                self.push(Value::Plain(plain));
            }
        }
        Some(())
    }

    fn plain(&mut self, opcode: u8) -> Option<Json> {
        Some(match opcode {
            op::NONE => Json::Null,
            op::NEWTRUE | op::NEWFALSE => Json::Bool(opcode == op::NEWTRUE),
            op::BININT1 => Json::Number(self.count(1)?.to_string().into()),
            op::BININT2 => Json::Number(self.count(2)?.to_string().into()),
            op::BININT => integer(self.take(4)?),
            op::LONG1 => integer(self.counted(1)?),
            op::LONG4 => integer(self.counted(4)?),
            op::BINFLOAT => Json::Number(float_as_in_python(f64::from_be_bytes(self.take(8)?.try_into().ok()?)).into()),
            op::SHORT_BINUNICODE | op::SHORT_BINSTRING | op::SHORT_BINBYTES => text(self.counted(1)?),
            op::BINUNICODE | op::BINSTRING | op::BINBYTES => text(self.counted(4)?),
            op::BINUNICODE8 | op::BINBYTES8 | op::BYTEARRAY8 => text(self.counted(8)?),
            op::GLOBAL => text(&[self.line()?, self.line()?].join(&b'.')),
            op::STACK_GLOBAL => {
                let names = self.topmost(2)?;
                let name = |id: Id| if let Value::Plain(name) = &self.values[id] { name.text() } else { None };
                // The names may come from the memo, so a long one could be copied again and again.
                let module = name(names[0])?;
                let class = name(names[1])?;
                if module.len() + class.len() >= NAME_LIMIT {
                    return None;
                }
                Json::Text(format!("{module}.{class}"))
            }
            // A tensor's storage, which lies outside the pickle.
            op::BINPERSID => self.stack.pop().map(|_| Json::Null)?,
            _ => return None,
        })
    }

    fn take(&mut self, length: usize) -> Option<&'a [u8]> {
        let (taken, rest) = self.rest.split_at_checked(length)?;
        self.rest = rest;
        Some(taken)
    }

    /// A little-endian number of `width` bytes.
    fn count(&mut self, width: usize) -> Option<usize> {
        let mut bytes = [0; 8];
        bytes[..width].copy_from_slice(self.take(width)?);
        u64::from_le_bytes(bytes).try_into().ok()
    }

    /// Bytes that follow their length.
    fn counted(&mut self, width: usize) -> Option<&'a [u8]> {
        let length = self.count(width)?;
        self.take(length)
    }

    fn line(&mut self) -> Option<&'a [u8]> {
        let line = self.take(memchr::memchr(b'\n', self.rest)?)?;
        self.take(1)?;
        Some(line)
    }

    fn push(&mut self, value: Value) {
        self.stack.push(self.values.len());
        self.values.push(value);
    }

    fn top(&mut self) -> Option<&mut Value> {
        self.values.get_mut(*self.stack.last()?)
    }

    fn topmost(&mut self, count: usize) -> Option<Vec<Id>> {
        Some(self.stack.split_off(self.stack.len().checked_sub(count)?))
    }

    fn since_mark(&mut self) -> Option<Vec<Id>> {
        let mark = self.marks.pop()?;
        self.topmost(self.stack.len().checked_sub(mark)?)
    }
}

fn text(bytes: &[u8]) -> Json {
    Json::Text(String::from_utf8_lossy(bytes).into_owned())
}

/// Little-endian two's complement. One of more than 128 bits is no setting, and becomes null.
fn integer(bytes: &[u8]) -> Json {
    let is_negative = bytes.last().is_some_and(|last| *last >= 0x80);
    let mut wide = [if is_negative { 0xff } else { 0 }; 16];
    let Some(low) = wide.get_mut(..bytes.len()) else { return Json::Null };
    low.copy_from_slice(bytes);
    Json::Number(i128::from_le_bytes(wide).to_string().into())
}

/// As `json.dumps` writes it, so that a rate looks the same from either kind of file.
fn float_as_in_python(value: f64) -> String {
    if value.is_infinite() {
        return if value > 0.0 { "Infinity" } else { "-Infinity" }.to_owned();
    }
    // Rust turns to exponents at the same sizes as Python, but without a sign and a second digit.
    let spelled = format!("{value:?}");
    match spelled.split_once('e').and_then(|(digits, exponent)| Some((digits, exponent.parse::<i32>().ok()?))) {
        Some((digits, exponent)) => format!("{digits}e{exponent:+03}"),
        None => spelled,
    }
}

/// Unfolds the values, which refer to each other freely, into a tree.
struct Tree<'a> {
    values: &'a [Value],
    /// The values that the present one lies in.
    open: Vec<Id>,
    room: usize,
}

impl Tree<'_> {
    /// What lies within itself, or too deep, is null.
    fn of(&mut self, id: Id) -> Option<Json> {
        self.spend(VALUE_COST)?;
        if self.open.len() >= DEPTH_LIMIT || self.open.contains(&id) {
            return Some(Json::Null);
        }
        self.open.push(id);
        let values = self.values;
        let json = match &values[id] {
            Value::Plain(plain) => {
                self.spend(plain.text().map_or(0, str::len))?;
                plain.clone()
            }
            Value::Sequence(items) => self.array(items)?,
            Value::Dict(entries) => self.dict(entries)?,
            Value::Object(object) => self.object(object)?,
        };
        self.open.pop();
        Some(json)
    }

    fn spend(&mut self, bytes: usize) -> Option<()> {
        self.room = self.room.checked_sub(bytes)?;
        Some(())
    }

    fn array(&mut self, items: &[Id]) -> Option<Json> {
        items.iter().map(|item| self.of(*item)).collect::<Option<_>>().map(Json::Array)
    }

    fn dict(&mut self, entries: &[(Id, Id)]) -> Option<Json> {
        let mut unfolded = Vec::new();
        for &(key, value) in entries {
            // Spelling out a nested key would quote its own keys again, at each level.
            let key = match self.of(key)? {
                Json::Text(key) => key,
                Json::Array(_) | Json::Object(_) => continue,
                plain => plain.to_string(),
            };
            unfolded.push((key, self.of(value)?));
        }
        Some(Json::Object(unfolded))
    }

    fn object(&mut self, object: &Object) -> Option<Json> {
        if !object.entries.is_empty() {
            return self.dict(&object.entries);
        }
        if !object.items.is_empty() {
            return self.array(&object.items);
        }
        if let Some(state) = object.state {
            return Some(match self.of(state)? {
                // A class with slots has its dictionary, if any, and then those.
                Json::Array(parts) if parts.len() == 2 && parts[1].is_object() => {
                    Json::Object([parts[0].entries(), parts[1].entries()].concat())
                }
                state => state,
            });
        }
        let Json::Array(mut arguments) = self.of(object.arguments)? else { return Some(Json::Null) };
        let class = self.of(object.class)?;
        let name = class.text().unwrap_or_default();
        if name.starts_with("pathlib.") {
            let parts: Vec<_> = arguments.iter().filter_map(Json::text).collect();
            return Some(Json::Text(parts.join("/").replacen("//", "/", 1)));
        }
        match arguments.len() {
            0 => Some(class),
            1 => arguments.pop(),
            // Some releases of Python store an enum's member as an attribute of its class.
            2 if name.ends_with(".getattr") => arguments.pop(),
            _ => Some(Json::Array(arguments)),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::core::testing::seeded;

    const SETTINGS: &[u8] = b"\x80\x02cm\nArgs\n)\x81}(X\x02\0\0\0lrG\x3e\xff\x75\x10\x4d\x55\x1d\x69\
        \x8c\x04kindcm\nKind\n\x8c\x06cosineq\x07\x85R\x8c\x05againh\x07\
        \x8c\x04seed\x8a\x05\0\0\0\0\x01\x8c\x04rankJ\xff\xff\xff\xff\x8c\x02to](N\x88eub.";

    #[test]
    fn an_object_is_its_attributes_and_an_enum_its_value() {
        let expected = r#"{"lr":3e-05,"kind":"cosine","again":"cosine","seed":4294967296,"rank":-1,"to":[null,true]}"#;
        assert_eq!(parse(SETTINGS).unwrap().to_string(), expected);
        assert!((0..SETTINGS.len()).all(|length| parse(&SETTINGS[..length]).is_none()));
    }

    #[test]
    fn floats_are_spelled_as_in_python() {
        let spelled = [0.0005, 0.0001, 1.5e-7, 3.0, 1e16, 1e-100, f64::NAN].map(float_as_in_python);
        assert_eq!(spelled, ["0.0005", "0.0001", "1.5e-07", "3.0", "1e+16", "1e-100", "NaN"]);
    }

    #[test]
    fn circles_depth_and_repetition_are_bounded() {
        assert_eq!(parse(b"]2a.").unwrap().to_string(), "[null]");
        let deep = [b"N".as_slice(), &[0x85; 100_000], b"."].concat();
        assert_eq!(parse(&deep).unwrap().to_string().matches('[').count(), DEPTH_LIMIT);
        let doubling = [b"N".as_slice(), &b"2\x86".repeat(30), b"."].concat();
        assert_eq!(parse(&doubling), None);
        assert_eq!(parse(b"\x8d\xff\xff\xff\xff\xff\xff\xff\x7f."), None);
    }

    proptest! {
        #![proptest_config(seeded(3000))]

        #[test]
        fn a_damaged_pickle_gives_valid_json_or_nothing(edits in prop::collection::vec((0..SETTINGS.len(), any::<u8>()), 1..4)) {
            let mut bytes = SETTINGS.to_vec();
            for (place, byte) in edits {
                bytes[place] = byte;
            }
            if let Some(json) = parse(&bytes) {
                prop_assert_eq!(Json::parse(&json.to_string()), Ok(json));
            }
        }

        #[test]
        fn any_order_of_opcodes_does_too(program in prop::collection::vec(prop::sample::select(b"NNN]]}})((222012tasueRbQ\x81\x85\x86\x87\x92\x93\x94".to_vec()), 0..24)) {
            if let Some(json) = parse(&[b"]}N)".as_slice(), &program, b"."].concat()) {
                prop_assert_eq!(Json::parse(&json.to_string()), Ok(json));
            }
        }
    }
}
