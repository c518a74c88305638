//! A table with a column for each vocabulary, and a row for each corpus or script.

use egui::Ui;

use crate::ui::theme::Tone;
use crate::ui::widgets::{self, Cell, Column, Table};
use crate::ui::{Cx, icons};
use crate::words::usage::{self, Figure, Row};

const LABEL_WIDTH: f32 = 170.0;
const SIZE_WIDTH: f32 = 72.0;

pub struct Matrix<'a> {
    pub title: String,
    /// What a row is.
    pub subject: String,
    pub vocabularies: Vec<String>,
    pub rows: &'a [Row],
    pub hint: Option<String>,
}

impl Matrix<'_> {
    pub fn show(self, ui: &mut Ui, cx: Cx<'_>, figure: &mut Figure) {
        let shown = *figure;
        let choose = |ui: &mut Ui| {
            widgets::segmented(ui, figure, Figure::ALL.map(|figure| (figure, cx.say(figure.key()))));
        };
        let body = |ui: &mut Ui| {
            self.table(ui, cx, shown);
            for note in self.hint.iter().cloned().chain(usage::footnote(cx.lang, self.rows)) {
                widgets::caption(ui, note);
            }
        };
        ui.push_id(&self.title, |ui| {
            widgets::chart_card(ui, cx, &self.title, || self.figures(cx, shown), choose, body)
        });
    }

    fn table(&self, ui: &mut Ui, cx: Cx<'_>, figure: Figure) {
        let room = ui.available_width() - LABEL_WIDTH - SIZE_WIDTH - 8.0;
        let width = (room / self.vocabularies.len().max(1) as f32).clamp(96.0, 200.0).floor();
        let mut columns =
            vec![Column::text(self.subject.clone(), LABEL_WIDTH), Column::number(cx.say("compare_text"), SIZE_WIDTH)];
        columns.extend(self.vocabularies.iter().map(|name| Column::number(name.clone(), width)));
        let table = Table { id: "matrix", columns, rows: self.rows.len(), visible_rows: Some(12), ..Table::default() };
        table.show(ui, |index| {
            let row = &self.rows[index];
            let mut cells = vec![Cell::from(row.label.clone()), Cell::from(row.size()).tone(Tone::Weak)];
            for &entry in &row.cells {
                cells.push(if row.is_best(entry) {
                    Cell::from(format!("{} {}", icons::CHECK, entry.text(figure))).tone(Tone::Good)
                } else {
                    Cell::from(entry.text(figure)).tone(if entry.is_flattered { Tone::Warning } else { Tone::Normal })
                });
            }
            cells
        });
    }

    fn figures(&self, cx: Cx<'_>, figure: Figure) -> Vec<Vec<String>> {
        let mut lines = vec![[&[self.subject.clone(), cx.say("column_bytes")], self.vocabularies.as_slice()].concat()];
        for row in self.rows {
            let bytes = row.cells.first().map_or(0, |cell| cell.amounts.bytes);
            let mut line = vec![row.label.clone(), bytes.to_string()];
            for cell in &row.cells {
                line.push(figure.value(cell.amounts).map(|value| value.to_string()).unwrap_or_default());
            }
            lines.push(line);
        }
        lines
    }
}
