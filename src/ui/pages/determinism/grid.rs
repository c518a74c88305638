//! Steps by ranks, coloured by verdict.

use std::collections::BTreeSet;

use egui::{Align2, FontId, Rect, ScrollArea, Sense, StrokeKind, Ui, Vec2, WidgetInfo, vec2};

use super::tone;
use crate::app::determinism::DeterminismCommand;
use crate::core::determinism::{Analysis, Study, Verdict};
use crate::ui::theme::{CAPTION, CONTROL_CORNER, Tokens};
use crate::ui::{Cx, icons, widgets};
use crate::words::{determinism as words, say};

const PITCH: Vec2 = vec2(38.0, 24.0);
const LABELS: Vec2 = vec2(64.0, 20.0);

pub fn show(ui: &mut Ui, cx: Cx<'_>, study: &Study, analysis: &Analysis, selected: usize) {
    let steps: Vec<_> = study.cells.iter().map(|cell| cell.step).collect::<BTreeSet<_>>().into_iter().collect();
    let ranks: Vec<_> = study.cells.iter().map(|cell| cell.rank).collect::<BTreeSet<_>>().into_iter().collect();
    let tokens = Tokens::of(ui);
    let size = LABELS + PITCH * vec2(steps.len() as f32, ranks.len() as f32);
    let height = size.y.min(ui.available_height() * 0.35);
    ScrollArea::both().id_salt("cells").auto_shrink([false, true]).max_height(height).min_scrolled_height(height).show(
        ui,
        |ui| {
            let origin = ui.allocate_space(size).1.min;
            let place = |column: usize, line: usize| {
                Rect::from_min_size(origin + LABELS + PITCH * vec2(column as f32, line as f32), PITCH)
            };
            let label = |at, anchor, text: String| {
                if ui.clip_rect().expand(LABELS.x).contains(at) {
                    ui.painter().text(at, anchor, text, FontId::proportional(CAPTION), tokens.weak);
                }
            };
            label(origin, Align2::LEFT_TOP, cx.say("column_step"));
            for (column, step) in steps.iter().enumerate() {
                label(place(column, 0).center_top() - vec2(0.0, LABELS.y), Align2::CENTER_TOP, step.to_string())
            }
            for (line, rank) in ranks.iter().enumerate() {
                label(
                    place(0, line).left_center() - vec2(LABELS.x, 0.0),
                    Align2::LEFT_CENTER,
                    say!(cx, "diverge_rank", rank = *rank),
                )
            }
            for (index, (cell, judged)) in study.cells.iter().zip(&analysis.cells).enumerate() {
                let rect = place(
                    steps.partition_point(|step| *step < cell.step),
                    ranks.partition_point(|rank| *rank < cell.rank),
                )
                .shrink(1.5);
                if index == selected && widgets::is_new(ui, "revealed", index) {
                    ui.scroll_to_rect(rect, None);
                }
                if !ui.is_rect_visible(rect.expand2(PITCH)) {
                    continue;
                }
                let name = words::cell_heading(cx.lang, cell, judged);
                let response = ui.interact(rect, ui.scope_id().with(index), Sense::click());
                let colour = tokens.tone(tone(judged.verdict));
                response.widget_info(|| {
                    WidgetInfo::selected(egui::accesskit::Role::Button, true, index == selected, &name)
                });
                let edge = if index == selected { (1.5, tokens.strong).into() } else { egui::Stroke::NONE };
                ui.painter().rect(
                    rect,
                    CONTROL_CORNER,
                    tokens.tint(colour, if response.hovered() { 0.4 } else { 0.22 }),
                    edge,
                    StrokeKind::Inside,
                );
                let icon = if judged.verdict == Verdict::Received {
                    icons::ARROW_LEFT
                } else {
                    widgets::icon_of(tone(judged.verdict))
                };
                ui.painter().text(rect.center(), Align2::CENTER_CENTER, icon, FontId::proportional(14.0), colour);
                widgets::focus_ring(ui, &response);
                if response.on_hover_text(name).clicked() {
                    cx.send(DeterminismCommand::Select(index, None));
                }
            }
        },
    );
    // The calls beneath need the room more, and a selected cell is named beside the grid.
    if widgets::is_low(ui) {
        return;
    }
    let mut verdicts: Vec<_> = analysis.cells.iter().map(|judged| judged.verdict).collect();
    verdicts.sort_by_key(|verdict| *verdict as u8);
    verdicts.dedup();
    widgets::legend(
        ui,
        verdicts.into_iter().map(|verdict| (words::verdict(cx.lang, verdict), tokens.tone(tone(verdict)))),
    );
}
