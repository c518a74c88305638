//! The rows on show. Nobody has counted the file's lines, so the scroll bar stands for its bytes.

use std::sync::Arc;

use egui::text::{LayoutJob, TextFormat};
use egui::{FontId, Galley, Key, Modifiers, Rect, Sense, Ui, UiBuilder, pos2, vec2};
use regex::Regex;

use crate::app::log::LogCommand;
use crate::core::log_text::{Excerpt, Row};
use crate::core::metrics::printed::Pattern;
use crate::ui::Cx;
use crate::ui::theme::{CAPTION, CARD_CORNER, Tokens};
use crate::words::say;

const GAP: f32 = 2.0;
/// How far the wheel turns for one row.
const WHEEL_PER_ROW: f32 = 18.0;
/// Rows above one that was found.
const CONTEXT: usize = 2;
static ERROR: Pattern = Pattern::new(r"Traceback \(most|\b(ERROR|CRITICAL)\b|[a-z](Error|Exception|Interrupt)(:|$)");
static WARNING: Pattern = Pattern::new(r"\bWARNING\b|Warning:");

#[derive(Default)]
pub struct Rows {
    /// The offset of the row at the top.
    pub first_shown: u64,
    /// What the wheel has turned beyond whole rows.
    wheel: f32,
}

impl Rows {
    pub fn show(&mut self, ui: &mut Ui, cx: Cx<'_>, excerpt: &Excerpt, pattern: Option<&Regex>) {
        let log = &cx.state.log;
        let tokens = Tokens::of(ui);
        let rows = &excerpt.rows;
        let frame = ui.allocate_space(vec2(ui.available_width(), (ui.available_height() - 12.0).max(80.0))).1;
        ui.painter().rect_filled(frame, CARD_CORNER, tokens.card);
        let area = Rect::from_min_max(frame.min + vec2(10.0, 8.0), frame.max - vec2(20.0, 8.0));
        let lay_out = |row: &Row| galley(ui, cx, row, pattern, area.width());

        // The row at the top when the last one is at the bottom.
        let mut lowest = rows.len();
        let mut height = 0.0;
        while lowest > 0 {
            height += lay_out(&rows[lowest - 1]).size().y + GAP;
            if height > area.height() && lowest < rows.len() {
                break;
            }
            lowest -= 1;
        }
        let mut first = log.top.map_or(lowest, |top| rows.partition_point(|row| row.offset < top));
        if log.top.is_some() && log.top == log.found {
            first = first.saturating_sub(CONTEXT);
        }
        first = first.min(lowest);
        self.first_shown = rows.get(first).map_or(0, |row| row.offset);

        let mut placed = Vec::new();
        let mut y = area.top();
        for row in &rows[first..] {
            let galley = lay_out(row);
            if y + galley.size().y > area.bottom() && !placed.is_empty() {
                break;
            }
            let place = Rect::from_min_size(pos2(area.left(), y), vec2(area.width(), galley.size().y));
            y = place.bottom() + GAP;
            placed.push((row.offset, place, galley));
        }
        let page = placed.len().saturating_sub(1).max(1) as isize;
        for (offset, place, galley) in placed {
            if log.found == Some(offset) {
                ui.painter().rect_filled(place.expand2(vec2(4.0, 1.0)).intersect(frame), 2, tokens.selected());
            }
            let mut row_ui = ui.new_child(UiBuilder::new().id_salt(offset).max_rect(place));
            row_ui.shrink_clip_rect(frame);
            row_ui.add(egui::Label::new(galley).selectable(true));
        }

        let moved = self.rows_moved(ui, frame, page);
        if moved != 0 {
            cx.send(LogCommand::Scroll(top_after(excerpt, first as isize + moved, lowest)));
        }
        if pressed(ui, Key::Home) {
            cx.send(LogCommand::Scroll(Some(0)));
        } else if pressed(ui, Key::End) {
            cx.send(LogCommand::Scroll(None));
        }
        if lowest > 0 || excerpt.bytes != (0..excerpt.size) {
            scroll_bar(ui, cx, frame, excerpt.size);
        }
    }

    fn rows_moved(&mut self, ui: &Ui, frame: Rect, page: isize) -> isize {
        if ui.rect_contains_pointer(frame) {
            self.wheel -= ui.input(|input| input.smooth_scroll_delta().y) / WHEEL_PER_ROW;
        }
        let mut moved = self.wheel.trunc() as isize;
        self.wheel = self.wheel.fract();
        for (key, rows) in [(Key::PageUp, -page), (Key::PageDown, page)] {
            if pressed(ui, key) {
                moved += rows;
            }
        }
        moved
    }
}

fn pressed(ui: &Ui, key: Key) -> bool {
    !ui.text_edit_focused() && ui.input_mut(|input| input.consume_key(Modifiers::NONE, key))
}

/// Where the view begins once the row `wanted` is at the top, which may be one that has not been read.
fn top_after(excerpt: &Excerpt, wanted: isize, lowest: usize) -> Option<u64> {
    let Ok(wanted) = usize::try_from(wanted) else { return Some(excerpt.bytes.start) };
    if wanted < lowest {
        Some(excerpt.rows[wanted].offset)
    } else if excerpt.bytes.end == excerpt.size {
        None
    } else {
        Some(excerpt.rows.get(wanted).map_or(excerpt.bytes.end, |row| row.offset))
    }
}

fn scroll_bar(ui: &Ui, cx: Cx<'_>, frame: Rect, size: u64) {
    const HANDLE: f32 = 32.0;
    let track = frame.with_min_x(frame.right() - 14.0).shrink2(vec2(0.0, 6.0));
    let travel = track.y_range().shrink(HANDLE / 2.0);
    let response = ui.interact(track, ui.make_persistent_id("log scroll bar"), Sense::CLICK | Sense::DRAG);
    if let Some(pointer) = response.interact_pointer_pos() {
        let share = f64::from(egui::remap_clamp(pointer.y, travel, 0.0..=1.0));
        cx.send(LogCommand::Scroll((share < 1.0).then_some((share * size as f64) as u64)));
    }
    let share = cx.state.log.top.map_or(1.0, |top| (top as f64 / size as f64).min(1.0)) as f32;
    let handle = Rect::from_center_size(pos2(track.center().x, egui::lerp(travel, share)), vec2(6.0, HANDLE));
    let tokens = Tokens::of(ui);
    ui.painter().rect_filled(
        handle,
        3,
        if response.hovered() || response.dragged() { tokens.weak } else { tokens.pressed },
    );
}

fn galley(ui: &Ui, cx: Cx<'_>, row: &Row, pattern: Option<&Regex>, width: f32) -> Arc<Galley> {
    let tokens = Tokens::of(ui);
    let colour = if row.is_bar {
        tokens.weak
    } else if ERROR.is_match(&row.text) {
        tokens.error
    } else if WARNING.is_match(&row.text) {
        tokens.warning
    } else {
        tokens.normal
    };
    let plain = TextFormat::simple(FontId::monospace(CAPTION), colour);
    let marked = TextFormat { background: tokens.tint(tokens.warning, 0.4), color: tokens.strong, ..plain.clone() };
    let mut job = LayoutJob::default();
    let mut from = 0;
    for found in pattern.into_iter().flat_map(|pattern| pattern.find_iter(&row.text)) {
        job.append(&row.text[from..found.start()], 0.0, plain.clone());
        job.append(found.as_str(), 0.0, marked.clone());
        from = found.end();
    }
    job.append(&row.text[from..], 0.0, plain);
    if row.is_bar && row.folded > 0 {
        let note = say!(cx, "log_folded", count = row.folded);
        job.append(&note, 12.0, TextFormat::simple(FontId::proportional(CAPTION), tokens.weak));
    }
    job.wrap.max_width = width;
    // As in a terminal: a long path would otherwise leave the row before it nearly empty.
    job.wrap.break_anywhere = true;
    ui.painter().layout_job(job)
}
