//! All runs in one sortable table, with the parameters that differ among them.

use std::cmp::Ordering;

use egui::Ui;

use crate::app::runs::{Entry, RunsCommand};
use crate::app::tasks::fingerprint;
use crate::core::json::Json;
use crate::core::metrics;
use crate::ui::Cx;
use crate::ui::theme::Tokens;
use crate::ui::widgets::{self, Cell, Column, Table};
use crate::words::{numbers, runs};

/// The parameters that differ most come first, and only so many are shown.
const MOST_PARAMETERS: usize = 24;
const FIGURES: [&str; 5] = ["column_progress", "column_step", "overview_loss", "column_best_loss", "column_best_eval"];

/// A cell's text, and the number that it is sorted by.
type Value = (String, Option<f64>);

#[derive(Default)]
pub struct RunTable {
    /// The column that the rows are sorted by.
    sorted_by: usize,
    descends: bool,
    /// Each differing key with its value in every run.
    parameters: Vec<(String, Vec<Value>)>,
    /// A fingerprint of what they were made from.
    parameters_key: u64,
}

impl RunTable {
    pub fn show(&mut self, ui: &mut Ui, cx: Cx<'_>) {
        let entries: Vec<_> = cx.state.runs.all.values().collect();
        let key = fingerprint((
            cx.state.runs.all.keys().collect::<Vec<_>>(),
            cx.state.differences.of_all_runs.revision(),
            cx.lang,
        ));
        if self.parameters_key != key {
            self.parameters = parameters(cx, &entries);
            self.parameters_key = key;
        }
        let mut rows = Vec::new();
        for (index, entry) in entries.iter().enumerate() {
            let mut values = Vec::from(figures(cx, entry));
            values.extend(self.parameters.iter().map(|(_, of_runs)| of_runs[index].clone()));
            rows.push((index, values));
        }
        let by = self.sorted_by.min(FIGURES.len() + self.parameters.len());
        let descends = self.descends;
        rows.sort_by(|(_, one), (_, other)| compare(&one[by], &other[by], descends));
        let mut columns = vec![Column::text(cx.say("column_name"), 190.0)];
        columns.extend(FIGURES.map(|key| Column::number(cx.say(key), 100.0)));
        for (key, _) in &self.parameters {
            columns.push(Column::number(key.clone(), (key.len() as f32 * 6.6 + 32.0).clamp(100.0, 280.0)));
        }
        let selected = rows
            .iter()
            .position(|(index, _)| Some(entries[*index].run.path.as_path()) == cx.state.runs.selected_path());
        let table = Table {
            id: "runs",
            columns,
            rows: rows.len(),
            selectable: true,
            selected,
            sorted: Some((by, descends)),
            ..Table::default()
        };
        let tokens = Tokens::of(ui);
        let clicked = widgets::card(ui, |ui| {
            table.show(ui, |row| {
                let mut cells: Vec<Cell> = rows[row].1.iter().map(|(text, _)| text.clone().into()).collect();
                cells[0].colour = Some(tokens.series(entries[rows[row].0].colour));
                cells
            })
        });
        if let Some(column) = clicked.header {
            self.sorted_by = column;
            self.descends = column == by && !descends;
        }
        if let Some(row) = clicked.row {
            cx.send(RunsCommand::Select(entries[rows[row].0].run.path.clone()));
        }
    }
}

/// A cell without a number comes last, in either direction.
fn compare((text, number): &Value, (other_text, other_number): &Value, descends: bool) -> Ordering {
    let order = match (number, other_number) {
        (Some(number), Some(other)) => number.total_cmp(other),
        (Some(_), None) => return Ordering::Less,
        (None, Some(_)) => return Ordering::Greater,
        (None, None) => text.cmp(other_text),
    };
    if descends { order.reverse() } else { order }
}

fn figures(cx: Cx<'_>, entry: &Entry) -> [Value; FIGURES.len() + 1] {
    let metrics = cx.state.curves.of(&entry.run.path).map(AsRef::as_ref);
    let status = cx.state.curves.status(&entry.run.path).cloned().unwrap_or_default();
    let loss = metrics.and_then(|metrics| metrics.loss());
    let evaluated = metrics.and_then(metrics::Metrics::eval_loss);
    let value =
        |number: Option<f64>, spell: fn(f64) -> String| (number.map_or(numbers::DASH.to_owned(), spell), number);
    let best = |named: Option<(&String, &metrics::Series)>| {
        value(named.and_then(|(name, series)| metrics::best(name, series)).map(|best| best.value), numbers::real)
    };
    [
        (cx.run_name(&entry.run), None),
        value(status.share(), numbers::percent),
        value(status.step.map(|step| step as f64), |step| numbers::count(step as u64)),
        value(loss.and_then(|(_, loss)| loss.last()).map(|last| last.value), numbers::real),
        best(loss),
        best(evaluated),
    ]
}

fn parameters(cx: Cx<'_>, entries: &[&Entry]) -> Vec<(String, Vec<Value>)> {
    let Some(comparison) = cx.state.differences.of_all_runs.value() else { return Vec::new() };
    // Keys that only some releases have say little.
    let variety = |values: &[Option<Json>]| {
        values.iter().flatten().map(|value| value.to_string()).collect::<std::collections::HashSet<_>>().len()
    };
    let mut changes: Vec<_> = comparison.changes.iter().collect();
    changes.retain(|change| !change.is_bookkeeping() && variety(&change.values) > 1);
    // Training arguments go before a model's `config` and `generation_config`, and among equals before any section.
    let is_of_model = |key: &str| key.split_once('.').is_some_and(|(section, _)| section.ends_with("config"));
    changes.sort_by_cached_key(|change| {
        (is_of_model(&change.key), std::cmp::Reverse(variety(&change.values)), change.key.contains('.'))
    });
    let column_of =
        |entry: &&Entry| comparison.readable.iter().position(|one| one.selection.run.path() == entry.run.path);
    let columns: Vec<_> = entries.iter().map(column_of).collect();
    let mut parameters = Vec::new();
    for change in changes.into_iter().take(MOST_PARAMETERS) {
        let values = columns.iter().map(|column| column.and_then(|column| change.values[column].as_ref()));
        let spelled = values.map(|value| (runs::compared(cx.lang, value), value.and_then(Json::real)));
        parameters.push((change.key.clone(), spelled.collect()));
    }
    parameters
}
