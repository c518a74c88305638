use proptest::prelude::*;
use tempfile::NamedTempFile;

use super::*;

fn log_of(bytes: impl AsRef<[u8]>) -> (NamedTempFile, LogText) {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let log = LogText::open(file.path()).unwrap();
    (file, log)
}

fn bar(step: u64) -> String {
    format!("\rTraining:   4%|▍  | {step}/300 [00:01<00:26, 10.78step/s]")
}

fn shown(log: &LogText, place: Option<u64>) -> Vec<(String, u64)> {
    log.around(place, true, &Job::default()).unwrap().rows.into_iter().map(|row| (row.text, row.folded)).collect()
}

#[test]
fn bars_fold_and_escapes_go_however_the_log_was_saved() {
    let text = format!("\x1b[1m训练\x1b[0m\x1b]0;title\x07\n\n{}{}INFO step:2\n{}{}", bar(1), bar(2), bar(3), bar(4));
    let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let expected = [("训练", 0), ("", 0), ("INFO step:2", 2), (&bar(4)[1..], 1)].map(|(a, b)| (a.to_owned(), b));
    for bytes in [text.clone().into_bytes(), text.replace('\n', "\r\n").into_bytes(), utf16] {
        assert_eq!(shown(&log_of(bytes).1, None), expected);
    }
}

#[test]
fn only_the_end_of_an_endless_bar_is_read() {
    let (_file, log) = log_of(bar(1).repeat(20_000) + &bar(2));
    let excerpt = log.around(None, true, &Job::default()).unwrap();
    assert!(excerpt.bytes.start > 0 && excerpt.rows.len() == 1 && excerpt.rows[0].text.contains("2/300"));
}

#[test]
fn any_place_gives_consecutive_lines_and_search_goes_round() {
    let line = |index: usize| format!("line {index}. {}", "é".repeat(index % 300));
    let (_file, log) = log_of((0..2000).map(|index| line(index) + "\r\n").collect::<String>());
    proptest!(crate::core::testing::seeded(20), |(place in 0..log.size, wanted in 0..2000usize, is_forward: bool)| {
        let rows = shown(&log, Some(place));
        let first: usize = rows[0].0[5..].split('.').next().unwrap().parse().unwrap();
        prop_assert!(rows.iter().enumerate().all(|(index, row)| row.0 == line(first + index).trim_end()));
        let direction = if is_forward { Direction::Forward } else { Direction::Backward };
        let found = log.find_text(&format!("LINE {wanted}."), Some(place), direction, true, &Job::default()).unwrap();
        let around = log.around(found, true, &Job::default()).unwrap();
        prop_assert!(around.rows.iter().any(|row| Some(row.offset) == found && row.text == line(wanted).trim_end()));
    });
}

#[test]
fn a_rounded_step_and_a_traceback_are_those_of_the_own_run() {
    let launch = |name: &str| {
        let lines = (1..20)
            .map(|line| format!("step:{:.0}K smpl:1 loss:1 {name}:{}\n", (line + 10) as f64 / 5.0, (line + 10) * 200));
        format!("Output dir: {name}\n{}", lines.collect::<String>())
    };
    let text = format!("{}{}Traceback (most recent call last):\n", launch("own"), launch("other"));
    let (_file, log) = log_of(&text);
    let job = Job::default();
    let logged = (11..30).map(|line| line * 200).collect::<Vec<_>>();
    let found = log.find_step(4200, &logged, Some("own"), &job).unwrap().unwrap();
    assert!(text[found as usize..].starts_with("step:4K smpl:1 loss:1 own:4200\n"));
    assert_eq!(log.find_step(90_000, &logged, Some("own"), &job).unwrap(), None);
    assert_eq!(log.find_traceback(Some("own"), &job).unwrap(), None);
    assert_eq!(log.find_traceback(Some("other"), &job).unwrap(), text.find("Traceback").map(|at| at as u64));
    job.cancel();
    assert!(log.find_traceback(None, &job).is_err());
}
