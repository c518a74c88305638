//! The curves of a report.

use crate::core::metrics::{self, Series};
use crate::words::Lang;
use crate::words::runs;
use crate::words::svg::{Chart, Line, Mark};
use crate::workspace::dossier::Dossier;

const COLOURS: [[u8; 3]; 10] = [
    [0x25, 0x63, 0xd6],
    [0xc2, 0x61, 0x0c],
    [0xb8, 0x32, 0x80],
    [0x70, 0x48, 0xd8],
    [0x0b, 0x7f, 0x8c],
    [0x55, 0x81, 0x0f],
    [0x94, 0x7c, 0x00],
    [0x8a, 0x5a, 0x3c],
    [0x54, 0x68, 0x8a],
    [0xd0, 0x50, 0x5c],
];
/// Of one run. Losses come first, and counters last.
const MOST_CHARTS: usize = 6;
/// A line keeps the lowest and the highest point of each of so many columns.
const COLUMNS: usize = 560;

/// `place` is the run's among those of the report, and gives its colour.
pub fn of_run(lang: Lang, dossier: &Dossier, place: usize) -> Vec<Chart> {
    let mut named: Vec<_> = dossier.progress.metrics.series.iter().collect();
    named.retain(|(name, _)| !metrics::is_counter(name));
    named.sort_by_key(|(name, _)| metrics::order(name));
    let mut charts = Vec::new();
    for (name, series) in named.into_iter().take(MOST_CHARTS) {
        let mut marks = Vec::new();
        for step in series.marked_resumes() {
            marks.push(Mark { x: step as f64, label: lang.say("curves_resumed") });
        }
        if let Some(step) = dossier.progress.status.diverged_at {
            marks.push(Mark { x: step as f64, label: lang.say("chart_diverged") });
        }
        charts.push(chart(lang, name.clone(), vec![line(dossier, series, place)], marks));
    }
    charts
}

/// The training and held-out losses of all runs, as many in one chart as there are colours.
pub fn of_all(lang: Lang, dossiers: &[Dossier]) -> Vec<Chart> {
    let mut charts = Vec::new();
    for (name, is_held_out) in [("loss", false), ("eval_loss", true)] {
        for group in dossiers.chunks(COLOURS.len()) {
            let mut lines = Vec::new();
            for (place, dossier) in group.iter().enumerate() {
                let metrics = &dossier.progress.metrics;
                let loss =
                    if is_held_out { metrics.eval_loss().map(|(_, loss)| loss) } else { metrics.training_loss() };
                lines.extend(loss.map(|series| line(dossier, series, place)));
            }
            if !lines.is_empty() {
                charts.push(chart(lang, name.to_owned(), lines, Vec::new()));
            }
        }
    }
    charts
}

fn chart(lang: Lang, title: String, lines: Vec<Line>, marks: Vec<Mark>) -> Chart {
    Chart { title, x_label: lang.say("column_step"), is_logarithmic: false, lines, marks }
}

fn line(dossier: &Dossier, series: &Series, place: usize) -> Line {
    let step = |point: Option<metrics::Point>| point.map_or(0.0, |point| point.step as f64);
    let reduced = series.reduce(|point| point.step as f64, step(series.first())..=step(series.last()), COLUMNS, 0.0);
    let mut points = reduced.raw.concat();
    points.extend(reduced.breaks.iter().flatten().map(|step| [*step, f64::NAN]));
    points.sort_by(|one, other| one[0].total_cmp(&other[0]));
    Line { name: runs::label(&dossier.run), colour: COLOURS[place % COLOURS.len()], points }
}
