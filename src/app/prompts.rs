//! The selected run's tasks as its policy receives them, and the one that the user is trying.

use std::path::PathBuf;
use std::sync::Arc;

use super::settings::spelled;
use super::tasks::{Derived, Label};
use super::{Command, State};
use crate::core::error::Result;
use crate::core::job::Job;
use crate::core::prompts::{Prompt, Prompter, TextUse};
use crate::core::{files, hub};

pub enum Prompting {
    /// The cut tasks come first.
    Ready(Arc<Prompter>, Vec<Prompt>),
    /// The policy takes no text, or its tokenizer is not at hand.
    Without(TextUse),
}

pub enum PromptsCommand {
    Try(String),
    UseTokenizer { run: PathBuf, path: PathBuf },
    Download { run: PathBuf, name: String },
}

#[derive(Default)]
pub struct Prompts {
    pub all: Derived<Prompting>,
    pub trial_text: String,
    pub trial: Derived<Prompt>,
}

impl State {
    pub(super) fn apply_to_prompts(&mut self, command: PromptsCommand) {
        match command {
            PromptsCommand::Try(text) => self.prompts.trial_text = text,
            PromptsCommand::UseTokenizer { run, path } => {
                drop(self.settings.run_tokenizers.insert(spelled(&run), spelled(&files::absolute(&path))))
            }
            PromptsCommand::Download { run, name } => {
                let cache = self.environment.places.hub_cache.clone();
                self.notice = None;
                self.errand(Label("job_downloading", name.clone()), move |job| {
                    Ok(Command::Prompts(PromptsCommand::UseTokenizer {
                        run,
                        path: hub::download_vocabulary(&name, &cache, job)?,
                    }))
                });
            }
        }
    }

    pub(super) fn prepare_prompts(&mut self) {
        let Some(entry) = self.runs.selected() else { return };
        let selected = self.runs.chosen_checkpoint().map(|saved| saved.path.clone());
        let chosen = self.settings.run_tokenizers.get(&spelled(&entry.run.path)).map(PathBuf::from);
        let dataset = self.run_dataset.value().and_then(Option::as_ref).map(|found| &found.dataset);
        let version = (entry.revision, dataset.map(|dataset| (&dataset.root, dataset.tasks.len())));
        self.prompts.all.keep(&self.jobs, (&entry.run.path, &selected, &chosen), version, || {
            let (run, places, selected, chosen) =
                (entry.run.clone(), self.environment.places.clone(), selected.clone(), chosen.clone());
            let tasks: Vec<_> =
                dataset.iter().flat_map(|dataset| &dataset.tasks).map(|task| task.text.clone()).collect();
            let width = dataset.and_then(|dataset| dataset.state_width());
            (Label("job_tokenizing", String::new()), move |_: &Job| {
                prompting(TextUse::of(&run, selected.as_deref(), &places)?, chosen, width, &tasks)
            })
        });
        if let Some(Prompting::Ready(prompter, _)) = self.prompts.all.value() {
            let text = &self.prompts.trial_text;
            self.prompts.trial.keep(&self.jobs, &entry.run.path, (text, Arc::as_ptr(prompter)), || {
                let (prompter, text) = (prompter.clone(), text.clone());
                (Label("job_tokenizing", String::new()), move |_: &Job| prompter.prompt(&text))
            });
        }
    }
}

fn prompting(
    text_use: TextUse,
    chosen: Option<PathBuf>,
    state_width: Option<u64>,
    tasks: &[String],
) -> Result<Prompting> {
    let TextUse::Tokenized(recipe) = &text_use else { return Ok(Prompting::Without(text_use)) };
    let Some(vocabulary) = recipe.found.clone().or(chosen) else { return Ok(Prompting::Without(text_use)) };
    let prompter = Prompter::open(recipe.clone().for_state_of(state_width), &vocabulary)?;
    let mut prompts = tasks.iter().map(|task| prompter.prompt(task)).collect::<Result<Vec<_>>>()?;
    prompts.sort_by_key(|prompt| !prompt.worst.is_cut());
    Ok(Prompting::Ready(prompter, prompts))
}
