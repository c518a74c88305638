//! Console text as it is really saved.

use serde_json::{Value, json};

use crate::support::*;

fn read(log: impl AsRef<[u8]>) -> Value {
    let folder = tempfile::tempdir().unwrap();
    trainscope!("metrics", write(&folder.path().join("train.log"), log.as_ref()), "--json").json()
}

fn short(count: u64) -> String {
    if count < 1000 { count.to_string() } else { format!("{:.0}K", count as f64 / 1000.0) }
}

fn counters(step: u64, samples: u64) -> String {
    format!("step:{} smpl:{} ep:{} epch:{:.2}", short(step), short(samples), short(samples / 100), samples as f64 / 5e3)
}

fn trained(step: u64, samples: u64) -> String {
    format!(
        "{} loss:{:.3} grdn:1.500 lr:1.0e-04 updt_s:0.125 l1_loss:0.250",
        counters(step, samples),
        900.0 / step as f64
    )
}

fn logged(messages: impl IntoIterator<Item = String>) -> Vec<String> {
    let start =
        ["{'log_freq': 200}", "Output dir: outputs/train/arm", "dataset.num_frames=5000", "dataset.num_episodes=50"];
    let all = start.into_iter().map(str::to_owned).chain(messages).enumerate();
    all.map(|(at, text)| format!("INFO 2026-01-01 10:{:02}:{:02} ot_train.py:435 {text}", at / 60, at % 60)).collect()
}

/// A run to step 2400, with a simulation at step 2000.
fn sample() -> Vec<String> {
    let mut messages: Vec<_> = (1..=12).map(|line| trained(line * 200, line * 1600)).collect();
    let result = "{'avg_sum_reward': 71.5, 'pc_success': np.float64(34.0), 'eval_s': 6.5, 'video_paths': ['a.mp4']}";
    messages.splice(10..10, ["Eval policy at step 2000".to_owned(), format!("Suite overall aggregated: {result}")]);
    logged(messages)
}

fn each_line(save: impl Fn(&String) -> String) -> String {
    sample().iter().map(save).collect()
}

#[track_caller]
fn assert_reads_as_plain(log: impl AsRef<[u8]>) {
    let (found, plain) = (read(log), read(each_line(|line| format!("{line}\n"))));
    assert_eq!(list(&plain["series"]["train/loss"]).len(), 12);
    assert_eq!(plain["series"]["eval/pc_success"], json!([[2000, 34.0]]));
    assert_eq!(found["series"], plain["series"]);
    assert_eq!((&found["problems"], &found["estimated"]), (&json!([]), &json!([])));
}

fn wrapped(line: &str, width: usize) -> String {
    let mut parts = vec![String::new()];
    for word in line.split_inclusive(' ') {
        if parts.last().unwrap().len() + word.len() > width {
            parts.push(String::new());
        }
        parts.last_mut().unwrap().push_str(word);
    }
    parts.join("\r\n") + "\r\n"
}

#[test]
fn a_wrapped_log_reads_as_the_plain_one() {
    for width in [50, 64, 79, 119] {
        let text = each_line(|line| wrapped(line, width));
        assert_reads_as_plain(&text);
        assert_reads_as_plain(text.replace(" \r\n", "\r\n"));
        assert_reads_as_plain(format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    }
    let cut = |line: &String| {
        line.as_bytes().chunks(80).map(|part| format!("{}\r\n", str::from_utf8(part).unwrap())).collect()
    };
    assert_reads_as_plain(each_line(cut));
}

#[test]
fn a_containers_or_the_journals_log_reads_as_the_plain_one() {
    let docker = |text: &str, stream: &str| format!("{}\n", json!({ "log": text, "stream": stream }));
    assert_reads_as_plain(each_line(|line| {
        let (start, end) = line.split_at(line.len() - 9);
        [docker(start, "stderr"), docker("hello\n", "stdout"), docker(&format!("{end}\n"), "stderr")].concat()
    }));
    assert_reads_as_plain(each_line(|line| {
        let (start, end) = line.split_at(line.len() - 9);
        format!("2026-01-01T10:00:00.5Z stderr P {start}\n2026-01-01T10:00:00.6Z stderr F {end}\n")
    }));
    assert_reads_as_plain(each_line(|line| format!("{}\n", json!({ "MESSAGE": format!("bar\r{line}").as_bytes() }))));
    assert_reads_as_plain(each_line(|line| format!("Jan 01 10:00:00 box python[71]: {line}\n")));
}

#[test]
fn copies_of_a_line_count_once() {
    assert_reads_as_plain(each_line(|line| format!("{line}\n{line}\n")));
    assert_reads_as_plain(each_line(|line| format!("{line}\nINFO:root:{}\n", line.split_once("435 ").unwrap().1)));
    assert_reads_as_plain(each_line(|line| format!("0: {line}\n1: {}\n", line.replace(" loss:", " loss:1"))));
}

#[test]
fn the_old_simulation_line_takes_no_place_among_the_steps() {
    let mut messages: Vec<_> = (1..=8).map(|line| trained(line * 200, line * 1600)).collect();
    let result = format!("{} ∑rwrd:80.500 success:20.0 eval_s:6.500", counters(1200, 9600));
    messages.splice(6..6, ["Eval policy at step 1200".to_owned(), result]);
    let series = &read(logged(messages).join("\n") + "\n")["series"];
    assert_eq!((&series["train/loss"][6][0], &series["eval/avg_sum_reward"]), (&json!(1400), &json!([[1200, 80.5]])));
}

#[test]
fn only_overcounted_epochs_are_corrected() {
    for counted in [32, 128] {
        let lines = ["Effective batch size: 8 x 4 = 32".to_owned(), trained(200, 200 * counted)];
        assert_eq!(read(logged(lines).join("\n") + "\n")["series"]["train/epochs"], json!([[200, 1.28]]));
    }
}

#[test]
fn a_resume_abandons_later_evaluations() {
    let first = logged([
        trained(200, 1),
        "step 200: eval_loss=2".into(),
        trained(400, 2),
        trained(600, 3),
        "step 600: eval_loss=1".into(),
    ]);
    let log = [first, logged([trained(400, 2)])].concat().join("\n") + "\n";
    assert_eq!(read(log)["series"]["eval/eval_loss"], json!([[200, 2.0]]));
}

#[test]
fn a_trainers_rows_take_their_steps_from_its_bar_or_say_that_they_cannot() {
    let bar = |step: u32, total: u32| format!("\r 10%|#   | {step}/{total} [00:01<00:09, 2.00it/s]");
    let row = |text: &str| format!("\r   \r{{{text}}}\n");
    let (first, second) = (row("'loss': '2.5', 'epoch': '0.5'"), row("'loss': 1.5, 'epoch': 1.0"));
    let (evaluated, summary) = (row("'eval_loss': 2.0, 'epoch': 0.5"), row("'train_runtime': 9.0, 'epoch': 1.0"));
    let log = [
        bar(0, 40),
        first.clone(),
        bar(20, 40),
        bar(3, 3),
        evaluated,
        bar(3, 3),
        bar(20, 40),
        second.clone(),
        bar(40, 40),
    ];
    let found = read(log.concat());
    assert_eq!(found["series"]["train/loss"], json!([[20, 2.5], [40, 1.5]]));
    assert_eq!((&found["series"]["eval/loss"], &found["estimated"]), (&json!([[20, 2.0]]), &json!([])));

    let buffered = read([bar(0, 40), bar(40, 40), first.clone(), second.clone(), summary].concat());
    assert_eq!(buffered["series"]["train/loss"], found["series"]["train/loss"]);
    let bare = read(first + &second);
    assert_eq!(bare["problems"][0]["code"], "rows_without_steps");
    assert!(list(&bare["estimated"]).contains(&json!("train/loss")));
}

#[test]
fn unread_lines_are_counted_and_an_empty_answer_gives_its_cause() {
    let text = "starting\niter 10 | loss 2.31\niter 20 | loss 2.05\n";
    let found = read(text);
    assert_eq!((&found["unread_lines"], &found["problems"][0]["code"]), (&json!(2), &json!("unread_lines")));
    assert_eq!(read(logged([]).join("\n"))["problems"][0]["code"], "no_metric_lines_yet");

    let folder = tempfile::tempdir().unwrap();
    let mut screen = Screen::open(&[&write(&folder.path().join("other.log"), text)]);
    screen.expect("2 lines look like metrics but could not be read, the first at line 2");
}

#[test]
fn a_log_of_an_evaluation_is_no_run() {
    let (folder, _run) = workspace();
    let count = || list(&trainscope!("inspect", folder.path(), "--json").json()["runs"]).len();
    let before = count();
    write(&folder.path().join("a.log"), "INFO 2026-01-01 10:00:00 bot_eval.py:833 Output dir: outputs/eval/a\n");
    write(&folder.path().join("b.log"), "Output dir: outputs/eval/b\nMaking environment.\n");
    assert_eq!(count(), before);
}
