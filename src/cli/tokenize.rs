//! `tokenize`: ids, offsets and decoded text, or only the count, of a text or of a rendered chat.

use std::ffi::OsString;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use serde_json::json;

use super::output::{Outcome, Output, Printed};
use super::vocabulary::Splitting;
use crate::core::chat::{Chat, Part, Turn};
use crate::core::coded::Size;
use crate::core::error::{At, Cause, Result};
use crate::core::files::{self, RECORD_LIMIT};
use crate::core::json::SIZE_LIMIT;
use crate::core::tokenizer::{Encoding, Options, Session, Tokenizer};
use crate::words::text::Side;
use crate::words::{chats, say, tokens};
use crate::workspace::vocabularies::{ReadTemplate, Vocabulary};

#[derive(clap::Args)]
pub struct Arguments {
    vocab: PathBuf,
    #[arg(group = "input")]
    text: Option<OsString>,
    #[arg(long, group = "input")]
    file: Option<PathBuf>,
    #[arg(long, group = "input", value_name = "FILE")]
    jsonl: Option<PathBuf>,
    #[arg(long, group = "input", value_name = "FILE")]
    chat: Option<PathBuf>,
    #[arg(long, requires = "chat", conflicts_with_all = ["text", "file", "jsonl"])]
    generation_prompt: bool,
    #[arg(long, requires = "chat", conflicts_with_all = ["text", "file", "jsonl"], value_name = "FILE")]
    chat_template: Option<PathBuf>,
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
    if let Some(path) = &arguments.chat {
        return print_chat(arguments, &tokenizer, path, out).map(|()| Outcome::Done);
    }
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
    let mut bytes = Vec::new();
    let name = Path::new("stdin");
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

impl Arguments {
    fn options(&self) -> Options {
        Options { add_special: self.add_special, specials_as_text: self.specials_as_text, ..Options::default() }
    }
}

#[derive(serde::Serialize)]
struct Answer<'a> {
    ids: &'a [u32],
    offsets: Vec<[usize; 2]>,
    decoded: String,
}

impl<'a> Answer<'a> {
    fn new(tokenizer: &Tokenizer, encoding: &'a Encoding) -> Result<Self> {
        Ok(Self {
            ids: &encoding.ids,
            offsets: encoding.offsets.iter().map(|range| [range.start, range.end]).collect(),
            decoded: String::from_utf8_lossy(&tokenizer.decode(&encoding.ids)?).into_owned(),
        })
    }
}

fn print(
    arguments: &Arguments,
    tokenizer: &Tokenizer,
    session: &mut Session<'_>,
    text: &[u8],
    out: &mut Output,
) -> Printed<()> {
    if arguments.count {
        return print_count(session.count(text, arguments.options())?, out);
    }
    let encoding = session.encode(text, arguments.options())?;
    if out.wants_json {
        return out.json(&Answer::new(tokenizer, &encoding)?).map(drop);
    }
    print_tokens(tokenizer, &encoding, out)?;
    out.line(&say!(out.lang, "tokens_count", count = encoding.ids.len()))
}

fn print_count(count: usize, out: &mut Output) -> Printed<()> {
    if out.wants_json { out.json(&json!({ "count": count })).map(drop) } else { out.line(&count.to_string()) }
}

fn print_tokens(tokenizer: &Tokenizer, encoding: &Encoding, out: &mut Output) -> Printed<()> {
    let mut rows =
        vec![["column_id", "column_bytes", "column_token", "column_spelling"].map(|key| out.lang.say(key)).to_vec()];
    for (&id, range) in encoding.ids.iter().zip(&encoding.offsets) {
        let (shown, spelling) = tokenizer
            .token(id)
            .map(|token| (tokens::visible(&token.bytes), token.spelling.clone()))
            .unwrap_or_default();
        rows.push(vec![id.to_string(), format!("{}-{}", range.start, range.end), shown, spelling]);
    }
    out.table(0, &rows, &[Side::Right, Side::Right])
}

fn print_chat(arguments: &Arguments, vocabulary: &Vocabulary, path: &Path, out: &mut Output) -> Printed<()> {
    let chat = Chat::parse(&out.workspace.text(path, SIZE_LIMIT)?).at(path)?;
    let file = arguments.chat_template.clone().map(|path| out.ask(&ReadTemplate(path))).transpose()?;
    let templates = vocabulary.templates(file.as_ref());
    let rendered = templates.render(&chat, arguments.generation_prompt)?;
    let encoding = vocabulary.encode(rendered.text.as_bytes(), arguments.options())?;
    let doubles_bos = templates.doubles_bos(vocabulary, &encoding.ids);
    if doubles_bos {
        out.warn(&out.lang.say("chat_bos_doubled"));
    }
    if arguments.count {
        return print_count(encoding.ids.len(), out);
    }
    let turns = rendered.turns(&chat, &encoding);
    if out.wants_json {
        let mut answer = json!(Answer::new(vocabulary, &encoding)?);
        let mask = || encoding.offsets.iter().map(|bytes| u8::from(rendered.is_trained(bytes))).collect::<Vec<_>>();
        answer["text"] = json!(rendered.text);
        answer["turns"] = turns.iter().map(|turn| turn_as_json(&chat, turn)).collect();
        answer["assistant_mask"] = json!(rendered.trained.is_some().then(mask));
        answer["doubled_bos"] = json!(doubles_bos);
        return out.json(&answer).map(drop);
    }
    print_tokens(vocabulary, &encoding, out)?;
    out.line("")?;
    rendered.text.split('\n').try_for_each(|line| out.line(line))?;
    out.line("")?;
    if !turns.is_empty() {
        let rows = chats::turn_rows(out.lang, &chat, &turns, rendered.trained.is_some());
        out.table(0, &rows, &[Side::Left, Side::Right, Side::Right])?;
    }
    out.line(&say!(out.lang, "tokens_count", count = encoding.ids.len()))
}

fn turn_as_json(chat: &Chat, turn: &Turn) -> serde_json::Value {
    let (part, message) = match turn.part {
        Part::Opening => ("opening", None),
        Part::Message(index) => ("message", Some(index)),
        Part::Closing => ("closing", None),
    };
    json!({ "part": part, "message": message, "role": message.map(|index| chat.role(index)), "tokens": turn.tokens })
}
