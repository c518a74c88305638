//! The loaded vocabularies beside each other, and on corpora.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::State;
use super::datasets::DatasetsCommand;
use super::on_request::OnRequest;
use super::tasks::{Derived, Label};
use crate::core::corpus::CorpusOptions;
use crate::core::files;
use crate::core::job::Job;
use crate::core::vocab::compare::{overlap, shared_and_unique};
use crate::workspace::corpora::CorpusSource;
use crate::workspace::usage::Measure;
use crate::workspace::vocabularies::VocabularyId;

pub enum ComparisonCommand {
    ShowOverlap((VocabularyId, VocabularyId)),
    /// Makes a corpus the open one, and keeps the others beside it.
    OpenCorpus(PathBuf),
    RemoveCorpus(PathBuf),
}

#[derive(Default)]
pub struct Comparison {
    pub overlap: Derived<Vec<Vec<usize>>>,
    /// The cell of the overlap matrix that is open.
    pub pair: Option<(VocabularyId, VocabularyId)>,
    pub pair_tokens: Derived<[Vec<Vec<u8>>; 3]>,
    pub corpora: Vec<Compared>,
    /// The place in `corpora` of the one that is open on the Datasets page. Opening another there replaces it.
    pub open: usize,
    /// The datasets' `recounts` that the figures are for.
    recounts: u64,
}

/// A corpus, and what each vocabulary makes of it.
pub struct Compared {
    pub path: PathBuf,
    options: CorpusOptions,
    pub measured: HashMap<VocabularyId, OnRequest<Measure>>,
}

impl Compared {
    fn new(path: PathBuf) -> Self {
        Self { path, options: CorpusOptions::default(), measured: HashMap::new() }
    }

    pub fn name(&self) -> String {
        files::name(&self.path)
    }

    pub fn is_outdated(&self) -> bool {
        self.measured.values().any(OnRequest::is_outdated)
    }
}

impl Comparison {
    pub(super) fn restore(&mut self, paths: Vec<PathBuf>) {
        self.corpora = paths.into_iter().map(Compared::new).collect();
    }

    /// A single corpus is the open one, which is remembered as that.
    pub(super) fn to_remember(&self) -> Vec<PathBuf> {
        if self.corpora.len() < 2 {
            return Vec::new();
        }
        self.corpora.iter().map(|corpus| corpus.path.clone()).collect()
    }

    fn place_of(&self, path: &Path) -> Option<usize> {
        self.corpora.iter().position(|corpus| corpus.path == path)
    }
}

impl State {
    pub(super) fn apply_to_comparison(&mut self, command: ComparisonCommand) {
        let comparison = &mut self.comparison;
        match command {
            ComparisonCommand::ShowOverlap(pair) => comparison.pair = Some(pair),
            ComparisonCommand::OpenCorpus(path) => {
                let place = comparison.place_of(&path).unwrap_or(comparison.corpora.len());
                if place == comparison.corpora.len() {
                    comparison.corpora.push(Compared::new(path));
                }
                self.open_compared(place);
            }
            ComparisonCommand::RemoveCorpus(path) => {
                let Some(place) = comparison.place_of(&path).filter(|_| comparison.corpora.len() > 1) else { return };
                comparison.corpora.remove(place);
                let open = if place <= comparison.open { comparison.open.saturating_sub(1) } else { comparison.open };
                self.open_compared(open);
            }
        }
    }

    fn open_compared(&mut self, place: usize) {
        let corpus = &self.comparison.corpora[place];
        if self.datasets.corpus.as_ref() != Some(&corpus.path) {
            self.datasets.apply(DatasetsCommand::OpenCorpus(corpus.path.clone()));
            self.datasets.apply(DatasetsCommand::SetOptions(corpus.options.clone()));
        }
        self.comparison.open = place;
        // Its figures here still hold.
        self.comparison.recounts = self.datasets.recounts;
    }

    pub(super) fn compare_vocabularies(&mut self) {
        self.comparison.overlap.keep(&self.jobs, self.vocabularies.ids(), (), || {
            let all: Vec<_> = self.vocabularies.each().cloned().collect();
            (Label("job_comparing", String::new()), move |_: &Job| {
                Ok(overlap(&all.iter().map(|one| one.tokenizer()).collect::<Vec<_>>()))
            })
        });
        self.compare_pair();
        self.follow_open_corpus();
        self.measure_corpora();
    }

    fn compare_pair(&mut self) {
        let Some(pair) = self.comparison.pair else { return };
        let (Some((first, _)), Some((second, _))) = (self.vocabularies.get(pair.0), self.vocabularies.get(pair.1))
        else {
            self.comparison.pair = None;
            return;
        };
        self.comparison.pair_tokens.keep(&self.jobs, pair, (), || {
            let (first, second) = (first.clone(), second.clone());
            (Label("job_comparing", String::new()), move |_: &Job| Ok(shared_and_unique(&first, &second)))
        });
    }

    fn follow_open_corpus(&mut self) {
        let comparison = &mut self.comparison;
        let datasets = &self.datasets;
        let Some(path) = &datasets.corpus else { return };
        match comparison.place_of(path) {
            Some(place) => comparison.open = place,
            None if comparison.corpora.is_empty() => comparison.corpora.push(Compared::new(path.clone())),
            None => comparison.corpora[comparison.open] = Compared::new(path.clone()),
        }
        let open = &mut comparison.corpora[comparison.open];
        if open.options != datasets.options {
            open.options = datasets.options.clone();
            open.measured.clear();
        }
        if comparison.recounts != datasets.recounts {
            comparison.recounts = datasets.recounts;
            for (place, corpus) in comparison.corpora.iter_mut().enumerate() {
                if place == comparison.open || corpus.is_outdated() {
                    corpus.measured.clear();
                }
            }
        }
    }

    /// Each pass uses all cores, so they take turns.
    fn measure_corpora(&mut self) {
        let mut is_taken = false;
        for corpus in &mut self.comparison.corpora {
            corpus.measured.retain(|id, _| self.vocabularies.get(*id).is_some());
            let source = CorpusSource { paths: vec![corpus.path.clone()], options: corpus.options.clone() };
            for vocabulary in self.vocabularies.each() {
                if is_taken && !corpus.measured.contains_key(&vocabulary.id) {
                    continue;
                }
                let query = Measure { corpus: source.clone(), vocabulary: vocabulary.id, with_curve: true };
                let measured = corpus.measured.entry(vocabulary.id).or_default();
                measured.keep(&self.jobs, query, || Label("job_counting", vocabulary.name.clone()));
                is_taken |= measured.outcome().is_none();
            }
        }
    }
}
