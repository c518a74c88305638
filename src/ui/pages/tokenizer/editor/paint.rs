//! Draws the rows in view, the selection, the caret and the scroll bar.

use std::ops::Range;

use egui::output::IMEOutput;
use egui::text_selection::visuals::paint_cursor_end;
use egui::{IMEPurpose, Rangef, Rect, Response, Ui, pos2, vec2};

use super::field::Field;
use super::scroll;
use super::typeset::{self, Line, ROW_HEIGHT};
use crate::ui::theme::Tokens;

/// How wide a selected line break is drawn.
const LINE_BREAK: f32 = 6.0;

pub fn paint(ui: &Ui, response: &Response, field: &Field, hint: &str) {
    let (tokens, area) = (Tokens::of(ui), field.area);
    let painter = ui.painter_at(area.expand2(vec2(LINE_BREAK, 0.0)));
    for row in field.scroll.rows_in_view() {
        let line = field.line(ui, row);
        let band = Rangef::new(field.top_of(row), field.top_of(row + 1));
        if response.has_focus()
            && let Some(selected) = stretch(&line, area.left(), field.selection())
        {
            painter.rect_filled(Rect::from_x_y_ranges(selected, band), 0, ui.visuals().selection.bg_fill);
        }
        if let Some(composed) = field.composing.clone().and_then(|range| stretch(&line, area.left(), range)) {
            painter.hline(composed, band.max - 1.0, (1.0, tokens.normal));
        }
        let (galley, colour) = if field.text.is_empty() {
            (typeset::lay_out(ui, hint, area.width()), tokens.weak)
        } else {
            (line.galley, tokens.normal)
        };
        painter.galley(pos2(area.left(), band.center() - galley.size().y / 2.0), galley, colour);
    }
    if response.has_focus() {
        let row = field.caret_row();
        let top = pos2(area.left() + field.line(ui, row).x_of(field.caret.at), field.top_of(row));
        let caret_at = |top| Rect::from_min_size(top, vec2(0.0, ROW_HEIGHT));
        if field.scroll.rows_in_view().contains(&row) {
            paint_cursor_end(&painter, ui.visuals(), caret_at(top));
        }
        // This turns the input method on, and tells it where its candidates belong.
        let ime = IMEOutput {
            purpose: IMEPurpose::Normal,
            rect: area,
            cursor_rect: caret_at(area.clamp(top)),
            should_interrupt_composition: false,
        };
        ui.output_mut(|output| output.ime = Some(ime));
    }
    let track = scroll::track(response.rect);
    if let Some(handle) = field.scroll.handle(track) {
        let is_active = field.scroll.grip.is_some() || response.hover_pos().is_some_and(|at| at.x > area.right());
        let colour = if is_active { tokens.weak } else { tokens.pressed };
        ui.painter().rect_filled(Rect::from_x_y_ranges(track.x_range().shrink(2.0), handle), 3, colour);
    }
}

/// The part of a line that `bytes` cover, if any.
fn stretch(line: &Line<'_>, left: f32, bytes: Range<usize>) -> Option<Rangef> {
    let line_break = if line.has_line_break && bytes.contains(&line.end()) { LINE_BREAK } else { 0.0 };
    let covered = Rangef::new(left + line.x_of(bytes.start), left + line.x_of(bytes.end) + line_break);
    (covered.span() > 0.0).then_some(covered)
}
