//! The player's buttons, keys and timeline.

use egui::{
    Align2, FocusDirection, FontId, Key, Modifiers, Rangef, Response, Sense, Sides, Stroke, Ui, WidgetInfo, pos2, vec2,
};

use crate::app::player::{Player, PlayerCommand, SPEEDS};
use crate::ui::theme::{BODY, CAPTION, ROW, Tokens, Tone};
use crate::ui::{Cx, icons, widgets};
use crate::words::{numbers, say};
use crate::workspace::recordings::Recording;

pub const TIMELINE_HEIGHT: f32 = 16.0;
/// In a narrower player the table beside it names the episode alone.
const WIDTH_FOR_TITLE: f32 = 540.0;
/// In a narrower one the buttons need their row, and a short counter stands beside the timeline.
const WIDTH_FOR_COUNTER: f32 = 430.0;

pub fn controls(ui: &mut Ui, cx: Cx<'_>, player: &Player) {
    let has_room_for_title = ui.available_width() >= WIDTH_FOR_TITLE;
    let has_room_for_counter = ui.available_width() >= WIDTH_FOR_COUNTER;
    let left = |ui: &mut Ui| {
        ui.scope(|ui| buttons(ui, cx, player));
        if !has_room_for_title {
            return;
        }
        if let Some((_, episode)) = player.episode() {
            widgets::clipped(ui, widgets::heavy(ui, say!(cx, "player_episode", episode = episode.to_string()), BODY));
        }
        if let Some(recording) = player.recording.value().filter(|recording| !recording.tasks.is_empty()) {
            widgets::clipped(ui, widgets::toned(ui, recording.tasks.join(" · "), Tone::Weak));
        }
    };
    Sides::new().height(ROW).shrink_left().truncate().show(ui, left, |ui| {
        let spelled = |speed: f64| format!("{speed}×");
        let speeds = SPEEDS.map(|speed| (speed, spelled(speed)));
        if let Some(speed) = widgets::picker(ui, &cx.say("player_speed"), &spelled(player.speed()), speeds) {
            cx.send(PlayerCommand::SetSpeed(speed));
        }
        if has_room_for_counter && let Some(recording) = player.recording.value() {
            let place = say!(
                cx,
                "player_place",
                frame = player.frame.to_string(),
                last = recording.length.saturating_sub(1).to_string(),
                seconds = numbers::fixed(player.frame as f64 / recording.fps, 2),
            );
            ui.label(widgets::toned(ui, place, Tone::Normal).monospace().size(CAPTION));
        }
    });
}

fn buttons(ui: &mut Ui, cx: Cx<'_>, player: &Player) {
    ui.spacing_mut().item_spacing.x = 0.0;
    let (play_icon, play) =
        if player.is_playing() { (icons::PAUSE, "player_pause") } else { (icons::PLAY, "player_play") };
    let all = [
        (icons::SKIP_BACK, "player_previous", PlayerCommand::Skip(-1), player.neighbour(-1).is_some()),
        (icons::CARET_LEFT, "player_step_back", PlayerCommand::Step(-1), true),
        (play_icon, play, PlayerCommand::PlayOrPause, true),
        (icons::CARET_RIGHT, "player_step", PlayerCommand::Step(1), true),
        (icons::SKIP_FORWARD, "player_next", PlayerCommand::Skip(1), player.neighbour(1).is_some()),
    ];
    for (icon, key, command, is_enabled) in all {
        if ui.add_enabled_ui(is_enabled, |ui| widgets::icon_button(ui, icon, &cx.say(key))).inner.clicked() {
            cx.send(command);
        }
    }
}

pub fn take_keys(ui: &Ui, cx: Cx<'_>, player: &Player) {
    if ui.text_edit_focused() || ui.any_popup_open() || ui.memory(|memory| memory.top_modal_layer().is_some()) {
        return;
    }
    let second = player.recording.value().map_or(1, |recording| (recording.fps.round() as isize).max(1));
    let speed = SPEEDS.iter().position(|speed| *speed == player.speed()).unwrap_or(0);
    // A key without Shift also matches with it, so those with Shift come first.
    let mut keys = vec![
        (Modifiers::SHIFT, Key::ArrowLeft, PlayerCommand::Step(-second)),
        (Modifiers::SHIFT, Key::ArrowRight, PlayerCommand::Step(second)),
        (Modifiers::NONE, Key::ArrowLeft, PlayerCommand::Step(-1)),
        (Modifiers::NONE, Key::ArrowRight, PlayerCommand::Step(1)),
        (Modifiers::NONE, Key::Home, PlayerCommand::Seek(0)),
        (Modifiers::NONE, Key::End, PlayerCommand::Seek(usize::MAX)),
        (Modifiers::NONE, Key::P, PlayerCommand::Skip(-1)),
        (Modifiers::NONE, Key::N, PlayerCommand::Skip(1)),
        (Modifiers::NONE, Key::OpenBracket, PlayerCommand::SetSpeed(SPEEDS[speed.saturating_sub(1)])),
        (Modifiers::NONE, Key::CloseBracket, PlayerCommand::SetSpeed(SPEEDS[(speed + 1).min(SPEEDS.len() - 1)])),
    ];
    // Space presses a control that was reached with Tab.
    if ui.memory(|memory| memory.focused_via().is_none_or(|via| via == FocusDirection::None)) {
        keys.push((Modifiers::NONE, Key::Space, PlayerCommand::PlayOrPause));
    }
    for (modifiers, key, command) in keys {
        let presses = ui.input_mut(|input| input.count_and_consume_key(modifiers, key)) as isize;
        if presses > 0 {
            cx.send(match command {
                PlayerCommand::Step(by) => PlayerCommand::Step(by.saturating_mul(presses)),
                other => other,
            });
            // An arrow would also move the focus.
            ui.memory_mut(|memory| memory.move_focus(FocusDirection::None));
        }
    }
}

pub fn timeline(ui: &mut Ui, cx: Cx<'_>, player: &Player, recording: &Recording) {
    const KNOB: f32 = 6.0;
    let mut rect = ui.allocate_space(vec2(ui.available_width(), TIMELINE_HEIGHT)).1;
    if rect.width() < WIDTH_FOR_COUNTER {
        let last = recording.length.saturating_sub(1).to_string();
        // Padded, so that the timeline keeps its length while it plays.
        let counter = format!("{:>digits$}/{last}", player.frame, digits = last.len());
        let font = FontId::monospace(CAPTION);
        let painted =
            ui.painter().text(rect.right_center(), Align2::RIGHT_CENTER, counter, font, Tokens::of(ui).normal);
        rect.max.x = painted.left() - KNOB;
    }
    let response = ui.interact(rect, ui.make_persistent_id("timeline"), Sense::click_and_drag());
    response.widget_info(|| WidgetInfo::slider(true, player.frame as f64, cx.say("player_timeline")));
    let tokens = Tokens::of(ui);
    let y = rect.center().y;
    let axis = Axis { span: rect.x_range().shrink(KNOB), length: recording.length };
    let x = axis.x_of(player.frame);
    ui.painter().hline(axis.span, y, Stroke::new(4.0, tokens.hovered));
    ui.painter().hline(axis.span.min..=x, y, Stroke::new(4.0, tokens.series(0)));
    ui.painter().circle_filled(pos2(x, y), KNOB, tokens.series(0));
    widgets::focus_ring(ui, &response);
    axis.scrub(cx, player, &response);
    response.on_hover_text(cx.say("player_keys"));
}

/// Frames laid out from left to right.
#[derive(Clone, Copy)]
pub struct Axis {
    pub span: Rangef,
    pub length: usize,
}

impl Axis {
    fn last(self) -> f32 {
        self.length.saturating_sub(1).max(1) as f32
    }

    pub fn x_of(self, frame: usize) -> f32 {
        self.span.min + self.span.span() * frame as f32 / self.last()
    }

    /// Takes the cursor to the pointer while that is down on `response`.
    pub fn scrub(self, cx: Cx<'_>, player: &Player, response: &Response) {
        let Some(pointer) = response.interact_pointer_pos() else { return };
        let share = ((pointer.x - self.span.min) / self.span.span()).clamp(0.0, 1.0);
        let frame = ((share * self.last()).round() as usize).min(self.length.saturating_sub(1));
        if frame != player.frame {
            cx.send(PlayerCommand::Seek(frame));
        }
    }
}
