//! How far one model's weights are from another's.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Model;
use super::blocks::{self, Reader};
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
        let (names, tensors): (Vec<_>, Vec<_>) = base.tensors.iter().unzip();
        let partner = |index: usize| model.tensors.get(names[index]).filter(|own| own.shape == tensors[index].shape);
        let measure = |[(theirs, before), (ours, after)]: &mut [(Reader<'_>, Vec<f64>); 2],
                       index: usize,
                       block: std::ops::Range<u64>| {
            before.clear();
            after.clear();
            theirs.read(tensors[index], block.clone())?.widen_into(before);
            if let Some(own) = partner(index) {
                ours.read(own, block)?.widen_into(after);
            }
            after.iter_mut().zip(&*before).for_each(|(after, before)| *after -= before);
            Ok(Change { difference: sum_of_squares(after), base: sum_of_squares(before) })
        };
        let scratch = || [base, model].map(|side| (Reader::new(side), Vec::new()));
        let changes = blocks::fold(&tensors, job, scratch, measure, Change::join)?;
        model.unchanged().and(base.unchanged())?;

        let shared = (0..names.len()).filter(|&index| partner(index).is_some());
        let tensors: BTreeMap<_, _> = shared.map(|index| (names[index].clone(), changes[index])).collect();
        let only_ours = model.tensors.keys().filter(|name| !base.tensors.contains_key(*name));
        Ok(Self {
            unmatched: names
                .into_iter()
                .filter(|name| !tensors.contains_key(*name))
                .chain(only_ours)
                .cloned()
                .collect(),
            total: changes.into_iter().reduce(Change::join).filter(|_| !tensors.is_empty()),
            tensors,
        })
    }
}

fn sum_of_squares(values: &[f64]) -> f64 {
    let (groups, rest) = values.as_chunks::<8>();
    let lanes =
        groups.iter().fold([0.0; 8], |sums, group| std::array::from_fn(|lane| sums[lane] + group[lane] * group[lane]));
    lanes.into_iter().chain(rest.iter().map(|value| value * value)).sum()
}
