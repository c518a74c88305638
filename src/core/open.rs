//! What a path is. Dialog, drop, typed path and argument all come through here.

use std::path::{Path, PathBuf};

use super::determinism::{self, Input};
use super::error::{At, Cause, Result};
use super::run::{self, SearchRoot};
use super::weights::Model;
use super::{catalog, corpus, episodes, files, metrics, tokenizer};
use crate::core::files::Look;

#[derive(serde::Serialize, serde::Deserialize)]
pub enum Opened {
    Runs(SearchRoot),
    Vocabulary,
    Corpus,
    Episodes(PathBuf),
    /// One side of a comparison.
    Dump,
    Comparison(Input),
}

/// What the asker wants of a path, which matters for a file that lies inside a run.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Wanted {
    /// Anything inside a run stands for that run, but for tensors that are no part of a checkpoint.
    Run,
    /// A log is read alone; a config stands for its run.
    Metrics,
    /// A file of tensors is read alone, and so is a model's folder outside any run.
    Weights,
    /// A log, and tensors other than a checkpoint's model, are read alone.
    Anything,
}

/// Where to search for the runs that `path` stands for. A file that is read alone is its own root.
pub fn search_root(path: &Path, wanted: Wanted) -> SearchRoot {
    let around = run::locate(path);
    let extension = files::extension(path);
    let alone = |file: &Path| SearchRoot { folder: files::absolute(file), checkpoint: None, layout: None };
    if !path.is_a_file() {
        if wanted == Wanted::Weights
            && around.layout.is_none()
            && let Some(file) = Model::file_in(path)
        {
            return alone(&file);
        }
        return around;
    }
    let is_config = extension == "json" && metrics::Kind::of(path).is_none();
    let could_be_log = !is_config && !matches!(extension.as_str(), "db" | "safetensors");
    let is_model_of_its_folder = || path.parent().and_then(Model::file_in).is_some_and(|file| file == path);
    let is_alone = match wanted {
        Wanted::Run => Model::is_file(path) && !is_model_of_its_folder() && !is_saved_with_a_model(path),
        Wanted::Metrics => could_be_log,
        Wanted::Weights => Model::is_file(path),
        Wanted::Anything if Model::is_file(path) => !is_model_of_its_folder(),
        Wanted::Anything => could_be_log && catalog::is_source(path),
    };
    if is_alone { alone(path) } else { around }
}

/// Whether a checkpoint's verdict covers this file of tensors: a shard, a processor's state or training state.
fn is_saved_with_a_model(file: &Path) -> bool {
    let name = files::name(file);
    ["model-0", "policy_preprocessor", "policy_postprocessor"].iter().any(|start| name.starts_with(start))
        || files::absolute(file).ancestors().take(3).any(|folder| folder.ends_with(run::STATE_FOLDER))
}

pub fn identify(path: &Path) -> Result<Opened> {
    let is_folder = files::is_folder(path).at(path)?;
    if let Some(root) = episodes::root_of(path) {
        return Ok(Opened::Episodes(root));
    }
    if let Some(dumps) = determinism::pair_in(path) {
        return Ok(Opened::Comparison(Input::Dumps(dumps)));
    } else if determinism::is_dump(path) {
        return Ok(Opened::Dump);
    } else if determinism::is_results(path) {
        return Ok(Opened::Comparison(Input::Results(path.to_owned())));
    }
    let place = search_root(path, Wanted::Anything);
    if is_folder {
        return Ok(match place.layout {
            Some(_) if !path.ends_with("tokenizer") => Opened::Runs(place),
            // A project's folder may hold a tokenizer or a text file beside its runs.
            None if holds_runs(path, 3) => Opened::Runs(place),
            _ if tokenizer::file_in(path).is_some() => Opened::Vocabulary,
            None if holds_documents(path) => Opened::Corpus,
            _ => Opened::Runs(place),
        });
    }
    files::open(path)?;
    if tokenizer::is_vocabulary_file(path) {
        Ok(Opened::Vocabulary)
    } else if catalog::is_source(path)
        || (place.layout.is_some() && (!corpus::is_corpus_file(path) || files::extension(path) == "json"))
    {
        Ok(Opened::Runs(place))
    } else if corpus::is_corpus_file(path) || path.extension().is_none() {
        Ok(Opened::Corpus)
    } else {
        Err(Cause::UnknownFile.at(path))
    }
}

fn holds_runs(folder: &Path, depth: usize) -> bool {
    let entries = files::list(folder).unwrap_or_default();
    let mut inner = entries.iter().filter(|entry| entry.is_folder && !entry.is_link && !entry.name.starts_with('.'));
    run::layout_of(folder, &entries).is_some() || (depth > 0 && inner.any(|entry| holds_runs(&entry.path, depth - 1)))
}

/// Mostly corpus files, in it or in its subfolders.
fn holds_documents(folder: &Path) -> bool {
    let walk = files::walk(folder, 2).filter(|entry| !entry.file_type().is_dir());
    let (documents, others): (Vec<_>, Vec<_>) = walk.take(500).partition(|entry| corpus::is_corpus_file(entry.path()));
    !documents.is_empty() && documents.len() >= others.len() && !holds_runs(folder, catalog::SEARCH_DEPTH)
}
