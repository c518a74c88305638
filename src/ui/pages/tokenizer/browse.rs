//! Every token of a vocabulary, searched by text or id.

use egui::Ui;

use crate::app::playground::PlaygroundCommand;
use crate::ui::Cx;
use crate::ui::pages::shelf;
use crate::ui::theme::Tone;
use crate::ui::widgets::{self, Cell, Column, Table};
use crate::words::{say, tokens};
use crate::workspace::vocabularies::Vocabulary;

#[derive(Default)]
pub struct Browser {
    search: String,
}

impl Browser {
    pub fn show(&mut self, ui: &mut Ui, cx: Cx<'_>, vocabulary: &Vocabulary) {
        shelf::oddities(ui, cx, vocabulary);
        let lookups = &cx.state.playground.lookups;
        let found = match lookups.found.value() {
            Some((id, found)) if *id == vocabulary.id => found.as_slice(),
            _ => &[],
        };
        ui.horizontal(|ui| {
            widgets::text_field(ui, &mut self.search, &cx.say("browse_search"), 280.0);
            if lookups.to_search.as_ref().is_none_or(|(id, typed)| *id != vocabulary.id || *typed != self.search) {
                cx.send(PlaygroundCommand::Search(vocabulary.id, self.search.clone()));
            }
            widgets::field_label(ui, &say!(cx, "tokens_count", count = found.len()));
        });
        let text = |key| Column::text(cx.say(key), 150.0);
        let columns = vec![
            Column::number(cx.say("column_id"), 80.0),
            text("column_token"),
            text("column_spelling"),
            text("column_bytes"),
        ];
        let table = Table { id: "tokens", columns, rows: found.len(), ..Table::default() };
        widgets::card(ui, |ui| {
            table.show(ui, |row| {
                let token = &vocabulary.tokens()[found[row]];
                vec![
                    Cell::code(token.id.to_string()).tone(Tone::Weak),
                    Cell::code(tokens::visible(&token.bytes)).tone(if token.is_special {
                        Tone::Info
                    } else {
                        Tone::Strong
                    }),
                    Cell::code(tokens::visible(token.spelling.as_bytes())),
                    Cell::code(tokens::hex(&token.bytes)).tone(Tone::Weak),
                ]
            })
        });
    }
}
