//! The loaded vocabularies as a row of chips, and the ways to add one.

use egui::{Button, Popup, PopupCloseBehavior, RichText, Ui};

use crate::app::datasets::DatasetsCommand;
use crate::app::vocabularies::VocabulariesCommand;
use crate::app::{Command, Question, Wanted};
use crate::core::tokenizer::Pattern;
use crate::ui::theme::{Tokens, Tone};
use crate::ui::widgets::{self, ListRow};
use crate::ui::{Cx, icons};
use crate::words::{say, tokens};
use crate::workspace::vocabularies::Vocabulary;

#[derive(Default)]
pub struct Shelf {
    repository: String,
}

impl Shelf {
    pub fn add_button(&mut self, ui: &mut Ui, cx: Cx<'_>) {
        let button = widgets::button(ui, icons::PLUS, &cx.say("shelf_add"));
        Popup::from_toggle_button_response(&button).close_behavior(PopupCloseBehavior::CloseOnClickOutside).show(
            |ui| {
                ui.set_width(340.0);
                if self.ways_ui(ui, cx) {
                    ui.close();
                }
            },
        );
    }

    pub fn empty_state(&mut self, ui: &mut Ui, cx: Cx<'_>, icon: &str) {
        widgets::empty_state(ui, icon, &cx.say("shelf_empty"), &cx.say("shelf_formats"), |ui| {
            widgets::card(ui, |ui| self.ways_ui(ui, cx));
        });
    }

    /// Gives whether one was taken.
    fn ways_ui(&mut self, ui: &mut Ui, cx: Cx<'_>) -> bool {
        let mut command = None;
        if (ListRow { name: &cx.say("shelf_open"), icon: Some(icons::FOLDER_OPEN), ..ListRow::default() })
            .show(ui)
            .clicked()
        {
            command = Some(Command::Ask(Question::new("shelf_open_title", Wanted::Either, |path| {
                VocabulariesCommand::Open(path).into()
            })));
        }
        widgets::caption(ui, cx.say("shelf_download"));
        ui.horizontal(|ui| {
            let field =
                widgets::text_field(ui, &mut self.repository, &cx.say("shelf_repository"), ui.available_width() - 36.0);
            let asked = widgets::icon_button(ui, icons::DOWNLOAD_SIMPLE, &cx.say("download")).clicked()
                || widgets::submitted(ui, &field);
            if asked && !self.repository.trim().is_empty() {
                command = Some(VocabulariesCommand::Download(self.repository.clone()).into());
            }
        });
        if let Some(cached) = cx.state.vocabularies.cached.value().filter(|cached| !cached.is_empty()) {
            widgets::caption(ui, cx.say("shelf_cached"));
            egui::ScrollArea::vertical().max_height(170.0).show(ui, |ui| {
                ui.spacing_mut().item_spacing.y = 0.0;
                for (name, path) in cached {
                    if (ListRow { name, icon: Some(icons::BOOKS), ..ListRow::default() }).show(ui).clicked() {
                        command = Some(VocabulariesCommand::Open(path.clone()).into());
                    }
                }
            });
        }
        command.map(|command| cx.send(command)).is_some()
    }
}

/// Each chip puts its vocabulary into the playground or takes it out.
pub fn chips(ui: &mut Ui, cx: Cx<'_>) {
    let tokens = Tokens::of(ui);
    ui.horizontal_wrapped(|ui| {
        for (vocabulary, colour) in &cx.state.vocabularies.all {
            let is_shown = cx.state.vocabularies.shown.contains(&vocabulary.id);
            let mark = RichText::new(if is_shown { icons::CHECK } else { icons::PLUS }).color(tokens.series(*colour));
            let fill = if is_shown { tokens.tint(tokens.series(*colour), 0.2) } else { tokens.control };
            let chip =
                ui.add(Button::new((mark, vocabulary.name.as_str())).fill(fill).wrap_mode(egui::TextWrapMode::Extend));
            if chip.accessible_name(&vocabulary.name).on_hover_text(summary(cx, vocabulary)).clicked() {
                cx.send(VocabulariesCommand::Toggle(vocabulary.id));
            }
        }
    });
}

pub fn summary(cx: Cx<'_>, vocabulary: &Vocabulary) -> String {
    format!("{} · {}", say!(cx, "tokens_count", count = vocabulary.size()), tokens::description(cx.lang, vocabulary))
}

/// For a file that does not say how text is split.
pub fn pattern_picker(ui: &mut Ui, cx: Cx<'_>, vocabulary: &Vocabulary) {
    let Some(path) = vocabulary.path.as_ref().filter(|_| vocabulary.pattern_is_open) else { return };
    let named = |pattern: Pattern| say!(cx, "pattern_named", name = pattern.name());
    let shown = vocabulary.pattern().map_or_else(|| cx.say("pattern_pick"), named);
    if let Some(pattern) =
        widgets::picker(ui, &cx.say("pattern_pick"), &shown, Pattern::NAMED.map(|pattern| (pattern, named(pattern))))
    {
        cx.send(VocabulariesCommand::PickPattern(path.clone(), pattern));
    }
}

pub fn oddities(ui: &mut Ui, cx: Cx<'_>, vocabulary: &Vocabulary) {
    for oddity in vocabulary.oddities() {
        widgets::with_icon(ui, Tone::Info, |ui| {
            widgets::caption(ui, cx.lang.tell(oddity));
        });
    }
}

pub fn corpus_changed(ui: &mut Ui, cx: Cx<'_>) {
    widgets::banner_with(ui, Tone::Info, &cx.say("corpus_changed"), |ui| {
        if ui.button(cx.say("corpus_count_again")).clicked() {
            cx.send(DatasetsCommand::CountAgain);
        }
    });
}
