//! The Unicode classes that the split patterns ask about, one lookup for each character.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use regex_syntax::hir::{Class, HirKind};

/// `Lu` and `Lt`.
pub const UPPER: u8 = 1;
pub const LOWER: u8 = 2;
/// `Lm` and `Lo`: letters without case, such as Han.
pub const CASELESS: u8 = 4;
pub const MARK: u8 = 8;
pub const NUMBER: u8 = 16;
/// White space other than CR and LF.
pub const BLANK: u8 = 32;
pub const NEWLINE: u8 = 64;
/// Everything else, bytes that are not UTF-8 included.
pub const SYMBOL: u8 = 128;

pub const LETTER: u8 = UPPER | LOWER | CASELESS;
pub const SPACE: u8 = BLANK | NEWLINE;
/// `[^\s\p{L}\p{N}]`
pub const OTHER: u8 = MARK | SYMBOL;

/// Up to the last plane that holds a letter; above it are only tags and variation selectors.
const DENSE: usize = 0x40000;

pub struct Classes {
    dense: Vec<u8>,
    marks_above: Vec<RangeInclusive<u32>>,
    /// The class of what is in no set.
    rest: u8,
}

pub static CLASSES: LazyLock<Classes> = LazyLock::new(|| {
    let sets = [
        (r"[\p{Lu}\p{Lt}]", UPPER),
        (r"\p{Ll}", LOWER),
        (r"[\p{Lm}\p{Lo}]", CASELESS),
        (r"\p{M}", MARK),
        (r"\p{N}", NUMBER),
        (r"\s", BLANK),
        (r"[\r\n]", NEWLINE),
    ];
    Classes::new(&sets, SYMBOL)
});

impl Classes {
    /// Of two sets that hold a character, the later counts.
    pub fn new(sets: &[(&str, u8)], rest: u8) -> Self {
        let mut classes = Self { dense: vec![rest; DENSE], marks_above: Vec::new(), rest };
        for &(pattern, class) in sets {
            let Ok(HirKind::Class(Class::Unicode(set))) = regex_syntax::parse(pattern).map(|hir| hir.into_kind())
            else {
                continue;
            };
            for range in set.iter() {
                match classes.dense.get_mut(range.start() as usize..=range.end() as usize) {
                    Some(members) => members.fill(class),
                    None => classes.marks_above.push(range.start().into()..=range.end().into()),
                }
            }
        }
        classes
    }

    pub fn flag(&mut self, codes: RangeInclusive<usize>, flag: u8) {
        self.dense[codes].iter_mut().for_each(|class| *class |= flag);
    }

    /// The class and length of the character at `at`; class 0 at the end of the text.
    #[inline(always)]
    pub fn at(&self, text: &[u8], at: usize) -> (u8, usize) {
        match *text.get(at..).unwrap_or_default() {
            [] => (0, 0),
            [ascii @ ..0x80, ..] => (self.dense[usize::from(ascii)], 1),
            [lead @ (0xe1..=0xec | 0xee..=0xef), second @ 0x80..0xc0, third @ 0x80..0xc0, ..] => (
                self.dense[usize::from(lead & 0xf) << 12 | usize::from(second & 0x3f) << 6 | usize::from(third & 0x3f)],
                3,
            ),
            [lead @ 0xc2..=0xdf, second @ 0x80..0xc0, ..] => {
                (self.dense[usize::from(lead & 0x1f) << 6 | usize::from(second & 0x3f)], 2)
            }
            _ => self.rare(&text[at..text.len().min(at + 4)]),
        }
    }

    #[cold]
    fn rare(&self, bytes: &[u8]) -> (u8, usize) {
        let Some(character) = bytes.utf8_chunks().next().and_then(|chunk| chunk.valid().chars().next()) else {
            return (self.rest, 1);
        };
        let above =
            || if self.marks_above.iter().any(|marks| marks.contains(&character.into())) { MARK } else { self.rest };
        (self.dense.get(character as usize).copied().unwrap_or_else(above), character.len_utf8())
    }

    /// Where the run of characters in `wanted` that starts at `at` ends.
    #[inline(always)]
    pub fn skip(&self, text: &[u8], mut at: usize, wanted: u8) -> usize {
        loop {
            let (class, length) = self.at(text, at);
            if class & wanted == 0 {
                return at;
            }
            at += length;
        }
    }
}
