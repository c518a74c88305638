//! The window. Views draw the state and send commands; they keep only what is typed, ticked or unfolded.

mod alerts;
mod chrome;
mod dialogs;
mod hosts;
mod icons;
mod logo;
mod pages;
mod palette;
mod shortcuts;
mod theme;
mod widgets;

use std::cell::RefCell;
use std::sync::Arc;

use egui::{CentralPanel, Context, Frame, Margin, ThemePreference, Ui, ViewportCommand};

use crate::app::alerts::AlertsCommand;
use crate::app::player::{Player, PlayerCommand};
use crate::app::{Command, Environment, Launch, State, Theme};
use crate::core::coded::Arg;
use crate::core::error::{Cause, Result, guard};
use crate::core::run::Run;
use crate::core::{cpu, files};
use crate::words::{self, Lang};

const ZOOM_RANGE: std::ops::RangeInclusive<f32> = 0.5..=3.0;

/// What every view is given.
#[derive(Clone, Copy)]
struct Cx<'a> {
    state: &'a State,
    lang: Lang,
    commands: &'a RefCell<Vec<Command>>,
}

impl Cx<'_> {
    fn send(&self, command: impl Into<Command>) {
        self.commands.borrow_mut().push(command.into());
    }

    /// With its host, if the open runs are on several machines.
    fn run_name(&self, run: &Run) -> String {
        if self.state.runs.spans_machines() { words::runs::label(run) } else { run.name.clone() }
    }

    fn say(&self, key: &str) -> String {
        self.lang.say(key)
    }

    fn say_with(&self, key: &str, args: &[(&str, Arg)]) -> String {
        self.lang.say_with(key, args)
    }
}

pub struct Window {
    state: State,
    pages: pages::Pages,
    dialogs: dialogs::Dialogs,
    title: String,
}

pub fn native_options() -> eframe::NativeOptions {
    let viewport = (egui::ViewportBuilder::default().with_app_id("trainscope").with_title("Trainscope"))
        .with_icon(logo::icon())
        .with_inner_size([1280.0, 820.0])
        .with_min_inner_size([900.0, 560.0]);
    eframe::NativeOptions { viewport, ..Default::default() }
}

pub fn show(launch: Launch) -> Result<()> {
    let is_unheard = crate::core::process::close_own_console();
    let lang = launch.lang.unwrap_or_else(Lang::of_system);
    let ended = run(launch);
    if is_unheard && let Err(error) = &ended {
        let dialog = rfd::MessageDialog::new().set_level(rfd::MessageLevel::Error).set_title("Trainscope");
        dialog.set_description(lang.error(error)).show();
    }
    ended
}

fn run(launch: Launch) -> Result<()> {
    let create: eframe::AppCreator<'_> =
        Box::new(|creation| Ok(Box::new(Window::new(&creation.egui_ctx, launch, Environment::of_this_machine()))));
    match guard(|| eframe::run_native("Trainscope", native_options(), create)) {
        Ok(ended) => ended.map_err(|error| {
            // winit puts the place in its own source before the cause.
            let detail = error.to_string().rsplit(": ").next().unwrap_or_default().to_owned();
            Cause::NoDisplay { detail }.into()
        }),
        Err(detail) if detail.contains(".so") => Err(Cause::NoDisplay { detail }.into()),
        Err(detail) => Err(Cause::Internal { detail }.into()),
    }
}

impl Window {
    pub fn new(ctx: &Context, launch: Launch, environment: Environment) -> Self {
        cpu::keep_no_large_blocks();
        theme::install(ctx);
        let repainter = ctx.clone();
        let mut state = State::new(launch, environment, Arc::new(move || repainter.request_repaint()));
        state.playground.measure = Some(pages::measure_tokens);
        if let Some(zoom) = state.settings.zoom.filter(|zoom| ZOOM_RANGE.contains(zoom)) {
            ctx.set_zoom_factor(zoom);
        }
        follow_theme(ctx, &state);
        Self { state, pages: pages::Pages::default(), dialogs: dialogs::Dialogs::default(), title: String::new() }
    }

    /// Whether any background work is unfinished.
    pub fn is_busy(&self) -> bool {
        !self.state.jobs.running().is_empty()
    }

    /// Whether a run is on show, or there is nothing to wait for.
    pub fn has_content(&self) -> bool {
        self.state.runs.selected().is_some() || !self.is_busy()
    }

    pub fn run_count(&self) -> usize {
        self.state.runs.all.len()
    }

    /// Whether a checkpoint's verdict is there, with its weights read.
    pub fn has_judged(&self, run: &std::path::Path, checkpoint: &std::path::Path) -> bool {
        let checked = self.state.checks.of(run).and_then(|report| report.of(checkpoint));
        checked.is_some_and(|checked| checked.is_scanned && !checked.commands.is_empty())
    }

    pub fn player(&self) -> &Player {
        &self.state.player
    }

    pub fn command_player(&mut self, command: PlayerCommand) {
        self.state.apply(command.into());
        self.state.update();
    }

    pub fn title(&self) -> &str {
        &self.title
    }

    fn update_title(&mut self, ctx: &Context) {
        let cx = Cx { state: &self.state, lang: self.state.lang, commands: &RefCell::default() };
        let mut title = match pages::subject(cx) {
            Some(subject) => format!("{subject} — Trainscope"),
            None => "Trainscope".to_owned(),
        };
        if self.state.alerts.unseen > 0 {
            title = format!("({}) {title}", self.state.alerts.unseen);
        }
        if title != self.title {
            ctx.send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
    }

    fn draw(&mut self, ui: &mut Ui) -> Vec<Command> {
        let commands = RefCell::default();
        let cx = Cx { state: &self.state, lang: self.state.lang, commands: &commands };
        shortcuts::handle(ui, cx, &mut self.dialogs.help);
        chrome::status_bar(ui, cx, &mut self.dialogs.help);
        chrome::navigation(ui, cx, &mut self.dialogs.help);
        self.pages.side_panel(ui, cx);
        let margin = Margin { left: 16, right: 16, top: 12, bottom: 8 };
        CentralPanel::default().frame(Frame::new().fill(ui.visuals().panel_fill).inner_margin(margin)).show(ui, |ui| {
            let banners = ui.push_id("banners", |ui| {
                chrome::notice(ui, cx);
                hosts::outages(ui, cx);
                alerts::banner(ui, cx)
            });
            if banners.inner {
                self.dialogs.help = shortcuts::Help::Alerts;
            }
            ui.push_id(cx.state.page.name(), |ui| self.pages.show(ui, cx));
        });
        self.dialogs.show(ui, cx);
        // A webhook's address that is pasted beside its field must not be shown as a path that was not found.
        // Nor must a password.
        if self.dialogs.help != shortcuts::Help::Alerts && cx.state.hosts.prompt.is_none() {
            take_dropped_and_pasted(ui, cx);
        }
        chrome::drop_hint(ui, cx);

        if cx.state.alerts.unseen > 0 && is_attended(ui) {
            cx.send(AlertsCommand::MarkSeen);
        }
        if ui.cumulative_pass_nr() > 1 && ui.zoom_factor() != cx.state.settings.zoom.unwrap_or(1.0) {
            cx.send(Command::SetZoom(ui.zoom_factor()));
        }
        commands.into_inner()
    }
}

impl eframe::App for Window {
    /// This also runs while the window is minimised.
    fn logic(&mut self, ctx: &Context, _: &mut eframe::Frame) {
        self.state.update();
        self.update_title(ctx);
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        let commands = self.draw(ui);
        if !commands.is_empty() {
            self.state.apply(Command::Several(commands));
            self.state.update();
            follow_theme(ui, &self.state);
            ui.request_repaint();
        }
    }
}

/// Whether the user has just come to the window, or acts in it. Focus alone says nothing of someone who has walked away.
fn is_attended(ui: &Ui) -> bool {
    use egui::Event::{Key, MouseWheel, PointerButton, WindowFocused};
    let is_act = |event: &egui::Event| {
        matches!(event, WindowFocused(true) | PointerButton { .. } | Key { .. } | MouseWheel { .. })
    };
    ui.input(|input| input.events.iter().any(is_act))
}

fn follow_theme(ctx: &Context, state: &State) {
    ctx.set_theme(match state.settings.theme {
        Some(Theme::Dark) => ThemePreference::Dark,
        Some(Theme::Light) => ThemePreference::Light,
        None => ThemePreference::System,
    });
}

fn take_dropped_and_pasted(ui: &Ui, cx: Cx<'_>) {
    let typing = ui.text_edit_focused();
    ui.input(|input| {
        for file in &input.raw.dropped_files {
            cx.send(Command::Open(file.path().to_owned()));
        }
        if typing {
            return;
        }
        for event in &input.events {
            if let egui::Event::Paste(text) = event
                && text.trim().lines().count() == 1
            {
                cx.send(Command::Open(files::typed_path(text)));
            }
        }
    });
}
