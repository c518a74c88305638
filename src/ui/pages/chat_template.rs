//! Choosing the chat template, which the playground and the Datasets page share.

use std::path::Path;
use std::sync::Arc;

use egui::Ui;

use crate::app::chats::ChatsCommand;
use crate::app::{Command, Question, Wanted};
use crate::core::files;
use crate::ui::{Cx, widgets};
use crate::words::say;
use crate::workspace::vocabularies::Vocabulary;

enum Choice {
    Own,
    File,
}

pub fn picker(ui: &mut Ui, cx: Cx<'_>, vocabulary: Option<&Arc<Vocabulary>>) {
    let named = |text: String| say!(cx, "labelled", label = cx.say("chat_template"), text = text);
    let has_own = vocabulary.is_some_and(|vocabulary| !vocabulary.templates(None).is_empty());
    let own = named(cx.say(if has_own { "chat_template_own" } else { "chat_template_none" }));
    let file: Option<&Path> = cx.state.chats.template_path.as_deref();
    let shown = file.map_or(own.clone(), |path| named(files::name(path)));
    let choices = [(Choice::Own, own), (Choice::File, cx.say("chat_template_file"))];
    match widgets::picker(ui, &cx.say("chat_template"), &shown, choices) {
        Some(Choice::Own) => cx.send(ChatsCommand::UseTemplate(None)),
        Some(Choice::File) => {
            let then = |path| ChatsCommand::UseTemplate(Some(path)).into();
            cx.send(Command::Ask(Question::new("chat_template_title", Wanted::File, then)));
        }
        None => {}
    }
}

/// Gives whether the chosen file cannot be read, which it then says.
pub fn show_fault(ui: &mut Ui, cx: Cx<'_>) -> bool {
    let Some(error) = cx.state.chats.template.error() else { return false };
    widgets::failed(ui, cx, error);
    true
}
