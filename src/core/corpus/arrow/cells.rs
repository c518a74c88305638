//! The cells of Arrow's arrays as JSON, which is what `datasets` hands to a template. Each function takes what it
//! builds off `room`, and gives nothing once that is used up.

use arrow_array::cast::AsArray;
use arrow_array::types::{
    Float32Type, Float64Type, Int8Type, Int16Type, Int32Type, Int64Type, UInt8Type, UInt16Type, UInt32Type, UInt64Type,
};
use arrow_array::{Array, ArrayRef, ArrowPrimitiveType, downcast_dictionary_array};
use arrow_schema::{DataType, Field, Fields};

use crate::core::json::Json;

pub fn is_text(kind: &DataType) -> bool {
    match kind {
        DataType::Utf8 | DataType::LargeUtf8 | DataType::Utf8View => true,
        DataType::Dictionary(_, values) => is_text(values),
        _ => false,
    }
}

/// The names of the fields of a list's items.
pub fn item_fields(kind: &DataType) -> Vec<&str> {
    let (DataType::List(item) | DataType::LargeList(item) | DataType::FixedSizeList(item, _)) = kind else {
        return Vec::new();
    };
    let DataType::Struct(fields) = item.data_type() else { return Vec::new() };
    fields.iter().map(|field| field.name().as_str()).collect()
}

pub fn object(fields: &Fields, columns: &[ArrayRef], row: usize, room: &mut usize) -> Option<Json> {
    let mut entries = Vec::new();
    for (field, column) in fields.iter().zip(columns) {
        *room = room.checked_sub(field.name().len())?;
        entries.push((field.name().clone(), of_field(field, column, row, room)?));
    }
    Some(Json::Object(entries))
}

/// The `Json` feature of `datasets` is a string that Python gets parsed.
fn of_field(field: &Field, array: &dyn Array, row: usize, room: &mut usize) -> Option<Json> {
    let value = cell(array, row, room)?;
    match value.text() {
        Some(text) if field.extension_type_name() == Some("arrow.json") => Some(Json::parse(text).unwrap_or(value)),
        _ => Some(value),
    }
}

fn cell(array: &dyn Array, row: usize, room: &mut usize) -> Option<Json> {
    *room = room.checked_sub(size_of::<Json>())?;
    if array.is_null(row) {
        return Some(Json::Null);
    }
    Some(match array.data_type() {
        DataType::Utf8 => text(array.as_string::<i32>().value(row), room)?,
        DataType::LargeUtf8 => text(array.as_string::<i64>().value(row), room)?,
        DataType::Utf8View => text(array.as_string_view().value(row), room)?,
        DataType::Boolean => Json::Bool(array.as_boolean().value(row)),
        DataType::Int8 => whole::<Int8Type>(array, row),
        DataType::Int16 => whole::<Int16Type>(array, row),
        DataType::Int32 => whole::<Int32Type>(array, row),
        DataType::Int64 => whole::<Int64Type>(array, row),
        DataType::UInt8 => whole::<UInt8Type>(array, row),
        DataType::UInt16 => whole::<UInt16Type>(array, row),
        DataType::UInt32 => whole::<UInt32Type>(array, row),
        DataType::UInt64 => whole::<UInt64Type>(array, row),
        DataType::Float32 => Json::of_float(array.as_primitive::<Float32Type>().value(row).into()),
        DataType::Float64 => Json::of_float(array.as_primitive::<Float64Type>().value(row)),
        DataType::Struct(fields) => object(fields, array.as_struct().columns(), row, room)?,
        DataType::List(item) => list(item, &array.as_list::<i32>().value(row), room)?,
        DataType::LargeList(item) => list(item, &array.as_list::<i64>().value(row), room)?,
        DataType::FixedSizeList(item, _) => list(item, &array.as_fixed_size_list().value(row), room)?,
        // Pictures, sounds and dates are nothing that a template prints.
        _ => downcast_dictionary_array! {
            array => cell(array.values(), array.key(row).unwrap_or(0), room)?,
            _ => Json::Null
        },
    })
}

fn text(text: &str, room: &mut usize) -> Option<Json> {
    *room = room.checked_sub(text.len())?;
    Some(Json::Text(text.to_owned()))
}

fn whole<T: ArrowPrimitiveType<Native: ToString>>(array: &dyn Array, row: usize) -> Json {
    Json::Number(array.as_primitive::<T>().value(row).to_string().into())
}

fn list(item: &Field, items: &dyn Array, room: &mut usize) -> Option<Json> {
    (0..items.len()).map(|row| of_field(item, items, row, room)).collect::<Option<_>>().map(Json::Array)
}
