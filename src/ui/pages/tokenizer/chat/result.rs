//! A rendered chat: each turn's cost, and its tokens, ids or text.

use egui::{Sides, Ui};

use crate::app::chats::{Bos, ChatAnalysis};
use crate::core::chat::Part;
use crate::ui::Cx;
use crate::ui::pages::chat_template;
use crate::ui::pages::tokenizer::spans::{Links, Spans, Subject};
use crate::ui::theme::{BODY, Tokens, Tone};
use crate::ui::widgets::{self, Cell, Column, Table};
use crate::words::{chats, numbers, say, text};

/// The text is laid out whole, unlike the tokens.
const LONGEST_TEXT: usize = 64 << 10;

#[derive(Clone, Copy, Default, PartialEq)]
enum Shown {
    #[default]
    Tokens,
    Ids,
    Text,
}

#[derive(Default)]
pub struct ResultView {
    shown: Shown,
    spans: Spans,
    selected: Option<Part>,
}

impl ResultView {
    pub fn show(&mut self, ui: &mut Ui, cx: Cx<'_>) {
        if chat_template::show_fault(ui, cx) {
            return;
        }
        let chats = &cx.state.chats;
        let analysis = match widgets::ready(ui, cx, chats.analysis.outcome()) {
            Some(Ok(analysis)) => analysis,
            Some(Err(error)) => return widgets::banner(ui, Tone::Warning, &cx.lang.error(error)),
            None => return,
        };
        let Some(lane) = analysis.tokens.lanes.first() else { return };
        let Some(view) = widgets::ready(ui, cx, Some(&lane.view)) else { return };
        // This is the last chat that could be read, and not the one that is typed.
        if chats.json.fault.is_some() || chats.tools.fault.is_some() {
            ui.multiply_opacity(0.4);
        }
        self.heading(ui, cx, analysis, &view.ids);
        match analysis.bos {
            Bos::Sound => {}
            Bos::WouldDouble => widgets::banner(ui, Tone::Info, &cx.say("chat_bos_would_double")),
            Bos::Doubled => widgets::banner(ui, Tone::Warning, &cx.say("chat_bos_doubled")),
        }
        let is_picked = self.turns_ui(ui, cx, analysis);
        if self.shown == Shown::Text {
            return text_ui(ui, cx, &analysis.rendered.text);
        }
        legend(ui, cx, analysis);
        let selected = analysis.turns.iter().find(|turn| Some(turn.part) == self.selected);
        let bytes = selected.map(|turn| turn.bytes.start as u32..turn.bytes.end as u32);
        let reveal = bytes.as_ref().filter(|_| is_picked).map(|bytes| bytes.start);
        let subject = Subject {
            analysis: &analysis.tokens,
            vocabulary: &lane.vocabulary,
            view,
            extents: &lane.extents,
            as_ids: self.shown == Shown::Ids,
            chat: Some(&analysis.rendered),
        };
        self.spans.show(ui, cx, &subject, &Links { hovered: bytes, follow: reveal, reveal: None });
    }

    fn heading(&mut self, ui: &mut Ui, cx: Cx<'_>, analysis: &ChatAnalysis, ids: &[u32]) {
        let count = say!(cx, "tokens_count", count = ids.len());
        let size = if ui.available_width() < 340.0 { BODY } else { 18.0 };
        Sides::new().shrink_left().truncate().show(
            ui,
            |ui| widgets::clipped(ui, widgets::heavy(ui, count, size)),
            |ui| {
                if self.shown == Shown::Text {
                    widgets::copy_button_named(ui, &cx.say("chat_copy_text"), || analysis.rendered.text.clone());
                } else {
                    widgets::copy_button_named(ui, &cx.say("playground_copy_ids"), || format!("{ids:?}"));
                }
                let all = [
                    (Shown::Tokens, "chat_show_tokens"),
                    (Shown::Ids, "playground_show_ids"),
                    (Shown::Text, "playground_show_text"),
                ];
                widgets::segmented(ui, &mut self.shown, all.map(|(shown, key)| (shown, cx.say(key))));
            },
        );
    }

    /// Gives whether a turn was picked just now.
    fn turns_ui(&mut self, ui: &mut Ui, cx: Cx<'_>, analysis: &ChatAnalysis) -> bool {
        let turns = &analysis.turns;
        if turns.is_empty() {
            widgets::caption(ui, cx.say("chat_turns_unknown"));
            return false;
        }
        let says_trained = analysis.rendered.trained.is_some();
        let mut columns = vec![Column::text(cx.say("chat_turn"), 110.0), Column::number(cx.say("chat_tokens"), 72.0)];
        if says_trained {
            columns.push(Column::number(cx.say("chat_trained"), 80.0));
        }
        let table = Table {
            id: "turns",
            columns,
            rows: turns.len(),
            visible_rows: Some((ui.available_height() / 90.0).clamp(2.0, 10.0) as usize),
            selectable: true,
            selected: turns.iter().position(|turn| Some(turn.part) == self.selected),
            ..Table::default()
        };
        let clicked = table.show(ui, |row| {
            let turn = &turns[row];
            let mut cells: Vec<Cell> = vec![text::printable(&chats::part(cx.lang, &analysis.chat, turn.part)).into()];
            cells.push(match turn.tokens {
                0 => Cell::from(cx.say("chat_left_out")).tone(Tone::Warning),
                tokens => numbers::count(tokens as u64).into(),
            });
            if says_trained {
                let tone = if turn.trained_tokens > 0 { Tone::Good } else { Tone::Weak };
                cells.push(Cell::from(numbers::count(turn.trained_tokens as u64)).tone(tone));
            }
            cells
        });
        if analysis.rendered.hides_system_prompt(&analysis.chat) {
            widgets::caption(ui, cx.say("chat_hidden_system_prompt"));
        }
        let Some(turn) = clicked.row.and_then(|row| turns.get(row)) else { return false };
        self.selected = if self.selected == Some(turn.part) { None } else { Some(turn.part) };
        true
    }
}

fn legend(ui: &mut Ui, cx: Cx<'_>, analysis: &ChatAnalysis) {
    let tokens = Tokens::of(ui);
    let special = (cx.say("chat_special"), tokens.accent);
    if analysis.rendered.trained.is_some() {
        widgets::legend(ui, [special, (cx.say("chat_trained"), tokens.good)]);
    } else {
        widgets::caption(ui, cx.say("chat_trained_unknown"));
        widgets::legend(ui, [special]);
    }
}

fn text_ui(ui: &mut Ui, cx: Cx<'_>, text: &str) {
    if text.len() > LONGEST_TEXT {
        widgets::caption(ui, cx.say("chat_text_in_part"));
    }
    widgets::scrolled(ui, "rendered", |ui| {
        widgets::code(ui, &text[..text.floor_char_boundary(LONGEST_TEXT)], Tone::Strong);
    });
}
