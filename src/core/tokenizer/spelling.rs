//! How vocabularies write their tokens. Byte-level ones have a printable character for each byte: a space is `Ġ`.

const fn stands_for_itself(byte: u8) -> bool {
    matches!(byte, 33..=126 | 161..=172 | 174..=255)
}

/// The code point of each byte, and the byte of each code point.
const TABLES: ([u16; 256], [Option<u8>; 324]) = {
    let mut codes = [0; 256];
    let mut bytes = [None; 324];
    let mut byte = 0;
    let mut next = 256;
    while byte < 256 {
        codes[byte] = if stands_for_itself(byte as u8) { byte as u16 } else { next };
        next += !stands_for_itself(byte as u8) as u16;
        bytes[codes[byte] as usize] = Some(byte as u8);
        byte += 1;
    }
    (codes, bytes)
};

pub fn spell(bytes: &[u8]) -> String {
    bytes.iter().filter_map(|&byte| char::from_u32(TABLES.0[usize::from(byte)].into())).collect()
}

/// Appends the bytes that `spelling` stands for; false if it holds a character that stands for none.
pub fn read(spelling: &str, out: &mut Vec<u8>) -> bool {
    spelling
        .chars()
        .all(|character| TABLES.1.get(character as usize).copied().flatten().map(|byte| out.push(byte)).is_some())
}

/// The byte of a token such as `<0x0A>`.
pub fn fallback_byte(token: &str) -> Option<u8> {
    let digits = token.strip_prefix("<0x")?.strip_suffix('>').filter(|digits| digits.len() == 2)?;
    u8::from_str_radix(digits, 16).ok()
}

/// The text that a token of characters stands for, with a space before it where it begins a word.
/// `inner_prefix` is WordPiece's.
pub fn text_of(token: &str, inner_prefix: Option<&str>) -> Vec<u8> {
    if let Some(byte) = fallback_byte(token) {
        return vec![byte];
    }
    let Some(inner_prefix) = inner_prefix else { return token.replace('▁', " ").into_bytes() };
    let inner = token.strip_prefix(inner_prefix).filter(|rest| !rest.is_empty());
    // BERT cuts out Han characters and punctuation wherever they stand, so they imply no space.
    let stands_alone =
        !token.starts_with(|first: char| first.is_alphanumeric() && !('\u{3400}'..='\u{9fff}').contains(&first));
    inner.map_or_else(|| if stands_alone { token.to_owned() } else { format!(" {token}") }, str::to_owned).into_bytes()
}
