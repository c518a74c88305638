//! Downloads into the Hub's cache, laid out as `huggingface_hub` does it, so that each reads what the other fetched.

use std::fs;
use std::path::{Path, PathBuf};

use super::cache::{folder_of, is_repository_name, snapshot_in};
use super::client::{Client, RemoteFile};
use crate::core::error::{At, Cause, Result};
use crate::core::files;
use crate::core::job::Job;
use crate::core::save::{self, Existing};

/// The files of one vocabulary each, best first.
const VOCABULARIES: [&[&str]; 7] = [
    &["tokenizer.json"],
    &["vocab.json", "merges.txt"],
    &["tokenizer.model"],
    &["spiece.model"],
    &["sentencepiece.bpe.model"],
    &["vocab.txt"],
    &["tekken.json"],
];
/// What is fetched with any of them, where it is there.
const COMPANIONS: [&str; 4] =
    ["tokenizer_config.json", "special_tokens_map.json", "chat_template.jinja", "chat_template.json"];
const SIZE_LIMIT: u64 = files::RECORD_LIMIT;

/// Downloads a repository's vocabulary into `cache`, and gives its main file. A pasted address works as a name.
/// When the Hub cannot be reached, a copy that is already in the cache will do.
pub fn download_vocabulary(repository: &str, cache: &Path, job: &Job) -> Result<PathBuf> {
    let repository = repository.trim().trim_start_matches("https://huggingface.co/").trim_end_matches('/');
    if !is_repository_name(repository) {
        return Err(Cause::HubUnknown.at(repository));
    }
    let client = Client::from_environment().map_err(|cause| cause.at(repository))?;
    let download = Download { client, repository, folder: folder_of(cache, "models", repository), job };
    match download.vocabulary() {
        Err(error) if error.cause == Cause::HubOffline => download.cached_vocabulary().ok_or(error),
        outcome => outcome,
    }
}

struct Download<'a> {
    client: Client,
    repository: &'a str,
    /// The repository's folder in the cache.
    folder: PathBuf,
    job: &'a Job,
}

impl Download<'_> {
    fn vocabulary(&self) -> Result<PathBuf> {
        for names in VOCABULARIES {
            let Some(mut wanted) = self.find_all(names)? else { continue };
            let commit = wanted[0].1.commit.clone();
            for name in COMPANIONS {
                if let Some(file) = self.find(&commit, name)? {
                    wanted.push((name, file));
                }
            }
            for (_, file) in &wanted {
                self.fetch_blob(file)?;
            }
            // Only now, so that a failed download leaves no snapshot with half a vocabulary.
            let snapshot = self.folder.join("snapshots").join(&commit);
            for (name, file) in &wanted {
                self.link(&snapshot, name, &file.etag)?;
            }
            save::write(&self.folder.join("refs/main"), commit.as_bytes(), Existing::Replace)?;
            log::info!("downloaded {} of {} at {commit}", names[0], self.repository);
            return Ok(snapshot.join(names[0]));
        }
        Err(Cause::HubNoVocabulary.at(self.repository))
    }

    fn cached_vocabulary(&self) -> Option<PathBuf> {
        let snapshot = snapshot_in(&self.folder)?;
        let names = VOCABULARIES.iter().find(|names| names.iter().all(|name| snapshot.join(name).is_file()))?;
        Some(snapshot.join(names[0]))
    }

    /// All of these files, from one commit, or nothing.
    fn find_all(&self, names: &[&'static str]) -> Result<Option<Vec<(&'static str, RemoteFile)>>> {
        let mut revision = "main".to_owned();
        let mut found = Vec::new();
        for &name in names {
            let Some(file) = self.find(&revision, name)? else { return Ok(None) };
            revision.clone_from(&file.commit);
            found.push((name, file));
        }
        Ok(Some(found))
    }

    fn find(&self, revision: &str, name: &str) -> Result<Option<RemoteFile>> {
        self.job.check_cancelled()?;
        self.client.find(self.repository, revision, name).at(Path::new(self.repository))
    }

    fn blob(&self, etag: &str) -> PathBuf {
        self.folder.join("blobs").join(etag)
    }

    fn fetch_blob(&self, file: &RemoteFile) -> Result<()> {
        let blob = self.blob(&file.etag);
        if blob.is_file() {
            return Ok(());
        }
        let bytes = self.client.download(file, SIZE_LIMIT, self.job).at(Path::new(self.repository))?;
        save::write(&blob, &bytes, Existing::Replace)
    }

    /// Gives a blob its name in a snapshot: by a relative link, or by a copy where links cannot be made.
    fn link(&self, snapshot: &Path, name: &str, etag: &str) -> Result<()> {
        let path = snapshot.join(name);
        if path.is_file() {
            return Ok(());
        }
        fs::create_dir_all(snapshot).at(snapshot)?;
        #[cfg(unix)]
        if std::os::unix::fs::symlink(Path::new("../../blobs").join(etag), &path).is_ok() || path.is_file() {
            return Ok(());
        }
        let blob = self.blob(etag);
        save::write(&path, &fs::read(&blob).at(&blob)?, Existing::Replace)
    }
}
