//! Verdicts, findings and the commands to copy.

use egui::{Label, Ui};

use super::reveal::{self, Card};
use crate::app::Command;
use crate::app::datasets::{self, DatasetsCommand};
use crate::app::runs::{RunsCommand, Tab};
use crate::app::weights::{View, WeightsCommand};
use crate::core::check::commands::Invocation;
use crate::core::check::{Checked, Issue, Report, Severity, Verdict};
use crate::core::coded::Coded;
use crate::core::run::{Checkpoint, Run};
use crate::ui::theme::{CAPTION, Tone};
use crate::ui::widgets::{self, Cell, toned};
use crate::ui::{Cx, icons};
use crate::words::findings::{self, Group};
use crate::words::{self, say};

/// More are behind a button, so that the curve beneath stays in sight.
const SHOWN_AT_FIRST: usize = 3;
const PAIR_PADDING: f32 = 30.0;

pub fn verdict_tone(verdict: Verdict) -> Tone {
    match verdict {
        Verdict::Ok => Tone::Good,
        Verdict::Unknown => Tone::Weak,
        Verdict::Wrong | Verdict::Error => Tone::Error,
    }
}

/// The verdicts for inference and for a resume.
pub fn verdict_cells(cx: Cx<'_>, run: &Run, checked: &Checked) -> [Cell; 2] {
    let has = |issue: Issue| checked.findings.iter().any(|finding| finding.issue == issue);
    let cell = |verdict| match verdict {
        Verdict::Ok if has_old_layout(cx, run) => Cell::from(cx.say("verdict_only_old")).tone(Tone::Warning),
        Verdict::Unknown if has(Issue::StillWriting) => Cell::from(cx.say("state_writing")).tone(Tone::Weak),
        Verdict::Unknown if !checked.is_scanned => {
            let is_scanning = cx.state.checks.is_scanning(&checked.path);
            Cell::from(cx.say(if is_scanning { "verdict_scanning" } else { "verdict_unscanned" })).tone(Tone::Weak)
        }
        _ => Cell::from(format!("{} {}", widgets::icon_of(verdict_tone(verdict)), findings::verdict(cx.lang, verdict)))
            .tone(verdict_tone(verdict)),
    };
    let weights_only = || Cell::from(cx.say("state_weights_only")).tone(Tone::Weak);
    [cell(checked.inference), if checked.is_weights_only() { weights_only() } else { cell(checked.resume) }]
}

/// Then OK holds only for a LeRobot that few still have, and must not stand alone.
pub fn has_old_layout(cx: Cx<'_>, run: &Run) -> bool {
    cx.state.checks.of(&run.path).is_some_and(Report::has_old_layout)
}

pub fn inference_title(cx: Cx<'_>, run: &Run) -> &'static str {
    findings::inference_title(run, cx.state.checks.of(&run.path))
}

pub fn verdict_width(cx: Cx<'_>, run: &Run) -> f32 {
    if has_old_layout(cx, run) { 146.0 } else { 118.0 }
}

pub fn has_card(cx: Cx<'_>, run: &Run) -> bool {
    !run.checkpoints.is_empty() || cx.state.checks.of(&run.path).is_some_and(|report| !report.findings.is_empty())
}

/// Offers to read the weights that have not been read, if there are any.
pub fn check_all_button(ui: &mut Ui, cx: Cx<'_>, run: &Run) {
    let unscanned =
        cx.state.checks.of(&run.path).map_or(0, |report| report.all().filter(|one| !one.is_scanned).count());
    let is_under_way = cx.state.checks.checks_all_of.as_ref() == Some(&run.path);
    if unscanned > 0 && !is_under_way {
        let button = widgets::button(ui, icons::CHECK_CIRCLE, &cx.say("findings_check_all"));
        if button.on_hover_text(say!(cx, "findings_check_all_hint", count = unscanned)).clicked() {
            cx.send(Command::CheckAll(run.path.clone()));
        }
    }
}

/// The whole run's findings, under the verdicts of the chosen or newest checkpoint.
pub fn of_run(ui: &mut Ui, cx: Cx<'_>, run: &Run) {
    if !has_card(cx, run) {
        return;
    }
    widgets::card(ui, |ui| {
        widgets::section_header(ui, &cx.say("findings_title"), |ui| check_all_button(ui, cx, run));
        let Some(report) = widgets::ready(ui, cx, cx.state.checks.outcome(&run.path)) else { return };
        // These are what people run, so they come first.
        for saved in run.final_models().filter(|_| cx.state.runs.chosen_checkpoint().is_none()) {
            if let Some(checked) = report.of(&saved.path) {
                verdicts_ui(ui, cx, run, checked, saved);
            }
        }
        // Just after a save, the report still ends at the one before, whose line then holds the place.
        let newest_checked =
            || run.checkpoints.iter().rfind(|saved| !run.is_mid_save(saved) && report.of(&saved.path).is_some());
        if let Some(saved) = cx.state.runs.chosen_checkpoint().or_else(newest_checked)
            && let Some(checked) = report.of(&saved.path)
        {
            verdicts_ui(ui, cx, run, checked, saved);
            super::replay::warning(ui, cx, run, &saved.path);
        }
        if let Some(sound) = findings::last_sound(cx.lang, report) {
            ui.label(toned(ui, sound, Tone::Strong));
        }
        // The verdicts and the button above say these already.
        let mut groups = findings::grouped(report);
        groups.retain(|group| !matches!(group.finding.issue, Issue::NotScanned | Issue::StillWriting));
        // So does the card on how the run went.
        if cx.state.curves.status(&run.path).is_some_and(|status| status.diverged_at.is_some()) {
            groups.retain(|group| {
                !matches!(group.finding.issue, Issue::LossRanAway { .. } | Issue::LossRanAwayEarly { .. })
            });
        }
        list_ui(ui, cx, run, &groups);
    });
}

fn evidence_ui(ui: &mut Ui, cx: Cx<'_>, checked: &Checked) {
    widgets::grid(ui, 2, 320.0, 2, |ui, column| {
        let (title, icon, lines): (_, _, Vec<_>) = match column {
            // No tick, because a line stands here whatever came of its check.
            0 => (
                "evidence_title",
                icons::MAGNIFYING_GLASS,
                checked.evidence.iter().map(|one| cx.lang.tell(one)).collect(),
            ),
            _ => ("unchecked_title", icons::QUESTION, checked.unchecked.iter().map(|one| cx.lang.tell(one)).collect()),
        };
        widgets::titled_card(ui, &cx.say(title), |ui| {
            for line in lines {
                ui.horizontal_top(|ui| {
                    ui.label(toned(ui, icon, Tone::Weak));
                    ui.add(Label::new(line).wrap());
                });
            }
        });
    });
}

fn verdicts_ui(ui: &mut Ui, cx: Cx<'_>, run: &Run, checked: &Checked, saved: &Checkpoint) {
    ui.horizontal_wrapped(|ui| {
        ui.label(toned(ui, words::runs::step(cx.lang, saved), Tone::Strong));
        for (key, cell) in [inference_title(cx, run), "verdict_resume"].into_iter().zip(verdict_cells(cx, run, checked))
        {
            // A label and its badge wrap together.
            if widgets::text_width(ui, &(cx.say(key) + &cell.text)) + PAIR_PADDING > ui.available_size_before_wrap().x {
                ui.end_row();
            } else {
                ui.add_space(8.0);
            }
            widgets::field_label(ui, &cx.say(key));
            widgets::badge(ui, &cell.text, cell.tone);
        }
    });
}

pub fn of_checkpoint(ui: &mut Ui, cx: Cx<'_>, run: &Run, report: &Report, saved: &Checkpoint) {
    let Some(checked) = report.of(&saved.path) else { return };
    // Those of the run that matter to someone who is about to copy the robot's command.
    let of_run = report
        .findings
        .iter()
        .filter(|finding| matches!(finding.issue, Issue::OldLayout { .. } | Issue::TaskCut { .. }));
    let mut groups: Vec<_> =
        checked.findings.iter().chain(of_run).map(|finding| Group { finding, checkpoints: Vec::new() }).collect();
    groups.sort_by_key(|group| std::cmp::Reverse(group.finding.severity));
    if !groups.is_empty() {
        widgets::titled_card(ui, &cx.say("findings_title"), |ui| {
            if !saved.gaps.is_empty() {
                ui.label(words::runs::usability(cx.lang, saved));
            }
            list_ui(ui, cx, run, &groups);
        });
    }
    reveal::here(ui, run, Card::Commands);
    super::replay::warning(ui, cx, run, &saved.path);
    commands_and_evidence(ui, cx, run, checked, saved);
}

pub fn commands_and_evidence(ui: &mut Ui, cx: Cx<'_>, run: &Run, checked: &Checked, saved: &Checkpoint) {
    if !checked.commands.is_empty() {
        // After a finished run, trying the policy comes before training it further.
        let mut commands: Vec<_> = checked.commands.iter().collect();
        commands.sort_by_key(|invocation| invocation.purpose == "extend");
        widgets::titled_card(ui, &say!(cx, "commands_title", checkpoint = words::runs::step(cx.lang, saved)), |ui| {
            let status = cx.state.curves.status(&run.path);
            let starts_anew = status.is_some_and(|status| status.diverged_at.is_some()) && checked.restart.is_some();
            let saves_over = !starts_anew && run.checkpoints.iter().any(|other| other.step > saved.step);
            for invocation in commands {
                let (purpose, line) = match status {
                    Some(status) if invocation.trains() => {
                        words::status::going_on(cx.lang, run, status, checked, invocation)
                    }
                    _ => (
                        words::commands::purpose(cx.lang, invocation),
                        words::commands::line(invocation, &checked.path),
                    ),
                };
                widgets::command_box(ui, cx, &purpose, &line);
                if invocation.purpose == "resume" && saves_over {
                    widgets::caption(ui, cx.say("command_saves_over"));
                }
                remarks_ui(ui, cx, invocation, checked);
                let lacks_dataset =
                    invocation.purpose == "robot" && checked.recording.is_none() && run.dataset().is_some();
                if lacks_dataset
                    && ui.link(toned(ui, cx.say("command_locate_dataset"), Tone::Info).size(CAPTION)).clicked()
                {
                    cx.send(super::dataset::ask_where(run));
                }
            }
        });
    }
    evidence_ui(ui, cx, checked);
}

pub fn remarks_ui(ui: &mut Ui, cx: Cx<'_>, invocation: &Invocation, checked: &Checked) {
    if let Some(sentence) = words::commands::unsupplied(cx.lang, invocation) {
        widgets::banner(ui, Tone::Warning, &sentence);
    }
    let remarks = words::commands::remarks(cx.lang, invocation, checked);
    if !remarks.is_empty() {
        widgets::caption(ui, remarks.join("\n"));
    }
}

/// For a lone file of weights, which has no other tab to say it on.
pub fn worst_banner(ui: &mut Ui, cx: Cx<'_>, run: &Run) {
    let Some(checked) = cx.state.checks.of(&run.path).and_then(|report| report.of(&run.path)) else { return };
    let Some(worst) = checked.findings.first() else { return };
    let text = format!("{} {}", cx.lang.tell(&worst.issue), findings::fix(cx.lang, &worst.issue));
    widgets::banner(ui, severity_tone(worst.severity), &text);
}

fn severity_tone(severity: Severity) -> Tone {
    match severity {
        Severity::Error => Tone::Error,
        Severity::Warning => Tone::Warning,
        Severity::Note => Tone::Info,
    }
}

fn list_ui(ui: &mut Ui, cx: Cx<'_>, run: &Run, groups: &[Group<'_>]) {
    let id = ui.make_persistent_id(("all findings", &run.path));
    let shows_all = ui.data(|data| data.get_temp(id)).unwrap_or(false);
    for (index, group) in groups.iter().enumerate().take(if shows_all { usize::MAX } else { SHOWN_AT_FIRST }) {
        ui.separator();
        ui.push_id(index, |ui| finding_ui(ui, cx, run, group));
    }
    if groups.len() > SHOWN_AT_FIRST
        && !shows_all
        && ui.button(say!(cx, "findings_more", count = groups.len() - SHOWN_AT_FIRST)).clicked()
    {
        ui.data_mut(|data| data.insert_temp(id, true));
    }
}

fn finding_ui(ui: &mut Ui, cx: Cx<'_>, run: &Run, Group { finding, checkpoints }: &Group<'_>) {
    widgets::with_icon(ui, severity_tone(finding.severity), |ui| {
        ui.add(Label::new(toned(ui, cx.lang.tell(&finding.issue), Tone::Strong)).wrap());
        ui.add(Label::new(findings::fix(cx.lang, &finding.issue)).wrap());
        if let Some((purpose, command)) = words::commands::mending(cx.lang, finding) {
            widgets::command_box(ui, cx, &purpose, &command);
        }
        ui.horizontal(|ui| {
            if let Some((label, commands)) = link(cx, run, finding.file.as_path(), &finding.issue)
                && ui.link(toned(ui, label, Tone::Info).size(CAPTION)).clicked()
            {
                cx.send(Command::Several(commands));
            }
            // The scope names the checkpoint, so the file's place within it is enough.
            let holder = run.checkpoints.iter().find_map(|saved| finding.file.strip_prefix(&saved.path).ok());
            let file = holder
                .filter(|inner| inner.iter().next().is_some())
                .map_or_else(|| findings::file(run, finding), |inner| inner.display().to_string());
            let mut place = Vec::from_iter(findings::scope(cx.lang, checkpoints));
            // The header has the run's own name.
            if finding.file != run.path {
                place.push(file);
            }
            widgets::clipped(ui, toned(ui, place.join(" · "), Tone::Weak).size(CAPTION)).on_hover_text(say!(
                cx,
                "findings_code",
                code = finding.issue.code()
            ));
        });
    });
}

/// Where a finding can be looked at.
fn link(cx: Cx<'_>, run: &Run, file: &std::path::Path, issue: &Issue) -> Option<(String, Vec<Command>)> {
    let show = |tab| Command::from(RunsCommand::Show(tab));
    let saved = run.resolve(file);
    let (key, commands) = match (issue, saved) {
        (Issue::DatasetElsewhere { .. }, _) => ("run_dataset_locate", vec![super::dataset::ask_where(run)]),
        (Issue::ConstantJoint { .. }, _) => {
            let found = cx.state.run_dataset.value()?.as_ref()?;
            (
                "findings_to_joints",
                vec![super::dataset::open(run, found), DatasetsCommand::ShowView(datasets::View::Figures).into()],
            )
        }
        (Issue::TaskCut { .. }, _) => ("findings_to_prompts", vec![show(Tab::Prompts)]),
        (
            Issue::LossNonFinite { .. }
            | Issue::LossRanAway { .. }
            | Issue::LossRanAwayEarly { .. }
            | Issue::SavedAfterLeap { .. }
            | Issue::SavedAfterNonFinite { .. }
            | Issue::LossLeaptAtSave { .. }
            | Issue::LossNonFiniteEarly { .. }
            | Issue::RateAtFloor { .. }
            | Issue::WaitingForData { .. },
            _,
        ) if !cx.state.runs.shows_bare_model() => ("findings_to_curves", vec![show(Tab::Curves)]),
        (_, Some(saved)) => {
            let select = RunsCommand::SelectCheckpoint(Some(saved.path.clone())).into();
            match issue.tensor().filter(|_| file.starts_with(&saved.model_folder)) {
                Some(tensor) => {
                    let within = [
                        WeightsCommand::Show(View::Tensors),
                        WeightsCommand::SetAveraged(false),
                        WeightsCommand::Filter(String::new()),
                        WeightsCommand::Select(tensor.to_owned()),
                    ];
                    (
                        "findings_to_tensor",
                        [select, show(Tab::Weights)].into_iter().chain(within.map(Command::from)).collect(),
                    )
                }
                None if cx.state.runs.shown_tab() == Tab::Checkpoints || run.is_lone_model() => return None,
                None => ("findings_to_checkpoint", vec![select, show(Tab::Checkpoints)]),
            }
        }
        (_, None) => return None,
    };
    Some((cx.say(key), commands))
}
