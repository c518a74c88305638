//! What all charts share: the plot's style, log axes, and saving as PNG, SVG and CSV.

use egui::layers::ShapeIdx;
use egui::{FontId, Rect, Ui};
use egui_plot::{AxisHints, GridMark, Plot};

use super::{card, icon_button, one_line_header, shapes_svg};
use crate::app::{Command, Question};
use crate::ui::theme::{BODY, CAPTION, Tokens};
use crate::ui::{Cx, icons};
pub use crate::words::scale::Scale;
use crate::words::{numbers, text};

/// Labels along the x axis need more room than those stacked on the y axis.
const X_TICK_SPACING: f64 = 1.8;

/// All ticks have one weight, so that the grid is even and each has its label.
fn grid_marks(scale: Scale, (low, high): (f64, f64), least: f64) -> Vec<GridMark> {
    scale.ticks([low, high], least).into_iter().map(|value| GridMark { value, step_size: least * 4.0 }).collect()
}

pub fn plot<'a>(ui: &Ui, id: &str, [x, y]: [Scale; 2]) -> Plot<'a> {
    let tokens = Tokens::of(ui);
    let axis = |hints: AxisHints<'a>, scale: Scale| {
        let hints = hints
            .tick_label_color(tokens.weak)
            .tick_label_font(FontId::proportional(CAPTION - 1.0))
            .label_spacing(0.0..=1.0);
        hints.formatter(move |mark, view| {
            numbers::tick(scale.value(mark.value), scale.value(*view.end()) - scale.value(*view.start()))
        })
    };
    Plot::new((id, x, y))
        .show_background(false)
        .grid_color(tokens.hovered)
        .grid_fade(0.0)
        .grid_spacing(28.0..=112.0)
        .x_grid_spacer(move |input| grid_marks(x, input.bounds, input.base_step_size * X_TICK_SPACING))
        .y_grid_spacer(move |input| grid_marks(y, input.bounds, input.base_step_size))
        .custom_x_axes(vec![axis(AxisHints::new_x(), x)])
        .custom_y_axes(vec![axis(AxisHints::new_y(), y).min_thickness(44.0)])
        // The wheel scrolls the page; with Ctrl it zooms.
        .allow_scroll(false)
        .show_crosshair(false)
}

/// For a linear x axis that counts.
pub fn with_whole_x_ticks(plot: Plot<'_>) -> Plot<'_> {
    plot.x_grid_spacer(|input| {
        grid_marks(Scale::Linear, input.bounds, (input.base_step_size * X_TICK_SPACING).max(1.0))
    })
}

/// A card whose picture and figures can be saved. `actions` are laid out from the right.
pub fn chart_card(
    ui: &mut Ui,
    cx: Cx<'_>,
    title: &str,
    figures: impl FnOnce() -> Vec<Vec<String>>,
    actions: impl FnOnce(&mut Ui),
    body: impl FnOnce(&mut Ui),
) {
    let id = pose_id(ui, title);
    let mut wanted = None;
    let pose = ui.data(|data| data.get_temp::<Pose>(id));
    let first_shape = ui.graphics_mut(|layers| layers.entry(ui.layer_id()).next_idx());
    let is_traced = pose.is_some_and(|pose| pose.frames_left == TAKEN_AT && pose.format == Format::Svg);
    let shown = ui.scope(|ui| {
        if is_traced {
            // A card that is taller than the window is saved whole.
            ui.set_clip_rect(Rect::EVERYTHING);
        }
        card(ui, |ui| {
            // Charts side by side must stay level.
            one_line_header(ui, title, BODY, |ui| {
                ui.spacing_mut().item_spacing.x = 0.0;
                if pose.is_some() {
                    return;
                }
                if icon_button(ui, icons::FILE_CSV, &cx.say("save_csv")).clicked() {
                    cx.send(Command::Ask(Question::save(&format!("{title}.csv"), text::csv(figures()))));
                }
                egui::Popup::menu(&icon_button(ui, icons::IMAGE, &cx.say("chart_save"))).show(|ui| {
                    for (format, key) in [(Format::Png, "save_png"), (Format::Svg, "chart_save_svg")] {
                        if ui.button(cx.say(key)).clicked() {
                            wanted = Some(Pose { format, frames_left: 8 });
                        }
                    }
                });
                ui.spacing_mut().item_spacing.x = 8.0;
                actions(ui);
            });
            body(ui);
        });
    });
    if is_traced {
        save_shapes(ui, cx, title, shown.response.rect, first_shape);
    } else if pose.is_some_and(|pose| pose.frames_left == TAKEN_AT) {
        save_picture(ui, cx, title, shown.response.rect);
    }
    match wanted.or(pose) {
        Some(Pose { frames_left: 0, .. }) => ui.data_mut(|data| data.remove::<Pose>(id)),
        Some(pose) => {
            shown.response.scroll_to_me_animation(None, egui::style::ScrollAnimation::none());
            ui.data_mut(|data| data.insert_temp(id, Pose { frames_left: pose.frames_left - 1, ..pose }));
        }
        None => return,
    }
    ui.request_repaint();
}

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Png,
    Svg,
}

/// For some frames after the click the card scrolls into view and hides its buttons. The picture is taken among them.
#[derive(Clone, Copy)]
struct Pose {
    format: Format,
    frames_left: u8,
}

const TAKEN_AT: u8 = 3;

fn pose_id(ui: &Ui, title: &str) -> egui::Id {
    ui.scope_id().with(("picture", title))
}

/// Whether the card that is about to be drawn in `ui` is having its picture taken.
pub fn is_posing(ui: &Ui, title: &str) -> bool {
    ui.data(|data| data.get_temp::<Pose>(pose_id(ui, title))).is_some()
}

/// Saves what was painted from `first` on, and gives it back the clipping that it was painted without.
fn save_shapes(ui: &Ui, cx: Cx<'_>, title: &str, rect: Rect, first: ShapeIdx) {
    let mut shapes = Vec::new();
    ui.graphics_mut(|layers| {
        let painted = layers.entry(ui.layer_id());
        for index in first.0..painted.next_idx().0 {
            painted.mutate_shape(ShapeIdx(index), |shape| {
                shapes.push(shape.clone());
                shape.clip_rect = shape.clip_rect.intersect(ui.clip_rect());
            });
        }
    });
    let svg = shapes_svg::document(title, rect, &shapes);
    cx.send(Command::Ask(Question::save(&format!("{title}.svg"), svg.into_bytes())));
}

fn save_picture(ui: &Ui, cx: Cx<'_>, title: &str, rect: Rect) {
    let name = format!("{title}.png");
    let post = cx.state.post();
    let scale = ui.pixels_per_point();
    let rect = rect.intersect(ui.clip_rect()).intersect(ui.content_rect().shrink(1.0));
    ui.request_screenshot(move |window| {
        let picture = window.region(&rect, Some(scale));
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, picture.width() as u32, picture.height() as u32);
        encoder.set_color(png::ColorType::Rgba);
        if encoder.write_header().and_then(|mut writer| writer.write_image_data(picture.as_raw())).is_ok() {
            post(Command::Ask(Question::save(&name, bytes)));
        }
    });
}
