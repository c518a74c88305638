//! Following a file that grows: reading on from where we stopped, and afresh when it was replaced or cut.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::PathBuf;
use std::time::SystemTime;

use super::{Recorded, Source, witnesses};
use crate::core::coded::Size;
use crate::core::error::{At, Cause, Result};
use crate::core::files::{self, RECORD_LIMIT, Stamp};
use crate::core::job::Job;
use crate::core::reads::{self, Aspect};

const READ: u64 = 1 << 18;
/// Bytes at the start and before our place that must be unchanged for the file to be the same one.
const WITNESS: u64 = 128;

/// The reader of one format, which is fed a file's bytes as they are written.
pub trait Parser: Clone + Send {
    /// Takes the whole records at the start of `bytes`, which begin at `offset`, and gives their length.
    fn feed(&mut self, bytes: &[u8], offset: u64) -> Result<usize, Cause>;
    /// `rest` is the half record that waits.
    fn recorded(&self, rest: &[u8]) -> Recorded;
}

pub struct Tail<P> {
    path: PathBuf,
    blank: P,
    parser: P,
    stamp: Option<Stamp>,
    /// Where the file system tells.
    created: Option<SystemTime>,
    read: u64,
    witnesses: Vec<u8>,
    rest: Vec<u8>,
}

impl<P: Parser> Tail<P> {
    pub fn new(path: PathBuf, parser: P) -> Self {
        Self {
            path,
            blank: parser.clone(),
            parser,
            stamp: None,
            created: None,
            read: 0,
            witnesses: Vec::new(),
            rest: Vec::new(),
        }
    }

    fn witnesses(&self, file: &mut File) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        for start in [0, self.read.saturating_sub(WITNESS)] {
            file.seek(SeekFrom::Start(start))
                .and_then(|_| file.take(WITNESS.min(self.read)).read_to_end(&mut bytes))
                .at(&self.path)?;
        }
        Ok(bytes)
    }
}

impl<P: Parser> Source for Tail<P> {
    fn poll(&mut self, job: &Job) -> Result<bool> {
        let stamp = Stamp::of(&self.path);
        if stamp.is_some() && stamp == self.stamp {
            return Ok(false);
        }
        let (mut file, size) = files::open(&self.path)?;
        if self.witnesses(&mut file)? != self.witnesses {
            *self = Self::new(self.path.clone(), self.blank.clone());
        }
        self.created = reads::look(&self.path, Aspect::Kind).and_then(|metadata| metadata.created()).ok();
        file.seek(SeekFrom::Start(self.read)).at(&self.path)?;
        job.add_to_total(size.saturating_sub(self.read));
        let outcome = loop {
            // A record that waits is looked at again, so reads grow with it.
            let wanted = READ.max(self.rest.len() as u64).min(size.saturating_sub(self.read));
            self.rest.reserve(wanted as usize);
            let count = (&mut file).take(wanted).read_to_end(&mut self.rest).at(&self.path)? as u64;
            self.read += count;
            job.advance(count);
            match self.parser.feed(&self.rest, self.read - self.rest.len() as u64) {
                Ok(used) => {
                    self.rest.drain(..used);
                }
                Err(cause) => break Err(cause),
            }
            if self.rest.len() as u64 > RECORD_LIMIT {
                break Err(Cause::TooLarge { limit: Size(RECORD_LIMIT) });
            } else if count == 0 || job.is_cancelled() {
                break job.check_cancelled();
            }
        };
        self.rest.shrink_to_fit();
        self.witnesses = self.witnesses(&mut file)?;
        self.stamp = stamp;
        outcome.map(|()| true).at(&self.path)
    }

    fn recorded(&self) -> Recorded {
        let mut recorded = self.parser.recorded(&self.rest);
        if let (None, Some(stamp)) = (recorded.alive, self.stamp.filter(|stamp| stamp.size > 0)) {
            recorded.alive = witnesses::last_sign(recorded.last_stated(), stamp.modified, self.created);
        }
        recorded
    }
}
