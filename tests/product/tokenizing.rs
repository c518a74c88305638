//! `tokenize` and `vocab list`, on every format.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::*;

pub fn tiny(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/tiny").join(name)
}

fn ids(vocab: &Path, text: &str) -> Value {
    trainscope!("tokenize", vocab, text, "--json").json()["ids"].clone()
}

#[test]
fn ranks_and_merge_lists_differ_as_their_references_do() {
    let lengths = |vocab: &str| ["abc", "abcd", "xyz"].map(|text| list(&ids(&tiny(vocab), text)).len());
    assert_eq!([lengths("tokenizer.json"), lengths("tiny.tiktoken")], [[2, 3, 3], [1, 2, 1]]);
}

#[test]
fn a_file_without_a_pattern_asks_for_one_and_is_still_listed() {
    let folder = tempfile::tempdir().unwrap();
    let model = &read_json(&tiny("tokenizer.json"))["model"];
    let merge = |merge: &Value| {
        merge.as_str().map_or_else(|| format!("{} {}", merge[0], merge[1]).replace('"', ""), str::to_owned) + "\r\n"
    };
    write(&folder.path().join("vocab.json"), model["vocab"].to_string());
    write(
        &folder.path().join("merges.txt"),
        format!("\u{feff}#version: 0.2\r\n{}", list(&model["merges"]).iter().map(merge).collect::<String>()),
    );
    trainscope!("tokenize", folder.path(), "abcd").assert_refused(&["vocab.json", "--pattern"]);
    assert_eq!(
        trainscope!("tokenize", folder.path(), "abcd", "--pattern", "GPT-2", "--json").json()["ids"],
        ids(&tiny(""), "abcd")
    );
    assert_eq!(trainscope!("vocab", "list", folder.path(), "--json").json()["size"], 268);
    write(&folder.path().join("added_tokens.json"), r#"{"<new>": 268}"#);
    write(&folder.path().join("tokenizer_config.json"), r#"{"add_prefix_space": true}"#);
    let ids_of =
        |text: &str| trainscope!("tokenize", folder.path(), text, "--pattern", "gpt2", "--json").json()["ids"].take();
    assert_eq!([ids_of("<new>"), ids_of("a")], [json!([268]), ids_of(" a")]);
}

#[test]
fn lines_are_told_apart_by_what_they_hold() {
    let folder = tempfile::tempdir().unwrap();
    let file = |content: &str| write(&folder.path().join("tokens.txt"), content);
    assert_eq!(ids(&file("\n[UNK]\na\n\\n\n\r\n \n"), "a\r\n z"), json!([2, 4, 3, 5, 1]));
    assert_eq!(ids(&file("<unk>\r\n<pad>\r\nthe\r\na\r\nend\r\n"), "the  end zz"), json!([2, 4, 0]));
    assert_eq!(ids(&file("[PAD]\n[UNK]\nplay\n##ing\n"), "Playing x"), json!([2, 3, 1]));
    trainscope!("tokenize", file("some\nwhole sentence\n"), "x").assert_refused(&["tokens.txt", "line 2"]);
}

#[test]
fn a_broken_vocabulary_names_its_file_and_fault() {
    let folder = tempfile::tempdir().unwrap();
    let whole = std::fs::read_to_string(tiny("tokenizer.json")).unwrap();
    let broken = [
        ("cut.json", &whole[..whole.floor_char_boundary(2000)], "breaks off"),
        ("other.json", "{}", "`model`"),
        ("ranks.tiktoken", "YQ== 0\n!! 1\n", "line 2"),
        ("twice.tiktoken", "YQ== 0\nYg== 0\n", "Yg== 0"),
        ("tokenizer.model", "", "empty"),
        ("page.gguf", "<html>Not found</html>", "GGUF"),
        ("spiece.model", "not a protobuf", "SentencePiece"),
    ];
    for (name, content, fault) in broken {
        trainscope!("tokenize", write(&folder.path().join(name), content), "x").assert_refused(&[name, fault]);
    }
}

/// Answers like the Hub for the repositories `open`, `gated` and any other.
fn mock_hub() -> String {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    let serve = |mut stream: std::net::TcpStream| {
        let request = BufReader::new(&stream)
            .lines()
            .map_while(Result::ok)
            .take_while(|line| !line.is_empty())
            .collect::<Vec<_>>()
            .join("\n");
        let admitted =
            request.contains("/open/") || (request.contains("/gated/") && request.contains("Bearer letmein"));
        let (status, code, body) = match (admitted, request.contains("/tokenizer.json")) {
            (true, true) => ("200 OK", "", std::fs::read(tiny("tokenizer.json")).unwrap()),
            (true, false) => ("404 Not Found", "EntryNotFound", Vec::new()),
            _ => {
                ("401 Unauthorized", if request.contains("/gated/") { "GatedRepo" } else { "RepoNotFound" }, Vec::new())
            }
        };
        let (commit, length) = ("a".repeat(40), body.len());
        let head = format!(
            "HTTP/1.1 {status}\r\nETag: \"b1\"\r\nX-Repo-Commit: {commit}\r\nX-Error-Code: {code}\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n"
        );
        stream.write_all(&[head.as_bytes(), if request.starts_with("HEAD") { &[] } else { &body }].concat()).ok();
    };
    std::thread::spawn(move || listener.incoming().flatten().for_each(serve));
    address
}

#[test]
fn downloads_land_in_the_cache_and_each_refusal_has_its_message() {
    let (home, hub) = (tempfile::tempdir().unwrap(), mock_hub());
    let run = |endpoint: &str, token: &str, arguments: &[&str]| {
        Ran::of(
            binary()
                .env("HF_HOME", home.path())
                .env("HF_ENDPOINT", endpoint)
                .env("HF_TOKEN", token)
                .env("NO_PROXY", "127.0.0.1")
                .args(arguments),
        )
    };
    assert_eq!(run(&hub, "", &["vocab", "download", "demo/open", "--json"]).json()["size"], 276);
    assert_eq!(run(&hub, "", &["tokenize", "demo/open", "abcd", "--count"]).out, "3\n");
    run(&hub, "", &["vocab", "download", "demo/gated"]).assert_refused(&["demo/gated", "HF_TOKEN", "gated"]);
    assert_eq!(run(&hub, "letmein", &["vocab", "download", "demo/gated"]).status, 0);
    run(&hub, "", &["vocab", "download", "demo/absent"]).assert_refused(&["no repository of this name"]);
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    run(&format!("http://{closed}"), "", &["vocab", "download", "demo/other"])
        .assert_refused(&["could not be reached"]);
}

fn rows(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Where the program differs from the reference's results in the file `goldens`.
fn disagreements(vocab: &Path, goldens: &Path) -> Vec<String> {
    let (cases, mut wrong) = (rows(&std::fs::read_to_string(goldens).unwrap()), Vec::new());
    let modes = [
        (None, &[("ids", "ids"), ("decoded", "decoded"), ("offsets", "offsets")][..]),
        (Some("--add-special"), &[("ids", "ids_with_bos_eos")]),
        (Some("--specials-as-text"), &[("ids", "ids_ordinary")]),
    ];
    for (flag, fields) in modes {
        let answers = rows(
            &Ran::of(binary().arg("tokenize").arg(vocab).arg("--jsonl").arg(goldens).arg("--json").args(flag)).out,
        );
        assert_eq!(answers.len(), cases.len(), "{}", vocab.display());
        for (answer, case) in answers.iter().zip(&cases) {
            for (ours, theirs) in fields {
                if !case[theirs].is_null() && case[theirs] != answer[ours] {
                    let (found, expected) = (answer[ours].to_string(), case[theirs].to_string());
                    wrong.push(format!("{} {} {theirs}: {found:.80} for {expected:.80}", vocab.display(), case["n"]));
                }
            }
        }
    }
    wrong
}

#[test]
#[ignore = "needs TRAINSCOPE_SAMPLES"]
fn every_golden_set_agrees() {
    let root = samples("tokenizers");
    let index = read_json(&root.join("goldens/index.json"));
    let listed = index.as_object().unwrap().iter().map(|(set, entry)| (set.as_str(), entry["vocab"].as_str().unwrap()));
    let mut wrong = Vec::new();
    for (set, vocab) in
        listed.chain([("gpt2", "vocabs/gpt2/vocab.json"), ("bert-base-uncased", "vocabs/bert-base-uncased/vocab.txt")])
    {
        wrong.extend(disagreements(&root.join(vocab), &root.join("goldens").join(set).join("cases.jsonl")));
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
#[ignore = "needs TRAINSCOPE_SAMPLES and xz"]
fn deepseek_and_gemma_agree_with_their_goldens() {
    let (root, folder) = (samples("tokenizers/more"), tempfile::tempdir().unwrap());
    for set in ["deepseek-v3", "gemma3"] {
        let packed = root.join("vocabs").join(set).join("tokenizer.json.xz");
        let unpacked = std::process::Command::new("xz").arg("-dc").arg(packed).output().unwrap();
        let goldens = std::fs::File::open(root.join(format!("goldens/{set}.jsonl.gz"))).unwrap();
        let goldens = std::io::read_to_string(flate2::read::GzDecoder::new(goldens)).unwrap();
        let vocab = write(&folder.path().join("tokenizer.json"), unpacked.stdout);
        let wrong = disagreements(&vocab, &write(&folder.path().join("cases.jsonl"), goldens));
        assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    }
}
