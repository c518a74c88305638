//! The index of an MP4 file: when each frame is shown, and whether its bytes are there. Nothing is decoded.

use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use re_mp4::{BoxHeader, BoxType, Mp4, Sample};

use crate::core::error::{At, Cause, Result, guard};
use crate::core::files;

/// Nearly four days at 30 frames a second. The parser takes memory for each frame that an index claims.
const MOST_FRAMES: u64 = 10_000_000;
/// The size and the name of a box.
const HEADER: u64 = 8;

pub struct VideoIndex {
    /// In seconds, rising, and never empty.
    times: Vec<f64>,
    /// The time of the first frame that an unfinished copy lost.
    pub lost_from: Option<f64>,
}

impl VideoIndex {
    pub fn read(path: &Path) -> Result<Self> {
        if files::is_lfs_pointer(&files::head(path, 64)?) {
            return Err(Cause::LfsPointer.at(path));
        }
        let (file, size) = files::open(path)?;
        Self::parse(BufReader::new(file), size).at(path)
    }

    fn parse(mut file: impl Read + Seek, size: u64) -> Result<Self, Cause> {
        let (end, index_bytes) = measure(&mut file, size)?;
        if claimed_frames(&mut file, size)? > MOST_FRAMES {
            return Err(Cause::TooManyFrames { limit: MOST_FRAMES });
        }
        file.rewind()?;
        let rationed = Rationed { inner: &mut file, left: index_bytes.saturating_mul(4) };
        let parsed = guard(|| Mp4::read(rationed, end).map_err(|error| error.to_string()));
        let mp4 = parsed.flatten().map_err(|detail| Cause::damaged("MP4", detail))?;
        let video = mp4.moov.traks.iter().find(|track| &track.mdia.hdlr.handler_type.value == b"vide");
        let track = video.and_then(|video| mp4.tracks().get(&video.tkhd.track_id));
        let track = track.filter(|track| !track.samples.is_empty() && track.timescale > 0).ok_or(Cause::Empty)?;
        let time = |sample: &Sample| sample.composition_timestamp as f64 / track.timescale as f64;
        // A copy that stops early loses the end of the file, or leaves it as zeros.
        let kept = track.samples.partition_point(|sample| is_kept(&mut file, size, sample));
        let mut times: Vec<f64> = track.samples.iter().map(time).collect();
        times.sort_by(f64::total_cmp);
        Ok(Self { times, lost_from: track.samples[kept..].iter().map(time).min_by(f64::total_cmp) })
    }

    /// The time of the frame that is nearest to `time`.
    pub fn nearest(&self, time: f64) -> f64 {
        let after = self.times.partition_point(|frame| *frame < time).min(self.times.len() - 1);
        let (before, after) = (self.times[after.saturating_sub(1)], self.times[after]);
        if time - before < after - time { before } else { after }
    }

    pub fn times(&self) -> &[f64] {
        &self.times
    }

    pub fn last(&self) -> f64 {
        self.times[self.times.len() - 1]
    }
}

/// Where the file's boxes say that it ends, and how many bytes of it are not frames.
fn measure(file: &mut (impl Read + Seek), size: u64) -> Result<(u64, u64), Cause> {
    let mut end = 0u64;
    let mut index_bytes = 0u64;
    while end.saturating_add(HEADER) <= size {
        file.seek(SeekFrom::Start(end))?;
        let header = BoxHeader::read(file).map_err(|error| Cause::damaged("MP4", error))?;
        if header.size < HEADER {
            break;
        }
        end = file.stream_position()?.saturating_add(header.size - HEADER);
        if header.name == BoxType::MdatBox {
            index_bytes += HEADER;
        } else if end > size {
            return Err(Cause::Cut { size, expected: end });
        } else {
            index_bytes += header.size;
        }
    }
    Ok((end, index_bytes))
}

/// Frames of one size take no room in the index, so its length does not bound their number.
fn claimed_frames(file: &mut (impl Read + Seek), size: u64) -> Result<u64, Cause> {
    use BoxType::{MdiaBox, MinfBox, MoofBox, MoovBox, StblBox, StszBox, TrafBox, TrakBox, TrunBox};
    let mut place = 0u64;
    let mut frames = 0;
    while place.saturating_add(HEADER) <= size {
        file.seek(SeekFrom::Start(place))?;
        let header = BoxHeader::read(file).map_err(|error| Cause::damaged("MP4", error))?;
        if header.size < HEADER {
            break;
        }
        place = file.stream_position()?;
        // From ISO 14496-12: the count follows the flags, and in `stsz` the frames' size too.
        match header.name {
            MoovBox | TrakBox | MdiaBox | MinfBox | StblBox | MoofBox | TrafBox => continue,
            StszBox => frames += count_at(file, place + 8),
            TrunBox => frames += count_at(file, place + 4),
            _ => {}
        }
        place = place.saturating_add(header.size - HEADER);
    }
    Ok(frames)
}

/// Zero beyond the end of the file, which the parser reports.
fn count_at(file: &mut (impl Read + Seek), place: u64) -> u64 {
    let mut bytes = [0; 4];
    let read = file.seek(SeekFrom::Start(place)).and_then(|_| file.read_exact(&mut bytes));
    read.map_or(0, |()| u32::from_be_bytes(bytes).into())
}

/// No codec begins a frame with eight zeros.
fn is_kept(file: &mut (impl Read + Seek), size: u64, sample: &Sample) -> bool {
    let mut start = [0; 8];
    if sample.offset.saturating_add(sample.size) > size {
        return false;
    }
    if sample.size < start.len() as u64 {
        return true;
    }
    file.seek(SeekFrom::Start(sample.offset)).and_then(|_| file.read_exact(&mut start)).is_ok() && start != [0; 8]
}

/// Fails once its bytes are spent, because the parser reads an inner box of size zero again and again.
struct Rationed<R> {
    inner: R,
    left: u64,
}

impl<R: Read> Read for Rationed<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        self.left = self.left.checked_sub(count as u64).ok_or(io::ErrorKind::InvalidData)?;
        Ok(count)
    }
}

impl<R: Seek> Seek for Rationed<R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.inner.seek(to)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::core::testing::seeded;

    const VIDEO: &[u8] =
        include_bytes!("../../../tests/fixtures/cube_v30_video/videos/observation.images.front/chunk-000/file-000.mp4");

    fn parse(bytes: &[u8]) -> Result<VideoIndex, Cause> {
        VideoIndex::parse(io::Cursor::new(bytes), bytes.len() as u64)
    }

    #[test]
    fn the_index_gives_the_time_of_each_frame() {
        let index = parse(VIDEO).unwrap();
        assert_eq!((index.times.len(), index.lost_from), (47, None));
        assert!((index.nearest(0.34) - 10.0 / 30.0).abs() < 1e-9);
        assert!((index.nearest(9.0) - 46.0 / 30.0).abs() < 1e-9);
    }

    #[test]
    fn an_index_that_claims_too_many_frames_is_refused_unread() {
        let sizes = memchr::memmem::find(VIDEO, b"stsz").unwrap();
        let refusal = |frames: u64| {
            let mut bytes = VIDEO.to_vec();
            bytes[sizes + 12..sizes + 16].copy_from_slice(&(frames as u32).to_be_bytes());
            format!("{:?}", parse(&bytes).err().unwrap())
        };
        assert!(refusal(MOST_FRAMES + 1).contains("TooManyFrames"));
        assert!(refusal(MOST_FRAMES).contains("stsz"));
    }

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn an_unfinished_copy_is_never_taken_for_whole(kept in 0..VIDEO.len() * 3 / 4, is_padded: bool) {
            let mut bytes = VIDEO[..kept].to_vec();
            if is_padded {
                bytes.resize(VIDEO.len(), 0);
            }
            prop_assert!(parse(&bytes).ok().is_none_or(|index| index.lost_from.is_some()));
        }

        #[test]
        fn a_changed_byte_gives_an_error_or_a_usable_index(at in 0..VIDEO.len().min(1500), byte: u8) {
            let mut bytes = VIDEO.to_vec();
            bytes[at] = byte;
            if let Ok(index) = parse(&bytes) {
                prop_assert!(index.nearest(0.5) <= index.last());
            }
        }
    }
}
