//! The view's place in the text, and its bar. A `ScrollArea` counts in `f32`, which is too coarse for millions of rows.

use std::ops::Range;

use egui::{Rangef, Rect};

pub const BAR_WIDTH: f32 = 16.0;
const SHORTEST_HANDLE: f32 = 20.0;

/// All in rows.
#[derive(Default)]
pub struct Scroll {
    top: f64,
    page: f64,
    total: usize,
    /// How far below its top the handle is held, in points.
    pub grip: Option<f32>,
}

impl Scroll {
    pub fn top(&self) -> f64 {
        self.top
    }

    pub fn whole_rows_in_view(&self) -> isize {
        (self.page as isize).max(1)
    }

    pub fn rows_in_view(&self) -> Range<usize> {
        self.top as usize..((self.top + self.page).ceil() as usize).min(self.total)
    }

    pub fn resize(&mut self, page: f64) {
        self.page = page;
        self.move_to(self.top);
    }

    pub fn set_total(&mut self, total: usize) {
        self.total = total;
        self.move_to(self.top);
    }

    pub fn move_to(&mut self, top: f64) {
        self.top = top.min(self.lowest_top()).max(0.0);
    }

    pub fn move_by(&mut self, rows: f64) {
        self.move_to(self.top + rows);
    }

    pub fn reveal(&mut self, row: usize) {
        self.move_to(self.top.max(row as f64 + 1.0 - self.page).min(row as f64));
    }

    fn lowest_top(&self) -> f64 {
        self.total as f64 - self.page
    }

    /// Nothing if the whole text is in view.
    pub fn handle(&self, track: Rect) -> Option<Rangef> {
        if self.lowest_top() <= 0.0 {
            return None;
        }
        let length = (track.height() * (self.page / self.total as f64) as f32).max(SHORTEST_HANDLE);
        let top = track.top() + (track.height() - length) * (self.top / self.lowest_top()) as f32;
        Some(Rangef::new(top, top + length))
    }

    /// A press beside the handle brings the handle's middle there.
    pub fn drag_handle(&mut self, track: Rect, y: f32) {
        let Some(handle) = self.handle(track) else { return };
        let grip = *self.grip.get_or_insert(if handle.contains(y) { y - handle.min } else { handle.span() / 2.0 });
        // A point stands for many rows, so a handle that is only held must not move the text.
        if (y - grip - handle.min).abs() > 0.01 {
            let share = (y - grip - track.top()) / (track.height() - handle.span());
            self.move_to(f64::from(share) * self.lowest_top());
        }
    }
}

/// Where the bar runs in a field's `frame`.
pub fn track(frame: Rect) -> Rect {
    frame.with_min_x(frame.right() - BAR_WIDTH).shrink(3.0)
}
