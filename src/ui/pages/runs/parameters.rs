//! What a checkpoint trained with: cards for what matters, or the whole file.

use egui::Ui;

use super::config_tree::ConfigTree;
use crate::app::runs::Entry;
use crate::core::json::Json;
use crate::core::run::diff::diff;
use crate::core::run::{Config, params};
use crate::ui::theme::Tone;
use crate::ui::widgets::{self, Cell, Column, Table, toned};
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
    /// Another checkpoint of the same run to compare with.
    against: Option<std::path::PathBuf>,
}

impl Parameters {
    pub fn show<'a>(&mut self, ui: &mut Ui, cx: Cx<'a>, entry: &'a Entry) {
        let config = entry.run.config(cx.state.runs.chosen_checkpoint().map(|chosen| chosen.path.as_path()));
        if let compared @ [_, _, ..] = cx.state.runs.compared().as_slice() {
            let named = |other: &&'a Entry| {
                (other.run.name.clone(), if other.run.path == entry.run.path { config } else { other.run.config(None) })
            };
            return diff_ui(ui, cx, &compared.iter().map(named).collect::<Vec<_>>());
        }
        if let Some(fault) = words::runs::config_fault(cx.lang, config) {
            return widgets::empty_state(ui, icons::FILE_TEXT, &cx.say("params_none"), &fault, |_| {});
        }
        let Some(config) = config else { return };
        let against = self.against.as_ref().and_then(|path| entry.run.checkpoint(path));
        let source = |ui: &mut Ui| {
            widgets::field_label(ui, &cx.say("train_params_source"));
            widgets::clipped(ui, toned(ui, entry.run.relative(&config.path), Tone::Normal).monospace());
        };
        let views = [(View::Cards, cx.say("params_cards")), (View::Tree, cx.say("params_tree"))];
        egui::Sides::new().shrink_left().truncate().show(ui, source, |ui| {
            widgets::segmented(ui, &mut self.view, views);
            let others = entry
                .run
                .checkpoints
                .iter()
                .rev()
                .map(|saved| (Some(saved.path.clone()), words::runs::step(cx.lang, saved)));
            let shown = against.map_or_else(|| cx.say("diff_against"), |saved| words::runs::step(cx.lang, saved));
            if entry.run.checkpoints.len() > 1
                && let Some(picked) = widgets::picker(
                    ui,
                    &cx.say("diff_against"),
                    &shown,
                    [(None, cx.say("diff_nothing"))].into_iter().chain(others),
                )
            {
                self.against = picked;
            }
        });
        if let Some(other) = against {
            let own = entry
                .run
                .checkpoints
                .iter()
                .find(|saved| saved.config.as_ref().is_some_and(|saved| saved.path == config.path));
            let name = own.map_or_else(|| entry.run.name.clone(), |own| words::runs::step(cx.lang, own));
            return diff_ui(
                ui,
                cx,
                &[(words::runs::step(cx.lang, other), other.config.as_ref()), (name, Some(config))],
            );
        }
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

fn diff_ui(ui: &mut Ui, cx: Cx<'_>, named: &[(String, Option<&Config>)]) {
    for (name, fault) in
        named.iter().filter_map(|(name, config)| Some((name, words::runs::config_fault(cx.lang, *config)?)))
    {
        widgets::banner(ui, Tone::Warning, &words::say!(cx, "labelled", label = name, text = fault));
    }
    let readable: Vec<_> = named
        .iter()
        .filter_map(|(name, config)| Some((name, config.as_ref()?.json())))
        .filter(|(_, json)| json.is_object())
        .collect();
    let mut changes = diff(&readable.iter().map(|(_, json)| *json).collect::<Vec<_>>());
    changes.sort_by_key(|change| change.is_bookkeeping());
    if changes.is_empty() {
        return widgets::empty_state(ui, icons::CHECK_CIRCLE, &cx.say("diff_none"), "", |_| {});
    }
    let columns = [Column::text(cx.say("column_key"), 190.0)]
        .into_iter()
        .chain(readable.iter().map(|(name, _)| Column::text((*name).clone(), 130.0)))
        .collect();
    widgets::card(ui, |ui| {
        Table { id: "diff", columns, rows: changes.len(), ..Table::default() }.show(ui, |row| {
            let change = &changes[row];
            let tone = |value: &Option<&Json>| {
                if value.is_none() || change.is_bookkeeping() { Tone::Weak } else { Tone::Strong }
            };
            let values =
                change.values.iter().map(|value| Cell::code(words::runs::compared(cx.lang, *value)).tone(tone(value)));
            [Cell::code(&change.key)].into_iter().chain(values).collect()
        })
    });
}
