//! From a tensor's bytes to numbers.

use bytemuck::{Pod, cast_slice};
use half::slice::HalfFloatSliceExt;

/// Numbers in the narrowest float that holds them.
pub enum Values<'a> {
    Single(&'a [f32]),
    Double(&'a [f64]),
}

/// Keeps its buffers from one block of bytes to the next.
#[derive(Default)]
pub struct Decoder {
    singles: Vec<f32>,
    doubles: Vec<f64>,
}

impl Decoder {
    /// `bytes` are aligned to eight. A complex number gives its two parts; a type unknown here gives nothing.
    pub fn decode<'a>(&'a mut self, dtype: &str, bytes: &'a [u8]) -> Values<'a> {
        let singles = &mut self.singles;
        let doubles = &mut self.doubles;
        match dtype {
            "F32" | "C64" => Values::Single(cast_slice(bytes)),
            "F64" => Values::Double(cast_slice(bytes)),
            "F16" => {
                singles.resize(bytes.len() / 2, 0.0);
                cast_slice::<_, half::f16>(bytes).convert_to_f32_slice(singles);
                Values::Single(singles)
            }
            "BF16" => Values::Single(each(bytes, singles, |bits: u16| f32::from_bits(u32::from(bits) << 16))),
            "BOOL" | "U8" => Values::Single(each(bytes, singles, |value: u8| value.into())),
            "I8" => Values::Single(each(bytes, singles, |value: i8| value.into())),
            "U16" => Values::Single(each(bytes, singles, |value: u16| value.into())),
            "I16" => Values::Single(each(bytes, singles, |value: i16| value.into())),
            "U32" => Values::Double(each(bytes, doubles, |value: u32| value.into())),
            "I32" => Values::Double(each(bytes, doubles, |value: i32| value.into())),
            "U64" => Values::Double(each(bytes, doubles, |value: u64| value as f64)),
            "I64" => Values::Double(each(bytes, doubles, |value: i64| value as f64)),
            "F4" => {
                let table: [f32; 16] = std::array::from_fn(|bits| minifloat(bits as u8, 2, 1, 1));
                singles.clear();
                singles.extend(bytes.iter().flat_map(|pair| [pair & 15, pair >> 4]).map(|bits| table[bits as usize]));
                Values::Single(singles)
            }
            _ => match float8_table(dtype) {
                Some(table) => Values::Single(each(bytes, singles, |bits: u8| table[bits as usize])),
                None => Values::Single(&[]),
            },
        }
    }
}

impl Values<'_> {
    pub fn widen_into(&self, doubles: &mut Vec<f64>) {
        match self {
            Self::Single(values) => doubles.extend(values.iter().map(|&value| f64::from(value))),
            Self::Double(values) => doubles.extend_from_slice(values),
        }
    }
}

fn each<'a, S: Pod, T>(bytes: &[u8], out: &'a mut Vec<T>, convert: impl Fn(S) -> T) -> &'a [T] {
    out.clear();
    out.extend(cast_slice(bytes).iter().map(|&value| convert(value)));
    out
}

fn float8_table(dtype: &str) -> Option<[f32; 256]> {
    let value: fn(u8) -> f32 = match dtype {
        "F8_E4M3" => |bits| if bits & 0x7f == 0x7f { f32::NAN } else { minifloat(bits, 4, 3, 7) },
        "F8_E5M2" => |bits| half::f16::from_bits(u16::from(bits) << 8).to_f32(),
        "F8_E4M3FNUZ" => |bits| if bits == 0x80 { f32::NAN } else { minifloat(bits, 4, 3, 8) },
        "F8_E5M2FNUZ" => |bits| if bits == 0x80 { f32::NAN } else { minifloat(bits, 5, 2, 16) },
        "F8_E8M0" => |bits| if bits == 0xff { f32::NAN } else { 2f64.powi(i32::from(bits) - 127) as f32 },
        _ => return None,
    };
    Some(std::array::from_fn(|bits| value(bits as u8)))
}

/// A float of a sign, an exponent and a mantissa in which every pattern is a number.
fn minifloat(bits: u8, exponent_bits: u8, mantissa_bits: u8, bias: i32) -> f32 {
    let fraction = f32::from(bits & ((1 << mantissa_bits) - 1)) / f32::from(1u8 << mantissa_bits);
    let size = match i32::from((bits >> mantissa_bits) & ((1 << exponent_bits) - 1)) {
        0 => fraction * 2f32.powi(1 - bias),
        exponent => (1.0 + fraction) * 2f32.powi(exponent - bias),
    };
    if bits >> (exponent_bits + mantissa_bits) == 0 { size } else { -size }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn first(dtype: &str, bits: u64) -> f64 {
        let mut values = Vec::new();
        Decoder::default().decode(dtype, cast_slice(&[bits])).widen_into(&mut values);
        values[0]
    }

    #[test]
    fn each_type_reaches_its_documented_extremes() {
        let extremes = [
            ("F16", 0x7bff, 65504.0),
            ("BF16", 0xc040, -3.0),
            ("F8_E4M3", 0x7e, 448.0),
            ("F8_E4M3", 0x81, -0.001953125),
            ("F8_E5M2", 0x7b, 57344.0),
            ("F8_E5M2", 0x7c, f64::INFINITY),
            ("F8_E4M3FNUZ", 0x7f, 240.0),
            ("F8_E5M2FNUZ", 0xff, -57344.0),
            ("F8_E8M0", 128, 2.0),
            ("F4", 0x0f, -6.0),
            ("I8", 0x80, -128.0),
            ("I32", 0x7fff_ffff, 2_147_483_647.0),
            ("U64", u64::MAX, 2f64.powi(64)),
        ];
        for (dtype, bits, value) in extremes {
            assert_eq!(first(dtype, bits), value, "{dtype}");
        }
        assert!(first("F8_E4M3", 0xff).is_nan() && first("F8_E5M2FNUZ", 0x80).is_nan());
    }
}
