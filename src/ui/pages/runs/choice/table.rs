//! One row for each checkpoint.

use egui::Ui;

use crate::app::runs::RunsCommand;
use crate::core::choice::Candidate;
use crate::core::run::Run;
use crate::ui::Cx;
use crate::ui::pages::runs::{findings, replay};
use crate::ui::theme::Tone;
use crate::ui::widgets::{self, Cell, Column, Table};
use crate::words::{choice, numbers};
use crate::workspace::candidates::Choice;

/// A column of figures. It is left out while no checkpoint has one.
struct Figure {
    title: &'static str,
    width: f32,
    text: fn(&Candidate) -> Option<String>,
}

/// What decides comes first, so that a narrow window loses only the rest.
const FIGURES: &[Figure] = &[
    Figure { title: "choice_column_trials", width: 182.0, text: |row| row.trials.as_ref().map(choice::counted_rate) },
    Figure {
        title: "choice_column_simulated",
        width: 124.0,
        text: |row| row.simulated.as_ref().map(|simulated| choice::rate(&simulated.rate)),
    },
    Figure { title: "choice_column_held_out", width: 72.0, text: |row| row.held_out_loss.map(loss) },
    Figure { title: "choice_column_loss", width: 66.0, text: |row| row.training_loss.map(loss) },
];

fn loss(value: f64) -> String {
    numbers::significant(value, 3)
}

pub fn show(ui: &mut Ui, cx: Cx<'_>, run: &Run, choice: &Choice, chosen: Option<&Candidate>) {
    let rows = &choice.rows;
    let figures: Vec<_> = FIGURES.iter().filter(|figure| rows.iter().any(|row| (figure.text)(row).is_some())).collect();
    let has_names = rows.iter().any(|row| row.copy_name.is_some() || row.step.is_none());
    let mut columns = vec![
        Column::number(
            cx.say(if run.is_lone_model() { "overview_model" } else { "column_step" }),
            if has_names { 104.0 } else { 66.0 },
        ),
        Column::text(cx.say(findings::inference_title(cx, run)), findings::verdict_width(cx, run)),
    ];
    columns.extend(figures.iter().map(|figure| Column::number(cx.say(figure.title), figure.width)));
    let has_replays = cx.state.replays.report(&run.path).is_some_and(|report| !report.rows.is_empty());
    if has_replays {
        columns.push(Column::number(cx.say("replay_column_choice"), 90.0));
    }
    let selected = rows.iter().position(|row| chosen.is_some_and(|chosen| chosen.path == row.path));
    let is_newly_chosen = widgets::is_new(ui, "revealed candidate", (&run.path, selected, columns.len()));
    let table = Table {
        id: "candidates",
        columns,
        rows: rows.len(),
        visible_rows: Some(8),
        selectable: true,
        selected,
        scroll_to: selected.or(rows.len().checked_sub(1)).filter(|_| is_newly_chosen),
        follows_end: selected.is_none(),
        ..Table::default()
    };
    let clicked = table.show(ui, |row| {
        let candidate = &rows[row];
        let checked = cx.state.checks.of(&run.path).and_then(|report| report.of(&candidate.path));
        let [verdict, _] = checked.map(|checked| findings::verdict_cells(cx, run, checked)).unwrap_or_default();
        let mut cells = vec![choice::name(candidate).into(), verdict];
        for figure in &figures {
            cells.push(match (figure.text)(candidate) {
                Some(text) => text.into(),
                None => Cell::from(numbers::DASH.to_owned()).tone(Tone::Weak),
            });
        }
        if has_replays {
            cells.push(replay::cell(cx, run, &candidate.path));
        }
        cells
    });
    if let Some(row) = clicked.row {
        cx.send(RunsCommand::SelectCheckpoint(Some(rows[row].path.clone())));
    }
}
