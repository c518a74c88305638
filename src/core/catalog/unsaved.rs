//! Runs without a folder: a file that was opened alone, and those that so far exist only in a log or in Trackio.
//! The latter have the path that their first save will give them.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::logs::Logs;
use super::renamed::Renamed;
use super::sources::trackio_folders;
use crate::core::files::Look;
use crate::core::files::{self, Stamp};
use crate::core::json::Json;
use crate::core::metrics::trackio::{self, Listed};
use crate::core::metrics::{Kind, trackio_launches};
use crate::core::places::Places;
use crate::core::run::{self, Config, Layout, Run};
use crate::core::weights::Model;
use crate::core::written;

/// How far above the open folder training may have been started.
const WORKING_FOLDERS: usize = 4;
/// How long after its last step a run may still be without a folder.
const TIME_TO_SAVE: Duration = Duration::from_secs(60);

pub struct Unsaved {
    places: Places,
    logs: Logs,
    /// The last scan of a root that is a file of weights.
    weights: Option<Run>,
    databases: HashMap<PathBuf, ([Option<Stamp>; 2], Vec<Listed>)>,
}

/// Whether a file can be opened alone as a run.
pub fn is_source(path: &Path) -> bool {
    Kind::of(path).is_some()
        || Model::is_file(path)
        || matches!(files::extension(path).as_str(), "db" | "log" | "out" | "err")
        || Logs::default().of(path).is_some()
}

impl Unsaved {
    pub fn new(places: Places) -> Self {
        Self { places, logs: Logs::default(), weights: None, databases: HashMap::new() }
    }

    /// `folders` are those under `root` that hold a file like a log; `saved` are the runs that have a folder.
    pub fn find(&mut self, root: &Path, folders: &[&Path], saved: &[&Arc<Run>]) -> BTreeMap<PathBuf, Run> {
        let mut runs = BTreeMap::new();
        let mut note = |path: PathBuf, source: &Path, config: Option<Arc<Json>>| {
            let run = runs.entry(path.clone()).or_insert_with(|| Run::unsaved(&path));
            run.found_through.push(source.to_owned());
            run.loose_config = config.map(|json| Config::new(source.to_owned(), Ok(json))).or(run.loose_config.take());
        };
        if root.is_a_file() && Model::is_file(root) {
            let run = Run::scan(root, Layout::Weights, self.weights.as_ref());
            return [(root.to_owned(), self.weights.insert(run).clone())].into();
        } else if root.is_a_file() && files::extension(root) != "db" {
            note(root.to_owned(), root, None);
            return runs;
        }
        let above: Vec<_> = root.ancestors().take(WORKING_FOLDERS + 1).collect();
        // Where `output` lies under the root, if training was started at or above the root.
        let under_root = |output: &str| {
            let output = written::path(output);
            let is_plausible = |working: &&&Path| {
                **working != root || output.iter().next().is_some_and(|first| root.join(first).is_a_folder())
            };
            above
                .iter()
                .filter(is_plausible)
                .map(|working| files::absolute(&working.join(&output)))
                .find(|path| path.starts_with(root))
        };
        for folder in folders.iter().chain(&above[1..]) {
            for (path, log) in self.logs.in_folder(folder) {
                let is_inside = path.starts_with(root);
                for output in &log.output_dirs {
                    let began = log.launched.get(output).copied();
                    if is_saved(saved, output, |renamed| began > Some(renamed.last_save_in(&path) as f64)) {
                        continue;
                    }
                    let expected = if is_inside {
                        under_root(output).or(Some(path.clone()))
                    } else {
                        Some(files::absolute(&folder.join(written::path(output)))).filter(|run| run.starts_with(root))
                    };
                    if let Some(run) = expected {
                        note(run, &path, None);
                    }
                }
                if log.output_dirs.is_empty() && is_inside {
                    note(path.clone(), &path, None);
                }
            }
        }
        let homes = trackio_folders(&self.places, above.iter().map(|folder| folder.to_path_buf()))
            .into_iter()
            .chain([root.to_owned()]);
        let listed = homes.flat_map(|home| files::list(&home).unwrap_or_default()).map(|entry| entry.path);
        for database in listed
            .chain([root.to_owned()])
            .filter(|path| files::extension(path) == "db")
            .collect::<std::collections::BTreeSet<_>>()
        {
            let is_opened = database == root || database.parent() == Some(root);
            let configs = self.configs(&database);
            let outputs: Vec<_> =
                configs.iter().map(|listed| listed.config["output_dir"].text().unwrap_or(&listed.name)).collect();
            for (listed, output) in configs.iter().zip(&outputs) {
                // Trackio does not say where a run was started, and remembers runs that were deleted long ago.
                let expected = if is_opened {
                    Some(database.join(distinct_name(output, &outputs)))
                } else {
                    under_root(output)
                        .filter(|run| listed.is_recent && (run.is_there() || !has_made_its_folder(listed)))
                };
                let began = listed.config["_Created"].text().and_then(trackio_launches::time_of);
                if let Some(run) = expected
                    && !is_saved(saved, output, |renamed| began > Some(renamed.last_save as f64))
                {
                    note(run, &database, Some(listed.config.clone()));
                }
            }
        }
        runs
    }

    fn configs(&mut self, database: &Path) -> &[Listed] {
        let (stamps, configs) = self.databases.entry(database.to_owned()).or_default();
        let now = trackio::stamps(database);
        if *stamps != now {
            *stamps = now;
            *configs = stored_configs(database);
        }
        configs
    }
}

/// Whether the latest training into `output` is one of the `saved` runs. It is not a renamed one that it came after.
fn is_saved(saved: &[&Arc<Run>], output: &str, came_after: impl Fn(&Renamed) -> bool) -> bool {
    saved.iter().any(|run| {
        let names_it = run.newest_config()["output_dir"].text() == Some(output);
        run.path.ends_with(written::path(output)) || (names_it && !Renamed::of(run).as_ref().is_some_and(&came_after))
    })
}

/// If it has, and the folder is not here, the run was started in another project, or has been removed.
fn has_made_its_folder(listed: &Listed) -> bool {
    let config = &listed.config;
    let Some(step) = listed.last_step else { return false };
    if config["save_checkpoint"].flag() == Some(false) {
        return false;
    }
    // A step is logged before it is saved.
    let is_quiet = listed.last_time.and_then(|time| time.elapsed().ok()).is_some_and(|since| since > TIME_TO_SAVE);
    if is_quiet && config["steps"].count().is_some_and(|steps| step >= steps) {
        return true;
    }
    // A resume into another folder begins at a step that its config does not tell.
    let folder = written::path(config["output_dir"].text().unwrap_or_default());
    let is_branch = config["checkpoint_path"].text().is_some_and(|from| !written::path(from).starts_with(&folder));
    !is_branch && run::is_past_first_save(config, step)
}

/// The last part of an output folder, or all its parts where another folder ends the same.
fn distinct_name(output: &str, all: &[&str]) -> String {
    let name = files::name(&written::path(output));
    let is_shared = all.iter().any(|other| *other != output && written::path(other).ends_with(&name));
    if is_shared { output.replace(['/', '\\'], "_") } else { name }
}

/// A config for each training in a database. A branch replaces the config of the run that it left, so that run is
/// known only from its console copy, and is given the branch's config under its own folder.
fn stored_configs(database: &Path) -> Vec<Listed> {
    let stored = trackio::runs(database).unwrap_or_default();
    let folder_of = |config: &Json| config["output_dir"].text().map(written::path);
    let mut known: Vec<_> = stored.iter().filter_map(|listed| folder_of(&listed.config)).collect();
    let mut configs = Vec::new();
    for listed in stored {
        let config = &listed.config;
        if config["resume"].flag() == Some(true) {
            let project = config.at("trackio.project").text().unwrap_or("lerobot");
            let consoles =
                trackio_launches::console_folder(database.parent().unwrap_or(database), project, &listed.name);
            for launch in trackio_launches::launches(&consoles) {
                if !known.contains(&launch.output_dir) {
                    configs.push(Listed {
                        config: Arc::new(with_output_dir(config, &launch.output_dir)),
                        ..listed.clone()
                    });
                    known.push(launch.output_dir);
                }
            }
        }
        configs.push(listed);
    }
    configs
}

fn with_output_dir(config: &Json, folder: &Path) -> Json {
    let mut entries = config.entries().to_vec();
    for (_, value) in entries.iter_mut().filter(|(key, _)| key == "output_dir") {
        *value = Json::Text(folder.display().to_string());
    }
    Json::Object(entries)
}
