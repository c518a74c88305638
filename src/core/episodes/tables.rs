//! The lists of episodes and tasks: JSON Lines in v2.1, Parquet in v3.0.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::layout::{Clip, Episode, fill};
use crate::core::error::{At, Cause, Result};
use crate::core::files;
use crate::core::job::Job;
use crate::core::json::Json;
use crate::core::lines::Lines;
use crate::core::parquet::{Integer, Parquet, Text};

/// Calls `each` for every row; it gives nothing for a row that lacks what it needs. A file without rows is a fault.
pub fn json_rows(path: &Path, mut each: impl FnMut(&Json) -> Option<()>) -> Result<()> {
    let mut lines = Lines::new(files::decoded(files::open(path)?.0));
    let mut has_rows = false;
    while let Some((line, number)) = lines.next().at(path)? {
        if files::is_lfs_pointer(line) {
            return Err(Cause::LfsPointer.at(path));
        } else if !line.trim_ascii().is_empty() {
            let row = Json::parse(&String::from_utf8_lossy(line)).ok();
            row.and_then(|row| each(&row)).ok_or_else(|| Cause::BadRecord { line: number }.at(path))?;
            has_rows = true;
        }
    }
    if has_rows { Ok(()) } else { Err(Cause::Empty.at(path)) }
}

/// The tables that LeRobot loads from a folder, in its order: those one folder further down.
pub fn parquet_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let all = files::walk(folder, 2).filter(|entry| entry.depth() == 2);
    let found: Vec<_> = all
        .map(walkdir::DirEntry::into_path)
        .filter(|path| files::extension(path) == "parquet" && !files::name(path).starts_with('.'))
        .collect();
    if found.is_empty() { Err(Cause::NotFound.at(folder)) } else { Ok(found) }
}

/// A `._` file of macOS where LeRobot looks for tables.
pub fn side_file(root: &Path) -> Option<PathBuf> {
    let walk = |folder| files::walk(&root.join(folder), 2).filter(|entry| entry.depth() == 2);
    let mut all = ["data", "meta/episodes"].into_iter().flat_map(walk).map(walkdir::DirEntry::into_path);
    all.find(|path| files::extension(path) == "parquet" && files::name(path).starts_with("._"))
}

fn integers(path: &Path, name: &str, mut each: impl FnMut(usize, u64)) -> Result<()> {
    Parquet::open(path)?
        .column::<Integer>(&[name])
        .and_then(|column| column.for_each(|row, &value| each(row, value.max(0) as u64)))
        .at(path)
}

fn texts(path: &Path, names: &[&str], mut each: impl FnMut(usize, String)) -> Result<()> {
    let column = Parquet::open(path)?.column::<Text>(names);
    column
        .and_then(|column| column.for_each(|row, text| each(row, String::from_utf8_lossy(text.data()).into_owned())))
        .at(path)
}

pub fn episodes_v2(root: &Path, info: &Json, cameras: &[&str]) -> Result<Vec<Episode>> {
    let mut episodes = Vec::new();
    json_rows(&root.join("meta/episodes.jsonl"), |row| {
        let tasks = row["tasks"].items().iter().filter_map(Json::text).map(str::to_owned).collect();
        let index = row["episode_index"].count()?;
        let length = row["length"].count()?;
        episodes.push(Episode { index, length, tasks, ..Episode::default() });
        Some(())
    })?;
    episodes.sort_by_key(|episode| episode.index);
    let chunk_size = info["chunks_size"].count().unwrap_or(1000).max(1);
    let mut start = 0u64;
    for episode in &mut episodes {
        let numbers = [("episode_chunk", episode.index / chunk_size), ("episode_index", episode.index)];
        let end = start.saturating_add(episode.length);
        episode.rows = Some(start..end);
        start = end;
        episode.data_file = fill(&info["data_path"], "", numbers);
        for &camera in cameras {
            if let Some(file) = fill(&info["video_path"], camera, numbers) {
                episode.clips.push(Clip { camera: camera.to_owned(), file, start: 0.0, end: None });
            }
        }
    }
    Ok(episodes)
}

pub fn episodes_v3(root: &Path, info: &Json, cameras: &[&str]) -> Result<Vec<Episode>> {
    let mut episodes = Vec::new();
    for path in parquet_files(&root.join("meta/episodes"))? {
        let table = Parquet::open(&path)?;
        let mut rows = Vec::new();
        let indices = numbers(&table, "episode_index").at(&path)?;
        for (index, length) in indices.into_iter().zip(numbers(&table, "length").at(&path)?) {
            let index = index.unwrap_or_default() as u64;
            let length = length.unwrap_or_default() as u64;
            rows.push(Episode { index, length, ..Episode::default() });
        }
        texts(&path, &["tasks"], |row, task| {
            if let Some(episode) = rows.get_mut(row) {
                episode.tasks.push(task);
            }
        })?;
        // What an entry lacks of its places stays unset, and the audit tells of it.
        let pairs = |one: &str, other: &str| {
            let [one, other] = [one, other].map(|name| numbers(&table, name).unwrap_or_default());
            one.into_iter().zip(other).map(|(one, other)| one.zip(other))
        };
        let file_of = |pattern: &str, camera: &str, (chunk, file): (f64, f64)| {
            fill(&info[pattern], camera, [("chunk_index", chunk as u64), ("file_index", file as u64)])
        };
        for (episode, range) in rows.iter_mut().zip(pairs("dataset_from_index", "dataset_to_index")) {
            episode.rows = range.map(|(from, to)| from as u64..to as u64);
        }
        for (episode, place) in rows.iter_mut().zip(pairs("data/chunk_index", "data/file_index")) {
            episode.data_file = place.and_then(|place| file_of("data_path", "", place));
        }
        for &camera in cameras {
            let column = |name: &str| format!("videos/{camera}/{name}");
            let places = pairs(&column("chunk_index"), &column("file_index"));
            let times = pairs(&column("from_timestamp"), &column("to_timestamp"));
            for (episode, (place, time)) in rows.iter_mut().zip(places.zip(times)) {
                let file = place.and_then(|place| file_of("video_path", camera, place));
                if let (Some(file), Some((start, end))) = (file, time) {
                    episode.clips.push(Clip { camera: camera.to_owned(), file, start, end: Some(end) });
                }
            }
        }
        episodes.extend(rows);
    }
    if episodes.is_empty() { Err(Cause::Empty.at(root.join("meta/episodes"))) } else { Ok(episodes) }
}

fn numbers(table: &Parquet, name: &str) -> Result<Vec<Option<f64>>, Cause> {
    let mut all = Vec::new();
    table.numbers(name, &Job::default(), |_, values| all.push(values.first().copied()))?;
    Ok(all)
}

/// Each task's text, by its index.
pub fn tasks(root: &Path, is_v2: bool) -> Result<BTreeMap<u64, String>> {
    let mut tasks = BTreeMap::new();
    if is_v2 {
        json_rows(&root.join("meta/tasks.jsonl"), |row| {
            tasks.insert(row["task_index"].count()?, row["task"].text()?.to_owned());
            Some(())
        })?;
    } else {
        let path = root.join("meta/tasks.parquet");
        let mut indices = BTreeMap::new();
        integers(&path, "task_index", |row, index| {
            indices.insert(row, index);
        })?;
        texts(&path, &["task", "__index_level_0__"], |row, text| {
            if let Some(&index) = indices.get(&row) {
                tasks.insert(index, text);
            }
        })?;
    }
    Ok(tasks)
}

/// From the frames themselves, because an episode can change its task midway.
pub fn frames_by_task(root: &Path, job: &Job) -> Result<BTreeMap<u64, u64>> {
    let paths = parquet_files(&root.join("data"))?;
    let mut frames = BTreeMap::new();
    job.add_to_total(paths.len() as u64);
    for path in paths {
        job.check_cancelled()?;
        integers(&path, "task_index", |_, task| *frames.entry(task).or_default() += 1)?;
        job.advance(1);
    }
    Ok(frames)
}
