//! The loaded vocabularies beside each other, and on the open corpus.

use std::collections::HashMap;

use super::State;
use super::on_request::OnRequest;
use super::tasks::{Derived, Label};
use crate::core::job::Job;
use crate::core::vocab::compare::{overlap, shared_and_unique};
use crate::workspace::corpora::Count;
use crate::workspace::vocabularies::VocabularyId;

#[derive(Default)]
pub struct Comparison {
    pub overlap: Derived<Vec<Vec<usize>>>,
    /// The cell of the overlap matrix that is open.
    pub pair: Option<(VocabularyId, VocabularyId)>,
    pub pair_tokens: Derived<[Vec<Vec<u8>>; 3]>,
    pub on_corpus: HashMap<VocabularyId, OnRequest<Count>>,
    /// The datasets' `recounts` that `on_corpus` is for.
    recounts: u64,
}

impl State {
    pub(super) fn compare_vocabularies(&mut self) {
        self.comparison.overlap.keep(&self.jobs, self.vocabularies.ids(), (), || {
            let all: Vec<_> = self.vocabularies.each().cloned().collect();
            (Label("job_comparing", String::new()), move |_: &Job| {
                Ok(overlap(&all.iter().map(|one| one.tokenizer()).collect::<Vec<_>>()))
            })
        });
        self.compare_pair();
        self.compare_on_corpus();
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

    fn compare_on_corpus(&mut self) {
        let Some(corpus) = self.datasets.corpus_source() else { return };
        let comparison = &mut self.comparison;
        if comparison.recounts != self.datasets.recounts {
            comparison.recounts = self.datasets.recounts;
            comparison.on_corpus.clear();
        }
        comparison.on_corpus.retain(|id, counted| {
            self.vocabularies.get(*id).is_some() && counted.query().is_some_and(|query| query.corpus == corpus)
        });
        for vocabulary in self.vocabularies.each() {
            let query = Count { with_curve: true, ..Count::new(corpus.clone(), Some(vocabulary.id)) };
            let counted = comparison.on_corpus.entry(vocabulary.id).or_default();
            counted.keep(&self.jobs, query, || Label("job_counting", vocabulary.name.clone()));
            // Each pass uses all cores, so they take turns.
            if counted.outcome().is_none() {
                break;
            }
        }
    }
}
