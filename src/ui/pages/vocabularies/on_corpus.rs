//! What each vocabulary makes of each corpus and, for the open one, of each script.

use egui::Ui;

use super::matrix::Matrix;
use super::size_curve::{self, Trace};
use crate::app::comparison::Compared;
use crate::core::vocab::usage::Measured;
use crate::ui::pages::shelf;
use crate::ui::theme::{Tokens, Tone};
use crate::ui::widgets::{self, Cell, Column, Table};
use crate::ui::{Cx, icons};
use crate::words::usage::{Figure, OnCorpus, SUMMARY_COLUMNS, held_out_note};
use crate::workspace::vocabularies::Vocabulary;

pub fn show(ui: &mut Ui, cx: Cx<'_>, figure: &mut Figure) {
    let comparison = &cx.state.comparison;
    let Some(open) = comparison.corpora.get(comparison.open) else { return };
    unfinished_ui(ui, cx);
    if comparison.corpora.iter().any(Compared::is_outdated) {
        shelf::corpus_changed(ui, cx);
    }
    by_corpus_ui(ui, cx, figure);

    let shown: Vec<_> = cx.state.vocabularies.all.iter().filter(|(one, _)| measured(open, one).is_some()).collect();
    let Some(corpus) = on_corpus(open, shown.iter().map(|(one, _)| &**one)) else { return };
    let Some((_, first)) = corpus.all.first() else { return };
    for fault in first.faults.iter().take(3) {
        widgets::banner(ui, Tone::Warning, &cx.lang.error(fault));
    }
    let mut traces = Vec::new();
    for (index, (vocabulary, colour)) in shown.iter().enumerate() {
        let colour = Tokens::of(ui).series(*colour);
        traces.push(Trace { name: &vocabulary.name, colour, usage: corpus.usage(index) });
    }
    summary_ui(ui, cx, &corpus, &traces);
    let rows = corpus.script_rows(cx.lang);
    if rows.len() > 1 {
        let vocabularies = traces.iter().map(|trace| trace.name.to_owned()).collect();
        let title = cx.say("compare_by_script");
        let subject = cx.say("compare_script");
        let hint = Some(cx.say("compare_by_script_hint"));
        Matrix { title, subject, vocabularies, rows: &rows, hint }.show(ui, cx, figure);
    }
    if corpus.usage(0).total.tokens > 0 {
        size_curve::card(ui, cx, &traces);
    }
}

fn measured<'a>(corpus: &'a Compared, vocabulary: &Vocabulary) -> Option<&'a Measured> {
    corpus.measured.get(&vocabulary.id)?.value()
}

/// Nothing until all of `vocabularies` are measured.
fn on_corpus<'a>(corpus: &'a Compared, vocabularies: impl Iterator<Item = &'a Vocabulary>) -> Option<OnCorpus<'a>> {
    let all = vocabularies.map(|one| Some((one.tokenizer(), measured(corpus, one)?))).collect::<Option<_>>()?;
    Some(OnCorpus { name: corpus.name(), all })
}

/// Each distinct failure once, because a fault of a corpus is the same for all vocabularies.
fn unfinished_ui(ui: &mut Ui, cx: Cx<'_>) {
    let mut errors = Vec::new();
    let mut is_working = false;
    for corpus in &cx.state.comparison.corpora {
        for vocabulary in cx.state.vocabularies.each() {
            match corpus.measured.get(&vocabulary.id).and_then(|measured| measured.outcome()) {
                Some(Err(error)) if !errors.contains(&error) => errors.push(error),
                Some(_) => {}
                None => is_working = true,
            }
        }
    }
    for (index, error) in errors.into_iter().enumerate() {
        ui.push_id(index, |ui| widgets::failed(ui, cx, error));
    }
    if is_working {
        widgets::loading(ui, cx);
    }
}

fn by_corpus_ui(ui: &mut Ui, cx: Cx<'_>, figure: &mut Figure) {
    let corpora = &cx.state.comparison.corpora;
    let is_measured = |one: &&Vocabulary| corpora.iter().any(|corpus| measured(corpus, one).is_some());
    let shown: Vec<_> = cx.state.vocabularies.each().map(|one| &**one).filter(is_measured).collect();
    if corpora.len() < 2 || shown.is_empty() {
        return;
    }
    let finished: Vec<_> = corpora.iter().filter_map(|corpus| on_corpus(corpus, shown.iter().copied())).collect();
    let rows: Vec<_> = finished.iter().map(OnCorpus::total_row).collect();
    let vocabularies = shown.iter().map(|one| one.name.clone()).collect();
    let title = cx.say("compare_by_corpus");
    let subject = cx.say("compare_corpus");
    Matrix { title, subject, vocabularies, rows: &rows, hint: held_out_note(cx.lang, &finished) }.show(ui, cx, figure);
}

fn summary_ui(ui: &mut Ui, cx: Cx<'_>, corpus: &OnCorpus<'_>, traces: &[Trace<'_>]) {
    const WIDTHS: [f32; 6] = [150.0, 80.0, 112.0, 156.0, 84.0, 116.0];
    const TOKENS_COLUMN: usize = 2;
    let mut columns = vec![Column::text(cx.say(SUMMARY_COLUMNS[0]), WIDTHS[0])];
    columns.extend(SUMMARY_COLUMNS.iter().zip(WIDTHS).skip(1).map(|(key, width)| Column::number(cx.say(key), width)));
    let table = Table { id: "usage", columns, rows: traces.len(), visible_rows: Some(10), ..Table::default() };
    let totals = corpus.total_row();
    widgets::titled_card(ui, &corpus.title(cx.lang), |ui| {
        table.show(ui, |row| {
            let mut cells: Vec<_> = corpus.summary_row(cx.lang, row).into_iter().map(Cell::from).collect();
            cells[0].colour = Some(traces[row].colour);
            if totals.is_best(totals.cells[row]) {
                let ticked = format!("{} {}", icons::CHECK, cells[TOKENS_COLUMN].text);
                cells[TOKENS_COLUMN] = Cell::from(ticked).tone(Tone::Good);
            }
            cells
        });
        for note in corpus.notes(cx.lang) {
            widgets::with_icon(ui, Tone::Info, |ui| {
                widgets::caption(ui, note);
            });
        }
    });
}
