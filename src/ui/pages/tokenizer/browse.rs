//! Every token of a vocabulary, searched by text or id.

use egui::Ui;

use crate::app::tasks::fingerprint;
use crate::app::vocabularies::Vocabulary;
use crate::core::tokenizer::Token;
use crate::ui::Cx;
use crate::ui::pages::shelf;
use crate::ui::theme::Tone;
use crate::ui::widgets::{self, Cell, Column, Table};
use crate::words::{say, tokens};

#[derive(Default)]
pub struct Browser {
    search: String,
    /// Indices of the matching tokens, with what they were found for.
    found: (u64, Vec<usize>),
}

impl Browser {
    pub fn show(&mut self, ui: &mut Ui, cx: Cx<'_>, vocabulary: &Vocabulary) {
        shelf::oddities(ui, cx, vocabulary);
        ui.horizontal(|ui| {
            widgets::text_field(ui, &mut self.search, &cx.say("browse_search"), 280.0);
            let key = fingerprint((&self.search, vocabulary.serial));
            if self.found.0 != key {
                self.found = (key, search(vocabulary.tokens(), &self.search));
            }
            widgets::field_label(ui, &say!(cx, "tokens_count", count = self.found.1.len()));
        });
        let text = |key| Column::text(cx.say(key), 150.0);
        let columns = vec![
            Column::number(cx.say("column_id"), 80.0),
            text("column_token"),
            text("column_spelling"),
            text("column_bytes"),
        ];
        let table = Table { id: "tokens", columns, rows: self.found.1.len(), ..Table::default() };
        widgets::card(ui, |ui| {
            table.show(ui, |row| {
                let token = &vocabulary.tokens()[self.found.1[row]];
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

/// The token with that id first, then those that are the text, then those that hold it.
fn search(tokens: &[Token], wanted: &str) -> Vec<usize> {
    let (id, finder) = (wanted.trim().parse().ok(), memchr::memmem::Finder::new(wanted));
    let rank = |token: &Token| match () {
        () if Some(token.id) == id => Some(0),
        () if !wanted.is_empty() && token.bytes.trim_ascii().eq_ignore_ascii_case(wanted.trim().as_bytes()) => Some(1),
        () => (finder.find(&token.bytes).is_some() || token.spelling.contains(wanted)).then_some(2),
    };
    let mut found: Vec<_> =
        tokens.iter().enumerate().filter_map(|(index, token)| Some((rank(token)?, index))).collect();
    found.sort_unstable();
    found.into_iter().map(|(_, index)| index).collect()
}
