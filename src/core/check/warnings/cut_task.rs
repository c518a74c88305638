//! Tasks that are longer than the policy's limit.

use crate::core::check::surroundings::Surroundings;
use crate::core::check::{Finding, Issue};
use crate::core::prompts::{Prompt, Prompter, TextUse};

/// The Prompts tab and command list them all.
const MOST_REPORTED: usize = 5;

pub fn check(surroundings: &Surroundings<'_>) -> Vec<Finding> {
    let request = surroundings.request;
    let cut = || {
        let TextUse::Tokenized(recipe) = TextUse::of(request.run, request.only, request.places).ok()? else {
            return None;
        };
        let (dataset, vocabulary) =
            (surroundings.dataset()?.found()?, recipe.found.clone().or(request.tokenizer.map(Into::into))?);
        let prompter = Prompter::open(recipe.for_state_of(dataset.state_width()), &vocabulary).ok()?;
        let prompts = dataset.tasks.iter().filter_map(|task| prompter.prompt(&task.text).ok());
        let finding = |prompt: Prompt| {
            Issue::TaskCut {
                task: prompt.task.trim().to_owned(),
                tokens: prompt.worst.encoding.ids.len(),
                limit: prompter.recipe.max_length,
            }
            .warning(&dataset.root)
        };
        Some(prompts.filter(|prompt| prompt.worst.is_cut()).take(MOST_REPORTED).map(finding).collect())
    };
    cut().unwrap_or_default()
}
