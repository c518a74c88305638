//! JSON as Python writes it: keys in order, numbers spelled as in the file, `NaN` and `Infinity` allowed.

use std::collections::HashMap;
use std::fmt;
use std::ops::Index;
use std::path::Path;

use jiter::{Jiter, JiterError, JiterErrorType, JsonErrorType, Peek};

use super::error::{At, Cause, Result};
use super::files::{self, MB};

pub const SIZE_LIMIT: u64 = 64 * MB;
pub const DEPTH_LIMIT: usize = 128;

/// Indexing with a key that is not there gives `Null`, so lookups can be chained.
#[derive(Clone, Debug, Default, PartialEq, Hash, serde::Serialize, serde::Deserialize)]
pub enum Json {
    #[default]
    Null,
    Bool(bool),
    Number(Box<str>),
    Text(String),
    Array(Vec<Json>),
    Object(Vec<(String, Json)>),
}

impl Json {
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(&files::text(&files::read(path, SIZE_LIMIT)?)).at(path)
    }

    pub fn parse(text: &str) -> Result<Self, Cause> {
        if text.trim().is_empty() {
            return Err(Cause::Empty);
        }
        let mut reader = Jiter::new(text.as_bytes()).with_allow_inf_nan();
        let whole = reader.peek().and_then(|peek| Self::next(&mut reader, peek, 0));
        whole.and_then(|value| reader.finish().map(|()| value)).map_err(|error| explain(&error, text.as_bytes()))
    }

    /// The value that `reader` stands before, inside `depth` arrays and objects.
    pub fn next(reader: &mut Jiter<'_>, peek: Peek, depth: usize) -> Result<Self, JiterError> {
        if depth >= DEPTH_LIMIT && matches!(peek, Peek::Array | Peek::Object) {
            return Err(too_deep(reader));
        }
        Ok(match peek {
            Peek::Null => reader.known_null().map(|()| Self::Null)?,
            Peek::True | Peek::False => Self::Bool(reader.known_bool(peek)?),
            Peek::String => Self::Text(reader.known_str()?.to_owned()),
            Peek::Array => {
                let mut items = Vec::new();
                let mut next = reader.known_array()?;
                while let Some(peek) = next {
                    items.push(Self::next(reader, peek, depth + 1)?);
                    next = reader.array_step()?;
                }
                Self::Array(items)
            }
            Peek::Object => {
                let mut entries = Vec::new();
                let mut next = reader.known_object()?.map(str::to_owned);
                while let Some(key) = next {
                    let peek = reader.peek()?;
                    entries.push((key, Self::next(reader, peek, depth + 1)?));
                    next = reader.next_key()?.map(str::to_owned);
                }
                Self::Object(entries)
            }
            _ => Self::Number(String::from_utf8_lossy(reader.known_number_bytes(peek)?).into()),
        })
    }

    /// Spelled so that it is read as a float again, also where it is whole.
    pub fn of_float(real: f64) -> Self {
        Self::Number(format!("{real:?}").replace("inf", "Infinity").into())
    }

    /// The value under `key`, null included. Of repeated keys the last counts, as in Python.
    pub fn get(&self, key: &str) -> Option<&Self> {
        self.entries().iter().rev().find(|(name, _)| name == key).map(|(_, value)| value)
    }

    /// The value at a dotted path, or null.
    pub fn at(&self, path: &str) -> &Self {
        path.split('.').fold(self, |value, key| &value[key])
    }

    /// Equal as Python sees it: 1 equals 1.0, and the order of keys does not count.
    pub fn same(&self, other: &Self) -> bool {
        match (self, other) {
            _ if self == other => true,
            (Self::Number(ours), Self::Number(theirs)) => match (ours.parse::<i128>(), theirs.parse::<i128>()) {
                (Ok(ours), Ok(theirs)) => ours == theirs,
                _ => self.real() == other.real(),
            },
            (Self::Array(ours), Self::Array(theirs)) => {
                ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(ours, theirs)| ours.same(theirs))
            }
            (Self::Object(ours), Self::Object(theirs)) => {
                let by_key: HashMap<_, _> = theirs.iter().map(|(key, value)| (key, value)).collect();
                ours.len() == theirs.len()
                    && ours.iter().all(|(key, value)| by_key.get(key).is_some_and(|theirs| value.same(theirs)))
            }
            _ => false,
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    pub fn is_object(&self) -> bool {
        matches!(self, Self::Object(_))
    }

    pub fn flag(&self) -> Option<bool> {
        if let Self::Bool(flag) = self { Some(*flag) } else { None }
    }

    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub fn real(&self) -> Option<f64> {
        if let Self::Number(spelling) = self { spelling.parse().ok() } else { None }
    }

    /// A whole number that is not negative, also when it is spelled `1e5` or `300.0`.
    pub fn count(&self) -> Option<u64> {
        self.real().filter(|real| *real >= 0.0 && real.fract() == 0.0).map(|real| real as u64)
    }

    pub fn items(&self) -> &[Self] {
        if let Self::Array(items) = self { items } else { &[] }
    }

    pub fn entries(&self) -> &[(String, Self)] {
        if let Self::Object(entries) = self { entries } else { &[] }
    }
}

impl Index<&str> for Json {
    type Output = Self;

    fn index(&self, key: &str) -> &Self {
        self.get(key).unwrap_or(&Self::Null)
    }
}

/// Compact JSON.
impl fmt::Display for Json {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let quoted = |text: &str| serde_json::Value::from(text);
        let comma = |index: usize| if index == 0 { "" } else { "," };
        match self {
            Self::Null => out.write_str("null"),
            Self::Bool(flag) => write!(out, "{flag}"),
            Self::Number(spelling) => out.write_str(spelling),
            Self::Text(text) => write!(out, "{}", quoted(text)),
            Self::Array(items) => {
                out.write_str("[")?;
                items.iter().enumerate().try_for_each(|(index, item)| write!(out, "{}{item}", comma(index)))?;
                out.write_str("]")
            }
            Self::Object(entries) => {
                out.write_str("{")?;
                for (index, (key, value)) in entries.iter().enumerate() {
                    write!(out, "{}{}:{value}", comma(index), quoted(key))?;
                }
                out.write_str("}")
            }
        }
    }
}

pub fn too_deep(reader: &Jiter<'_>) -> JiterError {
    let error_type = JiterErrorType::JsonError(JsonErrorType::RecursionLimitExceeded);
    JiterError { error_type, index: reader.current_index() }
}

/// Why `source` did not parse, and where.
pub fn explain(error: &JiterError, source: &[u8]) -> Cause {
    use JsonErrorType as Kind;
    let place = jiter::LinePosition::find(source, error.index);
    match &error.error_type {
        JiterErrorType::JsonError(
            Kind::EofWhileParsingList
            | Kind::EofWhileParsingObject
            | Kind::EofWhileParsingString
            | Kind::EofWhileParsingValue,
        ) => Cause::JsonCut { line: place.line },
        JiterErrorType::JsonError(Kind::TrailingComma) => Cause::JsonTrailingComma { line: place.line },
        JiterErrorType::JsonError(Kind::RecursionLimitExceeded) => Cause::JsonTooDeep { limit: DEPTH_LIMIT },
        _ => Cause::JsonSyntax { line: place.line, column: place.column },
    }
}

pub fn explain_serde(error: &serde_json::Error) -> Cause {
    if error.is_eof() {
        Cause::JsonCut { line: error.line() }
    } else {
        Cause::JsonSyntax { line: error.line(), column: error.column() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_keep_their_spelling() {
        let json = Json::parse("{\"lr\": 1e-05, \"b\": [0.90, NaN, -Infinity], \"名\": \"a\\n\"}").unwrap();
        assert_eq!(json.to_string(), r#"{"lr":1e-05,"b":[0.90,NaN,-Infinity],"名":"a\n"}"#);
        assert_eq!(json["b"].items()[2].real(), Some(f64::NEG_INFINITY));
    }

    #[test]
    fn faults_name_their_line() {
        assert_eq!(Json::parse("{\n\"a\": 1,\n"), Err(Cause::JsonCut { line: 3 }));
        assert_eq!(Json::parse("{\n\"a\": 1,}"), Err(Cause::JsonTrailingComma { line: 2 }));
        assert!(matches!(Json::parse("{\n\"a\" 1}"), Err(Cause::JsonSyntax { line: 2, .. })));
    }

    #[test]
    fn depth_is_limited() {
        let nested = |depth| Json::parse(&("[".repeat(depth) + &"]".repeat(depth)));
        assert!(nested(DEPTH_LIMIT).is_ok());
        assert_eq!(nested(DEPTH_LIMIT + 1), Err(Cause::JsonTooDeep { limit: DEPTH_LIMIT }));
    }
}
