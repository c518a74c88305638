//! `copy`: a checkpoint's model, fetched to this machine.

use std::path::PathBuf;

use serde_json::json;

use super::output::{Outcome, Output, Printed, path_value, with_progress};
use crate::core::error::Cause;
use crate::words::{hosts, numbers, say};
use crate::workspace::copying::Destination;
use crate::workspace::resolve::Resolve;
use crate::workspace::verdicts::Pointers;

#[derive(clap::Args)]
pub struct Arguments {
    run: PathBuf,
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
}

pub fn run(arguments: &Arguments, out: &mut Output) -> Printed {
    let resolved = out.ask(&Resolve::run(&arguments.run))?;
    // The robot must not get another checkpoint when `last` leads nowhere.
    if resolved.is_dangling {
        return Err(Cause::NotFound.at(&arguments.run).into());
    }
    let selection = resolved.selection()?;
    let destination = match &arguments.output {
        Some(folder) => Destination::Named(folder.clone()),
        None => Destination::Inside(".".into()),
    };
    let original = with_progress(|job| out.workspace.judge_original(&selection, &Pointers::default(), job))?;
    for line in hosts::doubts(out.lang, &original) {
        out.warn(&line);
    }
    let folder = with_progress(|job| out.workspace.copy_model(&original, &destination, job))?;
    let manifest = original.manifest;
    if out.wants_json {
        return out.json(&json!({
            "path": path_value(&folder),
            "checkpoint": path_value(&manifest.checkpoint),
            "files": manifest.files.len(),
            "size": manifest.size(),
            "inference": original.checked.inference.code(),
        }));
    }
    let size = numbers::size(manifest.size());
    out.line(&say!(out.lang, "copy_model_done", checkpoint = manifest.checkpoint, size = size, path = folder))?;
    Ok(Outcome::Done)
}
