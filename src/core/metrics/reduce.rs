//! A series cut down to what a screen can show, keeping every spike and every break.

use std::ops::RangeInclusive;

use super::series::{BLOCK, Point, Series, Summary};

#[derive(Default)]
pub struct Reduced {
    /// The lowest and highest point of each column, in stretches that no bad value interrupts.
    pub raw: Vec<Vec<[f64; 2]>>,
    pub smoothed: Vec<Vec<[f64; 2]>>,
    /// Where values are not finite.
    pub breaks: Vec<[f64; 2]>,
}

struct Columns<F> {
    axis: F,
    width: f64,
    /// Each column's index, and the extent and summary of its points.
    filled: Vec<(i64, [f64; 2], Summary)>,
}

impl<F: Fn(&Point) -> f64> Columns<F> {
    /// Adds `points` as one if they lie within a column's width; false if they must be taken apart.
    #[inline]
    fn add(&mut self, points: &[Point], summary: &Summary) -> bool {
        let extent = [(self.axis)(&points[0]), (self.axis)(&points[points.len() - 1])];
        if extent[1] - extent[0] > self.width {
            return false;
        }
        let column = (extent[0] / self.width).floor() as i64;
        match self.filled.last_mut() {
            Some((last, own, joined)) if *last >= column => {
                own[1] = extent[1];
                *joined = joined.join(*summary);
            }
            _ => self.filled.push((column, extent, *summary)),
        }
        true
    }

    fn add_each(&mut self, mut points: &[Point]) {
        while let [first, rest @ ..] = points {
            let edge = (((self.axis)(first) / self.width).floor() + 1.0) * self.width;
            let (own, later) = points.split_at(1 + rest.iter().take_while(|point| (self.axis)(point) < edge).count());
            if let Some(summary) = Summary::of_all(own)
                && !edge.is_nan()
                && !self.add(own, &summary)
            {
                for point in own {
                    self.add(&[*point], &Summary::of(*point));
                }
            }
            points = later;
        }
    }
}

impl Series {
    /// `smoothing` is the weight of the past in a moving average, from 0 to below 1.
    pub fn reduce(
        &self,
        axis: impl Fn(&Point) -> f64,
        view: RangeInclusive<f64>,
        columns: usize,
        smoothing: f64,
    ) -> Reduced {
        let (from, to) = (*view.start(), *view.end());
        // One chunk more on each side carries the line, and the average, across the edges.
        let first = self.chunks.partition_point(|chunk| axis(&chunk.points[0]) < from).saturating_sub(2);
        let end =
            (self.chunks.partition_point(|chunk| axis(&chunk.points[0]) <= to) + 1).min(self.chunks.len()).max(first);
        let mut all = Columns {
            axis: &axis,
            width: ((to - from) / columns.max(1) as f64).max(f64::MIN_POSITIVE),
            filled: Vec::new(),
        };
        for chunk in &self.chunks[first..end] {
            if !all.add(&chunk.points, &chunk.whole) {
                for (points, block) in chunk.points.chunks(BLOCK).zip(&chunk.blocks) {
                    if !all.add(points, block) {
                        all.add_each(points);
                    }
                }
            }
        }
        all.add_each(if end == self.chunks.len() { &self.open } else { &[] });

        let shown = all.filled.partition_point(|(_, extent, _)| extent[1] < from).saturating_sub(1)
            ..=all.filled.partition_point(|(_, extent, _)| extent[0] <= to);
        let mut reduced = Reduced::default();
        let mut is_broken = true;
        let mut average = 0.0;
        let mut weight = 0.0;
        for (index, (_, extent, column)) in all.filled.iter().enumerate() {
            let has_bad = column.non_finite > 0;
            if column.finite > 0 {
                let kept = smoothing.powi(column.finite.min(1 << 20) as i32);
                average = average * kept + (1.0 - kept) * column.sum / f64::from(column.finite);
                weight = weight * kept + 1.0 - kept;
            }
            if !shown.contains(&index) {
                continue;
            }
            if has_bad {
                match reduced.breaks.last_mut() {
                    Some(last) if is_broken => last[1] = extent[1],
                    _ => reduced.breaks.push(*extent),
                }
            }
            if column.finite > 0 && (is_broken || has_bad) {
                reduced.raw.push(Vec::new());
                reduced.smoothed.push(Vec::new());
            }
            if column.finite > 0
                && let Some(raw) = reduced.raw.last_mut()
                && let Some(smoothed) = reduced.smoothed.last_mut()
            {
                let ends = if column.low.step <= column.high.step {
                    [column.low, column.high]
                } else {
                    [column.high, column.low]
                };
                raw.extend(ends.iter().take(column.finite as usize).map(|point| [axis(point), point.value]));
                smoothed.push([extent[1], average / weight]);
            }
            is_broken = has_bad;
        }
        reduced
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn spikes_and_breaks_survive_and_zooming_reaches_every_point() {
        proptest!(crate::core::testing::seeded(60), |(count in 200..9000u64, spike in 0..200u64, bad in 0..200u64, columns in 5..300usize)| {
            let spike = spike * count / 200;
            let bad = bad * count / 200;
            let mut series = Series::default();
            let value = |step| if step == bad { f64::NAN } else if step == spike { 9.0 } else { (step as f64).sin() };
            for step in 0..count {
                series.push(Point { step, value: value(step), time: 0.0 });
            }
            let whole = series.reduce(|point| point.step as f64, 0.0..=count as f64, columns, 0.6);
            prop_assert!(whole.raw.concat().len() <= 2 * columns + 4);
            prop_assert!(spike == bad || whole.raw.concat().contains(&[spike as f64, 9.0]));
            prop_assert!(whole.breaks.iter().any(|[from, to]| (*from..=*to).contains(&(bad as f64))));
            let near = series.reduce(|point| point.step as f64, bad as f64 - 20.0..=bad as f64 + 20.0, 100, 0.0);
            prop_assert!((bad.saturating_sub(20)..(bad + 20).min(count)).all(|step| step == bad || near.raw.concat().contains(&[step as f64, value(step)])));
            prop_assert!(near.raw.iter().all(|line| line[0][0] > bad as f64 || line[line.len() - 1][0] < bad as f64));
        });
    }
}
