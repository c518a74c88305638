//! The window with runs on a host.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::time::{Duration, Instant};

use egui::{Event, Key, Modifiers};
use egui_kittest::kittest::Queryable;
use tempfile::TempDir;
use trainscope::internals::{PlayerCommand, Sight};

use crate::server::Server;
use crate::support::*;

fn home() -> TempDir {
    TempDir::new().unwrap()
}

/// Draws frames without waiting for the background, which itself waits for the user during a login.
#[track_caller]
fn step_until(screen: &mut Screen, is_done: impl Fn(&Screen) -> bool) {
    let started = Instant::now();
    while !is_done(screen) {
        assert!(started.elapsed() < PATIENCE, "it never came");
        screen.harness.step();
        std::thread::sleep(Duration::from_millis(5));
    }
}

#[track_caller]
fn click_at_once(screen: &mut Screen, name: &str) {
    step_until(screen, |screen| screen.harness.query_by_label(name).is_some());
    // A dialog finds its place in its first frames.
    screen.harness.run_steps(3);
    screen.harness.query_all_by_label(name).last().unwrap().click();
    screen.harness.run_steps(2);
}

fn log_in(screen: &mut Screen, password: &str) {
    click_at_once(screen, "Accept");
    step_until(screen, |screen| screen.shows("me@gpu-box's password"));
    screen.harness.run_steps(3);
    screen.harness.event(Event::Paste(password.to_owned()));
    click_at_once(screen, "Log in");
    screen.settle();
}

#[test]
fn a_host_of_the_ssh_config_is_picked_logged_into_and_browsed() {
    let server = Server::new();
    write(&server.own("dot-ssh/config"), "Host gpu-box *.lab\n  User me\n");
    write(&server.own("password"), "芝麻 open");
    let mut screen = server.window(&[], "", home());
    screen.click("On a server…");
    click_at_once(&mut screen, "gpu-box");
    log_in(&mut screen, "wrong");
    screen.expect("the login was refused");
    // A refused login is not tried again unasked.
    std::thread::sleep(Duration::from_millis(1500));
    assert_eq!(fs::read_to_string(server.own("hosts")).unwrap(), "gpu-box\n");

    click_at_once(&mut screen, "Try again");
    log_in(&mut screen, "芝麻 open");
    screen.click("outputs");
    screen.click("train");
    screen.click("Open");
    screen.expect("v071_diverges");

    drop(screen.harness);
    server.assert_no_process_stays();
    for file in files(screen.home.path()) {
        assert!(!String::from_utf8_lossy(&fs::read(file).unwrap()).contains("芝麻"));
    }
    fs::remove_file(server.own("password")).unwrap();
    server.window(&[], "", screen.home).expect("v071_diverges");
}

#[test]
fn a_wrong_passphrase_is_said_to_be_wrong() {
    let server = Server::new();
    write(&server.own("dot-ssh/config"), "Host gpu-box\n");
    write(&server.own("passphrase"), "right");
    let mut screen = server.window(&[], "", home());
    screen.click("On a server…");
    click_at_once(&mut screen, "gpu-box");
    step_until(&mut screen, |screen| screen.shows("Enter passphrase"));
    assert!(!screen.shows("That was not accepted"));
    click_at_once(&mut screen, "Log in");
    step_until(&mut screen, |screen| screen.shows("That was not accepted"));
    screen.harness.run_steps(3);
    screen.harness.event(Event::Paste("right".to_owned()));
    click_at_once(&mut screen, "Log in");
    screen.expect("outputs");
}

#[test]
fn a_program_in_an_odd_place_is_named_once_for_its_host() {
    let server = Server::new();
    fs::rename(server.path(".local"), server.path("odd")).unwrap();
    let mut screen = server.window(&[Path::new("box:outputs/train")], "", home());
    // The message outlasts the attempt to connect.
    std::thread::sleep(Duration::from_millis(500));
    screen.settle();
    assert!(!screen.shows("--remote-program"));
    let logins = || fs::read_to_string(server.own("hosts")).unwrap().lines().count();
    let before = logins();
    screen.press(egui::Modifiers::COMMAND, egui::Key::O);
    screen.answer(&demo("outputs/train/crash"));
    screen.expect("CUDA out of memory");
    screen.click("Set up…");
    screen.expect("pip wheel");
    assert_eq!(logins(), before);
    screen.fill("The program, such as ~/venv/bin/trainscope", "~/odd/bin/trainscope");
    screen.click("Use this program");
    screen.expect("v071_base");
    assert_eq!(logins(), before + 1);
    drop(screen.harness);
    server.window(&[], "", screen.home).expect("v071_base");
}

#[test]
fn a_dropped_line_keeps_the_last_state_and_then_tells_what_happened() {
    let server = Server::new();
    let (run, log) = (server.path("outputs/train/v071_base"), server.path("outputs/train/v071_base/train.log"));
    // Of a log that states later times, the time of the file counts.
    let whole = fs::read_to_string(&log).unwrap().replace(" 2026-", " 2099-");
    write(&log, &whole[..whole[..whole.find("step:250").unwrap()].rfind('\n').unwrap()]);
    fs::remove_dir_all(run.join("checkpoints/000300")).unwrap();
    let append = |text: &str| fs::File::options().append(true).open(&log).unwrap().write_all(text.as_bytes()).unwrap();

    let mut screen = server.window(&[Path::new("box:outputs/train/v071_base")], "log", home());
    append("\na line that is new\n");
    screen.expect("a line that is new");
    server.cut();
    screen.expect("box has been offline since");
    assert!(screen.shows("a line that is new") && screen.shows("Training") && !screen.shows("Stalled"));

    // Selecting a tab or a run changes what is asked, and must not lose what is known.
    screen.click("Overview");
    screen.expect("Loads and runs");
    screen.click("Log");

    append("Traceback (most recent call last):\n  File \"train.py\", line 1, in <module>\nValueError: meanwhile\n");
    server.mend();
    screen.click("Connect now");
    screen.expect("v071_base · box crashed");
    screen.expect("ValueError: meanwhile");
    assert!(!screen.shows("offline since"));
}

#[test]
fn runs_of_two_hosts_and_this_machine_stand_in_one_list_and_diff() {
    let server = Server::new();
    let local = demo("outputs/train/v071_lr3e-4_seed7");
    let paths = [Path::new("one:outputs/train/v071_base"), Path::new("two:outputs/train/v071_base"), &local];
    let mut screen = server.window(&paths, "parameters", home());
    screen.click("v071_lr3e-4_seed7");
    for host in ["one", "two"] {
        screen.click(&format!("Compare with v071_base · {host}"));
    }
    screen.expect("policy.optimizer_lr");
    for tab in ["Overview", "Curves", "Log", "Checkpoints", "Trials", "Weights", "Disk"] {
        screen.click("v071_base · two");
        screen.click(tab);
        assert!(!screen.shows("Try again"), "{tab}");
    }
}

#[test]
fn a_model_is_copied_from_the_page_and_then_shown() {
    let server = Server::new();
    let mut screen = server.window(&[Path::new("box:outputs/train/v071_base")], "checkpoints", home());
    screen.expect("If the robot is on this machine, copy the model first.");
    screen.click("Copy to this machine");
    screen.fill("Type or paste a path", server.own("models").to_str().unwrap());
    assert!(!screen.shows("On a server…"));
    screen.click("Copy");
    screen.expect("This is a copy of box:");
    screen.expect("PORT: the port that lerobot-find-port tells");
    let model = |folder: &Path| fs::read(folder.join("model.safetensors")).unwrap();
    let source = server.path("outputs/train/v071_base/checkpoints/000300/pretrained_model");
    assert!(model(&server.own("models/v071_base_300")) == model(&source));
    assert!(!screen.shows("Copy to this machine") && !screen.shows("copy the model first"));
}

#[test]
fn the_player_shows_the_frame_at_its_cursor() {
    let server = Server::new();
    copy(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/counting_images"), &server.path("cameras"));
    let dataset = format!("box:{}", server.path("cameras").display());
    let mut screen = server.window(&[Path::new(&dataset)], "", home());
    screen.harness.state_mut().command_player(PlayerCommand::Open { dataset: dataset.into(), episode: 1, frame: 0 });
    for frame in 0..20 {
        // A picture's red is six times its row in the file.
        let shows_frame = |screen: &Screen| {
            let feeds = &screen.harness.state().player().feeds;
            let is_right =
                |sight| matches!(sight, Sight::Exact(picture) if picture.pixels[0].abs_diff(6 * (20 + frame)) < 3);
            !feeds.is_empty() && is_right(feeds[0].sight())
        };
        step_until(&mut screen, shows_frame);
        screen.press(Modifiers::NONE, Key::ArrowRight);
    }
}

#[test]
fn a_bad_save_over_a_sound_one_during_an_outage_is_told() {
    let server = Server::new();
    let mut screen = server.window(&[Path::new("box:outputs/train/v071_base")], "overview", home());
    screen.expect("Loads and runs");
    server.cut();
    screen.expect("box has been offline since");
    let saved = server.path("outputs/train/v071_base/checkpoints/000300");
    edit_tensors(&saved.join("pretrained_model/model.safetensors"), |tensors| tensors[0].3.fill(0xff));
    server.mend();
    step_until(&mut screen, |screen| screen.harness.state().title().starts_with("(1)"));
    screen.expect("NaN");
}

#[test]
fn what_was_open_comes_back_when_a_host_that_was_down_at_the_start_does() {
    let server = Server::new();
    let paths = ["box:outputs/train", "box:text/notes-bpe.json", "box:text/notes.txt"].map(Path::new);
    let screen = server.window(&paths, "datasets", home());
    drop(screen.harness);
    write(&server.own("down"), "");
    let mut screen = server.window(&[], "", screen.home);
    screen.expect("No route to host");
    server.mend();
    step_until(&mut screen, |screen| screen.harness.state().title().starts_with("notes.txt"));
    screen.click("Tokenizer");
    step_until(&mut screen, |screen| screen.harness.state().title().starts_with("notes-bpe"));
}
