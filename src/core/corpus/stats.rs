//! A corpus's figures, from one pass.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::common::{Faults, is_blank_document};
use super::{Corpus, Lengths};
use crate::core::error::Result;
use crate::core::job::Job;
use crate::core::tokenizer::{Options, Tokenizer};

const PUBLISH_EVERY: Duration = Duration::from_millis(200);
/// Above every real vocabulary, and above every code point.
const COUNTED_IDS: usize = 1 << 21;

#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Stats {
    pub name: String,
    pub bytes: u64,
    pub characters: Lengths,
    pub tokens: Lengths,
    /// By id; without a tokenizer, by code point.
    pub frequencies: Vec<u64>,
    pub unknown_id: Option<u32>,
    pub faults: Faults,
}

/// What a sequence length does to a corpus.
pub struct Packing {
    /// Documents longer than one sequence, and the tokens that cutting them loses.
    pub cut: u64,
    pub lost: u64,
    /// The share of padding when each document has a sequence to itself.
    pub padding: f64,
}

impl Stats {
    pub fn documents(&self) -> u64 {
        self.characters.count
    }

    pub fn median(&self) -> u64 {
        self.characters.percentile(0.5) as u64
    }

    /// Without a length, each document is a sample.
    pub fn samples(&self, length: Option<u64>) -> u64 {
        length.map_or(self.documents(), |length| self.tokens.total / length.max(1))
    }

    pub fn packing(&self, length: u64) -> Packing {
        let longer = || self.tokens.iter().filter(|(own, _)| *own > length);
        let lost: u64 = longer().map(|(own, times)| (own - length) * times).sum();
        let room = self.documents() as f64 * length as f64;
        let padding = if room > 0.0 { 1.0 - (self.tokens.total - lost) as f64 / room } else { 0.0 };
        Packing { cut: longer().map(|(_, times)| times).sum(), lost, padding }
    }

    pub fn unknown_share(&self) -> f64 {
        self.unknown_id
            .and_then(|id| self.frequencies.get(id as usize))
            .map_or(0.0, |&count| count as f64 / self.tokens.total.max(1) as f64)
    }

    pub fn bytes_per_token(&self) -> Option<f64> {
        (self.tokens.total > 0).then(|| self.bytes as f64 / self.tokens.total as f64)
    }

    /// The ids that occur, with their counts.
    pub fn used(&self) -> impl Iterator<Item = (u32, u64)> {
        (0..).zip(self.frequencies.iter().copied()).filter(|(_, count)| *count > 0)
    }

    pub fn most_frequent(&self, most: usize) -> Vec<(u32, u64)> {
        let mut used: Vec<_> = self.used().collect();
        used.sort_unstable_by_key(|&(id, count)| (std::cmp::Reverse(count), id));
        used.truncate(most);
        used
    }

    #[inline]
    fn tally(&mut self, id: u32) {
        match self.frequencies.get_mut(id as usize) {
            Some(count) => *count += 1,
            None if (id as usize) < COUNTED_IDS => {
                self.frequencies.resize(id as usize, 0);
                self.frequencies.push(1);
            }
            None => {}
        }
    }

    fn absorb(&mut self, other: &Self) {
        self.bytes += other.bytes;
        self.characters.absorb(&other.characters);
        self.tokens.absorb(&other.tokens);
        self.frequencies.resize(self.frequencies.len().max(other.frequencies.len()), 0);
        self.frequencies.iter_mut().zip(&other.frequencies).for_each(|(own, more)| *own += more);
    }
}

/// Without a tokenizer, a token is a character. `so_far` hears the figures as they grow.
pub fn measure(
    corpus: &Corpus,
    tokenizer: Option<&Tokenizer>,
    threads: usize,
    job: &Job,
    so_far: &(dyn Fn(&Stats) + Sync),
) -> Result<Stats> {
    tokenizer.map_or(Ok(()), Tokenizer::ready)?;
    let total = Mutex::new(Stats {
        name: corpus.name.clone(),
        unknown_id: tokenizer.and_then(Tokenizer::unknown),
        ..Stats::default()
    });
    let start = || (Stats::default(), tokenizer.map(Tokenizer::session), Vec::new(), Instant::now());
    let (rests, faults) = corpus.fold(threads, job, start, |(stats, session, ids, published), documents| {
        documents.each(|text| {
            if is_blank_document(text) {
                return Ok(());
            }
            let characters = if text.is_ascii() { text.len() } else { text.chars().count() };
            let tokens = if let Some(session) = session {
                session.ids(text.as_bytes(), Options::default(), ids)?;
                ids.iter().for_each(|&id| stats.tally(id));
                ids.len()
            } else {
                text.chars().for_each(|character| stats.tally(character.into()));
                characters
            };
            stats.bytes += text.len() as u64;
            stats.characters.add(characters as u64, 1);
            stats.tokens.add(tokens as u64, 1);
            Ok(())
        })?;
        if published.elapsed() > PUBLISH_EVERY {
            let mut total = total.lock().unwrap_or_else(PoisonError::into_inner);
            total.absorb(&std::mem::take(stats));
            so_far(&total);
            *published = Instant::now();
        }
        Ok(())
    })?;
    let mut total = total.into_inner().unwrap_or_else(PoisonError::into_inner);
    rests.iter().for_each(|(stats, ..)| total.absorb(stats));
    Ok(Stats { faults, ..total })
}
