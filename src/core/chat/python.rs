//! Values as Python reads and prints them: `json.loads`, `str`, `repr` and `json.dumps`.

use std::borrow::Cow;
use std::fmt::Write;
use std::sync::LazyLock;

use minijinja::value::ValueKind;
use minijinja::{Error, Value};
use regex::Regex;

use super::limits::{OUTPUT_LIMIT, exceeded, invalid};
use crate::core::json::Json;

pub fn loads(json: &Json) -> Value {
    match json {
        Json::Null => Value::from(()),
        Json::Bool(flag) => Value::from(*flag),
        Json::Number(spelling) => match (spelling.parse::<i64>(), spelling.parse::<i128>()) {
            (Ok(whole), _) => Value::from(whole),
            (_, Ok(whole)) => Value::from(whole),
            _ => Value::from(spelling.parse().unwrap_or(f64::NAN)),
        },
        Json::Text(text) => Value::from(text.as_str()),
        Json::Array(items) => Value::from(items.iter().map(loads).collect::<Vec<_>>()),
        Json::Object(entries) => Value::from_pairs(entries.iter().map(|(key, value)| (key.as_str(), loads(value)))),
    }
}

/// Python also counts the four separators from U+001C on.
pub fn is_space(character: char) -> bool {
    character.is_whitespace() || ('\x1c'..='\x1f').contains(&character)
}

fn as_float(value: &Value) -> Option<f64> {
    if value.is_number() && !value.is_integer() { f64::try_from(value.clone()).ok() } else { None }
}

fn pairs(map: &Value) -> impl Iterator<Item = (Value, Value)> {
    map.as_object().and_then(|object| object.try_iter_pairs()).into_iter().flatten()
}

/// The shortest digits that read back the same, with an exponent below 1e-4 and from 1e16.
fn float_repr(real: f64) -> String {
    let scientific = format!("{real:e}");
    let Some((digits, exponent)) = scientific.split_once('e') else { return scientific.to_lowercase() };
    let exponent: i32 = exponent.parse().unwrap_or(0);
    if !(-4..16).contains(&exponent) {
        format!("{digits}e{exponent:+03}")
    } else if real.fract() == 0.0 {
        format!("{real:.1}")
    } else {
        real.to_string()
    }
}

/// Python's `str`.
pub fn text(value: &Value) -> Cow<'_, str> {
    if let Some(text) = value.as_str() {
        return Cow::Borrowed(text);
    }
    let mut out = String::new();
    if !value.is_undefined() {
        write_repr(value, &mut out);
    }
    Cow::Owned(out)
}

fn write_repr(value: &Value, out: &mut String) {
    match value.kind() {
        ValueKind::Undefined => out.push_str("Undefined"),
        ValueKind::String => write_quoted(value.as_str().unwrap_or_default(), out),
        ValueKind::Map => {
            out.push('{');
            for (index, (key, inner)) in pairs(value).enumerate() {
                out.push_str(if index > 0 { ", " } else { "" });
                write_repr(&key, out);
                out.push_str(": ");
                write_repr(&inner, out);
            }
            out.push('}');
        }
        ValueKind::Seq | ValueKind::Iterable => {
            out.push(if value.is_tuple() { '(' } else { '[' });
            for (index, item) in value.try_iter().into_iter().flatten().enumerate() {
                out.push_str(if index > 0 { ", " } else { "" });
                write_repr(&item, out);
            }
            out.push_str(match (value.is_tuple(), value.len()) {
                (true, Some(1)) => ",)",
                (true, _) => ")",
                (false, _) => "]",
            });
        }
        _ => out.push_str(&as_float(value).map_or_else(|| value.to_string(), float_repr)),
    }
}

fn is_printable(character: char) -> bool {
    static UNPRINTABLE: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"[\p{C}\p{Z}]").ok());
    if character.is_ascii() {
        return !character.is_ascii_control();
    }
    UNPRINTABLE.as_ref().is_none_or(|pattern| !pattern.is_match(character.encode_utf8(&mut [0; 4])))
}

fn write_quoted(text: &str, out: &mut String) {
    let quote = if text.contains('\'') && !text.contains('"') { '"' } else { '\'' };
    out.push(quote);
    for character in text.chars() {
        let code = u32::from(character);
        match character {
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            '\t' => out.push_str("\\t"),
            _ if character == quote || character == '\\' => out.extend(['\\', character]),
            _ if is_printable(character) => out.push(character),
            _ if code < 0x100 => out.push_str(&format!("\\x{code:02x}")),
            _ if code < 0x10000 => out.push_str(&format!("\\u{code:04x}")),
            _ => out.push_str(&format!("\\U{code:08x}")),
        }
    }
    out.push(quote);
}

/// Indented, for a person to edit.
pub fn pretty(json: &Json) -> String {
    let dumps = Dumps {
        ensure_ascii: false,
        indent: Some("  ".into()),
        item_separator: ",".into(),
        key_separator: ": ".into(),
        sort_keys: false,
    };
    let mut text = String::new();
    if dumps.write(&loads(json), 0, &mut text).is_ok() { text } else { json.to_string() }
}

/// The arguments of `json.dumps`.
pub struct Dumps {
    pub ensure_ascii: bool,
    pub indent: Option<String>,
    pub item_separator: String,
    pub key_separator: String,
    pub sort_keys: bool,
}

impl Dumps {
    pub fn write(&self, value: &Value, depth: usize, out: &mut String) -> Result<(), Error> {
        match value.kind() {
            ValueKind::String => self.write_string(value.as_str().unwrap_or_default(), out),
            ValueKind::Seq | ValueKind::Iterable => {
                let items: Vec<_> = value.try_iter()?.map(|item| (None, item)).collect();
                self.write_members(['[', ']'], &items, depth, out)?;
            }
            ValueKind::Map => {
                let mut members: Vec<_> = pairs(value).map(|(key, inner)| (Some(key), inner)).collect();
                if self.sort_keys {
                    members.sort_by(|a, b| a.0.cmp(&b.0));
                }
                self.write_members(['{', '}'], &members, depth, out)?;
            }
            _ => out.push_str(&json_scalar(value)?),
        }
        Ok(())
    }

    fn write_members(
        &self,
        [open, close]: [char; 2],
        members: &[(Option<Value>, Value)],
        depth: usize,
        out: &mut String,
    ) -> Result<(), Error> {
        out.push(open);
        for (index, (key, value)) in members.iter().enumerate() {
            if index > 0 {
                out.push_str(&self.item_separator);
            }
            self.begin_line(depth + 1, out)?;
            if let Some(key) = key {
                match key.as_str() {
                    Some(key) => self.write_string(key, out),
                    None => self.write_string(&json_scalar(key)?, out),
                }
                out.push_str(&self.key_separator);
            }
            self.write(value, depth + 1, out)?;
        }
        if !members.is_empty() {
            self.begin_line(depth, out)?;
        }
        out.push(close);
        Ok(())
    }

    fn begin_line(&self, depth: usize, out: &mut String) -> Result<(), Error> {
        if out.len() + self.indent.as_ref().map_or(0, String::len) * depth > OUTPUT_LIMIT {
            return Err(exceeded());
        }
        if let Some(indent) = &self.indent {
            out.push('\n');
            out.push_str(&indent.repeat(depth));
        }
        Ok(())
    }

    fn write_string(&self, text: &str, out: &mut String) {
        out.push('"');
        for character in text.chars() {
            match character {
                '"' | '\\' => out.extend(['\\', character]),
                '\n' => out.push_str("\\n"),
                '\r' => out.push_str("\\r"),
                '\t' => out.push_str("\\t"),
                '\x08' => out.push_str("\\b"),
                '\x0c' => out.push_str("\\f"),
                _ if character < ' ' || (self.ensure_ascii && character > '~') => {
                    for unit in character.encode_utf16(&mut [0; 2]) {
                        write!(out, "\\u{unit:04x}").ok();
                    }
                }
                _ => out.push(character),
            }
        }
        out.push('"');
    }
}

fn json_scalar(value: &Value) -> Result<String, Error> {
    Ok(match (value.kind(), as_float(value)) {
        (ValueKind::None, _) => "null".into(),
        (ValueKind::Bool, _) => value.is_true().to_string(),
        (_, Some(real)) => float_repr(real).replace("nan", "NaN").replace("inf", "Infinity"),
        (ValueKind::Number, None) => value.to_string(),
        (kind, None) => return Err(invalid(format!("a value that is {kind} cannot be written as JSON"))),
    })
}
