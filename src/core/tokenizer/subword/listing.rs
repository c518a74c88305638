//! A vocabulary's tokens by id, and the way from ids back to text.

use std::borrow::Cow;

use foldhash::HashMap;
use tokenizers::{Decoder, DecoderWrapper};

use crate::core::error::{Cause, guard};
use crate::core::tokenizer::bpe::{Added, Table};
use crate::core::tokenizer::normalizer::MARK;
use crate::core::tokenizer::{Token, spelling};

pub struct Listing {
    table: Table,
    pub unknown: Option<u32>,
    /// For the tokens that stand for their own spelling: whether each is special.
    literal: HashMap<u32, bool>,
    /// What the decoder is given, where that is not the token's spelling.
    pub decoded: HashMap<u32, String>,
    pub(super) inner_prefix: Option<String>,
    decoder: Option<DecoderWrapper>,
}

impl Listing {
    pub(super) fn new(
        table: Table,
        unknown: Option<u32>,
        added: Vec<Added>,
        controls: Vec<u32>,
        decoder: Option<DecoderWrapper>,
    ) -> Self {
        let added = added.into_iter().map(|added| (added.id, added.special));
        let literal = added.chain(controls.into_iter().map(|id| (id, true))).collect();
        Self { table, unknown, literal, decoded: HashMap::default(), inner_prefix: None, decoder }
    }

    /// The reference decodes an added token that is found after the normalizer in its normalized form.
    pub(super) fn note_normalized(&mut self, normalized: &[Added], is_unmarked: bool) {
        for Added { id, content, .. } in normalized {
            self.decoded.insert(*id, if is_unmarked { content.replace(' ', MARK) } else { content.clone() });
        }
    }

    /// The tokens that text can match. If `unmarked`, they have spaces for `▁`, and those with real spaces are left out.
    pub(super) fn reachable(&self, unmarked: bool) -> Vec<(Cow<'_, [u8]>, u32)> {
        let mut tokens = Vec::new();
        for (id, token) in self.table.iter().filter(|(id, token)| self.table.id(token) == Some(*id)) {
            if !unmarked {
                tokens.push((Cow::Borrowed(token), id));
            } else if !token.contains(&b' ') {
                let written = if token.is_ascii() {
                    token.into()
                } else {
                    String::from_utf8_lossy(token).replace(MARK, " ").into_bytes().into()
                };
                tokens.push((written, id));
            }
        }
        tokens
    }

    pub(super) fn spelling_unless_added(&self, id: u32) -> Option<&str> {
        let spelled = self.table.get(id).filter(|_| !self.literal.contains_key(&id))?;
        str::from_utf8(spelled).ok()
    }

    pub fn tokens(&self) -> Vec<Token> {
        let token = |(id, spelled): (u32, &[u8])| {
            let (spelling, literal) = (String::from_utf8_lossy(spelled).into_owned(), self.literal.get(&id));
            let bytes = if literal.is_some() {
                spelled.to_vec()
            } else {
                spelling::text_of(&spelling, self.inner_prefix.as_deref())
            };
            Token { id, spelling, bytes, is_special: literal == Some(&true) }
        };
        self.table.iter().map(token).collect()
    }

    pub fn decode(&self, ids: &[u32]) -> Result<String, Cause> {
        let mut tokens = Vec::with_capacity(ids.len());
        for &id in ids {
            let spelled = self.table.get(id).ok_or_else(|| Cause::UnknownId { id: id.to_string() })?;
            tokens
                .push(self.decoded.get(&id).cloned().unwrap_or_else(|| String::from_utf8_lossy(spelled).into_owned()));
        }
        let Some(decoder) = &self.decoder else { return Ok(tokens.join(" ")) };
        let outcome = guard(|| decoder.decode(tokens).map_err(|error| error.to_string())).and_then(|outcome| outcome);
        outcome.map_err(|detail| Cause::BadTokenizer { detail })
    }
}
