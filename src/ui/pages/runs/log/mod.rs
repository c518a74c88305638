//! The Log tab: a toolbar over the rows of one of the run's logs.

mod rows;

use egui::{Key, Modifiers, Ui};
use regex::Regex;

use crate::app::log::LogCommand;
use crate::core::files;
use crate::core::log_text::{Direction, text_pattern};
use crate::core::metrics::Located;
use crate::core::run::Run;
use crate::ui::theme::{CAPTION, Tone};
use crate::ui::widgets::{self, toned};
use crate::ui::{Cx, icons};
use crate::words::{numbers, say};
use crate::workspace::log::Sought;

#[derive(Default)]
pub struct LogTab {
    words: String,
    pattern: Option<Regex>,
    rows: rows::Rows,
}

impl LogTab {
    pub fn show(&mut self, ui: &mut Ui, cx: Cx<'_>, run: &Run) {
        let log = &cx.state.log;
        let Some(logs) = widgets::ready(ui, cx, log.files.outcome()) else { return };
        let Some(shown) = log.shown() else { return super::curves::how_to_log(ui, cx, run, "log_none") };
        self.toolbar(ui, cx);
        source_row(ui, cx, logs, shown);
        if cx.state.curves.of(&run.path).is_some_and(|metrics| metrics.taken_over.contains(&shown.path)) {
            widgets::banner(ui, Tone::Info, &cx.say("log_taken_over"));
        }
        if let Some(error) = &log.failure {
            widgets::banner(ui, Tone::Error, &cx.lang.error(error));
        }
        match widgets::ready(ui, cx, log.rows.outcome()) {
            Some(excerpt) if excerpt.size == 0 => {
                widgets::caption(ui, cx.say("log_empty"));
            }
            Some(excerpt) => self.rows.show(ui, cx, excerpt, self.pattern.as_ref()),
            None => {}
        }
    }

    fn toolbar(&mut self, ui: &mut Ui, cx: Cx<'_>) {
        let log = &cx.state.log;
        ui.horizontal_wrapped(|ui| {
            self.search_field(ui, cx);
            if widgets::button(ui, icons::WARNING, &cx.say("log_traceback")).clicked() {
                cx.send(LogCommand::FindTraceback);
            }
            let mut folds = !log.shows_every_bar;
            if ui.checkbox(&mut folds, cx.say("log_fold")).changed() {
                cx.send(LogCommand::FoldBars(folds));
            }
            let mut follows = log.top.is_none();
            if ui.checkbox(&mut follows, cx.say("log_follow")).changed() {
                cx.send(LogCommand::Scroll((!follows).then_some(self.rows.first_shown)));
            }
        });
    }

    fn search_field(&mut self, ui: &mut Ui, cx: Cx<'_>) {
        let field = widgets::text_field(ui, &mut self.words, &cx.say("log_search"), 160.0);
        if field.changed() {
            self.pattern = text_pattern(&self.words);
            cx.send(LogCommand::StopSearch);
        }
        if ui.input_mut(|input| input.consume_key(Modifiers::COMMAND, Key::F)) {
            field.request_focus();
        }
        let mut direction = None;
        if widgets::submitted(ui, &field) {
            field.request_focus();
            direction =
                Some(if ui.input(|input| input.modifiers.shift) { Direction::Backward } else { Direction::Forward });
        }
        if widgets::icon_button(ui, icons::CARET_UP, &cx.say("log_previous")).clicked() {
            direction = Some(Direction::Backward);
        }
        if widgets::icon_button(ui, icons::CARET_DOWN, &cx.say("log_next")).clicked() {
            direction = Some(Direction::Forward);
        }
        if let Some(direction) = direction
            && !self.words.is_empty()
        {
            cx.send(LogCommand::Find(self.words.clone(), direction));
        }
    }
}

/// Which file this is, and how the search stands.
fn source_row(ui: &mut Ui, cx: Cx<'_>, logs: &[Located], shown: &Located) {
    let log = &cx.state.log;
    ui.horizontal(|ui| {
        if logs.len() > 1 {
            let options = logs.iter().map(|one| (one.path.clone(), name(cx, one, logs)));
            if let Some(path) = widgets::picker(ui, &cx.say("log_choose"), &name(cx, shown, logs), options) {
                cx.send(LogCommand::Choose(path));
            }
        }
        if log.sought.is_some() {
            widgets::field_label(ui, &cx.say("log_searching"));
            if widgets::icon_button(ui, icons::X, &cx.say("log_stop")).clicked() || widgets::escaped(ui) {
                cx.send(LogCommand::StopSearch);
            }
        } else if let Some(missed) = &log.missed {
            let words = match missed {
                Sought::Text { .. } => cx.say("log_no_match"),
                Sought::Traceback => cx.say("log_no_traceback"),
                Sought::Step { step, .. } => say!(cx, "log_no_step", step = *step),
            };
            widgets::badge(ui, &words, Tone::Info);
        }
        let mut facts: Vec<_> = log.rows.value().map(|excerpt| numbers::size(excerpt.size)).into_iter().collect();
        facts.push(shown.path.display().to_string());
        widgets::clipped(ui, toned(ui, facts.join(" · "), Tone::Weak).size(CAPTION));
    });
}

/// The trackers' file names say nothing, so their copies are numbered in the order in which they were begun.
fn name(cx: Cx<'_>, log: &Located, all: &[Located]) -> String {
    let number = all.iter().filter(|other| other.chain == log.chain && other.path <= log.path).count();
    let has_namesake = all.iter().any(|other| other != log && other.path.file_name() == log.path.file_name());
    match log.chain.as_str() {
        "trackio" => say!(cx, "log_copy", tracker = "Trackio", number = number),
        "wandb" => say!(cx, "log_copy", tracker = "W&B", number = number),
        _ if has_namesake => log.path.display().to_string(),
        _ => files::name(&log.path),
    }
}
