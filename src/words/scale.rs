//! A chart's axis, in the window and in a file alike: where values lie, where its ticks are, and what range it shows.

/// Values are transformed, and ticks are named accordingly. A transformed value is a place.
#[derive(Clone, Copy, Default, PartialEq, Hash, Debug)]
pub enum Scale {
    #[default]
    Linear,
    Log,
}

impl Scale {
    pub fn place(self, value: f64) -> f64 {
        if self == Self::Log { value.log10() } else { value }
    }

    pub fn value(self, place: f64) -> f64 {
        if self == Self::Log { 10f64.powf(place) } else { place }
    }

    /// The places of 1, 2 and 5 times a power of ten, about `least` or more apart.
    pub fn ticks(self, [low, high]: [f64; 2], least: f64) -> Vec<f64> {
        let mut places = match self {
            Self::Linear => multiples(round_step(least), low, high),
            Self::Log if least > 0.3 => multiples(round_step(least.max(1.0)), low, high),
            Self::Log if high - low > 0.9 => multiples(1.0, low - 1.0, high)
                .into_iter()
                .flat_map(|power| [1f64, 2.0, 5.0].map(|factor| power + factor.log10()))
                .collect(),
            Self::Log => {
                let step = round_step(self.value(high) - self.value(high - least));
                multiples(step, self.value(low), self.value(high)).into_iter().map(f64::log10).collect()
            }
        };
        places.retain(|place| (low..=high).contains(place));
        places
    }

    /// The lowest and the highest place of the bulk of one line's `values`, which are in the order of time. What
    /// exploded and rare spikes are left out, and whoever draws the line must mark them.
    pub fn bulk(self, metric: &str, values: &[f64]) -> Option<[f64; 2]> {
        const FEWEST_FOR_SPIKES: usize = 8;
        const SPIKE_SPANS: f64 = 4.0;
        let shown: Vec<f64> = values.iter().copied().filter(|value| self.place(*value).is_finite()).collect();
        let limit = explosion_limit(metric, &shown);
        let mut places: Vec<f64> =
            shown.into_iter().filter(|value| value.abs() <= limit).map(|value| self.place(value)).collect();
        places.sort_by(f64::total_cmp);
        if places.len() >= FEWEST_FOR_SPIKES {
            let rare = places.len().div_ceil(50);
            let (low, high) = (places[rare], places[places.len() - 1 - rare]);
            let reach = (high - low) * SPIKE_SPANS;
            // A level line cannot be flattened, and its one step is all that it has to show.
            if reach > 0.0 {
                places.retain(|place| (low - reach..=high + reach).contains(place));
            }
        }
        Some([*places.first()?, *places.last()?])
    }

    /// Those of `points` that lie above the places shown, and those below.
    pub fn outside(self, [low, high]: [f64; 2], points: &[[f64; 2]]) -> Vec<Outside> {
        let mut sides: Vec<Outside> = Vec::new();
        for &[x, value] in points {
            let place = self.place(value);
            if !place.is_finite() || (low..=high).contains(&place) {
                continue;
            }
            let is_above = place > high;
            let Some(side) = sides.iter_mut().find(|side| side.is_above == is_above) else {
                sides.push(Outside { is_above, xs: vec![x], farthest: [x, value] });
                continue;
            };
            side.xs.push(x);
            if (value > side.farthest[1]) == is_above {
                side.farthest = [x, value];
            }
        }
        sides
    }
}

/// The points of a line beyond one edge of a chart.
pub struct Outside {
    pub is_above: bool,
    pub xs: Vec<f64>,
    pub farthest: [f64; 2],
}

/// An explosion may last for most of a run, so it is measured against how the line began.
fn explosion_limit(metric: &str, values: &[f64]) -> f64 {
    let opening = (values.len() / 10).clamp(3, 20);
    let mut sizes: Vec<f64> = values.iter().take(opening).map(|value| value.abs()).collect();
    sizes.sort_by(f64::total_cmp);
    let typical = sizes.get(sizes.len().saturating_sub(1) / 2).copied().unwrap_or(0.0);
    // Rewards, rates and counters rise from next to nothing when all is well.
    let metric = metric.to_lowercase();
    let should_not_rise = metric.contains("loss") || metric.contains("grad");
    if should_not_rise && typical > 0.0 { typical * 20.0 } else { f64::INFINITY }
}

/// The extent of the finite `values`, with a margin.
pub fn range_of(values: impl Iterator<Item = f64>, margin: f64) -> Option<[f64; 2]> {
    // Kept far enough from the largest float that their distance is one too.
    let finite = values.filter(|value| value.is_finite()).map(|value| value.clamp(-1e300, 1e300));
    let [low, high] =
        finite.map(|value| [value; 2]).reduce(|[low, high], [value, _]| [low.min(value), high.max(value)])?;
    if [low, high] == [0.0; 2] {
        return Some([-1.0, 1.0]);
    }
    let room = if high - low > high.abs() * 1e-9 { (high - low) * margin } else { (high.abs() * 0.1).max(1e-12) };
    Some([low - room, high + room])
}

fn round_step(least: f64) -> f64 {
    let power = 10f64.powf(least.log10().floor());
    [power, 2.0 * power, 5.0 * power, 10.0 * power].into_iter().find(|step| *step >= least).unwrap_or(least)
}

fn multiples(step: f64, low: f64, high: f64) -> Vec<f64> {
    let first = (low / step).ceil();
    (0..200).map(|index| (first + f64::from(index)) * step).take_while(|at| *at <= high).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn falling() -> Vec<f64> {
        (0..100).map(|step| 200.0 - f64::from(step)).collect()
    }

    #[test]
    fn a_spike_and_a_lasting_explosion_lie_outside_the_bulk() {
        let mut values = falling();
        values[50] = 900.0;
        assert_eq!(Scale::Linear.bulk("train/update_s", &values), Some([101.0, 200.0]));
        values[20..].fill(1e9);
        values[99] = f64::NAN;
        assert_eq!(Scale::Linear.bulk("train/loss", &values), Some([181.0, 200.0]));
    }

    #[test]
    fn healthy_lines_are_shown_whole() {
        assert_eq!(Scale::Linear.bulk("train/loss", &falling()), Some([101.0, 200.0]));
        let rising: Vec<_> = (0..100).map(|step| f64::from(step * step * step)).collect();
        assert_eq!(Scale::Linear.bulk("eval/reward", &rising), Some([0.0, 970_299.0]));
        let first_success = [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 50.0];
        assert_eq!(Scale::Linear.bulk("eval/pc_success", &first_success), Some([0.0, 50.0]));
        assert_eq!(Scale::Log.bulk("train/loss", &[0.0, -1.0, f64::NAN]), None);
    }
}
