//! The lists of episodes and tasks: JSON Lines in v2.1, Parquet in v3.0.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::Episode;
use crate::core::error::{At, Cause, Result};
use crate::core::files;
use crate::core::job::Job;
use crate::core::json::Json;
use crate::core::lines::Lines;
use crate::core::parquet::{Integer, Parquet, Text};

/// Calls `each` for every row; it gives nothing for a row that lacks what it needs.
pub fn json_rows(path: &Path, mut each: impl FnMut(&Json) -> Option<()>) -> Result<()> {
    let mut lines = Lines::new(files::decoded(files::open(path)?.0));
    while let Some((line, number)) = lines.next().at(path)? {
        if files::is_lfs_pointer(line) {
            return Err(Cause::LfsPointer.at(path));
        } else if !line.trim_ascii().is_empty() {
            let row = Json::parse(&String::from_utf8_lossy(line)).ok();
            row.and_then(|row| each(&row)).ok_or_else(|| Cause::BadRecord { line: number }.at(path))?;
        }
    }
    Ok(())
}

fn parquet_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let all = walkdir::WalkDir::new(folder).max_depth(3).follow_links(true).sort_by_file_name().into_iter().flatten();
    let found: Vec<_> = all
        .map(walkdir::DirEntry::into_path)
        .filter(|path| files::extension(path) == "parquet" && !files::name(path).starts_with('.'))
        .collect();
    if found.is_empty() { Err(Cause::NotFound.at(folder)) } else { Ok(found) }
}

/// A `._` file of macOS where LeRobot looks for tables.
pub fn side_file(root: &Path) -> Option<PathBuf> {
    let walk = |folder| walkdir::WalkDir::new(root.join(folder)).min_depth(2).max_depth(2).into_iter().flatten();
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

pub fn episodes(root: &Path, is_v2: bool) -> Result<Vec<Episode>> {
    let mut episodes = Vec::new();
    if is_v2 {
        json_rows(&root.join("meta/episodes.jsonl"), |row| {
            let tasks = row["tasks"].items().iter().filter_map(Json::text).map(str::to_owned).collect();
            episodes.push(Episode { index: row["episode_index"].count()?, length: row["length"].count()?, tasks });
            Some(())
        })?;
        return Ok(episodes);
    }
    for path in parquet_files(&root.join("meta/episodes"))? {
        let mut rows = BTreeMap::<_, Episode>::new();
        integers(&path, "episode_index", |row, index| rows.entry(row).or_default().index = index)?;
        integers(&path, "length", |row, length| rows.entry(row).or_default().length = length)?;
        texts(&path, &["tasks"], |row, task| rows.entry(row).or_default().tasks.push(task))?;
        episodes.extend(rows.into_values());
    }
    Ok(episodes)
}

/// Each task's text, by its index.
pub fn tasks(root: &Path, is_v2: bool) -> Result<BTreeMap<u64, String>> {
    let mut tasks = BTreeMap::new();
    if is_v2 {
        let row = |row: &Json| Some((row["task_index"].count()?, row["task"].text()?.to_owned()));
        json_rows(&root.join("meta/tasks.jsonl"), |json| row(json).map(|task| tasks.extend([task])))?;
    } else {
        let (path, mut indices) = (root.join("meta/tasks.parquet"), BTreeMap::new());
        integers(&path, "task_index", |row, index| indices.extend([(row, index)]))?;
        texts(&path, &["task", "__index_level_0__"], |row, text| {
            tasks.extend(indices.get(&row).map(|&index| (index, text)))
        })?;
    }
    Ok(tasks)
}

/// From the frames themselves, because an episode can change its task midway.
pub fn frames_by_task(root: &Path, job: &Job) -> Result<BTreeMap<u64, u64>> {
    let (paths, mut frames) = (parquet_files(&root.join("data"))?, BTreeMap::new());
    job.expect(paths.len() as u64);
    for path in paths {
        job.proceed()?;
        integers(&path, "task_index", |_, task| *frames.entry(task).or_default() += 1)?;
        job.advance(1);
    }
    Ok(frames)
}

pub fn frames_in_footers(root: &Path) -> Result<u64> {
    let paths = parquet_files(&root.join("data"))?;
    paths.iter().try_fold(0u64, |frames, path| Ok(frames.saturating_add(Parquet::open(path)?.rows())))
}
