//! What a path is. Dialog, drop, typed path and argument all come through here.

use std::fs;
use std::path::{Path, PathBuf};

use super::determinism::{self, Input};
use super::error::{At, Cause, Result};
use super::run::{self, Place};
use super::{corpus, episodes, files, tokenizer};

pub enum Opened {
    Runs(Place),
    Vocabulary,
    Corpus,
    Episodes(PathBuf),
    /// One side of a comparison.
    Dump,
    Comparison(Input),
}

pub fn identify(path: &Path) -> Result<Opened> {
    let is_folder = fs::metadata(path).at(path)?.is_dir();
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
    let place = run::locate(path);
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
    } else if super::catalog::is_source(path)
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
    let walk =
        walkdir::WalkDir::new(folder).max_depth(2).into_iter().flatten().filter(|entry| !entry.file_type().is_dir());
    let (documents, others): (Vec<_>, Vec<_>) = walk.take(500).partition(|entry| corpus::is_corpus_file(entry.path()));
    !documents.is_empty() && documents.len() >= others.len() && !holds_runs(folder, super::catalog::SEARCH_DEPTH)
}
