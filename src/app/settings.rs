//! What is remembered between starts, in `settings.json`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::JoinHandle;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::core::error::{Cause, Error, Result};
use crate::core::save::{self, Existing};
use crate::core::{files, json, location};
use crate::workspace::verdicts::Pointers;

const VERSION: u64 = 1;
const MOST_RECENT: usize = 8;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// Unset, it follows the system; so does the theme.
    pub language: Option<String>,
    pub theme: Option<Theme>,
    pub zoom: Option<f32>,
    /// Alerts make no desktop notification.
    pub mute_desktop: bool,
    pub page: Option<String>,
    #[serde(serialize_with = "serialize_utf8_paths")]
    pub recent: Vec<PathBuf>,
    #[serde(serialize_with = "serialize_utf8_paths")]
    pub run_folders: Vec<PathBuf>,
    pub selected_run: Option<String>,
    #[serde(serialize_with = "serialize_utf8_paths")]
    pub vocabularies: Vec<PathBuf>,
    /// The split pattern that the user picked, by vocabulary.
    pub patterns: BTreeMap<String, String>,
    pub dataset: Option<String>,
    /// The corpora on which vocabularies are compared, if there are several.
    #[serde(serialize_with = "serialize_utf8_paths", skip_serializing_if = "Vec::is_empty")]
    pub compared_corpora: Vec<PathBuf>,
    /// The program that is tried first for videos.
    pub ffmpeg: Option<String>,
    /// The episodes that the user ticked, by dataset.
    pub left_out_episodes: BTreeMap<String, BTreeSet<u64>>,
    /// A target and a golden dump, or comparison results.
    #[serde(serialize_with = "serialize_utf8_paths")]
    pub dumps: Vec<PathBuf>,
    pub excluded_calls: Vec<String>,
    /// Where the user said a run's dataset is, by run.
    pub run_datasets: BTreeMap<String, String>,
    /// The same for its tokenizer.
    pub run_tokenizers: BTreeMap<String, String>,
    /// The logs that the user attached, by run.
    pub run_logs: BTreeMap<String, Vec<String>>,
    /// The interpreter that the user chose for replays.
    pub python: Option<String>,
    /// The same on other machines, by host.
    pub host_pythons: BTreeMap<String, String>,
    /// Where the user said that Trainscope is, by host.
    pub host_programs: BTreeMap<String, String>,
    /// The episodes to replay, as typed, by run.
    pub replay_episodes: BTreeMap<String, String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Theme {
    Dark,
    Light,
}

/// JSON cannot hold a path that is not UTF-8; such a path works, but is not remembered.
fn serialize_utf8_paths<S: serde::Serializer>(paths: &[PathBuf], out: S) -> Result<S::Ok, S::Error> {
    out.collect_seq(paths.iter().filter_map(|path| path.to_str()))
}

pub fn settings_key(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

impl Settings {
    /// Where the user said that a run's other files are.
    pub fn pointers(&self, run: &Path) -> Pointers {
        let key = settings_key(run);
        Pointers {
            dataset: self.run_datasets.get(&key).map(PathBuf::from),
            tokenizer: self.run_tokenizers.get(&key).map(PathBuf::from),
            logs: self.run_logs.get(&key).into_iter().flatten().map(PathBuf::from).collect(),
        }
    }

    /// The interpreter that the user chose on the machine of `run`.
    pub fn python_for(&self, run: &Path) -> Option<PathBuf> {
        match location::host_of(run) {
            Some(host) => self.host_pythons.get(host).map(PathBuf::from),
            None => self.python.as_ref().map(PathBuf::from),
        }
    }

    pub fn use_python(&mut self, python: &Path) {
        match location::host_of(python) {
            Some(host) => {
                self.host_pythons.insert(host.to_owned(), settings_key(python));
            }
            None => self.python = Some(settings_key(python)),
        }
    }

    pub fn note_recent(&mut self, path: &Path) {
        self.recent.retain(|known| known != path);
        self.recent.insert(0, path.to_owned());
        self.recent.truncate(MOST_RECENT);
    }

    fn fields(&self) -> Map<String, Value> {
        serde_json::to_value(self).and_then(serde_json::from_value).unwrap_or_default()
    }
}

/// Writes changed settings from its own thread.
pub struct SettingsFile {
    saved: Settings,
    changes: Option<Sender<Map<String, Value>>>,
    writer: Option<JoinHandle<()>>,
    pub faults: Receiver<Error>,
}

impl SettingsFile {
    pub fn open(folder: &Path) -> (Self, Settings) {
        let path = folder.join("settings.json");
        let (changes, to_write) = channel::<Map<String, Value>>();
        let (report, faults) = channel();
        let stored = read(&path);
        // A field that makes no sense costs that field alone.
        let fits = |(key, value): &(String, Value)| {
            Settings::deserialize(Value::from_iter([(key.clone(), value.clone())])).is_ok()
        };
        let usable: Map<_, _> =
            stored.iter().flatten().map(|(key, value)| (key.clone(), value.clone())).filter(fits).collect();
        if stored.is_none_or(|stored| stored.len() != usable.len()) && path.is_file() {
            let backup = folder.join("settings.damaged.json");
            std::fs::copy(&path, &backup).ok();
            report.send(Cause::SettingsDamaged { backup }.at(&path)).ok();
        }
        let settings = Settings::deserialize(Value::Object(usable.clone())).unwrap_or_default();
        let mut mended = Some(settings.fields());
        let writer = std::thread::spawn(move || {
            // Only changed fields are laid over the file, which keeps another window's and a later version's.
            while let Ok(first) = to_write.recv() {
                let mut fields = read(&path).unwrap_or_default();
                fields.retain(|key, value| fits(&(key.clone(), value.clone())));
                for (key, value) in mended.take().into_iter().flatten() {
                    fields.entry(key).or_insert(value);
                }
                fields.entry("version").or_insert(VERSION.into());
                fields.extend([first].into_iter().chain(to_write.try_iter()).flatten());
                if let Err(error) =
                    save::write(&path, format!("{:#}\n", Value::Object(fields)).as_bytes(), Existing::Replace)
                {
                    report.send(error).ok();
                }
            }
        });
        (Self { saved: settings.clone(), changes: Some(changes), writer: Some(writer), faults }, settings)
    }

    pub fn keep(&mut self, settings: &Settings) {
        if *settings != self.saved {
            let before = std::mem::replace(&mut self.saved, settings.clone()).fields();
            let changed = settings.fields().into_iter().filter(|(key, value)| before.get(key) != Some(value)).collect();
            self.changes.as_ref().map(|changes| changes.send(changed));
        }
    }
}

impl Drop for SettingsFile {
    fn drop(&mut self) {
        self.changes = None;
        self.writer.take().map(JoinHandle::join);
    }
}

fn read(path: &Path) -> Option<Map<String, Value>> {
    serde_json::from_str(&files::text(&files::read(path, json::SIZE_LIMIT).ok()?)).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_windows_keep_each_others_changes() {
        let folder = tempfile::tempdir().unwrap();
        let (mut first, mut one) = SettingsFile::open(folder.path());
        let (mut second, mut other) = SettingsFile::open(folder.path());
        one.theme = Some(Theme::Light);
        first.keep(&one);
        drop(first);
        other.language = Some("zh-CN".into());
        second.keep(&other);
        drop(second);
        let both = SettingsFile::open(folder.path()).1;
        assert_eq!((both.theme, both.language.as_deref()), (Some(Theme::Light), Some("zh-CN")));
        assert_eq!(read(&folder.path().join("settings.json")).unwrap()["version"], 1);
    }

    #[test]
    fn a_damaged_field_costs_itself_and_the_file_is_kept() {
        let folder = tempfile::tempdir().unwrap();
        let stored = r#"{"version": 1, "theme": 7, "recent": ["/runs"]}"#;
        std::fs::write(folder.path().join("settings.json"), stored).unwrap();
        let (store, settings) = SettingsFile::open(folder.path());
        assert_eq!((settings.theme, settings.recent), (None, vec![PathBuf::from("/runs")]));
        assert!(matches!(store.faults.try_recv().unwrap().cause, Cause::SettingsDamaged { .. }));
        assert_eq!(std::fs::read_to_string(folder.path().join("settings.damaged.json")).unwrap(), stored);
    }
}
