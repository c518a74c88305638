//! A LeRobot dataset: the table of its episodes beside the player, and its figures in a second tab.

use std::collections::BTreeSet;

use egui::{Label, Rect, ScrollArea, Sense, Ui, UiBuilder};

use super::{episode_table, figures, player};
use crate::app::Command;
use crate::app::datasets::{DatasetsCommand, View};
use crate::app::episodes::EpisodesCommand;
use crate::core::flags::{Review, Reviewed};
use crate::ui::theme::{BODY, CAPTION, Tokens, Tone};
use crate::ui::widgets::{self, Measure, toned};
use crate::ui::{Cx, icons};
use crate::words::{episodes, say};

const GAP: f32 = 12.0;
/// Of the list's height. Longer reasons scroll, so that the table keeps the rest.
const REASONS_SHARE: f32 = 0.2;

pub fn show(ui: &mut Ui, cx: Cx<'_>) {
    let datasets = &cx.state.datasets;
    let is_empty = datasets.episodes.value().is_some_and(|dataset| dataset.episodes.is_empty());
    if is_empty || datasets.episodes.error().is_some() {
        return widgets::scrolled(ui, "figures", |ui| figures::show(ui, cx));
    }
    let problems = datasets.problems.value().map_or(0, Vec::len)
        + datasets.episodes.value().map_or(0, |dataset| dataset.faults.len());
    let figures_name =
        if problems == 0 { cx.say("view_figures") } else { say!(cx, "view_figures_with_problems", count = problems) };
    let views = [(View::Episodes, cx.say("view_episodes")), (View::Figures, figures_name)];
    if let Some(view) = widgets::tabs(ui, datasets.view, views) {
        cx.send(DatasetsCommand::ShowView(view));
    }
    match datasets.view {
        View::Episodes => table_and_player(ui, cx),
        View::Figures => widgets::scrolled(ui, "figures", |ui| figures::show(ui, cx)),
    }
}

fn table_and_player(ui: &mut Ui, cx: Cx<'_>) {
    let room = ui.available_rect_before_wrap();
    let divide = room.left() + (room.width() * 0.42).clamp(380.0, 620.0).min(room.width() * 0.6).round();
    within(ui, "episode list", room.with_max_x(divide), |ui| list_ui(ui, cx));
    within(ui, "episode player", room.with_min_x(divide + GAP), |ui| player::show(ui, cx));
    ui.advance_cursor_after_rect(room);
}

fn within(ui: &mut Ui, name: &str, rect: Rect, body: impl FnOnce(&mut Ui)) {
    body(&mut ui.new_child(UiBuilder::new().id_salt(name).max_rect(rect)));
}

fn list_ui(ui: &mut Ui, cx: Cx<'_>) {
    let table = &cx.state.episode_table;
    let Some(review) = table.review() else {
        return match table.error() {
            Some(error) => widgets::failed(ui, cx, error),
            None => widgets::loading(ui, cx),
        };
    };
    ui.spacing_mut().item_spacing.y = 3.0;
    status_ui(ui, cx, review);
    let room = ui.available_rect_before_wrap();
    let reasons_height = Measure::load(ui, ui.make_persistent_id("height of the reasons"));
    let leaving_out_height = Measure::load(ui, ui.make_persistent_id("height of leaving out"));
    let leaving_out_top = room.bottom() - leaving_out_height.last;
    let reasons_top = leaving_out_top - GAP - reasons_height.last;
    within(ui, "table", room.with_max_y((reasons_top - GAP).max(room.top())), |ui| {
        ui.shrink_clip_rect(ui.max_rect());
        episode_table::show(ui, cx, review, reasons_height.last);
    });
    let line = Tokens::of(ui).line();
    for top in [reasons_top, leaving_out_top] {
        ui.painter().hline(room.x_range(), top - GAP / 2.0, line);
    }
    let playing = episode_table::playing(cx);
    if let Some(episode) = review.episodes.iter().find(|episode| Some(episode.index) == playing) {
        let most = room.height() * REASONS_SHARE;
        within(ui, "reasons", room.with_min_y(reasons_top).with_max_y(reasons_top + most), |ui| {
            let area = ScrollArea::vertical().min_scrolled_height(0.0).auto_shrink([false, true]);
            area.show(ui, |ui| reasons_ui(ui, cx, episode));
            reasons_height.store(ui, ui.min_rect().height());
        });
    }
    within(ui, "leaving out", room.with_min_y(leaving_out_top), |ui| {
        leaving_out_ui(ui, cx, review);
        leaving_out_height.store(ui, ui.min_rect().height());
    });
}

fn status_ui(ui: &mut Ui, cx: Cx<'_>, review: &Review) {
    let table = &cx.state.episode_table;
    widgets::clipped(ui, widgets::heavy(ui, episodes::summary(cx.lang, review), BODY));
    if table.is_looking_at_cameras() {
        widgets::caption(ui, format!("{}  {}", icons::CIRCLE_NOTCH, cx.say("flags_viewing")));
    } else if let Some(error) = table.error() {
        widgets::failed(ui, cx, error);
    } else if let Some(hindrance) = review.hindrances.first() {
        widgets::clipped(ui, toned(ui, cx.lang.error(hindrance), Tone::Warning).size(CAPTION));
    }
    if let Some((run, split)) = cx.state.split_of_dataset() {
        let trained = split.trained_on.len();
        let held = split.held_out.len();
        let sentence = match held {
            0 => say!(cx, "split_summary_none_held", run = run, trained = trained),
            _ => say!(cx, "split_summary", run = run, trained = trained, held = held),
        };
        widgets::clipped(ui, toned(ui, sentence, Tone::Weak).size(CAPTION));
    }
}

fn reasons_ui(ui: &mut Ui, cx: Cx<'_>, episode: &Reviewed) {
    ui.spacing_mut().item_spacing.y = 4.0;
    for flag in &episode.flags {
        widgets::with_icon(ui, Tone::Warning, |ui| {
            let sentence = Label::new(episodes::flag_sentence(cx.lang, flag)).wrap().selectable(false);
            let response = ui.add(sentence.sense(Sense::click())).on_hover_cursor(egui::CursorIcon::PointingHand);
            widgets::focus_ring(ui, &response);
            if response.on_hover_text(cx.say("flag_go_to")).clicked() {
                episode_table::go_to(cx, episode.index, flag.frame);
            }
        });
    }
    let name = episode.index.to_string();
    let (tone, remark) = if !episode.is_checked() {
        (Tone::Weak, say!(cx, "episode_unchecked", episode = name, lack = episodes::unflagged(cx.lang, episode)))
    } else if episode.flags.is_empty() {
        (Tone::Good, say!(cx, "episode_unflagged", episode = name))
    } else {
        return;
    };
    widgets::with_icon(ui, tone, |ui| {
        ui.add(Label::new(remark).wrap());
    });
}

fn leaving_out_ui(ui: &mut Ui, cx: Cx<'_>, review: &Review) {
    let left_out = cx.state.left_out();
    let title = say!(cx, "left_out_count", count = left_out.len());
    widgets::section_header(ui, &title, |ui| {
        let flagged = review.episodes.iter().filter(|episode| !episode.flags.is_empty());
        let unticked: Vec<u64> =
            flagged.map(|episode| episode.index).filter(|episode| !left_out.contains(episode)).collect();
        if !left_out.is_empty() && ui.button(cx.say("left_out_clear")).clicked() {
            cx.send(Command::Episodes(EpisodesCommand::TakeBack(left_out.iter().copied().collect())));
        }
        if !unticked.is_empty() && ui.button(cx.say("left_out_flagged")).clicked() {
            cx.send(Command::Episodes(EpisodesCommand::LeaveOut(unticked)));
        }
    });
    if left_out.is_empty() {
        widgets::caption(ui, cx.say("left_out_hint"));
        return;
    }
    let kept = cx.state.kept_episodes(review);
    if kept.is_empty() {
        widgets::clipped(ui, toned(ui, cx.say("left_out_all"), Tone::Warning));
        return;
    }
    kept_ui(ui, cx, review, &kept.iter().copied().collect());
    if !widgets::is_low(ui) {
        widgets::caption(ui, cx.say("left_out_argument"));
    }
    /// More than a line can show.
    const MOST_SHOWN: usize = 200;
    widgets::at_right(ui, |ui| {
        widgets::copy_button_named(ui, &cx.say("left_out_copy"), || episodes::episodes_argument(&kept));
        let mut shown = episodes::episodes_argument(&kept[..kept.len().min(MOST_SHOWN)]);
        if kept.len() > MOST_SHOWN {
            shown = shown.replace(']', ",…]");
        }
        ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
            // In place of the sentence above, which a low window has no room for.
            if widgets::is_low(ui) {
                ui.label(toned(ui, "lerobot-train", Tone::Weak).monospace());
            }
            widgets::clipped(ui, toned(ui, shown, Tone::Strong).monospace());
        });
    });
}

/// What the argument holds, and what may still be wrong with that.
fn kept_ui(ui: &mut Ui, cx: Cx<'_>, review: &Review, kept: &BTreeSet<u64>) {
    let left_out = cx.state.left_out();
    let (included, omitted): (Vec<&Reviewed>, Vec<&Reviewed>) =
        review.episodes.iter().partition(|episode| kept.contains(&episode.index));
    let more = omitted.iter().filter(|episode| !left_out.contains(&episode.index)).count();
    let total = review.episodes.len();
    let sentence = match cx.state.split_of_dataset() {
        Some((run, _)) if more > 0 => {
            say!(cx, "left_out_kept_after_run", kept = kept.len(), total = total, more = more, run = run)
        }
        _ => say!(cx, "left_out_kept", kept = kept.len(), total = total),
    };
    ui.add(Label::new(toned(ui, sentence, Tone::Normal).size(CAPTION)).wrap());

    let warn = |ui: &mut Ui, text: String| {
        ui.add(Label::new(toned(ui, format!("{}  {text}", icons::WARNING), Tone::Warning).size(CAPTION)).wrap());
    };
    let flagged = included.iter().filter(|episode| !episode.flags.is_empty()).count();
    if flagged > 0 {
        warn(ui, say!(cx, "left_out_still_flagged", count = flagged));
    }
    let unchecked = included.iter().filter(|episode| !episode.is_checked()).count();
    if cx.state.episode_table.is_looking_at_cameras() {
        warn(ui, cx.say("left_out_still_viewing"));
    } else if unchecked > 0 {
        warn(ui, say!(cx, "left_out_still_unchecked", count = unchecked));
    }
}
