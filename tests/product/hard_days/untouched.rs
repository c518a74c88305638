//! No page or command changes a byte of what it reads, or leaves a file beside it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use egui::{Key, Modifiers};
use tempfile::TempDir;

use crate::support::*;
use crate::{chats, models};

/// Each file's bytes, and the time of each file and folder. A folder's shows a file that came and went.
#[derive(PartialEq)]
struct Snapshot(BTreeMap<PathBuf, (Option<Vec<u8>>, SystemTime)>);

fn snapshot(folders: &[&Path]) -> Snapshot {
    let mut all = BTreeMap::new();
    for entry in folders.iter().flat_map(walkdir::WalkDir::new).map(Result::unwrap) {
        let modified = entry.metadata().unwrap().modified().unwrap();
        all.insert(entry.path().to_owned(), (fs::read(entry.path()).ok(), modified));
    }
    Snapshot(all)
}

fn use_every_tab(screen: &mut Screen) {
    for name in ["Parameters", "Curves", "Checkpoints", "Weights", "Change across the run", "Log", "Disk", "Trials"] {
        screen.click(name);
    }
    screen.click("200");
    screen.expect("Robot trials of checkpoint");
    screen.press(Modifiers::NONE, Key::S);
    screen.expect("1/1 ·");
    for name in ["Overview", "Show the dataset", "Tick the flagged", "Too short", "Play (Space)", "Figures"] {
        screen.click(name);
    }
    for page in [Key::Num2, Key::Num3, Key::Num4, Key::Num5] {
        screen.press(Modifiers::COMMAND, page);
    }
}

const OF_A_RUN: [&str; 7] = ["inspect", "status", "metrics", "check", "weights", "prompts", "episodes"];

#[test]
fn using_every_page_changes_no_byte_and_creates_no_file() {
    let ((folder, run), saved) = (workspace(), TempDir::new().unwrap());
    let before = snapshot(&[folder.path()]);
    let mut screen = Screen::open(&[&run]);
    screen.click("Report…");
    screen.answer(&saved.path().join("window.html"));
    screen.expect("Saved ");
    use_every_tab(&mut screen);
    drop(screen);
    for command in OF_A_RUN {
        assert_eq!(trainscope!(command, run).status, 0);
    }
    assert_eq!(trainscope!("report", run, "--check-all", "-o", saved.path().join("command.html")).status, 0);
    assert!(snapshot(&[folder.path()]) == before);
}

#[test]
fn nor_do_the_player_and_the_audit_of_cameras() {
    for name in ["counting_images", "cube_v30_video"] {
        let folder = TempDir::new().unwrap();
        copy(&fixture(name), folder.path());
        let before = snapshot(&[folder.path()]);
        let mut screen = Screen::open(&[folder.path()]);
        screen.click("Next episode (N)");
        screen.click("Play (Space)");
        screen.expect("frame 19 / 19");
        screen.click("Leave out episode 1");
        drop(screen);
        for command in ["episodes", "stats"] {
            assert_eq!(trainscope!(command, folder.path()).status, 0);
        }
        assert!(snapshot(&[folder.path()]) == before);
    }
}

#[test]
fn nor_do_chats_and_a_trainers_runs() {
    let ((folder, model), trained) = (chats::model(), models::trained());
    let rows = write(&folder.path().join("rows.jsonl"), chats::rows());
    let chat = write(&folder.path().join("chat.json"), chats::chat("1", "2").to_string());
    let before = snapshot(&[folder.path(), trained.path()]);
    let mut screen = Screen::open(&[&model]);
    screen.click("Try a chat");
    screen.fill("Text of message 1", "111");
    screen.expect("Trained on");
    drop(screen);
    Screen::open(&[&model, &rows]).expect("50%: 14");
    Screen::open(&[&trained.path().join("lora_a")]).click("Checkpoints");
    let [full, lora] = ["full_a", "lora_a"].map(|run| trained.path().join(run));
    for ran in [
        trainscope!("tokenize", model, "--chat", chat),
        trainscope!("stats", rows, "--vocab", model),
        trainscope!("diff", full, lora),
        trainscope!("check", lora),
    ] {
        assert_eq!(ran.status, 0, "{}", ran.err);
    }
    assert!(snapshot(&[folder.path(), trained.path()]) == before);
}

#[test]
#[cfg(unix)]
fn nor_does_replay() {
    use crate::replay::{Setting, ready, replayed};

    let start = [vec![ready()], replayed(0.5), replayed(0.5), replayed(0.5)].concat();
    let setting = Setting::new(&[start.clone(), start]);
    let [outputs, data] = ["outputs", "data"].map(|name| setting.folder.path().join(name));
    let before = snapshot(&[&outputs, &data]);
    assert_eq!(setting.replay(&["--episodes", "1"]).status, 0);
    let mut screen = setting.screen();
    for name in ["Replay all", "Watch in the player", "Episode 1"] {
        screen.click(name);
    }
    screen.expect("Predicted: Step 300");
    drop(screen);
    assert_eq!(setting.asked(), [3, 3]);
    assert!(snapshot(&[&outputs, &data]) == before);
}

#[test]
#[cfg(unix)]
fn nor_does_any_of_it_over_ssh() {
    const RUN: &str = "box:outputs/train/v071_base";
    let server = crate::server::Server::new();
    let (outputs, data) = (server.path("outputs"), server.path("data"));
    let before = snapshot(&[&outputs, &data]);
    use_every_tab(&mut server.window(&[Path::new(RUN)], "", TempDir::new().unwrap()));
    for command in OF_A_RUN {
        assert_eq!(server.run(&[command, RUN]).status, 0);
    }
    for (command, saved) in [("report", "report.html"), ("copy", "model")] {
        assert_eq!(server.run(&[command, RUN, "-o", server.own(saved).to_str().unwrap()]).status, 0);
    }
    server.assert_no_process_stays();
    assert!(snapshot(&[&outputs, &data]) == before);
}
