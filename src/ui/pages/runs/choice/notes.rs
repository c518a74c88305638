//! A run's tags and note, and the export of all that the user typed about it.

use std::path::PathBuf;

use egui::{Response, Ui};

use super::edit;
use crate::app::{Command, Question};
use crate::core::notes::{Edit, RunNotes};
use crate::core::run::Run;
use crate::ui::{Cx, icons, widgets};
use crate::words::{self, say};

/// A field whose text is stored as it is typed. What could not be stored stays in the field.
#[derive(Default)]
pub struct Draft<Owner> {
    pub text: String,
    owner: Option<Owner>,
    stored: String,
    has_focus: bool,
}

impl<Owner: PartialEq> Draft<Owner> {
    pub fn show(&mut self, ui: &mut Ui, cx: Cx<'_>, owner: Owner, stored: &str, hint: &str) -> Response {
        let is_ahead = self.has_focus || cx.state.notes.is_saving();
        if self.owner.as_ref() != Some(&owner) || (self.stored != stored && !is_ahead) {
            self.owner = Some(owner);
            stored.clone_into(&mut self.stored);
            stored.clone_into(&mut self.text);
        }
        let field = widgets::text_field(ui, &mut self.text, hint, f32::INFINITY);
        self.has_focus = field.has_focus();
        field
    }
}

#[derive(Default)]
pub struct NotesCard {
    note: Draft<PathBuf>,
    new_tag: String,
}

impl NotesCard {
    pub fn show(&mut self, ui: &mut Ui, cx: Cx<'_>, run: &Run, notes: &RunNotes) {
        widgets::section_header(ui, &cx.say("notes_title"), |ui| {
            let has_any = !notes.trials.is_empty() || !notes.tags.is_empty() || !notes.note.is_empty();
            if has_any && widgets::button(ui, icons::FILE_CSV, &cx.say("notes_export")).clicked() {
                let table = words::choice::csv(cx.lang, &run.name, notes);
                cx.send(Command::Ask(Question::save(&format!("{}-trials.csv", run.name), table)));
            }
        });
        if self.note.show(ui, cx, run.path.clone(), &notes.note, &cx.say("notes_hint")).changed() {
            edit(cx, run, Edit::SetNote(self.note.text.clone()));
        }
        ui.horizontal_wrapped(|ui| {
            let field = widgets::text_field(ui, &mut self.new_tag, &cx.say("tags_add"), 190.0);
            if widgets::submitted(ui, &field) && !self.new_tag.trim().is_empty() {
                edit(cx, run, Edit::AddTags(std::mem::take(&mut self.new_tag)));
                field.request_focus();
            }
            for tag in &notes.tags {
                let name = say!(cx, "tags_remove", tag = tag);
                if ui.button(format!("{tag}  {}", icons::X)).accessible_name(&name).on_hover_text(&name).clicked() {
                    edit(cx, run, Edit::RemoveTag(tag.clone()));
                }
            }
        });
    }
}
