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
        let row = |(name, counts): (String, &Vec<usize>)| {
            [name].into_iter().chain(counts.iter().map(usize::to_string)).collect()
        };
        let names = || all.iter().map(|own| own.name.clone());
        [[String::new()].into_iter().chain(names()).collect()].into_iter().chain(names().zip(matrix).map(row)).collect()
    };
    widgets::chart_card(
        ui,
        cx,
        &cx.say("compare_overlap"),
        figures,
        |_| {},
        |ui| {
            let (tokens, width) = (Tokens::of(ui), (ui.available_width() / (all.len() + 1) as f32 - 4.0).min(190.0));
            let heading =
                |ui: &mut Ui, name: &str| {
                    drop(ui.add_sized(
                        [width, 28.0],
                        egui::Label::new(toned(ui, name, Tone::Normal).size(CAPTION)).truncate(),
                    ))
                };
            ui.spacing_mut().item_spacing = vec2(4.0, 4.0);
            ui.horizontal(|ui| {
                [""].into_iter().chain(all.iter().map(|own| own.name.as_str())).for_each(|name| heading(ui, name))
            });
            for (row, (first, counts)) in all.iter().zip(matrix).enumerate() {
                ui.horizontal(|ui| {
                    heading(ui, &first.name);
                    for (second, &count) in all.iter().zip(counts) {
                        let (share, pair) = (count as f64 / counts[row].max(1) as f64, (first.id, second.id));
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
    widgets::grid(ui, 3, 200.0, 3, |ui, index| {
        let columns = vec![Column::text(say!(cx, "tokens_count", count = lists[index].len()), 100.0)];
        let table =
            Table { id: "tokens", columns, rows: lists[index].len(), visible_rows: Some(12), ..Table::default() };
        widgets::titled_card(ui, &titles[index], |ui| {
            table.show(ui, |row| vec![Cell::code(tokens::visible(&lists[index][row]))])
        });
    });
}
