//! The sortable table of episodes. A row plays its episode, a flag goes to its moment, and a tick leaves it out.

use egui::{Align, Label, Layout, Sense, Ui};
use egui_extras::{Column, TableBuilder, TableRow};

use crate::app::Command;
use crate::app::episodes::{EpisodesCommand, SortBy};
use crate::app::player::PlayerCommand;
use crate::core::episodes::Role;
use crate::core::flags::{Review, Reviewed};
use crate::ui::theme::{CAPTION, Tokens, Tone};
use crate::ui::widgets::{self, toned};
use crate::ui::{Cx, icons};
use crate::words::{episodes, numbers, say, text};

const ROW_HEIGHT: f32 = 26.0;
const CELL_MARGIN: i8 = 4;
const TICK_WIDTH: f32 = 26.0;
const LEAST_FOR_FLAGS: f32 = 134.0;
const LEAST_FOR_TASK: f32 = 80.0;
/// Kept free, because a scroll bar floats over what is beneath it.
const SCROLL_BAR: f32 = 8.0;

struct Heading {
    sorts_by: SortBy,
    title: String,
    width: f32,
}

pub fn playing(cx: Cx<'_>) -> Option<u64> {
    cx.state.player.episode().map(|(_, episode)| episode)
}

pub fn go_to(cx: Cx<'_>, episode: u64, frame: u64) {
    if let Some(dataset) = cx.state.datasets.episodes_root.clone() {
        cx.send(PlayerCommand::Open { dataset, episode, frame });
    }
}

/// The playing episode's reasons take `reasons_height` from the table a frame later, and must not cover its row.
pub fn show(ui: &mut Ui, cx: Cx<'_>, review: &Review, reasons_height: f32) {
    let rows = &cx.state.episode_table.rows;
    let episode_at = |row: usize| review.episodes.get(rows[row]);
    let headings = headings(cx, ui.available_width() - TICK_WIDTH - SCROLL_BAR);
    let playing = playing(cx);
    let is_newly_playing = widgets::is_new(ui, "playing", (playing, reasons_height as u32));
    let height = (ui.available_height() - ROW_HEIGHT).max(ROW_HEIGHT);
    ui.spacing_mut().item_spacing = egui::Vec2::ZERO;
    ui.style_mut().interaction.selectable_labels = false;

    let column = |width: f32| Column::exact(width - 2.0 * f32::from(CELL_MARGIN)).clip(true);
    let mut table = TableBuilder::new(ui)
        .id_salt(("episodes", headings.len()))
        .cell_margin(egui::Margin::symmetric(CELL_MARGIN, 0))
        .cell_layout(Layout::left_to_right(Align::Center))
        .sense(Sense::CLICK)
        .min_scrolled_height(0.0)
        .max_scroll_height(height)
        .auto_shrink([false, true])
        .animate_scrolling(false)
        .column(column(TICK_WIDTH));
    for heading in &headings {
        table = table.column(column(heading.width));
    }
    if is_newly_playing
        && let Some(row) = (0..rows.len()).find(|row| episode_at(*row).map(|episode| episode.index) == playing)
    {
        table = table.scroll_to_row(row, None);
    }
    let table = table.header(ROW_HEIGHT, |mut header| {
        header.col(|_| {});
        for heading in &headings {
            header.col(|ui| heading_ui(ui, cx, heading));
        }
    });
    table.body(|body| {
        body.rows(ROW_HEIGHT, rows.len(), |mut row| {
            if let Some(episode) = episode_at(row.index()) {
                row.set_selected(playing == Some(episode.index));
                row_ui(&mut row, cx, episode, &headings);
            }
        });
    });
}

fn headings(cx: Cx<'_>, room: f32) -> Vec<Heading> {
    let mut headings = vec![
        Heading { sorts_by: SortBy::Index, title: "#".to_owned(), width: 46.0 },
        Heading { sorts_by: SortBy::Length, title: cx.say("episodes_frames"), width: 68.0 },
    ];
    if cx.state.split_of_dataset().is_some() {
        headings.push(Heading { sorts_by: SortBy::Role, title: cx.say("table_episode_run"), width: 74.0 });
    }
    let rest = room - headings.iter().map(|heading| heading.width).sum::<f32>();
    let has_tasks = rest >= LEAST_FOR_FLAGS + LEAST_FOR_TASK;
    let for_flags = if has_tasks { (rest * 0.45).clamp(LEAST_FOR_FLAGS, 220.0) } else { rest.max(40.0) };
    headings.push(Heading { sorts_by: SortBy::Flags, title: cx.say("table_episode_flags"), width: for_flags });
    if has_tasks {
        headings.push(Heading { sorts_by: SortBy::Task, title: cx.say("episodes_task"), width: rest - for_flags });
    }
    headings
}

fn heading_ui(ui: &mut Ui, cx: Cx<'_>, heading: &Heading) {
    let table = &cx.state.episode_table;
    let mut title = heading.title.clone();
    if table.sort_by == heading.sorts_by {
        title = format!("{title} {}", if table.descends { icons::CARET_DOWN } else { icons::CARET_UP });
    }
    let label = Label::new(toned(ui, title, Tone::Weak).size(CAPTION)).truncate().sense(Sense::click());
    let response = ui.with_layout(layout(heading.sorts_by), |ui| ui.add(label)).inner;
    widgets::focus_ring(ui, &response);
    if response.clicked() {
        cx.send(Command::Episodes(EpisodesCommand::Sort(heading.sorts_by)));
    }
}

fn layout(column: SortBy) -> Layout {
    match column {
        SortBy::Index | SortBy::Length => Layout::right_to_left(Align::Center),
        SortBy::Role | SortBy::Flags | SortBy::Task => Layout::left_to_right(Align::Center),
    }
}

fn row_ui(row: &mut TableRow<'_, '_>, cx: Cx<'_>, episode: &Reviewed, headings: &[Heading]) {
    let is_left_out = cx.state.left_out().contains(&episode.index);
    row.col(|ui| tick_ui(ui, cx, episode.index, is_left_out));
    let tone = if is_left_out { Tone::Weak } else { Tone::Normal };
    for heading in headings {
        row.col(|ui| {
            ui.with_layout(layout(heading.sorts_by), |ui| cell_ui(ui, cx, episode, heading.sorts_by, tone));
        });
    }
    if row.response().clicked() {
        go_to(cx, episode.index, 0);
        cx.send(PlayerCommand::PlayOrPause);
    }
}

fn tick_ui(ui: &mut Ui, cx: Cx<'_>, episode: u64, mut is_left_out: bool) {
    let name = say!(cx, "left_out_tick", episode = episode.to_string());
    ui.spacing_mut().interact_size = egui::Vec2::splat(18.0);
    // The usual fill is nearly that of a selected row.
    let tokens = Tokens::of(ui);
    let looks = &mut ui.visuals_mut().widgets;
    for look in [&mut looks.inactive, &mut looks.hovered] {
        look.bg_fill = tokens.card;
        look.bg_stroke = egui::Stroke::new(1.0, tokens.weak);
    }
    let tick = ui.add(egui::Checkbox::without_text(&mut is_left_out)).accessible_name(&name).on_hover_text(&name);
    if tick.changed() {
        let change = if is_left_out { EpisodesCommand::LeaveOut } else { EpisodesCommand::TakeBack };
        cx.send(Command::Episodes(change(vec![episode])));
    }
}

fn cell_ui(ui: &mut Ui, cx: Cx<'_>, episode: &Reviewed, column: SortBy, tone: Tone) {
    let content = match column {
        SortBy::Index => toned(ui, episode.index.to_string(), tone).monospace(),
        SortBy::Length => toned(ui, numbers::count(episode.length), tone).monospace(),
        SortBy::Role => {
            let role = cx.state.split_of_dataset().map_or(Role::Unused, |(_, split)| split.role(episode.index));
            let tone = if role == Role::HeldOut { Tone::Info } else { Tone::Weak };
            toned(ui, episodes::role_name(cx.lang, role), tone).size(CAPTION)
        }
        SortBy::Flags if episode.flags.is_empty() => {
            toned(ui, episodes::unflagged(cx.lang, episode), Tone::Weak).size(CAPTION)
        }
        SortBy::Flags => return flags_ui(ui, cx, episode),
        SortBy::Task => toned(ui, text::printable(&cx.lang.list(&episode.tasks)), tone),
    };
    widgets::clipped(ui, content);
}

fn flags_ui(ui: &mut Ui, cx: Cx<'_>, episode: &Reviewed) {
    /// For a badge's padding, and the count of those that do not fit.
    const MARGIN: f32 = 30.0;
    ui.spacing_mut().item_spacing.x = 3.0;
    let flags = episodes::distinct_flags(episode);
    for (shown, flag) in flags.iter().enumerate() {
        let name = episodes::flag_name(cx.lang, &flag.reason);
        if shown > 0 && widgets::text_width(ui, &name) + MARGIN > ui.available_width() {
            ui.label(toned(ui, format!("+{}", flags.len() - shown), Tone::Warning).size(CAPTION));
            return;
        }
        let badge = widgets::badge(ui, &name, Tone::Warning).interact(Sense::CLICK);
        let badge = badge.on_hover_cursor(egui::CursorIcon::PointingHand);
        if badge.on_hover_text(episodes::flag_sentence(cx.lang, flag)).clicked() {
            go_to(cx, episode.index, flag.frame);
        }
    }
}
