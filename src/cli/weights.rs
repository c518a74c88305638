//! `weights`: the figures of every tensor, and how far they are from another model's.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::output::{Outcome, Output, Printed, Real, path_value};
use crate::core::error::Cause;
use crate::core::weights::{Change, Drift, Moments, Statistics, Tensor};
use crate::words::text::Side;
use crate::words::{say, weights};
use crate::workspace::weights::{Comparison, ModelAt, Weigh};

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(value_name = "RUN|FILE")]
    run: PathBuf,
    #[arg(long, value_name = "RUN|FILE")]
    against: Option<PathBuf>,
}

pub fn run(arguments: &Arguments, out: &mut Output) -> Printed {
    let model = out.ask(&ModelAt(arguments.run.clone()))?;
    let against = arguments.against.clone().map(|path| out.ask(&ModelAt(path))).transpose()?;
    let weighed = out.ask(&Weigh { model, against })?;
    if let Some(comparison) = &weighed.comparison {
        warn_of_unmatched(comparison, out);
    }
    let drift = weighed.comparison.as_ref().map(|comparison| &*comparison.drift);
    if out.wants_json { out.json(&as_json(&weighed.statistics, drift)) } else { print(&weighed.statistics, drift, out) }
}

fn warn_of_unmatched(Comparison { base, drift, .. }: &Comparison, out: &Output) {
    if drift.total.is_none() {
        out.warn(&out.lang.error(&Cause::NoSharedTensors.at(base)));
    } else if let Some(first) = drift.unmatched.first() {
        out.warn(&say!(out.lang, "weights_unmatched", count = drift.unmatched.len(), tensor = first));
    }
}

fn as_json(statistics: &Statistics, drift: Option<&Drift>) -> Value {
    let change = |change: &Change| json!({ "l2": Real(change.norm()), "relative": Real(change.relative()) });
    let tensor = |(name, tensor, moments): (&String, &Tensor, &Moments)| {
        let [mean, std, min, max] = [0, 1, 2, 3].map(|at| moments.figures().map(|figures| Real(figures[at])));
        let figures = json!({
            "dtype": tensor.dtype, "shape": tensor.shape, "mean": mean, "std": std, "min": min, "max": max,
            "l2": Real(moments.norm()), "nan": moments.nan, "inf": moments.infinite(),
            "drift": drift.and_then(|drift| drift.tensors.get(name)).map(change),
        });
        (name.clone(), figures)
    };
    let model = &statistics.model;
    let total = statistics.total();
    json!({
        "path": path_value(&model.path),
        "tensor_count": model.tensors.len(),
        "element_count": model.elements(),
        "nan_count": total.nan,
        "inf_count": total.infinite(),
        "l2": Real(total.norm()),
        "tensors": statistics.each().map(tensor).collect::<Value>(),
        "drift": drift.and_then(|drift| drift.total.as_ref()).map(change),
        "unmatched": drift.map(|drift| &drift.unmatched),
    })
}

fn print(statistics: &Statistics, drift: Option<&Drift>, out: &mut Output) -> Printed {
    let lang = out.lang;
    let keys = ["weights_tensor", "weights_type", "weights_shape"]
        .into_iter()
        .chain(weights::FIGURES)
        .chain(drift.map(|_| "weights_change"));
    let rows = statistics.each().map(|(name, tensor, moments)| {
        let change = drift.map(|drift| weights::change(drift.tensors.get(name).copied()));
        [name.clone(), tensor.dtype.clone(), weights::shape(&tensor.shape)]
            .into_iter()
            .chain(weights::figures(moments))
            .chain(change)
            .collect()
    });
    let sides = [[Side::Left; 3].as_slice(), &[Side::Right; 8]].concat();
    out.line(&statistics.model.path.display().to_string())?;
    out.table(0, &[keys.map(|key| lang.say(key)).collect()].into_iter().chain(rows).collect::<Vec<_>>(), &sides)?;
    out.line(&weights::total(lang, statistics))?;
    if let Some(total) = drift.and_then(|drift| drift.total) {
        out.line(&weights::drift(lang, total))?;
    }
    Ok(Outcome::Done)
}
