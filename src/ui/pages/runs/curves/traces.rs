//! A run as the charts see it: its colour, its series, and where its points fall on the x axis.

use egui::{Color32, Ui};

use crate::app::runs::{COLOURS, Entry};
use crate::app::tasks::fingerprint;
use crate::core::metrics::{Kind, Metrics, Point, Series};
use crate::core::run::diff::differ_only_in_seed;
use crate::core::run::{Run, Schedule};
use crate::ui::Cx;
use crate::ui::theme::Tokens;

const RATE: &str = "train/lr";

#[derive(Clone, Copy, PartialEq)]
pub enum Axis {
    Step,
    Epoch,
    /// Minutes since the first point.
    Time,
}

pub struct Trace<'a> {
    pub run: &'a Run,
    pub colour: Color32,
    pub is_dashed: bool,
    pub axis: Axis,
    pub schedule: Option<Schedule>,
    /// The index of the first trace that differs from this one in seed alone.
    pub seed_group: usize,
    metrics: Option<&'a Metrics>,
    epochs_per_step: f64,
    began: f64,
}

pub fn of<'a>(ui: &Ui, cx: Cx<'a>, entries: &[&'a Entry], axis: Axis) -> Vec<Trace<'a>> {
    let groups = seed_groups(ui, entries);
    let trace = |(entry, seed_group): (&&'a Entry, usize)| {
        let metrics = cx.state.curves.of(&entry.run.path).map(AsRef::as_ref);
        let firsts = metrics.iter().flat_map(|metrics| metrics.series.values()).filter_map(Series::first);
        Trace {
            run: &entry.run,
            colour: Tokens::of(ui).series(entry.colour),
            is_dashed: entries
                .iter()
                .any(|other| other.colour < entry.colour && other.colour % COLOURS == entry.colour % COLOURS),
            axis,
            schedule: Schedule::of(entry.run.newest_config()),
            seed_group,
            metrics,
            epochs_per_step: metrics.and_then(Metrics::epochs).map_or(f64::NAN, |last| last.value / last.step as f64),
            began: firsts.map(|first| first.time).fold(f64::NAN, f64::min),
        }
    };
    entries.iter().zip(groups).map(trace).collect()
}

/// Comparing whole configs is too slow for every frame, so the last answer is kept.
fn seed_groups(ui: &Ui, entries: &[&Entry]) -> Vec<usize> {
    let id = egui::Id::unique("seed groups");
    let key = fingerprint(entries.iter().map(|entry| entry.revision).collect::<Vec<_>>());
    if let Some((_, groups)) = ui.data(|data| data.get_temp::<(u64, Vec<usize>)>(id)).filter(|(known, _)| *known == key)
    {
        return groups;
    }
    let group = |(index, own): (usize, &&Entry)| {
        entries[..index]
            .iter()
            .position(|other| differ_only_in_seed(other.run.newest_config(), own.run.newest_config()))
            .unwrap_or(index)
    };
    let groups: Vec<_> = entries.iter().enumerate().map(group).collect();
    ui.data_mut(|data| data.insert_temp(id, (key, groups.clone())));
    groups
}

impl<'a> Trace<'a> {
    pub fn names(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.metrics
            .into_iter()
            .flat_map(|metrics| metrics.series.keys().chain(metrics.system.keys()))
            .map(String::as_str)
            .chain(self.schedule.as_ref().map(|_| RATE))
    }

    pub fn series(&self, name: &str) -> Option<&'a Series> {
        let metrics = self.metrics?;
        metrics.series.get(name).or_else(|| metrics.system.get(name))
    }

    pub fn has_log(&self) -> bool {
        self.metrics.is_some_and(|metrics| metrics.sources.iter().any(|source| source.kind == Kind::Console))
    }

    pub fn has_axis(&self, axis: Axis) -> bool {
        match axis {
            Axis::Step => true,
            Axis::Epoch => self.epochs_per_step.is_finite(),
            Axis::Time => self.began.is_finite(),
        }
    }

    /// Not a number where the run lacks what the axis needs.
    #[inline]
    pub fn x(&self, point: &Point) -> f64 {
        match self.axis {
            Axis::Step => point.step as f64,
            Axis::Epoch => point.step as f64 * self.epochs_per_step,
            Axis::Time => (point.time - self.began) / 60.0,
        }
    }

    /// Where a step lies, taking its time from the nearest point of `series`.
    pub fn x_of_step(&self, step: u64, series: Option<&Series>) -> f64 {
        let time = series
            .and_then(|series| series.nearest(|point| point.step as f64, step as f64))
            .map_or(f64::NAN, |near| near.time);
        self.x(&Point { step, value: 0.0, time })
    }

    pub fn planned(&self, name: &str) -> Vec<[f64; 2]> {
        const POINTS: u64 = 400;
        let Some(schedule) = self.schedule.as_ref().filter(|_| name == RATE && self.axis != Axis::Time) else {
            return Vec::new();
        };
        (0..=POINTS)
            .map(|index| (schedule.steps as f64 * index as f64 / POINTS as f64) as u64)
            .map(|step| [self.x_of_step(step, None), schedule.at(step)])
            .collect()
    }
}
