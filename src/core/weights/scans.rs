//! What is worked out from the values of weights, kept so that they are read once.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::{Drift, Histogram, Model, Moments, Statistics, Tensor};
use crate::core::error::Result;
use crate::core::job::Job;
use crate::core::store::{Kept, Key, Scanner, Store};

const MOMENTS: Scanner = Scanner { kind: "tensor moments", version: 1 };
const DRIFT: Scanner = Scanner { kind: "drift", version: 1 };
const HISTOGRAM: Scanner = Scanner { kind: "histogram", version: 1 };
const SIZES: Scanner = Scanner { kind: "sampled sizes", version: 1 };
const START: Scanner = Scanner { kind: "start of a tensor", version: 1 };

/// The root mean square of some tensors, by name.
pub type Sizes = BTreeMap<String, f64>;

pub struct Scans {
    moments: Kept<Vec<Moments>>,
    drifts: Kept<Drift>,
    histograms: Kept<Option<Histogram>>,
    sizes: Kept<Sizes>,
    starts: Kept<bool>,
}

impl Scans {
    pub fn new(store: &Store) -> Self {
        Self {
            moments: Kept::new(store),
            drifts: Kept::new(store),
            histograms: Kept::new(store),
            sizes: Kept::new(store),
            starts: Kept::new(store),
        }
    }

    /// The figures, if they are there without reading the weights.
    pub fn known(&self, model: &Model) -> Option<Arc<Statistics>> {
        let moments = self.moments.get(&Key::new(MOMENTS, "", model.files.clone()))?;
        Some(Arc::new(Statistics { model: Arc::new(model.clone()), moments }))
    }

    /// Advances `job` by the model's elements.
    pub fn statistics(&self, model: &Arc<Model>, job: &Job) -> Result<Arc<Statistics>> {
        let mut is_read = false;
        let moments = self.moments.get_or_scan(&Key::new(MOMENTS, "", model.files.clone()), job, || {
            is_read = true;
            Statistics::moments_of(model, job)
        })?;
        if !is_read {
            job.advance(model.elements());
        }
        Ok(Arc::new(Statistics { model: model.clone(), moments }))
    }

    /// Advances `job` by the base's elements.
    pub fn drift(&self, model: &Model, base: &Model, job: &Job) -> Result<Arc<Drift>> {
        let files = [model.files.clone(), base.files.clone()].concat();
        let key = Key::new(DRIFT, &format!("the base has {} files", base.files.len()), files);
        let mut is_read = false;
        let drift = self.drifts.get_or_scan(&key, job, || {
            is_read = true;
            let of_moments = Key::new(MOMENTS, "", model.files.clone());
            let (drift, moments) = Drift::with_moments(model, base, self.moments.get(&of_moments).is_none(), job)?;
            if let Some(moments) = moments {
                self.moments.put(&of_moments, &Arc::new(moments));
            }
            Ok(drift)
        })?;
        if !is_read {
            job.advance(base.elements());
        }
        Ok(drift)
    }

    /// Nothing for a tensor without a finite value.
    pub fn histogram(&self, statistics: &Statistics, tensor: &str, job: &Job) -> Result<Option<Histogram>> {
        let key = Key::new(HISTOGRAM, tensor, statistics.model.files.clone());
        let histogram = self.histograms.get_or_scan(&key, job, || statistics.histogram(tensor, job))?;
        Ok(Arc::unwrap_or_clone(histogram))
    }

    /// The sizes of the named tensors of the model in `folder`, from up to `most` first values of each. Those that are
    /// absent or not finite are left out. The second time, not even the header is read.
    pub fn sampled_sizes(&self, folder: &Path, names: &[&str], most: u64) -> Result<Arc<Sizes>> {
        let key = Key::new(SIZES, &format!("{most} {}", names.join("\n")), Model::stamps_in(folder)?);
        self.sizes.get_or_scan(&key, &Job::default(), || {
            let model = Model::in_folder(folder)?;
            let mut sizes = Sizes::new();
            for &name in names {
                let Some(tensor) = model.tensors.get(name) else { continue };
                let size = model.sampled_size(tensor, most)?;
                if size.is_finite() {
                    sizes.insert(name.to_owned(), size);
                }
            }
            Ok(sizes)
        })
    }

    /// Whether a tensor's first block holds anything but zeros.
    pub fn starts_with_values(&self, model: &Model, name: &str, tensor: &Tensor) -> Result<bool> {
        let key = Key::new(START, name, model.files.clone());
        Ok(*self.starts.get_or_scan(&key, &Job::default(), || model.starts_with_values(tensor))?)
    }
}
