//! Going on with a lower learning rate. A resume cannot, because it restores the rate from the optimizer's state.
//! So this is a new run with the checkpoint's config and weights.

use std::path::{Path, PathBuf};

use super::{Invocation, TRAIN, point_to_dataset};
use crate::core::check::facts::Subject;
use crate::core::files::{self, Look};
use crate::core::run::TRAIN_CONFIG;

/// The rates from which a policy makes its optimizer and its schedule. Every policy that has any has the first.
const RATES_OF_POLICY: [&str; 8] = [
    "policy.optimizer_lr",
    "policy.optimizer_lr_backbone",
    "policy.optimizer_action_expert_lr",
    "policy.optimizer_connector_lr",
    "policy.optimizer_vision_lr",
    "policy.optimizer_vit_lr",
    "policy.optimizer_vqvae_lr",
    "policy.scheduler_decay_lr",
];
/// Without the policy's preset, these count instead.
const RATES_OF_RUN: [&str; 3] = ["optimizer.lr", "scheduler.peak_lr", "scheduler.decay_lr"];
/// With these, the new run would log into the old one's curves.
const NAMES_IN_TRACKERS: [&str; 3] = ["trackio.run_name", "trackio.resume", "wandb.run_id"];

/// A new run at a tenth of the learning rate.
#[derive(serde::Serialize, serde::Deserialize)]
pub struct Restart {
    pub command: Invocation,
    /// Beside the new run's folder, which must not exist before it starts.
    pub log: PathBuf,
    /// The run that this command has made before, if there is one.
    pub earlier: Option<String>,
}

/// Nothing for 0.3, which has no `pretrained_path`, for an adapter, and for a policy with rates of other names.
pub fn with_lower_rate(subject: &Subject<'_>) -> Option<Restart> {
    let config = subject.train;
    if config["policy"].get("pretrained_path").is_none() || subject.model()?.is_adapter() {
        return None;
    }
    let uses_preset = config["use_policy_training_preset"].flag() != Some(false);
    let rates: &[&str] = if uses_preset { &RATES_OF_POLICY } else { &RATES_OF_RUN };
    config.at(rates[0]).real()?;

    let first_name = format!("{}_lower_lr", files::name(&subject.run.path));
    let name = free_name(&subject.run.path, &first_name)?;
    let mut command = Invocation::new(subject, "restart", TRAIN);
    command.set_path("config_path", &subject.in_model(TRAIN_CONFIG));
    command.set("resume", "false");
    command.set_path("policy.pretrained_path", &subject.checkpoint.model_folder);
    command.set_path("output_dir", &subject.run.path.with_file_name(&name));
    point_to_dataset(subject, &mut command);
    for key in rates {
        if let Some(rate) = config.at(key).real() {
            command.set(key, tenth(rate));
        }
    }
    if let Some((steps, done)) = config["steps"].count().zip(subject.checkpoint.step)
        && done < steps
    {
        command.set("steps", (steps - done).to_string());
    }
    for key in NAMES_IN_TRACKERS {
        if !config.at(key).is_null() {
            command.set(key, "null");
        }
    }
    let earlier = (name != first_name).then_some(first_name);
    Some(Restart { command, log: subject.run.path.with_file_name(name + ".log"), earlier })
}

/// LeRobot refuses a folder that exists.
fn free_name(run: &Path, first: &str) -> Option<String> {
    let numbered = (2..100).map(|number| format!("{first}_{number}"));
    [first.to_owned()].into_iter().chain(numbered).find(|name| !run.with_file_name(name).is_there())
}

/// Without the stray digits that dividing leaves.
fn tenth(rate: f64) -> String {
    let rounded: f64 = format!("{:.3e}", rate / 10.0).parse().unwrap_or_default();
    format!("{rounded:e}")
}
