//! The loaded vocabularies beside each other, and on the open corpus.

use std::collections::HashMap;

use super::State;
use super::tasks::{Derived, Label};
use super::vocabularies::Serial;
use crate::core::corpus::{self, Corpus, Stats};
use crate::core::cpu;
use crate::core::job::Job;
use crate::core::vocab::compare::{overlap, shared_and_unique};
use crate::core::vocab::curve::{Point, size_curve};

#[derive(Default)]
pub struct Comparison {
    pub overlap: Derived<Vec<Vec<usize>>>,
    /// The cell of the overlap matrix that is open.
    pub pair: Option<(Serial, Serial)>,
    pub pair_tokens: Derived<[Vec<Vec<u8>>; 3]>,
    pub on_corpus: HashMap<Serial, Derived<(Stats, Vec<Point>)>>,
}

impl State {
    pub(super) fn compare_vocabularies(&mut self) {
        let (comparison, serials) = (&mut self.comparison, self.vocabularies.serials());
        comparison.overlap.keep(&self.jobs, &serials, (), || {
            let all: Vec<_> = self.vocabularies.each().cloned().collect();
            (Label("job_comparing", String::new()), move |_: &Job| {
                Ok(overlap(&all.iter().map(|one| &***one).collect::<Vec<_>>()))
            })
        });
        let both = comparison.pair.and_then(|(first, second)| {
            Some((self.vocabularies.get(first)?.0.clone(), self.vocabularies.get(second)?.0.clone()))
        });
        comparison.pair.take_if(|_| both.is_none());
        if let Some((first, second)) = both {
            let split = move |_: &Job| Ok(shared_and_unique(&first, &second));
            comparison
                .pair_tokens
                .keep(&self.jobs, comparison.pair, (), || (Label("job_comparing", String::new()), split));
        }
        comparison.on_corpus.retain(|serial, _| serials.contains(serial));
        let Some(path) = &self.datasets.corpus else { return };
        for vocabulary in self.vocabularies.each() {
            let measured = comparison.on_corpus.entry(vocabulary.serial).or_default();
            measured.keep(&self.jobs, (self.datasets.openings, &self.datasets.reading), (), || {
                let (path, reading, vocabulary) = (path.clone(), self.datasets.reading.clone(), vocabulary.clone());
                (Label("job_counting", vocabulary.name.clone()), move |job: &Job| {
                    let corpus = Corpus::open(&[path], reading)?;
                    let stats = corpus::measure(&corpus, Some(&vocabulary), cpu::cores(), job, &|_| {})?;
                    size_curve(&vocabulary, &corpus, &stats, job).map(|curve| (stats, curve))
                })
            });
            // Each pass uses all cores, so they take turns.
            if measured.outcome().is_none() {
                break;
            }
        }
    }
}
