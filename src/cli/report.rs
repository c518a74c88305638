//! `report`: one HTML file about one run or several.

use std::path::PathBuf;

use serde_json::json;

use super::output::{Outcome, Output, Printed, path_value};
use crate::core::save::Existing;
use crate::words::{report, say};
use crate::workspace::RunId;
use crate::workspace::dossier::DossierOf;
use crate::workspace::resolve::Resolve;
use crate::workspace::verdicts::Pointers;

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(required = true, value_name = "RUN")]
    runs: Vec<PathBuf>,
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[arg(long)]
    check_all: bool,
}

pub fn run(arguments: &Arguments, out: &mut Output) -> Printed {
    let mut runs = Vec::new();
    for path in &arguments.runs {
        for run in out.ask(&Resolve::run(path))?.runs {
            if !runs.contains(&RunId::of(&run)) {
                runs.push(RunId::of(&run));
            }
        }
    }
    let mut dossiers = Vec::new();
    for run in runs {
        dossiers.push(out.ask(&DossierOf {
            run,
            pointers: Pointers::default(),
            checks_all: arguments.check_all,
            replayed_episodes: String::new(),
        })?);
    }
    // A report is written again and again, but a slip must not cost a config or a log.
    let is_html = arguments
        .output
        .extension()
        .is_some_and(|ending| ["html", "htm"].iter().any(|own| ending.eq_ignore_ascii_case(own)));
    let existing = if is_html { Existing::Replace } else { Existing::Keep };
    let path = out.workspace.save(&arguments.output, report::html(out.lang, &dossiers).as_bytes(), existing)?;
    if out.wants_json {
        return out.json(&json!({ "path": path_value(&path) }));
    }
    out.line(&say!(out.lang, "status_saved", path = path.display().to_string()))?;
    Ok(Outcome::Done)
}
