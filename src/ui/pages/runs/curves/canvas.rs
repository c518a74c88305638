//! Painting lines, bands and labels into a chart's frame.

use std::cell::RefCell;

use egui::{Color32, FontId, Painter, Rect, Shape, Stroke, Ui, pos2};
use egui_plot::{PlotPoint, PlotTransform};

use super::Look;
use super::traces::Trace;
use crate::core::metrics::Reduced;
use crate::ui::theme::{CAPTION, Tokens};
use crate::words::scale::Outside;

pub struct Canvas<'a> {
    pub painter: Painter,
    pub transform: &'a PlotTransform,
    look: Look,
    backdrop: Color32,
    labels: RefCell<Vec<Rect>>,
}

impl<'a> Canvas<'a> {
    pub fn new(ui: &Ui, transform: &'a PlotTransform, look: Look) -> Self {
        Self {
            painter: ui.painter_at(*transform.frame()),
            transform,
            look,
            backdrop: Tokens::of(ui).card,
            labels: RefCell::default(),
        }
    }

    fn place(&self, [x, y]: [f64; 2]) -> Option<egui::Pos2> {
        let y = Some(self.look.scale.place(y)).filter(|y| y.is_finite() && x.is_finite())?;
        Some(self.transform.frame().expand(1e5).clamp(self.transform.position_from_point(&PlotPoint::new(x, y))))
    }

    /// A log axis cannot show what is not positive, so the line breaks there.
    pub fn line(&self, points: &[[f64; 2]], stroke: Stroke, is_dashed: bool) {
        let placed: Vec<_> = points.iter().map(|point| self.place(*point)).collect();
        for stretch in
            placed.split(Option::is_none).map(|stretch| stretch.iter().flatten().copied().collect::<Vec<_>>())
        {
            match stretch.as_slice() {
                [] => {}
                [only] => {
                    self.painter.circle_filled(*only, stroke.width + 0.5, stroke.color);
                }
                _ if is_dashed => self.painter.extend(dashes(stretch, stroke)),
                _ => {
                    self.painter.line(stretch, stroke);
                }
            }
        }
    }

    pub fn trace(&self, trace: &Trace<'_>, reduced: &Reduced, width: f32) {
        let is_smoothed = self.look.smoothing > 0.0;
        if is_smoothed {
            for line in &reduced.raw {
                self.line(line, Stroke::new(1.0, trace.colour.gamma_multiply(0.3)), false);
            }
        }
        let lines = if is_smoothed { &reduced.smoothed } else { &reduced.raw };
        for line in lines {
            self.line(line, Stroke::new(width, trace.colour), trace.is_dashed);
        }
    }

    pub fn band(&self, stretch: &[[f64; 4]], colour: Color32) {
        let mut mesh = egui::Mesh::default();
        for (low, high) in
            stretch.iter().filter_map(|&[x, low, _, high]| self.place([x, low]).zip(self.place([x, high])))
        {
            let next = mesh.vertices.len() as u32;
            for corner in [low, high] {
                mesh.colored_vertex(corner, colour.gamma_multiply(0.22));
            }
            mesh.indices.extend(
                next.checked_sub(2).into_iter().flat_map(|first| [first, first + 1, next, first + 1, next, next + 1]),
            );
        }
        self.painter.add(mesh);
        self.line(
            &stretch.iter().map(|&[x, _, mean, _]| [x, mean]).collect::<Vec<_>>(),
            Stroke::new(1.8, colour),
            false,
        );
    }

    pub fn upright(&self, x: f64, stroke: Stroke) {
        x.is_finite().then(|| {
            self.painter.vline(self.transform.position_from_point_x(x), self.transform.frame().y_range(), stroke)
        });
    }

    /// Arrowheads along the edge beyond which the points lie.
    pub fn arrows(&self, outside: &Outside, colour: Color32) {
        let frame = self.transform.frame();
        let (tip, base) =
            if outside.is_above { (frame.top(), frame.top() + 6.0) } else { (frame.bottom(), frame.bottom() - 6.0) };
        let mut drawn = f32::NEG_INFINITY;
        for x in outside.xs.iter().map(|x| self.transform.position_from_point_x(*x)) {
            if x - drawn >= 9.0 {
                let corners = vec![pos2(x - 4.0, base), pos2(x, tip), pos2(x + 4.0, base)];
                self.painter.add(Shape::convex_polygon(corners, colour, Stroke::NONE));
                drawn = x;
            }
        }
    }

    /// A word at the top beside `x`, on the side that has room and beneath any label that is in its way.
    pub fn label(&self, x: f32, text: String, colour: Color32) {
        const MOST_LINES: usize = 5;
        let frame = self.transform.frame();
        let mut labels = self.labels.borrow_mut();
        if !frame.x_range().expand(1.0).contains(x) {
            return;
        }
        let galley = self.painter.layout_no_wrap(text, FontId::proportional(CAPTION), colour);
        let size = galley.size();
        let left = if x + size.x + 3.0 > frame.right() { x - size.x - 3.0 } else { x + 3.0 };
        let mut places =
            (0..MOST_LINES).map(|line| Rect::from_min_size(pos2(left, frame.top() + 7.0 + line as f32 * size.y), size));
        if let Some(place) =
            places.find(|place| !labels.iter().any(|other| other.intersects(place.expand2(egui::vec2(6.0, -1.0)))))
        {
            self.painter.rect_filled(place, 2, self.backdrop.gamma_multiply(0.8));
            self.painter.galley(place.min, galley, colour);
            labels.push(place);
        }
    }
}

fn dashes(mut points: Vec<egui::Pos2>, stroke: Stroke) -> Vec<Shape> {
    // egui cuts a dash at every point, and pieces shorter than a pixel or two come out as specks.
    let end = points.last().copied();
    points.dedup_by(|next, kept| next.distance(*kept) < 3.0 && Some(*next) != end);
    Shape::dashed_line(&points, stroke, 5.0, 4.0)
}
