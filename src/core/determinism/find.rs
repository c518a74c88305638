//! The files of a dump or of comparison results, by step and rank.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crate::core::error::{At, Cause, Error, Result};
use crate::core::files;
use crate::core::files::Look;

const DUMP: &str = "dump.json";

pub type ByStepAndRank<T> = BTreeMap<(u64, u64), T>;

struct Dump {
    files: ByStepAndRank<PathBuf>,
    /// Whether the path named one step, and one rank.
    is_narrowed: [bool; 2],
}

fn number_after(word: &str, path: &Path) -> Option<u64> {
    files::name(path).to_lowercase().strip_prefix(word)?.parse().ok()
}

fn numbered(folder: &Path, word: &str) -> Vec<(u64, PathBuf)> {
    let all = files::list(folder).unwrap_or_default().into_iter().filter(|entry| entry.is_folder);
    let mut found: Vec<_> = all.filter_map(|entry| Some((number_after(word, &entry.path)?, entry.path))).collect();
    found.sort();
    found
}

/// Without a process group the folder is `proc<pid>`, or in old dumps `rank` alone.
fn ranks_in(step: &Path) -> Vec<(u64, PathBuf)> {
    let ranks = numbered(step, "rank");
    if !ranks.is_empty() {
        return ranks;
    }
    let mut folders: Vec<_> = numbered(step, "proc").into_iter().map(|(_, path)| path).collect();
    folders.push(step.join("rank"));
    folders.retain(|folder| folder.join(DUMP).is_there());
    (0..).zip(folders).collect()
}

fn dump_at(path: &Path) -> Result<Dump> {
    let is_file = !files::is_folder(path).at(path)?;
    let path = &files::absolute(path);
    refuse_database(path)?;
    let folder = if is_file { path.parent().unwrap_or(path) } else { path };
    let in_step = |step: u64, ranks: Vec<(u64, PathBuf)>| {
        ranks.into_iter().map(move |(rank, folder)| ((step, rank), folder.join(DUMP)))
    };
    let is_beside = ["stack.json", "construct.json"].iter().any(|name| path.ends_with(name));
    let (files, is_narrowed): (ByStepAndRank<_>, _) = if (is_file && files::extension(path) == "json")
        || (!is_file && folder.join(DUMP).is_there())
    {
        let place = (
            folder.parent().and_then(|step| number_after("step", step)).unwrap_or(0),
            number_after("rank", folder).unwrap_or(0),
        );
        ([(place, if is_file && !is_beside { path.clone() } else { folder.join(DUMP) })].into(), [true, true])
    } else if let ranks @ [_, ..] = ranks_in(path).as_slice() {
        (in_step(number_after("step", path).unwrap_or(0), ranks.to_vec()).collect(), [true, false])
    } else {
        (
            numbered(path, "step").into_iter().flat_map(|(step, folder)| in_step(step, ranks_in(&folder))).collect(),
            [false, false],
        )
    };
    if files.is_empty() { Err(Cause::NotADump.at(path)) } else { Ok(Dump { files, is_narrowed }) }
}

fn refuse_database(path: &Path) -> Result<()> {
    if files::name(path).to_lowercase().ends_with(".vis.db") { Err(Cause::VisDatabase.at(path)) } else { Ok(()) }
}

pub fn is_dump(path: &Path) -> bool {
    (path.is_a_folder() || path.ends_with(DUMP))
        && dump_at(path).is_ok_and(|dump| dump.files.values().any(|file| file.is_there()))
}

/// The two dumps in a folder that holds them under their usual names.
pub fn pair_in(folder: &Path) -> Option<[PathBuf; 2]> {
    let pairs = [["target", "golden"], ["npu", "bench"]].map(|names| names.map(|name| folder.join(name)));
    pairs.into_iter().find(|pair| pair.iter().all(|side| is_dump(side)))
}

/// Each place with the file of either side. What one side lacks is a problem.
pub fn pairs(paths: &[PathBuf; 2], problems: &mut Vec<Error>) -> Result<ByStepAndRank<[Option<PathBuf>; 2]>> {
    let dumps = [dump_at(&paths[0])?, dump_at(&paths[1])?];
    let mut pairs = ByStepAndRank::<[_; 2]>::new();
    for (side, dump) in dumps.iter().enumerate() {
        for (&(step, rank), file) in &dump.files {
            // Two steps that were both named are compared whatever their numbers; one that is named selects its like.
            let settled = |axis: usize, own: u64| {
                let named = dumps.iter().find(|dump| dump.is_narrowed[axis]).and_then(|dump| dump.files.keys().next());
                named.map_or(Some(own), |&(step, rank)| {
                    Some([step, rank][axis]).filter(|&named| named == own || dump.is_narrowed[axis])
                })
            };
            if let Some(place) = settled(0, step).zip(settled(1, rank)) {
                pairs.entry(place).or_default()[side] = Some(file.clone());
            }
        }
    }
    for (side, path) in paths.iter().enumerate() {
        let steps: BTreeSet<_> =
            pairs.iter().filter(|(_, files)| files[side].is_some()).map(|((step, _), _)| step).collect();
        let mut parts = Vec::new();
        for ((step, rank), _) in pairs.iter().filter(|(_, files)| files[side].is_none()) {
            parts.push(if steps.contains(step) { format!("step{step}/rank{rank}") } else { format!("step{step}") });
        }
        parts.dedup();
        problems.extend(parts.into_iter().map(|part| Cause::DumpLacks { part }.at(path)));
    }
    Ok(pairs)
}

fn is_result_file(path: &Path) -> bool {
    files::name(path).to_lowercase().starts_with("compare_result")
        && ["csv", "xlsx"].contains(&files::extension(path).as_str())
}

pub fn is_results(path: &Path) -> bool {
    let holds = |folder: &Path| files::list(folder).unwrap_or_default().iter().any(|entry| is_result_file(&entry.path));
    is_result_file(path)
        || refuse_database(path).is_err()
        || holds(path)
        || numbered(path, "step").first().is_some_and(|(_, step)| holds(step))
}

/// The names end in a time, so of several results for one place the newest counts.
pub fn results(path: &Path) -> Result<ByStepAndRank<PathBuf>> {
    let is_folder = files::is_folder(path).at(path)?;
    let path = &files::absolute(path);
    let all: Vec<_> = files::walk(path, 3).map(|entry| entry.into_path()).collect();
    let place = |file: &Path| {
        let name = files::name(file).to_lowercase();
        let rank = name
            .split_once("rank")
            .and_then(|(_, rest)| rest.split(|letter: char| !letter.is_ascii_digit()).next()?.parse().ok());
        (file.ancestors().take(3).find_map(|folder| number_after("step", folder)).unwrap_or(0), rank.unwrap_or(0))
    };
    let is_wanted = |file: &&PathBuf| {
        if is_folder { is_result_file(file) } else { refuse_database(file).is_ok() && !is_dump(file) }
    };
    let found: ByStepAndRank<_> = all.iter().filter(is_wanted).map(|file| (place(file), file.clone())).collect();
    if !found.is_empty() {
        return Ok(found);
    }
    for file in &all {
        refuse_database(file)?;
    }
    Err(if is_dump(path) { Cause::NeedsGolden } else { Cause::NotAComparison }.at(path))
}
