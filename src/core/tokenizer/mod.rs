//! Tokenizers of any format behind one interface.

pub mod bpe;
mod embedded;
mod formats;
mod library;
pub mod lookup;
mod normalizer;
mod oddities;
mod queue;
mod rewritten;
mod session;
pub mod spelling;
pub mod subword;
#[cfg(test)]
mod testing;
mod trie;
pub mod view;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};

pub use bpe::Pattern;
use bpe::{Engine, Merges, Splitter};
pub use embedded::Embedded;
pub use formats::{Format, SIZE_LIMIT, file_in, gguf, is_vocabulary_file};
use library::Library;
use lookup::Lookup;
pub use oddities::Oddity;
use session::Scratch;
pub use session::Session;
use subword::{Family, Subword};

use super::error::{Cause, Error, Result};

/// How one text is encoded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Hash)]
pub struct Options {
    pub specials_as_text: bool,
    /// Adds BOS and EOS where the tokenizer has them.
    pub add_special: bool,
    /// Offsets that cover a token's bytes exactly, where the reference's leave out spaces or slip past dropped bytes.
    pub exact_offsets: bool,
}

/// The tokens of one text.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Encoding {
    pub ids: Vec<u32>,
    /// Byte ranges, widened to whole characters.
    pub offsets: Vec<Range<usize>>,
}

impl Encoding {
    fn push(&mut self, id: u32, range: Range<usize>) {
        self.ids.push(id);
        self.offsets.push(range);
    }
}

/// One entry of a vocabulary.
#[derive(Clone, Debug, PartialEq)]
pub struct Token {
    pub id: u32,
    /// As the file writes it.
    pub spelling: String,
    /// The text that it stands for.
    pub bytes: Vec<u8>,
    pub is_special: bool,
}

/// What does a tokenizer's encoding.
pub enum Model {
    /// Byte-level BPE.
    Engine(Box<Engine>),
    Subword(Box<Subword>),
    Library(Box<Library>),
    Lookup(Lookup),
}

/// A vocabulary with all that is needed to encode and decode with it.
pub struct Tokenizer {
    pub name: String,
    /// Unset for one that was built and not saved.
    pub path: Option<PathBuf>,
    pub format: Format,
    pub model: Model,
    /// The file names no split pattern and is not a known one, so the user picks.
    pub pattern_is_open: bool,
    pub embedded: Embedded,
    /// The ids that the engine puts before and after a text on request.
    frame: (Vec<u32>, Vec<u32>),
    /// Oddities that only the loader could see.
    noted: Vec<Oddity>,
    tokens: OnceLock<Vec<Token>>,
    /// Warm caches that no session is using.
    idle: Mutex<Vec<Scratch>>,
}

impl Tokenizer {
    /// Opens a file, or a folder that holds one. `pattern` serves where the file has none.
    pub fn open(path: &Path, pattern: Option<Pattern>) -> Result<Self> {
        formats::open(path, pattern)
    }

    pub fn from_json(json: &str) -> Result<Self, Cause> {
        formats::from_json(json)
    }

    pub fn new(format: Format, model: Model) -> Self {
        Self {
            name: String::new(),
            path: None,
            format,
            model,
            pattern_is_open: false,
            embedded: Embedded::default(),
            frame: Default::default(),
            noted: Vec::new(),
            tokens: OnceLock::new(),
            idle: Mutex::default(),
        }
    }

    pub fn engine(&self) -> Option<&Engine> {
        if let Model::Engine(engine) = &self.model { Some(engine) } else { None }
    }

    pub fn pattern(&self) -> Option<Pattern> {
        if let Some(Splitter::Known(pattern)) = self.engine()?.vocabulary.splitter { Some(pattern) } else { None }
    }

    /// Fails while the split pattern is still to be picked.
    pub fn ready(&self) -> Result<()> {
        if self.pattern_is_open && self.pattern().is_none() { Err(self.fault(Cause::NeedsPattern)) } else { Ok(()) }
    }

    /// In the order of the ids, added tokens included.
    pub fn tokens(&self) -> &[Token] {
        self.tokens.get_or_init(|| match &self.model {
            Model::Engine(engine) => engine_tokens(engine),
            Model::Subword(subword) => subword.listing.tokens(),
            Model::Library(library) => library.tokens(),
            Model::Lookup(lookup) => lookup.tokens(),
        })
    }

    pub fn token(&self, id: u32) -> Option<&Token> {
        let tokens = self.tokens();
        let at_its_place = tokens.get(id as usize).filter(|token| token.id == id);
        at_its_place.or_else(|| tokens.binary_search_by_key(&id, |token| token.id).ok().map(|index| &tokens[index]))
    }

    pub fn size(&self) -> usize {
        self.tokens().len()
    }

    pub fn unknown(&self) -> Option<u32> {
        match &self.model {
            Model::Engine(_) => None,
            Model::Subword(subword) => subword.listing.unknown,
            Model::Library(library) => library.unknown(),
            Model::Lookup(lookup) => lookup.unknown,
        }
    }

    pub fn encode(&self, text: &[u8], options: Options) -> Result<Encoding> {
        self.session().encode(text, options)
    }

    /// Whether it is a BPE, whose merges can be stepped through.
    pub fn has_merges(&self) -> bool {
        match &self.model {
            Model::Engine(_) => true,
            Model::Subword(subword) => subword.family() == Family::Bpe,
            Model::Library(library) => library.has_merges(),
            Model::Lookup(_) => false,
        }
    }

    /// The merges of the piece that holds byte `at` of `text`; nothing if an added token is there.
    pub fn merges_at(&self, text: &str, at: usize, options: Options) -> Result<Option<Merges>> {
        let merges = match &self.model {
            Model::Engine(engine) => engine.merges_at(text.as_bytes(), at, options),
            Model::Subword(subword) => subword.merges_at(text, at, options),
            Model::Library(library) => library.merges_at(text, at, options),
            Model::Lookup(_) => Ok(None),
        };
        merges.map_err(|cause| self.fault(cause))
    }

    pub fn decode(&self, ids: &[u32]) -> Result<Vec<u8>> {
        let unknown_id = |id: u32| self.fault(Cause::UnknownId { id: id.to_string() });
        if let Some(engine) = self.engine() {
            let tokens = ids.iter().map(|&id| engine.vocabulary.table.get(id).ok_or_else(|| unknown_id(id)));
            return Ok(tokens.collect::<Result<Vec<_>>>()?.concat());
        }
        match (&self.model, ids.iter().find(|&&id| self.token(id).is_none())) {
            (_, Some(&id)) => Err(unknown_id(id)),
            (Model::Subword(subword), _) => {
                subword.listing.decode(ids).map(String::into_bytes).map_err(|cause| self.fault(cause))
            }
            (Model::Library(library), _) => {
                library.decode(ids).map(String::into_bytes).map_err(|cause| self.fault(cause))
            }
            (Model::Lookup(lookup), _) => Ok(lookup.decode(ids).into_bytes()),
            (Model::Engine(_), _) => Ok(Vec::new()),
        }
    }

    fn fault(&self, cause: Cause) -> Error {
        Error { path: self.path.clone(), cause }
    }
}

fn engine_tokens(engine: &Engine) -> Vec<Token> {
    let added: foldhash::HashMap<_, _> = engine.vocabulary.added.iter().map(|added| (added.id, added)).collect();
    let token = |(id, bytes): (u32, &[u8])| {
        let added = added.get(&id);
        let spelling = added.map_or_else(|| spelling::spell(bytes), |added| added.content.clone());
        Token {
            id,
            spelling,
            bytes: added.map_or(bytes, |added| added.content.as_bytes()).to_vec(),
            is_special: added.is_some_and(|added| added.special),
        }
    };
    engine.vocabulary.table.iter().map(token).collect()
}
