//! `prompts`: each task of a run's dataset, as its policy receives it.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::output::{Outcome, Output, Printed};
use super::vocabulary;
use crate::core::catalog::dataset;
use crate::core::episodes::{self, Dataset};
use crate::core::error::{Cause, Result};
use crate::core::files;
use crate::core::places::Places;
use crate::core::prompts::{Prompt, Prompter, Reading, TextUse};
use crate::words::{findings, say};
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
    let (found, places) = (out.ask(&Resolve::run(&arguments.run))?, Places::from_environment());
    let (run, selected) = (found.only_run()?, found.checkpoint.as_ref().map(|checkpoint| checkpoint.path()));
    let text_use = TextUse::of(run, selected, &places)?;
    let TextUse::Tokenized(recipe) = text_use else {
        let reason = findings::without_prompts(out.lang, &text_use).unwrap_or_default();
        let empty = json!({ "max_length": null, "truncation_side": null, "tasks": [], "note": reason });
        return if out.wants_json { out.json(&empty) } else { out.line(&reason).map(|()| Outcome::Done) };
    };
    let root = match &arguments.dataset {
        Some(path) => Some(episodes::root_of(&files::absolute(path)).ok_or_else(|| Cause::NotADataset.at(path))?),
        None => {
            dataset::locate(run, run.config(selected).map_or(run.settings(), |config| config.json()), &places, None)
        }
    };
    let dataset = root.as_deref().map(Dataset::outline).transpose()?;
    let tasks = match &dataset {
        _ if !arguments.task.is_empty() => arguments.task.clone(),
        Some(Dataset { tasks, faults, .. }) if tasks.is_empty() && !faults.is_empty() => {
            return Err(faults[faults.len() - 1].clone().into());
        }
        Some(dataset) => dataset.tasks.iter().map(|task| task.text.clone()).collect(),
        None => return Err(Cause::NoDataset.at(&run.path).into()),
    };
    let vocabulary = arguments.vocab.as_deref().map(vocabulary::located).or(recipe.found.clone());
    let vocabulary = vocabulary.ok_or_else(|| Cause::NoTokenizer { name: recipe.tokenizer.clone() }.at(&run.path))?;
    let prompter = Prompter::open(recipe.for_state_of(dataset.and_then(|dataset| dataset.state_width())), &vocabulary)?;
    let prompts = tasks.iter().map(|task| prompter.prompt(task)).collect::<Result<Vec<_>>>()?;
    if prompter.side_is_assumed {
        out.warn(&out.lang.say("prompts_side_assumed"));
    }
    if out.wants_json { out.json(&as_json(&prompter, &prompts)) } else { print(&prompter, &prompts, out) }
}

fn as_json(prompter: &Prompter, prompts: &[Prompt]) -> Value {
    let reading = |reading: &Reading| json!({ "text": reading.text, "tokens": reading.encoding.ids.len(), "truncated": reading.is_cut(), "ids": reading.kept_ids(), "lost": reading.lost_text() });
    let task = |prompt: &Prompt| {
        let mut value = reading(&prompt.worst);
        (value["task"], value["best_case"]) = (json!(prompt.task), json!(prompt.best.as_ref().map(reading)));
        value
    };
    json!({ "max_length": prompter.recipe.max_length, "truncation_side": prompter.side.code(), "tasks": prompts.iter().map(task).collect::<Value>() })
}

fn print(prompter: &Prompter, prompts: &[Prompt], out: &mut Output) -> Printed {
    let lang = out.lang;
    out.line(&findings::budget(lang, prompter))?;
    for prompt in prompts {
        out.line("")?;
        out.line(&findings::tokens_used(lang, prompt, prompter.recipe.max_length))?;
        out.line(&format!("  {}", prompt.worst.text))?;
        if prompt.worst.is_cut() {
            out.line(&format!("  {}", say!(lang, "prompts_lost", text = prompt.worst.lost_text())))?;
        }
    }
    Ok(Outcome::Done)
}
