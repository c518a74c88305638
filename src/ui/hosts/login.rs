//! The dialog for one of ssh's questions.

use egui::{Id, TextEdit, Ui, vec2};

use crate::app::hosts::HostsCommand;
use crate::ui::Cx;
use crate::ui::theme::{ROW, Tone};
use crate::ui::widgets;
use crate::workspace::remote::{Prompt, PromptKind};

#[derive(Default)]
pub struct Login {
    secret: String,
}

impl Login {
    /// Gives whether the user gives up.
    pub fn show(&mut self, ui: &mut Ui, cx: Cx<'_>, prompt: &Prompt) -> bool {
        let remark = match prompt.kind {
            PromptKind::Secret => "login_secret",
            PromptKind::Consent => "login_consent",
            PromptKind::Notice => "login_notice",
        };
        ui.label(cx.say(remark));
        widgets::field_frame(ui).show(ui, |ui| {
            ui.set_width(ui.available_width());
            widgets::code(ui, prompt.text.trim(), Tone::Normal);
        });
        if prompt.is_repeated {
            widgets::banner(ui, Tone::Error, &cx.say("login_again"));
        }
        let mut is_confirmed = prompt.kind == PromptKind::Secret && self.secret_field(ui, cx);
        let mut is_cancelled = false;
        ui.add_space(4.0);
        widgets::at_right(ui, |ui| {
            match prompt.kind {
                PromptKind::Secret => is_confirmed |= widgets::primary_button(ui, &cx.say("login_go")).clicked(),
                PromptKind::Consent => is_confirmed |= widgets::primary_button(ui, &cx.say("login_trust")).clicked(),
                PromptKind::Notice => {}
            }
            is_cancelled = ui.button(cx.say("cancel")).clicked();
        });
        if is_confirmed {
            let answer =
                if prompt.kind == PromptKind::Secret { std::mem::take(&mut self.secret) } else { "yes".into() };
            cx.send(HostsCommand::AnswerLogin(answer));
        }
        is_cancelled
    }

    /// Gives whether Enter was pressed.
    fn secret_field(&mut self, ui: &mut Ui, cx: Cx<'_>) -> bool {
        let id = Id::unique("login secret");
        let name = cx.say("login_field");
        let edit = TextEdit::singleline(&mut self.secret).id(id).password(true).hint_text(name.clone());
        let edit = edit.frame(widgets::field_frame(ui)).desired_width(f32::INFINITY).min_size(vec2(0.0, ROW));
        let field = ui.add(edit.align(egui::Align2::LEFT_CENTER)).accessible_name(&name);
        widgets::focus_ring(ui, &field);
        // egui would keep the secret for Undo.
        if let Some(mut state) = TextEdit::load_state(ui, id) {
            state.clear_undoer();
            state.store(ui, id);
        }
        let is_submitted = widgets::submitted(ui, &field);
        if ui.memory(|memory| memory.focused().is_none()) {
            field.request_focus();
        }
        is_submitted
    }
}
