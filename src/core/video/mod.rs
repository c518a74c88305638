//! The pictures of a dataset's cameras, and of plain videos. Videos are decoded by the user's ffmpeg.
//!
//! [`Reels`] finds where each frame of an episode lies, and [`Reel::frames`] decodes them in order. A [`Feed`] does
//! that around the player's cursor.

mod feed;
mod ffmpeg;
mod picture;
mod reel;
mod search;
mod signals;

pub use feed::{Feed, Film, LocalFilm, PLAYER_FORMAT, Sight};
pub use ffmpeg::{Ffmpeg, is_fault_of_program};
pub use picture::{Colour, Format, Picture};
pub use reel::{Frames, Reel, Reels};
pub use signals::{Signal, signals};
