//! Two aligned calls, argument by argument.

use super::rules::{self, Rule};
use super::trace::{Argument, Call, Trace, Value};

/// How the two calls of a row compare.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Outcome {
    Equal,
    /// The input of an in-place call shows another checksum, because msprobe took it too late.
    Race,
    InputsDiffer,
    OutputsDiffer,
    OnlyInTarget,
    OnlyInGolden,
}

/// One argument of a call, on both sides.
pub struct Compared<'a> {
    pub key: &'a str,
    /// The target's and the golden one.
    pub values: [Option<&'a Value>; 2],
    pub rule: Option<&'static Rule>,
    /// Never true of an argument that a rule leaves out.
    pub differs: bool,
}

impl Compared<'_> {
    /// A module's parameters count as inputs.
    pub fn is_input(&self) -> bool {
        rules::starts("input", self.key) || self.key.starts_with("parameters.")
    }
}

impl Outcome {
    pub fn values_differ(self) -> bool {
        matches!(self, Self::InputsDiffer | Self::OutputsDiffer)
    }

    pub fn is_one_sided(self) -> bool {
        matches!(self, Self::OnlyInTarget | Self::OnlyInGolden)
    }
}

pub fn arguments<'a>(traces: &'a [Trace; 2], calls: [Option<u32>; 2]) -> impl Iterator<Item = Compared<'a>> {
    let [ours, theirs] =
        [0, 1].map(|side| calls[side].map_or(&[][..], |index| &traces[side].calls[index as usize].arguments));
    let compared = move |key: &'a str, pair: [Option<&'a Argument>; 2]| {
        let values = pair.map(|argument| argument.map(|argument| &argument.value));
        let rule = pair.iter().flatten().find_map(|argument| argument.rule);
        let is_known = calls.iter().all(Option::is_some) && (values[1].is_some() || !traces[1].may_lack_arguments);
        let [one, other] = values.map(|value| value.unwrap_or(&Value::Null));
        Compared { key, values, rule, differs: is_known && rule.is_none() && !one.equals(other) }
    };
    // Nearly always both have the same keys in the same order, and need no index.
    let is_parallel = ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(one, other)| one.key == other.key);
    let by_key = |all: &'a [Argument]| {
        if is_parallel {
            return foldhash::HashMap::default();
        }
        all.iter().map(|argument| (&*argument.key, argument)).collect::<foldhash::HashMap<_, _>>()
    };
    let our_keys = by_key(ours);
    let their_keys = by_key(theirs);
    let paired = ours.iter().enumerate().map(move |(at, own)| {
        compared(&own.key, [Some(own), if is_parallel { theirs.get(at) } else { their_keys.get(&*own.key).copied() }])
    });
    paired.chain(
        theirs
            .iter()
            .filter(move |other| !is_parallel && !our_keys.contains_key(&*other.key))
            .map(move |other| compared(&other.key, [None, Some(other)])),
    )
}

/// Equal inputs show the same call even where its output is the fault.
pub fn have_equal_inputs(traces: &[Trace; 2], calls: [usize; 2]) -> bool {
    !arguments(traces, calls.map(|index| Some(index as u32))).any(|argument| argument.differs && argument.is_input())
}

pub fn outcome(traces: &[Trace; 2], calls: [Option<u32>; 2]) -> Outcome {
    let Some(index) = calls[0] else { return Outcome::OnlyInGolden };
    if calls[1].is_none() {
        return Outcome::OnlyInTarget;
    }
    let mut inputs_differ = false;
    let mut outputs_differ = false;
    for argument in arguments(traces, calls).filter(|argument| argument.differs) {
        if argument.is_input() {
            inputs_differ = true;
        } else {
            outputs_differ = true;
        }
    }
    match (inputs_differ, outputs_differ) {
        (false, false) => Outcome::Equal,
        (false, true) => Outcome::OutputsDiffer,
        (true, false) if is_race(&traces[0].calls[index as usize], &arguments(traces, calls).collect::<Vec<_>>()) => {
            Outcome::Race
        }
        (true, _) => Outcome::InputsDiffer,
    }
}

fn is_race(call: &Call, arguments: &[Compared<'_>]) -> bool {
    let op = call.unnumbered().0.rsplit('.').next().unwrap_or_default();
    let is_named_in_place =
        if op.starts_with("__") { op.starts_with("__i") || op == "__setitem__" } else { op.ends_with('_') };
    let results =
        || arguments.iter().filter(|argument| !argument.is_input()).filter_map(|argument| argument.values[0]?.tensor());
    arguments.iter().filter(|argument| argument.differs).all(|argument| {
        let [Some(ours), Some(theirs)] = argument.values.map(|value| value.and_then(Value::tensor)) else {
            return false;
        };
        let shows_result = results()
            .any(|result| result.checksum.is_some() && [&ours.checksum, &theirs.checksum].contains(&&result.checksum));
        let has_statistics = ours.statistics().iter().any(Option::is_some);
        ours.form == theirs.form
            && ours.has_statistics_of(theirs)
            && (shows_result || (is_named_in_place && has_statistics))
    })
}
