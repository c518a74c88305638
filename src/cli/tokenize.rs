//! `tokenize`: ids, offsets and decoded text, or only the count.

use std::ffi::OsString;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use serde_json::json;

use super::output::{Outcome, Output, Printed};
use super::vocabulary::Splitting;
use crate::core::coded::Size;
use crate::core::error::{At, Cause, Result};
use crate::core::files::{self, RECORD_LIMIT};
use crate::core::tokenizer::{Options, Session, Tokenizer};
use crate::words::text::Side;
use crate::words::{say, tokens};

#[derive(clap::Args)]
pub struct Arguments {
    vocab: PathBuf,
    #[arg(group = "input")]
    text: Option<OsString>,
    #[arg(long, group = "input")]
    file: Option<PathBuf>,
    #[arg(long, group = "input", value_name = "FILE")]
    jsonl: Option<PathBuf>,
    #[arg(long)]
    add_special: bool,
    #[arg(long)]
    specials_as_text: bool,
    #[arg(long)]
    count: bool,
    #[command(flatten)]
    splitting: Splitting,
}

pub fn run(arguments: &Arguments, out: &mut Output) -> Printed {
    let workspace = out.workspace.clone();
    let tokenizer = arguments.splitting.open(&workspace, &arguments.vocab)?;
    tokenizer.ready()?;
    let mut session = tokenizer.session();
    let mut answer = |text: &[u8]| print(arguments, &tokenizer, &mut session, text, out);
    match (&arguments.text, &arguments.file, &arguments.jsonl) {
        (Some(text), ..) => answer(text.as_encoded_bytes())?,
        (_, Some(file), _) => answer(&without_bom(workspace.text_bytes(file)?))?,
        (.., Some(rows)) => workspace.each_row_text(rows, |text| answer(text.as_bytes()))?,
        _ => answer(&without_bom(standard_input()?))?,
    }
    Ok(Outcome::Done)
}

fn standard_input() -> Result<Vec<u8>> {
    let (mut bytes, name) = (Vec::new(), Path::new("stdin"));
    io::stdin().take(RECORD_LIMIT + 1).read_to_end(&mut bytes).at(name)?;
    if bytes.len() as u64 > RECORD_LIMIT {
        Err(Cause::TooLarge { limit: Size(RECORD_LIMIT) }.at(name))
    } else {
        Ok(bytes)
    }
}

/// Bytes stay as they are, invalid UTF-8 too, unless a byte order mark says what they mean.
fn without_bom(bytes: Vec<u8>) -> Vec<u8> {
    if encoding_rs::Encoding::for_bom(&bytes).is_some() { files::text(&bytes).into_owned().into_bytes() } else { bytes }
}

fn print(
    arguments: &Arguments,
    tokenizer: &Tokenizer,
    session: &mut Session<'_>,
    text: &[u8],
    out: &mut Output,
) -> Printed<()> {
    let options = Options {
        add_special: arguments.add_special,
        specials_as_text: arguments.specials_as_text,
        ..Options::default()
    };
    if arguments.count {
        let count = session.count(text, options)?;
        return if out.wants_json {
            out.json(&json!({ "count": count })).map(drop)
        } else {
            out.line(&count.to_string())
        };
    }
    let encoding = session.encode(text, options)?;
    if out.wants_json {
        #[derive(serde::Serialize)]
        struct Answer<'a> {
            ids: &'a [u32],
            offsets: Vec<[usize; 2]>,
            decoded: &'a str,
        }
        let offsets = encoding.offsets.iter().map(|range| [range.start, range.end]).collect();
        return out
            .json(&Answer {
                ids: &encoding.ids,
                offsets,
                decoded: &String::from_utf8_lossy(&tokenizer.decode(&encoding.ids)?),
            })
            .map(drop);
    }
    let mut rows =
        vec![["column_id", "column_bytes", "column_token", "column_spelling"].map(|key| out.lang.say(key)).to_vec()];
    for (&id, range) in encoding.ids.iter().zip(&encoding.offsets) {
        let (shown, spelling) = tokenizer
            .token(id)
            .map(|token| (tokens::visible(&token.bytes), token.spelling.clone()))
            .unwrap_or_default();
        rows.push(vec![id.to_string(), format!("{}-{}", range.start, range.end), shown, spelling]);
    }
    out.table(0, &rows, &[Side::Right, Side::Right])?;
    out.line(&say!(out.lang, "tokens_count", count = encoding.ids.len()))
}
