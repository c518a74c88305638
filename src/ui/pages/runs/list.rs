//! The list of runs, with its filter and the folders that are open.

use std::path::PathBuf;

use egui::{Frame, Margin, Panel, ScrollArea, Sides, Ui};

use crate::app::runs::{Entry, RunsCommand};
use crate::core::files;
use crate::core::run::{Run, State};
use crate::ui::theme::{CAPTION, Tokens, Tone};
use crate::ui::widgets::{self, ListRow, toned};
use crate::ui::{Cx, icons};
use crate::words::{numbers, say};

#[derive(Default)]
pub struct RunList {
    filter: String,
    /// The topmost run on screen with its row, and the scroll offset. It stays put when runs come or go above it.
    anchor: Option<(PathBuf, usize, f32)>,
    /// The selection that was last scrolled into view.
    revealed: Option<PathBuf>,
}

impl RunList {
    pub fn show(&mut self, ui: &mut Ui, cx: Cx<'_>) {
        let frame =
            Frame::new().fill(Tokens::of(ui).panel).inner_margin(Margin { left: 8, right: 8, top: 12, bottom: 4 });
        Panel::left("runs").default_size(224.0).size_range(170.0..=420.0).frame(frame).show(ui, |ui| {
            widgets::text_field(ui, &mut self.filter, &cx.say("runs_filter"), f32::INFINITY);
            Panel::bottom("folders")
                .resizable(false)
                .frame(Frame::new().inner_margin(Margin::symmetric(0, 4)))
                .show(ui, |ui| folders_ui(ui, cx));
            self.rows_ui(ui, cx);
        });
    }

    fn rows_ui(&mut self, ui: &mut Ui, cx: Cx<'_>) {
        let runs = &cx.state.runs;
        let described =
            |run: &Run| [&run.name, run.policy().unwrap_or_default(), run.dataset().unwrap_or_default()].join(" ");
        let passes =
            |entry: &&Entry| self.filter.is_empty() || widgets::matches_filter(&described(&entry.run), &self.filter);
        let shown: Vec<_> = runs.all.values().filter(passes).collect();
        if shown.is_empty() && !runs.all.is_empty() {
            widgets::caption(ui, cx.say("filter_no_match"));
        }
        let row_of = |path: &std::path::Path| shown.iter().position(|entry| entry.run.path == path);
        let mut offset = self.anchor.as_ref().map_or(0.0, |(path, row, offset)| {
            let moved = row_of(path).filter(|_| *offset > 0.0).map_or(0.0, |now| now as f32 - *row as f32);
            offset + moved * ListRow::HEIGHT
        });
        if let Some(row) = runs.selected_path().filter(|path| self.revealed.as_deref() != Some(path)).and_then(row_of) {
            let top = row as f32 * ListRow::HEIGHT;
            offset = offset.max(top + ListRow::HEIGHT - ui.available_height()).min(top);
            self.revealed = runs.selected_path().map(Into::into);
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        let area = ScrollArea::vertical().auto_shrink(false).vertical_scroll_offset(offset);
        let drawn = area.show_rows(ui, ListRow::HEIGHT, shown.len(), |ui, rows| {
            for entry in &shown[rows.clone()] {
                let is_ambiguous = shown.iter().filter(|other| other.run.name == entry.run.name).nth(1).is_some();
                ui.push_id(&entry.run.path, |ui| row_ui(ui, cx, entry, is_ambiguous));
            }
            rows.start
        });
        self.anchor =
            shown.get(drawn.inner).map(|entry| (entry.run.path.clone(), drawn.inner, drawn.state.clamped_offset().y));
    }
}

fn row_ui(ui: &mut Ui, cx: Cx<'_>, entry: &Entry, is_ambiguous: bool) {
    let run = &entry.run;
    let (value, tone) = summary(run);
    let folder = run.path.parent().filter(|_| is_ambiguous).map(files::name);
    let row = ListRow {
        name: &folder.map_or_else(|| run.name.clone(), |folder| format!("{} · {folder}", run.name)),
        colour: Some(Tokens::of(ui).series(entry.colour)),
        value: &value,
        value_tone: Some(tone),
        selected: cx.state.runs.selected_path() == Some(&run.path),
        ..ListRow::default()
    };
    if row.show(ui).clicked() {
        cx.send(RunsCommand::Select(run.path.clone()));
    }
}

fn summary(run: &Run) -> (String, Tone) {
    match (run.checkpoints.last().map(|newest| newest.state), run.step().zip(run.total_steps())) {
        (Some(State::Incomplete), _) => (icons::WARNING.to_owned(), Tone::Warning),
        (Some(State::Writing), _) => (icons::FLOPPY_DISK.to_owned(), Tone::Info),
        (_, Some((step, total))) if step >= total => (icons::CHECK.to_owned(), Tone::Good),
        (_, Some((step, total))) => {
            (numbers::percent((step as f64 * 100.0 / total as f64).floor() / 100.0), Tone::Weak)
        }
        _ => (String::new(), Tone::Weak),
    }
}

fn folders_ui(ui: &mut Ui, cx: Cx<'_>) {
    ui.spacing_mut().item_spacing.y = 0.0;
    ScrollArea::vertical()
        .max_height(130.0)
        .min_scrolled_height(26.0 * cx.state.runs.folders.len().min(5) as f32)
        .show(ui, |ui| {
            for folder in &cx.state.runs.folders {
                let name = files::name(&folder.root);
                let label = |ui: &mut Ui| {
                    ui.add_space(8.0);
                    let text = toned(ui, format!("{}  {name}", icons::FOLDER_OPEN), Tone::Weak).size(CAPTION);
                    ui.label(text).on_hover_text(folder.root.display().to_string())
                };
                let close =
                    |ui: &mut Ui| widgets::icon_button(ui, icons::X, &say!(cx, "close_named", name = &name)).clicked();
                if Sides::new().shrink_left().truncate().show(ui, label, close).1 {
                    cx.send(RunsCommand::Close(folder.root.clone()));
                }
            }
        });
}
