//! The true steps behind `step:12K`.
//!
//! Line `i` of a launch is at step `(first + i) * every`. Each printed step, and each exact step that the log names
//! in passing, narrows down which `every` and `first` are possible.

use std::ops::RangeInclusive;

/// The longest `log_freq` that is tried where the log does not state it.
const LONGEST_INTERVAL: u64 = 10_000;
/// Far beyond any run, and far from overflowing.
const HIGHEST_STEP: u64 = 1 << 40;

/// The steps that are printed as `text`. From 1000 up they are rounded, ties to even.
pub fn printed_range(text: &str) -> Option<RangeInclusive<u64>> {
    let units = [('K', 1_000), ('M', 1_000_000), ('B', 1_000_000_000)];
    let (digits, unit) =
        units.into_iter().find_map(|(suffix, unit)| Some((text.strip_suffix(suffix)?, unit))).unwrap_or((text, 1));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let count = [whole, fraction].concat().parse::<u64>().ok()?;
    let precision = unit / 10u64.checked_pow(fraction.len() as u32)?;
    let middle = count.checked_mul(precision).filter(|middle| *middle < HIGHEST_STEP && precision > 0)?;
    let reach = (precision / 2).saturating_sub(count % 2);
    Some(middle.saturating_sub(reach).max(if unit > 1 { unit } else { 0 })..=middle + reach)
}

#[derive(Clone)]
struct Candidate {
    every: u64,
    first: RangeInclusive<u64>,
}

#[derive(Clone)]
pub struct Solver {
    candidates: Vec<Candidate>,
    pub lines: u64,
}

impl Solver {
    /// For lines that come after step `after`.
    pub fn new(every: Option<u64>, after: u64) -> Self {
        let intervals =
            every.filter(|every| (1..HIGHEST_STEP).contains(every)).map_or(1..=LONGEST_INTERVAL, |every| every..=every);
        Self {
            candidates: intervals.map(|every| Candidate { every, first: after / every + 1..=HIGHEST_STEP }).collect(),
            lines: 0,
        }
    }

    /// Keeps what puts line `line` at a multiple within `range`; false, and no change, if nothing does.
    fn narrow(&mut self, line: u64, range: impl Fn(u64) -> (u64, u64)) -> bool {
        let narrowed = |Candidate { every, first }: &Candidate| {
            let (low, high) = range(*every);
            let first = low.saturating_sub(line).max(*first.start())..=high.checked_sub(line)?.min(*first.end());
            (!first.is_empty()).then_some(Candidate { every: *every, first })
        };
        let left: Vec<_> = self.candidates.iter().filter_map(narrowed).collect();
        let fits = !left.is_empty();
        if fits {
            self.candidates = left;
        }
        fits
    }

    /// Takes the next line; false if it cannot follow the ones before.
    pub fn accept(&mut self, printed: &RangeInclusive<u64>) -> bool {
        let fits = self.narrow(self.lines, |every| (printed.start().div_ceil(every), printed.end() / every));
        self.lines += u64::from(fits);
        fits
    }

    /// The log says that `step` has been reached, so the last line is the last multiple up to it.
    pub fn anchor(&mut self, step: u64) {
        self.lines.checked_sub(1).map(|last| self.narrow(last, |every| (step / every, step / every)));
    }

    /// The interval, once only one is possible.
    pub fn every(&self) -> Option<u64> {
        if let [only] = self.candidates.as_slice() { Some(only.every) } else { None }
    }

    /// The steps of all lines by their index, and whether they are certain. A guess follows the last of `saves` that fits.
    pub fn solution(&self, saves: &[u64]) -> (impl Fn(u64) -> u64 + use<>, bool) {
        let is_fixed = |candidate: &Candidate| candidate.first.start() == candidate.first.end();
        // People choose round intervals, and 200 is the default.
        let roundness = |every: u64| {
            ([200, 100, 50, 1000, 500, 250, 10, 20, 25].iter().position(|usual| *usual == every).unwrap_or(99), every)
        };
        let best = self.candidates.iter().min_by_key(|candidate| roundness(candidate.every));
        let first_of = |Candidate { every, first }: &Candidate| {
            if first.start() < first.end()
                && let Some(resumed) = saves.iter().rev().map(|save| save / every + 1).find(|line| first.contains(line))
            {
                return resumed;
            }
            first.start().midpoint(*first.end())
        };
        let (every, first) = best.map_or((1, 1), |best| (best.every, first_of(best)));
        let agrees = |other: &Candidate| {
            is_fixed(other)
                && other.every * other.first.start() == every * first
                && (self.lines == 1 || other.every == every)
        };
        (move |line: u64| (first + line).saturating_mul(every), self.candidates.iter().all(agrees))
    }
}
