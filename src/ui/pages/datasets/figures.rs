//! The figures of a LeRobot dataset: its audit, tasks, joints and features.

use egui::{Label, Ui};

use crate::app::playground::PlaygroundCommand;
use crate::app::{Command, Page};
use crate::core::coded::Coded;
use crate::core::episodes::{Dataset, Fault};
use crate::ui::theme::{CAPTION, Tokens, Tone};
use crate::ui::widgets::{self, Cell, Column, Table, Tile, toned};
use crate::ui::{Cx, icons};
use crate::words::datasets::{self, optional};
use crate::words::{numbers, say, text};

pub fn show(ui: &mut Ui, cx: Cx<'_>) {
    let Some(dataset) = widgets::ready(ui, cx, cx.state.datasets.episodes.outcome()) else { return };
    for fault in &dataset.faults {
        widgets::banner(ui, Tone::Warning, &cx.lang.error(fault));
    }
    if let Some((run, used)) = cx.state.datasets.trained_on.as_ref()
        && !dataset.episodes.is_empty()
    {
        let episodes = datasets::ranges(used.iter().copied());
        widgets::banner(
            ui,
            Tone::Info,
            &say!(
                cx,
                "episodes_trained_on",
                run = run,
                count = used.len(),
                total = dataset.episode_count,
                episodes = episodes
            ),
        );
    }
    widgets::stat_tiles(
        ui,
        &datasets::episode_figures(cx.lang, dataset)
            .into_iter()
            .map(|(label, figure)| Tile::new(label, figure))
            .collect::<Vec<_>>(),
    );
    if !dataset.episodes.is_empty() {
        widgets::titled_card(ui, &cx.say("problems_title"), |ui| problems_ui(ui, cx));
    }
    if !dataset.tasks.is_empty() {
        widgets::titled_card(ui, &cx.say("episodes_tasks"), |ui| tasks_ui(ui, cx, dataset));
    }
    type Card = (&'static str, fn(&mut Ui, Cx<'_>, &Dataset));
    let cards: [(Card, bool); 3] = [
        (
            ("episodes_histogram", |ui, cx, dataset| {
                widgets::histogram(ui, cx, &dataset.lengths(), Tokens::of(ui).series(0), None)
            }),
            dataset.episodes.is_empty(),
        ),
        (("train_group_features", features_ui), dataset.features.is_empty()),
        (("episodes_joints", joints_ui), dataset.joints.is_empty()),
    ];
    let cards: Vec<_> = cards.into_iter().filter(|(_, is_empty)| !is_empty).map(|(card, _)| card).collect();
    let show = |ui: &mut Ui, (title, body): Card| widgets::titled_card(ui, &cx.say(title), |ui| body(ui, cx, dataset));
    widgets::grid(ui, cards.len().min(2), 380.0, 2, |ui, index| show(ui, cards[index]));
    for card in cards.into_iter().skip(2) {
        show(ui, card);
    }
}

fn problems_ui(ui: &mut Ui, cx: Cx<'_>) {
    let Some(problems) = widgets::ready(ui, cx, cx.state.datasets.problems.outcome()) else { return };
    if problems.is_empty() {
        widgets::with_icon(ui, Tone::Good, |ui| {
            ui.add(Label::new(cx.say("problems_none")).wrap());
        });
    }
    for (index, problem) in problems.iter().enumerate() {
        if index > 0 {
            ui.separator();
        }
        let tone = if problem.fault == Fault::Unaudited { Tone::Info } else { Tone::Warning };
        widgets::with_icon(ui, tone, |ui| {
            let sentence = text::printable(&datasets::problem(cx.lang, problem));
            ui.add(Label::new(toned(ui, sentence, Tone::Strong)).wrap());
            ui.add(Label::new(cx.lang.fix(&problem.fault)).wrap());
            let place = format!("{} · {}", problem.file.display(), problem.fault.code());
            widgets::clipped(ui, toned(ui, place, Tone::Weak).size(CAPTION));
        });
    }
}

fn tasks_ui(ui: &mut Ui, cx: Cx<'_>, dataset: &Dataset) {
    let columns = vec![
        Column::text(cx.say("episodes_task"), 240.0),
        Column::number(cx.say("episodes_count"), 90.0),
        Column::number(cx.say("episodes_frames"), 100.0),
    ];
    let clicked = Table {
        id: "tasks",
        columns,
        rows: dataset.tasks.len(),
        visible_rows: Some(8),
        selectable: true,
        ..Table::default()
    }
    .show(ui, |row| {
        let task = &dataset.tasks[row];
        vec![text::printable(&task.text).into(), optional(task.episodes).into(), optional(task.frames).into()]
    });
    widgets::caption(ui, cx.say("episodes_task_hint"));
    if let Some(row) = clicked.row
        && ui.input(|input| input.pointer.any_click())
    {
        cx.send(PlaygroundCommand::SetText(dataset.tasks[row].text.clone()));
        cx.send(Command::Show(Page::Tokenizer));
    }
}

fn features_ui(ui: &mut Ui, cx: Cx<'_>, dataset: &Dataset) {
    let columns = vec![
        Column::text(cx.say("column_name"), 160.0),
        Column::fixed(cx.say("column_type"), 70.0),
        Column::number(cx.say("column_shape"), 110.0),
    ];
    Table { id: "features", columns, rows: dataset.features.len(), visible_rows: Some(8), ..Table::default() }.show(
        ui,
        |row| {
            let feature = &dataset.features[row];
            let shape = feature.shape.iter().map(u64::to_string).collect::<Vec<_>>().join("×");
            vec![
                Cell::code(&feature.name),
                Cell::code(&feature.dtype).tone(if feature.is_camera() { Tone::Info } else { Tone::Weak }),
                shape.into(),
            ]
        },
    );
}

fn joints_ui(ui: &mut Ui, cx: Cx<'_>, dataset: &Dataset) {
    let [feature, name] = ["column_feature", "column_name"].map(|key| Column::text(cx.say(key), 150.0));
    let [min, max] = ["column_min", "column_max"].map(|key| Column::number(cx.say(key), 90.0));
    let columns = vec![feature, name, min, max, Column::fixed(String::new(), 110.0)];
    Table { id: "joints", columns, rows: dataset.joints.len(), visible_rows: Some(18), ..Table::default() }.show(
        ui,
        |row| {
            let joint = &dataset.joints[row];
            let remark = if joint.is_constant() {
                format!("{} {}", icons::WARNING, cx.say("episodes_constant"))
            } else {
                String::new()
            };
            let [min, max] = [joint.min, joint.max].map(|bound| Cell::from(numbers::fixed(bound, 3)));
            vec![
                Cell::code(&joint.feature).tone(Tone::Weak),
                Cell::code(&joint.name),
                min,
                max,
                Cell::from(remark).tone(Tone::Warning),
            ]
        },
    );
}
