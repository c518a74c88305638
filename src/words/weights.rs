//! Tensors' figures in words.

use super::numbers::{self, DASH};
use super::{Lang, say};
use crate::core::weights::{Change, Moments, Statistics};

/// The keys that name [`figures`].
pub const FIGURES: [&str; 7] =
    ["weights_mean", "weights_std", "weights_min", "weights_max", "weights_norm", "weights_nan", "weights_inf"];

pub fn figures(moments: &Moments) -> [String; 7] {
    let [mean, deviation, low, high] =
        [0, 1, 2, 3].map(|at| moments.figures().map_or(DASH.to_owned(), |all| numbers::significant(all[at], 3)));
    [
        mean,
        deviation,
        low,
        high,
        numbers::significant(moments.norm(), 3),
        numbers::count(moments.nan),
        numbers::count(moments.infinite()),
    ]
}

pub fn shape(shape: &[u64]) -> String {
    if shape.is_empty() { "()".to_owned() } else { shape.iter().map(u64::to_string).collect::<Vec<_>>().join("×") }
}

/// As a share of the earlier norm.
pub fn change(change: Option<Change>) -> String {
    match change.map(Change::relative) {
        None => DASH.to_owned(),
        Some(share) if share.is_finite() => format!("{}%", numbers::significant(share * 100.0, 3)),
        Some(share) => numbers::real(share),
    }
}

pub fn total(lang: Lang, statistics: &Statistics) -> String {
    let model = &statistics.model;
    let total = statistics.total();
    say!(
        lang,
        "weights_total",
        tensors = model.tensors.len(),
        elements = model.elements(),
        norm = total.norm(),
        nan = total.nan,
        infinite = total.infinite()
    )
}

pub fn drift(lang: Lang, total: Change) -> String {
    say!(lang, "weights_drift", norm = total.norm(), relative = change(Some(total)))
}
