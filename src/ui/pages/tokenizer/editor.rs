//! The text field. A long text is edited a part at a time, because laying out a megabyte takes many frames.

use std::ops::Range;

use egui::text_edit::TextEditState;
use egui::{Event, TextEdit, Ui};

use crate::app::playground::PlaygroundCommand;
use crate::core::files;
use crate::ui::{Cx, icons, widgets};
use crate::words::say;

const PART: usize = 4096;
/// A part may grow to this by typing before it is cut anew.
const LONGEST_PART: usize = 4 * PART;

#[derive(Default)]
pub struct Editor {
    part: Range<usize>,
    /// The text's length when `part` was last right.
    length: usize,
    /// Where the text was last changed.
    edited: Option<usize>,
    /// The field's selection and undo history belong to another part.
    is_recut: bool,
    /// Select all means the whole text, though the field has only a part.
    is_all_selected: bool,
}

impl Editor {
    pub fn show(&mut self, ui: &mut Ui, cx: Cx<'_>) {
        let text = cx.state.playground.text.as_str();
        match text.get(self.part.clone()).filter(|_| self.length == text.len()).map(str::len) {
            None => self.cut(text, 0),
            Some(0) if !text.is_empty() => self.cut(text, self.part.start.saturating_sub(PART / 2)),
            Some(length) if length > LONGEST_PART => self.cut(text, self.part.start),
            Some(_) => {}
        }
        let (id, mut part) = (ui.make_persistent_id("text"), text[self.part.clone()].to_owned());
        if std::mem::take(&mut self.is_recut) {
            let mut state = TextEditState::default();
            state.cursor.set_char_range((part.len() < text.len()).then(Default::default));
            state.store(ui, id);
        }
        take_stray_paste(ui, cx);
        let replaced = if self.is_all_selected { 0..text.len() } else { self.part.clone() };
        let has_pasted = take_long_paste(ui, id, &mut part).is_some();
        let height = (ui.available_height() * 0.2).clamp(72.0, 200.0);
        let frame = widgets::field_frame(ui).show(ui, |ui| {
            let area = egui::ScrollArea::vertical().id_salt(self.part.start).max_height(height).auto_shrink(false);
            let mut unchanged = &text[self.part.clone()];
            let edit = TextEdit::multiline(if has_pasted { &mut unchanged } else { &mut part })
                .id(id)
                .frame(egui::Frame::NONE)
                .hint_text(cx.say("playground_hint"));
            area.show(ui, |ui| {
                ui.add(edit.desired_width(f32::INFINITY).min_size(egui::vec2(0.0, height)))
                    .accessible_name(cx.say("playground_hint"))
            })
            .inner
        });
        widgets::focus_ring(ui, &frame.inner.clone().with_new_rect(frame.response.rect));
        if self.part.len() < text.len() {
            self.pager(ui, cx, text);
        }
        if frame.inner.changed() || has_pasted {
            let unchanged =
                part.bytes().zip(text[self.part.clone()].bytes()).take_while(|(new, old)| new == old).count();
            let whole = [&text[..replaced.start], &part, &text[replaced.end..]].concat();
            (self.part, self.length, self.edited) =
                (replaced.start..replaced.start + part.len(), whole.len(), Some(replaced.start + unchanged));
            cx.send(PlaygroundCommand::SetText(whole));
        }
        self.follow_select_all(ui, id, text, &part);
    }

    fn follow_select_all(&mut self, ui: &Ui, field: egui::Id, text: &str, part: &str) {
        let is_copied = ui.input(|input| input.events.iter().any(|event| matches!(event, Event::Copy | Event::Cut)));
        if self.is_all_selected && is_copied {
            ui.copy_text(text.to_owned());
        }
        let selection = TextEdit::load_state(ui, field).and_then(|state| state.cursor.char_range());
        let covers_part =
            selection.is_some_and(|selection| !part.is_empty() && selection.slice_str(part).len() == part.len());
        let is_asked = || ui.input_mut(|input| input.consume_key(egui::Modifiers::COMMAND, egui::Key::A));
        self.is_all_selected =
            covers_part && ui.memory(|memory| memory.has_focus(field)) && (self.is_all_selected || is_asked());
    }

    fn pager(&mut self, ui: &mut Ui, cx: Cx<'_>, text: &str) {
        ui.horizontal(|ui| {
            let moves = [
                (icons::CARET_LEFT, "playground_previous_part", self.part.start.saturating_sub(PART)),
                (icons::CARET_RIGHT, "playground_next_part", self.part.end),
            ];
            for (icon, name, start) in moves {
                if widgets::icon_button(ui, icon, &cx.say(name)).clicked() && start < text.len() {
                    self.cut(text, start);
                    self.edited = Some(start);
                }
            }
            widgets::field_label(
                ui,
                &say!(cx, "playground_part", from = self.part.start, to = self.part.end, total = text.len()),
            );
        });
    }

    fn cut(&mut self, text: &str, start: usize) {
        let part = text.floor_char_boundary(start)..text.floor_char_boundary(start + PART);
        (self.part, self.length) = (if text.len() <= LONGEST_PART { 0..text.len() } else { part }, text.len());
        (self.is_recut, self.is_all_selected) = (true, false);
    }

    /// Brings the part with byte `at` into the field.
    pub fn reveal(&mut self, text: &str, at: usize) {
        if !self.part.contains(&at) && at < text.len() {
            self.cut(text, at);
        }
    }

    pub fn take_edited(&mut self) -> Option<usize> {
        self.edited.take()
    }
}

/// Pastes a long text ourselves, so that the field never lays it out.
fn take_long_paste(ui: &Ui, field: egui::Id, part: &mut String) -> Option<()> {
    ui.memory(|memory| memory.has_focus(field)).then_some(())?;
    let is_long = |event: &mut Event| matches!(event, Event::Paste(text) if text.len() > LONGEST_PART);
    let Event::Paste(pasted) = ui.input_mut(|input| input.events.extract_if(.., is_long).next())? else { return None };
    match TextEdit::load_state(ui, field).and_then(|state| state.cursor.char_range()) {
        Some(selection) => {
            let at = egui::TextBuffer::delete_selected(part, &selection);
            egui::TextBuffer::insert_text(part, &pasted, at.index);
        }
        None => part.push_str(&pasted),
    }
    Some(())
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
