//! The warning before a model that is not sound is copied.

use egui::{Label, ScrollArea, Ui};

use crate::app::hosts::HostsCommand;
use crate::core::check::Verdict;
use crate::ui::theme::Tone;
use crate::ui::{Cx, widgets};
use crate::words::hosts;
use crate::workspace::Selection;
use crate::workspace::copying::Original;

/// Gives whether it is to close.
pub fn doubts_ui(ui: &mut Ui, cx: Cx<'_>, selection: &Selection, original: &Original) -> bool {
    let tone = if original.checked.inference >= Verdict::Wrong { Tone::Error } else { Tone::Warning };
    let height = (ui.content_rect().height() - 220.0).max(60.0);
    ScrollArea::vertical().max_height(height).show(ui, |ui| {
        widgets::with_icon(ui, tone, |ui| {
            for line in hosts::doubts(cx.lang, original) {
                ui.add(Label::new(line).wrap());
            }
        });
    });
    ui.add_space(4.0);
    let mut is_answered = false;
    widgets::at_right(ui, |ui| {
        is_answered = widgets::primary_button(ui, &cx.say("cancel")).clicked();
        if ui.button(cx.say("copy_model_anyway")).clicked() {
            cx.send(HostsCommand::AskWhereToCopy(selection.clone()));
            is_answered = true;
        }
    });
    is_answered
}
