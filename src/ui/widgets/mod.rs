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

use super::theme::{BODY, CAPTION, MONOSPACE_ADVANCE, Tokens, Tone};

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
    // A word that is too long is broken at punctuation, which would part an option from its dashes or its indent.
    let is_of_command = text.starts_with(' ') || text.contains(" --");
    job.wrap.break_anywhere =
        is_of_command && longest_word_width(text) + 2.0 * MONOSPACE_ADVANCE > ui.available_width();
    let mut galley = ui.painter().layout_job(job.clone());
    if ends_in_lone_mark(&galley) {
        job.wrap.break_anywhere = true;
        job.wrap.max_width -= 6.0 * MONOSPACE_ADVANCE;
        galley = ui.painter().layout_job(job);
    }
    ui.label(galley)
}

/// Whether the mark that continues a command has wrapped onto a row of its own.
fn ends_in_lone_mark(galley: &egui::Galley) -> bool {
    galley.rows.len() > 1 && galley.rows.last().is_some_and(|row| matches!(row.text().trim(), "\\" | "`"))
}

/// In monospace.
fn longest_word_width(text: &str) -> f32 {
    text.split_whitespace().map(|word| word.chars().count()).max().unwrap_or(0) as f32 * MONOSPACE_ADVANCE
}

/// A length that was measured in the last frame, because this one needs it before it can be measured.
pub struct Measure {
    id: egui::Id,
    pub last: f32,
}

impl Measure {
    pub fn load(ui: &Ui, id: egui::Id) -> Self {
        Self { id, last: ui.data(|data| data.get_temp(id)).unwrap_or(0.0) }
    }

    pub fn store(&self, ui: &Ui, length: f32) {
        if (length - self.last).abs() > 1.0 {
            ui.data_mut(|data| data.insert_temp(self.id, length));
            ui.request_repaint();
        }
    }
}

/// Whether `value` is another than at the last call under this name. A selection is scrolled into view only then.
pub fn is_new(ui: &Ui, name: &str, value: impl std::hash::Hash) -> bool {
    let id = ui.make_persistent_id(name);
    let now = Some(crate::app::tasks::fingerprint(value));
    let before = ui.data_mut(|data| std::mem::replace(data.get_temp_mut_or(id, None), now));
    before != now
}

/// Whether the window is so low, as when it is zoomed, that a page should leave out what it can.
pub fn is_low(ui: &Ui) -> bool {
    ui.content_rect().height() < 540.0
}

/// Controls laid out from the right end of a row.
pub fn at_right(ui: &mut Ui, controls: impl FnOnce(&mut Ui)) {
    ui.horizontal(|ui| ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), controls));
}
