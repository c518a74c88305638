//! Where an episode's frames and videos lie, by the path patterns of `info.json`.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::core::json::Json;

#[derive(Default, serde::Serialize, serde::Deserialize)]
pub struct Episode {
    pub index: u64,
    pub length: u64,
    pub tasks: Vec<String>,
    /// Among the frames of the whole dataset, which the column `index` counts.
    pub rows: Option<Range<u64>>,
    /// From the dataset's root. In v3.0 it holds other episodes too.
    pub data_file: Option<PathBuf>,
    pub clips: Vec<Clip>,
}

/// What one camera saw of an episode.
#[derive(serde::Serialize, serde::Deserialize)]
pub struct Clip {
    pub camera: String,
    /// From the dataset's root.
    pub file: PathBuf,
    /// In seconds. A frame is at `start` plus its `timestamp`.
    pub start: f64,
    /// Nothing if the episode has the file to itself.
    pub end: Option<f64>,
}

impl Episode {
    pub fn clip(&self, camera: &str) -> Option<&Clip> {
        self.clips.iter().find(|clip| clip.camera == camera)
    }
}

/// Fills in a pattern such as `videos/{video_key}/chunk-{chunk_index:03d}`. Nothing if it names another value.
pub fn fill(pattern: &Json, camera: &str, numbers: [(&str, u64); 2]) -> Option<PathBuf> {
    static FIELD: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"\{(\w+)(?::0?([0-9]{0,2})d?)?\}").ok());
    let mut is_filled = true;
    let path = FIELD.as_ref()?.replace_all(pattern.text()?, |field: &Captures<'_>| {
        let width = field.get(2).and_then(|width| width.as_str().parse().ok()).unwrap_or(0);
        match numbers.iter().find(|(name, _)| *name == &field[1]) {
            Some((_, number)) => format!("{number:0width$}"),
            None => {
                is_filled &= &field[1] == "video_key";
                camera.to_owned()
            }
        }
    });
    is_filled.then(|| PathBuf::from(&*path))
}

/// Rising numbers as `0-4, 7, 9-11`.
pub fn ranges(indices: impl IntoIterator<Item = u64>) -> String {
    let indices: Vec<_> = indices.into_iter().collect();
    let spell = |run: &[u64]| if let [first, .., last] = run { format!("{first}-{last}") } else { run[0].to_string() };
    indices.chunk_by(|a, b| a.checked_add(1) == Some(*b)).map(spell).collect::<Vec<_>>().join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_is_filled_as_python_fills_it() {
        let filled = |pattern: &str| fill(&Json::Text(pattern.into()), "top", [("chunk", 7), ("file", 1234)]);
        assert_eq!(filled("{video_key}/{chunk:03d}/{file:03d}-{chunk}.mp4"), Some("top/007/1234-7.mp4".into()));
        assert_eq!(filled("{episode:06d}.mp4"), None);
    }
}
