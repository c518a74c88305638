//! Pairs the calls of two traces, so that one extra call does not shift the rest.
//! Names decide which calls can be paired; values decide among calls of one name.

use imara_diff::{Algorithm, Diff, Interner, Token};

use super::compare;
use super::trace::Trace;

/// Names are compared this many at a time, which keeps the time linear when the sides hardly match.
const WINDOW: usize = 1 << 15;
/// So many pairs in a row are no accident.
const STRETCH: usize = 16;
/// How many calls may be looked at in vain for each call, on average, in search of a better partner.
const PATIENCE: usize = 8;

/// The index of a call of the target, and of its golden partner.
type Pair = [usize; 2];

/// Each row has the index of the target's call and of the golden one. A call without a partner is alone in its row.
pub fn align(traces: &[Trace; 2]) -> Vec<[Option<u32>; 2]> {
    let mut interner = Interner::new(256);
    let names = traces
        .each_ref()
        .map(|trace| trace.calls.iter().map(|call| interner.intern(call.unnumbered())).collect::<Vec<_>>());
    let mut pairs = by_name(&names, interner.num_tokens(), !traces.iter().any(|trace| trace.is_cut));
    for side in [0, 1, 0] {
        if names[side].len() > pairs.len() {
            slide(&mut pairs, side, &names[side], |pair| compare::have_equal_inputs(traces, pair));
        }
    }
    let mut rows = Vec::with_capacity(pairs.len());
    let mut next = [0, 0];
    for pair in pairs.into_iter().map(Some).chain([None]) {
        let [target, golden] = pair.unwrap_or([names[0].len(), names[1].len()]);
        rows.extend((next[0]..target).map(|index| [Some(index as u32), None]));
        rows.extend((next[1]..golden).map(|index| [None, Some(index as u32)]));
        if pair.is_some() {
            rows.push([Some(target as u32), Some(golden as u32)]);
        }
        next = [target + 1, golden + 1];
    }
    rows
}

/// A long common subsequence.
fn by_name([ours, theirs]: &[Vec<Token>; 2], distinct: u32, ends_match: bool) -> Vec<Pair> {
    let start = ours.iter().zip(theirs).take_while(|(one, other)| one == other).count();
    let tail = ours[start..]
        .iter()
        .rev()
        .zip(theirs[start..].iter().rev())
        .take_while(|(one, other)| ends_match && one == other)
        .count();
    let mut pairs = (0..start).map(|index| [index; 2]).collect::<Vec<_>>();
    let mut at = [start; 2];
    let end = [ours.len() - tail, theirs.len() - tail];
    let mut diff = Diff::default();
    while at[0] < end[0] && at[1] < end[1] {
        let sizes = [0, 1].map(|side| WINDOW.min(end[side] - at[side]));
        diff.compute_with(Algorithm::Myers, &ours[at[0]..][..sizes[0]], &theirs[at[1]..][..sizes[1]], distinct);
        let kept: Vec<_> = (0..sizes[0])
            .filter(|&index| !diff.is_removed(index as u32))
            .zip((0..sizes[1]).filter(|&index| !diff.is_added(index as u32)))
            .collect();
        let is_stretch = |some: &[(usize, usize)]| some[STRETCH] == (some[0].0 + STRETCH, some[0].1 + STRETCH);
        let is_chance = kept.len() >= WINDOW / 64 && !kept.windows(STRETCH + 1).any(is_stretch);
        // Near a window's far edge the pairs are guesses, so the next window starts half-way, unless all are.
        let is_last = !sizes.contains(&WINDOW);
        let trusted = if is_last || is_chance { WINDOW } else { WINDOW / 2 };
        let before = pairs.len();
        pairs.extend(
            kept.into_iter()
                .take_while(|&(one, other)| one.max(other) < trusted)
                .map(|(one, other)| [at[0] + one, at[1] + other]),
        );
        let longer = if end[1] - at[1] > end[0] - at[0] { 1 } else { 0 };
        if let Some(last) = pairs[before..].last() {
            at = last.map(|index| index + 1);
        }
        if is_last {
            break;
        } else if pairs.len() - before < WINDOW / 64 {
            at[longer] += WINDOW / 4;
        }
    }
    pairs.extend((0..tail).map(|offset| end.map(|index| index + offset)));
    pairs
}

/// Moves each pair's call on `side` to the first of the same name that is the same call, where the order allows.
fn slide(pairs: &mut [Pair], side: usize, names: &[Token], is_same_call: impl Fn(Pair) -> bool) {
    let mut latest = vec![0; pairs.len()];
    let mut bound = names.len();
    for (index, pair) in pairs.iter().enumerate().rev() {
        bound = (pair[side]..bound).rfind(|&call| names[call] == names[pair[side]]).unwrap_or(pair[side]);
        latest[index] = bound;
    }
    let mut earliest = 0;
    let mut patience = names.len() * PATIENCE;
    for (pair, latest) in pairs.iter_mut().zip(latest) {
        let name = names[pair[side]];
        let reach = latest.min(earliest + patience + PATIENCE);
        let namesakes = |until: usize| (earliest..=until).filter(|&call| names[call] == name);
        let with = |call| if side == 0 { [call, pair[1]] } else { [pair[0], call] };
        let better = namesakes(reach).find(|&call| earliest == latest || is_same_call(with(call)));
        if better.is_none() {
            patience = patience.saturating_sub(reach - earliest);
        }
        pair[side] = match better {
            Some(call) => call,
            None if pair[side] >= earliest => pair[side],
            None => namesakes(latest).next().unwrap_or(latest),
        };
        earliest = pair[side] + 1;
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::trace::{Argument, Call, Value};
    use super::*;
    use crate::core::testing::seeded;

    /// Each call is an op and the value of its input.
    fn trace(calls: impl IntoIterator<Item = (u8, usize)>) -> Trace {
        let argument = |value: usize| Argument {
            key: "input.0".into(),
            value: Value::Plain(value.to_string().into()),
            transfer: None,
            rule: None,
        };
        let call = |(op, value)| Call {
            name: format!("Torch.op{op}.{value}.forward").into(),
            arguments: [argument(value)].into(),
        };
        Trace { calls: calls.into_iter().map(call).collect(), ..Trace::default() }
    }

    fn assert_keeps_order(traces: &[Trace; 2]) -> Vec<[Option<u32>; 2]> {
        let rows = align(traces);
        for side in 0..2 {
            assert!(rows.iter().filter_map(|row| row[side]).eq(0..traces[side].calls.len() as u32));
        }
        let name = |side: usize, index: u32| traces[side].calls[index as usize].unnumbered();
        assert!(
            rows.iter().filter_map(|[one, other]| one.zip(*other)).all(|(one, other)| name(0, one) == name(1, other))
        );
        rows
    }

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn extra_calls_are_the_ones_left_alone(calls in prop::collection::vec((0..3u8, prop::bool::weighted(0.15)), 0..60), side in 0..2usize) {
            let all = || calls.iter().enumerate();
            let mut traces = [trace(all().map(|(at, (op, _))| (*op, at))), trace(all().filter(|(_, (_, extra))| !extra).map(|(at, (op, _))| (*op, at)))];
            traces.swap(0, side);
            let alone = assert_keeps_order(&traces).into_iter().filter(|row| row[1 - side].is_none()).map(|row| row[side].unwrap() as usize);
            prop_assert!(alone.eq(all().filter(|(_, (_, extra))| *extra).map(|(at, _)| at)));
        }

        #[test]
        fn any_two_traces_keep_their_order(sides in prop::array::uniform2(prop::collection::vec((0..4u8, 0..3usize), 0..40))) {
            assert_keeps_order(&sides.map(trace));
        }
    }

    #[test]
    fn windows_join_up() {
        let calls = || (0..WINDOW * 2).map(|at| ((at % 11) as u8, at));
        let traces = [trace(calls()), trace(calls().filter(|(_, at)| at % 5000 != 7))];
        assert_eq!(assert_keeps_order(&traces).len(), WINDOW * 2);
    }
}
