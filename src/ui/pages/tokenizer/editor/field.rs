//! The text with its selection, rows and history, which every change keeps in step.

use std::ops::Range;
use std::sync::Arc;

use egui::{OutputCommand, Pos2, Rect, Ui};
use unicode_segmentation::UnicodeSegmentation;

use super::boundaries::without_line_break;
use super::history::{History, Kind, Step};
use super::rows::Rows;
use super::scroll::Scroll;
use super::typeset::{self, Advances, Line, ROW_HEIGHT};
use crate::app::playground::TEXT_LIMIT;

/// Rows are filled to this share of the width, which leaves room for kerning and for rounding to pixels.
const FILL: f32 = 0.98;

#[derive(Clone, Copy, Default)]
pub struct Caret {
    pub at: usize,
    /// Where a row is wrapped, one byte is both its end and the start of the next.
    ends_row: bool,
    /// What a move up or down aims at, so that a short row on the way is forgotten.
    aim: Option<f32>,
}

impl Caret {
    pub fn at(at: usize) -> Self {
        Self { at, ..Self::default() }
    }
}

pub struct Field {
    pub text: Arc<String>,
    pub caret: Caret,
    /// The other end of the selection.
    pub anchor: usize,
    /// What an input method has put into the text and not yet committed.
    pub composing: Option<Range<usize>>,
    pub history: History,
    pub scroll: Scroll,
    /// Where the rows are on screen.
    pub area: Rect,
    /// Where the text was last changed.
    pub edited: Option<usize>,
    /// An edit would have made the text too long.
    pub has_refused: bool,
    rows: Rows,
    advances: Advances,
    /// The selection that the system was last told of.
    offered: Range<usize>,
}

impl Default for Field {
    fn default() -> Self {
        Self {
            text: Arc::default(),
            caret: Caret::default(),
            anchor: 0,
            composing: None,
            history: History::default(),
            scroll: Scroll::default(),
            area: Rect::ZERO,
            edited: None,
            has_refused: false,
            rows: Rows::default(),
            advances: Advances::default(),
            offered: 0..0,
        }
    }
}

impl Field {
    /// With another width, the same text stays at the top.
    pub fn place(&mut self, ui: &Ui, area: Rect) {
        self.area = area;
        self.scroll.resize(f64::from(area.height() / ROW_HEIGHT));
        let width = (area.width() * FILL).floor();
        if width != self.rows.width() {
            let top = self.rows.bytes(&self.text, self.scroll.top() as usize).start;
            self.wrap(ui, width);
            self.scroll.move_to(self.rows.containing(top) as f64);
        }
    }

    /// Takes over a text that was set from elsewhere. That can be undone like any edit.
    pub fn adopt(&mut self, ui: &Ui, text: &Arc<String>) {
        if Arc::ptr_eq(&self.text, text) {
            return;
        }
        let removed = Arc::unwrap_or_clone(std::mem::replace(&mut self.text, text.clone()));
        let step = Step { at: 0, removed, inserted: text.to_string(), selected_before: self.selection() };
        self.history.record(step, Kind::Single);
        self.wrap(ui, self.rows.width());
        self.move_to(Caret::at(0), false);
    }

    fn wrap(&mut self, ui: &Ui, width: f32) {
        self.rows = Rows::new(&self.text, width, |letter| self.advances.of(ui, letter));
        self.scroll.set_total(self.rows.count());
    }

    pub fn selection(&self) -> Range<usize> {
        self.anchor.min(self.caret.at)..self.anchor.max(self.caret.at)
    }

    /// On X11 and Wayland, the middle button pastes what was last selected.
    pub fn offer_selection(&mut self, ui: &Ui) {
        let selection = self.selection();
        if selection != self.offered && !selection.is_empty() {
            ui.send_cmd(OutputCommand::TextSelectionSettled(self.text[selection.clone()].to_owned()));
        }
        self.offered = selection;
    }

    /// Leaves the view where it is.
    pub fn select(&mut self, anchor: usize, caret: Caret) {
        self.anchor = anchor;
        self.caret = caret;
        self.composing = None;
        self.history.close_step();
    }

    pub fn move_to(&mut self, caret: Caret, extends_selection: bool) {
        self.select(if extends_selection { self.anchor } else { caret.at }, caret);
        self.scroll.reveal(self.caret_row());
    }

    /// Tells whether it was done, which it is not beyond the limit.
    pub fn replace(&mut self, ui: &Ui, range: Range<usize>, inserted: &str, kind: Kind) -> bool {
        if (self.text.len() - range.len() + inserted.len()) as u64 > TEXT_LIMIT {
            self.has_refused = true;
            return false;
        }
        if !range.is_empty() || !inserted.is_empty() {
            let step = Step {
                at: range.start,
                removed: self.text[range.clone()].to_owned(),
                inserted: inserted.to_owned(),
                selected_before: self.selection(),
            };
            self.history.record(step, kind);
            self.splice(ui, range, inserted);
        }
        true
    }

    pub fn undo(&mut self, ui: &Ui) {
        if let Some(step) = self.history.undo() {
            self.splice(ui, step.at..step.at + step.inserted.len(), &step.removed);
            self.anchor = step.selected_before.start;
            self.move_to(Caret::at(step.selected_before.end), true);
        }
    }

    pub fn redo(&mut self, ui: &Ui) {
        if let Some(step) = self.history.redo() {
            self.splice(ui, step.at..step.at + step.removed.len(), &step.inserted);
        }
    }

    fn splice(&mut self, ui: &Ui, range: Range<usize>, inserted: &str) {
        Arc::make_mut(&mut self.text).replace_range(range.clone(), inserted);
        self.rows.follow(&self.text, range.clone(), inserted.len(), |letter| self.advances.of(ui, letter));
        let end = range.start + inserted.len();
        self.anchor = end;
        self.caret = Caret::at(end);
        self.composing = None;
        self.edited = Some(range.start);
        self.scroll.set_total(self.rows.count());
        self.scroll.reveal(self.caret_row());
    }

    pub fn caret_row(&self) -> usize {
        self.rows.containing(self.caret.at - usize::from(self.caret.ends_row))
    }

    pub fn line(&self, ui: &Ui, row: usize) -> Line<'_> {
        let bytes = self.rows.bytes(&self.text, row);
        let text = without_line_break(&self.text[bytes.clone()]);
        let galley = typeset::lay_out(ui, text, self.area.width());
        Line { start: bytes.start, text, has_line_break: text.len() < bytes.len(), galley }
    }

    pub fn top_of(&self, row: usize) -> f32 {
        self.area.top() + (row as f64 - self.scroll.top()) as f32 * ROW_HEIGHT
    }

    /// The place between two characters that is nearest to `x`, counted from the row's left end.
    pub fn caret_in_row(&self, ui: &Ui, row: usize, x: f32) -> Caret {
        let line = self.line(ui, row);
        for (offset, character) in line.text.grapheme_indices(true) {
            let at = line.start + offset;
            if x < f32::midpoint(line.x_of(at), line.x_of(at + character.len())) {
                return Caret::at(at);
            }
        }
        Caret { at: line.end(), ends_row: !line.has_line_break && !line.text.is_empty(), aim: None }
    }

    pub fn caret_under(&self, ui: &Ui, pointer: Pos2) -> Caret {
        let row = self.scroll.top() + f64::from((pointer.y - self.area.top()) / ROW_HEIGHT);
        if row < 0.0 {
            Caret::at(0)
        } else if row as usize >= self.rows.count() {
            Caret::at(self.text.len())
        } else {
            self.caret_in_row(ui, row as usize, pointer.x - self.area.left())
        }
    }

    /// Beyond the first or the last row, that is the text's start or end.
    pub fn caret_rows_below(&self, ui: &Ui, rows: isize) -> Caret {
        let from = self.caret_row();
        let x = self.caret.aim.unwrap_or_else(|| self.line(ui, from).x_of(self.caret.at));
        let caret = match from.checked_add_signed(rows) {
            None => Caret::at(0),
            Some(row) if row >= self.rows.count() => Caret::at(self.text.len()),
            Some(row) => self.caret_in_row(ui, row, x),
        };
        Caret { aim: Some(x), ..caret }
    }
}
