//! Text corpora: their first documents, their figures under a vocabulary, and building a vocabulary from them.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};

use super::vocabularies::VocabularyId;
use super::{Asker, Query, Workspace, locked};
use crate::core::chat::{TemplateFile, Templates};
use crate::core::corpus::{self, Corpus, CorpusOptions, Preview, Stats};
use crate::core::cpu;
use crate::core::error::{Cause, Result};
use crate::core::job::Job;
use crate::core::tokenizer::Tokenizer;
use crate::core::vocab::build::{self, Built, Recipe};

const PREVIEWED: usize = 5;
const MOST_FREQUENT: usize = 200;

/// Files and folders of text, and how they are to be understood.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CorpusSource {
    pub paths: Vec<PathBuf>,
    pub options: CorpusOptions,
}

impl CorpusSource {
    pub(super) fn open(&self) -> Result<Corpus> {
        Corpus::open(&self.paths, self.options.clone())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CorpusPreview(pub CorpusSource);

impl Query for CorpusPreview {
    type Answer = Preview;

    fn answer(&self, _: &Workspace, _: &Job) -> Result<Preview> {
        self.0.open()?.preview(PREVIEWED)
    }
}

/// What is counted of the rows that are chats.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ChatsAs {
    /// The words of the messages, which are the same under every vocabulary.
    Words,
    /// The text that a model trains on, under this template or the vocabulary's own.
    Rendered(Option<TemplateFile>),
}

/// A pass over the whole corpus.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Count {
    pub corpus: CorpusSource,
    /// Without one, a token is a character.
    pub vocabulary: Option<VocabularyId>,
    pub chats: ChatsAs,
    /// Unset, all cores work.
    pub threads: Option<usize>,
    /// Lets [`Workspace::figures_so_far`] follow the count.
    pub with_partial_figures: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Figures {
    pub stats: Stats,
    /// Ids with their counts, the most frequent first.
    pub frequent: Vec<(u32, u64)>,
}

impl Figures {
    fn new(stats: Stats) -> Arc<Self> {
        Arc::new(Self { frequent: stats.most_frequent(MOST_FREQUENT), stats })
    }
}

impl Count {
    pub fn new(corpus: CorpusSource, vocabulary: Option<VocabularyId>) -> Self {
        Self { corpus, vocabulary, chats: ChatsAs::Words, threads: None, with_partial_figures: false }
    }
}

impl Query for Count {
    type Answer = Arc<Figures>;

    fn answer(&self, workspace: &Workspace, job: &Job) -> Result<Arc<Figures>> {
        let mut corpus = self.corpus.open()?;
        let vocabulary = self.vocabulary.map(|id| workspace.vocabulary(id)).transpose()?;
        corpus.templates = match (&self.chats, &vocabulary) {
            (ChatsAs::Words, _) | (ChatsAs::Rendered(None), None) => None,
            (ChatsAs::Rendered(None), Some(own)) => Some(own.templates(None)).filter(|own| !own.is_empty()),
            (ChatsAs::Rendered(Some(file)), None) => Some(Arc::new(Templates::default().with_file(file))),
            (ChatsAs::Rendered(Some(file)), Some(own)) => Some(own.templates(Some(file))),
        };
        let tokenizer: Option<&Tokenizer> = vocabulary.as_ref().map(|vocabulary| vocabulary.tokenizer());
        let counting = &workspace.0.counting;
        let publish = |stats: &Stats| {
            if self.with_partial_figures && !job.is_cancelled() {
                let figures = Figures::new(stats.without_longest());
                *locked(&counting.0) = Some((self.clone(), figures));
            }
        };
        let stats = corpus::measure(&corpus, tokenizer, self.threads.unwrap_or_else(cpu::cores), job, &publish);
        locked(&counting.0).take_if(|(query, _)| query == self);
        let mut stats = stats?;
        if stats.chats > 0 && corpus.templates.is_none() && self.chats != ChatsAs::Words {
            stats.faults.push(Cause::ChatsWithoutTemplate.into());
        }
        Ok(Figures::new(stats))
    }

    fn prepare_host(&self, asker: &mut Asker<'_>, host: &str) -> Result<()> {
        self.vocabulary.map_or(Ok(()), |vocabulary| asker.lend(vocabulary, host))
    }
}

/// The count that is being followed, and how far it has come.
#[derive(Default)]
pub(super) struct Counting(Mutex<Option<(Count, Arc<Figures>)>>);

impl Workspace {
    /// Of a count that is under way. It asks no disk.
    pub fn figures_so_far(&self, query: &Count) -> Option<Arc<Figures>> {
        match &*locked(&self.0.counting.0) {
            Some((counted, figures)) if counted == query => Some(figures.clone()),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Build {
    pub corpus: CorpusSource,
    pub recipe: Recipe,
}

impl Query for Build {
    type Answer = Built;

    fn answer(&self, _: &Workspace, job: &Job) -> Result<Built> {
        build::build(&self.corpus.open()?, &self.recipe, job)
    }
}
