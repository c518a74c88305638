//! What the mouse does to the field.

use egui::{CursorIcon, Event, PointerButton, Pos2, Response, Ui};

use super::boundaries::{line_around, word_around};
use super::field::{Caret, Field};
use super::history::Kind;
use super::scroll;
use super::typeset::ROW_HEIGHT;

/// Rows in a second, for each point that a selecting pointer is beyond the field.
const DRAG_SPEED: f32 = 1.5;

pub fn handle(ui: &Ui, response: &Response, field: &mut Field) {
    let track = scroll::track(response.rect);
    let has_bar = field.scroll.handle(track).is_some();
    if has_bar && (response.contains_pointer() || response.dragged()) {
        let turned = ui.input_mut(|input| std::mem::take(&mut input.smooth_scroll_delta.y));
        field.scroll.move_by(f64::from(-turned / ROW_HEIGHT));
    }
    let is_on_bar = |pointer: Pos2| has_bar && pointer.x > field.area.right();
    if response.hover_pos().is_some_and(|pointer| !is_on_bar(pointer)) {
        ui.set_cursor_icon(CursorIcon::Text);
    }
    let is_press = ui.input(|input| input.pointer.primary_pressed());
    match response.interact_pointer_pos() {
        Some(pointer) if field.scroll.grip.is_some() || (is_press && is_on_bar(pointer)) => {
            field.scroll.drag_handle(track, pointer.y);
        }
        Some(pointer) => select(ui, response, field, pointer),
        // A screen reader clicks without a pointer.
        None if response.clicked() => response.request_focus(),
        None => {}
    }
    if !ui.input(|input| input.pointer.primary_down()) {
        field.scroll.grip = None;
    }
    if response.contains_pointer() {
        paste_at_middle_click(ui, response, field);
    }
}

fn select(ui: &Ui, response: &Response, field: &mut Field, pointer: Pos2) {
    let (origin, shift) = ui.input(|input| (input.pointer.press_origin(), input.modifiers.shift));
    if ui.input(|input| input.pointer.primary_pressed()) {
        take_focus(ui, response);
        let caret = field.caret_under(ui, field.area.clamp(origin.unwrap_or(pointer)));
        field.select(if shift { field.anchor } else { caret.at }, caret);
    }
    if response.dragged_by(PointerButton::Primary) || response.drag_stopped_by(PointerButton::Primary) {
        let beyond = pointer.y - field.area.y_range().clamp(pointer.y);
        if beyond != 0.0 {
            let seconds = ui.input(|input| input.stable_dt.min(0.1));
            field.scroll.move_by(f64::from(beyond * DRAG_SPEED * seconds));
            ui.request_repaint();
        }
        // Just beyond the edge, so that the selection ends in view and still reaches the text's ends.
        let caret = field.caret_under(ui, field.area.expand(1.0).clamp(pointer));
        field.select(field.anchor, caret);
    } else if !shift && (response.double_clicked() || response.triple_clicked()) {
        let around = if response.triple_clicked() { line_around } else { word_around };
        let range = around(&field.text, field.caret.at);
        field.select(range.start, Caret::at(range.end));
    }
}

fn paste_at_middle_click(ui: &Ui, response: &Response, field: &mut Field) {
    let pasted = ui.input(|input| {
        input.events.iter().find_map(|event| match event {
            Event::MiddleClickPaste { pos, text } => Some((*pos, text.clone())),
            _ => None,
        })
    });
    if let Some((pointer, text)) = pasted {
        take_focus(ui, response);
        let at = field.caret_under(ui, field.area.clamp(pointer)).at;
        field.replace(ui, at..at, &text, Kind::Single);
    }
}

fn take_focus(ui: &Ui, response: &Response) {
    // Asking again would hand the arrow keys back to egui for a frame.
    if !response.has_focus() {
        response.request_focus();
    }
    ui.memory_mut(egui::Memory::interrupt_ime);
}
