//! Tasks that are longer than the policy's limit.

use crate::core::check::dependencies::Dependencies;
use crate::core::check::{Finding, Issue};
use crate::core::prompts::{Prompt, Prompter, TextUse};

/// The Prompts tab and command list them all.
const MOST_REPORTED: usize = 5;

pub fn check(dependencies: &Dependencies<'_>) -> Vec<Finding> {
    cut_tasks(dependencies).unwrap_or_default()
}

/// Nothing where the policy takes no text, or its dataset or tokenizer is not at hand.
fn cut_tasks(dependencies: &Dependencies<'_>) -> Option<Vec<Finding>> {
    let request = dependencies.request;
    let TextUse::Tokenized(recipe) = TextUse::of(request.run, request.only, request.places).ok()? else { return None };
    let dataset = dependencies.dataset()?.found()?;
    let prompter = Prompter::open(&recipe, request.tokenizer, dataset.state_width()).ok()??;
    let finding = |prompt: Prompt| {
        let task = prompt.task.trim().to_owned();
        Issue::TaskCut { task, tokens: prompt.worst.encoding.ids.len(), limit: recipe.max_length }
            .warning(&dataset.root)
    };
    let prompts = dataset.tasks.iter().filter_map(|task| prompter.prompt(&task.text).ok());
    Some(prompts.filter(|prompt| prompt.worst.is_cut()).take(MOST_REPORTED).map(finding).collect())
}
