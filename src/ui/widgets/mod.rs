//! The components that pages are composed of.

mod bars;
mod chart;
mod controls;
mod list;
mod shapes_svg;
mod surfaces;
mod table;

pub use bars::*;
pub use chart::*;
pub use controls::*;
use egui::{Label, Response, RichText, Ui};
pub use list::ListRow;
pub use surfaces::*;
pub use table::{Cell, Column, Table};

use super::theme::{BODY, CAPTION, Tokens, Tone};

pub fn toned(ui: &Ui, text: impl Into<String>, tone: Tone) -> RichText {
    RichText::new(text).color(Tokens::of(ui).tone(tone))
}

pub fn heavy(ui: &Ui, text: impl Into<String>, size: f32) -> RichText {
    toned(ui, text, Tone::Strong).size(size).variation("wght", 600.0)
}

/// How wide `text` is on one line of body type.
pub fn text_width(ui: &Ui, text: &str) -> f32 {
    ui.painter().layout_no_wrap(text.to_owned(), egui::FontId::proportional(BODY), egui::Color32::PLACEHOLDER).size().x
}

/// Small, weak text that wraps.
pub fn caption(ui: &mut Ui, text: impl Into<String>) -> Response {
    ui.add(Label::new(toned(ui, text, Tone::Weak).size(CAPTION)).wrap())
}

/// One line, cut to fit, with the whole text on hover.
pub fn clipped(ui: &mut Ui, text: impl Into<egui::WidgetText>) -> Response {
    ui.add(Label::new(text).truncate())
}

/// Monospace text that wraps and can be selected.
pub fn code(ui: &mut Ui, text: &str, tone: Tone) -> Response {
    let mut job = egui::text::LayoutJob::simple(
        text.to_owned(),
        egui::FontId::monospace(CAPTION),
        Tokens::of(ui).tone(tone),
        ui.available_width(),
    );
    // Breaking at punctuation would part an option from its dashes.
    job.wrap.break_anywhere = !text.contains([' ', ',']) || text.contains(" --");
    let galley = ui.painter().layout_job(job);
    ui.label(galley)
}

/// Whether `value` is another than at the last call under this name. A selection is scrolled into view only then.
pub fn is_new(ui: &Ui, name: &str, value: impl std::hash::Hash) -> bool {
    let id = ui.make_persistent_id(name);
    let now = Some(crate::app::tasks::fingerprint(value));
    let before = ui.data_mut(|data| std::mem::replace(data.get_temp_mut_or(id, None), now));
    before != now
}

/// Controls laid out from the right end of a row.
pub fn at_right(ui: &mut Ui, controls: impl FnOnce(&mut Ui)) {
    ui.horizontal(|ui| ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), controls));
}
