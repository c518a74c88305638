//! Vocabularies beside each other on corpora: the rows of their tables, and the notes that go with them.

use super::{Lang, numbers, say};
use crate::core::tokenizer::Tokenizer;
use crate::core::vocab::usage::{Amounts, Exposure, Measured, Usage, needs_held_out};

/// With more unknown tokens than this, a vocabulary is short only because it loses text.
const TOLERATED_UNKNOWN: f64 = 0.01;
/// Counts of tokens that differ by less are level.
const TIE: f64 = 0.005;

/// The keys of the headers over [`OnCorpus::summary_row`].
pub const SUMMARY_COLUMNS: [&str; 6] =
    ["column_vocabulary", "compare_size", "compare_tokens", "compare_compression", "compare_unknown", "compare_used"];

/// What the cells of a table of usage show.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Figure {
    #[default]
    BytesPerToken,
    CharactersPerToken,
    Tokens,
}

impl Figure {
    pub const ALL: [Self; 3] = [Self::BytesPerToken, Self::CharactersPerToken, Self::Tokens];

    pub fn key(self) -> &'static str {
        match self {
            Self::BytesPerToken => "compare_bytes_per_token",
            Self::CharactersPerToken => "compare_characters_per_token",
            Self::Tokens => "compare_tokens",
        }
    }

    pub fn value(self, amounts: Amounts) -> Option<f64> {
        match self {
            Self::BytesPerToken => amounts.bytes_per_token(),
            Self::CharactersPerToken => amounts.characters_per_token(),
            Self::Tokens => Some(amounts.tokens as f64),
        }
    }

    pub fn text(self, amounts: Amounts) -> String {
        let decimals = if self == Self::Tokens { 0 } else { 2 };
        self.value(amounts).map_or(numbers::DASH.to_owned(), |value| numbers::fixed(value, decimals))
    }
}

/// The same text under each vocabulary.
pub struct Row {
    pub label: String,
    pub cells: Vec<Entry>,
}

#[derive(Clone, Copy)]
pub struct Entry {
    pub amounts: Amounts,
    /// It has seen the text, or loses some of it.
    pub is_flattered: bool,
}

impl Entry {
    pub fn text(self, figure: Figure) -> String {
        format!("{}{}", if self.is_flattered { "* " } else { "" }, figure.text(self.amounts))
    }
}

impl Row {
    pub fn size(&self) -> String {
        numbers::size(self.cells.first().map_or(0, |cell| cell.amounts.bytes))
    }

    /// Whether this cell needs the fewest tokens of those that can be trusted. Nothing is best where all of them tie.
    pub fn is_best(&self, cell: Entry) -> bool {
        let fair = || self.cells.iter().filter(|other| !other.is_flattered).map(|other| other.amounts.tokens as f64);
        let enough = fair().fold(f64::INFINITY, f64::min) * (1.0 + TIE);
        !cell.is_flattered && cell.amounts.tokens as f64 <= enough && fair().any(|tokens| tokens > enough)
    }
}

/// The note that explains the asterisk, if any of `rows` has one.
pub fn footnote(lang: Lang, rows: &[Row]) -> Option<String> {
    let has_mark = rows.iter().flat_map(|row| &row.cells).any(|cell| cell.is_flattered);
    has_mark.then(|| lang.say("compare_flattered_mark"))
}

/// The note that explains the dagger of [`OnCorpus::total_row`], if any of `corpora` has one.
pub fn held_out_note(lang: Lang, corpora: &[OnCorpus<'_>]) -> Option<String> {
    corpora.iter().any(OnCorpus::is_held_out).then(|| lang.say("compare_held_out_mark"))
}

/// Several vocabularies on one corpus.
pub struct OnCorpus<'a> {
    pub name: String,
    pub all: Vec<(&'a Tokenizer, &'a Measured)>,
}

impl<'a> OnCorpus<'a> {
    pub fn is_held_out(&self) -> bool {
        needs_held_out(self.all.iter().map(|(_, measured)| *measured))
    }

    /// The figures of the vocabulary at `index`, on the text that all are compared on.
    pub fn usage(&self, index: usize) -> &'a Usage {
        let measured = self.all[index].1;
        if self.is_held_out() { &measured.held_out } else { &measured.whole }
    }

    pub fn title(&self, lang: Lang) -> String {
        if self.is_held_out() { say!(lang, "compare_held_out_of", name = &self.name) } else { self.name.clone() }
    }

    /// Says which vocabularies were built on this text, and what follows from it, and how chats were counted.
    pub fn notes(&self, lang: Lang) -> Vec<String> {
        let mut notes = Vec::new();
        for (tokenizer, measured) in &self.all {
            let name = &tokenizer.name;
            let corpus = &self.name;
            match measured.exposure {
                Exposure::Unseen => {}
                Exposure::Flattered => notes.push(say!(lang, "compare_flattered", name = name, corpus = corpus)),
                Exposure::Rebuilt => notes.push(say!(
                    lang,
                    "compare_rebuilt",
                    name = name,
                    corpus = corpus,
                    seen = Figure::BytesPerToken.text(measured.whole.total),
                    unseen = Figure::BytesPerToken.text(measured.held_out.total),
                    size = numbers::size(measured.held_out.total.bytes)
                )),
            }
        }
        if self.all.iter().any(|(_, measured)| measured.has_chats) {
            notes.push(lang.say("compare_chats_as_words"));
        }
        notes
    }

    pub fn summary_row(&self, lang: Lang, index: usize) -> Vec<String> {
        let tokenizer = self.all[index].0;
        let usage = self.usage(index);
        vec![
            tokenizer.name.clone(),
            numbers::count(tokenizer.size() as u64),
            numbers::count(usage.total.tokens),
            say!(lang, "compare_compression_value", bytes = Figure::BytesPerToken.text(usage.total)),
            numbers::percent(usage.total.unknown_share()),
            numbers::percent(usage.used as f64 / usage.size.max(1) as f64),
        ]
    }

    pub fn total_row(&self) -> Row {
        // The mark goes first, because a narrow column cuts the end of a long name.
        let mark = if self.is_held_out() { "† " } else { "" };
        self.row(format!("{mark}{}", self.name), |usage| usage.total)
    }

    pub fn script_rows(&self, lang: Lang) -> Vec<Row> {
        if self.all.is_empty() {
            return Vec::new();
        }
        let row = |script: &String| {
            self.row(script_name(lang, script), |usage| {
                usage.by_script.iter().find(|(own, _)| own == script).map(|(_, amounts)| *amounts).unwrap_or_default()
            })
        };
        self.usage(0).by_script.iter().map(|(script, _)| row(script)).collect()
    }

    fn row(&self, label: String, amounts_of: impl Fn(&Usage) -> Amounts) -> Row {
        let entry = |index: usize| {
            let amounts = amounts_of(self.usage(index));
            let has_seen = self.all[index].1.exposure == Exposure::Flattered;
            Entry { amounts, is_flattered: has_seen || amounts.unknown_share() > TOLERATED_UNKNOWN }
        };
        Row { label, cells: (0..self.all.len()).map(entry).collect() }
    }
}

/// A rare script keeps its Unicode name.
fn script_name(lang: Lang, script: &str) -> String {
    let key = format!("writing_{}", script.to_lowercase());
    if lang.knows(&key) { lang.say(&key) } else { script.replace('_', " ") }
}
