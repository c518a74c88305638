//! What the runs hold on the disk, and the commands that would free some of it.

use egui::Ui;

use crate::app::runs::RunsCommand;
use crate::core::disk::{Keep, Offer, Part};
use crate::core::run::Run;
use crate::ui::Cx;
use crate::ui::theme::Tone;
use crate::ui::widgets::{self, Cell, Column, Table, Tile};
use crate::words::{self, numbers, say};
use crate::workspace::disk::{RunUsage, Usage};

/// A command with hundreds of paths scrolls beyond this height.
const TALLEST_COMMAND: f32 = 150.0;

pub fn show(ui: &mut Ui, cx: Cx<'_>, run: &Run) {
    let Some(usage) = widgets::ready(ui, cx, cx.state.disk.outcome()) else { return };
    let Some(own) = usage.runs.iter().find(|one| one.path == run.path) else { return widgets::loading(ui, cx) };
    widgets::scrolled(ui, "disk", |ui| {
        if let Some(error) = &own.fault {
            widgets::banner(ui, Tone::Error, &cx.lang.error(error));
        }
        if own.is_partial {
            widgets::banner(ui, Tone::Warning, &cx.say("disk_partial"));
        }
        let tiles = [
            ("disk_total", own.holdings.total()),
            ("disk_models", own.holdings.models),
            ("disk_training_state", own.holdings.training_state),
            ("disk_other", own.holdings.other),
        ];
        widgets::stat_tiles(ui, &tiles.map(|(key, bytes)| Tile::new(cx.say(key), numbers::size(bytes))));
        widgets::titled_card(ui, &cx.say("disk_could_go"), |ui| {
            offer_ui(ui, cx, run, "disk_offer_state", &own.plan.old_training_state);
            offer_ui(ui, cx, run, "disk_offer_diverged", &own.plan.after_divergence);
            let has_offers = own.plan.checkpoints.iter().any(|(_, part)| !matches!(part, Part::Nothing(_)));
            widgets::caption(ui, cx.say(if has_offers { "disk_we_delete_nothing" } else { "disk_nothing" }));
            if !own.plan.checkpoints.is_empty() {
                checkpoints_ui(ui, cx, run, own);
            }
        });
        if usage.runs.len() > 1 {
            widgets::card(ui, |ui| all_runs_ui(ui, cx, run, usage));
        }
    });
}

fn offer_ui(ui: &mut Ui, cx: Cx<'_>, run: &Run, key: &str, offer: &Offer) {
    if offer.paths.is_empty() {
        return;
    }
    let purpose = say!(cx, key, size = numbers::size(offer.bytes));
    egui::ScrollArea::vertical().id_salt(key).max_height(TALLEST_COMMAND).show(ui, |ui| {
        widgets::command_box(ui, cx, &purpose, &words::disk::removal(&run.path, offer));
    });
}

fn checkpoints_ui(ui: &mut Ui, cx: Cx<'_>, run: &Run, own: &RunUsage) {
    let columns = vec![Column::number(cx.say("column_step"), 72.0), Column::text(cx.say("disk_column_advice"), 300.0)];
    let rows = &own.plan.checkpoints;
    Table { id: "disk checkpoints", columns, rows: rows.len(), visible_rows: Some(8), ..Table::default() }.show(
        ui,
        |row| {
            let (path, part) = &rows[row];
            let step = run.checkpoint(path).and_then(|saved| saved.step);
            let advice = match part {
                Part::Nothing(keep) => Cell::from(cx.lang.tell(keep)).tone(Tone::Weak),
                Part::TrainingState => Cell::from(cx.say("disk_part_state")),
                Part::Whole => Cell::from(cx.say("disk_part_whole")).tone(Tone::Warning),
            };
            vec![step.map_or(numbers::DASH.to_owned(), numbers::count).into(), advice]
        },
    );
}

fn all_runs_ui(ui: &mut Ui, cx: Cx<'_>, run: &Run, usage: &Usage) {
    let total = say!(cx, "disk_together", size = numbers::size(usage.total));
    widgets::section_header(ui, &cx.say("disk_open_runs"), |ui| widgets::field_label(ui, &total));
    let mut runs: Vec<_> = usage.runs.iter().collect();
    runs.sort_by_key(|one| std::cmp::Reverse(one.holdings.total()));
    let table = Table {
        id: "disk runs",
        columns: vec![
            Column::text(cx.say("column_name"), 160.0),
            Column::number(cx.say("column_size"), 84.0),
            Column::number(cx.say("disk_training_state"), 104.0),
            Column::number(cx.say("disk_column_could_go"), 104.0),
        ],
        rows: runs.len(),
        visible_rows: Some(12),
        selectable: true,
        selected: runs.iter().position(|one| one.path == run.path),
        ..Table::default()
    };
    let clicked = table.show(ui, |row| {
        let RunUsage { name, holdings, plan, .. } = runs[row];
        let freed = plan.old_training_state.bytes + plan.after_divergence.bytes;
        let is_open = plan.checkpoints.iter().any(|(_, part)| *part == Part::Nothing(Keep::MayBeNeeded));
        let could_go = if freed == 0 && is_open { numbers::DASH.to_owned() } else { numbers::size(freed) };
        [name.clone(), numbers::size(holdings.total()), numbers::size(holdings.training_state), could_go]
            .map(Cell::from)
            .into()
    });
    widgets::caption(ui, cx.say("disk_counted_once"));
    if let Some(row) = clicked.row {
        cx.send(RunsCommand::Select(runs[row].path.clone()));
    }
}
