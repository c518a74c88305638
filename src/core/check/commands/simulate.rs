//! `lerobot-eval`, in the simulation that the run was trained with.

use super::{Invocation, rename_map, yaml_text};
use crate::core::check::facts::Subject;
use crate::core::json::Json;

/// These are real robots, or need a person at the controls.
const NO_SIMULATIONS: [&str; 2] = ["gym_manipulator", "hil"];
/// The first two follow from the other values. Whether to run code from the Hub is not for a file to decide.
const NEVER_PASSED: [&str; 3] = ["features", "features_map", "trust_remote_code"];
/// Defaults that no release has changed, by simulation; `*` is any. A value that is not here is always passed.
const DEFAULTS: [(&str, &str, &str); 11] = [
    ("*", "max_parallel_tasks", "1"),
    ("*", "disable_env_checker", "true"),
    ("*", "render_mode", "rgb_array"),
    ("pusht", "fps", "10"),
    ("pusht", "episode_length", "300"),
    ("pusht", "obs_type", "pixels_agent_pos"),
    ("pusht", "visualization_width", "384"),
    ("pusht", "visualization_height", "384"),
    ("aloha", "fps", "50"),
    ("aloha", "episode_length", "400"),
    ("aloha", "obs_type", "pixels_agent_pos"),
];

pub fn command(subject: &Subject<'_>) -> Option<Invocation> {
    let settings = &subject.train["env"];
    let kind = settings["type"].text().filter(|kind| !NO_SIMULATIONS.contains(kind))?;
    let mut command = Invocation::new(subject, "simulate", "lerobot-eval");
    command.set_path("policy.path", &subject.checkpoint.model_folder);
    for (key, value) in settings.entries() {
        // An option's name is not quoted for the shell.
        let is_name = key.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        let spelled = value.text().map_or_else(|| value.to_string(), yaml_text);
        let is_default = ["*", kind].iter().any(|owner| DEFAULTS.contains(&(owner, key, &spelled)));
        if is_name && !is_default && !value.is_null() && !NEVER_PASSED.contains(&key.as_str()) {
            command.set(&format!("env.{key}"), spelled);
        }
    }
    let renames = rename_map(subject);
    if !renames.is_empty() {
        command.set("rename_map", Json::Object(renames).to_string());
    }
    Some(command)
}
