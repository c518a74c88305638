//! The loaded vocabularies, which the playground, the datasets and the comparison share.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::settings::spelled;
use super::tasks::{Derived, Label};
use super::{Command, Page, State};
use crate::core::corpus::{Corpus, Reading};
use crate::core::error::Result;
use crate::core::tokenizer::{self, Oddity, Pattern, Tokenizer};
use crate::core::vocab::build::{self, Built, Recipe};
use crate::core::vocab::compare::Profile;
use crate::core::{files, hub};

pub const MOST_SIDE_BY_SIDE: usize = 4;

/// Names a loaded vocabulary for as long as the window is open.
pub type Serial = u64;

enum Origin {
    Opened(Tokenizer),
    Built(Built),
}

pub struct Vocabulary {
    pub serial: Serial,
    pub oddities: Vec<Oddity>,
    pub profile: Profile,
    origin: Origin,
}

impl Vocabulary {
    /// Does the slow work, so it belongs in the background.
    fn new(origin: Origin) -> Arc<Self> {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        let (Origin::Opened(tokenizer) | Origin::Built(Built { tokenizer, .. })) = &origin;
        Arc::new(Self {
            serial: NEXT.fetch_add(1, Ordering::Relaxed),
            oddities: tokenizer.oddities(),
            profile: Profile::of(tokenizer),
            origin,
        })
    }

    pub fn open(path: &Path, pattern: Option<Pattern>) -> Result<Arc<Self>> {
        Tokenizer::open(path, pattern).map(Origin::Opened).map(Self::new)
    }

    pub fn built(&self) -> Option<&Built> {
        if let Origin::Built(built) = &self.origin { Some(built) } else { None }
    }
}

impl std::ops::Deref for Vocabulary {
    type Target = Tokenizer;

    fn deref(&self) -> &Tokenizer {
        let (Origin::Opened(tokenizer) | Origin::Built(Built { tokenizer, .. })) = &self.origin;
        tokenizer
    }
}

pub enum VocabulariesCommand {
    Open(PathBuf),
    Download(String),
    Build(Vec<PathBuf>, Reading, Recipe),
    Add(Arc<Vocabulary>),
    Remove(Serial),
    /// Puts one into the playground, or takes it out.
    Toggle(Serial),
    PickPattern(PathBuf, Pattern),
}

#[derive(Default)]
pub struct Vocabularies {
    /// Each with its colour.
    pub all: Vec<(Arc<Vocabulary>, usize)>,
    /// Those in the playground.
    pub shown: Vec<Serial>,
    /// The Hub cache's tokenizers, by repository.
    pub cached: Derived<Vec<(String, PathBuf)>>,
    downloads: u64,
    /// Where built ones were saved.
    saved: HashMap<Serial, PathBuf>,
}

impl Vocabularies {
    pub fn get(&self, serial: Serial) -> Option<&(Arc<Vocabulary>, usize)> {
        self.all.iter().find(|(vocabulary, _)| vocabulary.serial == serial)
    }

    pub fn each(&self) -> impl Iterator<Item = &Arc<Vocabulary>> {
        self.all.iter().map(|(vocabulary, _)| vocabulary)
    }

    pub fn serials(&self) -> Vec<Serial> {
        self.each().map(|vocabulary| vocabulary.serial).collect()
    }

    /// The files that bring them back at the next start.
    pub(super) fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.each().filter_map(|vocabulary| vocabulary.path.as_ref().or(self.saved.get(&vocabulary.serial)))
    }

    pub(super) fn note_saved(&mut self, path: &Path, content: &[u8]) {
        let is_held = |built: &Built| {
            built.json.as_bytes() == content
                || (!built.lines_lose_a_rule() && built.lines().is_some_and(|lines| lines.as_bytes() == content))
        };
        self.saved.retain(|_, earlier| earlier != path);
        let held = self.each().find(|vocabulary| vocabulary.built().is_some_and(is_held));
        self.saved.extend(held.map(|vocabulary| (vocabulary.serial, path.to_owned())));
    }

    /// One that is opened again takes the place of its earlier self.
    fn add(&mut self, vocabulary: Arc<Vocabulary>) {
        let serial = vocabulary.serial;
        if let Some((known, _)) =
            self.all.iter_mut().find(|(known, _)| known.path == vocabulary.path && known.name == vocabulary.name)
        {
            let earlier = std::mem::replace(known, vocabulary).serial;
            self.shown.retain(|shown| *shown != earlier);
        } else {
            let colour = (0..).find(|colour| self.all.iter().all(|(_, taken)| taken != colour)).unwrap_or(0);
            self.all.push((vocabulary, colour));
        }
        self.toggle(serial);
    }

    fn toggle(&mut self, serial: Serial) {
        if !self.shown.contains(&serial) {
            self.shown.push(serial);
            self.shown.drain(..self.shown.len().saturating_sub(MOST_SIDE_BY_SIDE));
        } else if self.shown.len() > 1 {
            self.shown.retain(|shown| *shown != serial);
        }
    }
}

impl State {
    pub(super) fn apply_to_vocabularies(&mut self, command: VocabulariesCommand) {
        match command {
            VocabulariesCommand::Open(path) => self.open_vocabularies(vec![path]),
            VocabulariesCommand::Download(name) => {
                let cache = self.environment.places.hub_cache.clone();
                self.notice = None;
                self.errand(Label("job_downloading", name.clone()), move |job| {
                    Ok(VocabulariesCommand::Open(hub::download_vocabulary(&name, &cache, job)?).into())
                });
            }
            VocabulariesCommand::Build(paths, reading, recipe) => {
                self.errand(Label("job_building", String::new()), move |job| {
                    let built = build::build(&Corpus::open(&paths, reading)?, &recipe, job)?;
                    Ok(VocabulariesCommand::Add(Vocabulary::new(Origin::Built(built))).into())
                })
            }
            VocabulariesCommand::Add(vocabulary) => {
                self.vocabularies.downloads += 1;
                self.vocabularies.add(vocabulary);
            }
            VocabulariesCommand::Remove(serial) => {
                let Vocabularies { all, shown, .. } = &mut self.vocabularies;
                all.retain(|(vocabulary, _)| vocabulary.serial != serial);
                shown.retain(|shown| *shown != serial);
                shown.extend(all.first().filter(|_| shown.is_empty()).map(|(first, _)| first.serial));
            }
            VocabulariesCommand::Toggle(serial) => self.vocabularies.toggle(serial),
            VocabulariesCommand::PickPattern(path, pattern) => {
                self.settings.patterns.insert(spelled(&path), pattern.name().to_owned());
                self.open_vocabularies(vec![path]);
            }
        }
    }

    /// In one errand, so that they keep their order.
    pub(super) fn open_vocabularies(&mut self, paths: Vec<PathBuf>) {
        let patterns = self.settings.patterns.clone();
        self.errand(Label("job_reading", paths.first().map(|path| files::name(path)).unwrap_or_default()), move |_| {
            let open = |path: PathBuf| {
                let file = path.is_dir().then(|| tokenizer::file_in(&path)).flatten().unwrap_or(path);
                let opened =
                    Vocabulary::open(&file, patterns.get(&spelled(&file)).and_then(|name| Pattern::from_name(name)));
                opened.map_or_else(Command::failed, |vocabulary| VocabulariesCommand::Add(vocabulary).into())
            };
            Ok(Command::Several(paths.into_iter().map(open).collect()))
        });
    }

    pub(super) fn list_cached_tokenizers(&mut self) {
        if matches!(self.page, Page::Tokenizer | Page::Vocabularies) {
            let cache = self.environment.places.hub_cache.clone();
            let list = move |_: &_| {
                Ok(hub::cached_models(&cache)
                    .into_iter()
                    .filter_map(|(name, snapshot)| Some((name, tokenizer::file_in(&snapshot)?)))
                    .collect())
            };
            self.vocabularies
                .cached
                .keep(&self.jobs, (), self.vocabularies.downloads, || (Label("job_searching", "Hub".into()), list));
        }
    }
}
