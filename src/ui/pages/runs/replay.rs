//! The replay card: what to replay and in which Python, and each checkpoint's error by joint.

use std::path::{Path, PathBuf};

use egui::Ui;

use crate::app::replay::ReplayCommand;
use crate::app::runs::RunsCommand;
use crate::app::{Command, Question, Wanted};
use crate::core::error::Cause;
use crate::core::files;
use crate::core::run::Run;
use crate::ui::theme::{Tokens, Tone};
use crate::ui::widgets::{self, Cell, Column, Table};
use crate::ui::{Cx, icons};
use crate::words::{numbers, replay, runs, say, text};
use crate::workspace::CheckpointId;
use crate::workspace::replay::{Report, Row};

/// How many letters of an interpreter's path fit its list.
const PATH_LETTERS: usize = 32;
const CELL_PADDING: f32 = 24.0;
/// After the checkpoint and its error, and before the joints, which may not all fit.
const RESULT_COLUMN: usize = 2;

pub fn show(ui: &mut Ui, cx: Cx<'_>, run: &Run) {
    let replays = &cx.state.replays;
    let report = replays.report(&run.path);
    widgets::section_header(ui, &cx.say("replay_title"), |ui| actions_ui(ui, cx, run, report.is_some()));
    let unusable = replays.stored.error();
    if unusable.is_some_and(|error| error.cause == Cause::NoDataset) {
        widgets::caption(ui, cx.say("replay_no_dataset"));
        if widgets::button(ui, icons::FOLDER_OPEN, &cx.say("run_dataset_locate")).clicked() {
            cx.send(super::dataset::ask_where(run));
        }
        return;
    }
    ui.horizontal_wrapped(|ui| options_ui(ui, cx, run));
    if replays.uses_gpu {
        widgets::banner(ui, Tone::Warning, &cx.say("replay_gpu_warning"));
    }
    if let Some(error) = unusable.or(replays.failure(&run.path)) {
        widgets::banner(ui, Tone::Error, &cx.lang.error(error));
    }
    let Some(report) = report else { return };
    ui.add(egui::Label::new(replay::episodes(cx.lang, report)).wrap());
    if report.rows.is_empty() {
        widgets::caption(ui, cx.say("replay_intro"));
    } else {
        let chosen = cx.state.runs.chosen_checkpoint().and_then(|chosen| report.row(&chosen.path));
        table_ui(ui, cx, report, chosen);
        widgets::caption(ui, cx.say("replay_orange"));
        if let Some(row) = chosen.or(report.rows.last()) {
            details_ui(ui, cx, report, row);
        }
    }
    widgets::caption(ui, cx.say("replay_meaning"));
}

/// A checkpoint's cell in the table of candidates.
pub fn cell(cx: Cx<'_>, run: &Run, checkpoint: &Path) -> Cell {
    let Some(row) = cx.state.replays.report(&run.path).and_then(|report| report.row(checkpoint)) else {
        return Cell::from(numbers::DASH.to_owned()).tone(Tone::Weak);
    };
    let text = match &row.score {
        Some(score) if score.flags.is_empty() => replay::error(score.mae),
        Some(score) => format!("{} {}", icons::WARNING, replay::error(score.mae)),
        None => cx.say("replay_failed"),
    };
    Cell::from(text).tone(tone(row))
}

/// Wherever a checkpoint is offered for the robot, since its verdict knows nothing of replays.
pub fn warning(ui: &mut Ui, cx: Cx<'_>, run: &Run, checkpoint: &Path) {
    let Some(report) = cx.state.replays.report(&run.path) else { return };
    if let Some(text) = replay::warning(cx.lang, report, checkpoint) {
        widgets::banner(ui, Tone::Warning, &text);
    }
}

pub fn went_badly(cx: Cx<'_>, run: &Run, checkpoint: &Path) -> bool {
    cx.state.replays.report(&run.path).is_some_and(|report| report.went_badly(checkpoint))
}

/// Never the tone of a success, which a replay cannot show.
fn tone(row: &Row) -> Tone {
    if row.is_unflagged() { Tone::Normal } else { Tone::Error }
}

/// Laid out from the right.
fn actions_ui(ui: &mut Ui, cx: Cx<'_>, run: &Run, can_start: bool) {
    if let Some((replayed, job)) = cx.state.replays.running() {
        if widgets::button(ui, icons::X, &cx.say("replay_cancel")).clicked() {
            cx.send(Command::Cancel(job.clone()));
        }
        let share = job.fraction().unwrap_or(0.0);
        if replayed.path() != run.path {
            widgets::field_label(ui, &say!(cx, "replay_elsewhere", name = files::name(replayed.path())));
        } else if share > 0.0 {
            let colour = Tokens::of(ui).tone(Tone::Info);
            widgets::progress_bar(ui, share, 140.0, colour);
        } else {
            widgets::field_label(ui, &cx.say("replay_starting"));
        }
        return;
    }
    if !can_start {
        return;
    }
    if widgets::button(ui, icons::PLAY, &cx.say("replay_all")).clicked() {
        start(cx, run, None);
    }
    if let Some(chosen) = cx.state.runs.chosen_checkpoint() {
        let label = say!(cx, "replay_one", checkpoint = runs::step(cx.lang, chosen));
        if widgets::button(ui, icons::PLAY, &label).clicked() {
            start(cx, run, Some(CheckpointId::of(chosen)));
        }
    }
}

/// Asks for a Python first, where none is known.
fn start(cx: Cx<'_>, run: &Run, checkpoint: Option<CheckpointId>) {
    let found_none = cx.state.replays.interpreters.value().is_some_and(|found| found.likeliest.is_none());
    if !found_none || cx.state.settings.python_for(&run.path).is_some() {
        return cx.send(ReplayCommand::Start(checkpoint));
    }
    let then = move |python| {
        Command::Several(vec![ReplayCommand::UsePython(python).into(), ReplayCommand::Start(checkpoint.clone()).into()])
    };
    ask_for_python(cx, run, then);
}

/// Typed, because a system's dialog may follow the link that tells Python its environment.
fn ask_for_python(cx: Cx<'_>, run: &Run, then: impl Fn(PathBuf) -> Command + Send + Sync + 'static) {
    let question = Question::new("replay_python_title", Wanted::Either, then).near(&run.path);
    cx.send(Command::Ask(Question { remark: Some("replay_python_remark"), ..question }));
}

fn options_ui(ui: &mut Ui, cx: Cx<'_>, run: &Run) {
    widgets::field_label(ui, &cx.say("replay_episodes"));
    let mut typed = cx.state.replay_episodes(&run.path);
    if widgets::text_field(ui, &mut typed, &cx.say("replay_episodes_hint"), 110.0).changed() {
        cx.send(ReplayCommand::SetEpisodes(typed));
    }

    widgets::field_label(ui, &cx.say("replay_python"));
    let found = cx.state.replays.interpreters.value();
    let remembered = cx.state.settings.python_for(&run.path);
    let shown = match remembered.or_else(|| found?.likeliest.clone()) {
        Some(python) => text::ending(&python.to_string_lossy(), PATH_LETTERS),
        None => cx.say("replay_python_none"),
    };
    let mut options = Vec::new();
    for python in found.iter().flat_map(|found| &found.all) {
        options.push((Some(python.clone()), python.display().to_string()));
    }
    options.push((None, cx.say("replay_python_other")));
    match widgets::picker(ui, &cx.say("replay_python_title"), &shown, options) {
        Some(Some(python)) => cx.send(ReplayCommand::UsePython(python)),
        Some(None) => ask_for_python(cx, run, |python| ReplayCommand::UsePython(python).into()),
        None => {}
    }

    let mut uses_gpu = cx.state.replays.uses_gpu;
    if widgets::segmented(ui, &mut uses_gpu, [(false, cx.say("replay_cpu")), (true, cx.say("replay_gpu"))]) {
        cx.send(ReplayCommand::UseGpu(uses_gpu));
    }
}

/// The baseline is the last row. A joint that is further off than the baseline is marked.
fn table_ui(ui: &mut Ui, cx: Cx<'_>, report: &Report, chosen: Option<&Row>) {
    let mut rows = Vec::new();
    for row in &report.rows {
        let mut cells = vec![Cell::from(runs::step(cx.lang, &row.checkpoint)).tone(tone(row))];
        if let Some(score) = &row.score {
            cells.push(Cell::from(replay::error(score.mae)).tone(Tone::Strong));
            for (error, baseline) in score.joints.iter().zip(&score.baseline_joints) {
                let is_worse = *baseline > 0.0 && error > baseline;
                cells.push(Cell::from(replay::error(*error)).tone(if is_worse { Tone::Warning } else { Tone::Normal }));
            }
        }
        cells.resize_with(report.joints.len() + 2, || Cell::from(numbers::DASH.to_owned()).tone(Tone::Weak));
        cells.insert(RESULT_COLUMN, Cell::from(replay::result(cx.lang, row)).tone(tone(row)));
        rows.push(cells);
    }
    if let Some(score) = report.baseline() {
        let mut texts = vec![cx.say("replay_baseline"), replay::error(score.baseline_mae)];
        texts.extend(score.baseline_joints.iter().copied().map(replay::error));
        texts.insert(RESULT_COLUMN, cx.say("replay_baseline_note"));
        rows.push(texts.into_iter().map(|text| Cell::from(text).tone(Tone::Weak)).collect());
    }

    let widest = |column: usize| {
        let widths = rows.iter().map(|cells: &Vec<Cell>| widgets::text_width(ui, &cells[column].text));
        widths.fold(if column == 0 { 64.0 } else { 40.0 }, f32::max) + CELL_PADDING
    };
    let mut columns = vec![
        Column::fixed(cx.say("replay_column_checkpoint"), widest(0)),
        Column::number(cx.say("replay_column_error"), widest(1)),
        Column::text(cx.say("replay_column_result"), widest(RESULT_COLUMN)),
    ];
    for (place, joint) in report.joints.iter().enumerate() {
        let title = joint.name.strip_suffix(".pos").unwrap_or(&joint.name);
        let width = widest(RESULT_COLUMN + 1 + place).max(widgets::text_width(ui, title) + CELL_PADDING);
        columns.push(Column::number(title.to_owned(), width));
    }
    let table = Table {
        id: "replay",
        columns,
        rows: rows.len(),
        visible_rows: Some(9),
        selectable: true,
        selected: report.rows.iter().position(|row| chosen.is_some_and(|chosen| std::ptr::eq(chosen, row))),
        ..Table::default()
    };
    let clicked =
        table.show(ui, |row| rows[row].iter().map(|cell| Cell::from(cell.text.clone()).tone(cell.tone)).collect());
    if let Some(row) = clicked.row.and_then(|row| report.rows.get(row)) {
        cx.send(RunsCommand::SelectCheckpoint(Some(row.checkpoint.path.clone())));
    }
}

fn details_ui(ui: &mut Ui, cx: Cx<'_>, report: &Report, row: &Row) {
    let attempt = &row.attempt;
    let checkpoint = runs::step(cx.lang, &row.checkpoint);
    let version = &attempt.lerobot;
    let device = &attempt.runner.device;
    ui.horizontal_wrapped(|ui| {
        let ran_in = say!(cx, "replay_ran_in", checkpoint = checkpoint, version = version, device = device);
        widgets::field_label(ui, &ran_in);
        if let Err(exception) = &attempt.outcome {
            widgets::copy_button(ui, cx, || exception.clone());
            return;
        }
        let episodes =
            report.episodes.iter().map(|index| (*index, say!(cx, "replay_watch_episode", episode = index.to_string())));
        let picked = match report.episodes[..] {
            [only] => widgets::button(ui, icons::PLAY, &cx.say("replay_watch")).clicked().then_some(only),
            _ => widgets::picker(ui, &cx.say("replay_watch"), &cx.say("replay_watch"), episodes),
        };
        if let Some(episode) = picked {
            cx.send(ReplayCommand::Watch { checkpoint: CheckpointId::of(&row.checkpoint), episode });
        }
    });
    if let Err(exception) = &attempt.outcome {
        widgets::code(ui, exception, Tone::Error);
    }
    for flag in row.score.iter().flat_map(|score| &score.flags) {
        widgets::banner(ui, Tone::Error, &cx.say(&format!("replay_why_{}", flag.code())));
    }
}
