//! Applying the rules to a call as it is read.

use super::rules::{Condition, RULES, starts};
use super::trace::{Argument, Call};

/// The call, with each argument that differs by nature naming its rule.
pub(super) fn marked(mut call: Call, rank: u64) -> Call {
    let (op, "forward") = call.unnumbered() else { return call };
    let rules: Vec<_> = RULES.iter().filter(|rule| rule.op == op).collect();
    for rule in rules {
        let is_source = call.names_rank("src", rank) == Some(true);
        let holds = |argument: &Argument| match rule.condition {
            Condition::Always => true,
            Condition::OffSource => !is_source,
            // A comparison result does not say which items are which.
            Condition::Received => argument.transfer.is_none_or(|transfer| !transfer.is_sent),
        };
        let covered = call
            .arguments
            .iter_mut()
            .filter(|argument| rule.keys.iter().any(|key| starts(key, &argument.key)) && holds(argument));
        for argument in covered {
            argument.rule = Some(rule);
        }
    }
    call
}
