//! Which checkpoint to take: the table, the robot trials, the evaluations, and the run's note and tags.

mod notes;
mod table;
mod trials;

use std::time::{Duration, SystemTime};

use egui::Ui;

use super::reveal::{self, Card};
use super::{findings, replay};
use crate::app::{Command, Question, Wanted};
use crate::core::choice::{Basis, Candidate, Conclusion, Rate};
use crate::core::notes::Edit;
use crate::core::run::Run;
use crate::ui::theme::Tone;
use crate::ui::widgets::{self, Cell, Column, Table};
use crate::ui::{Cx, icons};
use crate::words::{self, numbers, say};
use crate::workspace::RunId;
use crate::workspace::candidates::Choice;
use crate::workspace::notes::EditNotes;

#[derive(Default)]
pub struct ChoiceTab {
    trials: trials::Trials,
    notes: notes::NotesCard,
}

impl ChoiceTab {
    pub fn show(&mut self, ui: &mut Ui, cx: Cx<'_>, run: &Run) {
        let asked = &cx.state.notes.choice;
        let is_of_run = asked.query().is_some_and(|query| query.run.path() == run.path);
        let Some(choice) = widgets::ready(ui, cx, asked.outcome().filter(|_| is_of_run)) else { return };
        // Never the newest by default: a save would then move the next trial to weights that are not on the robot.
        let chosen = cx.state.runs.chosen_checkpoint();
        let chosen = choice.rows.iter().find(|row| chosen.is_some_and(|chosen| chosen.path == row.path));
        // A download has no saves to come, and nothing to choose from.
        let is_lone = run.is_lone_model() && choice.rows.len() == 1;
        let chosen = if is_lone { choice.rows.first() } else { chosen };
        widgets::scrolled(ui, ("choice", &run.path), |ui| {
            for fault in &choice.faults {
                widgets::banner(ui, Tone::Error, &cx.lang.error(fault));
            }
            // A language model goes on no robot, so only its losses are of use here.
            if !choice.rows.is_empty() && run.layout.is_transformers() {
                widgets::titled_card(ui, &cx.say("choice_title"), |ui| table::show(ui, cx, run, choice, chosen));
            } else if !choice.rows.is_empty() {
                widgets::card(ui, |ui| {
                    if !is_lone {
                        widgets::section_header(ui, &cx.say("choice_title"), |ui| {
                            findings::check_all_button(ui, cx, run)
                        });
                        conclusion_ui(ui, cx, run, choice);
                    }
                    table::show(ui, cx, run, choice, chosen);
                    if choice.rows.iter().any(Candidate::is_tried) {
                        widgets::caption(ui, cx.say("choice_intervals"));
                    } else if chosen.is_some() {
                        // It holds the line, so that the first trial does not move the buttons beneath.
                        widgets::caption(ui, cx.say("choice_rates_to_come"));
                    }
                });
                widgets::card(ui, |ui| self.trials.show(ui, cx, run, choice, chosen));
                winner_ui(ui, cx, run, choice);
                reveal::here(ui, run, Card::Replay);
                widgets::card(ui, |ui| replay::show(ui, cx, run));
                widgets::card(ui, |ui| evaluations_ui(ui, cx, run, choice, chosen));
            }
            widgets::card(ui, |ui| self.notes.show(ui, cx, run, &choice.notes));
        });
    }
}

fn edit(cx: Cx<'_>, run: &Run, edit: Edit) {
    cx.send(Command::EditNotes(EditNotes { run: RunId::of(run), edit }));
}

fn conclusion_ui(ui: &mut Ui, cx: Cx<'_>, run: &Run, choice: &Choice) {
    if let Some(sentence) = words::choice::all_replayed_badly(cx.lang, choice, cx.state.replays.report(&run.path)) {
        widgets::banner(ui, Tone::Warning, &sentence);
        return;
    }
    let tone = match choice.conclusion {
        Conclusion::Winner { .. } => Tone::Good,
        Conclusion::AllUnsound => Tone::Error,
        Conclusion::NoneSound | Conclusion::Unverified { .. } | Conclusion::DifferentTasks => Tone::Warning,
        Conclusion::Untried | Conclusion::OnlyOne { .. } | Conclusion::CannotTell { .. } => Tone::Info,
    };
    widgets::banner(ui, tone, &words::choice::conclusion(cx.lang, &choice.conclusion, &choice.rows));
}

/// It stands below the trials, so that their buttons do not move when a winner turns up.
fn winner_ui(ui: &mut Ui, cx: Cx<'_>, run: &Run, choice: &Choice) {
    let Conclusion::Winner { row, basis } = choice.conclusion else { return };
    let Some(winner) = choice.rows.get(row) else { return };
    if basis == Basis::Simulation {
        replay::warning(ui, cx, run, &winner.path);
    } else if replay::went_badly(cx, run, &winner.path) {
        widgets::banner(ui, Tone::Info, &say!(cx, "choice_despite_replay", checkpoint = words::choice::name(winner)));
    }
    let Some(checked) = cx.state.checks.of(&run.path).and_then(|report| report.of(&winner.path)) else { return };
    if let Some(robot) = checked.commands.iter().find(|command| command.purpose == "robot") {
        let purpose = say!(cx, "choice_run_winner", checkpoint = words::choice::name(winner));
        let purpose = words::commands::with_blanks(cx.lang, purpose, robot);
        widgets::card(ui, |ui| {
            widgets::command_box(ui, cx, &purpose, &words::commands::line(robot, &checked.path));
            findings::remarks_ui(ui, cx, robot, checked);
        });
    }
}

fn evaluations_ui(ui: &mut Ui, cx: Cx<'_>, run: &Run, choice: &Choice, chosen: Option<&Candidate>) {
    widgets::section_header(ui, &cx.say("evaluations_title"), |ui| {
        let Some(chosen) = chosen else { return };
        if widgets::button(ui, icons::PLUS, &cx.say("evaluations_add")).clicked() {
            let id = RunId::of(run);
            let checkpoint = chosen.path.clone();
            let assign = move |file| {
                let edit = Edit::AssignEvaluation { checkpoint: checkpoint.clone(), file };
                Command::EditNotes(EditNotes { run: id.clone(), edit })
            };
            cx.send(Command::Ask(Question::new("evaluations_add", Wanted::File, assign).near(&run.path)));
        }
        let has_assigned = choice.notes.evaluations.iter().any(|one| one.checkpoint == chosen.path);
        if has_assigned && widgets::button(ui, icons::X, &cx.say("evaluations_unassign")).clicked() {
            edit(cx, run, Edit::UnassignEvaluations { checkpoint: chosen.path.clone() });
        }
    });
    let source = match chosen.and_then(|chosen| chosen.simulated.as_ref()) {
        Some(simulated) => match &simulated.file {
            Some(file) => say!(cx, "evaluations_from_file", count = simulated.rate.tries, file = file.clone()),
            None => cx.say("evaluations_from_training"),
        },
        None => cx.say("evaluations_hint"),
    };
    widgets::caption(ui, source);
    if choice.unassigned.is_empty() {
        return;
    }
    ui.label(cx.say("evaluations_unassigned"));
    let picked_id = ui.make_persistent_id("picked evaluation");
    let picked_file: Option<std::path::PathBuf> = ui.data(|data| data.get_temp(picked_id));
    let picked = choice.unassigned.iter().position(|one| Some(&one.file) == picked_file.as_ref()).unwrap_or(0);
    let table = Table {
        id: "evaluations",
        columns: vec![
            Column::text(cx.say("column_file"), 220.0),
            Column::number(cx.say("column_saved"), 160.0),
            Column::number(cx.say("choice_column_simulated"), 180.0),
        ],
        rows: choice.unassigned.len(),
        visible_rows: Some(5),
        selectable: true,
        selected: Some(picked),
        ..Table::default()
    };
    let clicked = table.show(ui, |row| {
        let one = &choice.unassigned[row];
        let written = SystemTime::UNIX_EPOCH.checked_add(Duration::from_secs(one.written));
        vec![
            Cell { keeps_end: true, ..Cell::code(one.file.parent().unwrap_or(&one.file).display().to_string()) },
            Cell::from(written.map(numbers::time).unwrap_or_default()).tone(Tone::Weak),
            words::choice::counted_rate(&Rate::new(one.share, one.episodes)).into(),
        ]
    });
    if let Some(row) = clicked.row {
        ui.data_mut(|data| data.insert_temp(picked_id, choice.unassigned[row].file.clone()));
    }
    if let Some(chosen) = chosen {
        let label = say!(cx, "evaluations_assign", checkpoint = words::choice::name(chosen));
        if widgets::button(ui, icons::CHECK, &label).clicked() {
            let file = choice.unassigned[picked].file.clone();
            edit(cx, run, Edit::AssignEvaluation { checkpoint: chosen.path.clone(), file });
        }
    }
}
