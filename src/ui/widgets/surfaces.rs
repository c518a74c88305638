//! Cards, tiles, badges, banners and the empty, loading and failed states.

use egui::{Align, Color32, Frame, Label, Layout, Margin, Response, ScrollArea, Sense, Sides, Ui, vec2};

use super::{
    Measure, caption, clipped, code, copy_button, copy_button_named, heavy, longest_word_width, text_width, toned,
};
use crate::app::Command;
use crate::core::error::{Cause, Error, Result};
use crate::ui::theme::{
    BODY, CAPTION, CARD_CORNER, CONTROL_CORNER, HEADLINE, MONOSPACE_ADVANCE, ROW, TITLE, Tokens, Tone,
};
use crate::ui::{Cx, icons};
use crate::words::say;
use crate::words::shell::CommandLine;

pub fn card<R>(ui: &mut Ui, body: impl FnOnce(&mut Ui) -> R) -> R {
    let tokens = Tokens::of(ui);
    let frame = Frame::new().fill(tokens.card).stroke(tokens.line()).corner_radius(CARD_CORNER).inner_margin(12);
    let filled = |ui: &mut Ui| {
        ui.take_available_width();
        body(ui)
    };
    frame.show(ui, |ui| ui.with_layout(Layout::top_down(Align::Min), filled).inner).inner
}

pub fn titled_card<R>(ui: &mut Ui, title: &str, body: impl FnOnce(&mut Ui) -> R) -> R {
    card(ui, |ui| {
        clipped(ui, heavy(ui, title, BODY));
        ui.push_id(title, body).inner
    })
}

/// A title with controls at the right, laid out from the right. They go beneath it where they would cut it short.
pub fn section_header(ui: &mut Ui, title: &str, actions: impl FnOnce(&mut Ui)) {
    header(ui, title, BODY, actions);
}

pub fn page_header(ui: &mut Ui, title: &str, actions: impl FnOnce(&mut Ui)) {
    header(ui, title, TITLE + 3.0, actions);
}

fn header(ui: &mut Ui, title: &str, size: f32, actions: impl FnOnce(&mut Ui)) {
    /// A longer title may lose its end.
    const ENOUGH: f32 = 200.0;
    /// Of heavy type against regular type.
    const WIDER: f32 = 1.06;
    let controls = Measure::load(ui, ui.next_auto_id().with("controls"));
    let wanted = (text_width(ui, title) * WIDER * size / BODY).min(ENOUGH);
    let is_crowded = controls.last > 0.0 && wanted + ui.spacing().item_spacing.x + controls.last > ui.available_width();
    if is_crowded {
        clipped(ui, heavy(ui, title, size));
    }
    one_line_header(ui, if is_crowded { "" } else { title }, size, |ui| {
        actions(ui);
        controls.store(ui, ui.min_rect().width());
    });
}

/// For a place whose height is fixed. The title gives way.
pub fn one_line_header(ui: &mut Ui, title: &str, size: f32, actions: impl FnOnce(&mut Ui)) {
    Sides::new().height(ROW).shrink_left().truncate().show(ui, |ui| clipped(ui, heavy(ui, title, size)), actions);
}

/// The scrolling body of a page.
pub fn scrolled(ui: &mut Ui, id: impl std::hash::Hash + std::fmt::Debug, body: impl FnOnce(&mut Ui)) {
    // The bar goes into the page's margin, clear of the cards.
    const BAR: i8 = 12;
    let room = ui.available_rect_before_wrap();
    let area = ScrollArea::vertical()
        .id_salt(id)
        .auto_shrink(false)
        .min_scrolled_height(0.0)
        .content_margin(Margin { right: BAR, ..Margin::ZERO });
    area.show(&mut ui.new_child(egui::UiBuilder::new().max_rect(room.with_max_x(room.right() + f32::from(BAR)))), body);
    ui.advance_cursor_after_rect(room);
}

/// Lays `count` items into as many columns of at least `narrowest` as fit, up to `most`, row by row.
pub fn grid(ui: &mut Ui, count: usize, narrowest: f32, most: usize, mut item: impl FnMut(&mut Ui, usize)) {
    let fitting = ((ui.available_width() / narrowest) as usize).clamp(1, most.max(1));
    for first in (0..count).step_by(fitting) {
        ui.columns(fitting, |columns| {
            for (column, index) in columns.iter_mut().zip(first..count) {
                column.with_layout(Layout::top_down(Align::Min), |ui| ui.push_id(index, |ui| item(ui, index)));
            }
        });
    }
}

/// One headline figure with its label.
#[derive(Default)]
pub struct Tile {
    pub label: String,
    pub value: String,
    pub note: String,
    pub tone: Option<Tone>,
}

impl Tile {
    pub fn new(label: String, value: impl Into<String>) -> Self {
        Self { label, value: value.into(), ..Self::default() }
    }

    pub fn note(self, note: impl Into<String>) -> Self {
        Self { note: note.into(), ..self }
    }
}

pub fn stat_tiles(ui: &mut Ui, tiles: &[Tile]) {
    const NARROWEST: f32 = 140.0;
    /// A card's margins, and the gap to the next.
    const AROUND_TEXT: f32 = 34.0;
    // Rows of equal length look calmer than a full row and a remainder.
    let rows = tiles.len().div_ceil(((ui.available_width() / NARROWEST) as usize).max(1)).max(1);
    let columns = tiles.len().div_ceil(rows);
    let room = ui.available_width() / columns.max(1) as f32 - AROUND_TEXT;
    let lines_of = |text: &str| {
        let galley =
            ui.painter().layout(text.to_owned(), egui::FontId::proportional(CAPTION), Color32::PLACEHOLDER, room);
        if text.is_empty() { 0 } else { galley.rows.len() }
    };
    let label_lines = tiles.iter().map(|tile| lines_of(&tile.label)).max().unwrap_or(0);
    let note_lines = tiles.iter().map(|tile| lines_of(&tile.note)).max().unwrap_or(0);
    grid(ui, tiles.len(), NARROWEST, columns, |ui, index| stat_tile(ui, &tiles[index], label_lines, note_lines));
}

/// All tiles get as many lines as the longest label and note need, so that they are level.
fn stat_tile(ui: &mut Ui, tile: &Tile, label_lines: usize, note_lines: usize) {
    card(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        tile_caption(ui, &tile.label, label_lines);
        let width = ui
            .painter()
            .layout_no_wrap(tile.value.clone(), egui::FontId::proportional(HEADLINE), Color32::PLACEHOLDER)
            .size()
            .x;
        let size = (HEADLINE * ui.available_width() / (width * 1.08)).clamp(BODY, HEADLINE).floor();
        tile_line(ui, 32.0, heavy(ui, &tile.value, size).color(Tokens::of(ui).tone(tile.tone.unwrap_or(Tone::Strong))));
        tile_caption(ui, &tile.note, note_lines);
    });
}

fn tile_caption(ui: &mut Ui, text: &str, lines: usize) {
    if lines == 1 {
        tile_line(ui, 18.0, toned(ui, text, Tone::Weak).size(CAPTION));
    } else if lines > 1 {
        ui.scope(|ui| {
            ui.set_min_height(16.0 * lines as f32);
            caption(ui, text);
        });
    }
}

fn tile_line(ui: &mut Ui, height: f32, text: egui::RichText) {
    let size = vec2(ui.available_width(), height);
    ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), |ui| {
        ui.set_min_size(size);
        clipped(ui, text)
    });
}

pub fn icon_of(tone: Tone) -> &'static str {
    match tone {
        Tone::Good => icons::CHECK_CIRCLE,
        Tone::Warning => icons::WARNING,
        Tone::Error => icons::X_CIRCLE,
        Tone::Weak => icons::QUESTION,
        Tone::Strong | Tone::Normal | Tone::Info => icons::INFO,
    }
}

pub fn badge(ui: &mut Ui, text: &str, tone: Tone) -> Response {
    let tokens = Tokens::of(ui);
    let colour = Tokens::of(ui).tone(tone);
    let galley = ui.painter().layout_no_wrap(text.to_owned(), egui::FontId::proportional(CAPTION), colour);
    let (rect, response) = ui.allocate_exact_size(vec2(galley.size().x + 12.0, 20.0), Sense::hover());
    ui.painter().rect_filled(rect, CONTROL_CORNER, tokens.tint(colour, 0.14));
    ui.painter().galley(rect.center() - galley.size() / 2.0, galley, colour);
    response.widget_info(|| egui::WidgetInfo::labeled(egui::accesskit::Role::Label, true, text));
    response
}

pub fn dot(ui: &mut Ui, colour: Color32) {
    let rect = ui.allocate_space(vec2(8.0, 8.0)).1;
    ui.painter().circle_filled(rect.center(), 4.0, colour);
}

pub fn banner(ui: &mut Ui, tone: Tone, text: &str) {
    banner_with(ui, tone, text, |_| {});
}

/// A banner with buttons at the right, laid out from the right.
pub fn banner_with(ui: &mut Ui, tone: Tone, text: &str, actions: impl FnOnce(&mut Ui)) {
    let fill = Tokens::of(ui).tint(Tokens::of(ui).tone(tone), 0.1);
    Frame::new().fill(fill).corner_radius(CARD_CORNER).inner_margin(Margin::symmetric(12, 6)).show(ui, |ui| {
        ui.with_layout(Layout::right_to_left(Align::Min), |ui| {
            actions(ui);
            ui.with_layout(Layout::top_down(Align::Min), |ui| {
                ui.add_space(5.0);
                with_icon(ui, tone, |ui| {
                    ui.add(Label::new(text).wrap());
                });
                ui.add_space(-3.0);
            });
        });
    });
}

/// The tone's icon, with `body` hanging beside it.
pub fn with_icon(ui: &mut Ui, tone: Tone, body: impl FnOnce(&mut Ui)) {
    ui.scope(|ui| {
        ui.spacing_mut().interact_size.y = 0.0;
        ui.horizontal_top(|ui| {
            ui.add(Label::new(toned(ui, icon_of(tone), tone).size(14.0)).selectable(false));
            ui.vertical(|ui| {
                ui.spacing_mut().item_spacing.y = 3.0;
                body(ui);
            });
        });
    });
}

/// An icon, one sentence and the next action.
pub fn empty_state(ui: &mut Ui, icon: &str, title: &str, detail: &str, actions: impl FnOnce(&mut Ui)) {
    ui.vertical_centered(|ui| {
        ui.add_space((ui.available_height() * 0.2).clamp(16.0, 140.0));
        ui.set_max_width(ui.available_width().min(480.0));
        ui.add(Label::new(toned(ui, icon, Tone::Weak).size(36.0)).selectable(false));
        ui.label(heavy(ui, title, TITLE));
        if !detail.is_empty() {
            ui.label(toned(ui, detail, Tone::Weak));
        }
        ui.add_space(4.0);
        actions(ui);
    });
}

pub fn loading(ui: &mut Ui, cx: Cx<'_>) {
    ui.label(toned(ui, format!("{}  {}", icons::CIRCLE_NOTCH, cx.say("loading")), Tone::Weak));
}

pub fn failed(ui: &mut Ui, cx: Cx<'_>, error: &Error) {
    let tone = if error.cause == Cause::Cancelled { Tone::Info } else { Tone::Error };
    banner_with(ui, tone, &cx.lang.error(error), |ui| {
        if ui.button(cx.say("try_again")).clicked() {
            cx.send(Command::Retry);
        }
    });
}

/// The value if it is there; otherwise draws the loading or failed state.
pub fn ready<'a, T>(ui: &mut Ui, cx: Cx<'_>, outcome: Option<&'a Result<T>>) -> Option<&'a T> {
    match outcome {
        Some(Ok(value)) => return Some(value),
        Some(Err(error)) => failed(ui, cx, error),
        None => loading(ui, cx),
    }
    None
}

/// Labels at the left, and values in monospace that wrap and can be copied.
pub fn key_values(ui: &mut Ui, cx: Cx<'_>, rows: &[(String, String)]) {
    /// A list of thousands of episodes would bury the page; the copy button has it whole.
    const LONGEST_SHOWN: usize = 2000;
    const COPY_BUTTON: f32 = 22.0;
    let label_width = (ui.available_width() * 0.45).min(210.0);
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 6.0;
        ui.spacing_mut().interact_size.y = 0.0;
        for (label, value) in rows {
            let cut = &value[..value.floor_char_boundary(LONGEST_SHOWN)];
            let shown = [cut, if cut.len() < value.len() { "…" } else { "" }].concat();
            let label_ui = |ui: &mut Ui| ui.add(Label::new(toned(ui, label, Tone::Weak)).wrap());
            let whole = ui.available_width() - COPY_BUTTON;
            let beside = whole - label_width - ui.spacing().item_spacing.x;
            // A word that fits only beneath its label goes there.
            let row = if (beside..whole).contains(&longest_word_width(&shown)) {
                ui.vertical(|ui| {
                    ui.spacing_mut().item_spacing.y = 2.0;
                    label_ui(ui);
                    code(ui, &shown, Tone::Strong);
                })
            } else {
                ui.horizontal_top(|ui| {
                    ui.allocate_ui_with_layout(vec2(label_width, 0.0), Layout::top_down(Align::Min), |ui| {
                        ui.set_width(label_width);
                        label_ui(ui);
                    });
                    ui.vertical(|ui| {
                        ui.set_width(beside.max(20.0));
                        code(ui, &shown, Tone::Strong);
                    });
                })
            };
            let line = row.response.rect.with_max_x(ui.max_rect().right());
            if ui.rect_contains_pointer(line.expand(3.0)) {
                let corner = egui::Rect::from_center_size(line.right_top() + vec2(-8.0, 8.0), vec2(ROW, ROW));
                copy_button(&mut ui.new_child(egui::UiBuilder::new().max_rect(corner).id_salt(label)), cx, || {
                    value.clone()
                });
            }
        }
    });
}

/// A shell command to copy, under a line that says what it does, and with the machine that runs it.
pub fn command_box(ui: &mut Ui, cx: Cx<'_>, purpose: &str, command: &CommandLine) {
    caption(ui, purpose);
    let tokens = Tokens::of(ui);
    Frame::new().fill(tokens.canvas).stroke(tokens.line()).corner_radius(CONTROL_CORNER).inner_margin(6).show(
        ui,
        |ui| {
            ui.with_layout(Layout::right_to_left(Align::Min), |ui| {
                let name = say!(cx, "labelled", label = cx.say("copy"), text = purpose);
                ui.push_id(purpose, |ui| copy_button_named(ui, &name, || command.to_string()));
                ui.with_layout(Layout::top_down(Align::Min), |ui| {
                    ui.add_space(5.0);
                    if let Some(place) = command.place(cx.lang) {
                        clipped(ui, heavy(ui, place, CAPTION));
                    }
                    let columns = (ui.available_width() / MONOSPACE_ADVANCE) as usize;
                    // Line by line, so that one long path does not make the others break within words.
                    ui.spacing_mut().item_spacing.y = 0.0;
                    for line in command.continued(columns).lines() {
                        code(ui, line, Tone::Normal);
                    }
                });
            });
        },
    );
}
