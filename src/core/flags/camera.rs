//! The rules on one camera: dark and frozen. Each episode is held to what that camera shows in the others.

use std::ops::Range;

use super::arm::Arm;
use super::flag::{Flag, Reason};
use super::footage::Shot;
use super::usual;

/// Of the camera's usual brightness.
const DARK_BELOW: f64 = 0.25;
/// A picture with nothing above this grey level is dark, whatever is usual.
const BLACK: u8 = 16;
const LEAST_SECONDS: f64 = 0.5;
/// Fewer frames never make a fault, however short the episode.
const FEWEST_FRAMES: usize = 4;
/// A fault takes this many times the share of its episode that is usual.
const TIMES_USUAL: f64 = 3.0;

/// The longest stretch of an episode that looks wrong. It may be empty.
struct Suspect {
    episode: u64,
    frames: Range<usize>,
    length: usize,
    /// It counts even if all episodes are like this.
    is_certain: bool,
}

impl Suspect {
    fn share(&self) -> f64 {
        self.frames.len() as f64 / self.length.max(1) as f64
    }
}

pub fn flags(camera: &str, episodes: &[(u64, &[Shot])], arm: &Arm) -> Vec<(u64, Flag)> {
    let brightness = |shots: &[Shot]| usual::median(shots.iter().map(|shot| f64::from(shot.mean)).collect());
    let usual_brightness = usual::upper_quartile(episodes.iter().map(|(_, shots)| brightness(shots)).collect());
    let is_dark = |shot: &Shot| shot.brightest <= BLACK || f64::from(shot.mean) < DARK_BELOW * usual_brightness;

    let mut dark = Vec::new();
    let mut frozen = Vec::new();
    for &(episode, shots) in episodes {
        let length = shots.len();
        let frames = longest(stretches(shots, is_dark));
        let is_certain = frames.len() == length;
        dark.push(Suspect { episode, frames, length, is_certain });
        // Behind a resting arm, or in the dark, a frozen camera looks like a sound one.
        if !is_certain && arm.moves_in(episode, 0..length) {
            let mut repeats = stretches(shots, |shot| shot.is_repeat && !is_dark(shot));
            repeats.retain(|frames| arm.moves_in(episode, frames.clone()));
            frozen.push(Suspect { episode, frames: longest(repeats), length, is_certain: false });
        }
    }

    let mut flags = Vec::new();
    for suspect in unusual(dark, arm.motion.fps) {
        let reason = Reason::CameraDark { camera: camera.to_owned(), frames: suspect.frames.len() as u64 };
        flags.push((suspect.episode, Flag { reason, frame: suspect.frames.start as u64 }));
    }
    for suspect in unusual(frozen, arm.motion.fps) {
        let reason = Reason::CameraFrozen { camera: camera.to_owned(), frames: suspect.frames.len() as u64 };
        flags.push((suspect.episode, Flag { reason, frame: suspect.frames.start as u64 }));
    }
    flags
}

/// A camera that watches a still scene, or dips into a box, does so in every episode.
fn unusual(mut suspects: Vec<Suspect>, fps: f64) -> Vec<Suspect> {
    let usual_share = usual::lower_quartile(suspects.iter().map(Suspect::share).collect());
    suspects.retain(|suspect| {
        let count = suspect.frames.len();
        let is_long = count >= FEWEST_FRAMES && (count as f64 >= LEAST_SECONDS * fps || suspect.share() >= 0.75);
        is_long && (suspect.is_certain || suspect.share() > TIMES_USUAL * usual_share)
    });
    suspects
}

fn stretches(shots: &[Shot], holds: impl Fn(&Shot) -> bool) -> Vec<Range<usize>> {
    let mut found = Vec::<Range<usize>>::new();
    for (frame, shot) in shots.iter().enumerate() {
        if !holds(shot) {
            continue;
        }
        match found.last_mut() {
            Some(last) if last.end == frame => last.end += 1,
            _ => found.push(frame..frame + 1),
        }
    }
    found
}

fn longest(stretches: Vec<Range<usize>>) -> Range<usize> {
    stretches.into_iter().max_by_key(|frames| frames.len()).unwrap_or_default()
}
