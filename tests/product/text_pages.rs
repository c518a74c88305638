//! The Tokenizer, Vocabularies and Datasets pages.

use crate::support::*;
use crate::tokenizing::tiny;

#[test]
fn tokens_follow_the_text_and_the_switches() {
    let mut screen = Screen::open(&[&tiny("tokenizer.json")]);
    screen.fill("Type or paste text", "abcd<|a|>");
    screen.expect("4 tokens");
    screen.click("Recognise special tokens");
    screen.expect("8 tokens");
    screen.fill("Type or paste text", &"abcd".repeat(10_000));
    screen.expect("30,000 tokens");
    screen.fill("Type or paste text", "abcdabcd");
    screen.expect("6 tokens");
    screen.press(egui::Modifiers::NONE, egui::Key::Escape);
    screen.harness.event(egui::Event::Paste("abcdabcdabcd".into()));
    screen.expect("9 tokens");
    screen.click("Decode ids");
    screen.fill("Paste ids, such as [15496, 995]", "tensor([[104, 105, 228]])");
    screen.expect("hi\\xE4");
    screen.fill("Paste ids, such as [15496, 995]", "111 [104, 105] 111");
    screen.expect("ohio");
    screen.fill("Paste ids, such as [15496, 995]", "array([104, 111, 104], shape=(3,))");
    screen.expect("hoh");
    screen.click("Browse tokens");
    screen.fill("Search by text or id", "xyz");
    screen.expect("78 79 7A");
    screen.restart().expect("Type or paste text");
}

#[test]
fn the_page_says_when_the_library_runs_a_vocabulary() {
    let folder = tempfile::tempdir().unwrap();
    let vocabulary = |name: &str, suffix: &str| {
        let model =
            serde_json::json!({ "type": "BPE", "vocab": { "a": 0 }, "merges": [], "end_of_word_suffix": suffix });
        write(&folder.path().join(name).join("tokenizer.json"), serde_json::json!({ "model": model }).to_string())
    };
    let (usual, rare) = (vocabulary("usual", ""), vocabulary("rare", "</w>"));
    Screen::open(&[&usual]).expect("BPE over characters");
    Screen::open(&[&rare]).expect("run by the tokenizers library");
    Screen::open(&[&usual, &rare]).expect("rare is run by the tokenizers library");
}

#[test]
fn a_vocabulary_is_built_compared_and_saved() {
    let mut screen = Screen::demo("vocabularies");
    screen.click("Build");
    screen.click("Words");
    screen.click("Build the vocabulary");
    screen.click("Save as lines…");
    let saved = screen.home.path().join("words.txt");
    screen.answer(&saved);
    assert!(std::fs::read_to_string(&saved).unwrap().starts_with("<unk>\nthe\n"));
    screen.click("Overlap");
    screen.click("notes-bpe × notes-characters");
    screen.expect("Only in notes-bpe");
    screen.click("On a corpus");
    screen.click("Save the figures as CSV");
    screen.answer(&saved);
    screen.expect("This file exists");
    screen.answer(&saved);
    assert!(std::fs::read_to_string(&saved).unwrap().contains("notes-bpe,512,"));
}

#[test]
fn an_unclear_field_is_picked_on_the_page() {
    let folder = tempfile::tempdir().unwrap();
    let mut screen = Screen::open(&[&write(
        &folder.path().join("pairs.csv"),
        format!("question,answer\nwhy,{}\n", "x".repeat(1234)),
    )]);
    screen.expect("it has question, answer");
    screen.click("Field");
    screen.click("Field: answer");
    screen.expect("1,234.0");
    screen.expect("100% of the documents");
    screen.expect("79.3% of all tokens");
}

#[test]
fn a_run_leads_to_its_dataset_also_after_it_was_moved() {
    let (folder, run) = workspace();
    edit_json(&run.join("checkpoints/000300/pretrained_model/train_config.json"), |config| {
        config["dataset"]["episodes"] = serde_json::json!([0, 1, 2, 7])
    });
    Screen::open(&[&run]).expect("4 of 12 episodes: 0-2, 7");
    let elsewhere = tempfile::tempdir().unwrap();
    copy(&run, &elsewhere.path().join("moved"));
    let mut screen = Screen::open(&[&elsewhere.path().join("moved")]);
    screen.click("Point to the dataset…");
    screen.answer(&folder.path().join("data/cube_v30"));
    let mut screen = screen.restart();
    screen.click("Show the dataset");
    screen.expect("把红色方块放进盒子里");
    screen.click("Figures");
    screen.expect("9 / 54.5 / 140");
    screen.click("Runs");
    screen.click("Forget the folder that was pointed to");
    screen.expect("The dataset was not found");
}

#[test]
fn a_built_vocabulary_that_was_saved_is_back_after_a_restart() {
    let mut screen = Screen::open(&[&demo("text/notes.txt")]);
    screen.click("Build or compare vocabularies");
    screen.click("Or build one from a corpus");
    screen.click("Characters");
    screen.click("Build the vocabulary");
    screen.click("Save as JSON…");
    screen.answer(&screen.home.path().join("mine.json"));
    screen.expect("mine.json");
    screen.restart().expect("Close mine");
}

#[test]
fn vocabularies_explain_a_short_build_tick_the_winner_and_list_a_diagonal_once() {
    let mut screen = Screen::demo("vocabularies");
    screen.click("Overlap");
    screen.click("notes-bpe × notes-bpe");
    assert!(screen.shows("512 tokens") && !screen.shows("Only in"));
    screen.click("Build");
    screen.click("Build the vocabulary");
    screen.expect("Reaching 8,000 takes a larger corpus");

    let folder = tempfile::tempdir().unwrap();
    let model = serde_json::json!({ "type": "BPE", "vocab": { "a": 0, "b": 1, "c": 2, "d": 3 }, "merges": [] });
    let letters =
        write(&folder.path().join("letters/tokenizer.json"), serde_json::json!({ "model": model }).to_string());
    let mut screen = Screen::open(&[&tiny("tokenizer.json"), &letters, &write(&folder.path().join("a.txt"), "abcd")]);
    screen.click("Vocabularies");
    screen.click("On a corpus");
    screen.expect("\u{E182} 3");
}

#[test]
fn the_tokenizer_of_a_trainers_checkpoint_is_listed_with_its_run() {
    let folder = tempfile::tempdir().unwrap();
    let content = std::fs::read(tiny("tokenizer.json")).unwrap();
    let file = write(&folder.path().join("sft/checkpoint-8/tokenizer.json"), content);
    Screen::open(&[&file]).expect("sft/checkpoint-8");
}
