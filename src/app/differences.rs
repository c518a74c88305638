//! The configs that are compared: the ticked runs', two checkpoints' of one run, or all runs' in the table.

use std::path::PathBuf;

use super::State;
use super::asked::Asked;
use super::runs::Tab;
use super::tasks::Label;
use crate::workspace::Selection;
use crate::workspace::changed::AgainstDefaults;
use crate::workspace::differences::Differences;

#[derive(Default)]
pub struct ConfigDifferences {
    /// Another checkpoint of the selected run to compare with.
    pub against: Option<PathBuf>,
    /// Without a query while there is nothing to compare.
    pub shown: Asked<Differences>,
    pub of_all_runs: Asked<Differences>,
    pub from_defaults: Asked<AgainstDefaults>,
}

impl State {
    pub(super) fn compare_configs(&mut self) {
        let label = || Label("job_comparing", String::new());
        if self.runs.shown_tab() == Tab::Table {
            let all = self.runs.all.values().map(|entry| Selection::of(&entry.run, None)).collect();
            return self.differences.of_all_runs.keep_showing(&self.jobs, Differences(all), label);
        }
        match self.runs.selection().filter(|_| self.runs.shown_tab() == Tab::Parameters) {
            Some(selection) => self.differences.from_defaults.keep(&self.jobs, AgainstDefaults(selection), label),
            None => self.differences.from_defaults = Asked::default(),
        }
        match self.compared_configs() {
            Some(selections) => self.differences.shown.keep(&self.jobs, Differences(selections), label),
            None => self.differences.shown = Asked::default(),
        }
    }

    fn compared_configs(&self) -> Option<Vec<Selection>> {
        let own = self.runs.selection()?;
        let run = &self.runs.selected()?.run;
        let compared = self.runs.compared();
        if compared.len() > 1 {
            let others = compared.iter().map(|entry| Selection::of(&entry.run, None));
            return Some(others.map(|other| if other.run == own.run { own.clone() } else { other }).collect());
        }
        let against = run.checkpoint(self.differences.against.as_ref()?)?;
        let shown = self.runs.chosen_checkpoint().or(run.checkpoints.iter().rfind(|saved| saved.config.is_some()));
        Some(vec![Selection::of(run, Some(against)), Selection::of(run, shown.map(|saved| &**saved))])
    }
}
