//! What is known of the selected cell and call, and what was left out.

use egui::Ui;

use crate::app::determinism::DeterminismCommand;
use crate::core::determinism::{Analysis, Cell, Compared, Judged, Tensor, Value};
use crate::ui::Cx;
use crate::ui::theme::{BODY, CAPTION, Tone};
use crate::ui::widgets::{self, toned};
use crate::words::{determinism as words, numbers, say};

/// An optimizer's call can have thousands; those that differ come first.
const MOST_ARGUMENTS: usize = 60;
/// The keys of the names of `Tensor::statistics`.
const STATISTICS: [&str; 4] = ["weights_max", "weights_min", "weights_mean", "weights_norm"];

pub fn show(ui: &mut Ui, cx: Cx<'_>, analysis: &Analysis, index: usize, cell: &Cell, row: Option<usize>) {
    widgets::scrolled(ui, "details", |ui| {
        widgets::card(ui, |ui| cell_ui(ui, cx, index, cell, &analysis.cells[index]));
        if let Some(row) = row {
            widgets::card(ui, |ui| call_ui(ui, cx, analysis, cell, row));
        }
        if !analysis.excluded.is_empty() || !analysis.left_out.is_empty() {
            widgets::titled_card(ui, &cx.say("diverge_left_out"), |ui| left_out_ui(ui, cx, analysis));
        }
    });
}

fn cell_ui(ui: &mut Ui, cx: Cx<'_>, index: usize, cell: &Cell, judged: &Judged) {
    widgets::with_icon(ui, super::tone(judged.verdict), |ui| {
        ui.label(widgets::heavy(ui, words::cell_heading(cx.lang, cell, judged), BODY));
        let named = |key: &str, row: Option<usize>| row.map(|row| (cx.say(key), row, cell.name(row).to_owned()));
        let lone = judged.one_sided.first().map(|&row| {
            (say!(cx, "diverge_lone_calls", count = judged.one_sided.len()), row, cell.name(row).to_owned())
        });
        let non_finite = judged
            .non_finite
            .as_ref()
            .map(|found| (cx.say("box_non_finite"), found.row, words::non_finite(cx.lang, cell, found)));
        for (label, row, text) in
            [named("diverge_first", judged.first), named("box_last_equal", judged.last_equal), non_finite, lone]
                .into_iter()
                .flatten()
        {
            ui.horizontal_wrapped(|ui| {
                ui.label(toned(ui, label, Tone::Weak).size(CAPTION));
                if ui.link(toned(ui, text, Tone::Info).size(CAPTION)).clicked() {
                    cx.send(DeterminismCommand::Select(index, Some(row)));
                }
            });
        }
    });
}

fn call_ui(ui: &mut Ui, cx: Cx<'_>, analysis: &Analysis, cell: &Cell, row: usize) {
    let name = cell.name(row);
    let outcome = cell.rows[row].outcome;
    widgets::section_header(ui, name, |ui| widgets::copy_button(ui, cx, || name.to_owned()));
    ui.horizontal_wrapped(|ui| {
        widgets::badge(ui, &words::outcome(cx.lang, outcome), super::calls::tone(outcome));
        let op = cell.leading(row).1.unnumbered().0;
        match analysis.excluding(name) {
            Some(prefix) => {
                widgets::badge(ui, &say!(cx, "diverge_excluded_by", prefix = prefix), Tone::Weak);
            }
            None => {
                for (key, prefix) in [("diverge_exclude_call", name), ("diverge_exclude_op", op)] {
                    if ui.button(cx.say(key)).on_hover_text(prefix).clicked() {
                        cx.send(DeterminismCommand::Exclude(prefix.to_owned()));
                    }
                }
            }
        }
    });
    ui.spacing_mut().item_spacing.y = 3.0;
    let heading = |ui: &mut Ui, text: String| {
        ui.add_space(6.0);
        widgets::caption(ui, text);
    };
    if let Some(other) = cell.call(row, 1).filter(|other| *other.name != *name) {
        heading(ui, say!(cx, "diverge_golden_name", name = &*other.name));
    }
    let mut arguments = cell.arguments(row);
    arguments.sort_by_key(|argument| !argument.differs);
    for argument in arguments.iter().take(MOST_ARGUMENTS) {
        argument_ui(ui, cx, argument);
    }
    if arguments.len() > MOST_ARGUMENTS {
        heading(ui, say!(cx, "box_more", count = arguments.len() - MOST_ARGUMENTS));
    }
    for (depth, module) in cell.modules(row).into_iter().enumerate() {
        if depth == 0 {
            heading(ui, cx.say("diverge_chain"));
        }
        widgets::code(ui, &format!("{}{module}", "\u{a0}".repeat(2 * depth)), Tone::Normal);
    }
    for (depth, (place, source)) in cell.stack(row).into_iter().map(words::frame).enumerate() {
        if depth == 0 {
            heading(ui, cx.say("box_stack"));
        }
        // The user's own lines stand out from the libraries'.
        if !place.contains("-packages/") {
            widgets::code(ui, source, Tone::Strong);
        }
        widgets::clipped(
            ui,
            toned(ui, place.rsplit_once("-packages/").map_or(place, |(_, inner)| inner), Tone::Weak).size(CAPTION),
        );
        ui.add_space(2.0);
    }
}

fn argument_ui(ui: &mut Ui, cx: Cx<'_>, argument: &Compared<'_>) {
    let tensors = argument.values.map(|value| value.and_then(Value::tensor));
    let texts = words::values(argument);
    let (tensor, text) = if argument.values[0].is_some() { (tensors[0], &texts[0]) } else { (tensors[1], &texts[1]) };
    let is_equal = !argument.differs && argument.rule.is_none();
    let known_by_statistics = tensor.filter(|tensor| words::statistics(tensor) == *text);
    let summary = [
        Some(argument.key),
        tensor.map(|tensor| &*tensor.form),
        (is_equal && known_by_statistics.is_none()).then_some(text.as_str()),
    ];
    ui.add_space(3.0);
    widgets::code(
        ui,
        &summary.into_iter().flatten().collect::<Vec<_>>().join("  "),
        if argument.differs { Tone::Error } else { Tone::Normal },
    );
    if is_equal && let Some(tensor) = known_by_statistics {
        widgets::caption(ui, rounded_statistics(cx, tensor));
    }
    if let Some(rule) = argument.rule {
        widgets::caption(ui, say!(cx, "rule_applies", rule = words::rule(cx.lang, rule)));
    }
    if !argument.differs {
        return;
    }
    for side in (0..2).filter(|&side| tensors[side].is_none_or(|tensor| words::statistics(tensor) != texts[side])) {
        widgets::code(ui, &format!("{}  {}", cx.say(super::SIDES[side]), texts[side]), Tone::Strong);
    }
    let figures = tensors.map(|tensor| tensor.map(Tensor::statistics).unwrap_or_default());
    if figures.iter().flatten().any(Option::is_some) {
        ui.push_id(argument.key, |ui| statistics_ui(ui, cx, figures));
    }
}

/// Where both sides agree, a few digits are enough. A name and its value stay on one line.
fn rounded_statistics(cx: Cx<'_>, tensor: &Tensor) -> String {
    let mut known = Vec::new();
    for (key, value) in STATISTICS.into_iter().zip(tensor.statistics()) {
        if let Some(value) = value {
            known.push(format!("{}\u{a0}{}", cx.say(key), numbers::real(value)));
        }
    }
    known.join(" · ")
}

/// Both sides' statistics, with those that differ standing out.
fn statistics_ui(ui: &mut Ui, cx: Cx<'_>, figures: [[Option<f64>; 4]; 2]) {
    // Nine digits tell any two float32 values apart; a float64 may need all of its own.
    let spelled = |at: usize, digits| {
        figures.map(|side| side[at].map_or(numbers::DASH.to_owned(), |value| numbers::significant(value, digits)))
    };
    egui::Grid::new("statistics").min_row_height(14.0).min_col_width(0.0).spacing([12.0, 2.0]).show(ui, |ui| {
        for title in [String::new(), cx.say(super::SIDES[0]), cx.say(super::SIDES[1])] {
            ui.label(toned(ui, title, Tone::Weak).size(CAPTION));
        }
        ui.end_row();
        for (at, key) in STATISTICS.into_iter().enumerate() {
            let apart = [9, 17].map(|digits| spelled(at, digits)).into_iter().find(|[target, golden]| target != golden);
            let tone = if apart.is_some() { Tone::Strong } else { Tone::Weak };
            ui.label(toned(ui, cx.say(key), Tone::Weak).size(CAPTION));
            for value in apart.unwrap_or_else(|| spelled(at, 9)) {
                ui.label(toned(ui, value, tone).monospace().size(CAPTION));
            }
            ui.end_row();
        }
    });
}

fn left_out_ui(ui: &mut Ui, cx: Cx<'_>, analysis: &Analysis) {
    ui.spacing_mut().item_spacing.y = 4.0;
    for line in words::left_out(cx.lang, analysis) {
        widgets::caption(ui, line);
    }
}
