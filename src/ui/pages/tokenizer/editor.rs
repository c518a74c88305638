//! The text field. A long text is edited a part at a time, because laying out a megabyte takes many frames.

use std::ops::Range;

use egui::{Event, TextEdit, Ui};

use crate::app::playground::PlaygroundCommand;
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
}

impl Editor {
    pub fn show(&mut self, ui: &mut Ui, cx: Cx<'_>) {
        let text = cx.state.playground.text.as_str();
        if self.length != text.len() || text.get(self.part.clone()).is_none_or(|part| part.len() > LONGEST_PART) {
            self.cut(text, 0);
        }
        let (id, mut part) = (ui.make_persistent_id("text"), text[self.part.clone()].to_owned());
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
            let whole = [&text[..self.part.start], &part, &text[self.part.end..]].concat();
            (self.part.end, self.length, self.edited) =
                (self.part.start + part.len(), whole.len(), Some(self.part.start + unchanged));
            cx.send(PlaygroundCommand::SetText(whole));
        }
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
    let selection = TextEdit::load_state(ui, field)?.cursor.char_range()?;
    let at = egui::TextBuffer::delete_selected(part, &selection);
    egui::TextBuffer::insert_text(part, &pasted, at.index);
    Some(())
}
