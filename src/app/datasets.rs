//! The open corpus and the open LeRobot dataset.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use super::State;
use super::asked::Asked;
use super::on_request::OnRequest;
use super::tasks::Label;
use crate::core::corpus::CorpusOptions;
use crate::core::files;
use crate::workspace::corpora::{ChatsAs, CorpusPreview, CorpusSource, Count, Figures};
use crate::workspace::datasets::{DatasetFigures, DatasetProblems};
use crate::workspace::vocabularies::VocabularyId;

/// Which of the two kinds of dataset the page shows.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Kind {
    #[default]
    Text,
    Episodes,
}

/// The tabs of a LeRobot dataset.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum View {
    #[default]
    Episodes,
    Figures,
}

pub enum DatasetsCommand {
    OpenCorpus(PathBuf),
    /// With the name of the run that led here, and the episodes that it trained on.
    OpenEpisodes(PathBuf, Option<(String, BTreeSet<u64>)>),
    Show(Kind),
    ShowView(View),
    SetOptions(CorpusOptions),
    /// Nothing counts characters.
    CountWith(Option<VocabularyId>),
    CountAgain,
}

#[derive(Default)]
pub struct Datasets {
    pub kind: Kind,
    pub corpus: Option<PathBuf>,
    pub options: CorpusOptions,
    pub counted_with: Option<VocabularyId>,
    /// Until the user chooses, the playground's first vocabulary counts.
    has_chosen: bool,
    pub preview: Asked<CorpusPreview>,
    pub count: OnRequest<Count>,
    so_far: Option<Arc<Figures>>,
    /// Rises each time that the user wants the corpus counted anew.
    pub recounts: u64,
    pub view: View,
    pub episodes_root: Option<PathBuf>,
    pub trained_on: Option<(String, BTreeSet<u64>)>,
    pub episodes: Asked<DatasetFigures>,
    pub problems: Asked<DatasetProblems>,
}

impl Datasets {
    /// The finished figures, or those so far.
    pub fn current_figures(&self) -> Option<&Arc<Figures>> {
        match self.count.outcome() {
            Some(outcome) => outcome.as_ref().ok(),
            None => self.so_far.as_ref(),
        }
    }

    pub fn has_chats(&self) -> bool {
        let first = self.preview.value().and_then(|preview| preview.documents.as_ref().ok()?.first());
        first.is_some_and(|sample| sample.is_chat) || self.current_figures().is_some_and(|own| own.stats.chats > 0)
    }

    pub fn open_path(&self) -> Option<&PathBuf> {
        if self.kind == Kind::Text { self.corpus.as_ref() } else { self.episodes_root.as_ref() }
    }

    pub fn corpus_source(&self) -> Option<CorpusSource> {
        Some(CorpusSource { paths: vec![self.corpus.clone()?], options: self.options.clone() })
    }

    pub(super) fn apply(&mut self, command: DatasetsCommand) {
        match command {
            DatasetsCommand::OpenCorpus(path) => {
                self.kind = Kind::Text;
                self.corpus = Some(path);
                self.options = CorpusOptions::default();
                self.preview = Asked::default();
                self.count_again();
            }
            DatasetsCommand::OpenEpisodes(root, trained_on) => {
                self.kind = Kind::Episodes;
                self.view = View::Episodes;
                self.episodes_root = Some(root);
                self.trained_on = trained_on;
                self.episodes = Asked::default();
                self.problems = Asked::default();
            }
            DatasetsCommand::Show(kind) => self.kind = kind,
            DatasetsCommand::ShowView(view) => self.view = view,
            DatasetsCommand::SetOptions(options) => self.options = options,
            DatasetsCommand::CountWith(id) => {
                self.counted_with = id;
                self.has_chosen = true;
            }
            DatasetsCommand::CountAgain => self.count_again(),
        }
    }

    fn count_again(&mut self) {
        self.count = OnRequest::default();
        self.recounts += 1;
    }
}

impl State {
    pub(super) fn read_datasets(&mut self) {
        match self.datasets.kind {
            Kind::Text => self.read_corpus(),
            Kind::Episodes => self.read_episodes(),
        }
    }

    fn read_episodes(&mut self) {
        let datasets = &mut self.datasets;
        let Some(root) = &datasets.episodes_root else { return };
        datasets.episodes.keep(&self.jobs, DatasetFigures(root.clone()), || Label("job_reading", files::name(root)));
        if datasets.episodes.value().is_some() {
            let label = || Label("job_checking", files::name(root));
            datasets.problems.keep(&self.jobs, DatasetProblems(root.clone()), label);
        }
        let root = root.clone();
        self.review_episodes(&root);
    }

    fn read_corpus(&mut self) {
        let has_template = self.read_template();
        let datasets = &mut self.datasets;
        let Some(corpus) = datasets.corpus_source() else { return };
        if !datasets.has_chosen {
            datasets.counted_with = self.vocabularies.shown.first().copied();
        }
        datasets.counted_with.take_if(|id| self.vocabularies.get(*id).is_none());
        let name = files::name(&corpus.paths[0]);
        datasets.preview.keep_showing(&self.jobs, CorpusPreview(corpus.clone()), || Label("job_reading", name.clone()));

        if !has_template && datasets.has_chats() {
            datasets.count = OnRequest::default();
            datasets.so_far = None;
            return;
        }
        let chats = ChatsAs::Rendered(self.chats.template.value().cloned());
        let query = Count { chats, with_partial_figures: true, ..Count::new(corpus, datasets.counted_with) };
        if datasets.count.query() != Some(&query) {
            datasets.so_far = None;
        } else if let Some(figures) = self.jobs.workspace.figures_so_far(&query) {
            datasets.so_far = Some(figures);
        }
        datasets.count.keep(&self.jobs, query, || Label("job_counting", name));
    }
}
