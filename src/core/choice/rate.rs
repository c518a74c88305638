//! A share of successes, and how far it can be trusted.

use serde::{Deserialize, Serialize};

/// The normal distribution's quantile for a two-sided interval of 95%.
const Z: f64 = 1.959_963_984_540_054;

/// The share and the ends of its 95% Wilson score interval, each from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rate {
    pub share: f64,
    /// Zero where the number of tries is not known. The interval then excludes nothing.
    pub tries: u64,
    pub low: f64,
    pub high: f64,
}

impl Rate {
    pub fn new(share: f64, tries: u64) -> Self {
        if tries == 0 {
            return Self { share, tries, low: 0.0, high: 1.0 };
        }
        let count = tries as f64;
        let weight = Z * Z / count;
        let centre = (share + weight / 2.0) / (1.0 + weight);
        let reach = Z * ((share * (1.0 - share) + weight / 4.0) / count).sqrt() / (1.0 + weight);
        Self { share, tries, low: (centre - reach).max(0.0), high: (centre + reach).min(1.0) }
    }

    pub fn counted(successes: u64, tries: u64) -> Option<Self> {
        (tries > 0).then(|| Self::new(successes as f64 / tries as f64, tries))
    }

    pub fn successes(&self) -> u64 {
        (self.share * self.tries as f64).round() as u64
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.low <= other.high && other.low <= self.high
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The examples in Newcombe, "Two-sided confidence intervals for the single proportion" (1998).
    #[test]
    fn intervals_are_the_published_ones() {
        for (successes, tries, low, high) in
            [(81, 263, 0.2553, 0.3662), (15, 148, 0.0624, 0.1605), (0, 20, 0.0, 0.1611), (1, 29, 0.0061, 0.1718)]
        {
            let rate = Rate::counted(successes, tries).unwrap();
            assert!((rate.low - low).abs() < 5e-5 && (rate.high - high).abs() < 5e-5, "{rate:?}");
            assert_eq!(rate.successes(), successes);
        }
    }
}
