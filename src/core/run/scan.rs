//! Reading a run's folder. Checkpoints whose files have not changed are taken over from the scan before.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use super::checkpoint::{File, list_files};
use super::find::is_step_folder;
use super::layout::step_number;
use super::whole::{Inspection, Seen};
use super::{
    CHECKPOINTS, Checkpoint, Config, FileProblem, LAST, Last, Layout, MODEL_FOLDER, POLICY_CONFIG, Role, Run,
    STATE_FOLDER, State, TRAIN_CONFIG, arguments, trainer,
};
use crate::core::error::{At, Cause};
use crate::core::files::{self, Stamp};
use crate::core::hub;
use crate::core::json::Json;
use crate::core::names::TRAINER_STATE;
use crate::core::weights::Model;

/// Deep enough for `training_state/<optimizer>/` and `pretrained_model/tokenizer/`.
const CHECKPOINT_DEPTH: usize = 3;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Step,
    CopiedLast,
    LoneStep,
    Flat,
    OtherModel,
    Trainer,
    /// What a `Trainer` saves into its own folder at the end.
    FinalModel,
    ModelInFolder,
    PlainModel,
}

struct Scan<'a> {
    known: HashMap<&'a Path, &'a Arc<Checkpoint>>,
    touched: Option<&'a [PathBuf]>,
    seen: Seen,
    now: SystemTime,
}

impl Run {
    pub fn scan(path: &Path, layout: Layout, previous: Option<&Run>) -> Self {
        Self::rescan(path, layout, previous, None)
    }

    /// With `touched`, the paths that are known to have changed: whole checkpoints apart from those are not even listed.
    pub fn rescan(path: &Path, layout: Layout, previous: Option<&Run>, touched: Option<&[PathBuf]>) -> Self {
        let known = previous.iter().flat_map(|run| run.checkpoints.iter().chain(&run.copies));
        let known = known.map(|known| (known.path.as_path(), known));
        let mut scan = Scan { known: known.collect(), touched, seen: Seen::default(), now: SystemTime::now() };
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
            Layout::Model => run.checkpoints.push(scan.checkpoint(path, None, Kind::PlainModel)),
            Layout::Weights => run.checkpoints.push(scan.lone_weights(path)),
            Layout::Flat | Layout::Events | Layout::Unsaved => {}
        }
        // A Hub repository can hold the final model beside its `checkpoints`.
        let top = list_files(path, 0);
        if matches!(layout, Layout::Steps | Layout::Flat)
            && (top.iter().any(|file| is_weights(&file.name)) || has_lost_its_weights(&top))
        {
            run.checkpoints.push(scan.checkpoint(path, None, Kind::Flat));
        } else if layout == Layout::Trainer && top.iter().any(|file| trainer::is_weights(&file.name)) {
            run.checkpoints.push(scan.checkpoint(path, None, Kind::FinalModel));
        } else if top.iter().any(|file| file.name == TRAIN_CONFIG) {
            let path = path.join(TRAIN_CONFIG);
            run.loose_config = Some(Config::new(path.clone(), Json::read(&path).map(Arc::new)));
        }
        run.checkpoints.sort_by_key(|checkpoint| checkpoint.step.unwrap_or(u64::MAX));
        match layout {
            Layout::Steps | Layout::LoneStep => scan.other_models(&mut run),
            Layout::Trainer => scan.models_in_folders(&mut run),
            _ => {}
        }
        run.size = size_on_disk(&run, &top);
        run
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
        if let Last::Copy(Some(original)) = &run.last {
            let step = run.checkpoint(original).and_then(|original| original.step);
            run.copies.push(self.checkpoint(&last.path, step, Kind::CopiedLast));
        }
    }

    /// The models that lie beside a step's own, such as the averaged one.
    fn other_models(&mut self, run: &mut Run) {
        let mut others = Vec::new();
        for saved in run.checkpoints.iter().chain(&run.copies).filter(|saved| saved.model_folder != saved.path) {
            let mut folders = BTreeSet::new();
            for (folder, name) in saved.files.iter().filter_map(|file| file.name.split_once('/')) {
                if ![MODEL_FOLDER, STATE_FOLDER].contains(&folder) && (name == POLICY_CONFIG || is_weights(name)) {
                    folders.insert(folder);
                }
            }
            for folder in folders {
                others.push(self.checkpoint(&saved.path.join(folder), saved.step, Kind::OtherModel));
            }
        }
        run.copies.append(&mut others);
    }

    /// What a script saved into a folder of a `Trainer`'s own, such as `final` or `merged`.
    fn models_in_folders(&mut self, run: &mut Run) {
        for entry in files::list(&run.path).unwrap_or_default() {
            if !entry.is_folder || entry.is_link || entry.name.starts_with('.') || entry.name.contains("checkpoint-") {
                continue;
            }
            if trainer::is_model(&entry.path, &files::list(&entry.path).unwrap_or_default()) {
                run.copies.push(self.checkpoint(&entry.path, None, Kind::ModelInFolder));
            }
        }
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
        let is_untouched =
            |touched: &[PathBuf]| touched.iter().all(|one| !one.starts_with(path) && !path.starts_with(one));
        if let Some(&known) = self.known.get(path)
            && known.state != State::Writing
            && known.step == step
            && self.touched.is_some_and(is_untouched)
        {
            return known.clone();
        }
        let files = match kind {
            Kind::Flat => flat_files(path),
            Kind::FinalModel | Kind::ModelInFolder | Kind::PlainModel => trainer::model_files(path),
            _ => list_files(path, CHECKPOINT_DEPTH),
        };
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
            .map(|error| FileProblem { file: String::new(), role: Role::Weights, cause: error.cause })
            .into_iter()
            .collect();
        Arc::new(Checkpoint {
            path: path.to_owned(),
            step: None,
            copy_name: None,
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
        if matches!(kind, Kind::Trainer | Kind::FinalModel | Kind::ModelInFolder | Kind::PlainModel) {
            return self.inspect_transformers(path, step, kind, files);
        }
        let (prefix, model_folder) = if matches!(kind, Kind::Flat | Kind::OtherModel) {
            (String::new(), path.to_owned())
        } else {
            (format!("{MODEL_FOLDER}/"), path.join(MODEL_FOLDER))
        };
        let mut inspection = Inspection { folder: path, files: &files, seen: &mut self.seen, gaps: Vec::new() };
        let train_config = inspection.train_config(&prefix);
        let settings = train_config.clone().and_then(Result::ok).unwrap_or_default();
        let policy = inspection.model(&prefix, &settings)["type"].text().map(str::to_owned);
        let model_gaps = inspection.gaps.len();
        if matches!(kind, Kind::Step | Kind::CopiedLast | Kind::LoneStep) {
            if let Err(cause) = train_config.clone().unwrap_or(Err(Cause::NotFound)) {
                inspection.lack(&format!("{prefix}{TRAIN_CONFIG}"), Role::TrainConfig, cause);
            }
            inspection.training_state(&settings);
        }
        let mut gaps = inspection.gaps;
        // Outside a run, a model needs no training state to be whole.
        let resumable =
            matches!(kind, Kind::Step | Kind::CopiedLast) || (kind == Kind::LoneStep && gaps.len() == model_gaps);
        if !resumable {
            gaps.truncate(model_gaps);
        }
        let config_path = model_folder.join(TRAIN_CONFIG);
        Checkpoint {
            path: path.to_owned(),
            step,
            copy_name: matches!(kind, Kind::CopiedLast | Kind::OtherModel).then(|| files::name(path)),
            state: State::Incomplete,
            modified: last_write(path, &files),
            config: train_config.map(|content| Config::new(config_path.clone(), content.at(&config_path))),
            policy,
            model_folder,
            files,
            gaps,
            resumable,
        }
    }

    fn inspect_transformers(&mut self, path: &Path, step: Option<u64>, kind: Kind, files: Vec<File>) -> Checkpoint {
        let mut inspection = Inspection { folder: path, files: &files, seen: &mut self.seen, gaps: Vec::new() };
        let policy = trainer::inspect(&mut inspection, matches!(kind, Kind::ModelInFolder | Kind::PlainModel));
        // A checkpoint that was copied out of its run and renamed still resumes.
        let resumable = kind == Kind::Trainer || (inspection.has(TRAINER_STATE) && inspection.has_under("optimizer"));
        if resumable {
            trainer::inspect_state(&mut inspection);
        }
        let config = arguments::read(&mut inspection);
        let gaps = inspection.gaps;
        Checkpoint {
            path: path.to_owned(),
            step,
            copy_name: (kind == Kind::ModelInFolder).then(|| files::name(path)),
            model_folder: path.to_owned(),
            state: State::Incomplete,
            modified: last_write(path, &files),
            config,
            policy,
            files,
            gaps,
            resumable,
        }
    }
}

fn last_write(folder: &Path, files: &[File]) -> SystemTime {
    let newest = files.iter().map(|file| file.stamp.modified).max();
    newest.or_else(|| Some(Stamp::of(folder)?.modified)).unwrap_or(SystemTime::UNIX_EPOCH)
}

/// A model that a migration or a copy left without weights. With a training config and a whole `config.json`, the
/// folder may be a plan that has not been trained yet.
fn has_lost_its_weights(top: &[File]) -> bool {
    let size_of = |name: &str| top.iter().find(|file| file.name == name).map(|file| file.stamp.size);
    let is_plan = size_of(TRAIN_CONFIG).is_some() && size_of(POLICY_CONFIG) != Some(0);
    size_of(POLICY_CONFIG).is_some() && size_of(super::PREPROCESSOR).is_some() && !is_plan
}

fn is_weights(name: &str) -> bool {
    ["model", "adapter_model"].iter().any(|start| name.starts_with(start)) && name.contains(".safetensors")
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
    let mut saved: u64 = run.checkpoints.iter().map(|checkpoint| checkpoint.size()).sum();
    if run.layout == Layout::Trainer {
        saved += run.copies.iter().map(|model| model.size()).sum::<u64>();
    }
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
