//! The videos that a run recorded in simulation.

use egui::Ui;

use crate::app::player::PlayerCommand;
use crate::ui::pages::datasets::player::show_player;
use crate::ui::{Cx, icons, widgets};
use crate::words::say;
use crate::workspace::recordings::{EvaluationVideo, Playable};

const PLAYER_HEIGHT: f32 = 380.0;

pub fn show(ui: &mut Ui, cx: Cx<'_>) {
    let player = &cx.state.evaluations.player;
    let Some(videos) = cx.state.evaluations.videos.value() else { return };
    let Some(newest) = videos.first() else { return };
    let open = videos.iter().find(|video| matches!(&player.open, Some(Playable::Video(path)) if *path == video.path));
    let name = |video: &EvaluationVideo| say!(cx, "player_video", step = video.step, name = &video.name);
    widgets::card(ui, |ui| {
        widgets::section_header(ui, &cx.say("player_videos"), |ui| {
            if open.is_some() {
                if widgets::icon_button(ui, icons::X, &cx.say("player_close")).clicked() {
                    cx.send(PlayerCommand::Close);
                }
            } else if widgets::button(ui, icons::PLAY, &cx.say("player_watch")).clicked() {
                cx.send(PlayerCommand::OpenVideo(newest.path.clone()));
            }
            let options = videos.iter().map(|video| (&video.path, name(video)));
            if let Some(path) =
                widgets::picker(ui, &cx.say("player_pick_video"), &name(open.unwrap_or(newest)), options)
            {
                cx.send(PlayerCommand::OpenVideo(path.clone()));
            }
        });
        let is_new = widgets::is_new(ui, "open video", open.map(|video| &video.path));
        if open.is_some() {
            show_player(ui, cx, player, PLAYER_HEIGHT);
            // In a low window the timeline would lie beyond the page's end.
            if is_new {
                ui.scroll_to_cursor(None);
            }
        }
    });
}
