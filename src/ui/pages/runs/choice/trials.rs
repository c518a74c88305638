//! Entering robot trials, with one hand on the keyboard.

use egui::{Event, Key, Ui};

use super::edit;
use super::notes::Draft;
use crate::core::check::Verdict;
use crate::core::choice::Candidate;
use crate::core::notes::{Edit, Trial};
use crate::core::run::Run;
use crate::ui::theme::Tone;
use crate::ui::widgets::{self, Cell, Column, Table};
use crate::ui::{Cx, icons};
use crate::words::{self, numbers, say};
use crate::workspace::candidates::Choice;

#[derive(Default)]
pub struct Trials {
    /// The trial whose note is on show. Unset, it is the newest.
    picked: Option<i64>,
    note: Draft<i64>,
    /// N was pressed. The field waits for the trial before it to be stored, or the note would go to an older one.
    wants_note: bool,
}

impl Trials {
    pub fn show(&mut self, ui: &mut Ui, cx: Cx<'_>, run: &Run, choice: &Choice, chosen: Option<&Candidate>) {
        match chosen {
            Some(chosen) => {
                let title = say!(cx, "trials_of", checkpoint = words::choice::name(chosen));
                widgets::section_header(ui, &title, |_| {});
                if chosen.verdict >= Verdict::Wrong {
                    widgets::banner(ui, Tone::Error, &cx.say("trials_unsound"));
                }
                let all = choice.notes.trials.iter().rev();
                let own: Vec<_> = all.filter(|trial| trial.checkpoint.as_ref() == Some(&chosen.path)).collect();
                self.buttons_ui(ui, cx, run, chosen, own.len());
                self.list_ui(ui, cx, run, &own);
            }
            None => {
                widgets::section_header(ui, &cx.say("choice_column_trials"), |_| {});
                widgets::caption(ui, cx.say("trials_choose"));
            }
        }
        let orphans = choice.notes.trials.iter().filter(|trial| trial.checkpoint.is_none()).count();
        if orphans > 0 {
            widgets::caption(ui, say!(cx, "trials_orphaned", count = orphans));
        }
    }

    fn buttons_ui(&mut self, ui: &mut Ui, cx: Cx<'_>, run: &Run, chosen: &Candidate, trials: usize) {
        let mut keys = pressed_keys(ui);
        let buttons = ui.horizontal_wrapped(|ui| {
            if widgets::button(ui, icons::CHECK, &cx.say("trials_add_success")).clicked() {
                keys.push(Key::S);
            }
            if widgets::button(ui, icons::X, &cx.say("trials_add_failure")).clicked() {
                keys.push(Key::F);
            }
            let undo = |ui: &mut Ui| widgets::button(ui, icons::ARROW_COUNTER_CLOCKWISE, &cx.say("trials_undo"));
            if ui.add_enabled_ui(trials > 0, undo).inner.clicked() {
                keys.push(Key::U);
            }
        });
        if widgets::is_new(ui, "tried", (&chosen.path, trials)) {
            buttons.response.scroll_to_me(None);
        }
        for key in keys {
            let checkpoint = chosen.path.clone();
            match key {
                Key::S | Key::F => edit(cx, run, Edit::AddTrial { checkpoint, is_success: key == Key::S }),
                Key::U => edit(cx, run, Edit::UndoTrial { checkpoint }),
                Key::N => {
                    self.wants_note = true;
                    continue;
                }
                _ => continue,
            }
            self.picked = None;
        }
    }

    /// `trials` are the newest first.
    fn list_ui(&mut self, ui: &mut Ui, cx: Cx<'_>, run: &Run, trials: &[&Trial]) {
        let is_settled = !cx.state.notes.is_saving() && !cx.state.notes.choice.is_running();
        let takes_focus = self.wants_note && is_settled;
        if takes_focus {
            self.wants_note = false;
        }
        let place = trials.iter().position(|trial| Some(trial.id) == self.picked).unwrap_or(0);
        let Some(picked) = trials.get(place) else { return };
        let hint = say!(cx, "trials_note", number = trials.len() - place);
        let field = self.note.show(ui, cx, picked.id, &picked.note, &hint);
        if takes_focus {
            field.request_focus();
            field.scroll_to_me(None);
        }
        if field.changed() {
            edit(cx, run, Edit::SetTrialNote { trial: picked.id, note: self.note.text.clone() });
        }
        let table = Table {
            id: "trials",
            columns: vec![
                Column::number("#".to_owned(), 44.0),
                Column::fixed(cx.say("trials_column_outcome"), 96.0),
                Column::text(cx.say("trials_column_note"), 160.0),
                Column::number(cx.say("trials_column_time"), 160.0),
            ],
            rows: trials.len(),
            visible_rows: Some(5),
            selectable: true,
            selected: Some(place),
            ..Table::default()
        };
        let clicked = table.show(ui, |row| {
            let trial = trials[row];
            let tone = if trial.is_success { Tone::Good } else { Tone::Error };
            let outcome = words::choice::outcome(cx.lang, trial.is_success);
            vec![
                (trials.len() - row).to_string().into(),
                Cell::from(format!("{} {outcome}", widgets::icon_of(tone))).tone(tone),
                trial.note.clone().into(),
                Cell::from(numbers::time(trial.time)).tone(Tone::Weak),
            ]
        });
        if let Some(row) = clicked.row {
            self.picked = Some(trials[row].id);
        }
    }
}

/// Without those that are typed into a field, and without the repeats of a key that is held down.
fn pressed_keys(ui: &Ui) -> Vec<Key> {
    let is_covered = ui.any_popup_open() || ui.memory(|memory| memory.top_modal_layer().is_some());
    if is_covered || ui.ctx().text_edit_focused() {
        return Vec::new();
    }
    let key_of = |event: &Event| match event {
        Event::Key { key, pressed: true, repeat: false, modifiers, .. } if modifiers.is_none() => Some(*key),
        _ => None,
    };
    ui.input(|input| input.events.iter().filter_map(key_of).collect())
}
