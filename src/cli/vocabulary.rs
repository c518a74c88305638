//! The VOCAB argument that several commands take.

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use crate::core::error::Result;
use crate::core::hub;
use crate::core::places::Places;
use crate::core::tokenizer::{Pattern, Tokenizer};

#[derive(clap::Args)]
pub struct Splitting {
    #[arg(long, value_name = "NAME", ignore_case = true, value_parser = patterns())]
    pattern: Option<Pattern>,
}

fn patterns() -> impl TypedValueParser<Value = Pattern> {
    let spellings = |pattern: Pattern| {
        let name = pattern.name();
        PossibleValue::new(name).aliases([format!("{name}_base"), format!("{name}2"), name.replace('2', "-2")])
    };
    PossibleValuesParser::new(Pattern::NAMED.map(spellings))
        .map(|name| Pattern::from_name(&name).unwrap_or(Pattern::Gpt2))
}

/// A file, a folder, or a repository in the Hub cache by its name.
pub fn located(path: &Path) -> PathBuf {
    let name = path.to_str().filter(|_| !path.exists());
    name.and_then(|name| hub::cached(&Places::from_environment().hub_cache, "models", name)).unwrap_or(path.to_owned())
}

impl Splitting {
    pub fn open(&self, path: &Path) -> Result<Tokenizer> {
        Tokenizer::open(&located(path), self.pattern)
    }
}
