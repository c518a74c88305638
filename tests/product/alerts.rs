//! Being called back: by the window's title and banner, and by a webhook on this machine.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::SystemTime;

use egui::{Event, Key, Modifiers};
use egui_kittest::kittest::Queryable;
use serde_json::{Value, json};

use crate::support::*;

const SECRET: &str = "T0PSECRET";
const ADDRESS_FIELD: &str = "Paste the webhook’s address";
const TRACEBACK: &str = "\nTraceback (most recent call last):\n  File \"train.py\", line 1, in <module>\n    train()\n\
                         ValueError: <!channel> no\n";

struct Server {
    address: String,
    bodies: Receiver<Value>,
}

impl Server {
    /// Its answer repeats the secret, as many servers' error pages do.
    fn start(status: u16) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = format!("http://{}/{SECRET}", listener.local_addr().unwrap());
        let (sender, bodies) = channel();
        std::thread::spawn(move || {
            for stream in listener.incoming() {
                let mut stream = BufReader::new(stream.unwrap());
                let mut length = 0;
                for line in stream.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()) {
                    if let Some(value) = line.to_lowercase().strip_prefix("content-length: ") {
                        length = value.parse().unwrap();
                    }
                }
                let mut body = vec![0; length];
                stream.read_exact(&mut body).unwrap();
                sender.send(serde_json::from_slice(&body).unwrap()).ok();
                write!(stream.get_mut(), "HTTP/1.1 {status} {SECRET}\r\nConnection: close\r\n\r\n{SECRET}").ok();
            }
        });
        Self { address, bodies }
    }

    fn next(&self) -> Value {
        self.bodies.recv_timeout(PATIENCE).unwrap()
    }
}

/// Plays a demo run again, as a trainer would write it.
struct Replay {
    source: PathBuf,
    run: PathBuf,
    written: usize,
}

impl Replay {
    fn new(root: &Path, name: &str) -> Self {
        Self { source: demo("outputs/train").join(name), run: root.join("outputs/train").join(name), written: 0 }
    }

    fn log_until(&mut self, words: &str) {
        let log = fs::read_to_string(self.source.join("train.log")).unwrap();
        // A new file that states old times would be a copy. Of later ones, the file's own time counts.
        let log = log.replace(" 2026-", " 2099-");
        let start = log.find(words).unwrap();
        let end = start + log[start..].find('\n').unwrap() + 1;
        self.print(&log[self.written..end]);
        self.written = end;
    }

    fn print(&self, text: &str) {
        fs::create_dir_all(&self.run).unwrap();
        let mut log = fs::File::options().create(true).append(true).open(self.run.join("train.log")).unwrap();
        log.write_all(text.as_bytes()).unwrap();
        log.set_modified(SystemTime::now()).unwrap();
    }

    fn save(&self, step: &str, has_nan: bool) {
        let draft = tempfile::tempdir().unwrap();
        copy(&self.source.join("checkpoints").join(step), draft.path());
        if has_nan {
            edit_tensors(&draft.path().join("pretrained_model/model.safetensors"), |tensors| {
                let head = tensors.iter_mut().find(|tensor| tensor.0.ends_with("action_head.weight")).unwrap();
                head.3[..4].copy_from_slice(&f32::NAN.to_le_bytes());
            });
        }
        copy(draft.path(), &self.run.join("checkpoints").join(step));
    }

    fn halfway(root: &Path, name: &str) -> Self {
        let mut replay = Self::new(root, name);
        replay.log_until("step:110 ");
        replay.save("000100", false);
        replay
    }
}

fn save_webhook(screen: &mut Screen, server: &Server) {
    screen.click("Alerts");
    screen.fill(ADDRESS_FIELD, &server.address);
    screen.click("Save");
}

#[test]
fn a_finish_marks_the_title_on_any_page_until_it_is_seen_and_old_news_does_not() {
    let (folder, server) = (tempfile::tempdir().unwrap(), Server::start(200));
    copy(&demo("outputs/train/v071_diverges"), &folder.path().join("outputs/train/v071_diverges"));
    let mut live = Replay::halfway(folder.path(), "v071_base");
    let mut screen = Screen::open(&[&folder.path().join("outputs/train")]);
    save_webhook(&mut screen, &server);
    screen.click("Determinism");
    assert_eq!(screen.harness.state().title(), "Trainscope");

    live.save("000300", false);
    live.log_until("End of training");
    screen.expect("v071_base finished · Step 300");
    assert_eq!(screen.harness.state().title(), "(1) Trainscope");
    let sent = server.next();
    assert_eq!([&sent["event"], &sent["run"], &sent["step"]], [&json!("finished"), &json!("v071_base"), &json!(300)]);

    screen.harness.event(Event::WindowFocused(true));
    screen.settle();
    assert_eq!(screen.harness.state().title(), "Trainscope");
    screen.click("Show run");
    assert_eq!(screen.harness.state().title(), "v071_base — Trainscope");
    assert!(!screen.shows("v071_base finished"));

    screen = screen.restart();
    screen.click("Alerts");
    screen.expect("None since the window was opened");
    assert!(server.bodies.try_recv().is_err());
}

#[test]
fn the_weights_of_a_new_checkpoint_are_judged_in_a_run_that_is_not_selected() {
    let (folder, selected) = workspace();
    let live = Replay::halfway(folder.path(), "v071_lr3e-4_seed7");
    let mut screen = Screen::open(&[&folder.path().join("outputs/train")]);
    screen.harness.event(Event::Paste(selected.to_str().unwrap().to_owned()));
    screen.settle();
    live.save("000200", true);
    screen.expect("v071_lr3e-4_seed7 saved a bad checkpoint · Step 200");
    assert_eq!(screen.harness.state().title(), "(1) v071_base — Trainscope");

    // The same fault again is no news, so the finish is the only other alert.
    live.save("000300", true);
    screen.expect("1 more…");
    assert!(screen.shows("saved a bad checkpoint") && !screen.shows("seed7 finished"), "good news hides the bad");
    screen.click("1 more…");
    let top = |text: &str| screen.harness.get_by_label_contains(text).rect().top();
    assert!(top("seed7 finished") < top(ADDRESS_FIELD));
    assert_eq!(screen.harness.query_all_by_label_contains("saved a bad checkpoint").count(), 1);
}

#[test]
fn the_address_is_tested_masked_and_kept_for_its_owner_alone() {
    let (refusing, server) = (Server::start(404), Server::start(200));
    let mut screen = Screen::open(&[]);
    screen.press(Modifiers::COMMAND, Key::Comma);
    screen.harness.event(Event::Paste(server.address.clone()));
    screen.fill(ADDRESS_FIELD, SECRET);
    screen.click("Save");
    screen.expect("is not a web address");
    screen.fill(ADDRESS_FIELD, &refusing.address);
    screen.click("Test");
    screen.expect("HTTP status 404");
    assert!(!format!("{:?}", screen.harness).contains(SECRET));

    screen.fill(ADDRESS_FIELD, &server.address);
    screen.click("Discord");
    screen.click("Save");
    let file = screen.home.path().join("webhook.json");
    assert_eq!(read_json(&file), json!({ "version": 1, "service": "discord", "address": server.address }));
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&fs::metadata(&file).unwrap()) & 0o777, 0o600);

    screen = screen.restart();
    screen.click("Alerts");
    screen.click("Test");
    screen.expect("The test alert was accepted");
    assert!(server.next()["content"].as_str().unwrap().contains("Test alert"));
    screen.click("Close");
    screen.click("中文");
    screen.click("提醒");
    screen.expect("飞书");
    screen.fill("粘贴 Webhook 地址", " ");
    screen.click("保存");
    assert!(
        files(screen.home.path()).iter().all(|file| !fs::read_to_string(file).unwrap_or_default().contains(SECRET))
    );

    write(&file, json!({ "version": 2, "address": server.address }).to_string());
    screen.restart().expect("已保存的 Webhook 已损坏");
}

struct Watch {
    child: Child,
    lines: Receiver<String>,
}

impl Watch {
    fn start(root: &Path, server: &Server, flags: &[&str]) -> Self {
        let mut command = binary();
        command.arg("watch").arg(root).arg("--json").args(flags).env("TRAINSCOPE_WEBHOOK", &server.address);
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        let (stdout, (sender, lines)) = (child.stdout.take().unwrap(), channel());
        std::thread::spawn(move || {
            BufReader::new(stdout).lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        // The first search has ended.
        lines.recv_timeout(PATIENCE).unwrap();
        Self { child, lines }
    }

    fn next_alert(&self) -> Value {
        loop {
            let line: Value = serde_json::from_str(&self.lines.recv_timeout(PATIENCE).unwrap()).unwrap();
            if line["event"].is_string() {
                return line;
            }
        }
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

#[test]
fn watch_tells_a_crash_to_the_webhook_as_text_and_prints_only_its_own_lines() {
    let ((folder, _), server) = (workspace(), Server::start(200));
    let mut watch = Watch::start(&folder.path().join("outputs/train"), &server, &["--service", "slack"]);
    Replay::halfway(folder.path(), "v071_lr3e-4_seed7").print(TRACEBACK);
    let text = server.next()["text"].as_str().unwrap().to_owned();
    assert!(text.contains("v071_lr3e-4_seed7 crashed") && text.contains("ValueError: &lt;!channel&gt; no"), "{text}");
    watch.child.kill().unwrap();
    assert!(watch.lines.iter().all(|line| line.contains("\"state\"") && !line.contains(SECRET)));
}

#[test]
fn watch_prints_a_bad_checkpoint_and_a_divergence_on_request() {
    let ((folder, _), server) = (workspace(), Server::start(200));
    let watch = Watch::start(&folder.path().join("outputs/train"), &server, &["--alerts"]);
    Replay::halfway(folder.path(), "v071_lr3e-4_seed7").save("000200", true);
    let alert = watch.next_alert();
    assert_eq!([&alert["event"], &alert["step"]], [&json!("bad_checkpoint"), &json!(200)]);
    assert_eq!(server.next(), alert);

    let mut diverging = Replay::new(folder.path(), "v071_diverges");
    diverging.log_until("step:250 ");
    diverging.save("000100", false);
    // Its loss was already running away at that save.
    let events = [watch.next_alert(), watch.next_alert()].map(|alert| alert["event"].clone());
    assert!(events.contains(&json!("diverged")) && events.contains(&json!("bad_checkpoint")), "{events:?}");
}

#[test]
fn watch_refuses_a_webhook_that_fails_its_test_without_naming_it() {
    let (folder, server) = (tempfile::tempdir().unwrap(), Server::start(403));
    let without_scheme = format!("127.0.0.1/{SECRET}");
    for (address, words) in [(&*server.address, "403"), (&without_scheme, "not a web address"), ("", "No webhook")] {
        let mut command = binary();
        command.arg("watch").arg(folder.path()).args(["--test-webhook", "--verbose"]);
        let ran = Ran::of(command.env("TRAINSCOPE_WEBHOOK", address));
        ran.assert_refused(&[words]);
        assert!(!ran.err.contains(SECRET) && ran.out.is_empty(), "{}", ran.err);
    }
}

#[test]
fn a_finished_run_that_is_renamed_is_not_told_of_again() {
    let folder = tempfile::tempdir().unwrap();
    let mut live = Replay::halfway(folder.path(), "v071_base");
    let mut screen = Screen::open(&[&folder.path().join("outputs/train")]);
    live.save("000300", false);
    live.log_until("End of training");
    screen.expect("v071_base finished · Step 300");
    fs::rename(&live.run, live.run.with_file_name("first_try")).unwrap();
    screen.expect("outputs/train/first_try");
    screen.expect("300 of 300");
    screen.settle();
    assert!(!screen.shows("first_try finished"));
}
