//! The Datasets page: a text corpus, or a LeRobot dataset.

mod episode_table;
mod episodes;
mod figures;
pub mod player;
mod reading;
mod text;

use egui::Ui;

use crate::app::datasets::{DatasetsCommand, Kind};
use crate::app::{Command, Page, Question, Wanted};
use crate::core::files;
use crate::ui::{Cx, icons, widgets};

#[derive(Default)]
pub struct DatasetsPage {
    text: text::TextReport,
}

impl DatasetsPage {
    pub fn show(&mut self, ui: &mut Ui, cx: Cx<'_>) {
        let datasets = &cx.state.datasets;
        let Some(path) = datasets.open_path() else {
            return widgets::empty_state(
                ui,
                icons::DATABASE,
                &cx.say("datasets_empty"),
                &cx.say("datasets_formats"),
                |ui| {
                    if widgets::primary_button(ui, &cx.say("datasets_open")).clicked() {
                        ask_for_dataset(cx);
                    }
                },
            );
        };
        widgets::page_header(ui, &files::name(path), |ui| {
            if widgets::button(ui, icons::FOLDER_OPEN, &cx.say("datasets_open")).clicked() {
                ask_for_dataset(cx);
            }
            if datasets.kind == Kind::Text
                && widgets::button(ui, icons::BOOKS, &cx.say("stats_to_vocabularies")).clicked()
            {
                cx.send(Command::Show(Page::Vocabularies));
            }
            let mut kind = datasets.kind;
            let kinds = [(Kind::Text, cx.say("datasets_text")), (Kind::Episodes, cx.say("datasets_episodes"))];
            if datasets.corpus.is_some() && datasets.episodes_root.is_some() && widgets::segmented(ui, &mut kind, kinds)
            {
                cx.send(DatasetsCommand::Show(kind));
            }
        });
        match datasets.kind {
            Kind::Text => self.text.show(ui, cx),
            Kind::Episodes => episodes::show(ui, cx),
        }
    }
}

pub fn ask_for_dataset(cx: Cx<'_>) {
    cx.send(Command::Ask(Question::new("datasets_open_title", Wanted::Either, Command::OpenDataset)));
}
