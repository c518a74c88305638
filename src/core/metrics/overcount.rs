//! LeRobot 0.4.0 to 0.4.3 multiply each step's samples by the number of processes twice.
//! Their samples, episodes and epochs are put right from the batch size that the launch printed.

use super::printed::Pattern;
use super::{Point, Recorded, Series};

const SAMPLES: &str = "train/samples";
const EPISODES: &str = "train/episodes";
const EPOCHS: &str = "train/epochs";
/// The console prints epochs with two decimals.
const EPOCH_ROUNDING: f64 = 0.006;

static BATCH: Pattern = Pattern::new(r"Effective batch size: ([0-9]+) x ([0-9]+) = ");
static FRAME_COUNT: Pattern = Pattern::new(r"dataset\.num_frames=([0-9]+)");
static EPISODE_COUNT: Pattern = Pattern::new(r"dataset\.num_episodes=([0-9]+)");

/// The batch of a launch on several processes.
#[derive(Clone, Copy, PartialEq)]
pub struct Batch {
    /// Of all processes together.
    samples: f64,
    processes: f64,
}

impl Batch {
    pub fn stated_in(text: &str) -> Option<Self> {
        let stated = BATCH.captures(text)?;
        let size: f64 = stated[1].parse().ok()?;
        let processes: f64 = stated[2].parse().ok()?;
        (size > 0.0 && processes > 1.0).then_some(Self { samples: size * processes, processes })
    }
}

/// What one launch's console has said about its counters.
#[derive(Clone, Default)]
pub struct Counters {
    pub batch: Option<Batch>,
    frames: Option<f64>,
    episodes: Option<f64>,
    is_overcounted: bool,
}

impl Counters {
    /// Gives whether the line was one of those that tell.
    pub fn read(&mut self, line: &str) -> bool {
        let positive = |count: u64| (count > 0).then_some(count as f64);
        if let Some(frames) = FRAME_COUNT.count_in(line) {
            self.frames = positive(frames);
        } else if let Some(episodes) = EPISODE_COUNT.count_in(line) {
            self.episodes = positive(episodes);
        } else if let Some(batch) = Batch::stated_in(line) {
            self.batch = Some(batch);
        } else {
            return false;
        }
        true
    }

    /// Corrects a line's `values`. Its true step is at most `doubt` beyond `step`.
    pub fn correct(&mut self, step: u64, doubt: u64, values: &mut [(String, f64)]) {
        let Some(batch) = self.batch else { return };
        let most = step.saturating_add(doubt) as f64 * batch.samples;
        self.is_overcounted |= values.iter().any(|(name, value)| match name.as_str() {
            // Rounding adds a third at most, as from 1500 to 2K.
            SAMPLES => *value > 1.4 * most,
            EPOCHS => self.frames.is_some_and(|frames| *value > most / frames + EPOCH_ROUNDING),
            _ => false,
        });
        if !self.is_overcounted {
            return;
        }
        let samples = step as f64 * batch.samples;
        let epochs = self.frames.map(|frames| samples / frames);
        for (name, value) in values {
            let exact = match name.as_str() {
                SAMPLES => Some(samples),
                EPOCHS => epochs,
                EPISODES => epochs.zip(self.episodes).map(|(epochs, episodes)| epochs * episodes),
                _ => continue,
            };
            *value = exact.unwrap_or(*value / batch.processes);
        }
    }
}

/// Corrects one launch's exact counters, if they rise as one of `batches` would when counted twice.
pub fn correct_tracked(recorded: &mut Recorded, batches: &[Batch]) {
    let Some(counted) = recorded.series.get(SAMPLES.as_bytes()).cloned() else { return };
    let mut latest = counted.iter().rev();
    let Some(last) = latest.next() else { return };
    let (step_before, samples_before) = latest.next().map_or((0, 0.0), |point| (point.step, point.value));
    let per_step = (last.value - samples_before) / last.step.saturating_sub(step_before) as f64;
    if batches.iter().any(|batch| batch.samples == per_step) {
        return;
    }
    let Some(batch) = batches.iter().find(|batch| batch.samples * batch.processes == per_step) else { return };
    for name in [SAMPLES, EPISODES, EPOCHS] {
        let Some(series) = recorded.series.get_mut(name.as_bytes()) else { continue };
        let Some(own_last) = series.last().filter(|own| own.step == last.step) else { continue };
        let per_sample = own_last.value / last.value;
        let mut corrected = Series::default();
        for point in series.iter() {
            corrected.push(Point { value: point.step as f64 * batch.samples * per_sample, ..point });
        }
        corrected.resumes = std::mem::take(&mut series.resumes);
        *series = corrected;
    }
}
