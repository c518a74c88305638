//! The rules on twelve made-up episodes, of which one is changed.

use super::arm::Arm;
use super::footage::Footage;
use super::motion::{Joint, Motion};
use super::track::Track;
use super::{Flag, camera, length};
use crate::core::coded::Coded;
use crate::core::episodes::Episode;

const LENGTH: usize = 120;
const CHANGED: u64 = 3;
const ELBOW: usize = 0;
const UNUSED: usize = 1;
const GRIPPER: usize = 2;

fn noise(frame: usize) -> f32 {
    (frame * 7 % 5) as f32 * 0.04
}

fn arm(change: impl Fn(&mut [Vec<f32>; 3])) -> Arm {
    let joint = |name: &str| Joint {
        feature: "observation.state".into(),
        name: name.into(),
        is_gripper: name == "gripper",
        is_pose: true,
    };
    let mut motion = Motion::without_episodes(vec![joint("elbow"), joint("unused"), joint("gripper")], 30.0);
    for episode in 0..12 {
        let wave = |height: f32| (0..LENGTH).map(|at| height * (at as f32 / 19.0).sin() + noise(at)).collect();
        let mut joints = [wave(25.0 + episode as f32), wave(0.0), wave(15.0)];
        if episode == CHANGED {
            change(&mut joints);
        }
        motion.episodes.insert(episode, joints.iter().map(|values| Track::of(values, 3)).collect());
    }
    Arm::new(motion)
}

fn told(flags: Vec<(u64, Flag)>) -> Vec<(u64, &'static str, u64)> {
    flags.into_iter().map(|(episode, flag)| (episode, flag.reason.code(), flag.frame)).collect()
}

fn arm_flags(change: impl Fn(&mut [Vec<f32>; 3])) -> Vec<(u64, &'static str, u64)> {
    told(arm(change).flags())
}

fn shift(values: &mut [f32], by: f32) {
    for value in values.iter_mut() {
        *value += by;
    }
}

fn rest(joints: &mut [Vec<f32>; 3]) {
    for values in joints {
        *values = (0..LENGTH).map(noise).collect();
    }
}

#[test]
fn a_jump_is_found_at_its_frame_in_any_joint() {
    for joint in [ELBOW, UNUSED, GRIPPER] {
        for by in [-40.0, 40.0] {
            assert_eq!(arm_flags(|joints| shift(&mut joints[joint][50..52], by)), [(CHANGED, "jump", 50)], "{joint}");
        }
    }
    assert_eq!(arm_flags(|joints| shift(&mut joints[ELBOW][70..], 30.0)), [(CHANGED, "jump", 70)]);
    assert_eq!(arm_flags(|joints| joints[ELBOW][9] = f32::NAN), [(CHANGED, "non_finite", 9)]);
}

#[test]
fn a_snapping_gripper_a_twitch_of_an_unused_joint_and_a_pause_are_normal() {
    assert!(arm_flags(|_| {}).is_empty());
    assert!(arm_flags(|joints| shift(&mut joints[GRIPPER][60..], 30.0)).is_empty());
    assert!(arm_flags(|joints| joints[UNUSED][60] += 2.0).is_empty());
    assert!(
        arm_flags(|joints| joints.iter_mut().for_each(|values| values[..30].fill(0.0)))
            .iter()
            .all(|flag| flag.1 != "idle")
    );
}

#[test]
fn an_idle_arm_is_found_beside_the_noise_of_an_unused_joint() {
    assert_eq!(arm_flags(rest), [(CHANGED, "idle", 0)]);
}

/// `level` gives the grey level of an episode's frame.
fn camera_flags(arm: &Arm, level: impl Fn(u64, usize) -> u8) -> Vec<(u64, &'static str, u64)> {
    let mut all = Vec::new();
    for episode in 0..12 {
        let mut footage = Footage::default();
        for frame in 0..LENGTH {
            footage.add(&[level(episode, frame); 4]);
        }
        all.push((episode, footage.shots));
    }
    let borrowed: Vec<_> = all.iter().map(|(episode, shots)| (*episode, shots.as_slice())).collect();
    told(camera::flags("wrist", &borrowed, arm))
}

#[test]
fn a_camera_is_frozen_only_if_the_arm_moves_and_it_usually_sees_that() {
    let lively = |frame: usize| 100 + (frame % 2) as u8 * 20;
    let stops_at = |last: usize| {
        move |episode: u64, frame: usize| lively(if episode == CHANGED { frame.min(last) } else { frame })
    };
    assert_eq!(camera_flags(&arm(|_| {}), stops_at(40)), [(CHANGED, "camera_frozen", 41)]);
    assert!(camera_flags(&arm(rest), stops_at(0)).is_empty());
    assert!(camera_flags(&arm(|_| {}), |_, _| 100).is_empty());
}

#[test]
fn a_camera_is_dark_below_its_own_usual_light_or_when_it_is_black() {
    let arm = arm(|_| {});
    let goes_dark = |episode: u64, frame: usize| if episode == CHANGED && frame >= 60 { 30 } else { 200 };
    assert_eq!(camera_flags(&arm, goes_dark), [(CHANGED, "camera_dark", 60)]);
    assert!(camera_flags(&arm, |_, _| 30).is_empty());
    assert_eq!(camera_flags(&arm, |_, _| 2).len(), 12);
}

#[test]
fn an_episode_is_short_for_its_own_task() {
    let episode = |index: u64| {
        let (task, length) = if index < 10 { ("fold", 900) } else { ("press", 90) };
        let length = if index == CHANGED { 90 } else { length };
        Episode { index, length, tasks: vec![task.into()], ..Episode::default() }
    };
    let episodes: Vec<_> = (0..16).map(episode).collect();
    assert_eq!(told(length::short_episodes(&episodes)), [(CHANGED, "short", 89)]);
}
