//! What a checkpoint trained with: cards for what matters, or the whole file.

use egui::Ui;

use super::config_tree::ConfigTree;
use crate::app::runs::Entry;
use crate::core::json::Json;
use crate::core::run::params;
use crate::ui::theme::Tone;
use crate::ui::widgets::{self, toned};
use crate::ui::{Cx, icons};
use crate::words;

#[derive(Clone, Copy, Default, PartialEq)]
enum View {
    #[default]
    Cards,
    Tree,
}

#[derive(Default)]
pub struct Parameters {
    view: View,
    tree: ConfigTree,
}

impl Parameters {
    pub fn show(&mut self, ui: &mut Ui, cx: Cx<'_>, entry: &Entry) {
        let config = entry.run.config(cx.state.runs.chosen_checkpoint().map(|chosen| chosen.path.as_path()));
        if let Some(fault) = words::runs::config_fault(cx.lang, config) {
            return widgets::empty_state(ui, icons::FILE_TEXT, &cx.say("params_none"), &fault, |_| {});
        }
        let Some(config) = config else { return };
        let source = |ui: &mut Ui| {
            widgets::field_label(ui, &cx.say("train_params_source"));
            widgets::clipped(ui, toned(ui, entry.run.relative(&config.path), Tone::Normal).monospace());
        };
        let views = [(View::Cards, cx.say("params_cards")), (View::Tree, cx.say("params_tree"))];
        egui::Sides::new()
            .shrink_left()
            .truncate()
            .show(ui, source, |ui| widgets::segmented(ui, &mut self.view, views));
        match self.view {
            View::Cards => widgets::scrolled(ui, "cards", |ui| cards_ui(ui, cx, config.json())),
            View::Tree => self.tree.show(ui, cx, config.json()),
        }
    }
}

fn cards_ui(ui: &mut Ui, cx: Cx<'_>, config: &Json) {
    let count = if ui.available_width() >= 590.0 { 2 } else { 1 };
    ui.columns(count, |columns| {
        for card in params::cards(config) {
            let rows: Vec<_> =
                card.rows.iter().map(|row| (row.label.to_owned(), words::runs::parameter(row))).collect();
            if let Some(shortest) = columns.iter_mut().min_by(|a, b| a.cursor().top().total_cmp(&b.cursor().top())) {
                widgets::titled_card(shortest, &words::runs::group_title(cx.lang, card.group), |ui| {
                    widgets::key_values(ui, cx, &rows)
                });
            }
        }
    });
}
