//! Buttons, fields and pickers.

use egui::accesskit::Role;
use egui::{
    Button, Color32, ComboBox, FontId, Frame, Margin, Response, RichText, Sense, Stroke, StrokeKind, TextEdit, Ui,
    WidgetInfo, vec2,
};

use super::{text_width, toned};
use crate::ui::theme::{BODY, CONTROL_CORNER, ROW, Tokens, Tone};
use crate::ui::{Cx, icons};

pub fn primary_button(ui: &mut Ui, text: &str) -> Response {
    let tokens = Tokens::of(ui);
    ui.add(Button::new(RichText::new(text).color(tokens.on_accent)).fill(tokens.accent))
}

pub fn button(ui: &mut Ui, icon: &str, text: &str) -> Response {
    ui.button(format!("{icon}  {text}")).accessible_name(text)
}

/// No fill until hovered; `name` is its tooltip.
pub fn icon_button(ui: &mut Ui, icon: &str, name: &str) -> Response {
    let (rect, response) = ui.allocate_exact_size(vec2(ROW, ROW), Sense::click());
    let tokens = Tokens::of(ui);
    highlight(ui, &response, false);
    let colour = if response.hovered() { tokens.strong } else { tokens.weak };
    ui.painter().text(rect.center(), egui::Align2::CENTER_CENTER, icon, FontId::proportional(16.0), colour);
    response.widget_info(|| WidgetInfo::labeled(Role::Button, ui.is_enabled(), name));
    response.on_hover_text(name)
}

/// The fill and focus ring of a control that we paint ourselves.
pub fn highlight(ui: &Ui, response: &Response, selected: bool) {
    let tokens = Tokens::of(ui);
    if selected || response.hovered() {
        ui.painter().rect_filled(
            response.rect,
            CONTROL_CORNER,
            if selected { tokens.selected() } else { tokens.control },
        );
    }
    focus_ring(ui, response);
}

/// Shows a tick for as long as the pointer stays on it after a click.
pub fn copy_button(ui: &mut Ui, cx: Cx<'_>, text: impl FnOnce() -> String) {
    copy_button_named(ui, &cx.say("copy"), text);
}

pub fn copy_button_named(ui: &mut Ui, name: &str, text: impl FnOnce() -> String) {
    let id = ui.next_auto_id().with("copied");
    let copied = ui.data(|data| data.get_temp(id)).unwrap_or(false);
    let response = icon_button(ui, if copied { icons::CHECK } else { icons::COPY }, name);
    if response.clicked() {
        ui.copy_text(text());
    }
    // Asking a response takes the context's lock, which `data_mut` holds.
    let shows_tick = response.clicked() || (copied && (response.hovered() || response.has_focus()));
    ui.data_mut(|data| data.insert_temp(id, shows_tick));
}

pub fn field_frame(ui: &Ui) -> Frame {
    let tokens = Tokens::of(ui);
    Frame::new()
        .fill(tokens.canvas)
        .stroke(Stroke::new(1.0, tokens.hovered))
        .corner_radius(CONTROL_CORNER)
        .inner_margin(Margin::symmetric(8, 4))
}

/// Draws the focus ring that a control with our own look lacks.
pub fn focus_ring(ui: &Ui, response: &Response) {
    if response.has_focus() {
        ui.painter().rect_stroke(
            response.rect,
            CONTROL_CORNER,
            ui.visuals().widgets.active.bg_stroke,
            StrokeKind::Inside,
        );
    }
}

/// One line of text; `hint` also names it.
pub fn text_field(ui: &mut Ui, text: &mut String, hint: &str, width: f32) -> Response {
    let edit = TextEdit::singleline(text).hint_text(hint.to_owned()).frame(field_frame(ui)).desired_width(width);
    let response = ui.add(edit.min_size(vec2(0.0, ROW)).align(egui::Align2::LEFT_CENTER)).accessible_name(hint);
    focus_ring(ui, &response);
    response
}

/// Whether Enter was pressed in this field.
pub fn submitted(ui: &Ui, field: &Response) -> bool {
    field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter))
}

/// Whether Escape was pressed with nothing lying over the page.
pub fn escaped(ui: &Ui) -> bool {
    ui.input(|input| input.key_pressed(egui::Key::Escape))
        && !ui.any_popup_open()
        && ui.memory(|memory| memory.top_modal_layer().is_none())
}

/// Whether `text` holds every word of `filter`, in any letter case.
pub fn matches_filter(text: &str, filter: &str) -> bool {
    filter.trim().is_empty() || {
        let text = text.to_lowercase();
        filter.to_lowercase().split_whitespace().all(|word| text.contains(word))
    }
}

fn choice(
    ui: &mut Ui,
    text: &str,
    role: Role,
    selected: bool,
    size: egui::Vec2,
) -> (Response, std::sync::Arc<egui::Galley>) {
    let galley = ui.painter().layout_no_wrap(text.to_owned(), FontId::proportional(BODY), Color32::PLACEHOLDER);
    let response = ui.allocate_response(vec2(galley.size().x + size.x, size.y), Sense::click());
    response.widget_info(|| WidgetInfo::selected(role, true, selected, text));
    (response, galley)
}

fn choice_text(ui: &Ui, response: &Response, galley: std::sync::Arc<egui::Galley>, selected: bool) {
    let tone = if selected || response.hovered() { Tone::Strong } else { Tone::Weak };
    ui.painter().galley(response.rect.center() - galley.size() / 2.0, galley, Tokens::of(ui).tone(tone));
    focus_ring(ui, response);
}

/// A row of tabs over a hairline. Gives the one that was clicked.
pub fn tabs<T: Copy + PartialEq>(ui: &mut Ui, current: T, all: impl IntoIterator<Item = (T, String)>) -> Option<T> {
    let tokens = Tokens::of(ui);
    let mut clicked = None;
    let all: Vec<_> = all.into_iter().collect();
    // The tabs move closer before they take a second row.
    let spare = ui.available_width() - 1.0 - all.iter().map(|(_, text)| text_width(ui, text)).sum::<f32>();
    let padding = (spare / all.len() as f32).floor().clamp(8.0, 20.0);
    let hairline = ui.painter().add(egui::Shape::Noop);
    let row = ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing = vec2(0.0, 0.0);
        for (tab, text) in all {
            let (response, galley) = choice(ui, &text, Role::Tab, tab == current, vec2(padding, 32.0));
            choice_text(ui, &response, galley, tab == current);
            if tab == current {
                ui.painter().hline(
                    response.rect.x_range().shrink(padding * 0.3),
                    response.rect.bottom() - 1.0,
                    Stroke::new(2.0, tokens.series(0)),
                );
            }
            clicked = clicked.or(response.clicked().then_some(tab));
        }
    });
    ui.painter().set(hairline, egui::Shape::hline(ui.max_rect().x_range(), row.response.rect.bottom(), tokens.line()));
    ui.add_space(4.0);
    clicked
}

/// A few options side by side, of which one is on.
pub fn segmented<T: Copy + PartialEq>(
    ui: &mut Ui,
    current: &mut T,
    all: impl IntoIterator<Item = (T, String)>,
) -> bool {
    let tokens = Tokens::of(ui);
    let before = *current;
    let all: Vec<_> = all.into_iter().collect();
    // Measured first, so that a wrapping or right-aligned row treats it as one piece.
    let rect = ui.allocate_space(vec2(all.iter().map(|(_, text)| text_width(ui, text) + 20.0).sum(), ROW)).1;
    ui.painter().rect_filled(rect, CONTROL_CORNER, tokens.control);
    let ui = &mut ui
        .new_child(egui::UiBuilder::new().max_rect(rect).layout(egui::Layout::left_to_right(egui::Align::Center)));
    ui.spacing_mut().item_spacing.x = 0.0;
    for (option, text) in all {
        let (response, galley) = choice(ui, &text, Role::RadioButton, option == before, vec2(20.0, ROW));
        if option == before {
            let raised = if ui.visuals().dark_mode { tokens.pressed } else { tokens.card };
            ui.painter().rect_filled(response.rect.shrink(2.0), CONTROL_CORNER, raised);
        }
        choice_text(ui, &response, galley, option == before);
        if response.clicked() {
            *current = option;
        }
    }
    *current != before
}

/// A drop-down list named `name`. Gives the option that was picked.
pub fn picker<T>(ui: &mut Ui, name: &str, shown: &str, options: impl IntoIterator<Item = (T, String)>) -> Option<T> {
    let caret = |ui: &Ui, rect: egui::Rect, visuals: &egui::style::WidgetVisuals, _: bool| {
        ui.painter().text(
            rect.center(),
            egui::Align2::CENTER_CENTER,
            icons::CARET_DOWN,
            FontId::proportional(12.0),
            visuals.text_color(),
        );
    };
    let width = (text_width(ui, shown) + 42.0).min(260.0);
    let mut picked = None;
    ui.allocate_ui(vec2(width, ROW), |ui| {
        let list =
            ComboBox::from_id_salt(name).width(width).selected_text(shown).truncate().icon(caret).show_ui(ui, |ui| {
                ui.spacing_mut().item_spacing.y = 0.0;
                ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
                for (option, text) in options {
                    if ui.selectable_label(text == shown, text).clicked() {
                        picked = Some(option);
                    }
                }
            });
        let response = list.response.accessible_name(name);
        if name != shown {
            response.on_hover_text(name);
        }
    });
    picked
}

/// A weak word before a control.
pub fn field_label(ui: &mut Ui, text: &str) {
    ui.add(egui::Label::new(toned(ui, text, Tone::Weak)).extend().selectable(false));
}

pub fn progress_bar(ui: &mut Ui, share: f32, width: f32, colour: Color32) {
    let rect = ui.allocate_space(vec2(width, 4.0)).1;
    ui.painter().rect_filled(rect, 2, Tokens::of(ui).hovered);
    ui.painter().rect_filled(rect.with_max_x(rect.left() + width * share.clamp(0.0, 1.0)), 2, colour);
}
