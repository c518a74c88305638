//! One run in the home view: its name and state, why it needs attention, and how far it is.

use egui::accesskit::Role;
use egui::{Align, Layout, Rect, Sense, StrokeKind, Ui, UiBuilder, WidgetInfo, vec2};

use crate::app::runs::{Entry, RunsCommand, Tab};
use crate::app::standing::Standing;
use crate::core::catalog::status::{Activity, Status};
use crate::core::check::{Report, Verdict};
use crate::core::run::Run;
use crate::ui::Cx;
use crate::ui::pages::runs::findings::{has_old_layout, verdict_tone};
use crate::ui::pages::runs::{activity_tone, trouble_badge};
use crate::ui::theme::{BODY, CAPTION, CARD_CORNER, Tokens, Tone};
use crate::ui::widgets::{self, toned};
use crate::words::{self, numbers, say};

const HEIGHT: f32 = 58.0;
const PROGRESS_WIDTH: f32 = 220.0;
/// Enough for the steps and the bar, without the loss.
const NARROW_PROGRESS_WIDTH: f32 = 130.0;
/// A name is cut to this before the progress gives way, and to the least before a badge does.
const NAME_WIDTH: f32 = 200.0;
const LEAST_NAME_WIDTH: f32 = 90.0;
/// The run's dot with its gap, and as much before the progress.
const INDENT: f32 = 16.0;
const MOST_TAGS: usize = 3;

pub fn show(ui: &mut Ui, cx: Cx<'_>, entry: &Entry, standing: &Standing<'_>) {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), HEIGHT), Sense::click());
    let run = &entry.run;
    if response.gained_focus() {
        response.scroll_to_me(None);
    }
    if !ui.is_rect_visible(rect) {
        return;
    }
    response
        .widget_info(|| WidgetInfo::labeled(Role::Button, true, say!(cx, "home_open_run", name = cx.run_name(run))));
    let tokens = Tokens::of(ui);
    let fill = if response.contains_pointer() { tokens.control } else { tokens.card };
    ui.painter().rect(rect, CARD_CORNER, fill, tokens.line(), StrokeKind::Inside);
    widgets::focus_ring(ui, &response);

    let inner = rect.shrink2(vec2(12.0, 8.0));
    let badges = badges(cx, run, standing);
    let name_width = (widgets::text_width(ui, &cx.run_name(run)) + INDENT).min(NAME_WIDTH);
    let spare = inner.width() - name_width - width_of(ui, &badges) - 2.0 * INDENT;
    let status = standing.status.filter(|status| status.step.is_some() || status.loss.is_some());
    let progress_width =
        [PROGRESS_WIDTH, NARROW_PROGRESS_WIDTH].into_iter().find(|width| status.is_some() && *width <= spare);
    let (left, right) = inner.split_left_right_at_x(inner.right() - progress_width.unwrap_or(0.0));
    let (top, bottom) = left.with_max_x(left.right() - INDENT).split_top_bottom_at_fraction(0.5);
    name_and_state(&mut line(ui, top, Layout::left_to_right(Align::Center)), cx, entry, badges);
    let (text, tone) = explanation(cx, run, standing);
    // The reason matters more than the bar of a run that has stopped.
    let is_stopped = standing.activity() != Some(Activity::Training);
    let takes_line = is_stopped && widgets::text_width(ui, &text) * CAPTION / BODY + INDENT > bottom.width();
    let bottom = if takes_line { bottom.with_max_x(inner.right()) } else { bottom };
    let below = &mut line(ui, bottom, Layout::left_to_right(Align::Center));
    below.add_space(INDENT);
    widgets::clipped(below, toned(ui, text, tone).size(CAPTION));
    if let Some(status) = status
        && progress_width.is_some()
    {
        let (top, bottom) = right.split_top_bottom_at_fraction(0.5);
        steps_and_loss(ui, cx, top, status);
        if !takes_line {
            progress(ui, cx, bottom, status);
        }
    }

    if response.clicked() {
        cx.send(RunsCommand::Select(run.path.clone()));
        // What the row warns of is about the run as it is now.
        if let Some(finding) = standing.finding {
            let final_model = run.final_models().find(|saved| finding.file.starts_with(&saved.path));
            cx.send(RunsCommand::SelectCheckpoint(final_model.map(|saved| saved.path.clone())));
        }
        let is_about_a_checkpoint = standing.finding.is_some() && !standing.status.is_some_and(Status::needs_attention);
        cx.send(RunsCommand::Show(if is_about_a_checkpoint { Tab::Checkpoints } else { Tab::Overview }));
    }
}

/// Text in it lets a click through to the row.
fn line(ui: &mut Ui, rect: Rect, layout: Layout) -> Ui {
    let mut child = ui.new_child(UiBuilder::new().max_rect(rect).layout(layout));
    child.style_mut().interaction.selectable_labels = false;
    child.spacing_mut().interact_size.y = 0.0;
    child.spacing_mut().item_spacing.x = 8.0;
    child.shrink_clip_rect(rect.expand(1.0));
    child
}

/// A download or a saved model, which has no training to tell of.
fn is_plain_model(run: &Run, standing: &Standing<'_>) -> bool {
    run.is_lone_model() && standing.activity().is_none()
}

/// The worst comes first.
fn badges(cx: Cx<'_>, run: &Run, standing: &Standing<'_>) -> Vec<(String, Tone)> {
    let mut badges = Vec::new();
    let mut verdict = Verdict::Unknown;
    if let Some(activity) = standing.activity() {
        badges.push((words::curves::activity(cx.lang, activity), activity_tone(activity, standing.status)));
    } else if is_plain_model(run, standing) {
        badges.push((cx.say("overview_model"), Tone::Weak));
        verdict = standing.newest.map_or(Verdict::Unknown, |checked| checked.inference);
        if verdict == Verdict::Unknown {
            let is_scanned = standing.newest.is_some_and(|checked| checked.is_scanned);
            badges.push((cx.say(if is_scanned { "verdict_unknown" } else { "verdict_unscanned" }), Tone::Weak));
        }
    } else if standing.status.is_some() {
        let has_no_log = cx.state.curves.of(&run.path).is_some_and(|metrics| metrics.sources.is_empty());
        badges.push((cx.say(if has_no_log { "home_no_log" } else { "status_unknown" }), Tone::Weak));
    }
    let lacks_input = cx.state.checks.of(&run.path).and_then(Report::unsupplied_robot_command).is_some();
    if verdict == Verdict::Ok && has_old_layout(cx, run) {
        badges.push((cx.say("verdict_only_old"), Tone::Warning));
    } else if verdict == Verdict::Ok && lacks_input {
        badges.push((cx.say("home_unsupplied"), Tone::Warning));
    } else if verdict != Verdict::Unknown {
        badges.push((words::findings::verdict(cx.lang, verdict), verdict_tone(verdict)));
    }
    badges.extend(trouble_badge(cx, standing, verdict >= Verdict::Wrong));
    badges.sort_by_key(|(_, tone)| std::cmp::Reverse(tone.gravity()));
    badges
}

fn width_of(ui: &Ui, badges: &[(String, Tone)]) -> f32 {
    badges.iter().map(|(text, _)| widgets::text_width(ui, text) + 20.0).sum()
}

fn name_and_state(ui: &mut Ui, cx: Cx<'_>, entry: &Entry, mut badges: Vec<(String, Tone)>) {
    widgets::dot(ui, Tokens::of(ui).series(entry.colour));
    while badges.len() > 1 && width_of(ui, &badges) + LEAST_NAME_WIDTH > ui.available_width() {
        badges.pop();
    }
    let kept_free = width_of(ui, &badges);
    ui.scope(|ui| {
        ui.set_max_width((ui.available_width() - kept_free).max(60.0));
        widgets::clipped(ui, widgets::heavy(ui, cx.run_name(&entry.run), BODY));
    });
    for (text, tone) in badges {
        widgets::badge(ui, &text, tone);
    }
    for tag in cx.state.notes.tags(&entry.run.path).iter().take(MOST_TAGS) {
        if widgets::text_width(ui, tag) + 12.0 < ui.available_width() {
            widgets::badge(ui, tag, Tone::Weak);
        }
    }
}

/// Why the run needs attention, or else what it trains.
fn explanation(cx: Cx<'_>, run: &Run, standing: &Standing<'_>) -> (String, Tone) {
    let reason = standing.status.and_then(|status| status.reason.as_deref());
    if let Some(reason) = reason
        && standing.activity() == Some(Activity::Crashed)
    {
        let fault = standing.status.and_then(|status| status.fault);
        let mut parts = Vec::from_iter(fault.map(|fault| cx.say(&format!("crash_{}", fault.code()))));
        parts.push(words::text::printable(reason));
        return (parts.join(" · "), Tone::Normal);
    }
    if let Some(finding) = standing.finding {
        return (cx.lang.tell(&finding.issue), Tone::Normal);
    }
    let mut facts: Vec<String> = [run.policy(), run.dataset()].into_iter().flatten().map(str::to_owned).collect();
    if let Some(time) = standing.status.and_then(|status| status.last_heard)
        && !is_plain_model(run, standing)
    {
        let place =
            if matches!(standing.activity(), Some(Activity::Stalled | Activity::Training)) { 0 } else { facts.len() };
        facts.insert(place, say!(cx, "home_last_heard", time = numbers::time(time)));
    }
    if facts.is_empty() {
        facts.push(run.path.display().to_string());
    }
    (facts.join(" · "), Tone::Weak)
}

fn steps_and_loss(ui: &mut Ui, cx: Cx<'_>, rect: Rect, status: &Status) {
    let steps = match (status.step, status.total) {
        (Some(step), Some(total)) => say!(cx, "progress_steps", step = step, total = total),
        (Some(step), None) => say!(cx, "checkpoint_step", step = step),
        _ => String::new(),
    };
    let above = &mut line(ui, rect, Layout::right_to_left(Align::Center));
    above.label(toned(ui, steps, Tone::Normal).size(CAPTION));
    if let Some(loss) = words::curves::loss(cx.lang, status)
        && rect.width() > NARROW_PROGRESS_WIDTH + 1.0
    {
        above.with_layout(Layout::left_to_right(Align::Center), |ui| {
            widgets::clipped(ui, toned(ui, loss, Tone::Weak).size(CAPTION));
        });
    }
}

fn progress(ui: &mut Ui, cx: Cx<'_>, rect: Rect, status: &Status) {
    let below = &mut line(ui, rect, Layout::right_to_left(Align::Center));
    if let Some(left) = status.seconds_left {
        let text = say!(cx, "progress_left", time = numbers::duration(cx.lang, left));
        below.label(toned(ui, text, Tone::Strong).size(CAPTION));
    }
    if let Some(share) = status.share() {
        let tone = if status.diverged_at.is_some() {
            Tone::Error
        } else {
            status.activity.map_or(Tone::Weak, |activity| activity_tone(activity, None))
        };
        let colour = Tokens::of(ui).tone(tone);
        let width = below.available_width().max(0.0);
        widgets::progress_bar(below, share as f32, width, colour);
    }
}
