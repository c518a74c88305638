//! `stats`, `vocab build` and `vocab compare`.

use std::io::Write;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::*;

fn figures(path: &Path, flags: &[&str]) -> Value {
    let stats = Ran::of(binary().arg("stats").arg(path).arg("--json").args(flags)).json();
    ["doc_count", "total_chars", "max_length", "median_length"].map(|key| stats[key].clone()).into()
}

#[test]
fn files_as_people_save_them_give_the_same_figures() {
    let folder = tempfile::tempdir().unwrap();
    let plain = "a, b\n\n  \n中文字\nlast one\n";
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(plain.as_bytes()).unwrap();
    let files: [(&str, Vec<u8>); 14] = [
        ("plain.txt", plain.into()),
        ("mac.txt", plain.replace('\n', "\r").into()),
        ("mixed.txt", "a, b\r中文字\r\nlast one\n".into()),
        ("windows.TXT", format!("\u{feff}{}", plain.replace('\n', "\r\n")).into()),
        ("wide.txt", format!("\u{feff}{plain}").encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("packed.txt.gz", gzip.finish().unwrap()),
        ("packed.txt.zst", zstd::encode_all(plain.as_bytes(), 1).unwrap()),
        (
            "rows.jsonl",
            "{\"body\": \"a, b\", \"n\": 1}\n\n{\"body\": null}\n{\"body\": \"\\u4e2d文字\"}\n{\"body\": \"last one\"}"
                .into(),
        ),
        (
            "array.json",
            "[\n {\"id\": \"]\\\"\", \"Text\": \"a, b\"},\n {\"Text\": \"中文字\"}, {\"Text\": \"last one\"}\n]".into(),
        ),
        ("strings.json", "[\"a, b\",\"中文字\",\"last one\"]".into()),
        (
            "titled.csv",
            "My export;;\r\n;;\r\nid;who; TEXT\r\n1;x;a, b\r\n;;\r\n2;y;中文字\r\n3;z;\"last one\"\r\n".into(),
        ),
        ("only.tsv", "n\tsentence\n1\ta, b\n2\t中文字\n3\tlast one\n".into()),
        ("indexed.csv", ",sentence\n0,\"a, b\"\n1,中文字\n2,last one\n".into()),
        ("quotes.tsv", "n\ttext\n1\t\"a\"b\n2\t中文字\n3\t\"ast one\n".into()),
    ];
    for (name, content) in files {
        assert_eq!(figures(&write(&folder.path().join(name), content), &[]), json!([3, 15, 8, 4]), "{name}");
    }
    assert_eq!(figures(folder.path(), &[])[0], 42);
    assert_eq!(figures(&folder.path().join("windows.TXT"), &["--document", "paragraph"]), json!([2, 16, 12, 8]));
    assert_eq!(figures(&folder.path().join("windows.TXT"), &["--document", "file"])[1], plain.chars().count());
}

#[test]
fn what_cannot_be_read_is_reported_with_its_place() {
    let folder = tempfile::tempdir().unwrap();
    let file = |name: &str, content: &[u8]| write(&folder.path().join(name), content);
    let gbk = file("gbk.txt", b"ok\n\xd6\xd0\xce\xc4\n");
    assert!(
        trainscope!("stats", gbk).err.contains("4 bytes do not fit the encoding and were replaced, first at line 2")
    );
    assert_eq!(figures(&gbk, &["--encoding", "GBK"]), json!([2, 4, 2, 2]));
    let rows = trainscope!("stats", file("rows.jsonl", b"{\"text\": \"a\"}\n{\"text\": 5}\n{\"text\": \"cut"));
    assert!(rows.status == 0 && rows.err.contains("2 rows are broken") && rows.err.contains("line 2"), "{}", rows.err);
    let two = file("two.csv", b"question,answer\nwhy,because\n");
    trainscope!("stats", two).assert_refused(&["question, answer", "--field"]);
    assert_eq!(figures(&two, &["--field", "Answer"])[1], 7);
    trainscope!("stats", file("cut.parquet", b"PAR1")).assert_refused(&["cut.parquet", "Parquet"]);
    trainscope!("stats", file("archive.txt", b"PK\x03\x04abc")).assert_refused(&["archive.txt", "zip"]);
    let nested = br#"{"id": "a", "pages": [{"number": 1, "body": "Hello there"}]}"#;
    trainscope!("stats", file("nested.jsonl", nested)).assert_refused(&["nested.jsonl", "pages"]);
    file("shards/a.txt", b"a");
    file("shards/b.bin", b"b");
    assert!(trainscope!("stats", folder.path().join("shards")).err.contains("b.bin"));
}

#[test]
fn the_report_is_a_ruled_block_and_hides_samples_without_tokens() {
    let folder = tempfile::tempdir().unwrap();
    let report = trainscope!("stats", write(&folder.path().join("诗.txt"), "字".repeat(1200)), "--lang", "zh-CN").out;
    let lines: Vec<_> = report.lines().collect();
    assert_eq!([lines[0], lines[1], lines[6]], ["=".repeat(60).as_str(), "  诗 数据集统计", &"-".repeat(60)]);
    assert!(
        lines[4].starts_with("  总字符数") && lines[4].ends_with(" 1,200") && lines[12].ends_with(" 4"),
        "{report}"
    );
    let empty = trainscope!("stats", write(&folder.path().join("empty.txt"), ""));
    assert!(empty.status == 0 && empty.out.contains("0.0") && !empty.out.contains("Training samples"));
}

fn build(corpus: &Path, output: &Path, flags: &[&str]) -> Ran {
    Ran::of(binary().args(["vocab", "build"]).arg(corpus).arg("-o").arg(output).args(flags))
}

#[test]
fn built_vocabularies_keep_their_order_and_their_ids_when_saved() {
    let folder = tempfile::tempdir().unwrap();
    let corpus = write(&folder.path().join("corpus.jsonl"), "{\"text\": \"b a\\nB a, c\"}");
    let (lines, pipeline) = (folder.path().join("new/v.txt"), folder.path().join("v.json"));
    build(&corpus, &lines, &["--kind", "char"]);
    assert_eq!(std::fs::read_to_string(&lines).unwrap(), "\n[UNK]\n \na\nc\nb\nB\n,\n\\n\n$\n");
    build(&corpus, &lines, &["--kind", "char"]).assert_refused(&["--force"]);
    let words = ["--kind", "word", "--letters-only", "--min-freq", "2", "--reserved", "<pad>", "--force"];
    assert!(build(&corpus, &lines, &words).err.contains("cannot hold"));
    assert_eq!(std::fs::read_to_string(&lines).unwrap(), "<unk>\n<pad>\nb\na\n");
    build(&corpus, &pipeline, &words);
    let reference = tokenizers::Tokenizer::from_file(&pipeline).unwrap().encode("A! c B", false).unwrap();
    assert_eq!(reference.get_ids(), [3, 0, 2]);
    assert_eq!(trainscope!("tokenize", pipeline, "A! c B", "--json").json()["ids"], json!([3, 0, 2]));
}

#[test]
fn a_bpe_is_reproducible_and_its_size_curve_equals_smaller_ones() {
    let (folder, corpus) = (tempfile::tempdir().unwrap(), demo("text/notes.txt"));
    let [large, again, small] = [("large", "640"), ("again", "640"), ("small", "384")].map(|(name, size)| {
        let path = folder.path().join(name).with_extension("json");
        assert_eq!(build(&corpus, &path, &["--kind", "bpe", "--size", size]).status, 0);
        path
    });
    assert_eq!(std::fs::read(&large).unwrap(), std::fs::read(again).unwrap());
    let compared = trainscope!("vocab", "compare", large, small, "--corpus", corpus, "--curve", "--json").json();
    assert_eq!(compared["overlap"], json!([[640, 384], [384, 384]]));
    assert!(list(&compared["vocabularies"][0]["curve"]).contains(&json!([384, compared["vocabularies"][1]["tokens"]])));
}

#[test]
#[ignore = "needs TRAINSCOPE_SAMPLES"]
fn corpus_figures_equal_the_references() {
    let root = samples("tokenizers");
    let index = read_json(&root.join("goldens/index.json"));
    for (turn, (name, expected)) in
        read_json(&root.join("goldens/corpus_counts.json")).as_object().unwrap().iter().enumerate()
    {
        // Every corpus with GPT-2, and with one other vocabulary in turn.
        let sets = expected["tokens"].as_object().unwrap();
        for set in ["gpt2", sets.keys().cycle().nth(turn + 1).unwrap()] {
            let stats = trainscope!(
                "stats",
                root.join("corpora").join(name),
                "--vocab",
                root.join(index[set]["vocab"].as_str().unwrap()),
                "--json"
            )
            .json();
            let ours = ["doc_count", "total_chars", "total_bytes", "total_tokens"].map(|key| &stats[key]);
            assert_eq!(
                ours,
                [&expected["documents"], &expected["chars"], &expected["bytes"], &sets[set]],
                "{name} {set}"
            );
        }
    }
}

#[test]
#[ignore = "needs TRAINSCOPE_SAMPLES"]
fn built_vocabularies_equal_the_references() {
    let (root, folder) = (samples("tokenizers"), tempfile::tempdir().unwrap());
    let corpus =
        |stem: &str| entries(&root.join("corpora")).into_iter().find(|path| path.file_stem().unwrap() == stem).unwrap();
    let built = |corpus: &Path, flags: &[&str]| {
        build(corpus, &folder.path().join("built.txt"), &[flags, &["--force"]].concat());
        std::fs::read_to_string(folder.path().join("built.txt")).unwrap()
    };
    for stem in ["en_time_machine", "quirks", "zh_shijing"] {
        let expected = root.join("expected/char_vocab").join(stem);
        // The reference lists NUL as an empty token.
        assert_eq!(
            built(&corpus(stem), &["--kind", "char"]).replace('\0', ""),
            std::fs::read_to_string(expected.with_extension("vocab.txt")).unwrap()
        );
        let stats = &read_json(&expected.with_extension("json"))["stats_char"];
        assert_eq!(
            figures(&corpus(stem), &[]),
            json!([stats["doc_count"], stats["total_chars"], stats["max_length"], stats["median_length"]])
        );
    }
    for expected in entries(&root.join("expected/word_vocab")).iter().map(|path| read_json(path)) {
        let least = expected["min_freq"].to_string();
        let mut flags = vec!["--kind", "word", "--split", expected["split"].as_str().unwrap(), "--min-freq", &least];
        flags.extend((expected["clean"] != "none").then_some("--letters-only"));
        flags.extend(
            list(&expected["reserved_tokens"]).iter().flat_map(|token| ["--reserved", token.as_str().unwrap()]),
        );
        let lines: String = list(&expected["idx_to_token"])
            .iter()
            .map(|token| token.as_str().unwrap().replace('\n', "\\n") + "\n")
            .collect();
        assert!(
            built(&corpus(expected["corpus"].as_str().unwrap()), &flags) == lines,
            "{} {flags:?}",
            expected["corpus"]
        );
    }
}

#[test]
#[ignore = "needs TRAINSCOPE_SAMPLES"]
fn lerobot_datasets_equal_their_references_or_say_what_they_lack() {
    for dataset in folders(&samples("lerobot/datasets")) {
        let (stats, expected) =
            (trainscope!("stats", dataset, "--json").json(), read_json(&dataset.join("expected.json")));
        let lengths = |of: &Value| ["min", "median", "max"].map(|key| of["episode_length"][key].as_f64());
        let tasks = |of: &Value| {
            list(&of["tasks"])
                .iter()
                .map(|task| ["task", "episodes", "frames"].map(|key| task[key].clone()))
                .collect::<Vec<_>>()
        };
        assert!(["episodes", "frames", "fps", "cameras"].iter().all(|key| stats[key] == expected[key]), "{dataset:?}");
        assert_eq!((lengths(&stats), tasks(&stats)), (lengths(&expected), tasks(&expected)));
        // LeRobot 0.4.4 averaged the episodes' quantiles.
        let mut codes: Vec<_> = list(&stats["problems"]).iter().map(|one| one["code"].as_str().unwrap()).collect();
        codes.dedup();
        assert_eq!(codes, if dataset.ends_with("cube_v30_lr044") { vec!["quantiles_narrow"] } else { vec![] });
        let constant = list(&stats["joints"])
            .iter()
            .filter(|joint| joint["feature"] == "action")
            .enumerate()
            .filter(|(_, joint)| joint["constant"] == true);
        assert_eq!(
            constant.map(|(dimension, _)| dimension).collect::<Value>(),
            expected["action"]["constant_dimensions"]
        );
    }
    for (name, lack) in [
        ("v21_empty", "aborted"),
        ("v30_empty", "aborted"),
        ("v21_lfs_pointers", "LFS"),
        ("v30_nero", "meta/episodes"),
        ("v21_koch", "data"),
        ("v21_so101", "data"),
    ] {
        let ran = trainscope!("stats", samples("lerobot/public/dataset_meta").join(name));
        assert!(ran.status == 0 && ran.err.contains(lack), "{name}: {}", ran.err);
    }
}
