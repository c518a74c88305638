//! Settings that defeat their purpose.

use crate::core::check::dependencies::Dependencies;
use crate::core::check::{Finding, Issue};
use crate::core::json::Json;
use crate::core::run::Schedule;

pub fn check(dependencies: &Dependencies<'_>) -> Vec<Finding> {
    let Some(config) = dependencies.request.run.config(dependencies.request.only) else { return Vec::new() };
    let issues = [rate_at_floor(config.json()), split_never_evaluated(config.json())];
    issues.into_iter().flatten().map(|issue| issue.warning(&config.path)).collect()
}

fn rate_at_floor(config: &Json) -> Option<Issue> {
    let schedule = Schedule::of(config)?;
    let step = config.at("scheduler.num_decay_steps").count()?;
    let rate = schedule.at(schedule.steps);
    let steps = schedule.steps;
    (step < steps / 2 && schedule.at(step) == rate && rate < config.at("optimizer.lr").real()? * 0.99)
        .then_some(Issue::RateAtFloor { rate, step, steps })
}

fn split_never_evaluated(config: &Json) -> Option<Issue> {
    let split = config.at("dataset.eval_split").real()?;
    let every = config["eval_steps"].count()?;
    (split > 0.0 && (every == 0 || Some(every) > config["steps"].count()))
        .then_some(Issue::SplitNeverEvaluated { split })
}
