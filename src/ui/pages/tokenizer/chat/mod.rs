//! The playground's chat: messages and tools at the left, and what the model sees of them at the right.

mod form;
mod result;

use egui::{Event, Ui};

use crate::app::chats::ChatsCommand;
use crate::ui::pages::{chat_template, shelf};
use crate::ui::{Cx, widgets};
use crate::words::say;

#[derive(Default)]
pub struct ChatTab {
    form: form::Form,
    result: result::ResultView,
}

impl ChatTab {
    pub fn show(&mut self, ui: &mut Ui, cx: Cx<'_>) {
        take_stray_paste(ui, cx);
        choices(ui, cx);
        let width = (ui.available_width() * 0.4).clamp(276.0, 560.0).min(ui.available_width() * 0.5);
        ui.horizontal_top(|ui| {
            let top_down = egui::Layout::top_down(egui::Align::Min);
            ui.allocate_ui_with_layout(egui::vec2(width, ui.available_height()), top_down, |ui| {
                widgets::card(ui, |ui| {
                    ui.take_available_height();
                    self.form.show(ui, cx);
                });
            });
            ui.allocate_ui_with_layout(ui.available_size(), top_down, |ui| {
                widgets::card(ui, |ui| {
                    ui.take_available_height();
                    self.result.show(ui, cx);
                });
            });
        });
    }
}

fn choices(ui: &mut Ui, cx: Cx<'_>) {
    let Some(current) = cx.state.chat_vocabulary() else { return };
    ui.horizontal_wrapped(|ui| {
        let named = |name: &str| say!(cx, "labelled", label = cx.say("column_vocabulary"), text = name);
        let all = cx.state.vocabularies.each().map(|vocabulary| (vocabulary.id, named(&vocabulary.name)));
        if let Some(id) = widgets::picker(ui, &cx.say("column_vocabulary"), &named(&current.name), all) {
            cx.send(ChatsCommand::UseVocabulary(id));
        }
        shelf::pattern_picker(ui, cx, current);
        chat_template::picker(ui, cx, Some(current));
        let mut switches = cx.state.chats.switches;
        ui.checkbox(&mut switches.generation_prompt, cx.say("chat_generation_prompt"))
            .on_hover_text(cx.say("help_tokenize_generation_prompt"));
        ui.checkbox(&mut switches.add_special, cx.say("playground_add_special"));
        if switches != cx.state.chats.switches {
            cx.send(ChatsCommand::SetSwitches(switches));
        }
    });
}

/// JSON that is pasted beside the fields is a whole chat.
fn take_stray_paste(ui: &Ui, cx: Cx<'_>) {
    let is_json = |event: &mut Event| matches!(event, Event::Paste(text) if text.trim_start().starts_with(['[', '{']));
    if !ui.text_edit_focused()
        && let Some(Event::Paste(text)) = ui.input_mut(|input| input.events.extract_if(.., is_json).next())
    {
        cx.send(ChatsCommand::SetJson(text));
    }
}
