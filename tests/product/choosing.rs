//! Choosing a vocabulary: on a held-out part, by script and on several corpora, in the command and in the window.

use std::path::{Path, PathBuf};

use serde_json::Value;
use tempfile::TempDir;

use crate::support::*;

/// Lines of made-up words. Every seed draws from the same words, a few of them often and most of them rarely.
fn prose(seed: u64, letters: &str) -> String {
    let next = |state: &mut u64| {
        *state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (*state >> 33) as usize
    };
    let (letters, mut state, mut text) = (letters.chars().collect::<Vec<_>>(), seed, String::new());
    for count in 1..=8000 {
        let mut word = 2f64.powf((next(&mut state) % 140_000) as f64 / 10_000.0) as u64;
        for _ in 0..5 {
            text.push(letters[next(&mut word) % letters.len()]);
        }
        text.push(if count % 10 == 0 { '\n' } else { ' ' });
    }
    text
}

fn latin(folder: &Path, seed: u64) -> PathBuf {
    write(&folder.join(format!("latin{seed}.txt")), prose(seed, "etaoinshrdlu"))
}

fn built(corpus: &Path, kind: &str) -> PathBuf {
    let path = corpus.with_file_name(format!("{kind}.json"));
    assert_eq!(trainscope!("vocab", "build", corpus, "--kind", kind, "--size", "2500", "-o", path).status, 0);
    path
}

fn compared(vocabulary: &Path, corpus: &Path) -> Value {
    trainscope!("vocab", "compare", vocabulary, "--corpus", corpus, "--json").json()["vocabularies"][0].take()
}

fn ratio(figures: &Value) -> f64 {
    figures["bytes_per_token"].as_f64().unwrap()
}

#[test]
fn a_vocabulary_on_its_own_text_is_measured_as_fresh_text_would_measure_it() {
    let folder = TempDir::new().unwrap();
    let (own, fresh) = (latin(folder.path(), 1), latin(folder.path(), 2));
    let bpe = built(&own, "bpe");
    let (on_own, on_fresh) = (compared(&bpe, &own), compared(&bpe, &fresh));
    assert_eq!([&on_own["built_on_corpus"], &on_fresh["built_on_corpus"]], [true, false]);
    let (flattered, held_out, truth) = (ratio(&on_own), ratio(&on_own["held_out"]), ratio(&on_fresh));
    assert!((held_out - truth).abs() < (flattered - truth) / 2.0, "{flattered} {held_out} {truth}");
    assert_eq!(on_own["tokens"], trainscope!("stats", own, "--vocab", bpe, "--json").json()["total_tokens"]);

    let said = trainscope!("vocab", "compare", bpe, "--corpus", own).out;
    assert!(said.contains("Held-out tenth of") && said.contains(&format!("{held_out:.2} bytes/token")), "{said}");
    assert!(!trainscope!("vocab", "compare", bpe, "--corpus", fresh).out.contains("held-out"));

    let words = built(&own, "word");
    let on_own = compared(&words, &own);
    assert!(on_own["held_out"]["unknown_share"].as_f64().unwrap() > on_own["unknown_share"].as_f64().unwrap() + 0.05);
    assert_eq!(compared(&words, &fresh)["built_on_corpus"], false);
}

#[test]
fn a_text_with_nothing_to_hold_out_says_that_it_flatters() {
    let folder = TempDir::new().unwrap();
    let one_line = write(&folder.path().join("line.txt"), &prose(1, "etaoinshrdlu").replace('\n', " ")[..3000]);
    let words = built(&one_line, "word");
    let figures = compared(&words, &one_line);
    assert!(figures["built_on_corpus"] == true && figures["held_out"].is_null());
    assert!(trainscope!("vocab", "compare", words, "--corpus", one_line).out.contains("on another corpus"));
}

#[test]
fn corpora_and_scripts_have_figures_of_their_own_in_both() {
    let folder = TempDir::new().unwrap();
    let (bpe, english) = (built(&latin(folder.path(), 1), "bpe"), latin(folder.path(), 2));
    let chinese = write(&folder.path().join("chinese.txt"), prose(3, "天地玄黄宇宙洪荒"));
    let answer = trainscope!("vocab", "compare", bpe, "--corpus", english, "--corpus", chinese, "--json").json();
    let both = &answer["vocabularies"][0];
    let [on_english, on_chinese] = [&english, &chinese].map(|corpus| compared(&bpe, corpus));
    for (place, script, alone) in [(0, "Latin", &on_english), (1, "Han", &on_chinese)] {
        assert_eq!([&both["corpora"][place]["tokens"], &both["by_script"][script]["tokens"]], [&alone["tokens"]; 2]);
    }
    assert_eq!(both["tokens"], on_english["tokens"].as_u64().unwrap() + on_chinese["tokens"].as_u64().unwrap());

    let mut screen = Screen::open(&[&bpe, &english]);
    screen.click("Vocabularies");
    screen.click("On a corpus");
    screen.expect(&format!("{:.2} bytes/token", ratio(&on_english)));
    screen.click("Add a corpus…");
    screen.answer(&chinese);
    screen.expect("1.00 bytes/token");
    screen.expect("By corpus");
    screen.expect(&format!("{:.2}", ratio(&on_english)));
    screen.click("Characters per token");
    screen.expect(&format!("{:.2}", on_chinese["characters_per_token"].as_f64().unwrap()));
    let mut screen = screen.restart();
    screen.click("On a corpus");
    screen.expect("By corpus");
    screen.click("Close chinese.txt");
    screen.expect(&format!("{:.2} bytes/token", ratio(&on_english)));
    assert!(!screen.shows("By corpus"));
}

#[test]
fn the_window_says_when_it_measures_on_the_held_out_tenth() {
    let mut screen = Screen::demo("vocabularies");
    screen.click("On a corpus");
    screen.expect("Held-out tenth of notes.txt");
    let figures = compared(&demo("text/notes-bpe.json"), &demo("text/notes.txt"));
    screen.expect(&format!("{:.2} bytes/token", ratio(&figures["held_out"])));
    screen.expect("Chinese (Han)");
}

/// The tokens `a`, `b` and `ab`, which [`TEKKEN`] has too.
pub fn gguf() -> Vec<u8> {
    let string = |text: &str| [&(text.len() as u64).to_le_bytes(), text.as_bytes()].concat();
    let mut gguf = [&b"GGUF\x03\0\0\0"[..], &[0; 8], &4u64.to_le_bytes()].concat();
    for (key, text) in [("model", "gpt2"), ("pre", "qwen2")] {
        gguf.extend([string(&format!("tokenizer.ggml.{key}")), vec![8, 0, 0, 0], string(text)].concat());
    }
    for (key, items) in [("tokens", &["a", "b", "ab"][..]), ("merges", &["a b"])] {
        gguf.extend([string(&format!("tokenizer.ggml.{key}")), vec![9, 0, 0, 0, 8, 0, 0, 0]].concat());
        gguf.extend((items.len() as u64).to_le_bytes());
        gguf.extend(items.iter().flat_map(|item| string(item)));
    }
    gguf
}

pub const TEKKEN: &str = r#"{"config": {"pattern": ".+", "default_vocab_size": 23, "default_num_special_tokens": 20}, "vocab": [
    {"rank": 0, "token_bytes": "YQ=="}, {"rank": 1, "token_bytes": "Yg=="}, {"rank": 2, "token_bytes": "YWI="}]}"#;

#[test]
fn a_gguf_and_a_tekken_file_open_in_the_window_under_any_name() {
    let gguf = gguf();
    let folder = TempDir::new().unwrap();
    write(&folder.path().join("model/tiny.gguf"), &gguf);
    let (blob, dated) = (folder.path().join("sha256-01ab"), folder.path().join("tekken_240911.json"));
    for path in [folder.path().join("model"), write(&blob, &gguf), write(&dated, TEKKEN)] {
        let mut screen = Screen::open(&[&path]);
        screen.fill("Type or paste text", &"ab".repeat(37));
        screen.expect("37 tokens");
    }
}

#[test]
fn a_rank_file_is_known_whatever_ends_its_lines() {
    let folder = TempDir::new().unwrap();
    for ending in ["\n", "\r\n", "\r", "\n\n"] {
        let file = write(&folder.path().join("tokenizer.model"), ["YQ== 0", "Yg== 1", "YWI= 2"].join(ending));
        assert_eq!(trainscope!("tokenize", file, "ab", "--pattern", "gpt2", "--json").json()["ids"][0], 2);
    }
}
