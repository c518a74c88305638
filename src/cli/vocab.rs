//! `vocab list` and `vocab download`, and the way to `vocab build` and `vocab compare`.

use std::path::PathBuf;

use serde_json::json;

use super::output::{Outcome, Output, Printed, path_value};
use super::vocabulary::Splitting;
use crate::core::coded::Coded;
use crate::words::text::Side;
use crate::words::{say, tokens};
use crate::workspace::vocabularies::{Download, Vocabulary};

#[derive(clap::Subcommand)]
pub enum Command {
    Build(super::vocab_build::Arguments),
    Compare(super::vocab_compare::Arguments),
    List {
        vocab: PathBuf,
        #[command(flatten)]
        splitting: Splitting,
    },
    Download {
        repository: String,
    },
}

pub fn run(command: &Command, out: &mut Output) -> Printed {
    match command {
        Command::Build(arguments) => super::vocab_build::run(arguments, out),
        Command::Compare(arguments) => super::vocab_compare::run(arguments, out),
        Command::List { vocab, splitting } => {
            let vocabulary = splitting.open(&out.workspace, vocab)?;
            list(&vocabulary, out)
        }
        Command::Download { repository } => download(repository, out),
    }
}

fn list(tokenizer: &Vocabulary, out: &mut Output) -> Printed {
    let oddities = tokenizer.oddities();
    for oddity in oddities.iter() {
        out.warn(&out.lang.tell(oddity));
    }
    if out.wants_json {
        let (ids, spellings): (Vec<_>, Vec<_>) =
            tokenizer.tokens().iter().map(|token| (token.id, &token.spelling)).unzip();
        let oddities: Vec<_> =
            oddities.iter().map(|oddity| json!({ "code": oddity.code(), "message": out.lang.tell(oddity) })).collect();
        return out.json(&json!({ "size": tokenizer.size(), "tokens": spellings, "ids": ids, "format": tokenizer.format.code(), "oddities": oddities }));
    }
    out.line(&format!(
        "{} · {} · {}",
        tokenizer.name,
        say!(out.lang, "tokens_count", count = tokenizer.size()),
        tokens::description(out.lang, tokenizer)
    ))?;
    let rows: Vec<_> =
        tokenizer.tokens().iter().map(|token| vec![token.id.to_string(), token.spelling.clone()]).collect();
    out.table(0, &rows, &[Side::Right])?;
    Ok(Outcome::Done)
}

fn download(repository: &str, out: &mut Output) -> Printed {
    let path = out.ask(&Download(repository.to_owned()))?;
    let size = out.workspace.open_vocabulary(&path, None)?.size();
    if out.wants_json {
        return out.json(&json!({ "size": size, "path": path_value(&path) }));
    }
    out.line(&say!(out.lang, "vocabulary_saved", count = size, path = path))?;
    Ok(Outcome::Done)
}
