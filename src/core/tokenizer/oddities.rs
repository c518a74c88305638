//! What is unusual about a vocabulary that still opens.

use std::collections::HashSet;

use super::{Model, Tokenizer};
use crate::core::coded::coded;

coded! {
    Oddity, "oddity_" {
        MissingBytes { count: usize, bytes: String } = "missing_bytes",
        DuplicateTokens { count: usize, first: String } = "duplicate_tokens",
        SharedIds { count: usize, first: String } = "shared_ids",
        EmptyTokens { count: usize, first: String } = "empty_tokens",
        IdGaps { count: u64, first: String } = "id_gaps",
        LengthSettings = "length_settings",
    }
}

impl Tokenizer {
    pub fn oddities(&self) -> Vec<Oddity> {
        let tokens = self.tokens();
        let mut oddities = self.noted.clone();
        if let Model::Engine(engine) = &self.model {
            let missing: Vec<_> = (0..=u8::MAX)
                .filter(|&byte| engine.vocabulary.table.id(&[byte]).is_none())
                .map(|byte| format!("{byte:02X}"))
                .collect();
            if !missing.is_empty() {
                oddities.push(Oddity::MissingBytes { count: missing.len(), bytes: missing.join(" ") });
            }
        }
        let mut note = |ids: Vec<u32>, oddity: fn(usize, String) -> Oddity| {
            if let Some(first) = ids.first() {
                oddities.push(oddity(ids.len(), first.to_string()));
            }
        };
        let mut seen = HashSet::new();
        note(
            tokens.iter().filter(|token| !seen.insert(&token.spelling)).map(|token| token.id).collect(),
            |count, first| Oddity::DuplicateTokens { count, first },
        );
        note(
            tokens.windows(2).filter(|pair| pair[0].id == pair[1].id).map(|pair| pair[0].id).collect(),
            |count, first| Oddity::SharedIds { count, first },
        );
        // A character vocabulary's padding is empty by design.
        let is_padding = |id: u32| id == 0 && matches!(self.model, Model::Lookup(_));
        let empty = tokens.iter().filter(|token| token.spelling.is_empty() && !is_padding(token.id));
        note(empty.map(|token| token.id).collect(), |count, first| Oddity::EmptyTokens { count, first });

        let after_previous = [0].into_iter().chain(tokens.iter().map(|token| u64::from(token.id) + 1));
        let gaps: Vec<_> = after_previous
            .zip(tokens)
            .map(|(from, token)| from..u64::from(token.id))
            .filter(|gap| !gap.is_empty())
            .collect();
        if let Some(first) = gaps.first() {
            let count = gaps.iter().map(|gap| gap.end - gap.start).sum();
            oddities.push(Oddity::IdGaps { count, first: first.start.to_string() });
        }
        oddities
    }
}
