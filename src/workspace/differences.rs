//! The keys in which the configs of runs or checkpoints differ.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Asker, Query, Selection, Workspace};
use crate::core::error::{Cause, Error, Result};
use crate::core::job::Job;
use crate::core::json::Json;
use crate::core::run::Run;
use crate::core::run::diff::{Change, diff};
use crate::core::{files, location};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Differences(pub Vec<Selection>);

/// One of the configs that were asked for.
#[derive(Serialize, Deserialize)]
pub struct Compared {
    pub selection: Selection,
    pub run_name: String,
    /// Of the selected checkpoint.
    pub step: Option<u64>,
    /// Files whose keys are absent from the config, because they could not be read.
    pub faults: Vec<Error>,
}

#[derive(Serialize, Deserialize)]
pub struct Comparison {
    /// Each change has one value for each of these.
    pub readable: Vec<Compared>,
    pub unreadable: Vec<(Compared, Error)>,
    pub changes: Vec<Change>,
}

impl Query for Differences {
    type Answer = Comparison;

    fn answer(&self, workspace: &Workspace, job: &Job) -> Result<Comparison> {
        Configs(self.0.clone()).answer(workspace, job).map(Comparison::of)
    }

    fn answer_from_parts(&self, asker: &mut Asker<'_>) -> Option<Result<Comparison>> {
        let host = |selection: &Selection| location::host_of(selection.run.path()).map(String::from);
        let mut all = Vec::new();
        for selections in self.0.chunk_by(|one, next| host(one) == host(next)) {
            match asker.ask(&Configs(selections.to_vec())) {
                Ok(configs) => all.extend(configs),
                Err(error) if error.cause.is_of_the_connection() => {
                    for selection in selections {
                        let run_name = files::name(selection.run.path());
                        let compared =
                            Compared { selection: selection.clone(), run_name, step: None, faults: Vec::new() };
                        all.push((compared, Err(error.clone())));
                    }
                }
                Err(error) => return Some(Err(error)),
            }
        }
        Some(Ok(Comparison::of(all)))
    }
}

impl Comparison {
    fn of(all: <Configs as Query>::Answer) -> Self {
        let mut readable = Vec::new();
        let mut unreadable = Vec::new();
        let mut configs = Vec::new();
        for (compared, config) in all {
            match config {
                Ok(config) => {
                    readable.push(compared);
                    configs.push(config);
                }
                Err(error) => unreadable.push((compared, error)),
            }
        }
        let changes = diff(&configs.iter().map(Arc::as_ref).collect::<Vec<_>>());
        Self { readable, unreadable, changes }
    }
}

/// The part of a comparison that one machine can give.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Configs(Vec<Selection>);

impl Query for Configs {
    type Answer = Vec<(Compared, Result<Arc<Json>>)>;

    fn answer(&self, workspace: &Workspace, _: &Job) -> Result<Self::Answer> {
        let mut configs = Vec::new();
        for selection in &self.0 {
            let run = workspace.run(&selection.run)?;
            let step = selection.checkpoint_path().and_then(|path| run.checkpoint(path)?.step);
            let faults =
                run.config(selection.checkpoint_path()).map(|config| config.faults.clone()).unwrap_or_default();
            let compared = Compared { selection: selection.clone(), run_name: run.name.clone(), step, faults };
            configs.push((compared, config_of(&run, selection)));
        }
        Ok(configs)
    }
}

fn config_of(run: &Run, selection: &Selection) -> Result<Arc<Json>> {
    let checkpoint = selection.checkpoint_path();
    let config = run.config(checkpoint).ok_or_else(|| Cause::NoConfig.at(checkpoint.unwrap_or(&run.path)))?;
    let content = config.content.clone()?;
    if content.is_object() { Ok(content) } else { Err(Cause::NotAnObject.at(&config.path)) }
}
