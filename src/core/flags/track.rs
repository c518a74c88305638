//! What one joint does in one episode, in a few figures.

/// A reading that comes back within this many frames was never a movement.
const LONGEST_SPIKE: usize = 3;

#[derive(Default)]
pub struct Track {
    /// From its lowest value to its highest.
    pub span: f64,
    pub largest_step: Step,
    /// Its value at every few frames, from the first.
    pub samples: Vec<f32>,
    /// The first frame that is NaN or infinite. The other figures are then empty.
    pub non_finite: Option<u64>,
}

/// A change from one frame to the next.
#[derive(Default)]
pub struct Step {
    pub size: f64,
    /// The later of the two.
    pub frame: u64,
    /// A real movement gathers speed and loses it again. This did not.
    pub is_abrupt: bool,
    /// The joint was back at once.
    pub is_spike: bool,
}

impl Track {
    pub fn of(values: &[f32], frames_per_sample: usize) -> Self {
        if let Some(frame) = values.iter().position(|value| !value.is_finite()) {
            return Self { non_finite: Some(frame as u64), ..Self::default() };
        }
        let Some(&first) = values.first() else { return Self::default() };
        let mut lowest = first;
        let mut highest = first;
        let mut before = first;
        let mut largest = 0.0;
        let mut largest_at = 0;
        for (frame, &value) in values.iter().enumerate() {
            lowest = lowest.min(value);
            highest = highest.max(value);
            let step = (value - before).abs();
            if step > largest {
                largest = step;
                largest_at = frame;
            }
            before = value;
        }
        Self {
            span: f64::from(highest) - f64::from(lowest),
            largest_step: if largest_at == 0 { Step::default() } else { Step::at(values, largest_at) },
            samples: values.iter().step_by(frames_per_sample).copied().collect(),
            non_finite: None,
        }
    }
}

impl Step {
    fn at(values: &[f32], frame: usize) -> Self {
        let distance = |one: usize, other: usize| (f64::from(values[one]) - f64::from(values[other])).abs();
        let size = distance(frame - 1, frame);
        let step_before = if frame >= 2 { distance(frame - 2, frame - 1) } else { 0.0 };
        let step_after = if frame + 1 < values.len() { distance(frame, frame + 1) } else { 0.0 };
        let is_abrupt = size > 3.0 * step_before.min(step_after);

        let last = (frame + LONGEST_SPIKE).min(values.len() - 1);
        let comes_back = (frame + 1..=last).any(|later| distance(frame - 1, later) < size / 4.0);
        // The way back from a spike can be the larger of its two steps.
        let first = (frame - 1).saturating_sub(LONGEST_SPIKE);
        let left_from = (first..frame - 1).rfind(|earlier| distance(*earlier, frame) < size / 4.0);
        Self {
            size,
            frame: left_from.map_or(frame, |earlier| earlier + 1) as u64,
            is_abrupt,
            is_spike: comes_back || left_from.is_some(),
        }
    }
}
