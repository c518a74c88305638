//! Why a run ended or went wrong, and the way on.

use egui::{Label, Ui};

use crate::core::catalog::status::Status;
use crate::core::run::{Layout, Run};
use crate::ui::Cx;
use crate::ui::theme::{BODY, Tone};
use crate::ui::widgets;
use crate::words::{self, numbers, say};

/// Draws nothing for a run that goes well or ended well.
pub fn show(ui: &mut Ui, cx: Cx<'_>, run: &Run) {
    let Some(status) = cx.state.curves.status(&run.path) else { return };
    let notices = words::status::notices(cx.lang, run, status);
    if notices.is_empty() {
        if let Some(sentence) = words::status::folder_absent(cx.lang, run, status) {
            widgets::banner(ui, Tone::Info, &sentence);
        }
        return unknown_ui(ui, cx, run, status);
    }
    widgets::card(ui, |ui| {
        for notice in notices {
            widgets::with_icon(ui, if notice.is_error { Tone::Error } else { Tone::Warning }, |ui| {
                ui.add(Label::new(widgets::heavy(ui, notice.headline, BODY)).wrap());
                if let Some(quoted) = &notice.quoted {
                    widgets::code(ui, quoted, Tone::Strong);
                }
                if let Some(advice) = notice.advice {
                    ui.add(Label::new(advice).wrap());
                }
            });
        }
        if words::status::wants_resume(run, status) {
            resume_ui(ui, cx, run, status);
        }
    });
}

/// A run that is short of its last step, with no log to say whether it goes on. It may well, so this is no warning.
fn unknown_ui(ui: &mut Ui, cx: Cx<'_>, run: &Run, status: &Status) {
    let is_short = status.share().is_some_and(|share| share < 1.0);
    let has_own_folder = matches!(run.layout, Layout::Steps | Layout::Trainer);
    let Some(last_heard) = status.last_heard else { return };
    if status.activity.is_some() || !is_short || !has_own_folder {
        return;
    }
    widgets::card(ui, |ui| {
        widgets::with_icon(ui, Tone::Info, |ui| {
            ui.add(Label::new(widgets::heavy(ui, cx.say("status_untold"), BODY)).wrap());
            ui.add(Label::new(say!(cx, "status_untold_advice", time = numbers::time(last_heard))).wrap());
        });
        ui.collapsing(cx.say("status_untold_resume"), |ui| resume_ui(ui, cx, run, status));
    });
}

fn resume_ui(ui: &mut Ui, cx: Cx<'_>, run: &Run, status: &Status) {
    let Some(report) = cx.state.checks.of(&run.path) else { return };
    match words::status::resume(cx.lang, run, status, report) {
        (purpose, Some(command)) => widgets::command_box(ui, cx, &purpose, &command),
        (sentence, None) => {
            ui.add(Label::new(widgets::toned(ui, sentence, Tone::Weak)).wrap());
        }
    }
}
