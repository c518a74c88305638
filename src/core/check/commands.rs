//! The commands that resume and try a checkpoint, right for the version that wrote it.

use std::path::{Path, PathBuf};

use super::facts::Subject;
use super::{Checked, Verdict};
use crate::core::catalog::dataset::working_folder;
use crate::core::release::Release;
use crate::core::run::{Checkpoint, Run, TRAIN_CONFIG};

const TRAIN: &str = "lerobot-train";

pub struct Invocation {
    /// `resume`, `extend`, `simulate` or `robot`.
    pub purpose: &'static str,
    /// Where it has to be run, if that is known.
    pub folder: Option<PathBuf>,
    pub program: &'static str,
    pub options: Vec<(&'static str, String)>,
    /// The words in the options that the user has to replace.
    pub blanks: Vec<&'static str>,
}

impl Invocation {
    pub fn trains(&self) -> bool {
        self.program == TRAIN
    }
}

/// The commands that the verdicts allow.
pub(super) fn offered(subject: &Subject<'_>, checked: &Checked) -> Vec<Invocation> {
    let task = subject.dataset().and_then(|dataset| dataset.tasks.first()).map(|task| task.text.as_str());
    let (resumes, runs) = (checked.resume < Verdict::Wrong, checked.inference < Verdict::Wrong && checked.is_scanned);
    let mut invocations = all(subject.run, subject.checkpoint, task);
    invocations.retain(|one| if one.trains() { resumes } else { runs });
    invocations
}

/// `task` is one that the policy was trained on. Words in capitals are for the user to fill in.
fn all(run: &Run, checkpoint: &Checkpoint, task: Option<&str>) -> Vec<Invocation> {
    let Some(config) = checkpoint.config.as_ref().and_then(|config| config.content.as_deref().ok()) else {
        return Vec::new();
    };
    let folder = working_folder(run, config);
    let named = |path: &Path| {
        folder.as_ref().and_then(|folder| path.strip_prefix(folder).ok()).unwrap_or(path).display().to_string()
    };
    let invocation = |purpose, program, options| Invocation {
        purpose,
        folder: folder.clone(),
        program,
        options,
        blanks: Vec::new(),
    };
    let mut all = Vec::new();
    if checkpoint.resumable {
        let mut options =
            vec![("config_path", named(&checkpoint.model_folder.join(TRAIN_CONFIG))), ("resume", "true".into())];
        // A moved run would otherwise go on in the folder that it came from.
        if folder.is_none() && config["output_dir"].text() != run.path.to_str() {
            options.push(("output_dir", named(&run.path)));
        }
        let reached = config["steps"].count().filter(|&steps| checkpoint.step >= Some(steps));
        options.extend(reached.map(|steps| ("steps", steps.saturating_mul(2).to_string())));
        all.push(invocation(if reached.is_some() { "extend" } else { "resume" }, TRAIN, options));
    }
    let policy = ("policy.path", named(&checkpoint.model_folder));
    if let Some(simulation) = config.at("env.type").text() {
        let task = config.at("env.task").text().map(|task| ("env.task", task.to_owned()));
        all.push(invocation(
            "simulate",
            "lerobot-eval",
            [policy, ("env.type", simulation.to_owned())].into_iter().chain(task).collect(),
        ));
    } else if config["policy"].is_object() {
        let (robot, task) = (
            vec![policy, ("robot.type", "ROBOT".into()), ("robot.port", "PORT".into())],
            task.unwrap_or("TASK").trim().to_owned(),
        );
        all.push(match Release::of(config).is_none_or(|release| release >= Release::V0_6_0) {
            true => invocation(
                "robot",
                "lerobot-rollout",
                [robot, vec![("strategy.type", "base".into()), ("task", task)]].concat(),
            ),
            false => {
                let recording = vec![
                    ("dataset.repo_id", "USER/eval_NAME".into()),
                    ("dataset.single_task", task),
                    ("dataset.push_to_hub", "false".into()),
                ];
                invocation("robot", "lerobot-record", [robot, recording].concat())
            }
        });
    }
    all
}
