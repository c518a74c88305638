//! Bars and histograms, which need no zoom and are painted directly.

use egui::{Align2, Color32, FontId, Rect, Sense, Ui, pos2, vec2};

use super::{dot, toned};
use crate::core::corpus::Lengths;
use crate::ui::Cx;
use crate::ui::theme::{CAPTION, Tokens, Tone};
use crate::words::{numbers, say};

/// One bar, `length` of the available width long, divided by its parts' counts. Each part is named on hover.
pub fn stacked_bar(ui: &mut Ui, length: f32, parts: &[(String, u64, Color32)]) {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), 16.0), Sense::hover());
    let total = parts.iter().map(|part| part.1).sum::<u64>().max(1) as f32;
    let mut left = rect.left();
    for (_, count, colour) in parts {
        let right = left + (rect.width() * length).max(2.0) * *count as f32 / total;
        ui.painter().rect_filled(Rect::from_x_y_ranges(left..=right, rect.y_range()), 0, *colour);
        left = right;
    }
    response.on_hover_ui_at_pointer(|ui| {
        legend(
            ui,
            parts
                .iter()
                .filter(|part| part.1 > 0)
                .map(|(name, count, colour)| (format!("{name} {}", numbers::count(*count)), *colour)),
        );
    });
}

pub fn legend(ui: &mut Ui, entries: impl IntoIterator<Item = (String, Color32)>) {
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing = vec2(5.0, 0.0);
        for (name, colour) in entries {
            let text = egui::WidgetText::from(toned(ui, name, Tone::Normal).size(CAPTION));
            let widest = (ui.max_rect().width() - 22.0).min(360.0);
            let galley = text.into_galley(ui, Some(egui::TextWrapMode::Truncate), widest, egui::TextStyle::Small);
            ui.allocate_ui(vec2(galley.size().x + 22.0, 18.0), |ui| {
                dot(ui, colour);
                ui.label(galley);
                ui.add_space(8.0);
            });
        }
    });
}

/// The longest hundredth shares the last bar, so that one outlier does not flatten the rest.
pub fn histogram(ui: &mut Ui, cx: Cx<'_>, lengths: &Lengths, colour: Color32, mark: Option<u64>) {
    const BARS: u64 = 40;
    let first = lengths.percentile(0.0) as u64;
    let last = lengths.percentile(0.99).ceil() as u64;
    let longest = lengths.longest();
    let width = (last - first).saturating_add(1).div_ceil(BARS);
    let mut counts = vec![0; ((last - first) / width + 1) as usize];
    let bars = counts.len();
    for (length, times) in lengths.iter() {
        counts[(((length - first) / width) as usize).min(bars - 1)] += times;
    }

    let ends = [numbers::count(first), format!("{}{}", numbers::count(last), if longest > last { "+" } else { "" })];
    let area = Bars { counts: &counts, ends, colour, height: 124.0 }.show(ui, |bar| {
        let from = first + bar as u64 * width;
        let to = if bar + 1 == bars { longest } else { from + width - 1 };
        say!(
            cx,
            if from == to { "histogram_bar_of_one" } else { "histogram_bar" },
            from = from,
            to = to,
            count = counts[bar]
        )
    });
    if let Some(mark) = mark.filter(|mark| (first..=longest.max(last)).contains(mark)) {
        // The last bar also holds all that are longer.
        let x = area.left() + (mark.min(last) - first) as f32 / width as f32 * area.width() / bars as f32;
        let strong = Tokens::of(ui).strong;
        ui.painter().vline(x, area.y_range(), (1.5, strong));
        let anchor = if x > area.center().x { Align2::RIGHT_TOP } else { Align2::LEFT_TOP };
        ui.painter().text(
            pos2(x, area.top()),
            anchor,
            format!(" {} ", cx.say("stats_sequence")),
            FontId::proportional(CAPTION),
            strong,
        );
    }
}

pub struct Bars<'a> {
    /// At least one.
    pub counts: &'a [u64],
    /// What stands beneath the first bar and the last.
    pub ends: [String; 2],
    pub colour: Color32,
    pub height: f32,
}

impl Bars<'_> {
    /// `describe` gives a bar's tooltip. Returns where the bars are.
    pub fn show(self, ui: &mut Ui, describe: impl FnOnce(usize) -> String) -> Rect {
        let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), self.height), Sense::hover());
        let tokens = Tokens::of(ui);
        let painter = ui.painter();
        let tallest = self.counts.iter().copied().max().unwrap_or(0).max(1);
        let label =
            |at, anchor, text: String| painter.text(at, anchor, text, FontId::proportional(CAPTION), tokens.weak);
        let scale = label(
            rect.left_top(),
            Align2::LEFT_TOP,
            if tallest < 1_000_000 { numbers::count(tallest) } else { numbers::short(tallest as f64) },
        );
        let area = Rect::from_min_max(pos2(scale.right() + 6.0, scale.center().y), rect.max - vec2(0.0, 18.0));
        let step = area.width() / self.counts.len() as f32;
        let hovered =
            response.hover_pos().map(|at| (((at.x - area.left()) / step) as usize).min(self.counts.len() - 1));
        painter.hline(area.x_range(), area.top(), tokens.line());
        for (bar, &count) in self.counts.iter().enumerate().filter(|(_, count)| **count > 0) {
            let left = area.left() + bar as f32 * step;
            let height = (area.height() * count as f32 / tallest as f32).max(1.5);
            let fill = if hovered == Some(bar) { self.colour } else { tokens.tint(self.colour, 0.75) };
            painter.rect_filled(
                Rect::from_min_max(pos2(left + 0.5, area.bottom() - height), pos2(left + step - 0.5, area.bottom())),
                1,
                fill,
            );
        }
        painter.hline(area.x_range(), area.bottom(), tokens.line());
        let [first, last] = self.ends;
        label(pos2(area.left(), rect.bottom()), Align2::LEFT_BOTTOM, first);
        label(rect.right_bottom(), Align2::RIGHT_BOTTOM, last);
        if let Some(bar) = hovered {
            response.on_hover_text_at_pointer(describe(bar));
        }
        area
    }
}
