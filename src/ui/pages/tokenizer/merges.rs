//! Stepping through the merges of the piece that was clicked.

use std::collections::HashSet;

use egui::{RichText, Ui};

use crate::app::playground::PlaygroundCommand;
use crate::core::tokenizer::bpe::Merges;
use crate::ui::theme::{BODY, Tokens};
use crate::ui::{Cx, icons, widgets};
use crate::words::{say, tokens};

/// More would not fit the panel.
const MOST_PARTS: usize = 96;

#[derive(Default)]
pub struct Stepper {
    /// Merges made so far, for the place in the text that they belong to.
    step: (usize, usize),
}

impl Stepper {
    pub fn show(&mut self, ui: &mut Ui, cx: Cx<'_>) {
        let Some((vocabulary, at)) = &cx.state.playground.explained else { return };
        let merges = cx.state.playground.merges.value().and_then(Option::as_ref);
        let mut step = if self.step.1 == *at { self.step.0 } else { 0 };
        let is_low = widgets::is_low(ui);
        let height = if is_low { 84.0 } else { 124.0 };
        let frame =
            egui::Frame::new().inner_margin(egui::Margin { top: if is_low { 4 } else { 8 }, ..Default::default() });
        egui::Panel::bottom("merges").resizable(false).show_separator_line(false).exact_size(height).frame(frame).show(
            ui,
            |ui| {
                widgets::card(ui, |ui| {
                    ui.take_available_height();
                    widgets::one_line_header(ui, &say!(cx, "merges_title", name = &vocabulary.name), BODY, |ui| {
                        if widgets::icon_button(ui, icons::X, &cx.say("close")).clicked() || widgets::escaped(ui) {
                            cx.send(PlaygroundCommand::Explain(None));
                        }
                        merges.inspect(|merges| controls(ui, cx, merges, &mut step));
                    });
                    match merges {
                        Some(merges) => widgets::scrolled(ui, "parts", |ui| parts_ui(ui, cx, merges, step)),
                        None => drop(widgets::caption(
                            ui,
                            cx.say(if vocabulary.has_merges() { "merges_added" } else { "merges_other_model" }),
                        )),
                    }
                });
            },
        );
        self.step = (step, *at);
    }
}

fn controls(ui: &mut Ui, cx: Cx<'_>, merges: &Merges, step: &mut usize) {
    *step += usize::from(widgets::icon_button(ui, icons::CARET_RIGHT, &cx.say("merges_next")).clicked());
    *step = step
        .saturating_sub(widgets::icon_button(ui, icons::CARET_LEFT, &cx.say("merges_previous")).clicked().into())
        .min(merges.steps.len());
    ui.spacing_mut().slider_width = (ui.available_width() * 0.14).min(100.0);
    ui.add(egui::Slider::new(step, 0..=merges.steps.len()).show_value(false)).accessible_name(cx.say("merges_next"));
    let said = match step.checked_sub(1).map(|last| merges.steps[last]) {
        Some((rank, _)) => say!(cx, "merges_step", step = *step, total = merges.steps.len(), rank = u64::from(rank)),
        None => say!(cx, "merges_start", total = merges.steps.len()),
    };
    widgets::field_label(ui, &said);
}

fn parts_ui(ui: &mut Ui, cx: Cx<'_>, merges: &Merges, step: usize) {
    let (tokens, made) = (Tokens::of(ui), &merges.steps[..step.min(merges.steps.len())]);
    let closed: HashSet<_> = made.iter().map(|(_, join)| *join).collect();
    let cuts: Vec<_> = merges
        .starts
        .iter()
        .copied()
        .chain([merges.bytes.len()])
        .filter(|cut| !closed.contains(cut))
        .take(MOST_PARTS)
        .collect();
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        for part in cuts.windows(2).map(|pair| pair[0]..pair[1]) {
            let fill = if made.last().is_some_and(|(_, join)| part.contains(join)) {
                tokens.tint(tokens.accent, 0.5)
            } else {
                tokens.control
            };
            let text = RichText::new(format!(" {} ", tokens::visible(&merges.bytes[part])))
                .monospace()
                .size(15.0)
                .color(tokens.strong)
                .background_color(fill);
            ui.add(egui::Label::new(text).extend());
        }
    });
    if merges.whole.is_some() && merges.steps.len() + 1 < merges.starts.len() {
        widgets::caption(ui, cx.say("merges_whole"));
    }
}
