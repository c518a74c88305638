//! The figures of every tensor of a model, and the histogram of one.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::blocks::{self, Reader};
use super::{Model, Moments, Tensor};
use crate::core::error::Result;
use crate::core::job::Job;

const BARS: usize = 60;

#[derive(Serialize, Deserialize)]
pub struct Statistics {
    pub model: Arc<Model>,
    /// In the order of the model's tensors.
    pub(super) moments: Arc<Vec<Moments>>,
}

/// Of the finite values, in bars of equal width.
#[derive(Clone, Serialize, Deserialize)]
pub struct Histogram {
    pub low: f64,
    pub high: f64,
    pub counts: Vec<u64>,
}

impl Statistics {
    pub fn of(model: &Arc<Model>, job: &Job) -> Result<Self> {
        Ok(Self { model: model.clone(), moments: Arc::new(Self::moments_of(model, job)?) })
    }

    pub(super) fn moments_of(model: &Model, job: &Job) -> Result<Vec<Moments>> {
        let tensors: Vec<_> = model.tensors.values().collect();
        let measure =
            |reader: &mut Reader<'_>, index: usize, block| Ok(Moments::of(&reader.read(tensors[index], block)?));
        let moments = blocks::fold(&tensors, job, || Reader::new(model), measure, Moments::join)?;
        model.unchanged()?;
        Ok(moments)
    }

    pub fn each(&self) -> impl Iterator<Item = (&String, &Tensor, &Moments)> {
        self.model.tensors.iter().zip(self.moments.iter()).map(|((name, tensor), moments)| (name, tensor, moments))
    }

    pub fn total(&self) -> Moments {
        self.moments.iter().copied().fold(Moments::default(), Moments::join)
    }

    /// Nothing for a tensor without a finite value.
    pub(super) fn histogram(&self, name: &str, job: &Job) -> Result<Option<Histogram>> {
        let found = self.each().find(|(own, _, moments)| *own == name && moments.low <= moments.high);
        let Some((_, tensor, &Moments { low, high, .. })) = found else { return Ok(None) };
        let bars = if low < high { BARS } else { 1 };
        let measure = |(reader, values): &mut (Reader<'_>, Vec<f64>), _, block| {
            values.clear();
            reader.read(tensor, block)?.widen_into(values);
            let mut counts = vec![0; bars];
            for value in values.iter().filter(|value| value.is_finite()) {
                counts[(((value - low) / (high - low) * bars as f64) as usize).min(bars - 1)] += 1;
            }
            Ok(counts)
        };
        let join = |so_far: Vec<u64>, mut next: Vec<u64>| {
            for (count, more) in next.iter_mut().zip(so_far) {
                *count += more;
            }
            next
        };
        job.add_to_total(tensor.elements());
        let counts = blocks::fold(&[tensor], job, || (Reader::new(&self.model), Vec::new()), measure, join)?.concat();
        self.model.unchanged().map(|()| Some(Histogram { low, high, counts }))
    }
}
