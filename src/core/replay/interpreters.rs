//! Python interpreters that are likely to have LeRobot. None is run to find that out.

use std::env;
use std::path::{Path, PathBuf};

use crate::core::error::{Cause, Result};
use crate::core::files::{self, Look};

const COMMANDS: &str = if cfg!(windows) { "Scripts" } else { "bin" };
/// Within the home folder, those that hold environments.
const SHELVES: [&str; 13] = [
    "miniforge3/envs",
    "miniconda3/envs",
    "anaconda3/envs",
    "mambaforge/envs",
    "micromamba/envs",
    ".conda/envs",
    ".virtualenvs",
    ".pyenv/versions",
    ".local/share/uv/tools",
    "opt/anaconda3/envs",
    "AppData/Local/miniforge3/envs",
    "AppData/Local/miniconda3/envs",
    "AppData/Roaming/uv/tools",
];

/// The user's own: the active environment first, then those on the path, then those of conda and its like.
pub fn installed() -> Vec<PathBuf> {
    let mut environments = Vec::new();
    for name in ["VIRTUAL_ENV", "CONDA_PREFIX"] {
        environments.extend(env::var_os(name).map(PathBuf::from));
    }
    for folder in search_path() {
        environments.extend(folder.parent().map(Path::to_owned));
    }
    if let Some(home) = dirs::home_dir() {
        for shelf in SHELVES {
            environments.extend(files::list(&home.join(shelf)).unwrap_or_default().into_iter().map(|entry| entry.path));
        }
        // Conda lists its environments here, wherever Homebrew or an installer has put them.
        if let Ok(list) = files::read(&home.join(".conda/environments.txt"), files::MB) {
            environments.extend(files::text(&list).lines().map(PathBuf::from));
        }
    }
    with_lerobot(&environments)
}

/// Those in the folders around a run. They may have come with it, so only the user may pick one.
pub fn near(run: &Path) -> Vec<PathBuf> {
    let mut environments = Vec::new();
    for folder in run.ancestors().skip(1) {
        environments.extend([".venv", "venv", "env"].map(|name| folder.join(name)));
    }
    with_lerobot(&environments)
}

/// The interpreter that the user named by its file, its environment's folder or its command; else the likeliest.
/// A link is not followed, because it is what tells Python its environment.
pub fn choose(named: Option<&Path>) -> Result<PathBuf> {
    let Some(named) = named else {
        return installed().into_iter().next().ok_or_else(|| Cause::NoPython.into());
    };
    if named.components().count() == 1 {
        let command = named.with_added_extension(env::consts::EXE_EXTENSION);
        if let Some(found) = search_path().iter().map(|folder| folder.join(&command)).find(|file| file.is_a_file()) {
            return Ok(found);
        }
    }
    let path = std::path::absolute(named).unwrap_or_else(|_| named.to_owned());
    if path.is_a_file() { Ok(path) } else { python_in(&path).ok_or_else(|| Cause::NoPython.at(named)) }
}

fn search_path() -> Vec<PathBuf> {
    env::split_paths(&env::var_os("PATH").unwrap_or_default()).filter(|folder| folder.is_absolute()).collect()
}

fn with_lerobot(environments: &[PathBuf]) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for environment in environments.iter().filter(|environment| environment.is_absolute()) {
        let trainer = environment.join(COMMANDS).join("lerobot-train").with_extension(env::consts::EXE_EXTENSION);
        if trainer.is_a_file()
            && let Some(python) = python_in(environment)
            && !found.contains(&python)
        {
            found.push(python);
        }
    }
    found
}

fn python_in(environment: &Path) -> Option<PathBuf> {
    let places = ["bin/python", "bin/python3", "Scripts/python.exe", "python.exe"];
    places.into_iter().map(|place| environment.join(place)).find(|file| file.is_a_file())
}
