//! The frame of the window, and the Runs page.

use std::time::Instant;

use egui::{Key, Modifiers};

use crate::support::*;

#[test]
fn a_typed_path_opens_and_is_there_again_after_a_restart() {
    let (_folder, run) = workspace();
    let mut screen = Screen::open(&[]);
    screen.fill("Or type a path and press Enter", &format!("\"{}\"", run.join("checkpoints/000200").display()));
    screen.press(Modifiers::NONE, Key::Enter);
    screen.click("Parameters");
    screen.expect("checkpoints/000200/pretrained_model/train_config.json");
    screen.click("中文");
    assert!(screen.shows("优化器") && !screen.shows("Optimizer"));
    screen.restart().expect("优化器");
}

#[test]
fn the_first_page_keeps_a_wrong_path_and_forgets_one_that_opened() {
    let mut screen = Screen::open(&[]);
    let field = "Or type a path and press Enter";
    for (path, is_kept) in [(demo("data/mistyped"), true), (demo("data/cube_v30"), false)] {
        let path = path.to_str().unwrap();
        screen.fill(field, path);
        screen.press(Modifiers::NONE, Key::Enter);
        screen.click("Runs");
        assert_eq!(screen.paints(path), is_kept, "{path}");
    }
}

#[test]
fn an_empty_folder_says_what_was_looked_for_and_is_watched() {
    let folder = tempfile::tempdir().unwrap();
    let mut screen = Screen::open(&[folder.path()]);
    screen.expect("train_config.json and model weights");
    copy(&demo("outputs/train/v071_base"), &folder.path().join("second"));
    screen.expect("3 checkpoints");
    copy(&demo("outputs/train/v071_killed_while_saving"), &folder.path().join("first"));
    screen.expect("Watching 2 runs");
    assert!(screen.shows("3 checkpoints"), "the selection moved");
}

#[test]
fn an_unfinished_checkpoint_says_what_it_lacks() {
    let mut screen = Screen::demo("checkpoints");
    screen.fill("Filter runs", "KILLED");
    assert!(!screen.shows("v071_diverges"));
    screen.click("v071_killed_while_saving");
    screen.expect("weights are still usable");
    screen.expect("training_state/optimizer_state.safetensors");
}

#[test]
fn a_long_table_of_checkpoints_follows_new_saves_until_one_is_selected() {
    for tab in ["Checkpoints", "Trials"] {
        let (_folder, run) = workspace();
        let save = |steps: std::ops::RangeInclusive<u32>| {
            for step in steps {
                copy(&run.join("checkpoints/000300"), &run.join(format!("checkpoints/{step:06}")));
            }
        };
        save(401..=415);
        let mut screen = Screen::open(&[&run]);
        screen.click(tab);
        save(416..=420);
        let started = Instant::now();
        while !screen.paints("420") {
            assert!(started.elapsed() < PATIENCE / 3, "{tab} hides the newest save");
            screen.settle();
        }

        screen.click("418");
        save(421..=425);
        screen.click("Overview");
        screen.expect("28 checkpoints");
        screen.click(tab);
        assert!(screen.paints("418") && !screen.paints("425"), "{tab}");
    }
}

#[test]
fn the_whole_config_can_be_searched_and_shows_null() {
    let mut screen = Screen::demo("parameters");
    screen.click("Whole file");
    screen.fill("Search keys and values", "temporal");
    assert!(screen.shows("temporal_ensemble_coeff") && screen.shows("null") && !screen.shows("repo_id"));
}

/// The harness panics on a missing glyph or an unnamed control, and a debug build on a missing message.
#[test]
fn every_page_draws_in_both_languages_and_themes() {
    let mut screen = Screen::demo("runs");
    for (switch, first_page) in [(Key::T, "Runs"), (Key::L, "训练"), (Key::T, "训练"), (Key::L, "Runs")] {
        screen.press(Modifiers::COMMAND, switch);
        assert!(screen.shows(first_page));
        for page in [Key::Num5, Key::Num4, Key::Num3, Key::Num2, Key::Num1] {
            screen.press(Modifiers::COMMAND, page);
        }
        (0..8).for_each(|_| screen.press(Modifiers::COMMAND, Key::PageDown));
        (0..2).for_each(|_| screen.press(Modifiers::NONE, Key::F1));
    }
}

#[test]
fn a_chart_is_zoomed_from_the_keyboard() {
    let mut screen = Screen::demo("curves");
    screen.expect("Chart of train/loss");
    egui_kittest::kittest::Queryable::get_by_label(&screen.harness, "Chart of train/loss").focus();
    screen.settle();
    screen.press(Modifiers::NONE, Key::ArrowUp);
    assert!(screen.shows("Show the whole range"));
    screen.press(Modifiers::NONE, Key::Home);
    assert!(!screen.shows("Show the whole range"));
}

#[test]
fn the_output_folder_is_awaited_before_the_first_save() {
    let folder = tempfile::tempdir().unwrap();
    let mut screen = Screen::open(&[&folder.path().join("outputs/train")]);
    screen.expect("No run here yet");
    copy(&demo("outputs/train/v071_base"), &folder.path().join("outputs/train/first"));
    screen.expect("3 checkpoints");
    Screen::open(&[&folder.path().join("mistyped/outputs/train")]).expect("does not exist");
}

#[test]
fn escape_shrinks_an_enlarged_chart() {
    let mut screen = Screen::demo("curves");
    screen.expect("Chart of train/lr");
    egui_kittest::kittest::Queryable::get_all_by_label(&screen.harness, "Enlarge").next().unwrap().click();
    screen.settle();
    assert!(!screen.shows("Chart of train/lr"));
    screen.press(Modifiers::NONE, Key::Escape);
    screen.expect("Chart of train/lr");
}

#[test]
#[ignore = "needs the samples"]
fn the_settings_of_the_first_release_keep_every_field() {
    let (home, released) = (tempfile::tempdir().unwrap(), read_json(&samples("released/settings-v1.json")));
    let file = write(&home.path().join("settings.json"), released.to_string());
    let mut screen = Screen::launch(Default::default(), home);
    // The file is written only when something changes.
    screen.press(egui::Modifiers::COMMAND, egui::Key::L);
    drop(screen.harness);
    let kept = read_json(&file);
    assert_ne!(kept["language"], released["language"]);
    for (key, value) in released.as_object().unwrap().iter().filter(|(key, _)| *key != "language") {
        assert_eq!(&kept[key], value, "{key}");
    }
}

#[test]
fn the_palette_reaches_a_run_a_tab_a_page_and_an_action_in_either_language() {
    let mut screen = Screen::demo("tokenizer");
    let go = |screen: &mut Screen, typed: &str, down: usize| {
        screen.press(egui::Modifiers::COMMAND, egui::Key::K);
        screen.harness.event(egui::Event::Text(typed.to_owned()));
        screen.settle();
        for _ in 0..down {
            screen.press(egui::Modifiers::NONE, egui::Key::ArrowDown);
        }
        screen.press(egui::Modifiers::NONE, egui::Key::Enter);
    };
    go(&mut screen, "V071", 1);
    assert_eq!(screen.harness.state().title(), "v071_diverges — Trainscope");
    go(&mut screen, "checkp", 0);
    screen.expect("model.safetensors");
    go(&mut screen, demo("outputs/train/crash").to_str().unwrap(), 0);
    screen.expect("assets/demo/outputs/train/crash");
    go(&mut screen, "compare seed7", 0);
    screen.click("Stop comparing");
    assert!(!screen.shows("Differences"));
    go(&mut screen, "中文", 0);
    go(&mut screen, "datasets", 0);
    assert!(screen.harness.state().title().starts_with("so101_cams") && !screen.shows("输入训练"));
}

#[test]
fn the_palette_opens_a_relative_path() {
    let mut screen = Screen::open(&[]);
    screen.press(Modifiers::COMMAND, Key::K);
    // Cargo starts a test in the package's folder.
    screen.harness.event(egui::Event::Text("assets/demo/outputs/train/v071_base".into()));
    screen.settle();
    screen.press(Modifiers::NONE, Key::Enter);
    screen.expect("3 checkpoints");
}

#[test]
fn runs_that_are_ticked_on_home_are_one_click_from_their_comparison() {
    let mut screen = Screen::open(&[&demo("outputs/train")]);
    screen.click("Compare with v071_base");
    assert!(!screen.shows("Compare 2 runs"));
    screen.click("Compare with v071_lr3e-4_seed7");
    screen.click("Compare 2 runs");
    screen.expect("optimizer_lr");
    assert!(screen.paints("7") && !screen.shows("Compare 2 runs"));
    screen.click("Overview");
    screen.expect("Compare 2 runs");
}

#[test]
fn the_demo_has_a_run_that_crashed_a_dataset_with_cameras_and_a_chat() {
    let mut screen = Screen::demo("overview");
    screen.click("crash");
    screen.expect("CUDA out of memory");
    screen.expect("--resume=true");
    screen.click("Datasets");
    assert_eq!(screen.harness.state().title(), "so101_cams — Trainscope");
    screen.click("Tokenizer");
    screen.click("Try a chat");
    screen.expect("Trained on");
}

#[test]
fn the_shortcuts_include_those_of_the_player_and_the_trials() {
    let mut screen = Screen::open(&[]);
    screen.press(Modifiers::NONE, Key::F1);
    assert!(screen.shows("Play or pause") && screen.shows("Undo the last trial"));
}
