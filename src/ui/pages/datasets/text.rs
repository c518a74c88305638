//! A corpus's figures, lengths, sequence length and frequent tokens.

use egui::{Slider, Ui};

use super::reading;
use crate::app::{Command, Question};
use crate::core::corpus::{Lengths, Stats};
use crate::core::error::Cause;
use crate::ui::pages::chat_template;
use crate::ui::theme::{Tokens, Tone};
use crate::ui::widgets::{self, Cell, Column, Table, Tile};
use crate::ui::{Cx, icons};
use crate::words::{datasets, numbers, say, tokens};
use crate::workspace::corpora::Figures;

const MOST_FAULTS: usize = 5;

pub struct TextReport {
    length: u64,
    by_document: bool,
}

impl Default for TextReport {
    fn default() -> Self {
        Self { length: 256, by_document: false }
    }
}

impl TextReport {
    pub fn show(&mut self, ui: &mut Ui, cx: Cx<'_>) {
        // A low window has no room to keep them in sight.
        let choices_scroll = widgets::is_low(ui);
        if !choices_scroll {
            reading::choices(ui, cx);
        }
        widgets::scrolled(ui, "report", |ui| {
            if choices_scroll {
                reading::choices(ui, cx);
            }
            let Some(report) = cx.state.datasets.current_figures() else {
                if !(cx.state.datasets.has_chats() && chat_template::show_fault(ui, cx)) {
                    widgets::ready(ui, cx, cx.state.datasets.count.outcome());
                }
                return reading::preview(ui, cx);
            };
            if cx.state.datasets.count.is_outdated() {
                crate::ui::pages::shelf::corpus_changed(ui, cx);
            }
            if cx.state.datasets.counted_with.is_none() {
                reading::characters_banner(ui, cx);
            }
            let stats = &report.stats;
            for fault in stats.faults.iter().take(MOST_FAULTS) {
                if fault.cause != Cause::ChatsWithoutTemplate {
                    widgets::banner(ui, Tone::Warning, &cx.lang.error(fault));
                } else if cx.state.datasets.counted_with.is_some() {
                    widgets::banner(ui, Tone::Warning, &cx.say("stats_without_template"));
                }
            }
            if stats.faults.len() > MOST_FAULTS {
                widgets::caption(ui, say!(cx, "stats_more_faults", count = stats.faults.len() - MOST_FAULTS));
            }
            let mut tiles: Vec<_> = datasets::figures(stats)
                .into_iter()
                .map(|(name, figure)| Tile::new(cx.say(&format!("tile_{name}")), figure))
                .collect();
            tiles.push(Tile::new(cx.say("stats_unknown"), numbers::percent(stats.unknown_share())));
            widgets::stat_tiles(ui, &tiles);
            if stats.tokens.total > 0 {
                widgets::card(ui, |ui| self.sequence_ui(ui, cx, stats));
                widgets::grid(ui, 2, 340.0, 2, |ui, index| match index {
                    0 => lengths_ui(ui, cx, "stats_lengths_characters", &stats.characters, None),
                    _ => lengths_ui(ui, cx, "stats_lengths_tokens", &stats.tokens, Some(self.length)),
                });
                widgets::grid(ui, 2, 340.0, 2, |ui, index| {
                    if index == 0 { reading::preview(ui, cx) } else { frequent_ui(ui, cx, report) }
                });
            }
            if cx.state.datasets.count.value().is_some() {
                widgets::at_right(ui, |ui| self.actions_ui(ui, cx, stats));
            }
        });
    }

    fn actions_ui(&self, ui: &mut Ui, cx: Cx<'_>, stats: &Stats) {
        let lines = || {
            datasets::report(cx.lang, stats, (!self.by_document).then_some(self.length))
                .into_iter()
                .chain(stats.faults.iter().map(|fault| cx.lang.error(fault)))
        };
        let text = || lines().map(|line| line + "\n").collect::<String>();
        if widgets::button(ui, icons::FLOPPY_DISK, &cx.say("save_report")).clicked() {
            cx.send(Command::Ask(Question::save(&format!("{}-report.txt", stats.name), text().into_bytes())));
        }
        widgets::copy_button_named(ui, &cx.say("copy_report"), text);
    }

    fn sequence_ui(&mut self, ui: &mut Ui, cx: Cx<'_>, stats: &Stats) {
        widgets::section_header(ui, &cx.say("stats_sequence"), |ui| {
            ui.spacing_mut().slider_width = (ui.available_width() * 0.4).min(320.0);
            ui.add(egui::DragValue::new(&mut self.length).range(1..=1 << 24)).accessible_name(cx.say("stats_sequence"));
            let slider = Slider::new(&mut self.length, 8..=32_768)
                .logarithmic(true)
                .show_value(false)
                .clamping(egui::SliderClamping::Never);
            ui.add(slider).accessible_name(cx.say("stats_sequence_slider"));
            ui.separator();
            ui.checkbox(&mut self.by_document, cx.say("stats_one_each"));
        });
        self.percentiles_ui(ui, cx, stats);
        let packing = stats.packing(self.length);
        let share = |part: u64, whole: u64| numbers::percent(part as f64 / whole.max(1) as f64);
        let cut_note = say!(cx, "stats_cut_note", documents = share(packing.cut, stats.documents()));
        let lost_note = say!(cx, "stats_lost_note", tokens = share(packing.lost, stats.tokens.total));
        let mut tiles = vec![
            Tile::new(
                cx.say("stats_samples"),
                numbers::count(stats.samples((!self.by_document).then_some(self.length))),
            )
            .note(cx.say(if self.by_document { "stats_one_each" } else { "stats_packed" })),
            Tile::new(cx.say("stats_cut"), numbers::count(packing.cut)).note(cut_note),
            Tile::new(cx.say("stats_lost"), numbers::count(packing.lost)).note(lost_note),
            Tile::new(cx.say("stats_padding"), numbers::percent(packing.padding)).note(cx.say("stats_padding_note")),
        ];
        if let Some(chats) = packing.chats {
            for (key, count) in
                [("stats_without_answer", chats.without_answer), ("stats_without_end", chats.without_end)]
            {
                let mut tile = Tile::new(cx.say(key), numbers::count(count));
                if count > 0 {
                    tile = Tile { tone: Some(Tone::Warning), ..tile.note(cx.say(&format!("{key}_note"))) };
                }
                tiles.push(tile);
            }
        }
        // Three to a row leave room for their notes.
        if tiles.len() > 4 && ui.available_width() < 1300.0 {
            for row in tiles.chunks(3) {
                widgets::stat_tiles(ui, row);
            }
        } else {
            widgets::stat_tiles(ui, &tiles);
        }
        if let Some(chats) = packing.chats.filter(|chats| chats.judged < stats.chats) {
            widgets::caption(ui, say!(cx, "stats_chats_judged", judged = chats.judged, total = stats.chats));
        }
    }

    /// A click on a percentile makes it the sequence length.
    fn percentiles_ui(&mut self, ui: &mut Ui, cx: Cx<'_>, stats: &Stats) {
        ui.horizontal_wrapped(|ui| {
            widgets::field_label(ui, &cx.say("stats_fit"));
            for percent in [50, 90, 99, 100] {
                let Some(length) = stats.tokens.nearest_rank(percent) else { continue };
                if ui.button(say!(cx, "stats_fit_share", percent = percent, length = length)).clicked() {
                    self.length = length.max(1);
                }
            }
        });
    }
}

fn lengths_ui(ui: &mut Ui, cx: Cx<'_>, title: &str, lengths: &Lengths, mark: Option<u64>) {
    let rows = lengths.iter().map(|(length, count)| vec![length.to_string(), count.to_string()]);
    let figures = || [vec![cx.say(title), cx.say("stats_documents")]].into_iter().chain(rows).collect();
    widgets::chart_card(
        ui,
        cx,
        &cx.say(title),
        figures,
        |_| {},
        |ui| {
            widgets::histogram(ui, cx, lengths, Tokens::of(ui).series(if mark.is_some() { 4 } else { 0 }), mark);
            let unit = if mark.is_some() { "stats_median_tokens" } else { "stats_median_characters" };
            let median = say!(cx, unit, length = lengths.median());
            let percentiles = [90, 95, 99]
                .map(|percent| format!("P{percent} {}", numbers::count(lengths.nearest_rank(percent).unwrap_or(0))));
            widgets::caption(ui, format!("{median}  ·  {}", percentiles.join("  ·  ")))
                .on_hover_text(cx.say("stats_percentiles"));
        },
    );
}

fn frequent_ui(ui: &mut Ui, cx: Cx<'_>, report: &Figures) {
    let vocabulary = cx.state.datasets.counted_with.and_then(|id| cx.state.vocabularies.get(id));
    let bytes_of = |id: u32| match vocabulary {
        Some((vocabulary, _)) => vocabulary.token(id).map(|token| token.bytes.clone()),
        None => char::from_u32(id).map(|character| character.to_string().into_bytes()),
    };
    let columns = vec![
        Column::text(cx.say("column_token"), 100.0),
        Column::number(cx.say("column_count"), 110.0),
        Column::number(cx.say("column_share"), 70.0),
    ];
    let table =
        Table { id: "frequent", columns, rows: report.frequent.len(), visible_rows: Some(8), ..Table::default() };
    widgets::titled_card(ui, &cx.say("stats_frequent"), |ui| {
        table.show(ui, |row| {
            let (id, count) = report.frequent[row];
            let share = numbers::percent(count as f64 / report.stats.tokens.total as f64);
            vec![
                Cell::code(tokens::visible(&bytes_of(id).unwrap_or_default())).tone(Tone::Strong),
                numbers::count(count).into(),
                share.into(),
            ]
        })
    });
}
