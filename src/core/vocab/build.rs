//! Vocabularies by character (as Keras's), by word (as d2l's) and by byte-level BPE.

use std::cmp::Reverse;
use std::path::Path;

use serde_json::json;
use tokenizers::AddedToken;
use tokenizers::models::bpe::{BPE, BpeTrainer};

use super::held_out::Part;
use crate::core::corpus::{Corpus, Faults};
use crate::core::error::{Cause, Result};
use crate::core::job::Job;
use crate::core::tokenizer::bpe::Splitter;
use crate::core::tokenizer::lookup::{Cutting, Lookup, Unit};
use crate::core::tokenizer::{Format, Model, Pattern, Tokenizer, spelling};
use crate::core::{cpu, files};

/// The trainer's time grows with the square of a piece's length.
const LONGEST_PIECE: usize = 256;

#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Kind {
    Char,
    Word,
    #[default]
    Bpe,
}

impl Kind {
    pub const ALL: [Self; 3] = [Self::Char, Self::Word, Self::Bpe];

    pub fn name(self) -> &'static str {
        match self {
            Self::Char => "char",
            Self::Word => "word",
            Self::Bpe => "bpe",
        }
    }
}

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Recipe {
    pub kind: Kind,
    pub least_count: u64,
    pub reserved: Vec<String>,
    /// For [`Kind::Word`].
    pub cutting: Cutting,
    /// The most tokens.
    pub size: Option<usize>,
}

pub const DEFAULT_BPE_SIZE: usize = 8000;

/// A vocabulary that was built, as plain data.
#[derive(serde::Serialize, serde::Deserialize)]
pub struct Built {
    pub name: String,
    pub size: usize,
    /// The size that was asked of a BPE, if the corpus ran out of pairs before it.
    pub unreached_size: Option<usize>,
    json: String,
    /// Nothing for BPE.
    counted: Option<Counted>,
    /// Every unit of the corpus with its count, rare ones too, and how many of them made the cut. Empty for BPE.
    pub frequencies: Vec<(String, u64)>,
    pub kept: usize,
    pub faults: Faults,
}

/// The tokens of a vocabulary by character or by word.
#[derive(serde::Serialize, serde::Deserialize)]
struct Counted {
    entries: Vec<String>,
    cutting: Cutting,
    /// One token on each line.
    lines: String,
    /// The unit that a reader of `lines` takes them for.
    unit_of_lines: Unit,
}

/// How often each unit occurs, and where first.
#[derive(Default)]
struct Counts {
    units: foldhash::HashMap<String, (u64, (u64, usize))>,
    batch: u64,
}

impl Counts {
    fn add(&mut self, unit: &str) {
        match self.units.get_mut(unit) {
            Some((count, _)) => *count += 1,
            None => {
                self.units.insert(unit.to_owned(), (1, (self.batch, self.units.len())));
            }
        }
    }
}

/// By count, and ties by first appearance.
fn count(
    corpus: &Corpus,
    part: Part,
    job: &Job,
    cut: impl Fn(&str, &mut Counts) -> Result<(), Cause> + Sync,
) -> Result<(Vec<(String, u64)>, Faults)> {
    let (mut states, faults) = corpus.fold(cpu::cores(), job, Counts::default, |counts, documents| {
        counts.batch = documents.number;
        documents.each(|document| part.each(document, |text| Ok(cut(text, counts)?)))
    })?;
    let mut total = states.pop().unwrap_or_default().units;
    for (unit, (count, first)) in states.into_iter().flat_map(|state| state.units) {
        total.entry(unit).and_modify(|known| *known = (known.0 + count, known.1.min(first))).or_insert((count, first));
    }
    let mut sorted: Vec<_> = total.into_iter().collect();
    sorted.sort_unstable_by_key(|&(_, (count, first))| (Reverse(count), first));
    Ok((sorted.into_iter().map(|(unit, (count, _))| (unit, count)).collect(), faults))
}

pub fn build(corpus: &Corpus, recipe: &Recipe, job: &Job) -> Result<Built> {
    let mut built = build_on(corpus, Part::Whole, recipe, job)?;
    built.name = format!("{}-{}-{}", corpus.name, recipe.kind.name(), built.size);
    Ok(built)
}

/// The same kind of vocabulary at the same size, built without the held-out tenth. `uses` is how often the whole corpus
/// takes each of its entries. Nothing for a kind that is not built here.
pub(super) fn without_held_out(
    like: &Tokenizer,
    uses: &[u64],
    corpus: &Corpus,
    job: &Job,
) -> Result<Option<Tokenizer>> {
    let recipe = match (like.engine(), &like.model) {
        (Some(engine), _) if like.pattern() == Some(Pattern::Gpt2) => {
            let reserved: Vec<_> = engine.vocabulary.added.iter().map(|added| added.content.clone()).collect();
            let size = like.size().max(256 + reserved.len());
            Recipe { kind: Kind::Bpe, least_count: 0, reserved, cutting: Cutting::default(), size: Some(size) }
        }
        (None, Model::Lookup(lookup)) => {
            // The entries that occur, and the unknown token.
            let size = uses.iter().filter(|&&count| count > 0).count() + 1;
            Recipe { kind: Kind::Word, least_count: 0, reserved: Vec::new(), cutting: lookup.cutting, size: Some(size) }
        }
        _ => return Ok(None),
    };
    build_on(corpus, Part::Training, &recipe, job)?.tokenizer().map(Some)
}

fn build_on(corpus: &Corpus, part: Part, recipe: &Recipe, job: &Job) -> Result<Built> {
    if recipe.kind == Kind::Bpe { trained(corpus, part, recipe, job) } else { counted(corpus, part, recipe, job) }
}

fn counted(corpus: &Corpus, part: Part, recipe: &Recipe, job: &Job) -> Result<Built> {
    let is_keras = recipe.kind == Kind::Char;
    let cutting = if is_keras { Cutting { unit: Unit::Character, ..recipe.cutting } } else { recipe.cutting };
    let (mut frequencies, faults) = count(corpus, part, job, |text, counts| {
        cutting.units(text, |unit, _| counts.add(unit));
        Ok(())
    })?;
    if is_keras {
        frequencies.sort_by(|a, b| (b.1, &b.0).cmp(&(a.1, &a.0)));
    }
    let first: &[&str] = if is_keras { &["", "[UNK]"] } else { &["<unk>"] };
    let reserved: Vec<_> = first.iter().map(|&name| name.to_owned()).chain(recipe.reserved.iter().cloned()).collect();
    let least = reserved.len() + usize::from(is_keras);
    let room = recipe.size.unwrap_or(usize::MAX).checked_sub(least).ok_or(Cause::SizeTooSmall { least })?;
    let kept = frequencies.partition_point(|(_, count)| *count >= recipe.least_count).min(room);
    let mut entries = reserved.clone();
    entries.extend(frequencies[..kept].iter().map(|(unit, _)| unit).filter(|unit| !reserved.contains(unit)).cloned());
    if is_keras && !entries.iter().any(|entry| entry == "$") {
        entries.push("$".into());
    }
    let size = entries.len();
    let unit_of_lines = Lookup::unit_of(&entries);
    let lookup = Lookup::new(entries.clone(), cutting);
    let counted = Counted { entries, cutting, lines: lookup.to_lines(), unit_of_lines };
    Ok(Built {
        name: String::new(),
        size,
        unreached_size: None,
        json: lookup.to_json(),
        counted: Some(counted),
        frequencies,
        kept,
        faults,
    })
}

fn trained(corpus: &Corpus, part: Part, recipe: &Recipe, job: &Job) -> Result<Built> {
    let size = recipe.size.unwrap_or(DEFAULT_BPE_SIZE);
    let least = 256 + recipe.reserved.len();
    if size < least {
        return Err(Cause::SizeTooSmall { least }.into());
    }
    let (pieces, faults) = count(corpus, part, job, |text, counts| {
        Splitter::Known(Pattern::Gpt2).pieces(text.as_bytes(), |range: std::ops::Range<usize>| {
            let piece = text.as_bytes().get(range).unwrap_or_default();
            for chunk in piece.chunks(LONGEST_PIECE) {
                counts.add(&spelling::spell(chunk));
            }
        })
    })?;
    // The trainer reserves memory for the size asked for, however small the corpus.
    let reachable = least + pieces.iter().map(|(piece, _)| piece.len()).sum::<usize>();
    let trainer =
        (BpeTrainer::builder().vocab_size(size.min(reachable)).min_frequency(recipe.least_count).show_progress(false))
            .initial_alphabet(spelling::spell(&(0..=u8::MAX).collect::<Vec<_>>()).chars().collect())
            .special_tokens(recipe.reserved.iter().map(|token| AddedToken::from(token, true)).collect())
            .build();
    let mut model = BPE::default();
    let trained =
        trainer.do_train(&pieces.into_iter().map(|(piece, count)| (piece.into(), count)).collect(), &mut model);
    trained.map_err(|error| Cause::BadTokenizer { detail: error.to_string() })?;
    job.check_cancelled()?;
    let special = |content: &String| {
        let id = tokenizers::Model::token_to_id(&model, content)?;
        Some(
            json!({ "id": id, "content": content, "single_word": false, "lstrip": false, "rstrip": false, "normalized": false, "special": true }),
        )
    };
    let bytes = json!({ "type": "ByteLevel", "add_prefix_space": false, "trim_offsets": false, "use_regex": true });
    let file = json!({
        "version": "1.0", "truncation": null, "padding": null, "added_tokens": recipe.reserved.iter().filter_map(special).collect::<Vec<_>>(),
        "normalizer": null, "pre_tokenizer": bytes, "post_processor": null, "decoder": bytes, "model": model,
    });
    let json = format!("{file}\n");
    let reached = Tokenizer::from_json(&json)?.size();
    let unreached_size = (reached < size).then_some(size);
    Ok(Built {
        name: String::new(),
        size: reached,
        unreached_size,
        json,
        counted: None,
        frequencies: Vec::new(),
        kept: 0,
        faults,
    })
}

impl Built {
    pub fn tokenizer(&self) -> Result<Tokenizer> {
        let mut tokenizer = match &self.counted {
            Some(Counted { entries, cutting, .. }) => {
                let format = if cutting.unit == Unit::Word { Format::Words } else { Format::Characters };
                Tokenizer::new(format, Model::Lookup(Lookup::new(entries.clone(), *cutting)))
            }
            None => Tokenizer::from_json(&self.json)?,
        };
        tokenizer.name.clone_from(&self.name);
        Ok(tokenizer)
    }

    /// What a file of this name holds. The extension picks the format, as it does when the file is opened again.
    pub fn content_for(&self, path: &Path) -> Result<&str> {
        if is_json(path) {
            return Ok(&self.json);
        }
        match &self.counted {
            Some(counted) => Ok(&counted.lines),
            None => Err(Cause::BpeNeedsJson.at(path)),
        }
    }

    /// Whether lines would lose the clean-up rule, or be read back by another unit.
    pub fn lines_lose_a_rule(&self) -> bool {
        let Some(Counted { cutting, unit_of_lines, .. }) = &self.counted else { return false };
        cutting.letters_only || cutting.unit != *unit_of_lines
    }

    pub fn loses_a_rule_in(&self, path: &Path) -> bool {
        !is_json(path) && self.lines_lose_a_rule()
    }
}

impl Kind {
    /// For refusing a name before the work, where [`Built::content_for`] would after it.
    pub fn refuse_unfit(self, path: &Path) -> Result<()> {
        if self == Self::Bpe && !is_json(path) { Err(Cause::BpeNeedsJson.at(path)) } else { Ok(()) }
    }
}

fn is_json(path: &Path) -> bool {
    files::extension(path) == "json"
}
