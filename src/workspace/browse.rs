//! Picking a path on a host: the hosts that the user's ssh knows, and what a folder holds.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Query, Workspace};
use crate::core::error::Result;
use crate::core::job::Job;
use crate::core::{files, ssh_config};

const MOST_LISTED: usize = 20_000;

/// The hosts of the ssh config in this folder, which is `~/.ssh`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SshHosts(pub PathBuf);

impl Query for SshHosts {
    type Answer = Vec<String>;

    fn answer(&self, _: &Workspace, _: &Job) -> Result<Vec<String>> {
        Ok(ssh_config::hosts(&self.0))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Listing(pub PathBuf);

#[derive(Serialize, Deserialize)]
pub struct FolderContents {
    /// In full.
    pub folder: PathBuf,
    pub parent: Option<PathBuf>,
    /// Folders first, and what is hidden last.
    pub entries: Vec<ListedEntry>,
    /// How many more there are.
    pub left_out: usize,
}

#[derive(Serialize, Deserialize)]
pub struct ListedEntry {
    pub name: String,
    pub path: PathBuf,
    pub is_folder: bool,
}

impl Query for Listing {
    type Answer = FolderContents;

    fn answer(&self, _: &Workspace, _: &Job) -> Result<FolderContents> {
        let folder = files::absolute(&self.0);
        let mut entries = Vec::new();
        for entry in files::list(&folder)? {
            if entry.path.to_str().is_some() {
                entries.push(ListedEntry { name: entry.name, path: entry.path, is_folder: entry.is_folder });
            }
        }
        entries.sort_by_cached_key(|entry| (entry.name.starts_with('.'), !entry.is_folder, entry.name.to_lowercase()));
        let left_out = entries.len().saturating_sub(MOST_LISTED);
        entries.truncate(MOST_LISTED);
        Ok(FolderContents { parent: folder.parent().map(PathBuf::from), folder, entries, left_out })
    }
}
