//! A model's weights, in one file or several.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Header, Tensor};
use crate::core::error::{At, Cause, Result};
use crate::core::files::Look;
use crate::core::files::{self, Stamp};
use crate::core::json::Json;
use crate::core::reads::{self, Aspect};

pub const WEIGHTS: &str = "model.safetensors";
pub const ADAPTER: &str = "adapter_model.safetensors";
pub const ADAPTER_CONFIG: &str = "adapter_config.json";
pub const SHARD_INDEX: &str = "model.safetensors.index.json";

/// What the headers say of a model's tensors. Their values stay on the disk until they are asked for.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Model {
    /// The one file, or the index of several.
    pub path: PathBuf,
    /// Each file as it was when its header was read.
    pub(super) files: Vec<(PathBuf, Stamp)>,
    pub tensors: BTreeMap<String, Tensor>,
}

impl Model {
    /// The file that stands for the weights in `folder`. A file stands for itself.
    pub fn file_in(folder: &Path) -> Option<PathBuf> {
        let named = [WEIGHTS, ADAPTER, SHARD_INDEX].map(|name| folder.join(name));
        named.into_iter().find(|path| path.is_there()).or_else(|| folder.is_a_file().then(|| folder.to_owned()))
    }

    pub fn is_file(path: &Path) -> bool {
        [".safetensors", ".safetensors.index.json"]
            .iter()
            .any(|ending| files::name(path).to_lowercase().ends_with(ending))
    }

    pub fn in_folder(folder: &Path) -> Result<Arc<Self>> {
        Self::open(&Self::expected_in(folder))
    }

    fn expected_in(folder: &Path) -> PathBuf {
        Self::file_in(folder).unwrap_or_else(|| folder.join(WEIGHTS))
    }

    /// The files of the model in `folder`, without reading their headers.
    pub(super) fn stamps_in(folder: &Path) -> Result<Vec<(PathBuf, Stamp)>> {
        stamped_parts(&Self::expected_in(folder))
    }

    /// Reads the headers of a safetensors file, or of the files that an index names.
    pub fn open(path: &Path) -> Result<Arc<Self>> {
        let mut model = Self { path: path.to_owned(), files: Vec::new(), tensors: BTreeMap::new() };
        for (file, (part, stamp)) in stamped_parts(path)?.into_iter().enumerate() {
            let (raw, size) = Header::read_raw(&part)?;
            let header = Header::parse(&raw).at(&part)?;
            header.fits(size).at(&part)?;
            model.tensors.extend(header.tensors.into_iter().map(|(name, tensor)| (name, Tensor { file, ..tensor })));
            model.files.push((part, stamp));
        }
        Ok(Arc::new(model))
    }

    pub fn is_adapter(&self) -> bool {
        self.path.ends_with(ADAPTER)
    }

    pub fn elements(&self) -> u64 {
        self.tensors.values().map(Tensor::elements).sum()
    }

    /// Figures of a file that was written to meanwhile would be of two models.
    pub(super) fn unchanged(&self) -> Result<()> {
        let changed = self.files.iter().find(|(path, stamp)| Stamp::of(path) != Some(*stamp));
        changed.map_or(Ok(()), |(path, _)| Err(Cause::Changed.at(path)))
    }
}

fn stamped_parts(path: &Path) -> Result<Vec<(PathBuf, Stamp)>> {
    let parts = if files::extension(path) == "json" { shards(path)? } else { [path.to_owned()].into() };
    let mut stamped = Vec::new();
    for part in parts {
        let stamp = Stamp::from(&reads::look(&part, Aspect::Content).at(&part)?);
        stamped.push((part, stamp));
    }
    Ok(stamped)
}

fn shards(index: &Path) -> Result<BTreeSet<PathBuf>> {
    let content = Json::read(index)?;
    let map = content.get("weight_map").ok_or_else(|| Cause::MissingKey { key: "weight_map".into() }.at(index))?;
    Ok(map.entries().iter().filter_map(|(_, file)| Some(index.with_file_name(file.text()?))).collect())
}
