//! Which checkpoint to take: one row for each, and what can be concluded from the rows.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::verdicts::{Pointers, Verdicts, Which};
use super::{Query, RunId, Workspace};
use crate::core::check::{Depth, Verdict};
use crate::core::choice::{Candidate, Conclusion, Rate, Simulated, evaluations, logged};
use crate::core::error::{Error, Result};
use crate::core::evaluation::Evaluation;
use crate::core::job::Job;
use crate::core::notes::{AssignedEvaluation, RunNotes, Trial};
use crate::core::run::Checkpoint;

/// Reads no weights whole. A checkpoint wins only once [`Verdicts`] has been asked for its values.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Candidates {
    pub run: RunId,
    pub pointers: Pointers,
}

/// All that the Trials tab shows of a run.
#[derive(Serialize, Deserialize)]
pub struct Choice {
    /// By step, each copy after the checkpoint of its step.
    pub rows: Vec<Candidate>,
    pub conclusion: Conclusion,
    /// The run's note and tags, and each trial.
    pub notes: RunNotes,
    /// Results of `lerobot-eval` near the run whose checkpoint nothing names, newest first.
    pub unassigned: Vec<Evaluation>,
    /// Evaluations or notes that could not be read, and so are missing from the rows.
    pub faults: Vec<Error>,
}

impl Query for Candidates {
    type Answer = Choice;

    fn answer(&self, workspace: &Workspace, job: &Job) -> Result<Choice> {
        let run = workspace.run(&self.run)?;
        let verdicts = Verdicts {
            run: self.run.clone(),
            which: Which::All,
            depth: Depth::Headers,
            pointers: self.pointers.clone(),
        };
        let report = verdicts.answer(workspace, job)?;
        let metrics = workspace.metrics(&run, &self.pointers.logs, job);
        job.check_cancelled()?;
        let mut faults = Vec::new();
        let notes = workspace.0.notes.of_run(&run).unwrap_or_else(|error| {
            faults.push(error);
            RunNotes::default()
        });
        faults.extend(workspace.0.notes.set_aside());
        let found = evaluations::find(&run, &self.pointers.logs, &notes.evaluations);
        faults.extend(found.faults);

        let verdict_by_path: HashMap<_, _> = report.all().map(|checked| (&checked.path, checked.inference)).collect();
        let mut rows = Vec::new();
        for saved in run.with_copies() {
            rows.push(Candidate {
                path: saved.path.clone(),
                step: saved.step,
                copy_name: saved.copy_name.clone(),
                verdict: verdict_by_path.get(&saved.path).copied().unwrap_or(Verdict::Unknown),
                training_loss: logged::training_loss(&metrics, saved),
                held_out_loss: logged::held_out_loss(&metrics, saved),
                simulated: largest_simulation(logged::simulated(&metrics, &run, saved), &found.assigned, saved),
                trials: trial_rate(&notes.trials, saved),
            });
        }
        Ok(Choice { conclusion: Conclusion::of(&rows), rows, notes, unassigned: found.unassigned, faults })
    }
}

/// The one with the most episodes, and of those the newest. They are not added up, because LeRobot starts each from
/// the same seed.
fn largest_simulation(logged: Option<Simulated>, all: &[AssignedEvaluation], saved: &Checkpoint) -> Option<Simulated> {
    let own = all.iter().filter(|one| one.checkpoint == saved.path).map(|one| &one.evaluation);
    let evaluated = own.max_by_key(|one| (one.episodes, one.written)).map(|one| Simulated {
        rate: Rate::new(one.share, one.episodes),
        file: Some(one.file.clone()),
        tasks: one.tasks.clone(),
    });
    logged.into_iter().chain(evaluated).max_by_key(|simulated| simulated.rate.tries)
}

fn trial_rate(trials: &[Trial], saved: &Checkpoint) -> Option<Rate> {
    let own: Vec<_> = trials.iter().filter(|trial| trial.checkpoint.as_ref() == Some(&saved.path)).collect();
    Rate::counted(own.iter().filter(|trial| trial.is_success).count() as u64, own.len() as u64)
}
