//! The VOCAB argument that several commands take.

use std::path::Path;
use std::sync::Arc;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use crate::core::error::Result;
use crate::core::tokenizer::Pattern;
use crate::workspace::Workspace;
use crate::workspace::vocabularies::Vocabulary;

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

impl Splitting {
    /// `path` is a file, a folder, or a repository in the Hub cache by its name.
    pub fn open(&self, workspace: &Workspace, path: &Path) -> Result<Arc<Vocabulary>> {
        workspace.open_vocabulary(path, self.pattern)
    }
}
