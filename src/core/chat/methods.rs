//! Python's methods of strings, lists and dictionaries, where MiniJinja's own set lacks them or differs.

use minijinja::value::{Kwargs, Tuple, ValueKind, from_args};
use minijinja::{Error, State, Value};
use minijinja_contrib::pycompat;

use super::limits::{self, charge, invalid};
use super::python::is_space;

/// The methods of a dictionary that Jinja's sandbox lets a template see.
pub const OF_DICTIONARIES: [&str; 4] = ["items", "keys", "values", "get"];

pub fn call(state: &mut State, value: &Value, method: &str, args: &[Value]) -> Result<Value, Error> {
    match (value.as_str(), value.kind(), method) {
        (Some(text), _, _) => {
            if let Some(result) = of_string(state, text, method, args)? {
                return Ok(result);
            }
        }
        (_, ValueKind::Map | ValueKind::Seq, "copy") => return Ok(value.clone()),
        (_, ValueKind::Seq, "index") => {
            let (wanted,): (&Value,) = from_args(args)?;
            let place = value.try_iter()?.position(|item| item == *wanted);
            return place.map(Value::from).ok_or_else(|| invalid("the value is not in the list"));
        }
        _ => {}
    }
    pycompat::unknown_method_callback(state, value, method, args)
}

fn of_string(state: &State, text: &str, method: &str, args: &[Value]) -> Result<Option<Value>, Error> {
    Ok(Some(match method {
        "strip" | "lstrip" | "rstrip" => {
            let (characters,): (Option<&str>,) = from_args(args)?;
            Value::from(strip(state, text, method, characters)?)
        }
        "split" | "rsplit" => {
            let (separator, most, named): (Option<&str>, Option<i64>, Kwargs) = from_args(args)?;
            let separator = separator.or(named.get("sep")?);
            let most = most.or(named.get("maxsplit")?).and_then(|most| usize::try_from(most).ok());
            list_of(state, split(text, separator, most.unwrap_or(text.len()), method == "rsplit")?)?
        }
        "splitlines" => {
            let (keeps_ends,): (Option<bool>,) = from_args(args)?;
            list_of(state, lines(text, keeps_ends.unwrap_or(false)))?
        }
        "partition" | "rpartition" => {
            let (separator,): (&str,) = from_args(args)?;
            let (found, whole) = match method {
                "partition" => (text.split_once(separator), [text, "", ""]),
                _ => (text.rsplit_once(separator), ["", "", text]),
            };
            let parts = found.map_or(whole, |(before, after)| [before, separator, after]);
            Value::from(Tuple::from(parts.map(Value::from).to_vec()))
        }
        "removeprefix" | "removesuffix" => {
            let (part,): (&str,) = from_args(args)?;
            let rest = if method == "removeprefix" { text.strip_prefix(part) } else { text.strip_suffix(part) };
            Value::from(rest.unwrap_or(text))
        }
        "find" | "rfind" | "index" | "rindex" => find(text, method, args)?,
        "title" => Value::from(title(text)),
        "format" => {
            charge_format(state, text, args)?;
            return Ok(None);
        }
        _ => return Ok(None),
    }))
}

pub fn strip<'a>(state: &State, text: &'a str, method: &str, characters: Option<&str>) -> Result<&'a str, Error> {
    let steps = text.len().saturating_mul(characters.map_or(0, str::len) / 64);
    charge(state, steps)?;
    let is_stripped = |character| characters.map_or_else(|| is_space(character), |all| all.contains(character));
    Ok(match method {
        "lstrip" => text.trim_start_matches(is_stripped),
        "rstrip" => text.trim_end_matches(is_stripped),
        _ => text.trim_matches(is_stripped),
    })
}

/// More parts than this would be past the limit on a value's size, so cutting stops there.
const MOST_PARTS: usize = limits::OUTPUT_LIMIT / size_of::<&str>();

fn list_of(state: &State, parts: Vec<&str>) -> Result<Value, Error> {
    charge(state, parts.len() * size_of::<Value>())?;
    Ok(Value::from(parts.into_iter().map(Value::from).collect::<Vec<_>>()))
}

fn split<'a>(text: &'a str, separator: Option<&str>, most: usize, from_end: bool) -> Result<Vec<&'a str>, Error> {
    let most = most.min(MOST_PARTS);
    let mut parts = match separator {
        Some("") => return Err(invalid("empty separator")),
        Some(separator) if from_end => text.rsplitn(most + 1, separator).collect(),
        Some(separator) => text.splitn(most + 1, separator).collect(),
        None => words(text, most, from_end),
    };
    if from_end {
        parts.reverse();
    }
    Ok(parts)
}

fn words(text: &str, most: usize, from_end: bool) -> Vec<&str> {
    let mut words = Vec::new();
    let mut rest = text;
    loop {
        rest = if from_end { rest.trim_end_matches(is_space) } else { rest.trim_start_matches(is_space) };
        if rest.is_empty() {
            return words;
        }
        let cut = if from_end {
            rest.rsplit_once(is_space).map(|(before, word)| (word, before))
        } else {
            rest.split_once(is_space)
        };
        let (word, others) = cut.filter(|_| words.len() < most).unwrap_or((rest, ""));
        words.push(word);
        rest = others;
    }
}

fn lines(text: &str, keeps_ends: bool) -> Vec<&str> {
    const ENDS: [char; 10] = ['\n', '\r', '\x0b', '\x0c', '\x1c', '\x1d', '\x1e', '\u{85}', '\u{2028}', '\u{2029}'];
    let mut lines = Vec::new();
    let mut rest = text;
    while !rest.is_empty() && lines.len() < MOST_PARTS {
        let end = rest.find(ENDS).unwrap_or(rest.len());
        let ending =
            if rest[end..].starts_with("\r\n") { 2 } else { rest[end..].chars().next().map_or(0, char::len_utf8) };
        lines.push(&rest[..if keeps_ends { end + ending } else { end }]);
        rest = &rest[end + ending..];
    }
    lines
}

/// Places count characters, and from the end where they are negative.
fn find(text: &str, method: &str, args: &[Value]) -> Result<Value, Error> {
    let (wanted, start, end): (&str, Option<i64>, Option<i64>) = from_args(args)?;
    let byte_at = |place: i64| {
        let place = if place < 0 { (place + text.chars().count() as i64).max(0) } else { place };
        text.char_indices().nth(place as usize).map_or(text.len(), |(at, _)| at)
    };
    let start = start.map_or(0, byte_at);
    let searched = text.get(start..end.map_or(text.len(), byte_at));
    let found = searched.and_then(|part| if method.starts_with('r') { part.rfind(wanted) } else { part.find(wanted) });
    match found {
        Some(at) => Ok(Value::from(text[..start + at].chars().count())),
        None if method.ends_with("find") => Ok(Value::from(-1)),
        None => Err(invalid("substring not found")),
    }
}

/// Unlike Jinja's filter of that name, it begins a word after anything that is no letter.
fn title(text: &str) -> String {
    let mut titled = String::new();
    let mut is_in_word = false;
    for character in text.chars() {
        if is_in_word {
            titled.extend(character.to_lowercase());
        } else {
            titled.extend(character.to_uppercase());
        }
        is_in_word = character.is_lowercase() || character.is_uppercase();
    }
    titled
}

/// A field may repeat any argument, and may name any width.
fn charge_format(state: &State, pattern: &str, args: &[Value]) -> Result<(), Error> {
    let mut largest = 0;
    for argument in args {
        largest = largest.max(limits::bytes_of(argument)?);
    }
    for field in pattern.split('{').skip(1) {
        let specification = field.split('}').next().unwrap_or_default();
        let numbers = specification.split(|character: char| !character.is_ascii_digit());
        for number in numbers.filter(|number| !number.is_empty()) {
            charge(state, number.parse().unwrap_or(usize::MAX))?;
        }
        charge(state, largest)?;
    }
    Ok(())
}

/// The name of a dictionary's method finds that method, as in Python. Tool schemas have a key called `items`.
pub fn bound(value: &Value, name: &str) -> Option<Value> {
    if !OF_DICTIONARIES.contains(&name) || value.kind() != ValueKind::Map || limits::is_mutable(value) {
        return None;
    }
    let name = name.to_owned();
    Some(Value::from_function(move || {
        Err::<Value, _>(invalid(format!("`{name}` cannot be called apart from its value")))
    }))
}
