//! Tasks as a run's policy receives them.

use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Query, Selection, Workspace};
use crate::core::episodes::Dataset;
use crate::core::error::{Cause, Error, Result};
use crate::core::job::Job;
use crate::core::prompts::{Budget, Prompt, Prompter, TextUse};
use crate::core::reads;

/// A policy, and where the user said that its dataset and its tokenizer are. Both override what the run names.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Policy {
    pub selection: Selection,
    pub dataset: Option<PathBuf>,
    pub tokenizer: Option<PathBuf>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Prompts {
    pub policy: Policy,
    /// Without any, the dataset's are taken.
    pub tasks: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Prompting {
    pub text_use: TextUse,
    /// Why the dataset's tasks, or the width of its state, are not known.
    pub dataset_fault: Option<Error>,
    /// Nothing if the policy takes no text, or its tokenizer is not at hand.
    pub prompted: Option<Prompted>,
}

#[derive(Serialize, Deserialize)]
pub struct Prompted {
    pub budget: Budget,
    pub tokenizer_file: Option<PathBuf>,
    /// In the order of the tasks.
    pub prompts: Vec<Prompt>,
    /// Indices into `prompts`. The first `cut_count` are those that are cut.
    pub cut_first: Vec<usize>,
    pub cut_count: usize,
}

/// All that does not depend on the tasks. It is kept, because a task that is being typed is asked at each keystroke.
pub(super) struct Prepared {
    text_use: TextUse,
    dataset: Result<Option<Dataset>>,
    prompter: Option<Prompter>,
}

impl Query for Prompts {
    type Answer = Prompting;

    fn answer(&self, workspace: &Workspace, job: &Job) -> Result<Prompting> {
        let prepared = prepared(workspace, &self.policy)?;
        let (tasks, dataset_fault) = self.tasks_and_fault(&prepared.dataset);
        let prompted = match &prepared.prompter {
            Some(prompter) => Some(prompt_all(prompter, &tasks, job)?),
            None => None,
        };
        Ok(Prompting { text_use: prepared.text_use.clone(), dataset_fault, prompted })
    }
}

impl Prompts {
    fn tasks_and_fault(&self, dataset: &Result<Option<Dataset>>) -> (Vec<String>, Option<Error>) {
        match dataset {
            Err(error) => (self.tasks.clone(), Some(error.clone())),
            Ok(_) if !self.tasks.is_empty() => (self.tasks.clone(), None),
            Ok(None) => (Vec::new(), Some(Cause::NoDataset.at(self.policy.selection.run.path()))),
            Ok(Some(dataset)) if dataset.tasks.is_empty() => (Vec::new(), dataset.faults.last().cloned()),
            Ok(Some(dataset)) => (dataset.tasks.iter().map(|task| task.text.clone()).collect(), None),
        }
    }
}

fn prompt_all(prompter: &Prompter, tasks: &[String], job: &Job) -> Result<Prompted> {
    let mut prompts = Vec::new();
    for task in tasks {
        job.check_cancelled()?;
        prompts.push(prompter.prompt(task)?);
    }
    let (cut, whole): (Vec<_>, Vec<_>) = (0..prompts.len()).partition(|&index| prompts[index].worst.is_cut());
    Ok(Prompted {
        budget: prompter.budget,
        tokenizer_file: prompter.tokenizer.path.clone(),
        prompts,
        cut_count: cut.len(),
        cut_first: [cut, whole].concat(),
    })
}

fn prepared(workspace: &Workspace, policy: &Policy) -> Result<Arc<Prepared>> {
    if let Some(kept) = workspace.0.prompter.get(policy) {
        return Ok(kept);
    }
    let (outcome, read) = reads::record(|| prepare(workspace, policy));
    reads::depend_on(&read);
    let prepared = Arc::new(outcome?);
    workspace.0.prompter.set(policy.clone(), prepared.clone(), read);
    Ok(prepared)
}

fn prepare(workspace: &Workspace, policy: &Policy) -> Result<Prepared> {
    let run = workspace.run(&policy.selection.run)?;
    let selected = policy.selection.checkpoint_path();
    let text_use = TextUse::of(&run, selected, workspace.places())?;
    let TextUse::Tokenized(recipe) = &text_use else {
        return Ok(Prepared { text_use, dataset: Ok(None), prompter: None });
    };
    let config = run.config(selected).map_or(run.newest_config(), |config| config.json());
    let dataset = workspace.dataset_of(&run, config, policy.dataset.as_deref());
    let state_width = match &dataset {
        Ok(Some(dataset)) => dataset.state_width(),
        _ => None,
    };
    let chosen = policy.tokenizer.as_deref().map(|path| workspace.vocabulary_file(path));
    let prompter = Prompter::open(recipe, chosen.as_deref(), state_width)?;
    Ok(Prepared { text_use, dataset, prompter })
}
