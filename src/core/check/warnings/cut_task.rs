//! Tasks that are longer than the policy's limit.

use crate::core::check::surroundings::Surroundings;
use crate::core::check::{Finding, Issue};
use crate::core::prompts::{Prompt, Prompter, TextUse};

/// The Prompts tab and command list them all.
const MOST_REPORTED: usize = 5;

pub fn check(surroundings: &Surroundings<'_>) -> Vec<Finding> {
    cut_tasks(surroundings).unwrap_or_default()
}

/// Nothing where the policy takes no text, or its dataset or tokenizer is not at hand.
fn cut_tasks(surroundings: &Surroundings<'_>) -> Option<Vec<Finding>> {
    let request = surroundings.request;
    let TextUse::Tokenized(recipe) = TextUse::of(request.run, request.only, request.places).ok()? else { return None };
    let dataset = surroundings.dataset()?.found()?;
    let prompter = Prompter::open(&recipe, request.tokenizer, dataset.state_width()).ok()??;
    let finding = |prompt: Prompt| {
        let task = prompt.task.trim().to_owned();
        Issue::TaskCut { task, tokens: prompt.worst.encoding.ids.len(), limit: recipe.max_length }
            .warning(&dataset.root)
    };
    let prompts = dataset.tasks.iter().filter_map(|task| prompter.prompt(&task.text).ok());
    Some(prompts.filter(|prompt| prompt.worst.is_cut()).take(MOST_REPORTED).map(finding).collect())
}
