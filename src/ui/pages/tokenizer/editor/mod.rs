//! The playground's text field. egui's own lays out its whole text, which takes many frames for a megabyte, so this one
//! finds its rows by arithmetic and lays out those on screen. Every place in the text is a byte offset.

mod accessibility;
mod boundaries;
mod field;
mod history;
mod keys;
mod paint;
mod pointer;
mod rows;
mod scroll;
mod typeset;

use std::sync::Arc;

use egui::text_edit::TextEditState;
use egui::{Event, Sense, Ui, vec2};

use self::field::{Caret, Field};
use crate::app::playground::PlaygroundCommand;
use crate::core::files;
use crate::ui::{Cx, widgets};

#[derive(Default)]
pub struct Editor {
    field: Field,
}

impl Editor {
    pub fn show(&mut self, ui: &mut Ui, cx: Cx<'_>) {
        let (field, text) = (&mut self.field, &cx.state.playground.text);
        let (id, hint) = (ui.make_persistent_id("text"), cx.say("playground_hint"));
        // This is how `text_edit_focused` knows a text field, so that keys and pastes are left to it.
        TextEditState::default().store(ui, id);
        take_stray_paste(ui, cx);

        let height = (ui.available_height() * 0.2).clamp(72.0, 200.0);
        let frame = widgets::field_frame(ui).show(ui, |ui| ui.allocate_space(vec2(ui.available_width(), height)).1);
        let response = ui.interact(frame.response.rect, id, Sense::click_and_drag());
        field.place(ui, frame.inner.with_max_x(response.rect.right() - scroll::BAR_WIDTH));
        field.adopt(ui, text);

        pointer::handle(ui, &response, field);
        keys::handle(ui, &response, field);
        accessibility::handle(ui, &response, field);
        if !Arc::ptr_eq(&field.text, text) {
            cx.send(PlaygroundCommand::EditText(field.text.clone()));
        }
        if std::mem::take(&mut field.has_refused) {
            cx.send(PlaygroundCommand::RefuseText);
        }
        if !ui.input(|input| input.pointer.any_down()) {
            field.offer_selection(ui);
        }

        paint::paint(ui, &response, field, &hint);
        accessibility::describe(ui, &response, field, &hint);
        widgets::focus_ring(ui, &response);
    }

    /// Puts the caret at byte `at`, and brings it into view.
    pub fn reveal(&mut self, at: usize) {
        self.field.move_to(Caret::at(self.field.text.floor_char_boundary(at)), false);
    }

    /// Where the text was last changed.
    pub fn take_edited(&mut self) -> Option<usize> {
        self.field.edited.take()
    }
}

/// Text that is pasted beside the field is meant for it. A path is left for the window to open.
fn take_stray_paste(ui: &Ui, cx: Cx<'_>) {
    let is_prose = |event: &mut Event| matches!(event, Event::Paste(text) if text.trim().contains('\n') || !files::typed_path(text).is_absolute());
    if !ui.text_edit_focused()
        && let Some(Event::Paste(text)) = ui.input_mut(|input| input.events.extract_if(.., is_prose).next())
    {
        cx.send(PlaygroundCommand::SetText(text));
    }
}
