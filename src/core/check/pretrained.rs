//! What `from_pretrained` of transformers takes from a model's folder, or from an adapter's and its base's.

use std::path::{Path, PathBuf};

use crate::core::architecture::Decoder;
use crate::core::error::{Cause, Result};
use crate::core::files::{self, Look};
use crate::core::json::Json;
use crate::core::run::{GENERATION_CONFIG, POLICY_CONFIG};
use crate::core::weights::{ADAPTER_CONFIG, Model};

const GENERATING_CLASSES: [&str; 3] = ["ForCausalLM", "LMHeadModel", "ForConditionalGeneration"];
const GENERATING_TASKS: [&str; 2] = ["CAUSAL_LM", "SEQ_2_SEQ_LM"];

pub struct Pretrained {
    pub config_path: PathBuf,
    /// Null if it cannot be read, as is `adapter`.
    pub config: Json,
    pub adapter: Json,
    pub generation_path: PathBuf,
    /// Nothing without such a file.
    pub generation: Option<Result<Json>>,
    /// The tensors of the whole model, where the config tells them.
    pub decoder: Option<Decoder>,
}

impl Pretrained {
    /// `whole` is the folder's own model, or its adapter's base.
    pub fn read(folder: &Path, whole: Option<&Model>) -> Self {
        let home = whole.and_then(|whole| whole.path.parent()).unwrap_or(folder);
        let config_path = home.join(POLICY_CONFIG);
        let config = Json::read(&config_path).unwrap_or_default();
        let own = Some(folder.join(GENERATION_CONFIG)).filter(|path| path.is_there());
        let generation_path = own.unwrap_or_else(|| home.join(GENERATION_CONFIG));
        let read_generation = || match Json::read(&generation_path) {
            Ok(_) if has_mark(&generation_path) => Err(Cause::JsonSyntax { line: 1, column: 1 }.at(&generation_path)),
            read => read,
        };
        Self {
            decoder: whole.and_then(|whole| Decoder::of(&config, whole)),
            adapter: Json::read(&folder.join(ADAPTER_CONFIG)).unwrap_or_default(),
            generation: generation_path.is_there().then(read_generation),
            generation_path,
            config,
            config_path,
        }
    }

    /// A key of the config, or of its part for text.
    pub fn setting(&self, key: &str) -> Option<&Json> {
        let sections = [&self.config, &self.config["text_config"], &self.config["decoder"]];
        let all = || sections.into_iter().filter_map(|section| section.get(key));
        all().find(|value| !value.is_null()).or_else(|| all().next())
    }

    /// A setting of `generate` with its file: the config counts only where the generation config cannot be read.
    /// Nothing where the library's default for the class decides.
    pub fn for_generating(&self, key: &str) -> Option<(&Json, &Path)> {
        match &self.generation {
            Some(Ok(generation)) => Some((&generation[key], &self.generation_path)),
            _ => Some((self.setting(key)?, &self.config_path)),
        }
    }

    pub fn generates(&self) -> bool {
        if let Some(task) = self.adapter["task_type"].text() {
            return GENERATING_TASKS.contains(&task);
        }
        match self.config["architectures"].items().first().and_then(Json::text) {
            Some(class) if GENERATING_CLASSES.iter().any(|ending| class.ends_with(ending)) => true,
            Some(class) if class.contains("For") || self.decoder.is_some() => false,
            _ => self.generation.is_some(),
        }
    }

    /// Whether the folder brings code of its own, which may read every file otherwise.
    pub fn has_own_code(&self) -> bool {
        !self.config["auto_map"].is_null()
    }
}

/// Python's JSON reader refuses the byte order mark that Windows editors add.
pub fn has_mark(path: &Path) -> bool {
    files::head(path, 3).is_ok_and(|start| encoding_rs::Encoding::for_bom(&start).is_some())
}
