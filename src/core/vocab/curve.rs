//! How many tokens a corpus needs when a vocabulary is cut to a smaller size.

use crate::core::corpus::{Corpus, Stats};
use crate::core::cpu;
use crate::core::error::Result;
use crate::core::job::Job;
use crate::core::tokenizer::bpe::{Engine, Rule};
use crate::core::tokenizer::lookup::{Lookup, is_blank};
use crate::core::tokenizer::{Model, Tokenizer};

/// Pieces that a thread counts before it merges them, which bounds its memory.
const PENDING_PIECES: usize = 200_000;

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Point {
    pub size: u64,
    pub tokens: u64,
}

/// `stats` are the whole vocabulary's on this corpus. Empty for a model that cannot be cut.
pub fn size_curve(tokenizer: &Tokenizer, corpus: &Corpus, stats: &Stats, job: &Job) -> Result<Vec<Point>> {
    let size = tokenizer.size() as u64;
    let (savings, smallest) = match &tokenizer.model {
        Model::Engine(engine) => (savings_by_rank(engine, corpus, job)?, 256 + engine.vocabulary.added.len() as u64),
        Model::Lookup(lookup) => (savings_by_entry(lookup, stats), 16.min(size)),
        Model::Library(_) => return Ok(Vec::new()),
    };
    // Powers of two and their halves and quarters between, with the round thousands that people ask about.
    let powers = (4..31).flat_map(|power| [4, 5, 6, 7].map(|quarters| (quarters << power) / 4));
    let mut sizes: Vec<u64> = powers
        .chain((0..9).map(|power| 1000 << power))
        .chain([smallest, size])
        .filter(|cut| (smallest..=size).contains(cut))
        .collect();
    sizes.sort_unstable();
    sizes.dedup();
    let lost = |cut: u64| savings.iter().rev().take((size - cut) as usize).sum::<u64>();
    Ok(sizes.into_iter().map(|size| Point { size, tokens: stats.tokens.total + lost(size) }).collect())
}

/// A unit that is cut from a counted vocabulary is taken to be spelled in bytes.
fn savings_by_entry(lookup: &Lookup, stats: &Stats) -> Vec<u64> {
    let saving = |(id, entry): (usize, &String)| {
        let count = stats.frequencies.get(id).copied().filter(|_| lookup.unknown != Some(id as u32));
        count.unwrap_or(0) * entry.len().saturating_sub(1) as u64
    };
    lookup.entries.iter().enumerate().map(saving).collect()
}

/// The tokens that each merge saves. A cut vocabulary merges like the whole one up to the first merge that it lacks.
fn savings_by_rank(engine: &Engine, corpus: &Corpus, job: &Job) -> Result<Vec<u64>> {
    let (table, added) = (&engine.vocabulary.table, &engine.vocabulary.added);
    let (ranks, ids_are_ranks) = match &engine.vocabulary.rule {
        Rule::List { merges, .. } => (merges.len(), false),
        Rule::Ranks => (
            table
                .iter()
                .filter(|(id, _)| added.iter().all(|added| added.id != *id))
                .last()
                .map_or(0, |(id, _)| id as usize + 1),
            true,
        ),
    };
    type Pending = foldhash::HashMap<Vec<u8>, u64>;
    let flush = |pending: &mut Pending, savings: &mut Vec<u64>| {
        for (piece, count) in pending.drain() {
            let merges = engine.merges_of(&piece);
            let whole = merges.whole.map(|id| if ids_are_ranks { id as usize } else { ranks.saturating_sub(1) });
            let mut needed = 0;
            for (rank, _) in &merges.steps {
                needed = needed.max(*rank as usize);
                savings[whole.map_or(needed, |whole| whole.min(needed))] += count;
            }
            if let Some(saving) = whole.and_then(|whole| savings.get_mut(whole)) {
                *saving += count * merges.bytes.len().saturating_sub(merges.steps.len() + 1) as u64;
            }
        }
    };
    let (parts, _) = corpus.fold(
        cpu::cores(),
        job,
        || (Pending::default(), vec![0; ranks]),
        |(pending, savings), documents| {
            documents.each(|text| {
                let count = |piece: &[u8]| match pending.get_mut(piece) {
                    Some(count) => *count += 1,
                    None => drop(pending.insert(piece.to_vec(), 1)),
                };
                Ok(engine.pieces(if text.chars().all(is_blank) { &[] } else { text.as_bytes() }, count)?)
            })?;
            (pending.len() > PENDING_PIECES).then(|| flush(pending, savings));
            Ok(())
        },
    )?;
    let mut total = vec![0; ranks];
    for (mut pending, savings) in parts {
        flush(&mut pending, &mut total);
        total.iter_mut().zip(savings).for_each(|(total, saving)| *total += saving);
    }
    Ok(total)
}
