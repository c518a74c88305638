//! The list of runs, with its filter and the folders that are open.

use std::path::PathBuf;

use egui::{Frame, Margin, Panel, ScrollArea, Sides, Ui};

use super::finder::Finder;
use crate::app::runs::{Entry, RunsCommand, Tab};
use crate::app::standing::Section;
use crate::core::catalog::status::Activity;
use crate::core::check::{Checked, Severity, Verdict};
use crate::core::run::{Run, State};
use crate::core::{files, location};
use crate::ui::theme::{CAPTION, ROW, Tokens, Tone};
use crate::ui::widgets::{self, ListRow, toned};
use crate::ui::{Cx, icons};
use crate::words::{findings, hosts, numbers, say};

/// In a narrower window, as when it is zoomed, the list is folded to a strip until it is asked for.
const FOLDED_BELOW: f32 = 840.0;

#[derive(Default)]
pub struct RunList {
    is_unfolded: bool,
    finder: Finder,
    /// The topmost run on screen with its row, and the scroll offset. It stays put when runs come or go above it.
    anchor: Option<(PathBuf, usize, f32)>,
    /// The selection that was last scrolled into view.
    revealed: Option<PathBuf>,
}

impl RunList {
    pub fn show(&mut self, ui: &mut Ui, cx: Cx<'_>) {
        let is_narrow = ui.content_rect().width() < FOLDED_BELOW;
        if widgets::is_new(ui, "run on show", (cx.state.runs.selected_path(), cx.state.runs.shows_home())) {
            self.is_unfolded = false;
        }
        if is_narrow && !self.is_unfolded {
            return self.strip_ui(ui, cx);
        }
        let frame =
            Frame::new().fill(Tokens::of(ui).panel).inner_margin(Margin { left: 8, right: 8, top: 12, bottom: 4 });
        Panel::left("runs").default_size(224.0).size_range(170.0..=420.0).frame(frame).show(ui, |ui| {
            let fold = ListRow { name: &cx.say("runs_fold"), icon: Some(icons::CARET_LEFT), ..ListRow::default() };
            if is_narrow && fold.show(ui).clicked() {
                self.is_unfolded = false;
            }
            if cx.state.runs.all.len() > 1 {
                home_row(ui, cx);
            }
            widgets::text_field(ui, &mut self.finder.typed, &cx.say("runs_filter"), f32::INFINITY);
            Panel::bottom("folders")
                .resizable(false)
                .frame(Frame::new().inner_margin(Margin::symmetric(0, 4)))
                .show(ui, |ui| folders_ui(ui, cx));
            compare_row(ui, cx);
            self.rows_ui(ui, cx);
        });
    }

    fn strip_ui(&mut self, ui: &mut Ui, cx: Cx<'_>) {
        let frame = Frame::new().fill(Tokens::of(ui).panel).inner_margin(Margin::symmetric(2, 12));
        Panel::left("folded runs").resizable(false).exact_size(ROW + 4.0).frame(frame).show(ui, |ui| {
            self.is_unfolded = widgets::icon_button(ui, icons::CARET_RIGHT, &cx.say("runs_unfold")).clicked();
            if cx.state.runs.all.len() < 2 {
                return;
            }
            let home = widgets::icon_button(ui, icons::HOUSE, &cx.say("home_title"));
            if count_needing_attention(cx) > 0 {
                ui.painter().circle_filled(home.rect.right_top() + egui::vec2(-4.0, 4.0), 3.5, Tokens::of(ui).warning);
            }
            if home.clicked() {
                cx.send(RunsCommand::ShowHome);
            }
        });
    }

    fn rows_ui(&mut self, ui: &mut Ui, cx: Cx<'_>) {
        let runs = &cx.state.runs;
        let shown = self.finder.found(cx);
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
                let is_ambiguous = shown.iter().filter(|other| has_same_label(&other.run, &entry.run)).nth(1).is_some();
                ui.push_id(&entry.run.path, |ui| row_ui(ui, cx, entry, is_ambiguous, !self.finder.typed.is_empty()));
            }
            rows.start
        });
        self.anchor =
            shown.get(drawn.inner).map(|entry| (entry.run.path.clone(), drawn.inner, drawn.state.clamped_offset().y));
    }
}

fn has_same_label(one: &Run, other: &Run) -> bool {
    one.name == other.name && location::host_of(&one.path) == location::host_of(&other.path)
}

fn count_needing_attention(cx: Cx<'_>) -> usize {
    let needs_attention = |entry: &&Entry| cx.state.standing(&entry.run).section() == Section::NeedsAttention;
    cx.state.runs.all.values().filter(needs_attention).count()
}

fn home_row(ui: &mut Ui, cx: Cx<'_>) {
    let count = count_needing_attention(cx);
    let row = ListRow {
        name: &cx.say("home_title"),
        icon: Some(icons::HOUSE),
        value: &if count > 0 { format!("{} {count}", icons::WARNING) } else { String::new() },
        value_tone: Some(Tone::Warning),
        selected: cx.state.runs.shows_home(),
        ..ListRow::default()
    };
    if row.show(ui).clicked() {
        cx.send(RunsCommand::ShowHome);
    }
}

/// Leads from ticked runs to their comparison. It lies below the runs, so that a tick moves none of them.
fn compare_row(ui: &mut Ui, cx: Cx<'_>) {
    let runs = &cx.state.runs;
    let is_on_show = !runs.shows_home() && matches!(runs.shown_tab(), Tab::Parameters | Tab::Curves);
    // Home shows no run as selected, so only the ticked ones count there.
    let mut compared = runs.compared();
    compared.retain(|entry| !runs.shows_home() || runs.ticked.contains(&entry.run.path));
    if compared.len() < 2 || is_on_show {
        return;
    }
    let name = say!(cx, "runs_compare", count = compared.len());
    Panel::bottom("compare").resizable(false).frame(Frame::new().inner_margin(Margin::symmetric(0, 4))).show(
        ui,
        |ui| {
            if widgets::primary_button(ui, &name).clicked() {
                if runs.shows_home() {
                    cx.send(RunsCommand::Select(compared[0].run.path.clone()));
                }
                cx.send(RunsCommand::Show(Tab::Parameters));
            }
        },
    );
}

fn row_ui(ui: &mut Ui, cx: Cx<'_>, entry: &Entry, is_ambiguous: bool, is_filtered: bool) {
    let run = &entry.run;
    let (value, tone) = summary(cx, run);
    let folder = run.path.parent().filter(|_| is_ambiguous).map(files::name);
    let selected = cx.state.runs.selected_path() == Some(&run.path) && !cx.state.runs.shows_home();
    let row = ListRow {
        name: &folder.map_or_else(|| cx.run_name(run), |folder| format!("{} · {folder}", cx.run_name(run))),
        indent: 18.0,
        value: &value,
        value_tone: Some(tone),
        selected,
        // Shortcuts move among the runs, so Tab need not pass them all on its way to the page.
        is_skipped_by_tab: !selected && !is_filtered,
        ..ListRow::default()
    };
    let response = row.show(ui);
    tick_box(ui, cx, entry, response.rect, row.sense());
    let verdicts = |checked: &Checked| {
        say!(
            cx,
            "runs_verdicts",
            purpose = cx.say(super::findings::inference_title(cx, run)),
            inference = findings::verdict(cx.lang, checked.inference),
            resume = findings::resume_verdict(cx.lang, checked)
        )
    };
    let response = match cx.state.standing(run).newest {
        Some(checked) => response.on_hover_text(verdicts(checked)),
        None => response,
    };
    if response.clicked() {
        cx.send(RunsCommand::Select(run.path.clone()));
    }
}

/// The run's colour, as a box that can be ticked.
fn tick_box(ui: &mut Ui, cx: Cx<'_>, entry: &Entry, row: egui::Rect, sense: egui::Sense) {
    let path = &entry.run.path;
    let tokens = Tokens::of(ui);
    let is_ticked = cx.state.runs.ticked.contains(path);
    let name = say!(cx, "runs_tick", name = cx.run_name(&entry.run));
    let response = ui.interact(row.with_max_x(row.left() + 26.0), ui.make_persistent_id("tick"), sense);
    response.widget_info(|| egui::WidgetInfo::selected(egui::accesskit::Role::CheckBox, true, is_ticked, &name));
    let square = egui::Rect::from_center_size(response.rect.center(), egui::Vec2::splat(13.0));
    let colour = tokens.series(entry.colour);
    let fill = colour.gamma_multiply(if is_ticked {
        1.0
    } else if response.hovered() {
        0.5
    } else {
        0.15
    });
    ui.painter().rect(square, 3, fill, (1.5, colour), egui::StrokeKind::Inside);
    if is_ticked {
        ui.painter().text(
            square.center(),
            egui::Align2::CENTER_CENTER,
            icons::CHECK,
            egui::FontId::proportional(11.0),
            tokens.canvas,
        );
    }
    widgets::focus_ring(ui, &response);
    if response.on_hover_text(name).clicked() {
        cx.send(RunsCommand::Tick(path.clone()));
    }
}

fn summary(cx: Cx<'_>, run: &Run) -> (String, Tone) {
    if cx.state.hosts.is_offline(&run.path) {
        return (cx.say("host_offline"), Tone::Weak);
    }
    let standing = cx.state.standing(run);
    let errors = standing.findings.iter().filter(|finding| finding.severity == Severity::Error);
    match errors.map(|finding| finding.inference).max() {
        Some(Verdict::Wrong | Verdict::Error) => return (icons::X_CIRCLE.to_owned(), Tone::Error),
        Some(_) => return (icons::WARNING.to_owned(), Tone::Warning),
        None => {}
    }
    let Some(status) = cx.state.curves.status(&run.path) else { return (String::new(), Tone::Weak) };
    match (run.checkpoints.last().map(|newest| newest.state), status.activity, status.share()) {
        (Some(State::Writing), ..) => (icons::FLOPPY_DISK.to_owned(), Tone::Info),
        _ if status.diverged_at.is_some() => (icons::WARNING.to_owned(), Tone::Error),
        (_, Some(Activity::Crashed), _) => (icons::X.to_owned(), Tone::Error),
        (_, Some(Activity::Stalled), _) => (icons::WARNING.to_owned(), Tone::Warning),
        _ if standing.may_not_stop() => (icons::WARNING.to_owned(), Tone::Warning),
        (_, Some(Activity::Finished), _) => (icons::CHECK.to_owned(), Tone::Good),
        (_, activity, Some(share)) => {
            let percent = numbers::percent((share * 100.0).floor() / 100.0);
            let is_interrupted = activity == Some(Activity::Interrupted);
            let text = if is_interrupted { format!("{} {percent}", icons::PAUSE) } else { percent };
            (text, activity.map_or(Tone::Weak, |activity| super::activity_tone(activity, Some(status))))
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
                let name = hosts::with_host(&files::name(location::on_its_host(&folder.root)), &folder.root);
                let icon =
                    if location::host_of(&folder.root).is_some() { icons::HARD_DRIVES } else { icons::FOLDER_OPEN };
                let label = |ui: &mut Ui| {
                    ui.add_space(8.0);
                    let text = toned(ui, format!("{icon}  {name}"), Tone::Weak).size(CAPTION);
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
