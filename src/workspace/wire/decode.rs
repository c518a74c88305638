//! Reads postcard, and hands each path in it to the caller on the way.
//!
//! A path means something else on each machine. Changing them all here spares every query and answer from knowing of
//! hosts, and no new field can be forgotten. It also limits the depth, which postcard does not.

use std::any::TypeId;
use std::path::PathBuf;

use postcard::Error;
use postcard::de_flavors::Slice;
use serde::de::{self, Deserialize, DeserializeOwned, DeserializeSeed, IntoDeserializer, Visitor};

use crate::core::error::Cause;

/// The deepest JSON that is read takes three of these for each of its levels.
const DEEPEST: usize = 800;

/// `translate` is given each path, and gives the one to put in its place.
pub fn decode<T: DeserializeOwned>(bytes: &[u8], translate: &mut dyn FnMut(&str) -> String) -> Result<T, Cause> {
    let input = postcard::Deserializer::from_bytes(bytes);
    let mut decoder = Decoder { input, translate, depth: 0, longest_list: bytes.len() };
    let value = T::deserialize(&mut decoder).map_err(|_| Cause::HostGarbled)?;
    match decoder.input.finalize() {
        Ok([]) => Ok(value),
        _ => Err(Cause::HostGarbled),
    }
}

struct Decoder<'de, 'a> {
    input: postcard::Deserializer<'de, Slice<'de>>,
    translate: &'a mut dyn FnMut(&str) -> String,
    depth: usize,
    longest_list: usize,
}

impl Decoder<'_, '_> {
    fn length(&mut self) -> Result<usize, Error> {
        let length = usize::deserialize(&mut self.input)?;
        if length > self.longest_list { Err(Error::DeserializeUnexpectedEnd) } else { Ok(length) }
    }

    fn descend(&mut self) -> Result<(), Error> {
        self.depth += 1;
        if self.depth > DEEPEST { Err(Error::DeserializeBadEncoding) } else { Ok(()) }
    }
}

macro_rules! as_postcard_does {
    ($($method:ident)*) => {
        $(fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            (&mut self.input).$method(visitor)
        })*
    };
}

impl<'de> de::Deserializer<'de> for &mut Decoder<'de, '_> {
    type Error = Error;

    as_postcard_does! {
        deserialize_any deserialize_identifier deserialize_ignored_any deserialize_unit deserialize_bool
        deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128
        deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128
        deserialize_f32 deserialize_f64 deserialize_char deserialize_str deserialize_bytes deserialize_byte_buf
    }

    fn is_human_readable(&self) -> bool {
        false
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let text = <&str>::deserialize(&mut self.input)?;
        if typeid::of::<V::Value>() == TypeId::of::<PathBuf>() {
            visitor.visit_string((self.translate)(text))
        } else {
            visitor.visit_borrowed_str(text)
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if bool::deserialize(&mut self.input)? { visitor.visit_some(self) } else { visitor.visit_none() }
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_unit()
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let length = self.length()?;
        self.deserialize_tuple(length, visitor)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value, Error> {
        self.descend()?;
        let value = visitor.visit_seq(Items { decoder: &mut *self, left: length });
        self.depth -= 1;
        value
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        length: usize,
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.deserialize_tuple(length, visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let left = self.length()?;
        self.descend()?;
        let value = visitor.visit_map(Items { decoder: &mut *self, left });
        self.depth -= 1;
        value
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.deserialize_tuple(fields.len(), visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.descend()?;
        let value = visitor.visit_enum(&mut *self);
        self.depth -= 1;
        value
    }
}

/// The elements of a list, or the entries of a map.
struct Items<'d, 'de, 'a> {
    decoder: &'d mut Decoder<'de, 'a>,
    left: usize,
}

impl<'de> de::SeqAccess<'de> for Items<'_, 'de, '_> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Error> {
        if self.left == 0 {
            return Ok(None);
        }
        self.left -= 1;
        seed.deserialize(&mut *self.decoder).map(Some)
    }
}

impl<'de> de::MapAccess<'de> for Items<'_, 'de, '_> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Error> {
        de::SeqAccess::next_element_seed(self, seed)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Error> {
        seed.deserialize(&mut *self.decoder)
    }
}

impl<'de> de::EnumAccess<'de> for &mut Decoder<'de, '_> {
    type Error = Error;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self), Error> {
        let index = u32::deserialize(&mut self.input)?;
        Ok((seed.deserialize(IntoDeserializer::<Error>::into_deserializer(index))?, self))
    }
}

impl<'de> de::VariantAccess<'de> for &mut Decoder<'de, '_> {
    type Error = Error;

    fn unit_variant(self) -> Result<(), Error> {
        Ok(())
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Error> {
        seed.deserialize(self)
    }

    fn tuple_variant<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value, Error> {
        de::Deserializer::deserialize_tuple(self, length, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, fields: &'static [&'static str], visitor: V) -> Result<V::Value, Error> {
        de::Deserializer::deserialize_tuple(self, fields.len(), visitor)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::prelude::*;

    use super::*;
    use crate::core::error::Error as Failure;
    use crate::core::json::Json;
    use crate::core::run::Run;
    use crate::core::testing::seeded;
    use crate::workspace::wire::encode;

    type Nested = (String, BTreeMap<PathBuf, Option<Vec<Failure>>>, f64);

    fn nested(prefix: &str) -> Nested {
        let path = |name: &str| PathBuf::from(format!("{prefix}{name}"));
        let failure = Cause::NotesDamaged { backup: path("/b") }.at(path("/c"));
        ("/text".to_owned(), BTreeMap::from([(path("/a"), Some(vec![failure]))]), f64::INFINITY)
    }

    #[test]
    fn every_path_is_translated_and_no_text() {
        let bytes = encode(&nested("")).unwrap();
        assert_eq!(decode(&bytes, &mut |path| format!("box:{path}")), Ok(nested("box:")));
    }

    #[test]
    fn the_deepest_json_travels_and_endless_nesting_is_refused() {
        let object = |depth| format!("{}1{}", "{\"a\":".repeat(depth), "}".repeat(depth));
        let deepest = (1..2000).map_while(|depth| Json::parse(&object(depth)).ok()).last().unwrap();
        assert_eq!(decode(&encode(&deepest).unwrap(), &mut str::to_owned), Ok(deepest));

        let one_level = encode(&Json::parse("[null]").unwrap()).unwrap();
        let endless = one_level[..2].repeat(1_000_000);
        assert_eq!(decode::<Json>(&endless, &mut str::to_owned), Err(Cause::HostGarbled));
    }

    proptest! {
        #![proptest_config(seeded(512))]

        #[test]
        fn damaged_bytes_are_read_as_postcard_reads_them_or_refused(flips in prop::collection::vec(any::<(usize, u8)>(), 1..4)) {
            let mut bytes = encode(&(nested("").1, Run::unsaved("/runs/one".as_ref()))).unwrap();
            for (place, byte) in flips {
                let place = place % bytes.len();
                bytes[place] = byte;
            }
            type Both = (BTreeMap<PathBuf, Option<Vec<Failure>>>, Run);
            let expected = postcard::take_from_bytes::<Both>(&bytes).ok().filter(|(_, rest)| rest.is_empty());
            prop_assert_eq!(decode::<Both>(&bytes, &mut str::to_owned).ok(), expected.map(|(both, _)| both));
        }
    }
}
