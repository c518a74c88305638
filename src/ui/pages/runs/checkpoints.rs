//! A run's checkpoints, and the files of the selected one.

use egui::Ui;

use super::{findings, state_tone};
use crate::app::Command;
use crate::app::hosts::HostsCommand;
use crate::app::runs::{Entry, RunsCommand};
use crate::core::location;
use crate::core::run::{Checkpoint, LAST, Last, Run};
use crate::ui::theme::Tone;
use crate::ui::widgets::{self, Cell, Column, Table};
use crate::ui::{Cx, icons};
use crate::words::{self, numbers, say};
use crate::workspace::Selection;

pub fn show(ui: &mut Ui, cx: Cx<'_>, entry: &Entry) {
    let run = &entry.run;
    let Some(shown) = cx.state.runs.chosen_checkpoint().or(run.checkpoints.last()) else {
        let status = cx.state.curves.status(&run.path);
        let (title, detail) = match status.and_then(|status| words::status::folder_absent(cx.lang, run, status)) {
            Some(sentence) => (cx.say("checkpoints_not_found"), sentence),
            None => (cx.say("checkpoints_none"), cx.say("checkpoints_none_detail")),
        };
        return widgets::empty_state(ui, icons::CUBE, &title, &detail, |_| {});
    };
    widgets::scrolled(ui, ("checkpoints", &run.path), |ui| {
        widgets::card(ui, |ui| {
            widgets::section_header(ui, &cx.say("tab_checkpoints"), |ui| {
                findings::check_all_button(ui, cx, run);
                copy_button(ui, cx, run, shown);
            });
            table_ui(ui, cx, run, shown);
        });
        if run.is_mid_save(shown) {
            widgets::banner(ui, Tone::Info, &cx.say("checkpoint_writing"));
        } else if let Some(report) = cx.state.checks.of(&run.path) {
            findings::of_checkpoint(ui, cx, run, report, shown);
        }
        tokenizer_button(ui, cx, shown);
        let title = say!(cx, "checkpoint_files", checkpoint = words::runs::step(cx.lang, shown));
        widgets::card(ui, |ui| {
            widgets::section_header(ui, &title, |ui| widgets::field_label(ui, &numbers::time(shown.modified)));
            files_ui(ui, cx, shown);
        });
    });
}

/// For the robot, which is plugged into this machine.
fn copy_button(ui: &mut Ui, cx: Cx<'_>, run: &Run, shown: &Checkpoint) {
    if location::host_of(&run.path).is_none() || run.is_mid_save(shown) || !shown.weights_are_usable() {
        return;
    }
    let hint = say!(cx, "copy_model_hint", checkpoint = words::runs::step(cx.lang, shown));
    if widgets::button(ui, icons::DOWNLOAD_SIMPLE, &cx.say("copy_model")).on_hover_text(hint).clicked() {
        cx.send(HostsCommand::JudgeForCopy(Selection::of(run, Some(shown))));
    }
}

pub fn tokenizer_button(ui: &mut Ui, cx: Cx<'_>, shown: &Checkpoint) {
    if shown.has_tokenizer() && widgets::button(ui, icons::TEXT_AA, &cx.say("checkpoint_tokenizer")).clicked() {
        cx.send(crate::app::vocabularies::VocabulariesCommand::Open(shown.path.clone()));
        cx.send(Command::Show(crate::app::Page::Tokenizer));
    }
}

fn table_ui(ui: &mut Ui, cx: Cx<'_>, run: &Run, shown: &Checkpoint) {
    let all = run.with_copies();
    let verdict_width = findings::verdict_width(cx, run);
    // Each with the width from which it is shown. The verdicts decide, so they never give way.
    let offered = [
        (Column::number(cx.say("column_step"), 72.0), 0.0),
        (Column::fixed(String::new(), if run.final_models().next().is_some() { 104.0 } else { 44.0 }), 0.0),
        (Column::text(cx.say("column_state"), 104.0), 228.0 + 2.0 * verdict_width),
        (Column::text(cx.say(findings::inference_title(cx, run)), verdict_width), 0.0),
        (Column::text(cx.say("verdict_resume"), verdict_width), 0.0),
        (Column::number(cx.say("column_size"), 72.0), 300.0 + 2.0 * verdict_width),
        (Column::number(cx.say("column_saved"), 160.0), 512.0 + 2.0 * verdict_width),
        (Column::number(cx.say("column_files"), 52.0), 512.0 + 2.0 * verdict_width),
    ];
    let fits = offered.each_ref().map(|(_, least)| ui.available_width() >= *least);
    let columns = offered.into_iter().zip(fits).filter(|(_, fits)| *fits).map(|((column, _), _)| column).collect();
    let selected = all.iter().position(|checkpoint| checkpoint.path == shown.path);
    // The newest is revealed once for each run, so that a new save does not undo the user's scrolling.
    let chosen = (&run.path, cx.state.runs.chosen_checkpoint().map(|chosen| &chosen.path));
    let scroll_to = selected.filter(|_| widgets::is_new(ui, "revealed", chosen));
    let table = Table {
        id: "checkpoints",
        columns,
        rows: all.len(),
        visible_rows: Some(10),
        selectable: true,
        selected,
        scroll_to,
        follows_end: cx.state.runs.chosen_checkpoint().is_none(),
        ..Table::default()
    };
    let clicked = table.show(ui, |row| {
        let checkpoint = all[row];
        let is_last = matches!(&run.last, Last::Link(path) if *path == checkpoint.path);
        let mark = checkpoint.copy_name.as_deref().unwrap_or(if is_last { LAST } else { "" });
        let tone = state_tone(checkpoint.state);
        let checked = cx.state.checks.of(&run.path).and_then(|report| report.of(&checkpoint.path));
        let [inference, resume] = checked.map(|checked| findings::verdict_cells(cx, run, checked)).unwrap_or_default();
        let cells: [Cell; 8] = [
            checkpoint.step.map_or(numbers::DASH.to_owned(), numbers::count).into(),
            Cell::code(mark.strip_prefix("pretrained_model_").unwrap_or(mark)).tone(Tone::Weak),
            Cell::from(format!("{} {}", widgets::icon_of(tone), words::runs::state(cx.lang, checkpoint.state)))
                .tone(tone),
            inference,
            resume,
            numbers::size(checkpoint.size()).into(),
            Cell::from(numbers::time(checkpoint.modified)).tone(Tone::Weak),
            numbers::count(checkpoint.files.len() as u64).into(),
        ];
        cells.into_iter().zip(fits).filter(|(_, fits)| *fits).map(|(cell, _)| cell).collect()
    });
    if let Some(row) = clicked.row {
        cx.send(RunsCommand::SelectCheckpoint(Some(all[row].path.clone())));
    }
}

fn files_ui(ui: &mut Ui, cx: Cx<'_>, checkpoint: &Checkpoint) {
    let columns = vec![Column::text(cx.say("column_file"), 300.0), Column::number(cx.say("column_size"), 80.0)];
    Table { id: "files", columns, rows: checkpoint.files.len(), visible_rows: Some(24), ..Table::default() }.show(
        ui,
        |row| {
            let file = &checkpoint.files[row];
            let tone = if checkpoint.gaps.iter().any(|gap| gap.file == file.name) { Tone::Error } else { Tone::Normal };
            vec![Cell::code(&file.name).tone(tone), numbers::size(file.stamp.size).into()]
        },
    );
}
