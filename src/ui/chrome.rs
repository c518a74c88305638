//! What surrounds every page: navigation, status bar and notices.

use std::time::Duration;

use egui::{Frame, Margin, Panel, Sides, Ui};

use super::shortcuts::{Action, Help, keys_text};
use super::theme::{CAPTION, HEADLINE, TITLE, Tokens, Tone};
use super::widgets::{self, ListRow, toned};
use super::{Cx, hosts, icons, logo};
use crate::app::{Command, Notice, Page};
use crate::core::error::Cause;
use crate::words::{self, say};

/// Work that ends sooner would only make the status bar flicker.
const WORTH_SHOWING: Duration = Duration::from_millis(200);
const SAVED_SHOWN: Duration = Duration::from_secs(12);
/// In a narrower window, as when it is zoomed, the page needs the room more than the navigation does.
const ICONS_ONLY_BELOW: f32 = 940.0;

pub fn navigation(ui: &mut Ui, cx: Cx<'_>, help: &mut Help) {
    let frame = Frame::new().fill(Tokens::of(ui).canvas).inner_margin(Margin::symmetric(8, 12));
    let is_narrow = ui.content_rect().width() < ICONS_ONLY_BELOW;
    Panel::left("navigation").resizable(false).exact_size(if is_narrow { 48.0 } else { 148.0 }).frame(frame).show(
        ui,
        |ui| {
            ui.horizontal(|ui| {
                ui.add_space(6.0);
                logo::paint(ui, 20.0);
                if !is_narrow {
                    ui.add(egui::Label::new(widgets::heavy(ui, "Trainscope", TITLE)).selectable(false));
                }
            });
            ui.add_space(4.0);
            ui.spacing_mut().item_spacing.y = 2.0;
            let mut row = |ui: &mut Ui, action: Action, selected| {
                let row =
                    ListRow { name: &action.label(cx), icon: Some(action.icon(ui)), selected, ..ListRow::default() };
                let mut response = row.show(ui);
                // An icon alone has its name on hover already.
                if !is_narrow {
                    response = response.on_hover_text(keys_text(ui, action.shortcut(ui)));
                }
                if response.clicked() {
                    action.run(ui, cx, help);
                }
            };
            for page in Page::ALL {
                row(ui, Action::Show(page), page == cx.state.page);
            }
            let below =
                [Action::Open, Action::ShowAlerts, Action::SwitchLanguage, Action::SwitchTheme, Action::ListShortcuts];
            ui.add_space((ui.available_height() - below.len() as f32 * (ListRow::HEIGHT + 2.0)).max(0.0));
            for action in below {
                row(ui, action, false);
            }
        },
    );
}

pub fn status_bar(ui: &mut Ui, cx: Cx<'_>, help: &mut Help) {
    let frame = Frame::new().fill(Tokens::of(ui).canvas).inner_margin(Margin::symmetric(14, 0));
    Panel::bottom("status").resizable(false).exact_size(28.0).frame(frame).show(ui, |ui| {
        let runs = &cx.state.runs;
        let summary = match &cx.state.notice {
            Some(Notice::Saved(path, since)) if since.elapsed() < SAVED_SHOWN => {
                ui.request_repaint_after(SAVED_SHOWN.saturating_sub(since.elapsed()));
                toned(ui, format!("{}  {}", icons::CHECK, say!(cx, "status_saved", path = path.clone())), Tone::Good)
            }
            _ if runs.folders.is_empty() => toned(ui, cx.say("status_idle"), Tone::Weak),
            _ => toned(ui, say!(cx, "status_watching", count = runs.all.len()), Tone::Weak),
        };
        Sides::new().height(27.0).shrink_left().truncate().show(
            ui,
            |ui| ui.label(summary.size(CAPTION)),
            |ui| {
                palette_button(ui, cx, help);
                jobs_ui(ui, cx);
            },
        );
    });
}

fn palette_button(ui: &mut Ui, cx: Cx<'_>, help: &mut Help) {
    let action = Action::ShowPalette;
    let keys = keys_text(ui, action.shortcut(ui));
    let text = toned(ui, format!("{}  {keys}", action.icon(ui)), Tone::Weak).size(CAPTION);
    // Tab passes it by: whoever uses the keyboard has the keys that it shows.
    let button = ui.add(egui::Button::new(text).small().frame(false).sense(egui::Sense::CLICK));
    if button.accessible_name(action.label(cx)).on_hover_text(action.label(cx)).clicked() {
        action.run(ui, cx, help);
    }
}

fn jobs_ui(ui: &mut Ui, cx: Cx<'_>) {
    let running = cx.state.jobs.running();
    if !running.is_empty() {
        ui.request_repaint_after(Duration::from_millis(100));
    }
    for running in running.iter().filter(|running| running.since.elapsed() > WORTH_SHOWING).take(2) {
        ui.spacing_mut().interact_size.y = 20.0;
        if ui.add(egui::Button::new(egui::RichText::new(cx.say("cancel")).size(CAPTION)).small()).clicked() {
            cx.send(Command::Cancel(running.job.clone()));
        }
        if let Some(share) = running.job.fraction() {
            widgets::progress_bar(ui, share, 96.0, Tokens::of(ui).series(0));
        }
        ui.label(egui::RichText::new(say!(cx, running.label.0, name = &running.label.1)).size(CAPTION));
    }
}

pub fn notice(ui: &mut Ui, cx: Cx<'_>) {
    let (error, awaitable) = match &cx.state.notice {
        Some(Notice::Failed(error)) => (error.clone(), None),
        Some(Notice::Missing(path)) => (Cause::NotFound.at(path), Some(path)),
        Some(Notice::Saved(..)) | None => return,
    };
    widgets::banner_with(ui, Tone::Error, &words::hosts::failure(cx.lang, &error), |ui| {
        if widgets::icon_button(ui, icons::X, &cx.say("dismiss")).clicked() {
            cx.send(Command::Notify(None));
        }
        hosts::set_up_button(ui, cx, &error);
        if let Some(path) = awaitable
            && ui.button(cx.say("await_folder")).on_hover_text(cx.say("await_folder_hint")).clicked()
        {
            cx.send(Command::Await(path.clone()));
        }
    });
    ui.add_space(8.0);
}

pub fn drop_hint(ui: &Ui, cx: Cx<'_>) {
    if ui.input(|input| !input.raw.hovered_files.is_empty()) {
        let painter = ui.layer_painter(egui::LayerId::new(egui::Order::Foreground, egui::Id::unique("drop hint")));
        let tokens = Tokens::of(ui);
        let rect = ui.content_rect();
        painter.rect_filled(rect, 0, tokens.canvas.gamma_multiply(0.85));
        painter.text(
            rect.center(),
            egui::Align2::CENTER_CENTER,
            cx.say("drop_hint"),
            egui::FontId::proportional(HEADLINE),
            tokens.strong,
        );
    }
}
