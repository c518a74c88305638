//! One metric's chart. The x range is ours and shared; the y range fits the bulk of what is in view.

use egui::{Key, Modifiers, Rect, Response, Shape, Stroke, Ui, pos2, vec2};
use egui_plot::{PlotBounds, PlotPoint, PlotTransform};

use super::canvas::Canvas;
use super::traces::{Axis, Trace};
use super::{Click, Look, Shared, seeds};
use crate::core::catalog::status::Activity;
use crate::core::metrics::{self, Rank, Reduced};
use crate::ui::theme::{Tokens, Tone};
use crate::ui::widgets::{self, toned};
use crate::ui::{Cx, icons};
use crate::words::scale::range_of;
use crate::words::{curves, numbers, say};

pub struct Chart<'a> {
    pub name: &'a str,
    pub traces: &'a [Trace<'a>],
    pub look: Look,
    pub height: f32,
    /// Unset where it cannot be enlarged.
    pub is_enlarged: Option<bool>,
}

impl Chart<'_> {
    /// Gives whether it is to be enlarged or shrunk.
    pub fn show(&self, ui: &mut Ui, cx: Cx<'_>, shared: &mut Shared) -> bool {
        let figures = || {
            let rows = self
                .traces
                .iter()
                .filter_map(|trace| Some(curves::csv_rows(&cx.run_name(trace.run), trace.series(self.name)?)))
                .flatten();
            [vec![cx.say("page_runs"), cx.say("column_step"), self.name.to_owned()]].into_iter().chain(rows).collect()
        };
        let mut is_toggled = false;
        let cursor = shared.cursor;
        let actions = |ui: &mut Ui| {
            if let Some((icon, name)) = self.is_enlarged.map(|is_enlarged| {
                if is_enlarged { (icons::ARROWS_IN, "curves_shrink") } else { (icons::ARROWS_OUT, "curves_enlarge") }
            }) {
                is_toggled = widgets::icon_button(ui, icon, &cx.say(name)).clicked();
            }
            if let [trace] = self.traces
                && let Some(point) = trace
                    .series(self.name)
                    .and_then(|series| cursor.map_or(series.last(), |x| series.nearest(|point| trace.x(point), x)))
            {
                ui.label(
                    toned(
                        ui,
                        numbers::real(point.value),
                        if point.value.is_finite() { Tone::Normal } else { Tone::Error },
                    )
                    .monospace(),
                );
            }
        };
        let is_posing = widgets::is_posing(ui, self.name);
        widgets::chart_card(ui, cx, self.name, figures, actions, |ui| {
            let place = Rect::from_min_size(ui.cursor().min, vec2(ui.available_width(), self.height));
            if ui.is_rect_visible(place) {
                self.plot(ui, cx, shared)
            } else {
                ui.add_space(self.height)
            }
            if is_posing {
                widgets::legend(ui, self.traces.iter().map(|trace| (cx.run_name(trace.run), trace.colour)));
            }
        });
        is_toggled
    }

    fn extent(&self, cx: Cx<'_>) -> Option<[f64; 2]> {
        let logged =
            self.traces.iter().filter_map(|trace| Some((trace, trace.series(self.name)?))).flat_map(
                |(trace, series)| [series.first(), series.last()].into_iter().flatten().map(|end| trace.x(&end)),
            );
        // The rest of a plan that was given up would only squeeze what happened.
        let has_stopped = |trace: &Trace<'_>| {
            let status = cx.state.curves.status(&trace.run.path);
            status.is_some_and(|status| status.has_stopped_early()) && trace.series(self.name).is_some()
        };
        let going = self.traces.iter().filter(|trace| !has_stopped(trace));
        let planned = going.flat_map(|trace| trace.planned(self.name)).map(|point| point[0]);
        // A run may have ended after its last point, and that is marked.
        let ends = self.traces.iter().filter_map(|trace| {
            let step = cx.state.curves.status(&trace.run.path)?.step?;
            Some(trace.x_of_step(step, Some(trace.series(self.name)?)))
        });
        range_of(logged.chain(planned).chain(ends), 0.01)
    }

    fn plot(&self, ui: &mut Ui, cx: Cx<'_>, shared: &mut Shared) {
        let Some(view) = self.extent(cx).map(|whole| shared.view.unwrap_or(whole)) else {
            ui.add_sized(
                [ui.available_width(), self.height],
                egui::Label::new(toned(ui, cx.say("curves_no_axis"), Tone::Weak)),
            );
            return;
        };
        let columns = (ui.available_width() / 2.0) as usize;
        let reduce = |trace: &Trace<'_>| {
            trace
                .series(self.name)
                .map(|series| series.reduce(|point| trace.x(point), view[0]..=view[1], columns, self.smoothing(trace)))
        };
        let reduced: Vec<_> = self.traces.iter().map(|trace| reduce(trace).unwrap_or_default()).collect();
        let planned: Vec<_> = self.traces.iter().map(|trace| trace.planned(self.name)).collect();
        let [low, high] = self.heights(&reduced, &planned, view).unwrap_or([0.0, 1.0]);

        let mut plot = widgets::plot(ui, self.name, [widgets::Scale::Linear, self.look.scale]).height(self.height);
        if self.traces.iter().all(|trace| trace.axis == Axis::Step) {
            plot = widgets::with_whole_x_ticks(plot);
        }
        let fixed = plot
            .allow_zoom(false)
            .allow_drag(false)
            .allow_boxed_zoom(false)
            .allow_axis_zoom_drag(false)
            .allow_double_click_reset(false);
        let plot =
            fixed.show(ui, |plot| plot.set_plot_bounds(PlotBounds::from_min_max([view[0], low], [view[1], high])));
        let canvas = Canvas::new(ui, &plot.transform, self.look);
        let pointed = plot.response.hover_pos().map(|at| plot.transform.value_from_position(at));
        let nearest = pointed.and_then(|at| self.nearest_trace(at));
        for (index, trace) in self.traces.iter().enumerate() {
            canvas.line(&planned[index], Stroke::new(1.4, trace.colour.gamma_multiply(0.7)), true);
            let group: Vec<_> = self
                .traces
                .iter()
                .zip(&reduced)
                .filter(|(other, _)| other.seed_group == trace.seed_group)
                .map(|(_, own)| own.smoothed.as_slice())
                .collect();
            if !self.look.averages_seeds || group.len() < 2 {
                canvas.trace(
                    trace,
                    &reduced[index],
                    if nearest == Some(index) && self.traces.len() > 1 { 2.6 } else { 1.6 },
                );
            } else if trace.seed_group == index {
                for stretch in &seeds::band(&group, view) {
                    canvas.band(stretch, trace.colour);
                }
            }
        }
        for (trace, reduced) in self.traces.iter().zip(&reduced) {
            self.endings(ui, cx, &canvas, trace);
            self.outliers(cx, &canvas, trace, reduced);
            self.marks(ui, cx, &canvas, trace, reduced);
        }
        if planned.iter().any(|plan| !plan.is_empty()) {
            canvas.label(canvas.transform.frame().right(), cx.say("curves_planned"), Tokens::of(ui).weak);
        }
        if let Some(x) = shared.cursor {
            canvas.upright(x, Stroke::new(1.0, Tokens::of(ui).weak));
        }
        shared.next_cursor = pointed.map(|at| at.x).or(shared.next_cursor);
        plot.response.widget_info(|| {
            egui::WidgetInfo::labeled(egui::accesskit::Role::Figure, true, say!(cx, "curves_chart", name = self.name))
        });
        let narrowest = if self.look.axis == Axis::Step { 2.0 } else { 1e-5 };
        navigate(ui, &plot.response, &plot.transform, view, narrowest, shared);
        if plot.response.double_clicked() || plot.response.triple_clicked() {
            shared.click = None;
        } else if plot.response.clicked() {
            shared.click = pointed.and_then(|at| self.click(ui, at.x, nearest));
            ui.request_repaint();
        }
        if let Some(at) = pointed {
            plot.response.on_hover_ui_at_pointer(|ui| self.values(ui, cx, at.x, nearest));
        }
    }

    /// The bulk of each run is found by itself, so that runs of different sizes are all shown.
    fn heights(&self, reduced: &[Reduced], planned: &[Vec<[f64; 2]>], view: [f64; 2]) -> Option<[f64; 2]> {
        let scale = self.look.scale;
        let mut places = Vec::new();
        for own in reduced {
            let within = own.raw.iter().flat_map(|line| heights_within(line, view, scale));
            if self.look.fits_outliers {
                places.extend(within);
            } else {
                let values: Vec<_> = within.map(|place| scale.value(place)).collect();
                places.extend(scale.bulk(self.name, &values).into_iter().flatten());
            }
        }
        places.extend(planned.iter().flat_map(|line| heights_within(line, view, scale)));
        let nearby = reduced.iter().flat_map(|own| &own.raw).chain(planned).flatten();
        range_of(places.into_iter(), 0.06).or_else(|| range_of(nearby.map(|point| scale.place(point[1])), 0.06))
    }

    fn outliers(&self, cx: Cx<'_>, canvas: &Canvas<'_>, trace: &Trace<'_>, reduced: &Reduced) {
        let bounds = canvas.transform.bounds();
        let mut points = reduced.raw.concat();
        points.retain(|[x, _]| bounds.range_x().contains(x));
        for outside in self.look.scale.outside([bounds.min()[1], bounds.max()[1]], &points) {
            canvas.arrows(&outside, trace.colour);
            let [x, value] = outside.farthest;
            let words = say!(cx, if outside.is_above { "chart_above" } else { "chart_below" }, value = value);
            canvas.label(canvas.transform.position_from_point_x(x), words, trace.colour);
        }
    }

    /// Where the run diverged, and where and how it ended.
    fn endings(&self, ui: &Ui, cx: Cx<'_>, canvas: &Canvas<'_>, trace: &Trace<'_>) {
        let (Some(status), Some(series)) = (cx.state.curves.status(&trace.run.path), trace.series(self.name)) else {
            return;
        };
        let end = match status.activity {
            Some(Activity::Finished) => Some(("chart_finished", Tone::Weak)),
            Some(Activity::Crashed) => Some(("chart_crashed", Tone::Error)),
            Some(Activity::Interrupted) => Some(("chart_interrupted", Tone::Warning)),
            Some(Activity::Stalled) => Some(("chart_stalled", Tone::Warning)),
            Some(Activity::Training) | None => None,
        };
        let diverged = status.diverged_at.map(|step| (step, ("chart_diverged", Tone::Error)));
        let is_alone = self.traces.len() == 1;
        for (step, (key, tone)) in diverged.into_iter().chain(status.step.zip(end)) {
            let x = trace.x_of_step(step, Some(series));
            let colour = if is_alone { Tokens::of(ui).tone(tone) } else { trace.colour };
            canvas.upright(x, Stroke::new(1.0, colour.gamma_multiply(0.7)));
            if is_alone || tone != Tone::Weak {
                canvas.label(canvas.transform.position_from_point_x(x), cx.say(key), colour);
            }
        }
    }

    fn click(&self, ui: &Ui, x: f64, nearest: Option<usize>) -> Option<Click> {
        let trace = self.traces.get(nearest.unwrap_or(0)).filter(|trace| trace.has_log())?;
        let point = trace.series(self.name)?.nearest(|point| trace.x(point), x)?;
        Some(Click { time: ui.input(|input| input.time), run: trace.run.path.clone(), step: point.step })
    }

    fn nearest_trace(&self, at: PlotPoint) -> Option<usize> {
        let distance = |trace: &Trace<'_>| {
            trace
                .series(self.name)?
                .nearest(|point| trace.x(point), at.x)
                .map(|point| (self.look.scale.place(point.value) - at.y).abs())
        };
        self.traces
            .iter()
            .enumerate()
            .filter_map(|(index, trace)| Some((index, distance(trace).filter(|distance| distance.is_finite())?)))
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .map(|(index, _)| index)
    }

    /// Values that are not finite, resumes, the change to console values, and checkpoints.
    fn marks(&self, ui: &Ui, cx: Cx<'_>, canvas: &Canvas<'_>, trace: &Trace<'_>, reduced: &Reduced) {
        let tokens = Tokens::of(ui);
        let frame = canvas.transform.frame();
        let series = trace.series(self.name);
        let is_alone = self.traces.len() == 1;
        for (index, ends) in reduced.breaks.iter().enumerate() {
            let [left, right] = ends.map(|x| canvas.transform.position_from_point_x(x));
            let colour = if is_alone { tokens.error } else { trace.colour };
            canvas.painter.rect_filled(
                Rect::from_x_y_ranges(left - 1.0..=right + 1.0, frame.y_range()),
                0,
                colour.gamma_multiply(0.14),
            );
            if index == 0 {
                canvas.label(left.max(frame.left()), cx.say("curves_non_finite"), colour);
            }
        }
        let resumes = series
            .iter()
            .flat_map(|series| series.marked_resumes().rev().take(20))
            .map(|step| (step, "curves_resumed"));
        for (step, key) in
            resumes.chain(series.and_then(|series| series.rounded_from).map(|step| (step, "curves_from_console")))
        {
            let x = trace.x_of_step(step, series);
            canvas.upright(x, Stroke::new(1.0, trace.colour.gamma_multiply(0.5)));
            if is_alone && x.is_finite() {
                canvas.label(canvas.transform.position_from_point_x(x), cx.say(key), tokens.weak);
            }
        }
        for x in trace
            .run
            .checkpoints
            .iter()
            .filter_map(|saved| saved.step)
            .map(|step| trace.x_of_step(step, series))
            .filter(|x| x.is_finite() && is_alone)
        {
            let foot = pos2(canvas.transform.position_from_point_x(x), frame.bottom());
            canvas.painter.add(Shape::convex_polygon(
                vec![foot - vec2(4.0, 0.0), foot - vec2(0.0, 6.0), foot + vec2(4.0, 0.0)],
                tokens.weak,
                Stroke::NONE,
            ));
        }
    }

    fn values(&self, ui: &mut Ui, cx: Cx<'_>, x: f64, nearest: Option<usize>) {
        ui.spacing_mut().item_spacing.y = 2.0;
        ui.spacing_mut().interact_size.y = 16.0;
        for (index, trace) in self.traces.iter().enumerate() {
            let Some(point) = trace.series(self.name).and_then(|series| series.nearest(|point| trace.x(point), x))
            else {
                continue;
            };
            ui.horizontal(|ui| {
                widgets::dot(ui, trace.colour);
                let tone = if nearest == Some(index) { Tone::Strong } else { Tone::Weak };
                ui.label(toned(ui, numbers::significant(point.value, 6), tone).monospace());
                ui.label(toned(
                    ui,
                    format!("{} · {}", cx.run_name(trace.run), say!(cx, "checkpoint_step", step = point.step)),
                    tone,
                ));
            });
        }
        if self.traces.iter().any(|trace| self.smoothing(trace) > 0.0) {
            widgets::field_label(ui, &cx.say("curves_raw_values"));
        }
        if self.click(ui, x, nearest).is_some() {
            widgets::field_label(ui, &cx.say("chart_click"));
        }
    }

    /// A schedule or a counter has no noise to smooth, and an average of a few points only lags behind them.
    fn smoothing(&self, trace: &Trace<'_>) -> f64 {
        const FEWEST_POINTS: usize = 20;
        let (rank, _) = metrics::order(self.name);
        let is_short = trace.series(self.name).is_none_or(|series| series.count() < FEWEST_POINTS);
        if is_short || matches!(rank, Rank::LearningRate | Rank::Counter) { 0.0 } else { self.look.smoothing }
    }
}

/// How high a line is at its points in `view`, and where it leaves it.
fn heights_within(line: &[[f64; 2]], view: [f64; 2], scale: widgets::Scale) -> impl Iterator<Item = f64> {
    let inside = line
        .iter()
        .filter(move |point| (view[0]..=view[1]).contains(&point[0]))
        .map(move |point| scale.place(point[1]));
    let at_edge = move |edge: f64| {
        let &[[from, first], [to, second]] = line.windows(2).find(|pair| pair[0][0] < edge && edge < pair[1][0])?
        else {
            return None;
        };
        Some(egui::lerp(scale.place(first)..=scale.place(second), (edge - from) / (to - from)))
    };
    inside.chain(view.into_iter().filter_map(at_edge))
}

/// Dragging pans, Ctrl with the wheel zooms, and a double click shows all. With the focus, the arrows and Home do the same.
fn navigate(
    ui: &Ui,
    response: &Response,
    transform: &PlotTransform,
    [from, to]: [f64; 2],
    narrowest: f64,
    shared: &mut Shared,
) {
    let arrows = egui::EventFilter { horizontal_arrows: true, vertical_arrows: true, ..Default::default() };
    ui.memory_mut(|memory| memory.set_focus_lock_filter(response.id, arrows));
    widgets::focus_ring(ui, response);
    let pressed =
        |key| f64::from(response.has_focus() && ui.input_mut(|input| input.consume_key(Modifiers::NONE, key)));
    let shift = (pressed(Key::ArrowRight) - pressed(Key::ArrowLeft)) * (to - from) / 10.0
        - f64::from(response.drag_delta().x) * transform.dvalue_dpos()[0];
    let by_wheel = response
        .hover_pos()
        .map(|at| (transform.value_from_position(at).x, f64::from(ui.input(|input| input.zoom_delta()))));
    let by_keys = (from.midpoint(to), 1.5f64.powf(pressed(Key::ArrowUp) - pressed(Key::ArrowDown)));
    let zoom = by_wheel.into_iter().chain([by_keys]).find(|(_, zoom)| *zoom != 1.0);
    let moved = [from, to].map(|end| zoom.map_or(end, |(centre, zoom)| centre + (end - centre) / zoom) + shift);
    if response.double_clicked() || pressed(Key::Home) > 0.0 {
        shared.view = None;
    } else if moved != [from, to] && (narrowest.min((to - from) * 0.99)..1e15).contains(&(moved[1] - moved[0])) {
        shared.view = Some(moved);
        ui.request_repaint();
    }
}
