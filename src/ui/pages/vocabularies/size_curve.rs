//! The chart of the tokens that a corpus needs as each vocabulary is cut smaller.

use egui::Ui;
use egui_plot::{Line, Points};

use crate::core::vocab::curve::Point;
use crate::core::vocab::usage::Usage;
use crate::ui::Cx;
use crate::ui::theme::Tokens;
use crate::ui::widgets::{self, Scale};
use crate::words::{numbers, say};

/// One vocabulary's line.
pub struct Trace<'a> {
    pub name: &'a str,
    pub colour: egui::Color32,
    pub usage: &'a Usage,
}

impl Trace<'_> {
    fn whole(&self) -> Point {
        Point { size: self.usage.size as u64, tokens: self.usage.total.tokens }
    }

    fn points(&self) -> impl Iterator<Item = Point> {
        self.usage.curve.iter().copied().chain(self.usage.curve.is_empty().then(|| self.whole()))
    }
}

pub fn card(ui: &mut Ui, cx: Cx<'_>, all: &[Trace<'_>]) {
    let figures = || {
        let rows = all.iter().flat_map(|one| {
            one.points().map(|point| vec![one.name.to_owned(), point.size.to_string(), point.tokens.to_string()])
        });
        [["column_vocabulary", "compare_size", "compare_tokens"].map(|key| cx.say(key)).to_vec()]
            .into_iter()
            .chain(rows)
            .collect()
    };
    let place = |point: Point| [Scale::Log.place(point.size.max(1) as f64), point.tokens as f64];
    widgets::chart_card(
        ui,
        cx,
        &cx.say("compare_curve"),
        figures,
        |_| {},
        |ui| {
            let height = (ui.clip_rect().bottom() - ui.cursor().top() - 90.0).clamp(200.0, 460.0);
            let plot = widgets::plot(ui, "size curve", [Scale::Log, Scale::Linear]).height(height).include_y(0.0).show(
                ui,
                |plot| {
                    for one in all {
                        plot.line(
                            Line::new(one.name.to_owned(), one.points().map(place).collect::<Vec<_>>())
                                .color(one.colour)
                                .width(2.0),
                        );
                        plot.points(
                            Points::new(one.name.to_owned(), vec![place(one.whole())]).color(one.colour).radius(4.5),
                        );
                    }
                    plot.pointer_coordinate()
                },
            );
            let distance = |point: &Point, x: f64| (place(*point)[0] - x).abs();
            let nearest = plot.inner.and_then(|at| {
                all.iter().flat_map(Trace::points).min_by(|a, b| distance(a, at.x).total_cmp(&distance(b, at.x)))
            });
            if let Some(size) = nearest.map(|point| point.size)
                && plot.response.hovered()
            {
                let x = plot.transform.position_from_point_x(Scale::Log.place(size as f64));
                ui.painter().vline(x, plot.transform.frame().y_range(), (1.0, Tokens::of(ui).weak));
                plot.response.on_hover_ui_at_pointer(|ui| {
                    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
                    ui.label(say!(cx, "labelled", label = cx.say("compare_size"), text = numbers::count(size)));
                    for (one, point) in
                        all.iter().filter_map(|one| Some((one, one.points().find(|point| point.size == size)?)))
                    {
                        let more = numbers::percent(point.tokens as f64 / one.usage.total.tokens.max(1) as f64 - 1.0);
                        ui.colored_label(
                            one.colour,
                            say!(cx, "compare_cost", name = one.name, tokens = point.tokens, more = more),
                        );
                    }
                });
            }
            widgets::legend(ui, all.iter().map(|one| (one.name.to_owned(), one.colour)));
            widgets::caption(ui, cx.say("compare_curve_hint"));
        },
    );
}
