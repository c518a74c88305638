//! The Tokenizer page: the playground for text and for chats, decoding ids, and the whole vocabulary.

mod browse;
mod chat;
mod decode;
mod editor;
mod lanes;
mod merges;
mod spans;

use std::sync::Arc;

use egui::Ui;
pub use spans::measure;

use super::shelf::{self, Shelf};
use crate::app::playground::{PlaygroundCommand, Tab};
use crate::app::{Command, Question, Wanted};
use crate::ui::{Cx, icons, widgets};
use crate::workspace::vocabularies::{Vocabulary, VocabularyId};

const WIDTH_FOR_TABS_AND_BUTTON: f32 = 530.0;

#[derive(Default)]
pub struct TokenizerPage {
    chat: chat::ChatTab,
    editor: editor::Editor,
    lanes: lanes::Lanes,
    merges: merges::Stepper,
    decode: decode::Decoder,
    browse: browse::Browser,
    /// The vocabulary that Decode and Browse use.
    single: Option<VocabularyId>,
}

impl TokenizerPage {
    pub fn show(&mut self, ui: &mut Ui, cx: Cx<'_>, shelf: &mut Shelf) {
        if cx.state.vocabularies.all.is_empty() {
            return shelf.empty_state(ui, cx, icons::TEXT_AA);
        }
        if widgets::is_low(ui) && ui.available_width() >= WIDTH_FOR_TABS_AND_BUTTON {
            // The title goes, and its button shares the row of the tabs.
            ui.spacing_mut().item_spacing.y = 4.0;
            widgets::at_right(&mut ui.new_child(egui::UiBuilder::new()), |ui| shelf.add_button(ui, cx));
        } else {
            widgets::page_header(ui, &cx.say("page_tokenizer"), |ui| shelf.add_button(ui, cx));
        }
        let tab = cx.state.playground.tab;
        let tabs = [
            (Tab::Text, "playground_text"),
            (Tab::Chat, "playground_chat"),
            (Tab::Decode, "playground_decode"),
            (Tab::Browse, "playground_browse"),
        ];
        if let Some(clicked) = widgets::tabs(ui, tab, tabs.map(|(tab, key)| (tab, cx.say(key)))) {
            cx.send(PlaygroundCommand::Show(clicked));
        }
        match tab {
            Tab::Text => return self.playground(ui, cx),
            Tab::Chat => return self.chat.show(ui, cx),
            Tab::Decode | Tab::Browse => {}
        }
        match (self.pick_single(ui, cx), tab) {
            (Some(vocabulary), Tab::Decode) => self.decode.show(ui, cx, vocabulary),
            (Some(vocabulary), _) => self.browse.show(ui, cx, vocabulary),
            (None, _) => {}
        }
    }

    fn playground(&mut self, ui: &mut Ui, cx: Cx<'_>) {
        shelf::chips(ui, cx);
        self.editor.show(ui, cx);
        // In a low window the merges take the room of the switches.
        if !widgets::is_low(ui) || cx.state.playground.explained.is_none() {
            self.switches_ui(ui, cx);
        }
        self.merges.show(ui, cx);
        if let Some(analysis) = widgets::ready(ui, cx, cx.state.playground.analysis.outcome())
            && let Some(at) = egui::CentralPanel::no_frame()
                .show(ui, |ui| self.lanes.show(ui, cx, analysis, self.editor.take_edited()))
                .inner
        {
            self.editor.reveal(at);
        }
    }

    fn switches_ui(&mut self, ui: &mut Ui, cx: Cx<'_>) {
        let switches = |ui: &mut Ui| {
            let mut options = cx.state.playground.options;
            let mut recognises = !options.specials_as_text;
            ui.checkbox(&mut recognises, cx.say("playground_specials"));
            ui.checkbox(&mut options.add_special, cx.say("playground_add_special"));
            options.specials_as_text = !recognises;
            if options != cx.state.playground.options {
                cx.send(PlaygroundCommand::SetOptions(options));
            }
        };
        egui::Sides::new().show(ui, switches, |ui| {
            if cx.state.vocabularies.shown.len() > 1 {
                widgets::segmented(
                    ui,
                    &mut self.lanes.shows_ids,
                    [(false, cx.say("playground_show_text")), (true, cx.say("playground_show_ids"))],
                );
            }
            if widgets::icon_button(ui, icons::X, &cx.say("playground_clear")).clicked() {
                cx.send(PlaygroundCommand::SetText(String::new()));
            }
            if widgets::icon_button(ui, icons::FILE_TEXT, &cx.say("playground_open_text")).clicked() {
                cx.send(Command::Ask(Question::new("playground_open_text", Wanted::File, |path| {
                    PlaygroundCommand::OpenText(path).into()
                })));
            }
        });
    }

    fn pick_single<'a>(&mut self, ui: &mut Ui, cx: Cx<'a>) -> Option<&'a Arc<Vocabulary>> {
        let vocabularies = &cx.state.vocabularies;
        let (current, _) = self
            .single
            .and_then(|id| vocabularies.get(id))
            .or_else(|| vocabularies.get(*vocabularies.shown.first()?))?;
        ui.horizontal(|ui| {
            let all = vocabularies.each().map(|vocabulary| (vocabulary.id, vocabulary.name.clone()));
            self.single = widgets::picker(ui, &cx.say("column_vocabulary"), &current.name, all).or(self.single);
            widgets::field_label(ui, &shelf::summary(cx, current));
        });
        Some(current)
    }
}
