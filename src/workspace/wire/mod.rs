//! What two Trainscopes say to each other through ssh. It is no public interface: both ends are of one source.
//!
//! The server prints one line of greeting. After it come frames, each with one [`Request`] or [`Reply`].

mod decode;
mod frames;

pub use decode::decode;
pub use frames::{FRAME_LIMIT, FrameReader, FrameWriter, Topic};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::core::coded::Size;
use crate::core::error::Cause;

pub const PROTOCOL: &str = concat!(env!("CARGO_PKG_VERSION"), "+", env!("SOURCE_FINGERPRINT"));
/// The protocol follows it on the line.
pub const GREETING: &str = "trainscope-serves ";
/// Each end speaks at least this often, so that the other can tell a quiet line from a dead one.
pub const BEAT: std::time::Duration = std::time::Duration::from_secs(5);
/// The whole of a job, in a [`Reply::Progress`].
pub const WHOLE: u32 = 1000;

/// The client's number for one request, which every reply to it repeats.
pub type CallId = u64;

/// From the client to the server.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Request {
    Start(CallId, Work),
    /// Cancels the work, or ends the watch on its answer.
    Release(CallId),
    Shown(CallId, bool),
    Beat,
}

/// What a request starts: one query, or the following of a folder.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Work {
    Ask {
        name: String,
        query: ByteBuf,
        /// A [`Reply::Stale`] is wanted.
        is_watched: bool,
        /// Its bulk reading has low priority.
        gives_way: bool,
    },
    Follow {
        root: ByteBuf,
        polls: bool,
    },
}

/// From the server to the client.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Reply {
    /// A `Result`, of the query's answer or of the end of following.
    Outcome(CallId, ByteBuf),
    Progress(CallId, u32),
    Stale(CallId),
    /// In a followed folder.
    Change(CallId, ByteBuf),
    Beat,
}

/// A query, an answer or a change, as bytes that fit a frame.
pub fn encode(value: &impl Serialize) -> Result<ByteBuf, Cause> {
    /// Room for the message around it, and for what packing can add.
    const LIMIT: u64 = FRAME_LIMIT - FRAME_LIMIT / 16;
    match postcard::to_stdvec(value) {
        Ok(bytes) if bytes.len() as u64 > LIMIT => Err(Cause::FrameTooLarge { limit: Size(LIMIT) }),
        Ok(bytes) => Ok(ByteBuf::from(bytes)),
        // Of all that travels, serde refuses nothing else.
        Err(_) => Err(Cause::PathNotText),
    }
}
