//! One module for each page.

mod chat_template;
mod datasets;
mod determinism;
mod runs;
mod shelf;
mod tokenizer;
mod vocabularies;
mod welcome;

use egui::Ui;
pub use runs::{report_of_compared, reveal, tab_key};
pub use tokenizer::measure as measure_tokens;
pub use welcome::recent_paths;

use super::Cx;
use crate::app::Page;

#[derive(Default)]
pub struct Pages {
    welcome: welcome::Welcome,
    runs: runs::RunsPage,
    shelf: shelf::Shelf,
    tokenizer: tokenizer::TokenizerPage,
    vocabularies: vocabularies::VocabulariesPage,
    datasets: datasets::DatasetsPage,
    determinism: determinism::DeterminismPage,
}

impl Pages {
    pub fn side_panel(&mut self, ui: &mut Ui, cx: Cx<'_>) {
        if cx.state.page == Page::Runs && !cx.state.runs.folders.is_empty() {
            self.runs.list.show(ui, cx);
        }
    }

    pub fn show(&mut self, ui: &mut Ui, cx: Cx<'_>) {
        match cx.state.page {
            Page::Runs if cx.state.runs.folders.is_empty() => self.welcome.show(ui, cx),
            Page::Runs => self.runs.show(ui, cx),
            Page::Tokenizer => self.tokenizer.show(ui, cx, &mut self.shelf),
            Page::Vocabularies => self.vocabularies.show(ui, cx, &mut self.shelf),
            Page::Datasets => self.datasets.show(ui, cx),
            Page::Determinism => self.determinism.show(ui, cx),
        }
    }
}

/// What is open on the page on show, for the window's title.
pub fn subject(cx: Cx<'_>) -> Option<String> {
    match cx.state.page {
        Page::Runs if cx.state.runs.shows_home() => None,
        Page::Runs => cx.state.runs.selected().map(|entry| entry.run.name.clone()),
        Page::Tokenizer | Page::Vocabularies => {
            Some(cx.lang.list(cx.state.vocabularies.each().map(|loaded| &loaded.name)))
                .filter(|names| !names.is_empty())
        }
        Page::Datasets => cx.state.datasets.open_path().map(|path| crate::core::files::name(path)),
        Page::Determinism => cx.state.determinism.paths().first().map(|path| crate::core::files::name(path)),
    }
}
