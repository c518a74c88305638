//! A run at a glance.

use egui::Ui;

use super::curves::Curves;
use super::findings;
use crate::app::runs::Entry;
use crate::core::metrics::{self, Metrics};
use crate::core::run::Run;
use crate::ui::Cx;
use crate::ui::theme::Tone;
use crate::ui::widgets::{self, Tile};
use crate::words::{numbers, say};

/// The width from which the findings stand beside the loss.
const SIDE_BY_SIDE: f32 = 860.0;
/// Long findings leave room beneath the loss, where the next charts then go.
const WORTH_FILLING: f32 = 120.0;

pub fn show(ui: &mut Ui, cx: Cx<'_>, entry: &Entry, curves: &mut Curves) {
    let run = &entry.run;
    // Each run starts at the top, where its verdict is.
    widgets::scrolled(ui, ("overview", &run.path), |ui| {
        super::ending::show(ui, cx, run);
        if cx.state.runs.shows_bare_model() {
            bare_model(ui, cx, run);
        } else if ui.available_width() > SIDE_BY_SIDE && findings::has_card(cx, run) {
            side_by_side(ui, cx, entry, curves);
        } else {
            findings::of_run(ui, cx, run);
            widgets::stat_tiles(ui, &tiles(cx, run));
            super::videos::show(ui, cx);
            curves.loss(ui, cx, entry);
            dataset_ui(ui, cx, run);
        }
    });
}

/// Of a download, people ask whether it runs, how to run it, and what is not known of it.
fn bare_model(ui: &mut Ui, cx: Cx<'_>, run: &Run) {
    findings::of_run(ui, cx, run);
    let Some(model) = run.checkpoints.first() else { return };
    super::checkpoints::tokenizer_button(ui, cx, model);
    if let Some(checked) = cx.state.checks.of(&run.path).and_then(|report| report.of(&model.path)) {
        findings::commands_and_evidence(ui, cx, run, checked, model);
    }
    widgets::stat_tiles(ui, &tiles(cx, run));
    dataset_ui(ui, cx, run);
}

fn side_by_side(ui: &mut Ui, cx: Cx<'_>, entry: &Entry, curves: &mut Curves) {
    widgets::stat_tiles(ui, &tiles(cx, &entry.run));
    super::videos::show(ui, cx);
    let has_filled_gap = ui.columns_const(|[left, right]| {
        findings::of_run(left, cx, &entry.run);
        dataset_ui(left, cx, &entry.run);
        curves.loss(right, cx, entry);
        let has_gap = left.cursor().top() - right.cursor().top() > WORTH_FILLING;
        if has_gap {
            curves.next_after_loss(right, cx, entry, 2);
        }
        has_gap
    });
    if !has_filled_gap {
        curves.next_after_loss(ui, cx, entry, 3);
    }
}

fn dataset_ui(ui: &mut Ui, cx: Cx<'_>, run: &Run) {
    if run.dataset().is_some() {
        super::dataset::show(ui, cx, run);
    }
}

fn tiles(cx: Cx<'_>, run: &Run) -> Vec<Tile> {
    let metrics = cx.state.curves.of(&run.path).map(AsRef::as_ref);
    let status = cx.state.curves.status(&run.path).cloned().unwrap_or_default();
    let of_total = status.total.map(|total| say!(cx, "overview_of_total", total = total)).unwrap_or_default();
    let saved = say!(cx, "overview_checkpoints", count = run.checkpoints.len());
    let latest = |label: &str, (name, series): (&String, &metrics::Series)| {
        let last = series.last()?;
        let best = metrics::best(name, series);
        let note = best
            .map(|best| say!(cx, "overview_best", value = best.value, step = numbers::short(best.step as f64)))
            .unwrap_or_default();
        Some(Tile {
            tone: (!last.value.is_finite()).then_some(Tone::Error),
            ..Tile::new(cx.say(label), numbers::real(last.value)).note(note)
        })
    };
    let dated = |tile: Tile| match status.old_loss_step {
        Some(step) => {
            let note = format!("{}\n{}", say!(cx, "overview_old_loss", step = step), tile.note);
            tile.note(note.trim_end())
        }
        None => tile,
    };
    let evaluated = metrics.and_then(Metrics::eval_loss);
    let rate = |rate: f64| say!(cx, "overview_rate", rate = numbers::significant(rate, 3));
    let kind = if run.layout.is_transformers() { "overview_model" } else { "overview_policy" };
    let tiles = [
        run.policy().map(|policy| Tile::new(cx.say(kind), policy)),
        run.dataset().map(|dataset| Tile::new(cx.say("overview_dataset"), dataset)),
        status.step.map(|step| Tile::new(cx.say("overview_step"), numbers::count(step)).note(of_total)),
        (run.size > 0).then(|| Tile::new(cx.say("overview_size"), numbers::size(run.size)).note(saved)),
        metrics.and_then(Metrics::loss).and_then(|loss| latest("overview_loss", loss)).map(dated),
        evaluated.and_then(|loss| latest("overview_eval_loss", loss)),
        metrics
            .and_then(Metrics::epochs)
            .map(|epochs| Tile::new(cx.say("overview_epochs"), numbers::significant(epochs.value, 3)))
            .map(dated),
        status
            .pace
            .map(|pace| Tile::new(cx.say("overview_pace"), rate(pace.steps_per_second)).note(cx.say("estimate"))),
        status
            .seconds_left
            .map(|left| Tile::new(cx.say("overview_left"), numbers::duration(cx.lang, left)).note(cx.say("estimate"))),
    ];
    tiles.into_iter().flatten().collect()
}
