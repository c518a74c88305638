//! Reading tensors a block at a time on all cores, so that memory does not grow with the file.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;

use rayon::prelude::*;

use super::dtype::{Decoder, Values};
use super::{Model, Tensor};
use crate::core::error::{At, Cause, Result};
use crate::core::job::Job;
use crate::core::{files, priority};

/// Elements that are read at once; they stay in the processor's cache until they are summed.
const BLOCK: u64 = 32 << 10;
/// Elements that one core takes at a time.
const SHARE: u64 = 64 * BLOCK;

pub struct Reader<'a> {
    model: &'a Model,
    open: Option<(usize, File)>,
    /// Words, so that any type is aligned in it.
    buffer: Vec<u64>,
    decoder: Decoder,
}

impl<'a> Reader<'a> {
    pub fn new(model: &'a Model) -> Self {
        Self { model, open: None, buffer: Vec::new(), decoder: Decoder::default() }
    }

    pub fn read(&mut self, tensor: &Tensor, elements: Range<u64>) -> Result<Values<'_>> {
        let path = &self.model.files[tensor.file].0;
        let file = match self.open.take() {
            Some((index, file)) if index == tensor.file => file,
            _ => files::open(path)?.0,
        };
        let file = &mut self.open.insert((tensor.file, file)).1;
        let bytes = tensor.bytes_of(elements);
        let length = (bytes.end - bytes.start) as usize;
        self.buffer.resize(self.buffer.len().max(length.div_ceil(8)), 0);
        let buffer = &mut bytemuck::cast_slice_mut(&mut self.buffer)[..length];
        file.seek(SeekFrom::Start(bytes.start)).and_then(|_| file.read_exact(buffer)).at(path)?;
        Ok(self.decoder.decode(&tensor.dtype, buffer))
    }
}

/// One figure for each of `tensors`, joined in order from what `measure` finds in each block of elements.
pub fn fold<S, T: Default + Send>(
    tensors: &[&Tensor],
    job: &Job,
    scratch: impl Fn() -> S + Send + Sync,
    measure: impl Fn(&mut S, usize, Range<u64>) -> Result<T> + Sync,
    join: impl Fn(T, T) -> T + Sync,
) -> Result<Vec<T>> {
    let split =
        |all: Range<u64>, size: u64| all.clone().step_by(size as usize).map(move |at| at..all.end.min(at + size));
    let shares: Vec<_> = (tensors.iter().enumerate())
        .flat_map(|(index, tensor)| split(0..tensor.elements(), SHARE).map(move |share| (index, share)))
        .collect();
    let of_share = |scratch: &mut S, (index, share): &(usize, Range<u64>)| {
        job.check_cancelled()?;
        let figure = split(share.clone(), BLOCK)
            .try_fold(T::default(), |so_far, block| measure(scratch, *index, block).map(|next| join(so_far, next)));
        job.advance(share.end - share.start);
        figure
    };
    let measured: Vec<T> =
        priority::bulk_reading(|| shares.par_iter().map_init(scratch, of_share).collect::<Result<_>>())?;
    let mut figures: Vec<_> = tensors.iter().map(|_| T::default()).collect();
    for ((index, _), next) in shares.iter().zip(measured) {
        figures[*index] = join(std::mem::take(&mut figures[*index]), next);
    }
    Ok(figures)
}

impl Model {
    /// Whether its first block holds anything but zeros.
    pub(super) fn starts_with_values(&self, tensor: &Tensor) -> Result<bool> {
        Ok(self.norm_of_first(tensor, tensor.elements().min(BLOCK))? > 0.0)
    }

    /// The root mean square of up to `most` of a tensor's first values.
    pub(super) fn sampled_size(&self, tensor: &Tensor, most: u64) -> Result<f64> {
        let count = tensor.elements().min(most);
        Ok(self.norm_of_first(tensor, count)? / (count as f64).sqrt())
    }

    fn norm_of_first(&self, tensor: &Tensor, count: u64) -> Result<f64> {
        Ok(super::Moments::of(&Reader::new(self).read(tensor, 0..count)?).norm())
    }

    /// The values of a small tensor, such as a statistic or a counter.
    pub fn values(&self, tensor: &Tensor) -> Result<Vec<f64>> {
        if tensor.elements() > SHARE {
            return Err(Cause::TooLarge { limit: crate::core::coded::Size(SHARE * 4) }.at(&self.path));
        }
        let mut values = Vec::new();
        Reader::new(self).read(tensor, 0..tensor.elements())?.widen_into(&mut values);
        Ok(values)
    }
}
