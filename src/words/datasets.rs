//! The reports on a corpus and on a LeRobot dataset.

use unicode_width::UnicodeWidthStr;

use super::numbers::{self, DASH, count};
use super::text::{self, Side};
use super::{Lang, say};
use crate::core::coded::Arg;
use crate::core::corpus::Stats;
pub use crate::core::episodes::ranges;
use crate::core::episodes::{Dataset, Problem};

const WIDTH: usize = 60;

/// Each figure with its name in `locales/`; the first three are the totals.
pub fn figures(stats: &Stats) -> [(&'static str, String); 7] {
    [
        ("documents", count(stats.documents())),
        ("characters", count(stats.characters.total)),
        ("tokens", count(stats.tokens.total)),
        ("mean_characters", numbers::fixed(stats.characters.mean(), 1)),
        ("mean_tokens", numbers::fixed(stats.tokens.mean(), 1)),
        ("longest", count(stats.characters.longest())),
        ("median", count(stats.median())),
    ]
}

fn line((label, figure): &(String, String)) -> String {
    format!("  {label} {}", text::pad(&text::printable(figure), (WIDTH - 5).saturating_sub(label.width()), Side::Right))
}

fn block(lang: Lang, name: &str, figures: &[(String, String)]) -> Vec<String> {
    let title = format!("  {}", say!(lang, "stats_title", name = text::printable(name)));
    let rule = "=".repeat(WIDTH);
    let (totals, rest) = figures.split_at(3.min(figures.len()));
    let body = totals.iter().map(line).chain(["-".repeat(WIDTH)]).chain(rest.iter().map(line));
    [rule.clone(), title, rule.clone()].into_iter().chain(body).chain([rule]).collect()
}

pub fn report(lang: Lang, stats: &Stats, length: Option<u64>) -> Vec<String> {
    let mut lines =
        block(lang, &stats.name, &figures(stats).map(|(name, figure)| (lang.say(&format!("stats_{name}")), figure)));
    let basis =
        length.map_or_else(|| lang.say("stats_by_document"), |length| say!(lang, "stats_by_length", length = length));
    if stats.tokens.total > 0 {
        lines.push(line(&(lang.say("stats_samples") + &basis, count(stats.samples(length)))));
    }
    lines.extend(length_report(lang, stats, length));
    lines
}

/// The percentiles, and what a sequence length cuts.
fn length_report(lang: Lang, stats: &Stats, length: Option<u64>) -> Vec<String> {
    if stats.tokens.total == 0 {
        return Vec::new();
    }
    let percentiles = stats.percentiles().map(|(_, length)| optional(length)).join(" / ");
    let mut figures = vec![(lang.say("stats_token_percentiles"), percentiles)];
    if let Some(packing) = length.map(|length| stats.packing(length)) {
        figures.push((lang.say("stats_cut"), count(packing.cut)));
        figures.push((lang.say("stats_lost"), count(packing.lost)));
        if let Some(chats) = packing.chats {
            figures.push((lang.say("stats_without_answer"), count(chats.without_answer)));
            figures.push((lang.say("stats_without_end"), count(chats.without_end)));
        }
    }
    figures.iter().map(line).collect()
}

pub fn episode_figures(lang: Lang, dataset: &Dataset) -> Vec<(String, String)> {
    let lengths = Some(dataset.lengths()).filter(|lengths| lengths.count > 0);
    let figures = [
        ("episodes_count", Some(count(dataset.episode_count))),
        ("episodes_frames", Some(count(dataset.frames))),
        ("episodes_duration", dataset.seconds().map(|seconds| numbers::duration(lang, seconds))),
        ("episodes_fps", dataset.fps.map(numbers::real)),
        ("episodes_robot", dataset.robot.clone()),
        ("episodes_cameras", Some(count(dataset.features.iter().filter(|feature| feature.is_camera()).count() as u64))),
        ("episodes_format", dataset.version.clone()),
        (
            "episodes_lengths",
            lengths.map(|lengths| {
                [0.0, 0.5, 1.0].map(|share| numbers::significant(lengths.percentile(share), 7)).join(" / ")
            }),
        ),
    ];
    figures.into_iter().filter_map(|(key, figure)| Some((lang.say(key), figure?))).collect()
}

pub fn optional(figure: Option<u64>) -> String {
    figure.map_or(DASH.to_owned(), count)
}

pub fn episode_report(lang: Lang, dataset: &Dataset) -> Vec<String> {
    let mut lines = block(lang, &crate::core::files::name(&dataset.root), &episode_figures(lang, dataset));
    let header = ["episodes_count", "episodes_frames", "episodes_task"].map(|key| lang.say(key)).to_vec();
    let tasks =
        dataset.tasks.iter().map(|task| vec![optional(task.episodes), optional(task.frames), task.text.clone()]);
    if !dataset.tasks.is_empty() {
        lines
            .extend(text::columns(&[header].into_iter().chain(tasks).collect::<Vec<_>>(), &[Side::Right, Side::Right]));
    }
    lines.extend(
        dataset
            .joints
            .iter()
            .filter(|joint| joint.is_constant())
            .map(|joint| say!(lang, "episodes_constant_joint", feature = &joint.feature, name = &joint.name)),
    );
    lines
}

/// What is wrong, and in which episodes.
pub fn problem(lang: Lang, problem: &Problem) -> String {
    say!(lang, "problem_sentence", problem = problem.clone())
}

/// The file, what is wrong, and the next step.
pub fn problem_in_full(lang: Lang, problem: &Problem) -> String {
    let fault = say!(lang, "fault_in_file", file = problem.file.clone(), cause = Arg::from(problem.clone()));
    say!(lang, "fault_and_fix", fault = fault, fix = lang.fix(&problem.fault))
}
