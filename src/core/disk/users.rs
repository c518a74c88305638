//! What else rests on a checkpoint: another run that was started from it, or a link that leads into it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::{Census, Keep};
use crate::core::files;
use crate::core::json::Json;
use crate::core::run::{CHECKPOINTS, Checkpoint, MODEL_FOLDER, Run, TRAIN_CONFIG};
use crate::core::written;

const ADAPTER_CONFIG: &str = "adapter_config.json";

#[derive(Default)]
pub struct Uses {
    /// The paths in each run's configs, as they were typed and as they resolve, by the run's real folder.
    named: BTreeMap<PathBuf, BTreeSet<PathBuf>>,
    /// Each link, with what it leads to.
    links: Vec<(PathBuf, PathBuf)>,
}

impl Uses {
    /// Of the open runs, and of the runs beside them that are not open.
    pub fn of(runs: &[(&Run, &Census)]) -> Self {
        let mut uses = Self::default();
        for (run, census) in runs {
            let configs = run.checkpoints.iter().filter_map(|saved| saved.config.as_ref()).chain(&run.loose_config);
            let mut typed = BTreeSet::new();
            for config in configs {
                paths_in(config.json(), &mut typed);
            }
            if let Some(Ok(adapter)) =
                run.checkpoints.last().map(|last| Json::read(&last.model_folder.join(ADAPTER_CONFIG)))
            {
                paths_in(&adapter, &mut typed);
            }
            uses.note(&run.path, typed);
            uses.links.extend(census.links.clone());
        }
        let parents: BTreeSet<_> = runs.iter().filter_map(|(run, _)| run.path.parent()).collect();
        for entry in parents.into_iter().flat_map(|parent| files::list(parent).unwrap_or_default()) {
            if entry.is_link {
                uses.links.push((entry.path.clone(), files::real(&entry.path)));
            }
            if entry.is_folder && !uses.named.contains_key(&files::real(&entry.path)) {
                uses.note_unopened(&entry.path);
            }
        }
        uses
    }

    /// The first save names what the run began from, and the last what it was resumed from.
    fn note_unopened(&mut self, folder: &Path) {
        let mut saves = files::list(&folder.join(CHECKPOINTS)).unwrap_or_default();
        saves.retain(|save| save.is_folder);
        let mut typed = BTreeSet::new();
        for save in saves.first().into_iter().chain(saves.last()) {
            if let Ok(config) = Json::read(&save.path.join(MODEL_FOLDER).join(TRAIN_CONFIG)) {
                paths_in(&config, &mut typed);
            }
        }
        self.note(folder, typed);
    }

    fn note(&mut self, run: &Path, mut typed: BTreeSet<PathBuf>) {
        let tried = typed.iter().flat_map(|path| run.ancestors().map(move |start| start.join(path)));
        let resolved: Vec<_> = tried.filter_map(|path| dunce::canonicalize(path).ok()).collect();
        typed.extend(resolved);
        self.named.entry(files::real(run)).or_default().append(&mut typed);
    }

    pub(super) fn of_checkpoint(&self, run: &Run, checkpoint: &Checkpoint) -> Option<Keep> {
        let own = files::real(&run.path);
        let real = files::real(&checkpoint.path);
        // Runs that were moved together name each other by paths that lead nowhere, so the ending is enough.
        let ending = Path::new(run.path.file_name()?).join(run.relative(&checkpoint.path));
        let names_it = |path: &PathBuf| path.starts_with(&real) || path.ancestors().any(|part| part.ends_with(&ending));
        if let Some((user, _)) = self.named.iter().find(|(user, paths)| **user != own && paths.iter().any(names_it)) {
            return Some(Keep::UsedBy { run: files::name(user) });
        }
        let is_linked = |(link, target): &&(PathBuf, PathBuf)| {
            let leads_in = target.starts_with(&real) && !link.starts_with(&real);
            let shares_the_folder =
                real.parent() == Some(target) && link.ends_with(CHECKPOINTS) && !link.starts_with(&own);
            leads_in || shares_the_folder
        };
        self.links.iter().find(is_linked).map(|(link, _)| Keep::Linked { link: files::name(link) })
    }
}

/// Any value may name a checkpoint: a policy's start, an adapter's base, a reward model.
fn paths_in(value: &Json, found: &mut BTreeSet<PathBuf>) {
    if let Some(text) = value.text().filter(|text| text.contains("checkpoint") || text.contains(MODEL_FOLDER)) {
        found.insert(written::path(text));
    }
    for inner in value.items().iter().chain(value.entries().iter().map(|(_, inner)| inner)) {
        paths_in(inner, found);
    }
}
