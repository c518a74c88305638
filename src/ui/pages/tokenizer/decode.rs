//! From pasted ids back to text.

use egui::{TextEdit, Ui};

use crate::app::playground::PlaygroundCommand;
use crate::app::tasks::fingerprint;
use crate::app::vocabularies::Vocabulary;
use crate::core::error::{Cause, Result};
use crate::ui::theme::Tone;
use crate::ui::{Cx, icons, widgets};
use crate::words::tokens;

#[derive(Default)]
pub struct Decoder {
    typed: String,
    decoded: Option<(u64, Result<String>)>,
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
        let key = fingerprint((&self.typed, vocabulary.serial));
        self.decoded.take_if(|(known, _)| *known != key);
        let decode = || Ok(tokens::decoded(&vocabulary.decode(&ids_in(&self.typed)?)?));
        match &self.decoded.get_or_insert_with(|| (key, decode())).1 {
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

/// Takes ids as Python prints them. Text with letters before or after the brackets, as in `tensor([[...]], dtype=int32)`, is no id.
fn ids_in(typed: &str) -> Result<Vec<u32>, Cause> {
    let is_remark = |outer: &str| outer.contains(char::is_alphabetic);
    let typed = typed.split_once('[').filter(|(before, _)| is_remark(before)).map_or(typed, |(_, rest)| rest);
    let typed = typed.rsplit_once(']').filter(|(_, after)| is_remark(after)).map_or(typed, |(rest, _)| rest);
    let words = typed
        .split(|character: char| character.is_whitespace() || "[](){},;，、".contains(character))
        .filter(|word| !word.is_empty());
    words.map(|word| word.parse().map_err(|_| Cause::NotAnId { word: word.chars().take(40).collect() })).collect()
}
