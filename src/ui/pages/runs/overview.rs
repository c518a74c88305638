//! A run at a glance.

use std::time::SystemTime;

use egui::Ui;

use crate::app::runs::Entry;
use crate::core::run::{Pace, Run};
use crate::ui::Cx;
use crate::ui::widgets::{self, Tile};
use crate::words::{numbers, say};

pub fn show(ui: &mut Ui, cx: Cx<'_>, entry: &Entry) {
    widgets::scrolled(ui, "overview", |ui| {
        widgets::stat_tiles(ui, &tiles(cx, &entry.run));
        if entry.run.dataset().is_some() {
            super::dataset::show(ui, cx, &entry.run);
        }
    });
}

fn tiles(cx: Cx<'_>, run: &Run) -> Vec<Tile> {
    let total = run.total_steps();
    let pace = Pace::from_checkpoints(run);
    let left = pace.zip(total).and_then(|(pace, total)| pace.time_left(total, SystemTime::now()));
    let of_total = total.map(|total| say!(cx, "overview_of_total", total = total)).unwrap_or_default();
    let saved = say!(cx, "overview_checkpoints", count = run.checkpoints.len());
    let tiles = [
        run.policy().map(|policy| Tile::new(cx.say("overview_policy"), policy)),
        run.dataset().map(|dataset| Tile::new(cx.say("overview_dataset"), dataset)),
        run.step().map(|step| Tile::new(cx.say("overview_step"), numbers::count(step)).note(of_total)),
        Some(Tile::new(cx.say("overview_size"), numbers::size(run.size)).note(saved)),
        pace.map(|pace| {
            Tile::new(
                cx.say("overview_pace"),
                say!(cx, "overview_rate", rate = numbers::significant(pace.steps_per_second, 3)),
            )
            .note(cx.say("estimate"))
        }),
        left.map(|left| Tile::new(cx.say("overview_left"), numbers::duration(cx.lang, left)).note(cx.say("estimate"))),
    ];
    tiles.into_iter().flatten().collect()
}
