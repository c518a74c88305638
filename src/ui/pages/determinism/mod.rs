//! The Determinism page: the root cause, a grid of steps by ranks, and the selected cell's calls.

mod calls;
mod details;
mod grid;

use std::path::{Path, PathBuf};

use egui::{Frame, Margin, Panel, Ui};

use crate::app::determinism::DeterminismCommand;
use crate::app::{Command, Question, Wanted};
use crate::core::determinism::{Analysis, Study, Verdict};
use crate::ui::theme::Tone;
use crate::ui::{Cx, icons, widgets};
use crate::words::{determinism as words, say};
use crate::workspace::dumps::Divergence;

const SIDES: [&str; 2] = ["diverge_target", "diverge_golden"];

#[derive(Default)]
pub struct DeterminismPage {
    calls: calls::Calls,
}

impl DeterminismPage {
    pub fn show(&mut self, ui: &mut Ui, cx: Cx<'_>) {
        let state = &cx.state.determinism;
        if state.input().is_none() {
            return invitation(ui, cx);
        }
        header(ui, cx);
        let Some(Divergence { study, analysis, .. }) = widgets::ready(ui, cx, state.divergence.outcome()) else {
            return;
        };
        if state.divergence.is_outdated() {
            widgets::banner_with(ui, Tone::Warning, &cx.say("dumps_changed"), |ui| {
                if ui.button(cx.say("dumps_read_again")).clicked() {
                    cx.send(DeterminismCommand::Reload);
                }
            });
        }
        banners(ui, cx, study, analysis);
        exclusions(ui, cx);
        let (index, row) = state.selected.unwrap_or((analysis.most_telling(), None));
        let Some((cell, judged)) = study.cells.get(index).zip(analysis.cells.get(index)) else { return };
        let of_root = analysis.root.as_ref().filter(|root| root.cell == index).map(|root| root.row);
        let row = row.or(of_root).or(judged.first).or(judged.one_sided.first().copied());
        let frame = Frame::new().inner_margin(Margin { left: 8, ..Margin::ZERO });
        let panel = Panel::right("call")
            .resizable(false)
            .show_separator_line(false)
            .exact_size((ui.available_width() * 0.46).min(620.0));
        panel.frame(frame).show(ui, |ui| details::show(ui, cx, analysis, index, cell, row));
        widgets::card(ui, |ui| grid::show(ui, cx, study, analysis, index));
        widgets::card(ui, |ui| self.calls.show(ui, cx, analysis, index, cell, row));
    }
}

fn tone(verdict: Verdict) -> Tone {
    match verdict {
        Verdict::Identical => Tone::Good,
        Verdict::OutputDiffers | Verdict::InputDiffers => Tone::Error,
        Verdict::Received => Tone::Warning,
        Verdict::CallsDiffer => Tone::Info,
        Verdict::Incomplete => Tone::Weak,
    }
}

fn side_button(ui: &mut Ui, cx: Cx<'_>, side: usize) {
    let path = cx.state.determinism.dumps[side].as_deref();
    let role = cx.say(SIDES[side]);
    let text = path.map_or_else(
        || say!(cx, "diverge_choose", side = &role),
        |path| {
            say!(
                cx,
                "diverge_chosen",
                side = &role,
                name = telling_name(path, cx.state.determinism.dumps[1 - side].as_deref())
            )
        },
    );
    let hint = path.map_or_else(|| cx.say("diverge_depths"), |path| path.display().to_string());
    if widgets::button(ui, icons::FOLDER_OPEN, &text).on_hover_text(hint).clicked() {
        cx.send(Command::Ask(Question::new(SIDES[side], Wanted::Folder, move |path| {
            DeterminismCommand::Choose(Some(side), path).into()
        })));
    }
}

/// Both sides are often `step0` or `rank0` of something, so the name begins where the two paths last differ.
fn telling_name(path: &Path, other: Option<&Path>) -> String {
    let alike = other
        .filter(|other| *other != path)
        .map_or(0, |other| path.iter().rev().zip(other.iter().rev()).take_while(|(own, other)| own == other).count());
    path.iter().skip(path.iter().count().saturating_sub(alike + 1)).collect::<PathBuf>().display().to_string()
}

fn invitation(ui: &mut Ui, cx: Cx<'_>) {
    widgets::empty_state(ui, icons::GIT_DIFF, &cx.say("diverge_empty"), &cx.say("diverge_empty_detail"), |ui| {
        for side in 0..SIDES.len() {
            side_button(ui, cx, side);
        }
        ui.add_space(8.0);
        widgets::caption(ui, cx.say("diverge_or_results"));
        if widgets::button(ui, icons::FILE_CSV, &cx.say("diverge_open_results")).clicked() {
            cx.send(Command::Ask(Question::new("diverge_open_results", Wanted::Either, |path| {
                DeterminismCommand::Choose(None, path).into()
            })));
        }
    });
}

fn header(ui: &mut Ui, cx: Cx<'_>) {
    let state = &cx.state.determinism;
    let sources = |ui: &mut Ui| match &state.results {
        Some(path) => {
            widgets::clipped(ui, widgets::toned(ui, path.display().to_string(), Tone::Strong));
        }
        None => {
            for side in 0..SIDES.len() {
                side_button(ui, cx, side);
            }
            if ui.button(cx.say("diverge_swap")).clicked() {
                cx.send(DeterminismCommand::Swap);
            }
        }
    };
    egui::Sides::new().shrink_left().truncate().show(ui, sources, |ui| {
        for (icon, key, command) in [
            (icons::X, "diverge_close", DeterminismCommand::Close),
            (icons::ARROW_COUNTER_CLOCKWISE, "diverge_reload", DeterminismCommand::Reload),
        ] {
            if widgets::icon_button(ui, icon, &cx.say(key)).clicked() {
                cx.send(command);
            }
        }
        let Some(Divergence { study, analysis, .. }) = state.divergence.value() else { return };
        let report = || {
            let mut lines = words::report(cx.lang, study, analysis);
            lines.extend(study.problems.iter().map(|problem| cx.lang.error(problem)));
            if study.lacks_checksums {
                lines.push(cx.say("diverge_no_checksums"));
            }
            lines.iter().map(|line| crate::words::text::printable(line) + "\n").collect::<String>()
        };
        if widgets::icon_button(ui, icons::FLOPPY_DISK, &cx.say("diverge_save")).clicked() {
            cx.send(Command::Ask(Question::save("divergence.txt", report().into_bytes())));
        }
        widgets::copy_button_named(ui, &cx.say("diverge_copy"), report);
    });
}

fn banners(ui: &mut Ui, cx: Cx<'_>, study: &Study, analysis: &Analysis) {
    let is_clean = analysis.cells.iter().all(|judged| judged.verdict == Verdict::Identical);
    let tone = if analysis.root.is_some() {
        Tone::Error
    } else if is_clean {
        Tone::Good
    } else {
        Tone::Info
    };
    widgets::banner(ui, tone, &words::headline(cx.lang, study, analysis));
    if study.lacks_checksums {
        widgets::banner(ui, Tone::Warning, &cx.say("diverge_no_checksums"));
    }
    if let [first, rest @ ..] = study.problems.as_slice() {
        widgets::banner_with(ui, Tone::Warning, &cx.lang.error(first), |ui| {
            if !rest.is_empty() {
                ui.menu_button(say!(cx, "findings_more", count = rest.len()), |ui| {
                    ui.set_width(520.0);
                    egui::ScrollArea::vertical().max_height(320.0).show(ui, |ui| {
                        for problem in rest {
                            ui.label(cx.lang.fault(problem));
                        }
                    });
                });
            }
        });
    }
}

/// They change the answer, so they stand right beneath it.
fn exclusions(ui: &mut Ui, cx: Cx<'_>) {
    let excluded = &cx.state.determinism.excluded;
    if excluded.is_empty() {
        return;
    }
    ui.horizontal_wrapped(|ui| {
        widgets::field_label(ui, &cx.say("diverge_excluded"));
        for prefix in excluded {
            let name = say!(cx, "diverge_include", prefix = prefix);
            if ui.button(format!("{prefix} {}", icons::X)).accessible_name(&name).on_hover_text(name).clicked() {
                cx.send(DeterminismCommand::Include(prefix.clone()));
            }
        }
    });
}
