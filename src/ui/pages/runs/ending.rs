//! Why a run ended or went wrong, and the way on.

use egui::{Label, Ui};

use crate::core::run::Run;
use crate::ui::Cx;
use crate::ui::theme::{BODY, Tone};
use crate::ui::widgets;
use crate::words;

/// Draws nothing for a run that goes well or ended well.
pub fn show(ui: &mut Ui, cx: Cx<'_>, run: &Run) {
    let Some(status) = cx.state.curves.status(&run.path) else { return };
    let notices = words::status::notices(cx.lang, run, status);
    if notices.is_empty() {
        return;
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
        if words::status::wants_resume(run, status)
            && let Some(report) = cx.state.checks.of(&run.path)
        {
            match words::status::resume(cx.lang, run, status, report) {
                (purpose, Some(command)) => widgets::command_box(ui, cx, &purpose, &command),
                (sentence, None) => {
                    ui.add(Label::new(widgets::toned(ui, sentence, Tone::Weak)).wrap());
                }
            }
        }
    });
}
