//! How byte-level vocabularies write bytes as printable characters: a space is `Ġ`.

const fn stands_for_itself(byte: u8) -> bool {
    matches!(byte, 33..=126 | 161..=172 | 174..=255)
}

/// The code point of each byte, and the byte of each code point.
const TABLES: ([u16; 256], [Option<u8>; 324]) = {
    let (mut codes, mut bytes, mut byte, mut next) = ([0; 256], [None; 324], 0, 256);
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
