//! `episodes`: a dataset's episodes with their flags, or one frame of a camera as a picture.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::output::{Outcome, Output, Printed, path_value};
use super::stats::warn_of_problems;
use crate::core::coded::Coded;
use crate::core::episodes::Split;
use crate::core::error::{Cause, Result};
use crate::core::flags::{Review, Reviewed};
use crate::core::save::Existing;
use crate::words::text::Side;
use crate::words::{Lang, episodes, numbers, say};
use crate::workspace::RunId;
use crate::workspace::datasets::{Data, DataAt, DatasetOfRun, DatasetProblems};
use crate::workspace::episodes::{EpisodeFlags, Scope};
use crate::workspace::frames::FramePng;
use crate::workspace::resolve::Resolve;

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(value_name = "DATASET|RUN")]
    path: PathBuf,
    #[arg(long, value_name = "DIR")]
    dataset: Option<PathBuf>,
    #[arg(long, conflicts_with = "output")]
    no_video: bool,
    #[arg(long, value_name = "N", requires = "output")]
    episode: Option<u64>,
    #[arg(long, value_name = "K", requires = "output")]
    frame: Option<u64>,
    #[arg(long, value_name = "KEY", requires = "output")]
    camera: Option<String>,
    #[arg(short, long, value_name = "FILE.png", requires_all = ["episode", "frame", "camera"])]
    output: Option<PathBuf>,
    #[arg(long, requires = "output")]
    force: bool,
    #[arg(long, value_name = "PATH")]
    ffmpeg: Option<PathBuf>,
}

pub fn run(arguments: &Arguments, out: &mut Output) -> Printed {
    out.workspace.choose_ffmpeg(arguments.ffmpeg.clone());
    let (root, split) = find_dataset(arguments, out)?;
    if let Arguments { episode: Some(episode), frame: Some(frame), camera: Some(camera), output: Some(file), .. } =
        arguments
    {
        let picture = out.ask(&FramePng { dataset: root, episode: *episode, frame: *frame, camera: camera.clone() })?;
        return save_picture(&picture, file, arguments.force, out);
    }
    let scope = if arguments.no_video { Scope::Numbers } else { Scope::Pictures };
    let review = out.ask(&EpisodeFlags { dataset: root.clone(), scope })?;
    let found = out.ask(&DatasetProblems(root.clone()))?;
    let problems = warn_of_problems(&[&review.faults[..], &review.hindrances[..]].concat(), &root, &found, out);
    if !out.wants_json {
        return print_table(&review, split.as_ref(), out);
    }
    let episodes: Vec<Value> =
        review.episodes.iter().map(|episode| episode_value(out.lang, episode, split.as_ref())).collect();
    out.json(&json!({
        "path": path_value(&root), "fps": review.fps, "episodes": episodes, "cameras": review.cameras, "problems": problems,
    }))
}

/// The dataset's root and, if the path is a run, how that run splits it.
fn find_dataset(arguments: &Arguments, out: &Output) -> Result<(PathBuf, Option<Split>)> {
    if let Data::Episodes(root) = out.ask(&DataAt(arguments.path.clone()))? {
        return Ok((root, None));
    }
    let resolved = match out.ask(&Resolve::run(&arguments.path)) {
        Err(error) if matches!(error.cause, Cause::NoRuns { .. } | Cause::UnknownFile) => {
            return Err(Cause::NotADataset.at(&arguments.path));
        }
        outcome => outcome?,
    };
    let run = resolved.only_run()?;
    let found = out.ask(&DatasetOfRun { run: RunId::of(run), pointed: arguments.dataset.clone() })?;
    let found = found.ok_or_else(|| Cause::EpisodesElsewhere.at(&run.path))?;
    Ok((found.dataset.root, Some(found.split)))
}

fn save_picture(picture: &[u8], file: &Path, force: bool, out: &mut Output) -> Printed {
    let saved = out.workspace.save(file, picture, if force { Existing::Replace } else { Existing::Keep })?;
    if out.wants_json {
        return out.json(&json!({ "path": path_value(&saved) }));
    }
    out.line(&say!(out.lang, "frame_saved", path = saved))?;
    Ok(Outcome::Done)
}

fn episode_value(lang: Lang, episode: &Reviewed, split: Option<&Split>) -> Value {
    let codes: Vec<&str> = episodes::distinct_flags(episode).iter().map(|flag| flag.reason.code()).collect();
    let mut reasons = Vec::new();
    for flag in &episode.flags {
        let message = episodes::flag_sentence(lang, flag);
        reasons.push(
            json!({ "code": flag.reason.code(), "frame": flag.frame, "camera": flag.reason.camera(), "message": message }),
        );
    }
    json!({
        "index": episode.index, "length": episode.length, "tasks": episode.tasks, "flags": codes, "reasons": reasons,
        "joints_checked": episode.joints_checked, "cameras_checked": episode.cameras_checked,
        "split": split.map(|split| split.role(episode.index).code()),
    })
}

fn print_table(review: &Review, split: Option<&Split>, out: &mut Output) -> Printed {
    let lang = out.lang;
    let mut header = vec![lang.say("table_episode"), lang.say("episodes_frames")];
    if split.is_some() {
        header.push(lang.say("table_episode_run"));
    }
    header.extend([lang.say("table_episode_flags"), lang.say("episodes_task")]);
    let mut rows = vec![header];
    let mut reasons = Vec::new();
    for episode in &review.episodes {
        let mut row = vec![episode.index.to_string(), numbers::count(episode.length)];
        if let Some(split) = split {
            row.push(episodes::role_name(lang, split.role(episode.index)));
        }
        let flags = episodes::distinct_flags(episode);
        row.push(if flags.is_empty() {
            episodes::unflagged(lang, episode)
        } else {
            lang.list(flags.iter().map(|flag| episodes::flag_name(lang, &flag.reason)))
        });
        row.push(lang.list(&episode.tasks));
        rows.push(row);
        for flag in &episode.flags {
            let name = say!(lang, "episode_named", episode = episode.index.to_string());
            reasons.push(vec![name, episodes::flag_sentence(lang, flag)]);
        }
    }
    out.table(0, &rows, &[Side::Right, Side::Right])?;
    out.line("")?;
    out.line(&episodes::summary(lang, review))?;
    out.table(2, &reasons, &[])?;
    Ok(Outcome::Done)
}
