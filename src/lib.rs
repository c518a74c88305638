//! Trainscope is an application. Its interface is the command line, the JSON that it prints and the files that it saves.

// The build with the window finds what is really unused.
#![cfg_attr(not(feature = "window"), allow(dead_code, unused_imports, reason = "only the window uses it"))]

mod app;
mod cli;
mod core;
mod logging;
#[cfg(feature = "window")]
mod ui;
mod words;
mod workspace;

/// What the binary, `tests/` and `benches/` need. This is no interface: it changes without notice.
#[doc(hidden)]
pub mod internals {
    use std::process::ExitCode;

    pub use crate::app::player::{Overlay, PlayerCommand};
    pub use crate::app::{Environment, Launch};
    pub use crate::core::catalog::Change;
    pub use crate::core::catalog::sources::named as source_named;
    pub use crate::core::check::Depth;
    pub use crate::core::corpus::{Corpus, CorpusOptions, measure as measure_corpus};
    pub use crate::core::determinism::{Analysis, Input, Study};
    pub use crate::core::job::Job;
    pub use crate::core::metrics::Reader;
    pub use crate::core::places::Places;
    pub use crate::core::tokenizer::{Options, Tokenizer};
    pub use crate::core::video::Sight;
    pub use crate::core::weights::{Drift, Model, Statistics};
    #[cfg(feature = "window")]
    pub use crate::ui::{Window, native_options};
    pub use crate::words::Lang;
    pub use crate::workspace::curves::Curves;
    pub use crate::workspace::differences::Differences;
    pub use crate::workspace::episodes::{EpisodeFlags, Scope};
    pub use crate::workspace::frames::FramePng;
    pub use crate::workspace::remote::Access;
    pub use crate::workspace::resolve::{FolderToFollow, Resolve};
    pub use crate::workspace::verdicts::{Pointers, Verdicts, Which};
    pub use crate::workspace::{Following, Freshness, Query, RunId, Watching, Workspace};

    pub fn main() -> ExitCode {
        crate::core::error::silence_guarded_panics();
        #[cfg(feature = "window")]
        let window = crate::ui::show;
        #[cfg(not(feature = "window"))]
        let window = |_| Err(crate::core::error::Cause::NoWindow.into());
        crate::cli::run(window)
    }
}
