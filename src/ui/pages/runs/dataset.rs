//! The link from a run to its dataset.

use egui::Ui;

use crate::app::datasets::DatasetsCommand;
use crate::app::{Command, Page, Question, Wanted};
use crate::core::run::Run;
use crate::ui::{Cx, icons, widgets};
use crate::words::{datasets, say};
use crate::workspace::datasets::RunDataset;

pub fn show(ui: &mut Ui, cx: Cx<'_>, run: &Run) {
    let outcome = cx.state.run_dataset.outcome();
    let found = cx.state.run_dataset.value().and_then(Option::as_ref);
    widgets::card(ui, |ui| {
        widgets::section_header(ui, &cx.say("overview_dataset"), |ui| {
            if let Some(found) = found
                && widgets::button(ui, icons::DATABASE, &cx.say("run_dataset_show")).clicked()
            {
                cx.send(open(run, found));
            }
            let is_pointed = cx.state.settings.run_datasets.contains_key(&*run.path.to_string_lossy());
            if is_pointed && widgets::icon_button(ui, icons::X, &cx.say("run_dataset_forget")).clicked() {
                cx.send(Command::PointToDataset { run: run.path.clone(), dataset: None });
            }
            if found.is_some() && widgets::icon_button(ui, icons::FOLDER_OPEN, &cx.say("run_dataset_change")).clicked()
            {
                cx.send(ask_where(run));
            }
            if found.is_none()
                && outcome.is_some()
                && widgets::button(ui, icons::FOLDER_OPEN, &cx.say("run_dataset_locate")).clicked()
            {
                cx.send(ask_where(run));
            }
        });
        match widgets::ready(ui, cx, outcome) {
            Some(Some(found)) => {
                let used = &found.split.trained_on;
                let dataset = &found.dataset;
                let episodes = datasets::ranges(used.iter().copied());
                let trained = || {
                    say!(
                        cx,
                        "episodes_trained_on",
                        run = &run.name,
                        count = used.len(),
                        total = dataset.episode_count,
                        episodes = episodes
                    )
                };
                ui.label(
                    dataset
                        .faults
                        .first()
                        .filter(|_| dataset.episodes.is_empty())
                        .map_or_else(trained, |fault| cx.lang.error(fault)),
                );
                widgets::caption(ui, dataset.root.display().to_string());
            }
            Some(None) => {
                widgets::caption(ui, cx.say("run_dataset_missing"));
            }
            None => {}
        }
    });
}

pub fn open(run: &Run, found: &RunDataset) -> Command {
    let trained_on = Some((run.name.clone(), found.split.trained_on.clone()));
    let open = DatasetsCommand::OpenEpisodes(found.dataset.root.clone(), trained_on);
    Command::Several(vec![open.into(), Command::Show(Page::Datasets)])
}

pub fn ask_where(run: &Run) -> Command {
    let path = run.path.clone();
    let point = move |dataset| Command::PointToDataset { run: path.clone(), dataset: Some(dataset) };
    Command::Ask(Question::new("run_dataset_locate", Wanted::Folder, point).near(&run.path))
}
