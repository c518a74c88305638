//! The notes of the open runs, the edits that wait to be written, and the selected run's choice of checkpoint.

use std::collections::VecDeque;
use std::path::Path;

use super::asked::Asked;
use super::each_run::EachRun;
use super::tasks::{Label, Task};
use super::{Command, State};
use crate::core::error::{Cause, Error};
use crate::core::files;
use crate::core::notes::{Edit, RunNotes};
use crate::workspace::RunId;
use crate::workspace::candidates::Candidates;
use crate::workspace::notes::{EditNotes, Notes};

#[derive(Default)]
pub struct OpenNotes {
    each: EachRun<Notes>,
    pub choice: Asked<Candidates>,
    /// Written one at a time, so that an undo follows its trial.
    waiting: VecDeque<EditNotes>,
    writing: Option<Task<()>>,
    told_set_aside: Option<Error>,
}

impl OpenNotes {
    pub fn of(&self, run: &Path) -> Option<&RunNotes> {
        self.each.value(run).map(|noted| &noted.notes)
    }

    pub fn tags(&self, run: &Path) -> &[String] {
        self.of(run).map_or(&[], |notes| &notes.tags)
    }

    pub fn is_saving(&self) -> bool {
        self.writing.is_some() || !self.waiting.is_empty()
    }

    pub(super) fn edit(&mut self, new: EditNotes) {
        // Of a text that is being typed, only the latest state needs writing.
        self.waiting.retain(|old| old.run != new.run || !is_same_text(&old.edit, &new.edit));
        self.waiting.push_back(new);
    }
}

fn is_same_text(old: &Edit, new: &Edit) -> bool {
    match (old, new) {
        (Edit::SetNote(_), Edit::SetNote(_)) => true,
        (Edit::SetTrialNote { trial: old, .. }, Edit::SetTrialNote { trial: new, .. }) => old == new,
        _ => false,
    }
}

impl State {
    pub(super) fn keep_notes(&mut self) {
        self.write_next_edit();
        self.notes.each.keep(&self.jobs, &self.runs, "job_notes", |run| Notes { run: RunId::of(run) });
        let mut answers = self.runs.all.keys().filter_map(|run| self.notes.each.value(run));
        if self.notes.told_set_aside.is_none()
            && let Some(error) = answers.find_map(|noted| noted.set_aside.clone())
        {
            self.apply(Command::failed(error.clone()));
            self.notes.told_set_aside = Some(error);
        }
    }

    fn write_next_edit(&mut self) {
        if let Some(task) = &self.notes.writing {
            let Some(outcome) = task.poll() else { return };
            self.notes.writing = None;
            if let Err(error) = outcome {
                // An undo that was meant for the lost trial would take back the one before it.
                self.notes.waiting.retain(|waiting| !matches!(waiting.edit, Edit::UndoTrial { .. }));
                if error.cause != Cause::Cancelled {
                    let reason = self.lang.error(&error);
                    self.apply(Command::failed(Cause::NotesNotSaved { reason }.into()));
                }
            }
        }
        if let Some(edit) = self.notes.waiting.pop_front() {
            let workspace = self.jobs.workspace.clone();
            let label = Label("job_notes", files::name(edit.run.path()));
            self.notes.writing = Some(Task::start(&self.jobs, label, move |job| workspace.ask(&edit, job)));
        }
    }

    pub(super) fn compare_checkpoints(&mut self) {
        let Some(entry) = self.runs.selected() else { return };
        let query = Candidates { run: RunId::of(&entry.run), pointers: self.settings.pointers(&entry.run.path) };
        self.notes.choice.keep(&self.jobs, query, || Label("job_checking", entry.run.name.clone()));
    }
}
