//! The Curves tab: a grid of charts over the selected or ticked runs.

mod canvas;
mod chart;
mod seeds;
mod traces;

use std::collections::BTreeSet;
use std::path::PathBuf;

use chart::Chart;
use egui::Ui;
use traces::{Axis, Trace};

use crate::app::log::LogCommand;
use crate::app::runs::Entry;
use crate::app::{Command, Question, Wanted};
use crate::core::metrics;
use crate::core::run::Run;
use crate::ui::theme::Tone;
use crate::ui::widgets::{self, Scale};
use crate::ui::{Cx, icons};
use crate::words::{commands, say};

/// How many banners of one kind stand above the charts.
const MOST_NOTES: usize = 3;

/// The user's choices that all charts share.
#[derive(Clone, Copy)]
pub struct Look {
    axis: Axis,
    scale: Scale,
    smoothing: f64,
    averages_seeds: bool,
    fits_outliers: bool,
}

/// What the charts of one grid have in common.
#[derive(Default)]
pub struct Shared {
    /// Unset, all of the data.
    view: Option<[f64; 2]>,
    cursor: Option<f64>,
    next_cursor: Option<f64>,
    /// Waits until it cannot become a double click.
    click: Option<Click>,
}

struct Click {
    time: f64,
    run: PathBuf,
    step: u64,
}

pub struct Curves {
    filter: String,
    look: Look,
    enlarged: Option<String>,
    shared: Shared,
    /// The runs and axis that the view belongs to.
    viewed: u64,
}

impl Default for Curves {
    fn default() -> Self {
        let look = Look {
            axis: Axis::Step,
            scale: Scale::Linear,
            smoothing: 0.4,
            averages_seeds: false,
            fits_outliers: false,
        };
        Self { filter: String::new(), look, enlarged: None, shared: Shared::default(), viewed: 0 }
    }
}

impl Curves {
    pub fn show(&mut self, ui: &mut Ui, cx: Cx<'_>, selected: &Entry) {
        let mut traces = traces::of(ui, cx, &cx.state.runs.compared(), self.look.axis);
        if !traces.iter().any(|trace| trace.has_axis(self.look.axis)) {
            self.look.axis = Axis::Step;
            traces = traces::of(ui, cx, &cx.state.runs.compared(), Axis::Step);
        }
        self.begin_frame(ui, cx, &traces);
        let mut names: Vec<_> = traces.iter().flat_map(Trace::names).collect::<BTreeSet<_>>().into_iter().collect();
        names.sort_by_key(|name| {
            (name.starts_with("system/"), !name.starts_with("system/memory"), metrics::order(name))
        });
        let has_charts = !names.is_empty();
        if has_charts {
            self.toolbar(ui, cx, &traces);
        }
        names.retain(|name| {
            widgets::matches_filter(name, &self.filter)
                && self.enlarged.as_deref().is_none_or(|enlarged| enlarged == *name)
        });
        self.enlarged.take_if(|_| names.is_empty() || widgets::escaped(ui));
        let (height, most) =
            if self.enlarged.is_some() { ((ui.available_height() - 100.0).max(160.0), 1) } else { (170.0, 3) };
        widgets::scrolled(ui, "curves", |ui| {
            notes(ui, cx, &selected.run);
            if has_charts && names.is_empty() {
                widgets::caption(ui, cx.say("curves_no_match"));
            }
            widgets::grid(ui, names.len(), 290.0, most, |ui, index| {
                if (Chart {
                    name: names[index],
                    traces: &traces,
                    look: self.look,
                    height,
                    is_enlarged: Some(most == 1),
                })
                .show(ui, cx, &mut self.shared)
                {
                    self.enlarged = self.enlarged.is_none().then(|| names[index].to_owned());
                }
            });
            sources(ui, cx, &selected.run);
        });
    }

    /// The loss alone, for the Overview.
    pub fn loss(&mut self, ui: &mut Ui, cx: Cx<'_>, entry: &Entry) {
        let traces = traces::of(ui, cx, &[entry], Axis::Step);
        self.begin_frame(ui, cx, &traces);
        match cx.state.curves.of(&entry.run.path).and_then(|metrics| metrics.loss()) {
            Some((name, _)) => {
                let height = (ui.clip_rect().height() * 0.35).clamp(150.0, 400.0);
                let chart = Chart { name, traces: &traces, look: self.look, height, is_enlarged: None };
                chart.show(ui, cx, &mut self.shared);
            }
            None => {
                notes(ui, cx, &entry.run);
                if cx.state.curves.of(&entry.run.path).is_some_and(|metrics| !metrics.series.is_empty()) {
                    widgets::caption(ui, cx.say("curves_no_loss"));
                }
            }
        }
    }

    /// A row of the charts that follow the loss, for the Overview in a large window.
    pub fn next_after_loss(&mut self, ui: &mut Ui, cx: Cx<'_>, entry: &Entry, count: usize) {
        let Some(logged) = cx.state.curves.of(&entry.run.path) else { return };
        let loss = logged.loss().map(|(name, _)| name);
        let mut names: Vec<_> = logged.series.keys().filter(|name| Some(*name) != loss).collect();
        names.sort_by_key(|name| metrics::order(name));
        let traces = traces::of(ui, cx, &[entry], Axis::Step);
        widgets::grid(ui, names.len().min(count), 200.0, count, |ui, index| {
            let chart =
                Chart { name: names[index], traces: &traces, look: self.look, height: 160.0, is_enlarged: None };
            chart.show(ui, cx, &mut self.shared);
        });
    }

    fn begin_frame(&mut self, ui: &Ui, cx: Cx<'_>, traces: &[Trace<'_>]) {
        let now = ui.input(|input| input.time);
        let delay = ui.options(|all| all.input_options.max_double_click_delay);
        if let Some(Click { run, step, .. }) = self.shared.click.take_if(|click| now - click.time > delay) {
            cx.send(LogCommand::FindStep { run, step });
        } else if self.shared.click.is_some() {
            ui.request_repaint();
        }
        let viewed = crate::app::tasks::fingerprint(
            traces.iter().map(|trace| (&trace.run.path, trace.axis as u8)).collect::<Vec<_>>(),
        );
        self.shared.view.take_if(|_| self.viewed != viewed);
        if self.shared.cursor != self.shared.next_cursor {
            ui.request_repaint();
        }
        self.viewed = viewed;
        self.shared.cursor = self.shared.next_cursor.take();
    }

    fn toolbar(&mut self, ui: &mut Ui, cx: Cx<'_>, traces: &[Trace<'_>]) {
        ui.horizontal_wrapped(|ui| {
            widgets::text_field(ui, &mut self.filter, &cx.say("curves_filter"), 100.0);
            let mut axes =
                vec![(Axis::Step, "column_step"), (Axis::Epoch, "curves_epoch"), (Axis::Time, "curves_time")];
            axes.retain(|(axis, _)| traces.iter().any(|trace| trace.has_axis(*axis)));
            if axes.len() > 1 {
                widgets::segmented(ui, &mut self.look.axis, axes.into_iter().map(|(axis, key)| (axis, cx.say(key))));
            }
            let mut is_log = self.look.scale == Scale::Log;
            ui.checkbox(&mut is_log, cx.say("log_scale"));
            self.look.scale = if is_log { Scale::Log } else { Scale::Linear };
            ui.checkbox(&mut self.look.fits_outliers, cx.say("chart_whole_range"))
                .on_hover_text(cx.say("chart_whole_range_hint"));
            const SLIDER: f32 = 56.0;
            // A slider does not wrap by itself, and its label goes with it.
            let wanted = widgets::text_width(ui, &cx.say("curves_smoothing")) + ui.spacing().item_spacing.x + SLIDER;
            if wanted > ui.available_size_before_wrap().x {
                ui.end_row();
            }
            widgets::field_label(ui, &cx.say("curves_smoothing"));
            ui.spacing_mut().slider_width = SLIDER;
            ui.add(egui::Slider::new(&mut self.look.smoothing, 0.0..=0.99).show_value(false))
                .accessible_name(cx.say("curves_smoothing"));
            if traces.iter().enumerate().any(|(index, trace)| trace.seed_group != index) {
                ui.checkbox(&mut self.look.averages_seeds, cx.say("curves_seeds"));
            }
            if self.shared.view.is_some()
                && widgets::icon_button(ui, icons::ARROW_COUNTER_CLOCKWISE, &cx.say("curves_reset")).clicked()
            {
                self.shared.view = None;
            }
        });
        if traces.len() > 1 {
            widgets::legend(ui, traces.iter().map(|trace| (cx.run_name(trace.run), trace.colour)));
        }
    }
}

fn attach_button(ui: &mut Ui, cx: Cx<'_>, run: &Run) {
    if widgets::button(ui, icons::PAPERCLIP, &cx.say("curves_attach")).clicked() {
        let path = run.path.clone();
        let attach = move |log| Command::AttachLog { run: path.clone(), log: Some(log) };
        cx.send(Command::Ask(Question::new("curves_attach", Wanted::File, attach).near(&run.path)));
    }
}

/// What is wrong with the sources, or that there are none.
fn notes(ui: &mut Ui, cx: Cx<'_>, run: &Run) {
    if let Some(error) = cx.state.curves.error(&run.path) {
        return widgets::failed(ui, cx, error);
    }
    let Some(metrics) = cx.state.curves.of(&run.path) else { return widgets::loading(ui, cx) };
    for fault in metrics.faults.iter().take(MOST_NOTES) {
        widgets::banner(ui, Tone::Warning, &cx.lang.error(fault));
    }
    if metrics.faults.len() > MOST_NOTES {
        widgets::caption(ui, say!(cx, "curves_more_faults", count = metrics.faults.len() - MOST_NOTES));
    }
    for cause in metrics.why_empty.iter().take(MOST_NOTES) {
        widgets::banner(ui, Tone::Info, &cx.lang.error(cause));
    }
    if metrics.series.values().any(|series| series.is_estimated) {
        widgets::banner(ui, Tone::Info, &cx.say("curves_estimated"));
    }
    if metrics.series.is_empty() {
        how_to_log(ui, cx, run, if metrics.sources.is_empty() { "curves_no_source" } else { "curves_no_metrics" });
    }
}

/// `title` is the key of what is missing.
pub fn how_to_log(ui: &mut Ui, cx: Cx<'_>, run: &Run, title: &str) {
    widgets::card(ui, |ui| {
        widgets::section_header(ui, &cx.say(title), |ui| attach_button(ui, cx, run));
        let (advice, command) = commands::keeping_log(cx.lang, run);
        widgets::command_box(ui, cx, &advice, &command);
    });
}

fn sources(ui: &mut Ui, cx: Cx<'_>, run: &Run) {
    let Some(metrics) = cx.state.curves.of(&run.path).filter(|metrics| !metrics.sources.is_empty()) else { return };
    widgets::card(ui, |ui| {
        widgets::section_header(ui, &say!(cx, "curves_sources", name = &run.name), |ui| {
            attach_button(ui, cx, run);
            if cx.state.settings.run_logs.contains_key(&*run.path.to_string_lossy())
                && ui.button(cx.say("curves_detach")).clicked()
            {
                cx.send(Command::AttachLog { run: run.path.clone(), log: None });
            }
        });
        let rows: Vec<_> = metrics
            .sources
            .iter()
            .take(20)
            .map(|source| (cx.say(&format!("source_{}", source.kind.code())), source.path.display().to_string()))
            .collect();
        widgets::key_values(ui, cx, &rows);
        let key = if ui.os().is_mac() { "Cmd" } else { "Ctrl" };
        widgets::caption(ui, say!(cx, "curves_help", key = key.to_owned()));
    });
}
