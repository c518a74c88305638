//! Vocabularies at hand, and those of the Hub.
//!
//! The playground needs its tokenizers at each keystroke, so they are fetched by plain methods and run where the user
//! is. A query names one by its id.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock, Weak};

use serde::{Deserialize, Serialize};

use super::bundle::Bundle;
use super::{Query, Workspace, locked, remote};
use crate::core::chat::{TEMPLATE_LIMIT, TemplateFile, Templates};
use crate::core::error::{Cause, Result};
use crate::core::files::Look;
use crate::core::job::Job;
use crate::core::tokenizer::{self, Oddity, Pattern, Tokenizer};
use crate::core::vocab::build::Built;
use crate::core::vocab::compare::Profile;
use crate::core::{files, hub, reads, run};

/// Names a vocabulary for as long as somebody holds it. One that is opened again gets another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct VocabularyId(u64);

/// A tokenizer that was opened or built.
pub struct Vocabulary {
    pub id: VocabularyId,
    tokenizer: Tokenizer,
    templates: Arc<Templates>,
    built: Option<Built>,
    oddities: OnceLock<Vec<Oddity>>,
    profile: OnceLock<Profile>,
}

impl Vocabulary {
    pub(super) fn new(id: VocabularyId, tokenizer: Tokenizer, built: Option<Built>) -> Self {
        let templates = Arc::new(Templates::of(&tokenizer));
        Self { id, tokenizer, templates, built, oddities: OnceLock::new(), profile: OnceLock::new() }
    }

    /// Reads all that it will ever need, since its files may be a passing copy.
    pub(super) fn open(id: VocabularyId, file: &Path, pattern: Option<Pattern>) -> Result<Self> {
        Ok(Self::new(id, Tokenizer::open(file, pattern)?, None))
    }

    pub fn tokenizer(&self) -> &Tokenizer {
        &self.tokenizer
    }

    /// Its own chat templates, or `file` with its special tokens.
    pub fn templates(&self, file: Option<&TemplateFile>) -> Arc<Templates> {
        file.map_or_else(|| self.templates.clone(), |file| Arc::new(self.templates.with_file(file)))
    }

    pub fn built(&self) -> Option<&Built> {
        self.built.as_ref()
    }

    /// Slow the first time.
    pub fn oddities(&self) -> &[Oddity] {
        self.oddities.get_or_init(|| self.tokenizer.oddities())
    }

    /// Slow the first time.
    pub fn profile(&self) -> &Profile {
        self.profile.get_or_init(|| Profile::of(&self.tokenizer))
    }
}

impl std::ops::Deref for Vocabulary {
    type Target = Tokenizer;

    fn deref(&self) -> &Tokenizer {
        &self.tokenizer
    }
}

#[derive(Default)]
pub(super) struct AtHand {
    next_id: AtomicU64,
    by_id: Mutex<HashMap<VocabularyId, Weak<Vocabulary>>>,
}

impl Workspace {
    /// The file that is meant by a file, a folder, or the name of a repository in the Hub cache.
    pub fn vocabulary_file(&self, named: &Path) -> PathBuf {
        if remote::host_to_ask(named).is_some() {
            // Opening it tells of a failure.
            return self.ask(&VocabularyFile(named.to_owned()), &Job::default()).unwrap_or_else(|_| named.to_owned());
        }
        let cached = match named.to_str() {
            Some(name) if !named.is_there() => hub::cached(&self.places().hub_cache, "models", name),
            _ => None,
        };
        let path = cached.unwrap_or_else(|| named.to_owned());
        if path.is_a_folder() { tokenizer::file_in(&path).unwrap_or(path) } else { path }
    }

    /// `pattern` is the user's choice, and serves where the file names none.
    pub fn open_vocabulary(&self, named: &Path, pattern: Option<Pattern>) -> Result<Arc<Vocabulary>> {
        Ok(self.hold(self.read_vocabulary(named, pattern)?))
    }

    /// The same for a list of them, where `checkpoint-500` alone would not say of which run.
    pub fn open_listed_vocabulary(&self, named: &Path, pattern: Option<Pattern>) -> Result<Arc<Vocabulary>> {
        let mut vocabulary = self.read_vocabulary(named, pattern)?;
        let tokenizer = &mut vocabulary.tokenizer;
        if run::step_of_trainers_folder(&tokenizer.name).is_some()
            && let Some(run) = tokenizer.path.as_deref().and_then(Path::parent).and_then(Path::parent)
        {
            tokenizer.name = format!("{}/{}", files::name(run), tokenizer.name);
        }
        Ok(self.hold(vocabulary))
    }

    fn read_vocabulary(&self, named: &Path, pattern: Option<Pattern>) -> Result<Vocabulary> {
        let id = self.new_vocabulary_id();
        if remote::host_to_ask(named).is_none() {
            return Vocabulary::open(id, &self.vocabulary_file(named), pattern);
        }
        let query =
            FetchVocabulary { file: named.to_owned(), pattern: pattern.map(|pattern| pattern.name().to_owned()) };
        let fetched = self.ask(&query, &Job::default())?;
        let (folder, copy) = fetched.bundle.unpack()?;
        let mut vocabulary = Vocabulary::open(id, &copy, pattern).map_err(|error| error.cause.at(&fetched.file))?;
        if let (Some(templates), Some(real)) = (Arc::get_mut(&mut vocabulary.templates), fetched.file.parent()) {
            templates.relocate(folder.path(), real);
        }
        vocabulary.tokenizer.name = fetched.name;
        vocabulary.tokenizer.path = Some(fetched.file);
        Ok(vocabulary)
    }

    pub fn open_built(&self, built: Built) -> Result<Arc<Vocabulary>> {
        Ok(self.hold(Vocabulary::new(self.new_vocabulary_id(), built.tokenizer()?, Some(built))))
    }

    fn new_vocabulary_id(&self) -> VocabularyId {
        VocabularyId(self.0.vocabularies.next_id.fetch_add(1, Ordering::Relaxed))
    }

    pub(super) fn hold(&self, vocabulary: Vocabulary) -> Arc<Vocabulary> {
        let vocabulary = Arc::new(vocabulary);
        let mut by_id = locked(&self.0.vocabularies.by_id);
        by_id.retain(|_, held| held.strong_count() > 0);
        by_id.insert(vocabulary.id, Arc::downgrade(&vocabulary));
        vocabulary
    }

    /// Work with a vocabulary that was closed meanwhile is no longer wanted.
    pub(super) fn vocabulary(&self, id: VocabularyId) -> Result<Arc<Vocabulary>> {
        let held = locked(&self.0.vocabularies.by_id).get(&id).and_then(Weak::upgrade);
        held.ok_or_else(|| Cause::Cancelled.into())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct VocabularyFile(PathBuf);

impl Query for VocabularyFile {
    type Answer = PathBuf;

    fn answer(&self, workspace: &Workspace, _: &Job) -> Result<PathBuf> {
        Ok(workspace.vocabulary_file(&self.0))
    }
}

/// A vocabulary's files, for opening it on another machine.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct FetchVocabulary {
    pub file: PathBuf,
    pub pattern: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Fetched {
    name: String,
    file: PathBuf,
    pub bundle: Bundle,
}

impl Query for FetchVocabulary {
    type Answer = Fetched;

    fn answer(&self, workspace: &Workspace, _: &Job) -> Result<Fetched> {
        let file = files::absolute(&workspace.vocabulary_file(&self.file));
        let pattern = self.pattern.as_deref().and_then(Pattern::from_name);
        let (opened, read) = reads::record(|| Vocabulary::open(VocabularyId(0), &file, pattern));
        Ok(Fetched { name: opened?.tokenizer.name, bundle: Bundle::of(&file, &read)?, file })
    }
}

/// A chat template that the user names.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReadTemplate(pub PathBuf);

impl Query for ReadTemplate {
    type Answer = TemplateFile;

    fn answer(&self, workspace: &Workspace, _: &Job) -> Result<TemplateFile> {
        // A tokenizer_config.json with its added tokens is much larger than the template in it.
        let source = workspace.text(&self.0, 16 * TEMPLATE_LIMIT)?;
        Ok(TemplateFile { name: self.0.display().to_string(), source })
    }
}

/// The Hub cache's tokenizers: each repository's name and file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CachedVocabularies;

impl Query for CachedVocabularies {
    type Answer = Vec<(String, PathBuf)>;

    fn answer(&self, workspace: &Workspace, _: &Job) -> Result<Self::Answer> {
        let models = hub::cached_models(&workspace.places().hub_cache);
        Ok(models.into_iter().filter_map(|(name, snapshot)| Some((name, tokenizer::file_in(&snapshot)?))).collect())
    }
}

/// Fetches a repository's tokenizer into the Hub cache, and gives its path.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Download(pub String);

impl Query for Download {
    type Answer = PathBuf;

    fn answer(&self, workspace: &Workspace, job: &Job) -> Result<PathBuf> {
        hub::download_vocabulary(&self.0, &workspace.places().hub_cache, job)
    }
}

/// The same, into the cache of the machine that has a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DownloadForRun {
    pub run: PathBuf,
    pub repository: String,
}

impl Query for DownloadForRun {
    type Answer = PathBuf;

    fn answer(&self, workspace: &Workspace, job: &Job) -> Result<PathBuf> {
        Download(self.repository.clone()).answer(workspace, job)
    }
}
