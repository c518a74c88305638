//! All open runs at a glance: what needs attention, then what is running, then the rest.

mod row;

use std::cmp::Ordering;
use std::path::PathBuf;

use egui::Ui;

use super::finder::Finder;
use crate::app::Command;
use crate::app::runs::Entry;
use crate::app::standing::{Section, Standing};
use crate::core::{files, location};
use crate::ui::theme::{BODY, Tone};
use crate::ui::widgets::{self, toned};
use crate::ui::{Cx, icons};
use crate::words::{hosts, numbers, say};
use crate::workspace::RunId;

const SECTIONS: [Section; 3] = [Section::NeedsAttention, Section::Running, Section::Rest];

#[derive(Clone, Copy, Default, PartialEq)]
enum Order {
    #[default]
    LastHeard,
    Name,
    State,
    Progress,
    Loss,
}

impl Order {
    const ALL: [Self; 5] = [Self::LastHeard, Self::Name, Self::State, Self::Progress, Self::Loss];

    fn key(self) -> &'static str {
        match self {
            Self::LastHeard => "home_order_last_heard",
            Self::Name => "home_order_name",
            Self::State => "home_order_state",
            Self::Progress => "home_order_progress",
            Self::Loss => "home_order_loss",
        }
    }

    /// A run that lacks the figure comes last.
    fn compare(self, one: &ListedRun<'_>, other: &ListedRun<'_>) -> Ordering {
        let figure = |listed: &ListedRun<'_>| {
            let status = listed.standing.status?;
            match self {
                Self::LastHeard => Some(-status.last_heard?.duration_since(std::time::UNIX_EPOCH).ok()?.as_secs_f64()),
                Self::Name => None,
                Self::State => Some(f64::from(status.activity? as u8)),
                Self::Progress => Some(-status.share()?),
                Self::Loss => status.loss.filter(|loss| loss.is_finite()),
            }
        };
        let by_figure = figure(one).unwrap_or(f64::INFINITY).total_cmp(&figure(other).unwrap_or(f64::INFINITY));
        by_figure.then_with(|| one.entry.run.name.cmp(&other.entry.run.name))
    }
}

/// A run in the view.
struct ListedRun<'a> {
    entry: &'a Entry,
    standing: Standing<'a>,
}

#[derive(Default)]
pub struct Home {
    finder: Finder,
    only: Option<Section>,
    order: Order,
    /// Running runs are heard from in turn, and a row must not move away under the pointer.
    places: Vec<PathBuf>,
}

impl Home {
    pub fn show(&mut self, ui: &mut Ui, cx: Cx<'_>) {
        let mut listed = Vec::new();
        for entry in self.finder.found(cx) {
            listed.push(ListedRun { entry, standing: cx.state.standing(&entry.run) });
        }
        listed.sort_by(|one, other| self.order.compare(one, other));
        self.keep_running_runs_in_place(&mut listed);

        widgets::page_header(ui, &cx.say("home_title"), |ui| {
            let shown = listed.iter().filter(|one| self.only.is_none_or(|only| only == one.standing.section()));
            super::report_button(ui, cx, || shown.map(|one| RunId::of(&one.entry.run)).collect());
        });
        self.controls(ui, cx, &listed);
        recent_folders(ui, cx);
        widgets::scrolled(ui, "home", |ui| {
            let mut is_empty = true;
            for section in SECTIONS.into_iter().filter(|section| self.only.is_none_or(|only| only == *section)) {
                let own: Vec<_> = listed.iter().filter(|one| one.standing.section() == section).collect();
                if !own.is_empty() {
                    section_ui(ui, cx, section, &own);
                    is_empty = false;
                }
            }
            if is_empty {
                widgets::empty_state(
                    ui,
                    icons::QUESTION,
                    &cx.say("filter_no_match"),
                    &cx.say("home_search_help"),
                    |_| {},
                );
            }
        });
    }

    fn keep_running_runs_in_place(&mut self, listed: &mut [ListedRun<'_>]) {
        if self.order != Order::LastHeard {
            return;
        }
        let is_running = |one: &ListedRun<'_>| one.standing.section() == Section::Running;
        for one in listed.iter().filter(|one| is_running(one)) {
            if !self.places.contains(&one.entry.run.path) {
                self.places.push(one.entry.run.path.clone());
            }
        }
        listed.sort_by_key(|one| self.places.iter().position(|path| is_running(one) && *path == one.entry.run.path));
    }

    fn controls(&mut self, ui: &mut Ui, cx: Cx<'_>, listed: &[ListedRun<'_>]) {
        ui.horizontal_wrapped(|ui| {
            let mut choices = vec![(None, counted(cx, "home_all", listed.len()))];
            for section in SECTIONS {
                let count = listed.iter().filter(|one| one.standing.section() == section).count();
                choices.push((Some(section), counted(cx, title_key(section), count)));
            }
            widgets::segmented(ui, &mut self.only, choices);
            let orders = Order::ALL.map(|order| (order, cx.say(order.key())));
            if let Some(order) = widgets::picker(ui, &cx.say("home_order"), &cx.say(self.order.key()), orders) {
                self.order = order;
            }
        });
        widgets::text_field(ui, &mut self.finder.typed, &cx.say("home_search"), f32::INFINITY)
            .on_hover_text(cx.say("home_search_help"));
    }
}

fn counted(cx: Cx<'_>, key: &str, count: usize) -> String {
    format!("{}  {}", cx.say(key), numbers::count(count as u64))
}

fn title_key(section: Section) -> &'static str {
    match section {
        Section::NeedsAttention => "home_attention",
        Section::Running => "home_running",
        Section::Rest => "home_rest",
    }
}

fn section_ui(ui: &mut Ui, cx: Cx<'_>, section: Section, listed: &[&ListedRun<'_>]) {
    ui.add_space(4.0);
    ui.label(widgets::heavy(ui, cx.say(title_key(section)), BODY));
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 4.0;
        for one in listed {
            ui.push_id(&one.entry.run.path, |ui| row::show(ui, cx, one.entry, &one.standing));
        }
    });
}

fn recent_folders(ui: &mut Ui, cx: Cx<'_>) {
    let is_open = |path: &PathBuf| cx.state.runs.folders.iter().any(|folder| path.starts_with(&folder.root));
    let closed: Vec<_> = cx.state.settings.recent.iter().filter(|path| !is_open(path)).collect();
    if closed.is_empty() {
        return;
    }
    ui.horizontal_wrapped(|ui| {
        ui.label(toned(ui, cx.say("welcome_recent"), Tone::Weak));
        for path in closed {
            let name = hosts::with_host(&files::name(location::on_its_host(path)), path);
            let button = widgets::button(ui, icons::CLOCK_COUNTER_CLOCKWISE, &name);
            if button.on_hover_text(say!(cx, "home_open_recent", path = path.display().to_string())).clicked() {
                cx.send(Command::Open(path.clone()));
            }
        }
    });
}
