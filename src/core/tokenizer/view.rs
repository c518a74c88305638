//! A text as the playground draws it: clusters of whole characters, each with its tokens.

use std::ops::Range;

use unicode_normalization_alignments::UnicodeNormalization;

use super::{Model, Options, Tokenizer};
use crate::core::error::Result;

#[derive(Clone, Debug, PartialEq)]
pub struct Cluster {
    pub text: Range<u32>,
    /// Indices into the ids: several where characters are split, none where text is dropped.
    pub tokens: Range<u32>,
    pub is_unknown: bool,
    /// Another vocabulary on show cuts this stretch differently.
    pub differs: bool,
}

impl Cluster {
    pub fn bytes(&self) -> Range<usize> {
        self.text.start as usize..self.text.end as usize
    }
}

pub struct View {
    pub ids: Vec<u32>,
    pub clusters: Vec<Cluster>,
}

impl View {
    pub fn new(tokenizer: &Tokenizer, text: &str, options: Options) -> Result<Self> {
        let encoding = tokenizer.encode(text.as_bytes(), Options { exact_offsets: true, ..options })?;
        let unknown = tokenizer.unknown();
        let mut clusters = Vec::<Cluster>::new();
        let mut done = 0;
        let dropped = |text: Range<u32>, at: u32| {
            (!text.is_empty()).then_some(Cluster { text, tokens: at..at, is_unknown: false, differs: false })
        };
        let may_compose = !matches!(tokenizer.model, Model::Lookup(_));
        let end_last = |clusters: &mut Vec<Cluster>, done: u32, next: u32| match clusters.last_mut() {
            Some(last) if may_compose && done < next && !last.text.is_empty() => {
                last.text.end = composed_end(text, done as usize..next as usize) as u32;
                last.text.end
            }
            _ => done,
        };
        for ((range, &id), index) in encoding.offsets.iter().zip(&encoding.ids).zip(0..) {
            // BOS and EOS stand for no text.
            let (start, end) = if range.is_empty() { (done, done) } else { (range.start as u32, range.end as u32) };
            match clusters.last_mut() {
                Some(last) if start < done => {
                    last.text.end = end.max(done);
                    last.tokens.end = index + 1;
                    last.is_unknown |= Some(id) == unknown;
                }
                _ => {
                    done = end_last(&mut clusters, done, start);
                    clusters.extend(dropped(done..start, index));
                    clusters.push(Cluster {
                        text: start..end,
                        tokens: index..index + 1,
                        is_unknown: Some(id) == unknown,
                        differs: false,
                    });
                }
            }
            done = done.max(end);
        }
        done = end_last(&mut clusters, done, text.len() as u32);
        clusters.extend(dropped(done..text.len() as u32, encoding.ids.len() as u32));
        Ok(Self { ids: encoding.ids, clusters })
    }

    pub fn ids_of(&self, cluster: &Cluster) -> &[u32] {
        &self.ids[cluster.tokens.start as usize..cluster.tokens.end as usize]
    }
}

/// Offsets leave out an accent that NFC joined to its letter, though it is not dropped. Gives where such accents at the start of `gap` end.
fn composed_end(text: &str, gap: Range<usize>) -> usize {
    const LONGEST_LETTER: usize = 12;
    let from = text.floor_char_boundary(gap.start.saturating_sub(LONGEST_LETTER));
    let letters = |end: usize| text[from..end].nfc().count();
    let ends = text[gap.clone()].char_indices().map(|(at, mark)| gap.start + at + mark.len_utf8());
    ends.take_while(|&end| !text[..end].ends_with(|last: char| last.is_ascii()) && letters(end) == letters(gap.start))
        .last()
        .unwrap_or(gap.start)
}

/// Marks the clusters that not all views have. Who keeps the space beside a word is no difference.
pub fn mark_differences(text: &str, views: &mut [&mut View]) {
    if views.len() < 2 {
        return;
    }
    let cut = |cluster: &Cluster| {
        let own = &text[cluster.bytes()];
        (!own.trim().is_empty())
            .then(|| (cluster.bytes().end - own.trim_start().len(), own.trim().len(), cluster.tokens.len()))
    };
    let all: Vec<Vec<_>> = views.iter().map(|view| view.clusters.iter().filter_map(cut).collect()).collect();
    for view in views {
        let mut others: Vec<_> = all.iter().map(|cuts| cuts.iter().peekable()).collect();
        for cluster in &mut view.clusters {
            let Some(own) = cut(cluster) else { continue };
            for other in &mut others {
                while other.next_if(|cut| cut.0 < own.0).is_some() {}
                cluster.differs |= other.peek() != Some(&&own);
            }
        }
    }
}
