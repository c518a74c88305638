//! A metric's points in the order of their steps. Full chunks are shared, so a copy or an append costs little.

use std::hint::select_unpredictable;
use std::sync::Arc;

const CHUNK: usize = 1024;
pub const BLOCK: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Point {
    pub step: u64,
    pub value: f64,
    /// Seconds since 1970; not a number where the source has no times.
    pub time: f64,
}

/// What some consecutive points come to.
#[derive(Clone, Copy, Debug)]
pub struct Summary {
    /// Of the finite values; with none, `low` and `high` say only where the points are.
    pub low: Point,
    pub high: Point,
    pub sum: f64,
    pub finite: u32,
    pub non_finite: u32,
}

impl Summary {
    pub fn of(point: Point) -> Self {
        let is_finite = point.value.is_finite();
        Self {
            low: point,
            high: point,
            sum: if is_finite { point.value } else { 0.0 },
            finite: is_finite.into(),
            non_finite: (!is_finite).into(),
        }
    }

    #[inline]
    pub fn join(self, later: Self) -> Self {
        let (low, high) = match (self.finite, later.finite) {
            (0, 0) => (self.low, later.high),
            (0, _) => (later.low, later.high),
            (_, 0) => (self.low, self.high),
            _ => (
                if later.low.value < self.low.value { later.low } else { self.low },
                if later.high.value >= self.high.value { later.high } else { self.high },
            ),
        };
        Self {
            low,
            high,
            sum: self.sum + later.sum,
            finite: self.finite + later.finite,
            non_finite: self.non_finite + later.non_finite,
        }
    }

    pub fn of_all(points: &[Point]) -> Option<Self> {
        let sum: f64 = points.iter().map(|point| point.value).sum();
        if !sum.is_finite() {
            return points.iter().copied().map(Self::of).reduce(Self::join);
        }
        let (mut low, mut high) = (points.first()?, points.first()?);
        for point in points {
            low = select_unpredictable(point.value < low.value, point, low);
            high = select_unpredictable(point.value >= high.value, point, high);
        }
        Some(Self { low: *low, high: *high, sum, finite: points.len() as u32, non_finite: 0 })
    }
}

#[derive(Debug)]
pub struct Chunk {
    /// Never empty.
    pub points: Box<[Point]>,
    pub blocks: Box<[Summary]>,
    pub whole: Summary,
}

/// A series as it travels: its points, without the summaries that can be made again.
#[derive(serde::Serialize, serde::Deserialize)]
struct Plain {
    points: Vec<Point>,
    resumes: Vec<(u64, u64)>,
    is_estimated: bool,
    rounded_from: Option<u64>,
}

impl From<Series> for Plain {
    fn from(series: Series) -> Self {
        let points = series.iter().collect();
        Self { points, resumes: series.resumes, is_estimated: series.is_estimated, rounded_from: series.rounded_from }
    }
}

impl From<Plain> for Series {
    fn from(plain: Plain) -> Self {
        let mut series = Self::default();
        for point in plain.points {
            series.push_beside(point);
        }
        Self { resumes: plain.resumes, is_estimated: plain.is_estimated, rounded_from: plain.rounded_from, ..series }
    }
}

#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
#[serde(from = "Plain", into = "Plain")]
pub struct Series {
    pub(super) chunks: Vec<Arc<Chunk>>,
    /// The points after the last chunk.
    pub(super) open: Vec<Point>,
    /// Steps at which a later launch took over, each with the last step that it replaced.
    pub resumes: Vec<(u64, u64)>,
    /// The steps are a guess from rounded ones.
    pub is_estimated: bool,
    /// Where values from the console follow exact ones.
    pub rounded_from: Option<u64>,
}

impl Series {
    /// A step that goes back is a resumed run, and replaces all from there on.
    #[inline]
    pub fn push(&mut self, point: Point) {
        if let Some(last) = self.last().filter(|last| last.step >= point.step) {
            self.truncate(point.step);
            if last.step > point.step {
                self.resumes.push((point.step, last.step));
            }
        }
        self.push_beside(point);
    }

    /// The same, but a second value at the last step stands beside the first, as in TensorBoard.
    #[inline]
    pub fn push_beside(&mut self, point: Point) {
        if self.last().is_some_and(|last| last.step > point.step) {
            return self.push(point);
        }
        self.open.push(point);
        if self.open.len() == CHUNK {
            self.seal();
        }
    }

    fn seal(&mut self) {
        let blocks: Box<[_]> = self.open.chunks(BLOCK).filter_map(Summary::of_all).collect();
        if let Some(whole) = blocks.iter().copied().reduce(Summary::join) {
            self.chunks.push(Arc::new(Chunk { points: self.open.as_slice().into(), blocks, whole }));
            self.open.clear();
        }
    }

    /// Drops the points from `step` on.
    pub fn truncate(&mut self, step: u64) {
        while self.open.first().is_none_or(|first| first.step >= step) {
            self.open.clear();
            let Some(chunk) = self.chunks.pop() else { break };
            self.open.extend_from_slice(&chunk.points);
        }
        self.open.truncate(self.open.partition_point(|point| point.step < step));
        self.resumes.retain(|(resumed, _)| *resumed < step);
    }

    /// Continues with a later launch.
    pub fn continue_with(&mut self, later: &Self) {
        let Some(first) = later.first() else { return };
        if let Some(last) = self.last() {
            self.truncate(first.step);
            if self.last().is_some() {
                self.resumes.push((first.step, last.step));
            }
        }
        self.seal();
        self.chunks.extend(later.chunks.iter().cloned());
        self.open.clone_from(&later.open);
        self.resumes.extend(&later.resumes);
        self.is_estimated |= later.is_estimated;
    }

    /// The steps of the resumes to mark. A launch that replaced the whole curve may have been one from scratch.
    pub fn marked_resumes(&self) -> impl DoubleEndedIterator<Item = u64> {
        let first = self.first().map(|first| first.step);
        self.resumes.iter().map(|(step, _)| *step).filter(move |step| Some(*step) > first)
    }

    /// The step of a resume that `other` has seen and this series has not reached. From there on, it is stale.
    pub fn missed_resume(&self, other: &Self) -> Option<u64> {
        let last = self.last()?.step;
        if other.last()?.step == last {
            return None;
        }
        // A series that begins at the resume or later is of the new launch.
        let first = self.first()?.step;
        let is_missed = |&&(step, replaced): &&(u64, u64)| {
            first < step && last <= replaced && !self.resumes.iter().any(|own| own.0 == step)
        };
        other.resumes.iter().rfind(is_missed).map(|(step, _)| *step)
    }

    /// Takes from a lesser source the steps that this one lacks.
    pub fn fill_from(&mut self, other: &Self, is_rounded: bool) {
        let Some(last) = self.last() else { return *self = Self { rounded_from: None, ..other.clone() } };
        // The console's clock has no zone.
        let shift = other
            .nearest(|point| point.step as f64, last.step as f64)
            .map_or(0.0, |near| ((last.time - near.time) / 900.0).round() * 900.0);
        let mut own = self.iter().map(|point| point.step).peekable();
        let shift = if is_rounded && shift.is_finite() { shift } else { 0.0 };
        let is_new = |point: &Point| {
            while own.next_if(|step| *step < point.step).is_some() {}
            own.peek() != Some(&point.step) && (!other.is_estimated || point.step > last.step)
        };
        let mut added: Vec<_> =
            other.iter().filter(is_new).map(|point| Point { time: point.time + shift, ..point }).collect();
        drop(own);
        let mut resumes = [self.resumes.as_slice(), &other.resumes].concat();
        if let Some(first) = added.first().map(|point| point.step) {
            self.rounded_from =
                self.rounded_from.or(added.iter().map(|point| point.step).find(|step| is_rounded && *step > last.step));
            self.is_estimated |= other.is_estimated;
            added.extend(self.iter().filter(|point| point.step > first));
            added.sort_by_key(|point| point.step);
            self.truncate(first);
            for point in added {
                self.push_beside(point);
            }
        }
        resumes.sort_unstable();
        resumes.dedup_by_key(|resume| resume.0);
        self.resumes = resumes;
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Point> {
        self.chunks.iter().flat_map(|chunk| &chunk.points).chain(&self.open).copied()
    }

    pub fn count(&self) -> usize {
        self.chunks.iter().map(|chunk| chunk.points.len()).sum::<usize>() + self.open.len()
    }

    pub fn first(&self) -> Option<Point> {
        self.iter().next()
    }

    #[inline]
    pub fn last(&self) -> Option<Point> {
        self.open.last().or_else(|| self.chunks.last()?.points.last()).copied()
    }

    pub fn last_before(&self, step: u64) -> Option<Point> {
        let earlier = self.chunks.partition_point(|chunk| chunk.points[0].step < step);
        let is_open = self.open.first().is_some_and(|first| first.step < step);
        let points = if is_open { self.open.as_slice() } else { &self.chunks[..earlier].last()?.points };
        points[..points.partition_point(|point| point.step < step)].last().copied()
    }

    /// Nothing without a finite value.
    pub fn summary(&self) -> Option<Summary> {
        self.chunks
            .iter()
            .map(|chunk| chunk.whole)
            .chain(Summary::of_all(&self.open))
            .reduce(Summary::join)
            .filter(|all| all.finite > 0)
    }

    /// The point closest to `x` on an axis that rises with the steps.
    pub fn nearest(&self, axis: impl Fn(&Point) -> f64, x: f64) -> Option<Point> {
        let after = self.chunks.partition_point(|chunk| axis(&chunk.points[0]) <= x);
        let near = self.chunks[after.saturating_sub(1)..]
            .iter()
            .take(2)
            .map(|chunk| &*chunk.points)
            .chain([self.open.as_slice()]);
        let around = near.flat_map(|points| {
            points[points.partition_point(|point| axis(point) <= x).saturating_sub(1)..].iter().take(2)
        });
        around.min_by(|a, b| (axis(a) - x).abs().total_cmp(&(axis(b) - x).abs())).copied()
    }
}
