//! How many things have each length. It gives exact percentiles in memory that does not grow with their number.

use std::collections::BTreeMap;

const DENSE: u64 = 1 << 12;

#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Lengths {
    short: Vec<u64>,
    long: BTreeMap<u64, u64>,
    pub count: u64,
    pub total: u64,
}

impl Lengths {
    #[inline]
    pub fn add(&mut self, length: u64, times: u64) {
        if length < DENSE {
            self.short.resize(self.short.len().max(length as usize + 1), 0);
            self.short[length as usize] += times;
        } else {
            *self.long.entry(length).or_default() += times;
        }
        self.count += times;
        self.total = self.total.saturating_add(length.saturating_mul(times));
    }

    pub fn absorb(&mut self, other: &Self) {
        for (length, times) in other.iter() {
            self.add(length, times);
        }
    }

    /// Each length that occurs and how often, rising.
    pub fn iter(&self) -> impl Iterator<Item = (u64, u64)> {
        (0..)
            .zip(self.short.iter().copied())
            .filter(|(_, times)| *times > 0)
            .chain(self.long.iter().map(|(&length, &times)| (length, times)))
    }

    pub fn mean(&self) -> f64 {
        self.total as f64 / self.count.max(1) as f64
    }

    /// The length at `share` of the way from the shortest to the longest, between two where it falls between them.
    pub fn percentile(&self, share: f64) -> f64 {
        let at = |rank: f64| {
            let mut seen = 0;
            let reaches = |(_, times): &(u64, u64)| {
                seen += times;
                seen > rank as u64
            };
            self.iter().find(reaches).map_or(0.0, |(length, _)| length as f64)
        };
        let rank = share * self.count.saturating_sub(1) as f64;
        at(rank.floor()) + (at(rank.ceil()) - at(rank.floor())) * rank.fract()
    }

    /// The least length that `percent` of the things do not exceed: the ⌈percent · count / 100⌉-th smallest.
    pub fn nearest_rank(&self, percent: u64) -> Option<u64> {
        let rank = (u128::from(self.count) * u128::from(percent)).div_ceil(100);
        let mut seen = 0;
        for (length, times) in self.iter() {
            seen += u128::from(times);
            if seen >= rank {
                return Some(length);
            }
        }
        None
    }

    /// Rounded down.
    pub fn median(&self) -> u64 {
        self.percentile(0.5) as u64
    }

    pub fn count_above(&self, length: u64) -> u64 {
        self.iter().filter(|(own, _)| *own > length).map(|(_, times)| times).sum()
    }

    pub fn longest(&self) -> u64 {
        self.percentile(1.0) as u64
    }
}

impl FromIterator<u64> for Lengths {
    fn from_iter<I: IntoIterator<Item = u64>>(all: I) -> Self {
        let mut lengths = Self::default();
        for length in all {
            lengths.add(length, 1);
        }
        lengths
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn the_median_is_that_of_the_sorted_list() {
        proptest!(crate::core::testing::seeded(200), |(mut all in prop::collection::vec(0..9000u64, 1..40))| {
            let lengths: Lengths = all.iter().copied().collect();
            all.sort_unstable();
            prop_assert_eq!(lengths.percentile(0.5), (all[all.len() / 2] + all[(all.len() - 1) / 2]) as f64 / 2.0);
            prop_assert_eq!(lengths.nearest_rank(90), Some(all[(all.len() * 9).div_ceil(10) - 1]));
            prop_assert_eq!(Some(&lengths.longest()), all.last());
        });
    }
}
