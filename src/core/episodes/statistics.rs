//! The statistics that a dataset stores: whole in v3.0, and for each episode in v2.1.

use std::collections::BTreeMap;
use std::path::Path;

use super::tables::json_rows;
use crate::core::error::Result;
use crate::core::files::Look;
use crate::core::json::Json;

pub const STATISTICS: &str = "meta/stats.json";
const BY_EPISODE: &str = "meta/episodes_stats.jsonl";

/// One feature's statistics by name, such as `mean`, with a value for each dimension.
pub type Figures = BTreeMap<String, Vec<f64>>;

#[derive(Default)]
pub struct Stored {
    /// From the dataset's root.
    pub file: &'static str,
    pub features: BTreeMap<String, Figures>,
}

impl Stored {
    pub fn read(root: &Path, is_v2: bool) -> Result<Self> {
        let mut features = BTreeMap::<String, Figures>::new();
        if !is_v2 || !root.join(BY_EPISODE).is_there() {
            for (feature, stored) in Json::read(&root.join(STATISTICS))?.entries() {
                features.insert(feature.clone(), figures(stored));
            }
            return Ok(Self { file: STATISTICS, features });
        }
        json_rows(&root.join(BY_EPISODE), |row| {
            for (feature, stored) in row.get("stats")?.entries() {
                let more = figures(stored);
                let merged = features.get(feature).and_then(|so_far| merged(so_far, &more));
                features.insert(feature.clone(), merged.unwrap_or(more));
            }
            Some(())
        })?;
        Ok(Self { file: BY_EPISODE, features })
    }

    pub fn get(&self, feature: &str, statistic: &str) -> Option<&[f64]> {
        Some(self.features.get(feature)?.get(statistic)?)
    }
}

fn figures(stored: &Json) -> Figures {
    stored.entries().iter().map(|(name, values)| (name.clone(), flattened(values))).collect()
}

fn flattened(values: &Json) -> Vec<f64> {
    match values {
        Json::Array(items) => items.iter().flat_map(flattened).collect(),
        value => vec![value.real().unwrap_or(f64::NAN)],
    }
}

/// The statistics of two sets of frames together.
fn merged(one: &Figures, other: &Figures) -> Option<Figures> {
    let (count, more) = (*one.get("count")?.first()?, *other.get("count")?.first()?);
    let share = more / (count + more);
    let mut all = Figures::from([("count".to_owned(), vec![count + more])]);
    for at in 0..one.get("mean")?.len() {
        let pair = |name: &str| Some((*one.get(name)?.get(at)?, *other.get(name)?.get(at)?));
        let min = pair("min")?;
        let max = pair("max")?;
        let mean = pair("mean")?;
        let std = pair("std")?;
        let shift = mean.1 - mean.0;
        let variance = (1.0 - share) * std.0.powi(2) + share * std.1.powi(2) + share * (1.0 - share) * shift.powi(2);
        let mut put = |name: &str, value| all.entry(name.to_owned()).or_default().push(value);
        put("min", min.0.min(min.1));
        put("max", max.0.max(max.1));
        put("mean", mean.0 + share * shift);
        put("std", variance.sqrt());
    }
    Some(all)
}
