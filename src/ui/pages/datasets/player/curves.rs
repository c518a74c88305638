//! A lane for each joint, with its state, its action and whatever is laid over them.

use egui::accesskit::Role;
use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, ScrollArea, Sense, Stroke, Ui, WidgetInfo, pos2, vec2};

use super::transport::Axis;
use crate::app::player::Player;
use crate::core::video::Signal;
use crate::ui::theme::{BODY, CAPTION, CONTROL_CORNER, Tokens};
use crate::ui::{Cx, widgets};
use crate::words::numbers;
use crate::workspace::recordings::Recording;

const GAP: f32 = 4.0;
const LOWEST_LANE: f32 = 50.0;
const HIGHEST_LANE: f32 = 160.0;
const NARROWEST_LANE: f32 = 230.0;
/// The strip of a lane that has the joint's name and values.
const HEADING: f32 = 18.0;
/// What the heading grows by where the values go beneath the name.
const SECOND_LINE: f32 = 14.0;
/// Each value has a place of its own, so that none moves while the digits of another change.
const VALUE_WIDTH: f32 = 62.0;

/// A kind of line, which has its colour in every lane.
struct Key {
    name: String,
    colour: Color32,
}

struct Line<'a> {
    key: &'a Key,
    values: &'a [f32],
}

pub fn show(ui: &mut Ui, cx: Cx<'_>, player: &Player, recording: &Recording) {
    let signals = &recording.signals;
    if signals.is_empty() {
        return;
    }
    let mut names = vec![cx.say("player_state"), cx.say("player_action")];
    for overlay in &player.overlays {
        if !names[2..].contains(&overlay.name) {
            names.push(overlay.name.clone());
        }
    }
    let tokens = Tokens::of(ui);
    let keys: Vec<Key> =
        names.into_iter().enumerate().map(|(place, name)| Key { name, colour: tokens.series(place) }).collect();
    ui.scope(|ui| {
        ui.spacing_mut().interact_size.y = 16.0;
        widgets::legend(ui, keys.iter().map(|key| (key.name.clone(), key.colour)));
    });

    let room = ui.available_size();
    let fitting_rows = (((room.y + GAP) / (LOWEST_LANE + GAP)) as usize).max(1);
    let columns = signals.len().div_ceil(fitting_rows).min((room.x / NARROWEST_LANE) as usize).max(1);
    let rows = signals.len().div_ceil(columns);
    let longest_name = signals.iter().map(|signal| widgets::text_width(ui, &signal.joint)).fold(0.0, f32::max);
    let wanted = longest_name * CAPTION / BODY + keys.len() as f32 * VALUE_WIDTH + 12.0;
    let second_line = if wanted > (room.x + GAP) / columns as f32 - GAP { SECOND_LINE } else { 0.0 };
    let height = ((room.y + GAP) / rows as f32 - GAP).floor().clamp(LOWEST_LANE + second_line, HIGHEST_LANE);
    ScrollArea::vertical().id_salt("joints").auto_shrink(false).min_scrolled_height(0.0).show(ui, |ui| {
        let whole = ui.allocate_space(vec2(ui.available_width(), rows as f32 * (height + GAP) - GAP)).1;
        let width = (whole.width() + GAP) / columns as f32 - GAP;
        for (place, signal) in signals.iter().enumerate() {
            let offset = vec2((place / rows) as f32 * (width + GAP), (place % rows) as f32 * (height + GAP));
            let rect = Rect::from_min_size(whole.min + offset, vec2(width, height));
            if !ui.is_rect_visible(rect) {
                continue;
            }
            let lines = lines_of(signal, player, &keys);
            let axis = Axis { span: rect.x_range().shrink(6.0), length: recording.length };
            lane(ui, rect, axis, HEADING + second_line, &lines, player.frame);
            heading(ui, rect, second_line, &signal.joint, &lines, player.frame);
            let response = ui.interact(rect, ui.make_persistent_id(("joint", place)), Sense::CLICK | Sense::DRAG);
            let values = || describe(&signal.joint, &lines, player.frame);
            response.widget_info(|| WidgetInfo::labeled(Role::Label, true, values()));
            axis.scrub(cx, player, &response);
        }
    });
}

fn lines_of<'a>(signal: &'a Signal, player: &'a Player, keys: &'a [Key]) -> Vec<Line<'a>> {
    let mut lines = vec![Line { key: &keys[0], values: &signal.state }, Line { key: &keys[1], values: &signal.action }];
    for overlay in player.overlays.iter().filter(|overlay| overlay.joint == signal.joint) {
        if let Some(key) = keys[2..].iter().find(|key| key.name == overlay.name && !signal.action.is_empty()) {
            lines.push(Line { key, values: &overlay.points });
        }
    }
    lines.retain(|line| !line.values.is_empty());
    lines
}

fn value_at(line: &Line<'_>, frame: usize) -> String {
    /// More would touch the next value.
    const MOST_LETTERS: usize = 8;
    let Some(value) = line.values.get(frame).copied().map(f64::from) else { return String::new() };
    let text = numbers::significant(value, 4);
    if text.len() > MOST_LETTERS { numbers::significant(value, 3) } else { text }
}

fn describe(joint: &str, lines: &[Line<'_>], frame: usize) -> String {
    let mut parts = vec![joint.to_owned()];
    parts.extend(lines.iter().map(|line| format!("{} {}", line.key.name, value_at(line, frame))));
    parts.join(" · ")
}

fn lane(ui: &Ui, rect: Rect, axis: Axis, heading_height: f32, lines: &[Line<'_>], frame: usize) {
    let tokens = Tokens::of(ui);
    let painter = ui.painter().with_clip_rect(rect);
    painter.rect(rect, CONTROL_CORNER, tokens.card, tokens.line(), egui::StrokeKind::Inside);
    let (top, bottom) = (rect.top() + heading_height + 2.0, rect.bottom() - 5.0);
    let (mut low, mut high) = (f64::INFINITY, f64::NEG_INFINITY);
    for value in lines.iter().flat_map(|line| line.values).filter(|value| value.is_finite()) {
        low = low.min(f64::from(*value));
        high = high.max(f64::from(*value));
    }
    let y_of = |value: f32| {
        let share = if high > low { (f64::from(value) - low) / (high - low) } else { 0.5 };
        bottom + (top - bottom) * share as f32
    };
    let x = axis.x_of(frame);
    painter.vline(x, top - 2.0..=rect.bottom() - 1.0, Stroke::new(1.0, tokens.weak));
    for line in lines {
        draw_line(&painter, axis, line, y_of);
        if let Some(value) = line.values.get(frame).filter(|value| value.is_finite()) {
            painter.circle_filled(pos2(x, y_of(*value)), 2.5, line.key.colour);
        }
    }
}

fn heading(ui: &Ui, rect: Rect, second_line: f32, joint: &str, lines: &[Line<'_>], frame: usize) {
    let painter = ui.painter().with_clip_rect(rect);
    let y = rect.top() + HEADING / 2.0 + 1.0;
    let name_at = pos2(rect.left() + 6.0, y);
    painter.text(name_at, Align2::LEFT_CENTER, joint, FontId::proportional(CAPTION), Tokens::of(ui).normal);
    let fitting = lines.len().min(((rect.width() - 6.0) / VALUE_WIDTH) as usize);
    for (place, line) in lines[..fitting].iter().rev().enumerate() {
        let at = pos2(rect.right() - 6.0 - place as f32 * VALUE_WIDTH, y + second_line);
        painter.text(at, Align2::RIGHT_CENTER, value_at(line, frame), FontId::monospace(11.0), line.key.colour);
    }
}

/// Frames that share a column of pixels give their lowest and highest value, so that no jump is lost.
/// A value that is not finite leaves a gap.
fn draw_line(painter: &Painter, axis: Axis, line: &Line<'_>, y_of: impl Fn(f32) -> f32) {
    let stroke = Stroke::new(1.3, line.key.colour);
    let values = &line.values[..line.values.len().min(axis.length)];
    let per_column = ((axis.length as f32 / axis.span.span().max(1.0)) as usize).max(1);
    let mut points = Vec::<Pos2>::new();
    for (column, group) in values.chunks(per_column).enumerate() {
        let x = axis.x_of(column * per_column);
        let finite = || group.iter().copied().filter(|value| value.is_finite());
        if let (Some(low), Some(high)) = (finite().reduce(f32::min), finite().reduce(f32::max)) {
            let is_rising = group[0] <= group[group.len() - 1];
            let (first, second) = if is_rising { (low, high) } else { (high, low) };
            points.push(pos2(x, y_of(first)));
            if second != first {
                points.push(pos2(x + 0.5, y_of(second)));
            }
        }
        if finite().count() < group.len() && !points.is_empty() {
            painter.line(std::mem::take(&mut points), stroke);
        }
    }
    painter.line(points, stroke);
}
