//! What all charts share: the plot's style, log axes, and saving as PNG and CSV.

use egui::{FontId, Rect, Ui};
use egui_plot::{AxisHints, GridInput, GridMark, Plot};

use super::{card, icon_button, section_header};
use crate::app::{Command, Question};
use crate::ui::theme::{CAPTION, Tokens};
use crate::ui::{Cx, icons};
use crate::words::{numbers, text};

/// egui_plot has no log axis, so values are transformed and ticks are named accordingly.
#[derive(Clone, Copy, Default, PartialEq, Hash, Debug)]
pub enum Scale {
    #[default]
    Linear,
    Log,
}

impl Scale {
    pub fn place(self, value: f64) -> f64 {
        if self == Self::Log { value.log10() } else { value }
    }

    pub fn value(self, place: f64) -> f64 {
        if self == Self::Log { 10f64.powf(place) } else { place }
    }

    /// Ticks at 1, 2 and 5 times a power of ten. All have one weight, so that the grid is even and each has its label.
    fn marks(self, input: &GridInput) -> Vec<GridMark> {
        let ((low, high), least) = (input.bounds, input.base_step_size);
        let round = |least: f64| {
            [1.0, 2.0, 5.0, 10.0]
                .map(|factor| factor * 10f64.powf(least.log10().floor()))
                .into_iter()
                .find(|step| *step >= least)
                .unwrap_or(least)
        };
        let multiples = |step: f64, low: f64, high: f64| {
            (0..200).map(move |index| ((low / step).ceil() + f64::from(index)) * step).take_while(move |at| *at <= high)
        };
        let places: Vec<f64> = match self {
            Self::Linear => multiples(round(least), low, high).collect(),
            Self::Log if least > 0.3 => multiples(round(least.max(1.0)), low, high).collect(),
            Self::Log if high - low > 0.9 => multiples(1.0, low - 1.0, high)
                .flat_map(|power| [1f64, 2.0, 5.0].map(|factor| power + factor.log10()))
                .collect(),
            Self::Log => {
                multiples(round(self.value(high) - self.value(high - least)), self.value(low), self.value(high))
                    .map(f64::log10)
                    .collect()
            }
        };
        places
            .into_iter()
            .filter(|place| (low..=high).contains(place))
            .map(|value| GridMark { value, step_size: least * 4.0 })
            .collect()
    }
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
        .x_grid_spacer(move |input| x.marks(&GridInput { base_step_size: input.base_step_size * 1.8, ..input }))
        .y_grid_spacer(move |input| y.marks(&input))
        .custom_x_axes(vec![axis(AxisHints::new_x(), x)])
        .custom_y_axes(vec![axis(AxisHints::new_y(), y).min_thickness(44.0)])
        // The wheel scrolls the page; with Ctrl it zooms.
        .allow_scroll(false)
        .show_crosshair(false)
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
    let (id, mut wants_picture) = (ui.scope_id().with(("picture", title)), false);
    // For some frames after the click the card scrolls into view and hides its buttons; the picture is taken among them.
    let frames_left = ui.data_mut(|data| data.remove_temp::<u8>(id)).unwrap_or(0);
    let is_posing = frames_left > 0;
    let shown = ui.scope(|ui| {
        card(ui, |ui| {
            section_header(ui, title, |ui| {
                ui.spacing_mut().item_spacing.x = 0.0;
                if is_posing {
                    return;
                }
                if icon_button(ui, icons::FILE_CSV, &cx.say("save_csv")).clicked() {
                    cx.send(Command::Ask(Question::save(&format!("{title}.csv"), text::csv(figures()))));
                }
                wants_picture = icon_button(ui, icons::IMAGE, &cx.say("save_png")).clicked();
                ui.spacing_mut().item_spacing.x = 8.0;
                actions(ui);
            });
            body(ui);
        });
    });
    if wants_picture || is_posing {
        shown.response.scroll_to_me_animation(None, egui::style::ScrollAnimation::none());
        ui.data_mut(|data| data.insert_temp(id, if wants_picture { 8 } else { frames_left - 1 }));
        ui.request_repaint();
    }
    if frames_left == 3 {
        save_picture(ui, cx, title, shown.response.rect);
    }
}

fn save_picture(ui: &Ui, cx: Cx<'_>, title: &str, rect: Rect) {
    let (name, post, scale) = (format!("{title}.png"), cx.state.post(), ui.pixels_per_point());
    let rect = rect.intersect(ui.clip_rect()).intersect(ui.content_rect().shrink(1.0));
    ui.request_screenshot(move |window| {
        let (picture, mut bytes) = (window.region(&rect, Some(scale)), Vec::new());
        let mut encoder = png::Encoder::new(&mut bytes, picture.width() as u32, picture.height() as u32);
        encoder.set_color(png::ColorType::Rgba);
        if encoder.write_header().and_then(|mut writer| writer.write_image_data(picture.as_raw())).is_ok() {
            post(Command::Ask(Question::save(&name, bytes)));
        }
    });
}
