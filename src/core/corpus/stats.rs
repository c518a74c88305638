//! A corpus's figures, from one pass.

use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::common::{Faults, is_blank_document};
use super::documents::{Documents, Entry};
use super::{Corpus, Lengths, Sample};
use crate::core::chat::Templates;
use crate::core::error::Result;
use crate::core::job::Job;
use crate::core::lock::locked;
use crate::core::tokenizer::{Options, Session, Tokenizer};

const PUBLISH_EVERY: Duration = Duration::from_millis(200);
/// Above every real vocabulary, and above every code point.
const COUNTED_IDS: usize = 1 << 21;
/// Shorter documents are gathered up to about this many bytes, and then encoded together.
const GATHERED: usize = 16 << 10;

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
    /// The field that was read, in rows that have fields.
    pub field: Option<String>,
    /// How many of the documents are chats.
    pub chats: u64,
    /// For each chat whose answers could be told: the length that keeps the first token of one, and the last one's end.
    answer_starts: Lengths,
    answer_ends: Lengths,
    pub longest: Option<Longest>,
}

/// The first of the documents with the most tokens.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct Longest {
    pub sample: Sample,
    pub tokens: u64,
    /// The number of its batch, so that the threads' order does not decide between equals.
    batch: u64,
}

/// The chats that a sequence length spoils.
#[derive(Clone, Copy)]
pub struct Spoiled {
    /// The chats that have an answer whose place is known.
    pub judged: u64,
    /// Nothing that the assistant says is left.
    pub without_answer: u64,
    /// The token that ends the last answer is cut off. These include the others.
    pub without_end: u64,
}

/// What a sequence length does to a corpus.
pub struct Packing {
    /// Documents longer than one sequence, and the tokens that cutting them loses.
    pub cut: u64,
    pub lost: u64,
    /// The share of padding when each document has a sequence to itself.
    pub padding: f64,
    /// Unset unless there are chats with an answer, under a template that shows where it is.
    pub chats: Option<Spoiled>,
}

impl Stats {
    /// The figures without the text of the longest document, which may be megabytes.
    pub fn without_longest(&self) -> Self {
        Self { longest: None, ..self.clone() }
    }

    pub fn documents(&self) -> u64 {
        self.characters.count
    }

    pub fn median(&self) -> u64 {
        self.characters.median()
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
        let chats = (self.answer_ends.count > 0).then(|| Spoiled {
            judged: self.answer_ends.count,
            without_answer: self.answer_starts.count_above(length),
            without_end: self.answer_ends.count_above(length),
        });
        Packing { cut: self.tokens.count_above(length), lost, padding, chats }
    }

    /// Of the lengths in tokens, each with its percent. Unset without documents.
    pub fn percentiles(&self) -> [(u64, Option<u64>); 3] {
        [50, 90, 99].map(|percent| (percent, self.tokens.nearest_rank(percent)))
    }

    pub fn unknown_share(&self) -> f64 {
        self.unknown_id
            .and_then(|id| self.frequencies.get(id as usize))
            .map_or(0.0, |&count| count as f64 / self.tokens.total.max(1) as f64)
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

    #[inline]
    fn is_new_longest(&self, tokens: u64, batch: u64) -> bool {
        self.longest.as_ref().is_none_or(|own| tokens > own.tokens || (tokens == own.tokens && batch < own.batch))
    }

    fn absorb(&mut self, other: &Self) {
        self.bytes += other.bytes;
        self.characters.absorb(&other.characters);
        self.tokens.absorb(&other.tokens);
        self.field = self.field.take().or_else(|| other.field.clone());
        self.chats += other.chats;
        self.answer_starts.absorb(&other.answer_starts);
        self.answer_ends.absorb(&other.answer_ends);
        if let Some(longest) = &other.longest
            && self.is_new_longest(longest.tokens, longest.batch)
        {
            self.longest = Some(longest.clone());
        }
        self.frequencies.resize(self.frequencies.len().max(other.frequencies.len()), 0);
        for (own, more) in self.frequencies.iter_mut().zip(&other.frequencies) {
            *own += more;
        }
    }
}

/// One thread's part of the count.
struct Counter<'a> {
    /// What it has counted since it last published.
    stats: Stats,
    published: Instant,
    tokenizer: Option<(&'a Tokenizer, Session<'a>)>,
    ids: Vec<u32>,
    templates: Option<&'a Templates>,
    /// The documents that are queued in the session, one after the other, and for each its line and its end.
    queued_text: String,
    queued: Vec<(u64, usize)>,
}

impl Counter<'_> {
    fn count_batch(&mut self, documents: &mut Documents<'_>) -> Result<()> {
        let file = documents.file;
        let batch = documents.number;
        self.stats.field = documents.field.take();
        documents.each_entry(|entry| {
            let text = entry.text;
            if is_blank_document(text) {
                return Ok(());
            }
            let characters = if text.is_ascii() { text.len() } else { text.chars().count() };
            self.stats.bytes += text.len() as u64;
            self.stats.characters.add(characters as u64, 1);
            if let Some((_, session)) = &mut self.tokenizer
                && entry.chat.is_none()
                && text.len() < GATHERED
            {
                session.queue(text)?;
                self.queued_text.push_str(text);
                self.queued.push((entry.line, self.queued_text.len()));
                return if self.queued_text.len() < GATHERED { Ok(()) } else { self.count_queued(file, batch) };
            }
            // Of equally long documents the first is kept, so they are counted in order.
            self.count_queued(file, batch)?;
            let tokens = self.count_tokens(entry, characters)? as u64;
            let stats = &mut self.stats;
            stats.tokens.add(tokens, 1);
            stats.chats += u64::from(entry.chat.is_some());
            if stats.is_new_longest(tokens, batch) {
                stats.longest = Some(Longest { sample: Sample::new(file, entry), tokens, batch });
            }
            Ok(())
        })?;
        self.count_queued(file, batch)
    }

    fn count_queued(&mut self, file: &Path, batch: u64) -> Result<()> {
        let Self { stats, tokenizer: Some((_, session)), queued_text, queued, .. } = self else { return Ok(()) };
        if queued.is_empty() {
            return Ok(());
        }
        session.drain(|encoded| {
            for &id in &encoded.ids {
                stats.tally(id);
            }
            let mut start = 0;
            let mut first_token = 0;
            for (&(line, end), &end_token) in queued.iter().zip(&encoded.ends) {
                let tokens = (end_token - first_token) as u64;
                stats.tokens.add(tokens, 1);
                if stats.is_new_longest(tokens, batch) {
                    let entry = Entry { text: &queued_text[start..end], line, chat: None, rendered: None };
                    stats.longest = Some(Longest { sample: Sample::new(file, &entry), tokens, batch });
                }
                start = end;
                first_token = end_token;
            }
        })?;
        queued_text.clear();
        queued.clear();
        Ok(())
    }

    fn count_tokens(&mut self, entry: &Entry<'_>, characters: usize) -> Result<usize> {
        let stats = &mut self.stats;
        let Some((tokenizer, session)) = &mut self.tokenizer else {
            for character in entry.text.chars() {
                stats.tally(character.into());
            }
            return Ok(characters);
        };
        if let (Some(chat), Some(rendered)) = (entry.chat, entry.rendered) {
            let encoding = session.encode(entry.text.as_bytes(), Options::default())?;
            let header = self.templates.map_or("", Templates::before_answer);
            if let Some(answers) = rendered.answers(chat, header, tokenizer, &encoding) {
                stats.answer_starts.add(answers.first_token as u64, 1);
                stats.answer_ends.add(answers.end_token as u64, 1);
            }
            self.ids = encoding.ids;
        } else {
            session.ids(entry.text.as_bytes(), Options::default(), &mut self.ids)?;
        }
        for &id in &self.ids {
            stats.tally(id);
        }
        Ok(self.ids.len())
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
    let start = || Counter {
        stats: Stats::default(),
        published: Instant::now(),
        tokenizer: tokenizer.map(|tokenizer| (tokenizer, tokenizer.session())),
        ids: Vec::new(),
        queued_text: String::new(),
        queued: Vec::new(),
        templates: corpus.templates.as_deref(),
    };
    let (counters, faults) = corpus.fold(threads, job, start, |counter, documents| {
        counter.count_batch(documents)?;
        if counter.published.elapsed() > PUBLISH_EVERY {
            let mut total = locked(&total);
            total.absorb(&std::mem::take(&mut counter.stats));
            so_far(&total);
            counter.published = Instant::now();
        }
        Ok(())
    })?;
    let mut total = total.into_inner().unwrap_or_else(PoisonError::into_inner);
    for counter in &counters {
        total.absorb(&counter.stats);
    }
    Ok(Stats { faults, ..total })
}
