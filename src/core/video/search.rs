//! Where people who use LeRobot have an ffmpeg. Never near a run or a dataset, whose files are only data.

use std::env;
use std::path::{Path, PathBuf};

use crate::core::files::{self, Look};

const PROGRAM: &str = if cfg!(windows) { "ffmpeg.exe" } else { "ffmpeg" };
/// Below the home folder, each with one environment in each folder.
const ENVIRONMENT_FOLDERS: [&str; 8] = [
    "miniforge3/envs",
    "miniconda3/envs",
    "anaconda3/envs",
    "mambaforge/envs",
    "micromamba/envs",
    ".conda/envs",
    ".virtualenvs",
    ".venvs",
];
const ENVIRONMENTS: [&str; 4] = ["lerobot/.venv", "lerobot/venv", ".venv", "venv"];

/// The likeliest first.
pub fn programs(chosen: Option<&Path>) -> Vec<PathBuf> {
    let mut folders: Vec<PathBuf> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
    // A relative entry would run a file of whatever folder we were started in.
    folders.retain(|folder| folder.is_absolute());
    let mut environments = Vec::new();
    for variable in ["CONDA_PREFIX", "VIRTUAL_ENV"] {
        environments.extend(env::var_os(variable).map(PathBuf::from));
    }
    for folder in &folders {
        if folder.join("lerobot-train").with_extension(env::consts::EXE_EXTENSION).is_a_file() {
            environments.extend(folder.parent().map(Path::to_owned));
        }
    }
    if let Some(home) = dirs::home_dir() {
        environments.extend(environments_in(&home));
    }
    if cfg!(target_os = "macos") {
        // A program that the Finder starts does not have Homebrew on its path.
        folders.extend(["/opt/homebrew/bin", "/usr/local/bin"].map(PathBuf::from));
    }
    existing(chosen, &folders, &environments)
}

fn existing(chosen: Option<&Path>, folders: &[PathBuf], environments: &[PathBuf]) -> Vec<PathBuf> {
    let mut candidates: Vec<PathBuf> = chosen.map(files::absolute).into_iter().collect();
    candidates.extend(folders.iter().map(|folder| folder.join(PROGRAM)));
    for environment in environments.iter().filter(|environment| environment.is_absolute()) {
        candidates.extend(inside(environment));
    }
    let mut found = Vec::new();
    for candidate in candidates {
        if candidate.is_a_file() && !found.contains(&candidate) {
            found.push(candidate);
        }
    }
    found
}

fn environments_in(home: &Path) -> Vec<PathBuf> {
    let mut environments = Vec::from(ENVIRONMENTS.map(|name| home.join(name)));
    for folder in ENVIRONMENT_FOLDERS {
        environments.extend(entries(&home.join(folder), ""));
    }
    if let Ok(list) = files::read(&home.join(".conda/environments.txt"), files::MB) {
        environments.extend(files::text(&list).lines().map(PathBuf::from));
    }
    let trainers = ["bin/lerobot-train", "Scripts/lerobot-train.exe"];
    environments.sort_by_key(|environment| !trainers.iter().any(|trainer| environment.join(trainer).is_a_file()));
    environments
}

/// Conda's own ffmpeg, and the one that the package `imageio-ffmpeg` brings.
fn inside(environment: &Path) -> Vec<PathBuf> {
    let mut programs = vec![environment.join("bin").join(PROGRAM), environment.join("Library/bin").join(PROGRAM)];
    let mut libraries = entries(&environment.join("lib"), "python3");
    libraries.push(environment.join("Lib"));
    for library in libraries {
        programs.extend(entries(&library.join("site-packages/imageio_ffmpeg/binaries"), "ffmpeg"));
    }
    programs
}

fn entries(folder: &Path, prefix: &str) -> Vec<PathBuf> {
    let all = files::list(folder).unwrap_or_default();
    all.into_iter().filter(|entry| entry.name.starts_with(prefix)).map(|entry| entry.path).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_chosen_one_comes_first_then_the_path_then_lerobots_environment() {
        let home = tempfile::tempdir().unwrap();
        let touch = |name: &str| {
            let path = home.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(&path, "").unwrap();
            path
        };
        touch("miniforge3/envs/robot/bin/lerobot-train");
        let expected = [
            touch("mine/ffmpeg-7"),
            touch(&format!("tools/{PROGRAM}")),
            touch(&format!("miniforge3/envs/robot/bin/{PROGRAM}")),
            touch(".venv/lib/python3.12/site-packages/imageio_ffmpeg/binaries/ffmpeg-linux-x86_64-v7.0.2"),
        ];
        let folders = [home.path().join("empty"), home.path().join("tools")];
        assert_eq!(existing(Some(&expected[0]), &folders, &environments_in(home.path())), expected);
    }
}
