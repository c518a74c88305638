//! The player: the cameras side by side above the joints' curves, under one cursor.

mod cameras;
mod curves;
mod transport;

use egui::{Ui, vec2};

use crate::app::player::Player;
use crate::ui::theme::Tone;
use crate::ui::{Cx, widgets};

/// Below this the pictures and the curves are of no use, and a page that scrolls gives no height at all.
const LEAST_HEIGHT: f32 = 260.0;
/// Of the height, where there are curves too.
const CAMERAS_SHARE: f32 = 0.52;

/// The player of episodes, in all the space that is left.
pub fn show(ui: &mut Ui, cx: Cx<'_>) {
    let height = ui.available_height().max(LEAST_HEIGHT).min(ui.content_rect().height());
    show_player(ui, cx, &cx.state.player, height);
}

/// It takes `height` whatever it shows, so that the page stays still from one episode to the next.
pub fn show_player(ui: &mut Ui, cx: Cx<'_>, player: &Player, height: f32) {
    let rect = ui.allocate_space(vec2(ui.available_width(), height)).1;
    let builder = egui::UiBuilder::new().max_rect(rect).id_salt("player");
    let ui = &mut ui.new_child(builder.layout(egui::Layout::top_down(egui::Align::Min)));
    ui.spacing_mut().item_spacing.y = 4.0;
    if player.open.is_none() {
        ui.label(widgets::toned(ui, cx.say("player_empty"), Tone::Weak));
        return;
    }
    transport::controls(ui, cx, player);
    transport::take_keys(ui, cx, player);
    let Some(recording) = widgets::ready(ui, cx, player.recording.outcome()) else { return };
    let room = ui.available_height() - transport::TIMELINE_HEIGHT - 8.0;
    cameras::show(ui, cx, player, recording, if recording.signals.is_empty() { room } else { room * CAMERAS_SHARE });
    transport::timeline(ui, cx, player, recording);
    curves::show(ui, cx, player, recording);
    if let Some(wait) = player.time_to_next_frame() {
        ui.request_repaint_after(wait);
    }
}
