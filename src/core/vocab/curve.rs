//! How many tokens a corpus needs when a vocabulary is cut to a smaller size.

use super::held_out::Part;
use crate::core::corpus::Corpus;
use crate::core::cpu;
use crate::core::error::Result;
use crate::core::job::Job;
use crate::core::tokenizer::bpe::{Engine, Rule};
use crate::core::tokenizer::lookup::is_blank;
use crate::core::tokenizer::{Model, Tokenizer};

/// Pieces that a thread counts before it merges them, which bounds its memory.
const PENDING_PIECES: usize = 200_000;

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Point {
    pub size: u64,
    pub tokens: u64,
}

/// `uses` is how often the text takes each merge or entry, and `tokens` what the whole vocabulary needs for it.
/// Empty for a model that cannot be cut.
pub fn size_curve(tokenizer: &Tokenizer, uses: &[u64], tokens: u64) -> Vec<Point> {
    let size = tokenizer.size() as u64;
    let (savings, smallest): (Vec<u64>, u64) = match (tokenizer.engine(), &tokenizer.model) {
        (Some(engine), _) => (uses.to_vec(), 256 + engine.vocabulary.added.len() as u64),
        // A unit that is cut from a counted vocabulary is taken to be spelled in bytes.
        (None, Model::Lookup(lookup)) => {
            let saving = |(entry, count): (&String, &u64)| count * entry.len().saturating_sub(1) as u64;
            (lookup.entries.iter().zip(uses).map(saving).collect(), 16.min(size))
        }
        _ => return Vec::new(),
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
    sizes.into_iter().map(|size| Point { size, tokens: tokens + lost(size) }).collect()
}

/// For each part, how often each merge is taken, which is the tokens that it saves. A cut vocabulary merges like the
/// whole one up to the first merge that it lacks.
pub(super) fn merges_taken(engine: &Engine, corpus: &Corpus, parts: &[Part], job: &Job) -> Result<Vec<Vec<u64>>> {
    let table = &engine.vocabulary.table;
    let added = &engine.vocabulary.added;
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
    let start = || vec![(Pending::default(), vec![0; ranks]); parts.len()];
    let (states, _) = corpus.fold(cpu::cores(), job, start, |state, documents| {
        documents.each(|document| {
            if document.chars().all(is_blank) {
                return Ok(());
            }
            for (part, (pending, _)) in parts.iter().zip(state.iter_mut()) {
                part.each(document, |text| {
                    let count = |piece: &[u8]| match pending.get_mut(piece) {
                        Some(count) => *count += 1,
                        None => {
                            pending.insert(piece.to_vec(), 1);
                        }
                    };
                    Ok(engine.pieces(text.as_bytes(), count)?)
                })?;
            }
            Ok(())
        })?;
        for (pending, savings) in state.iter_mut() {
            if pending.len() > PENDING_PIECES {
                flush(pending, savings);
            }
        }
        Ok(())
    })?;
    let mut totals = vec![vec![0; ranks]; parts.len()];
    for state in states {
        for (total, (mut pending, savings)) in totals.iter_mut().zip(state) {
            flush(&mut pending, total);
            for (total, saving) in total.iter_mut().zip(savings) {
                *total += saving;
            }
        }
    }
    Ok(totals)
}
