//! Finding a run's metrics unasked: in it, beside it, and in the Trackio folder.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::dataset::working_folder;
use super::logs::Logs;
use super::renamed::Renamed;
use crate::core::files;
use crate::core::files::{Look, Stamp};
use crate::core::metrics::trackio_launches::{self, Launch, Owner};
use crate::core::metrics::{Kind, Located};
use crate::core::names::TRAINER_STATE;
use crate::core::places::Places;
use crate::core::run::{Layout, Run};
use crate::core::written;

fn files_under(folder: &Path, depth: usize) -> Vec<PathBuf> {
    let entries = files::walk(folder, depth).filter(|entry| !entry.file_type().is_dir());
    entries.map(walkdir::DirEntry::into_path).collect()
}

/// A file that the user named, of whatever kind.
pub fn named(path: &Path) -> Located {
    Located::new(Kind::of(path).unwrap_or(Kind::Console), path.to_owned())
}

pub fn find(run: &Run, attached: &[PathBuf], places: &Places, logs: &mut Logs) -> Vec<Located> {
    let mut sources: Vec<_> = attached.iter().map(|path| named(path)).collect();
    sources.extend(
        run.found_through.iter().filter(|path| **path == run.path && Kind::of(path).is_some()).map(|path| named(path)),
    );
    sources.extend(in_trackio(run, places));
    for path in files_under(&run.path.join("wandb"), 3) {
        let kind = match Kind::of(&path) {
            Some(kind) => kind,
            None if path.ends_with("files/output.log") => Kind::Console,
            None => continue,
        };
        sources.push(Located { chain: "wandb".into(), ..Located::new(kind, path) });
    }
    sources.extend(event_files(run));
    if run.layout == Layout::Trainer {
        let folders = run.checkpoints.iter().map(|saved| &saved.path).chain([&run.path]);
        if let Some(newest) = folders.rev().map(|folder| folder.join(TRAINER_STATE)).find(|path| path.is_a_file()) {
            sources.push(named(&newest));
        }
    }
    sources.extend(console_logs(run, logs));
    let streams: Vec<_> = sources.iter().filter_map(|source| error_stream(source, logs)).collect();
    sources.extend(streams);
    let mut seen = BTreeSet::new();
    sources.retain(|source| seen.insert(files::real(&source.path)));
    sources
}

/// Slurm writes a job's tracebacks into `NAME.err`, beside `NAME.out`. They are of the job's last run.
fn error_stream(source: &Located, logs: &mut Logs) -> Option<Located> {
    let path = source.error_stream()?;
    let last_run = logs.of(&source.path)?.output_dirs.last();
    let is_last = source.run.is_none() || source.run.as_ref() == last_run;
    (is_last && Stamp::of(&path)?.size > 0).then(|| Located::new(Kind::Console, path))
}

fn event_files(run: &Run) -> Vec<Located> {
    let candidates = match run.layout {
        Layout::Trainer | Layout::Events => files_under(&run.path, 4),
        Layout::Model => files_under(&run.path.join("runs"), 3),
        _ => return Vec::new(),
    };
    let paths: Vec<_> =
        candidates.into_iter().filter(|path| *path != run.path && Kind::of(path) == Some(Kind::Events)).collect();
    let folder = |path: &Path| {
        let inner = path.parent()?.strip_prefix(&run.path).ok()?;
        // A Trainer gives each launch a folder `runs/<date>_<host>`.
        if run.layout.is_transformers() && inner.parent() == Some(Path::new("runs")) {
            return Some(String::new());
        }
        Some(inner.iter().map(|part| part.to_string_lossy() + "/").collect::<String>())
    };
    let is_spread = paths.iter().any(|path| folder(path) != folder(&paths[0]));
    paths
        .iter()
        .map(|path| Located { prefix: folder(path).filter(|_| is_spread).unwrap_or_default(), ..named(path) })
        .collect()
}

fn console_logs(run: &Run, logs: &mut Logs) -> Vec<Located> {
    let config = run.newest_config();
    let console = |path: PathBuf, run: Option<String>| Located { run, ..Located::new(Kind::Console, path) };
    let own_folder = |folders: &[String]| {
        let is_own = |folder: &&String| {
            let folder = written::path(folder);
            folder.file_name().is_some()
                && (run.path.ends_with(&folder)
                    || config["output_dir"].text().map(written::path).as_ref() == Some(&folder))
        };
        folders.iter().find(is_own).cloned()
    };
    let mut found = Vec::new();
    for path in run.found_through.iter().filter(|path| Kind::of(path).is_none() && files::extension(path) != "db") {
        found.push(console(path.clone(), logs.of(path).and_then(|log| own_folder(&log.output_dirs))));
    }
    for (path, log) in [run.path.clone(), run.path.join("logs")].iter().flat_map(|folder| logs.in_folder(folder)) {
        found.push(console(path, own_folder(&log.output_dirs)));
    }
    // Up to the working folder, or as far as the default `outputs/train/<date>/<run>` reaches.
    let top = working_folder(run, config);
    let around = run
        .path
        .ancestors()
        .skip(1)
        .take(if top.is_some() { usize::MAX } else { 4 })
        .take_while(|folder| top.as_ref().is_none_or(|top| folder.starts_with(top)));
    let renamed = Renamed::of(run);
    for (path, log) in
        around.flat_map(|folder| [folder.to_owned(), folder.join("logs")]).flat_map(|folder| logs.in_folder(&folder))
    {
        if let Some(folder) = own_folder(&log.output_dirs) {
            let is_by_old_name = !run.path.ends_with(written::path(&folder));
            let until = renamed.as_ref().filter(|_| is_by_old_name).map(|renamed| renamed.last_save_in(&path));
            found.push(Located { until, ..console(path, Some(folder)) });
        }
    }
    found
}

/// Trackio's own folder, and one that a project keeps in its working folder.
pub fn trackio_folders(places: &Places, working: impl IntoIterator<Item = PathBuf>) -> Vec<PathBuf> {
    [places.trackio.clone()].into_iter().chain(working.into_iter().map(|folder| folder.join("trackio"))).collect()
}

fn in_trackio(run: &Run, places: &Places) -> Vec<Located> {
    let section = &run.newest_config()["trackio"];
    let Some(name) = section["run_name"].text() else { return Vec::new() };
    let project = section["project"].text().unwrap_or("lerobot");
    let config = run.newest_config();
    let resumed_from = config["checkpoint_path"].text().or(config.at("policy.pretrained_path").text());
    let until = Renamed::of(run).map(|renamed| renamed.last_save);
    let located = |kind, path| Located {
        until: until.filter(|_| kind != Kind::Console),
        chain: "trackio".into(),
        run: (kind != Kind::Console).then(|| name.to_owned()),
        ..Located::new(kind, path)
    };
    let opened = run
        .found_through
        .iter()
        .filter(|path| files::extension(path) == "db")
        .filter_map(|path| path.parent().map(Path::to_owned));
    let mut sources = Vec::new();
    for folder in trackio_folders(places, working_folder(run, run.newest_config())).into_iter().chain(opened) {
        let owner = Owner {
            output_dir: config["output_dir"].text().map(str::to_owned),
            resumed_from: resumed_from.map(str::to_owned),
            consoles: trackio_launches::console_folder(&folder, project, name),
        };
        let database = folder.join(trackio_launches::plain_name(project)).with_extension("db");
        if database.is_a_file() {
            sources.push(Located { owner: owner.clone(), ..located(Kind::Trackio, database) });
        }
        let inbox = files_under(&folder.join("inbox"), 2).into_iter().filter(|path| files::extension(path) == "jsonl");
        sources.extend(inbox.map(|path| located(Kind::TrackioInbox, path)));
        sources.extend(own_console_copies(&owner, until).into_iter().map(|path| located(Kind::Console, path)));
    }
    sources
}

/// Trainings that share a name in Trackio share the folder of their console copies.
fn own_console_copies(owner: &Owner, until: Option<u64>) -> Vec<PathBuf> {
    let mut copies = trackio_launches::console_copies(&owner.consoles);
    let launches = trackio_launches::launches(&owner.consoles);
    if let Some(own) = owner.folder_among(&launches) {
        let is_late = |launch: &Launch| until.is_some_and(|until| launch.began > until as f64);
        for foreign in launches.iter().filter(|launch| launch.output_dir != own || is_late(launch)) {
            copies.retain(|copy| trackio_launches::stem(copy) != foreign.stem);
        }
    }
    copies
}
