//! What is legal in a run, but probably not what its owner meant.

mod constant_joint;
mod cut_task;
mod disk;
mod layout;
mod progress;
mod settings;

pub use progress::{loss_history, of_metrics, summary_of_metrics};

use super::Finding;
use super::dependencies::Dependencies;
use super::facts::Subject;

const OF_THE_RUN: [fn(&Dependencies<'_>) -> Vec<Finding>; 3] = [settings::check, disk::check, cut_task::check];
const OF_ITS_NEWEST: [fn(&Subject<'_>) -> Vec<Finding>; 2] = [layout::check, constant_joint::check];

pub fn of_run(dependencies: &Dependencies<'_>) -> Vec<Finding> {
    OF_THE_RUN.iter().flat_map(|rule| rule(dependencies)).collect()
}

pub fn of_newest(subject: &Subject<'_>) -> Vec<Finding> {
    OF_ITS_NEWEST.iter().flat_map(|rule| rule(subject)).collect()
}
