//! Puts the golden calls of a comparison result back in order. msprobe pairs calls by their numbers, so after one extra
//! call, each later call of that op stands beside the wrong partner.

use foldhash::HashMap;

use super::compare;
use super::trace::Trace;

/// How many extra calls of one op in a row are looked past.
const REACH: usize = 16;

/// `seats` has, for each golden call, the target's call in whose rows it stood.
pub fn realign_calls(traces: &mut [Trace; 2], mut seats: Vec<usize>) {
    let mut by_op = HashMap::<_, [Vec<usize>; 2]>::default();
    for (side, trace) in traces.iter().enumerate() {
        for (index, call) in trace.calls.iter().enumerate() {
            by_op.entry(call.unnumbered()).or_default()[side].push(index);
        }
    }
    for [ours, theirs] in by_op.values().filter(|[ours, theirs]| ours.len() > theirs.len()) {
        let mut next = 0;
        for (taken, &golden) in theirs.iter().enumerate() {
            let latest = ours.len() - (theirs.len() - taken);
            let own = ours.partition_point(|&call| call < seats[golden]).clamp(next, latest);
            let mut candidates = [own].into_iter().chain((next..=latest).take(REACH));
            let place =
                candidates.find(|&place| compare::have_equal_inputs(traces, [ours[place], golden])).unwrap_or(own);
            seats[golden] = ours[place];
            next = place + 1;
        }
    }
    let mut seated: Vec<_> = seats.into_iter().zip(std::mem::take(&mut traces[1].calls)).collect();
    seated.sort_by_key(|(seat, _)| *seat);
    traces[1].calls = seated.into_iter().map(|(_, call)| call).collect();
}
