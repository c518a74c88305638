//! Runs `replay.py` in the user's interpreter, and reads its answers.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::Deserialize;
use serde_json::json;
use tempfile::TempDir;

use super::{Actions, Attempt, Plan, Runner, Target};
use crate::core::error::{At, Cause, Result};
use crate::core::job::Job;
use crate::core::process;

const SCRIPT: &str = include_str!("replay.py");
const CANCEL_CHECK: Duration = Duration::from_millis(50);
/// How long an interpreter that has closed its answers gets to write its last words.
const LAST_WORDS: Duration = Duration::from_secs(1);
/// How many lines of stderr explain a crash.
const LAST_LINES: usize = 6;

/// A line of the script's answer. After `Ready`, each checkpoint in turn ends with `Done` or `Failed`.
#[derive(Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
enum Event {
    NoLerobot {
        exception: String,
    },
    BadDataset {
        exception: String,
    },
    Ready {
        lerobot: String,
    },
    /// Counted from the checkpoint's start.
    Progress {
        frames: u64,
    },
    /// Little-endian 32-bit floats in Base64.
    Episode {
        index: u64,
        recorded: String,
        predicted: String,
    },
    Done,
    Failed {
        exception: String,
    },
}

/// Calls `finished` with the place of each target, as soon as it is through. Python starts once, and again only after
/// a checkpoint has crashed it. An error is one that no checkpoint is to blame for.
pub fn replay(
    plan: &Plan,
    targets: &[&Target],
    runner: &Runner,
    job: &Job,
    mut finished: impl FnMut(usize, Attempt),
) -> Result<()> {
    job.add_to_total(plan.frames.saturating_mul(targets.len() as u64));
    let mut running = None;
    for place in 0..targets.len() {
        let mut python = match running.take() {
            Some(python) => python,
            None => Python::start(plan, &targets[place..], runner, job)?,
        };
        let outcome = python.next_checkpoint(plan, job)?;
        finished(place, Attempt { runner: runner.clone(), lerobot: python.lerobot.clone(), outcome });
        if !python.has_ended {
            running = Some(python);
        }
    }
    Ok(())
}

/// Dropping it ends the interpreter.
struct Python {
    child: Child,
    /// The script ends when this closes, which it also does if we are killed.
    stdin: Option<ChildStdin>,
    events: Receiver<Event>,
    /// The end of stderr, once that has closed.
    last_words: Receiver<String>,
    lerobot: String,
    has_ended: bool,
    _scratch: TempDir,
}

impl Drop for Python {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

impl Python {
    /// Returns once LeRobot has opened the dataset.
    fn start(plan: &Plan, targets: &[&Target], runner: &Runner, job: &Job) -> Result<Self> {
        let mut python = Self::spawn(runner)?;
        if let Some(stdin) = &mut python.stdin {
            // A program that does not listen is reported when it ends.
            stdin.write_all(request(plan, targets, runner).as_bytes()).ok();
        }
        let detail = match python.next_event(job)? {
            Some(Event::Ready { lerobot }) => {
                python.lerobot = lerobot;
                return Ok(python);
            }
            Some(Event::BadDataset { exception }) => {
                return Err(Cause::ReplayDataset { detail: exception }.at(&plan.dataset));
            }
            Some(Event::NoLerobot { exception }) => exception,
            _ => python.end(),
        };
        Err(Cause::NoLerobot { detail }.at(&runner.python))
    }

    fn spawn(runner: &Runner) -> Result<Self> {
        // Python imports from the script's folder, and some libraries from the working one. Both are this empty one.
        let scratch = tempfile::Builder::new().prefix("trainscope-replay-").tempdir().at(&std::env::temp_dir())?;
        let mut script = tempfile::Builder::new().suffix(".py").tempfile_in(&scratch).at(scratch.path())?;
        script.write_all(SCRIPT.as_bytes()).at(scratch.path())?;
        script.disable_cleanup(true);
        let mut command = process::command(&runner.python);
        command.arg(script.path()).current_dir(&scratch);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        drop(script);
        log::info!("replaying in {} on {}", runner.python.display(), runner.device);
        let mut child =
            command.spawn().map_err(|error| Cause::NoLerobot { detail: error.to_string() }.at(&runner.python))?;

        let (event_sender, events) = channel();
        if let Some(stdout) = child.stdout.take() {
            std::thread::spawn(move || {
                for line in BufReader::new(stdout).split(b'\n').map_while(std::io::Result::ok) {
                    // A wrapper around the interpreter may print lines of its own.
                    if let Ok(event) = serde_json::from_slice::<Event>(&line) {
                        event_sender.send(event).ok();
                    }
                }
            });
        }
        let (words_sender, last_words) = channel();
        if let Some(stderr) = child.stderr.take() {
            std::thread::spawn(move || words_sender.send(last_lines(BufReader::new(stderr))).ok());
        }
        let stdin = child.stdin.take();
        Ok(Self { child, stdin, events, last_words, lerobot: String::new(), has_ended: false, _scratch: scratch })
    }

    /// Nothing once the interpreter has ended.
    fn next_event(&self, job: &Job) -> Result<Option<Event>> {
        loop {
            job.check_cancelled()?;
            match self.events.recv_timeout(CANCEL_CHECK) {
                Ok(event) => return Ok(Some(event)),
                Err(RecvTimeoutError::Disconnected) => return Ok(None),
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
    }

    fn next_checkpoint(&mut self, plan: &Plan, job: &Job) -> Result<Result<Vec<Actions>, String>> {
        let bad_dataset = |detail| Cause::ReplayDataset { detail }.at(&plan.dataset);
        let mut episodes = Vec::new();
        let mut frames_done = 0;
        let outcome = loop {
            match self.next_event(job)? {
                Some(Event::Progress { frames }) => {
                    job.advance(frames.saturating_sub(frames_done));
                    frames_done = frames;
                }
                Some(Event::Episode { index, recorded, predicted }) => {
                    episodes.push(Actions {
                        episode: index,
                        recorded: floats(&recorded),
                        predicted: floats(&predicted),
                    });
                }
                Some(Event::Done) if is_whole(&episodes, plan) => break Ok(episodes),
                Some(Event::Done) => return Err(Cause::damaged("replay.py", "incomplete actions").at(&plan.dataset)),
                Some(Event::Failed { exception }) => break Err(exception),
                Some(Event::BadDataset { exception }) => return Err(bad_dataset(exception)),
                Some(Event::Ready { .. } | Event::NoLerobot { .. }) | None => break Err(self.end()),
            }
        };
        job.advance(plan.frames.saturating_sub(frames_done));
        Ok(outcome)
    }

    /// Gives its exit status and its last output.
    fn end(&mut self) -> String {
        self.has_ended = true;
        let words = self.last_words.recv_timeout(LAST_WORDS).unwrap_or_default();
        self.child.kill().ok();
        let status = self.child.wait().map_or_else(|error| error.to_string(), |status| status.to_string());
        format!("Python: {status}\n{words}").trim_end().to_owned()
    }
}

fn request(plan: &Plan, targets: &[&Target], runner: &Runner) -> String {
    let mut checkpoints = Vec::new();
    for target in targets {
        let base = target.base.as_ref().map(|base| base.to_string_lossy());
        checkpoints.push(json!({ "folder": target.folder.to_string_lossy(), "base": base }));
    }
    let request = json!({
        "dataset": plan.dataset.to_string_lossy(),
        "episodes": plan.episodes,
        "tolerance": plan.tolerance,
        "has_videos": plan.has_videos,
        "device": runner.device,
        "checkpoints": checkpoints,
    });
    format!("{request}\n")
}

fn last_lines(output: impl BufRead) -> String {
    let mut lines = Vec::new();
    for line in output.split(b'\n').map_while(std::io::Result::ok) {
        if lines.len() == LAST_LINES {
            lines.remove(0);
        }
        lines.push(String::from_utf8_lossy(&line).trim_end().to_owned());
    }
    lines.join("\n")
}

/// Empty for a text that is not Base64.
fn floats(packed: &str) -> Vec<f32> {
    let bytes = STANDARD.decode(packed).unwrap_or_default();
    bytes.as_chunks::<4>().0.iter().map(|bytes| f32::from_le_bytes(*bytes)).collect()
}

fn is_whole(episodes: &[Actions], plan: &Plan) -> bool {
    let has_whole_frames = |actions: &Actions| {
        let count = actions.recorded.len();
        count > 0 && count == actions.predicted.len() && count.is_multiple_of(plan.joints.len())
    };
    episodes.iter().map(|actions| &actions.episode).eq(&plan.episodes) && episodes.iter().all(has_whole_frames)
}
