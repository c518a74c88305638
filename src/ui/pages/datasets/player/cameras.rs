//! The cameras' pictures, side by side.

use std::sync::Arc;

use egui::accesskit::Role;
use egui::{
    Align2, Color32, ColorImage, FontId, Rect, Sense, TextureHandle, TextureOptions, Ui, WidgetInfo, pos2, vec2,
};

use crate::app::player::{Player, PlayerCommand};
use crate::app::{Command, Question, Wanted};
use crate::core::error::Error;
use crate::core::video::{Feed, Picture, Sight, is_fault_of_program};
use crate::ui::theme::{CAPTION, CONTROL_CORNER, Tokens, Tone};
use crate::ui::{Cx, icons, widgets};
use crate::workspace::recordings::{Camera, Recording};

const GAP: f32 = 6.0;

pub fn show(ui: &mut Ui, cx: Cx<'_>, player: &Player, recording: &Recording, most_height: f32) {
    let sights: Vec<Sight> = player.feeds.iter().map(Feed::sight).collect();
    let top = ui.cursor().top();
    let mut shown = Vec::new();
    let mut lack = None;
    for (camera, sight) in recording.cameras.iter().zip(&sights) {
        match sight {
            Sight::Failed(error) if is_fault_of_program(error) => lack = Some(error),
            _ => shown.push((camera, sight)),
        }
    }
    if let Some(error) = lack {
        ask_for_ffmpeg(ui, cx, player, error);
    }
    if shown.is_empty() {
        return;
    }
    let most_height = (most_height - (ui.cursor().top() - top)).max(40.0);
    let shapes: Vec<f32> = shown.iter().map(|(camera, sight)| shape(camera, sight)).collect();
    let width = ui.available_width();
    let (per_row, height) = arrange(&shapes, width, most_height);
    let rows = shapes.len().div_ceil(per_row) as f32;
    let whole = ui.allocate_space(vec2(width, rows * (height + GAP) - GAP)).1;
    for (row, row_shapes) in shapes.chunks(per_row).enumerate() {
        let row_width = row_shapes.iter().map(|shape| shape * height + GAP).sum::<f32>() - GAP;
        let mut corner = pos2(whole.center().x - row_width / 2.0, whole.top() + row as f32 * (height + GAP));
        for (column, shape) in row_shapes.iter().enumerate() {
            let place = row * per_row + column;
            let (camera, sight) = shown[place];
            pane(ui, cx, Rect::from_min_size(corner, vec2(shape * height, height)), place, camera, sight);
            corner.x += shape * height + GAP;
        }
    }
}

/// The width over the height.
fn shape(camera: &Camera, sight: &Sight) -> f32 {
    match (sight, camera.size) {
        (Sight::Exact(picture) | Sight::Awaited(Some(picture)), _) => picture.width as f32 / picture.height as f32,
        (_, Some((width @ 1.., height @ 1..))) => width as f32 / height as f32,
        _ => 4.0 / 3.0,
    }
}

/// How many go in a row so that the pictures are largest, and their height then.
fn arrange(shapes: &[f32], width: f32, most_height: f32) -> (usize, f32) {
    let mut best = (shapes.len(), 1.0);
    for per_row in (1..=shapes.len()).rev() {
        let mut height = (most_height + GAP) / shapes.len().div_ceil(per_row) as f32 - GAP;
        for row in shapes.chunks(per_row) {
            height = height.min((width - GAP * (row.len() - 1) as f32) / row.iter().sum::<f32>());
        }
        if height > best.1 {
            best = (per_row, height);
        }
    }
    best
}

fn pane(ui: &Ui, cx: Cx<'_>, rect: Rect, place: usize, camera: &Camera, sight: &Sight) {
    let tokens = Tokens::of(ui);
    let painter = ui.painter().with_clip_rect(rect);
    let response = ui.interact(rect, ui.make_persistent_id(("camera", place)), Sense::hover());
    let mut label = camera.name.trim_start_matches("observation.").trim_start_matches("images.").to_owned();
    let mut description = camera.name.clone();
    painter.rect_filled(rect, 0, tokens.control);
    if let Sight::Exact(picture) | Sight::Awaited(Some(picture)) = sight {
        let whole = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
        painter.image(texture(ui, place, picture).id(), rect, whole, Color32::WHITE);
    }
    match sight {
        Sight::Exact(_) => {}
        Sight::Awaited(_) => label = format!("{label}  {}", icons::CIRCLE_NOTCH),
        Sight::Failed(error) => {
            description = cx.lang.error(error);
            let text = format!("{}  {description}", icons::WARNING);
            let galley = painter.layout(text, FontId::proportional(CAPTION), tokens.warning, rect.width() - 24.0);
            let top = (rect.center().y - galley.size().y / 2.0).max(rect.top() + 28.0);
            painter.galley(pos2(rect.center().x - galley.size().x / 2.0, top), galley, tokens.warning);
        }
    }
    // It lies on a picture, so it has the same colours in both themes.
    let dark = Tokens::dark();
    let galley = painter.layout_no_wrap(label, FontId::proportional(CAPTION), dark.strong);
    let plate = Align2::LEFT_BOTTOM.anchor_size(rect.left_bottom() + vec2(4.0, -4.0), galley.size() + vec2(10.0, 4.0));
    painter.rect_filled(plate, CONTROL_CORNER, dark.canvas.gamma_multiply(0.7));
    painter.galley(plate.min + vec2(5.0, 2.0), galley, dark.strong);
    response.widget_info(|| WidgetInfo::labeled(Role::Image, true, &description));
    if matches!(sight, Sight::Failed(_)) {
        response.on_hover_text(description);
    }
}

/// Each pane has one texture, which is written only when its picture is another.
fn texture(ui: &Ui, place: usize, picture: &Arc<Picture>) -> TextureHandle {
    let id = egui::Id::unique(("camera texture", place));
    let image = || ColorImage::from_rgb([picture.width, picture.height], &picture.pixels);
    let texture = match ui.data(|data| data.get_temp::<(Arc<Picture>, TextureHandle)>(id)) {
        Some((known, texture)) if Arc::ptr_eq(&known, picture) => return texture,
        Some((_, mut texture)) => {
            texture.set(image(), TextureOptions::LINEAR);
            texture
        }
        None => ui.ctx().load_texture("camera", image(), TextureOptions::LINEAR),
    };
    ui.data_mut(|data| {
        data.insert_temp(id, (picture.clone(), texture.clone()));
    });
    texture
}

fn ask_for_ffmpeg(ui: &mut Ui, cx: Cx<'_>, player: &Player, error: &Error) {
    widgets::banner_with(ui, Tone::Info, &cx.lang.error(error), |ui| {
        if ui.button(cx.say("try_again")).clicked() {
            cx.send(Command::Retry);
        }
        if ui.button(cx.say("player_choose_ffmpeg")).clicked() {
            let then = |program| Command::Player(PlayerCommand::ChooseFfmpeg(program));
            let near = player.open.as_ref().and_then(|playable| playable.path().parent()).map(Into::into);
            cx.send(Command::Ask(Question { near, ..Question::new("player_choose_ffmpeg_title", Wanted::File, then) }));
        }
    });
}
