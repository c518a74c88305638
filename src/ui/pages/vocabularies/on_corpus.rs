//! What each vocabulary makes of the corpus, and what a smaller one would cost.

use egui::Ui;
use egui_plot::{Line, Points};

use crate::core::corpus::Stats;
use crate::core::vocab::curve::Point;
use crate::ui::Cx;
use crate::ui::theme::{Tokens, Tone};
use crate::ui::widgets::{self, Cell, Column, Scale, Table};
use crate::words::{numbers, say, tokens};
use crate::workspace::vocabularies::Vocabulary;

struct Measured<'a> {
    vocabulary: &'a Vocabulary,
    colour: egui::Color32,
    stats: &'a Stats,
    curve: &'a [Point],
}

pub fn show(ui: &mut Ui, cx: Cx<'_>) {
    let (mut all, mut has_said) = (Vec::new(), false);
    for (vocabulary, colour) in &cx.state.vocabularies.all {
        let outcome = cx.state.comparison.on_corpus.get(&vocabulary.id).and_then(|measured| measured.outcome());
        match outcome {
            Some(Ok(figures)) => {
                let (stats, curve) = (&figures.stats, &figures.curve);
                all.push(Measured { vocabulary, colour: Tokens::of(ui).series(*colour), stats, curve })
            }
            // A fault of the corpus is the same for all.
            _ if !has_said => {
                widgets::ready(ui, cx, outcome);
                has_said = true;
            }
            _ => {}
        }
    }
    let Some(first) = all.first() else { return };
    if cx.state.comparison.on_corpus.values().any(|counted| counted.is_outdated()) {
        crate::ui::pages::shelf::corpus_changed(ui, cx);
    }
    first.stats.faults.iter().take(3).for_each(|fault| widgets::banner(ui, Tone::Warning, &cx.lang.error(fault)));
    let column = |(index, key): (usize, &&str)| {
        if index == 0 { Column::text(cx.say(key), 150.0) } else { Column::number(cx.say(key), 116.0) }
    };
    let table = Table {
        id: "usage",
        columns: tokens::USAGE_COLUMNS.iter().enumerate().map(column).collect(),
        rows: all.len(),
        visible_rows: Some(10),
        ..Table::default()
    };
    widgets::card(ui, |ui| {
        table.show(ui, |row| {
            let mut cells: Vec<Cell> =
                tokens::usage_row(all[row].vocabulary, Some(all[row].stats)).into_iter().map(Cell::from).collect();
            cells[0].colour = Some(all[row].colour);
            cells
        })
    });
    if first.stats.tokens.total > 0 {
        curve_card(ui, cx, &all);
    }
}

impl Measured<'_> {
    fn whole(&self) -> Point {
        Point { size: self.vocabulary.size() as u64, tokens: self.stats.tokens.total }
    }

    fn points(&self) -> impl Iterator<Item = Point> {
        self.curve.iter().copied().chain(self.curve.is_empty().then(|| self.whole()))
    }
}

fn curve_card(ui: &mut Ui, cx: Cx<'_>, all: &[Measured<'_>]) {
    let figures = || {
        let rows = all.iter().flat_map(|one| {
            one.points()
                .map(|point| vec![one.vocabulary.name.clone(), point.size.to_string(), point.tokens.to_string()])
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
                            Line::new(one.vocabulary.name.clone(), one.points().map(place).collect::<Vec<_>>())
                                .color(one.colour)
                                .width(2.0),
                        );
                        plot.points(
                            Points::new(one.vocabulary.name.clone(), vec![place(one.whole())])
                                .color(one.colour)
                                .radius(4.5),
                        );
                    }
                    plot.pointer_coordinate()
                },
            );
            let distance = |point: &Point, x: f64| (place(*point)[0] - x).abs();
            let nearest = plot.inner.and_then(|at| {
                all.iter().flat_map(Measured::points).min_by(|a, b| distance(a, at.x).total_cmp(&distance(b, at.x)))
            });
            if let Some(size) = nearest.map(|point| point.size).filter(|_| plot.response.hovered()) {
                let x = plot.transform.position_from_point_x(Scale::Log.place(size as f64));
                ui.painter().vline(x, plot.transform.frame().y_range(), (1.0, Tokens::of(ui).weak));
                plot.response.on_hover_ui_at_pointer(|ui| {
                    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
                    ui.label(say!(cx, "labelled", label = cx.say("compare_size"), text = numbers::count(size)));
                    for (one, point) in
                        all.iter().filter_map(|one| Some((one, one.points().find(|point| point.size == size)?)))
                    {
                        let more = numbers::percent(point.tokens as f64 / one.stats.tokens.total.max(1) as f64 - 1.0);
                        ui.colored_label(
                            one.colour,
                            say!(cx, "compare_cost", name = &one.vocabulary.name, tokens = point.tokens, more = more),
                        );
                    }
                });
            }
            widgets::legend(ui, all.iter().map(|one| (one.vocabulary.name.clone(), one.colour)));
            widgets::caption(ui, cx.say("compare_curve_hint"));
        },
    );
}
