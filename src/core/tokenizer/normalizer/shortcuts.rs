//! Several steps in one pass, from a table of what each character becomes. The table is filled as characters occur.
//!
//! Around a character that may join its neighbours, such as an accent, the steps themselves are run.

use std::sync::atomic::{AtomicU64, Ordering};

use super::step::Step;
use crate::core::error::Cause;
use crate::core::tokenizer::rewritten::Rewritten;

/// An entry holds up to seven bytes, and their number in its last byte. These two have none.
const NOT_YET_KNOWN: u64 = 0;
const NEEDS_CONTEXT: u64 = 1;
const LENGTH_SHIFT: u32 = 56;
/// Characters that are written to the stack before they are copied out.
const CHUNK: usize = 64;

pub struct Shortcuts {
    pub steps: Vec<Step>,
    /// By code point, up to U+FFFF.
    entries: Box<[AtomicU64]>,
}

fn length_of(entry: u64) -> usize {
    (entry >> LENGTH_SHIFT) as usize
}

impl Shortcuts {
    pub fn new(first: Step) -> Self {
        Self { steps: vec![first], entries: (0..0x10000).map(|_| AtomicU64::new(NOT_YET_KNOWN)).collect() }
    }

    pub fn apply(&self, text: &[u8], out: &mut Vec<u8>) -> Result<(), Cause> {
        let (mut at, mut chunk) = (0, [0; CHUNK * 8 + 8]);
        while at < text.len() {
            let (mut written, end) = (0, text.len().min(at + CHUNK));
            while at < end {
                let (entry, length) = self.known(text, at);
                if length_of(entry) == 0 {
                    break;
                }
                chunk[written % (CHUNK * 8)..][..8].copy_from_slice(&entry.to_le_bytes());
                (at, written) = (at + length, written + length_of(entry));
            }
            out.extend_from_slice(&chunk[..written]);
            if at < end && self.entry(text, at).0 == NEEDS_CONTEXT {
                at = self.apply_around(text, at, out)?;
            }
        }
        Ok(())
    }

    /// The entry of the character at `at` as it stands, and the character's length.
    #[inline(always)]
    fn known(&self, text: &[u8], at: usize) -> (u64, usize) {
        let (code, length) = match text[at..] {
            [ascii @ ..0x80, ..] => (usize::from(ascii), 1),
            [lead @ 0xe0..0xf0, second, third, ..] => {
                (usize::from(lead & 0xf) << 12 | usize::from(second & 0x3f) << 6 | usize::from(third & 0x3f), 3)
            }
            [lead @ ..0xe0, second, ..] => (usize::from(lead & 0x1f) << 6 | usize::from(second & 0x3f), 2),
            _ => return (NEEDS_CONTEXT, 4),
        };
        (self.entries[code].load(Ordering::Relaxed), length)
    }

    #[cold]
    fn entry(&self, text: &[u8], at: usize) -> (u64, usize) {
        let (entry, length) = self.known(text, at);
        if entry != NOT_YET_KNOWN {
            return (entry, length);
        }
        let bytes = &text[at..at + length];
        let Some(character) = str::from_utf8(bytes).ok().and_then(|one| one.chars().next()) else {
            return (NEEDS_CONTEXT, length);
        };
        let entry = self.learn(bytes).unwrap_or(NEEDS_CONTEXT);
        self.entries[character as usize].store(entry, Ordering::Relaxed);
        (entry, length)
    }

    /// Nothing for a character that any step may join to a neighbour, or remove from between two.
    fn learn(&self, character: &[u8]) -> Option<u64> {
        let mut text = character.to_vec();
        for step in &self.steps {
            let mut next = Rewritten::default();
            if !str::from_utf8(&text).ok()?.chars().all(|character| step.leaves_alone(character)) {
                return None;
            }
            if step.apply(&text, &mut next).ok()? {
                text = next.text;
            }
        }
        let packed = text.iter().rev().fold(0, |packed, &byte| packed << 8 | u64::from(byte));
        (1..8).contains(&text.len()).then_some(packed | (text.len() as u64) << LENGTH_SHIFT)
    }

    /// Runs the steps from the character before `at`, up to a place between two that need no context. Gives that place.
    #[cold]
    fn apply_around(&self, text: &[u8], at: usize, out: &mut Vec<u8>) -> Result<usize, Cause> {
        let start = text[..at].iter().rposition(|byte| !(0x80..0xc0).contains(byte)).unwrap_or(at);
        if start < at {
            out.truncate(out.len() - length_of(self.entry(text, start).0));
        }
        let (mut end, mut follows_plain) = (at, false);
        while end < text.len() {
            let (entry, length) = self.entry(text, end);
            if follows_plain && entry != NEEDS_CONTEXT {
                break;
            }
            (end, follows_plain) = (text.len().min(end + length), entry != NEEDS_CONTEXT);
        }
        let (mut done, mut next) = (text[start..end].to_vec(), Rewritten::default());
        for step in &self.steps {
            next.text.clear();
            if step.apply(&done, &mut next)? {
                std::mem::swap(&mut done, &mut next.text);
            }
        }
        out.extend_from_slice(&done);
        Ok(end)
    }
}
