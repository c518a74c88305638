//! One thread's use of a tokenizer. It borrows a cache and hands it back warm.

use super::bpe::{self, Part, Sink};
use super::queue::{Mark, Marked, Queue, Tokens};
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
    queue: Queue,
}

impl Tokenizer {
    pub fn session(&self) -> Session<'_> {
        Session {
            tokenizer: self,
            scratch: self.idle.lock().ok().and_then(|mut idle| idle.pop()),
            queue: Queue::default(),
        }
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

    /// Keeps `text` for [`Self::drain`], which is quicker for short texts than [`Self::ids`] with the default options.
    pub fn queue(&mut self, text: &str) -> Result<()> {
        let tokenizer = self.tokenizer;
        let queue = &mut self.queue;
        let options = Options::default();
        let queued = match &tokenizer.model {
            Model::Engine(engine) => engine.parts(text.as_bytes(), options, false, |part, _| {
                match part {
                    Part::Added(id, _) => queue.mark(Mark::Added(id)),
                    Part::Plain(plain) => {
                        queue.text.extend_from_slice(plain);
                        queue.part_ends.push(queue.text.len());
                    }
                }
                Ok(())
            }),
            Model::Subword(subword) => {
                subword.prepare(text, options, &mut self.scratch.get_or_insert_default().characters, &mut queue.text)
            }
            Model::Library(_) | Model::Lookup(_) => {
                let mut ids = std::mem::take(&mut queue.tokens.ids);
                self.feed(text.as_bytes(), options, &mut ids)?;
                self.queue.tokens.ends.push(ids.len());
                self.queue.tokens.ids = ids;
                return Ok(());
            }
        };
        queue.mark(Mark::EndOfText);
        queued.map_err(|cause| tokenizer.fault(cause))
    }

    /// Gives `take` the tokens of the texts that were queued since the last time.
    pub fn drain(&mut self, take: impl FnOnce(&Tokens)) -> Result<()> {
        let Queue { text, part_ends, marks, tokens } = &mut self.queue;
        let mut sink = Marked::new(marks, tokens);
        match &self.tokenizer.model {
            Model::Engine(engine) => {
                let scratch = &mut self.scratch.get_or_insert_default().bytes;
                engine.plain(text, part_ends, scratch, &mut sink).map_err(|cause| self.tokenizer.fault(cause))?;
            }
            Model::Subword(subword) => {
                let Scratch { bytes, characters } = self.scratch.get_or_insert_default();
                subword.feed_prepared(text, characters, &mut bytes.stages, &mut sink);
            }
            Model::Library(_) | Model::Lookup(_) => {}
        }
        sink.finish();
        take(tokens);
        self.queue.clear();
        Ok(())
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
            for &id in after {
                encoding.push(id, 0..0);
            }
        }
        Ok(encoding)
    }

    fn feed(&mut self, text: &[u8], options: Options, sink: &mut impl Sink) -> Result<()> {
        let tokenizer = self.tokenizer;
        if options.add_special {
            sink.tokens(&tokenizer.frame.0, 0..0);
        }
        let outcome = match &tokenizer.model {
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
        outcome.map_err(|cause| tokenizer.fault(cause))
    }
}

fn utf8(text: &[u8]) -> Result<&str, Cause> {
    simdutf8::compat::from_utf8(text).map_err(|error| Cause::NeedsUtf8 { offset: error.valid_up_to() })
}
