//! Finding the results of `lerobot-eval`, and the checkpoint of each. The file does not name it, so another witness
//! must: the user, the evaluation's console log, or the folder that the file was written to.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use crate::core::catalog::dataset::working_folder;
use crate::core::clock;
use crate::core::error::Error;
use crate::core::evaluation::{EVAL_INFO, Evaluation};
use crate::core::files::{self, Look, MB, Stamp};
use crate::core::metrics::printed;
use crate::core::notes::AssignedEvaluation;
use crate::core::run::{Checkpoint, EMA_FOLDER, LAST, Run};
use crate::core::written;

/// Deep enough for `<date>/<time>_<job>/`, and for `<run>/<step>/<suite>/`.
const DEPTH: usize = 3;
const LARGEST_LOG: u64 = 64 * MB;
/// An evaluation prints its config within this much.
const PROBED: u64 = MB / 16;
/// Seconds by which the times of files that were written or copied together may differ.
const SLACK: u64 = 60;

static POLICY_PATH: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r#"'pretrained_path': (?:\w*Path\()?['"](.+)['"]"#).ok());
static COLOUR: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"\x1b\[[0-9;]*m").ok());

#[derive(Default)]
pub struct Found {
    pub assigned: Vec<AssignedEvaluation>,
    /// Nothing tells which checkpoint these are of. Newest first.
    pub unassigned: Vec<Evaluation>,
    pub faults: Vec<Error>,
}

/// One finished evaluation in a console log, with its paths as they were typed.
struct Launch {
    policy: PathBuf,
    output: PathBuf,
    log_written: u64,
}

pub fn find(run: &Run, attached_logs: &[PathBuf], by_user: &[AssignedEvaluation]) -> Found {
    let mut found = Found { assigned: by_user.to_vec(), ..Found::default() };
    let working = working_folder(run, run.newest_config());
    let result_files = result_files(run, working.as_deref());
    if result_files.is_empty() {
        return found;
    }
    let launches = launches(run, working.as_deref(), &result_files, attached_logs);
    for file in result_files {
        let evaluation = match Evaluation::read(&file) {
            Ok(evaluation) => evaluation,
            Err(error) => {
                if file.starts_with(&run.path) || named_by_folder(run, &file).is_some() {
                    found.faults.push(error);
                }
                continue;
            }
        };
        if by_user.iter().any(|own| own.evaluation.file == file && own.evaluation.written == evaluation.written) {
            continue;
        }
        let checkpoint = match named_by_log(&launches, &evaluation) {
            Some(policy) => match within_run(run, &policy) {
                Some(policy) => run.resolve(&policy).map(|saved| &**saved).filter(|saved| {
                    // `last` may have moved on while the episodes ran.
                    let began = evaluation.written.saturating_sub(evaluation.seconds as u64).saturating_sub(SLACK);
                    !policy.iter().any(|part| part == LAST) || saved_at(saved) <= began
                }),
                None if policy.is_there() => continue,
                None => None,
            },
            None => named_by_folder(run, &file),
        };
        // A result that is older than the weights is of those that they replaced.
        match checkpoint.filter(|saved| saved_at(saved) <= evaluation.written + SLACK) {
            Some(saved) => found.assigned.push(AssignedEvaluation { checkpoint: saved.path.clone(), evaluation }),
            None => found.unassigned.push(evaluation),
        }
    }
    found.unassigned.sort_by_key(|evaluation| std::cmp::Reverse(evaluation.written));
    found
}

fn saved_at(checkpoint: &Checkpoint) -> u64 {
    let weights = checkpoint.files.iter().filter(|file| file.name.ends_with("model.safetensors"));
    clock::seconds(weights.map(|file| file.stamp.modified).max().unwrap_or(checkpoint.modified))
}

fn result_files(run: &Run, working: Option<&Path>) -> BTreeSet<PathBuf> {
    let mut found = BTreeSet::new();
    for saved in &run.checkpoints {
        let inside = saved.files.iter().map(|file| saved.path.join(&file.name));
        found.extend(inside.filter(|path| path.ends_with(EVAL_INFO)));
    }
    let in_run = files::list(&run.path).unwrap_or_default().into_iter();
    for entry in in_run.filter(|entry| entry.is_folder && entry.name.to_lowercase().contains("eval")) {
        collect(&entry.path, DEPTH, &mut found);
    }
    // The second is the same folder for a run under `outputs/train`, and is found after a move too.
    let usual = working.map(|folder| folder.join("outputs/eval"));
    let beside = run.path.ancestors().nth(2).map(|outputs| outputs.join("eval"));
    for folder in BTreeSet::from_iter(usual.into_iter().chain(beside)) {
        collect(&folder, DEPTH, &mut found);
    }
    found
}

fn collect(folder: &Path, depth: usize, found: &mut BTreeSet<PathBuf>) {
    for entry in files::list(folder).unwrap_or_default() {
        if entry.name == EVAL_INFO {
            found.insert(entry.path);
        } else if entry.is_folder && depth > 0 && !entry.name.starts_with("videos") && entry.name != "recordings" {
            collect(&entry.path, depth - 1, found);
        }
    }
}

/// `path` spelled from the run's own path, if it lies in the run. A link inside the run, such as `last`, stays.
fn within_run(run: &Run, path: &Path) -> Option<PathBuf> {
    let real = files::real(&run.path);
    let root = path.ancestors().find(|folder| files::real(folder) == real)?;
    Some(run.path.join(path.strip_prefix(root).ok()?))
}

/// For a file inside a checkpoint, or in a folder such as `<run>/eval/020000` or `eval/<run>/step_20000`.
fn named_by_folder<'a>(run: &'a Run, file: &Path) -> Option<&'a Checkpoint> {
    if let Some(saved) = run.resolve(file) {
        return Some(saved);
    }
    let folder = file.parent()?;
    let below: Vec<_> = match folder.strip_prefix(&run.path) {
        Ok(inner) => inner.iter().collect(),
        Err(_) => {
            let run_name = run.path.file_name()?;
            let after_eval = folder.iter().rev().take_while(|part| *part != "eval").collect::<Vec<_>>();
            let place = after_eval.iter().position(|part| *part == run_name)?;
            after_eval[..place].to_vec()
        }
    };
    let step_in = |name: &str| {
        let words = ["eval", "step", "checkpoint", "ckpt"];
        let rest = words.iter().fold(name, |rest, word| rest.trim_start_matches(word).trim_start_matches(['_', '-']));
        rest.parse::<u64>().ok()
    };
    let steps: Vec<_> = below.iter().filter_map(|part| step_in(part.to_str()?)).collect();
    let [step] = steps[..] else { return None };
    let saved = run.checkpoints.iter().find(|saved| saved.step == Some(step))?;
    // The step has two models then, and the folder does not say which.
    run.checkpoint(&saved.path.join(EMA_FOLDER)).is_none().then_some(&**saved)
}

/// The policy of the last launch that wrote to the evaluation's folder.
fn named_by_log(launches: &[Launch], evaluation: &Evaluation) -> Option<PathBuf> {
    let folder = evaluation.file.parent()?;
    let wrote_it =
        |launch: &&Launch| folder.ends_with(&launch.output) && evaluation.written <= launch.log_written + SLACK;
    let launch = launches.iter().filter(wrote_it).max_by_key(|launch| launch.log_written)?;
    if launch.output.is_absolute() && launch.policy.is_relative() {
        // The log does not say where it was started, so the nearest folder that has the policy stands for that.
        return folder.ancestors().map(|start| start.join(&launch.policy)).find(|policy| policy.is_there());
    }
    let start = folder.ancestors().nth(launch.output.iter().count()).unwrap_or(folder);
    Some(files::absolute(&start.join(&launch.policy)))
}

fn launches(run: &Run, working: Option<&Path>, results: &BTreeSet<PathBuf>, attached: &[PathBuf]) -> Vec<Launch> {
    let mut folders = BTreeSet::from([run.path.clone()]);
    folders.extend(results.iter().flat_map(|file| file.ancestors().skip(1).take(DEPTH)).map(Path::to_owned));
    for start in working.into_iter().chain(run.path.ancestors().nth(3)) {
        folders.extend([start.to_owned(), start.join("logs")]);
    }
    let mut logs = BTreeSet::from_iter(attached.iter().cloned());
    for entry in folders.iter().flat_map(|folder| files::list(folder).unwrap_or_default()) {
        if !entry.is_folder && matches!(files::extension(&entry.path).as_str(), "log" | "out" | "err" | "txt") {
            logs.insert(entry.path);
        }
    }
    logs.iter().filter_map(|log| launches_in(log)).flatten().collect()
}

fn launches_in(log: &Path) -> Option<Vec<Launch>> {
    if !files::text(&files::head(log, PROBED).ok()?).contains("eval.py:") {
        return None;
    }
    let log_written = clock::seconds(Stamp::of(log)?.modified);
    let bytes = files::read(log, LARGEST_LOG).ok()?;
    let mut launches = Vec::new();
    let mut policy = None;
    let mut begun = None;
    for line in files::text(&bytes).split(['\n', '\r']) {
        if let Some(found) = POLICY_PATH.as_ref()?.captures(line) {
            policy = Some(written::path(&found[1]));
        } else if printed::starts_evaluation(line) {
            let line = COLOUR.as_ref()?.replace_all(line, "");
            let output = written::path(line.split_once("Output dir:")?.1.trim());
            begun = policy.take().map(|policy| Launch { policy, output, log_written });
        } else if line.contains("End of eval") {
            launches.extend(begun.take());
        }
    }
    Some(launches)
}
