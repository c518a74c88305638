//! A whole config as a tree that can be folded and searched.

use std::collections::HashSet;

use egui::Ui;

use crate::core::json::Json;
use crate::ui::theme::Tone;
use crate::ui::widgets::{self, Cell, Column, Table};
use crate::ui::{Cx, icons};

#[derive(Default)]
pub struct ConfigTree {
    search: String,
    folded: HashSet<String>,
    selected: Option<String>,
}

struct Node<'a> {
    path: String,
    key: &'a str,
    value: &'a Json,
    depth: usize,
}

impl ConfigTree {
    pub fn show(&mut self, ui: &mut Ui, cx: Cx<'_>, config: &Json) {
        let mut nodes = Vec::new();
        self.collect(config, "", 0, &mut nodes);
        let selected = nodes.iter().position(|node| Some(&node.path) == self.selected.as_ref());
        ui.horizontal(|ui| {
            widgets::text_field(ui, &mut self.search, &cx.say("params_search"), 260.0);
            let (name, copied) =
                selected.map_or(("params_copy_all", config), |row| ("params_copy_value", nodes[row].value));
            widgets::copy_button_named(ui, &cx.say(name), || {
                copied.text().map_or_else(|| copied.to_string(), str::to_owned)
            });
        });
        if nodes.is_empty() {
            widgets::caption(ui, cx.say("filter_no_match"));
            return;
        }
        let columns = vec![Column::text(cx.say("column_key"), 240.0), Column::text(cx.say("column_value"), 200.0)];
        let table = Table { id: "config", columns, rows: nodes.len(), selectable: true, selected, ..Table::default() };
        let clicked = widgets::card(ui, |ui| table.show(ui, |row| self.cells(&nodes[row])));
        if let Some(node) = clicked.row.map(|row| &nodes[row]) {
            if ui.input(|input| input.pointer.any_click()) && !self.folded.remove(&node.path) {
                self.folded.insert(node.path.clone());
            }
            self.selected = Some(node.path.clone());
        }
    }

    /// A search shows the matching values under their branches, folded or not.
    fn collect<'a>(&self, object: &'a Json, prefix: &str, depth: usize, nodes: &mut Vec<Node<'a>>) {
        let searching = !self.search.trim().is_empty();
        for (key, value) in object.entries() {
            let path = format!("{prefix}{key}");
            let before = nodes.len();
            nodes.push(Node { path: path.clone(), key, value, depth });
            if searching || !self.folded.contains(&path) {
                self.collect(value, &format!("{path}."), depth + 1, nodes);
            }
            let is_match =
                || value.entries().is_empty() && widgets::matches_filter(&format!("{path} {value}"), &self.search);
            if searching && nodes.len() == before + 1 && !is_match() {
                nodes.pop();
            }
        }
    }

    fn cells(&self, node: &Node<'_>) -> Vec<Cell> {
        let indent = node.depth as f32 * 16.0;
        if node.value.entries().is_empty() {
            let tone = if node.value.is_null() { Tone::Weak } else { Tone::Strong };
            return vec![
                Cell { indent: indent + 17.0, ..node.key.to_owned().into() },
                Cell::code(node.value.to_string()).tone(tone),
            ];
        }
        let is_folded = self.folded.contains(&node.path) && self.search.trim().is_empty();
        let caret = if is_folded { icons::CARET_RIGHT } else { icons::CARET_DOWN };
        let preview = if is_folded { node.value.to_string() } else { String::new() };
        vec![
            Cell { indent, tone: Tone::Strong, ..format!("{caret} {}", node.key).into() },
            Cell::code(preview).tone(Tone::Weak),
        ]
    }
}
