//! The field's font: the widths of characters, and single rows laid out.

use std::sync::Arc;

use egui::text::{CharIndex, LayoutJob};
use egui::{Color32, FontId, Galley, Ui};
use unicode_width::UnicodeWidthChar;

use crate::ui::theme::BODY;

pub const ROW_HEIGHT: f32 = 18.0;
const EMOJI_ADVANCE: f32 = 1.3 * BODY;

/// The widths of the characters met so far, by code point.
pub struct Advances(Vec<Option<f32>>);

impl Default for Advances {
    fn default() -> Self {
        Self(vec![None; 0x1_0000])
    }
}

impl Advances {
    pub fn of(&mut self, ui: &Ui, letter: char) -> f32 {
        match self.0.get_mut(letter as usize) {
            Some(known) => *known.get_or_insert_with(|| measure(ui, letter)),
            None => EMOJI_ADVANCE,
        }
    }
}

#[cold]
fn measure(ui: &Ui, letter: char) -> f32 {
    if letter == '\r' || letter.width() == Some(0) {
        return 0.0;
    }
    // Asking for each of thousands of Han characters would search the system's fonts for the rare ones.
    if letter.width() == Some(2) {
        return BODY;
    }
    let width = ui.fonts_mut(|fonts| fonts.glyph_width(&FontId::proportional(BODY), letter));
    if width > 0.0 { width } else { BODY }
}

/// One row as it is drawn.
pub struct Line<'a> {
    /// Where it begins in the whole text.
    pub start: usize,
    /// Without its line break.
    pub text: &'a str,
    pub has_line_break: bool,
    pub galley: Arc<Galley>,
}

impl Line<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    /// How many of its characters stand before byte `at` of the whole text.
    pub fn column_of(&self, at: usize) -> usize {
        self.text[..at.clamp(self.start, self.end()) - self.start].chars().count()
    }

    pub fn byte_of(&self, column: usize) -> usize {
        self.text.char_indices().nth(column).map_or(self.end(), |(at, _)| self.start + at)
    }

    pub fn x_of(&self, at: usize) -> f32 {
        self.galley.rows.first().map_or(0.0, |row| row.x_offset(CharIndex(self.column_of(at))))
    }
}

pub fn lay_out(ui: &Ui, text: &str, width: f32) -> Arc<Galley> {
    let at_size = |size: f32| {
        let mut job = LayoutJob::simple_singleline(text.to_owned(), FontId::proportional(size), Color32::PLACEHOLDER);
        job.keep_trailing_whitespace = true;
        ui.painter().layout_job(job)
    };
    let galley = at_size(BODY);
    // Shaped text can be wider than its characters one by one, and the end of a row must not be lost.
    if galley.size().x > width { at_size((BODY * width / galley.size().x).floor().max(1.0)) } else { galley }
}
