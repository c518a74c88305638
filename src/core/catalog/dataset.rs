//! Where a run's dataset is.

use std::path::{Path, PathBuf};

use crate::core::files::Look;
use crate::core::json::Json;
use crate::core::places::Places;
use crate::core::release::Release;
use crate::core::run::{Layout, Run};
use crate::core::{episodes, files, hub, written};

/// Where training was started: the run's path less its `output_dir`. Nothing if the run was moved to another folder.
pub fn working_folder(run: &Run, config: &Json) -> Option<PathBuf> {
    let output = written::path(config["output_dir"].text()?);
    // A run that was only renamed still lies in the folder of its `output_dir`.
    let holder = output.parent().filter(|holder| holder.file_name().is_some() && run.layout == Layout::Steps);
    let is_in_holder = |path: &Path| path.parent().zip(holder).is_some_and(|(parent, holder)| parent.ends_with(holder));
    let paths = [run.path.clone(), files::real(&run.path)];
    let path =
        paths.iter().find(|path| path.ends_with(&output)).or_else(|| paths.iter().find(|path| is_in_holder(path)))?;
    path.ancestors().nth(output.components().count()).filter(|_| output.is_relative()).map(Path::to_owned)
}

/// Where a resume would look for the dataset.
pub enum Place {
    Here(PathBuf),
    /// `dataset.root` names this folder, which holds no dataset.
    Gone(PathBuf),
    /// On the Hub, or at a path that cannot be followed from here.
    Elsewhere,
}

/// LeRobot looks at `dataset.root` alone if that is set, and otherwise in its own cache, never in the Hub's.
pub fn as_lerobot_finds(run: &Run, config: &Json, places: &Places) -> Place {
    let section = &config["dataset"];
    let inner = |folder: PathBuf| section["subfolder"].text().map(|name| folder.join(name)).unwrap_or(folder);
    let holds_one = |folder: &PathBuf| folder.join(episodes::INFO).is_a_file();
    if let Some(root) = section["root"].text() {
        return match as_in_training(run, config, root).filter(|_| !root.contains("://")).map(inner) {
            Some(folder) if holds_one(&folder) => Place::Here(folder),
            Some(folder) => Place::Gone(folder),
            None => Place::Elsewhere,
        };
    }
    let Some(name) = section["repo_id"].text() else { return Place::Elsewhere };
    // From 0.5.1 downloads are snapshots, and a folder that an older release downloaded is passed over.
    let has_snapshots = Release::of(config).is_none_or(|release| release >= Release::V0_5_1);
    let own = Some(places.lerobot.join(name))
        .filter(|folder| !(has_snapshots && folder.join(".cache/huggingface/download").is_there()));
    let snapshot = hub::cached(&places.lerobot.join("hub"), "datasets", name).filter(|_| has_snapshots);
    own.into_iter().chain(snapshot).map(inner).find(holds_one).map_or(Place::Elsewhere, Place::Here)
}

/// A relative `dataset.root`, taken from a folder that holds the run, as when both were copied to the robot's computer.
fn beside(run: &Run, config: &Json) -> Option<PathBuf> {
    let root = written::path(config.at("dataset.root").text()?);
    run.path.ancestors().take(4).map(|folder| folder.join(&root)).find(|folder| folder.join(episodes::INFO).is_a_file())
}

/// Looks more widely than LeRobot, for showing the dataset.
/// Tries the config's `root`, the caches, and last the folders above a run that was moved or renamed.
pub fn locate(run: &Run, config: &Json, places: &Places) -> Option<PathBuf> {
    let (section, repository) = (&config["dataset"], config.at("dataset.repo_id").text());
    let root = section["root"].text().map(|root| written::path(&files::typed_path(root).to_string_lossy()));
    let candidates = [
        root.and_then(
            |root| if root.is_absolute() { Some(root) } else { Some(working_folder(run, config)?.join(root)) },
        ),
        repository.map(|name| places.lerobot.join(name)),
        repository.and_then(|name| hub::cached(&places.lerobot.join("hub"), "datasets", name)),
        repository.and_then(|name| hub::cached(&places.hub_cache, "datasets", name)),
        beside(run, config),
    ];
    let subfolder = section["subfolder"].text().unwrap_or_default();
    candidates.into_iter().flatten().find_map(|folder| {
        episodes::root_of(&files::absolute(&folder.join(subfolder))).or_else(|| episodes::root_of(&folder))
    })
}

/// Whether a path from the run's config means here what it meant in training. If so, gives it.
pub fn as_in_training(run: &Run, config: &Json, typed: &str) -> Option<PathBuf> {
    let (path, working) = (files::typed_path(typed), working_folder(run, config));
    if written::is_foreign(typed) {
        // Windows looks for `/data` on the current drive.
        return (path.has_root() && path.is_there()).then(|| files::absolute(&path));
    }
    let stayed =
        config["output_dir"].text().is_some_and(|output| files::real(Path::new(output)) == files::real(&run.path));
    match path.is_absolute() {
        true => (path.is_there() || working.is_some() || stayed).then_some(path),
        false => Some(files::absolute(&working?.join(path))),
    }
}
