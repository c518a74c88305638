//! Where other programs keep their files, by their own environment variables, and where our own cache is.

use std::env;
use std::path::{Path, PathBuf};

use super::files;

#[derive(Clone, Debug)]
pub struct Places {
    pub hub_cache: PathBuf,
    pub lerobot: PathBuf,
    pub trackio: PathBuf,
    /// The folder of the scan store. Nothing for a user without a home.
    pub scans: Option<PathBuf>,
    /// Our own data folder, which holds the notes store.
    pub notes: PathBuf,
}

impl Places {
    pub fn from_environment() -> Self {
        let variable =
            |name| env::var(name).ok().filter(|value| !value.is_empty()).map(|value| files::typed_path(&value));
        let cache =
            || variable("XDG_CACHE_HOME").unwrap_or_else(|| dirs::home_dir().unwrap_or_default().join(".cache"));
        let usual = Self::under(&variable("HF_HOME").unwrap_or_else(|| cache().join("huggingface")));
        let own_cache = variable("XDG_CACHE_HOME").filter(|folder| folder.is_absolute()).or_else(dirs::cache_dir);
        Self {
            hub_cache: variable("HF_HUB_CACHE").unwrap_or(usual.hub_cache),
            lerobot: variable("HF_LEROBOT_HOME").unwrap_or(usual.lerobot),
            trackio: variable("TRACKIO_DIR").unwrap_or(usual.trackio),
            scans: own_cache.map(|folder| folder.join("trainscope")),
            notes: dirs::data_local_dir().unwrap_or_else(env::temp_dir).join("trainscope"),
        }
    }

    /// With everything inside one folder, the scan store too.
    pub fn under(hf_home: &Path) -> Self {
        Self {
            hub_cache: hf_home.join("hub"),
            lerobot: hf_home.join("lerobot"),
            trackio: hf_home.join("trackio"),
            scans: Some(hf_home.join("trainscope")),
            notes: hf_home.join("notes"),
        }
    }
}
