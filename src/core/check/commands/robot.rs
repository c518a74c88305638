//! The command that runs a policy on the robot: `lerobot-rollout`, or `lerobot-record` before 0.6.0.

use std::collections::BTreeMap;

use super::{Invocation, is_at_least, rename_map, yaml_text};
use crate::core::check::facts::{Subject, shape_of};
use crate::core::check::recording::Recording;
use crate::core::json::Json;
use crate::core::release::Release;

const IMAGES: &str = "observation.images.";

/// Each option that says where a robot is, with the word that stands for its value.
type Address = &'static [(&'static str, &'static str)];

const ONE_PORT: Address = &[("port", "PORT")];
const TWO_PORTS: Address = &[("left_arm_port", "LEFT_PORT"), ("right_arm_port", "RIGHT_PORT")];
const TWO_ARMS: Address = &[("left_arm_config.port", "LEFT_PORT"), ("right_arm_config.port", "RIGHT_PORT")];

struct Camera {
    /// As the robot has to call it.
    name: String,
    size: Option<(u64, u64)>,
}

/// The inputs of a policy's config that only a simulation gives.
pub fn environment_inputs(policy: &Json) -> Vec<String> {
    let mut inputs = Vec::new();
    for (input, feature) in policy["input_features"].entries() {
        if feature["type"].text() == Some("ENV") {
            inputs.push(input.clone());
        }
    }
    inputs
}

pub fn command(subject: &Subject<'_>, recording: Option<&Recording>) -> Invocation {
    let is_rollout = is_at_least(subject, Release::V0_6_0);
    let mut command = Invocation::new(subject, "robot", if is_rollout { "lerobot-rollout" } else { "lerobot-record" });
    let rate = recording.and_then(|recording| recording.fps).map(|fps| fps.to_string());
    let task = recording.and_then(|recording| recording.task.as_deref()).map(yaml_text);
    if is_rollout {
        command.set("strategy.type", "base");
    }
    command.set_path("policy.path", &subject.checkpoint.model_folder);

    command.unsupplied = environment_inputs(subject.trained_policy());

    let robot = recording.and_then(|recording| robot_type(subject, recording.robot_type.as_deref()?));
    let address = robot.map_or(ONE_PORT, |(_, address)| address);
    command.set_or_blank("robot.type", robot.map(|(kind, _)| kind.to_owned()), "ROBOT_TYPE");
    for (option, word) in address {
        command.set_or_blank(&format!("robot.{option}"), None, word);
    }
    command.set_or_blank("robot.id", None, "ROBOT_ID");

    let mut renames = rename_map(subject);
    let mut by_option = BTreeMap::<&str, Vec<String>>::new();
    for camera in cameras(subject, recording, &mut renames) {
        // Each arm puts its side before the names of its cameras.
        let (option, name) = match camera.name.split_once('_') {
            Some(("left", name)) if address == TWO_ARMS => ("robot.left_arm_config.cameras", name),
            Some(("right", name)) if address == TWO_ARMS => ("robot.right_arm_config.cameras", name),
            _ => ("robot.cameras", camera.name.as_str()),
        };
        let settings = camera_settings(&mut command, &camera, rate.clone());
        by_option.entry(option).or_default().push(format!("{}: {settings}", yaml_text(name)));
    }
    for (option, cameras) in by_option {
        command.set(option, format!("{{{}}}", cameras.join(", ")));
    }

    if is_rollout {
        command.set_or_blank("fps", rate, "DATASET_FPS");
        command.set_or_blank("task", task, "TASK");
    } else {
        command.set_or_blank("dataset.fps", rate, "DATASET_FPS");
        command.set_or_blank("dataset.single_task", task, "TASK");
        // The trial is recorded, under a name that must be new and start with `eval_`.
        let name = command.or_blank(None, "NEW_NAME");
        command.set("dataset.repo_id", format!("local/eval_{name}"));
        command.set("dataset.push_to_hub", "false");
    }
    if !renames.is_empty() && is_at_least(subject, Release::V0_4_0) {
        command.set(if is_rollout { "rename_map" } else { "dataset.rename_map" }, Json::Object(renames).to_string());
    }
    command
}

/// The `--robot.type` for a dataset's `robot_type`, which is the robot's own name and need not be a type.
fn robot_type<'a>(subject: &Subject<'_>, recorded: &'a str) -> Option<(&'a str, Address)> {
    Some(match recorded {
        // Both arms record under this name, and both types drive either.
        "so_follower" => ("so101_follower", ONE_PORT),
        "so100_follower"
        | "so101_follower"
        | "koch_follower"
        | "omx_follower"
        | "openarm_follower"
        | "rebot_b601_follower"
        | "yam_follower"
        | "hope_jr_arm"
        | "lekiwi" => (recorded, ONE_PORT),
        "lekiwi_client" => (recorded, &[("remote_ip", "ROBOT_IP")]),
        "bi_so100_follower" if !is_at_least(subject, Release::V0_4_3) => (recorded, TWO_PORTS),
        "bi_so100_follower" => ("bi_so_follower", TWO_ARMS),
        "bi_so_follower" | "bi_openarm_follower" | "bi_rebot_b601_follower" | "bi_yam_follower" => (recorded, TWO_ARMS),
        _ => return None,
    })
}

/// The cameras that the policy saw in training. One whose name no robot can give is added to `renames`.
fn cameras(subject: &Subject<'_>, recording: Option<&Recording>, renames: &mut Vec<(String, Json)>) -> Vec<Camera> {
    let mut cameras = Vec::new();
    let inputs = subject.trained_policy()["input_features"].entries().iter();
    for (input, feature) in inputs.filter(|(_, feature)| feature["type"].text() == Some("VISUAL")) {
        let renamed = renames.iter().position(|(_, to)| to.text() == Some(input));
        let column = renamed.map_or(input, |at| &renames[at].0).clone();
        let size = match (recording, &shape_of(feature)[..]) {
            _ if input.contains("empty_camera") => continue,
            (Some(recording), _) => match recording.cameras.get(&column) {
                Some(size) => *size,
                None => continue,
            },
            // A renamed input has the size that the base model had.
            (None, &[_, height, width]) if renamed.is_none() => Some((width, height)),
            (None, _) => None,
        };
        // A base model's numbered camera that nothing was mapped to was masked in training.
        if recording.is_none() && renamed.is_none() && is_spare(input, renames) {
            continue;
        }
        let name = column.strip_prefix(IMAGES).or(column.rsplit('.').next()).unwrap_or_default().to_owned();
        if !column.starts_with(IMAGES) {
            renames.push((format!("{IMAGES}{name}"), Json::Text(input.clone())));
        }
        cameras.push(Camera { name, size });
    }
    cameras
}

fn is_spare(input: &str, renames: &[(String, Json)]) -> bool {
    let is_of_base = |name: &str| {
        name.strip_prefix(IMAGES).is_some_and(|name| name.starts_with("camera") || name.ends_with("_0_rgb"))
    };
    is_of_base(input) && renames.iter().any(|(_, to)| to.text().is_some_and(is_of_base))
}

fn camera_settings(command: &mut Invocation, camera: &Camera, rate: Option<String>) -> String {
    let word = camera.name.replace(|own: char| !own.is_alphanumeric(), "_").to_uppercase();
    let device = command.or_blank(None, &format!("{word}_CAMERA"));
    let width = command.or_blank(camera.size.map(|(width, _)| width.to_string()), &format!("{word}_WIDTH"));
    let height = command.or_blank(camera.size.map(|(_, height)| height.to_string()), &format!("{word}_HEIGHT"));
    let fps = command.or_blank(rate, "DATASET_FPS");
    format!("{{type: opencv, index_or_path: {device}, width: {width}, height: {height}, fps: {fps}}}")
}
