//! What lies over a page: a question for a path, the alerts, the list of shortcuts, or the program's log.

use egui::text_edit::TextEditState;
use egui::{Frame, Id, Modal, Sides, Ui};

use super::palette::Palette;
use super::shortcuts::{Action, Help, keys_text};
use super::theme::{BODY, TITLE, Tone};
use super::widgets::{self, toned};
use super::{Cx, alerts, hosts, icons, pages};
use crate::app::hosts::HostsCommand;
use crate::app::{Command, Question, Wanted};
use crate::core::{files, location};
use crate::logging::{self, Recent};
use crate::words::say;

/// The keys that work on one page only, each after the key of what it does.
const PLAYER_KEYS: [(&str, &str); 6] = [
    ("shortcuts_play", "Space"),
    ("shortcuts_frame", "Left, Right"),
    ("shortcuts_second", "Shift+Left, Shift+Right"),
    ("shortcuts_ends", "Home, End"),
    ("shortcuts_episode", "P, N"),
    ("shortcuts_speed", "[, ]"),
];
const TRIAL_KEYS: [(&str, &str); 4] =
    [("trial_success", "S"), ("trial_failure", "F"), ("shortcuts_undo_trial", "U"), ("shortcuts_note_trial", "N")];

#[derive(Default)]
pub struct Dialogs {
    pub help: Help,
    /// The log as it was when it was opened.
    log: Option<Recent>,
    palette: Palette,
    /// What is typed into the question on show.
    typed: Option<String>,
    alerts: Option<alerts::Form>,
    login: hosts::Login,
    browser: hosts::BrowserForm,
    set_up: hosts::SetUpForm,
}

impl Dialogs {
    pub fn show(&mut self, ui: &Ui, cx: Cx<'_>) {
        let hosts = &cx.state.hosts;
        let is_asking = hosts.prompt.is_some()
            || hosts.set_up.is_some()
            || hosts.browser.is_some()
            || hosts.doubted.is_some()
            || cx.state.question.is_some();
        // It would wait beneath, and turn up when it is no longer wanted.
        if is_asking && self.help == Help::Palette {
            self.help = Help::Closed;
        }
        if self.help != Help::Alerts {
            self.alerts = None;
        }
        if self.help != Help::Log {
            self.log = None;
        }
        if self.help != Help::Palette {
            self.palette = Palette::default();
        }
        if cx.state.hosts.browser.is_none() {
            self.browser = hosts::BrowserForm::default();
        }
        if cx.state.hosts.set_up.is_none() {
            self.set_up = hosts::SetUpForm::default();
        }
        if cx.state.hosts.prompt.is_none() {
            self.login = hosts::Login::default();
        }
        if let Some(prompt) = &cx.state.hosts.prompt {
            let title = say!(cx, "login_title", host = &prompt.host);
            if modal(ui, &title, 520.0, |ui| self.login.show(ui, cx, prompt)) {
                cx.send(HostsCommand::DeclineLogin);
            }
        } else if let Some((host, error)) = &cx.state.hosts.set_up {
            let title = say!(cx, "host_set_up_title", host = host);
            if modal(ui, &title, 600.0, |ui| self.set_up.show(ui, cx, host, error)) {
                cx.send(HostsCommand::CloseSetUp);
            }
        } else if let Some(browser) = &cx.state.hosts.browser {
            let title = cx.say(if browser.question.near.is_some() { browser.question.title } else { "hosts_title" });
            if modal(ui, &title, 600.0, |ui| self.browser.show(ui, cx, browser)) {
                cx.send(HostsCommand::CloseBrowser);
            }
        } else if let Some((selection, original)) = &cx.state.hosts.doubted {
            if modal(ui, &cx.say("copy_model_doubt_title"), 560.0, |ui| hosts::doubts_ui(ui, cx, selection, original)) {
                cx.send(HostsCommand::CloseDoubts);
            }
        } else if let Some(question) = &cx.state.question {
            let is_new = self.typed.is_none();
            let typed = self.typed.get_or_insert_with(|| question.suggestion.clone());
            if modal(ui, &cx.say(question.title), 580.0, |ui| question_ui(ui, cx, question, typed, is_new)) {
                self.typed = None;
                cx.send(Command::CloseQuestion);
            }
        } else if self.help == Help::Alerts {
            let form = self.alerts.get_or_insert_with(|| alerts::Form::open(cx));
            if modal(ui, &cx.say("alerts_title"), 560.0, |ui| form.show(ui, cx)) {
                self.help = Help::Closed;
            }
        } else if self.help == Help::Palette {
            let is_dismissed = modal(ui, &cx.say("palette_title"), 520.0, |ui| {
                self.help = self.palette.show(ui, cx);
                false
            });
            if is_dismissed {
                self.help = Help::Closed;
            }
        } else if self.help == Help::Shortcuts {
            let mut wants_log = false;
            if modal(ui, &cx.say("action_shortcuts"), 380.0, |ui| shortcuts_ui(ui, cx, &mut wants_log)) {
                self.help = Help::Closed;
            } else if wants_log {
                self.help = Help::Log;
            }
        } else if self.help == Help::Log
            && modal(ui, &cx.say("program_log_title"), 820.0, |ui| {
                log_ui(ui, cx, self.log.get_or_insert_with(logging::recent))
            })
        {
            self.help = Help::Closed;
        }
    }
}

/// Gives whether it is to close.
fn modal(ui: &Ui, title: &str, width: f32, body: impl FnOnce(&mut Ui) -> bool) -> bool {
    let frame = Frame::popup(ui.style()).fill(super::theme::Tokens::of(ui).card).inner_margin(20);
    // egui keeps a tooltip open, on top of the dialog, for as long as it believes the pointer to rest on its widget.
    if ui.memory(|memory| memory.top_modal_layer().is_none()) {
        ui.input_mut(|input| input.pointer = egui::PointerState::default());
    }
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
    // Otherwise the cursor stays where it was in the question before.
    if is_new {
        TextEditState::default().store(ui, field.id);
    }
    if is_new || ui.memory(|memory| memory.focused().is_none()) {
        field.request_focus();
    }
    let path = files::typed_path(typed);
    if question.wanted == Wanted::NewFile
        && path.is_relative()
        && location::host_of(&path).is_none()
        && let Ok(whole) = std::path::absolute(&path)
    {
        widgets::caption(ui, say!(cx, "ask_saved_as", path = whole));
    }
    if let Some(remark) = question.remark {
        widgets::banner(ui, Tone::Info, &cx.say(remark));
    }
    let mut answer = None;
    if question.wanted == Wanted::Either && question.near.is_none() {
        answer = pages::recent_paths(ui, cx).map(&*question.then);
    }
    let mut cancelled = false;
    let browse = |ui: &mut Ui| {
        let offers =
            [(Wanted::Folder, icons::FOLDER_OPEN, "browse_folder"), (Wanted::File, icons::FILE_TEXT, "browse_file")];
        if question.wanted == Wanted::Either {
            for (wanted, icon, key) in offers {
                if widgets::button(ui, icon, &cx.say(key)).clicked() {
                    answer = Some(Command::Browse(question.clone(), wanted));
                }
            }
        }
        if question.offers_hosts && widgets::button(ui, icons::HARD_DRIVES, &cx.say("hosts_browse")).clicked() {
            answer = Some(HostsCommand::Browse(question.clone(), None).into());
        }
    };
    ui.add_space(4.0);
    Sides::new().show(ui, browse, |ui| {
        confirmed |= widgets::primary_button(ui, &cx.say(question.action)).clicked();
        cancelled = ui.button(cx.say("cancel")).clicked();
    });
    if confirmed && !typed.trim().is_empty() {
        answer = Some((question.then)(files::typed_path(typed)));
    }
    answer.map(|command| cx.send(command)).is_some() || cancelled
}

fn shortcuts_ui(ui: &mut Ui, cx: Cx<'_>, wants_log: &mut bool) -> bool {
    use egui::gui_zoom::kb_shortcuts::{ZOOM_IN, ZOOM_OUT, ZOOM_RESET};
    let ours = Action::all().map(|action| (action.label(cx), keys_text(ui, action.shortcut(ui))));
    let zoom = [("action_zoom_in", ZOOM_IN), ("action_zoom_out", ZOOM_OUT), ("action_zoom_reset", ZOOM_RESET)];
    let rows: Vec<_> = ours.chain(zoom.map(|(key, keys)| (cx.say(key), keys_text(ui, keys)))).collect();
    let height = (ui.content_rect().height() - 220.0).max(60.0);
    egui::ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        for (label, keys) in rows {
            shortcut_row(ui, &label, &keys);
        }
        for (title, rows) in [("shortcuts_player", PLAYER_KEYS.as_slice()), ("tab_trials", TRIAL_KEYS.as_slice())] {
            ui.add_space(8.0);
            ui.label(widgets::heavy(ui, cx.say(title), BODY));
            for (label, keys) in rows {
                shortcut_row(ui, &cx.say(label), keys);
            }
        }
    });
    widgets::caption(ui, cx.say("shortcuts_focus"));
    let (log, close) = Sides::new().show(
        ui,
        |ui| widgets::button(ui, icons::FILE_TEXT, &cx.say("program_log_show")),
        |ui| ui.button(cx.say("close")),
    );
    *wants_log = log.clicked();
    close.clicked()
}

fn shortcut_row(ui: &mut Ui, label: &str, keys: &str) {
    Sides::new().height(20.0).show(
        ui,
        |ui| ui.label(label),
        |ui| {
            ui.add_space(10.0);
            ui.label(toned(ui, keys, Tone::Weak).monospace())
        },
    );
}

fn log_ui(ui: &mut Ui, cx: Cx<'_>, log: &Recent) -> bool {
    let text = log.lines.join("\n");
    match &log.file {
        Some(file) if !text.is_empty() => {
            widgets::caption(ui, say!(cx, "program_log_file", path = file.clone()));
            let height = (ui.content_rect().height() - 260.0).max(60.0);
            widgets::field_frame(ui).show(ui, |ui| {
                let area = egui::ScrollArea::vertical().id_salt("log").max_height(height).min_scrolled_height(height);
                area.auto_shrink([false, true])
                    .stick_to_bottom(true)
                    .show(ui, |ui| widgets::code(ui, &text, Tone::Strong));
            });
        }
        _ => {
            ui.label(toned(ui, cx.say("program_log_empty"), Tone::Weak));
        }
    }
    let mut closed = false;
    widgets::at_right(ui, |ui| {
        closed = ui.button(cx.say("close")).clicked();
        if !text.is_empty() {
            widgets::copy_button(ui, cx, || text);
        }
    });
    closed
}
