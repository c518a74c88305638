//! One thread's use of a tokenizer. It borrows a cache and hands it back warm.

use super::bpe::{self, Sink};
use super::{Encoding, Model, Options, Tokenizer, subword};
use crate::core::error::{Cause, Result};

/// The cache and the buffers of either engine.
#[derive(Default)]
pub struct Scratch {
    bytes: bpe::Scratch,
    characters: subword::Scratch,
}

pub struct Session<'a> {
    tokenizer: &'a Tokenizer,
    scratch: Option<Scratch>,
}

impl Tokenizer {
    pub fn session(&self) -> Session<'_> {
        Session { tokenizer: self, scratch: self.idle.lock().ok().and_then(|mut idle| idle.pop()) }
    }
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        // One is kept for the next keystroke; those of a pass over all cores would only hold memory.
        if let Ok(mut idle) = self.tokenizer.idle.lock()
            && idle.is_empty()
        {
            idle.extend(self.scratch.take());
        }
    }
}

impl Session<'_> {
    pub fn count(&mut self, text: &[u8], options: Options) -> Result<usize> {
        let mut count = 0;
        self.feed(text, options, &mut count).map(|()| count)
    }

    /// Replaces the content of `ids`.
    pub fn ids(&mut self, text: &[u8], options: Options, ids: &mut Vec<u32>) -> Result<()> {
        ids.clear();
        self.feed(text, options, ids)
    }

    pub fn encode(&mut self, text: &[u8], options: Options) -> Result<Encoding> {
        let tokenizer = self.tokenizer;
        let encoding = match &tokenizer.model {
            Model::Engine(engine) => engine.encode(text, options, &mut self.scratch.get_or_insert_default().bytes),
            Model::Subword(subword) => utf8(text).and_then(|text| subword.encode(text, options)),
            Model::Library(library) => utf8(text).and_then(|text| library.encode(text, options, true)),
            Model::Lookup(lookup) => utf8(text).map(|text| {
                let mut encoding = Encoding::default();
                lookup.encode(text, |id, range| encoding.push(id, range));
                encoding
            }),
        };
        let mut encoding = encoding.map_err(|cause| tokenizer.fault(cause))?;
        if options.add_special {
            let (before, after) = &self.tokenizer.frame;
            encoding.ids.splice(..0, before.iter().copied());
            encoding.offsets.splice(..0, before.iter().map(|_| 0..0));
            after.iter().for_each(|&id| encoding.push(id, 0..0));
        }
        Ok(encoding)
    }

    fn feed(&mut self, text: &[u8], options: Options, sink: &mut impl Sink) -> Result<()> {
        let tokenizer = self.tokenizer;
        if options.add_special {
            sink.tokens(&tokenizer.frame.0, 0..0);
        }
        let fed = match &tokenizer.model {
            Model::Engine(engine) => engine.feed(text, options, &mut self.scratch.get_or_insert_default().bytes, sink),
            Model::Subword(subword) => utf8(text).and_then(|text| {
                let Scratch { bytes, characters } = self.scratch.get_or_insert_default();
                subword.feed(text, options, characters, &mut bytes.stages, sink)
            }),
            Model::Library(library) => utf8(text)
                .and_then(|text| library.encode(text, options, false))
                .map(|encoded| sink.tokens(&encoded.ids, 0..0)),
            Model::Lookup(lookup) => utf8(text).map(|text| lookup.encode(text, |id, range| sink.tokens(&[id], range))),
        };
        if options.add_special {
            sink.tokens(&tokenizer.frame.1, 0..0);
        }
        fed.map_err(|cause| tokenizer.fault(cause))
    }
}

fn utf8(text: &[u8]) -> Result<&str, Cause> {
    simdutf8::compat::from_utf8(text).map_err(|error| Cause::NeedsUtf8 { offset: error.valid_up_to() })
}
