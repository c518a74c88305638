//! What Trackio records of the machine, such as its memory. These rows have a time and no step.

use std::collections::BTreeMap;

use super::{Point, Series};
use crate::core::json::Json;

/// Times and values, by the name of their chart.
#[derive(Clone, Default)]
pub struct Samples(BTreeMap<String, Vec<(f64, f64)>>);

impl Samples {
    pub fn record(&mut self, time: f64, metrics: &Json) {
        for (name, value) in metrics.entries() {
            if let Some(value) = value.real()
                && time.is_finite()
                && is_worth_a_chart(name)
            {
                let is_size = ["memory/used", "memory/available", "swap/used"].contains(&&**name);
                let unit = if is_size { " (GiB)" } else { "" };
                self.0.entry(format!("system/{name}{unit}")).or_default().push((time, value));
            }
        }
    }

    pub fn add(&mut self, other: &Self) {
        for (name, samples) in &other.0 {
            self.0.entry(name.clone()).or_default().extend(samples);
        }
    }

    /// Each sample gets the step that `loss` had reached at its time.
    pub fn into_series(self, loss: Option<&Series>) -> BTreeMap<String, Series> {
        let mut all = BTreeMap::new();
        for (name, mut samples) in self.0 {
            samples.sort_by(|a, b| a.0.total_cmp(&b.0));
            let mut series = Series::default();
            let mut step = 0;
            for (time, value) in samples {
                step = step.max(loss.and_then(|loss| step_at(loss, time)).unwrap_or(0));
                series.push_beside(Point { step, value, time });
            }
            all.insert(name, series);
        }
        all
    }
}

fn step_at(loss: &Series, time: f64) -> Option<u64> {
    loss.nearest(|point| point.time, time).map(|near| near.step)
}

/// Not the machine's fixed sizes, nor each of its many cores.
fn is_worth_a_chart(name: &str) -> bool {
    let is_one_core =
        name.strip_prefix("cpu/").is_some_and(|rest| rest.starts_with(|first: char| first.is_ascii_digit()));
    !is_one_core && !name.starts_with("cpu/count") && !name.ends_with("/total")
}
