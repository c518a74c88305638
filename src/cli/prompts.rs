//! `prompts`: each task of a run's dataset, as its policy receives it.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::output::{Outcome, Output, Printed};
use crate::core::error::Cause;
use crate::core::prompts::{Prompt, TextUse, TokenizedPrompt};
use crate::words::{findings, say};
use crate::workspace::prompts::{Policy, Prompted, Prompts};
use crate::workspace::resolve::Resolve;

#[derive(clap::Args)]
pub struct Arguments {
    run: PathBuf,
    #[arg(long, value_name = "DIR")]
    dataset: Option<PathBuf>,
    #[arg(long)]
    vocab: Option<PathBuf>,
    #[arg(long, value_name = "TEXT")]
    task: Vec<String>,
}

pub fn run(arguments: &Arguments, out: &mut Output) -> Printed {
    let selection = out.ask(&Resolve::run(&arguments.run))?.selection()?;
    let run = selection.run.clone();
    let policy = Policy { selection, dataset: arguments.dataset.clone(), tokenizer: arguments.vocab.clone() };
    let answer = out.ask(&Prompts { policy, tasks: arguments.task.clone() })?;
    let TextUse::Tokenized(recipe) = answer.text_use else {
        let reason = findings::without_prompts(out.lang, &answer.text_use).unwrap_or_default();
        let empty = json!({ "max_length": null, "truncation_side": null, "tasks": [], "note": reason });
        return if out.wants_json { out.json(&empty) } else { out.line(&reason).map(|()| Outcome::Done) };
    };
    if let Some(fault) = answer.dataset_fault {
        return Err(fault.into());
    }
    let Some(prompted) = answer.prompted else {
        return Err(Cause::NoTokenizer { name: recipe.tokenizer }.at(run.path()).into());
    };
    if prompted.budget.side_is_assumed {
        out.warn(&out.lang.say("prompts_side_assumed"));
    }
    if out.wants_json { out.json(&as_json(&prompted)) } else { print(&prompted, out) }
}

fn as_json(Prompted { budget, prompts, .. }: &Prompted) -> Value {
    let tokenized = |tokenized: &TokenizedPrompt| json!({ "text": tokenized.text, "tokens": tokenized.encoding.ids.len(), "truncated": tokenized.is_cut(), "ids": tokenized.kept_ids(), "lost": tokenized.lost_text() });
    let task = |prompt: &Prompt| {
        let mut value = tokenized(&prompt.worst);
        value["task"] = json!(prompt.task);
        value["best_case"] = json!(prompt.best.as_ref().map(tokenized));
        value
    };
    json!({ "max_length": budget.max_length, "truncation_side": budget.side.code(), "tasks": prompts.iter().map(task).collect::<Value>() })
}

fn print(Prompted { budget, prompts, .. }: &Prompted, out: &mut Output) -> Printed {
    let lang = out.lang;
    out.line(&findings::budget(lang, *budget))?;
    for prompt in prompts {
        out.line("")?;
        out.line(&findings::tokens_used(lang, prompt, budget.max_length))?;
        out.line(&format!("  {}", prompt.worst.text))?;
        if prompt.worst.is_cut() {
            out.line(&format!("  {}", say!(lang, "prompts_lost", text = prompt.worst.lost_text())))?;
        }
    }
    Ok(Outcome::Done)
}
