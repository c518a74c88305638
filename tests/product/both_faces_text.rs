//! Prompts, vocabularies, corpora and dumps, asked of the commands and of the window.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use trainscope::internals::Launch;

use crate::support::*;

const TASK: &str = "put the red cube into the box";

/// A language policy whose dataset is at hand.
fn planned_run() -> (TempDir, PathBuf) {
    let (folder, _) = workspace();
    let run = folder.path().join("outputs/train/smolvla_planned");
    copy(&demo("outputs/train/smolvla_planned"), &run);
    (folder, run)
}

fn prompts_tab(run: &Path) -> Screen {
    let launch = Launch { paths: vec![run.to_owned()], page: Some("prompts".into()), ..Launch::default() };
    Screen::launch(launch, TempDir::new().unwrap())
}

/// The line of the command that says how many tokens its first task takes.
fn tokens_used(ran: &Ran) -> &str {
    ran.out.lines().nth(2).unwrap_or_else(|| panic!("{}", ran.err))
}

#[test]
fn a_chosen_tokenizer_overrides_the_policys_own_in_both() {
    let (_folder, run) = planned_run();
    let other = demo("text/notes-characters.txt");
    let own = trainscope!("prompts", run, "--task", TASK);
    let chosen = trainscope!("prompts", run, "--task", TASK, "--vocab", other);
    assert_ne!(tokens_used(&own), tokens_used(&chosen));
    let mut screen = prompts_tab(&run);
    screen.fill("Try a task of your own", TASK);
    screen.expect(tokens_used(&own));
    screen.click("Choose a tokenizer…");
    screen.answer(&other);
    screen.expect(tokens_used(&chosen));
    screen.click("Forget the chosen tokenizer");
    screen.expect(tokens_used(&own));
}

#[test]
fn editing_the_dataset_renews_the_prompts() {
    let (folder, run) = planned_run();
    let mut screen = prompts_tab(&run);
    screen.expect(tokens_used(&trainscope!("prompts", run)));
    let dataset = folder.path().join("data/cube_v30");
    let task = "a task that was added while the window was open";
    write(&dataset.join("meta/tasks.jsonl"), format!(r#"{{"task_index": 0, "task": "{task}"}}"#));
    edit_json(&dataset.join("meta/info.json"), |info| info["codebase_version"] = "v2.1".into());
    assert_eq!(trainscope!("prompts", run, "--json").json()["tasks"][0]["task"], task);
    screen.expect(task);
}

#[test]
fn the_extension_picks_a_built_vocabularys_format_in_both() {
    let (corpus, folder) = (demo("text/notes.txt"), TempDir::new().unwrap());
    let mut screen = Screen::demo("vocabularies");
    screen.click("Build");
    screen.click("Build the vocabulary");
    let as_lines = folder.path().join("bpe.txt");
    let refused = trainscope!("vocab", "build", corpus, "--kind", "bpe", "-o", as_lines);
    refused.assert_refused(&[".json"]);
    screen.click("Save as JSON…");
    screen.answer(&as_lines);
    screen.expect("bpe.txt");
    assert!(!as_lines.exists());

    let mut screen = Screen::demo("vocabularies");
    screen.click("Build");
    screen.click("Words");
    screen.click("Build the vocabulary");
    for (button, extension) in [("Save as lines…", "json"), ("Save as JSON…", "txt")] {
        let [by_command, by_window] =
            ["command", "window"].map(|name| folder.path().join(name).with_extension(extension));
        assert_eq!(trainscope!("vocab", "build", corpus, "--kind", "word", "-o", by_command).status, 0);
        screen.click(button);
        screen.answer(&by_window);
        assert_eq!(fs::read_to_string(by_window).unwrap(), fs::read_to_string(by_command).unwrap());
    }
}

#[test]
fn a_corpus_that_changes_says_so_and_is_counted_again_on_request() {
    let folder = TempDir::new().unwrap();
    let corpus = write(&folder.path().join("texts/one.txt"), "x".repeat(1234)).parent().unwrap().to_owned();
    let mut screen = Screen::open(&[&corpus]);
    screen.expect("1,234.0");
    write(&corpus.join("two.txt"), "y".repeat(2000));
    screen.expect("The corpus has changed");
    assert!(screen.shows("1,234.0"));
    assert_eq!(trainscope!("stats", corpus, "--json").json()["mean_chars"], 1617.0);
    screen.click("Count again");
    screen.expect("1,617.0");
    assert!(!screen.shows("The corpus has changed"));
}

#[test]
fn dumps_have_one_headline_in_both_also_after_they_change() {
    let folder = TempDir::new().unwrap();
    copy(&demo("dumps"), folder.path());
    let headline = || trainscope!("diverge", folder.path(), "--json").json()["summary"].as_str().unwrap().to_owned();
    let before = headline();
    let mut screen = Screen::open(&[folder.path()]);
    screen.expect(&before);
    copy(&demo("dumps/golden"), &folder.path().join("target"));
    assert_ne!(headline(), before);
    screen.click("Read them again");
    screen.expect(&headline());
}
