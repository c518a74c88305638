//! The loaded vocabularies, which the playground, the datasets and the comparison share.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::asked::Asked;
use super::datasets::DatasetsCommand;
use super::settings::settings_key;
use super::tasks::Label;
use super::{Command, Page, State};
use crate::core::error::Result;
use crate::core::files;
use crate::core::tokenizer::Pattern;
use crate::workspace::Workspace;
use crate::workspace::corpora::Build;
use crate::workspace::vocabularies::{CachedVocabularies, Download, Vocabulary, VocabularyId};

pub const MOST_SIDE_BY_SIDE: usize = 4;

pub enum VocabulariesCommand {
    Open(PathBuf),
    /// Opens one, and counts the open corpus with it.
    OpenForCorpus(PathBuf),
    Download(String),
    Build(Build),
    Add(Arc<Vocabulary>),
    Remove(VocabularyId),
    /// Puts one into the playground, or takes it out.
    Toggle(VocabularyId),
    PickPattern(PathBuf, Pattern),
}

#[derive(Default)]
pub struct Vocabularies {
    /// Each with its colour.
    pub all: Vec<(Arc<Vocabulary>, usize)>,
    /// Those in the playground.
    pub shown: Vec<VocabularyId>,
    /// The Hub cache's tokenizers, by repository.
    pub cached: Asked<CachedVocabularies>,
    /// Where built ones were saved.
    saved: HashMap<VocabularyId, PathBuf>,
}

impl Vocabularies {
    pub fn get(&self, id: VocabularyId) -> Option<&(Arc<Vocabulary>, usize)> {
        self.all.iter().find(|(vocabulary, _)| vocabulary.id == id)
    }

    pub fn each(&self) -> impl Iterator<Item = &Arc<Vocabulary>> {
        self.all.iter().map(|(vocabulary, _)| vocabulary)
    }

    pub fn ids(&self) -> Vec<VocabularyId> {
        self.each().map(|vocabulary| vocabulary.id).collect()
    }

    /// The files that bring them back at the next start.
    pub(super) fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.each().filter_map(|vocabulary| vocabulary.path.as_ref().or(self.saved.get(&vocabulary.id)))
    }

    /// `vocabulary` is what the file now holds, if it holds one.
    pub(super) fn note_saved(&mut self, path: &Path, vocabulary: Option<&Vocabulary>) {
        self.saved.retain(|_, earlier| earlier != path);
        if let Some(vocabulary) = vocabulary
            && vocabulary.built().is_some_and(|built| !built.loses_a_rule_in(path))
        {
            self.saved.insert(vocabulary.id, path.to_owned());
        }
    }

    /// One that is opened again takes the place of its earlier self.
    fn add(&mut self, vocabulary: Arc<Vocabulary>) {
        let id = vocabulary.id;
        if let Some((known, _)) =
            self.all.iter_mut().find(|(known, _)| known.path == vocabulary.path && known.name == vocabulary.name)
        {
            let earlier = std::mem::replace(known, vocabulary).id;
            self.shown.retain(|shown| *shown != earlier);
        } else {
            let colour = (0..).find(|colour| self.all.iter().all(|(_, taken)| taken != colour)).unwrap_or(0);
            self.all.push((vocabulary, colour));
        }
        self.toggle(id);
    }

    fn toggle(&mut self, id: VocabularyId) {
        if !self.shown.contains(&id) {
            self.shown.push(id);
            self.shown.drain(..self.shown.len().saturating_sub(MOST_SIDE_BY_SIDE));
        } else if self.shown.len() > 1 {
            self.shown.retain(|shown| *shown != id);
        }
    }
}

impl State {
    pub(super) fn apply_to_vocabularies(&mut self, command: VocabulariesCommand) {
        match command {
            VocabulariesCommand::Open(path) => self.open_vocabularies(vec![path]),
            VocabulariesCommand::OpenForCorpus(path) => {
                let patterns = self.settings.patterns.clone();
                let workspace = self.jobs.workspace.clone();
                self.spawn_task(Label("job_reading", files::name(&path)), move |_| {
                    let vocabulary = open(&workspace, &patterns, &path)?;
                    let count = DatasetsCommand::CountWith(Some(vocabulary.id));
                    Ok(Command::Several(vec![addition(vocabulary), count.into()]))
                });
            }
            VocabulariesCommand::Download(name) => {
                self.notice = None;
                self.ask(Label("job_downloading", name.clone()), Download(name), |path| {
                    VocabulariesCommand::Open(path).into()
                });
            }
            VocabulariesCommand::Build(query) => {
                let workspace = self.jobs.workspace.clone();
                self.spawn_task(Label("job_building", String::new()), move |job| {
                    workspace.open_built(workspace.ask(&query, job)?).map(addition)
                });
            }
            VocabulariesCommand::Add(vocabulary) => self.vocabularies.add(vocabulary),
            VocabulariesCommand::Remove(id) => {
                let Vocabularies { all, shown, .. } = &mut self.vocabularies;
                all.retain(|(vocabulary, _)| vocabulary.id != id);
                shown.retain(|shown| *shown != id);
                if shown.is_empty()
                    && let Some((first, _)) = all.first()
                {
                    shown.push(first.id);
                }
            }
            VocabulariesCommand::Toggle(id) => self.vocabularies.toggle(id),
            VocabulariesCommand::PickPattern(path, pattern) => {
                self.settings.patterns.insert(settings_key(&path), pattern.name().to_owned());
                self.open_vocabularies(vec![path]);
            }
        }
    }

    /// In one task, so that they keep their order.
    pub(super) fn open_vocabularies(&mut self, paths: Vec<PathBuf>) {
        let patterns = self.settings.patterns.clone();
        let workspace = self.jobs.workspace.clone();
        self.spawn_task(
            Label("job_reading", paths.first().map(|path| files::name(path)).unwrap_or_default()),
            move |_| {
                let add = |path: PathBuf| open(&workspace, &patterns, &path).map_or_else(Command::failed, addition);
                Ok(Command::Several(paths.into_iter().map(add).collect()))
            },
        );
    }

    pub(super) fn list_cached_tokenizers(&mut self) {
        let is_shown = matches!(self.page, Page::Tokenizer | Page::Vocabularies);
        self.vocabularies.cached.set_shown(is_shown);
        if is_shown {
            self.vocabularies.cached.keep(&self.jobs, CachedVocabularies, || Label("job_searching", "Hub".into()));
        }
    }
}

/// `patterns` are those that the user has picked, by file.
fn open(workspace: &Workspace, patterns: &BTreeMap<String, String>, path: &Path) -> Result<Arc<Vocabulary>> {
    let file = workspace.vocabulary_file(path);
    let pattern = patterns.get(&settings_key(&file)).and_then(|name| Pattern::from_name(name));
    workspace.open_listed_vocabulary(&file, pattern)
}

/// Works out what the pages show of a vocabulary, so it belongs in the background.
fn addition(vocabulary: Arc<Vocabulary>) -> Command {
    vocabulary.oddities();
    vocabulary.profile();
    VocabulariesCommand::Add(vocabulary).into()
}
