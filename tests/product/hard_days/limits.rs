//! Each limit from both sides: just inside it works, and just outside is refused with the limit's figure.

use std::fs;
use std::io::Write;

use tempfile::TempDir;

use crate::support::*;
use crate::tokenizing::tiny;
use crate::{chats, choosing};

#[test]
fn a_file_past_its_limit_is_refused_by_its_size() {
    let folder = tempfile::tempdir().unwrap();
    let sparse = |name: &str, start: &[u8], size: u64| {
        let path = write(&folder.path().join(name), start);
        fs::File::options().write(true).open(&path).unwrap().set_len(size).unwrap();
        path
    };
    let config = sparse("run/train_config.json", b"{", (64 << 20) + 1);
    trainscope!("diff", config, config).assert_refused(&["train_config.json", "64 MB"]);
    trainscope!("vocab", "list", sparse("tokenizer.json", b"{", (512 << 20) + 1)).assert_refused(&["512 MB"]);
    let header = [&((100u64 << 20) + 1).to_le_bytes()[..], b"{"].concat();
    trainscope!("weights", sparse("model.safetensors", &header, 200 << 20)).assert_refused(&["100 MB"]);
    let dump = sparse("dump/dump.json", b"{", (4 << 30) + 1);
    trainscope!("diverge", dump, dump).assert_refused(&["4 GB"]);
    let nested =
        |depth: usize| write(&config, format!("{{\"save_freq\": {}{}}}", "[".repeat(depth - 1), "]".repeat(depth - 1)));
    assert_eq!(trainscope!("diff", nested(128), config).status, 0);
    trainscope!("diff", nested(129), config).assert_refused(&["128 levels"]);
}

#[test]
fn a_chat_template_may_reach_each_of_its_limits() {
    let folder = TempDir::new().unwrap();
    let chat = write(&folder.path().join("chat.json"), chats::chat("1", "2").to_string());
    let render = |source: String| {
        let template = write(&folder.path().join("own.jinja"), source);
        trainscope!("tokenize", tiny("tokenizer.json"), "--chat", chat, "--chat-template", template)
    };
    let assert_limit = |source: fn(usize) -> String, inside: usize, outside: usize, limit: &str| {
        let ran = render(source(inside));
        assert_eq!(ran.status, 0, "{limit}: {}", ran.err);
        render(source(outside)).assert_refused(&["own.jinja", limit]);
    };
    assert_limit(|size| format!("a{{#{}#}}", " ".repeat(size - 5)), 1 << 20, (1 << 20) + 1, "1 MB");
    assert_limit(|count| format!("{{{{ 1{} }}}}", " + 1".repeat(count)), 999, 1000, "2,000");
    assert_limit(|count| format!("a{{% if a %}}{}{{% endif %}}", "{% elif a %}".repeat(count)), 2000, 2001, "2,000");
    // For so short a chat, the steps end first.
    assert_limit(|size| format!("{{% set v = 'a' * {size} %}}a"), 30 << 20, 65 << 20, "64 MB");
    let nested = |depth| {
        format!("{{% set n = namespace(v=1) %}}{{% for _ in range({depth}) %}}{{% set n.v = [n.v] %}}{{% endfor %}}a")
    };
    assert_limit(nested, 128, 129, "128 levels");
    let calls = |depth| format!("{{% macro f(n) %}}{{{{ f(n - 1) if n }}}}a{{% endmacro %}}{{{{ f({depth}) }}}}");
    assert_limit(calls, 30, 50, "30 levels");
}

#[test]
fn a_trainers_arguments_may_reach_their_limits() {
    let folder = TempDir::new().unwrap();
    copy(&fixture("trainer/full_a"), folder.path());
    let diff = |value: Vec<u8>| {
        let file = fs::File::create(folder.path().join("checkpoint-8/training_args.bin")).unwrap();
        let mut archive = zip::ZipWriter::new(file);
        archive.start_file("training_args/data.pkl", zip::write::SimpleFileOptions::default()).unwrap();
        // A dictionary with the key `a`, in six bytes.
        archive.write_all(&[b"}\x8c\x01a".as_slice(), &value, b"s."].concat()).unwrap();
        archive.finish().unwrap();
        trainscope!("diff", folder.path(), folder.path())
    };
    let text = |size: u32| [b"X".as_slice(), &(size - 11).to_le_bytes(), &vec![b' '; size as usize - 11]].concat();
    assert_eq!(diff(text(4 << 20)).status, 0);
    diff(text((4 << 20) + 1)).assert_refused(&["training_args.bin", "4 MB"]);
    let nulls = |values: usize| [b"(".as_slice(), &vec![b'N'; values - 3], b"t"].concat();
    assert_eq!(diff(nulls(200_000)).status, 0);
    diff(nulls(200_001)).assert_refused(&["training_args.bin", "200,000"]);
}

#[test]
#[cfg(unix)]
fn a_ggufs_metadata_may_reach_its_limit() {
    let folder = TempDir::new().unwrap();
    let tokenize = |size: u64| {
        // One key more, with a text that fills the rest.
        let mut start = [choosing::gguf().as_slice(), &1u64.to_le_bytes(), b"x\x08\0\0\0"].concat();
        start[16] += 1;
        start.extend((size - 8 - start.len() as u64).to_le_bytes());
        let file = write(&folder.path().join("model.gguf"), start);
        fs::File::options().write(true).open(&file).unwrap().set_len(2 * size).unwrap();
        trainscope!("tokenize", file, "ab")
    };
    assert_eq!(tokenize(512 << 20).status, 0);
    tokenize((512 << 20) + 1).assert_refused(&["model.gguf", "512 MB"]);
}
