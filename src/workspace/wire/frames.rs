//! Messages as frames: a length, a topic, and the message, packed with zstd unless it is short.
//!
//! A message is packed against the last one of its topic. So a series or a log that has grown travels as what was
//! appended, and a run as what changed in it, without either having to know.

use std::io::{self, ErrorKind, Read, Write};

use hashlink::LinkedHashMap;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::core::coded::Size;
use crate::core::error::Cause;
use crate::core::files::MB;

/// For a frame, and for the message in it.
pub const FRAME_LIMIT: u64 = 512 * MB;
const WORTH_PACKING: usize = 128;
const REMEMBERED_BYTES: usize = 96 << 20;
const REMEMBERED_TOPICS: usize = 4096;
const PLAIN: u8 = b'P';
const PACKED: u8 = b'Z';
/// zstd's window reaches over a message of the largest size and the one before it.
const WIDEST_WINDOW_LOG: u32 = 30;

/// Messages of one topic are much alike.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Topic(pub u64);

impl Topic {
    /// For a message that nothing like it will follow.
    pub const NONE: Self = Self(0);
}

/// The last message of each recent topic. Both ends see the same messages in the same order, so theirs are equal.
#[derive(Default)]
struct History {
    messages: LinkedHashMap<Topic, Vec<u8>>,
    bytes: usize,
}

impl History {
    fn take(&mut self, topic: Topic) -> Vec<u8> {
        let message = self.messages.remove(&topic).unwrap_or_default();
        self.bytes -= message.len();
        message
    }

    fn put(&mut self, topic: Topic, message: Vec<u8>) {
        if topic == Topic::NONE {
            return;
        }
        self.bytes += message.len();
        self.messages.insert(topic, message);
        while self.bytes > REMEMBERED_BYTES || self.messages.len() > REMEMBERED_TOPICS {
            let Some((_, oldest)) = self.messages.pop_front() else { break };
            self.bytes -= oldest.len();
        }
    }
}

pub struct FrameWriter<W> {
    out: W,
    history: History,
}

impl<W: Write> FrameWriter<W> {
    pub fn new(out: W) -> Self {
        Self { out, history: History::default() }
    }

    pub fn send(&mut self, message: &impl Serialize, topic: Topic) -> io::Result<()> {
        let message = postcard::to_stdvec(message).map_err(io::Error::other)?;
        let before = self.history.take(topic);
        let (kind, body) =
            if message.len() < WORTH_PACKING { (PLAIN, message.clone()) } else { (PACKED, pack(&message, &before)?) };
        let length = u32::try_from(body.len()).map_err(io::Error::other)?;
        // In one piece, so that it leaves in as few packets as it can.
        self.out.write_all(&[&length.to_le_bytes()[..], &[kind], &topic.0.to_le_bytes(), &body].concat())?;
        self.history.put(topic, message);
        self.out.flush()
    }
}

fn pack(message: &[u8], before: &[u8]) -> io::Result<Vec<u8>> {
    let mut encoder = zstd::Encoder::with_ref_prefix(Vec::new(), 1, before)?;
    encoder.set_pledged_src_size(Some(message.len() as u64))?;
    encoder.include_checksum(true)?;
    if !before.is_empty() {
        let reach = (before.len() + message.len()).next_power_of_two().ilog2();
        encoder.window_log(reach.clamp(10, WIDEST_WINDOW_LOG))?;
        encoder.long_distance_matching(true)?;
    }
    encoder.write_all(message)?;
    encoder.finish()
}

pub struct FrameReader<R> {
    input: R,
    history: History,
}

impl<R: Read> FrameReader<R> {
    pub fn new(input: R) -> Self {
        Self { input, history: History::default() }
    }

    /// Trusts no length: memory is taken as bytes arrive. The end of the input is [`Cause::HostOffline`].
    pub fn receive<M: DeserializeOwned>(&mut self) -> Result<M, Cause> {
        let length = u64::from(u32::from_le_bytes(self.read_array()?));
        let [kind] = self.read_array()?;
        if kind != PLAIN && kind != PACKED {
            return Err(Cause::HostGarbled);
        }
        if length > FRAME_LIMIT {
            return Err(Cause::FrameTooLarge { limit: Size(FRAME_LIMIT) });
        }
        let topic = Topic(u64::from_le_bytes(self.read_array()?));
        let mut body = Vec::new();
        let read = self.input.by_ref().take(length).read_to_end(&mut body);
        if read.is_err() || body.len() as u64 != length {
            return Err(Cause::HostOffline);
        }
        let before = self.history.take(topic);
        let message = if kind == PLAIN { body } else { unpack(&body, &before)? };
        let decoded = postcard::from_bytes(&message).map_err(|_| Cause::HostGarbled);
        self.history.put(topic, message);
        decoded
    }

    fn read_array<const N: usize>(&mut self) -> Result<[u8; N], Cause> {
        let mut bytes = [0; N];
        self.input.read_exact(&mut bytes).map_err(|_| Cause::HostOffline)?;
        Ok(bytes)
    }
}

fn unpack(body: &[u8], before: &[u8]) -> Result<Vec<u8>, Cause> {
    let read = || -> io::Result<Vec<u8>> {
        let mut decoder = zstd::Decoder::with_ref_prefix(body, before)?.single_frame();
        decoder.window_log_max(WIDEST_WINDOW_LOG)?;
        let mut message = Vec::new();
        decoder.take(FRAME_LIMIT + 1).read_to_end(&mut message)?;
        if message.len() as u64 > FRAME_LIMIT { Err(ErrorKind::FileTooLarge.into()) } else { Ok(message) }
    };
    read().map_err(|error| match error.kind() {
        ErrorKind::FileTooLarge => Cause::FrameTooLarge { limit: Size(FRAME_LIMIT) },
        _ => Cause::HostGarbled,
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_bytes::ByteBuf;

    use super::*;
    use crate::core::testing::seeded;
    use crate::workspace::wire::Reply;

    fn framed(messages: &[(u64, Vec<u8>)]) -> Vec<u8> {
        let mut writer = FrameWriter::new(Vec::new());
        for (topic, bytes) in messages {
            writer.send(&Reply::Outcome(1, ByteBuf::from(bytes.clone())), Topic(*topic)).unwrap();
        }
        writer.out
    }

    fn messages() -> impl Strategy<Value = Vec<(u64, Vec<u8>)>> {
        prop::collection::vec((0..3u64, prop::collection::vec(0..4u8, 0..600)), 1..8)
    }

    proptest! {
        #![proptest_config(seeded(128))]

        #[test]
        fn messages_arrive_as_they_were_sent(messages in messages()) {
            let stream = framed(&messages);
            let mut reader = FrameReader::new(stream.as_slice());
            for (_, bytes) in messages {
                prop_assert_eq!(reader.receive::<Reply>(), Ok(Reply::Outcome(1, ByteBuf::from(bytes))));
            }
            prop_assert_eq!(reader.receive::<Reply>(), Err(Cause::HostOffline));
        }

        #[test]
        fn a_damaged_stream_ends_in_an_error(messages in messages(), flips in prop::collection::vec(any::<(usize, u8)>(), 1..6)) {
            let mut stream = framed(&messages);
            for (place, byte) in flips {
                let place = place % stream.len();
                stream[place] = byte;
            }
            let mut reader = FrameReader::new(stream.as_slice());
            let failure = (0..stream.len()).find_map(|_| reader.receive::<Reply>().err());
            prop_assert!(matches!(failure, Some(Cause::HostOffline | Cause::HostGarbled | Cause::FrameTooLarge { .. })), "{:?}", failure);
        }
    }

    #[test]
    fn series_that_have_grown_travel_as_what_was_appended() {
        let series = |seed: u64, points: u64| {
            let value = move |point: u64| (point * 31 + seed).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(23);
            (0..points).flat_map(move |point| value(point).wrapping_mul(0xD6E8_FEB8_6659_FD93).to_le_bytes())
        };
        let answer = |points| (0..4).flat_map(|seed| series(seed, points)).collect::<Vec<u8>>();
        let first = framed(&[(7, answer(50_000))]).len();
        let both = framed(&[(7, answer(50_000)), (7, answer(50_010))]).len();
        assert!(first > 1_500_000 && both - first < 2_000, "{first} {both}");
    }

    #[test]
    fn a_length_past_the_limit_is_refused_before_its_bytes() {
        let header = |length: u64| [&(length as u32).to_le_bytes()[..], &[PLAIN], &[0; 8]].concat();
        let refusal = |length| FrameReader::new(header(length).as_slice()).receive::<Reply>().unwrap_err();
        assert_eq!(refusal(FRAME_LIMIT + 1), Cause::FrameTooLarge { limit: Size(FRAME_LIMIT) });
        assert_eq!(refusal(FRAME_LIMIT), Cause::HostOffline);
    }
}
