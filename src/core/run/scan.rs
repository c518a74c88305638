//! Reading a run's folder. Checkpoints whose files have not changed are taken over from the scan before.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use super::checkpoint::{File, list_files};
use super::find::{is_step_folder, step_number};
use super::trainer;
use super::whole::{Inspection, Seen};
use super::{
    CHECKPOINTS, Checkpoint, Config, Gap, LAST, Last, Layout, MODEL_FOLDER, POLICY_CONFIG, Role, Run, STATE_FOLDER,
    State, TRAIN_CONFIG,
};
use crate::core::error::{At, Cause};
use crate::core::files::{self, Stamp};
use crate::core::hub;
use crate::core::json::Json;
use crate::core::weights::Model;

/// Deep enough for `training_state/<optimizer>/` and `pretrained_model/tokenizer/`.
const CHECKPOINT_DEPTH: usize = 3;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Step,
    LoneStep,
    Flat,
    Trainer,
}

struct Scan<'a> {
    known: HashMap<&'a Path, &'a Arc<Checkpoint>>,
    seen: Seen,
    now: SystemTime,
}

impl Run {
    pub fn scan(path: &Path, layout: Layout, previous: Option<&Run>) -> Self {
        let known = previous.iter().flat_map(|run| &run.checkpoints).map(|known| (known.path.as_path(), known));
        let mut scan = Scan { known: known.collect(), seen: Seen::default(), now: SystemTime::now() };
        let name = hub::repository_of(path).unwrap_or_else(|| files::name(path));
        let mut run = Self { name, layout, ..Self::unsaved(path) };
        match layout {
            Layout::Steps => scan.steps(&mut run),
            Layout::LoneStep => run.checkpoints.push(scan.checkpoint(path, step_number(&run.name), Kind::LoneStep)),
            Layout::Trainer => {
                let saved = files::list(path)
                    .unwrap_or_default()
                    .into_iter()
                    .filter_map(|entry| Some((trainer::step_of(&entry.name)?, entry.path)));
                run.checkpoints.extend(saved.map(|(step, path)| scan.checkpoint(&path, Some(step), Kind::Trainer)));
            }
            Layout::Weights => run.checkpoints.push(scan.lone_weights(path)),
            Layout::Flat | Layout::Events | Layout::Unsaved => {}
        }
        // A Hub repository can hold the final model beside its `checkpoints`.
        let top = list_files(path, 0);
        if matches!(layout, Layout::Steps | Layout::Flat) && (top.iter().any(is_weights) || has_lost_its_weights(&top))
        {
            run.checkpoints.push(scan.checkpoint(path, None, Kind::Flat));
        } else if top.iter().any(|file| file.name == TRAIN_CONFIG) {
            let path = path.join(TRAIN_CONFIG);
            run.loose_config = Some(Config { content: Json::read(&path).map(Arc::new), path });
        }
        run.checkpoints.sort_by_key(|checkpoint| checkpoint.step.unwrap_or(u64::MAX));
        run.size = size_on_disk(&run, &top);
        run
    }

    /// This run with the very files that `named` leads to in the place of the checkpoint `selected`, and their path.
    /// They differ for a `last` that is a copy, and for a second model in a step's folder, such as the averaged one.
    pub fn with_named(&self, selected: &Path, named: &Path) -> Option<(Self, PathBuf)> {
        let place = self.checkpoints.iter().position(|checkpoint| checkpoint.path == selected)?;
        let named = files::absolute(named);
        let mut inner = named.strip_prefix(self.path.join(CHECKPOINTS)).ok()?.iter();
        let step_folder = self.path.join(CHECKPOINTS).join(inner.next()?);
        let other_model = inner.next().filter(|name| *name != MODEL_FOLDER).map(|name| step_folder.join(name));
        let is_model = |folder: &PathBuf| folder.join(POLICY_CONFIG).exists() || Model::file_in(folder).is_some();
        let (path, kind) = match other_model.filter(is_model) {
            Some(folder) => (folder, Kind::Flat),
            None if step_folder != selected && matches!(self.last, Last::Copy(_)) => (step_folder, Kind::Step),
            None => return None,
        };
        let (mut run, mut scan) =
            (self.clone(), Scan { known: HashMap::new(), seen: Seen::default(), now: SystemTime::now() });
        run.checkpoints[place] = scan.checkpoint(&path, self.checkpoints[place].step, kind);
        Some((run, path))
    }

    /// The checkpoint that a step folder stands for: `last` stands for the one that it links to or repeats.
    pub fn resolve(&self, step_folder: &Path) -> Option<&Arc<Checkpoint>> {
        self.checkpoint(step_folder).or_else(|| match &self.last {
            Last::Link(target) | Last::Copy(Some(target)) if step_folder.ends_with(LAST) => self.checkpoint(target),
            _ => None,
        })
    }
}

impl Scan<'_> {
    fn steps(&mut self, run: &mut Run) {
        let folder = run.path.join(CHECKPOINTS);
        let entries = files::list(&folder).unwrap_or_default();
        for entry in entries.iter().filter(|entry| entry.is_folder && entry.name != LAST) {
            let number = step_number(&entry.name);
            let is_shortcut = entry.is_link && number.is_none();
            if !is_shortcut && is_step_folder(&entry.path) {
                run.checkpoints.push(self.checkpoint(
                    &entry.path,
                    number.or_else(|| saved_step(&entry.path)),
                    Kind::Step,
                ));
            }
        }
        let Some(last) = entries.iter().find(|entry| entry.name == LAST) else { return };
        run.last = match (last.is_link, last.is_folder) {
            (true, false) => Last::Dangling,
            (false, false) => Last::File,
            (true, true) => {
                let step = step_number(&files::name(&files::real(&last.path))).or_else(|| saved_step(&last.path));
                Last::Link(self.repeated_by_last(run, &last.path, step).unwrap_or_else(|| last.path.clone()))
            }
            (false, true) => Last::Copy(self.repeated_by_last(run, &last.path, saved_step(&last.path))),
        };
    }

    /// The checkpoint that `last` repeats. If it is the only one of its step, it is added to the run.
    fn repeated_by_last(&mut self, run: &mut Run, last: &Path, step: Option<u64>) -> Option<PathBuf> {
        let twin = match step {
            Some(_) => run.checkpoints.iter().find(|checkpoint| checkpoint.step == step),
            None => run.checkpoints.iter().max_by_key(|checkpoint| checkpoint.step),
        };
        let twin = twin.map(|checkpoint| checkpoint.path.clone());
        if twin.is_none() {
            run.checkpoints.push(self.checkpoint(last, step, Kind::Step));
        }
        twin
    }

    fn checkpoint(&mut self, path: &Path, step: Option<u64>, kind: Kind) -> Arc<Checkpoint> {
        let files = if kind == Kind::Flat { flat_files(path) } else { list_files(path, CHECKPOINT_DEPTH) };
        // Mending a file's permissions changes neither its size nor its time.
        let is_current = |known: &&&Arc<Checkpoint>| {
            known.files == files && known.step == step && known.gaps.iter().all(|gap| gap.cause != Cause::Denied)
        };
        let mut checkpoint = match self.known.get(path).filter(is_current) {
            Some(&known) => known.clone(),
            None => Arc::new(self.inspect(path, step, kind, files)),
        };
        let state = checkpoint.state_at(self.now);
        if state != checkpoint.state {
            Arc::make_mut(&mut checkpoint).state = state;
        }
        checkpoint
    }

    fn lone_weights(&mut self, path: &Path) -> Arc<Checkpoint> {
        let files: Vec<_> = Stamp::of(path).map(|stamp| File { name: files::name(path), stamp }).into_iter().collect();
        if let Some(&known) = self.known.get(path).filter(|known| known.files == files) {
            return known.clone();
        }
        let gaps: Vec<_> = Model::open(path)
            .err()
            .map(|error| Gap { file: String::new(), role: Role::Weights, cause: error.cause })
            .into_iter()
            .collect();
        Arc::new(Checkpoint {
            path: path.to_owned(),
            step: None,
            model_folder: path.to_owned(),
            state: if gaps.is_empty() { State::WeightsOnly } else { State::Incomplete },
            modified: files.first().map_or(self.now, |file| file.stamp.modified),
            files,
            gaps,
            resumable: false,
            config: None,
            policy: None,
        })
    }

    fn inspect(&mut self, path: &Path, step: Option<u64>, kind: Kind, files: Vec<File>) -> Checkpoint {
        let (prefix, model_folder) = if matches!(kind, Kind::Flat | Kind::Trainer) {
            (String::new(), path.to_owned())
        } else {
            (format!("{MODEL_FOLDER}/"), path.join(MODEL_FOLDER))
        };
        let mut inspection = Inspection { folder: path, files: &files, seen: &mut self.seen, gaps: Vec::new() };
        let train_config = inspection.train_config(&prefix);
        let settings = train_config.clone().and_then(Result::ok).unwrap_or_default();
        let policy = match kind {
            Kind::Trainer => trainer::inspect(&mut inspection),
            _ => inspection.model(&prefix, &settings)["type"].text().map(str::to_owned),
        };
        let model_gaps = inspection.gaps.len();
        if matches!(kind, Kind::Step | Kind::LoneStep) {
            if let Err(cause) = train_config.clone().unwrap_or(Err(Cause::NotFound)) {
                inspection.lack(&format!("{prefix}{TRAIN_CONFIG}"), Role::TrainConfig, cause);
            }
            inspection.training_state(&settings);
        }
        let mut gaps = inspection.gaps;
        // Outside a run, a model needs no training state to be whole.
        let resumable =
            matches!(kind, Kind::Step | Kind::Trainer) || (kind == Kind::LoneStep && gaps.len() == model_gaps);
        if !resumable {
            gaps.truncate(model_gaps);
        }
        let config_path = model_folder.join(TRAIN_CONFIG);
        let newest = files.iter().map(|file| file.stamp.modified).max();
        Checkpoint {
            path: path.to_owned(),
            step,
            state: State::Incomplete,
            modified: newest.or_else(|| Some(Stamp::of(path)?.modified)).unwrap_or(SystemTime::UNIX_EPOCH),
            config: train_config.map(|content| Config { content: content.at(&config_path), path: config_path }),
            policy,
            model_folder,
            files,
            gaps,
            resumable,
        }
    }
}

/// A model that a migration or a copy left without weights. With a training config and a whole `config.json`, the
/// folder may be a plan that has not been trained yet.
fn has_lost_its_weights(top: &[File]) -> bool {
    let size_of = |name: &str| top.iter().find(|file| file.name == name).map(|file| file.stamp.size);
    let is_plan = size_of(TRAIN_CONFIG).is_some() && size_of(POLICY_CONFIG) != Some(0);
    size_of(POLICY_CONFIG).is_some() && size_of(super::PREPROCESSOR).is_some() && !is_plan
}

fn is_weights(file: &File) -> bool {
    ["model", "adapter_model"].iter().any(|start| file.name.starts_with(start)) && file.name.contains(".safetensors")
}

/// A download's own files, without whatever else lies below its folder.
fn flat_files(folder: &Path) -> Vec<File> {
    let mut files = list_files(folder, 1);
    files.retain(|file| {
        file.name.split_once('/').is_none_or(|(inner, _)| inner != CHECKPOINTS && !inner.starts_with('.'))
    });
    files
}

fn saved_step(folder: &Path) -> Option<u64> {
    Json::read(&folder.join(STATE_FOLDER).join("training_step.json")).ok()?["step"].count()
}

fn size_on_disk(run: &Run, top: &[File]) -> u64 {
    let total = |files: &[File]| files.iter().map(|file| file.stamp.size).sum::<u64>();
    let saved: u64 = run.checkpoints.iter().map(|checkpoint| checkpoint.size()).sum();
    if run.checkpoint(&run.path).is_some() {
        return saved;
    }
    let mut others = vec![run.path.join("wandb"), run.path.join("eval"), run.path.join("logs"), run.path.join("runs")];
    if matches!(run.last, Last::Copy(Some(_))) {
        others.push(run.path.join(CHECKPOINTS).join(LAST));
    }
    let unlinked = others.iter().flat_map(|folder| walkdir::WalkDir::new(folder).into_iter().flatten());
    let beside = unlinked.filter(|entry| entry.file_type().is_file()).filter_map(|entry| entry.metadata().ok());
    saved + total(top) + beside.map(|metadata| metadata.len()).sum::<u64>()
}
