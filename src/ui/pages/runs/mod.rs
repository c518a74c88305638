//! The Runs page: the selected run's header and tabs.

mod checkpoints;
mod choice;
mod config_tree;
mod curves;
mod dataset;
mod disk;
mod ending;
mod finder;
mod findings;
mod history;
mod home;
mod list;
mod log;
mod overview;
mod parameters;
mod prompts;
mod replay;
pub mod reveal;
mod table;
mod videos;
mod weights;

use egui::Ui;

use crate::app::runs::{Entry, Folder, RunsCommand, Tab};
use crate::app::standing::Standing;
use crate::app::{Command, Question};
use crate::core::catalog::SEARCH_DEPTH;
use crate::core::catalog::status::{Activity, Status};
use crate::core::check::Severity;
use crate::core::run::{Layout, Run, State};
use crate::ui::theme::{CAPTION, Tone};
use crate::ui::widgets::{self, toned};
use crate::ui::{Cx, icons};
use crate::words::{self, Lang, say};
use crate::workspace::RunId;
use crate::workspace::dossier::Dossier;

#[derive(Default)]
pub struct RunsPage {
    pub list: list::RunList,
    home: home::Home,
    parameters: parameters::Parameters,
    curves: curves::Curves,
    choice: choice::ChoiceTab,
    log: log::LogTab,
    table: table::RunTable,
    weights: weights::WeightsTab,
}

impl RunsPage {
    pub fn show(&mut self, ui: &mut Ui, cx: Cx<'_>) {
        let runs = &cx.state.runs;
        for error in runs.folders.iter().filter_map(|folder| folder.fault.as_ref()) {
            widgets::banner(ui, Tone::Error, &cx.lang.error(error));
        }
        if runs.shows_home() {
            return self.home.show(ui, cx);
        }
        let Some(entry) = runs.selected() else { return nothing_found(ui, cx) };
        header(ui, cx, entry);
        let names: Vec<_> = runs.tabs().into_iter().map(|tab| (tab, cx.say(&tab_key(tab, &entry.run)))).collect();
        if names.len() > 1
            && let Some(tab) = widgets::tabs(ui, runs.shown_tab(), names)
        {
            cx.send(RunsCommand::Show(tab));
        }
        if entry.run.layout == Layout::Weights {
            findings::worst_banner(ui, cx, &entry.run);
        }
        match runs.shown_tab() {
            Tab::Overview => overview::show(ui, cx, entry, &mut self.curves),
            Tab::Curves => self.curves.show(ui, cx, entry),
            Tab::Log => self.log.show(ui, cx, &entry.run),
            Tab::Table => self.table.show(ui, cx),
            Tab::Parameters => self.parameters.show(ui, cx, entry),
            Tab::Checkpoints => checkpoints::show(ui, cx, entry),
            Tab::Choice => self.choice.show(ui, cx, &entry.run),
            Tab::Disk => disk::show(ui, cx, &entry.run),
            Tab::Weights => self.weights.show(ui, cx, entry),
            Tab::Prompts => prompts::show(ui, cx, &entry.run),
        }
    }
}

/// The key of a tab's name. A language model has no trials, and keeps only its notes there.
pub fn tab_key(tab: Tab, run: &Run) -> String {
    if tab == Tab::Choice && run.layout.is_transformers() { "tab_notes".into() } else { format!("tab_{}", tab.name()) }
}

fn nothing_found(ui: &mut Ui, cx: Cx<'_>) {
    if cx.state.runs.folders.iter().any(Folder::is_searching) {
        return widgets::loading(ui, cx);
    }
    let detail = say!(cx, "runs_none_detail", depth = SEARCH_DEPTH);
    widgets::empty_state(ui, icons::FOLDER_OPEN, &cx.say("runs_none"), &detail, |ui| {
        if widgets::primary_button(ui, &cx.say("runs_open_other")).clicked() {
            cx.send(Command::Ask(Question::open_anything()));
        }
    });
}

fn header(ui: &mut Ui, cx: Cx<'_>, entry: &Entry) {
    let run = &entry.run;
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        widgets::page_header(ui, &run.name, |ui| {
            report_button(ui, cx, || compared_runs(cx));
            if run.checkpoints.len() + run.copies.len() > 1 {
                checkpoint_picker(ui, cx, entry);
            }
            if let Some(shown) = cx
                .state
                .runs
                .chosen_checkpoint()
                .or(run.checkpoints.last())
                .filter(|shown| shown.state != State::Complete)
                // A download lacks nothing by having no training state.
                .filter(|shown| shown.state != State::WeightsOnly || !run.is_lone_model())
            {
                widgets::badge(ui, &words::runs::state(cx.lang, shown.state), state_tone(shown.state));
            }
        });
        let status = cx.state.curves.status(&run.path);
        ui.horizontal(|ui| {
            if let Some(activity) = status.and_then(|status| status.activity) {
                let badge =
                    widgets::badge(ui, &words::curves::activity(cx.lang, activity), activity_tone(activity, status));
                if let Some(reason) = status.and_then(|status| status.reason.as_ref()) {
                    badge.on_hover_text(reason);
                }
            }
            // A download's verdict stands right beneath.
            if let Some((text, tone)) = trouble_badge(cx, &cx.state.standing(run), run.is_lone_model()) {
                widgets::badge(ui, &text, tone);
            }
            if let Some(warning) = status.and_then(|status| status.warning.as_ref()) {
                widgets::badge(ui, &cx.say("status_warning_badge"), Tone::Warning).on_hover_text(warning);
            }
            let mut facts = status.map(|status| words::curves::progress(cx.lang, status)).unwrap_or_default();
            facts.push(run.path.display().to_string());
            widgets::clipped(ui, toned(ui, facts.join(" · "), Tone::Weak).size(CAPTION));
        });
    });
}

/// The worst that is known beside how the run ended.
fn trouble_badge(cx: Cx<'_>, standing: &Standing<'_>, shows_verdict: bool) -> Option<(String, Tone)> {
    if let Some(step) = standing.status.and_then(|status| status.diverged_at) {
        Some((say!(cx, "status_diverged_badge", step = step), Tone::Error))
    } else if standing.may_not_stop() {
        Some((cx.say("home_may_not_stop"), Tone::Warning))
    } else if !shows_verdict && standing.finding.is_some_and(|finding| finding.severity == Severity::Error) {
        Some((cx.say("home_bad_checkpoint"), Tone::Error))
    } else {
        None
    }
}

fn report_button(ui: &mut Ui, cx: Cx<'_>, runs: impl FnOnce() -> Vec<RunId>) {
    let button = widgets::button(ui, icons::FILE_TEXT, &cx.say("report_button"));
    if button.on_hover_text(cx.say("report_button_hint")).clicked() {
        cx.send(report_of(cx.lang, runs()));
    }
}

fn report_of(lang: Lang, runs: Vec<RunId>) -> Command {
    let ask_where = move |dossiers: &[Dossier]| {
        Command::Ask(Question::save("report.html", words::report::html(lang, dossiers).into_bytes()))
    };
    Command::Report(runs, Box::new(ask_where))
}

fn compared_runs(cx: Cx<'_>) -> Vec<RunId> {
    cx.state.runs.compared().iter().map(|entry| RunId::of(&entry.run)).collect()
}

pub fn report_of_compared(cx: Cx<'_>) -> Command {
    report_of(cx.lang, compared_runs(cx))
}

fn checkpoint_picker(ui: &mut Ui, cx: Cx<'_>, entry: &Entry) {
    let newest = cx.say("checkpoint_newest");
    let shown = cx.state.runs.chosen_checkpoint().map_or(newest.clone(), |chosen| words::runs::step(cx.lang, chosen));
    let each = entry
        .run
        .with_copies()
        .into_iter()
        .rev()
        .map(|saved| (Some(saved.path.clone()), words::runs::step(cx.lang, saved)));
    if let Some(path) =
        widgets::picker(ui, &cx.say("checkpoint_picker"), &shown, [(None, newest)].into_iter().chain(each))
    {
        cx.send(RunsCommand::SelectCheckpoint(path));
    }
}

fn state_tone(state: State) -> Tone {
    match state {
        State::Complete => Tone::Good,
        // Green would be taken for a verdict.
        State::WeightsOnly => Tone::Normal,
        State::Writing => Tone::Info,
        State::Incomplete => Tone::Warning,
    }
}

fn activity_tone(activity: Activity, status: Option<&Status>) -> Tone {
    match activity {
        // Reaching the last step is no good news then.
        Activity::Finished if status.is_some_and(|status| status.diverged_at.is_some()) => Tone::Weak,
        Activity::Training => Tone::Info,
        Activity::Finished => Tone::Good,
        Activity::Crashed => Tone::Error,
        Activity::Interrupted | Activity::Stalled => Tone::Warning,
    }
}
