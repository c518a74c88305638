//! One module for each page.

mod runs;
mod welcome;

use egui::Ui;
pub use welcome::recent_paths;

use super::Cx;
use crate::app::Page;

#[derive(Default)]
pub struct Pages {
    welcome: welcome::Welcome,
    runs: runs::RunsPage,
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
        }
    }
}

/// What is open on the page on show, for the window's title.
pub fn subject(cx: Cx<'_>) -> Option<String> {
    match cx.state.page {
        Page::Runs => cx.state.runs.selected().map(|entry| entry.run.name.clone()),
    }
}
