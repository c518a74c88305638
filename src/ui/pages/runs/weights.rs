//! A checkpoint's tensors as a tree, and the selected one's histogram.

use std::collections::HashSet;

use egui::{Frame, Margin, Panel, Ui};

use crate::app::runs::Entry;
use crate::app::weights::{View, WeightsCommand, has_weights};
use crate::core::error::Cause;
use crate::core::run::{Checkpoint, Run};
use crate::core::weights::{Drift, Node, Statistics, Tree};
use crate::ui::theme::{Tokens, Tone};
use crate::ui::widgets::{self, Bars, Cell, Column, Table};
use crate::ui::{Cx, icons};
use crate::words::{self, numbers, say, weights};
use crate::workspace::weights::{Weighed, has_average};

#[derive(Default)]
pub struct WeightsTab {
    /// The groups that the user opened or closed. The top level starts open.
    toggled: HashSet<String>,
    /// The row that the arrow keys move from, which may be a group.
    cursor: Option<String>,
    revealed: Option<String>,
}

impl WeightsTab {
    pub fn show(&mut self, ui: &mut Ui, cx: Cx<'_>, entry: &Entry) {
        let state = &cx.state.weights;
        let Some(checkpoint) = state.checkpoint(&cx.state.runs) else { return };
        toolbar(ui, cx, &entry.run, checkpoint);
        if state.view == View::History {
            return super::history::show(ui, cx);
        }
        let Some(weighed) = widgets::ready(ui, cx, state.shown.outcome()) else { return };
        let Weighed { statistics, tree, comparison, .. } = weighed;
        // The answer on show may still be that for the base before.
        let against = state.shown.query().and_then(|query| query.against.as_ref());
        let comparison = comparison.as_ref().filter(|comparison| Some(&comparison.against) == against);
        if against.is_some() && comparison.is_none() {
            widgets::ready::<Drift>(ui, cx, None);
        }
        let drift = comparison.map(|comparison| &*comparison.drift);
        summary(ui, cx, checkpoint, statistics, drift);
        let selected = tree.nodes.iter().find(|node| node.is_tensor() && Some(&node.name) == state.tensor.as_ref());
        if let Some(node) = selected {
            let panel = Panel::bottom("tensor")
                .resizable(false)
                .show_separator_line(false)
                .frame(Frame::new().inner_margin(Margin { top: 8, ..Margin::ZERO }));
            panel.show(ui, |ui| widgets::card(ui, |ui| detail(ui, cx, statistics, node, entry.colour)));
        }
        widgets::card(ui, |ui| self.tree_ui(ui, cx, statistics, tree, drift));
    }

    fn is_open(&self, node: &Node) -> bool {
        (node.depth == 0) != self.toggled.contains(&node.name)
    }

    fn toggle(&mut self, node: &Node) {
        if !self.toggled.remove(&node.name) {
            self.toggled.insert(node.name.clone());
        }
    }

    /// Opens the groups above a tensor that was selected from elsewhere.
    fn reveal(&mut self, tree: &Tree, tensor: Option<&String>) -> bool {
        if self.revealed.as_ref() == tensor {
            return false;
        }
        let Some(index) = tree.nodes.iter().position(|node| node.is_tensor() && Some(&node.name) == tensor) else {
            return false;
        };
        for group in tree.nodes.iter().filter(|node| node.inner.contains(&index)) {
            if !self.is_open(group) {
                self.toggle(group);
            }
        }
        self.revealed = tensor.cloned();
        self.cursor = tensor.cloned();
        true
    }

    fn rows<'a>(&self, tree: &'a Tree, filter: &str) -> Vec<&'a Node> {
        if !filter.is_empty() {
            return tree
                .nodes
                .iter()
                .filter(|node| node.is_tensor() && widgets::matches_filter(&node.name, filter))
                .collect();
        }
        let mut rows = Vec::new();
        let mut index = 0;
        while let Some(node) = tree.nodes.get(index) {
            rows.push(node);
            index = if self.is_open(node) { index + 1 } else { node.inner.end.max(index + 1) };
        }
        rows
    }

    fn tree_ui(&mut self, ui: &mut Ui, cx: Cx<'_>, statistics: &Statistics, tree: &Tree, drift: Option<&Drift>) {
        let filter = cx.state.weights.filter.trim();
        let is_revealed = self.reveal(tree, cx.state.weights.tensor.as_ref());
        let rows = self.rows(tree, filter);
        if rows.is_empty() {
            widgets::caption(ui, cx.say("filter_no_match"));
            return;
        }
        // What does not fit is in the card beneath.
        let figures: &[usize] = if ui.available_width() > 1000.0 {
            &[0, 1, 2, 3, 4]
        } else if drift.is_some() {
            &[4]
        } else {
            &[1, 4]
        };
        let mut columns = vec![
            Column::text(cx.say("weights_tensor"), 180.0),
            Column::fixed(cx.say("weights_shape"), if figures.len() > 2 { 170.0 } else { 104.0 }),
            Column::number(cx.say("weights_values"), 64.0),
        ];
        columns.extend(figures.iter().map(|&at| Column::number(cx.say(weights::FIGURES[at]), 78.0)));
        if drift.is_some() {
            columns.push(Column::number(cx.say("weights_change"), 78.0));
        }
        let selected = rows.iter().position(|node| Some(&node.name) == self.cursor.as_ref());
        let table = Table {
            id: "tensors",
            columns,
            rows: rows.len(),
            selectable: true,
            selected,
            scroll_to: selected.filter(|_| is_revealed),
            ..Table::default()
        };
        let clicked = table.show(ui, |row| {
            let node = rows[row];
            let all = weights::figures(&rows[row].moments);
            let caret = if node.is_tensor() {
                " "
            } else if self.is_open(node) {
                icons::CARET_DOWN
            } else {
                icons::CARET_RIGHT
            };
            let name = if filter.is_empty() {
                Cell { indent: node.depth as f32 * 12.0, ..Cell::code(format!("{caret} {}", node.label())) }
            } else {
                Cell { keeps_end: true, ..Cell::code(&node.name) }
            };
            let tensor = statistics.model.tensors.get(&node.name).filter(|_| node.is_tensor());
            let kind = Cell::code(
                tensor.map(|tensor| format!("{} {}", tensor.dtype, weights::shape(&tensor.shape))).unwrap_or_default(),
            )
            .tone(Tone::Weak);
            let tone = if node.moments.is_finite() { Tone::Normal } else { Tone::Error };
            let mut cells = vec![name.tone(tone), kind, values(node.elements).into()];
            cells.extend(figures.iter().map(|&at| Cell::from(all[at].clone()).tone(tone)));
            if let Some(drift) = drift {
                cells.push(weights::change(tree.change(node, drift)).into());
            }
            cells
        });
        let is_entered = clicked.has_focus
            && ui.input(|input| input.key_pressed(egui::Key::Enter) || input.key_pressed(egui::Key::Space));
        let Some(node) = clicked.row.or(selected.filter(|_| is_entered)).map(|row| rows[row]) else { return };
        self.cursor = Some(node.name.clone());
        if node.is_tensor() {
            self.revealed = self.cursor.clone();
            cx.send(WeightsCommand::Select(node.name.clone()));
        } else if is_entered || clicked.by_pointer {
            self.toggle(node);
        }
    }
}

fn values(count: u64) -> String {
    if count < 100_000 { numbers::count(count) } else { numbers::short(count as f64) }
}

fn toolbar(ui: &mut Ui, cx: Cx<'_>, run: &Run, checkpoint: &Checkpoint) {
    let state = &cx.state.weights;
    ui.horizontal_wrapped(|ui| {
        let mut view = state.view;
        let mut averaged = state.averaged;
        let mut filter = state.filter.clone();
        let offers_history = run.checkpoints.len() > 1 || view == View::History;
        if offers_history
            && widgets::segmented(
                ui,
                &mut view,
                [(View::Tensors, cx.say("weights_tensors")), (View::History, cx.say("weights_history"))],
            )
        {
            // A click on the heat map filters the tensors, which must not hide its other rows on the way back.
            cx.send(WeightsCommand::Filter(String::new()));
            cx.send(WeightsCommand::Show(view));
        }
        if has_average(checkpoint)
            && widgets::segmented(
                ui,
                &mut averaged,
                [(false, cx.say("weights_trained")), (true, cx.say("weights_averaged"))],
            )
        {
            cx.send(WeightsCommand::SetAveraged(averaged));
        }
        if view == View::Tensors {
            base_picker(ui, cx, run, checkpoint);
        }
        if widgets::text_field(
            ui,
            &mut filter,
            &cx.say("weights_filter"),
            ui.available_size_before_wrap().x.clamp(110.0, 260.0),
        )
        .changed()
        {
            cx.send(WeightsCommand::Filter(filter));
        }
    });
}

fn base_picker(ui: &mut Ui, cx: Cx<'_>, run: &Run, shown: &Checkpoint) {
    let name = |other: &Run, saved: &Checkpoint| {
        let step = words::runs::step(cx.lang, saved);
        if other.path == run.path { step } else { format!("{} · {step}", other.name) }
    };
    let others = cx
        .state
        .runs
        .all
        .values()
        .map(|entry| &*entry.run)
        .filter(|other| other.path != run.path && other.policy() == run.policy());
    let all =
        [run].into_iter().chain(others).flat_map(|run| run.checkpoints.iter().rev().map(move |saved| (run, saved)));
    let options = all
        .filter(|(_, saved)| saved.path != shown.path && has_weights(saved))
        .map(|(run, saved)| (Some(saved.path.clone()), name(run, saved)));
    let current = cx.state.weights.base(&cx.state.runs).map_or_else(
        || cx.say("weights_compare"),
        |(run, saved)| say!(cx, "weights_against", checkpoint = name(run, saved)),
    );
    if let Some(path) = widgets::picker(
        ui,
        &cx.say("weights_compare"),
        &current,
        [(None, cx.say("weights_compare_none"))].into_iter().chain(options),
    ) {
        cx.send(WeightsCommand::CompareWith(path));
    }
}

fn summary(ui: &mut Ui, cx: Cx<'_>, checkpoint: &Checkpoint, statistics: &Statistics, drift: Option<&Drift>) {
    let line = format!("{} · {}", words::runs::step(cx.lang, checkpoint), weights::total(cx.lang, statistics));
    ui.add(
        egui::Label::new(widgets::toned(
            ui,
            line,
            if statistics.total().is_finite() { Tone::Weak } else { Tone::Error },
        ))
        .wrap(),
    );
    match drift.map(|drift| (drift.total, drift.unmatched.first(), drift.unmatched.len())) {
        Some((None, ..)) => {
            widgets::banner(ui, Tone::Warning, &cx.lang.error(&Cause::NoSharedTensors.at(&statistics.model.path)))
        }
        Some((Some(change), first, count)) => {
            let unmatched = first.map(|first| say!(cx, "weights_unmatched", count = count, tensor = first));
            ui.label([weights::drift(cx.lang, change)].into_iter().chain(unmatched).collect::<Vec<_>>().join(" · "));
        }
        None => {}
    }
}

fn detail(ui: &mut Ui, cx: Cx<'_>, statistics: &Statistics, node: &Node, colour: usize) {
    let Some(tensor) = statistics.model.tensors.get(&node.name) else { return };
    ui.spacing_mut().item_spacing.y = 4.0;
    widgets::section_header(ui, &node.name, |ui| {
        widgets::copy_button(ui, cx, || node.name.clone());
        widgets::field_label(
            ui,
            &format!("{} {} · {}", tensor.dtype, weights::shape(&tensor.shape), numbers::count(node.elements)),
        );
    });
    let figures = weights::FIGURES
        .into_iter()
        .zip(weights::figures(&node.moments))
        .map(|(key, value)| format!("{}\u{a0}{value}", cx.say(key)));
    widgets::caption(ui, figures.collect::<Vec<_>>().join(" · "));
    ui.allocate_ui(egui::vec2(ui.available_width(), 84.0), |ui| {
        ui.set_min_height(84.0);
        match widgets::ready(ui, cx, cx.state.weights.histogram.outcome()) {
            Some(Some(histogram)) => {
                let edge = |bar: usize| {
                    numbers::significant(
                        histogram.low + (histogram.high - histogram.low) * bar as f64 / histogram.counts.len() as f64,
                        3,
                    )
                };
                let bars = Bars {
                    counts: &histogram.counts,
                    ends: [edge(0), edge(histogram.counts.len())],
                    colour: Tokens::of(ui).series(colour),
                    height: 84.0,
                };
                bars.show(ui, |bar| {
                    say!(cx, "histogram_bar", from = edge(bar), to = edge(bar + 1), count = histogram.counts[bar])
                });
            }
            Some(None) => {
                widgets::caption(ui, cx.say("weights_no_finite"));
            }
            None => {}
        }
    });
}
