//! The keys at the start of a GGUF file. The tensors after them, often many gigabytes, are never read.

use std::collections::BTreeMap;
use std::io::{self, BufReader, Read};
use std::path::Path;

use crate::core::coded::Size;
use crate::core::error::{At, Cause, Result};
use crate::core::files;

pub const MAGIC: &[u8; 4] = b"GGUF";
const SIZE_LIMIT: u64 = 512 * files::MB;
/// More than a vocabulary has of tokens or merges.
const MOST_ITEMS: u64 = 1 << 22;
/// Real files have under a hundred.
const MOST_KEYS: u64 = 1 << 16;

/// The types of values, from `gguf.h`.
const U8: u32 = 0;
const I8: u32 = 1;
const U16: u32 = 2;
const I16: u32 = 3;
const U32: u32 = 4;
const I32: u32 = 5;
const F32: u32 = 6;
const BOOL: u32 = 7;
const STRING: u32 = 8;
const ARRAY: u32 = 9;
const U64: u32 = 10;
const I64: u32 = 11;
const F64: u32 = 12;

enum Value {
    Text(String),
    Texts(Vec<String>),
    /// Every id and score fits a double.
    Number(f64),
    Numbers(Vec<f64>),
}

/// The keys that concern the vocabulary. Asking for one that has another type is an error.
pub struct Metadata {
    values: BTreeMap<String, Value>,
    /// The bytes up to the end of the last key.
    pub length: u64,
}

impl Metadata {
    pub fn read(path: &Path) -> Result<Self> {
        if files::is_lfs_pointer(&files::head(path, 64)?) {
            return Err(Cause::LfsPointer.at(path));
        }
        let (file, size) = files::open(path)?;
        Self::parse(BufReader::with_capacity(1 << 16, file), size).at(path)
    }

    pub fn parse(source: impl Read, size: u64) -> Result<Self, Cause> {
        if size == 0 {
            return Err(Cause::Empty);
        }
        let mut reader = Reader { source, size, position: 0 };
        if reader.array()? != *MAGIC {
            return Err(Cause::NotGguf);
        }
        // Version 1 had narrower lengths, and a big-endian file reads as a huge version.
        let version = u32::from_le_bytes(reader.array()?);
        if !matches!(version, 2 | 3) {
            return Err(Cause::GgufVersion { version: version.to_string() });
        }
        let _tensors = reader.count()?;
        let keys = reader.count()?;
        if keys > MOST_KEYS {
            return Err(reader.damaged());
        }
        let mut values = BTreeMap::new();
        for _ in 0..keys {
            let key = reader.text()?;
            if key.is_empty() {
                return Err(reader.damaged());
            }
            let kind = u32::from_le_bytes(reader.array()?);
            if key.starts_with("tokenizer.") || key == "general.name" {
                values.insert(key, reader.value(kind)?);
            } else {
                reader.skip_value(kind)?;
            }
        }
        Ok(Self { values, length: reader.position })
    }

    pub fn text(&self, key: &str) -> Result<Option<&str>, Cause> {
        match self.values.get(key) {
            None => Ok(None),
            Some(Value::Text(text)) => Ok(Some(text)),
            Some(_) => Err(damaged(key)),
        }
    }

    pub fn number(&self, key: &str) -> Result<Option<f64>, Cause> {
        match self.values.get(key) {
            None => Ok(None),
            Some(Value::Number(number)) => Ok(Some(*number)),
            Some(_) => Err(damaged(key)),
        }
    }

    pub fn flag(&self, key: &str) -> Result<Option<bool>, Cause> {
        Ok(self.number(key)?.map(|number| number != 0.0))
    }

    pub fn texts(&self, key: &str) -> Result<&[String], Cause> {
        match self.values.get(key) {
            None => Err(Cause::MissingKey { key: key.into() }),
            Some(Value::Texts(texts)) => Ok(texts),
            Some(_) => Err(damaged(key)),
        }
    }

    pub fn numbers(&self, key: &str) -> Result<Option<&[f64]>, Cause> {
        match self.values.get(key) {
            None => Ok(None),
            Some(Value::Numbers(numbers)) => Ok(Some(numbers)),
            Some(_) => Err(damaged(key)),
        }
    }

    /// The texts whose key begins with `prefix`, by the rest of their key.
    pub fn texts_under(&self, prefix: &str) -> BTreeMap<String, String> {
        let mut found = BTreeMap::new();
        for (key, value) in &self.values {
            if let (Some(name), Value::Text(text)) = (key.strip_prefix(prefix), value) {
                found.insert(name.to_owned(), text.clone());
            }
        }
        found
    }
}

pub fn damaged(key: &str) -> Cause {
    Cause::damaged("GGUF", key)
}

/// Holds every length to what is left of the file before it reserves memory.
struct Reader<R> {
    source: R,
    size: u64,
    position: u64,
}

impl<R: Read> Reader<R> {
    fn damaged(&self) -> Cause {
        damaged(&format!("{:#x}", self.position))
    }

    fn advance(&mut self, length: u64) -> Result<(), Cause> {
        self.position = self.position.saturating_add(length);
        if self.position > self.size {
            Err(Cause::GgufCut)
        } else if self.position > SIZE_LIMIT {
            Err(Cause::TooLarge { limit: Size(SIZE_LIMIT) })
        } else {
            Ok(())
        }
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N], Cause> {
        self.advance(N as u64)?;
        let mut bytes = [0; N];
        self.source.read_exact(&mut bytes)?;
        Ok(bytes)
    }

    fn count(&mut self) -> Result<u64, Cause> {
        self.array().map(u64::from_le_bytes)
    }

    fn text(&mut self) -> Result<String, Cause> {
        let length = self.count()?;
        self.advance(length)?;
        let mut bytes = vec![0; length as usize];
        self.source.read_exact(&mut bytes)?;
        String::from_utf8(bytes).map_err(|_| self.damaged())
    }

    fn number(&mut self, kind: u32) -> Result<f64, Cause> {
        Ok(match kind {
            U8 | BOOL => u8::from_le_bytes(self.array()?).into(),
            I8 => i8::from_le_bytes(self.array()?).into(),
            U16 => u16::from_le_bytes(self.array()?).into(),
            I16 => i16::from_le_bytes(self.array()?).into(),
            U32 => u32::from_le_bytes(self.array()?).into(),
            I32 => i32::from_le_bytes(self.array()?).into(),
            F32 => f32::from_le_bytes(self.array()?).into(),
            U64 => u64::from_le_bytes(self.array()?) as f64,
            I64 => i64::from_le_bytes(self.array()?) as f64,
            F64 => f64::from_le_bytes(self.array()?),
            _ => return Err(self.damaged()),
        })
    }

    /// The type and the number of an array's items. llama.cpp takes no arrays of arrays either.
    fn array_header(&mut self) -> Result<(u32, u64), Cause> {
        let kind = u32::from_le_bytes(self.array()?);
        let count = self.count()?;
        if kind == ARRAY || count > MOST_ITEMS { Err(self.damaged()) } else { Ok((kind, count)) }
    }

    fn value(&mut self, kind: u32) -> Result<Value, Cause> {
        Ok(match kind {
            STRING => Value::Text(self.text()?),
            ARRAY => match self.array_header()? {
                (STRING, count) => Value::Texts((0..count).map(|_| self.text()).collect::<Result<_, _>>()?),
                (kind, count) => Value::Numbers((0..count).map(|_| self.number(kind)).collect::<Result<_, _>>()?),
            },
            _ => Value::Number(self.number(kind)?),
        })
    }

    fn skip_value(&mut self, kind: u32) -> Result<(), Cause> {
        match kind {
            STRING => {
                let length = self.count()?;
                self.advance(length)?;
                io::copy(&mut self.source.by_ref().take(length), &mut io::sink())?;
                Ok(())
            }
            ARRAY => {
                let (kind, count) = self.array_header()?;
                (0..count).try_for_each(|_| self.skip_value(kind))
            }
            _ => self.number(kind).map(drop),
        }
    }
}
