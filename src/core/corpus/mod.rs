//! Text datasets, streamed: files become batches, and all cores turn batches into documents.

mod arrow;
mod batch;
mod common;
mod documents;
mod field;
mod json_rows;
mod lengths;
mod newlines;
mod plain;
mod rows;
mod sample;
mod saved;
mod sources;
mod stats;
mod stream;
mod tables;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use common::Faults;
pub use lengths::Lengths;
pub use sample::Sample;
pub use stats::{Stats, measure};
pub use stream::Preview;

use super::chat::Templates;
use super::error::{At, Cause, Result};
use super::{files, reads};

/// What one document of a plain text file is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Hash, serde::Serialize, serde::Deserialize)]
pub enum Document {
    #[default]
    Line,
    Paragraph,
    File,
}

impl Document {
    pub const ALL: [Self; 3] = [Self::Line, Self::Paragraph, Self::File];

    pub fn name(self) -> &'static str {
        match self {
            Self::Line => "line",
            Self::Paragraph => "paragraph",
            Self::File => "file",
        }
    }
}

/// The user's choices on how files are understood.
#[derive(Clone, Debug, Default, PartialEq, Hash, serde::Serialize, serde::Deserialize)]
pub struct CorpusOptions {
    pub field: Option<String>,
    pub document: Document,
    pub encoding: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Plain,
    JsonLines,
    Json,
    Delimited(u8),
    Parquet,
    Arrow,
}

const KINDS: [(&str, Kind); 12] = [
    ("txt", Kind::Plain),
    ("text", Kind::Plain),
    ("md", Kind::Plain),
    ("jsonl", Kind::JsonLines),
    ("ndjson", Kind::JsonLines),
    ("json", Kind::Json),
    ("csv", Kind::Delimited(b',')),
    ("tsv", Kind::Delimited(b'\t')),
    ("parquet", Kind::Parquet),
    ("pq", Kind::Parquet),
    ("arrow", Kind::Arrow),
    ("feather", Kind::Arrow),
];
/// What lies beside the data in a downloaded dataset, by the start of its name.
const NOT_DATA: [&str; 6] = [".", "readme", "license", "dataset_info", "dataset_dict", "state.json"];

/// The file's name without its compression.
fn uncompressed(path: &Path) -> PathBuf {
    if matches!(files::extension(path).as_str(), "gz" | "zst" | "zstd") {
        path.with_extension("")
    } else {
        path.to_owned()
    }
}

fn kind_of(path: &Path) -> Option<Kind> {
    let extension = files::extension(&uncompressed(path));
    KINDS.iter().find(|(known, _)| *known == extension).map(|(_, kind)| *kind)
}

pub fn is_corpus_file(path: &Path) -> bool {
    kind_of(path).is_some() || uncompressed(path) != path
}

/// The files of a text dataset, and how to read them. It holds none of their text.
#[derive(Clone)]
pub struct Corpus {
    pub name: String,
    pub files: Vec<PathBuf>,
    /// What was wrong with its folders, such as files whose extension says nothing.
    faults: Faults,
    pub options: CorpusOptions,
    /// What renders the rows that are chats. Unset, their text is the words of their messages.
    pub templates: Option<Arc<Templates>>,
}

impl Corpus {
    pub fn open(paths: &[PathBuf], options: CorpusOptions) -> Result<Self> {
        let mut all = Vec::new();
        let mut passed_over = Vec::new();
        let mut names = Vec::new();
        let mut faults = Vec::new();
        for path in paths {
            if !files::is_folder(path).at(path)? {
                names.push(files::name(&uncompressed(path).with_extension("")));
                all.push(path.clone());
                continue;
            }
            let is_data = |entry: &walkdir::DirEntry| {
                entry.depth() == 0
                    || !NOT_DATA.iter().any(|start| files::name(entry.path()).to_lowercase().starts_with(start))
            };
            let before = all.len();
            let walk = walkdir::WalkDir::new(path).follow_links(true).sort_by_file_name();
            let mut entries = walk.into_iter().filter_entry(is_data);
            while let Some(entry) = entries.next() {
                match entry {
                    Ok(entry) if entry.file_type().is_file() && saved::is_cache(entry.path()) => {}
                    Ok(entry) if entry.file_type().is_file() && is_corpus_file(entry.path()) => {
                        all.push(entry.into_path())
                    }
                    Ok(entry) if entry.file_type().is_file() => passed_over.push(entry.into_path()),
                    Ok(folder) if folder.file_type().is_dir() => {
                        reads::depend_on_content(folder.path());
                        match saved::shards_in(folder.path()) {
                            Ok(Some(shards)) => {
                                all.extend(shards);
                                entries.skip_current_dir();
                            }
                            Ok(None) => {}
                            Err(error) => faults.push(error),
                        }
                    }
                    // Left in, so that reading reports it.
                    Err(error) if error.loop_ancestor().is_none() => all.extend(error.path().map(Path::to_owned)),
                    _ => {}
                }
            }
            if all.len() == before {
                return Err(Cause::NoDocuments.at(path));
            }
            names.push(files::name(&files::absolute(path)));
        }
        if let Some(first) = passed_over.first() {
            faults.push(Cause::FilesPassedOver { count: passed_over.len() }.at(first));
        }
        Ok(Self { name: names.join(" + "), files: all, faults, options, templates: None })
    }

    fn has_plain_text(&self) -> bool {
        self.files.iter().any(|file| kind_of(file).is_none_or(|kind| kind == Kind::Plain))
    }
}
