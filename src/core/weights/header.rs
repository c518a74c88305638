//! The header of a safetensors file: which tensors it holds, and where.

use std::io::Read;
use std::ops::Range;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::core::coded::Size;
use crate::core::error::{At, Cause, Result};
use crate::core::files::{self, MB};
use crate::core::json::Json;

const HEADER_LIMIT: u64 = 100 * MB;
/// The header's length comes first, in this many bytes.
const PREFIX: u64 = 8;

/// A tensor's type, shape and place in its file, without its values.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tensor {
    /// As in the header, such as `F32`.
    pub dtype: String,
    pub shape: Vec<u64>,
    /// Counted from the start of the file.
    pub(super) bytes: Range<u64>,
    /// Which of a model's files.
    pub(super) file: usize,
}

impl Tensor {
    pub fn elements(&self) -> u64 {
        self.shape.iter().product()
    }

    /// The size of one element.
    pub fn bits(&self) -> u64 {
        bits_of(&self.dtype).unwrap_or(0)
    }

    pub(super) fn bytes_of(&self, elements: Range<u64>) -> Range<u64> {
        let place = |element| self.bytes.start + element * self.bits() / 8;
        place(elements.start)..place(elements.end)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Header {
    /// In the order of their data.
    pub(super) tensors: Vec<(String, Tensor)>,
    file_size: u64,
}

impl Header {
    /// The header's JSON and the file's size.
    pub fn read_raw(path: &Path) -> Result<(Vec<u8>, u64)> {
        let (mut file, size) = files::open(path)?;
        let mut prefix = [0; PREFIX as usize];
        match size {
            0 => return Err(Cause::Empty.at(path)),
            1..PREFIX => return Err(Cause::Cut { size, expected: PREFIX }.at(path)),
            _ => file.read_exact(&mut prefix).at(path)?,
        }
        let length = u64::from_le_bytes(prefix);
        if length > HEADER_LIMIT {
            let start = files::head(path, 64)?;
            let cause = match start.get(PREFIX as usize) {
                _ if files::is_lfs_pointer(&start) => Cause::LfsPointer,
                Some(b'{') => Cause::TooLarge { limit: Size(HEADER_LIMIT) },
                _ => Cause::BadHeader,
            };
            return Err(cause.at(path));
        }
        if PREFIX + length > size {
            return Err(Cause::Cut { size, expected: PREFIX + length }.at(path));
        }
        let mut raw = vec![0; length as usize];
        file.read_exact(&mut raw).at(path)?;
        Ok((raw, size))
    }

    /// The notes that the file's writer added, or null.
    pub fn metadata(path: &Path) -> Result<Json> {
        let (raw, _) = Self::read_raw(path)?;
        Ok(Json::parse(&String::from_utf8_lossy(&raw)).at(path)?["__metadata__"].clone())
    }

    pub fn parse(raw: &[u8]) -> Result<Self, Cause> {
        let json = str::from_utf8(raw).ok().and_then(|text| Json::parse(text).ok());
        let json = json.filter(Json::is_object).ok_or(Cause::BadHeader)?;
        let data_start = PREFIX + raw.len() as u64;
        let mut tensors = (json.entries().iter())
            .filter(|(name, _)| name != "__metadata__")
            .map(|(name, entry)| {
                Ok((name.clone(), tensor(entry, data_start).ok_or_else(|| Cause::BadTensor { name: name.clone() })?))
            })
            .collect::<Result<Vec<_>, Cause>>()?;
        tensors.sort_by_key(|(_, tensor)| (tensor.bytes.start, tensor.bytes.end));
        let mut file_size = data_start;
        for (name, tensor) in &tensors {
            if tensor.bytes.start != file_size {
                return Err(Cause::BadTensor { name: name.clone() });
            }
            file_size = tensor.bytes.end;
        }
        Ok(Self { tensors, file_size })
    }

    pub fn fits(&self, size: u64) -> Result<(), Cause> {
        let expected = self.file_size;
        match size.cmp(&expected) {
            std::cmp::Ordering::Less => Err(Cause::Cut { size, expected }),
            std::cmp::Ordering::Equal => Ok(()),
            std::cmp::Ordering::Greater => Err(Cause::Overlong { size, expected }),
        }
    }
}

fn tensor(entry: &Json, data_start: u64) -> Option<Tensor> {
    let [start, end] = entry["data_offsets"].items() else { return None };
    let bytes = data_start.checked_add(start.count()?)?..data_start.checked_add(end.count()?)?;
    let shape = entry["shape"].items().iter().map(Json::count).collect::<Option<Vec<_>>>()?;
    let elements = shape.iter().try_fold(1u64, |product, &side| product.checked_mul(side))?;
    let dtype = entry["dtype"].text()?;
    let bits = bytes.end.checked_sub(bytes.start)?.checked_mul(8)?;
    (elements.checked_mul(bits_of(dtype)?)? == bits).then(|| Tensor { file: 0, dtype: dtype.into(), shape, bytes })
}

/// Every type but `BOOL` has its width in its name: `BF16`, `F8_E4M3`, `C64`.
fn bits_of(dtype: &str) -> Option<u64> {
    if dtype == "BOOL" {
        return Some(8);
    }
    let bits = dtype.split('_').next()?.trim_start_matches(char::is_alphabetic).parse().ok()?;
    (bits > 0).then_some(bits)
}
