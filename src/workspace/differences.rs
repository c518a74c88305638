//! The keys in which the configs of runs or checkpoints differ.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Query, Selection, Workspace};
use crate::core::error::{Cause, Error, Result};
use crate::core::job::Job;
use crate::core::json::Json;
use crate::core::run::Run;
use crate::core::run::diff::{Change, diff};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Differences(pub Vec<Selection>);

/// One of the configs that were asked for.
#[derive(Serialize, Deserialize)]
pub struct Compared {
    pub selection: Selection,
    pub run_name: String,
    /// Of the selected checkpoint.
    pub step: Option<u64>,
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

    fn answer(&self, workspace: &Workspace, _: &Job) -> Result<Comparison> {
        let (mut readable, mut unreadable, mut configs) = (Vec::new(), Vec::new(), Vec::new());
        for selection in &self.0 {
            let run = workspace.run(&selection.run)?;
            let step = selection.checkpoint_path().and_then(|path| run.checkpoint(path)?.step);
            let compared = Compared { selection: selection.clone(), run_name: run.name.clone(), step };
            match config_of(&run, selection) {
                Ok(config) => {
                    readable.push(compared);
                    configs.push(config);
                }
                Err(error) => unreadable.push((compared, error)),
            }
        }
        let changes = diff(&configs.iter().map(Arc::as_ref).collect::<Vec<_>>());
        Ok(Comparison { readable, unreadable, changes })
    }
}

fn config_of(run: &Run, selection: &Selection) -> Result<Arc<Json>> {
    let checkpoint = selection.checkpoint_path();
    let config = run.config(checkpoint).ok_or_else(|| Cause::NoConfig.at(checkpoint.unwrap_or(&run.path)))?;
    let content = config.content.clone()?;
    if content.is_object() { Ok(content) } else { Err(Cause::NotAnObject.at(&config.path)) }
}
