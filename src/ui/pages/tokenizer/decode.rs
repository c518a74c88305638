//! From pasted ids back to text.

use egui::{TextEdit, Ui};

use crate::app::playground::PlaygroundCommand;
use crate::ui::theme::Tone;
use crate::ui::{Cx, icons, widgets};
use crate::workspace::vocabularies::Vocabulary;

#[derive(Default)]
pub struct Decoder {
    typed: String,
}

impl Decoder {
    pub fn show(&mut self, ui: &mut Ui, cx: Cx<'_>, vocabulary: &Vocabulary) {
        let hint = cx.say("decode_hint");
        egui::ScrollArea::vertical().id_salt("ids").max_height(140.0).show(ui, |ui| {
            let edit = TextEdit::multiline(&mut self.typed)
                .font(egui::TextStyle::Monospace)
                .hint_text(hint.clone())
                .frame(widgets::field_frame(ui));
            let field = ui.add(edit.desired_width(f32::INFINITY).desired_rows(5)).accessible_name(hint);
            widgets::focus_ring(ui, &field);
        });
        let lookups = &cx.state.playground.lookups;
        if lookups.to_decode.as_ref().is_none_or(|(id, typed)| *id != vocabulary.id || *typed != self.typed) {
            cx.send(PlaygroundCommand::Decode(vocabulary.id, self.typed.clone()));
        }
        let Some(decoded) = lookups.decoded.outcome() else { return };
        match decoded {
            Err(error) => widgets::banner(ui, Tone::Error, &cx.lang.error(error)),
            Ok(text) if text.is_empty() => {}
            Ok(text) => widgets::card(ui, |ui| {
                widgets::section_header(ui, &cx.say("playground_show_text"), |ui| {
                    widgets::copy_button(ui, cx, || text.clone());
                    if widgets::button(ui, icons::TEXT_AA, &cx.say("decode_use")).clicked() {
                        cx.send(PlaygroundCommand::SetText(text.clone()));
                    }
                });
                widgets::scrolled(ui, "decoded", |ui| drop(ui.label(text)));
            }),
        }
    }
}
