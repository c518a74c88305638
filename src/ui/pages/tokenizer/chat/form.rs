//! Editing a chat: message by message, or as JSON.

use egui::{Sides, TextEdit, TextStyle, Ui};

use crate::app::chats::{ChatsCommand, Typed};
use crate::app::{Command, Question, Wanted};
use crate::core::chat::Chat;
use crate::core::json::Json;
use crate::ui::theme::Tone;
use crate::ui::{Cx, icons, widgets};
use crate::words::{say, text};

const ROLES: [&str; 4] = ["system", "user", "assistant", "tool"];
/// A field lays out all of its text, so a longer one is only shown in part, and only so many messages have fields.
const LONGEST_EDITED: usize = 64 << 10;
const SHOWN_OF_LONG: usize = 2000;
const MESSAGES_AT_ONCE: usize = 40;
/// In a narrower form the buttons move closer to the modes, or beneath them.
const WIDTH_FOR_ONE_ROW: f32 = 300.0;

#[derive(Clone, Copy, Default, PartialEq)]
enum Mode {
    #[default]
    Messages,
    Tools,
    Json,
}

#[derive(Default)]
pub struct Form {
    mode: Mode,
    /// The first message that has a field.
    first: usize,
}

impl Form {
    pub fn show(&mut self, ui: &mut Ui, cx: Cx<'_>) {
        let chats = &cx.state.chats;
        // What was pasted and cannot be read must be seen to be mended.
        if widgets::is_new(ui, "fault", chats.json.fault.is_some()) && chats.json.fault.is_some() {
            self.mode = Mode::Json;
        }
        let tools = match chats.chat.tools.items().len() {
            0 => cx.say("chat_tools"),
            count => say!(cx, "chat_tools_counted", count = count),
        };
        let modes =
            [(Mode::Messages, cx.say("chat_messages")), (Mode::Tools, tools), (Mode::Json, cx.say("chat_json"))];
        if ui.available_width() >= WIDTH_FOR_ONE_ROW {
            Sides::new().show(ui, |ui| widgets::segmented(ui, &mut self.mode, modes), |ui| buttons(ui, cx));
        } else {
            ui.horizontal_wrapped(|ui| {
                ui.spacing_mut().item_spacing.x = 2.0;
                widgets::segmented(ui, &mut self.mode, modes);
                buttons(ui, cx);
            });
        }
        match self.mode {
            Mode::Messages => widgets::scrolled(ui, "messages", |ui| self.messages_ui(ui, cx, &chats.chat)),
            Mode::Tools => json_ui(ui, cx, &chats.tools, "chat_tools_hint", ChatsCommand::SetTools),
            Mode::Json => json_ui(ui, cx, &chats.json, "chat_json_hint", ChatsCommand::SetJson),
        }
    }

    fn messages_ui(&mut self, ui: &mut Ui, cx: Cx<'_>, chat: &Chat) {
        let count = chat.messages.len();
        if self.first >= count {
            self.first = 0;
        }
        let end = count.min(self.first + MESSAGES_AT_ONCE);
        ui.spacing_mut().item_spacing.y = 4.0;
        for index in self.first..end {
            ui.push_id(index, |ui| message_ui(ui, cx, chat, index));
            ui.add_space(4.0);
        }
        ui.horizontal_wrapped(|ui| {
            if end == count && widgets::button(ui, icons::PLUS, &cx.say("chat_add")).clicked() {
                let role = if chat.role(count.saturating_sub(1)) == "user" { "assistant" } else { "user" };
                change(cx, chat, |messages| messages.push(Chat::message(role, "")));
                self.first = count - count % MESSAGES_AT_ONCE;
            }
            if self.first > 0 && widgets::button(ui, icons::CARET_LEFT, &cx.say("chat_earlier")).clicked() {
                self.first = self.first.saturating_sub(MESSAGES_AT_ONCE);
            }
            if end < count && widgets::button(ui, icons::CARET_RIGHT, &cx.say("chat_later")).clicked() {
                self.first = end;
            }
        });
    }
}

fn buttons(ui: &mut Ui, cx: Cx<'_>) {
    if widgets::icon_button(ui, icons::FILE_TEXT, &cx.say("chat_open")).clicked() {
        let open = |path| ChatsCommand::Open(path).into();
        cx.send(Command::Ask(Question::new("chat_open", Wanted::File, open)));
    }
    widgets::copy_button_named(ui, &cx.say("chat_copy_json"), || cx.state.chats.json.text.clone());
}

fn change(cx: Cx<'_>, chat: &Chat, edit: impl FnOnce(&mut Vec<Json>)) {
    let mut messages = chat.messages.clone();
    edit(&mut messages);
    cx.send(ChatsCommand::SetMessages(messages));
}

/// Sets one field of a message, in its place among the others.
fn set(message: &mut Json, key: &str, text: String) {
    let Json::Object(entries) = message else { return };
    match entries.iter_mut().rfind(|(name, _)| name == key) {
        Some((_, value)) => *value = Json::Text(text),
        None => entries.push((key.to_owned(), Json::Text(text))),
    }
}

fn message_ui(ui: &mut Ui, cx: Cx<'_>, chat: &Chat, index: usize) {
    let (message, number) = (&chat.messages[index], index + 1);
    let role_ui = |ui: &mut Ui| {
        widgets::field_label(ui, &number.to_string());
        let (name, roles) = (say!(cx, "chat_role_of", number = number), ROLES.map(|role| (role, role.to_owned())));
        if let Some(role) = widgets::picker(ui, &name, &text::printable(chat.role(index)), roles) {
            change(cx, chat, |messages| set(&mut messages[index], "role", role.to_owned()));
        }
    };
    Sides::new().show(ui, role_ui, |ui| {
        if chat.messages.len() > 1
            && widgets::icon_button(ui, icons::X, &say!(cx, "chat_remove", number = number)).clicked()
        {
            change(cx, chat, |messages| drop(messages.remove(index)));
        }
    });
    let content = &message["content"];
    let is_edited_here = content.is_null() || content.text().is_some();
    if is_edited_here {
        let name = say!(cx, "chat_content_of", number = number);
        if let Some(typed) = field(ui, cx, content.text().unwrap_or_default(), &name, TextStyle::Body, 0.0) {
            change(cx, chat, |messages| set(&mut messages[index], "content", typed));
        }
    }
    let is_other = |key: &str| key != "role" && !(key == "content" && is_edited_here);
    let others = message.entries().iter().filter(|(key, value)| is_other(key) && !value.is_null());
    let others: Vec<_> = others.map(|(key, _)| text::printable(key)).collect();
    if !others.is_empty() {
        widgets::caption(ui, say!(cx, "chat_other_fields", fields = cx.lang.list(others)));
    }
}

fn json_ui(ui: &mut Ui, cx: Cx<'_>, typed: &Typed, hint: &str, command: fn(String) -> ChatsCommand) {
    // Beneath the field, so that the field does not move while it is typed in.
    egui::Panel::bottom(ui.make_persistent_id(hint)).frame(egui::Frame::NONE).show_separator_line(false).show(
        ui,
        |ui| {
            if let Some(cause) = &typed.fault {
                widgets::banner(ui, Tone::Warning, &cx.lang.error(&cause.clone().into()));
            }
        },
    );
    let height = ui.available_height() - 10.0;
    widgets::scrolled(ui, hint, |ui| {
        if let Some(text) = field(ui, cx, &typed.text, &cx.say(hint), TextStyle::Monospace, height) {
            cx.send(command(text));
        }
    });
}

/// A field that grows with its text, and that `name` stands in while it is empty. Gives the text if it was changed.
fn field(ui: &mut Ui, cx: Cx<'_>, text: &str, name: &str, style: TextStyle, height: f32) -> Option<String> {
    if text.len() > LONGEST_EDITED {
        widgets::caption(ui, say!(cx, "chat_too_long_to_edit", bytes = text.len()));
        widgets::field_frame(ui)
            .show(ui, |ui| widgets::code(ui, &text[..text.floor_char_boundary(SHOWN_OF_LONG)], Tone::Weak));
        return None;
    }
    let mut typed = text.to_owned();
    let edit = TextEdit::multiline(&mut typed)
        .font(style)
        .frame(widgets::field_frame(ui))
        .hint_text(name.to_owned())
        .desired_rows(1)
        .desired_width(f32::INFINITY)
        .min_size(egui::vec2(0.0, height));
    let response = ui.add(edit).accessible_name(name);
    widgets::focus_ring(ui, &response);
    response.changed().then_some(typed)
}
