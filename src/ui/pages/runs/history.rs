//! The heat map of layers against checkpoints.

use std::sync::Arc;

use egui::text::{LayoutJob, TextWrapping};
use egui::{Align2, Color32, FontId, Rect, ScrollArea, Sense, Ui, WidgetInfo, pos2, vec2};

use crate::app::Command;
use crate::app::runs::RunsCommand;
use crate::app::weights::{View, WeightsCommand};
use crate::core::run::Checkpoint;
use crate::core::weights::Change;
use crate::ui::theme::{CAPTION, MONOSPACE_ADVANCE, Tokens};
use crate::ui::{Cx, icons, widgets};
use crate::words::{numbers, say, text, weights};
use crate::workspace::weights::HeatMap;

const ROW_HEIGHT: f32 = 20.0;
/// A layer that moves by this many times its own norm between two saves is exploding.
const EXPLODING: f64 = 3.0;
/// The changes at the two ends of the colour scale.
const SCALE: [f64; 2] = [1e-4, 1.0];

fn colour(tokens: &Tokens, share: f64) -> Color32 {
    match share {
        0.0 => tokens.pressed,
        _ if share.is_nan() => tokens.error,
        // From zeros, as a fresh adapter's are, any change is infinite.
        EXPLODING.. if share.is_finite() => tokens.warning,
        _ => tokens.tint(
            tokens.series(0),
            0.35 + 0.65 * ((share / SCALE[0]).ln() / (SCALE[1] / SCALE[0]).ln()).clamp(0.0, 1.0) as f32,
        ),
    }
}

pub fn show(ui: &mut Ui, cx: Cx<'_>) {
    let Some(HeatMap { checkpoints, history }) = widgets::ready(ui, cx, cx.state.weights.history.outcome()) else {
        return;
    };
    if history.layers.is_empty() {
        return widgets::empty_state(ui, icons::CUBE, &cx.say("history_none"), &cx.say("history_none_detail"), |_| {});
    }
    widgets::card(ui, |ui| {
        let tokens = Tokens::of(ui);
        widgets::caption(ui, cx.say("history_explained"));
        let scale = [1e-4, 1e-2, 1.0].map(|share| (numbers::real(share * 100.0) + "%", share));
        let named = [(cx.say("history_frozen"), 0.0)]
            .into_iter()
            .chain(scale)
            .chain([(cx.say("history_exploding"), EXPLODING), (cx.say("weights_nan"), f64::NAN)]);
        widgets::legend(ui, named.map(|(name, share)| (name, colour(tokens, share))));
        let layers: Vec<_> =
            history.layers.iter().filter(|(name, _)| widgets::matches_filter(name, &cx.state.weights.filter)).collect();
        let grid = Grid::new(ui, checkpoints);
        ui.spacing_mut().item_spacing.y = 0.0;
        grid.header(ui);
        ScrollArea::vertical().auto_shrink([false, true]).show_rows(ui, ROW_HEIGHT, layers.len(), |ui, rows| {
            for (name, changes) in &layers[rows] {
                grid.row(ui, cx, name, changes);
            }
        });
    });
}

struct Grid<'a> {
    checkpoints: &'a [Arc<Checkpoint>],
    label_width: f32,
    cell_width: f32,
}

impl<'a> Grid<'a> {
    fn new(ui: &Ui, checkpoints: &'a [Arc<Checkpoint>]) -> Self {
        let label_width = (ui.available_width() * 0.55).min(400.0);
        Self {
            checkpoints,
            label_width,
            cell_width: ((ui.available_width() - label_width - 12.0) / (checkpoints.len() - 1) as f32).min(120.0),
        }
    }

    fn cell(&self, row: Rect, column: usize) -> Rect {
        Rect::from_min_size(
            pos2(row.left() + self.label_width + column as f32 * self.cell_width, row.top()),
            vec2(self.cell_width, row.height()),
        )
    }

    fn header(&self, ui: &mut Ui) {
        let row = ui.allocate_space(vec2(ui.available_width(), ROW_HEIGHT)).1;
        for (column, saved) in
            self.checkpoints[1..].iter().enumerate().step_by((48.0 / self.cell_width).ceil().max(1.0) as usize)
        {
            let step = saved.step.map_or(numbers::DASH.to_owned(), |step| numbers::short(step as f64));
            ui.painter().text(
                self.cell(row, column).center(),
                Align2::CENTER_CENTER,
                step,
                FontId::proportional(CAPTION),
                Tokens::of(ui).weak,
            );
        }
    }

    fn row(&self, ui: &mut Ui, cx: Cx<'_>, name: &str, changes: &[Option<Change>]) {
        let (row, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::click());
        let tokens = Tokens::of(ui);
        response.widget_info(|| WidgetInfo::labeled(egui::accesskit::Role::Button, true, name));
        widgets::highlight(ui, &response, false);
        let label = LayoutJob::simple_singleline(
            text::ending(name, (self.label_width / MONOSPACE_ADVANCE) as usize),
            FontId::monospace(CAPTION),
            tokens.normal,
        );
        let label =
            ui.painter().layout_job(LayoutJob { wrap: TextWrapping::truncate_at_width(self.label_width), ..label });
        ui.painter().galley(row.left_center() - vec2(0.0, label.size().y / 2.0), label, tokens.normal);
        for (column, change) in changes.iter().enumerate().filter_map(|(column, change)| Some((column, (*change)?))) {
            let cell = self.cell(row, column).shrink2(vec2(if self.cell_width > 6.0 { 1.0 } else { 0.0 }, 1.0));
            ui.painter().rect_filled(cell, 2, colour(tokens, change.relative()));
        }
        let under_pointer =
            response.hover_pos().and_then(|at| (0..changes.len()).find(|&column| self.cell(row, column).contains(at)));
        let column = under_pointer.unwrap_or(changes.len() - 1);
        let [earlier, later] = [column, column + 1].map(|at| &self.checkpoints[at]);
        let [from, to] = [earlier, later].map(|saved| saved.step.unwrap_or_default());
        if response
            .on_hover_text_at_pointer(say!(
                cx,
                "history_cell",
                layer = name,
                from = from,
                to = to,
                change = weights::change(changes[column])
            ))
            .clicked()
        {
            let opening = [
                WeightsCommand::CompareWith(Some(earlier.path.clone())),
                WeightsCommand::Filter(name.to_owned()),
                WeightsCommand::Show(View::Tensors),
            ];
            cx.send(RunsCommand::SelectCheckpoint(Some(later.path.clone())));
            cx.send(Command::Several(opening.map(Command::from).into()));
        }
    }
}
