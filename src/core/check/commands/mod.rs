//! The commands that resume and try a checkpoint, right for the release that wrote it.

mod restart;
mod robot;
mod simulate;

use std::path::{Path, PathBuf};

pub use restart::Restart;
pub use robot::environment_inputs;

use super::facts::Subject;
use super::{Checked, Verdict};
use crate::core::catalog::dataset::working_folder;
use crate::core::json::Json;
use crate::core::release::Release;
use crate::core::run::{Layout, TRAIN_CONFIG};
use crate::core::{files, written};

const TRAIN: &str = "lerobot-train";

/// A command line for the user to paste.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub struct Invocation {
    /// `resume`, `extend`, `restart`, `simulate` or `robot`.
    pub purpose: String,
    /// Where it has to be run, if that is known.
    pub folder: Option<PathBuf>,
    pub program: String,
    pub options: Vec<(String, String)>,
    /// The words in the options that the user has to replace.
    pub blanks: Vec<String>,
    /// The policy's inputs that no robot of LeRobot's gives it.
    pub unsupplied: Vec<String>,
}

impl Invocation {
    fn new(subject: &Subject<'_>, purpose: &str, program: &str) -> Self {
        let folder = working_folder(subject.run, subject.train);
        Self {
            purpose: purpose.into(),
            folder,
            program: program.into(),
            options: Vec::new(),
            blanks: Vec::new(),
            unsupplied: Vec::new(),
        }
    }

    pub fn trains(&self) -> bool {
        self.program == TRAIN
    }

    pub fn set(&mut self, name: &str, value: impl Into<String>) {
        self.options.push((name.to_owned(), value.into()));
    }

    fn set_path(&mut self, name: &str, path: &Path) {
        let inner = self.folder.as_ref().and_then(|folder| path.strip_prefix(folder).ok());
        let path = inner.filter(|inner| !inner.as_os_str().is_empty()).unwrap_or(path);
        self.set(name, path.display().to_string());
    }

    /// `value` if it is known, and otherwise `word`, for the user to replace.
    fn or_blank(&mut self, value: Option<String>, word: &str) -> String {
        if value.is_none() && !self.blanks.iter().any(|blank| blank == word) {
            self.blanks.push(word.to_owned());
        }
        value.unwrap_or_else(|| word.to_owned())
    }

    fn set_or_blank(&mut self, name: &str, value: Option<String>, word: &str) {
        let value = self.or_blank(value, word);
        self.set(name, value);
    }
}

/// The commands that the verdicts allow.
pub(super) fn offered(subject: &Subject<'_>, checked: &Checked) -> Vec<Invocation> {
    let mut all = Vec::new();
    if matches!(subject.run.layout, Layout::Trainer | Layout::Model | Layout::Weights) {
        return all;
    }
    if checked.resume < Verdict::Wrong && subject.checkpoint.resumable && !subject.train.is_null() {
        all.push(resume(subject));
    }
    let acts = subject.trained_policy()["output_features"].get("action").is_some();
    if checked.inference < Verdict::Wrong && checked.is_scanned && acts {
        all.push(simulate::command(subject).unwrap_or_else(|| robot::command(subject, checked.recording.as_ref())));
    }
    all
}

/// What takes the place of the resume once the loss has diverged.
pub(super) fn restart(subject: &Subject<'_>, checked: &Checked) -> Option<Restart> {
    checked.resume_command()?;
    restart::with_lower_rate(subject)
}

fn resume(subject: &Subject<'_>) -> Invocation {
    let config = subject.train;
    let reached = config["steps"].count().filter(|&steps| subject.checkpoint.step >= Some(steps));
    let mut command = Invocation::new(subject, if reached.is_some() { "extend" } else { "resume" }, TRAIN);
    command.set_path("config_path", &subject.in_model(TRAIN_CONFIG));
    command.set("resume", "true");
    // A moved or renamed run would otherwise go on in the folder that it came from, which may be another's now.
    let output = config["output_dir"].text();
    let has_stayed = match command.folder.as_ref().zip(output) {
        Some((folder, output)) => files::real(&folder.join(written::path(output))) == files::real(&subject.run.path),
        None => output == subject.run.path.to_str(),
    };
    if !has_stayed || output.is_some_and(written::is_foreign) {
        command.set_path("output_dir", &subject.run.path);
    }
    point_to_dataset(subject, &mut command);
    if let Some(steps) = reached {
        command.set("steps", steps.saturating_mul(2).to_string());
    }
    command
}

/// Where the saved config no longer leads to it.
fn point_to_dataset(subject: &Subject<'_>, command: &mut Invocation) {
    let config = subject.train;
    let root = config.at("dataset.root");
    let dependencies = subject.dependencies;
    let has_moved = dependencies.request.dataset.is_some() || root != dependencies.config().at("dataset.root");
    match subject.dataset() {
        Some(dataset) if has_moved => {
            command.set_path("dataset.root", &dataset.root);
            if !config.at("dataset.subfolder").is_null() {
                command.set("dataset.subfolder", "null");
            }
        }
        None if root.text().is_some_and(|root| !root.contains("://")) => {
            command.set_or_blank("dataset.root", None, "DATASET_FOLDER");
        }
        _ => {}
    }
}

fn is_at_least(subject: &Subject<'_>, first: Release) -> bool {
    subject.release().is_none_or(|release| release >= first)
}

/// From the dataset's names to the policy's. LeRobot drops the saved map unless a command gives it again.
fn rename_map(subject: &Subject<'_>) -> Vec<(String, Json)> {
    let steps = subject.pipelines()[0]["steps"].items();
    let step = steps.iter().find(|step| step["registry_name"].text() == Some("rename_observations_processor"));
    let saved = step.map_or(&Json::Null, |step| step.at("config.rename_map"));
    subject.train.get("rename_map").unwrap_or(saved).entries().to_vec()
}

/// LeRobot reads a value as YAML, so text that means something else there needs quotes.
fn yaml_text(text: &str) -> String {
    const KEYWORDS: [&str; 8] = ["true", "false", "yes", "no", "on", "off", "null", "none"];
    let is_plain = text.starts_with(char::is_alphabetic)
        && text.chars().all(|own| own.is_alphanumeric() || !own.is_ascii() || " _-.,'/()".contains(own))
        && !KEYWORDS.contains(&text.to_lowercase().as_str());
    if is_plain { text.to_owned() } else { Json::Text(text.to_owned()).to_string() }
}
