//! NFC with the reference's Unicode tables, and where each byte of the result came from.

use std::sync::LazyLock;

use unicode_normalization_alignments::char::canonical_combining_class;
use unicode_normalization_alignments::{IsNormalized, UnicodeNormalization, is_nfc_quick};

use crate::core::tokenizer::rewritten::{Rewritten, Tracking};

/// Nothing if `text` is in NFC already. Bytes that are not UTF-8 stay as they are.
pub fn normalize(text: &[u8], tracking: Tracking) -> Option<Rewritten> {
    if is_plainly_nfc(text) {
        return None;
    }
    let mut normalized = Rewritten::new(tracking);
    let mut origin = 0;
    for chunk in text.utf8_chunks() {
        normalized.push_changes(chunk.valid(), origin, chunk.valid().nfc());
        origin += chunk.valid().len() + chunk.invalid().len();
        normalized.push(chunk.invalid(), origin - chunk.invalid().len()..origin);
    }
    (normalized.text != text).then_some(normalized)
}

/// True when no character could change or combine. ASCII, Latin and Han are told by their first byte.
fn is_plainly_nfc(text: &[u8]) -> bool {
    static INERT: LazyLock<Vec<bool>> =
        LazyLock::new(|| (0..0x10000).map(|code| char::from_u32(code).is_some_and(is_inert)).collect());
    let needs_a_look = |byte: u8| (byte >= 0xcc) & (byte.wrapping_sub(0xe4) > 5);
    let is_inert_at = |at: usize| match text[at..] {
        [lead @ ..0xe0, second, ..] => INERT[usize::from(lead & 0x1f) << 6 | usize::from(second & 0x3f)],
        [lead @ ..0xf0, second, third, ..] => {
            INERT[usize::from(lead & 0xf) << 12 | usize::from(second & 0x3f) << 6 | usize::from(third & 0x3f)]
        }
        _ => text[at..text.len().min(at + 4)].utf8_chunks().flat_map(|chunk| chunk.valid().chars()).all(is_inert),
    };
    text.chunks(32).enumerate().all(|(index, chunk)| {
        !chunk.iter().fold(false, |any, &byte| any | needs_a_look(byte))
            || chunk.iter().enumerate().all(|(at, &byte)| !needs_a_look(byte) || is_inert_at(index * 32 + at))
    })
}

fn is_inert(character: char) -> bool {
    canonical_combining_class(character) == 0 && is_nfc_quick([character].into_iter()) == IsNormalized::Yes
}
