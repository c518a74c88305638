//! Protobuf fields as slices of their message. Generated code would allocate for each of millions of small records.

// The wire types of the protobuf encoding, which are the lowest three bits of a key.
const VARINT: u64 = 0;
const FIXED_64: u64 = 1;
const DELIMITED: u64 = 2;
const FIXED_32: u64 = 5;

#[derive(Clone, Copy)]
pub enum Value<'a> {
    Varint(u64),
    /// Length-delimited, or of fixed width.
    Bytes(&'a [u8]),
}

#[inline]
pub fn varint(bytes: &mut &[u8]) -> Option<u64> {
    let mut value = 0;
    for shift in (0..70).step_by(7) {
        let byte = *bytes.split_off_first()?;
        value |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(value);
        }
    }
    None
}

/// Each field with its number, up to the first that is malformed.
#[inline]
pub fn fields(mut message: &[u8]) -> impl Iterator<Item = (u64, Value<'_>)> {
    std::iter::from_fn(move || {
        let key = varint(&mut message)?;
        let length = match key & 7 {
            VARINT => return Some((key >> 3, Value::Varint(varint(&mut message)?))),
            FIXED_64 => 8,
            DELIMITED => usize::try_from(varint(&mut message)?).ok()?,
            FIXED_32 => 4,
            _ => return None,
        };
        Some((key >> 3, Value::Bytes(message.split_off(..length)?)))
    })
}

/// Every occurrence of one field that is not a varint.
#[inline]
pub fn all(message: &[u8], number: u64) -> impl Iterator<Item = &[u8]> {
    fields(message).filter_map(move |field| match field {
        (own, Value::Bytes(bytes)) if own == number => Some(bytes),
        _ => None,
    })
}

pub fn integer(message: &[u8], number: u64) -> Option<u64> {
    fields(message).find_map(|field| match field {
        (own, Value::Varint(value)) if own == number => Some(value),
        _ => None,
    })
}
