//! Why a host could not be asked, and the ways to mend a Trainscope that is missing or unfit there.

use egui::{Sides, Ui};

use crate::app::Command;
use crate::app::hosts::HostsCommand;
use crate::core::error::Error;
use crate::core::location;
use crate::ui::theme::Tone;
use crate::ui::{Cx, widgets};
use crate::words::hosts;
use crate::words::shell::CommandLine;
use crate::workspace::remote::install_line;

#[derive(Default)]
pub struct SetUpForm {
    program: Option<String>,
}

impl SetUpForm {
    /// As a dialog of its own. Gives whether it is to close.
    pub fn show(&mut self, ui: &mut Ui, cx: Cx<'_>, host: &str, error: &Error) -> bool {
        self.failure_ui(ui, cx, host, error, || HostsCommand::FinishSetUp);
        let mut is_cancelled = false;
        widgets::at_right(ui, |ui| is_cancelled = ui.button(cx.say("cancel")).clicked());
        is_cancelled
    }

    /// `again` makes the command that tries the host once more.
    pub fn failure_ui(&mut self, ui: &mut Ui, cx: Cx<'_>, host: &str, error: &Error, again: impl Fn() -> HostsCommand) {
        widgets::banner_with(ui, Tone::Error, &hosts::failure(cx.lang, error), |ui| {
            if ui.button(cx.say("try_again")).clicked() {
                cx.send(again());
            }
        });
        if !error.cause.is_of_the_hosts_program() {
            return;
        }
        let mut install = CommandLine::at(&location::at_host(host, ""));
        for step in install_line().split_inclusive("&&") {
            install.push(step.trim());
        }
        widgets::command_box(ui, cx, &cx.say("hosts_install"), &install);
        widgets::caption(ui, cx.say("hosts_program_remark"));
        let remembered = || cx.state.settings.host_programs.get(host).cloned().unwrap_or_default();
        let program = self.program.get_or_insert_with(remembered);
        let (is_submitted, is_clicked) = Sides::new().shrink_left().show(
            ui,
            |ui| {
                let field = widgets::text_field(ui, program, &cx.say("hosts_program_field"), f32::INFINITY);
                let is_submitted = widgets::submitted(ui, &field);
                if ui.memory(|memory| memory.focused().is_none()) {
                    field.request_focus();
                }
                is_submitted
            },
            |ui| ui.button(cx.say("hosts_program_use")).clicked(),
        );
        if is_submitted || is_clicked {
            let chosen = HostsCommand::UseProgram { host: host.to_owned(), program: program.trim().to_owned() };
            cx.send(Command::Several(vec![chosen.into(), again().into()]));
        }
    }
}
