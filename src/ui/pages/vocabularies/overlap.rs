//! The matrix of shared tokens, and the tokens behind one cell.

use egui::{Button, Ui, vec2};

use crate::app::comparison::ComparisonCommand;
use crate::ui::Cx;
use crate::ui::theme::{CAPTION, Tokens, Tone};
use crate::ui::widgets::{self, Cell, Column, Table, toned};
use crate::words::{numbers, say, tokens};

pub fn show(ui: &mut Ui, cx: Cx<'_>) {
    let all: Vec<_> = cx.state.vocabularies.each().collect();
    let Some(matrix) = widgets::ready(ui, cx, cx.state.comparison.overlap.outcome()) else { return };
    let figures = || {
        let mut header = vec![String::new()];
        header.extend(all.iter().map(|own| own.name.clone()));
        let mut rows = vec![header];
        for (own, counts) in all.iter().zip(matrix) {
            let mut row = vec![own.name.clone()];
            row.extend(counts.iter().map(usize::to_string));
            rows.push(row);
        }
        rows
    };
    widgets::chart_card(
        ui,
        cx,
        &cx.say("compare_overlap"),
        figures,
        |_| {},
        |ui| {
            let tokens = Tokens::of(ui);
            let width = (ui.available_width() / (all.len() + 1) as f32 - 4.0).min(190.0);
            let heading = |ui: &mut Ui, name: &str| {
                ui.add_sized([width, 28.0], egui::Label::new(toned(ui, name, Tone::Normal).size(CAPTION)).truncate());
            };
            ui.spacing_mut().item_spacing = vec2(4.0, 4.0);
            ui.horizontal(|ui| {
                heading(ui, "");
                for own in &all {
                    heading(ui, &own.name);
                }
            });
            for (row, (first, counts)) in all.iter().zip(matrix).enumerate() {
                ui.horizontal(|ui| {
                    heading(ui, &first.name);
                    for (second, &count) in all.iter().zip(counts) {
                        let share = count as f64 / counts[row].max(1) as f64;
                        let pair = (first.id, second.id);
                        let text = toned(
                            ui,
                            format!("{} · {}", numbers::count(count as u64), numbers::percent(share)),
                            Tone::Strong,
                        )
                        .monospace();
                        let outline = if cx.state.comparison.pair == Some(pair) {
                            (1.5, tokens.strong)
                        } else {
                            (1.5, tokens.card)
                        };
                        let cell = ui.add_sized(
                            [width, 34.0],
                            Button::new(text)
                                .fill(tokens.tint(tokens.accent, 0.08 + 0.42 * share as f32))
                                .stroke(outline)
                                .truncate(),
                        );
                        if cell.accessible_name(format!("{} × {}", first.name, second.name)).clicked() {
                            cx.send(ComparisonCommand::ShowOverlap(pair));
                        }
                    }
                });
            }
            widgets::caption(ui, cx.say("compare_overlap_hint"));
        },
    );
    let name = |id| {
        cx.state.vocabularies.get(id).map(|(own, _)| say!(cx, "compare_only", name = &own.name)).unwrap_or_default()
    };
    let Some((first, second)) = cx.state.comparison.pair else { return };
    let Some(lists) = widgets::ready(ui, cx, cx.state.comparison.pair_tokens.outcome()) else { return };
    let titles = [cx.say("compare_overlap"), name(first), name(second)];
    // Against itself, a vocabulary has nothing of its own.
    let cards = if first == second { 1 } else { titles.len() };
    widgets::grid(ui, cards, 200.0, cards, |ui, index| {
        let columns = vec![Column::text(say!(cx, "tokens_count", count = lists[index].len()), 100.0)];
        let table =
            Table { id: "tokens", columns, rows: lists[index].len(), visible_rows: Some(12), ..Table::default() };
        widgets::titled_card(ui, &titles[index], |ui| {
            table.show(ui, |row| vec![Cell::code(tokens::visible(&lists[index][row]))])
        });
    });
}
