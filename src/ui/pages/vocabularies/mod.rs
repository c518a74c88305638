//! The Vocabularies page: what they are made of, what they share, what they cost on corpora, and building one.

mod building;
mod matrix;
mod on_corpus;
mod overlap;
mod size_curve;
mod sizes;

use egui::Ui;

use super::datasets::ask_for_dataset;
use super::shelf::Shelf;
use crate::app::comparison::ComparisonCommand;
use crate::app::{Command, Question, Wanted};
use crate::ui::theme::Tokens;
use crate::ui::{Cx, icons, widgets};
use crate::words::say;
use crate::words::usage::Figure;

#[derive(Clone, Copy, Default, PartialEq)]
enum Tab {
    #[default]
    Sizes,
    Overlap,
    Corpus,
    Build,
}

#[derive(Default)]
pub struct VocabulariesPage {
    tab: Tab,
    sizes: sizes::Sizes,
    builder: building::Builder,
    figure: Figure,
}

impl VocabulariesPage {
    pub fn show(&mut self, ui: &mut Ui, cx: Cx<'_>, shelf: &mut Shelf) {
        widgets::page_header(ui, &cx.say("page_vocabularies"), |ui| shelf.add_button(ui, cx));
        let tabs = [
            (Tab::Sizes, "compare_tab_sizes"),
            (Tab::Overlap, "compare_tab_overlap"),
            (Tab::Corpus, "compare_tab_corpus"),
            (Tab::Build, "compare_tab_build"),
        ];
        self.tab = widgets::tabs(ui, self.tab, tabs.map(|(tab, key)| (tab, cx.say(key)))).unwrap_or(self.tab);
        widgets::scrolled(ui, tabs[self.tab as usize].1, |ui| match self.tab {
            Tab::Build => with_corpus(ui, cx, |ui| self.builder.show(ui, cx)),
            _ if cx.state.vocabularies.all.is_empty() => {
                shelf.empty_state(ui, cx, icons::BOOKS);
                if ui.vertical_centered(|ui| ui.button(cx.say("compare_build_instead"))).inner.clicked() {
                    self.tab = Tab::Build;
                }
            }
            Tab::Sizes => self.sizes.show(ui, cx),
            Tab::Overlap => overlap::show(ui, cx),
            Tab::Corpus => with_corpus(ui, cx, |ui| on_corpus::show(ui, cx, &mut self.figure)),
        });
    }
}

fn with_corpus(ui: &mut Ui, cx: Cx<'_>, body: impl FnOnce(&mut Ui)) {
    if cx.state.datasets.corpus.is_none() {
        return widgets::empty_state(
            ui,
            icons::DATABASE,
            &cx.say("compare_no_corpus"),
            &cx.say("compare_no_corpus_detail"),
            |ui| {
                if widgets::primary_button(ui, &cx.say("compare_open_corpus")).clicked() {
                    ask_for_dataset(cx);
                }
            },
        );
    }
    corpus_chips(ui, cx);
    body(ui);
}

/// A chip for each corpus that is compared. The open one is lit.
fn corpus_chips(ui: &mut Ui, cx: Cx<'_>) {
    let comparison = &cx.state.comparison;
    let tokens = Tokens::of(ui);
    ui.horizontal_wrapped(|ui| {
        widgets::field_label(ui, &cx.say("compare_corpus"));
        for (place, corpus) in comparison.corpora.iter().enumerate() {
            let name = corpus.name();
            let is_open = place == comparison.open;
            let chip = egui::Button::new(format!("{}  {name}", icons::FILE_TEXT))
                .fill(if is_open { tokens.selected() } else { tokens.control })
                .wrap_mode(egui::TextWrapMode::Extend);
            if ui.add(chip).accessible_name(&name).on_hover_text(corpus.path.display().to_string()).clicked() {
                cx.send(ComparisonCommand::OpenCorpus(corpus.path.clone()));
            }
            if comparison.corpora.len() > 1 {
                ui.add_space(-8.0);
                if widgets::icon_button(ui, icons::X, &say!(cx, "close_named", name = &name)).clicked() {
                    cx.send(ComparisonCommand::RemoveCorpus(corpus.path.clone()));
                }
            }
        }
        if widgets::button(ui, icons::PLUS, &cx.say("compare_add_corpus")).clicked() {
            let add = |path| ComparisonCommand::OpenCorpus(path).into();
            cx.send(Command::Ask(Question::new("compare_add_corpus_title", Wanted::Either, add)));
        }
    });
}
