//! How far one model's weights are from another's.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::blocks::{self, Reader};
use super::{Model, Moments};
use crate::core::error::Result;
use crate::core::job::Job;

/// Sums of squares, so that the changes of tensors add up to that of their layer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Change {
    difference: f64,
    base: f64,
}

impl Change {
    pub fn join(self, other: Self) -> Self {
        Self { difference: self.difference + other.difference, base: self.base + other.base }
    }

    pub fn norm(self) -> f64 {
        self.difference.sqrt()
    }

    /// By the norm of the base. Zeros that stay zeros have not changed.
    pub fn relative(self) -> f64 {
        if self.difference == 0.0 { 0.0 } else { (self.difference / self.base).sqrt() }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Drift {
    /// Of the tensors that both have in one shape.
    pub tensors: BTreeMap<String, Change>,
    /// The names of the others.
    pub unmatched: Vec<String>,
    /// By the norm of the whole base. Nothing if they share no tensor.
    pub total: Option<Change>,
}

impl Drift {
    pub fn between(model: &Model, base: &Model, job: &Job) -> Result<Self> {
        Ok(Self::with_moments(model, base, false, job)?.0)
    }

    /// Also the model's own figures if they are `wanted` and all its tensors are compared, so that it is read once.
    pub(super) fn with_moments(
        model: &Model,
        base: &Model,
        wanted: bool,
        job: &Job,
    ) -> Result<(Self, Option<Vec<Moments>>)> {
        let (names, tensors): (Vec<_>, Vec<_>) = base.tensors.iter().unzip();
        let partner = |index: usize| model.tensors.get(names[index]).filter(|own| own.shape == tensors[index].shape);
        let shared: Vec<_> = (0..names.len()).filter(|&index| partner(index).is_some()).collect();
        let takes_moments = wanted && shared.len() == model.tensors.len();
        let measure = |[(theirs, before), (ours, after)]: &mut [(Reader<'_>, Vec<f64>); 2],
                       index: usize,
                       block: std::ops::Range<u64>| {
            before.clear();
            after.clear();
            theirs.read(tensors[index], block.clone())?.widen_into(before);
            let mut moments = Moments::default();
            if let Some(own) = partner(index) {
                let values = ours.read(own, block)?;
                if takes_moments {
                    moments = Moments::of(&values);
                }
                values.widen_into(after);
            }
            after.iter_mut().zip(&*before).for_each(|(after, before)| *after -= before);
            Ok((Change { difference: sum_of_squares(after), base: sum_of_squares(before) }, moments))
        };
        let scratch = || [base, model].map(|side| (Reader::new(side), Vec::new()));
        let join = |so_far: (Change, Moments), next: (Change, Moments)| (so_far.0.join(next.0), so_far.1.join(next.1));
        let (changes, moments): (Vec<_>, Vec<_>) =
            blocks::fold(&tensors, job, scratch, measure, join)?.into_iter().unzip();
        model.unchanged().and(base.unchanged())?;

        let moments = takes_moments.then(|| shared.iter().map(|&index| moments[index]).collect());
        let tensors: BTreeMap<_, _> = shared.iter().map(|&index| (names[index].clone(), changes[index])).collect();
        let only_ours = model.tensors.keys().filter(|name| !base.tensors.contains_key(*name));
        let drift = Self {
            unmatched: names
                .into_iter()
                .filter(|name| !tensors.contains_key(*name))
                .chain(only_ours)
                .cloned()
                .collect(),
            total: changes.into_iter().reduce(Change::join).filter(|_| !tensors.is_empty()),
            tensors,
        };
        Ok((drift, moments))
    }
}

fn sum_of_squares(values: &[f64]) -> f64 {
    let (groups, rest) = values.as_chunks::<8>();
    let lanes =
        groups.iter().fold([0.0; 8], |sums, group| std::array::from_fn(|lane| sums[lane] + group[lane] * group[lane]));
    lanes.into_iter().chain(rest.iter().map(|value| value * value)).sum()
}
