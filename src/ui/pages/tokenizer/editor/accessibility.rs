//! The field for screen readers. They are given the rows in view, which follow the caret.

use std::sync::Arc;

use egui::accesskit::{Action, ActionData};
use egui::emath::TSTransform;
use egui::text::{CCursor, CCursorRange, LayoutJob};
use egui::text_selection::accesskit_text::update_accesskit_for_text_widget;
use egui::{Event, Galley, Response, Role, Ui, WidgetInfo, vec2};

use super::field::{Caret, Field};
use super::history::Kind;
use super::typeset::{Line, ROW_HEIGHT};

/// The rows in view as one galley, whose cursors count characters from the first of them.
struct InView<'a> {
    lines: Vec<Line<'a>>,
    galley: Galley,
}

impl<'a> InView<'a> {
    fn of(ui: &Ui, field: &'a Field) -> Self {
        let lines: Vec<_> = field.scroll.rows_in_view().map(|row| field.line(ui, row)).collect();
        let galleys: Vec<_> = lines.iter().map(|line| line.galley.clone()).collect();
        let mut galley = Galley::concat(Arc::new(LayoutJob::default()), &galleys, ui.pixels_per_point());
        for (index, (row, line)) in galley.rows.iter_mut().zip(&lines).enumerate() {
            row.pos.y = index as f32 * ROW_HEIGHT;
            row.ends_with_newline &= line.has_line_break;
        }
        Self { lines, galley }
    }

    /// A place out of view becomes the nearest one in view.
    fn cursor_of(&self, at: usize) -> CCursor {
        let mut index = 0;
        for (line, row) in self.lines.iter().zip(&self.galley.rows) {
            index += line.column_of(at) + usize::from(row.ends_with_newline && at > line.end());
        }
        CCursor::new(index)
    }

    fn byte_of(&self, cursor: CCursor) -> usize {
        let place = self.galley.layout_from_cursor(cursor);
        self.lines.get(place.row).map_or(0, |line| line.byte_of(place.column.0))
    }
}

pub fn handle(ui: &Ui, response: &Response, field: &mut Field) {
    let requests: Vec<_> = ui.input(|input| {
        input.events.iter().filter(|event| matches!(event, Event::AccessKitActionRequest(_))).cloned().collect()
    });
    for event in &requests {
        let Event::AccessKitActionRequest(request) = event else { continue };
        if request.target_node != response.id.accesskit_id() {
            continue;
        }
        match (request.action, &request.data) {
            (Action::SetValue, Some(ActionData::Value(text))) => {
                field.replace(ui, 0..field.text.len(), text, Kind::Single);
            }
            (Action::ReplaceSelectedText, Some(ActionData::Value(text))) => {
                field.replace(ui, field.selection(), text, Kind::Single);
            }
            _ => {
                let (in_view, mut asked) = (InView::of(ui, field), CCursorRange::default());
                if asked.on_event(ui.os(), event, &in_view.galley, response.id) {
                    let (anchor, at) = (in_view.byte_of(asked.secondary), in_view.byte_of(asked.primary));
                    field.select(anchor, Caret::at(at));
                }
            }
        }
    }
}

pub fn describe(ui: &Ui, response: &Response, field: &Field, name: &str) {
    response.widget_info(|| WidgetInfo::labeled(Role::MultilineTextInput, ui.is_enabled(), name));
    let is_heard = ui.accesskit_node_builder(response.id, |node| {
        node.add_action(Action::SetValue);
        node.add_action(Action::ReplaceSelectedText);
    });
    if is_heard.is_none() {
        return;
    }
    let in_view = InView::of(ui, field);
    if let (Some(first), Some(last)) = (in_view.lines.first(), in_view.lines.last()) {
        ui.accesskit_node_builder(response.id, |node| node.set_value(&field.text[first.start..last.end()]));
    }
    let selection = CCursorRange::two(in_view.cursor_of(field.anchor), in_view.cursor_of(field.caret.at));
    let corner = vec2(field.area.left(), field.top_of(field.scroll.rows_in_view().start));
    let place = TSTransform::from_translation(corner);
    update_accesskit_for_text_widget(ui, response.id, Some(selection), place, &in_view.galley);
}
