//! Which number is the step of a wandb metric. `_step` counts the calls of a trainer that logs without a step; such a
//! trainer logs its step as a metric, and declares that as the axis of the others.

use super::wire;

/// Fields of wandb's `MetricRecord`.
const NAME: u64 = 1;
const GLOB_NAME: u64 = 2;
const STEP_METRIC: u64 = 4;
/// What the Trainer and Lightning call their step. Older releases do not declare it.
const USUAL_AXES: [&[u8]; 3] = [b"train/global_step", b"trainer/global_step", b"global_step"];

#[derive(Clone)]
struct Declared {
    /// A name, or how the names begin.
    pattern: Vec<u8>,
    is_glob: bool,
    axis: Vec<u8>,
    /// A row without the axis is at its last value.
    step: Option<u64>,
    /// An axis such as the epoch cannot serve as a step.
    has_fractions: bool,
}

#[derive(Clone, Default)]
pub struct Axes {
    /// The most specific first.
    declared: Vec<Declared>,
    usual_step: Option<u64>,
}

impl Axes {
    pub fn declare(&mut self, record: &[u8]) {
        let text = |field| wire::all(record, field).next().filter(|text| !text.is_empty());
        let Some(axis) = text(STEP_METRIC) else { return };
        let (pattern, is_glob) = match (text(NAME), text(GLOB_NAME)) {
            (Some(name), _) => (name, false),
            (None, Some(glob)) => (glob.strip_suffix(b"*").unwrap_or(glob), true),
            (None, None) => return,
        };
        let known = self.declared.iter().find(|known| known.axis == axis);
        let (step, has_fractions) = known.map_or((None, false), |known| (known.step, known.has_fractions));
        self.declared.retain(|known| known.pattern != pattern || known.is_glob != is_glob);
        self.declared.push(Declared { pattern: pattern.to_vec(), is_glob, axis: axis.to_vec(), step, has_fractions });
        self.declared.sort_by_key(|declared| (declared.is_glob, std::cmp::Reverse(declared.pattern.len())));
    }

    /// Takes each item of a row, before any is placed.
    #[inline]
    pub fn observe(&mut self, name: &[u8], value: f64) {
        if USUAL_AXES.contains(&name) {
            self.usual_step = Some(value as u64);
        }
        for declared in self.declared.iter_mut().filter(|declared| declared.axis == name) {
            declared.has_fractions |= value < 0.0 || value.fract() != 0.0;
            declared.step = if declared.has_fractions { None } else { Some(value as u64) };
        }
    }

    /// Nothing where `_step` is the step.
    #[inline]
    pub fn step_of(&self, name: &[u8]) -> Option<u64> {
        let applies = |declared: &&Declared| {
            if declared.is_glob { name.starts_with(&declared.pattern) } else { name == declared.pattern }
        };
        self.declared.iter().find(applies).and_then(|declared| declared.step).or(self.usual_step)
    }
}
