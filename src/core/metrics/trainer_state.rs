//! `trainer_state.json` of a Hugging Face `Trainer`, which is written whole at each save.

use std::path::PathBuf;

use super::{Point, Recorded, Source};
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
        if std::mem::replace(&mut self.stamp, stamp) == stamp && stamp.is_some() {
            return Ok(false);
        }
        let state = Json::read(&self.path)?;
        let history =
            state.get("log_history").ok_or_else(|| Cause::MissingKey { key: "log_history".into() }.at(&self.path))?;
        self.recorded = Recorded {
            total_steps: state["max_steps"].count(),
            alive: stamp.map(|stamp| stamp.modified),
            ..Recorded::default()
        };
        for (row, step) in history.items().iter().filter_map(|row| Some((row, row["step"].count()?))) {
            for (key, value) in row
                .entries()
                .iter()
                .filter(|(key, _)| key != "step")
                .filter_map(|(key, value)| Some((key, value.real()?)))
            {
                // The names that the Trainer gives its trackers.
                let section = ["eval", "test"]
                    .into_iter()
                    .find_map(|section| Some((section, key.strip_prefix(section)?.strip_prefix('_')?)));
                let (section, name) = section.unwrap_or(("train", key));
                self.recorded.push(format!("{section}/{name}").as_bytes(), Point { step, value, time: f64::NAN });
            }
        }
        Ok(true)
    }

    fn recorded(&self) -> Recorded {
        self.recorded.clone()
    }
}
