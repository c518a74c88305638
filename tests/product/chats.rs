//! Chats: `tokenize --chat`, `stats` on rows of messages, and both in the window.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use parquet::data_type::{ByteArray, ByteArrayType};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::*;
use crate::tokenizing::tiny;

/// The tiny vocabulary has a token for each capital, digit and line end, so lengths can be counted by hand.
const TEMPLATE: &str = "{% for m in messages %}\
    {% if m.role == 'tool' %}{{ raise_exception('No tools here') }}{% endif %}\
    {{ m.role[0] | upper }}:{% if m.role == 'assistant' %}{% generation %}{{ m.content }}{{ eos_token }}\
    {% endgeneration %}{% else %}{{ m.content }}{{ eos_token }}{% endif %}{{ '\\n' }}{% endfor %}\
    {% if add_generation_prompt %}A:{% endif %}";

pub fn model() -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let model = folder.path().join("model");
    write(&model.join("tokenizer.json"), std::fs::read(tiny("tokenizer.json")).unwrap());
    let config = json!({ "eos_token": { "content": "<|a|>" }, "bos_token": "<|a|>", "chat_template": TEMPLATE });
    write(&model.join("tokenizer_config.json"), config.to_string());
    (folder, model)
}

/// It takes 8 tokens beside the two texts.
pub fn chat(question: &str, answer: &str) -> Value {
    json!([{ "role": "user", "content": question }, { "role": "assistant", "content": answer }])
}

/// At a length of 13 the first fits, the second loses only its last line end, the third its end token, and the
/// fourth its answer.
const ROWS: [(&str, &str); 4] = [("1", "2"), ("111", "222"), ("111", "2222"), ("1111111", "22")];

pub fn rows() -> String {
    ROWS.map(|(question, answer)| json!({ "id": "x", "messages": chat(question, answer) }).to_string() + "\n").concat()
}

fn figures(path: &Path, model: &Path) -> Value {
    let stats = trainscope!("stats", path, "--vocab", model, "--seq-len", "13", "--json").json();
    ["doc_count", "total_tokens", "percentiles", "over_length"].map(|key| stats[key].clone()).into()
}

#[test]
fn a_chat_gives_its_text_its_turns_and_what_is_trained_on() {
    let (folder, model) = model();
    let file = write(&folder.path().join("chat.json"), chat("1", "22").to_string());
    let answer = trainscope!("tokenize", model, "--chat", file, "--generation-prompt", "--json").json();
    assert_eq!(answer["text"], "U:1<|a|>\nA:22<|a|>\nA:");
    assert_eq!(answer["assistant_mask"], json!([0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 0, 0, 0]));
    assert_eq!(list(&answer["turns"]).iter().map(|turn| &turn["tokens"]).collect::<Vec<_>>(), [5, 6, 2]);

    let twice = write(&folder.path().join("twice.jinja"), "{{ bos_token }}{{ bos_token }}");
    assert!(trainscope!("tokenize", model, "--chat", file, "--chat-template", twice).err.contains("BOS twice"));
    write(&model.join("chat_template.jinja"), "file\n");
    write(&model.join("additional_chat_templates/tool_use.jinja"), "{{ tools | tojson }}");
    assert_eq!(trainscope!("tokenize", model, "--chat", file, "--json").json()["text"], "file");
    write(&file, json!({ "messages": chat("1", "2"), "tools": [{ "b": 1.0, "a": "<" }] }).to_string());
    assert_eq!(trainscope!("tokenize", model, "--chat", file, "--json").json()["text"], r#"[{"b": 1.0, "a": "<"}]"#);
    trainscope!("tokenize", tiny("tokenizer.json"), "--chat", file).assert_refused(&["no chat template"]);
}

pub fn write_parquet(path: &Path) -> PathBuf {
    let schema = "message rows { required group messages (LIST) { repeated group list { required group element {
        required binary role (STRING); required binary content (STRING); } } } }";
    let schema = Arc::new(parquet::schema::parser::parse_message_type(schema).unwrap());
    let file = std::fs::File::create(path).unwrap();
    let mut writer = parquet::file::writer::SerializedFileWriter::new(file, schema, Arc::default()).unwrap();
    let mut group = writer.next_row_group().unwrap();
    for pairs in [[("user", "assistant"); 4], ROWS] {
        let values: Vec<_> = pairs.iter().flat_map(|&(first, second)| [first, second]).map(ByteArray::from).collect();
        let mut column = group.next_column().unwrap().unwrap();
        column.typed::<ByteArrayType>().write_batch(&values, Some(&[1; 8]), Some(&[0, 1].repeat(4))).unwrap();
        column.close().unwrap();
    }
    group.close().unwrap();
    writer.close().unwrap();
    path.to_owned()
}

#[test]
fn chat_rows_count_the_same_in_every_format() {
    let (folder, model) = model();
    let file = |name: &str, content: String| write(&folder.path().join(name), content);
    let sharegpt = ROWS.map(|(question, answer)| {
        json!({ "conversations": [{ "from": "human", "value": question }, { "from": "gpt", "value": answer }] })
    });
    let refused = r#"{"messages": [{"role": "tool", "content": "3"}]}"#;
    let expected = json!([
        4,
        56,
        { "p50": 14, "p90": 17, "p99": 17 },
        { "documents": 3, "tokens": 7, "chats_judged": 4, "chats_without_answer": 1, "chats_without_end": 2 },
    ]);
    for path in [
        file("rows.jsonl", rows()),
        file("mac.jsonl", rows().replace('\n', "\r")),
        file("refused.jsonl", format!("{}{refused}\n", rows())),
        file("sharegpt.json", serde_json::to_string_pretty(&sharegpt).unwrap()),
        write_parquet(&folder.path().join("rows.parquet")),
    ] {
        assert_eq!(figures(&path, &model), expected, "{path:?}");
    }
    let warning = trainscope!("stats", folder.path().join("refused.jsonl"), "--vocab", model).err;
    assert!(warning.contains("row 5") && warning.contains("No tools here"), "{warning}");
    let strict = file("strict.jinja", "{% for m in messages if m.role == 'user' %}{{ m.content }}{% endfor %}".into());
    let warnings = |rows: String| trainscope!("stats", file("roles.jsonl", rows), "--chat-template", strict).err;
    assert_eq!(warnings(rows()), "");
    assert!(warnings(rows().replace("assistant", "Bot")).contains("“Bot” at row 1"));
    let untemplated = trainscope!("stats", folder.path().join("rows.jsonl"), "--json").json();
    assert_eq!(untemplated["total_chars"], 28);
    assert_eq!(untemplated["problems"][0]["code"], "chats_without_template");

    // The first row is longer than the start that is read to find the fields.
    let long = json!({ "messages": chat(&"1".repeat(400_000), "2") }).to_string();
    assert_eq!(figures(&file("long.jsonl", long), &model)[1], 400_009);
}

/// The texts `one` and `three`.
pub fn arrow_stream() -> Vec<u8> {
    let texts: arrow_array::ArrayRef = Arc::new(arrow_array::StringArray::from(vec!["one", "three"]));
    let table = arrow_array::RecordBatch::try_from_iter([("text", texts)]).unwrap();
    let mut writer = arrow_ipc::writer::StreamWriter::try_new(Vec::new(), &table.schema()).unwrap();
    writer.write(&table).unwrap();
    writer.into_inner().unwrap()
}

#[test]
fn a_saved_folder_is_its_listed_shards() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["train/data-0.arrow", "train/cache-1.arrow", "train/left-over.arrow"] {
        write(&folder.path().join(name), arrow_stream());
    }
    write(&folder.path().join("dataset_dict.json"), r#"{"splits": ["train"]}"#);
    let state = json!({ "_data_files": [{ "filename": "data-0.arrow" }, { "filename": "data-1.arrow" }] });
    write(&folder.path().join("train/state.json"), state.to_string());
    let ran = trainscope!("stats", folder.path(), "--json");
    assert_eq!(ran.json()["total_chars"], 8);
    assert!(ran.err.contains("data-1.arrow"), "{}", ran.err);
    Screen::open(&[folder.path()]).expect("three");
}

#[test]
fn a_chat_is_edited_pasted_and_rendered_with_another_template() {
    let (folder, model) = model();
    let mut screen = Screen::open(&[&model]);
    screen.click("Try a chat");
    screen.fill("Text of message 1", "111");
    screen.fill("Text of message 2", "2");
    screen.expect("12 tokens");
    screen.expect("Trained on");
    screen.click("Generation prompt");
    screen.expect("14 tokens");
    screen.click("Add a message");
    screen.click("Role of message 3");
    screen.click("tool");
    screen.expect("No tools here");
    screen.click("Remove message 3");
    screen.expect("14 tokens");
    screen.harness.event(egui::Event::Paste("[{\"role\": ".into()));
    screen.expect("line 1");
    screen.fill("Paste a list of messages, or a row of a dataset", &chat("1", "2").to_string());
    screen.expect("12 tokens");

    let template = write(&folder.path().join("own.jinja"), "{{ tools | length }}");
    screen.click("Tools");
    screen.fill("Paste a JSON list of tools", "[{}, {}]");
    screen.click("Template");
    screen.click("From a file…");
    screen.answer(&template);
    screen.expect("1 token");
    write(&template, "{{ bos_token }}{{ bos_token }}");
    screen.expect("BOS twice");
}

#[test]
fn a_dataset_shows_what_a_length_cuts_and_opens_its_rows() {
    let (folder, model) = model();
    let mut screen = Screen::open(&[&model, &write(&folder.path().join("rows.jsonl"), rows())]);
    screen.harness.set_size(egui::vec2(1300.0, 1400.0));
    screen.click("50%: 14");
    screen.expect("50% of the documents");
    screen.expect("Chats that lose their end token");
    screen.expect("The longest, at row 4 of rows.jsonl");
    screen.click("1111111↵22");
    screen.expect("2 · assistant");
    screen.expect("17 tokens");
}

#[test]
fn comparing_vocabularies_says_that_chats_are_counted_without_their_template() {
    let (folder, model) = model();
    let compare = |corpus: PathBuf| trainscope!("vocab", "compare", model, tiny("tokenizer.json"), "--corpus", corpus);
    let of_chats = compare(write(&folder.path().join("rows.jsonl"), rows()));
    assert!((of_chats.out + &of_chats.err).contains("without their template"));
    let of_text = compare(write(&folder.path().join("plain.txt"), "111"));
    assert!(of_text.status == 0 && !(of_text.out + &of_text.err).contains("template"));
}

#[test]
fn a_system_prompt_that_the_template_slips_into_the_first_turn_is_told_of() {
    const REMARK: &str = "includes a system prompt that the template adds";
    for (before, is_told) in [("", false), ("{% if loop.first %}system:9{% endif %}", true)] {
        let (_folder, model) = model();
        let template = format!("{{% for m in messages %}}{before}{{{{ m.content }}}}{{% endfor %}}");
        write(&model.join("chat_template.jinja"), template);
        let mut screen = Screen::open(&[&model]);
        screen.click("Try a chat");
        screen.fill("Text of message 1", "111");
        screen.expect("1 · user");
        assert_eq!(screen.shows(REMARK), is_told);
    }
}
