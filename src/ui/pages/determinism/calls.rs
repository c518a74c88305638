//! The aligned calls of one step and rank.

use egui::Ui;

use crate::app::determinism::DeterminismCommand;
use crate::app::tasks::fingerprint;
use crate::core::determinism::{Analysis, Cell, Outcome};
use crate::ui::theme::Tone;
use crate::ui::widgets::{self, Column, Table};
use crate::ui::{Cx, icons};
use crate::words::{determinism as words, numbers};

#[derive(Default)]
pub struct Calls {
    filter: String,
    only_different: bool,
    /// The rows that pass, and what they were worked out from. A dump has too many to filter in every frame.
    shown: Vec<usize>,
    shown_key: u64,
    /// The selected row that is in view.
    revealed: Option<usize>,
}

pub fn tone(outcome: Outcome) -> Tone {
    match outcome {
        Outcome::Equal => Tone::Weak,
        Outcome::InputsDiffer | Outcome::OutputsDiffer => Tone::Error,
        Outcome::Race | Outcome::OnlyInTarget | Outcome::OnlyInGolden => Tone::Info,
    }
}

impl Calls {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        cx: Cx<'_>,
        analysis: &Analysis,
        index: usize,
        cell: &Cell,
        row: Option<usize>,
    ) {
        ui.horizontal(|ui| {
            widgets::segmented(
                ui,
                &mut self.only_different,
                [(false, cx.say("diverge_all")), (true, cx.say("diverge_different"))],
            );
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                if !self.filter.trim().is_empty()
                    && widgets::icon_button(ui, icons::EYE_SLASH, &cx.say("diverge_exclude_typed")).clicked()
                {
                    cx.send(DeterminismCommand::Exclude(std::mem::take(&mut self.filter).trim().to_owned()));
                }
                ui.push_id("filter", |ui| {
                    widgets::text_field(ui, &mut self.filter, &cx.say("diverge_filter"), f32::INFINITY)
                });
            });
        });
        let revision = cx.state.determinism.divergence.value().map(|divergence| divergence.study_revision);
        let key = fingerprint((revision, index, &self.filter, self.only_different));
        if self.shown_key != key {
            let passes = |&row: &usize| {
                (!self.only_different || cell.rows[row].outcome != Outcome::Equal)
                    && widgets::matches_filter(cell.name(row), &self.filter)
            };
            self.shown = (0..cell.rows.len()).filter(passes).collect();
            self.shown_key = key;
            self.revealed = None;
        }
        let rows = &self.shown;
        if rows.is_empty() {
            widgets::caption(ui, cx.say(if cell.rows.is_empty() { "diverge_no_calls" } else { "filter_no_match" }));
            return;
        }
        let columns = vec![
            Column::number(String::new(), if cell.rows.len() < 1000 { 36.0 } else { 72.0 }),
            Column::text(cx.say("diverge_call"), 120.0),
            Column::fixed(String::new(), 112.0),
        ];
        let selected = row.and_then(|row| rows.binary_search(&row).ok());
        let mut scroll_to = None;
        if selected.is_some() && self.revealed != row {
            self.revealed = row;
            scroll_to = selected;
        }
        let clicked =
            Table { id: "calls", columns, rows: rows.len(), selectable: true, selected, scroll_to, ..Table::default() }
                .show(ui, |at| {
                    let name = cell.name(rows[at]);
                    let outcome = cell.rows[rows[at]].outcome;
                    let is_excluded = analysis.excluding(name).is_some();
                    let (state, tone) = if is_excluded {
                        (cx.say("diverge_excluded"), Tone::Weak)
                    } else {
                        (words::outcome(cx.lang, outcome), tone(outcome))
                    };
                    let name = widgets::Cell::code(name).tone(if is_excluded { Tone::Weak } else { Tone::Normal });
                    vec![
                        widgets::Cell::from(numbers::count(rows[at] as u64 + 1)).tone(Tone::Weak),
                        name,
                        widgets::Cell::from(state).tone(tone),
                    ]
                });
        if let Some(at) = clicked.row {
            self.revealed = Some(rows[at]);
            cx.send(DeterminismCommand::Select(index, self.revealed));
        }
    }
}
