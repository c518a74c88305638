//! Which episodes to replay.

use std::collections::BTreeSet;

use crate::core::episodes::{Split, ranges};
use crate::core::error::Cause;

/// How many are taken where none were held out.
const A_FEW: usize = 3;

/// Those that were held out, or else a few that were trained on, from the first to the last.
pub fn by_default(split: &Split, all: &BTreeSet<u64>) -> BTreeSet<u64> {
    if !split.held_out.is_empty() {
        return split.held_out.clone();
    }
    let pool = Vec::from_iter(if split.trained_on.is_empty() { all } else { &split.trained_on });
    if pool.is_empty() {
        return BTreeSet::new();
    }
    (0..A_FEW).map(|place| *pool[place * (pool.len() - 1) / (A_FEW - 1)]).collect()
}

/// From a list such as `0, 3, 10-12`, also in the brackets of LeRobot's own option.
pub fn from_typed(typed: &str, all: &BTreeSet<u64>) -> Result<BTreeSet<u64>, Cause> {
    let is_separator = |letter: char| letter.is_whitespace() || ",;[]，；、".contains(letter);
    let refusal = |part: &str| Cause::ReplayEpisodes { typed: part.to_owned(), episodes: ranges(all.iter().copied()) };
    let mut chosen = BTreeSet::new();
    for part in typed.split(is_separator).filter(|part| !part.is_empty()) {
        let (first, last) = part.split_once(['-', '–']).unwrap_or((part, part));
        match (first.parse::<u64>(), last.parse::<u64>()) {
            (Ok(first), Ok(last)) if first <= last && all.contains(&first) && all.contains(&last) => {
                chosen.extend(all.range(first..=last));
            }
            _ => return Err(refusal(part)),
        }
    }
    if chosen.is_empty() { Err(refusal(typed)) } else { Ok(chosen) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_is_read_as_people_type_it() {
        let all = BTreeSet::from_iter(0..12);
        for typed in ["0,3,4,5", " 5, 0，3-4 ", "[0, 3, 4, 5, 5]", "0、3–5"] {
            assert_eq!(from_typed(typed, &all), Ok(BTreeSet::from([0, 3, 4, 5])), "{typed}");
        }
        for typed in ["12", "5-3", "-1", "0-99999999999", "one", "[]"] {
            assert!(from_typed(typed, &all).is_err(), "{typed}");
        }
    }

    #[test]
    fn held_out_episodes_come_first_and_else_a_few_are_spread_over_the_training() {
        let all = BTreeSet::from_iter(0..12);
        let mut split = Split { trained_on: BTreeSet::from_iter(2..9), ..Split::default() };
        assert_eq!(by_default(&split, &all), BTreeSet::from([2, 5, 8]));
        split.held_out = BTreeSet::from([11]);
        assert_eq!(by_default(&split, &all), BTreeSet::from([11]));
    }
}
