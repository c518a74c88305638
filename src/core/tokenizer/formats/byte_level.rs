//! Tokens and merges as byte-level files spell them, read into the engine's tables.

use jiter::Jiter;

use crate::core::error::Cause;
use crate::core::json;
use crate::core::tokenizer::bpe::{Added, Merge, Table};
use crate::core::tokenizer::spelling;

/// Calls `each` for the entries of a JSON object from token to id.
pub fn entries(object: &str, mut each: impl FnMut(&str, u32) -> Result<(), Cause>) -> Result<(), Cause> {
    let mut reader = Jiter::new(object.as_bytes());
    let explain = |error| json::explain(&error, object.as_bytes());
    let mut token = String::new();
    let keep = |key: Option<&str>, token: &mut String| key.map(|key| key.clone_into(token)).is_some();
    let mut has_next = keep(reader.next_object().map_err(explain)?, &mut token);
    while has_next {
        let id =
            str::from_utf8(reader.next_number_bytes().map_err(explain)?).ok().and_then(|digits| digits.parse().ok());
        each(&token, id.ok_or_else(|| Cause::BadId { token: token.clone() })?)?;
        has_next = keep(reader.next_key().map_err(explain)?, &mut token);
    }
    Ok(())
}

pub fn table(object: &str) -> Result<Table, Cause> {
    let mut table = Table::default();
    let mut bytes = Vec::new();
    entries(object, |token, id| {
        bytes.clear();
        let fits = if spelling::read(token, &mut bytes) {
            table.insert(id, &bytes)
        } else {
            table.insert_unreachable(id, token.as_bytes())
        };
        if fits { Ok(()) } else { Err(Cause::BadId { token: token.to_owned() }) }
    })?;
    Ok(table)
}

/// `bytes` is working memory.
pub fn merge(table: &Table, left: &str, right: &str, bytes: &mut Vec<u8>) -> Result<Merge, Cause> {
    bytes.clear();
    let is_spelled = spelling::read(left, bytes);
    let cut = bytes.len();
    let is_spelled = spelling::read(right, bytes) && is_spelled;
    let ids =
        || Some(Merge { left: table.id(&bytes[..cut])?, right: table.id(&bytes[cut..])?, result: table.id(bytes)? });
    ids().filter(|_| is_spelled).ok_or_else(|| Cause::BadMerge { merge: format!("{left} {right}") })
}

/// Gives added tokens their ids as the reference does: the vocabulary's where it has them, and otherwise the next free ones.
///
/// The reference decodes an added `café` as if it were spelled in bytes, which garbles it. Where text is promised to
/// come back unchanged (`round_trips`) the token keeps its text instead.
pub fn register(table: &mut Table, listed: Vec<Added>, round_trips: bool) -> Result<Vec<Added>, Cause> {
    let mut added = Vec::<Added>::new();
    let mut next_id = table.iter().count() as u32;
    let mut places = std::collections::HashMap::new();
    for mut token in listed.into_iter().filter(|token| !token.content.is_empty()) {
        if let Some(&place) = places.get(&token.content) {
            let earlier: &mut Added = &mut added[place];
            *earlier = Added { id: earlier.id, ..token };
            continue;
        }
        let mut bytes = Vec::new();
        let is_spelled = spelling::read(&token.content, &mut bytes);
        let known = if is_spelled {
            table.id(&bytes)
        } else {
            Some(token.id).filter(|&id| {
                table.get(id) == Some(token.content.as_bytes()) && table.id(token.content.as_bytes()) != Some(id)
            })
        };
        token.id = known.unwrap_or(next_id);
        let decoded = if is_spelled && !round_trips { &bytes } else { token.content.as_bytes() };
        if known.is_none() && !table.insert_unreachable(next_id, decoded) {
            return Err(Cause::BadId { token: token.content });
        }
        next_id += u32::from(known.is_none());
        places.insert(token.content.clone(), added.len());
        added.push(token);
    }
    Ok(added)
}
