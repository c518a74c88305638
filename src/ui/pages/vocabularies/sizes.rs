//! Sizes by script, the lengths of tokens, and what an embedding costs.

use egui::{Sides, Ui};

use crate::app::vocabularies::VocabulariesCommand;
use crate::core::vocab::compare::Script;
use crate::ui::pages::shelf;
use crate::ui::theme::{BODY, CAPTION, Tokens, Tone};
use crate::ui::widgets::{self, toned};
use crate::ui::{Cx, icons};
use crate::words::{numbers, say, tokens};
use crate::workspace::vocabularies::Vocabulary;

pub struct Sizes {
    is_log: bool,
    width: u64,
}

impl Default for Sizes {
    fn default() -> Self {
        Self { is_log: false, width: 768 }
    }
}

impl Sizes {
    pub fn show(&mut self, ui: &mut Ui, cx: Cx<'_>) {
        let mut sorted: Vec<_> = cx.state.vocabularies.all.iter().collect();
        sorted.sort_by_key(|(vocabulary, _)| std::cmp::Reverse(vocabulary.size()));
        let scripts = Script::ALL.map(|(_, name)| cx.say(&format!("script_{name}")));
        let is_log = self.is_log;
        let figures = || {
            let header =
                [cx.say("column_vocabulary"), cx.say("compare_size")].into_iter().chain(scripts.clone()).collect();
            let row = |own: &Vocabulary| {
                [own.name.clone(), own.size().to_string()]
                    .into_iter()
                    .chain(own.profile().scripts.map(|count| count.to_string()))
                    .collect()
            };
            [header].into_iter().chain(sorted.iter().map(|(own, _)| row(own))).collect()
        };
        let scale = |size: usize| if is_log { (size as f32).ln_1p() } else { size as f32 };
        let largest = sorted.first().map_or(1.0, |(own, _)| scale(own.size()));
        let colours = Tokens::of(ui);
        let actions = |ui: &mut Ui| {
            ui.checkbox(&mut self.is_log, cx.say("log_scale"));
        };
        widgets::chart_card(ui, cx, &cx.say("compare_sizes"), figures, actions, |ui| {
            for (vocabulary, _) in &sorted {
                ui.spacing_mut().item_spacing.y = 0.0;
                let size = |ui: &mut Ui| {
                    ui.label(toned(ui, numbers::count(vocabulary.size() as u64), Tone::Strong).monospace())
                };
                Sides::new().shrink_left().truncate().show(ui, |ui| ui.label(&vocabulary.name), size);
                let parts: Vec<_> = scripts
                    .iter()
                    .zip(vocabulary.profile().scripts)
                    .enumerate()
                    .map(|(at, (name, count))| (name.clone(), count, colours.series(at)))
                    .collect();
                widgets::stacked_bar(ui, scale(vocabulary.size()) / largest, &parts);
                ui.add_space(6.0);
            }
            ui.add_space(6.0);
            widgets::legend(ui, scripts.iter().enumerate().map(|(at, name)| (name.clone(), colours.series(at))));
        });
        ui.horizontal(|ui| {
            widgets::field_label(ui, &cx.say("compare_width"));
            ui.add(egui::DragValue::new(&mut self.width).range(1..=65_536).speed(8))
                .accessible_name(cx.say("compare_width"));
        });
        widgets::grid(ui, sorted.len(), 330.0, 3, |ui, index| {
            widgets::card(ui, |ui| self.details(ui, cx, &sorted[index].0, sorted[index].1))
        });
    }

    fn details(&self, ui: &mut Ui, cx: Cx<'_>, vocabulary: &Vocabulary, colour: usize) {
        let colour = Tokens::of(ui).series(colour);
        let title = |ui: &mut Ui| {
            widgets::dot(ui, colour);
            ui.label(widgets::heavy(ui, &vocabulary.name, BODY))
        };
        if Sides::new()
            .shrink_left()
            .truncate()
            .show(ui, title, |ui| {
                widgets::icon_button(ui, icons::X, &say!(cx, "close_named", name = &vocabulary.name)).clicked()
            })
            .1
        {
            cx.send(VocabulariesCommand::Remove(vocabulary.id));
        }
        widgets::clipped(ui, toned(ui, tokens::description(cx.lang, vocabulary), Tone::Weak).size(CAPTION));
        // An embedding has a row for every id up to the highest, gaps included.
        let rows = vocabulary.tokens().last().map_or(0, |last| u64::from(last.id) + 1);
        ui.label(say!(cx, "compare_embedding", count = rows * self.width));
        widgets::caption(
            ui,
            say!(cx, "compare_lengths", mean = numbers::fixed(vocabulary.profile().lengths.mean(), 1)),
        );
        widgets::histogram(ui, cx, &vocabulary.profile().lengths, colour, None);
        shelf::pattern_picker(ui, cx, vocabulary);
        shelf::oddities(ui, cx, vocabulary);
    }
}
