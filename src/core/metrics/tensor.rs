//! The number in a scalar `TensorProto`. The constants are from TensorFlow's `tensor.proto` and `types.proto`.

use half::{bf16, f16};

use super::wire::{self, Value};

const DTYPE: u64 = 1;
const CONTENT: u64 = 4;
const FLOAT_VAL: u64 = 5;
const DOUBLE_VAL: u64 = 6;
/// `int_val`, `int64_val`, `bool_val`, `half_val`, `uint32_val` and `uint64_val`.
const VARINT_VALS: [u64; 6] = [7, 10, 11, 13, 16, 17];

const DT_FLOAT: u64 = 1;
const DT_DOUBLE: u64 = 2;
const DT_INT32: u64 = 3;
const DT_UINT8: u64 = 4;
const DT_INT16: u64 = 5;
const DT_INT8: u64 = 6;
const DT_INT64: u64 = 9;
const DT_BOOL: u64 = 10;
const DT_BFLOAT16: u64 = 14;
const DT_UINT16: u64 = 17;
const DT_HALF: u64 = 19;
const DT_UINT32: u64 = 22;
const DT_UINT64: u64 = 23;

pub fn scalar(tensor: &[u8]) -> Option<f64> {
    let mut dtype = 0;
    // A tensor without values is filled with zeros.
    let mut bits = 0;
    for field in wire::fields(tensor) {
        match field {
            (DTYPE, Value::Varint(number)) => dtype = number,
            (CONTENT | FLOAT_VAL | DOUBLE_VAL, Value::Bytes(bytes)) => {
                let mut padded = [0; 8];
                padded.get_mut(..bytes.len())?.copy_from_slice(bytes);
                bits = u64::from_le_bytes(padded);
            }
            (field, Value::Varint(number)) if VARINT_VALS.contains(&field) => bits = number,
            (field, Value::Bytes(mut packed)) if VARINT_VALS.contains(&field) => bits = wire::varint(&mut packed)?,
            _ => {}
        }
    }
    Some(match dtype {
        DT_FLOAT => f32::from_bits(bits as u32).into(),
        DT_DOUBLE => f64::from_bits(bits),
        DT_HALF => f16::from_bits(bits as u16).into(),
        DT_BFLOAT16 => bf16::from_bits(bits as u16).into(),
        DT_INT8 => (bits as i8).into(),
        DT_INT16 => (bits as i16).into(),
        DT_INT32 => (bits as i32).into(),
        DT_INT64 => bits as i64 as f64,
        DT_BOOL | DT_UINT8 | DT_UINT16 | DT_UINT32 | DT_UINT64 => bits as f64,
        _ => return None,
    })
}
