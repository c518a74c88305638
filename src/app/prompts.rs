//! The selected run's tasks as its policy receives them, and the one that the user is trying.

use std::path::PathBuf;

use super::asked::Asked;
use super::settings::settings_key;
use super::tasks::Label;
use super::{Command, State};
use crate::workspace::prompts::{self, Policy};
use crate::workspace::vocabularies::DownloadForRun;
use crate::workspace::{CheckpointId, Selection};

pub enum PromptsCommand {
    Try(String),
    UseTokenizer { run: PathBuf, path: PathBuf },
    ForgetTokenizer { run: PathBuf },
    Download { run: PathBuf, name: String },
}

#[derive(Default)]
pub struct Prompts {
    pub all: Asked<prompts::Prompts>,
    pub trial_text: String,
    pub trial: Asked<prompts::Prompts>,
}

impl Prompts {
    pub fn has_chosen_tokenizer(&self) -> bool {
        self.all.query().is_some_and(|query| query.policy.tokenizer.is_some())
    }
}

impl State {
    pub(super) fn apply_to_prompts(&mut self, command: PromptsCommand) {
        match command {
            PromptsCommand::Try(text) => self.prompts.trial_text = text,
            PromptsCommand::UseTokenizer { run, path } => self.point(&run, path, |settings, run, path| {
                settings.run_tokenizers.insert(run, path);
            }),
            PromptsCommand::ForgetTokenizer { run } => {
                self.settings.run_tokenizers.remove(&settings_key(&run));
            }
            PromptsCommand::Download { run, name } => {
                self.notice = None;
                let download = DownloadForRun { run: run.clone(), repository: name.clone() };
                self.ask(Label("job_downloading", name), download, |path| {
                    Command::Prompts(PromptsCommand::UseTokenizer { run, path })
                });
            }
        }
    }

    pub(super) fn prepare_prompts(&mut self) {
        let Some(entry) = self.runs.selected() else { return };
        let pointers = self.settings.pointers(&entry.run.path);
        let mut selection = Selection::of(&entry.run, None);
        selection.checkpoint = self.runs.chosen_checkpoint().map(|saved| CheckpointId::of(saved));
        let policy = Policy { selection, dataset: pointers.dataset, tokenizer: pointers.tokenizer };
        let label = || Label("job_tokenizing", String::new());
        let Prompts { all, trial_text, trial } = &mut self.prompts;
        all.keep(&self.jobs, prompts::Prompts { policy: policy.clone(), tasks: Vec::new() }, label);

        let is_ready = all.value().is_some_and(|answer| answer.prompted.is_some());
        if !is_ready || trial_text.is_empty() {
            *trial = Asked::default();
            return;
        }
        // One keystroke at a time, so that fast typing piles up no threads.
        trial.take_in();
        if !trial.is_running() {
            trial.keep_showing(&self.jobs, prompts::Prompts { policy, tasks: vec![trial_text.clone()] }, label);
        }
    }
}
