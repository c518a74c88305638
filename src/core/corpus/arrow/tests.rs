use std::io::Cursor;

use arrow_array::builder::{Float64Builder, ListBuilder, StringBuilder, StructBuilder};
use arrow_array::types::Int32Type;
use arrow_array::{DictionaryArray, LargeStringArray};
use arrow_ipc::CompressionType;
use arrow_ipc::writer::{FileWriter, IpcWriteOptions, StreamWriter};
use arrow_schema::{DataType, Field};
use proptest::prelude::*;

use super::*;

const ROWS: [&str; 2] = [
    r#"{"text":"一","kind":"a","messages":[{"role":"user","weight":1.0}]}"#,
    r#"{"text":null,"kind":"a","messages":[]}"#,
];

fn table() -> RecordBatch {
    let fields = vec![Field::new("role", DataType::Utf8, true), Field::new("weight", DataType::Float64, true)];
    let mut messages = ListBuilder::new(StructBuilder::from_fields(fields, 1));
    messages.values().field_builder::<StringBuilder>(0).unwrap().append_value("user");
    messages.values().field_builder::<Float64Builder>(1).unwrap().append_value(1.0);
    messages.values().append(true);
    messages.append(true);
    messages.append(true);
    RecordBatch::try_from_iter([
        ("text", Arc::new(LargeStringArray::from(vec![Some("一"), None])) as ArrayRef),
        ("kind", Arc::new(DictionaryArray::<Int32Type>::from_iter(["a", "a"]))),
        ("messages", Arc::new(messages.finish())),
    ])
    .unwrap()
}

/// As a stream and as a file, each plain and compressed in both ways.
fn files() -> Vec<Vec<u8>> {
    let table = table();
    let mut files = Vec::new();
    for codec in [None, Some(CompressionType::LZ4_FRAME), Some(CompressionType::ZSTD)] {
        let options = IpcWriteOptions::default().try_with_compression(codec).unwrap();
        let mut stream = StreamWriter::try_new_with_options(Vec::new(), &table.schema(), options.clone()).unwrap();
        stream.write(&table).unwrap();
        let mut file = FileWriter::try_new_with_options(Vec::new(), &table.schema(), options).unwrap();
        file.write(&table).unwrap();
        files.extend([stream.into_inner().unwrap(), file.into_inner().unwrap()]);
    }
    files
}

fn read(bytes: &[u8]) -> Result<Vec<String>, Cause> {
    let mut arrow = Arrow::open(Box::new(Cursor::new(bytes.to_vec())))?.select(&["text", "kind", "messages"]);
    let mut rows = Vec::new();
    while let Some(row) = arrow.next_row()? {
        rows.push(row.to_string());
    }
    assert_eq!(arrow.next_row(), Ok(None));
    Ok(rows)
}

#[test]
fn streams_and_files_give_their_rows() {
    for file in files() {
        assert_eq!(read(&file).unwrap(), ROWS);
        let arrow = Arrow::open(Box::new(Cursor::new(file))).unwrap();
        assert_eq!(arrow.text_columns(), ["text", "kind"]);
        assert_eq!(arrow.likely_chat_columns(), ["messages"]);
    }
}

#[test]
fn a_stream_that_is_cut_inside_its_rows_says_so() {
    let stream = &files()[0];
    let size = stream.len() - 20;
    assert!(matches!(read(&stream[..size]), Err(Cause::Cut { size: found, .. }) if found == size as u64));
}

#[test]
fn an_unfinished_copy_gives_all_rows_or_an_error() {
    for file in files() {
        for kept in 0..file.len() - 8 {
            let mut bytes = file[..kept].to_vec();
            // A stream may end between two messages, so only the file format shows every cut.
            if file.starts_with(&FILE_MAGIC) {
                assert!(read(&bytes).ok().is_none_or(|rows| rows == ROWS), "cut at {kept}");
            }
            bytes.resize(file.len(), 0);
            assert!(read(&bytes).ok().is_none_or(|rows| rows == ROWS), "zeros from {kept}");
        }
    }
}

#[test]
fn damage_gives_an_error_or_no_more_rows_than_were_there() {
    let files = files();
    let changes = prop::collection::vec((any::<prop::sample::Index>(), prop_oneof![any::<u8>(), Just(0x7f)]), 1..4);
    proptest!(crate::core::testing::seeded(3000), |(mut file in prop::sample::select(files), changes in changes)| {
        for (place, byte) in changes {
            *place.get_mut(&mut file) = byte;
        }
        // Where the names of all columns are damaged, the rows are empty, and their number is anyone's guess.
        let Ok(arrow) = Arrow::open(Box::new(Cursor::new(file.clone()))) else { return Ok(()) };
        if arrow.text_columns().contains(&"text".to_owned()) {
            prop_assert!(read(&file).map_or(true, |rows| rows.len() <= ROWS.len()));
        }
    });
}
