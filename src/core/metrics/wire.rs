//! Protobuf fields as slices of their message. Generated code would allocate for each of millions of small records.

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
            0 => return Some((key >> 3, Value::Varint(varint(&mut message)?))),
            1 => 8,
            2 => usize::try_from(varint(&mut message)?).ok()?,
            5 => 4,
            _ => return None,
        };
        Some((key >> 3, Value::Bytes(message.split_off(..length)?)))
    })
}

/// Every occurrence of one field that is not a varint.
#[inline]
pub fn all(message: &[u8], number: u64) -> impl Iterator<Item = &[u8]> {
    fields(message).filter_map(move |field| {
        if let (own, Value::Bytes(bytes)) = field { (own == number).then_some(bytes) } else { None }
    })
}

pub fn integer(message: &[u8], number: u64) -> Option<u64> {
    fields(message)
        .find_map(|field| if let (own, Value::Varint(value)) = field { (own == number).then_some(value) } else { None })
}
