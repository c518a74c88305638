//! Series and a run's progress in words.

use super::{Lang, numbers, say};
use crate::core::catalog::status::{Activity, Status};
use crate::core::metrics::Series;

/// `NaN`, `Infinity` and `-Infinity` as JSON readers and spreadsheets know them.
pub fn non_finite(value: f64) -> Option<&'static str> {
    (!value.is_finite()).then_some(if value.is_nan() {
        "NaN"
    } else if value > 0.0 {
        "Infinity"
    } else {
        "-Infinity"
    })
}

pub fn csv_rows<'a>(name: &str, series: &'a Series) -> impl Iterator<Item = Vec<String>> + use<'a> {
    let name = name.to_owned();
    series.iter().map(move |point| {
        vec![
            name.clone(),
            point.step.to_string(),
            non_finite(point.value).map_or_else(|| format!("{:?}", point.value), str::to_owned),
        ]
    })
}

pub fn activity(lang: Lang, activity: Activity) -> String {
    lang.say(match activity {
        Activity::Training => "activity_training",
        Activity::Finished => "activity_finished",
        Activity::Crashed => "activity_crashed",
        Activity::Interrupted => "activity_interrupted",
        Activity::Stalled => "activity_stalled",
    })
}

/// The last loss, with its step if that is long past.
pub fn loss(lang: Lang, status: &Status) -> Option<String> {
    let loss = numbers::real(status.loss?);
    Some(match status.old_loss_step {
        Some(step) => say!(lang, "status_old_loss", loss = loss, step = numbers::short(step as f64)),
        None => say!(lang, "status_loss", loss = loss),
    })
}

/// `14,200 of 20,000 · about 38 min left`
pub fn progress(lang: Lang, status: &Status) -> Vec<String> {
    let step =
        status.step.zip(status.total).map(|(step, total)| say!(lang, "progress_steps", step = step, total = total));
    step.into_iter()
        .chain(status.seconds_left.map(|left| say!(lang, "progress_left", time = numbers::duration(lang, left))))
        .collect()
}
