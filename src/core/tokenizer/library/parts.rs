//! Encoding a long text a part at a time. The `tokenizers` crate holds some 150 bytes for each byte that it is given.
//!
//! A part ends where white space begins, if no token could lie across that place. The next part is encoded with some
//! text before it, so that it is not taken for a start, and that text's tokens are dropped.

use std::collections::BTreeSet;

use crate::core::error::Cause;
use crate::core::tokenizer::{Encoding, Token};

/// More than an added token or a split pattern looks around.
const CONTEXT: usize = 256;
/// How far a seam is looked for, and how many are tried, before a part is left to grow.
const SEARCHED: usize = 1 << 14;
const ATTEMPTS: usize = 8;

/// Where a vocabulary's text may be parted.
pub struct SplitPoints {
    /// The gaps that some token holds, as their two bytes.
    bridged: BTreeSet<[u8; 2]>,
}

struct Seam {
    at: usize,
    context: usize,
    context_tokens: usize,
}

fn is_gap([before, after]: [u8; 2]) -> bool {
    !before.is_ascii_whitespace() && matches!(after, b' ' | b'\n')
}

impl SplitPoints {
    pub fn of(tokens: &[Token]) -> Self {
        let pairs = tokens.iter().flat_map(|token| token.bytes.array_windows().copied());
        Self { bridged: pairs.filter(|&pair| is_gap(pair)).collect() }
    }

    /// What `encode` makes of `text`, from parts of about `length` bytes.
    pub fn encode(
        &self,
        text: &str,
        length: usize,
        encode: impl Fn(&str) -> Result<Encoding, Cause>,
    ) -> Result<Encoding, Cause> {
        let mut whole = Encoding::default();
        let mut start = 0;
        let mut dropped = 0;
        let mut searched = 0;
        loop {
            searched += length;
            let seam = self.seam_near(text, searched, &encode)?;
            if seam.is_none() && searched < text.len() {
                continue;
            }
            let part = encode(&text[start..seam.as_ref().map_or(text.len(), |seam| seam.at)])?;
            whole.ids.extend(part.ids.iter().skip(dropped));
            whole.offsets.extend(part.offsets.iter().skip(dropped).map(|range| start + range.start..start + range.end));
            let Some(seam) = seam else { return Ok(whole) };
            start = seam.context;
            dropped = seam.context_tokens;
            searched = seam.at;
        }
    }

    /// A place soon after `from` at which the tokens before do not depend on the text after.
    fn seam_near(
        &self,
        text: &str,
        from: usize,
        encode: impl Fn(&str) -> Result<Encoding, Cause>,
    ) -> Result<Option<Seam>, Cause> {
        let bytes = text.as_bytes();
        let is_open = |pair| is_gap(pair) && !self.bridged.contains(&pair);
        let near = from..bytes.len().min(from + SEARCHED);
        for at in near.filter(|&at| is_open([bytes[at - 1], bytes[at]])).take(ATTEMPTS) {
            let context = text.floor_char_boundary(at.saturating_sub(CONTEXT));
            let before = encode(&text[context..at])?;
            let around = encode(&text[context..text.ceil_char_boundary(at + CONTEXT)])?;
            if around.ids.starts_with(&before.ids) && around.offsets.starts_with(&before.offsets) {
                return Ok(Some(Seam { at, context, context_tokens: before.ids.len() }));
            }
        }
        Ok(None)
    }
}
