//! Mean, deviation, range and norm of many numbers, as float64 arithmetic gives them.

use serde::{Deserialize, Serialize};

use super::dtype::Values;

/// Enough independent sums to keep the vector units busy.
const LANES: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Moments {
    pub nan: u64,
    /// The values that lie in unbroken stretches of zeros, as a hole in a file leaves them.
    pub blank: u64,
    /// Negative and positive.
    infinities: [u64; 2],
    /// The rest is of the finite values alone.
    finite: u64,
    centre: f64,
    /// The sum of squared distances from the centre.
    spread: f64,
    pub(super) low: f64,
    pub(super) high: f64,
}

impl Default for Moments {
    fn default() -> Self {
        let (low, high) = (f64::INFINITY, f64::NEG_INFINITY);
        Self { nan: 0, blank: 0, infinities: [0; 2], finite: 0, centre: 0.0, spread: 0.0, low, high }
    }
}

impl Moments {
    pub(super) fn of(values: &Values<'_>) -> Self {
        match *values {
            Values::Single(values) => of_floats(values),
            Values::Double(values) => of_floats(values),
        }
    }

    pub fn join(self, other: Self) -> Self {
        let finite = self.finite + other.finite;
        let share = other.finite as f64 / finite.max(1) as f64;
        let gap = other.centre - self.centre;
        Self {
            nan: self.nan + other.nan,
            blank: self.blank + other.blank,
            infinities: [0, 1].map(|sign| self.infinities[sign] + other.infinities[sign]),
            finite,
            centre: self.centre + gap * share,
            spread: self.spread + other.spread + gap * share * self.finite as f64 * gap,
            low: self.low.min(other.low),
            high: self.high.max(other.high),
        }
    }

    pub fn infinite(&self) -> u64 {
        self.infinities.iter().sum()
    }

    pub fn is_finite(&self) -> bool {
        self.nan + self.infinite() == 0
    }

    /// Mean, deviation, least and greatest. NaN and infinity spread as they do in NumPy. Nothing for no values.
    pub fn figures(&self) -> Option<[f64; 4]> {
        let [below, above] = self.infinities.map(|count| if count > 0 { f64::INFINITY } else { 0.0 });
        match self.nan {
            0 if self.is_finite() => {
                (self.finite > 0).then(|| [self.centre, (self.spread / self.finite as f64).sqrt(), self.low, self.high])
            }
            0 => Some([
                above - below,
                f64::NAN,
                if below > 0.0 { -below } else { self.low },
                if above > 0.0 { above } else { self.high },
            ]),
            _ => Some([f64::NAN; 4]),
        }
    }

    pub fn norm(&self) -> f64 {
        match (self.nan, self.infinite()) {
            (0, 0) => (self.spread + self.finite as f64 * self.centre * self.centre).sqrt(),
            (0, _) => f64::INFINITY,
            _ => f64::NAN,
        }
    }
}

trait Float: Copy + PartialOrd + Into<f64> {}
impl Float for f32 {}
impl Float for f64 {}

fn of_floats<T: Float>(values: &[T]) -> Moments {
    let (whole, rest) = values.as_chunks::<LANES>();
    let fast = vectorised(whole);
    // A sum that is not finite tells of a value that is not, so the fast loop needs no test for them.
    let start = if fast.spread.is_finite() && fast.centre.is_finite() { fast } else { plain(whole.as_flattened()) };
    let blank_groups = whole.iter().filter(|group| group.iter().all(|&value| value.into() == 0.0)).count();
    Moments { blank: (blank_groups * LANES) as u64, ..start.join(plain(rest)) }
}

fn vectorised<T: Float>(groups: &[[T; LANES]]) -> Moments {
    #[cfg(target_arch = "x86_64")]
    if crate::core::cpu::has_avx2() {
        #[target_feature(enable = "avx2,fma")]
        fn wide<T: Float>(groups: &[[T; LANES]]) -> Moments {
            in_lanes(groups, |distance, sum| distance.mul_add(distance, sum))
        }
        // SAFETY: the processor has these instructions, as was just asked.
        return unsafe { wide(groups) };
    }
    if cfg!(target_arch = "aarch64") {
        // NEON and its fused multiply-add are part of the architecture, so the compiler uses them unasked.
        return in_lanes(groups, |distance, sum| distance.mul_add(distance, sum));
    }
    in_lanes(groups, |distance, sum| distance * distance + sum)
}

/// Sums distances from the first value, which keeps a small deviation around a large mean exact.
#[inline(always)]
fn in_lanes<T: Float>(groups: &[[T; LANES]], add_square: impl Fn(f64, f64) -> f64) -> Moments {
    let Some(&first) = groups.first() else { return Moments::default() };
    let origin: f64 = first[0].into();
    let mut sums = [0.0; LANES];
    let mut squares = [0.0; LANES];
    let mut lows = first;
    let mut highs = first;
    for group in groups {
        for lane in 0..LANES {
            let distance = group[lane].into() - origin;
            sums[lane] += distance;
            squares[lane] = add_square(distance, squares[lane]);
        }
        for lane in 0..LANES {
            lows[lane] = if lows[lane] < group[lane] { lows[lane] } else { group[lane] };
            highs[lane] = if highs[lane] > group[lane] { highs[lane] } else { group[lane] };
        }
    }
    // Hidden from the optimiser, which would otherwise order the lanes for the sums below and shuffle in the loop.
    let (sums, squares, lows, highs) = std::hint::black_box((sums, squares, lows, highs));
    let count = (groups.len() * LANES) as f64;
    let sum = sums.iter().sum::<f64>();
    Moments {
        finite: count as u64,
        centre: origin + sum / count,
        spread: (squares.iter().sum::<f64>() - sum * sum / count).abs(),
        low: lows.map(Into::into).into_iter().fold(f64::INFINITY, f64::min),
        high: highs.map(Into::into).into_iter().fold(f64::NEG_INFINITY, f64::max),
        ..Moments::default()
    }
}

fn plain<T: Float>(values: &[T]) -> Moments {
    let all = || values.iter().map(|&value| Into::<f64>::into(value));
    let finite = || all().filter(|value| value.is_finite());
    let count = finite().count();
    let origin = finite().next().unwrap_or(0.0);
    let centre = origin + finite().map(|value| value - origin).sum::<f64>() / count.max(1) as f64;
    Moments {
        nan: all().filter(|value| value.is_nan()).count() as u64,
        blank: 0,
        infinities: [f64::NEG_INFINITY, f64::INFINITY].map(|end| all().filter(|value| *value == end).count() as u64),
        finite: count as u64,
        centre,
        spread: finite().map(|value| (value - centre).powi(2)).sum(),
        low: finite().fold(f64::INFINITY, f64::min),
        high: finite().fold(f64::NEG_INFINITY, f64::max),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::core::testing::seeded;

    proptest! {
            #![proptest_config(seeded(200))]

            #[test]
            fn lanes_and_joins_agree_with_two_plain_passes(
                noise in prop::collection::vec(prop_oneof![200 => -1f32..1.0, 1 => prop::num::f32::INFINITE, 1 => Just(f32::NAN)], 1..200),
                (mean, scale) in prop::sample::select(vec![(0.0, 1.0), (1000.0, 1e-3), (0.1, 0.0), (0.0, 1e30)]),
                cut in 0..200usize,
            ) {
                let values: Vec<f32> = noise.iter().map(|noise| mean + noise * scale).collect();
                let (head, tail) = values.split_at(cut % values.len());
    let fast = of_floats(head).join(of_floats(tail));
    let slow = plain(&values);
                prop_assert_eq!((fast.nan, fast.infinities), (slow.nan, slow.infinities));
                let all = |moments: Moments| moments.figures().unwrap().into_iter().chain([moments.norm()]);
                for (fast, slow) in all(fast).zip(all(slow)) {
                    let same = fast == slow || (fast.is_nan() && slow.is_nan()) || (fast - slow).abs() < 1e-9 * slow.abs();
                    prop_assert!(same, "{} {}", fast, slow);
                }
            }
        }

    #[test]
    fn infinities_spread_as_in_numpy() {
        let [mean, deviation, low, high] = plain(&[1.0, f64::INFINITY]).figures().unwrap();
        assert!(deviation.is_nan() && [mean, low, high] == [f64::INFINITY, 1.0, f64::INFINITY]);
        assert_eq!(plain(&[1.0, 3.0]).figures(), Some([2.0, 1.0, 1.0, 3.0]));
        assert_eq!(plain::<f32>(&[]).figures(), None);
    }
}
