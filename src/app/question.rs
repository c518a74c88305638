//! Asking the user for a path: with the system's dialog where there is one, and typed where there is none.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Command;
use crate::core::error::{Cause, Result};
use crate::workspace::vocabularies::Vocabulary;

/// Without a desktop portal the dialog answers "nothing" at once, exactly as for Cancel. No person is this fast.
const TOO_FAST_FOR_CANCEL: Duration = Duration::from_millis(400);

/// What kind of path a question asks for.
#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    File,
    Folder,
    /// No system dialog offers both, so this one starts typed.
    Either,
    NewFile,
}

/// What is to be saved.
#[derive(Clone)]
pub enum Content {
    Bytes(Arc<[u8]>),
    /// One that was built. The file's name picks its format.
    Vocabulary(Arc<Vocabulary>),
}

impl Content {
    pub(super) fn vocabulary(&self) -> Option<&Vocabulary> {
        match self {
            Self::Bytes(_) => None,
            Self::Vocabulary(vocabulary) => Some(vocabulary),
        }
    }

    pub(super) fn bytes_for(&self, path: &Path) -> Result<&[u8]> {
        match self {
            Self::Bytes(bytes) => Ok(bytes),
            Self::Vocabulary(vocabulary) => {
                let built = vocabulary.built().ok_or_else(|| Cause::NoVocabulary.at(path))?;
                Ok(built.content_for(path)?.as_bytes())
            }
        }
    }
}

/// A request for a path, with the command that its answer becomes.
#[derive(Clone)]
pub struct Question {
    /// The key of its title.
    pub title: &'static str,
    pub wanted: Wanted,
    /// The key of the button that confirms it.
    pub action: &'static str,
    /// Whether a path on a host is offered.
    pub offers_hosts: bool,
    pub suggestion: String,
    /// The key of a remark beneath the field.
    pub remark: Option<&'static str>,
    /// The answer has to be on the machine of this folder, and is looked for from it if that is a host.
    pub near: Option<PathBuf>,
    pub then: Arc<dyn Fn(PathBuf) -> Command + Send + Sync>,
}

impl Question {
    pub fn new(title: &'static str, wanted: Wanted, then: impl Fn(PathBuf) -> Command + Send + Sync + 'static) -> Self {
        let is_saving = wanted == Wanted::NewFile;
        Self {
            title,
            wanted,
            action: if is_saving { "save" } else { "open" },
            offers_hosts: !is_saving,
            suggestion: String::new(),
            remark: None,
            near: None,
            then: Arc::new(then),
        }
    }

    pub fn near(self, folder: &Path) -> Self {
        Self { near: Some(folder.to_owned()), ..self }
    }

    pub fn open_anything() -> Self {
        Self::new("open_title", Wanted::Either, Command::Open)
    }

    pub fn save(name: &str, bytes: impl Into<Arc<[u8]>>) -> Self {
        Self::save_content(name, Content::Bytes(bytes.into()))
    }

    pub fn save_content(name: &str, content: Content) -> Self {
        let then = move |path| Command::Save { path, content: content.clone(), replace: false };
        Self { suggestion: name.replace(['/', '\\', ':'], "_"), ..Self::new("save_title", Wanted::NewFile, then) }
    }

    /// A build without the window has no system dialog.
    #[cfg(not(feature = "window"))]
    pub(super) fn through_dialog(self, _: Wanted) -> Option<Command> {
        Some(Command::AskTyped(self))
    }

    /// Blocks until the system's dialog closes, and gives what follows from it.
    #[cfg(feature = "window")]
    pub(super) fn through_dialog(self, wanted: Wanted) -> Option<Command> {
        let dialog = rfd::FileDialog::new();
        let opened = Instant::now();
        let picked = match wanted {
            Wanted::File => dialog.pick_file(),
            Wanted::Folder | Wanted::Either => dialog.pick_folder(),
            Wanted::NewFile => dialog.set_file_name(&self.suggestion).save_file(),
        };
        match picked.map(&*self.then) {
            // The dialog has asked before replacing.
            Some(Command::Save { path, content, .. }) => Some(Command::Save { path, content, replace: true }),
            None if opened.elapsed() < TOO_FAST_FOR_CANCEL => {
                Some(Command::AskTyped(Self { remark: Some("ask_no_dialog"), ..self }))
            }
            command => command,
        }
    }
}
