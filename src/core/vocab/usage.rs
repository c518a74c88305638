//! What a vocabulary makes of a corpus: of the whole, of its held-out tenth, and of each script in it.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::build;
use super::curve::{self, Point};
use super::held_out::{Part, is_own_text};
use super::writing::script_of;
use crate::core::corpus::{Corpus, Faults};
use crate::core::cpu;
use crate::core::error::Result;
use crate::core::job::Job;
use crate::core::tokenizer::lookup::is_blank;
use crate::core::tokenizer::{Model, Options, Tokenizer};

/// Above every real vocabulary. A file may name far higher ids, and must not cost memory for it.
const COUNTED_IDS: usize = 1 << 21;

/// Some text, and the tokens that it takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Amounts {
    pub bytes: u64,
    pub characters: u64,
    pub tokens: u64,
    pub unknown: u64,
}

impl Amounts {
    pub fn bytes_per_token(self) -> Option<f64> {
        self.per_token(self.bytes)
    }

    pub fn characters_per_token(self) -> Option<f64> {
        self.per_token(self.characters)
    }

    pub fn unknown_share(self) -> f64 {
        self.per_token(self.unknown).unwrap_or(0.0)
    }

    fn per_token(self, amount: u64) -> Option<f64> {
        (self.tokens > 0).then(|| amount as f64 / self.tokens as f64)
    }

    fn add(&mut self, other: Self) {
        self.bytes += other.bytes;
        self.characters += other.characters;
        self.tokens += other.tokens;
        self.unknown += other.unknown;
    }
}

/// One vocabulary on one part of a corpus.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Usage {
    pub total: Amounts,
    /// By the script that each document is mostly in, with the most text first.
    pub by_script: Vec<(String, Amounts)>,
    /// Of the vocabulary that was measured, which may be a rebuilt one.
    pub size: usize,
    /// How many of its tokens occur.
    pub used: usize,
    /// Empty unless it was asked for, and for a vocabulary that cannot be cut.
    pub curve: Vec<Point>,
}

/// Whether the vocabulary has seen the text that it is measured on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Exposure {
    /// Nothing shows that it has.
    Unseen,
    /// It was built on it, so the held-out figures are of one that was built again without that tenth.
    Rebuilt,
    /// It was built on it and cannot be built again, so all its figures flatter it.
    Flattered,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Measured {
    pub corpus_name: String,
    pub whole: Usage,
    pub held_out: Usage,
    pub exposure: Exposure,
    /// Chats are counted by the words of their messages, without a template.
    pub has_chats: bool,
    pub faults: Faults,
}

/// Vocabularies on one corpus are compared on the same text: the held-out tenth, as soon as one of them needs it.
pub fn needs_held_out<'a>(all: impl IntoIterator<Item = &'a Measured>) -> bool {
    all.into_iter().any(|one| one.exposure == Exposure::Rebuilt)
}

pub fn measure(tokenizer: &Tokenizer, corpus: &Corpus, with_curve: bool, job: &Job) -> Result<Measured> {
    tokenizer.ready()?;
    let ([mut whole, mut held_out], faults) = survey(tokenizer, corpus, [Part::Whole, Part::HeldOut], job)?;
    // A vocabulary's own text takes most of its tokens, so other texts are spared the second pass.
    if with_curve || whole.used() * 4 >= tokenizer.size() {
        rank(tokenizer, corpus, [&mut whole, &mut held_out], job)?;
    }
    let mut measured = Measured {
        corpus_name: corpus.name.clone(),
        whole: whole.usage(tokenizer, with_curve),
        held_out: held_out.usage(tokenizer, with_curve),
        exposure: Exposure::Unseen,
        has_chats: whole.has_chats,
        faults,
    };
    if !is_own_text(&whole.uses) {
        return Ok(measured);
    }
    measured.exposure = Exposure::Flattered;
    let has_both_parts = (1..measured.whole.total.bytes).contains(&measured.held_out.total.bytes);
    if has_both_parts && let Some(rebuilt) = build::without_held_out(tokenizer, &whole.uses, corpus, job)? {
        let ([mut unseen], _) = survey(&rebuilt, corpus, [Part::HeldOut], job)?;
        if with_curve {
            rank(&rebuilt, corpus, [&mut unseen], job)?;
        }
        measured.held_out = unseen.usage(&rebuilt, with_curve);
        measured.exposure = Exposure::Rebuilt;
    }
    Ok(measured)
}

/// What has been counted in one part.
struct Tally {
    part: Part,
    by_script: BTreeMap<&'static str, Amounts>,
    by_id: Vec<u64>,
    /// How often each merge or entry is taken, by rank. Empty until [`rank`] has run.
    uses: Vec<u64>,
    has_chats: bool,
}

impl Tally {
    fn new(part: Part) -> Self {
        Self { part, by_script: BTreeMap::new(), by_id: Vec::new(), uses: Vec::new(), has_chats: false }
    }

    fn add(&mut self, text: &str, ids: &[u32], unknown_id: Option<u32>) {
        let mut unknown = 0;
        for &id in ids.iter().filter(|&&id| (id as usize) < COUNTED_IDS) {
            if id as usize >= self.by_id.len() {
                self.by_id.resize(id as usize + 1, 0);
            }
            self.by_id[id as usize] += 1;
            unknown += u64::from(Some(id) == unknown_id);
        }
        let bytes = text.len() as u64;
        let characters = text.chars().count() as u64;
        let amounts = Amounts { bytes, characters, tokens: ids.len() as u64, unknown };
        self.by_script.entry(script_of(text)).or_default().add(amounts);
    }

    fn absorb(&mut self, other: Self) {
        self.has_chats |= other.has_chats;
        for (script, amounts) in other.by_script {
            self.by_script.entry(script).or_default().add(amounts);
        }
        self.by_id.resize(self.by_id.len().max(other.by_id.len()), 0);
        for (own, more) in self.by_id.iter_mut().zip(other.by_id) {
            *own += more;
        }
    }

    fn used(&self) -> usize {
        self.by_id.iter().filter(|&&count| count > 0).count()
    }

    fn usage(&self, tokenizer: &Tokenizer, with_curve: bool) -> Usage {
        let mut total = Amounts::default();
        let mut by_script = Vec::new();
        for (&script, &amounts) in &self.by_script {
            total.add(amounts);
            by_script.push((script.to_owned(), amounts));
        }
        by_script.sort_by_key(|(_, amounts)| Reverse(amounts.bytes));
        let curve = if with_curve { curve::size_curve(tokenizer, &self.uses, total.tokens) } else { Vec::new() };
        Usage { total, by_script, size: tokenizer.size(), used: self.used(), curve }
    }
}

/// Tokenizes each of `parts`, in one pass.
fn survey<const N: usize>(
    tokenizer: &Tokenizer,
    corpus: &Corpus,
    parts: [Part; N],
    job: &Job,
) -> Result<([Tally; N], Faults)> {
    let unknown_id = tokenizer.unknown();
    let start = || (parts.map(Tally::new), tokenizer.session(), Vec::new());
    let (states, faults) = corpus.fold(cpu::cores(), job, start, |(tallies, session, ids), documents| {
        documents.each_entry(|entry| {
            if entry.text.chars().all(is_blank) {
                return Ok(());
            }
            for tally in tallies.iter_mut() {
                tally.has_chats |= entry.chat.is_some();
                tally.part.each(entry.text, |text| {
                    session.ids(text.as_bytes(), Options::default(), ids)?;
                    tally.add(text, ids, unknown_id);
                    Ok(())
                })?;
            }
            Ok(())
        })
    })?;
    let mut totals = parts.map(Tally::new);
    for (tallies, ..) in states {
        for (total, tally) in totals.iter_mut().zip(tallies) {
            total.absorb(tally);
        }
    }
    Ok((totals, faults))
}

/// Fills in the tallies' `uses`, which for a BPE takes another pass.
fn rank<const N: usize>(tokenizer: &Tokenizer, corpus: &Corpus, tallies: [&mut Tally; N], job: &Job) -> Result<()> {
    if let Some(engine) = tokenizer.engine() {
        let parts: Vec<_> = tallies.iter().map(|tally| tally.part).collect();
        for (tally, uses) in tallies.into_iter().zip(curve::merges_taken(engine, corpus, &parts, job)?) {
            tally.uses = uses;
        }
    } else if let Model::Lookup(lookup) = &tokenizer.model {
        for tally in tallies {
            tally.uses.clone_from(&tally.by_id);
            tally.uses.resize(lookup.entries.len(), 0);
            if let Some(unknown) = lookup.unknown.and_then(|id| tally.uses.get_mut(id as usize)) {
                *unknown = 0;
            }
        }
    }
    Ok(())
}
