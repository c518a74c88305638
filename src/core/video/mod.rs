//! The pictures of a dataset's cameras, and of plain videos. Videos are decoded by the user's ffmpeg.
//!
//! [`Reels`] finds where each frame of an episode lies, and [`Reel::frames`] decodes them in order.

mod ffmpeg;
mod picture;
mod reel;
mod search;

pub use ffmpeg::Ffmpeg;
pub use picture::{Colour, Format, Picture};
pub use reel::{Frames, Reel, Reels};
