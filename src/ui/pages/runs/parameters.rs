//! What a checkpoint trained with: what was changed and cards for what matters, or the whole file.

use egui::Ui;

use super::config_tree::ConfigTree;
use crate::app::Command;
use crate::app::runs::{Entry, RunsCommand};
use crate::core::json::Json;
use crate::core::run::{Config, params};
use crate::ui::theme::{MONOSPACE_ADVANCE, Tone};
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
}

impl Parameters {
    pub fn show(&mut self, ui: &mut Ui, cx: Cx<'_>, entry: &Entry) {
        let config = entry.run.config(cx.state.runs.chosen_checkpoint().map(|chosen| chosen.path.as_path()));
        if cx.state.runs.compared().len() > 1 {
            widgets::section_header(ui, &cx.say("diff_of_ticked"), |ui| {
                if ui.button(cx.say("diff_untick")).clicked() {
                    cx.send(RunsCommand::UntickAll);
                }
            });
            return diff_ui(ui, cx);
        }
        if let Some(fault) = words::runs::config_fault(cx.lang, config) {
            return widgets::empty_state(ui, icons::FILE_TEXT, &cx.say("params_none"), &fault, |_| {});
        }
        let Some(config) = config else { return };
        let against = cx.state.differences.against.as_ref().and_then(|path| entry.run.checkpoint(path));
        let source = |ui: &mut Ui| {
            widgets::field_label(ui, &cx.say("train_params_source"));
            widgets::clipped(
                ui,
                toned(ui, words::runs::config_source(cx.lang, &entry.run, config), Tone::Normal).monospace(),
            );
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
                cx.send(Command::CompareConfigWith(picked));
            }
        });
        if against.is_some() {
            return diff_ui(ui, cx);
        }
        for fault in &config.faults {
            widgets::banner(ui, Tone::Warning, &cx.lang.error(fault));
        }
        match self.view {
            View::Cards => widgets::scrolled(ui, "cards", |ui| {
                changed_ui(ui, cx);
                cards_ui(ui, cx, config);
            }),
            View::Tree => self.tree.show(ui, cx, config.json()),
        }
    }
}

fn changed_ui(ui: &mut Ui, cx: Cx<'_>) {
    /// A list of thousands of episodes would bury the page.
    const LONGEST_SHOWN: usize = 300;
    let Some(Some(changed)) = cx.state.differences.from_defaults.value() else { return };
    widgets::titled_card(ui, &words::say!(cx, "changed_title", release = changed.release.as_str()), |ui| {
        if changed.settings.is_empty() {
            ui.label(toned(ui, cx.say("changed_none"), Tone::Weak));
            return;
        }
        ui.spacing_mut().item_spacing.y = 6.0;
        ui.spacing_mut().interact_size.y = 0.0;
        widgets::grid(ui, 3, 1.0, 3, |ui, column| {
            widgets::caption(ui, cx.say(["column_key", "changed_value", "changed_default"][column]));
        });
        widgets::grid(ui, 3 * changed.settings.len(), 1.0, 3, |ui, cell| {
            let setting = &changed.settings[cell / 3];
            let (mut text, tone) = match cell % 3 {
                0 => (setting.key.clone(), Tone::Normal),
                1 => (words::runs::value(&setting.value), Tone::Strong),
                _ => (words::runs::value(&setting.default), Tone::Weak),
            };
            if text.len() > LONGEST_SHOWN {
                text.truncate(text.floor_char_boundary(LONGEST_SHOWN));
                text.push('…');
            }
            widgets::code(ui, &text, tone);
        });
    });
}

fn cards_ui(ui: &mut Ui, cx: Cx<'_>, config: &Config) {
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

fn diff_ui(ui: &mut Ui, cx: Cx<'_>) {
    let Some(comparison) = widgets::ready(ui, cx, cx.state.differences.shown.outcome()) else { return };
    for (compared, error) in &comparison.unreadable {
        let label = words::runs::compared_name(cx.lang, compared);
        widgets::banner(ui, Tone::Warning, &words::say!(cx, "labelled", label = label, text = cx.lang.error(error)));
    }
    for fault in comparison.readable.iter().flat_map(|compared| &compared.faults) {
        widgets::banner(ui, Tone::Warning, &cx.lang.error(fault));
    }
    let mut changes: Vec<_> = comparison.changes.iter().collect();
    changes.sort_by_key(|change| change.is_bookkeeping());
    if changes.is_empty() {
        if comparison.readable.len() > 1 {
            widgets::empty_state(ui, icons::CHECK_CIRCLE, &cx.say("diff_none"), "", |_| {});
        }
        return;
    }
    let titles = comparison.readable.iter().map(|compared| words::runs::compared_name(cx.lang, compared));
    widgets::card(ui, |ui| {
        // The columns narrow before a key is cut, and that before a run goes out of sight.
        const NARROWEST: f32 = 64.0;
        let room = ui.available_width() - 10.0;
        let runs = comparison.readable.len() as f32;
        let longest_key = changes.iter().map(|change| change.key.chars().count()).max().unwrap_or(0);
        let key_width =
            (longest_key as f32 * MONOSPACE_ADVANCE + 12.0).min(room - runs * NARROWEST).clamp(126.0, 300.0);
        let width = ((room - key_width) / runs).max(NARROWEST);
        let key = Column::fixed(cx.say("column_key"), key_width);
        let columns = [key].into_iter().chain(titles.map(|title| Column::text(title, width)));
        Table { id: "diff", columns: columns.collect(), rows: changes.len(), ..Table::default() }.show(ui, |row| {
            let change = changes[row];
            let cell = |value: &Option<Json>| {
                let tone = if value.is_none() || change.is_bookkeeping() { Tone::Weak } else { Tone::Strong };
                Cell::code(words::runs::compared(cx.lang, value.as_ref())).tone(tone)
            };
            [Cell::code(&change.key)].into_iter().chain(change.values.iter().map(cell)).collect()
        })
    });
}
