//! The rules on the joints: an idle arm, a jump, and values that are not finite.

use std::collections::BTreeMap;
use std::ops::Range;

use super::flag::{Flag, Reason};
use super::motion::Motion;
use super::track::Track;
use super::usual;

/// Shares of a joint's usual span.
const STILL_WITHIN: f64 = 0.1;
const MOVED_BY: f64 = 0.15;
const SMALLEST_JUMP: f64 = 0.2;
/// How many times a joint's usual largest step a jump is.
const JUMP_FACTOR: f64 = 3.0;
/// A gripper may snap shut. Only a step of this many spans is more than that.
const GRIPPER_SPANS: f64 = 5.0;

/// What a joint does in an ordinary episode.
struct Habit {
    /// For an unused joint, that of the widest joint beside it, since its own is only noise.
    span: f64,
    largest_step: f64,
}

/// A dataset's motion, with what is usual in it.
pub struct Arm {
    pub motion: Motion,
    habits: Vec<Habit>,
}

impl Arm {
    pub fn new(motion: Motion) -> Self {
        let mut habits = Vec::new();
        let mut widest = BTreeMap::<&str, f64>::new();
        for (place, joint) in motion.joints.iter().enumerate() {
            let tracks = motion.episodes.values().map(|tracks| &tracks[place]).filter(|own| own.non_finite.is_none());
            let largest_step = usual::median(tracks.clone().map(|track| track.largest_step.size).collect());
            let spans: Vec<f64> = tracks.map(|track| track.span).collect();
            // Among so few, the upper quartile would be the episode with the jump.
            let span = if (3..=4).contains(&spans.len()) { usual::median(spans) } else { usual::upper_quartile(spans) };
            let so_far = widest.entry(&joint.feature).or_default();
            *so_far = so_far.max(span);
            habits.push(Habit { span, largest_step });
        }
        for (joint, habit) in motion.joints.iter().zip(&mut habits) {
            let widest = widest[joint.feature.as_str()];
            // Narrow alone is not enough, because joints may have different units.
            let is_noise = habit.span <= 4.0 * habit.largest_step;
            if is_noise && habit.span < 0.05 * widest {
                habit.span = widest;
            }
        }
        Self { motion, habits }
    }

    pub fn flags(&self) -> Vec<(u64, Flag)> {
        let mut flags = self.idle_episodes();
        for (&episode, tracks) in &self.motion.episodes {
            flags.extend(self.jump(tracks).map(|flag| (episode, flag)));
            flags.extend(self.non_finite(tracks).map(|flag| (episode, flag)));
        }
        flags
    }

    /// Whether a camera should have seen the arm move in these frames. It may well miss the gripper.
    pub fn moves_in(&self, episode: u64, frames: Range<usize>) -> bool {
        let Some(tracks) = self.motion.episodes.get(&episode) else { return false };
        let first = frames.start.div_ceil(self.motion.frames_per_sample);
        let end = frames.end.div_ceil(self.motion.frames_per_sample);
        for ((joint, habit), track) in self.motion.joints.iter().zip(&self.habits).zip(tracks) {
            if !joint.is_pose || joint.is_gripper {
                continue;
            }
            let samples = track.samples.get(first..end.min(track.samples.len())).unwrap_or_default();
            let lowest = samples.iter().copied().fold(f32::INFINITY, f32::min);
            let highest = samples.iter().copied().fold(f32::NEG_INFINITY, f32::max);
            if f64::from(highest - lowest) > MOVED_BY * habit.span {
                return true;
            }
        }
        false
    }

    /// Many recordings wait at their start or end, so a rest counts only where it is far longer than usual.
    fn idle_episodes(&self) -> Vec<(u64, Flag)> {
        let mut rests = Vec::new();
        for (&episode, tracks) in &self.motion.episodes {
            rests.extend(self.longest_rest(tracks).map(|rest| (episode, rest)));
        }
        let usual_share = usual::median(rests.iter().map(|(_, rest)| rest.share).collect());
        let least_share = (usual_share + 0.4).clamp(0.5, 0.95);
        let mut flags = Vec::new();
        for (episode, rest) in rests {
            let is_long = rest.frames.len() as f64 >= self.motion.fps || rest.share == 1.0;
            if rest.share >= least_share && is_long {
                let reason = Reason::Idle { percent: (rest.share * 100.0).round() as u64 };
                flags.push((episode, Flag { reason, frame: rest.frames.start as u64 }));
            }
        }
        flags
    }

    /// Nothing if the episode is too short to tell.
    fn longest_rest(&self, tracks: &[Track]) -> Option<Rest> {
        let mut watched = Vec::new();
        for ((joint, habit), track) in self.motion.joints.iter().zip(&self.habits).zip(tracks) {
            if joint.is_pose {
                let leeway = (STILL_WITHIN * habit.span) as f32;
                watched.push(Watched { samples: &track.samples, leeway, lowest: 0.0, highest: 0.0 });
            }
        }
        let count = watched.iter().map(|joint| joint.samples.len()).min().filter(|count| *count >= 4)?;
        let mut longest = 0..0;
        let mut start = 0;
        for sample in 0..count {
            if sample == 0 || !watched.iter_mut().all(|joint| joint.stays_at(sample)) {
                start = sample;
                for joint in &mut watched {
                    joint.lowest = joint.samples[sample];
                    joint.highest = joint.samples[sample];
                }
            }
            if sample + 1 - start > longest.len() {
                longest = start..sample + 1;
            }
        }
        let frames = longest.start * self.motion.frames_per_sample..longest.end * self.motion.frames_per_sample;
        Some(Rest { frames, share: longest.len() as f64 / count as f64 })
    }

    /// The earliest. One fault shows in the state and the action alike.
    fn jump(&self, tracks: &[Track]) -> Option<Flag> {
        let mut jumps = Vec::new();
        for ((joint, habit), track) in self.motion.joints.iter().zip(&self.habits).zip(tracks) {
            let step = &track.largest_step;
            let is_large = step.size > SMALLEST_JUMP * habit.span && step.size > JUMP_FACTOR * habit.largest_step;
            let is_snap = joint.is_gripper && !step.is_spike && step.size <= GRIPPER_SPANS * habit.span;
            if is_large && step.is_abrupt && !is_snap {
                let reason = Reason::Jump {
                    joint: joint.name.clone(),
                    feature: joint.feature.clone(),
                    step: step.size,
                    usual: habit.largest_step,
                };
                jumps.push(Flag { reason, frame: step.frame });
            }
        }
        jumps.into_iter().min_by_key(|flag| flag.frame)
    }

    fn non_finite(&self, tracks: &[Track]) -> Option<Flag> {
        self.motion.joints.iter().zip(tracks).find_map(|(joint, track)| {
            let frame = track.non_finite?;
            Some(Flag {
                reason: Reason::NonFinite { joint: joint.name.clone(), feature: joint.feature.clone() },
                frame,
            })
        })
    }
}

/// A stretch in which no joint moves.
struct Rest {
    frames: Range<usize>,
    /// Of the episode.
    share: f64,
}

/// A joint, with its range since the present rest began.
struct Watched<'a> {
    samples: &'a [f32],
    leeway: f32,
    lowest: f32,
    highest: f32,
}

impl Watched<'_> {
    fn stays_at(&mut self, sample: usize) -> bool {
        self.lowest = self.lowest.min(self.samples[sample]);
        self.highest = self.highest.max(self.samples[sample]);
        self.highest - self.lowest <= self.leeway
    }
}
