//! What is shown while no run is open.

use std::path::PathBuf;

use egui::{Align, Layout, Ui, vec2};

use crate::app::hosts::HostsCommand;
use crate::app::{Command, Page, Question, Wanted};
use crate::core::files;
use crate::ui::theme::Tone;
use crate::ui::widgets::{self, ListRow, toned};
use crate::ui::{Cx, icons, logo};

#[derive(Default)]
pub struct Welcome {
    typed: String,
    /// The last pass in which the field was shown with a path that has been entered.
    entered_pass: Option<u64>,
}

impl Welcome {
    pub fn show(&mut self, ui: &mut Ui, cx: Cx<'_>) {
        widgets::scrolled(ui, "welcome", |ui| {
            ui.add_space(((ui.available_height() - 480.0) * 0.45).max(8.0));
            let width = ui.available_width().min(560.0);
            ui.horizontal_top(|ui| {
                ui.add_space((ui.available_width() - width) / 2.0);
                ui.allocate_ui_with_layout(vec2(width, 0.0), Layout::top_down(Align::Min), |ui| self.body(ui, cx));
            });
        });
    }

    fn body(&mut self, ui: &mut Ui, cx: Cx<'_>) {
        logo::paint(ui, 44.0);
        ui.add_space(4.0);
        ui.label(widgets::heavy(ui, cx.say("welcome_title"), 24.0));
        ui.label(toned(ui, cx.say("welcome_text"), Tone::Weak));
        ui.add_space(12.0);
        ui.horizontal(|ui| {
            if widgets::primary_button(ui, &cx.say("open_folder")).clicked() {
                cx.send(Command::Browse(Question::open_anything(), Wanted::Folder));
            }
            if widgets::button(ui, icons::FILE_TEXT, &cx.say("open_file")).clicked() {
                cx.send(Command::Browse(Question::open_anything(), Wanted::File));
            }
            if widgets::button(ui, icons::HARD_DRIVES, &cx.say("hosts_browse")).clicked() {
                cx.send(HostsCommand::Browse(Question::open_anything(), None));
            }
            if widgets::button(ui, icons::PLAY, &cx.say("welcome_demo")).clicked() {
                cx.send(Command::OpenDemo);
            }
        });
        self.path_ui(ui, cx);
        widgets::caption(ui, cx.say("welcome_drop"));
        ui.add_space(12.0);
        for (page, icon, key) in [
            (Page::Tokenizer, icons::TEXT_AA, "welcome_tokenize"),
            (Page::Vocabularies, icons::BOOKS, "welcome_compare"),
        ] {
            if ui.link(format!("{icon}  {}", cx.say(key))).clicked() {
                cx.send(Command::Show(page));
            }
        }
        ui.add_space(12.0);
        if let Some(path) = recent_paths(ui, cx) {
            cx.send(Command::Open(path));
        }
    }

    /// A path that opens leads away from this page, and is gone on the return. A wrong one stays to be corrected.
    fn path_ui(&mut self, ui: &mut Ui, cx: Cx<'_>) {
        let pass = ui.ctx().cumulative_pass_nr();
        if self.entered_pass.is_some_and(|last| last + 1 < pass) {
            *self = Self::default();
        }
        let field = widgets::text_field(ui, &mut self.typed, &cx.say("welcome_path"), f32::INFINITY);
        let is_entered = widgets::submitted(ui, &field) && !self.typed.trim().is_empty();
        if is_entered {
            cx.send(Command::Open(files::typed_path(&self.typed)));
        }
        let stays_entered = self.entered_pass.is_some() && !field.changed();
        self.entered_pass = (is_entered || stays_entered).then_some(pass);
    }
}

/// Gives the one that was clicked.
pub fn recent_paths(ui: &mut Ui, cx: Cx<'_>) -> Option<PathBuf> {
    let recent = &cx.state.settings.recent;
    if recent.is_empty() {
        return None;
    }
    widgets::caption(ui, cx.say("welcome_recent"));
    let list = ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        let mut clicked = None;
        for path in recent {
            let folder = path.parent().unwrap_or(path).display().to_string();
            let row = ListRow {
                name: &files::name(path),
                icon: Some(icons::CLOCK_COUNTER_CLOCKWISE),
                value: &folder,
                ..ListRow::default()
            };
            if row.show(ui).clicked() && clicked.is_none() {
                clicked = Some(path.clone());
            }
        }
        clicked
    });
    list.inner
}
