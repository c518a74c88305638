//! What one camera saw in one episode, in three bytes a frame. The scan store keeps it.

use serde::{Deserialize, Serialize};

/// Pictures are shrunk to this first, which averages the sensor's and the codec's noise away.
pub const WIDTH: usize = 64;
pub const HEIGHT: usize = 48;
/// Grey levels by which a codec may vary a picture that it is given again and again.
const CODEC_NOISE: u8 = 5;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Shot {
    /// In grey levels.
    pub mean: u8,
    pub brightest: u8,
    /// It is the picture of the frame before.
    pub is_repeat: bool,
}

#[derive(Default)]
pub struct Footage {
    pub shots: Vec<Shot>,
    /// The last picture that was no repeat. A slow drift adds up against it.
    held: Vec<u8>,
}

impl Footage {
    pub fn add(&mut self, grey: &[u8]) {
        let is_repeat = self.held.len() == grey.len()
            && self.held.iter().zip(grey).all(|(held, level)| held.abs_diff(*level) <= CODEC_NOISE);
        if !is_repeat {
            grey.clone_into(&mut self.held);
        }
        let sum: usize = grey.iter().map(|level| usize::from(*level)).sum();
        let brightest = grey.iter().copied().max().unwrap_or(0);
        self.shots.push(Shot { mean: (sum / grey.len().max(1)) as u8, brightest, is_repeat });
    }
}
