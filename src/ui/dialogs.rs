//! The two things that lie over a page: a question for a path, and the list of shortcuts.

use egui::{Frame, Id, Modal, Sides, Ui};

use super::shortcuts::Action;
use super::theme::{TITLE, Tone};
use super::widgets::{self, toned};
use super::{Cx, chrome, icons, pages};
use crate::app::{Command, Question, Wanted};
use crate::core::files;

#[derive(Default)]
pub struct Dialogs {
    pub lists_shortcuts: bool,
    /// What is typed into the question on show.
    typed: Option<String>,
}

impl Dialogs {
    pub fn show(&mut self, ui: &Ui, cx: Cx<'_>) {
        if let Some(question) = &cx.state.question {
            let is_new = self.typed.is_none();
            let typed = self.typed.get_or_insert_with(|| question.suggestion.clone());
            if modal(ui, &cx.say(question.title), 520.0, |ui| question_ui(ui, cx, question, typed, is_new)) {
                self.typed = None;
                cx.send(Command::CloseQuestion);
            }
        } else if self.lists_shortcuts {
            self.lists_shortcuts = !modal(ui, &cx.say("action_shortcuts"), 380.0, |ui| shortcuts_ui(ui, cx));
        }
    }
}

/// Gives whether it is to close.
fn modal(ui: &Ui, title: &str, width: f32, body: impl FnOnce(&mut Ui) -> bool) -> bool {
    let frame = Frame::popup(ui.style()).fill(super::theme::Tokens::of(ui).card).inner_margin(20);
    let shown = Modal::new(Id::unique("dialog")).frame(frame).show(ui, |ui| {
        ui.set_width(width.min(ui.content_rect().width() - 64.0));
        ui.label(widgets::heavy(ui, title, TITLE));
        body(ui)
    });
    shown.inner || shown.should_close()
}

fn question_ui(ui: &mut Ui, cx: Cx<'_>, question: &Question, typed: &mut String, is_new: bool) -> bool {
    let field = widgets::text_field(ui, typed, &cx.say("ask_path"), f32::INFINITY);
    let mut confirmed = widgets::submitted(ui, &field);
    if is_new || ui.memory(|memory| memory.focused().is_none()) {
        field.request_focus();
    }
    if let Some(remark) = question.remark {
        widgets::banner(ui, Tone::Info, &cx.say(remark));
    }
    let mut answer = None;
    if question.wanted == Wanted::Either {
        answer = pages::recent_paths(ui, cx).map(&*question.then);
    }
    let mut cancelled = false;
    let browse = |ui: &mut Ui| {
        let offers =
            [(Wanted::Folder, icons::FOLDER_OPEN, "browse_folder"), (Wanted::File, icons::FILE_TEXT, "browse_file")];
        for (wanted, icon, key) in offers.into_iter().filter(|_| question.wanted == Wanted::Either) {
            if widgets::button(ui, icon, &cx.say(key)).clicked() {
                answer = Some(Command::Browse(question.clone(), wanted));
            }
        }
    };
    ui.add_space(4.0);
    Sides::new().show(ui, browse, |ui| {
        confirmed |=
            widgets::primary_button(ui, &cx.say(if question.wanted == Wanted::NewFile { "save" } else { "open" }))
                .clicked();
        cancelled = ui.button(cx.say("cancel")).clicked();
    });
    if confirmed && !typed.trim().is_empty() {
        answer = Some((question.then)(files::typed_path(typed)));
    }
    answer.map(|command| cx.send(command)).is_some() || cancelled
}

fn shortcuts_ui(ui: &mut Ui, cx: Cx<'_>) -> bool {
    use egui::gui_zoom::kb_shortcuts::{ZOOM_IN, ZOOM_OUT, ZOOM_RESET};
    let ours = Action::all().map(|action| (action.label(cx), ui.format_shortcut(&action.shortcut())));
    let zoom = [("action_zoom_in", ZOOM_IN), ("action_zoom_out", ZOOM_OUT), ("action_zoom_reset", ZOOM_RESET)];
    let rows: Vec<_> = ours.chain(zoom.map(|(key, keys)| (cx.say(key), ui.format_shortcut(&keys)))).collect();
    let height = (ui.content_rect().height() - 220.0).max(60.0);
    egui::ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        for (label, keys) in rows {
            Sides::new().height(20.0).show(
                ui,
                |ui| ui.label(label),
                |ui| {
                    ui.add_space(10.0);
                    ui.label(toned(ui, keys, Tone::Weak).monospace())
                },
            );
        }
    });
    widgets::caption(ui, cx.say("shortcuts_focus"));
    let mut closed = false;
    chrome::at_right(ui, |ui| closed = ui.button(cx.say("close")).clicked());
    closed
}
