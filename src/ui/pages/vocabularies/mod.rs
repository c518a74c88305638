//! The Vocabularies page: what they are made of, what they share, what they cost on a corpus, and building one.

mod building;
mod on_corpus;
mod overlap;
mod sizes;

use egui::Ui;

use super::datasets::ask_for_dataset;
use super::shelf::Shelf;
use crate::core::files;
use crate::ui::{Cx, icons, widgets};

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
            Tab::Corpus => with_corpus(ui, cx, |ui| on_corpus::show(ui, cx)),
        });
    }
}

fn with_corpus(ui: &mut Ui, cx: Cx<'_>, body: impl FnOnce(&mut Ui)) {
    let Some(path) = &cx.state.datasets.corpus else {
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
    };
    ui.horizontal(|ui| {
        widgets::field_label(ui, &cx.say("compare_corpus"));
        if widgets::button(ui, icons::FILE_TEXT, &files::name(path))
            .on_hover_text(cx.say("compare_open_corpus"))
            .clicked()
        {
            ask_for_dataset(cx);
        }
    });
    body(ui);
}
