//! The Hugging Face Hub: its cache on disk, and downloads on request.

use std::path::{Path, PathBuf};

use hf_hub::{HFClient, HFError};

use super::error::{Cause, Result};
use super::files::{self, Stamp};
use super::job::Job;

/// The files of one vocabulary each, best first.
const VOCABULARIES: [&[&str]; 6] = [
    &["tokenizer.json"],
    &["vocab.json", "merges.txt"],
    &["tokenizer.model"],
    &["spiece.model"],
    &["sentencepiece.bpe.model"],
    &["vocab.txt"],
];

/// `owner/name` for `models--owner--name/snapshots/<commit>`.
pub fn repository_of(snapshot: &Path) -> Option<String> {
    let folder = files::name(snapshot.parent().filter(|parent| parent.ends_with("snapshots"))?.parent()?);
    Some(folder.split_once("--")?.1.replace("--", "/"))
}

/// The snapshot of `main` in a repository's folder, or else its newest.
pub fn snapshot_in(repository: &Path) -> Option<PathBuf> {
    let snapshots = files::list(&repository.join("snapshots")).ok()?;
    let main = files::head(&repository.join("refs/main"), 64).unwrap_or_default();
    let preference = |snapshot: &files::Entry| {
        (snapshot.name.as_bytes() == main.trim_ascii(), Stamp::of(&snapshot.path).map(|stamp| stamp.modified))
    };
    snapshots.into_iter().filter(|snapshot| snapshot.is_folder).max_by_key(preference).map(|snapshot| snapshot.path)
}

/// The cached snapshot of a repository. `kind` is `models` or `datasets`.
pub fn cached(cache: &Path, kind: &str, repository: &str) -> Option<PathBuf> {
    snapshot_in(&cache.join(format!("{kind}--{}", repository.replace('/', "--"))))
        .filter(|_| is_repository_name(repository))
}

/// Each cached model's name and snapshot.
pub fn cached_models(cache: &Path) -> Vec<(String, PathBuf)> {
    let models = files::list(cache).unwrap_or_default().into_iter().filter(|entry| entry.name.starts_with("models--"));
    models
        .filter_map(|entry| snapshot_in(&entry.path))
        .filter_map(|snapshot| Some((repository_of(&snapshot)?, snapshot)))
        .collect()
}

/// `name` or `owner/name`.
pub fn is_repository_name(text: &str) -> bool {
    let is_word = |part: &str| {
        part.starts_with(|first: char| first.is_ascii_alphanumeric())
            && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
    };
    text.split('/').count() <= 2 && text.split('/').all(is_word)
}

/// Downloads a repository's vocabulary into `cache`, and gives its main file. A pasted address works as a name.
pub fn download_vocabulary(repository: &str, cache: &Path, job: &Job) -> Result<PathBuf> {
    let repository = repository.trim().trim_start_matches("https://huggingface.co/").trim_end_matches('/');
    let refused = |cause: Cause| cause.at(repository);
    if !is_repository_name(repository) {
        return Err(refused(Cause::HubUnknown));
    }
    if std::env::var("HF_HUB_OFFLINE")
        .is_ok_and(|value| matches!(value.to_lowercase().as_str(), "1" | "true" | "yes" | "on"))
    {
        return Err(refused(Cause::HubOffline));
    }
    let client = HFClient::builder()
        .cache_dir(cache)
        .retry_max_attempts(1)
        .build_sync()
        .map_err(|error| refused(cause_of(error)))?;
    let (owner, name) = hf_hub::split_id(repository);
    let model = client.model(owner, name);
    let fetch = |file: &str| {
        job.proceed()?;
        match model.download_file().filename(file).send() {
            Ok(path) => Ok(Some(path)),
            Err(HFError::EntryNotFound { .. }) => Ok(None),
            Err(error) => Err(refused(cause_of(error))),
        }
    };
    for names in VOCABULARIES {
        if let Some(paths) = names.iter().map(|name| fetch(name)).collect::<Result<Option<Vec<_>>>>()? {
            fetch("tokenizer_config.json")?;
            return Ok(paths[0].clone());
        }
    }
    Err(refused(Cause::HubNoVocabulary))
}

fn cause_of(error: HFError) -> Cause {
    match error {
        HFError::RepoNotFound { .. } | HFError::RevisionNotFound { .. } => Cause::HubUnknown,
        // To a stranger the Hub answers 401 for a gated repository and for an unknown one alike; its error code tells them apart.
        HFError::AuthRequired { context } if context.error_code.as_deref() == Some("RepoNotFound") => Cause::HubUnknown,
        HFError::AuthRequired { .. } | HFError::Forbidden { .. } => Cause::HubGated,
        HFError::Request { .. } | HFError::LocalEntryNotFound { .. } => Cause::HubOffline,
        HFError::Io(error) => error.into(),
        other => Cause::HubFailed { detail: other.to_string() },
    }
}
