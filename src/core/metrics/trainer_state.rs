//! `trainer_state.json` of a Hugging Face `Trainer`, which is written whole at each save.

use std::path::PathBuf;

use super::trainer_rows::TrainerRows;
use super::{Recorded, Source};
use crate::core::error::{Cause, Result};
use crate::core::files::Stamp;
use crate::core::job::Job;
use crate::core::json::Json;

pub struct TrainerState {
    path: PathBuf,
    stamp: Option<Stamp>,
    recorded: Recorded,
}

impl TrainerState {
    pub fn new(path: PathBuf) -> Self {
        Self { path, stamp: None, recorded: Recorded::default() }
    }
}

impl Source for TrainerState {
    fn poll(&mut self, _: &Job) -> Result<bool> {
        let stamp = Stamp::of(&self.path);
        if stamp.is_some() && stamp == self.stamp {
            return Ok(false);
        }
        self.stamp = stamp;
        let state = Json::read(&self.path)?;
        let history =
            state.get("log_history").ok_or_else(|| Cause::MissingKey { key: "log_history".into() }.at(&self.path))?;
        self.recorded = Recorded {
            total_steps: state["max_steps"].count(),
            alive: stamp.map(|stamp| stamp.modified),
            ..Recorded::default()
        };
        let mut rows = TrainerRows::default();
        for row in history.items() {
            let Some(step) = row["step"].count() else { continue };
            let numbers: Vec<_> =
                row.entries().iter().filter_map(|(key, value)| Some((key.clone(), value.real()?))).collect();
            rows.record(&mut self.recorded, step, &numbers, false);
        }
        Ok(true)
    }

    fn recorded(&self) -> Recorded {
        self.recorded.clone()
    }
}
