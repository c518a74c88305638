//! How far predicted actions are from the recorded ones, and what is wrong with them.

use serde::{Deserialize, Serialize};

use super::{Actions, of_joint};

/// A prediction is constant if it spans less than this share of what the recording spans.
const LEAST_SPAN: f64 = 1.0 / 20.0;
/// How far a prediction may lie beyond the dataset's range, as a share of that range.
const RANGE_MARGIN: f64 = 0.1;

/// A dimension of the action, with the statistics of the whole dataset.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Joint {
    pub name: String,
    pub mean: f64,
    pub min: f64,
    pub max: f64,
}

/// What can be wrong with a checkpoint's predicted actions.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Flag {
    NonFinite,
    Constant,
    OutOfRange,
    NoBetterThanMean,
}

impl Flag {
    pub fn code(self) -> &'static str {
        match self {
            Self::NonFinite => "non_finite",
            Self::Constant => "constant",
            Self::OutOfRange => "out_of_range",
            Self::NoBetterThanMean => "no_better_than_mean",
        }
    }
}

/// Mean absolute errors, in the dataset's units. The baseline always sends the dataset's mean action.
#[derive(Debug, Serialize, Deserialize)]
pub struct Score {
    pub frames: usize,
    pub mae: f64,
    pub baseline_mae: f64,
    pub joints: Vec<f64>,
    pub baseline_joints: Vec<f64>,
    pub flags: Vec<Flag>,
}

impl Score {
    /// A recorded value that is not finite is left out, since it says nothing of the policy.
    pub fn of(episodes: &[Actions], joints: &[Joint]) -> Self {
        let widest_range = joints.iter().map(|joint| joint.max - joint.min).fold(0.0, f64::max);
        let mut errors = Vec::new();
        let mut baseline_errors = Vec::new();
        let mut is_finite = true;
        let mut is_in_range = true;
        let mut recording_moves = false;
        let mut prediction_moves = false;
        let mut frames = 0;
        for (place, joint) in joints.iter().enumerate() {
            let mut recorded = Vec::new();
            let mut predicted = Vec::new();
            for actions in episodes {
                recorded.extend(of_joint(&actions.recorded, place, joints.len()));
                predicted.extend(of_joint(&actions.predicted, place, joints.len()));
            }
            frames = recorded.len();
            errors.push(mean_error(&recorded, &predicted));
            baseline_errors.push(mean_error(&recorded, &vec![joint.mean; frames]));

            is_finite &= predicted.iter().all(|value| value.is_finite());
            let margin = RANGE_MARGIN * if joint.max > joint.min { joint.max - joint.min } else { widest_range };
            is_in_range &= !predicted.iter().any(|value| *value < joint.min - margin || *value > joint.max + margin);
            let recorded_span = span(&recorded);
            if recorded_span > 0.0 {
                recording_moves = true;
                prediction_moves |= span(&predicted) >= LEAST_SPAN * recorded_span;
            }
        }
        let mae = mean(&errors);
        let baseline_mae = mean(&baseline_errors);
        let mut flags = Vec::new();
        if !is_finite {
            flags.push(Flag::NonFinite);
        }
        if is_finite && recording_moves && !prediction_moves {
            flags.push(Flag::Constant);
        }
        if !is_in_range {
            flags.push(Flag::OutOfRange);
        }
        if mae >= baseline_mae {
            flags.push(Flag::NoBetterThanMean);
        }
        Self { frames, mae, baseline_mae, joints: errors, baseline_joints: baseline_errors, flags }
    }
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn mean_error(recorded: &[f64], predicted: &[f64]) -> f64 {
    let pairs = recorded.iter().zip(predicted).filter(|(recorded, _)| recorded.is_finite());
    mean(&pairs.map(|(recorded, predicted)| (recorded - predicted).abs()).collect::<Vec<_>>())
}

fn span(values: &[f64]) -> f64 {
    let finite = || values.iter().copied().filter(|value| value.is_finite());
    finite().fold(f64::NEG_INFINITY, f64::max) - finite().fold(f64::INFINITY, f64::min)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Two frames of a joint that goes from 0 to 100, and of one that never moves.
    fn score(predicted: [f32; 4]) -> Score {
        let joints = [
            Joint { name: "arm".into(), mean: 50.0, min: 0.0, max: 100.0 },
            Joint { name: "roll".into(), mean: 7.0, min: 7.0, max: 7.0 },
        ];
        Score::of(&[Actions { episode: 0, recorded: vec![0.0, 7.0, 100.0, 7.0], predicted: predicted.into() }], &joints)
    }

    #[test]
    fn errors_are_means_over_frames_and_then_over_joints() {
        let score = score([2.0, 8.0, 94.0, 7.0]);
        assert_eq!((score.frames, score.mae, score.baseline_mae), (2, 2.25, 25.0));
        assert_eq!((score.joints, score.flags), (vec![4.0, 0.5], vec![]));
    }

    #[test]
    fn each_flag_has_its_threshold() {
        assert_eq!(score([f32::NAN; 4]).flags, [Flag::NonFinite]);
        assert_eq!(score([48.0, 6.9, 52.0, 7.1]).flags, [Flag::Constant]);
        assert_eq!(score([47.0, 7.0, 53.0, 7.0]).flags, []);
        assert_eq!(score([-9.0, 16.0, 109.0, 7.0]).flags, []);
        assert_eq!(score([0.0, 7.0, 111.0, 7.0]).flags, [Flag::OutOfRange]);
        assert_eq!(score([0.0, 18.0, 100.0, 7.0]).flags, [Flag::OutOfRange]);
        assert_eq!(score([50.0, 7.0, 50.0, 7.0]).flags, [Flag::Constant, Flag::NoBetterThanMean]);
    }
}
